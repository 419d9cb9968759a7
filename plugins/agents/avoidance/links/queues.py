"""Decides whose turn it is at each link."""

from __future__ import annotations

import numpy as np

from outwit.plugins.agents.avoidance.links.approach import LONGEST_QUEUE, find_link
from outwit.plugins.agents.avoidance.links.sweeps import (
    SweepRecord,
    Sweeps,
)
from outwit.plugins.agents.avoidance.links.ways import (
    NO_TICKET,
    WayRecord,
    Ways,
    compare_ways,
    join_way,
)
from outwit.plugins.agents.avoidance.progress import STUCK_TIME
from outwit.plugins.agents.avoidance.records import (
    ADMITTED,
    CROSSING,
    NEXT,
    NO_LINK,
    QUEUEING,
    WAITING,
    WALKING,
    MemberRecord,
    Members,
    gap_between,
)
from outwit.plugins.agents.avoidance.waypoints import entry_tolerance
from outwit.plugins.agents.bodies.records import BodyRecord
from outwit.plugins.agents.locomotion.records import (
    QUEUED,
    Tables,
)
from outwit.plugins.agents.tables import NO_ROW
from outwit.plugins.space.geometry.points import Ints
from outwit.plugins.space.kernels import brief, inlined

# A member takes a ticket this many radii before an entry, plus what it needs to stop in.
_QUEUE_RADII = 6.0
# Farther off, it stops once it is this many metres from one who waits.
_QUEUE_GAP = 0.7
# The seconds after which those who have not used their turn lose it to a rival.
_TURN_TIME = 2.5
# The seconds for which a queue still counts as moving, after anybody has moved on its link.
_MOVING_TIME = 1.5
# The queue stands still once its head has stood at the entry for so many seconds.
_HELD_TIME = 0.3


@brief
def update_queues(
    members: Members,
    rows: Ints,
    tables: Tables,
    sweeps: Sweeps,
    buffers: tuple[Ways, Ints],
    dt: float,
) -> int:
    """Advance each member's `link_phase`. List and count those with claims, oldest first."""
    (ways, users), count, way_count, ticket = buffers, 0, 0, 0
    for index in range(len(members)):
        sweeps[index].way = NO_ROW  # Free rows too: a blocker may have been removed.
    for row in rows:
        if members[row].walker != NO_ROW and find_link(members[row], row, sweeps[row], tables):
            way_count = join_way(members, row, tables, sweeps, ways, way_count)
            users[count], count, ticket = row, count + 1, max(ticket, members[row].ticket)
    for row in users[:count]:
        ticket = _take_ticket(members, row, tables, sweeps, ticket)
        _count_in(members, row, tables, sweeps, ways[sweeps[row].way])
    compare_ways(members, ways, way_count, tables, sweeps)
    claims = 0
    for row in users[:count]:
        me, way = members[row], ways[sweeps[row].way]
        _update_turn(me, sweeps[row], way, tables[2][me.body], dt)
        if way.is_landing_taken:
            me.link_phase = ADMITTED if me.link_phase == NEXT else me.link_phase
        elif me.link_phase == ADMITTED and way.head in (np.int64(row), NO_ROW):
            ticket += 1
            me.link_phase, me.ticket, way.head = NEXT, ticket, row
        elif me.link_phase == NEXT and way.head != row:
            me.link_phase = ADMITTED
        _show_phase(me, sweeps[row], tables, way.is_held or way.is_landing_taken)
        if me.link_phase >= NEXT:
            claims = _insert_by_ticket(members, users, claims, row)
    return claims


@inlined
def _queue_distance(body: BodyRecord) -> float:
    return _QUEUE_RADII * body.radius + body.speed * (0.1 + body.speed / (2 * body.acceleration))


@inlined
def _take_ticket(members: Members, row: int, tables: Tables, sweeps: Sweeps, latest: int) -> int:
    """Give a ticket to a member that has come to the link or its queue. Return the latest."""
    me, sweep = members[row], sweeps[row]
    if me.link_phase == NO_LINK:
        has_come = sweep.distance <= _queue_distance(tables[2][me.body])
        if me.blocker != NO_ROW and not has_come:
            other = members[me.blocker]
            is_waiting = other.state == QUEUEING and sweeps[me.blocker].way == sweep.way
            has_come = is_waiting and gap_between(me, other) < _QUEUE_GAP
        me.link_phase, me.ticket = WAITING if has_come else NO_LINK, 0
    if me.link_phase == NO_LINK or me.ticket:
        return latest
    me.ticket = latest + 1
    return latest + 1


