"""Exact shortest paths from one start to any number of targets.

A shortest path is straight between corners of walls. So this is Dijkstra's algorithm over those
corners, in which a corner finds its neighbours by sweeping its shadow side through the mesh, as
cones that split at each corner they meet (as in Polyanya: Cui, Harabor and Grastien, 2017). A
cone is dropped once a corner beside it has a shorter way to all that it covers (Xin and Wang,
2009). The cones are kept, so a target is answered from those in its cell, and the search goes
only as far as the targets so far need.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.geometry.tolerances import ON
from outwit.plugins.space.kernels import inlined, kernel
from outwit.plugins.space.navigation.baking.links import Links
from outwit.plugins.space.navigation.baking.mesh import (
    ANY_WAY,
    AROUND,
    NONE,
    Mesh,
    Turns,
    cell_of,
    next_edge,
    previous_edge,
)
from outwit.plugins.space.navigation.baking.seams import NO_TWIN
from outwit.plugins.space.navigation.searching.frontier import (
    CIRCLE,
    DISTANCE,
    EDGE,
    GOAL_X,
    GOAL_Y,
    HORIZON,
    LEFT_X,
    LEFT_Y,
    LIMIT,
    OVERFLOWED,
    PARENT,
    QUEUED,
    RIGHT_X,
    RIGHT_Y,
    ROOT,
    SETTLED,
    SIBLING,
    SLACK,
    SOURCE,
    STACKED,
    START_CELL,
    VIA,
    WINDOWS,
    Frontier,
    X,
    Y,
    add_window,
    arrive,
    pop,
    push,
)
from outwit.plugins.space.navigation.searching.legs import (
    bends_freely,
    cell_of_site,
    next_site,
    node_surcharge,
    outdoes,
    paid_to,
    pay,
)

Cone = tuple[float, float, float, float]
Network = tuple[Mesh, Turns, Links]

# An angle, in radians, too small to be worth a cone; and a gain in metres too small to count.
_THIN = 1e-12
_NO_GAIN = 1e-9
_WHOLE_CELL = (0.0, 0.0, 0.0, 0.0)


@kernel
def resolve(
    network: Network,
    frontier: Frontier,
    islands: Ints,
    targets: tuple[Floats, Ints],
    results: tuple[Floats, Ints],
) -> bool:
    """Find the length to each target point in its cell, and the window that it ends in.

    Returns False if the frontier overflowed; the search must then start again in a larger one.
    """
    points, cells = targets
    lengths, last_windows = results
    home, limit = islands[frontier.counts[START_CELL]], frontier.aims[LIMIT]
    for row in range(len(cells)):
        cell, length, best, checked = cells[row], math.inf, NONE, NONE
        delay = beyond_circle(frontier, (points[row, 0], points[row, 1], 0.0, 0.0)) + ON
        while cell != NONE and islands[cell] == home:
            if frontier.latest[cell] != checked:
                place = (points[row, 0], points[row, 1])
                length, best = _best_since(frontier, cell, checked, place, length, best)
                checked = frontier.latest[cell]
            # Going a little past the answer makes it the same, whatever was asked before.
            if not frontier.counts[QUEUED] or frontier.keys[0] > min(length, limit) + delay:
                break
            advance(network, frontier)
            if frontier.counts[OVERFLOWED]:
                return False
        too_far = length > limit
        lengths[row], last_windows[row] = (math.inf, NONE) if too_far else (length, best)
    return True


@inlined
def _best_since(
    frontier: Frontier, cell: int, checked: int, place: tuple[float, float], least: float, best: int
) -> tuple[float, int]:
    """The shortest way to a place through its cell's new windows; of equals, the oldest."""
    window = frontier.latest[cell]
    while window != checked:
        root = frontier.windows[window, ROOT]
        dx, dy = place[0] - frontier.nodes[root, X], place[1] - frontier.nodes[root, Y]
        if takes_in(cone_of(frontier, window), dx, dy):
            length = frontier.nodes[root, DISTANCE] + math.sqrt(dx * dx + dy * dy)
            if length < least or (length == least and window < best):
                least, best = length, window
        window = frontier.windows[window, SIBLING]
    return least, best


