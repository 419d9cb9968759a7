"""Has members take ladders, drops and jumps in turn.

1. `approach` finds each member's next link, and `ways` groups those who take it in one direction.
2. `queues` gives a member that nears a link a ticket. Those who go one way are admitted together,
   once the link is free and nobody who goes another way has an older ticket.
3. The nearest admitted member *claims* its `sweeps`: the space that its body will pass through.
4. `claims` keeps everyone else out of that space, and lets the member on once it is clear.
5. `crossing` moves those on a link. None enters an older claim, so two never block each other.

All of the state is in the members' records, so a new order or a removal leaves nothing to undo.
"""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from outwit.plugins.agents.avoidance.links.claims import clear_claims, enforce_claims
from outwit.plugins.agents.avoidance.links.crossing import cross_links
from outwit.plugins.agents.avoidance.links.queues import update_queues
from outwit.plugins.agents.avoidance.links.sweeps import SweepRecord
from outwit.plugins.agents.avoidance.links.ways import WayRecord
from outwit.plugins.agents.avoidance.neighbours import NeighbourGrid
from outwit.plugins.agents.avoidance.records import GroupNav, MemberRecord
from outwit.plugins.agents.locomotion.route import RouteTables
from outwit.plugins.agents.tables import Table
from outwit.plugins.space.geometry.points import Ints

__all__ = ["LinkTraffic"]


class LinkTraffic:
    """Runs the kernels for links, and owns their buffers."""

    def __init__(self, members: Table[MemberRecord], routes: RouteTables) -> None:
        self._members, self._routes = members, routes
        self._sweeps, self._ways = Table(SweepRecord), Table(WayRecord)
        self._users = np.empty(0, np.int32)
        self._was_used = False

    @property
    def is_needed(self) -> bool:
        """Whether any route takes a link, or any member has yet to be told that none does."""
        return self._was_used or bool(self._routes.with_links)

    def loaded(self) -> None:
        """Note that the members have been read from a save, in which they may have used a link."""
        self._was_used = bool(self._routes.bodies.scene.level.links)

    def step(self, rows: Ints, navs: Iterable[GroupNav], grid: NeighbourGrid, dt: float) -> None:
        """Move those on links by `dt` seconds, and tell the others where they may go."""
        members, tables = self._members.records, self._routes.arrays
        if (missing := len(members) - len(self._users)) > 0:
            self._sweeps.allocate(missing)
            self._ways.allocate(missing)
            self._users = np.empty(len(members), np.int32)
        sweeps = self._sweeps.records
        count = update_queues(members, rows, tables, sweeps, (self._ways.records, self._users), dt)
        claimants, self._was_used = self._users[:count], bool(self._routes.with_links)
        if enforce_claims(members, rows, claimants, tables, sweeps, grid, dt):
            for nav in navs:
                clear_claims(members, nav, tables, sweeps)
        cross_links(members, claimants, tables, sweeps, grid, dt)
