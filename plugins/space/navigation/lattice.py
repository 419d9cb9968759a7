"""The walkable area round a point, as a graph of small squares.

A *piece* is where a cell of the mesh meets a square. The pieces of one square that join within it
make a *node*. So a square has a node for each storey and for each side of a thin wall, and the
narrowest doorway still joins two nodes.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.kernels import inlined, kernel
from outwit.plugins.space.navigation.baking.links import Links
from outwit.plugins.space.navigation.baking.mesh import NONE, Mesh, cell_of, height_in, next_edge
from outwit.plugins.space.navigation.baking.seams import NO_TWIN
from outwit.plugins.space.navigation.mesh_navigation import MeshNavigation

SIDE = 1.25
"""The metres of a square's side."""
# The squares start at an odd offset, so that no wall or seam lies along their sides.
_OFFSET = 0.1234567
# The share of the way to its cell's middle by which a point on an edge is moved inside.
_INSIDE = 1e-4
# The columns of a piece, and the counts that a flood keeps.
_CELL, _COLUMN, _ROW, _NODE = range(4)
_PIECES, _NODES, _EDGES = range(3)

_Segment = tuple[float, float, float, float]


class Lattice(NamedTuple):
    """Node n is at `points[n]`. Its edges are those from `firsts[n]` up to `firsts[n + 1]`."""

    points: Floats
    firsts: Ints
    targets: Ints
    lengths: Floats


class _Flood(NamedTuple):
    """A lattice in the making. Node n has the pieces from `starts[n]`; `slots` hashes them all."""

    pieces: Ints
    starts: Ints
    slots: Ints
    counts: Ints
    lattice: Lattice


def lattice_around(navigation: MeshNavigation, seeds: Floats, most: int) -> tuple[Lattice, Ints]:
    """About the `most` nodes nearest by walking to the first seed, and those of the other seeds.

    Also returns the node of each seed, or NONE for one that is not walkable.
    """
    (mesh, _, links), (seeds, cells) = (
        navigation.network.arrays,
        navigation.locate(seeds),
    )
    nodes, room = np.empty(len(seeds), np.int32), 6 * most + len(seeds)
    while True:
        slots = np.zeros(2 << room.bit_length(), np.int32)
        arrays = (np.empty((room, 4), np.int32), np.zeros(room + 1, np.int32), slots)
        flood = _Flood(*arrays, np.zeros(3, np.int32), _empty(room, room))
        _fill(mesh, links, flood, (seeds, cells, nodes), most)
        if flood.counts.max() < room:
            break
        room *= 2
    count, room = int(flood.counts[_NODES]), 3 * int(flood.counts[_EDGES])
    while (edges := _with_diagonals(flood, whole := _empty(count, room))) > room:
        room = edges
    return whole._replace(targets=whole.targets[:edges], lengths=whole.lengths[:edges]), nodes


def _empty(nodes: int, edges: int) -> Lattice:
    firsts, targets = np.zeros(nodes + 1, np.int32), np.empty(edges, np.int32)
    return Lattice(np.empty((nodes, 3)), firsts, targets, np.empty(edges))


@kernel
def _fill(
    mesh: Mesh, links: Links, flood: _Flood, seeds: tuple[Floats, Ints, Ints], most: int
) -> None:
    """Find nodes breadth first. It stops early if a count reaches the length of the arrays."""
    (points, cells, nodes), counts, node, seed = seeds, flood.counts, 0, 0
    while max(counts[_PIECES], counts[_EDGES]) < len(flood.pieces):
        if seed < len(cells) and (node == counts[_NODES] or counts[_NODES] >= most):
            piece = (int(cells[seed]), _index(points[seed, 0]), _index(points[seed, 1]))
            nodes[seed] = NONE if cells[seed] == NONE else _node_of(mesh, flood, piece, True)
            seed += 1
        elif node < counts[_NODES]:
            _connect(mesh, links, flood, node, counts[_NODES] < most)
            node += 1
            flood.lattice.firsts[node] = counts[_EDGES]
        else:
            break


