"""Finds the link on a member's route that the member is on, or is coming to."""

from __future__ import annotations

from outwit.plugins.agents.avoidance.links.sweeps import (
    SweepRecord,
    start_sweep,
)
from outwit.plugins.agents.avoidance.records import (
    CROSSING,
    NEXT,
    NO_LINK,
    QUEUEING,
    WAITING,
    WALKING,
    MemberRecord,
)
from outwit.plugins.agents.avoidance.waypoints import entry_tolerance
from outwit.plugins.agents.locomotion.records import (
    BARRED,
    LINK,
    WALK,
    Tables,
    WalkerRecord,
    Waypoints,
    length,
    metres_left,
    offset_to,
)
from outwit.plugins.agents.tables import NO_ROW
from outwit.plugins.space.kernels import inlined

LONGEST_QUEUE = 30.0
"""A member minds no link that is more than this many metres' walk away."""

# One who has landed has right of way for so many seconds, in order to get clear of the exit.
_LANDING_PRIORITY = 1.5
# Links that are less than this many radii's walk apart are a chain.
_CHAIN_RADII = 12.0


@inlined
def find_link(me: MemberRecord, row: int, sweep: SweepRecord, tables: Tables) -> bool:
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
        first = _next_link(walker, waypoints, first, left - LONGEST_QUEUE)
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
