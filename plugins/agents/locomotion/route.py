"""One walker's route and its progress along the route, stored as rows of shared tables."""

from __future__ import annotations

import math
from collections.abc import Callable

import attrs
import numpy as np
from attrs.validators import ge

from outwit.plugins.agents.bodies import Bodies
from outwit.plugins.agents.bodies.records import ground_distance
from outwit.plugins.agents.locomotion.links import with_links
from outwit.plugins.agents.locomotion.path_following import MAX_DEVIATION, measure_remaining
from outwit.plugins.agents.locomotion.records import (
    ESCAPE,
    LINK,
    NO_EVENT,
    WALK,
    Tables,
    WalkerRecord,
    WaypointRecord,
)
from outwit.plugins.agents.sections import LARGEST
from outwit.plugins.agents.tables import Table
from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.geometry.tolerances import FLUSH, WELD
from outwit.plugins.space.navigation import Navigation, Path
from outwit.plugins.space.navigation.baking.links import Links
from outwit.saving import Record


class RouteTables:
    """The tables that hold the state of all of a world's walkers.

    Attributes:
        mask_revision: Goes up whenever a walker's area mask changes.
    """

    def __init__(self, bodies: Bodies) -> None:
        self.bodies = bodies
        self.walkers, self.waypoints = Table(WalkerRecord), Table(WaypointRecord)
        self.mask_revision = 0

    @property
    def arrays(self) -> Tables:
        """The walker, waypoint and body records, as the kernels take them."""
        return self.walkers.records, self.waypoints.records, self.bodies.table.records


@attrs.frozen
class SavedRoute(Record):
    """A route in a save.

    Attributes:
        waypoints: How many of the section's waypoints are this route's.
        next: The index of the waypoint that the walker is heading for.
        waits_at: How many metres before the end the walker has to wait.
        planned: The path as it was planned, if links have added waypoints to it.
    """

    waypoints: int = attrs.field(default=0, validator=ge(0))
    next: int = 0
    waits_at: float | None = None
    length: float = 0.0
    cost: float = 0.0
    planned: Path | None = None


_NO_ROUTE = SavedRoute()


