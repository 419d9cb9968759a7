"""Keeps members on the floor out of the space that others need for a link, or has them leave it."""

from __future__ import annotations

import math

from outwit.plugins.agents.avoidance.links.sweeps import (
    SweepRecord,
    Sweeps,
    gap_to,
    nearest_in,
    sweeps_meet,
)
from outwit.plugins.agents.avoidance.neighbours import NeighbourGrid, bucket_head, squares_near
from outwit.plugins.agents.avoidance.progress import STUCK_TIME
from outwit.plugins.agents.avoidance.records import (
    CROSSING,
    FIXED,
    IDLE,
    NEXT,
    NO_LINK,
    OVERLAP,
    WAITING,
    WALKING,
    GroupNav,
    MemberRecord,
    Members,
    gap_between,
    z_overlaps,
)
from outwit.plugins.agents.avoidance.yielding import give_way
from outwit.plugins.agents.locomotion.records import CLEARED, LINK, QUEUED, Tables, Waypoints
from outwit.plugins.agents.tables import NO_ROW
from outwit.plugins.space.geometry.points import Ints
from outwit.plugins.space.kernels import brief, inlined
from outwit.plugins.space.navigation.baking.mesh import Mesh
from outwit.plugins.space.navigation.searching.surface import cast

# In metres: how far off a member notices a claim, how far clear of it the member keeps, and the
# gap within which the claim holds the member up.
_NOTICE, _MARGIN, _HELD_GAP = 1.5, 2 * OVERLAP, 0.2
# A passer-by that has been kept out for the first of these seconds goes first until the second.
_PATIENCE, _PASSING_TIME = 2.0, 6.0
# A walker in a claim is left to walk out of it, unless it has been stalled for so many seconds.
_STALL_TIME = 0.4
# The seconds for which a member steps out of a claim at a time, and an idle one then stays out.
_STEP_TIME, _ASIDE_TIME = 0.1, 0.5
# Nobody follows a member that has fewer radii than this to walk from the exit: to the end of its
# route, and to another link.
_ROOM_TO_LAND, _ROOM_TO_QUEUE = 4.0, 30.0
# The way out of a claim is sought in so many directions, for so many steps of half a radius.
_DIRECTIONS, _STEPS = 16, 16


@brief
def enforce_claims(
    members: Members,
    rows: Ints,
    claimants: Ints,
    tables: Tables,
    sweeps: Sweeps,
    grid: NeighbourGrid,
    dt: float,
) -> bool:
    """Tell each member of its nearest claim, and clear those to enter whose links are free.

    Return whether anybody has to step out of a claim.
    """
    for row in rows:
        members[row].claim_radius, members[row].claim_gap = 0.0, _NOTICE
        sweeps[row].trespasses_on = NO_ROW
    for row in claimants:
        sweep, is_free = sweeps[row], True
        reach = sweep.reach + _NOTICE + grid.max_radius
        left, right, low, high = squares_near(grid, sweep.middle_x, sweep.middle_y, reach)
        for line in range(low, high + 1):
            for column in range(left, right + 1):
                index = bucket_head(grid, column, line)
                while index != NO_ROW:
                    other = members[index]
                    is_here = other.column == column and other.row == line
                    if is_here and other.body != members[row].body:
                        is_free &= not _meet(members, row, index, tables, sweeps)
                    index = other.next_in_bucket
        is_free = is_free and members[row].link_phase == NEXT
        if is_free and not _is_cut_across(members, row, claimants, tables, sweeps):
            tables[0][members[row].walker].link_access = CLEARED
    has_trespassers = False
    for row in rows:
        me = members[row]
        is_kept_out = me.claim_radius > 0 and me.state == WALKING and not me.is_in_line
        if is_kept_out and me.kept_out_for < _PASSING_TIME:
            me.kept_out_for += dt * (me.claim_gap < _HELD_GAP or me.kept_out_for > _PATIENCE)
        else:
            me.kept_out_for = 0.0
        has_trespassers |= sweeps[row].trespasses_on != NO_ROW
    return has_trespassers


@inlined
def _is_cut_across(
    members: Members, row: int, claimants: Ints, tables: Tables, sweeps: Sweeps
) -> bool:
    """Whether a member could touch one who takes another way, although the ways are no rivals.

    That happens where two links are barely far enough apart, since nobody enters exactly.
    """
    for other_row in claimants:
        other = members[other_row]
        is_going = other.link_phase == CROSSING or tables[0][other.walker].link_access == CLEARED
        is_going = is_going and sweeps[other_row].way != sweeps[row].way
        if is_going and sweeps_meet(sweeps[row], sweeps[other_row], tables[1], False):
            return True
    return False


