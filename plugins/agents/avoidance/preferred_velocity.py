"""Preferred velocities: along a route, back to the rest position, or out of an overlap."""

from __future__ import annotations

import math

from outwit.plugins.agents.avoidance.collision_avoidance import HORIZON
from outwit.plugins.agents.avoidance.crowded_goals import has_arrived, is_beside_group, same_goal
from outwit.plugins.agents.avoidance.lanes import along_lane, update_lane
from outwit.plugins.agents.avoidance.records import (
    FIXED,
    IDLE,
    OVERLAP,
    GroupNav,
    MemberRecord,
    Members,
    Motion,
    gap_between,
    norm,
    unit,
)
from outwit.plugins.agents.avoidance.traffic import bear_right, update_corner
from outwit.plugins.agents.avoidance.waypoints import (
    advance_waypoint,
    direction_to,
    steering_target,
)
from outwit.plugins.agents.avoidance.yielding import give_way, update_priority
from outwit.plugins.agents.bodies.records import BodyRecord, Point, ground_distance
from outwit.plugins.agents.locomotion.path_following import DOOR_REACH, top_speed
from outwit.plugins.agents.locomotion.records import (
    REACHED,
    STALE,
    Tables,
    WalkerRecord,
    metres_left,
)
from outwit.plugins.agents.tables import NO_ROW
from outwit.plugins.space.geometry.points import Ints
from outwit.plugins.space.kernels import inlined

ARRIVED = 0.01
"""A member within this many metres of a point has arrived there."""

# A member returns to its rest position at this fraction of its speed.
_RETURN_SPEED = 0.5
# A member goes to a passing place at this fraction of its speed.
_BAY_SPEED = 0.8
# In seconds: until a stuck walker replans; until an idle member gives up returning; for overlapping
# bodies to separate; and between checks for walls.
_STUCK_TIME, _RETURN_TIMEOUT, _SEPARATION_TIME, _WALL_CHECK_INTERVAL = 1.0, 3.0, 0.06, 0.1
# The fraction of the acceleration that is used for braking. The rest is left for turning.
_BRAKING = 0.8
# The tangent of the angle by which a member turns aside to circle a group at its goal.
_CIRCLING_TAN = 2.0
# The step, in metres, of a member that keeps overshooting a gap that it barely fits.
_CREEP_STEP = 0.02
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


@inlined
def along_route(
    members: Members,
    all_rows: Ints,
    nav: GroupNav,
    tables: Tables,
    my_row: int,
    near: Ints,
    dt: float,
) -> Motion:
    """The preferred motion of a member that follows a route. This also sets the walker's event."""
    me, (walkers, waypoints, bodies) = members[my_row], tables
    walker, body = walkers[me.walker], bodies[me.body]
    advance_waypoint(nav, members, me, near, tables)
    target, is_exact = steering_target(walker, waypoints)
    remaining = metres_left(walker, waypoints, (me.x, me.y, me.z))
    distance = ground_distance(target[0] - me.x, target[1] - me.y, target[2] - me.z)
    update_priority(me, remaining, dt)
    if walker.held_back > 0.5:
        me.stalled_for = 0.0
    is_last = is_exact and (
        walker.next == walker.end - 1 or waypoints[walker.next].remaining <= walker.wait_at
    )
    if walker.wait_at > 0 and is_last and distance <= DOOR_REACH:
        # The member must not give way here, or the door that it is opening would never open.
        walker.event, me.stalled_for, me.yields_for, me.state = REACHED, 0.0, 0.0, FIXED
        return Motion(0.0, 0.0, 0.0, 0.0)
    if walker.wait_at == 0 and is_last and distance <= ARRIVED:
        me.x, me.y, me.state, me.has_moved = target[0], target[1], FIXED, True
        walker.event = REACHED if walker.moves else walker.event
        return Motion(0.0, 0.0, 0.0, 0.0)
    must_reach = walker.reports_displacement
    is_circling = walker.wait_at == 0 and is_beside_group(nav.mesh, members, me, near, must_reach)
    me.blocked_for += dt * (is_circling or me.blocked_for > 0)
    if is_circling and has_arrived(members, all_rows, me, remaining, must_reach):
        walker.event, me.state = REACHED, FIXED
        return Motion(0.0, 0.0, 0.0, 0.0)
    update_corner(me, walker, waypoints)
    (x, y), is_straight = unit(target[0] - me.x, target[1] - me.y), True
    me.wall_check_in -= dt
    if me.wall_check_in <= 0 or me.blocker != NO_ROW or me.right_bias > 0 or me.circles:
        # A waiting point touches a shut door, which must not count as a wall to go round.
        short = DOOR_REACH if walker.wait_at > 0 and is_last else 0.0
        aim = (target[0] - short * x, target[1] - short * y, target[2])
        x, y, is_straight = direction_to(nav, me, aim)
        me.wall_check_in = _WALL_CHECK_INTERVAL if is_straight else 0.0
    if me.turn and not (is_exact or walker.keeps_lane or me.is_in_traffic):
        update_lane(nav.mesh, members, me, near, dt)
        x, y = along_lane(nav, me) if me.lane > 0 and is_straight else (x, y)
    else:
        me.lane = 0.0
    me.stuck_for = min(me.stuck_for + dt, me.stalled_for)
    is_lost = me.blocker == NO_ROW or not (is_straight or walker.detour_until)
    if me.stuck_for > _STUCK_TIME and is_lost:
        walker.event, me.stuck_for = STALE, 0.0
    room, me.course_x, me.course_y = max(remaining - walker.wait_at, distance), x, y
    if room > body.speed * HORIZON:
        x, y = bear_right(nav.mesh, me)
    speed = min(top_speed(walker, bodies, remaining), _braking_speed(body, room))
    if me.stalled_for > _STUCK_TIME / 2 and me.blocker == NO_ROW:
        speed = min(speed, (distance if is_straight else _CREEP_STEP) / dt)
    if is_circling:
        side = _CIRCLING_TAN * (1 - 2 * (my_row & 1))
        x, y = unit(x + side * y, y - side * x)
    if is_straight and is_exact:
        return Motion(x, y, speed, distance)
    return Motion(x, y, speed, max(room, body.speed * dt * 2))


