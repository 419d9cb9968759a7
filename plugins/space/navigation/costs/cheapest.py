"""Cheapest routes, by whichever search suits the navigation and the costs.

A shortest route on which no metre costs more than the least is the cheapest too, and is kept as it
is. The general search runs only for the others.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Protocol, cast

import numpy as np
from numpy.typing import ArrayLike

from outwit import OutwitError
from outwit.plugins.space.geometry.caching import cached_property
from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.geometry.shapes import Box
from outwit.plugins.space.geometry.tolerances import FLUSH
from outwit.plugins.space.kernels import kernel
from outwit.plugins.space.navigation.baking.mesh import NONE
from outwit.plugins.space.navigation.costs.cones import ConeSearch
from outwit.plugins.space.navigation.costs.cost_map import CostMap, as_routes
from outwit.plugins.space.navigation.costs.search import Network, last_bend
from outwit.plugins.space.navigation.costs.sites import begin
from outwit.plugins.space.navigation.costs.smoothing import (
    BEND_COLUMNS,
    gather_bends,
    smooth,
    write_route,
)
from outwit.plugins.space.navigation.located import Located, routes_to
from outwit.plugins.space.navigation.mesh_navigation import MeshNavigation
from outwit.plugins.space.navigation.routes import Path, Routes, Traced, arrays_of
from outwit.plugins.space.navigation.searching.frontier import OVERFLOWED
from outwit.plugins.space.navigation.searching.graph import Graph, new_graph
from outwit.plugins.space.navigation.service import Navigation, Router
from outwit.plugins.space.navigation.waypoints import WaypointNavigation
from outwit.plugins.space.navigation.weights.field import Field, point_of, route_surcharges
from outwit.plugins.space.navigation.weights.view import NO_VIEW, View, view_within

_FIRST_CAPACITY, _MOST_CAPACITY = 1 << 13, 1 << 25
_POINTS_PER_ROUTE = 16
# The most changes of slope on one straight leg that is tried as a short cut.
_MOST_SLOPES = 1024
# Routes keep this many metres clear of a sphere, so that steering a little wide does not enter it.
_MARGIN = 0.1
# The metres between probes; and, where sight has a cost, the squares of the view between them.
_SPACING, _SQUARES_APART = 5.0, 6.0
# The view reaches at least this many metres beyond the places that routes are expected to lead
# to; and beyond a single path, at least this share of its length.
_VIEW_MARGIN, _VIEW_MARGIN_SHARE = 12.0, 0.3
# The search goes this many times as far as the longest route allowed. A target whose cheapest
# route turns out to be too long then has none, in place of a short one through a fire.
_OVERSHOOT = 2.0
# About how many times the work of the shortest routes it takes to go round spheres; and to weigh
# one costly way against another, as the general search does, and the cones do from inside a fire.
_AVOIDING_EFFORT, _WEIGHING_EFFORT = 3, 16


class CheapestRouter(Router):
    """One search for the cheapest routes from a start. `shortest` is that for the shortest.

    `circle` is the distance within which most targets lie. Like a `MeshRouter`, it needs no lock,
    and its answers do not depend on what it was asked before.

    Attributes:
        effort: About how many times the work of the shortest routes its last answer took.
    """

    def __init__(
        self,
        navigation: Navigation,
        cost_map: CostMap,
        shortest: Router,
        start: Floats,
        max_length: float,
        circle: float,
    ) -> None:
        self._navigation, self._cost_map, self._shortest = navigation, cost_map, shortest
        self._start, self._max_length, self._circle = start, max_length, circle
        self._cones = _cone_search(navigation, cost_map, start, max_length, circle)
        self.effort = _WEIGHING_EFFORT

    def to(self, targets: ArrayLike, located: Located | None = None) -> Routes:
        """As `Router.to`. `located` has the targets' cells, if those are known."""
        if self._cones is None:
            return self._improve(self._shortest_to(targets, located), targets)
        points, cells = (located.points, located.cells) if located else self._cones.locate(targets)
        self.effort = _WEIGHING_EFFORT
        if self._cones.toll > self._max_length and self._farther:
            # Every route costs more than that, so the nearer search would settle none of them.
            cells = np.where(self._shortest_to(targets, located).reachable, cells, NONE)
            return self._cost_map.priced(self._farther.to_cells(points, cells, self._max_length)[0])
        routes, costs = self._cones.to_cells(points, cells)
        # A route that costs more than the longest allowed may have a cheaper one that is too long.
        rows = ((costs > self._max_length) & routes.reachable).nonzero()[0]
        if not len(rows):
            self.effort = _AVOIDING_EFFORT
        elif self._farther:
            lengths = self._farther.to_cells(points[rows], cells[rows])[0].lengths
            if len(rows := rows[(lengths > self._max_length) & (lengths < math.inf)]):
                cells = cells.copy()
                cells[rows] = NONE
                routes = self._cones.to_cells(points, cells)[0]
        return self._cost_map.priced(routes)

    def _shortest_to(self, targets: ArrayLike, located: Located | None) -> Routes:
        return routes_to(self._shortest, located) if located else self._shortest.to(targets)

    @cached_property
    def _farther(self) -> ConeSearch | None:
        limits = _OVERSHOOT * self._max_length, self._circle
        return _cone_search(self._navigation, self._cost_map, self._start, *limits)

    @cached_property
    def _improve(self) -> Callable[[Routes, ArrayLike], Routes]:
        (x, y, _), reach = self._start.tolist(), min(self._circle + _VIEW_MARGIN, self._max_length)
        box = (x - reach, y - reach, x + reach, y + reach)
        return _search(self._navigation, self._cost_map, self._start, self._max_length, box)


