"""One squad's walk to a goal in formation."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from outwit import InputError
from outwit.plugins.agents.bodies import Bodies
from outwit.plugins.agents.bodies.records import FEET, VELOCITY
from outwit.plugins.agents.events import Events
from outwit.plugins.agents.locomotion import Walker
from outwit.plugins.agents.locomotion.goal_slots import first_to_reach
from outwit.plugins.agents.locomotion.planning import Planner
from outwit.plugins.agents.sections import as_xyz, checked_array
from outwit.plugins.cover.tactics.formations.lanes import Lanes, Spine, route_through
from outwit.plugins.cover.tactics.formations.slots import places_at, slots_by_side
from outwit.plugins.space.geometry.points import Floats, number
from outwit.plugins.space.navigation import Path
from outwit.saving import Record

# The share of its speed that a member gives up when it is so many metres ahead of the last one.
_LEADS, _SHARES = (0.1, 0.7, 2.0), (0.0, 0.5, 1.0)
# Those shares suit members that walk up to this many metres between two adjustments.
_RESPONSE_DISTANCE = 0.6
# A member is hindered if it makes less than this share of the speed that it is allowed. The way is
# then cleared for this many metres before it, for up to so many members at a time.
_HINDERED, _CROWDING, _MOST_HINDERED = 0.6, 0.9, 64
# The way stays cleared for this many seconds. If it closed again at once, the file would crawl.
_CLEARING_TIME = 0.7
# The others do not wait for a member that has not gained this many metres in this many seconds.
_LEAST_GAIN, _PATIENCE = 0.3, 3.0
# A member that stands within this many metres of its place need not set off again.
_AT_PLACE = 1.5


@attrs.define(on_setattr=attrs.setters.NO_OP)
class Marcher(Record):
    """A member that is walking its lane, or has done so.

    Attributes:
        best: The most progress that it has shown.
        stalled_for: The seconds for which it has been free to go, and has not beaten that.
        route_length: That of the route that it was given, which tells a later one from it.
        clears_for: The seconds for which those just ahead of it must still walk on.
    """

    station: int
    route_length: float
    best: float | None = None
    stalled_for: float = 0.0
    held_back: float = attrs.field(default=0.0, validator=number(0, 1))
    clears_for: float = attrs.field(default=0.0, validator=number(0))

    def note(self, progress: float, pace: float, dt: float) -> None:
        """Take in the member's progress, and its share of its full speed, after `dt` seconds."""
        is_hindered = pace < _HINDERED * (1 - self.held_back)
        self.clears_for = _CLEARING_TIME if is_hindered else max(self.clears_for - dt, 0.0)
        if self.best is None:
            self.best = progress
        elif progress > self.best + _LEAST_GAIN:
            self.best, self.stalled_for = progress, 0.0
        elif self.held_back < 0.5:
            self.stalled_for += dt


@attrs.frozen
class SavedMarch(Record):
    """The lists and the arrays have a row for each slot. `agents` are ids."""

    goal: Any = attrs.field(converter=as_xyz)
    agents: list[int | None]
    marchers: list[Marcher | None]
    offsets: Any
    places: Any
    points: Any
    progress: Any
    lasts: Any


