"""The search for cheapest routes: Dijkstra's algorithm over a `graph`, or A* if it has a goal.

A route need not bend where it crosses a portal. As in Theta* (Nash and others, 2007), a probe
offers the nodes beyond it a straight step from its own parent. It keeps the cone that the parent
sees through the portals so far, so that offer needs no ray.
"""

from __future__ import annotations

import math

from outwit.plugins.space.kernels import inlined
from outwit.plugins.space.navigation.baking.links import Links
from outwit.plugins.space.navigation.baking.mesh import (
    NONE,
    Mesh,
    Turns,
    cell_of,
    edge_from,
    is_uneven,
    previous_edge,
)
from outwit.plugins.space.navigation.baking.seams import NO_TWIN
from outwit.plugins.space.navigation.searching.frontier import OVERFLOWED, QUEUED, pop, push
from outwit.plugins.space.navigation.searching.graph import (
    AHEAD,
    BOUND,
    CELL,
    CORNER,
    COST,
    END_OF_MEMBERS,
    FIRST_CELL,
    FIRST_MEMBER,
    FRONT,
    GOAL_X,
    GOAL_Y,
    KIND,
    LEFT_X,
    LEFT_Y,
    LIMIT,
    METRES,
    NOW,
    PARENT,
    PLACE,
    PROBE,
    RANK,
    RIGHT_X,
    RIGHT_Y,
    RIM,
    SETTLED,
    SPACING,
    VIA,
    Graph,
    is_wasteful,
    populate,
    surcharge_in,
)
from outwit.plugins.space.navigation.weights.field import (
    Field,
    ground_length,
    point_of,
    surcharge,
    toll_at,
)
from outwit.plugins.space.navigation.weights.view import Point

Network = tuple[Mesh, Turns, Links]
# A way to a point: its cost, its last bend, and the metres from there.
Offer = tuple[float, int, float]

# A point is in a cone only if it is this far inside, in square metres; so no step grazes a corner.
_MARGIN = 1e-9
# A straight step stays within this many metres, in z, of the ground at a portal that it crosses.
_MOST_SAG = 0.25


@inlined
def last_bend(
    network: Network, field: Field, graph: Graph, target: Point, cell: int, bound: float
) -> tuple[int, int]:
    """Search as far as a target needs. Return its last bend, and the cell that that is left by.

    The bend is NONE if no route was found that costs less than `bound`. The answer does not depend
    on how far the search had come, since a node that was settled late is ranked as late.
    """
    # The probe through which a target is best reached may be a little dearer than the target.
    lag = toll_at(field, target) - graph.aims[SPACING]
    best, least, rank, checked = (NONE, NONE), bound, 0, 0
    while True:
        for index in range(graph.cells[cell, FIRST_MEMBER], graph.cells[cell, END_OF_MEMBERS]):
            node = graph.members[index]
            if graph.ties[node, RANK] > checked:
                cost, bend, _ = _offer(network[0], field, graph, node, cell, target, (bound, NONE))
                value = max(cost, graph.nodes[node, FRONT] + lag) if bend != NONE else math.inf
                if value < least or (value == least and graph.ties[node, RANK] < rank):
                    first = cell if bend == node else graph.ties[node, FIRST_CELL]
                    best, least, rank = (int(bend), int(first)), value, graph.ties[node, RANK]
        checked = graph.counts[SETTLED]
        if not _has_more(graph, least - lag):
            return best
        until = min(least - lag, graph.keys[0] + graph.aims[SPACING] / 2)
        while _has_more(graph, until):
            _settle_next(network, field, graph)


@inlined
def _has_more(graph: Graph, until: float) -> bool:
    if not graph.counts[QUEUED] or graph.counts[OVERFLOWED]:
        return False
    return bool(graph.keys[0] <= until)


@inlined
def _settle_next(network: Network, field: Field, graph: Graph) -> None:
    """Take the front of the queue, and make its offers in each cell that it leads into."""
    mesh, turns, links = network
    graph.aims[NOW] = max(graph.aims[NOW], graph.keys[0])
    node = pop(graph)
    if graph.ties[node, RANK]:
        return
    graph.counts[SETTLED] += 1
    graph.ties[node, RANK], graph.nodes[node, FRONT] = graph.counts[SETTLED], graph.aims[NOW]
    kind, place = graph.ties[node, KIND], graph.ties[node, PLACE]
    if kind == PROBE:
        first = _look_beyond(mesh, graph, node)
    else:
        first = turns.walls_out[place] if kind == CORNER else 3 * place
    edge = first
    while edge != NO_TWIN:
        _offer_all(mesh, field, graph, node, cell_of(edge))
        edge = mesh.twins[previous_edge(edge)] if kind == CORNER else NO_TWIN
        edge = NO_TWIN if edge == first else edge
    if node < len(links.cells) and not graph.ties[node ^ 1, RANK]:
        start, end = point_of(graph.nodes, node), point_of(graph.nodes, node ^ 1)
        cost = graph.nodes[node, COST] + links.lengths[node]
        cost += surcharge(field, start, end, ground_length(start, end))
        if cost < graph.nodes[node ^ 1, COST]:
            _accept(field, graph, node ^ 1, (cost, node, links.lengths[node]), node, NONE)


