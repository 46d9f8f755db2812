"""Triangle meshes."""

from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _checks
from ._checks import Floats, Image, Vector
from ._frozen import Frozen

MAX_TRIANGLES = 20_000_000
MAX_ALPHA_SIDE = 16384

Wrap = Literal["repeat", "clamp", "mirror"]


def check_triangle_count(count: int) -> None:
    """Refuse more triangles than a scene may hold. Call it before allocating them."""
    if count > MAX_TRIANGLES:
        raise ValueError(f"{count:,} triangles exceed the limit of {MAX_TRIANGLES:,}")


class Cutout(Frozen):
    """An alpha image that many meshes can share without copying it.

    `image` is (rows, columns) with row 0 at v = 0, as in glTF: floats or booleans in 0..1, uint8
    in 0..255 or uint16 in 0..65535. `wrap` is one mode, or one for u and one for v.
    """

    image: Image
    wrap: tuple[Wrap, Wrap]

    def __init__(self, image: ArrayLike, wrap: Wrap | tuple[Wrap, Wrap] = "repeat") -> None:
        given = _checks.numeric("alpha", image, (None, None))
        if not 1 <= min(given.shape) <= max(given.shape) <= MAX_ALPHA_SIDE:
            raise ValueError(f"alpha must have 1 to {MAX_ALPHA_SIDE} texels a side: {given.shape}")
        alpha = np.array(given, dtype=np.float32, order="C")
        if given.dtype in (np.uint8, np.uint16):
            alpha /= np.iinfo(given.dtype).max
            if given.max() == 1:
                raise ValueError(
                    f"alpha of {given.dtype} is opaque at {np.iinfo(given.dtype).max}, but this "
                    "one holds only 0 and 1: pass it as bool or float"
                )
        if not 0 <= alpha.min() <= alpha.max() <= 1:
            raise ValueError(f"alpha must be from 0 to 1, not {alpha.min()} to {alpha.max()}")
        modes = (wrap, wrap) if isinstance(wrap, str) else tuple(wrap)
        if len(modes) != 2 or any(mode not in get_args(Wrap) for mode in modes):
            raise ValueError(f"wrap must be one or two of {get_args(Wrap)}, not {wrap!r}")
        self._set(image=alpha, wrap=modes)


class Mesh(Frozen):
    """Triangles in world space. Every array is copied, and the copies are read-only.

    Args:
        vertices: (n, 3) positions. They are kept as float64.
        faces: (m, 3) indices into `vertices`, anticlockwise seen from the front.
        normals: (n, 3) shading normals. Without them the mesh is flat shaded.
        uv: (n, 2) coordinates in `alpha`, u along its columns and v down its rows.
        alpha: A (rows, columns) image that repeats, or a `Cutout`. The surface exists where its
            bilinear sample is at least `alpha_cutoff`.
        transform: A 4x4 affine matrix that acts on column vectors. It is applied at once, so
            `.vertices` is in world space. A mirroring one keeps the front faces in front.
        color: Linear RGB.
        casts: Whether the mesh blocks light, in the maps and in the truth.
        receives: Whether shadows fall on the mesh. If not, it is not scored.
        double_sided: Exempts the mesh from the `cull` setting.
    """

    vertices: Floats
    faces: NDArray[np.uint32]
    normals: Floats | None
    uv: Floats | None
    alpha: Cutout | None
    alpha_cutoff: float
    color: Vector
    casts: bool
    receives: bool
    double_sided: bool
    name: str

    def __init__(
        self,
        vertices: ArrayLike,
        faces: ArrayLike,
        normals: ArrayLike | None = None,
        uv: ArrayLike | None = None,
        alpha: ArrayLike | Cutout | None = None,
        alpha_cutoff: float = 0.5,
        transform: ArrayLike | None = None,
        color: ArrayLike = (0.8, 0.8, 0.8),
        casts: bool = True,
        receives: bool = True,
        double_sided: bool = False,
        name: str = "",
    ) -> None:
        positions = _checks.floats("vertices", vertices, (None, 3))
        count = len(positions)
        indices = _checked_faces(faces, count)
        shading = None if normals is None else _checks.floats("normals", normals, (count, 3))
        if alpha is not None and uv is None:
            raise ValueError("alpha needs uv, to say where each vertex lies in the image")
        if transform is not None:
            linear, translation = _checked_transform(transform)
            positions = _checks.floats("vertices", positions @ linear.T + translation, (count, 3))
            # The cofactors turn normals as the inverse transpose does, even for a flattened mesh.
            cofactors = np.cross(linear[[1, 2, 0]], linear[[2, 0, 1]])
            if linear[0] @ cofactors[0] < 0:
                indices, cofactors = np.ascontiguousarray(indices[:, ::-1]), -cofactors
            shading = None if shading is None else shading @ cofactors.T
        if shading is not None:
            lengths = np.sqrt(np.einsum("ij,ij->i", shading, shading))[:, None]
            np.divide(shading, lengths, out=shading, where=lengths > 0)
        self._set(
            vertices=positions,
            faces=indices,
            normals=shading,
            uv=None if uv is None else _checks.floats("uv", uv, (count, 2)),
            alpha=alpha if alpha is None or isinstance(alpha, Cutout) else Cutout(alpha),
            alpha_cutoff=_checks.number("alpha_cutoff", alpha_cutoff, 0),
            color=_checks.color(color),
            casts=_checks.flag("casts", casts),
            receives=_checks.flag("receives", receives),
            double_sided=_checks.flag("double_sided", double_sided),
            name=str(name),
        )

    def __repr__(self) -> str:
        return f"<Mesh {self.name!r}: {len(self.faces):,} triangles>"


def _checked_faces(faces: ArrayLike, vertex_count: int) -> NDArray[np.uint32]:
    indices = _checks.numeric("faces", faces, (None, 3))
    if len(indices) == 0:
        raise ValueError("faces is empty: a mesh needs at least one triangle")
    if indices.dtype.kind not in "iu":
        raise TypeError(f"faces must hold integers, not {indices.dtype}")
    check_triangle_count(len(indices))
    for index in (indices.min(), indices.max()):
        if not 0 <= index < vertex_count:
            raise ValueError(
                f"faces has the index {index}, out of range for {vertex_count} vertices"
            )
    return np.array(indices, dtype=np.uint32, order="C")


def _checked_transform(transform: ArrayLike) -> tuple[Floats, Floats]:
    matrix = _checks.floats("transform", transform, (4, 4))
    if np.abs(matrix[3] - (0, 0, 0, 1)).max() > 1e-6:
        raise ValueError(
            f"transform's last row must be (0, 0, 0, 1), not {matrix[3]}: is it transposed?"
        )
    return matrix[:3, :3], matrix[:3, 3]
