"""The system that owns all walkers, and keeps their routes valid."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from outwit import convert
from outwit.plugins.agents.bodies import Bodies, Body
from outwit.plugins.agents.events import Attempts, Events
from outwit.plugins.agents.locomotion import batches, path_following, sweeps
from outwit.plugins.agents.locomotion.obstructions import Obstructions, SavedDoorway
from outwit.plugins.agents.locomotion.orders import Follow
from outwit.plugins.agents.locomotion.planning import REPLAN_WORK
from outwit.plugins.agents.locomotion.records import (
    DISPLACED,
    ESCAPE,
    NO_EVENT,
    OFF_ROUTE,
    REACHED,
    STALE,
    WALK,
)
from outwit.plugins.agents.locomotion.route import RouteTables, SavedRoute
from outwit.plugins.agents.locomotion.shared_searches import MIN_SHARERS
from outwit.plugins.agents.locomotion.tile_stops import TileStops
from outwit.plugins.agents.locomotion.walker import ReplanQueue, SavedWalker, Walker
from outwit.plugins.agents.roster import Roster
from outwit.plugins.agents.scene import Mask
from outwit.plugins.agents.scheduling import Budget
from outwit.plugins.agents.scheduling.meter import counting
from outwit.plugins.agents.sections import (
    Columns,
    ExactRows,
    as_columns,
    checked_array,
    checked_indices,
    from_columns,
)
from outwit.plugins.agents.system import System
from outwit.plugins.space.geometry.parts import Obstacle
from outwit.plugins.space.geometry.points import Bools, Floats, Ints
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.level.markers import (
    Hazard,
    Marker,
    NavigationArea,
    as_obstacle,
    block_around,
)
from outwit.saving import Record

# Followers look where their leaders have got to at ticks this many seconds apart.
_FOLLOW_INTERVAL = 0.1
# The events that are skipped if an earlier callback gives their walker another route.
_ROUTE_EVENTS = ("route_changed", "arrived")
_EXACT_FIELDS = [
    *("route_revision", "radius", "height", "detour_until", "speed", "heading_x", "heading_y"),
    *("event", "link_access", "is_off_route", "is_turning"),
    *(f"{vector}_{axis}" for vector in ("last", "rest", "desired", "leader") for axis in "xyz"),
]


@attrs.frozen
class _Exact(Record):
    """`checked` has the hazards and areas that the routes have been checked against.

    `requests` has the latest goals, and how often each has been asked for.
    """

    walkers: ExactRows
    checked: list[Marker]
    requests: list[tuple[list[float], int]] = attrs.field(factory=list)


@attrs.frozen
class _Section(Record):
    """The waypoints of all routes are in one array. The two queues hold agents' ids.

    A save that is made in a callback may have `to_open`, the doors that are due, and `reacher`, the
    agent that has just come to a door or to its route's end.
    """

    walkers: Columns
    routes: Columns
    doorways: Columns
    waypoints: Any
    legs: Any
    to_replan: list[tuple[int, bool]] = attrs.field(factory=list)
    to_check: list[int] = attrs.field(factory=list)
    exact: _Exact | None = None
    to_open: list[str] = attrs.field(factory=list)
    reacher: int | None = None


class Locomotion(System):
    """Keeps each agent's route valid. `Movement` then moves the agents along their routes.

    Attributes:
        walkers: Each agent's walker, oldest first.
        unblock: Set by a crowd, to find other ways for walkers with what replanning leaves over.
    """

    name = "routes"

    def __init__(self, bodies: Bodies, roster: Roster) -> None:
        self.tables = RouteTables(bodies)
        self.walkers: dict[Any, Walker] = {}
        self.unblock: Callable[[float, Budget, Attempts], None] | None = None
        self._roster = roster
        self._bodies, self._scene = bodies, bodies.scene
        self._queue = ReplanQueue()
        self._obstructions = Obstructions(self.tables, self._queue)
        size = self._scene.services.tile_steps and self._scene.level.tile_size
        self._tile_stops = TileStops(self, roster, size) if size else None
        self._by_row: dict[int, Walker] = {}
        self._rows: Ints | None = None
        self._areas_checked: Sequence[NavigationArea] = self._scene.surroundings.areas
        self._hazards_checked: Sequence[Hazard] = ()
        # The walker whose callbacks are running because it has reached an end or a door.
        self._reacher: Walker | None = None

    @property
    def rows(self) -> Ints:
        """The walkers' rows in the walker table, oldest first."""
        if self._rows is None:
            self._rows = np.array(list(self._by_row), np.int32)
        return self._rows

    @property
    def body_rows(self) -> Ints:
        """The rows of the walkers' bodies."""
        return self.tables.walkers.column("body")[self.rows].astype(np.int32)

    def agent_added(self, agent: Any) -> None:
        walker = Walker(self.tables, self._queue, self._roster.bodies[agent], agent)
        walker.tile_stops = self._tile_stops
        self.walkers[agent] = self._by_row[walker.row] = walker
        self._rows = None

    def agent_removed(self, agent: Any) -> None:
        walker = self.walkers.pop(agent)
        del self._by_row[walker.row]
        self._rows = None
        self._obstructions.forget(walker)
        self._reacher = None if walker is self._reacher else self._reacher
        walker.close()

    def would_touch(
        self, bodies: Sequence[Body], starts: Floats, ends: Floats, obstacles: Sequence[Obstacle]
    ) -> Bools:
        """Whether each body, going straight from its start to its end, touches an obstacle."""
        if not (obstacles and bodies):
            return np.zeros(len(bodies), np.bool_)
        rows = np.array([body.row for body in bodies], np.int32)
        solids = sweeps.solids_of(obstacles)
        return sweeps.touching(solids, self._bodies.table.records, rows, starts, ends)

    def step(self, dt: float) -> None:
        """Track the actors that the game moves along their routes, and see who must replan."""
        with Attempts() as attempt:
            self._obstructions.start_frame(dt)
            event_rows = np.empty(len(self.rows), np.int32)
            now = self._scene.time
            is_tick = now // _FOLLOW_INTERVAL != (now - dt) // _FOLLOW_INTERVAL or not dt
            count = path_following.detect_events(self.tables.arrays, self.rows, event_rows, is_tick)
            self.dispatch_events(event_rows[:count], attempt)
            attempt(self.check_routes)

    def resume(self, dt: float) -> None:
        with Attempts() as attempt:
            self.dispatch_remaining(attempt)
            attempt(self.check_routes)

    def replan(self, dt: float, budget: Budget, attempt: Attempts) -> None:
        """Replan the queued walkers: at least one, and more while the budget lasts."""
        waiting = self._queue.to_replan
        if len(waiting) >= MIN_SHARERS:
            attempt.run(self._chase, waiting, budget)
        for walker in list(waiting):
            if walker in waiting:
                with counting(REPLAN_WORK) as charges:
                    events = attempt(walker.replan, waiting.pop(walker))
                attempt.each(events or [])
                budget.spend(sum(charges))
                if budget.is_spent:
                    break
        if self.unblock is not None:
            self.unblock(dt, budget, attempt)

    def send(
        self, masks: Mapping[Walker, Mask], goal: Floats, spacing: float, release: batches.Release
    ) -> tuple[set[Walker], Events]:
        """Send walkers, each within its areas, to slots about one goal. Return who has set off."""
        return batches.send(self.tables, masks, goal, spacing, release)

    def follow(self, orders: Mapping[Walker, Follow]) -> Events:
        """Have walkers follow actors, with one search for all those who follow the same."""
        self._bodies.read()
        for walker, order in orders.items():
            walker.set_order(order)
            walker.request_replan()
        self.tables.walkers.column("is_stuck")[[walker.row for walker in orders]] = False
        events, waiting = self._chase(orders, None), self._queue.to_replan
        for walker in orders:
            if walker in waiting:
                events += walker.replan(waiting.pop(walker))
        return events

    def level_changed(self, before: Level, added: Sequence[Obstacle]) -> None:
        walkers, solids = list(self._by_row.values()), self._scene.solids_among(added)
        self.tables.fields.clear()
        for walker in walkers:
            if walker.order is not None and not walker.route.is_active:
                self._queue.to_replan.setdefault(walker, False)
        self._obstructions.level_changed(before)
        if solids and walkers:
            rows, records = self.body_rows, self._bodies.table.records
            feet = self._bodies.table.vector("x")[rows]
            exits = feet.copy()
            for index, walker in enumerate(walkers):
                if walker.route.is_active and walker.route.leg_kind(feet[index]) != WALK:
                    exits[index] = walker.lead_in_before(before)[-1]
            touching = functools.partial(sweeps.touching, sweeps.solids_of(solids), records, rows)
            is_covered = touching(feet, feet) | touching(exits, exits)
            with Attempts() as attempt:
                for index in np.flatnonzero(is_covered).tolist():
                    events = attempt(walkers[index].escape_obstacles, before, solids)
                    self._scene.events.defer(events or [])
                self._obstructions.on_obstacles(walkers, self.rows, solids)

    def take_opened_door(self) -> str | None:
        """The name of the next door that a walker has finished opening, if there is one."""
        to_open = self._obstructions.to_open
        return to_open.pop(0) if to_open else None

    def save(self) -> _Section:
        walkers, ids, queue = self.walkers.values(), self._roster.ids, self._queue
        routes = [walker.route.save() for walker in walkers]
        return _Section(
            as_columns([walker.save() for walker in walkers]),
            as_columns([route for route, _, _ in routes]),
            as_columns([self._obstructions.save(walker) for walker in walkers]),
            np.concatenate([np.empty((0, 3)), *(points for _, points, _ in routes)]),
            np.concatenate([np.empty(0, np.int8), *(legs for _, _, legs in routes)]),
            [(ids[walker.agent], rejoins) for walker, rejoins in queue.to_replan.items()],
            [ids[walker.agent] for walker in queue.to_check],
            _Exact(
                ExactRows.of(self.tables.walkers, self.rows, _EXACT_FIELDS),
                [*self._hazards_checked, *self._areas_checked],
                [(list(goal), count) for goal, count in self.tables.fields.requests.items()],
            ),
            list(self._obstructions.to_open),
            None if self._reacher is None else ids[self._reacher.agent],
        )

    def load(self, data: Any, version: int) -> None:
        section, walkers = convert(data, _Section), self.walkers.values()
        routes = from_columns(section.routes, SavedRoute, len(walkers))
        ends = list(itertools.accumulate((route.waypoints for route in routes), initial=0))
        points = checked_array(section.waypoints, "waypoints", [ends[-1], 3])
        legs = checked_indices(section.legs, "legs", ends[-1], ESCAPE + 1)
        states = from_columns(section.walkers, SavedWalker, len(walkers))
        doorways = from_columns(section.doorways, SavedDoorway, len(walkers))
        for index, walker in enumerate(walkers):
            own = slice(ends[index], ends[index + 1])
            walker.route.load(routes[index], points[own], legs[own])
            walker.load(states[index])
            self._obstructions.load(walker, doorways[index])
        for number, rejoins in section.to_replan:
            self._queue.to_replan[self.walkers[self._roster.agent(number)]] = rejoins
        for number in section.to_check:
            self._queue.to_check[self.walkers[self._roster.agent(number)]] = None
        self._scene.events.conditions |= dict.fromkeys(_ROUTE_EVENTS, self._route_check)
        self._obstructions.to_open = list(section.to_open)
        if section.reacher is not None:
            self._reacher = self.walkers[self._roster.agent(section.reacher)]
        self._hazards_checked = self._areas_checked = ()
        if section.exact is not None:
            self._load_exact(section.exact)

    def _route_check(self, agent: Any) -> Callable[[], bool] | None:
        return self.walkers[agent].route_check() if agent in self.walkers else None

    def _load_exact(self, exact: _Exact) -> None:
        columns = exact.walkers.read(_EXACT_FIELDS, len(self.rows), unbounded=["last_x"])
        for name, column in (columns or {}).items():
            self.tables.walkers.column(name)[self.rows] = column
        self.tables.fields.requests = {tuple(goal): count for goal, count in exact.requests}
        now = self._scene.surroundings
        hazards = [each for each in exact.checked if isinstance(each, Hazard)]
        areas = [each for each in exact.checked if isinstance(each, NavigationArea)]
        self._hazards_checked = now.hazards if hazards == list(now.hazards) else hazards
        self._areas_checked = now.areas if areas == list(now.areas) else areas

    def _chase(self, walkers: Iterable[Walker], budget: Budget | None) -> Events:
        """Plan in batches for those of the walkers who follow the same actor."""
        by_quarry, events = dict[object, list[Walker]](), Events()
        for walker in walkers:
            if isinstance(walker.order, Follow):
                by_quarry.setdefault(walker.order.leader, []).append(walker)
        for followers in by_quarry.values():
            if len(followers) >= MIN_SHARERS:
                events += batches.chase(self.tables, followers, budget)
                if budget is not None and budget.is_spent:
                    break
        return events

    def check_routes(self) -> None:
        """Look for new hazards, closed areas and shut doors on the routes."""
        to_check, world = self._queue.to_check, self._scene.surroundings
        if (hazards := world.hazards) is not self._hazards_checked:
            old, self._hazards_checked = set(self._hazards_checked), hazards
            located = zip(hazards, hazards.positions.tolist(), strict=True)
            self._on_costs(
                [block_around(at, each.radius) for each, at in located if each not in old]
            )
        if (areas := world.areas) is not self._areas_checked:
            old_areas, self._areas_checked = set(self._areas_checked), areas
            self._on_costs([as_obstacle(each) for each in areas if each not in old_areas])
            to_check.update((w, None) for w in self._by_row.values() if w.area_mask is not None)
        if to_check:
            walkers = list(to_check)
            to_check.clear()
            self._obstructions.check(walkers)

    def _on_costs(self, added: Sequence[Obstacle]) -> None:
        if added and self._by_row:
            self._obstructions.on_costs(list(self._by_row.values()), self.rows, added)

    def dispatch_events(self, rows: Ints, attempt: Attempts) -> None:
        """Handle the events that a kernel has set for the walkers in these rows."""
        for row in rows.tolist():
            # An earlier walker's callback may have removed this one, or given it a new route.
            if (walker := self._by_row.get(row)) is None:
                continue
            events = self.tables.walkers.column("event")
            event, events[row] = events.item(row), NO_EVENT
            if event in (OFF_ROUTE, STALE):
                self._queue.to_replan.setdefault(walker, event == OFF_ROUTE and walker.moves)
            elif event == DISPLACED:
                attempt.run(walker.controller.displaced)
            elif event == REACHED:
                self._reacher = walker
                attempt.run(self._reached, walker)
                self._follow_up(attempt)

    def dispatch_remaining(self, attempt: Attempts) -> None:
        """Finish the `dispatch_events` during which a callback saved the world."""
        self._follow_up(attempt)
        has_event = self.tables.walkers.column("event")[self.rows] != NO_EVENT
        self.dispatch_events(self.rows[has_event], attempt)

    def _reached(self, walker: Walker) -> Events:
        return self._obstructions.reached(walker) if walker.route.waits_at else walker.arrive()

    def _follow_up(self, attempt: Attempts) -> None:
        """Open a walker's door, or start its order's next route, unless callbacks object."""
        walker, self._reacher = self._reacher, None
        if walker is None:
            return
        if walker.route.is_active:
            self._obstructions.open_if_due(walker)
        elif walker.order is not None and walker in self._queue.to_replan:
            attempt.run(walker.replan, self._queue.to_replan.pop(walker))