@inlined
def advance(network: Network, frontier: Frontier) -> None:
    """Take the front of the queue, and all that follows from it within the slack.

    Opening a window early can only waste work. Nodes alone must be settled in order.
    """
    frontier.aims[HORIZON] = frontier.keys[0] + frontier.aims[SLACK]
    item = pop(frontier)
    if item >= 0:
        frontier.stack[0], frontier.counts[STACKED] = item, 1
    elif not frontier.arrivals[-1 - item, SETTLED]:
        _settle(network, frontier, -1 - item)
    while frontier.counts[STACKED] and not frontier.counts[OVERFLOWED]:
        frontier.counts[STACKED] -= 1
        _open(network, frontier, frontier.stack[frontier.counts[STACKED]])


@inlined
def _settle(network: Network, frontier: Frontier, node: int) -> None:
    _, turns, links = network
    frontier.arrivals[node, SETTLED] = 1
    end = node - links.first_node
    if (
        end < 0
        and turns.kinds[node] != ANY_WAY
        and not bends_freely(frontier.weights, frontier, node)
    ):
        if turns.kinds[node] == AROUND:
            _sweep(network, frontier, node)
        return
    if end < 0:
        cell = cell_of(turns.walls_out[node])
    elif node == len(frontier.nodes) - 1:
        cell = frontier.counts[START_CELL]
    elif end >= len(links.cells):
        cell = cell_of_site(frontier.weights, node)
    else:
        cell, other = links.cells[end], links.first_node + (end ^ 1)
        distance = frontier.nodes[node, DISTANCE] + links.lengths[end]
        _relax(network, frontier, other, distance, node, NONE)
        if frontier.arrivals[node, VIA] != NONE:
            return
    _flood(network, frontier, node, cell)


@inlined
def _flood(network: Network, frontier: Frontier, root: int, cell: int) -> None:
    """Look every way from a point, which on an edge or a corner lies in several cells."""
    mesh = network[0]
    window = add_window(frontier, root, 3 * cell, NONE, _WHOLE_CELL)
    while window < frontier.counts[WINDOWS] and not frontier.counts[OVERFLOWED]:
        if frontier.cones[window, RIGHT_X] == 0 and frontier.cones[window, RIGHT_Y] == 0:
            cell = cell_of(frontier.windows[window, EDGE])
            _reach_within(network, frontier, window)
            for edge in range(3 * cell, 3 * cell + 3):
                right_x, right_y, right = _towards(frontier, root, mesh.corners[edge])
                left_x, left_y, left = _towards(frontier, root, mesh.corners[next_edge(edge)])
                distance = frontier.nodes[root, DISTANCE] + right
                _relax(network, frontier, mesh.corners[edge], distance, root, window)
                sine, cosine = (
                    right_x * left_y - right_y * left_x,
                    right_x * left_x + right_y * left_y,
                )
                if min(right, left) > ON and (cosine > 0 or sine * min(right, left) > ON):
                    _look_through(mesh, frontier, window, edge, (right_x, right_y, left_x, left_y))
                elif mesh.twins[edge] != NO_TWIN and not _flooded(frontier, root, mesh.twins[edge]):
                    add_window(frontier, root, mesh.twins[edge], window, _WHOLE_CELL)
        window += 1


@inlined
def _flooded(frontier: Frontier, root: int, edge: int) -> bool:
    window = frontier.latest[cell_of(edge)]
    while window != NONE and frontier.windows[window, ROOT] == root:
        if frontier.cones[window, RIGHT_X] == 0 and frontier.cones[window, RIGHT_Y] == 0:
            return True
        window = frontier.windows[window, SIBLING]
    return False


