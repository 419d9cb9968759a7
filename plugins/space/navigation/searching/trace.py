"""The kernels that turn a finished search into points."""

from __future__ import annotations

import math

from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.geometry.tolerances import ON
from outwit.plugins.space.kernels import brief, inlined
from outwit.plugins.space.navigation.baking.links import Links
from outwit.plugins.space.navigation.baking.mesh import (
    NONE,
    Mesh,
    cell_of,
    height_in,
    is_uneven,
    next_edge,
)
from outwit.plugins.space.navigation.searching.frontier import (
    EDGE,
    PARENT,
    ROOT,
    SOURCE,
    VIA,
    Frontier,
    X,
    Y,
)

Point = tuple[float, float, float]
# The buffer, the row at which the current route starts, and the next free row.
Cursor = tuple[Floats, int, int]
# A route's height is compared with uneven ground's every so many metres, and stays this near it.
_STRIDE, _SAG = 0.35, 0.1


@brief
def trace_routes(
    mesh: Mesh,
    links: Links,
    frontier: Frontier,
    targets: tuple[Floats, Ints],
    is_planar: bool,
    out: tuple[Floats, Ints],
) -> bool:
    """Write the route to each target point from its last window; False if they do not fit.

    A route has a point wherever it turns or its slope changes. A planar mesh has one slope.
    """
    ends, last_windows = targets
    points, firsts = out
    row = 0
    for route in range(len(last_windows)):
        first, window = row, last_windows[route]
        firsts[route] = first
        x, y = ends[route, 0], ends[route, 1]
        while window != NONE:
            node = frontier.windows[window, ROOT]
            row = trace_leg(mesh, frontier, window, (x, y), is_planar, (points, first, row))
            while frontier.arrivals[node, VIA] == NONE and frontier.arrivals[node, PARENT] != NONE:
                row = _link(links, node - links.first_node, (points, first, row))
                node = frontier.arrivals[node, PARENT]
            x, y = frontier.nodes[node, X], frontier.nodes[node, Y]
            window = frontier.arrivals[node, VIA]
        if row == len(points):
            return False
        _reverse(points, first, row - 1)
    firsts[len(last_windows)] = row
    return True


@brief
def sample_routes(
    points: Floats, firsts: Ints, lengths: Floats, counts: Ints, samples: Floats
) -> None:
    """Write the middles of `counts[i]` equal stretches of each route, whose 3D length is given."""
    out = 0
    for route in range(len(counts)):
        row, last, passed = firsts[route], firsts[route + 1] - 1, 0.0
        leg = _distance(points, row, min(row + 1, last)) if counts[route] else 0.0
        for sample in range(counts[route]):
            wanted = (sample + 0.5) * lengths[route] / counts[route]
            while row + 1 < last and passed + leg < wanted:
                row, passed = row + 1, passed + leg
                leg = _distance(points, row, row + 1)
            share = min((wanted - passed) / leg, 1.0) if leg > 0 else 0.0
            for axis in range(3):
                step = points[min(row + 1, last), axis] - points[row, axis]
                samples[out, axis] = points[row, axis] + share * step
            out += 1


@brief
def count_samples(
    points: Floats, firsts: Ints, spacing: float, lengths: Floats, counts: Ints
) -> int:
    """Write each route's 3D length and the samples that it needs, and return their total."""
    total = 0
    for route in range(len(counts)):
        length = 0.0
        for row in range(firsts[route], firsts[route + 1] - 1):
            length += _distance(points, row, row + 1)
        needed = max(math.ceil(min(length / spacing, 1e9) - ON), 1)
        lengths[route], counts[route] = length, needed if firsts[route + 1] > firsts[route] else 0
        total += counts[route]
    return total


@inlined
def trace_leg(
    mesh: Mesh,
    frontier: Frontier,
    window: int,
    end: tuple[float, float],
    is_planar: bool,
    at: Cursor,
) -> int:
    """Write the straight way back from `end` to the window's root."""
    points, first, row = at
    root, cell = frontier.windows[window, ROOT], cell_of(frontier.windows[window, EDGE])
    x, y = end
    root_x, root_y = frontier.nodes[root, X], frontier.nodes[root, Y]
    row = put((x, y, height_in(mesh, cell, x, y)), (points, first, row))
    while not is_planar and frontier.windows[window, SOURCE] != NONE:
        edge, window = frontier.windows[window, EDGE], frontier.windows[window, SOURCE]
        before = cell_of(frontier.windows[window, EDGE])
        if not is_same_surface(mesh, cell, before):
            share = _crossing(mesh, edge, (root_x, root_y), (x, y))
            x, y = root_x + share * (x - root_x), root_y + share * (y - root_y)
            row = walk_to(mesh, cell, x, y, (points, first, row))
            row = put((x, y, height_in(mesh, before, x, y)), (points, first, row))
        cell = before
    return walk_to(mesh, cell, root_x, root_y, (points, first, row))


@inlined
def walk_to(mesh: Mesh, cell: int, x: float, y: float, at: Cursor) -> int:
    """Write the way from the last point to this one, all of which is on a cell's floor."""
    points, first, row = at
    if is_uneven(mesh, cell) and row < len(points):
        row = _drape(mesh, cell, x, y, at)
    return put((x, y, height_in(mesh, cell, x, y)), (points, first, row))


