"""The record of a crowd member that kernels read and write, and small vector helpers."""

from __future__ import annotations

import math
from typing import NamedTuple

from outwit.plugins.agents.tables import Records
from outwit.plugins.space.geometry.grid import Grid
from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.kernels import inlined
from outwit.plugins.space.navigation.baking.mesh import Mesh, Turns

# A member's states. A FIXED member never gives way: it is driven by the game, is holding a post, or
# is off the mesh, for example on a link. A QUEUEING one has a route, and waits its turn at a link.
FIXED, IDLE, WALKING, QUEUEING = range(4)

# How far a member has got with a link: it is at none, waits its turn, may walk up to the entry, is
# the next to enter, or is on it. In the last two phases it has a claim.
NO_LINK, WAITING, ADMITTED, NEXT, CROSSING = range(5)

# What a member asks of `unblocking`: another way, or that an idle blocker be let out.
NO_REQUEST, DETOUR, LET_OUT = range(3)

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
    # 1 if the route turns left at that waypoint, -1 if right, and 0 if the walker must hit it.
    turn: float
    # The direction and the width of the gate at that waypoint; the width is -1 until measured.
    gate_x: float
    gate_y: float
    gate_width: float
    # How many metres outside that waypoint the member means to pass.
    lane: float
    # The time until the way to that waypoint is next checked for walls.
    wall_check_in: float
    # The time until the next traffic check, and how strongly the member keeps right, from 0 to 1.
    traffic_check_in: float
    right_bias: float
    # In a dense crowd, the gap within which the member will find enough neighbours; otherwise 0.
    search_gap: float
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
    # The metres left of the route, the least that they have been, and the time since then.
    remaining: float
    least_remaining: float
    held_for: float
    # The value of `held_for` at the last look for another way, and the detours to this goal.
    looked_at: float
    detours: int
    # What the member asks of `unblocking`; the idle member that it presses on, and for how long.
    request: int
    cornered: int
    pressing_for: float
    # The member that this one makes way for, or NO_ROW, and the passing place where it waits.
    host: int
    bay_x: float
    bay_y: float
    bay_z: float
    # The host's goal, and the metres that the host has left once it has gone by.
    host_goal_x: float
    host_goal_y: float
    passed_at: float
    # While `is_guided`: a point on the way to the bay or the rest position, and the metres beyond.
    aim_x: float
    aim_y: float
    aim_left: float
    # The game time at which to leave the bay or to try again to return, and the tries so far.
    due_at: float
    tries: int
    # The row of the body that the member follows, or NO_ROW.
    leader: int
    # How many hazards are listed for the member in this substep.
    circles: int
    # The member's phase at a link, and the link's entry. Its ticket orders it among those who
    # wait, or among those who have claims.
    link_phase: int
    entry_x: float
    entry_y: float
    entry_z: float
    ticket: int
    # The time left to use its turn, and the time for which its queue still counts as moving.
    turn_for: float
    queue_moves_for: float
    # The nearest part of a claim that the member is outside, as a circle to keep out of, and the
    # gap to that claim. The radius is 0 if there is none.
    claim_x: float
    claim_y: float
    claim_radius: float
    claim_gap: float
    # How long claims have kept a passer-by from its route.
    kept_out_for: float
    # Set if the claim is on the member's own way, so that the member must not go round it.
    is_in_line: bool
    # Set if another link follows closely on this one.
    is_in_chain: bool
    is_guided: bool
    # Set while the member makes room for one with the same goal, and will stay where it ends up.
    is_settling: bool
    is_in_traffic: bool
    # Set while the member cannot return to its rest position, and has no claim to where it is.
    is_stranded: bool
    is_awake: bool
    has_moved: bool


Members = Records[MemberRecord]


class Hazards(NamedTuple):
    """The hazards, and a buffer for the circles that one member keeps out of.

    Attributes:
        spheres: (n, 4): each centre and radius.
        circles: Each x, y and radius, and the gap to the member. The nearest is first.
    """

    spheres: Floats
    grid: Grid
    circles: Floats


class GroupNav(NamedTuple):
    """A group's navigation mesh, its members' rows, and a buffer for the cells of one step."""

    mesh: Mesh
    turns: Turns
    rows: Ints
    visited: Ints
    hazards: Hazards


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