@inlined
def _look_beyond(mesh: Mesh, graph: Graph, probe: int) -> int:
    """Narrow the cone of a probe's parent to its portal. Return the edge of the cell beyond."""
    nodes, edge = graph.nodes, graph.ties[probe, PLACE]
    edge = edge if cell_of(edge) == graph.ties[probe, CELL] else mesh.twins[edge]
    parent, via = graph.ties[probe, PARENT], graph.ties[probe, VIA]
    right_x, right_y, dx, dy = edge_from(mesh, edge, nodes[parent, 0], nodes[parent, 1])
    left_x, left_y = right_x + dx, right_y + dy
    if via != parent:
        if right_x * nodes[via, RIGHT_Y] - right_y * nodes[via, RIGHT_X] > 0:
            right_x, right_y = nodes[via, RIGHT_X], nodes[via, RIGHT_Y]
        if nodes[via, LEFT_X] * left_y - nodes[via, LEFT_Y] * left_x > 0:
            left_x, left_y = nodes[via, LEFT_X], nodes[via, LEFT_Y]
    nodes[probe, RIGHT_X], nodes[probe, RIGHT_Y] = right_x, right_y
    nodes[probe, LEFT_X], nodes[probe, LEFT_Y] = left_x, left_y
    graph.ties[probe, PLACE] = mesh.twins[edge]
    return int(mesh.twins[edge])


@inlined
def _offer_all(mesh: Mesh, field: Field, graph: Graph, node: int, cell: int) -> None:
    populate(mesh, field, graph, cell)
    ties = graph.ties
    # Probes of its own portal are left out, so that each leads on from the side it was reached by.
    portal = ties[node, PLACE] if ties[node, KIND] == PROBE else NO_TWIN
    twin = NO_TWIN if portal == NO_TWIN else mesh.twins[portal]
    for index in range(graph.cells[cell, FIRST_MEMBER], graph.cells[cell, END_OF_MEMBERS]):
        other = graph.members[index]
        is_beside = (ties[other, PLACE] == portal) | (ties[other, PLACE] == twin)
        if ties[other, RANK] or (is_beside and ties[other, KIND] == PROBE):
            continue
        if ties[node, KIND] == RIM == ties[other, KIND] and is_wasteful(field, graph, node, other):
            continue
        so_far = (graph.nodes[other, COST], ties[other, PARENT])
        offer = _offer(mesh, field, graph, node, cell, point_of(graph.nodes, other), so_far)
        if offer[1] != NONE:
            _accept(field, graph, other, offer, node, cell)


@inlined
def _offer(
    mesh: Mesh,
    field: Field,
    graph: Graph,
    node: int,
    cell: int,
    point: Point,
    so_far: tuple[float, int],
) -> Offer:
    """The best way to a point of a cell by a settled node: from its parent, or from itself.

    `so_far` is the cost to beat, and the last bend of that way. If it is not beaten, the bend is
    NONE.
    """
    best, bend = (so_far[0], NONE, 0.0), node
    if graph.ties[node, KIND] == PROBE and _is_in_cone(mesh, graph, node, cell, point):
        bend = graph.ties[node, PARENT]
    while True:
        start = point_of(graph.nodes, bend)
        length = ground_length(start, point)
        at_least = graph.nodes[bend, COST] + field.least * length
        if at_least >= best[0]:
            return best
        if bend != so_far[1]:
            cost = graph.nodes[bend, COST] + length
            cost += surcharge_in(mesh, field, cell, start, point, length)
            best = (cost, int(bend), length) if cost < best[0] else best
        if bend == node or at_least >= best[0]:
            return best
        bend = node


@inlined
def _is_in_cone(mesh: Mesh, graph: Graph, probe: int, cell: int, point: Point) -> bool:
    """Whether a probe's parent has a straight way to a point, on one floor or even ground."""
    nodes, start = graph.nodes, point_of(graph.nodes, graph.ties[probe, PARENT])
    dx, dy = point[0] - start[0], point[1] - start[1]
    past_right = nodes[probe, RIGHT_X] * dy - nodes[probe, RIGHT_Y] * dx
    short_of_left = dx * nodes[probe, LEFT_Y] - dy * nodes[probe, LEFT_X]
    if min(past_right, short_of_left) <= _MARGIN or cell_of(graph.ties[probe, PLACE]) != cell:
        return False
    first = graph.ties[probe, FIRST_CELL]
    if is_uneven(mesh, cell) or is_uneven(mesh, first):
        return bool(mesh.floors[cell] == mesh.floors[first])
    if start[2] == nodes[probe, 2] == point[2]:
        return True
    share = ground_length(start, point_of(nodes, probe)) / ground_length(start, point)
    return bool(abs(start[2] + share * (point[2] - start[2]) - nodes[probe, 2]) <= _MOST_SAG)


@inlined
def _accept(field: Field, graph: Graph, node: int, offer: Offer, via: int, cell: int) -> None:
    """Give a node a cheaper way, which `via` has offered in a cell, unless it is of no use."""
    cost, parent, length = offer
    nodes, ties = graph.nodes, graph.ties
    if math.isnan(nodes[node, AHEAD]):
        # With the toll taken off, a target within a sphere is found as soon as its rim is.
        onward = ground_length(point_of(nodes, node), (graph.aims[GOAL_X], graph.aims[GOAL_Y], 0.0))
        onward = 0.0 if math.isnan(onward) else field.least * onward
        nodes[node, AHEAD] = onward - toll_at(field, point_of(nodes, node))
    key, metres = cost + nodes[node, AHEAD], nodes[parent, METRES] + length
    if metres <= graph.aims[LIMIT] and key <= graph.aims[BOUND]:
        nodes[node, COST], nodes[node, METRES] = cost, metres
        ties[node, PARENT], ties[node, VIA], ties[node, CELL] = parent, via, cell
        ties[node, FIRST_CELL] = cell if parent == via else ties[via, FIRST_CELL]
        push(graph, key, node)
