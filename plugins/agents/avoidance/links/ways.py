"""Groups the members at links by where they go, and finds which groups are in each other's way.

A *way* is one link in one direction. Ways are *rivals* if bodies on them could touch, as they can
on one link in both directions, or on two ladders that share a landing.

Links with little floor between them are a *chain*. Those who take a chain are admitted to all of
it, and go over each landing one at a time, since there is no room to wait there.
"""

from __future__ import annotations

import math

from outwit.plugins.agents.avoidance.links.sweeps import (
    SweepRecord,
    Sweeps,
    sweeps_meet,
)
from outwit.plugins.agents.avoidance.records import (
    CROSSING,
    MemberRecord,
    Members,
)
from outwit.plugins.agents.locomotion.records import (
    LINK,
    Tables,
    Waypoints,
    length,
    offset_to,
)
from outwit.plugins.agents.tables import NO_ROW, Records
from outwit.plugins.space.kernels import inlined

NO_TICKET = 1 << 62
"""Newer than any ticket."""


class WayRecord:
    """What the members who go one way have in common. It is worked out anew in each substep."""

    # The row of the member that has most of the link before it.
    hindmost: int
    # The oldest ticket of those who wait, and the least distance of any of them from the entry.
    ticket: int
    nearest: float
    # The row of the admitted member that is to enter next, or NO_ROW.
    head: int
    # Whether the head stands at the entry, so that those behind it have nowhere to go.
    is_held: bool
    # Whether the way leads to another of its chain, over a landing that somebody is using.
    is_landing_taken: bool
    # The most seconds that any admitted member has left of its turn.
    turn_for: float
    # Whether anybody is admitted or on the link, is on the link, and is getting on with it.
    is_busy: bool
    is_crossed: bool
    is_moving: bool
    # The oldest ticket on any rival way, and whether any rival is busy or moving.
    rival_ticket: int
    has_busy_rival: bool
    has_moving_rival: bool


Ways = Records[WayRecord]


@inlined
def join_way(
    members: Members, row: int, tables: Tables, sweeps: Sweeps, ways: Ways, count: int
) -> int:
    """Put a member on the way of others who go as it does, or on a new one. Count the ways."""
    me, sweep, end = members[row], sweeps[row], tables[1][sweeps[row].chain_last]
    for index in range(count):
        way = ways[index]
        other, theirs = members[way.hindmost], sweeps[way.hindmost]
        within = _same_place(sweep, theirs)
        dx, dy = other.entry_x - me.entry_x, other.entry_y - me.entry_y
        if length(dx, dy, other.entry_z - me.entry_z) > within:
            continue
        dx, dy, dz = offset_to(tables[1][theirs.chain_last], (end.x, end.y, end.z))
        if length(dx, dy, dz) <= within:
            is_behind = me.link_phase != CROSSING or me.ticket > other.ticket
            way.hindmost = row if is_behind and other.link_phase == CROSSING else way.hindmost
            sweep.way = index
            return count
    way, sweep.way = ways[count], count
    way.hindmost, way.head, way.nearest, way.turn_for = row, NO_ROW, math.inf, 0.0
    way.ticket = way.rival_ticket = NO_TICKET
    way.is_busy = way.is_crossed = way.is_moving = way.is_held = False
    way.has_busy_rival = way.has_moving_rival = way.is_landing_taken = False
    return count + 1


@inlined
def _same_place(one: SweepRecord, other: SweepRecord) -> float:
    """How far apart two bodies' ends of one link may be. A wider body lands farther from a wall."""
    return 2 * abs(one.radius - other.radius) + min(one.radius, other.radius) / 2 + 1e-3


@inlined
def compare_ways(members: Members, ways: Ways, count: int, tables: Tables, sweeps: Sweeps) -> None:
    for index in range(count):
        for earlier in range(index):
            one, other = ways[index], ways[earlier]
            mine, theirs = sweeps[one.hindmost], sweeps[other.hindmost]
            if not sweeps_meet(mine, theirs, tables[1], True):
                continue
            if _leads_to(mine, members[other.hindmost], theirs, tables[1]):
                _note_sequel(one, other)
            elif _leads_to(theirs, members[one.hindmost], mine, tables[1]):
                _note_sequel(other, one)
            else:
                _note_rival(one, other)
                _note_rival(other, one)


@inlined
def _leads_to(
    sweep: SweepRecord, other: MemberRecord, theirs: SweepRecord, waypoints: Waypoints
) -> bool:
    """Whether a chain goes on by the way that another member takes."""
    within, end = _same_place(sweep, theirs), waypoints[theirs.last]
    has_entry = False
    for row in range(sweep.last, sweep.chain_last + 1):
        dx, dy, dz = offset_to(waypoints[row], (end.x, end.y, end.z))
        if has_entry and waypoints[row].leg == LINK and length(dx, dy, dz) <= within:
            return True
        dx, dy, dz = offset_to(waypoints[row], (other.entry_x, other.entry_y, other.entry_z))
        has_entry |= row > sweep.last and length(dx, dy, dz) <= within
    return False


@inlined
def _note_sequel(way: WayRecord, sequel: WayRecord) -> None:
    way.is_landing_taken |= sequel.head != NO_ROW or sequel.ticket < 0
    way.has_moving_rival |= sequel.is_moving


@inlined
def _note_rival(way: WayRecord, rival: WayRecord) -> None:
    way.rival_ticket = min(way.rival_ticket, rival.ticket)
    way.has_busy_rival |= rival.is_busy
    way.has_moving_rival |= rival.is_moving
