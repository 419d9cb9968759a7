"""The navigation mesh as flat arrays.

A cell is a triangle. Edge `3 * cell + k` runs anticlockwise from the cell's corner k. A node is
a corner that cells share, or an end of a link. Where two obstacles touch, each side of the
contact has a node of its own, so no path leads through. `doors` adds nodes that no open cell has.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from outwit.plugins.space.geometry.grid import Grid, build_grid, firsts_of
from outwit.plugins.space.geometry.points import Bools, Floats, Ints
from outwit.plugins.space.geometry.shapes import Rows
from outwit.plugins.space.geometry.tolerances import ON, WELD
from outwit.plugins.space.kernels import inlined, kernel
from outwit.plugins.space.navigation.baking import seams
from outwit.plugins.space.navigation.baking.relief import Relief, heights_on, rise_at
from outwit.plugins.space.navigation.baking.seams import NO_TWIN
from outwit.plugins.space.navigation.baking.tiling import Tiling

NONE = -1
# How a shortest path can turn at a node: not at all, around the wall there, or any way.
NO_TURN, AROUND, ANY_WAY = 0, 1, 2
# The slope of uneven ground is measured over this many metres, so that stairs are no cliffs.
_SLOPE_SPAN = 0.4
# The most metres by which pinching and welding move one end of a wall relative to the other.
_WELD_SLACK = 4 * WELD


class Mesh(NamedTuple):
    """Cells and how they join.

    Attributes:
        points: (nodes, 2).
        corners: The node that each edge starts at.
        twins: The edge that runs back along each, or NO_TWIN at a wall.
        planes: (cells, 3): z is a * x + b * y + c, plus any relief. Use `height_in`.
        floors: The floor that each cell lies on, by which `relief` knows it.
    """

    points: Floats
    corners: Ints
    twins: Ints
    planes: Floats
    floors: Ints
    relief: Relief
    grid: Grid


class Turns(NamedTuple):
    """For each corner node: how a path turns there, and the wall edges that leave and reach it."""

    kinds: NDArray[np.int8]
    walls_out: Ints
    walls_in: Ints


class Walls(NamedTuple):
    """(n, 2, 3) walls and ledges, open side on the left, before the radius is taken off.

    Those of an open door do not stand.
    """

    edges: Floats
    stands: Bools
    grid: Grid


def walls_along(edges: Floats, standing: int) -> Walls:
    """Walls of which the first so many stand."""
    ends = np.arange(0, 2 * len(edges) + 1, 2, dtype=np.int32)
    grid = build_grid(edges.reshape(-1, 3), ends, 0.5)
    return Walls(edges, np.arange(len(edges)) < standing, grid)


def build_mesh(tiling: Tiling) -> tuple[Mesh, Turns, Floats]:
    """Join the tiles into one mesh. Also return the edges of their walls."""
    floors = np.concatenate([patch.floors for patch in tiling.patches])
    twins = _joined_twins(tiling)
    corners = np.full(len(twins), NONE, dtype=np.int32)
    walls_out, walls_in = np.empty_like(corners), np.empty_like(corners)
    count = _number_nodes(twins, corners, walls_out, walls_in)
    walls_out, walls_in = walls_out[:count].copy(), walls_in[:count].copy()
    flat = np.concatenate([patch.flat for patch in tiling.patches])
    points = flat.take(walls_out, axis=0)
    grid = build_grid(flat, np.arange(0, len(corners) + 1, 3, dtype=np.int32), 1)
    planes, relief = tiling.baker.planes.take(floors, axis=0), tiling.baker.relief
    mesh = Mesh(points, corners, twins, planes, floors.astype(np.int32), relief, grid)
    _classify_all(mesh, turns := Turns(np.empty(count, np.int8), walls_out, walls_in))
    return mesh, turns, np.concatenate([tile.walls for tile in tiling.tiles])


def _joined_twins(tiling: Tiling) -> Ints:
    patches = tiling.patches
    firsts = firsts_of([len(patch.twins) for patch in patches])
    twins = np.concatenate([patch.twins for patch in patches])
    _renumber(twins, firsts)
    tiles = np.arange(len(patches)).repeat([len(patch.rim) for patch in patches])
    rim = np.concatenate([patch.rim for patch in patches]) + firsts[tiles]
    across = seams.twins_across(
        np.concatenate([patch.rim_edges for patch in patches]), tiles, tiling.baker.step
    )
    twins[rim[across != NO_TWIN]] = rim[across[across != NO_TWIN]]
    return twins


def islands_of(twins: Ints) -> Ints:
    """For each cell, the number of the connected area that it is in."""
    islands = np.full(len(twins) // 3, NONE, dtype=np.int32)
    _flood_islands(twins, islands, np.empty_like(islands))
    return islands


def open_cells(mesh: Mesh) -> Rows:
    """The cells that no shut door has closed."""
    return np.flatnonzero(mesh.corners[0::3] != len(mesh.points) - 1)


def lifted(mesh: Mesh, cells: Rows, points: Floats) -> Floats:
    """(n, k, 2) points as (n, k, 3), each at the height of its row's cell."""
    z = heights_on(mesh.planes[cells, None], mesh.relief, mesh.floors[cells, None], points)
    return np.dstack((points, z))


@kernel
def _classify_all(mesh: Mesh, turns: Turns) -> None:
    for node in range(len(turns.kinds)):
        classify(mesh, turns, node)


