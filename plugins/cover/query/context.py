"""The snapshot that cover components read, and the questions that several of them share."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, cast

import attrs
import numpy as np
from numpy.typing import ArrayLike

from outwit import Context, InputError, quote
from outwit.core.saving.forms import saved
from outwit.plugins.agents.actor import Actor, body_heights
from outwit.plugins.agents.markers import Surroundings
from outwit.plugins.agents.perception import Senses, Whereabouts
from outwit.plugins.agents.perception.trails import combined
from outwit.plugins.agents.scene import Services
from outwit.plugins.agents.subjects import Subject
from outwit.plugins.cover.query import facts, firing, hazards, peeking
from outwit.plugins.cover.query.allies import NO_ALLY_SPOTS, AllySpots
from outwit.plugins.cover.query.candidates import Candidates
from outwit.plugins.cover.query.knowledge import Knowledge, SquadView
from outwit.plugins.cover.query.occupancy import Occupancy
from outwit.plugins.cover.query.patterns import nearest_distances
from outwit.plugins.cover.query.routing import pursuit
from outwit.plugins.cover.query.routing.clearance import clearance
from outwit.plugins.cover.query.routing.exposure import exposure
from outwit.plugins.cover.query.routing.finder import RouteFinder
from outwit.plugins.cover.query.settings import CoverSettings, Stance, longest_route
from outwit.plugins.cover.query.subjects import SubjectLookup
from outwit.plugins.space.geometry.caching import cached_property
from outwit.plugins.space.geometry.points import (
    Bools,
    Floats,
    as_floats,
    as_number,
    as_points,
    read_only,
)
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.navigation import Navigation, Routes, located
from outwit.plugins.space.sight import Hits, Sight
from outwit.plugins.space.sight.adapters import hazy, masked
from outwit.plugins.space.sight.service import as_segments

# `around` gives no view fewer candidates than this.
_MIN_CANDIDATES = 16


@attrs.define(eq=False)
class ContextInternals:
    """The parts behind a `CoverContext`, which are open to outwit's own code.

    A view that `about` or `around` makes shares them with its root, apart from the `cache`.

    Attributes:
        root: For a view, the context that the agent took; otherwise None.
        cache: The answers that depend on which threats this context or view has.
    """

    services: Services
    routing: RouteFinder
    subjects: SubjectLookup
    occupancy: Occupancy
    root: CoverContext | None = None
    cache: dict[str, Any] = attrs.field(factory=dict)

    def without_cache(self, root: CoverContext | None) -> ContextInternals:
        """A copy that has this root and an empty cache."""
        return ContextInternals(self.services, self.routing, self.subjects, self.occupancy, root)

    def release(self) -> None:
        """Free the path searches once a decision is made, since each is as large as the level."""
        self.routing.clear()
        self.cache.clear()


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
    _internals: ContextInternals = attrs.field(init=False, repr=False)

    def __attrs_post_init__(self) -> None:
        settings, services, agent, world = self.settings, self._services, self.agent, self.world
        area_mask = settings.navmesh_area_mask
        routing = RouteFinder(services, agent, self._footing, area_mask, world, self._costs)
        sight = masked(services.sight, settings.occluder_mask)
        if settings.occluder_mask is not None:
            sight.clear([], [])  # Refuse an unknown layer now, so that no component is blamed.
        avoided = world.hazards if settings.avoid_hazards else None
        occupancy = Occupancy(agent.radius, avoided, self.squad, self._ally_spots)
        subjects = SubjectLookup(self._named, world)
        internals = ContextInternals(services, routing, subjects, occupancy)
        vars(self).update(
            start=routing.start, sight=sight, navigation=routing.navigation, _internals=internals
        )

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_internals": self._internals.without_cache(self._internals.root)}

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
        if (key := f"whereabouts {as_number(ahead, 'ahead', 0)}") not in self._internals.cache:
            self._internals.cache[key] = combined(self._knowledge.forecasts, ahead)
        return cast("Whereabouts", self._internals.cache[key])

    # Subjects and facts.

    def known_subjects(self) -> Mapping[str, Subject]:
        return facts.LazyMapping(self._internals.subjects.names, self.subject)

    def known_facts(self) -> Mapping[str, Any]:
        return facts.facts_of(self)

    def subject(self, name: str) -> Subject:
        """The actors and places of this name, which may be none. An unknown name is refused."""
        return self._internals.subjects.find(self._internals.root or self, name)

    def about(
        self, *, threats: str = "threats", target: str = "target", allies: str = "allies"
    ) -> CoverContext:
        """A view in which subjects stand for the threats, the target or the allies.

        The agent's routes stay as they are. Of a subject, the target is the nearest in sight.
        """
        if (threats, target, allies) == ("threats", "target", "allies"):
            return self
        if (view := self._internals.cache.get(key := f"about {threats, target, allies}")) is None:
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
            view = self._internals.cache[key] = self._view(changes)
        return cast("CoverContext", view)

    def around(self, subject: str, radius: float | None = None) -> list[CoverContext]:
        """A view for each member of a subject, whose `centre` is there.

        They share `candidate_count`, down to 16 each. `radius` replaces their `search_radius`.
        """
        if subject == "agent":
            return [self if radius is None else self._view({"area": (self.centre, radius)})]
        places, _ = self.places_of(self.subject(subject))
        radius, count = radius or self.settings.effective_radius, self.candidate_count
        count = max(count // max(len(places), 1), min(count, _MIN_CANDIDATES))
        return [self._view({"area": (at, radius), "candidate_count": count}) for at in places]

    def places_of(self, subject: Subject) -> tuple[Floats, Bools]:
        """Where the agent could stand at each member, or within 2 m; and for which it can."""
        return self._internals.subjects.places(subject, self.navigation)

    def _view(self, changes: dict[str, Any]) -> CoverContext:
        view, state = object.__new__(type(self)), vars(self)
        fields = {field.name: state[field.name] for field in attrs.fields(type(self))}
        internals = self._internals.without_cache(self._internals.root or self)
        vars(view).update(fields, **changes, _internals=internals)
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
        for passes in self._internals.occupancy.filters(points).values():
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
        if (root := self._internals.root) is not None:
            return root.max_route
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
        return firing.clear_shots(self._services.sight, bodies, *as_segments(origins, targets))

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
        return self._internals.routing.routes(self._internals.root or self, candidates)

    def threat_route_lengths(self, threat: int, candidates: Candidates, limit: float) -> Floats:
        """How far `threats[threat]`, were it the agent's size, has to walk to each candidate.

        It is infinity beyond `limit`, and the straight line for a threat that is off the floor.
        """
        feet, limit = self.threat_positions[threat], as_number(limit, "limit", 0, math.inf)
        if not len(candidates):
            return np.empty(0)
        if (router := self._internals.routing.threat_router(feet, limit)) is None:
            return self.distances(candidates, feet[None])
        return np.array(router.to(candidates.positions).lengths)

    def pursuit(self, times: Floats) -> tuple[Floats, Bools]:
        """Where each threat's eyes will be in so many seconds, (threats, k, 3), and which watch.

        Each closes in as fast as it is; one that also sees the agent runs to where that now is.
        """
        times = as_floats(times, "times")
        if times.ndim != 1 or not math.isfinite(sum(seconds := times.tolist())):
            raise InputError(f"times: expected a list of finite numbers, got {quote(times)}")
        if (found := self._internals.cache.get(key := f"pursuit {seconds}")) is None:
            threats, eyes = self.threats, self.threat_eyes
            head = self.start + (0.0, 0.0, self.heights()[0])
            is_watching = pursuit.watching(threats, eyes, head, self.sight_through_smoke)
            router = self._internals.routing.shortest_router(self._internals.root or self)
            future = pursuit.future_eyes(threats, eyes, is_watching, router, times)
            found = self._internals.cache[key] = read_only(future), read_only(is_watching)
        return cast("tuple[Floats, Bools]", found)

    def exposure(self, routes: Routes, spacing: float) -> Floats:
        """The share of each route's length that is in view, sampled at most `spacing` apart.

        A route of no length is as exposed as its point, and a missing one is 0.
        """
        return exposure(routes, spacing, self.sight_through_smoke, self.threat_eyes, self.heights())

    def clearance(self, routes: Routes, distance: float, places: ArrayLike | None = None) -> Floats:
        """Each route's nearest approach to a threat, or to `places`, as a share of `distance`.

        It is at most 1. For one that is already nearer, it is a share of the present distance.
        """
        points = self.threat_positions if places is None else as_points(places, "places")
        return clearance(routes, points, as_number(distance, "distance", 0))


def _rows(points: list[Any]) -> Floats:
    return read_only(np.array(points) if points else np.empty((0, 3)))


def internals_of(context: CoverContext) -> ContextInternals:
    """The searches, services and caches behind a context."""
    return context._internals
