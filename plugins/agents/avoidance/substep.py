"""One substep of the crowd: each member in turn picks a velocity, avoids others, and moves."""

from __future__ import annotations

import math

from outwit.plugins.agents.avoidance.collision_avoidance import HORIZON, safe_speed, steer
from outwit.plugins.agents.avoidance.crowded_goals import occupies_goal, same_goal
from outwit.plugins.agents.avoidance.hazards import add_claim, find_circles
from outwit.plugins.agents.avoidance.integration import accelerated_step, move, update_heading
from outwit.plugins.agents.avoidance.neighbours import NeighbourGrid, find_neighbours
from outwit.plugins.agents.avoidance.preferred_velocity import (
    ARRIVED,
    along_route,
    back_to_rest,
    in_queue,
    separation,
)
from outwit.plugins.agents.avoidance.progress import press_on_idle
from outwit.plugins.agents.avoidance.records import (
    CROSSING,
    FIXED,
    IDLE,
    OVERLAP,
    QUEUEING,
    WALKING,
    GroupNav,
    MemberRecord,
    Members,
    Motion,
    gap_between,
    norm,
    unit,
)
from outwit.plugins.agents.avoidance.traffic import check_traffic, merging_speed, update_corner
from outwit.plugins.agents.avoidance.waypoints import distance_from_leg
from outwit.plugins.agents.avoidance.yielding import give_way, request_yield, update_priority
from outwit.plugins.agents.locomotion.path_following import advance_on_route
from outwit.plugins.agents.locomotion.records import (
    REACHED,
    WALK,
    Tables,
    WalkerRecord,
    metres_left,
)
from outwit.plugins.agents.tables import NO_ROW
from outwit.plugins.space.geometry.points import Ints
from outwit.plugins.space.geometry.tolerances import FLUSH, SEAM
from outwit.plugins.space.kernels import brief, inlined
from outwit.plugins.space.navigation.baking.mesh import NONE
from outwit.plugins.space.navigation.searching.surface import slide

# A member gives way at this fraction of its speed.
_YIELD_SPEED = 0.8
# A member looks for neighbours this many metres beyond the farthest that it last had room for.
_SEARCH_SLACK = 0.3
# Seconds for an avoiding member to change velocity by its full speed, and for its facing to follow.
_RESPONSE_TIME, _FACING_LAG = 0.12, 0.15


@brief
def step_members(
    members: Members, all_rows: Ints, nav: GroupNav, tables: Tables, grid: NeighbourGrid, dt: float
) -> int:
    """Advance the members on one mesh by `dt` seconds. Return how many are still awake."""
    (walkers, waypoints, bodies), awake = tables, 0
    for my_row in nav.rows:
        me = members[my_row]
        if not me.is_awake:
            continue
        walker, body = walkers[me.walker], bodies[me.body]
        is_walking = walker.is_moving and walker.next < walker.end and not walker.is_off_route
        if is_walking and (me.cell == NONE or waypoints[walker.next].leg != WALK):
            if me.link_phase != CROSSING:
                _move_off_mesh(me, walker, tables, dt)
            wake_neighbours(members, my_row, grid)
        elif me.state == FIXED:
            me.velocity_x = me.velocity_y = 0.0
            me.is_awake = False
            wake_neighbours(members, my_row, grid)
        else:
            if me.state == WALKING:
                check_traffic(members, my_row, grid, me.best_distance, body.speed, dt)
            within = min(body.speed * HORIZON, me.search_gap or math.inf)
            count = find_neighbours(members, my_row, within, grid)
            is_full = count == len(grid.rows)
            me.search_gap = max(grid.gaps[count - 1], 0.0) + _SEARCH_SLACK if is_full else 0.0
            is_alone = me.state == WALKING and not count and me.yields_for <= 0
            is_alone = is_alone and me.right_bias == 0 and me.claim_radius == 0
            if not (is_alone and _keep_to_route(nav, me, tables, dt)):
                _step_member(members, all_rows, nav, tables, my_row, grid.rows[:count], dt)
        awake += me.is_awake
    return awake


