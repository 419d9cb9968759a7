"""The path-following kernels of a frame: detect what the game did, walk, and turn."""

from __future__ import annotations

import math

from outwit.plugins.agents.bodies.records import (
    BodyRecord,
    Point,
    arrival_distance,
    ground_distance,
)
from outwit.plugins.agents.locomotion.records import (
    CLEARED,
    DISPLACED,
    FACE_BODY,
    FACE_HEADING,
    LINK,
    NO_EVENT,
    OFF_ROUTE,
    REACHED,
    STALE,
    UNCHECKED,
    Tables,
    WalkerRecord,
    Waypoints,
    is_entry,
    length,
    may_enter,
    metres_left,
    offset_to,
)
from outwit.plugins.agents.tables import NO_ROW, Records
from outwit.plugins.space.geometry.points import Ints
from outwit.plugins.space.geometry.tolerances import FLUSH
from outwit.plugins.space.kernels import brief, inlined

MAX_DEVIATION = 2.0
"""An actor more metres than this from its route has left it. A nearer actor can rejoin it."""
DOOR_REACH = 0.3
"""A game-driven or steering actor reaches a door this many metres before touching it."""

# A follower replans once its leader has moved both this many metres and this fraction of the route.
_MIN_DRIFT, _DRIFT_RATIO = 0.3, 0.1
# The fraction for a follower that is on a detour, which a replan would end.
_DETOUR_DRIFT_RATIO = 0.7
# A walker turns off for its slot this many metres before it is as near the goal as the slot is.
_SLOT_APPROACH = 8.0
# A follower trails a moving leader by this many seconds, so that it does not stop and start.
_FOLLOW_LAG = 0.3
# A game-driven actor has climbed out of a link once it is at most this many metres below the exit.
_EXIT_REACH = 0.2
# The longest time step, in seconds, over which acceleration is treated as constant.
_MAX_SUBSTEP = 1 / 30


@brief
def detect_events(tables: Tables, rows: Ints, event_rows: Ints, is_tick: bool) -> int:
    """Check where the game has put each actor. List and count the walkers that have an event.

    Followers notice that a leader has walked on only at a tick, so that they can share a search.
    """
    (walkers, waypoints, bodies), count = tables, 0
    for row in rows:
        walker, body = walkers[row], bodies[walkers[row].body]
        if walker.is_off_route:
            continue
        is_displaced = (body.x, body.y, body.z) != (walker.last_x, walker.last_y, walker.last_z)
        if not walker.is_moving:
            walker.event = DISPLACED if is_displaced and walker.reports_displacement else NO_EVENT
        elif walker.moves:
            walker.event = OFF_ROUTE if is_displaced else NO_EVENT
        else:
            walker.event = _track_progress(walker, body, waypoints)
        is_resized = (walker.radius, walker.height) != (body.radius, body.height)
        if walker.event == NO_EVENT and walker.is_moving and is_resized:
            walker.event, walker.radius, walker.height = STALE, body.radius, body.height
        if walker.event == NO_EVENT and walker.leader != NO_ROW:
            walker.event = STALE if _is_stale(walker, body, tables, is_tick) else NO_EVENT
        if walker.event == NO_EVENT and walker.has_slot and is_near_slot(tables, int(row)):
            walker.event = STALE
        if walker.event == OFF_ROUTE:
            walker.is_off_route = True
        else:
            walker.last_x, walker.last_y, walker.last_z = body.x, body.y, body.z
        if walker.event != NO_EVENT:
            event_rows[count], count = row, count + 1
    return count


@inlined
def _track_progress(walker: WalkerRecord, body: BodyRecord, waypoints: Waypoints) -> int:
    """Advance past the waypoints that a game-driven actor has reached. Return any event."""
    feet, before = (body.x, body.y, body.z), (walker.last_x, walker.last_y, walker.last_z)
    is_on_link = walker.next < walker.end and waypoints[walker.next].leg == LINK
    # A game's own steering may cut a corner, and still get to a later point.
    for row in range(walker.next, walker.end):
        waypoint = waypoints[row]
        if is_on_link and waypoint.leg != LINK:
            break
        place = (waypoint.x, waypoint.y, waypoint.z)
        if _is_below_exit(walker, body, waypoints, row):
            break
        if distance_to_segment(place, before, feet) <= arrival_distance(body.radius):
            if is_entry(walker, waypoints, row) and not may_enter(walker, False):
                walker.next = row
                break
            walker.next = row + 1
    while walker.first < walker.next < walker.end - 1 and _has_passed(walker, body, waypoints):
        walker.next += 1
    if walker.wait_at and metres_left(walker, waypoints, feet) <= walker.wait_at + DOOR_REACH:
        return REACHED
    for row in range(walker.next, walker.end):
        start, end = waypoints[max(row - 1, walker.first)], waypoints[row]
        deviation = distance_to_segment(feet, (start.x, start.y, start.z), (end.x, end.y, end.z))
        if deviation <= MAX_DEVIATION + body.radius:
            return NO_EVENT
    return REACHED if walker.next == walker.end else OFF_ROUTE