@inlined
def in_queue(me: MemberRecord, walker: WalkerRecord) -> Motion:
    """The preferred motion of one who waits its turn at a link: it stands, and yields to anyone."""
    me.rank, me.best_distance, me.stalled_for, me.priority_for = math.inf, math.inf, 0.0, 0.0
    walker.speed = 0.0
    return Motion(0.0, 0.0, 0.0, math.inf)


@inlined
def back_to_rest(
    members: Members, nav: GroupNav, me: MemberRecord, tables: Tables, dt: float
) -> Motion:
    """The preferred motion of an idle member: to its passing place, or back to its rest."""
    walker, body = tables[0][me.walker], tables[2][me.body]
    me.waits_for = max(me.waits_for - dt, 0.0)
    if me.host != NO_ROW:
        return _towards(nav, me, (me.bay_x, me.bay_y, me.bay_z), _BAY_SPEED, body, dt)
    if me.yields_for > 0 and same_goal(me, members[me.yield_origin]):
        # Members that share a goal have no fixed places, so each stays where it made room.
        me.is_settling = True
    if me.is_settling:
        walker.rest_x, walker.rest_y, walker.rest_z = me.x, me.y, me.z
        me.is_settling = me.waits_for > 0
    if me.yields_for > 0 and members[me.yield_origin].state != IDLE:
        me.blocked_for = 0.0
    elif me.blocker != NO_ROW or me.waits_for > 0:
        me.blocked_for += dt
    distance = norm(walker.rest_x - me.x, walker.rest_y - me.y)
    if distance <= 1e-6 or (not walker.moves and distance <= 5 * ARRIVED and me.waits_for == 0):
        walker.rest_x, walker.rest_y, walker.rest_z, distance = me.x, me.y, me.z, 0.0
        me.is_stranded, me.is_guided, me.tries, me.blocked_for = False, False, 0, 0.0
    elif me.waits_for == 0 and max(me.stalled_for, me.blocked_for / 2) > _RETURN_TIMEOUT:
        me.is_stranded, me.is_guided = True, False
    if me.waits_for > 0 or me.is_stranded or distance == 0:
        update_priority(me, 0.0 if me.is_stranded else distance, dt)
        me.best_distance, me.stalled_for = math.inf, 0.0
        return Motion(0.0, 0.0, 0.0, math.inf if me.waits_for > 0 else 0.0)
    return _towards(nav, me, (walker.rest_x, walker.rest_y, walker.rest_z), _RETURN_SPEED, body, dt)


@inlined
def _towards(
    nav: GroupNav, me: MemberRecord, place: Point, pace: float, body: BodyRecord, dt: float
) -> Motion:
    """The motion of a member with no route to a place, at the fraction `pace` of its speed."""
    distance = norm(place[0] - me.x, place[1] - me.y)
    if me.is_guided and me.aim_left > 0:
        place = (me.aim_x, me.aim_y, me.z)
        distance = norm(me.aim_x - me.x, me.aim_y - me.y) + me.aim_left
    update_priority(me, distance, dt)
    if distance <= ARRIVED and me.host != NO_ROW:
        me.stalled_for = 0.0
        return Motion(0.0, 0.0, 0.0, 0.0)
    x, y, is_straight = direction_to(nav, me, place)
    if not (is_straight or me.is_guided):
        me.is_guided, me.aim_left = True, 0.0
    return Motion(x, y, min(pace * body.speed, _braking_speed(body, distance)), distance)


@inlined
def _braking_speed(body: BodyRecord, room: float) -> float:
    return math.sqrt(2 * _BRAKING * body.acceleration * room) if room > 0 else 0.0


@inlined
def separation(
    members: Members, my_row: int, near: Ints, pref: Motion, speed: float, dt: float
) -> Motion:
    """The motion out of overlapping bodies. Idle members that are in the way are asked to move."""
    me, x, y, deepest = members[my_row], 0.0, 0.0, 0.0
    for index in near:
        other = members[index]
        depth = -gap_between(me, other)
        if depth > OVERLAP:
            away_x, away_y = unit(me.x - other.x, me.y - other.y)
            # A different bias for each member separates bodies that coincide or are in line.
            weight = 0.05 if away_x != 0 or away_y != 0 else 1.0
            x += depth * (away_x + weight * math.cos(my_row * _GOLDEN_ANGLE))
            y += depth * (away_y + weight * math.sin(my_row * _GOLDEN_ANGLE))
            deepest = max(deepest, depth)
            other.is_awake |= other.state != FIXED
    x, y = unit(x, y)
    me.pref_x, me.pref_y, me.rank = x, y, -math.inf
    for index in near:
        other = members[index]
        is_ahead = (other.x - me.x) * x + (other.y - me.y) * y > 0
        if other.state == IDLE and is_ahead and -OVERLAP <= gap_between(me, other) < 5 * OVERLAP:
            give_way(other, me, my_row, my_row)
    magnitude = min(speed, (deepest + OVERLAP) / max(dt, _SEPARATION_TIME))
    x, y = x * magnitude + pref.x * pref.speed / 2, y * magnitude + pref.y * pref.speed / 2
    (x, y), magnitude = unit(x, y), min(norm(x, y), speed)
    return Motion(x, y, magnitude, math.inf)
