"""Tidying a route that the search found: dropping the bends that it can, and sliding the rest."""

from __future__ import annotations

import math

from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.geometry.tolerances import ON
from outwit.plugins.space.kernels import inlined
from outwit.plugins.space.navigation.baking.links import Links
from outwit.plugins.space.navigation.baking.mesh import NONE, Mesh, cell_of, edge_from, height_in
from outwit.plugins.space.navigation.baking.seams import NO_TWIN
from outwit.plugins.space.navigation.searching.graph import (
    FIRST_CELL,
    PARENT,
    SLIDE_X,
    SLIDE_Y,
    Graph,
)
from outwit.plugins.space.navigation.searching.trace import Cursor, is_same_surface, put, walk_to
from outwit.plugins.space.navigation.weights.field import (
    Field,
    ground_length,
    point_of,
    surcharge_along,
)
from outwit.plugins.space.navigation.weights.view import Point

# Columns of `bends`, after those that a node has up to SLIDE_Y. The leg that starts there begins
# in CELL, or else takes the link from the end LINK, and it has the cost LEG.
_CELL, _LINK, _LEG = range(5, 8)
BEND_COLUMNS = 8
# Each slide is half as long as the last.
_SLIDES = 6
# A leg that ends farther than this from its bend in z is on another storey.
_STOREY = 0.95


@inlined
def gather_bends(graph: Graph, target: Point, last: tuple[int, int], bends: Floats) -> int:
    """Write the bends up to what `last_bend` found. Return how many, or 0 if they do not fit."""
    count, node = 1, last[0]
    while node != NONE:
        count, node = count + 1, graph.ties[node, PARENT]
    if count > len(bends):
        return 0
    bends[count - 1, 0], bends[count - 1, 1], bends[count - 1, 2] = target
    node, cell = last
    for row in range(count - 2, -1, -1):
        for column in range(SLIDE_Y + 1):
            bends[row, column] = graph.nodes[node, column]
        bends[row, _CELL], bends[row, _LINK] = cell, node if cell == NONE else NONE
        node, cell = graph.ties[node, PARENT], graph.ties[node, FIRST_CELL]
    return count


@inlined
def smooth(mesh: Mesh, field: Field, bends: Floats, count: int, scratch: Floats) -> int:
    """Improve the bends in place, and return how many are left."""
    if count == 2:
        return count
    for row in range(count - 1):
        leg = _leg(
            mesh,
            field,
            point_of(bends, row),
            int(bends[row, _CELL]),
            point_of(bends, row + 1),
            scratch,
        )
        bends[row, _LEG] = leg[0]
    count = _drop_bends(mesh, field, bends, count, scratch)
    has_slid = False
    for slide in range(_SLIDES):
        for row in range(1, count - 1):
            if (bends[row, SLIDE_X] or bends[row, SLIDE_Y]) and _is_free(bends, row - 1, row):
                has_slid |= _slide(mesh, field, bends, row, 0.5**slide, scratch)
    return _drop_bends(mesh, field, bends, count, scratch) if has_slid else count


@inlined
def write_route(mesh: Mesh, links: Links, bends: Floats, at: Cursor) -> tuple[int, float]:
    """Write a point at each bend and change of slope. Return the next row, and the length."""
    points, first, row = at
    length = 0.0
    for bend in range(len(bends) - 1):
        start, end, link = point_of(bends, bend), point_of(bends, bend + 1), int(bends[bend, _LINK])
        if link == NONE:
            row, cell = _walk(mesh, start, int(bends[bend, _CELL]), end, (points, first, row))
            row = put(end, (points, first, row)) if cell == NONE else row
            length += ground_length(start, end)
        else:
            for point in (start, point_of(links.points, link), point_of(links.points, link ^ 1)):
                row = put(point, (points, first, row))
            length += links.lengths[link]
    return row, length


@inlined
def _is_free(bends: Floats, before: int, row: int) -> bool:
    """Whether neither leg at a bend is a link."""
    return bool(bends[before, _LINK] == NONE and bends[row, _LINK] == NONE)


