"""One walker's route and its progress along the route, stored as rows of shared tables."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import attrs
import numpy as np
from attrs.validators import ge

from outwit.plugins.agents.bodies import Bodies
from outwit.plugins.agents.bodies.records import ground_distance
from outwit.plugins.agents.locomotion import route_starts
from outwit.plugins.agents.locomotion.links import with_links
from outwit.plugins.agents.locomotion.path_following import MAX_DEVIATION, is_near_slot
from outwit.plugins.agents.locomotion.records import (
    ESCAPE,
    LINK,
    NO_EVENT,
    UNCHECKED,
    WALK,
    Tables,
    WalkerRecord,
    WaypointRecord,
)
from outwit.plugins.agents.locomotion.shared_searches import GoalFields
from outwit.plugins.agents.sections import LARGEST
from outwit.plugins.agents.tables import NO_ROW, Table
from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.geometry.tolerances import FLUSH, WELD
from outwit.plugins.space.navigation import Navigation, Path
from outwit.plugins.space.navigation.baking.links import Links
from outwit.plugins.space.navigation.routes import Routes, arrays_of
from outwit.saving import Record


class RouteTables:
    """The tables that hold the state of all of a world's walkers.

    Attributes:
        mask_revision: Goes up whenever a walker's area mask changes.
        fields: The searches that walkers with one goal share.
        with_links: The rows of the walkers whose routes take a link.
    """

    def __init__(self, bodies: Bodies) -> None:
        self.bodies = bodies
        self.walkers = Table(WalkerRecord, leader=NO_ROW, route_revision=1)
        self.waypoints = Table(WaypointRecord)
        self.mask_revision = 0
        self.fields = GoalFields(bodies.scene)
        self.with_links: set[int] = set()

    @property
    def arrays(self) -> Tables:
        """The walker, waypoint and body records, as the kernels take them."""
        return self.walkers.records, self.waypoints.records, self.bodies.table.records

    def feet_at(self, rows: Ints) -> Floats:
        """The (x, y, z) of the walkers in these rows, as the bodies were last read."""
        feet: Floats = self.bodies.table.vector("x")[self.walkers.column("body")[rows]]
        return feet

    def feet(self, walkers: Sequence[Any]) -> Floats:
        """As `feet_at`, for the walkers themselves."""
        return self.feet_at(np.array([walker.row for walker in walkers], np.int32))

    def begin_routes(self, rows: Ints, firsts: Ints, routes: Routes, indices: Ints) -> None:
        """Start walkers on some of a batch of routes, for which they have reserved waypoints."""
        points, offsets = arrays_of(routes)
        route_starts.begin_routes(self.arrays, rows, firsts, (points, offsets), indices)
        self.walkers.column("has_slot")[rows] = False

    def set_slots(self, walkers: Sequence[Any], slots: Floats) -> None:
        """Give walkers places of their own, to turn off for near the ends of their routes."""
        rows = [walker.row for walker in walkers]
        self.walkers.vector("slot_x")[rows], self.walkers.column("has_slot")[rows] = slots, True
        self.walkers.column("is_stuck")[rows] = False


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
        is_active: Whether there is a route. If not, the walker stands still.
    """

    def __init__(self, tables: RouteTables, row: int) -> None:
        self.is_active = False
        # A route of a batch is made into a path only if somebody asks for that.
        self._path: Path | tuple[Routes, int] | None = None
        self._walkers, self._waypoints, self._row = tables.walkers, tables.waypoints, row
        self._tables, self._first, self._end = tables, 0, 0

    @property
    def path(self) -> Path | None:
        """The route as it was planned, or None while the walker stands still."""
        if isinstance(self._path, tuple):
            self._path = self._path[0].path(self._path[1])
        return self._path

    @property
    def slot(self) -> Floats | None:
        """The walker's own goal, while it is on a route that it shares with a group."""
        has_slot = self._walkers.column("has_slot")[self._row]
        return self._walkers.vector("slot_x")[self._row].copy() if has_slot else None

    @property
    def is_near_slot(self) -> bool:
        """Whether it is time to leave the shared route for the slot."""
        return self.slot is not None and is_near_slot(self._tables.arrays, self._row)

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
        return WALK if leg == LINK and is_at_entry and not self._takes_turns else leg

    def lead_in(self, feet: Floats, navigation: Callable[[], Navigation]) -> Floats:
        """The points to walk before a new route can start: over a link, or out of a wall."""
        if not self.is_active or (leg := self.leg_kind(feet)) == WALK:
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
    ) -> bool:
        """Start a path, and say whether there is anywhere to go.

        If the path begins with the lead-in, that part keeps its leg kind.
        """
        has_lead_in = len(lead_in) > 1 and np.array_equal(path.points[: len(lead_in)], lead_in)
        shared = len(lead_in) - 1 if has_lead_in else 0
        points, legs = with_links(path.points[shared:], links)
        if has_lead_in:
            # A link that begins where the lead-in ends needs an entry at which to wait for it.
            skip = 0 if self._takes_turns and LINK in legs[1:2] else 1
            points, kind = np.concatenate((lead_in, points[skip:])), self.leg_kind(lead_in[0])
            legs = np.concatenate((np.full(len(lead_in), kind, np.int32), legs[skip:]))
        if is_escape:
            legs[legs == WALK] = ESCAPE
        self._path, first = path, self._allocate(len(points))
        if links is not None and LINK in legs:
            self._tables.with_links.add(self._row)
        points = np.array(points, np.float64, order="C")
        return route_starts.begin_route(self._tables.arrays, self._row, first, points, legs)

    def reserve(self, routes: Routes, index: int, count: int) -> int:
        """Take a route of a batch. Return the first of `count` waypoints for `begin_routes`."""
        self._path = routes, index
        return self._allocate(count)

    def mark_detour(self, round_about: Floats) -> None:
        """Make the route a detour, until it has passed its point that is nearest a place."""
        points = self._waypoints.vector("x")[self._first : self._end]
        row = self._first + int(np.linalg.norm(points - round_about, axis=1).argmin())
        remaining = self._waypoints.column("remaining")[row] - MAX_DEVIATION
        self._walkers.write(self._row, detour_until=max(remaining, FLUSH))

    def reopen_last_leg(self) -> None:
        """Head for the last waypoint again."""
        self._walkers.write(self._row, next=self._end - 1)

    def end(self, feet: Floats) -> None:
        """Clear the route, and make `feet` the walker's rest position."""
        self.release()
        self._path, walkers, row = None, self._walkers, self._row
        walkers.write(row, first=0, next=0, end=0, speed=0.0, is_moving=False)
        walkers.write(row, has_slot=False, is_stuck=False, detour_until=0.0)
        walkers.vector("rest_x")[row], walkers.vector("desired_x")[row] = feet, 0.0
        walkers.write(row, wait_at=0.0, is_off_route=False, event=NO_EVENT)
        walkers.column("route_revision")[row] += 1
        walkers.vector("last_x")[row] = feet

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
            first, arrays = self._allocate(len(points)), (np.array(points), legs.astype(np.int32))
            route_starts.store_route(self._tables.arrays, self._row, first, *arrays)
            if LINK in legs:
                self._tables.with_links.add(self._row)
            self._path = saved.planned or Path(points, saved.length, saved.cost)
            next_row = self._first + min(max(saved.next, 0), len(points) - 1)
            self._walkers.write(self._row, next=next_row, wait_at=max(saved.waits_at or 0.0, 0.0))

    def release(self) -> None:
        """Free the route's waypoints."""
        if self._end:
            self._waypoints.free(self._first, self._end - self._first)
        self._first, self._end, self.is_active = 0, 0, False
        self._tables.with_links.discard(self._row)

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

    @property
    def _takes_turns(self) -> bool:
        return bool(self._walkers.column("link_access")[self._row] != UNCHECKED)

    def _allocate(self, count: int) -> int:
        """Make room for so many waypoints, and return the row of the first."""
        # A block's size is a power of two, so the old one often fits.
        if not self._end or (self._end - self._first - 1).bit_length() != (count - 1).bit_length():
            self.release()
            self._first = self._waypoints.allocate(count)
        self._end, self.is_active = self._first + count, True
        self._tables.with_links.discard(self._row)
        return self._first