def cheapest_path(navigation: Navigation, cost_map: CostMap, shortest: Path) -> Path:
    """The cheapest path between the ends of a shortest one."""
    shortest = cost_map.priced_path(shortest)
    if (longest := shortest.cost / cost_map.field().least) <= shortest.length + FLUSH:
        return shortest
    start, goal = shortest.points[0], shortest.points[-1]
    if cones := _cone_search(navigation, cost_map, start, math.inf, math.inf, shortest):
        routes = cost_map.priced(cones.to_cells(*cones.locate(goal))[0])
    else:
        # Half the width of the ellipse that holds all the routes that could be cheaper.
        aside = math.sqrt(longest**2 - shortest.length**2) / 2
        margin = min(aside + 1, max(_VIEW_MARGIN, _VIEW_MARGIN_SHARE * shortest.length))
        low, high = shortest.points.min(axis=0) - margin, shortest.points.max(axis=0) + margin
        box = (low.item(0), low.item(1), high.item(0), high.item(1))
        improve = _search(navigation, cost_map, start, math.inf, box, goal)
        routes = improve(as_routes(shortest), goal)
    found = routes.path(0)
    return found if found and found.cost < shortest.cost else shortest


def _cone_search(
    navigation: Navigation,
    cost_map: CostMap,
    start: Floats,
    max_length: float,
    circle: float,
    shortest: Path | None = None,
) -> ConeSearch | None:
    """The search by cones, if it suits. Given a shortest path, it looks only for a cheaper one."""
    if not (isinstance(navigation, MeshNavigation) and cost_map.has_only_costly_spheres):
        return None
    field, goal, bound = cost_map.field(margin=_MARGIN), None, math.inf
    if shortest is not None:
        route_surcharges(field, *arrays_of(as_routes(shortest)), extra := np.empty(1))
        goal, bound = shortest.points[-1], shortest.length + extra.item()
    cones = ConeSearch(navigation, field, start, max_length, circle, goal, bound)
    return cones if cones.has_room else None


def _search(
    navigation: Navigation,
    cost_map: CostMap,
    start: Floats,
    max_length: float,
    box: Box,
    goal: Floats | None = None,
) -> Callable[[Routes, ArrayLike], Routes]:
    """A function from the shortest routes, and their targets, to the cheapest."""
    if isinstance(navigation, MeshNavigation):
        return _Search(navigation, cost_map, start, max_length, box, goal).improve
    if isinstance(navigation, WaypointNavigation):
        router = navigation.priced_router(start, max_length, cost_map.costs)
        return lambda _, targets: cost_map.priced(router.to(targets))
    return cast("_Grid", navigation).cheapest_search(cost_map, start, max_length, box, goal)


class _Grid(Protocol):
    def cheapest_search(
        self, cost_map: CostMap, start: Floats, max_length: float, box: Box, goal: Floats | None
    ) -> Callable[[Routes, ArrayLike], Routes]: ...