@inlined
def _drop_bends(mesh: Mesh, field: Field, bends: Floats, count: int, scratch: Floats) -> int:
    kept = 0
    for row in range(1, count):
        if row < count - 1 and _is_free(bends, kept, row):
            start, end = point_of(bends, kept), point_of(bends, row + 1)
            cost = _leg(mesh, field, start, int(bends[kept, _CELL]), end, scratch)[0]
            if cost < bends[kept, _LEG] + bends[row, _LEG] + ON:
                bends[kept, _LEG] = cost
                continue
        kept += 1
        for column in range(BEND_COLUMNS):
            bends[kept, column] = bends[row, column]
    return kept + 1


@inlined
def _slide(
    mesh: Mesh, field: Field, bends: Floats, row: int, share: float, scratch: Floats
) -> bool:
    """Move a bend by a share of its slide, either way, if that is cheaper."""
    before, after = point_of(bends, row - 1), point_of(bends, row + 1)
    for way in (share, -share):
        x, y = bends[row, 0] + way * bends[row, SLIDE_X], bends[row, 1] + way * bends[row, SLIDE_Y]
        first, cell = _leg(
            mesh, field, before, int(bends[row - 1, _CELL]), (x, y, bends[row, 2]), scratch
        )
        if cell != NONE:
            moved = (x, y, height_in(mesh, cell, x, y))
            second = _leg(mesh, field, moved, cell, after, scratch)[0]
            if first + second < bends[row - 1, _LEG] + bends[row, _LEG] - ON:
                bends[row, 0], bends[row, 1], bends[row, 2] = moved
                bends[row, _CELL], bends[row - 1, _LEG], bends[row, _LEG] = cell, first, second
                return True
    return False


@inlined
def _leg(
    mesh: Mesh, field: Field, start: Point, cell: int, end: Point, scratch: Floats
) -> tuple[float, int]:
    """The cost of walking straight, and the cell that it ends in; or infinity and NONE."""
    if cell == NONE:
        return math.inf, NONE
    count, last = _walk(mesh, start, cell, end, (scratch, 0, 0))
    if last == NONE or count == len(scratch) or abs(scratch[count - 1, 2] - end[2]) > _STOREY:
        return math.inf, NONE
    return ground_length(start, end) + surcharge_along(field, scratch, 0, count), last


@inlined
def _walk(mesh: Mesh, start: Point, cell: int, end: Point, at: Cursor) -> tuple[int, int]:
    """Write a straight walk. Return the next row, and its last cell or NONE at a wall."""
    points, first, row = at
    dx, dy = end[0] - start[0], end[1] - start[1]
    row = put((start[0], start[1], height_in(mesh, cell, start[0], start[1])), at)
    for _ in range(len(mesh.planes)):
        edge, share = _way_out(mesh, cell, start, (dx, dy))
        if edge == NONE:
            return walk_to(mesh, cell, end[0], end[1], (points, first, row)), cell
        if mesh.twins[edge] == NO_TWIN:
            break
        beyond, x, y = cell_of(mesh.twins[edge]), start[0] + share * dx, start[1] + share * dy
        if not is_same_surface(mesh, cell, beyond):
            row = walk_to(mesh, cell, x, y, (points, first, row))
            row = put((x, y, height_in(mesh, beyond, x, y)), (points, first, row))
        cell = beyond
    return row, NONE


@inlined
def _way_out(mesh: Mesh, cell: int, start: Point, step: tuple[float, float]) -> tuple[int, float]:
    """The edge by which a step leaves a cell, and at what share; NONE if it ends there.

    At a corner, where it might leave by two edges, it takes a portal.
    """
    way, least, share = NONE, math.inf, 0.0
    for edge in range(3 * cell, 3 * cell + 3):
        x0, y0, along_x, along_y = edge_from(mesh, edge, start[0], start[1])
        inside, outward = x0 * along_y - y0 * along_x, step[0] * along_y - step[1] * along_x
        if outward > 0 and outward - inside > ON * (abs(along_x) + abs(along_y)):
            fraction = max(inside / outward, 0.0)
            rank = fraction + (1e-9 if mesh.twins[edge] == NO_TWIN else 0.0)
            if rank < least:
                way, least, share = edge, rank, fraction
    return way, share
