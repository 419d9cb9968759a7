"""The snapshot of the world that cover providers and scorers read, and its shared queries."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, cast

import attrs
import numpy as np
from numpy.typing import ArrayLike

from outwit import Context, InputError, quote
from outwit.plugins.agents.actor import Actor, body_heights
from outwit.plugins.agents.hazards import HazardField
from outwit.plugins.agents.markers import Surroundings
from outwit.plugins.agents.perception import Senses, Whereabouts
from outwit.plugins.agents.perception.tracking import SPREAD_WORK, combined_whereabouts
from outwit.plugins.agents.scene import Services
from outwit.plugins.agents.scheduling.meter import MeteredSight, charge, charged
from outwit.plugins.agents.subjects import Subject
from outwit.plugins.cover.query import danger, facts, firing, hazards, peeking
from outwit.plugins.cover.query.allies import NO_ALLY_SPOTS, AllySpots
from outwit.plugins.cover.query.candidates import Candidates
from outwit.plugins.cover.query.formations import OpenGround
from outwit.plugins.cover.query.geometry import nearest_distances
from outwit.plugins.cover.query.knowledge import Knowledge, SquadView
from outwit.plugins.cover.query.occupancy import Occupancy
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
_TRUE = np.ones(1, np.bool_)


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
    cache: dict[tuple[Any, ...], Any] = attrs.field(factory=dict)

    def without_cache(self, root: CoverContext | None) -> ContextInternals:
        """A copy that has this root and an empty cache."""
        return ContextInternals(self.services, self.routing, self.subjects, self.occupancy, root)

    def release(self) -> None:
        """Free the path searches once a decision is made, since each is as large as the level."""
        self.routing.clear()
        self.cache.clear()


@attrs.frozen(kw_only=True, eq=False, slots=False)
class CoverContext(Context):
    """A snapshot of the world as one agent knows it. `TacticalAgent.context()` makes one.

    Any number of runs may share a context, on any threads. Its arrays are read-only.

    Attributes:
        agent: A copy of the actor who is deciding.
        allies: Copies of the actors on the agent's side, squad mates included.
        world: The world's markers and light.
        squad: The agent's place in its squad, or None if it has no squad.
        held_spot: The (x, y, z) of the spot that the agent is in or is heading for, or None.
        time_in_cover: The seconds that the agent has been in that spot.
        position_history: (n, 3): the last few spots that the agent reached.
        area: The centre and radius of the circle that the search is confined to, or None.
        start: The walkable (x, y, z) that the agent's routes start from.
        sight: Line of sight through the level, blocked only by the layers in `occluder_mask`.
        navigation: Paths for the agent's radius, through the areas in `navmesh_area_mask`.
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
    _perceived: Mapping[str, Any] = attrs.field(factory=dict)
    start: Floats = attrs.field(init=False)
    sight: Sight = attrs.field(init=False)
    navigation: Navigation = attrs.field(init=False)
    _internals: ContextInternals = attrs.field(init=False, repr=False)

    def __attrs_post_init__(self) -> None:
        settings, services, agent, world = self.settings, self._services, self.agent, self.world
        area_mask = settings.navmesh_area_mask
        routing = RouteFinder(services, agent, self._footing, area_mask, world, self._costs)
        sight = MeteredSight(masked(services.sight, settings.occluder_mask))
        if settings.occluder_mask is not None:
            sight.clear([], [])  # Refuse an unknown layer now, so that no component is blamed.
        avoided = HazardField.of(world) if world.hazards and settings.avoid_hazards else None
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
        """The level as it was when the snapshot was taken."""
        return self.world.level

    # Threats and allies.

    @cached_property
    def threats(self) -> tuple[Actor, ...]:
        """Copies of the threats, at their true or last seen positions as `knowledge` says."""
        if self.settings.knowledge == "true_position":
            return self._knowledge.threats
        return self._knowledge.as_last_seen(self.sight_through_smoke)

    @cached_property
    def target(self) -> Actor | None:
        """A copy of the agent's `target`, if it has a weapon or the game has a say in its target.

        Otherwise the nearest of `threats_in_line`; else the last seen, as it was; else the nearest.
        """
        sight, may_turn = self.sight_through_smoke, self.settings.knowledge == "true_position"
        return self._knowledge.target(sight, self.agent, self.threats, may_turn=may_turn)

    @cached_property
    def sees_target(self) -> bool:
        """Whether the target is among `threats_in_line`; or is no threat, and has a line to it."""
        if (target := self.target) is None:
            return False
        if self._knowledge.chosen != (target,) or target in self._knowledge.threats:
            return target in self.threats_in_line
        return bool(
            self._knowledge.with_threats((target,)).visible(self.sight_through_smoke, may_turn=True)
        )

    @cached_property
    def threat_positions(self) -> Floats:
        """(threats, 3): the position of each threat's feet."""
        return _as_array([threat.position for threat in self.threats])

    @cached_property
    def threat_eyes(self) -> Floats:
        """(threats, 3): the position of each threat's eyes."""
        feet = zip(self.threat_positions.tolist(), self.threats, strict=True)
        return _as_array([(x, y, z + each.eye_height) for (x, y, z), each in feet])

    @cached_property
    def threat_ages(self) -> list[float]:
        """The seconds since the agent sensed each threat. With no senses they are all 0."""
        return self._knowledge.ages(self.time) or [0.0] * len(self.threats)

    @cached_property
    def dangers(self) -> Floats:
        """(threats,): each threat's share of the danger to the agent. They add up to 1.

        A threat is more dangerous if it is near, was sensed lately, can see or shoot as far as the
        agent, or is the agent's target.
        """
        here, target = self.start.tolist(), self.target
        ages = self.threat_ages
        weights = [
            danger.danger_of(each, math.dist(feet, here), age, is_target=each is target)
            for each, feet, age in zip(
                self.threats, self.threat_positions.tolist(), ages, strict=True
            )
        ]
        return read_only(np.array(weights, np.float64) / sum(weights))

    @cached_property
    def dangerous_eyes(self) -> Floats:
        """The `threat_eyes` that count under the settings `threat_horizon` and `max_threats`."""
        if (root := self._internals.root) is not None:
            return root.dangerous_eyes if root._knowledge is self._knowledge else self.threat_eyes
        if self.settings.threat_horizon is None and self.settings.max_threats is None:
            return self.threat_eyes
        rows, eyes = danger.threats_that_count(self, self.settings.max_threats), self.threat_eyes
        return eyes if rows == list(range(len(eyes))) else read_only(eyes[rows])

    @cached_property
    def ally_positions(self) -> Floats:
        """(allies, 3): the position of each ally's feet."""
        return _as_array([ally.position for ally in self.allies])

    @cached_property
    def ally_posts(self) -> Floats:
        """(allies, 3): the spot that each ally holds or is heading for, or else its position."""
        return _as_array(self._ally_spots.posts(self.allies))

    @cached_property
    def threats_in_sight(self) -> tuple[Actor, ...]:
        """The threats that the agent sees now, as `can_see` does; with senses, once noticed."""
        return self._knowledge.visible(self.sight_through_smoke)

    @cached_property
    def threats_in_line(self) -> tuple[Actor, ...]:
        """`threats_in_sight`, and any that an agent who knows all positions could turn to see."""
        may_turn = self.settings.knowledge == "true_position"
        return self._knowledge.visible(self.sight_through_smoke, may_turn=may_turn)

    @property
    def senses(self) -> Senses | None:
        """The agent's senses, or None. With senses, `threats` are only the agent's beliefs."""
        return self._knowledge.senses

    def whereabouts(self, ahead: float = 0.0) -> Whereabouts:
        """Where the threats may be, now or `ahead` seconds from now.

        Each threat has an equal share of the probability. For an agent with no senses, the places
        are just `threat_positions`. The first call after a long while has much to catch up on. If
        a component sets `uses_whereabouts = True`, an asynchronous search spreads that over frames.
        """
        if self.senses is None:
            count = len(self.threats)
            return Whereabouts(self.threat_positions, np.full(count, 1 / max(count, 1)))
        if (key := ("whereabouts", as_number(ahead, "ahead", 0))) not in self._internals.cache:
            self._internals.cache[key] = combined_whereabouts(self._knowledge.forecasts, ahead)
            charge(2 * SPREAD_WORK * len(self._knowledge.forecasts))
        return cast("Whereabouts", self._internals.cache[key])

    # Subjects and facts.

    def known_subjects(self) -> Mapping[str, Subject]:
        return facts.LazyMapping(self._internals.subjects.names, self.subject)

    def known_facts(self) -> Mapping[str, Any]:
        return facts.facts_of(self, self._perceived)

    def subject(self, name: str) -> Subject:
        """The actors and places of this name, which may be none. An unknown name is an error."""
        return self._internals.subjects.find(self._internals.root or self, name)

    def about(
        self, *, threats: str = "threats", target: str = "target", allies: str = "allies"
    ) -> CoverContext:
        """A view of this context with other subjects as its threats, target or allies.

        For example, `about(threats="cameras").in_view(points)` tests what the cameras see. The
        agent's routes do not change. The target is the subject's nearest member in sight.
        """
        if (threats, target, allies) == ("threats", "target", "allies"):
            return self
        if (view := self._internals.cache.get(key := ("about", threats, target, allies))) is None:
            changes: dict[str, Any] = {"threats": self.threats}
            if threats != "threats":
                knowledge = self._knowledge.with_threats(tuple(self.subject(threats)))
                changes = {"threats": knowledge.threats, "_knowledge": knowledge}
            if target != "target":
                knowledge = self._knowledge.with_threats(tuple(self.subject(target)))
                changes["target"] = knowledge.target(
                    self.sight_through_smoke, self.agent, knowledge.threats
                )
            if allies != "allies":
                members = tuple(self.subject(allies))
                changes |= {
                    "allies": members,
                    "_ally_spots": self._ally_spots.for_actors(members, self.allies),
                }
            view = self._internals.cache[key] = self._view(changes)
        return cast("CoverContext", view)

    def around(self, subject: str, radius: float | None = None) -> list[CoverContext]:
        """One view of this context for each member of a subject, with `centre` at that member.

        The views divide `candidate_count` among them, down to 16 each. If `radius` is given, it
        becomes their `search_radius`.
        """
        if subject == "agent":
            return [self if radius is None else self._view({"area": (self.centre, radius)})]
        places, _ = self.places_of(self.subject(subject))
        radius, count = radius or self.settings.effective_radius, self.candidate_count
        count = max(count // max(len(places), 1), min(count, _MIN_CANDIDATES))
        return [self._view({"area": (place, radius), "candidate_count": count}) for place in places]

    def places_of(self, subject: Subject) -> tuple[Floats, Bools]:
        """A walkable place at or within 2 m of each member, and which members have such a place."""
        return self._internals.subjects.places(subject, self.navigation)

    def _view(self, changes: dict[str, Any]) -> CoverContext:
        view, state = object.__new__(type(self)), vars(self)
        fields = {field.name: state[field.name] for field in attrs.fields(type(self))}
        internals = self._internals.without_cache(self._internals.root or self)
        vars(view).update(fields, **changes, _internals=internals)
        return view

    # The search area.

    @property
    def exits(self) -> Floats:
        """(n, 3): places just outside the hazards, if the agent is in one and avoids them.

        They are those within `max_route`, the shortest walk first.
        """
        if not (self.world.hazards and self.settings.avoid_hazards):
            return np.empty((0, 3))
        field = HazardField.of(self.world)
        places = hazards.exits(self.navigation, self.start, self.agent.radius, field)
        if not len(places):
            return places
        router = self._internals.routing.shortest_router(self._internals.root or self)
        routes = charged(router.to(places))
        return places[routes.lengths.argsort(kind="stable")[: np.count_nonzero(routes.reachable)]]

    def in_hazard(self, points: Floats) -> Bools:
        """Whether each of (n, 3) points is within a hazard's radius, with no wall between."""
        return HazardField.of(self.world).reaches(points, 0.0)

    def is_vacant(self, points: Floats) -> Bools:
        """Whether each of (n, 3) points is clear of hazards and of the spots that allies hold."""
        is_vacant = _TRUE.repeat(len(points))
        for passes in self._internals.occupancy.filters(points).values():
            is_vacant &= passes
        return is_vacant

    @property
    def centre(self) -> Floats:
        """The point that providers search around: the agent's position, or the centre of `area`."""
        return self.start if self.area is None else self.area[0]

    @property
    def search_radius(self) -> float:
        """How far from `centre` providers look, in metres."""
        return self.settings.effective_radius if self.area is None else self.area[1]

    @cached_property
    def max_route(self) -> float:
        """The settings' limit on a route, plus the distance to any `area` or `destinations`."""
        if (root := self._internals.root) is not None:
            return root.max_route
        longest = longest_route(self.settings)
        extra = 0.0 if self.area is None else math.dist(self.start, self.area[0])
        for name in self.settings.destinations:
            # The provider that is aimed at an unknown name reports it, if that provider runs.
            if name in self.known_subjects():
                extra = max(extra, self._extra_route_length(self.subject(name)))
        return longest + extra

    def _extra_route_length(self, subject: Subject) -> float:
        """Twice the distance to the farthest member, or the route to the nearest if longer."""
        places, is_walkable = self.places_of(subject)
        if not len(places := places[is_walkable]):
            return 0.0
        distances = np.linalg.norm(places - self.start, axis=1)
        nearest = places[distances.argmin()]
        path = self.navigation.path(self.start, nearest)
        return max(2 * float(distances.max()), path.length if path else 0.0)

    @cached_property
    def candidate_count(self) -> int:
        """`candidates_per_provider`, as `levels_of_detail` sets it for the nearest threat."""
        count, tiers = self.settings.candidates_per_provider, self.settings.levels_of_detail
        if tiers:
            distance = nearest_distances(self.start[None], self.threat_positions)[0]
            for tier in sorted(tiers, key=lambda tier: tier.beyond):
                count = tier.candidates_per_provider if distance >= tier.beyond else count
        return count

    @cached_property
    def cover_nodes(self) -> Candidates:
        """The walkable cover nodes within `max_route`, with their directions as normals."""
        if not (nodes := self.world.cover_nodes):
            return Candidates(_as_array([]), _as_array([]))
        offsets = nodes.positions - self.start
        near = np.hypot(offsets[:, 0], offsets[:, 1]) <= self.max_route
        positions, walkable = self.navigation.snap(nodes.positions[near])
        return Candidates(
            read_only(positions[walkable]), read_only(nodes.directions[near][walkable])
        )

    def walkable(self, points: ArrayLike, reach: float) -> Candidates:
        """Candidates at the nearest walkable place to each point, without duplicates.

        A place is left out if it is over `reach` metres from its point, or outside `search_radius`.
        """
        x, y, _ = self.centre.tolist()
        circle, grounded = (x, y, self.search_radius + 1e-9), self.level.ground(points)
        found, cells = located.distinct_nearest(self.navigation, grounded, reach, circle)
        return Candidates(found, np.zeros(found.shape), True, cells)

    def within_walk(self, centre: ArrayLike, points: ArrayLike) -> Floats:
        """(m, 3): the nearest place to each point that is a straight walk from `centre`.

        No place is in a hazard. There are none if the agent could not stand at the centre.
        """
        [origin], [can_stand] = self.navigation.snap(centre)
        if not can_stand:
            return np.empty((0, 3))
        wanted, radius = self.level.ground(points), self.agent.radius
        ground = OpenGround(self.navigation, origin, radius, HazardField.of(self.world))
        places = ground.places(wanted)
        if len(blocked := np.flatnonzero(np.isnan(places[:, 0]))):
            samples = ground.samples(float(np.linalg.norm(wanted - origin, axis=1).max()))
            samples = samples[np.linalg.norm(samples - origin, axis=1) >= 2 * radius]
            if len(samples):
                squares = (samples * samples).sum(axis=1) - 2 * wanted[blocked] @ samples.T
                places[blocked] = samples[squares.argmin(axis=1)]
        return places.compress(~np.isnan(places[:, 0]), 0)

    # Line of sight and line of fire.

    @cached_property
    def sight_through_smoke(self) -> Sight:
        """Like `sight`, but the world's smoke and foliage also block lines."""
        return hazy(self.sight, self.world.concealment)

    def heights(self, stance: Stance | None = None) -> tuple[float, float]:
        """The heights of the agent's head and centre, by default in the pipeline's stance."""
        return body_heights(self.agent, stance or self.settings.stance)

    def in_view(self, points: ArrayLike, heights: Sequence[float] | None = None) -> Bools:
        """Whether a threat would have line of sight to the agent at each point, ignoring cones.

        Rays go from the `dangerous_eyes` to each of the `heights` above each (x, y, z): by default,
        to the agent's head and centre.
        """
        ray_heights = self.heights() if heights is None or not len(heights) else heights
        return self.sight_through_smoke.seen(self.dangerous_eyes, points, ray_heights)

    def peeks(self, points: Floats, heads: Floats | float | None = None) -> tuple[Floats, Bools]:
        """Try three ways to peek from each point: leaning left, leaning right and standing up.

        `heads` is the height of the agent's head while it leans. Returns where the agent's feet
        would be, (3, n, 3), and whether the agent would see the target, (3, n).
        """
        return peeking.peeks(
            points,
            self.heights()[0] if heads is None else heads,
            target=self.target,
            lean=self.settings.lean_distance * (-1.0 if self.level.frame.y_down else 1.0),
            eye_height=self.agent.eye_height,
            sight=self.sight,
            sight_through_smoke=self.sight_through_smoke,
        )

    def can_hit(
        self, origins: ArrayLike, targets: ArrayLike, *, allies: firing.Allies = "now"
    ) -> Bools:
        """Whether each line of fire is in range, and clear of allies and of what stops bullets.

        `allies` says where the allies are taken to be: where they stand "now", or at their "posts"
        (see `ally_posts`). "none" ignores them.
        """
        if (bodies := self._internals.cache.get(key := ("cylinders", allies))) is None:
            posts = list(self.ally_posts) if allies == "posts" else None
            bodies = firing.body_cylinders(() if allies == "none" else self.allies, posts)
            self._internals.cache[key] = bodies
        segments, reach = as_segments(origins, targets), firing.weapon_range(self.agent)
        return firing.clear_shots(self._services.sight, bodies, segments, reach)

    def firing_lines(
        self, points: Floats, stance: Stance | None = None, *, allies: firing.Allies = "posts"
    ) -> tuple[Floats, Bools]:
        """Try three ways to fire from each point: leaning left, leaning right and standing up.

        By default the agent leans in the stance that hides it there. Returns where its eyes would
        be, (3, n, 3), and whether it would both see the target and have a line of fire, (3, n).
        """
        if not len(points):
            return np.empty((3, 0, 3)), np.empty((3, 0), np.bool_)
        heads = np.full(len(points), self.heights(stance or "standing")[0])
        if stance is None and self.settings.stance == "crouching":
            rows = np.flatnonzero(self.in_view(points, self.heights("standing")))
            heads[rows[~self.in_view(points[rows])]] = self.heights()[0]
        eyes, can_fire = self.peeks(points, heads)
        eyes[:2, :, 2] += heads
        eyes[2, :, 2] += self.agent.eye_height
        if self.target is not None and can_fire.any():
            aim = self.target.position + (0.0, 0.0, self.target.eye_height)
            can_fire[can_fire.copy()] = self.can_hit(eyes[can_fire], aim, allies=allies)
        return eyes, can_fire

    def scan(self, points: Floats, steps: Floats, blocks: str = "sight") -> Hits:
        """Cast k rays from each of n points, at the height of the agent's centre.

        `steps` holds the rays' vectors: (k, 3), or (n, k, 3) to give each point its own. The hits
        are (n, k).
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

    # Distances and routes.

    def distances(self, candidates: Candidates, points: Floats) -> Floats:
        """The metres from each candidate to the nearest of (n, 3) points; infinity if n is 0."""
        return nearest_distances(candidates.positions, points)

    def routes(self, candidates: Candidates) -> Routes:
        """The route that the agent would take to each candidate within `max_route`.

        Each route is the cheapest under the agent's costs. All calls share one path search.
        """
        return self._internals.routing.routes(self._internals.root or self, candidates)

    def threat_route_lengths(self, threat: int, candidates: Candidates, limit: float) -> Floats:
        """How far `threats[threat]` has to walk to each candidate, if it is the agent's size.

        A length over `limit` is infinity. A threat that is off the floor gets the straight
        distance.
        """
        feet, limit = self.threat_positions[threat], as_number(limit, "limit", 0, math.inf)
        if not len(candidates):
            return np.empty(0)
        if (router := self._internals.routing.threat_router(feet, limit)) is None:
            return self.distances(candidates, feet[None])
        return np.array(charged(router.to(candidates.positions)).lengths)

    def pursuit(self, times: Floats) -> tuple[Floats, Bools]:
        """Predict where the threats will be after each of k `times`, in seconds.

        Returns the positions of their eyes, (threats, k, 3), and which threats see the agent now. A
        threat keeps approaching at its present speed. If it also sees the agent, it runs to where
        the agent is now.
        """
        times = as_floats(times, "times")
        if times.ndim != 1 or not math.isfinite(sum(seconds := times.tolist())):
            raise InputError(f"times: expected a list of finite numbers, got {quote(times)}")
        if (found := self._internals.cache.get(key := ("pursuit", *seconds))) is None:
            threats, eyes = self.threats, self.threat_eyes
            head = self.start + (0.0, 0.0, self.heights()[0])
            is_watching = pursuit.sees_agent(threats, eyes, head, self.sight_through_smoke)
            router = self._internals.routing.shortest_router(self._internals.root or self)
            future = pursuit.predicted_eyes(threats, eyes, is_watching, router, times)
            found = self._internals.cache[key] = read_only(future), read_only(is_watching)
        return cast("tuple[Floats, Bools]", found)

    def exposure(self, routes: Routes, spacing: float) -> Floats:
        """The share of each route's length that is in view, sampled at most `spacing` apart.

        A route of zero length is as exposed as its one point. A missing route gets 0.
        """
        eyes = self.dangerous_eyes
        return exposure(routes, spacing, self.sight_through_smoke, eyes, self.heights())

    def clearance(self, routes: Routes, distance: float, places: ArrayLike | None = None) -> Floats:
        """Each route's closest approach to a threat, or to `places`, as a share of `distance`.

        The share is at most 1. If a threat is already closer than `distance`, the share is of its
        present distance.
        """
        points = as_points(self.threat_positions if places is None else places, "places")
        return clearance(routes, points, as_number(distance, "distance", 0))


def _as_array(points: list[Any]) -> Floats:
    return read_only(np.array(points) if points else np.empty((0, 3)))


def internals_of(context: CoverContext) -> ContextInternals:
    """The searches, services and caches behind a context."""
    return context._internals
