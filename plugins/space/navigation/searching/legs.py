"""What the search by cones needs to know to go round costly spheres.

That search finds the straight legs between corners. Given `Weights`, it counts each leg's
surcharge, and also bends at the sites round the spheres. Given None, each function here compiles
to a constant, so the search for shortest paths pays nothing for them.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.kernels import inlined
from outwit.plugins.space.navigation.baking.mesh import NONE, Mesh
from outwit.plugins.space.navigation.searching.frontier import PARENT, ROOT, Frontier, X, Y
from outwit.plugins.space.navigation.searching.graph import (
    KIND,
    LATEST_SITE,
    NEXT_SITE,
    PLACE,
    RIM,
    Graph,
    is_wasteful,
)
from outwit.plugins.space.navigation.searching.trace import trace_leg
from outwit.plugins.space.navigation.weights.field import (
    RADIUS,
    Field,
    point_of,
    spheres_between,
    surcharge_along,
)

# A route goes round a polygon, so it may be longer than the best by this share of the radius.
_POLYGON_EXCESS = 0.05


class Weights(NamedTuple):
    """The costs of one search.

    Attributes:
        graph: It holds the sites. Its node n is the frontier's node `first_node + n`.
        first_site: The graph's first node that is neither the end of a link nor the start.
        paid: For each node of the frontier that has been reached, the surcharge of its way.
        leg: Working memory for the points of one leg.
    """

    field: Field
    graph: Graph
    first_node: int
    first_site: int
    is_planar: bool
    paid: Floats
    leg: Floats


@inlined
def paid_to(weights: Weights | None, node: int) -> float:
    """How much of a node's distance is surcharge."""
    if weights is None:
        return 0.0
    return float(weights.paid[node])


@inlined
def pay(weights: Weights | None, node: int, parent: int, extra: float) -> None:
    """Record the surcharge of a node's last leg."""
    if weights is not None:
        weights.paid[node] = weights.paid[parent] + extra


@inlined
def bends_freely(weights: Weights | None, frontier: Frontier, node: int) -> bool:
    """Whether a route may gain by turning any way at a corner, since it paid to get there."""
    if weights is None:
        return False
    return bool(weights.paid[node] > weights.paid[frontier.arrivals[node, PARENT]])


@inlined
def node_surcharge(
    weights: Weights | None, mesh: Mesh, frontier: Frontier, parent: int, via: int, node: int
) -> float:
    """That of the leg to a node: through the window `via`, or with NONE over a link."""
    if weights is None:
        return 0.0
    graph, one, other = weights.graph, parent - weights.first_node, node - weights.first_node
    if via == NONE:
        leg = weights.leg
        leg[0, 0], leg[0, 1], leg[0, 2] = point_of(graph.nodes, one)
        leg[1, 0], leg[1, 1], leg[1, 2] = point_of(graph.nodes, other)
        return surcharge_along(weights.field, leg, 0, 2)
    is_pair = min(one, other) >= weights.first_site and parent < len(frontier.nodes) - 1
    are_rims = is_pair and graph.ties[one, KIND] == RIM == graph.ties[other, KIND]
    if are_rims and is_wasteful(weights.field, graph, one, other):
        return math.inf
    place = (frontier.nodes[node, X], frontier.nodes[node, Y])
    return leg_surcharge(weights, mesh, frontier, via, place)


@inlined
def leg_surcharge(
    weights: Weights, mesh: Mesh, frontier: Frontier, window: int, end: tuple[float, float]
) -> float:
    """That of the walk from a window's root to a place in the window."""
    root = frontier.windows[window, ROOT]
    x, y = frontier.nodes[root, X], frontier.nodes[root, Y]
    if not _passes_over(weights.field, (x, y, end[0] - x, end[1] - y)):
        return 0.0
    count = trace_leg(mesh, frontier, window, end, weights.is_planar, (weights.leg, 0, 0))
    if count == len(weights.leg):
        return math.inf
    return surcharge_along(weights.field, weights.leg, 0, count)


@inlined
def outdoes(weights: Weights | None, gain: float, edge: tuple[float, float, float, float]) -> bool:
    """Whether a way along an edge, which is shorter than another by `gain`, is cheaper too."""
    if weights is None:
        return True
    return gain > _POLYGON_EXCESS * weights.field.widest and not _passes_over(weights.field, edge)


@inlined
def next_site(weights: Weights | None, cell: int, node: int) -> int:
    """The frontier's node for a cell's site after this one; its first after NONE; or NONE."""
    if weights is None:
        return NONE
    if node == NONE:
        site = weights.graph.cells[cell, LATEST_SITE] - 1
    else:
        site = weights.graph.ties[node - weights.first_node, NEXT_SITE]
    return int(weights.first_node + site) if site >= weights.first_site else NONE


@inlined
def cell_of_site(weights: Weights | None, node: int) -> int:
    """The cell that one of the frontier's sites is in."""
    if weights is None:
        return NONE
    return int(weights.graph.ties[node - weights.first_node, PLACE])


@inlined
def _passes_over(field: Field, segment: tuple[float, float, float, float]) -> bool:
    """Whether a segment, given by its start and step, meets a sphere as seen from above."""
    spheres, (x0, y0, dx, dy) = field.spheres, segment
    squared = dx * dx + dy * dy
    for row in spheres_between(field, x0, x0 + dx):
        x, y, radius = spheres[row, 0] - x0, spheres[row, 1] - y0, spheres[row, RADIUS]
        if (x * dy - y * dx) ** 2 <= radius * radius * squared:
            share = min(max((x * dx + y * dy) / (squared + 1e-300), 0.0), 1.0)
            if (x - share * dx) ** 2 + (y - share * dy) ** 2 < radius * radius:
                return True
    return False
