"""The binary data of a glTF file, which may be quantised, or compressed with meshopt or Draco."""

from __future__ import annotations

import base64
import functools
import importlib
import os
import urllib.parse
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outwit import InputError, quote, read_bytes, referenced_path
from outwit.plugins.space.formats.fields import Table, inner, tables, text, whole
from outwit.plugins.space.formats.mesh.parts import MAX_TRIANGLES
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.geometry.shapes import Rows

_DRACO = "KHR_draco_mesh_compression"
_MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_MOST_DECODED_BYTES = 128 * MAX_TRIANGLES


class Buffers:
    """Reads a document's accessors. A buffer is loaded when it is first needed."""

    def __init__(self, document: Table, folder: Path, binary_chunk: bytes | None) -> None:
        self._folder, self._decoded_bytes = folder, 0
        self._lists = {
            key: tables(document, key) for key in ("accessors", "bufferViews", "buffers")
        }
        self._required = str(document.get("extensionsRequired"))
        self._buffers = {} if binary_chunk is None else {0: binary_chunk}
        self._views: dict[int, bytes | memoryview] = {}

    def accessor(self, holder: Table, key: str) -> Table:
        """The accessor whose number a key gives."""
        return self._entry("accessors", holder, key)

    def count(self, holder: Table, key: str) -> int:
        """How many values an accessor says that it has, before any is read."""
        return whole(self.accessor(holder, key), "count", least=0)

    def floats(self, holder: Table, key: str, shape: str) -> Floats:
        """An accessor's values as real numbers, a row for each."""
        accessor = self.accessor(holder, key)
        return _as_floats(self.array(accessor, shape), accessor)

    def array(self, accessor: Table, shape: str) -> NDArray[Any]:
        """An accessor's values as they are stored. Without a view they start as zeros."""
        if accessor.get("type") != shape:
            raise InputError(f"an accessor of a mesh has the type {quote(accessor.get('type'))}")
        kind, count, width = _component(accessor), whole(accessor, "count", least=0), _WIDTHS[shape]
        if "bufferView" in accessor:
            values = self._stored(accessor, kind, count, width)
        else:
            self._reserve(count * width * kind.itemsize)
            values = np.zeros((count, width), kind)
        if sparse := inner(accessor, "sparse"):
            changed, indices = whole(sparse, "count", least=0), inner(sparse, "indices")
            rows = self._stored(indices, _component(indices), changed, 1).ravel()
            if rows.dtype.kind != "u" or (rows >= count).any():
                raise InputError("a sparse accessor has an index that is not one of its values")
            values = values.copy()
            values[rows] = self._stored(inner(sparse, "values"), kind, changed, width)
        return values

    def draco(self, packed: Table) -> Any:
        """A primitive that Draco has compressed, as a mesh of DracoPy."""
        library, data = _decoder("DracoPy", _DRACO), bytes(self._view(packed))
        try:
            mesh = library.decode(data)
            len(mesh.faces)  # A cloud of points has none.
        except Exception as error:  # DracoPy raises many kinds for damaged data.
            raise InputError(f"its {_DRACO} data is damaged: {str(error)[:80]}") from error
        return mesh

    def _entry(self, kind: str, holder: Table, key: str) -> Table:
        return entry_of(self._lists[kind], holder, key)

    def _stored(self, holder: Table, kind: np.dtype[Any], count: int, width: int) -> NDArray[Any]:
        view, size = self._entry("bufferViews", holder, "bufferView"), width * kind.itemsize
        stride = whole(view, "byteStride", size, least=0) or size
        data, start = self._view(holder), whole(holder, "byteOffset", 0, least=0)
        if not count:
            return np.empty((0, width), kind)
        if stride < size or start + (count - 1) * stride + size > len(data):
            raise InputError("an accessor runs past the end of its data; it may be truncated")
        return np.ndarray((count, width), kind, data, start, (stride, kind.itemsize))

    def _reserve(self, size: int) -> None:
        self._decoded_bytes += size
        if self._decoded_bytes > _MOST_DECODED_BYTES:
            raise InputError(f"it unpacks to more than the limit of {_MOST_DECODED_BYTES:,} bytes")

    def _view(self, holder: Table) -> bytes | memoryview:
        view = self._entry("bufferViews", holder, "bufferView")
        if (index := whole(holder, "bufferView")) not in self._views:
            # Where meshopt is not required, the file also has the data as it was.
            extensions = inner(view, "extensions")
            name = next((n for n in _MESHOPT if n in extensions and n in self._required), None)
            self._views[index] = (
                self._meshopt(inner(extensions, name), name) if name else self._slice(view)
            )
        return self._views[index]

    def _slice(self, view: Table) -> memoryview:
        buffer = self._entry("buffers", view, "buffer")
        if (index := whole(view, "buffer")) not in self._buffers:
            self._buffers[index] = self._load(text(buffer, "uri"))
        start = whole(view, "byteOffset", 0, least=0)
        if (end := start + whole(view, "byteLength", least=0)) > len(self._buffers[index]):
            raise InputError(f"buffers[{index}] is truncated: it has fewer than {end:,} bytes")
        return memoryview(self._buffers[index])[start:end]

    def _load(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            try:
                return base64.b64decode(uri.partition(",")[2])
            except ValueError as error:
                raise InputError(f"a buffer is damaged or truncated: {error}") from error
        if not uri:
            raise InputError("a buffer has no data; export it uncompressed")
        if not os.path.isfile(file := referenced_path(self._folder, urllib.parse.unquote(uri))):
            raise InputError(f"its buffer {quote(uri)} is missing: put it at {file}")
        return read_bytes(file)

    def _meshopt(self, packed: Table, extension: str) -> bytes:
        library, data = _decoder("meshopt", extension), bytes(self._slice(packed))
        count, stride = (whole(packed, key, least=1) for key in ("count", "byteStride"))
        self._reserve(count * stride)
        mode, its_filter = text(packed, "mode"), text(packed, "filter", "NONE")
        try:
            return bytes(library.decode_gltf_buffer(data, count, stride, mode, its_filter))
        except (ValueError, RuntimeError) as error:
            raise InputError(f"its {extension} data is damaged: {error}") from error


class Primitive:
    """The vertices and faces of one piece of a mesh."""

    def __init__(self, table: Table, buffers: Buffers) -> None:
        self.table, self._buffers = table, buffers
        self._attributes, self._mode = inner(table, "attributes"), whole(table, "mode", _TRIANGLES)
        self._packed = inner(inner(table, "extensions"), _DRACO)

    @property
    def has_faces(self) -> bool:
        """Whether it draws triangles, and not points or lines."""
        return self.has("POSITION") and self._mode in (_TRIANGLES, _STRIP, _FAN)

    @property
    def size(self) -> int:
        """How many triangles it says that it has."""
        is_indexed = "indices" in self.table
        holder, key = (self.table, "indices") if is_indexed else (self._attributes, "POSITION")
        corners = self._buffers.count(holder, key)
        return corners // 3 if self._mode == _TRIANGLES else max(corners - 2, 0)

    def has(self, attribute: str) -> bool:
        """Whether its vertices have an attribute."""
        return attribute in self._attributes

    def attribute(self, name: str, shape: str) -> Floats:
        """A row for each vertex."""
        accessor, numbers = self._buffers.accessor(self._attributes, name), self._draco_attributes
        if self._draco is None or name not in numbers:
            if not _has_data(accessor):
                raise InputError("a mesh is compressed in an unknown way; export it uncompressed")
            return self._buffers.floats(self._attributes, name, shape)
        found = self._draco.get_attribute_by_unique_id(whole(numbers, name))
        if found is None or np.shape(found["data"])[1:] != (_WIDTHS[shape],):
            raise InputError(f"its {_DRACO} data is damaged: it has no {name}")
        return _as_floats(found["data"], accessor)

    def faces(self, vertices: int) -> Rows:
        """The (n, 3) numbers of each triangle's vertices."""
        mode = self._mode
        if self._draco is not None:  # Its decoder gives plain triangles, whatever the mode.
            indices, mode = np.asarray(self._draco.faces, np.uint32).ravel(), _TRIANGLES
        elif "indices" in self.table:
            indices = self._buffers.array(self._buffers.accessor(self.table, "indices"), "SCALAR")
        else:
            indices = np.arange(vertices, dtype=np.uint32)
        if indices.dtype.kind != "u" or (indices >= vertices).any():
            raise InputError("a mesh has an index that is not one of its vertices")
        order = indices.ravel().astype(np.intp)
        if mode == _TRIANGLES:
            return order[: len(order) // 3 * 3].reshape(-1, 3)
        faces = np.column_stack((order[:-2], order[1:-1], order[2:]))
        if mode == _FAN:
            faces[:, 0] = order[:1]
        else:
            faces[1::2] = faces[1::2, ::-1]
        return faces

    @property
    def _draco_attributes(self) -> Table:
        return inner(self._packed, "attributes")

    @functools.cached_property
    def _draco(self) -> Any:
        """The decoded mesh; None if it is not compressed, or the file also has it as it was."""
        if not self._packed:
            return None
        used = [self._buffers.accessor(self._attributes, each) for each in self._attributes]
        used += [self._buffers.accessor(self.table, "indices")] if "indices" in self.table else []
        return None if all(map(_has_data, used)) else self._buffers.draco(self._packed)


def entry_of(entries: list[Table], holder: Table, key: str) -> Table:
    """The entry of one of a document's lists whose index a key gives."""
    if (index := whole(holder, key, least=0)) >= len(entries):
        raise InputError(f"{key}: there is no number {index}, only {len(entries)}")
    return entries[index]


def _has_data(accessor: Table) -> bool:
    return "bufferView" in accessor or "sparse" in accessor


def _as_floats(values: NDArray[Any], accessor: Table) -> Floats:
    if accessor.get("normalized") and (kind := _component(accessor)).kind != "f":
        return np.maximum(values.astype(np.float64) / np.iinfo(kind).max, -1.0)
    with np.errstate(invalid="ignore"):  # A damaged number is refused once it is placed.
        return values.astype(np.float64)


def _component(accessor: Table) -> np.dtype[Any]:
    if (code := whole(accessor, "componentType")) not in _COMPONENTS:
        raise InputError(f"componentType: {code} is not one of glTF's")
    return np.dtype(_COMPONENTS[code])


def _decoder(package: str, extension: str) -> Any:
    try:
        return importlib.import_module(package)
    except ImportError:
        raise InputError(
            f"it needs {extension}: run `pip install {package}`, or export it uncompressed"
        ) from None
