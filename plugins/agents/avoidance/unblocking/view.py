"""What `unblocking` reads of a crowd."""

from __future__ import annotations

from collections.abc import Mapping

import attrs
import numpy as np

from outwit.plugins.agents.avoidance.records import FIXED, WALKING, MemberRecord
from outwit.plugins.agents.events import Events
from outwit.plugins.agents.locomotion import Walker
from outwit.plugins.agents.locomotion.route import RouteTables
from outwit.plugins.agents.scene import Scene
from outwit.plugins.agents.tables import NO_ROW, Table
from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.geometry.shapes import Rows

# A body that is slower than this many metres a second is standing.
_STANDING_SPEED = 0.3


@attrs.frozen(eq=False)
class CrowdView:
    """The members, the rows that are in use, and the walker of each row that has one."""

    members: Table[MemberRecord]
    rows: Ints
    walkers: Mapping[int, Walker]
    routes: RouteTables
    scene: Scene
    avoids: bool

    def __getitem__(self, row: int) -> MemberRecord:
        record: MemberRecord = self.members.records[row]
        return record

    def feet(self, rows: int | Rows | Ints) -> Floats:
        """The (x, y, z) of one member, or of several."""
        feet: Floats = self.members.vector("x")[rows].copy()
        return feet

    def is_current(self, row: int) -> bool:
        """Whether a row has a walker that has had no new route since the crowd last moved."""
        if (walker := self.walkers.get(row)) is None:
            return False
        revision = self.routes.walkers.column("route_revision")[walker.row]
        return bool(revision == self.members.column("route_revision")[row])

    def standing(self, *, but: int, idle: bool, stuck: bool = False) -> Ints:
        """The rows of the bodies that will not move; and if asked, the idle and the stuck."""
        column, rows = self.members.column, self.rows[self.rows != but]
        state, walkers = column("state")[rows], column("walker")[rows]
        is_moving = (walkers != NO_ROW) & self.routes.walkers.column("is_moving")[walkers]
        speeds = np.hypot(column("velocity_x")[rows], column("velocity_y")[rows])
        stands = (state != WALKING if idle else state == FIXED) & ~is_moving
        stands |= stuck & is_moving & self.routes.walkers.column("is_stuck")[walkers]
        standing: Ints = rows[stands & (speeds < _STANDING_SPEED) & self.avoids]
        return standing

    def defer(self, events: Events | None) -> None:
        """Have events run once all is done, since a callback may change the crowd."""
        self.scene.events.defer(events or [])


def distances_from(line: Floats, points: Floats) -> Floats:
    """How far each of (n, 3) points is from the line through (m, 3) others."""
    legs = np.diff(line, axis=0, append=line[-1:])
    offsets = points[:, None] - line
    shares = (offsets * legs).sum(axis=2) / np.maximum((legs * legs).sum(axis=1), 1e-18)
    offsets -= shares.clip(0, 1)[..., None] * legs
    distances: Floats = np.sqrt((offsets * offsets).sum(axis=2).min(axis=1))
    return distances
