"""The kernels that find the nearest place on the mesh."""

from __future__ import annotations

import math
from typing import NamedTuple

from outwit.plugins.space.geometry.distinct import is_first_in_cube
from outwit.plugins.space.geometry.grid import column_at, row_at, square_at
from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.geometry.tolerances import APART, ON, TOUCH
from outwit.plugins.space.kernels import brief, inlined, kernel
from outwit.plugins.space.navigation.baking.mesh import (
    NONE,
    Mesh,
    Walls,
    climb_in,
    height_in,
    holds,
    next_edge,
)
from outwit.plugins.space.navigation.baking.seams import NO_TWIN

Point = tuple[float, float, float]
# A cell, a point in it, and the weighted square of the distance to that point.
Found = tuple[int, Point, float]


class Leeway(NamedTuple):
    """How far a point may be moved to reach the mesh.

    Attributes:
        reach: In the ground plane.
        down, up: In z, to the plane of the cell that it moves to.
        z_weight: What a square metre of z counts for against one on the ground, in "nearest".
        depth: How far it may start inside a wall. It never goes into one. Infinity ignores walls.
        storey: A wall this near in z is on its storey.
    """

    reach: float
    down: float
    up: float
    z_weight: float
    depth: float
    storey: float


@kernel
def nearest_points(
    mesh: Mesh, walls: Walls, points: Floats, leeway: Leeway, out: Floats, cells: Ints
) -> None:
    """The nearest walkable point to each point, and its cell; or the point itself, and NONE."""
    for row in range(len(points)):
        point = (points[row, 0], points[row, 1], points[row, 2])
        cell, nearest, cost = _under(mesh, point, leeway)
        # Most points that miss the mesh do so by very little, so the search widens in steps.
        for share in (0.0, 0.25, 1.0):
            reach = max(share * leeway.reach, min(ON, leeway.reach))
            if cost > TOUCH * TOUCH:
                cell, nearest, cost = _around(
                    mesh, walls, point, leeway, reach, (cell, nearest, cost)
                )
            if cost <= reach * reach or reach >= leeway.reach:
                break
        cells[row], out[row, 0], out[row, 1], out[row, 2] = cell, nearest[0], nearest[1], nearest[2]


few_nearest_points = brief(nearest_points)


@kernel
def distinct_nearest(
    mesh: Mesh,
    walls: Walls,
    points: Floats,
    leeway: Leeway,
    circle: tuple[float, float, float],
    out: tuple[Floats, Ints, Ints],
) -> int:
    """`nearest_points`, less those with none, outside a circle or in an earlier one's cube.

    They are packed at the front, and it returns how many. The third array is a `new_table`.
    """
    (found, cells, table), kept = out, 0
    nearest_points(mesh, walls, points, leeway, found, cells)
    for row in range(len(points)):
        x, y, z = found[row, 0], found[row, 1], found[row, 2]
        if cells[row] == NONE or (x - circle[0]) ** 2 + (y - circle[1]) ** 2 > circle[2] ** 2:
            continue
        found[kept, 0], found[kept, 1], found[kept, 2], cells[kept] = x, y, z, cells[row]
        kept += is_first_in_cube(found, kept, APART, table)
    return kept


@inlined
def _under(mesh: Mesh, point: Point, leeway: Leeway) -> Found:
    """The best cell straight above or below a point.

    Where obstacles touch at the point, that is the one towards +x and +y, as a grid's corner
    belongs to the cell that it is the first of.
    """
    x, y, z = point
    best, nearest, least = NONE, point, math.inf
    square = square_at(mesh.grid, x, y)
    for item in range(mesh.grid.starts[square], mesh.grid.starts[square + 1]):
        cell = mesh.grid.items[item]
        if holds(mesh, cell, x, y):
            rise = height_in(mesh, cell, x, y) - z
            cost, onward = leeway.z_weight * rise * rise, holds(mesh, cell, x + ON, y + ON)
            if -leeway.down < rise < leeway.up and (cost < least or (cost == least and onward)):
                best, least, nearest = cell, cost, (x, y, height_in(mesh, cell, x, y))
                if least == 0 and onward:
                    break
    return best, nearest, least