@inlined
def _is_below_exit(walker: WalkerRecord, body: BodyRecord, waypoints: Waypoints, row: int) -> bool:
    """Whether a body that takes turns has yet to climb to a link's exit. There it can steer."""
    if walker.link_access == UNCHECKED or waypoints[row].leg != LINK:
        return False
    is_exit = row == walker.end - 1 or waypoints[row + 1].leg != LINK
    return is_exit and waypoints[row].z - body.z > _EXIT_REACH


@inlined
def _has_passed(walker: WalkerRecord, body: BodyRecord, waypoints: Waypoints) -> bool:
    """Whether the body has passed to one side of its next waypoint. A link's entry must be hit."""
    waypoint = waypoints[walker.next]
    if waypoint.leg != LINK and waypoints[walker.next + 1].leg == LINK:
        return False
    back = offset_to(waypoints[walker.next - 1], (waypoint.x, waypoint.y, waypoint.z))
    dx, dy, dz = offset_to(waypoint, (body.x, body.y, body.z))
    climb = dz * back[2] if waypoint.leg == LINK else 0.0
    is_beyond = dx * back[0] + dy * back[1] + climb > 0
    return is_beyond and ground_distance(dx, dy, dz) <= MAX_DEVIATION + body.radius


@inlined
def distance_to_segment(point: Point, start: Point, end: Point) -> float:
    """The `ground_distance` from a point to a segment."""
    x, y, z = point[0] - start[0], point[1] - start[1], point[2] - start[2]
    dx, dy, dz = end[0] - start[0], end[1] - start[1], end[2] - start[2]
    t = (x * dx + y * dy + z * dz) / max(dx * dx + dy * dy + dz * dz, 1e-300)
    t = min(max(t, 0.0), 1.0)
    return ground_distance(x - t * dx, y - t * dy, z - t * dz)


@inlined
def _leader_drift(walker: WalkerRecord, leader: BodyRecord) -> float:
    dx, dy = leader.x - walker.leader_x, leader.y - walker.leader_y
    return length(dx, dy, leader.z - walker.leader_z)


@inlined
def _is_stale(walker: WalkerRecord, body: BodyRecord, tables: Tables, is_tick: bool) -> bool:
    """Whether a follower must replan: its leader has moved, or it was moved while at rest."""
    _, waypoints, bodies = tables
    drift = _leader_drift(walker, bodies[walker.leader]) - (0.0 if is_tick else MAX_DEVIATION)
    if walker.is_moving:
        remaining = metres_left(walker, waypoints, (body.x, body.y, body.z))
        ratio = _DETOUR_DRIFT_RATIO if 0 < walker.detour_until < remaining else _DRIFT_RATIO
        return drift > max(_MIN_DRIFT, ratio * remaining)
    moved = ground_distance(body.x - walker.rest_x, body.y - walker.rest_y, body.z - walker.rest_z)
    return drift > _MIN_DRIFT or moved > MAX_DEVIATION


@brief
def is_near_slot(tables: Tables, row: int) -> bool:
    """Whether a walker that shares its group's route is to turn off for its own slot."""
    walker, waypoints = tables[0][row], tables[1]
    dx, dy, dz = offset_to(waypoints[walker.end - 1], (walker.slot_x, walker.slot_y, walker.slot_z))
    remaining = metres_left(walker, waypoints, (walker.last_x, walker.last_y, walker.last_z))
    return remaining < length(dx, dy, dz) + _SLOT_APPROACH


@inlined
def top_speed(walker: WalkerRecord, bodies: Records[BodyRecord], remaining: float) -> float:
    """The body's speed, reduced for a follower that has caught up with a moving leader."""
    speed = bodies[walker.body].speed * (1 - walker.held_back)
    if walker.leader == NO_ROW:
        return speed
    leader = bodies[walker.leader]
    if leader.velocity_x == 0 and leader.velocity_y == 0:
        return speed
    return min(speed, (remaining + _leader_drift(walker, leader)) / _FOLLOW_LAG)


@brief
def walk(tables: Tables, rows: Ints, dt: float) -> None:
    """Move each walker along its route, where there is no floor to steer on."""
    walkers, _, bodies = tables
    for row in rows:
        walker, body = walkers[row], bodies[walkers[row].body]
        if walker.is_moving and not walker.is_off_route:
            next_row = walker.next
            place = advance_on_route(walker, tables, (body.x, body.y, body.z), dt)
            if not walker.moves:
                walker.next = next_row
            commit_move(walker, body, place, dt)


