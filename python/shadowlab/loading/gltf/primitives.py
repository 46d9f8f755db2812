"""A glTF primitive's triangles and vertex attributes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..topology import Indices, renumber
from .accessors import Accessor, Accessors
from .document import Json, extension

TRIANGLES, STRIP, FAN = 4, 5, 6


def announced_triangles(accessors: Accessors, primitive: Json) -> int:
    """Return how many triangles a primitive has, without reading them."""
    mode = primitive.get("mode", TRIANGLES)
    if mode not in range(FAN + 1):
        raise ValueError(f"a primitive has the unknown mode {mode!r}")
    if mode < TRIANGLES or "POSITION" not in primitive["attributes"]:
        return 0
    corners = accessors.count(primitive.get("indices", primitive["attributes"]["POSITION"]))
    if mode == TRIANGLES and corners % 3:
        raise ValueError(f"a primitive of triangles has {corners} corners, not a multiple of 3")
    return corners // 3 if mode == TRIANGLES else max(corners - 2, 0)


class Primitive:
    """A primitive's `faces`, and on request the attributes of its `vertex_count` vertices."""

    def __init__(self, accessors: Accessors, primitive: Json) -> None:
        self.json = primitive
        self._accessors = accessors
        self._unpacked: dict[str, Accessor] = {}
        if packed := extension(primitive, "KHR_draco_mesh_compression"):
            self.faces, self._unpacked = accessors.unpack_draco(packed, primitive["attributes"])
        self._stored_count = len(self._accessor("POSITION", 3).stored)
        if not packed:
            self.faces = _faces(self._corners(), primitive.get("mode", TRIANGLES))
        if self.faces.max() >= self._stored_count:
            raise ValueError(
                f"the index {self.faces.max()} is out of range for {self._stored_count} vertices"
            )
        # Many small primitives may share one long accessor, and must not each copy it.
        self._used: Indices | None = None
        if self._stored_count > self.faces.size:
            self._used, self.faces = renumber(self.faces)
        self.vertex_count = self._stored_count if self._used is None else len(self._used)

    def has(self, name: str) -> bool:
        """Return whether the vertices have an attribute."""
        return name in self.json["attributes"]

    def attribute(self, name: str, *widths: int) -> NDArray[Any]:
        """Return one row for each vertex."""
        return self._values(self._accessor(name, *widths), name)

    def displacement(self, target: Json, name: str, width: int) -> NDArray[Any]:
        """Return how far a morph target moves an attribute."""
        return self._values(self._accessors.read(target[name], name, width), name)

    def _accessor(self, name: str, *widths: int) -> Accessor:
        if name in self._unpacked:
            return self._unpacked[name]
        return self._accessors.read(self.json["attributes"][name], name, *widths)

    def _values(self, accessor: Accessor, name: str) -> NDArray[Any]:
        if len(accessor.stored) != self._stored_count:
            raise ValueError(
                f"{name} has {len(accessor.stored)} rows, but POSITION has {self._stored_count}"
            )
        return accessor.values(self._used)

    def _corners(self) -> Indices:
        if "indices" not in self.json:
            return np.arange(self._stored_count, dtype=np.uint32)
        corners = self._accessors.read(self.json["indices"], "indices", 1).stored[:, 0]
        if corners.dtype.kind != "u":
            raise ValueError(f"indices must be unsigned integers, not {corners.dtype}")
        return corners


def _faces(corners: Indices, mode: int) -> Indices:
    if mode == TRIANGLES:
        return corners.reshape(-1, 3)
    if mode == FAN:
        return np.column_stack([corners[1:-1], corners[2:], np.full_like(corners[2:], corners[0])])
    faces = np.column_stack([corners[:-2], corners[1:-1], corners[2:]])
    faces[1::2] = faces[1::2][:, [0, 2, 1]]
    return faces
