"""The scene of a glTF 2 or GLB file, after the Khronos specification."""

from __future__ import annotations

import json
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from outwit import InputError, quote, read_bytes, read_table
from outwit.plugins.space.formats.fields import Table, inner, real, tables, whole
from outwit.plugins.space.formats.mesh.buffers import DRACO, Buffers, entry_of
from outwit.plugins.space.formats.mesh.parts import MAX_TRIANGLES, Part, is_not_imported
from outwit.plugins.space.geometry.points import Floats

_INSTANCING = "EXT_mesh_gpu_instancing"
_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_MOST_NAMES = 64


class _Placed(NamedTuple):
    """A node, with what it inherits from the nodes above it."""

    node: Table
    names: tuple[str, ...]
    matrix: Floats
    left_out: str | None


def read_gltf(path: Path) -> list[Part]:
    """The meshes of the default scene, with their nodes' transforms applied."""
    data = read_bytes(path)
    if data.startswith(b"glTF") or path.suffix.lower() == ".glb":
        document, binary_chunk = _chunks_of(data)
    else:
        document, binary_chunk = read_table(path, needs_format=False), None
    if isinstance(document.get("meshes"), dict):
        raise InputError("it is glTF 1; export it as glTF 2")
    buffers, meshes = Buffers(document, path.parent, binary_chunk), tables(document, "meshes")
    parts, corners = [], 0
    for node, names, matrix, left_out in (each for each in _walk(document) if "mesh" in each.node):
        mesh = entry_of(meshes, node, "mesh")
        primitives = [each for each in tables(mesh, "primitives") if _has_faces(each)]
        if "skin" in node and any(map(buffers.is_quantised, primitives)):
            left_out = left_out or "quantised for its skin"
        if not left_out:
            _check_supported(node, mesh, primitives)
        corners += sum(map(buffers.corner_count, primitives))
        if corners > 6 * MAX_TRIANGLES:
            raise InputError(f"it has more than the limit of {MAX_TRIANGLES:,} triangles")
        triangles = [_triangles(buffers.corners(each), each) for each in primitives]
        placed = _transformed(np.concatenate([np.empty((0, 3, 3)), *triangles]), matrix)
        parts.append(Part(names[-1], (*names[:-1], str(mesh.get("name", ""))), placed, left_out))
    return parts


def _chunks_of(glb: bytes) -> tuple[Table, bytes | None]:
    """A GLB's document, and its binary chunk if it has one."""
    if len(glb) < 20 or not glb.startswith(b"glTF"):
        raise InputError("not a GLB file, or truncated")
    version, length, size = struct.unpack_from("<3I", glb, 4)
    if version != 2:
        raise InputError(f"it is glTF {version}; export it as glTF 2")
    if length > len(glb):
        raise InputError(f"it is truncated: {len(glb):,} of {length:,} bytes")
    try:
        document = inner({"header": json.loads(glb[20 : 20 + size])}, "header")
    except (ValueError, RecursionError) as error:
        raise InputError(f"its header is not valid JSON: {error}") from error
    return document, glb[28 + size : length] if glb[24 + size : 28 + size] == b"BIN\0" else None


def _walk(document: Table) -> Iterator[_Placed]:
    """Each node of the default scene. A file with no scenes gives all of its nodes."""
    nodes = tables(document, "nodes")
    children = [child for node in nodes for child in _indices(node, "children", len(nodes))]
    if len(children) > len(set(children)):
        raise InputError("a node has two parents, which glTF forbids")
    roots = set(range(len(nodes)))
    if scenes := tables(document, "scenes"):
        scene = entry_of(scenes, {"scene": document.get("scene") or 0}, "scene")
        roots = set(_indices(scene, "nodes", len(nodes)))
    # Some exporters list every node in the scene. Starting at true roots also avoids any cycle.
    top = _Placed({}, (), np.eye(4), None)
    stack = [(index, top) for index in sorted(roots.difference(children), reverse=True)]
    while stack:
        index, parent = stack.pop()
        name = str((node := nodes[index]).get("name") or f"node {index}")
        left_out = parent.left_out or _why_left_out(node, name)
        names = (*parent.names[-_MOST_NAMES:], name)
        with np.errstate(all="ignore"):
            matrix = parent.matrix @ _matrix_of(node)
        yield (placed := _Placed(node, names, matrix, left_out))
        stack += [(child, placed) for child in reversed(_indices(node, "children", len(nodes)))]


