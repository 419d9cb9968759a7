"""The walker and waypoint records that kernels read and write."""

from __future__ import annotations

import math

from outwit.plugins.agents.bodies.records import BodyRecord, Point
from outwit.plugins.agents.tables import Records
from outwit.plugins.space.kernels import inlined

# Leg kinds: over the walkable area, along a link, and out of an obstacle that covers the walker.
WALK, LINK, ESCAPE = range(3)
# Access to links. UNCHECKED: the walker takes no turns. BARRED: it may walk up to an entry, but no
# farther. QUEUED: it has to keep back, as its desired velocity says. CLEARED: it may enter.
UNCHECKED, BARRED, QUEUED, CLEARED = range(4)
# Facing modes: the direction of travel, a fixed point, or another body.
FACE_HEADING, FACE_POINT, FACE_BODY = range(3)
# Events. REACHED: the walker is at its route's end or its waiting point. OFF_ROUTE: the walker has
# left its route. DISPLACED: the game moved a standing walker. STALE: the route needs a replan,
# because the leader has moved, the body's size has changed or the walker is stuck.
NO_EVENT, REACHED, OFF_ROUTE, DISPLACED, STALE = range(5)


class WaypointRecord:
    """A point on a route, the metres remaining after it, and the kind of leg that leads to it."""

    x: float
    y: float
    z: float
    remaining: float
    leg: int


class WalkerRecord:
    """A walker's state. Its route is the waypoints from `first` up to, but excluding, `end`."""

    body: int
    first: int
    next: int
    end: int
    # Goes up with each new route, so that other systems can detect the change.
    route_revision: int
    # The size of the body that the route was planned for.
    radius: float
    height: float
    # The walker waits with this many metres left: at a shut door, or until it has replanned.
    wait_at: float
    # A detour lasts until this many metres are left. It is 0 on any other route.
    detour_until: float
    # The speed along the route, which matters only if the body's acceleration is limited.
    speed: float
    # The share of its top speed that the walker gives up on purpose, to wait for its formation.
    held_back: float
    # Set in a formation, where a walker cuts no corner, and is told when its turn comes to merge.
    keeps_lane: bool
    # The position at which a kernel last saw the walker.
    last_x: float
    last_y: float
    last_z: float
    # The rest position: where the walker last stopped.
    rest_x: float
    rest_y: float
    rest_z: float
    desired_x: float
    desired_y: float
    desired_z: float
    # The last direction of travel. While `is_turning` is set, the body does not face it yet.
    heading_x: float
    heading_y: float
    facing_mode: int
    faced_body: int
    faced_x: float
    faced_y: float
    faced_z: float
    # The row of the followed body, or NO_ROW, and its position when the route was planned.
    leader: int
    leader_x: float
    leader_y: float
    leader_z: float
    # While `has_slot` is set, the route leads to a group's goal, and this is the walker's own.
    slot_x: float
    slot_y: float
    slot_z: float
    event: int
    link_access: int
    has_slot: bool
    moves: bool
    is_moving: bool
    is_off_route: bool
    is_stuck: bool
    is_turning: bool
    reports_displacement: bool


Waypoints = Records[WaypointRecord]
Tables = tuple[Records[WalkerRecord], Waypoints, Records[BodyRecord]]


@inlined
def length(dx: float, dy: float, dz: float) -> float:
    """The length of a vector."""
    return math.sqrt(dx * dx + dy * dy + dz * dz)


@inlined
def offset_to(waypoint: WaypointRecord, point: Point) -> Point:
    """The vector from a point to a waypoint."""
    return waypoint.x - point[0], waypoint.y - point[1], waypoint.z - point[2]


@inlined
def metres_left(walker: WalkerRecord, waypoints: Waypoints, point: Point) -> float:
    """The distance from `point` to the end of the walker's route, with links at full length."""
    if walker.next == walker.end:
        return 0.0
    dx, dy, dz = offset_to(waypoints[walker.next], point)
    return length(dx, dy, dz) + waypoints[walker.next].remaining


@inlined
def is_entry(walker: WalkerRecord, waypoints: Waypoints, row: int) -> bool:
    """Whether a link begins at this waypoint of the walker's route."""
    return row < walker.end - 1 and waypoints[row + 1].leg == LINK and waypoints[row].leg != LINK


@inlined
def may_enter(walker: WalkerRecord, is_planned: bool) -> bool:
    """Whether a walker at an entry may go on. One that the game moves must really be there."""
    is_there = walker.moves or not is_planned
    return walker.link_access == UNCHECKED or (walker.link_access == CLEARED and is_there)