class RouteProgress:
    """One walker's route. In every method, `feet` is the walker's current (x, y, z).

    Attributes:
        path: The route as it was planned, or None while the walker stands still.
    """

    def __init__(self, tables: RouteTables, row: int) -> None:
        self.path: Path | None = None
        self._walkers, self._waypoints, self._row = tables.walkers, tables.waypoints, row
        self._bodies, self._first, self._end = tables.bodies.table, 0, 0

    @property
    def waypoint(self) -> Floats | None:
        """The next point to head for, or None at the end of the route."""
        row = self._next
        return self._waypoints.vector("x")[row].copy() if row < self._end else None

    @property
    def remaining_path(self) -> Path:
        """The rest of the path, from the walker's last known position on it."""
        last = self._walkers.vector("last_x")[self._row]
        points = np.concatenate((last[None], self._waypoints.vector("x")[self._next : self._end]))
        return Path(points, float(np.hypot(*np.diff(points[:, :2], axis=0).T).sum()))

    def leg_kind(self, feet: Floats) -> int:
        """The kind of leg that the walker is on. WALK if the game has moved it off the route."""
        row, legs = self._next, self._waypoints.column("leg")
        if row >= self._end or (leg := int(legs[row])) == WALK:
            return WALK
        walkers, offset = self._walkers, feet - self._walkers.vector("last_x")[self._row]
        moves = walkers.column("moves")[self._row]
        was_moved = offset.any() if moves else ground_distance(*offset) > MAX_DEVIATION
        if was_moved or walkers.column("is_off_route")[self._row]:
            return WALK
        start = self._waypoints.vector("x")[max(row - 1, self._first)]
        is_at_entry = legs[max(row - 1, self._first)] == WALK and np.array_equal(feet, start)
        return WALK if leg == LINK and is_at_entry else leg

    def lead_in(self, feet: Floats, navigation: Callable[[], Navigation]) -> Floats:
        """The points to walk before a new route can start: over a link, or out of a wall."""
        if self.path is None or (leg := self.leg_kind(feet)) == WALK:
            return feet[None]
        row = self._next
        legs = self._waypoints.column("leg")[row : self._end]
        count = int(np.append(legs == leg, False).argmin())
        points = np.concatenate((feet[None], self._waypoints.vector("x")[row : row + count]))
        if leg == LINK:
            return points
        snapped, is_walkable = navigation().snap(points)
        is_exact = np.abs(snapped - points).max(axis=1) <= WELD
        # A game's own steering is never exact, so accept its actor wherever the actor snaps.
        is_exact[0] |= not self._walkers.column("moves")[self._row]
        return points[: int(np.append(is_walkable & is_exact, True).argmax()) + 1]

    def begin(
        self, path: Path, lead_in: Floats, links: Links | None, *, is_escape: bool = False
    ) -> None:
        """Start a path. If the path begins with the lead-in, that part keeps its leg kind."""
        feet = lead_in[0]
        has_lead_in = len(lead_in) > 1 and np.array_equal(path.points[: len(lead_in)], lead_in)
        shared = len(lead_in) - 1 if has_lead_in else 0
        points, legs = with_links(path.points[shared:], links)
        if has_lead_in:
            points = np.concatenate((lead_in[:-1], points))
            legs = np.concatenate((np.full(len(lead_in), self.leg_kind(feet), np.int32), legs[1:]))
        if is_escape:
            legs[legs == WALK] = ESCAPE
        self._store(points, legs)
        self.path, walkers, row = path, self._walkers, self._row
        next_row = self._first + (math.dist(feet, points[0]) <= FLUSH)
        walkers.write(row, first=self._first, next=next_row, end=self._end, is_moving=True)
        self._reset_progress(feet)

    def reopen_last_leg(self) -> None:
        """Head for the last waypoint again."""
        self._walkers.write(self._row, next=self._end - 1)

    def end(self, feet: Floats) -> None:
        """Clear the route, and make `feet` the walker's rest position."""
        self.release()
        self.path, walkers, row = None, self._walkers, self._row
        walkers.write(row, first=0, next=0, end=0, speed=0.0, is_moving=False)
        walkers.vector("rest_x")[row], walkers.vector("desired_x")[row] = feet, 0.0
        self._reset_progress(feet)

    def save(self) -> tuple[SavedRoute, Floats, Ints]:
        """The route, its waypoints, and the kind of leg that leads to each."""
        rows, path = slice(self._first, self._end), self.path
        points, legs = self._waypoints.vector("x")[rows], self._waypoints.column("leg")[rows]
        if path is None:
            return _NO_ROUTE, points, legs
        differs = path.points.tobytes() != points.tobytes()
        progress = len(points), self._next - self._first, min(self.waits_at, LARGEST) or None
        return (
            SavedRoute(*progress, path.length, path.cost, path if differs else None),
            points,
            legs,
        )

    def load(self, saved: SavedRoute, points: Floats, legs: Ints) -> None:
        """Take back what `save` gave."""
        if len(points):
            self._store(points, legs)
            self.path = saved.planned or Path(points, saved.length, saved.cost)
            next_row = self._first + min(max(saved.next, 0), len(points) - 1)
            self._walkers.write(self._row, first=self._first, next=next_row, end=self._end)
            self._walkers.write(self._row, is_moving=True, wait_at=max(saved.waits_at or 0.0, 0.0))

    def release(self) -> None:
        """Free the route's waypoints."""
        if self._end:
            self._waypoints.free(self._first, self._end - self._first)
        self._first = self._end = 0

    def wait_at(self, metres_left: float) -> None:
        """Make the walker wait this many metres before the route's end. 0 removes the wait."""
        self._walkers.write(self._row, wait_at=metres_left)

    @property
    def waits_at(self) -> float:
        """The last value given to `wait_at` for this route."""
        return float(self._walkers.column("wait_at")[self._row])

    @property
    def _next(self) -> int:
        return int(self._walkers.column("next")[self._row])

    def _store(self, points: Floats, legs: Ints) -> None:
        self.release()
        waypoints = self._waypoints
        first = self._first = waypoints.allocate(len(points))
        end = self._end = first + len(points)
        waypoints.vector("x")[first:end], waypoints.column("leg")[first:end] = points, legs
        measure_remaining(waypoints.records, first, end)
        body = self._bodies.records[self._walkers.column("body")[self._row]]
        self._walkers.write(self._row, radius=body["radius"], height=body["height"])

    def _reset_progress(self, feet: Floats) -> None:
        walkers, row = self._walkers, self._row
        walkers.write(row, wait_at=0.0, is_off_route=False, event=NO_EVENT)
        walkers.column("route_revision")[row] += 1
        walkers.vector("last_x")[row] = feet
