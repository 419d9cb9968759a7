"""The scene of a glTF 2 or GLB file, after the Khronos specification."""

from __future__ import annotations

import contextlib
import functools
import json
import struct
from pathlib import Path

import numpy as np

from outwit import InputError, read_bytes, read_table
from outwit.plugins.space.formats.fields import Table, inner, tables
from outwit.plugins.space.formats.mesh.buffers import Buffers, Primitive, entry_of
from outwit.plugins.space.formats.mesh.nodes import NodeTree, SceneNode, compose, numbers
from outwit.plugins.space.formats.mesh.parts import Part
from outwit.plugins.space.geometry.points import Floats

_INSTANCE_DEFAULTS = {"TRANSLATION": (0, 0, 0), "ROTATION": (0, 0, 0, 1), "SCALE": (1, 1, 1)}


def read_gltf(path: Path) -> list[Part]:
    """The meshes of the default scene, as they stand before any animation plays."""
    data = read_bytes(path)
    if data.startswith(b"glTF") or path.suffix.lower() == ".glb":
        document, binary_chunk = _chunks_of(data)
    else:
        document, binary_chunk = read_table(path, needs_format=False), None
    if isinstance(document.get("meshes"), dict):
        raise InputError("it is glTF 1; export it as glTF 2")
    return _Scene(document, Buffers(document, path.parent, binary_chunk)).parts()


class _Scene:
    """Places each node's mesh: by its morph targets, then its skin or its instances and node."""

    def __init__(self, document: Table, buffers: Buffers) -> None:
        self._buffers, self._tree = buffers, NodeTree(document)
        self._meshes, self._skins = tables(document, "meshes"), tables(document, "skins")

    def parts(self) -> list[Part]:
        return [self._part(node) for node in self._tree.scene() if "mesh" in node.table]

    def _part(self, node: SceneNode) -> Part:
        mesh_name, size = "", 0
        # Decoding meets the same error, and only a part that is kept is decoded.
        with contextlib.suppress(InputError):
            mesh = entry_of(self._meshes, node.table, "mesh")
            mesh_name = str(mesh.get("name", ""))
            size = sum(each.size for each in self._primitives(mesh)) * self._copies(node.table)
        decode = functools.partial(self._triangles, node)
        return Part(node.names[-1], (*node.names[:-1], mesh_name), size, decode, node.left_out)

    def _primitives(self, mesh: Table) -> list[Primitive]:
        primitives = (Primitive(each, self._buffers) for each in tables(mesh, "primitives"))
        return [each for each in primitives if each.has_faces]

    def _triangles(self, node: SceneNode) -> Floats:
        mesh = entry_of(self._meshes, node.table, "mesh")
        primitives = self._primitives(mesh)
        if not sum(each.size for each in primitives) * self._copies(node.table):
            return np.empty((0, 3, 3))
        with np.errstate(all="ignore"):
            posed = np.concatenate([self._posed(each, node.table, mesh) for each in primitives])
            if _instancing(node.table).keys() & _INSTANCE_DEFAULTS.keys():
                posed = _copied(posed, self._instance_matrices(node.table))
            # Its joints alone place a skinned mesh.
            if "skin" in node.table and all(each.has("JOINTS_0") for each in primitives):
                return posed
            return _transformed(posed, self._tree.world_matrix(node.number))

    def _posed(self, primitive: Primitive, node: Table, mesh: Table) -> Floats:
        """A primitive's triangles, moved by its morph targets and its skin."""
        points = primitive.attribute("POSITION", "VEC3")
        if targets := tables(primitive.table, "targets"):
            weights = numbers(node if "weights" in node else mesh, "weights", (0,) * len(targets))
            for target, weight in zip(targets, weights, strict=True):
                if weight and "POSITION" in target:
                    shifts = self._buffers.floats(target, "POSITION", "VEC3")
                    points = points + weight * _one_each(shifts, len(points))
        faces = primitive.faces(len(points))
        if "skin" not in node or not primitive.has("JOINTS_0"):
            return points[faces]
        matrices = self._skin_matrices(primitive, entry_of(self._skins, node, "skin"), len(points))
        points = np.einsum("nij,nj->ni", matrices[:, :3, :3], points) + matrices[:, :3, 3]
        is_mirrored = np.linalg.det(matrices[:, :3, :3])[faces[:, :1]] < 0
        skinned: Floats = points[np.where(is_mirrored, faces[:, ::-1], faces)]
        return skinned

    def _skin_matrices(self, primitive: Primitive, skin: Table, count: int) -> Floats:
        """For each vertex, the weighted mean of its joints' matrices."""
        listed = self._tree.listed(skin, "joints")
        joints = np.reshape([self._tree.world_matrix(each) for each in listed], (-1, 4, 4))
        if "inverseBindMatrices" in skin:
            binds = self._buffers.floats(skin, "inverseBindMatrices", "MAT4")[: len(joints)]
            joints = joints @ _one_each(binds, len(joints)).reshape(-1, 4, 4).transpose(0, 2, 1)
        matrices, layer = np.zeros((count, 4, 4)), 0
        while primitive.has(f"JOINTS_{layer}"):
            rows, weights = (
                _one_each(primitive.attribute(f"{name}_{layer}", "VEC4"), count)
                for name in ("JOINTS", "WEIGHTS")
            )
            for row, weight in zip(rows.T, weights.T, strict=True):
                used = weight != 0
                if not ((row[used] >= 0) & (row[used] < len(joints))).all():
                    raise InputError("a vertex has a joint that is not one of its skin's")
                matrices[used] += weight[used, None, None] * joints[row[used].astype(np.intp)]
            layer += 1
        # The corner holds the sum of the weights, which rounding may leave short of 1.
        matrices[matrices[:, 3, 3] == 0] = np.eye(4)
        matrices /= matrices[:, 3:, 3:].copy()
        return matrices

    def _copies(self, node: Table) -> int:
        attributes = _instancing(node)
        keys = attributes.keys() & _INSTANCE_DEFAULTS.keys()
        return max((self._buffers.count(attributes, key) for key in keys), default=1)

    def _instance_matrices(self, node: Table) -> Floats:
        attributes, count = _instancing(node), self._copies(node)
        return compose(
            *(
                _one_each(self._buffers.floats(attributes, key, f"VEC{len(default)}"), count)
                if key in attributes
                else np.full((count, len(default)), default, dtype=np.float64)
                for key, default in _INSTANCE_DEFAULTS.items()
            )
        )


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


def _instancing(node: Table) -> Table:
    """The accessors that place the copies of a node's mesh, by attribute."""
    return inner(inner(inner(node, "extensions"), "EXT_mesh_gpu_instancing"), "attributes")


def _one_each(values: Floats, count: int) -> Floats:
    if len(values) != count:
        raise InputError(f"an accessor has {len(values):,} values where {count:,} are needed")
    return values


def _copied(triangles: Floats, matrices: Floats) -> Floats:
    """A copy of the triangles for each matrix."""
    linear = matrices[:, :3, :3]
    points = triangles.reshape(-1, 3) @ linear.transpose(0, 2, 1) + matrices[:, None, :3, 3]
    copies, is_mirrored = points.reshape(len(matrices), -1, 3, 3), np.linalg.det(linear) < 0
    copies[is_mirrored] = copies[is_mirrored, :, ::-1]
    return copies.reshape(-1, 3, 3)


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