def _why_left_out(node: Table, name: str) -> str | None:
    if inner(inner(node, "extensions"), "KHR_node_visibility").get("visible") is False:
        return "hidden"
    return "not imported" if is_not_imported(name) else None


def _indices(table: Table, key: str, count: int) -> list[int]:
    listed = table.get(key) or []
    if not isinstance(listed, list) or not all(type(i) is int and 0 <= i < count for i in listed):
        raise InputError(f"{key}: expected a list of nodes' numbers, got {quote(listed)}")
    return listed


def _numbers(node: Table, key: str, default: Floats | tuple[float, ...]) -> Floats:
    if (listed := node.get(key)) is None:
        return np.array(default, dtype=np.float64)
    if not isinstance(listed, list) or len(listed) != len(default):
        raise InputError(f"{key}: expected {len(default)} numbers, got {quote(listed)}")
    return np.array([real({key: each}, key) for each in listed])


def _matrix_of(node: Table) -> Floats:
    """A node's own transform, for points as columns."""
    quaternion, local = _numbers(node, "rotation", (0, 0, 0, 1)), np.eye(4)
    x, y, z, w = quaternion / (np.linalg.norm(quaternion) or 1.0)
    skew = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    rotation = np.eye(3) + 2 * w * skew + 2 * skew @ skew
    local[:3, :3] = rotation * _numbers(node, "scale", (1, 1, 1))
    local[:3, 3] = _numbers(node, "translation", (0, 0, 0))
    return _numbers(node, "matrix", np.eye(4).ravel()).reshape(4, 4).T @ local


def _transformed(triangles: Floats, matrix: Floats) -> Floats:
    if not (np.abs(matrix) < 1e12).all():
        raise InputError("a node's transform is too large")
    linear = matrix[:3, :3]
    # A rotation that was saved in single precision is a little skewed. The hash in baked cover
    # depends on its being made exact again, so this threshold must stay.
    if 1e-13 < np.abs(linear @ linear.T - np.eye(3)).max() < 1e-5:
        left, _, right = np.linalg.svd(linear)
        linear = left @ right
    placed: Floats = triangles @ linear.T + matrix[:3, 3]
    # A mirror turns faces inside out.
    return placed[:, ::-1] if np.linalg.det(linear) < 0 else placed


def _has_faces(primitive: Table) -> bool:
    has_positions = "POSITION" in inner(primitive, "attributes")
    return has_positions and whole(primitive, "mode", _TRIANGLES) >= _TRIANGLES


def _check_supported(node: Table, mesh: Table, primitives: list[Table]) -> None:
    """Refuse what would otherwise be left out, or put in the wrong place, in silence."""
    if _INSTANCING in inner(node, "extensions"):
        raise InputError(f"it uses {_INSTANCING}, which cannot be read; export it without that")
    if any(isinstance(w := each.get("weights"), list) and any(w) for each in (mesh, node)):
        raise InputError("a morph target (shape key) moves a mesh; apply it, and export again")
    if any(each.get("mode") == _FAN for each in primitives):
        raise InputError("it has triangle fans, which cannot be read; export plain triangles")


def _triangles(corners: Floats, primitive: Table) -> Floats:
    # Draco's decoder gives plain triangles, whatever the mode.
    if primitive.get("mode") == _STRIP and DRACO not in inner(primitive, "extensions"):
        strip = np.stack((corners[:-2], corners[1:-1], corners[2:]), axis=1)
        strip[1::2] = strip[1::2, ::-1]
        return strip
    return corners[: len(corners) // 3 * 3].reshape(-1, 3, 3)
