"""Kernels that copy the bodies into the crowd at the start of a frame, and back at the end."""

from __future__ import annotations

import math

from outwit.plugins.agents.avoidance.neighbours import NeighbourGrid
from outwit.plugins.agents.avoidance.progress import restart_progress, track_progress
from outwit.plugins.agents.avoidance.records import (
    FIXED,
    IDLE,
    NO_REQUEST,
    WALKING,
    MemberRecord,
    Members,
    norm,
)
from outwit.plugins.agents.avoidance.substep import wake_neighbours
from outwit.plugins.agents.bodies.records import BodyRecord, ground_distance, is_at_post, put
from outwit.plugins.agents.locomotion.path_following import MAX_DEVIATION, commit_move
from outwit.plugins.agents.locomotion.records import WALK, Tables, WalkerRecord, metres_left
from outwit.plugins.agents.tables import NO_ROW
from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.kernels import brief, inlined
from outwit.plugins.space.navigation.baking.mesh import NONE

# An actor that moves at more than this multiple of its speed has been teleported.
_TELEPORT_FACTOR = 4.0
# A member that starts a frame off the mesh moves onto it at this multiple of its speed.
_SNAP_SPEED_FACTOR = 1.1


@brief
def read_walkers(members: Members, rows: Ints, tables: Tables, out: tuple[Ints, Floats]) -> int:
    """Update members from their walkers. List and count those that need a mesh cell."""
    (walkers, waypoints, bodies), (unplaced, points), count = tables, out, 0
    for row in rows:
        me = members[row]
        walker = walkers[me.walker]
        me.body, me.has_moved, me.reached = walker.body, False, walker.next - walker.first
        body, me.leader = bodies[me.body], walker.leader
        is_displaced = (body.x, body.y, body.z) != (me.last_x, me.last_y, me.last_z)
        if is_displaced or me.route_revision != walker.route_revision or me.radius != body.radius:
            _apply_change(me, walker, body, tables, is_displaced)
        is_walking = walker.is_moving and not walker.is_off_route
        is_fixed = walker.is_off_route or (is_at_post(body) and not is_walking)
        state = FIXED if is_fixed else WALKING if is_walking else IDLE
        me.blocked_for *= state == me.state or is_walking
        me.is_awake |= is_walking or (state == IDLE and me.state != IDLE and me.cell != NONE)
        me.state, me.radius, me.height = state, body.radius, body.height
        is_on_foot = not is_walking or waypoints[min(walker.next, walker.end - 1)].leg == WALK
        if me.cell == NONE:
            me.x, me.y, me.z, me.state = body.x, body.y, body.z, me.state if is_on_foot else FIXED
            if is_on_foot:
                put(points, count, (body.x, body.y, body.z))
                unplaced[count], count = row, count + 1
    return count


@inlined
def _apply_change(
    me: MemberRecord, walker: WalkerRecord, body: BodyRecord, tables: Tables, is_displaced: bool
) -> None:
    """Reset a member's state after the game has moved its body, or its route has changed."""
    me.is_awake, me.wall_check_in = True, 0.0
    if is_displaced:
        has_obeyed = not walker.moves and norm(body.x - me.x, body.y - me.y) < body.radius + 0.1
        if not (has_obeyed and (me.waits_for > 0 or walker.desired_x or walker.desired_y)):
            walker.rest_x, walker.rest_y, walker.rest_z = body.x, body.y, body.z
            me.host, me.is_guided = NO_ROW, False
        me.cell = NONE
    if me.route_revision != walker.route_revision:
        me.is_in_traffic, me.right_bias, me.corner_x = False, 0.0, math.nan
        me.host, me.is_guided, me.is_stranded, me.request = NO_ROW, False, False, NO_REQUEST
        best, me.best_distance = me.best_distance, math.inf
        blocked_for, me.blocked_for = me.blocked_for, 0.0
        me.route_revision, me.stuck_for = walker.route_revision, 0.0
        if walker.is_moving:
            goal = tables[1][walker.end - 1]
            shift = ground_distance(goal.x - me.goal_x, goal.y - me.goal_y, goal.z - me.goal_z)
            remaining = metres_left(walker, tables[1], (body.x, body.y, body.z))
            is_alike = abs(remaining - me.remaining) <= MAX_DEVIATION
            me.least_remaining = remaining - is_alike * (me.remaining - me.least_remaining)
            if not shift < me.radius and walker.leader == NO_ROW:
                me.least_remaining = remaining
                restart_progress(me, walker)
            if shift < me.radius:
                # A new route to the same goal does not count as progress.
                me.best_distance = remaining if abs(remaining - best) > MAX_DEVIATION else best
                me.blocked_for = blocked_for
            else:
                me.deferrals = 0
            me.goal_x, me.goal_y, me.goal_z = goal.x, goal.y, goal.z
        else:
            me.velocity_x = me.velocity_y = me.stalled_for = me.lane = 0.0
            me.remaining = me.least_remaining = 0.0
            restart_progress(me, walker)