class March:
    """The lanes and places of a squad's slots, and the members who are walking them now.

    Attributes:
        goal: The point as the game gave it, on the floor.
        slots: Each member's slot, which it keeps while it is away on other orders.
    """

    def __init__(
        self, goal: Floats, offsets: Floats, slots: dict[Walker, int], places: Floats, lanes: Lanes
    ) -> None:
        self.goal, self.offsets, self.slots = goal, offsets, slots
        self._places, self._lanes = places, lanes
        self._marchers: dict[Walker, Marcher] = {}

    @classmethod
    def plan(
        cls, goal: Floats, offsets: Floats, planners: Mapping[Walker, Planner], *, by_side: bool
    ) -> March | None:
        """A march that nobody has joined yet, or None if no member can reach the goal.

        The first member that can reach it leads. The others take the slots in order, or `by_side`.
        """
        walkers = list(planners)
        if (found := first_to_reach(goal, list(planners.values()))) is None:
            return None
        walkers.insert(0, walkers.pop(found[0]))
        spine = Spine(found[1], np.array(walkers[0].body.pose()[1]))
        if by_side:
            feet = np.array([walker.body.feet() for walker in walkers])
            y_down = planners[walkers[0]].bodies.scene.level.frame.y_down
            slots = slots_by_side(feet, spine.headings[0], offsets, y_down)
            walkers = [walkers[row] for row in slots.argsort().tolist()]
        layout = _lay_out(spine, offsets, [planners[walker] for walker in walkers])
        return cls(goal, offsets, {walker: slot for slot, walker in enumerate(walkers)}, *layout)

    def route(self, walker: Walker, planner: Planner) -> tuple[Path, Marcher] | None:
        """A member's route into its lane and on to its place, and what `join` needs."""
        slot, lead_in = self.slots[walker], walker.lead_in()
        station = self._lanes.nearest_station(slot, planner, lead_in[-1])
        corners = self._lanes.corners(slot, station, lead_in[-1])
        path = route_through(planner, walker.costs(), lead_in, corners, self._places[slot])
        return None if path is None else (path, Marcher(station, path.length))

    def join(self, walker: Walker, marcher: Marcher) -> None:
        """Keep a member in step, from now until it leaves."""
        self._marchers[walker] = marcher
        walker.hold_back(marcher.held_back)

    def leave(self, walker: Walker) -> None:
        """Stop holding a member back, and waiting for it."""
        if self._marchers.pop(walker, None) is not None:
            walker.hold_back(None)

    def has(self, walker: Walker) -> bool:
        """Whether a member has joined, and is on its way or at its place."""
        return walker in self._marchers and (
            walker.route.path is not None
            or math.dist(walker.body.feet(), self._places[self.slots[walker]]) <= _AT_PLACE
        )

    def keep_in_step(self, bodies: Bodies, dt: float) -> None:
        """Hold back each member by its lead over the last one that is worth waiting for."""
        if not (walking := self._walking()):
            return
        walkers = list(walking)
        poses = bodies.poses([walker.body for walker in walkers])
        progress, velocities = self._locate(walking, poses[:, FEET]), poses[:, VELOCITY].tolist()
        in_lane, awaited = list[int](), list[int]()
        for row, (walker, marcher) in enumerate(walking.items()):
            marcher.note(progress[row], math.hypot(*velocities[row]) / walker.body.actor.speed, dt)
            if marcher.station < self._lanes.lasts.item(self.slots[walker]):
                in_lane.append(row)
                if marcher.stalled_for < _PATIENCE:
                    awaited.append(row)
        last, leads = (
            min((progress[row] for row in awaited), default=math.inf),
            [0.0] * len(walkers),
        )
        for row in in_lane:
            # Long frames need a gentler response, or the members would overshoot.
            gain = min(_RESPONSE_DISTANCE / (walkers[row].body.actor.speed * dt), 1.0)
            leads[row] = (progress[row] - last) * gain
        shares = np.interp(leads, _LEADS, _SHARES)
        if hindered := [row for row in awaited if walking[walkers[row]].clears_for > 0]:
            _clear_the_way(walkers, poses[:, FEET], hindered[:_MOST_HINDERED], shares)
        for (walker, marcher), share in zip(walking.items(), shares.tolist(), strict=True):
            marcher.held_back = share
            walker.hold_back(share)

    def replan_if_cut(self) -> Events | None:
        """Lay the lanes again from where the members are, if any has had to find another route.

        Returns None if it has laid none.
        """
        walking = self._walking()
        paths = ((walker.route.path, each.route_length) for walker, each in walking.items())
        if all(path is not None and path.length == length for path, length in paths):
            return None
        walkers = list(walking)
        planners = {walker: walker.planner(walker.area_mask) for walker in walkers}
        if (found := first_to_reach(self.goal, list(planners.values()))) is None:
            return None
        by_slot = [planners[walkers[found[0]]]] * len(self.offsets)
        for walker in walkers[found[0] :]:
            by_slot[self.slots[walker]] = planners[walker]
        spine = Spine(found[1], np.array(walkers[0].body.pose()[1]))
        self._places, self._lanes = _lay_out(spine, self.offsets, by_slot)
        events = Events()
        for walker in walkers:
            if (route := self.route(walker, planners[walker])) is None:
                self.leave(walker)
            else:
                self.join(walker, attrs.evolve(route[1], stalled_for=walking[walker].stalled_for))
                events += walker.start_route(route[0])
        return events

    def save(self, ids: Mapping[Any, int]) -> SavedMarch:
        """All of its state."""
        by_slot = {slot: walker for walker, slot in self.slots.items()}
        walkers = [by_slot.get(slot) for slot in range(len(self.offsets))]
        return SavedMarch(
            self.goal,
            [ids[walker.agent] if walker else None for walker in walkers],
            [self._marchers.get(walker) if walker else None for walker in walkers],
            self.offsets,
            self._places,
            *attrs.astuple(self._lanes, recurse=False),
        )

    @classmethod
    def load(cls, saved: SavedMarch, walkers: Sequence[Walker | None]) -> March:
        """Take back what `save` gave. `walkers` are those of its `agents`."""
        count = len(walkers)
        points = checked_array(saved.points, "points", [count, None, 3])
        if len(saved.marchers) != count or points.shape[1] < 2:
            raise InputError("a march needs a marcher or None, and a lane, for each slot")
        lanes = Lanes(
            points,
            checked_array(saved.progress, "progress", points.shape[:2]),
            checked_array(saved.lasts, "lasts", [count], -1, points.shape[1]),
        )
        march = cls(
            saved.goal,
            checked_array(saved.offsets, "offsets", [count, 2], -1e6, 1e6),
            {walker: slot for slot, walker in enumerate(walkers) if walker},
            checked_array(saved.places, "places", [count, 3]),
            lanes,
        )
        for walker, slot in march.slots.items():
            if (marcher := saved.marchers[slot]) is not None:
                marcher.station = min(max(marcher.station, 0), points.shape[1] - 1)
                march.join(walker, marcher)
        return march

    def _walking(self) -> dict[Walker, Marcher]:
        marchers = self._marchers
        return {each: marchers[each] for each in self.slots if each in marchers and each.route.path}

    def _locate(self, walking: Mapping[Walker, Marcher], feet: Floats) -> list[float]:
        """Move each member's station on, and return the progress of the formation that it shows."""
        slots = np.array([self.slots[walker] for walker in walking], np.int32)
        stations = np.array([marcher.station for marcher in walking.values()], np.int32)
        shown: list[float] = self._lanes.locate(slots, stations, feet).tolist()
        for marcher, station in zip(walking.values(), stations.tolist(), strict=True):
            marcher.station = station
        return shown


def _clear_the_way(walkers: list[Walker], feet: Floats, rows: list[int], shares: Floats) -> None:
    """Lower the shares of those just ahead of some members, so that none waits in their way."""
    radii = np.array([walker.body.actor.radius for walker in walkers])
    for row in rows:
        if (waypoint := walkers[row].route.waypoint) is not None:
            offsets = feet - feet[row]
            is_near = np.linalg.norm(offsets, axis=1) < radii + radii[row] + _CROWDING
            is_ahead = offsets @ (waypoint - feet[row]) > 0
            np.minimum(shares, shares[row], out=shares, where=is_near & is_ahead)


def _lay_out(spine: Spine, offsets: Floats, planners: Sequence[Planner]) -> tuple[Floats, Lanes]:
    """The places and the lanes of the slots, whose planners are given in order."""
    radius = max(planner.actor.radius for planner in planners)
    places = places_at(spine.points[-1], spine.headings[-1], offsets, planners)
    return places, Lanes.beside(spine, offsets, planners[0], radius)
