"""The tree of a glTF file's nodes: their names, and where each one is."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from outwit import InputError, quote
from outwit.plugins.space.formats.fields import Table, inner, real, tables
from outwit.plugins.space.formats.mesh.buffers import entry_of
from outwit.plugins.space.formats.mesh.parts import is_not_imported
from outwit.plugins.space.geometry.points import Floats

_MOST_NAMES = 64


class SceneNode(NamedTuple):
    """A node, with the names and any reason to be left out that it inherits from those above it."""

    number: int
    table: Table
    names: tuple[str, ...]
    left_out: str | None


class NodeTree:
    """A document's nodes. A transform is read when it is first needed."""

    def __init__(self, document: Table) -> None:
        self._document, self._nodes = document, tables(document, "nodes")
        self._children = [self.listed(node, "children") for node in self._nodes]
        self._parents = {c: parent for parent, row in enumerate(self._children) for c in row}
        if len(self._parents) < sum(map(len, self._children)):
            raise InputError("a node has two parents, which glTF forbids")
        self._matrices: dict[int | None, Floats] = {None: np.eye(4)}

    def listed(self, table: Table, key: str) -> list[int]:
        """A list of nodes' numbers. glTF lets an integer be written as 1.0 or 1e0."""
        listed, count = table.get(key) or [], len(self._nodes)
        if not isinstance(listed, list) or not all(
            type(each) in (int, float) and 0 <= each < count and each % 1 == 0 for each in listed
        ):
            raise InputError(f"{key}: expected a list of nodes' numbers, got {quote(listed)}")
        return [int(each) for each in listed]

    def scene(self) -> Iterator[SceneNode]:
        """Each node of the default scene. A file with no scenes gives all of its nodes."""
        roots = set(range(len(self._nodes)))
        if scenes := tables(self._document, "scenes"):
            scene = entry_of(scenes, {"scene": self._document.get("scene") or 0}, "scene")
            roots = set(self.listed(scene, "nodes"))
        # Some exporters list every node in the scene. Starting at true roots also avoids any cycle.
        top = SceneNode(-1, {}, (), None)
        stack = [(number, top) for number in sorted(roots.difference(self._parents), reverse=True)]
        while stack:
            number, parent = stack.pop()
            name = str((table := self._nodes[number]).get("name") or f"node {number}")
            left_out = parent.left_out or _why_left_out(table, name)
            yield (node := SceneNode(number, table, (*parent.names[-_MOST_NAMES:], name), left_out))
            stack += [(child, node) for child in reversed(self._children[number])]

    def world_matrix(self, number: int) -> Floats:
        """From a node's own axes to the scene's, for points as columns."""
        chain: list[int] = []
        above: int | None = number
        while above is not None and above not in self._matrices:
            if len(chain) > len(self._nodes):
                raise InputError("a node hangs from itself, which glTF forbids")
            chain.append(above)
            above = self._parents.get(above)
        for each in reversed(chain):
            parent = self._matrices[self._parents.get(each)]
            self._matrices[each] = parent @ _local_matrix(self._nodes[each])
        return self._matrices[number]


def compose(translations: Floats, quaternions: Floats, scales: Floats) -> Floats:
    """(n, 4, 4) matrices that scale, then rotate, then translate."""
    lengths = np.linalg.norm(quaternions, axis=1)
    x, y, z, w = quaternions.T / np.where(lengths, lengths, 1.0)
    zero = np.zeros_like(x)
    skew = np.array([[zero, -z, y], [z, zero, -x], [-y, x, zero]]).transpose(2, 0, 1)
    rotations = np.eye(3) + 2 * w[:, None, None] * skew + 2 * skew @ skew
    matrices = np.zeros((len(x), 4, 4))
    matrices[:, :3, :3] = rotations * scales[:, None]
    matrices[:, :3, 3], matrices[:, 3, 3] = translations, 1.0
    return matrices


def numbers(table: Table, key: str, default: Floats | tuple[float, ...]) -> Floats:
    """A list of as many numbers as the default has."""
    if (listed := table.get(key)) is None:
        return np.array(default, dtype=np.float64)
    if not isinstance(listed, list) or len(listed) != len(default):
        raise InputError(f"{key}: expected {len(default)} numbers, got {quote(listed)}")
    return np.array([real({key: each}, key) for each in listed])


def _local_matrix(node: Table) -> Floats:
    [composed] = compose(
        numbers(node, "translation", (0, 0, 0))[None],
        numbers(node, "rotation", (0, 0, 0, 1))[None],
        numbers(node, "scale", (1, 1, 1))[None],
    )
    matrix: Floats = numbers(node, "matrix", np.eye(4).ravel()).reshape(4, 4).T @ composed
    return matrix


def _why_left_out(node: Table, name: str) -> str | None:
    if inner(inner(node, "extensions"), "KHR_node_visibility").get("visible") is False:
        return "hidden"
    return "not imported" if is_not_imported(name) else None