@inlined
def _around(
    mesh: Mesh, walls: Walls, point: Point, leeway: Leeway, reach: float, so_far: Found
) -> Found:
    """The best point on a wall, or a hair off any edge, within reach, unless `so_far` is better."""
    x, y, z = point
    best, nearest, least = so_far
    grid, reach = mesh.grid, min(reach, math.sqrt(least))
    for row in range(row_at(grid, y - reach), row_at(grid, y + reach) + 1):
        first = row * grid.columns + column_at(grid, x - reach)
        last = row * grid.columns + column_at(grid, x + reach)
        for item in range(grid.starts[first], grid.starts[last + 1]):
            cell = grid.items[item]
            for edge in range(3 * cell, 3 * cell + 3):
                if mesh.twins[edge] != NO_TWIN if reach > ON else _is_aside(mesh, edge, x, y):
                    continue
                near_x, near_y = _nearest_on(mesh, edge, x, y)
                squared = (near_x - x) ** 2 + (near_y - y) ** 2
                if squared >= least or squared > reach * reach:
                    continue
                if squared <= TOUCH * TOUCH:
                    # Only rounding is off the edge. A point that was snapped must not move again.
                    near_x, near_y = x, y
                near = (near_x, near_y, height_in(mesh, cell, near_x, near_y))
                moved, rise = math.sqrt(squared), near[2] - z
                cost = squared + leeway.z_weight * rise * rise
                # The cell's slope, carried on to the point, is the same however it is cut up.
                offset = rise + climb_in(mesh, cell, near_x, near_y, x - near_x, y - near_y)
                if cost >= least or not -leeway.down < offset < leeway.up:
                    continue
                if moved < ON or leeway.depth == math.inf or _open(walls, point, near, leeway):
                    best, nearest, least = cell, near, cost
    return best, nearest, least


@inlined
def _is_aside(mesh: Mesh, edge: int, x: float, y: float) -> bool:
    """Whether a point is well off an edge's line. That is quicker to find than its distance."""
    start, end = mesh.corners[edge], mesh.corners[next_edge(edge)]
    x0, y0 = mesh.points[start, 0], mesh.points[start, 1]
    dx, dy = mesh.points[end, 0] - x0, mesh.points[end, 1] - y0
    return bool(abs((x - x0) * dy - (y - y0) * dx) > 2 * ON * (abs(dx) + abs(dy)))


@inlined
def _nearest_on(mesh: Mesh, edge: int, x: float, y: float) -> tuple[float, float]:
    start, end = mesh.corners[edge], mesh.corners[next_edge(edge)]
    x0, y0 = mesh.points[start, 0], mesh.points[start, 1]
    dx, dy = mesh.points[end, 0] - x0, mesh.points[end, 1] - y0
    share = min(max(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy + 1e-300), 0.0), 1.0)
    return x0 + share * dx, y0 + share * dy


@inlined
def _open(walls: Walls, start: Point, end: Point, leeway: Leeway) -> bool:
    """Whether the way from one point to another goes into no wall, and soon comes out of any."""
    grid = walls.grid
    dx, dy = end[0] - start[0], end[1] - start[1]
    left, right = column_at(grid, min(start[0], end[0])), column_at(grid, max(start[0], end[0]))
    for row in range(row_at(grid, min(start[1], end[1])), row_at(grid, max(start[1], end[1])) + 1):
        square = row * grid.columns
        for item in range(grid.starts[square + left], grid.starts[square + right + 1]):
            wall = grid.items[item]
            x0, y0 = walls.edges[wall, 0, 0] - start[0], walls.edges[wall, 0, 1] - start[1]
            along_x = walls.edges[wall, 1, 0] - walls.edges[wall, 0, 0]
            along_y = walls.edges[wall, 1, 1] - walls.edges[wall, 0, 1]
            inward = dx * along_y - dy * along_x
            way, share = (x0 * along_y - y0 * along_x) / inward, (x0 * dy - y0 * dx) / inward
            if not (-ON <= way <= 1 + ON and -ON <= share <= 1 + ON and walls.stands[wall]):
                continue
            z = walls.edges[wall, 0, 2] + share * (
                walls.edges[wall, 1, 2] - walls.edges[wall, 0, 2]
            )
            if min(abs(z - start[2]), abs(z - end[2])) > leeway.storey:
                continue
            # Going in counts only short of the end, which may itself lie on a wall.
            if inward > 0 and way < 1 - ON:
                return False
            if inward < 0 and way * math.sqrt(dx * dx + dy * dy) > leeway.depth:
                return False
    return True