@brief
def place_on_mesh(members: Members, rows: Ints, tables: Tables, found: tuple[Floats, Ints]) -> None:
    """Put each member at the point of the mesh that is nearest its body."""
    points, cells = found
    for index in range(len(rows)):
        me = members[rows[index]]
        walker = tables[0][me.walker]
        if (walker.rest_x, walker.rest_y) == (me.x, me.y):
            walker.rest_x, walker.rest_y = points[index, 0], points[index, 1]
        me.cell = cells[index]
        me.x = points[index, 0]
        me.y = points[index, 1]
        me.z = points[index, 2]
        me.state = FIXED if me.cell == NONE else me.state


@brief
def read_actors(members: Members, rows: Ints, tables: Tables, dt: float) -> None:
    """Update the members that stand for game-driven actors."""
    for row in rows:
        me = members[row]
        body = tables[2][me.body]
        dx, dy = body.x - me.x, body.y - me.y
        me.is_awake |= dx != 0 or dy != 0 or me.z != body.z or me.radius != body.radius
        is_walking = norm(dx, dy) <= _TELEPORT_FACTOR * body.speed * dt
        me.velocity_x, me.velocity_y = (dx / dt, dy / dt) if is_walking else (0.0, 0.0)
        me.x, me.y, me.z, me.radius, me.height = body.x, body.y, body.z, body.radius, body.height


@brief
def statistics(members: Members, rows: Ints, tables: Tables) -> tuple[int, float, float]:
    """The number of members that are awake, the largest radius, and the mean speed."""
    awake, max_radius, speeds = 0, 0.0, 0.0
    for row in rows:
        me = members[row]
        awake, max_radius = awake + me.is_awake, max(max_radius, me.radius)
        speeds += tables[2][me.body].speed
    return awake, max_radius, speeds / max(len(rows), 1)


@brief
def wake_near_actors(members: Members, rows: Ints, grid: NeighbourGrid) -> None:
    """Wake the neighbours of each actor that the game has moved."""
    for row in rows:
        if members[row].is_awake:
            members[row].is_awake = False
            wake_neighbours(members, row, grid)


@brief
def write_walkers(members: Members, rows: Ints, tables: Tables, dt: float) -> bool:
    """Move each body to its member's position, or set the velocity for the game to apply.

    Return whether any member has a request.
    """
    (walkers, waypoints, bodies), has_requests = tables, False
    for row in rows:
        me = members[row]
        if me.walker == NO_ROW:
            continue
        walker, body = walkers[me.walker], bodies[me.body]
        x, y, z = (me.x, me.y, me.z) if me.has_moved else (body.x, body.y, body.z)
        distance, limit = norm(x - body.x, y - body.y), _SNAP_SPEED_FACTOR * body.speed * dt
        if distance > limit:
            x = body.x + (x - body.x) * limit / distance
            y = body.y + (y - body.y) * limit / distance
        commit_move(walker, body, (x, y, z), dt)
        if me.has_moved and (distance > limit or not walker.moves):
            me.cell, me.is_awake = NONE, True
        if walker.is_moving and not walker.moves:
            walker.next = min(walker.first + me.reached, walker.end - 1)
        me.last_x, me.last_y, me.last_z = body.x, body.y, body.z
        if walker.is_moving:
            me.remaining = metres_left(walker, waypoints, (body.x, body.y, body.z))
            track_progress(members, me, walker, body, dt)
        has_requests |= me.request != NO_REQUEST
    return has_requests