@inlined
def _sweep(network: Network, frontier: Frontier, node: int) -> None:
    """Look from a corner into its shadow: from the wall round to straight ahead."""
    mesh, turns, _ = network
    ahead_x, ahead_y, _ = _towards(frontier, frontier.arrivals[node, PARENT], node)
    side = _shadow_side(network, frontier, node, ahead_x, ahead_y)
    edge = turns.walls_out[node] if side > 0 else next_edge(turns.walls_in[node])
    while side and edge != NO_TWIN:
        window = add_window(frontier, node, edge, NONE, _WHOLE_CELL)
        _reach_within(network, frontier, window)
        right_node, left_node = mesh.corners[next_edge(edge)], mesh.corners[previous_edge(edge)]
        right_x, right_y, right = _towards(frontier, node, right_node)
        left_x, left_y, left = _towards(frontier, node, left_node)
        for seen, step in ((right_node, right), (left_node, left)):
            _relax(network, frontier, seen, frontier.nodes[node, DISTANCE] + step, node, window)
        if side > 0:
            goes_on = left_x * ahead_y - left_y * ahead_x > _THIN
            left_x, left_y = (left_x, left_y) if goes_on else (ahead_x, ahead_y)
            onward = mesh.twins[previous_edge(edge)]
        else:
            goes_on = ahead_x * right_y - ahead_y * right_x > _THIN
            right_x, right_y = (right_x, right_y) if goes_on else (ahead_x, ahead_y)
            onward = NO_TWIN if mesh.twins[edge] == NO_TWIN else next_edge(mesh.twins[edge])
        _look_through(mesh, frontier, window, next_edge(edge), (right_x, right_y, left_x, left_y))
        edge = onward if goes_on else NO_TWIN


@inlined
def _shadow_side(network: Network, frontier: Frontier, node: int, dx: float, dy: float) -> int:
    """Which way a path heading (dx, dy) can turn at a corner: 1 right, -1 left, 0 neither."""
    mesh, turns, _ = network
    x, y = frontier.nodes[node, X], frontier.nodes[node, Y]
    out, back = mesh.corners[next_edge(turns.walls_out[node])], mesh.corners[turns.walls_in[node]]
    right = (mesh.points[out, 0] - x) * dy - (mesh.points[out, 1] - y) * dx
    left = (mesh.points[back, 1] - y) * dx - (mesh.points[back, 0] - x) * dy
    # Coming along one wall, rounding may put a hair of shadow on that side too.
    if max(right, left) <= 0:
        return 0
    return 1 if right > left else -1


@inlined
def _open(network: Network, frontier: Frontier, window: int) -> None:
    """Carry a window across its cell, splitting it at the far corner."""
    mesh = network[0]
    root, edge = frontier.windows[window, ROOT], frontier.windows[window, EDGE]
    cone = cone_of(frontier, window)
    far = mesh.corners[previous_edge(edge)]
    far_x, far_y, step = _towards(frontier, root, far)
    past_right, short_of_left = cone[0] * far_y - cone[1] * far_x, far_x * cone[3] - far_y * cone[2]
    if min(past_right, short_of_left) * step >= -ON:
        _relax(network, frontier, far, frontier.nodes[root, DISTANCE] + step, root, window)
    _reach_within(network, frontier, window)
    splits = past_right > _THIN and short_of_left > _THIN
    for side in range(2):
        if splits:
            part = (far_x, far_y, cone[2], cone[3]) if side else (cone[0], cone[1], far_x, far_y)
        elif side == (short_of_left > past_right):
            part = cone
        else:
            continue
        _look_through(
            mesh, frontier, window, previous_edge(edge) if side else next_edge(edge), part
        )


