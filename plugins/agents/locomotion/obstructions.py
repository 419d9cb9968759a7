"""Handles what blocks a route in progress: new obstacles, doors, areas and hazards."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator, Sequence

import attrs
import numpy as np
import shapely

from outwit.plugins.agents.events import Events
from outwit.plugins.agents.locomotion import sweeps
from outwit.plugins.agents.locomotion.route import RouteTables
from outwit.plugins.agents.locomotion.walker import ReplanQueue, Walker
from outwit.plugins.agents.scene import openable
from outwit.plugins.agents.tables import NO_ROW
from outwit.plugins.space.geometry.parts import Door, Obstacle
from outwit.plugins.space.geometry.points import Ints
from outwit.plugins.space.geometry.tolerances import WELD
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.navigation.costs import as_routes
from outwit.saving import Record

# Rounding tolerances, in seconds and in metres.
_TIME_EPSILON = _DISTANCE_EPSILON = 1e-9


@attrs.frozen
class SavedDoorway(Record):
    """The first shut door on a route, and when it will be open if the walker is opening it.

    `was_due_at` is the same time as of the frame before, for a save in the middle of a frame.
    """

    door: str | None = None
    opens_at: float | None = None
    was_due_at: float | None = None


_NO_DOORWAY = SavedDoorway()


class Obstructions:
    """Makes walkers wait before whatever blocks them, and then open it or replan.

    Attributes:
        to_open: The doors that walkers finished opening in this frame. The world opens them.
    """

    def __init__(self, tables: RouteTables, queue: ReplanQueue) -> None:
        self.to_open: list[str] = []
        self._tables, self._queue, self._scene = tables, queue, tables.bodies.scene
        self._doors_ahead: dict[Walker, str] = {}
        # Each walker's door and the time when it will be open, for this frame and the previous one.
        self._opening: dict[Walker, tuple[str, float]] = {}
        self._was_opening: dict[Walker, tuple[str, float]] = {}

    def start_frame(self, dt: float) -> None:
        """Start a frame. A walker that spends any time away from its door stops opening it."""
        self._was_opening, self._opening = self._opening, {} if dt else dict(self._opening)

    def forget(self, walker: Walker) -> None:
        """Forget a walker that has been removed."""
        for each in (self._doors_ahead, self._opening, self._was_opening):
            each.pop(walker, None)

    def save(self, walker: Walker) -> SavedDoorway:
        """The shut door that a walker is heading for."""
        if (name := self._doors_ahead.get(walker)) is None:
            return _NO_DOORWAY
        openings = self._opening.get(walker), self._was_opening.get(walker)
        return SavedDoorway(name, *(o[1] if o and o[0] == name else None for o in openings))

    def load(self, walker: Walker, saved: SavedDoorway) -> None:
        """Take back what `save` gave."""
        if saved.door is not None:
            self._doors_ahead[walker] = saved.door
            if saved.opens_at is not None:
                self._opening[walker] = saved.door, saved.opens_at
            if saved.was_due_at is not None:
                self._was_opening[walker] = saved.door, saved.was_due_at

    def level_changed(self, before: Level) -> None:
        """Queue a check of each route whose first shut door has opened, moved or been removed."""
        doors = self._scene.level.doors
        for walker, name in self._doors_ahead.items():
            if doors.get(name) is not before.doors.get(name):
                self._queue.to_check[walker] = None

    def on_obstacles(
        self, walkers: Sequence[Walker], rows: Ints, added: Sequence[Obstacle]
    ) -> None:
        """Replan the routes that hit new obstacles, except doors that the walker may open."""
        walls = [each for each in added if not isinstance(each, Door)]
        for batch in [walls] * bool(walls) + [[each] for each in added if isinstance(each, Door)]:
            for walker, obstacle, remaining in self._contacts(walkers, rows, batch):
                if obstacle.name not in openable(self._scene.level, walker.may_open):
                    self._replan(walker, remaining)
                else:
                    self._queue.to_check[walker] = None

    def on_costs(self, walkers: Sequence[Walker], rows: Ints, added: Sequence[Obstacle]) -> None:
        """Replan the routes that cross new hazards or areas, if those cost the walker extra.

        The walkers who would get there soonest are first in the queue.
        """
        bodies, body_rows = self._tables.bodies.table, self._tables.walkers.column("body")[rows]
        feet, solids = bodies.vector("x")[body_rows], sweeps.solids_of(added)
        is_within = sweeps.touching(solids, bodies.records, body_rows.astype(np.int32), feet, feet)
        hits = {walker: remaining for walker, _, remaining in self._contacts(walkers, rows, added)}
        hits |= {walkers[index]: 0.0 for index in np.flatnonzero(is_within).tolist()}
        dear = _with_extra_cost([walker for walker in hits if walker.route.path is not None])
        for walker in sorted(dear, key=lambda each: hits[each] and dear[each] - hits[each]):
            self._replan(walker, hits[walker])

    def check(self, walkers: Collection[Walker]) -> None:
        """Find the first shut door on each route, and replan any that enters a closed area."""
        level, groups = self._scene.level, dict[frozenset[str], list[Walker]]()
        for walker in walkers:
            if not walker.route.is_active or walker in self._queue.to_replan:
                continue
            if self._doors_ahead.pop(walker, None) is not None:
                walker.route.wait_at(0.0)
            if self._enters_closed_area(walker):
                self._replan(walker, np.inf)
            elif walker.may_open or walker.doors_planned:
                names = walker.doors_planned | openable(level, walker.may_open)
                groups.setdefault(names, []).append(walker)
        for names, group in groups.items():
            doors = [door for name, door in level.doors.items() if name in names and door.is_solid]
            rows = np.array([walker.row for walker in group], np.int32)
            for walker, door, remaining in self._contacts(group, rows, doors):
                self._doors_ahead[walker] = str(door.name)
                walker.route.wait_at(max(remaining, _DISTANCE_EPSILON))
                if door.name not in openable(level, walker.may_open):
                    self._replan(walker, remaining)

    def reached(self, walker: Walker) -> Events:
        """Handle a walker that has reached its waiting point, by starting to open any door."""
        door = self._scene.level.doors.get(self._doors_ahead.get(walker, ""))
        if door is None or door.is_open or walker in self._queue.to_replan:
            return []
        if door.name not in openable(self._scene.level, walker.may_open):
            self._replan(walker, 0.0)
            return []
        events: Events = []
        opening = self._was_opening.get(walker)
        if opening is None or opening[0] != door.name:
            opening = (str(door.name), self._scene.time + door.opening_time)
            events = self._scene.events.post(walker.agent, "door_reached", door)
        self._opening[walker] = opening
        return events

    def open_if_due(self, walker: Walker) -> None:
        """Open a walker's door when it is due, unless a callback has locked it or given a route."""
        if walker not in self._opening or not walker.route.waits_at:
            return
        name, done_at = self._opening[walker]
        is_allowed = name in openable(self._scene.level, walker.may_open)
        is_due = self._scene.time >= done_at - _TIME_EPSILON
        if is_allowed and is_due:
            self.to_open.append(name)

    def _replan(self, walker: Walker, metres_left: float) -> None:
        """Queue a replan. Until then, the walker goes only as far as is safe."""
        walker.route.wait_at(max(walker.route.waits_at, metres_left, _DISTANCE_EPSILON))
        self._queue.to_replan[walker] = False

    def _contacts(
        self, walkers: Sequence[Walker], rows: Ints, obstacles: Sequence[Obstacle]
    ) -> Iterator[tuple[Walker, Obstacle, float]]:
        """Yield each blocked walker, the first obstacle on its route, and the metres left there."""
        if obstacles and walkers:
            hits, remaining = np.empty(len(rows), np.int32), np.empty(len(rows))
            solids = sweeps.solids_of(obstacles)
            sweeps.first_contacts(solids, self._tables.arrays, rows, (hits, remaining))
            for index in np.flatnonzero(hits != NO_ROW).tolist():
                yield walkers[index], obstacles[hits[index]], float(remaining[index])

    def _enters_closed_area(self, walker: Walker) -> bool:
        if walker.area_mask is None:
            return False
        scene, actor = self._scene, walker.body.actor
        closed = scene.services_for(walker.may_open).closed_areas(
            actor, walker.lead_in()[-1], walker.area_mask, scene.surroundings
        )
        ahead = shapely.LineString(walker.route.remaining_path.points.repeat(2, axis=0))
        # Shrink each area slightly, so that a route along its edge does not count as entering.
        return any(area.shape.buffer(-WELD).dwithin(ahead, actor.radius) for area in closed)


def _with_extra_cost(walkers: Sequence[Walker]) -> dict[Walker, float]:
    """Those whose routes cost more than their length, with that length. Like ones share a batch."""
    alike: dict[Hashable, list[Walker]] = {}
    for walker in walkers:
        key = walker.cost_key()
        alike.setdefault(walker if key is None else (key, walker.body.actor.height), []).append(
            walker
        )
    dear: dict[Walker, float] = {}
    for group in alike.values():
        if (cost_map := group[0].costs()) is not None:
            routes = as_routes(*(walker.route.remaining_path for walker in group))
            rows = np.flatnonzero(cost_map.costs(routes) > routes.lengths + WELD).tolist()
            dear |= {group[row]: routes.lengths.item(row) for row in rows}
    return dear