@inlined
def _connect(mesh: Mesh, links: Links, flood: _Flood, node: int, may_grow: bool) -> None:
    """List the edges from a node, across the sides of its square and along links."""
    for index in range(flood.starts[node], flood.starts[node + 1]):
        cell = flood.pieces[index, _CELL]
        column, row = flood.pieces[index, _COLUMN], flood.pieces[index, _ROW]
        for dx, dy in ((1, 0), (0, 1), (-1, 0), (0, -1)):
            x, y = _corner(column + max(dx, 0)), _corner(row + max(dy, 0))
            if _cell_meets(mesh, cell, (x, y, x + SIDE * abs(dy), y + SIDE * abs(dx))):
                other = _node_of(mesh, flood, (cell, column + dx, row + dy), may_grow)
                _add_edge(flood, node, other, 0.0)
        end = links.first_in_cell[cell]
        while end != NONE:
            is_here = (_index(links.landings[end, 0]), _index(links.landings[end, 1])) == (
                column,
                row,
            )
            if is_here and links.lengths[end] < math.inf:
                far = links.landings[end ^ 1]
                piece = (int(links.cells[end ^ 1]), _index(far[0]), _index(far[1]))
                _add_edge(flood, node, _node_of(mesh, flood, piece, may_grow), links.lengths[end])
            end = links.next_in_cell[end]


@inlined
def _add_edge(flood: _Flood, node: int, other: int, least: float) -> None:
    lattice, edge = flood.lattice, flood.counts[_EDGES]
    if other != NONE and edge < len(lattice.targets) and not _lists(lattice, node, edge, other):
        lattice.targets[edge] = other
        lattice.lengths[edge] = max(_distance(lattice.points, node, other), least)
        flood.counts[_EDGES] += 1


@inlined
def _lists(lattice: Lattice, node: int, end: int, other: int) -> bool:
    """Whether one of a node's edges before `end` leads to another node."""
    for edge in range(lattice.firsts[node], end):  # noqa: SIM110 - a kernel has no `any`.
        if lattice.targets[edge] == other:
            return True
    return False


@inlined
def _node_of(mesh: Mesh, flood: _Flood, piece: tuple[int, int, int], may_grow: bool) -> int:
    """The node of a piece. If it is new, and that is allowed, it finds the node's other pieces."""
    (cell, column, row), node = piece, flood.counts[_NODES]
    known = flood.slots[_slot(flood, cell, column, row)]
    if known:
        return int(flood.pieces[known - 1, _NODE])
    if not may_grow or not _add_piece(flood, cell, column, row):
        return NONE
    left, bottom, index, least = _corner(column), _corner(row), flood.starts[node], math.inf
    while index < flood.counts[_PIECES]:
        cell, index = flood.pieces[index, _CELL], index + 1
        for edge in range(3 * cell, 3 * cell + 3):
            if mesh.twins[edge] != NO_TWIN and _square_meets(left, bottom, _ends(mesh, edge)):
                _add_piece(flood, cell_of(mesh.twins[edge]), column, row)
        x, y = _nearest_in(mesh, cell, left + SIDE / 2, bottom + SIDE / 2)
        gap = (x - left - SIDE / 2) ** 2 + (y - bottom - SIDE / 2) ** 2
        if gap < least:
            point, least = flood.lattice.points[node], gap
            point[0], point[1], point[2] = x, y, height_in(mesh, cell, x, y)
    flood.counts[_NODES], flood.starts[node + 1] = node + 1, index
    return int(node)


@inlined
def _slot(flood: _Flood, cell: int, column: int, row: int) -> int:
    """The slot that holds a piece's index plus 1, or else the empty one for it."""
    mask = len(flood.slots) - 1
    slot = (cell * 73856093 + column * 19349663 + row * 83492791) & mask
    while flood.slots[slot]:
        other = flood.pieces[flood.slots[slot] - 1]
        if other[_CELL] == cell and other[_COLUMN] == column and other[_ROW] == row:
            break
        slot = (slot + 1) & mask
    return slot


@inlined
def _add_piece(flood: _Flood, cell: int, column: int, row: int) -> bool:
    """Give a piece to the newest node. False if it is known already, or there is no room."""
    slot, index = _slot(flood, cell, column, row), flood.counts[_PIECES]
    if flood.slots[slot] or index == len(flood.pieces):
        return False
    piece = flood.pieces[index]
    piece[_CELL], piece[_COLUMN], piece[_ROW] = cell, column, row
    piece[_NODE] = flood.counts[_NODES]
    flood.slots[slot] = flood.counts[_PIECES] = index + 1
    return True