@inlined
def _drape(mesh: Mesh, cell: int, x: float, y: float, at: Cursor) -> int:
    """Write the points short of (x, y) that keep a straight walk near uneven ground.

    From each point it goes on for as long as one slope passes near all the heights since.
    """
    points, first, row = at
    x0, y0, z0 = points[row - 1, 0], points[row - 1, 1], points[row - 1, 2]
    stride = max(_STRIDE, 1 / mesh.relief.per_metre)
    count = math.ceil(math.sqrt((x - x0) ** 2 + (y - y0) ** 2) / stride)
    dx, dy = (x - x0) / max(count, 1), (y - y0) / max(count, 1)
    start, last_z, lowest, highest = 0, z0, -math.inf, math.inf
    for step in range(1, count + 1):
        z = height_in(mesh, cell, x0 + step * dx, y0 + step * dy)
        if not lowest * (step - start) <= z - z0 <= highest * (step - start):
            start, z0, lowest, highest = step - 1, last_z, -math.inf, math.inf
            row = put((x0 + start * dx, y0 + start * dy, z0), (points, first, row))
        share, last_z = 1 / (step - start), z
        lowest = max(lowest, (z - z0 - _SAG) * share)
        highest = min(highest, (z - z0 + _SAG) * share)
    return row


@inlined
def _link(links: Links, end: int, at: Cursor) -> int:
    """Write the way back through a link, from the landing of this end to that of the other."""
    points, first, row = at
    for source, index in ((links.points, end), (links.points, end ^ 1), (links.landings, end ^ 1)):
        row = put((source[index, 0], source[index, 1], source[index, 2]), (points, first, row))
    return row


@inlined
def is_same_surface(mesh: Mesh, cell: int, other: int) -> bool:
    """Whether two cells lie in one plane, or on one uneven floor."""
    if is_uneven(mesh, cell) or is_uneven(mesh, other):
        return bool(mesh.floors[cell] == mesh.floors[other])
    planes = mesh.planes
    same_slope = planes[cell, 0] == planes[other, 0] and planes[cell, 1] == planes[other, 1]
    return bool(same_slope and planes[cell, 2] == planes[other, 2])


@inlined
def _crossing(mesh: Mesh, edge: int, start: tuple[float, float], end: tuple[float, float]) -> float:
    """The fraction of the way from `start` to `end` at which an edge is crossed."""
    one, other = mesh.corners[edge], mesh.corners[next_edge(edge)]
    x0, y0 = mesh.points[one, 0] - start[0], mesh.points[one, 1] - start[1]
    x1, y1 = mesh.points[other, 0] - start[0], mesh.points[other, 1] - start[1]
    dx, dy = end[0] - start[0], end[1] - start[1]
    # The point is found on the edge, so that it stays there even if the way runs along the edge.
    aside, turn = x0 * dy - y0 * dx, (x0 - x1) * dy - (y0 - y1) * dx
    part = min(max(aside / turn, 0.0), 1.0) if turn else 0.0
    along = (x0 + part * (x1 - x0)) * dx + (y0 + part * (y1 - y0)) * dy
    return float(min(max(along / (dx * dx + dy * dy + 1e-300), 0.0), 1.0))


@inlined
def put(point: Point, at: Cursor) -> int:
    """Add a point, unless it repeats the last; it replaces one that it makes pointless."""
    points, first, row = at
    if row == len(points):
        return row
    points[row, 0], points[row, 1], points[row, 2] = point
    if row > first and _distance(points, row - 1, row) <= ON:
        return row
    if row > first + 1 and _is_straight(points, row - 2):
        points[row - 1, 0], points[row - 1, 1], points[row - 1, 2] = point
        return row
    return row + 1


@inlined
def _is_straight(points: Floats, row: int) -> bool:
    """Whether the point after this one lies on the way to the one after that."""
    before, after = _distance(points, row, row + 1), _distance(points, row + 1, row + 2)
    off = 0.0
    for axis in range(3):
        on_line = (points[row, axis] * after + points[row + 2, axis] * before) / (before + after)
        off = max(off, abs(points[row + 1, axis] - on_line))
    return off <= ON / 10


@inlined
def _distance(points: Floats, row: int, other: int) -> float:
    dx, dy = points[other, 0] - points[row, 0], points[other, 1] - points[row, 1]
    dz = points[other, 2] - points[row, 2]
    return math.sqrt(dx * dx + dy * dy + dz * dz)


@inlined
def _reverse(points: Floats, low: int, high: int) -> None:
    while low < high:
        for axis in range(3):
            points[low, axis], points[high, axis] = points[high, axis], points[low, axis]
        low, high = low + 1, high - 1


@brief
def points_at(points: Floats, offsets: Ints, metres: Floats, out: Floats) -> None:
    """Write the point at each of its lengths along each route."""
    for route in range(len(metres)):
        first, last = offsets[route], offsets[route + 1] - 1
        row, passed = first, 0.0
        for column in range(metres.shape[1] * (last >= first)):
            wanted, length = max(metres[route, column], 0.0), 0.0
            if wanted < passed:  # Lengths that rise take only one walk along the route.
                row, passed = first, 0.0
            while row < last:
                length = math.hypot(
                    points[row + 1, 0] - points[row, 0], points[row + 1, 1] - points[row, 1]
                )
                if wanted < passed + length:
                    break
                row, passed = row + 1, passed + length
            left = wanted - passed
            for axis in range(3):
                step = (points[row + 1, axis] - points[row, axis]) / length if row < last else 0.0
                out[route, column, axis] = points[row, axis] + (left * step if step else 0.0)