class _Search:
    """It works out what is in view within `box`. Given a `goal`, it answers for that alone."""

    def __init__(
        self,
        navigation: MeshNavigation,
        cost_map: CostMap,
        start: Floats,
        max_length: float,
        box: Box,
        goal: Floats | None,
    ) -> None:
        self._navigation, self._network = navigation, navigation.network.arrays
        self._cost_map, self._box = cost_map, box
        self._start, self._goal, self._max_length = start, goal, max_length
        self._idle: list[Graph] = []

    def improve(self, shortest: Routes, targets: ArrayLike) -> Routes:
        field, costs = self._cost_map.field(self._view, _MARGIN), np.empty(len(shortest))
        route_surcharges(field, *arrays_of(shortest), costs)
        costs += shortest.lengths
        is_dear = costs > field.least * shortest.lengths + FLUSH
        if not is_dear.any():
            return self._cost_map.priced(shortest)
        points, cells = self._navigation.locate(targets)
        bounds = np.where(is_dear & (cells != NONE), costs, 0.0)
        given = (points, cells, bounds, *arrays_of(shortest))
        lengths, offsets = shortest.lengths.copy(), np.empty(len(shortest) + 1, np.int32)
        room = len(arrays_of(shortest).points) + _POINTS_PER_ROUTE * (len(shortest) + 4)
        try:
            graph = self._idle.pop()
        except IndexError:
            graph = self._new_graph(field, _FIRST_CAPACITY, bounds)
        while True:
            out = (np.empty((room, 3)), offsets, lengths)
            scratch = (np.empty((room, BEND_COLUMNS)), np.empty((_MOST_SLOPES, 3)))
            if _find_routes(self._network, field, graph, given, self._max_length, scratch, out):
                break
            if graph.counts[OVERFLOWED]:
                graph = self._new_graph(field, 4 * len(graph.nodes), bounds)
            else:
                room *= 4
        self._idle.append(graph)
        traced = Traced(out[0][: offsets[-1]], offsets)
        return self._cost_map.priced(Routes(lengths, lambda: traced))

    @cached_property
    def _view(self) -> View:
        watch = self._cost_map.watch
        return view_within(self._network[0], self._box, watch.sees) if watch else NO_VIEW

    def _new_graph(self, field: Field, capacity: int, bounds: Floats) -> Graph:
        if capacity > _MOST_CAPACITY:
            raise OutwitError("the path search outgrew its memory limit; give it a shorter limit")
        (mesh, _, links), view = self._network, field.lattice
        spacing = _SQUARES_APART / view.per_metre if view.columns else _SPACING
        goal, bound = [math.nan] * 3, math.inf
        if self._goal is not None:
            goal, bound = self._goal.tolist(), bounds.item(0) + spacing
        aims = (*goal, _OVERSHOOT * self._max_length, bound, spacing)
        graph = new_graph(mesh, capacity + len(links.cells), aims)
        [start], [cell] = self._navigation.locate(self._start)
        boundaries = self._cost_map.areas.boundaries
        begin((mesh, links), field, graph, boundaries, int(cell), tuple(start.tolist()))
        return graph


@kernel
def _find_routes(
    network: Network,
    field: Field,
    graph: Graph,
    given: tuple[Floats, Ints, Floats, Floats, Ints],
    max_length: float,
    scratch: tuple[Floats, Floats],
    out: tuple[Floats, Ints, Floats],
) -> bool:
    """Write each target's route: one that costs less than its bound, or else its shortest.

    It is given the targets, their cells and bounds, and the shortest routes. The lengths start as
    those of the shortest. It returns False if the graph, or the room for points, is too small.
    """
    targets, cells, bounds, old_points, old_offsets = given
    (points, offsets, lengths), (bends, slopes), row = out, scratch, 0
    for route in range(len(cells)):
        first, last, target = row, (NONE, NONE), point_of(targets, route)
        offsets[route] = first
        if bounds[route]:
            last = last_bend(network, field, graph, target, cells[route], bounds[route])
        if graph.counts[OVERFLOWED]:
            return False
        if last[0] == NONE:
            for old in range(old_offsets[route], old_offsets[route + 1]):
                if row < len(points):
                    points[row, 0], points[row, 1], points[row, 2] = point_of(old_points, old)
                    row += 1
        else:
            count = gather_bends(graph, target, last, bends)
            if not count:
                return False
            count = smooth(network[0], field, bends, count, slopes)
            row, length = write_route(network[0], network[2], bends[:count], (points, first, row))
            is_too_long = length > max_length and row < len(points)
            row, lengths[route] = (first, math.inf) if is_too_long else (row, length)
        if row == len(points):
            return False
    offsets[len(cells)] = row
    return True