@inlined
def _meet(members: Members, row: int, other_row: int, tables: Tables, sweeps: Sweeps) -> bool:
    """Have another member respect a claim. Return whether it keeps the claimant from entering."""
    me, other, sweep, theirs = members[row], members[other_row], sweeps[row], sweeps[other_row]
    feet = other.x, other.y, other.z
    distance, x, y = nearest_in(sweep, tables[1], sweep.last, feet, other.height)
    gap, is_in_line = distance - me.radius - other.radius, theirs.way == sweep.way
    if gap >= _NOTICE:
        return False
    if other.link_phase == CROSSING:
        return gap < -OVERLAP and not (is_in_line and _may_follow(me, other, theirs, tables))
    if other.state == FIXED:
        return gap < -OVERLAP
    goes_first = other.kept_out_for > _PATIENCE or _is_bound_for(other, sweep, tables[1])
    goes_first = goes_first and me.link_phase == NEXT
    if -OVERLAP <= gap < other.claim_gap:
        other.claim_x, other.claim_y, other.claim_gap, other.is_in_line = x, y, gap, is_in_line
        # A circle that is too small to matter still keeps the member's timer running.
        other.claim_radius = OVERLAP if goes_first else me.radius + other.radius + _MARGIN
    if goes_first:
        return True
    walker = tables[0][other.walker]
    is_leaving = other.state == WALKING and other.stalled_for < _STALL_TIME
    is_leaving &= walker.held_back <= 0.5 and other.yields_for <= 0
    is_leaving &= not (is_in_line and other.link_phase != NO_LINK)
    # One whom the game carries across may not be able to stop for it.
    is_leaving &= tables[0][me.walker].moves or me.link_phase == NEXT
    if gap < _room_needed(other) and not is_leaving:
        if theirs.trespasses_on == NO_ROW:
            theirs.trespasses_on = row
    elif other.state == IDLE and other.is_awake:
        rest = walker.rest_x, walker.rest_y, walker.rest_z
        if gap_to(sweep, tables[1], other, rest) < 0:
            other.waits_for, other.blocked_for = max(other.waits_for, _ASIDE_TIME), 0.0
    # Bodies that a game's own steering has run together can only come apart by one going on.
    is_behind = is_in_line and z_overlaps(me, other) and gap_between(me, other) < -OVERLAP
    return gap < -OVERLAP and not is_behind and not (is_leaving and tables[0][me.walker].moves)


@inlined
def _is_bound_for(me: MemberRecord, sweep: SweepRecord, waypoints: Waypoints) -> bool:
    """Whether a member is about to arrive in a claim. It must arrive before it can make room."""
    is_close = me.state == WALKING and me.link_phase == NO_LINK and me.remaining < 2 * _NOTICE
    goal = me.goal_x, me.goal_y, me.goal_z
    return is_close and me.held_for < STUCK_TIME and gap_to(sweep, waypoints, me, goal) < _MARGIN


@inlined
def _room_needed(me: MemberRecord) -> float:
    """The least gap from a claim. Those who wait their turn leave room to step off the link."""
    return 2 * me.radius if me.link_phase == WAITING else OVERLAP / 2


@inlined
def _may_follow(me: MemberRecord, other: MemberRecord, theirs: SweepRecord, tables: Tables) -> bool:
    """Whether a member may enter a link behind another.

    Not if the game carries out either's crossing, since it may not stop half way; and not if the
    other is going to stop at the exit, or to join another queue.
    """
    walker, waypoints = tables[0][other.walker], tables[1]
    stop = theirs.last + 1
    while stop < walker.end and waypoints[stop].leg != LINK:
        stop += 1
    room = waypoints[theirs.last].remaining - max(waypoints[stop - 1].remaining, walker.wait_at)
    needed = (_ROOM_TO_QUEUE if stop < walker.end else _ROOM_TO_LAND) * other.radius
    return walker.moves and tables[0][me.walker].moves and room >= needed


@brief
def clear_claims(members: Members, nav: GroupNav, tables: Tables, sweeps: Sweeps) -> None:
    """Have the members on one mesh who stand in a claim give way to its owner."""
    for row in nav.rows:
        me, owner = members[row], sweeps[row].trespasses_on
        if owner == NO_ROW:
            continue
        x, y = _way_out(nav.mesh, me, sweeps[owner], tables[1])
        if x or y:
            give_way(me, members[owner], owner, owner)
            me.yield_x, me.yield_y, me.yields_for = x, y, _STEP_TIME
            # Those who stand in the trespasser's way have to yield too.
            members[owner].priority_for = max(members[owner].priority_for, _STEP_TIME)
            if tables[0][me.walker].link_access != CLEARED:
                tables[0][me.walker].link_access = QUEUED


@inlined
def _way_out(
    mesh: Mesh, me: MemberRecord, sweep: SweepRecord, waypoints: Waypoints
) -> tuple[float, float]:
    """The direction in which a member is soonest clear of a claim, or else gets clearest."""
    needed, reach = _room_needed(me) + _MARGIN, _STEPS * me.radius / 2 + sweep.radius
    best, least = (0.0, 0.0), 2 * reach - gap_to(sweep, waypoints, me, (me.x, me.y, me.z)) - OVERLAP
    for direction in range(_DIRECTIONS):
        angle = 2 * math.pi * direction / _DIRECTIONS
        x, y = math.cos(angle), math.sin(angle)
        free = reach * cast(mesh, (me.cell, me.x, me.y), x * reach, y * reach)[0]
        for step in range(1, _STEPS + 1):
            metres = min(reach * step / _STEPS, free)
            gap = gap_to(sweep, waypoints, me, (me.x + x * metres, me.y + y * metres, me.z))
            cost = metres - min(gap - needed, me.radius) / 2 if gap >= needed else 2 * reach - gap
            if cost < least:
                best, least = (x, y), cost
            if gap >= needed or metres == free:
                break
    return best
