"""The snapshot that cover components read, and the questions that several of them share."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any, cast

import attrs
import numpy as np
from numpy.typing import ArrayLike

from outwit import Context, GameDataError, InputError, quote, unknown
from outwit.core.saving.forms import saved
from outwit.plugins.agents.actor import Actor, body_heights
from outwit.plugins.agents.costs import KnownThreats, cost_map_of, minds_threats
from outwit.plugins.agents.markers import Surroundings
from outwit.plugins.agents.perception import Senses, Whereabouts
from outwit.plugins.agents.perception.trails import combined
from outwit.plugins.agents.scene import Services
from outwit.plugins.agents.subjects import BUILT_IN, Subject
from outwit.plugins.cover.query import detours, facts, firing, hazards, peeking, pursuit
from outwit.plugins.cover.query.allies import NO_ALLY_SPOTS, AllySpots
from outwit.plugins.cover.query.candidates import Candidates, as_given, cells_of
from outwit.plugins.cover.query.clearance import clearance
from outwit.plugins.cover.query.exposure import exposure
from outwit.plugins.cover.query.knowledge import Knowledge, SquadView, navigation_for
from outwit.plugins.cover.query.settings import CoverSettings, Stance, costs_in_force, longest_route
from outwit.plugins.space.geometry.caching import cached_property
from outwit.plugins.space.geometry.points import (
    Bools,
    Floats,
    as_floats,
    as_number,
    as_points,
    read_only,
)
from outwit.plugins.space.geometry.tolerances import ON, WELD
from outwit.plugins.space.kernels import brief
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.navigation import Navigation, Path, Router, Routes, located
from outwit.plugins.space.navigation.costs import CheapestRouter, CostMap
from outwit.plugins.space.sight import Hits, Sight
from outwit.plugins.space.sight.adapters import hazy, masked
from outwit.plugins.space.sight.service import as_segments

# Each search that a context keeps holds memory in proportion to the level.
_MOST_SEARCHES = 32
# The routes of this many batches are kept, which is enough to hold the winner's.
_MOST_BATCHES = 4
_FEWEST_CANDIDATES = 16
# How far from a subject that cannot be stood on, such as a crate, the agent may stand, in metres.
_BESIDE = 2.0


@saved()
@attrs.frozen(kw_only=True, eq=False, slots=False)
class CoverContext(Context):
    """One agent's view of the world at one moment. `TacticalAgent.context()` makes one.

    Any number of runs may share it, on any threads. The arrays that they share are read-only.

    Attributes:
        agent: A copy of the actor who decides.
        allies: Copies of those on its side, its squad among them.
        world: The world's markers and light.
        squad: Its place in its squad, if it has one.
        held_spot: The (x, y, z) of the spot that it is in or on its way to, if any.
        time_in_cover: The seconds that it has been there.
        position_history: (n, 3): the last few spots that it reached.
        area: The centre and the radius that the search must keep within, if any.
        start: The walkable (x, y, z) that its routes start from.
        sight: Line of sight through the level, under the `occluder_mask`.
        navigation: Paths for its radius, under the `navmesh_area_mask`.
    """

    settings: CoverSettings
    agent: Actor
    allies: tuple[Actor, ...]
    world: Surroundings
    squad: SquadView | None
    held_spot: Floats | None
    time_in_cover: float
    position_history: Floats
    area: tuple[Floats, float] | None
    _knowledge: Knowledge
    _services: Services
    _footing: Floats
    _costs: dict[str, float] = attrs.field(factory=dict)
    _ally_spots: AllySpots = NO_ALLY_SPOTS
    _named: Mapping[str, Subject] = attrs.field(factory=dict)
    start: Floats = attrs.field(init=False)
    sight: Sight = attrs.field(init=False)
    navigation: Navigation = attrs.field(init=False)
    _new_router: located.RouterFactory = attrs.field(init=False, repr=False)
    _memo: dict[Any, Any] = attrs.field(init=False, factory=dict, repr=False)
    # For a view that `about` or `around` made: the context that has the agent's routes.
    _whole: CoverContext | None = attrs.field(init=False, default=None, repr=False)

    def __attrs_post_init__(self) -> None:
        mask = self.settings.navmesh_area_mask
        navigation, start, router = navigation_for(
            self._services, self.agent, self._footing, mask, self.world
        )
        sight = masked(self._services.sight, self.settings.occluder_mask)
        if self.settings.occluder_mask is not None:
            sight.clear([], [])  # An unknown layer is the pipeline's fault, not a component's.
        start = read_only(start.copy())
        vars(self).update(start=start, sight=sight, navigation=navigation, _new_router=router)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_memo": {}}

    @property
    def level(self) -> Level:
        """The level."""
        return self.world.level

    # Who it is up against.

    @cached_property
    def threats(self) -> tuple[Actor, ...]:
        """Copies of those that it hides from: where they are, or by a setting where last seen."""
        if self.settings.knowledge == "true_position":
            return self._knowledge.threats
        return self._knowledge.as_last_seen(self.sight_through_smoke)

    @cached_property
    def target(self) -> Actor | None:
        """The nearest threat in sight; else the last that it saw, as it was; else the nearest."""
        return self._knowledge.target(self.sight_through_smoke, self.agent, self.threats)

    @cached_property
    def threat_positions(self) -> Floats:
        """(threats, 3): their feet."""
        return _rows([threat.position for threat in self.threats])

    @cached_property
    def threat_eyes(self) -> Floats:
        """(threats, 3): their eyes."""
        feet = zip(self.threat_positions.tolist(), self.threats, strict=True)
        return _rows([(x, y, z + each.eye_height) for (x, y, z), each in feet])

    @cached_property
    def ally_positions(self) -> Floats:
        """(allies, 3): their feet."""
        return _rows([ally.position for ally in self.allies])

    @cached_property
    def ally_posts(self) -> Floats:
        """(allies, 3): the spot that each is in or on its way to, or else its feet."""
        return _rows(self._ally_spots.posts(self.allies))

    @cached_property
    def threats_in_sight(self) -> tuple[Actor, ...]:
        """The threats that the agent has a line to now; with senses, those that it sees."""
        return self._knowledge.visible(self.sight_through_smoke)

    @property
    def senses(self) -> Senses | None:
        """The agent's senses. If it has any, `threats` are only what it believes."""
        return self._knowledge.senses

    def whereabouts(self, ahead: float = 0.0) -> Whereabouts:
        """Where the threats may be, now or some seconds ahead. Each has an equal share.

        For an agent with no senses, that is just `threat_positions`.
        """
        if self.senses is None:
            count = len(self.threats)
            return Whereabouts(self.threat_positions, np.full(count, 1 / max(count, 1)))
        if (key := f"whereabouts {as_number(ahead, 'ahead', 0)}") not in self._memo:
            self._memo[key] = combined(self._knowledge.forecasts, ahead)
        return cast("Whereabouts", self._memo[key])

    # Subjects and facts.

    def known_subjects(self) -> Mapping[str, Subject]:
        whole = self._whole or self
        return facts.Lazy((*BUILT_IN, *whole._named, *whole.world.subject_names), whole.subject)

    def known_facts(self) -> Mapping[str, Any]:
        return facts.facts_of(self)

    def subject(self, name: str) -> Subject:
        """The actors and places of this name, which may be none. An unknown name is refused."""
        whole = self._whole or self
        if (found := whole._memo.get(key := f"subject {name}")) is None:
            found = whole._memo[key] = whole._gather(name)
        return cast("Subject", found)

    def about(
        self, *, threats: str = "threats", target: str = "target", allies: str = "allies"
    ) -> CoverContext:
        """A view in which subjects stand for the threats, the target or the allies.

        The agent's routes stay as they are. Of a subject, the target is the nearest in sight.
        """
        if (threats, target, allies) == ("threats", "target", "allies"):
            return self
        if (view := self._memo.get(key := f"about {threats, target, allies}")) is None:
            changes: dict[str, Any] = {"threats": self.threats}
            if threats != "threats":
                known = self._knowledge.of(tuple(self.subject(threats)))
                changes = {"threats": known.threats, "_knowledge": known}
            if target != "target":
                known = self._knowledge.of(tuple(self.subject(target)))
                changes["target"] = known.target(
                    self.sight_through_smoke, self.agent, known.threats
                )
            if allies != "allies":
                side = tuple(self.subject(allies))
                changes |= {"allies": side, "_ally_spots": self._ally_spots.of(side, self.allies)}
            view = self._memo[key] = self._view(changes)
        return cast("CoverContext", view)

    def around(self, subject: str, radius: float | None = None) -> list[CoverContext]:
        """A view for each member of a subject, whose `centre` is there.

        They share `candidate_count`, down to 16 each. `radius` replaces their `search_radius`.
        """
        if subject == "agent":
            return [self if radius is None else self._view({"area": (self.centre, radius)})]
        places, _ = self.places_of(self.subject(subject))
        radius, count = radius or self.settings.effective_radius, self.candidate_count
        count = max(count // max(len(places), 1), min(count, _FEWEST_CANDIDATES))
        return [self._view({"area": (at, radius), "candidate_count": count}) for at in places]

    def places_of(self, subject: Subject) -> tuple[Floats, Bools]:
        """Where the agent could stand at each member, or within 2 m; and for which it can."""
        if (found := self._memo.get(subject)) is None:
            places, found = self.navigation.snap(subject.positions)
            if False in found.tolist():
                beside = self.navigation.nearest(places[~found], _BESIDE, self.level.headroom)
                places[~found], found[~found] = beside
            found = self._memo[subject] = read_only(places), read_only(found)
        return cast("tuple[Floats, Bools]", found)

    def _gather(self, name: str) -> Subject:
        world, own = self.world, self._named.get(name)
        if name == "leader":
            return own or Subject([self.squad.leader] if self.squad else [])
        if name in BUILT_IN:
            members = getattr(self, name)
            return Subject(members if isinstance(members, tuple) else filter(None, [members]))
        if name in world.subject_names:
            groups = (world.landmarks, world.zones, world.areas)
            parts = list(filter(None, (own, *(each.subjects.get(name) for each in groups))))
            return parts[0] if len(parts) == 1 else Subject(itertools.chain(*parts))
        if own is None:
            raise GameDataError(unknown("subject", name, self.known_subjects()))
        return own

    def _view(self, changes: dict[str, Any]) -> CoverContext:
        view, state = object.__new__(type(self)), vars(self)
        fields = {field.name: state[field.name] for field in attrs.fields(type(self))}
        vars(view).update(fields, **changes, _memo={}, _whole=self._whole or self)
        return view

    # Where to look.

    @property
    def exits(self) -> Floats:
        """(n, 3): places just outside the hazards, if the agent is in one and avoids them."""
        if not (self.world.hazards and self.settings.avoid_hazards):
            return np.empty((0, 3))
        spheres = hazards.spheres_of(self.world.hazards)
        return hazards.exits(self.navigation, self.start, self.agent.radius, spheres)

    def is_vacant(self, points: Floats) -> Bools:
        """Which of (n, 3) points may be a spot: no hazard is there, and no ally holds it."""
        is_vacant = np.ones(len(points), np.bool_)
        for passes in _vacancies(self, points).values():
            is_vacant &= passes
        return is_vacant

    @property
    def centre(self) -> Floats:
        """What providers search around: the agent, or the centre of the area."""
        return self.start if self.area is None else self.area[0]

    @property
    def search_radius(self) -> float:
        """How far from `centre` providers look."""
        return self.settings.effective_radius if self.area is None else self.area[1]

    @cached_property
    def max_route(self) -> float:
        """The longest route that the settings allow, plus the way to any area or `destinations`."""
        if self._whole is not None:
            return self._whole.max_route
        longest = longest_route(self.settings)
        extra = 0.0 if self.area is None else math.dist(self.start, self.area[0])
        for name in self.settings.destinations:
            # An unknown one is refused by the provider that has it, unless its `when` fails.
            if name in self.known_subjects():
                extra = max(extra, self._way_to(self.subject(name)))
        return longest + extra

    def _way_to(self, subject: Subject) -> float:
        """Twice the line to the farthest member, or the route to the nearest if that is more."""
        places, is_walkable = self.places_of(subject)
        if not len(places := places[is_walkable]):
            return 0.0
        lines = np.linalg.norm(places - self.start, axis=1)
        nearest = places[lines.argmin()]
        way = self.navigation.path(self.start, nearest)
        return max(2 * float(lines.max()), way.length if way else 0.0)

    @cached_property
    def candidate_count(self) -> int:
        """`candidates_per_provider`, at the level of detail for the nearest threat."""
        count, tiers = self.settings.candidates_per_provider, self.settings.levels_of_detail
        if tiers:
            gap = nearest_distances(self.start[None], self.threat_positions)[0]
            for tier in sorted(tiers, key=lambda tier: tier.beyond):
                count = tier.candidates_per_provider if gap >= tier.beyond else count
        return count

    @cached_property
    def cover_nodes(self) -> Candidates:
        """The walkable cover nodes within `max_route`, with their directions as normals."""
        if not (nodes := self.world.cover_nodes):
            return Candidates(_rows([]), _rows([]))
        offsets = nodes.positions - self.start
        near = np.hypot(offsets[:, 0], offsets[:, 1]) <= self.max_route
        positions, walkable = self.navigation.snap(nodes.positions[near])
        return Candidates(
            read_only(positions[walkable]), read_only(nodes.directions[near][walkable])
        )

    def walkable(self, points: ArrayLike, reach: float) -> Candidates:
        """The walkable place nearest each point, if in reach and the search radius, once each."""
        circle = (self.centre.item(0), self.centre.item(1), self.search_radius + 1e-9)
        grounded = self.level.ground(points)
        found, cells = located.distinct_nearest(self.navigation, grounded, reach, circle)
        return Candidates(found, np.zeros(found.shape), True, cells)

    # What can be seen.

    @cached_property
    def sight_through_smoke(self) -> Sight:
        """`sight`, with lines through the world's smoke and foliage blocked too."""
        return hazy(self.sight, self.world.concealment)

    def heights(self, stance: Stance | None = None) -> tuple[float, float]:
        """The agent's head and centre above its feet, by default in the pipeline's stance."""
        return body_heights(self.agent, stance or self.settings.stance)

    def in_view(self, points: ArrayLike, heights: Sequence[float] | None = None) -> Bools:
        """Whether any threat has a line to the agent at each point, whichever way it faces.

        The lines go to `heights` above each (x, y, z); by default the head and the centre.
        """
        lifts = self.heights() if heights is None or not len(heights) else heights
        return self.sight_through_smoke.seen(self.threat_eyes, points, lifts)

    def peeks(self, points: Floats, heads: Floats | float | None = None) -> tuple[Floats, Bools]:
        """Leaning left, leaning right and standing up at each point, with the head at `heads`.

        Returns where the feet would be, (3, n, 3), and whether it would see the target, (3, n).
        """
        return peeking.peeks(
            points,
            self.heights()[0] if heads is None else heads,
            target=self.target,
            lean=self.settings.lean_distance * (-1.0 if self.level.frame.y_down else 1.0),
            standing=self.agent.eye_height,
            sight=self.sight,
            sight_through_smoke=self.sight_through_smoke,
        )

    def can_hit(
        self, origins: ArrayLike, targets: ArrayLike, *, allies: firing.Allies = "now"
    ) -> Bools:
        """Whether each line of fire is clear of all that stops bullets, and of allies' bodies.

        Allies count where they are "now", at their "posts" (`ally_posts`), or "none" of them does.
        """
        posts = list(self.ally_posts) if allies == "posts" else None
        bodies = firing.bodies_of(() if allies == "none" else self.allies, posts)
        return firing.clear_shots(level_sight(self), bodies, *as_segments(origins, targets))

    def firing_lines(
        self, points: Floats, stance: Stance | None = None, *, allies: firing.Allies = "posts"
    ) -> tuple[Floats, Bools]:
        """Leaning left, leaning right and standing up at each point, in the stance that it needs.

        Returns where the eyes would be, (3, n, 3), and whether the agent would both see the target
        and have a line of fire to it, (3, n).
        """
        heads = np.full(len(points), self.heights(stance or "standing")[0])
        if stance is None and self.settings.stance == "crouching":
            rows = np.flatnonzero(self.in_view(points, self.heights("standing")))
            heads[rows[~self.in_view(points[rows])]] = self.heights()[0]
        eyes, works = self.peeks(points, heads)
        eyes[:2, :, 2] += heads
        eyes[2, :, 2] += self.agent.eye_height
        if self.target is not None:
            aim = self.target.position + (0.0, 0.0, self.target.eye_height)
            works[works.copy()] = self.can_hit(eyes[works], aim, allies=allies)
        return eyes, works

    def scan(self, points: Floats, steps: Floats, blocks: str = "sight") -> Hits:
        """Rays from the height of the agent's centre at each of n points.

        `steps` is (k, 3), or (n, k, 3) to give each point its own. The hits are (n, k).
        """
        origins = (as_points(points) + (0.0, 0.0, self.heights()[1]))[:, None]
        moves = np.atleast_2d(as_floats(steps, "steps"))
        if moves.shape[-1] != 3 or moves.shape[:-2] not in ((), (1,), (len(origins),)):
            raise InputError(
                f"steps: expected the shape (k, 3) or ({len(origins)}, k, 3), got {moves.shape}"
            )
        ends = origins + moves
        starts = np.broadcast_to(origins, ends.shape)
        hits = self.sight.cast(starts.reshape(-1, 3), ends.reshape(-1, 3), blocks=blocks)
        shape = ends.shape[:2]
        normals = hits.normal.reshape(*shape, 3)
        return Hits(hits.distance.reshape(shape), normals, hits.obstacle.reshape(shape))

    # How far things are.

    def distances(self, candidates: Candidates, points: Floats) -> Floats:
        """The metres from each candidate to the nearest of (n, 3) points; infinity if n is 0."""
        return nearest_distances(candidates.positions, points)

    def routes(self, candidates: Candidates) -> Routes:
        """The way that the agent would take to each candidate, if it is within `max_route`.

        It is the cheapest under the agent's costs. All calls share one search from the agent.
        """
        if self._whole is not None:
            return self._whole.routes(candidates)
        # A provider may have edited its batch since it last asked, so the points are compared too.
        content = as_floats(candidates.positions, "positions", "points").tobytes()
        known = self._memo.get("routes", ())
        if not known or known[-1][0] is not candidates or known[-1][1] != content:
            found = (candidates, content, self._find_routes(candidates))
            known = self._memo["routes"] = (*known[1 - _MOST_BATCHES :], found)
        routes: Routes = known[-1][2]
        return routes

    def threat_route_lengths(self, threat: int, candidates: Candidates, limit: float) -> Floats:
        """How far `threats[threat]`, were it the agent's size, has to walk to each candidate.

        It is infinity beyond `limit`, and the straight line for a threat that is off the floor.
        """
        feet, limit = self.threat_positions[threat], as_number(limit, "limit", 0, math.inf)
        if not len(candidates):
            return np.empty(0)
        router = self._memo.get(key := f"threat {threat} within {limit}")
        if router is None:
            navigation = self._services.navigation(self.agent, self.level)
            [start], [is_walkable] = navigation.snap(feet)
            if not is_walkable:
                return self.distances(candidates, feet[None])
            router = navigation.router(start, limit)
            if len(self._memo) < _MOST_SEARCHES:
                self._memo[key] = router
        return np.array(router.to(candidates.positions).lengths)

    def pursuit(self, times: Floats) -> tuple[Floats, Bools]:
        """Where each threat's eyes will be in so many seconds, (threats, k, 3), and which watch.

        Each closes in as fast as it is; one that also sees the agent runs to where that now is.
        """
        times = as_floats(times, "times")
        if times.ndim != 1 or not math.isfinite(sum(seconds := times.tolist())):
            raise InputError(f"times: expected a list of finite numbers, got {quote(times)}")
        if (found := self._memo.get(key := f"pursuit {seconds}")) is None:
            threats, eyes = self.threats, self.threat_eyes
            head = self.start + (0.0, 0.0, self.heights()[0])
            is_watching = pursuit.watching(threats, eyes, head, self.sight_through_smoke)
            future = pursuit.future_eyes(threats, eyes, is_watching, self._router(), times)
            found = self._memo[key] = read_only(future), read_only(is_watching)
        return cast("tuple[Floats, Bools]", found)

    def exposure(self, routes: Routes, spacing: float) -> Floats:
        """The share of each route's length that is in view, sampled at most `spacing` apart.

        A route of no length is as exposed as its point, and a missing one is 0.
        """
        return exposure(routes, spacing, self.sight_through_smoke, self.threat_eyes, self.heights())

    def _find_routes(self, candidates: Candidates) -> Routes:
        router = self._router()
        if cells := cells_of(candidates, self.navigation):
            found = located.routes_to(router, cells)
        else:
            found = router.to(as_given(candidates))
        if (cost_map := self._cost_map) is not None:
            if (cheapest := self._memo.get("cheapest")) is None:
                cheapest = self._memo["cheapest"] = CheapestRouter(
                    self.navigation, cost_map, router, self.start, self.max_route, self._reach
                )
            router, found = cheapest, cheapest.improve(found, as_given(candidates))
        if self.settings.routing == "detour":
            targets = self.level.ground(as_given(candidates))
            return detours.with_detours(self, router, targets, found, cost_map)
        return found

    def clearance(self, routes: Routes, distance: float, places: ArrayLike | None = None) -> Floats:
        """Each route's nearest approach to a threat, or to `places`, as a share of `distance`.

        It is at most 1. For one that is already nearer, it is a share of the present distance.
        """
        points = self.threat_positions if places is None else as_points(places, "places")
        return clearance(routes, points, as_number(distance, "distance", 0))

    @cached_property
    def _cost_map(self) -> CostMap | None:
        costs, threats = costs_in_force(self.settings, self._costs), None
        if minds_threats(costs):
            reach, heights = self.settings.near_threat_distance, self.heights("standing")
            threats = KnownThreats(
                self.threat_positions, self.threat_eyes, reach, self.sight_through_smoke, heights
            ).nearest(self.start)
        return cost_map_of(costs, self.world, self.agent.height or self.level.headroom, threats)

    @property
    def _reach(self) -> float:
        """How far from the agent most candidates are."""
        return float(self.search_radius + self.max_route - longest_route(self.settings))

    def _router(self) -> Router:
        """The one search for the shortest routes from the agent."""
        if self._whole is not None:
            return self._whole._router()
        if (router := self._memo.get("router")) is None:
            router = self._memo["router"] = self._new_router(float(self.max_route), self._reach)
        return cast("Router", router)


def _rows(points: list[Any]) -> Floats:
    return read_only(np.array(points) if points else np.empty((0, 3)))


def nearest_distances(points: Floats, others: Floats) -> Floats:
    """The distance from each point to the nearest of the others."""
    points = as_points(points, "positions")
    nearest = np.empty(len(points))
    _nearest_distances(points, as_points(others), nearest)
    return nearest


@brief
def _nearest_distances(points: Floats, others: Floats, nearest: Floats) -> None:
    for row in range(len(points)):
        least = math.inf
        for other in range(len(others)):
            dx, dy = others[other, 0] - points[row, 0], others[other, 1] - points[row, 1]
            least = min(least, dx * dx + dy * dy + (others[other, 2] - points[row, 2]) ** 2)
        nearest[row] = math.sqrt(least)


def paths_to(context: CoverContext, positions: Floats) -> list[Path | None]:
    """The route to each of some candidates. A lone winner's was most likely traced to score it."""
    for batch, content, routes in context._memo.get("routes", ()) if len(positions) == 1 else ():
        row, rest = divmod(content.find(positions.tobytes()), positions.nbytes)
        if not rest and cells_of(batch, context.navigation):
            return [routes.path(row)]
    routes = context.routes(Candidates(positions, positions))
    return [routes.path(row) for row in range(len(positions))]


def own_filters(context: CoverContext, candidates: Candidates) -> dict[str, Bools]:
    """What every choice must pass, besides having a route."""
    filters, services = _vacancies(context, candidates.positions), context._services
    if context.area is not None:
        offsets = candidates.positions - context.centre
        filters["area"] = np.hypot(offsets[:, 0], offsets[:, 1]) <= context.search_radius + ON
    if services.doors and services.waypoints is None:
        standing = context.level.navigation(context.agent.radius, context.agent.height)
        filters["in a shut door"] = standing.nearest(candidates.positions, WELD, WELD)[1]
    return filters


def _vacancies(context: CoverContext, points: Floats) -> dict[str, Bools]:
    filters = {}
    if context.settings.avoid_hazards and context.world.hazards:
        spheres = hazards.spheres_of(context.world.hazards)
        filters["in a hazard"] = ~hazards.in_spheres(points, context.agent.radius, spheres)
    if context.squad is not None:
        filters["reserved"] = context.squad.is_free(points)
    if context._ally_spots.reserved:
        filters["an ally's"] = context._ally_spots.is_free(points, context.agent.radius)
    return filters


def cost_map_in(context: CoverContext) -> CostMap | None:
    """The weights that the agent's routes are found by, if there are any."""
    return context._cost_map


def level_sight(context: CoverContext) -> Sight:
    """Rays that every layer stops. A bullet takes no notice of the `occluder_mask`."""
    return context._services.sight


def release(context: CoverContext) -> None:
    """Let go of the searches, whose memory is the size of the level, once a decision is made."""
    context._memo.clear()
