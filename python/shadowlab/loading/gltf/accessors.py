"""glTF accessors as arrays: interleaved, sparse, quantised or packed by Draco."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..topology import Indices
from .document import Document, Json, whole

COMPONENT_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Accessor(NamedTuple):
    """(count, width) values as they are stored, and whether integers stand for fractions."""

    stored: NDArray[Any]
    normalized: bool

    def values(self, rows: Indices | None = None) -> NDArray[Any]:
        """Return what some rows, or all, stand for."""
        stored = self.stored if rows is None else self.stored[rows]
        if not self.normalized or stored.dtype.kind == "f":
            return stored
        fractions: NDArray[Any] = np.maximum(stored / np.iinfo(stored.dtype).max, -1)
        return fractions


class Accessors:
    """Reads each of a file's accessors once."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._known: dict[int, Accessor] = {}

    def count(self, index: int) -> int:
        """Return an accessor's length without reading it."""
        return whole(self._document.item("accessors", index), "count")

    def read(self, index: int, role: str, *widths: int) -> Accessor:
        """Return an accessor whose rows must have one of `widths`."""
        accessor = self._document.item("accessors", index)
        width = WIDTHS.get(accessor["type"], 0)
        if width not in widths:
            raise ValueError(f"accessor {index} is a {accessor['type']}, which {role} cannot be")
        if index not in self._known:
            stored = self._stored(accessor, width, f"accessor {index}")
            self._known[index] = Accessor(stored, accessor.get("normalized", False))
        return self._known[index]

    def unpack_draco(self, packed: Json, attributes: Json) -> tuple[Indices, dict[str, Accessor]]:
        """Return a compressed primitive's faces and attributes."""
        import DracoPy

        where = f"the Draco data in buffer view {packed['bufferView']}"
        data = bytes(self._document.view(packed["bufferView"]))
        try:
            mesh = DracoPy.decode(data)
            faces = np.asarray(mesh.faces).reshape(-1, 3)
        except Exception as error:  # DracoPy's errors share no narrower base.
            raise ValueError(f"{where} is truncated or damaged: {error}") from error
        unpacked = {}
        for name, unique_id in packed["attributes"].items():
            found = mesh.get_attribute_by_unique_id(unique_id)
            if found is None:
                raise ValueError(f"{where} lacks {name}")
            accessor = self._document.item("accessors", attributes[name])
            self._document.reserve(found["data"].nbytes, where)
            unpacked[name] = Accessor(found["data"], accessor.get("normalized", False))
        return faces, unpacked

    def _stored(self, accessor: Json, width: int, name: str) -> NDArray[Any]:
        shape, dtype = (whole(accessor, "count"), width), _dtype(accessor, name)
        if "bufferView" not in accessor and "sparse" not in accessor:
            return np.broadcast_to(np.zeros((), dtype), shape)
        if "sparse" not in accessor:
            return self._rows(accessor, shape, dtype, name)
        self._document.reserve(shape[0] * width * dtype.itemsize, name)
        dense = np.zeros(shape, dtype)
        if "bufferView" in accessor:
            dense[:] = self._rows(accessor, shape, dtype, name)
        sparse = accessor["sparse"]
        count = whole(sparse, "count")
        rows = self._rows(sparse["indices"], (count, 1), _dtype(sparse["indices"], name), name)
        if rows.dtype.kind != "u" or (rows >= len(dense)).any():
            raise ValueError(f"{name} has a sparse index out of range for {len(dense)} rows")
        dense[rows[:, 0]] = self._rows(sparse["values"], (count, width), dtype, name)
        return dense

    def _rows(
        self, source: Json, shape: tuple[int, int], dtype: np.dtype[Any], name: str
    ) -> NDArray[Any]:
        data = self._document.view(source["bufferView"])
        row_bytes = shape[1] * dtype.itemsize
        view = self._document.item("bufferViews", source["bufferView"])
        start, stride = whole(source, "byteOffset", 0), whole(view, "byteStride", 0) or row_bytes
        if stride < row_bytes:
            raise ValueError(f"{name} has rows of {row_bytes} bytes, but a byteStride of {stride}")
        end = start + (shape[0] - 1) * stride + row_bytes
        if end > len(data):
            raise ValueError(
                f"{name} is truncated: its {shape[0]:,} rows need {end:,} bytes, "
                f"but its buffer view has {len(data):,}"
            )
        return np.ndarray(shape, dtype, data, start, (stride, dtype.itemsize))


def _dtype(owner: Json, name: str) -> np.dtype[Any]:
    if owner["componentType"] not in COMPONENT_TYPES:
        raise ValueError(f"{name} has the unknown componentType {owner['componentType']!r}")
    return np.dtype(COMPONENT_TYPES[owner["componentType"]])