@inlined
def _look_through(mesh: Mesh, frontier: Frontier, source: int, edge: int, cone: Cone) -> None:
    """Make the window beyond an edge, unless that is a wall or all of it has a shorter way."""
    if mesh.twins[edge] == NO_TWIN or frontier.counts[OVERFLOWED]:
        return
    root, right, left = (
        frontier.windows[source, ROOT],
        mesh.corners[edge],
        mesh.corners[next_edge(edge)],
    )
    nodes, base = frontier.nodes, frontier.nodes[root, DISTANCE]
    x, y = nodes[right, X] - nodes[root, X], nodes[right, Y] - nodes[root, Y]
    dx, dy = nodes[left, X] - nodes[right, X], nodes[left, Y] - nodes[right, Y]
    may_circle = min(cone[0] * cone[3] - cone[1] * cone[2], x * dy - y * dx) <= _THIN
    if may_circle and _has_come_round(frontier, source, mesh.twins[edge]):
        return
    span = math.sqrt(dx * dx + dy * dy)
    first, to_first = _crossing(x, y, dx, dy, cone[0], cone[1], 0.0)
    last, to_last = _crossing(x, y, dx, dy, cone[2], cone[3], 1.0)
    gain = max(
        base + to_last - (nodes[right, DISTANCE] + last * span),
        base + to_first - (nodes[left, DISTANCE] + (1 - first) * span),
    )
    if gain > ON and outdoes(frontier.weights, gain, (nodes[right, X], nodes[right, Y], dx, dy)):
        return
    if math.isnan(frontier.aims[GOAL_X]):
        foot = -(x * dx + y * dy) / (span * span)
        key = base + (
            abs(x * dy - y * dx) / span if first < foot < last else min(to_first, to_last)
        )
    else:
        goal = (frontier.aims[GOAL_X] - nodes[root, X], frontier.aims[GOAL_Y] - nodes[root, Y])
        key = base + _through_to((x, y, dx, dy), first, last, goal)
    if key - paid_to(frontier.weights, root) > frontier.aims[LIMIT]:
        return
    if key > frontier.aims[CIRCLE]:
        start = (nodes[right, X] + first * dx, nodes[right, Y] + first * dy)
        part = max(last - first, 0.0)
        key += beyond_circle(frontier, (start[0], start[1], part * dx, part * dy))
    window = add_window(frontier, root, mesh.twins[edge], source, cone)
    if key > frontier.aims[HORIZON]:
        push(frontier, key, window)
    elif not frontier.counts[OVERFLOWED]:
        frontier.stack[frontier.counts[STACKED]] = window
        frontier.counts[STACKED] += 1


@inlined
def _has_come_round(frontier: Frontier, window: int, edge: int) -> bool:
    """Whether a cone has come in by this edge before.

    A ray can circle among cells of no area. Where welding has turned a cell over, any cone can, but
    then it meets an edge from behind.
    """
    while window != NONE and frontier.windows[window, EDGE] != edge:
        window = frontier.windows[window, SOURCE]
    return window != NONE


@inlined
def _crossing(
    x: float, y: float, dx: float, dy: float, ray_x: float, ray_y: float, otherwise: float
) -> tuple[float, float]:
    """The fraction of an edge at which a ray from the origin meets it, and the distance there."""
    slant = ray_x * dy - ray_y * dx
    share = min(max((x * ray_y - y * ray_x) / slant, 0.0), 1.0) if slant > _THIN else otherwise
    return share, math.sqrt((x + share * dx) ** 2 + (y + share * dy) ** 2)


@inlined
def _through_to(
    edge: tuple[float, float, float, float], first: float, last: float, goal: tuple[float, float]
) -> float:
    """The shortest way from the origin to the goal by some point of a part of an edge."""
    x, y, dx, dy = edge
    goal_x, goal_y = goal[0] - x, goal[1] - y
    near, far = abs(x * dy - y * dx), abs(goal_x * dy - goal_y * dx)
    weight = near / (near + far) if near + far > 0 else 0.0
    along = -(x * dx + y * dy) * (1 - weight) + (goal_x * dx + goal_y * dy) * weight
    share = min(max(along / (dx * dx + dy * dy + 1e-300), first), last)
    before = math.sqrt((x + share * dx) ** 2 + (y + share * dy) ** 2)
    return before + math.sqrt((goal_x - share * dx) ** 2 + (goal_y - share * dy) ** 2)