@inlined
def _keep_to_route(nav: GroupNav, me: MemberRecord, tables: Tables, dt: float) -> bool:
    """Step exactly along the route. False, and no step, if the member or the step is off it."""
    (walkers, waypoints, _), start = tables, (me.x, me.y, me.z)
    walker = walkers[me.walker]
    if distance_from_leg(walker, waypoints, me) > FLUSH:
        return False
    before = walker.next, walker.speed, walker.event
    x, y, z = advance_on_route(walker, tables, start, dt)
    cell, end_x, end_y = slide(nav.mesh, (me.cell, me.x, me.y), x - me.x, y - me.y, nav.visited)
    if walker.next < walker.end and waypoints[walker.next].leg != WALK:
        cell = NONE
    elif norm(end_x - x, end_y - y) > SEAM:
        walker.next, walker.speed, walker.event = before
        return False
    me.velocity_x, me.velocity_y = (x - me.x) / dt, (y - me.y) / dt
    me.course_x, me.course_y = me.pref_x, me.pref_y = unit(x - me.x, y - me.y)
    me.x, me.y, me.z, me.cell, me.has_moved, me.blocker = x, y, z, cell, True, NO_ROW
    me.lane = 0.0
    update_priority(me, metres_left(walker, waypoints, (x, y, z)), dt)
    if walker.next == walker.end or walker.event == REACHED:
        me.state, me.stalled_for = FIXED, 0.0
    else:
        update_corner(me, walker, waypoints)
    return True


@inlined
def _move_off_mesh(me: MemberRecord, walker: WalkerRecord, tables: Tables, dt: float) -> None:
    """Walk a stretch that is off the mesh, such as the way out of a wall, without avoidance."""
    x, y, z = advance_on_route(walker, tables, (me.x, me.y, me.z), dt)
    me.velocity_x, me.velocity_y = (x - me.x) / dt, (y - me.y) / dt
    me.x, me.y, me.z, me.cell, me.state, me.has_moved = x, y, z, NONE, FIXED, True


@inlined
def wake_neighbours(members: Members, my_row: int, grid: NeighbourGrid) -> None:
    """Wake the neighbours of a member that does not steer. Idle ones in its path step aside."""
    me = members[my_row]
    speed = norm(me.velocity_x, me.velocity_y)
    me.pref_x, me.pref_y = unit(me.velocity_x, me.velocity_y)
    me.rank = -math.inf
    for index in grid.rows[: find_neighbours(members, my_row, min(speed / 2, grid.size), grid)]:
        other = members[index]
        other.is_awake |= gap_between(me, other) < -OVERLAP and other.state != FIXED
        x, y = other.x - me.x, other.y - me.y
        is_in_line = abs(me.pref_x * y - me.pref_y * x) < me.radius + other.radius
        if other.state == IDLE and is_in_line and me.pref_x * x + me.pref_y * y > 0:
            give_way(other, me, my_row, my_row)


