"""Moves the members that are on links. They cannot steer, so they stop for what is in the way."""

from __future__ import annotations

from outwit.plugins.agents.avoidance.links.sweeps import SweepRecord, Sweeps, gap_to, start_sweep
from outwit.plugins.agents.avoidance.neighbours import NeighbourGrid, find_neighbours
from outwit.plugins.agents.avoidance.records import (
    CROSSING,
    FIXED,
    OVERLAP,
    MemberRecord,
    Members,
    norm,
    z_overlaps,
)
from outwit.plugins.agents.avoidance.waypoints import distance_from_leg, entry_tolerance
from outwit.plugins.agents.bodies.records import Point
from outwit.plugins.agents.locomotion.path_following import advance_on_route
from outwit.plugins.agents.locomotion.records import CLEARED, Tables
from outwit.plugins.agents.tables import NO_ROW
from outwit.plugins.space.geometry.points import Ints
from outwit.plugins.space.geometry.tolerances import FLUSH
from outwit.plugins.space.kernels import brief, inlined
from outwit.plugins.space.navigation.baking.mesh import NONE

# A step that is blocked is tried at half its length, up to this many times in all.
_TRIES = 4


@brief
def cross_links(
    members: Members,
    claimants: Ints,
    tables: Tables,
    sweeps: Sweeps,
    grid: NeighbourGrid,
    dt: float,
) -> None:
    """Advance those of the claimants who are on links, oldest claim first."""
    for index in range(len(claimants)):
        row = claimants[index]
        me = members[row]
        if _steps_on(me, sweeps[row], tables):
            me.link_phase, tables[0][me.walker].next = CROSSING, sweeps[row].first
        if me.link_phase != CROSSING:
            continue
        walker, start, last = tables[0][me.walker], (me.x, me.y, me.z), sweeps[row].last
        before, held_back = (walker.next, walker.speed, walker.event), walker.held_back
        # Waiting here for its formation would keep the formation from following.
        walker.held_back, me.state, me.cell = 0.0, FIXED, NONE
        for attempt in range(_TRIES):
            end = advance_on_route(walker, tables, start, dt / 2**attempt)
            if attempt and before[0] <= last < min(walker.next, walker.end - 1):
                # It goes no farther than the exit, from where it can steer.
                end = tables[1][last].x, tables[1][last].y, tables[1][last].z
                walker.next, walker.event = last + 1, before[2]
            me.blocker = _blocker(members, row, end, claimants[:index], tables, sweeps, grid)
            if me.blocker == NO_ROW:
                me.x, me.y, me.z = end
                me.has_moved = True
                break
            walker.next, walker.speed, walker.event = before
            walker.speed /= 2**attempt
        me.velocity_x, me.velocity_y = (me.x - start[0]) / dt, (me.y - start[1]) / dt
        walker.held_back = held_back
        if walker.moves:
            start_sweep(sweeps[row], tables[1], (me.x, me.y, me.z), walker.next)


@inlined
def _steps_on(me: MemberRecord, sweep: SweepRecord, tables: Tables) -> bool:
    """Whether a member enters its link now. One that is on its route walks to the entry."""
    walker = tables[0][me.walker]
    if walker.link_access != CLEARED or not walker.moves or sweep.distance > entry_tolerance(me):
        return False
    return sweep.distance <= FLUSH or distance_from_leg(walker, tables[1], me) > FLUSH


@inlined
def _blocker(
    members: Members,
    row: int,
    end: Point,
    older: Ints,
    tables: Tables,
    sweeps: Sweeps,
    grid: NeighbourGrid,
) -> int:
    """The member whose body or older claim a step would enter, or NO_ROW.

    What the member is already in does not hold it up, or it would never get out.
    """
    me = members[row]
    start = me.x, me.y, me.z
    for other_row in older:
        sweep = sweeps[other_row]
        if norm(sweep.middle_x - end[0], sweep.middle_y - end[1]) > sweep.reach + me.radius:
            continue
        if members[other_row].link_phase == CROSSING and gap_to(sweep, tables[1], me, end) < 0:
            gap = gap_to(sweep, tables[1], me, start)
            if gap >= -OVERLAP and gap_to(sweep, tables[1], me, end) < gap:
                return int(other_row)
    me.x, me.y, me.z = end
    count = find_neighbours(members, row, 0.0, grid)
    me.x, me.y, me.z = start
    for index in range(count):
        other = members[grid.rows[index]]
        gap = norm(other.x - me.x, other.y - me.y) - me.radius - other.radius
        if not z_overlaps(me, other) or grid.gaps[index] < gap >= -OVERLAP:
            return int(grid.rows[index])
    return NO_ROW
