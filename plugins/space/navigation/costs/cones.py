"""Cheapest routes where only spheres cost, and so much that routes go round them if they can.

Such a route is a taut string, as a shortest path is. So the search by cones finds it, at a fraction
of the work of the general search, and needs no shortest route to start from.
"""

from __future__ import annotations

import functools
import math

import numpy as np

from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.geometry.tolerances import ON
from outwit.plugins.space.kernels import inlined, kernel
from outwit.plugins.space.navigation.baking.mesh import NONE, Mesh
from outwit.plugins.space.navigation.costs.sites import begin
from outwit.plugins.space.navigation.mesh_navigation import MeshNavigation
from outwit.plugins.space.navigation.router import Search
from outwit.plugins.space.navigation.routes import Routes
from outwit.plugins.space.navigation.searching import search
from outwit.plugins.space.navigation.searching.frontier import (
    DISTANCE,
    LIMIT,
    MOST_SITES,
    OVERFLOWED,
    QUEUED,
    ROOT,
    SIBLING,
    START_CELL,
    Frontier,
    X,
    Y,
    reset,
)
from outwit.plugins.space.navigation.searching.graph import NODES, Graph, new_graph
from outwit.plugins.space.navigation.searching.legs import Weights, leg_surcharge
from outwit.plugins.space.navigation.searching.search import (
    advance,
    beyond_circle,
    cone_of,
    takes_in,
)
from outwit.plugins.space.navigation.weights.field import (
    Field,
    ground_length,
    point_of,
    surcharge,
    toll_at,
)
from outwit.plugins.space.navigation.weights.view import Point

# The most changes of slope on one leg that passes a sphere.
_MOST_SLOPES = 1024
_NO_BOUNDARIES = np.empty((0, 6))


class ConeSearch:
    """A search from a walkable point, for routes of at most `max_length`.

    `circle` and `goal` are those of a `MeshRouter`, and like that it needs no lock. It looks for no
    route that costs more than `bound`.
    """

    def __init__(
        self,
        navigation: MeshNavigation,
        field: Field,
        start: Floats,
        max_length: float,
        circle: float,
        goal: Floats | None = None,
        bound: float = math.inf,
    ) -> None:
        network, (point, cell) = navigation.network, navigation.place_in_cell(start, "the start")
        (mesh, _, links), (x, y, z), self.locate = network.arrays, point.tolist(), navigation.locate
        aim = [math.nan] * 3 if goal is None else goal.tolist()
        self._network, self._field, self._bound = network, field, bound
        self._graph = new_graph(mesh, len(links.cells) + MOST_SITES, (*aim, max_length, bound, 0.0))
        begin((mesh, links), field, self._graph, _NO_BOUNDARIES, cell, (x, y, z))
        slack = network.slack if goal is None else network.slack / 64
        self._start = (cell, (x, y), (*aim[:2], max_length, slack, circle))
        self._idle: list[tuple[Search, Frontier]] = []

    @property
    def has_room(self) -> bool:
        """Whether a frontier can hold all the sites. If not, it must not be asked for routes."""
        return not self._graph.counts[OVERFLOWED]

    @property
    def toll(self) -> float:
        """The least surcharge for getting out of the spheres. `begin` keys the start by it."""
        return -float(self._graph.keys[0])

    def to_cells(
        self, points: Floats, cells: Ints, longest: float = math.inf
    ) -> tuple[Routes, Floats]:
        """The routes to points in these cells, and what each costs, less the toll of its end.

        A point whose cheapest route is over `longest` has none.
        """
        lengths, costs = np.empty((2, len(cells)))
        windows, network = np.empty(len(cells), np.int32), self._network
        try:
            loan, frontier = self._idle.pop()
        except IndexError:
            loan, frontier = self._new_search(0)
        while True:
            loan.is_sound = False
            targets, results = (points, cells, self._bound), (lengths, costs, windows)
            if _resolve(network.arrays, frontier, network.islands, targets, results):
                break
            loan, frontier = self._new_search(len(frontier.windows))
        loan.is_sound = True
        self._idle.append((loan, frontier))
        if longest < math.inf:
            windows[lengths > longest], lengths[lengths > longest] = NONE, math.inf
        return Routes(lengths, functools.partial(loan.trace, points, windows)), costs

    def _new_search(self, larger_than: int) -> tuple[Search, Frontier]:
        network, graph, links = self._network, self._graph, self._network.arrays[2]
        frontier = network.borrow(larger_than)
        reset(frontier, *self._start)
        first, first_site, end = links.first_node, len(links.cells) + 1, graph.counts.item(NODES)
        frontier.nodes[first + first_site : first + end, :2] = graph.nodes[first_site:end, :2]
        paid = np.empty(len(frontier.nodes))
        paid[-1], field = 0.0, self._field._replace(spans=np.empty_like(self._field.spans))
        leg = np.empty((_MOST_SLOPES, 3))
        weights = Weights(field, graph, first, first_site, network.is_planar, paid, leg)
        return Search(network, frontier), frontier._replace(weights=weights)