@inlined
def _count_in(members: Members, row: int, tables: Tables, sweeps: Sweeps, way: WayRecord) -> None:
    """Add what a member is doing to its way's record."""
    me = members[row]
    if me.link_phase == WAITING:
        way.ticket, way.nearest = min(way.ticket, me.ticket), min(way.nearest, sweeps[row].distance)
    elif me.link_phase == CROSSING:
        way.is_busy = way.is_crossed = True
        way.is_landing_taken |= sweeps[row].chain_last > sweeps[row].last
        way.is_moving |= me.blocker == NO_ROW and me.held_for < STUCK_TIME
    elif me.link_phase != NO_LINK:
        way.is_busy, way.turn_for = True, max(way.turn_for, me.turn_for)
        mine = _place_in_line(me, sweeps[row], tables)
        if way.head == NO_ROW or mine < _place_in_line(members[way.head], sweeps[way.head], tables):
            is_at_entry = sweeps[row].distance <= entry_tolerance(me)
            way.head, way.is_held = row, is_at_entry and me.stalled_for > _HELD_TIME
        way.is_moving |= (
            me.link_phase == NEXT and me.stalled_for < _HELD_TIME and me.yields_for <= 0
        )


@inlined
def _place_in_line(me: MemberRecord, sweep: SweepRecord, tables: Tables) -> float:
    """The metres to the entry. One who waits for its formation goes last, and a claim sticks."""
    lag = LONGEST_QUEUE if tables[0][me.walker].held_back > 0.5 else 0.0
    return sweep.distance + lag - (me.radius / 4 if me.link_phase == NEXT else 0.0)


@inlined
def _update_turn(
    me: MemberRecord, sweep: SweepRecord, way: WayRecord, body: BodyRecord, dt: float
) -> None:
    """Admit a member whose turn has come, or send one who cannot use its turn to the back."""
    is_moving = (way.is_moving or way.has_moving_rival) and me.link_phase != CROSSING
    me.queue_moves_for = _MOVING_TIME if is_moving else max(me.queue_moves_for - dt, 0.0)
    if me.link_phase == WAITING and way.ticket < way.rival_ticket and not way.has_busy_rival:
        # Only the front of a long queue is admitted. The rest move up, and take new tickets.
        is_in_front = sweep.distance <= max(_queue_distance(body), way.nearest + 2 * me.radius)
        me.link_phase = ADMITTED if is_in_front else NO_LINK
        me.turn_for = _TURN_TIME + 2 * sweep.distance / max(body.speed, 0.1)
    elif me.link_phase in (ADMITTED, NEXT):
        me.turn_for = max(me.turn_for - dt, _TURN_TIME if way.is_crossed else 0.0)
        is_wanted = way.rival_ticket < NO_TICKET or way.has_busy_rival
        if is_wanted and way.turn_for == 0 and not way.is_crossed:
            me.link_phase = NO_LINK


@inlined
def _show_phase(me: MemberRecord, sweep: SweepRecord, tables: Tables, is_held: bool) -> None:
    """Have steering, and a game that steers for itself, do as the member's phase requires."""
    if me.state in (WALKING, QUEUEING):
        stands = me.link_phase == WAITING or (me.link_phase == ADMITTED and is_held)
        me.state = QUEUEING if stands else WALKING
    if sweep.distance <= 3 * me.radius:
        me.stuck_for = 0.0  # It needs no new route, however long it stands.
    if me.link_phase in (WAITING, ADMITTED):
        tables[0][me.walker].link_access = QUEUED


@inlined
def _insert_by_ticket(members: Members, rows: Ints, count: int, row: int) -> int:
    slot = count
    while slot and members[rows[slot - 1]].ticket > members[row].ticket:
        rows[slot], slot = rows[slot - 1], slot - 1
    rows[slot] = row
    return count + 1