@inlined
def classify(mesh: Mesh, turns: Turns, node: int) -> None:
    """Write how a path can turn at a node."""
    out, x, y = turns.walls_out[node], mesh.points[node, 0], mesh.points[node, 1]
    ahead, behind = mesh.corners[next_edge(out)], mesh.corners[turns.walls_in[node]]
    ahead_x, ahead_y = mesh.points[ahead, 0] - x, mesh.points[ahead, 1] - y
    behind_x, behind_y = mesh.points[behind, 0] - x, mesh.points[behind, 1] - y
    sine = ahead_x * behind_y - ahead_y * behind_x
    # Both walls leave the same way at the tip of a slit, such as the foot of a ramp's side. Welding
    # moves their ends, so they may even cross, and a wall may be too short to have a direction.
    longest = math.sqrt(max(ahead_x**2 + ahead_y**2, behind_x**2 + behind_y**2))
    cosine, slack = ahead_x * behind_x + ahead_y * behind_y, _WELD_SLACK * longest
    folded = abs(sine) <= slack + 1e-6 * cosine and cosine >= -slack
    kind = ANY_WAY if folded else AROUND if sine < 0 else NO_TURN
    turns.kinds[node] = kind if mesh.twins[out] == NO_TWIN else NO_TURN


@inlined
def next_edge(edge: int) -> int:
    """The edge of the same cell that starts where this one ends."""
    return edge - 2 if np.uint32(edge) % np.uint32(3) == 2 else edge + 1


@inlined
def previous_edge(edge: int) -> int:
    """The edge of the same cell that ends where this one starts."""
    return edge + 2 if np.uint32(edge) % np.uint32(3) == 0 else edge - 1


@inlined
def cell_of(edge: int) -> int:
    """The cell that an edge belongs to."""
    return np.int64(np.uint32(edge) // np.uint32(3))  # type: ignore[return-value]


@inlined
def is_uneven(mesh: Mesh, cell: int) -> bool:
    """Whether a cell's ground is more than its plane."""
    return len(mesh.relief.boxes) > 0 and bool(mesh.floors[cell] < len(mesh.relief.boxes))


@inlined
def height_in(mesh: Mesh, cell: int, x: float, y: float) -> float:
    """The z of a cell's ground at a point."""
    z = float(mesh.planes[cell, 0] * x + mesh.planes[cell, 1] * y + mesh.planes[cell, 2])
    return z + rise_at(mesh.relief, mesh.floors[cell], x, y) if is_uneven(mesh, cell) else z


@inlined
def climb_in(mesh: Mesh, cell: int, x: float, y: float, dx: float, dy: float) -> float:
    """How far a step from a point would rise, if the ground went on as it slopes there."""
    if not is_uneven(mesh, cell):
        return float(mesh.planes[cell, 0] * dx + mesh.planes[cell, 1] * dy)
    length = math.sqrt(dx * dx + dy * dy)
    half = _SLOPE_SPAN / 2 / max(length, ON)
    ahead = height_in(mesh, cell, x + half * dx, y + half * dy)
    rise = ahead - height_in(mesh, cell, x - half * dx, y - half * dy)
    return rise * length / _SLOPE_SPAN if abs(rise) <= mesh.relief.cliff else 0.0


@inlined
def holds(mesh: Mesh, cell: int, x: float, y: float) -> bool:
    """Whether a point is in a cell, or on its edge."""
    a, b, c = mesh.corners[3 * cell], mesh.corners[3 * cell + 1], mesh.corners[3 * cell + 2]
    ax, ay = mesh.points[a, 0] - x, mesh.points[a, 1] - y
    bx, by = mesh.points[b, 0] - x, mesh.points[b, 1] - y
    cx, cy = mesh.points[c, 0] - x, mesh.points[c, 1] - y
    first, second, third = ax * by - ay * bx, bx * cy - by * cx, cx * ay - cy * ax
    return bool(min(first, min(second, third)) >= 0 and first + second + third > ON * ON)


@inlined
def edge_from(mesh: Mesh, edge: int, x: float, y: float) -> tuple[float, float, float, float]:
    """An edge's start, seen from a point, and the step to its end."""
    start, end = mesh.corners[edge], mesh.corners[next_edge(edge)]
    x0, y0 = mesh.points[start, 0], mesh.points[start, 1]
    return x0 - x, y0 - y, mesh.points[end, 0] - x0, mesh.points[end, 1] - y0


@kernel
def _renumber(twins: Ints, firsts: Ints) -> None:
    """Turn each patch's own numbers for its edges into those of the whole mesh."""
    for patch in range(len(firsts) - 1):
        for edge in range(firsts[patch], firsts[patch + 1]):
            twins[edge] += firsts[patch] * (twins[edge] != NO_TWIN)


@kernel
def _number_nodes(twins: Ints, corners: Ints, walls_out: Ints, walls_in: Ints) -> int:
    """Make a node of each fan of cells around a point, and return how many there are."""
    count = 0
    for start in range(len(twins)):
        if corners[start] != NONE:
            continue
        edge = start
        while twins[edge] != NO_TWIN:
            edge = next_edge(twins[edge])
            if edge == start:
                break
        walls_out[count] = edge
        while edge != NO_TWIN and corners[edge] == NONE:
            corners[edge], walls_in[count] = count, previous_edge(edge)
            edge = twins[previous_edge(edge)]
        count += 1
    return count


@kernel
def _flood_islands(twins: Ints, islands: Ints, stack: Ints) -> None:
    count = 0
    for start in range(len(islands)):
        if islands[start] != NONE:
            continue
        islands[start], stack[0], depth = count, start, 1
        while depth:
            depth -= 1
            cell = stack[depth]
            for edge in range(3 * cell, 3 * cell + 3):
                if twins[edge] != NO_TWIN and islands[cell_of(twins[edge])] == NONE:
                    islands[cell_of(twins[edge])], stack[depth] = count, cell_of(twins[edge])
                    depth += 1
        count += 1
