"""A mesh that was baked with its doors open, and what is left of it when some are shut.

Cells and nodes keep their numbers. A cell that is closed shrinks to a point far away, where no
query finds it, and the edges that led into it become walls like any other.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from outwit.plugins.space.geometry.layout import Layout, height_on
from outwit.plugins.space.geometry.points import Bools, Floats, Ints
from outwit.plugins.space.geometry.shapes import Rows, edges_with_owners
from outwit.plugins.space.kernels import brief, inlined
from outwit.plugins.space.navigation.baking.doorways import Doors
from outwit.plugins.space.navigation.baking.links import Links
from outwit.plugins.space.navigation.baking.mesh import (
    NO_TURN,
    NONE,
    Mesh,
    Turns,
    Walls,
    cell_of,
    classify,
    islands_of,
    lifted,
    next_edge,
    previous_edge,
    walls_along,
)
from outwit.plugins.space.navigation.baking.seams import NO_TWIN

# Beyond any point that a query may ask about.
_FAR = 1e15

Arrays = tuple[Mesh, Turns, Links]


class _Thresholds(NamedTuple):
    """Where regions meet. A region is a connected area that the same doors close.

    Attributes:
        regions: That of each cell.
        cells: Those that some door closes.
        edges: Those that lead into another region, in order. Edge i has the spare node
            `first_spare + i`, for when it becomes a wall. The last node of all is far away.
    """

    regions: Ints
    cells: Ints
    edges: Ints
    first_spare: int


class Doorways:
    """A mesh, and the cells, walls and links that each of its doors affects.

    Attributes:
        mesh, turns, walls: As they are with every door open.
    """

    def __init__(
        self,
        parts: tuple[Mesh, Turns, Floats],
        closed_by: Mapping[Doors, Rows],
        layout: Layout,
    ) -> None:
        """`parts` ends with the edges of the walls. `closed_by` gives the cells of doorways."""
        mesh, turns, walls = parts
        rows = np.flatnonzero(layout.is_door)
        self._names: list[str] = layout.door_names[rows].tolist()
        self._numbers = {name: number for number, name in enumerate(self._names)}
        self._thresholds = _thresholds_of(mesh, list(closed_by.values()))
        self._region_count = int(self._thresholds.regions.max(initial=NONE)) + 1
        self.mesh, self.turns = _with_spare_nodes(mesh, turns, self._thresholds.edges)

        closures, leaves = list[tuple[int, int]](), set[tuple[float, ...]]()
        for names, cells in closed_by.items():
            doors = [self._numbers[name] for name in names]
            closures += product(doors, set(self._thresholds.regions[cells].tolist()))
            leaves |= {(door, *plane) for door, plane in product(doors, _planes_of(mesh, cells))}
        self._closures = np.array(closures, np.intp).reshape(-1, 2).T
        # A door's leaf has walls on each plane that it stands on.
        table = np.array(sorted(leaves)).reshape(-1, 4)
        leaf_doors, planes = table[:, 0].astype(np.intp), table[:, None, 1:]
        flat, leaf = edges_with_owners(layout.footprints[rows[leaf_doors]])
        edges = np.dstack((flat, height_on(planes[leaf], flat)))[:, ::-1]
        self._leaf_doors = leaf_doors[leaf]
        self.walls = walls_along(np.concatenate((walls, edges)), standing=len(walls))

    def shutting(
        self, shut: Doors, links: Links, links_behind: Mapping[str, Rows]
    ) -> tuple[Arrays, Walls, Ints]:
        """The mesh with these doors shut, its walls, and the island of each cell.

        A link joins two islands, whichever way it leads. `links_behind` gives each door's links.
        """
        mesh, turns, walls, thresholds = self.mesh, self.turns, self.walls, self._thresholds
        is_closed = np.zeros(self._region_count, np.bool_)
        if shut:
            is_shut = np.fromiter(map(shut.__contains__, self._names), np.bool_, len(self._names))
            doors, regions = self._closures
            is_closed[regions[is_shut[doors]]] = True
            mesh = mesh._replace(corners=mesh.corners.copy(), twins=mesh.twins.copy())
            turns = Turns._make(each.copy() for each in turns)
            _close((self.mesh, mesh), turns, thresholds, is_closed)
            walls = walls._replace(stands=walls.stands.copy())
            walls.stands[len(walls.stands) - len(self._leaf_doors) :] = is_shut[self._leaf_doors]
        if shut and len(links.cells):
            links = links._replace(lengths=links.lengths.copy())
            lengths = links.lengths.reshape(-1, 2)
            lengths[is_closed[thresholds.regions[links.cells]].reshape(-1, 2).any(axis=1)] = np.inf
            for name in links_behind.keys() & shut:
                lengths[links_behind[name]] = np.inf
        islands = np.empty(len(mesh.planes), np.int32)
        _join(mesh, links, thresholds, np.arange(self._region_count, dtype=np.int32), islands)
        return (mesh, turns, links), walls, islands


def _planes_of(mesh: Mesh, cells: Rows) -> set[tuple[float, ...]]:
    """The planes that some small cells lie in. On uneven ground those are level, at a corner."""
    planes, is_uneven = mesh.planes[cells], mesh.floors[cells] < len(mesh.relief.boxes)
    if is_uneven.any():
        corners = mesh.points[mesh.corners[3 * cells[is_uneven, None]]]
        planes[is_uneven, 2] = lifted(mesh, cells[is_uneven], corners)[:, 0, 2].round(1)
    return set(map(tuple, planes.tolist()))


def _thresholds_of(mesh: Mesh, doorways: Sequence[Rows]) -> _Thresholds:
    kinds = np.zeros(len(mesh.planes), np.int32)
    for kind, cells in enumerate(doorways, 1):
        kinds[cells] = kind
    cells = np.flatnonzero(kinds)
    edges = (3 * cells[:, None] + np.arange(3)).ravel()
    edges = edges[mesh.twins[edges] != NO_TWIN]
    edges = edges[kinds[edges // 3] != kinds[mesh.twins[edges] // 3]]
    edges = np.union1d(edges, mesh.twins[edges]).astype(np.int32)
    twins = mesh.twins.copy()
    twins[edges] = NO_TWIN
    return _Thresholds(islands_of(twins), cells.astype(np.int32), edges, len(mesh.points))


def _with_spare_nodes(mesh: Mesh, turns: Turns, edges: Ints) -> tuple[Mesh, Turns]:
    points = np.concatenate((mesh.points, mesh.points[mesh.corners[edges]], [(_FAR, _FAR)]))
    spare = (np.append(each, np.full(len(edges) + 1, NO_TURN, each.dtype)) for each in turns)
    return mesh._replace(points=points), Turns._make(spare)


@brief
def _close(
    meshes: tuple[Mesh, Mesh], turns: Turns, thresholds: _Thresholds, is_closed: Bools
) -> None:
    """Take the closed regions out of the second mesh, which starts as a copy of the first."""
    (whole, mesh), regions = meshes, thresholds.regions
    for cell in thresholds.cells:
        for edge in range(3 * cell, 3 * cell + 3 * is_closed[regions[cell]]):
            mesh.corners[edge], mesh.twins[edge] = len(mesh.points) - 1, edge
    for edge in thresholds.edges:
        if is_closed[regions[cell_of(whole.twins[edge])]] and mesh.twins[edge] != edge:
            mesh.twins[edge] = NO_TWIN
    for index in range(len(thresholds.edges)):
        edge = thresholds.edges[index]
        if mesh.twins[edge] == NO_TWIN:
            _gather_fan(mesh, turns, thresholds.first_spare + index, edge)
            # The fan at this wall's end may start at a wall that was there before.
            out = next_edge(edge)
            while mesh.twins[out] != NO_TWIN:
                out = next_edge(mesh.twins[out])
            if whole.twins[out] == NO_TWIN:
                _gather_fan(mesh, turns, whole.corners[out], out)
    for index in range(len(thresholds.edges)):
        edge = thresholds.edges[index]
        if mesh.twins[edge] == NO_TWIN:
            classify(mesh, turns, mesh.corners[edge])
            classify(mesh, turns, mesh.corners[next_edge(edge)])


@inlined
def _gather_fan(mesh: Mesh, turns: Turns, node: int, edge: int) -> None:
    """Give a node to the cells round the start of a wall, as far as the next wall."""
    turns.walls_out[node] = edge
    while edge != NO_TWIN:
        mesh.corners[edge], turns.walls_in[node] = node, previous_edge(edge)
        edge = mesh.twins[previous_edge(edge)]


@brief
def _join(mesh: Mesh, links: Links, thresholds: _Thresholds, roots: Ints, islands: Ints) -> None:
    """Write each cell's island: the least of the regions that open ways join to its own."""
    regions = thresholds.regions
    for edge in thresholds.edges:
        if mesh.twins[edge] != NO_TWIN:
            _unite(roots, regions[cell_of(edge)], regions[cell_of(mesh.twins[edge])])
    for end in range(len(links.cells)):
        if links.lengths[end] < np.inf:
            _unite(roots, regions[links.cells[end]], regions[links.cells[end ^ 1]])
    for region in range(len(roots)):
        roots[region] = roots[roots[region]]
    for cell in range(len(islands)):
        islands[cell] = roots[regions[cell]]


@inlined
def _unite(roots: Ints, one: int, other: int) -> None:
    """Merge two sets, in each of which `roots` leads down to the least member."""
    one, other = _root(roots, one), _root(roots, other)
    roots[max(one, other)] = min(one, other)


@inlined
def _root(roots: Ints, member: int) -> int:
    while roots[member] != member:
        roots[member] = roots[roots[member]]
        member = roots[member]
    return member
