"""The path searches of one snapshot, which all of its providers and scorers share."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Protocol

from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.costs import KnownThreats, cost_map_of, depends_on_threats
from outwit.plugins.agents.markers import Surroundings
from outwit.plugins.agents.scene import Mask, Services
from outwit.plugins.agents.scheduling.meter import charged
from outwit.plugins.cover.query.candidates import Candidates, cells_of, points_of
from outwit.plugins.cover.query.routing.detours import DetourContext, with_detours
from outwit.plugins.cover.query.settings import Stance, costs_in_force, longest_route
from outwit.plugins.space.geometry.points import Floats, as_floats, read_only
from outwit.plugins.space.navigation import Path, Router, Routes, located
from outwit.plugins.space.navigation.costs import CheapestRouter, CostMap
from outwit.plugins.space.sight import Sight

# Each cached search holds memory in proportion to the level's size.
_MAX_CACHED_SEARCHES = 32
# The routes of this many batches are cached, which is enough to include the winner's.
_MAX_CACHED_BATCHES = 4


class RoutingContext(DetourContext, Protocol):
    """The members of a `CoverContext` that routes depend on."""

    @property
    def search_radius(self) -> float: ...
    @property
    def threat_positions(self) -> Floats: ...
    @property
    def threat_eyes(self) -> Floats: ...
    @property
    def sight_through_smoke(self) -> Sight: ...
    def heights(self, stance: Stance | None = None) -> tuple[float, float]: ...


class RouteFinder:
    """Finds an agent's routes, and caches the searches until `clear` is called.

    Each method is handed the context, since a reference back to it would keep searches alive.

    Attributes:
        navigation: Paths for the agent's size, which avoid the areas that its mask closes.
        start: The walkable (x, y, z) that the routes start from.
    """

    def __init__(
        self,
        services: Services,
        agent: Actor,
        feet: Floats,
        area_mask: Mask,
        world: Surroundings,
        costs: Mapping[str, float],
    ) -> None:
        self._agent, self._world, self._costs = agent, world, costs
        self.navigation = self._unmasked = services.navigation(agent, world.level)
        start, self._new_router = located.departure(self.navigation, feet, "the agent at")
        if closed := services.closed_areas(agent, feet, area_mask, world):
            self.navigation = services.navigation(agent, world.level, closed)
            start, self._new_router = located.departure(self.navigation, start, "the agent at")
        self.start = read_only(start.copy())
        self._cost_map: CostMap | None = None
        self._has_cost_map = False
        self.clear()

    def __getstate__(self) -> dict[str, Any]:
        empty = {"_shortest": None, "_cheapest": None, "_batches": ()}
        return vars(self) | empty | {"_threat_routers": {}}

    def clear(self) -> None:
        """Free the cached searches and routes."""
        self._shortest: Router | None = None
        self._cheapest: CheapestRouter | None = None
        self._threat_routers: dict[tuple[float, ...], Router] = {}
        self._batches: tuple[tuple[Candidates, bytes, Routes], ...] = ()

    def routes(self, context: RoutingContext, candidates: Candidates) -> Routes:
        """The route that the agent would take to each candidate."""
        # A provider may have edited its batch since it last asked, so the points are compared too.
        points = as_floats(candidates.positions, "positions", "points").tobytes()
        batches = self._batches
        if not batches or batches[-1][0] is not candidates or batches[-1][1] != points:
            newest = (candidates, points, self._search(context, candidates))
            batches = self._batches = (*batches[1 - _MAX_CACHED_BATCHES :], newest)
        return batches[-1][2]

    def cached_path(self, position: Floats) -> Path | None:
        """The route to a position, if that position was in a recent batch and has a route."""
        for batch, points, routes in self._batches:
            row, misalignment = divmod(points.find(position.tobytes()), position.nbytes)
            if not misalignment and cells_of(batch, self.navigation):
                return routes.path(row)
        return None

    def shortest_router(self, context: RoutingContext) -> Router:
        """The one search for the shortest routes from the agent."""
        if (router := self._shortest) is None:
            router = self._shortest = self._new_router(float(context.max_route), _reach(context))
        return router

    def threat_router(self, feet: Floats, limit: float) -> Router | None:
        """A search from a threat, at the agent's size; None if the threat is off the floor."""
        if (router := self._threat_routers.get(key := (*feet.tolist(), limit))) is None:
            [start], [is_walkable] = self._unmasked.snap(feet)
            if not is_walkable:
                return None
            router = self._unmasked.router(start, limit)
            if len(self._threat_routers) < _MAX_CACHED_SEARCHES:
                self._threat_routers[key] = router
        return router

    def cost_map(self, context: RoutingContext) -> CostMap | None:
        """What a metre costs the agent in each place; None if it costs the same everywhere."""
        if not self._has_cost_map:
            costs, threats = costs_in_force(context.settings, self._costs), None
            if depends_on_threats(costs):
                threats = KnownThreats(
                    context.threat_positions,
                    context.threat_eyes,
                    context.settings.near_threat_distance,
                    context.sight_through_smoke,
                    context.heights("standing"),
                )
            height = self._agent.height or self._world.level.headroom
            self._cost_map = cost_map_of(costs, self._world, height, threats)
            self._has_cost_map = True
        return self._cost_map

    def _search(self, context: RoutingContext, candidates: Candidates) -> Routes:
        router, cells = self.shortest_router(context), cells_of(candidates, self.navigation)
        if (cost_map := self.cost_map(context)) is None:
            routes = located.routes_to(router, cells) if cells else router.to(points_of(candidates))
            charged(routes)
        else:
            if (cheapest := self._cheapest) is None:
                limits = context.max_route, _reach(context)
                cheapest = CheapestRouter(self.navigation, cost_map, router, self.start, *limits)
                self._cheapest = cheapest
            router, routes = cheapest, cheapest.to(points_of(candidates), cells)
            charged(routes, cheapest.effort)
        if context.settings.routing == "detour":
            targets = self._world.level.ground(points_of(candidates))
            return with_detours(context, router, targets, routes, cost_map)
        return routes


def _reach(context: RoutingContext) -> float:
    """The distance from the agent within which most candidates lie."""
    return float(context.search_radius + context.max_route - longest_route(context.settings))
