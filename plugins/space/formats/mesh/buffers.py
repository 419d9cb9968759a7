"""The binary data of a glTF file, which may be quantised, or compressed with meshopt or Draco."""

from __future__ import annotations

import base64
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

DRACO = "KHR_draco_mesh_compression"
_MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_MOST_DECODED_BYTES = 128 * MAX_TRIANGLES


class Buffers:
    """Reads what a document's primitives refer to. A buffer is loaded when it is first needed."""

    def __init__(self, document: Table, folder: Path, binary_chunk: bytes | None) -> None:
        self._folder, self._decoded_bytes = folder, 0
        self._lists = {
            key: tables(document, key) for key in ("accessors", "bufferViews", "buffers")
        }
        self._required = str(document.get("extensionsRequired"))
        self._buffers = {} if binary_chunk is None else {0: binary_chunk}
        self._views: dict[int, bytes | memoryview] = {}

    def corner_count(self, primitive: Table) -> int:
        """How many corners a primitive says that it has, before any is read."""
        attributes = inner(primitive, "attributes")
        holder, key = (primitive, "indices") if "indices" in primitive else (attributes, "POSITION")
        return whole(self._entry("accessors", holder, key), "count", least=0)

    def corners(self, primitive: Table) -> Floats:
        """A primitive's (n, 3) corners, in the order that it draws them."""
        accessor = self._entry("accessors", inner(primitive, "attributes"), "POSITION")
        draco, indices = inner(inner(primitive, "extensions"), DRACO), None
        if draco and "bufferView" not in accessor:
            points, indices = self._draco(draco)
        else:
            points = self._array(accessor, 3)
            if "indices" in primitive:
                indices = self._array(self._entry("accessors", primitive, "indices"), 1).ravel()
        if indices is not None:
            if indices.dtype.kind != "u" or (indices >= len(points)).any():
                raise InputError("a mesh has an index that is not one of its vertices")
            points = points[indices]
        if not np.isfinite(points).all():
            raise InputError("a corner is not a finite point")
        if accessor.get("normalized") and (kind := _component(accessor)).kind != "f":
            return np.maximum(points.astype(np.float64) / np.iinfo(kind).max, -1.0)
        return points.astype(np.float64)

    def is_quantised(self, primitive: Table) -> bool:
        """Whether a primitive's positions are whole numbers, which a transform must scale."""
        accessor = self._entry("accessors", inner(primitive, "attributes"), "POSITION")
        return _component(accessor).kind != "f"

    def _entry(self, kind: str, holder: Table, key: str) -> Table:
        return entry_of(self._lists[kind], holder, key)

    def _array(self, accessor: Table, width: int) -> NDArray[Any]:
        if "sparse" in accessor:
            raise InputError("a mesh is in a sparse accessor; export it without those")
        if "bufferView" not in accessor:
            raise InputError("a mesh is compressed in an unknown way; export it uncompressed")
        kind, count = _component(accessor), whole(accessor, "count", least=0)
        if accessor.get("type") != ("VEC3" if width == 3 else "SCALAR"):
            raise InputError(f"an accessor of a mesh has the type {quote(accessor.get('type'))}")
        view, size = self._entry("bufferViews", accessor, "bufferView"), width * kind.itemsize
        stride = whole(view, "byteStride", size, least=0) or size
        data, start = self._view(accessor), whole(accessor, "byteOffset", 0, least=0)
        if not count:
            return np.empty((0, width), kind)
        if stride < size or start + (count - 1) * stride + size > len(data):
            raise InputError("an accessor runs past the end of its data; it may be truncated")
        return np.ndarray((count, width), kind, data, start, (stride, kind.itemsize))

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
        self._decoded_bytes += count * stride
        if self._decoded_bytes > _MOST_DECODED_BYTES:
            raise InputError(f"it unpacks to more than the limit of {_MOST_DECODED_BYTES:,} bytes")
        mode, its_filter = text(packed, "mode"), text(packed, "filter", "NONE")
        try:
            return bytes(library.decode_gltf_buffer(data, count, stride, mode, its_filter))
        except (ValueError, RuntimeError) as error:
            raise InputError(f"its {extension} data is damaged: {error}") from error

    def _draco(self, packed: Table) -> tuple[NDArray[Any], NDArray[np.uint32]]:
        library, data = _decoder("DracoPy", DRACO), bytes(self._view(packed))
        try:
            mesh = library.decode(data)
            return np.reshape(mesh.points, (-1, 3)), np.asarray(mesh.faces, np.uint32).ravel()
        except Exception as error:  # DracoPy raises many kinds for damaged data.
            raise InputError(f"its {DRACO} data is damaged: {str(error)[:80]}") from error


def entry_of(entries: list[Table], holder: Table, key: str) -> Table:
    """The entry of one of a document's lists whose index a key gives."""
    if (index := whole(holder, key, least=0)) >= len(entries):
        raise InputError(f"{key}: there is no number {index}, only {len(entries)}")
    return entries[index]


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
