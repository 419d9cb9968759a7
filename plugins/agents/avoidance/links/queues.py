"""Decides whose turn it is at each link.

A *way* is one link in one direction. Ways are *rivals* if bodies on them could touch, as they can
on one link in both directions, or on two ladders that share a landing.

Links with little floor between them are a *chain*. Those who take a chain are admitted to all of
it, and go over each landing one at a time, since there is no room to wait there.
"""

from __future__ import annotations

import math

import numpy as np

from outwit.plugins.agents.avoidance.links.sweeps import (
    SweepRecord,
    Sweeps,
    start_sweep,
    sweeps_meet,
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
    BARRED,
    LINK,
    QUEUED,
    WALK,
    Tables,
    WalkerRecord,
    Waypoints,
    length,
    metres_left,
    offset_to,
)
from outwit.plugins.agents.tables import NO_ROW, Records
from outwit.plugins.space.geometry.points import Ints
from outwit.plugins.space.kernels import brief, inlined

# A member takes a ticket this many radii before an entry, plus what it needs to stop in.
_QUEUE_RADII = 6.0
# Farther off, up to the first figure in metres, it stops once it is so near one who waits.
_LONGEST_QUEUE, _QUEUE_GAP = 30.0, 0.7
# The seconds after which those who have not used their turn lose it to a rival.
_TURN_TIME = 2.5
# The seconds for which a queue still counts as moving, after anybody has moved on its link.
_MOVING_TIME = 1.5
# The queue stands still once its head has stood at the entry for so many seconds.
_HELD_TIME = 0.3
# One who has landed has right of way for so many seconds, in order to get clear of the exit.
_LANDING_PRIORITY = 1.5
# Links that are less than this many radii's walk apart are a chain.
_CHAIN_RADII = 12.0
_NO_TICKET = 1 << 62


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
        if members[row].walker != NO_ROW and _find_link(members[row], row, sweeps[row], tables):
            way_count = _join_way(members, row, tables, sweeps, ways, way_count)
            users[count], count, ticket = row, count + 1, max(ticket, members[row].ticket)
    for row in users[:count]:
        ticket = _take_ticket(members, row, tables, sweeps, ticket)
        _count_in(members, row, tables, sweeps, ways[sweeps[row].way])
    _compare_ways(members, ways, way_count, tables, sweeps)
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
def _find_link(me: MemberRecord, row: int, sweep: SweepRecord, tables: Tables) -> bool:
    """Fill in the sweep of the link that a member is on or near. False if there is none."""
    walker, waypoints, feet = tables[0][me.walker], tables[1], (me.x, me.y, me.z)
    walker.link_access, first, was_crossing = BARRED, walker.next, me.link_phase == CROSSING
    if not (walker.is_moving and first < walker.end) or walker.is_off_route:
        _leave_queue(me)
        return False
    if not walker.moves and (was_crossing or waypoints[first].leg == LINK):
        # The game may not make the steps that have been planned in this frame.
        body, first = tables[2][me.body], walker.first + me.reached
        feet = body.x, body.y, body.z
    sweep.radius, sweep.height, sweep.distance = me.radius, me.height, 0.0
    # One who has landed in this frame has no cell to steer in until the next.
    has_just_landed = was_crossing and me.has_moved and waypoints[first].leg == WALK
    if waypoints[first].leg == LINK or has_just_landed:
        if me.link_phase < NEXT:
            me.entry_x, me.entry_y, me.entry_z, me.ticket = feet[0], feet[1], feet[2], 0
        me.link_phase = CROSSING
    else:
        me.priority_for = _LANDING_PRIORITY if was_crossing else me.priority_for
        left = metres_left(walker, waypoints, feet)
        first = _next_link(walker, waypoints, first, left - _LONGEST_QUEUE)
        if first == NO_ROW or waypoints[first - 1].remaining <= walker.wait_at:
            _leave_queue(me)
            return False
        entry = waypoints[first - 1]
        dx, dy, dz = offset_to(entry, (me.entry_x, me.entry_y, me.entry_z))
        if was_crossing or length(dx, dy, dz) > me.radius:
            _leave_queue(me)
        me.entry_x, me.entry_y, me.entry_z = entry.x, entry.y, entry.z
        sweep.distance = left - entry.remaining
        if was_crossing and me.is_in_chain:
            # No ticket is older than this one.
            me.link_phase, me.ticket = WAITING, -1 - row
        feet = feet if sweep.distance <= entry_tolerance(me) else (entry.x, entry.y, entry.z)
    sweep.last = _exit_of(walker, waypoints, first)
    sweep.chain_last = _end_of_chain(walker, waypoints, sweep.last, me.radius)
    me.is_in_chain = sweep.chain_last > sweep.last
    start_sweep(sweep, waypoints, feet, first)
    return True


@inlined
def _next_link(walker: WalkerRecord, waypoints: Waypoints, start: int, until: float) -> int:
    """The first waypoint on a link that begins with more than `until` metres left, or NO_ROW."""
    for row in range(start, walker.end):
        if waypoints[row].leg == LINK:
            return row
        if waypoints[row].remaining < until:
            break
    return NO_ROW


@inlined
def _exit_of(walker: WalkerRecord, waypoints: Waypoints, row: int) -> int:
    """The last waypoint of the link that leads to this one; or the one before, if none does."""
    while row < walker.end and waypoints[row].leg == LINK:
        row += 1
    return row - 1


@inlined
def _end_of_chain(walker: WalkerRecord, waypoints: Waypoints, last: int, radius: float) -> int:
    """The last exit of the chain that has an exit at `last`. Turning back there is no chain."""
    while True:
        left = waypoints[last].remaining
        row = _next_link(walker, waypoints, last + 1, left - _CHAIN_RADII * radius)
        if row == NO_ROW or waypoints[row - 1].remaining == left:
            return last
        last = _exit_of(walker, waypoints, row)


@inlined
def _leave_queue(me: MemberRecord) -> None:
    me.link_phase, me.ticket, me.queue_moves_for = NO_LINK, 0, 0.0
    me.state = WALKING if me.state == QUEUEING else me.state


@inlined
def _same_place(one: SweepRecord, other: SweepRecord) -> float:
    """How far apart two bodies' ends of one link may be. A wider body lands farther from a wall."""
    return 2 * abs(one.radius - other.radius) + min(one.radius, other.radius) / 2 + 1e-3


@inlined
def _join_way(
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
    way.ticket = way.rival_ticket = _NO_TICKET
    way.is_busy = way.is_crossed = way.is_moving = way.is_held = False
    way.has_busy_rival = way.has_moving_rival = way.is_landing_taken = False
    return count + 1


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
    lag = _LONGEST_QUEUE if tables[0][me.walker].held_back > 0.5 else 0.0
    return sweep.distance + lag - (me.radius / 4 if me.link_phase == NEXT else 0.0)


@inlined
def _compare_ways(members: Members, ways: Ways, count: int, tables: Tables, sweeps: Sweeps) -> None:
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
        is_wanted = way.rival_ticket < _NO_TICKET or way.has_busy_rival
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