@inlined
def _reach_within(network: Network, frontier: Frontier, window: int) -> None:
    """Offer a way to the ends of links, and to the sites, that a window sees in its cell."""
    links, cell = network[2], cell_of(frontier.windows[window, EDGE])
    end = links.first_in_cell[cell] if len(links.cells) else NONE
    site = next_site(frontier.weights, cell, NONE)
    while end != NONE or site != NONE:
        if end != NONE:
            node, end = links.first_node + end, links.next_in_cell[end]
        else:
            node, site = site, next_site(frontier.weights, cell, site)
        root = frontier.windows[window, ROOT]
        dx, dy, step = _towards(frontier, root, node)
        if takes_in(cone_of(frontier, window), dx * step, dy * step):
            _relax(network, frontier, node, frontier.nodes[root, DISTANCE] + step, root, window)


@inlined
def _relax(
    network: Network, frontier: Frontier, node: int, distance: float, parent: int, via: int
) -> None:
    """Offer a node a way to it."""
    if distance >= frontier.nodes[node, DISTANCE] - _NO_GAIN or frontier.arrivals[node, SETTLED]:
        return
    # Each other mix of integer types would be compiled apart.
    _improve(network, frontier, distance, (np.int64(node), np.int64(parent), np.int64(via)))


@inlined
def _improve(network: Network, frontier: Frontier, distance: float, way: tuple[Any, ...]) -> None:
    """Take a way that is shorter, and queue its node if a shortest path could turn there."""
    node, parent, via = way
    (mesh, turns, links), weights = network, frontier.weights
    extra = node_surcharge(weights, mesh, frontier, parent, via, node)
    if extra and (distance := distance + extra) >= frontier.nodes[node, DISTANCE] - _NO_GAIN:
        return
    arrive(frontier, node, distance, parent, via)
    pay(weights, node, parent, extra)
    x, y = frontier.nodes[node, X], frontier.nodes[node, Y]
    if node < links.first_node and turns.kinds[node] != ANY_WAY and not extra:
        dx, dy = x - frontier.nodes[parent, X], y - frontier.nodes[parent, Y]
        if turns.kinds[node] != AROUND or not _shadow_side(network, frontier, node, dx, dy):
            return
    if not math.isnan(frontier.aims[GOAL_X]):
        distance += math.sqrt((frontier.aims[GOAL_X] - x) ** 2 + (frontier.aims[GOAL_Y] - y) ** 2)
    if distance - paid_to(weights, node) <= frontier.aims[LIMIT]:
        push(frontier, distance + beyond_circle(frontier, (x, y, 0.0, 0.0)), -1 - node)


@inlined
def beyond_circle(frontier: Frontier, segment: tuple[float, float, float, float]) -> float:
    """How far the nearest point of a segment, given by its start and step, is outside CIRCLE."""
    start, (x, y, dx, dy) = len(frontier.nodes) - 1, segment
    x, y = x - frontier.nodes[start, X], y - frontier.nodes[start, Y]
    share = min(max(-(x * dx + y * dy) / (dx * dx + dy * dy + 1e-300), 0.0), 1.0)
    gap = math.sqrt((x + share * dx) ** 2 + (y + share * dy) ** 2)
    return float(max(gap - frontier.aims[CIRCLE], 0.0))


@inlined
def _towards(frontier: Frontier, origin: int, node: int) -> tuple[float, float, float]:
    """The unit vector from one node to another, and the distance."""
    dx = frontier.nodes[node, X] - frontier.nodes[origin, X]
    dy = frontier.nodes[node, Y] - frontier.nodes[origin, Y]
    length = math.sqrt(dx * dx + dy * dy)
    scale = 1 / length if length > 0 else 0.0
    return dx * scale, dy * scale, length


@inlined
def cone_of(frontier: Frontier, window: int) -> Cone:
    cones = frontier.cones
    return (
        cones[window, RIGHT_X],
        cones[window, RIGHT_Y],
        cones[window, LEFT_X],
        cones[window, LEFT_Y],
    )


@inlined
def takes_in(cone: Cone, dx: float, dy: float) -> bool:
    return cone[0] * dy - cone[1] * dx >= -ON and dx * cone[3] - dy * cone[2] >= -ON
