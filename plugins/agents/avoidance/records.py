"""The record of a crowd member that kernels read and write, and small vector helpers."""

from __future__ import annotations

import math
from typing import NamedTuple

from outwit.plugins.agents.tables import Records
from outwit.plugins.space.geometry.points import Ints
from outwit.plugins.space.kernels import inlined
from outwit.plugins.space.navigation.baking.mesh import Mesh, Turns

# A member's states. A FIXED member never gives way: it is driven by the game, is holding a post, or
# is off the mesh, for example on a link.
FIXED, IDLE, WALKING = range(3)

OVERLAP = 0.01
"""Bodies that overlap by more than this many metres are separated."""


class MemberRecord:
    """A body's state in the crowd. Fields that end in `_for` or `_in` are timers, in seconds."""

    x: float
    y: float
    z: float
    radius: float
    height: float
    velocity_x: float
    velocity_y: float
    # The member's square in the neighbour grid, and the next member in the same bucket.
    column: int
    row: int
    next_in_bucket: int
    body: int
    # The walker's row, or NO_ROW for an actor that the game moves.
    walker: int
    state: int
    cell: int
    # The body's position and the walker's route revision at the end of the last frame.
    last_x: float
    last_y: float
    last_z: float
    route_revision: int
    # How many waypoints the body itself has reached. A game may not make the step that is planned.
    reached: int
    # The end of the latest route.
    goal_x: float
    goal_y: float
    goal_z: float
    # The route's current direction, its next waypoint, and its direction after that waypoint.
    course_x: float
    course_y: float
    corner_x: float
    corner_y: float
    exit_x: float
    exit_y: float
    # The time until the way to that waypoint is next checked for walls.
    wall_check_in: float
    # The time until the next traffic check, and how strongly the member keeps right, from 0 to 1.
    traffic_check_in: float
    right_bias: float
    # The preferred direction, and the row of the member that blocks it, or NO_ROW.
    pref_x: float
    pref_y: float
    blocker: int
    # Of two members, the one of lower rank has the right of way.
    rank: float
    # The smallest remaining distance so far, and the time since that distance last fell.
    best_distance: float
    stalled_for: float
    # The time spent stalled on the current route.
    stuck_for: float
    # The time spent asking for way without progress, and the time left to let others go first.
    requested_for: float
    defers_for: float
    # How many times the member has deferred on the way to this goal.
    deferrals: int
    # The time left for which the member keeps a right of way that it has won.
    priority_for: float
    # The time left to yield, the direction, who asked, and whose priority the request carries.
    yields_for: float
    yield_x: float
    yield_y: float
    yields_to: int
    yield_origin: int
    # The time left to stay aside before returning to the rest position.
    waits_for: float
    # How long idle members have kept this member from its rest position or its goal.
    blocked_for: float
    is_in_traffic: bool
    # Set if the member gave up returning to its rest position, and has no claim to where it is.
    is_stranded: bool
    is_awake: bool
    has_moved: bool


Members = Records[MemberRecord]


class GroupNav(NamedTuple):
    """A group's navigation mesh, its members' rows, and a buffer for the cells of one step."""

    mesh: Mesh
    turns: Turns
    rows: Ints
    visited: Ints


class Motion(NamedTuple):
    """A unit direction, a speed, and the metres after which the member would stop."""

    x: float
    y: float
    speed: float
    reach: float


@inlined
def norm(x: float, y: float) -> float:
    """The length of a vector in the ground plane."""
    return math.sqrt(x * x + y * y)


@inlined
def unit(x: float, y: float) -> tuple[float, float]:
    """The normalised vector, or zero if the vector has no length."""
    size = norm(x, y)
    return (x / size, y / size) if size > 1e-12 else (0.0, 0.0)


@inlined
def z_overlaps(one: MemberRecord, other: MemberRecord) -> bool:
    """Whether two bodies could touch: neither is above the other's head."""
    return other.z < one.z + one.height and one.z < other.z + other.height


@inlined
def gap_between(one: MemberRecord, other: MemberRecord) -> float:
    """The distance between two bodies' edges, which is negative if they overlap."""
    return norm(other.x - one.x, other.y - one.y) - one.radius - other.radius