@kernel
def _with_diagonals(flood: _Flood, whole: Lattice) -> int:
    """Copy the lattice, with a short cut for each two edges round a corner. Count the edges."""
    sides, count = flood.lattice, 0
    for node in range(len(whole.points)):
        for axis in range(3):
            whole.points[node, axis] = sides.points[node, axis]
        for edge in range(sides.firsts[node], sides.firsts[node + 1]):
            via = sides.targets[edge]
            count = _append(whole, count, via, sides.lengths[edge])
            for onward in range(sides.firsts[via], sides.firsts[via + 1]):
                other, end = sides.targets[onward], min(count, len(whole.targets))
                is_short = max(sides.lengths[edge], sides.lengths[onward]) < 2 * SIDE
                if (
                    is_short
                    and _is_diagonal(flood, node, other)
                    and not _lists(whole, node, end, other)
                ):
                    count = _append(whole, count, other, _distance(sides.points, node, other))
        whole.firsts[node + 1] = count
    return count


@inlined
def _is_diagonal(flood: _Flood, node: int, other: int) -> bool:
    one, two = flood.pieces[flood.starts[node]], flood.pieces[flood.starts[other]]
    return bool(abs(one[_COLUMN] - two[_COLUMN]) == 1 and abs(one[_ROW] - two[_ROW]) == 1)


@inlined
def _append(lattice: Lattice, edge: int, target: int, length: float) -> int:
    if edge < len(lattice.targets):
        lattice.targets[edge], lattice.lengths[edge] = target, length
    return edge + 1


# Geometry.


@inlined
def _index(coordinate: float) -> int:
    return math.floor((coordinate - _OFFSET) / SIDE)


@inlined
def _corner(index: int) -> float:
    return index * SIDE + _OFFSET


@inlined
def _distance(points: Floats, one: int, other: int) -> float:
    dx, dy = points[one, 0] - points[other, 0], points[one, 1] - points[other, 1]
    return math.sqrt(dx * dx + dy * dy + (points[one, 2] - points[other, 2]) ** 2)


@inlined
def _ends(mesh: Mesh, edge: int) -> _Segment:
    start, end = mesh.corners[edge], mesh.corners[next_edge(edge)]
    return mesh.points[start, 0], mesh.points[start, 1], mesh.points[end, 0], mesh.points[end, 1]


@inlined
def _clipped(span: tuple[float, float], first: float, last: float) -> tuple[float, float]:
    """What is left of a span of 0 to 1 where a value that goes from first to last is 0 or more."""
    if first < 0 and last < 0:
        return 1.0, 0.0
    low = max(span[0], first / (first - last)) if first < 0 else span[0]
    return low, min(span[1], first / (first - last)) if last < 0 else span[1]


@inlined
def _square_meets(left: float, bottom: float, segment: _Segment) -> bool:
    x0, y0, x1, y1 = segment[0] - left, segment[1] - bottom, segment[2] - left, segment[3] - bottom
    span = _clipped(_clipped((0.0, 1.0), x0, x1), SIDE - x0, SIDE - x1)
    low, high = _clipped(_clipped(span, y0, y1), SIDE - y0, SIDE - y1)
    return low <= high


@inlined
def _cell_meets(mesh: Mesh, cell: int, segment: _Segment) -> bool:
    span = (0.0, 1.0)
    for edge in range(3 * cell, 3 * cell + 3):
        ends = _ends(mesh, edge)
        first, last = (
            _leftward(ends, segment[0], segment[1]),
            _leftward(ends, segment[2], segment[3]),
        )
        span = _clipped(span, first, last)
    return span[0] < span[1]


@inlined
def _leftward(edge: _Segment, x: float, y: float) -> float:
    return (edge[2] - edge[0]) * (y - edge[1]) - (edge[3] - edge[1]) * (x - edge[0])


@inlined
def _nearest_in(mesh: Mesh, cell: int, x: float, y: float) -> tuple[float, float]:
    """The point of a cell that is nearest to a point, and not quite on an edge."""
    near_x, near_y, least, middle_x, middle_y = x, y, math.inf, 0.0, 0.0
    for edge in range(3 * cell, 3 * cell + 3):
        x0, y0, x1, y1 = ends = _ends(mesh, edge)
        middle_x, middle_y = middle_x + x0 / 3, middle_y + y0 / 3
        if _leftward(ends, x, y) <= 0:
            dx, dy = x1 - x0, y1 - y0
            share = ((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy + 1e-300)
            on_x, on_y = x0 + min(max(share, 0.0), 1.0) * dx, y0 + min(max(share, 0.0), 1.0) * dy
            if (on_x - x) ** 2 + (on_y - y) ** 2 < least:
                near_x, near_y, least = on_x, on_y, (on_x - x) ** 2 + (on_y - y) ** 2
    share = _INSIDE if least < math.inf else 0.0
    return near_x + share * (middle_x - near_x), near_y + share * (middle_y - near_y)