@kernel
def _resolve(
    network: search.Network,
    frontier: Frontier,
    islands: Ints,
    targets: tuple[Floats, Ints, float],
    results: tuple[Floats, Floats, Ints],
) -> bool:
    """As `search.resolve`, given also the bound, and giving also each cost less its toll."""
    (points, cells, bound), (lengths, costs, last_windows) = targets, results
    home, weights = islands[frontier.counts[START_CELL]], frontier.weights
    for row in range(len(cells)):
        cell, target, checked = cells[row], point_of(points, row), NONE
        best = (bound, NONE, math.inf)
        toll = _toll(weights.field, weights.graph, weights.first_site, target)
        delay = beyond_circle(frontier, (target[0], target[1], 0.0, 0.0)) + ON - toll
        while cell != NONE and islands[cell] == home:
            if frontier.latest[cell] != checked:
                best = _best_since(network[0], frontier, cell, checked, target, toll, best)
                checked = frontier.latest[cell]
            if not frontier.counts[QUEUED] or frontier.keys[0] > best[0] + delay:
                break
            advance(network, frontier)
            if frontier.counts[OVERFLOWED]:
                return False
        costs[row], last_windows[row], lengths[row] = best[0] - toll, best[1], best[2]
    return True


@inlined
def _toll(field: Field, graph: Graph, first_site: int, target: Point) -> float:
    """For a target in a sphere, the surcharge of walking in from the nearest site; otherwise 0."""
    radial, least = toll_at(field, target), math.inf
    for site in range(first_site, graph.counts[NODES] if radial else 0):
        point = point_of(graph.nodes, site)
        length = ground_length(point, target)
        if length <= 2 * field.widest:
            least = min(least, surcharge(field, point, target, length))
    return least if least < math.inf else radial


@inlined
def _best_since(
    mesh: Mesh,
    frontier: Frontier,
    cell: int,
    checked: int,
    target: Point,
    toll: float,
    best: tuple[float, int, float],
) -> tuple[float, int, float]:
    """The best way through a cell's new windows: its rank, its window and its length.

    A way is ranked as if its last leg paid at least the toll. So the search can stop that much
    short of the cost, and yet no later window can change the answer.
    """
    window, weights = frontier.latest[cell], frontier.weights
    while window != checked:
        root = frontier.windows[window, ROOT]
        dx, dy = target[0] - frontier.nodes[root, X], target[1] - frontier.nodes[root, Y]
        cost = frontier.nodes[root, DISTANCE] + math.sqrt(dx * dx + dy * dy)
        length = cost - weights.paid[root]
        is_near = cost + toll <= best[0] and length <= frontier.aims[LIMIT]
        if is_near and takes_in(cone_of(frontier, window), dx, dy):
            extra = leg_surcharge(weights, mesh, frontier, window, (target[0], target[1]))
            rank = cost + max(extra, toll)
            if rank < best[0] or (rank == best[0] and window < best[1]):
                best = (rank, int(window), length)
        window = frontier.windows[window, SIBLING]
    return best