@inlined
def _step_member(
    members: Members,
    all_rows: Ints,
    nav: GroupNav,
    tables: Tables,
    my_row: int,
    near: Ints,
    dt: float,
) -> None:
    me = members[my_row]
    walker, body = tables[0][me.walker], tables[2][me.body]
    if len(nav.hazards.spheres):
        find_circles(nav.hazards, me, tables)
    else:
        me.circles = 0
    if me.claim_radius > 0 and not me.is_in_line:
        add_claim(nav.hazards, me)
    if me.state == WALKING:
        pref = along_route(members, all_rows, nav, tables, my_row, near, dt)
    elif me.state == QUEUEING:
        pref = in_queue(me, walker)
    else:
        pref = back_to_rest(members, nav, me, tables, dt)
    if me.claim_radius > 0 and me.is_in_line:
        add_claim(nav.hazards, me)
    is_on_route = me.yields_for <= 0
    if not is_on_route:
        me.yields_for -= dt
        pref = Motion(me.yield_x, me.yield_y, _YIELD_SPEED * body.speed, 3 * me.radius + 0.1)
    is_apart = len(near) == 0 or gap_between(me, members[near[0]]) >= -OVERLAP
    if not is_apart:
        pref = separation(members, my_row, near, pref, body.speed, dt)
    me.pref_x, me.pref_y, me.blocker = pref.x, pref.y, NO_ROW
    x, y = pref.x * pref.speed, pref.y * pref.speed
    if pref.speed > 0 and is_apart and (len(near) or not is_on_route):
        x, y = _avoiding_velocity(members, nav, tables, my_row, near, pref, is_on_route, dt)

    is_among_others = me.blocker != NO_ROW or not is_on_route
    rate = min(body.acceleration, body.speed / _RESPONSE_TIME if is_among_others else math.inf)
    dx, dy = accelerated_step(me, x, y, rate, dt)
    if is_on_route and is_apart and pref.reach <= max(1.5 * norm(dx, dy), ARRIVED):
        last_step = min(pref.reach, body.speed * dt)
        dx, dy = pref.x * last_step, pref.y * last_step
    move(members, nav, me, near, dx, dy, dt)

    if me.state == WALKING:
        walker.speed = norm(me.velocity_x, me.velocity_y)
        update_heading(me, walker, body, min(dt / _FACING_LAG, 1.0) if is_among_others else 1.0)
    elif not is_apart and members[near[0]].state != FIXED and me.host == NO_ROW:
        walker.rest_x, walker.rest_y, walker.rest_z = me.x, me.y, me.z
    is_at_rest = pref.speed == 0 and me.velocity_x == 0 and me.velocity_y == 0
    me.is_awake = me.state >= WALKING or me.waits_for > 0 or not is_at_rest


@inlined
def _is_displaced(me: MemberRecord, tables: Tables) -> bool:
    """Whether an idle member is away from its own rest position."""
    if me.state != IDLE:
        return False
    walker = tables[0][me.walker]
    return norm(walker.rest_x - me.x, walker.rest_y - me.y) > me.radius


@inlined
def _avoiding_velocity(
    members: Members,
    nav: GroupNav,
    tables: Tables,
    my_row: int,
    near: Ints,
    pref: Motion,
    is_on_route: bool,
    dt: float,
) -> tuple[float, float]:
    """The collision-free velocity nearest the preferred one. A blocked member asks for way."""
    me = members[my_row]
    walker, body = tables[0][me.walker], tables[2][me.body]
    way, free = steer(nav, members, me, near, pref, is_on_route)
    along, speed = way.x * pref.x + way.y * pref.y, safe_speed(way, body.acceleration)
    if is_on_route:
        speed *= min(0.4 + 0.8 * max(along, 0.0), 1.0)
    if me.blocker != NO_ROW:
        blocker, is_slowed = members[me.blocker], speed * along < pref.speed / 2 or along < 0.5
        if me.state == WALKING:
            # Members that have arrived at the same goal make room for this one.
            has_claim = occupies_goal(me, blocker, walker.reports_displacement)
            has_claim = has_claim and not same_goal(me, blocker)
        else:
            has_claim = norm(blocker.x - walker.rest_x, blocker.y - walker.rest_y) < blocker.radius
            has_claim = has_claim and me.host == NO_ROW and not _is_displaced(blocker, tables)
        if not (is_on_route and has_claim):
            request_yield(members, my_row, free, is_slowed, dt)
            if is_on_route:
                press_on_idle(nav.mesh, members, me, pref, free, dt)
    if is_on_route and me.state == WALKING and not walker.keeps_lane:
        speed = min(speed, merging_speed(members, me, near))
    return way.x * speed, way.y * speed