@inlined
def advance_on_route(walker: WalkerRecord, tables: Tables, start: Point, dt: float) -> Point:
    """The position after `dt` seconds of following the route exactly."""
    _, waypoints, bodies = tables
    remaining = metres_left(walker, waypoints, start)
    room = max(remaining - walker.wait_at, 0.0)
    speed, acceleration = top_speed(walker, bodies, remaining), bodies[walker.body].acceleration
    distance = _integrate_speed(walker, speed, acceleration, room, dt)
    if distance >= room:
        distance, walker.speed = room if walker.wait_at else math.inf, 0.0
        walker.event = REACHED if walker.moves else NO_EVENT
    x, y, z = start
    while walker.next < walker.end:
        waypoint = waypoints[walker.next]
        dx, dy, dz = offset_to(waypoint, (x, y, z))
        if distance > 0 and dt > 0:
            set_heading(walker, dx, dy)
        leg = length(dx, dy, dz)
        if leg > distance:
            return x + dx * (distance / leg), y + dy * (distance / leg), z + dz * (distance / leg)
        x, y, z, distance = waypoint.x, waypoint.y, waypoint.z, distance - leg
        if is_entry(walker, waypoints, walker.next) and not may_enter(walker, True):
            walker.event = walker.event if waypoint.remaining <= walker.wait_at else NO_EVENT
            walker.speed *= walker.link_access == CLEARED
            break
        walker.next += 1
    return x, y, z


@inlined
def _integrate_speed(
    walker: WalkerRecord, speed: float, acceleration: float, room: float, dt: float
) -> float:
    """The metres covered in `dt` by a body that accelerates, and brakes to stop within `room`."""
    if acceleration == math.inf:
        walker.speed = speed
        return speed * dt
    covered, time_left = 0.0, dt
    while time_left > 0:
        step = min(time_left, _MAX_SUBSTEP)
        change = acceleration * step
        # The highest speed at the end of this step from which the body can still stop in time.
        square = change * change / 4 - change * walker.speed + 2 * acceleration * (room - covered)
        stopping = math.sqrt(max(square, 0.0)) - change / 2
        if stopping <= 0:
            return room
        new_speed = min(min(walker.speed + change, max(speed, walker.speed - change)), stopping)
        covered, walker.speed = covered + (walker.speed + new_speed) / 2 * step, new_speed
        time_left -= step
    return covered


@inlined
def set_heading(walker: WalkerRecord, dx: float, dy: float) -> None:
    """Record the direction of travel, which the walker will turn to face."""
    if walker.moves and dx * dx + dy * dy > FLUSH * FLUSH:
        walker.heading_x, walker.heading_y, walker.is_turning = dx, dy, True


@inlined
def commit_move(walker: WalkerRecord, body: BodyRecord, place: Point, dt: float) -> None:
    """Set the desired velocity towards `place`. If the world moves the body, put the body there."""
    if dt > 0:
        walker.desired_x, walker.desired_y = (place[0] - body.x) / dt, (place[1] - body.y) / dt
        walker.desired_z = (place[2] - body.z) / dt
    if walker.moves and (walker.is_moving or place != (body.x, body.y, body.z)):
        body.x, body.y, body.z = walker.last_x, walker.last_y, walker.last_z = place
        body.position_dirty = True


@brief
def turn(tables: Tables, rows: Ints, dt: float, event_rows: Ints) -> int:
    """Turn each body at its turn rate. List and count the walkers that have an event."""
    (walkers, _, bodies), count = tables, 0
    for row in rows:
        walker, body = walkers[row], bodies[walkers[row].body]
        if walker.facing_mode == FACE_BODY:
            other = bodies[walker.faced_body]
            _face(body, other.x - body.x, other.y - body.y, dt)
        elif walker.facing_mode != FACE_HEADING:
            _face(body, walker.faced_x - body.x, walker.faced_y - body.y, dt)
        elif walker.is_turning:
            walker.is_turning = not _face(body, walker.heading_x, walker.heading_y, dt)
        if walker.event != NO_EVENT:
            event_rows[count], count = row, count + 1
    return count


@inlined
def _face(body: BodyRecord, dx: float, dy: float, dt: float) -> bool:
    """Turn the body towards a direction. Return True once the body faces that way."""
    size = math.sqrt(dx * dx + dy * dy)
    if size <= FLUSH:
        return True
    x, y, is_done = dx / size, dy / size, True
    if (x, y) == (body.forward_x, body.forward_y):
        return True
    if body.turn_rate < math.inf:
        ahead_x, ahead_y = body.forward_x, body.forward_y
        angle = math.atan2(ahead_x * y - ahead_y * x, ahead_x * x + ahead_y * y)
        max_turn = math.radians(body.turn_rate) * dt
        if abs(angle) > max_turn:
            bearing = math.atan2(ahead_y, ahead_x) + math.copysign(max_turn, angle)
            x, y, is_done = math.cos(bearing), math.sin(bearing), False
    body.forward_x, body.forward_y, body.forward_z, body.forward_dirty = x, y, 0.0, True
    return is_done
