"""Traffic rules for streams of walkers: keep right of oncoming ones, and merge before corners.

Two crowds that each fill a passage deadlock when they meet, however well each member steers. So
walkers that see a stream coming move over before it reaches them, and do not overtake.
"""

from __future__ import annotations

import math

from outwit.plugins.agents.avoidance.crowded_goals import same_goal
from outwit.plugins.agents.avoidance.neighbours import NeighbourGrid, bucket_head, squares_near
from outwit.plugins.agents.avoidance.records import (
    WALKING,
    MemberRecord,
    Members,
    norm,
    unit,
    z_overlaps,
)
from outwit.plugins.agents.locomotion.records import WALK, WalkerRecord, Waypoints
from outwit.plugins.agents.tables import NO_ROW
from outwit.plugins.space.geometry.points import Ints
from outwit.plugins.space.kernels import inlined
from outwit.plugins.space.navigation.baking.mesh import Mesh
from outwit.plugins.space.navigation.searching.surface import cast

WIDE_GATE = 10.0
"""A gate that is wider than this many radii has no queue, and nobody merges before it."""

# Seconds between traffic checks, and how far ahead a check looks at the walker's speed.
_CHECK_INTERVAL, _LOOK_AHEAD = 0.25, 3.5
# This many oncoming walkers count as a stream.
_MIN_STREAM = 3
# In radii: the scan's reach to each side; the offset at which a stream passes safely on the left;
# the distance within which two waypoints are one corner; and the exit direction's baseline.
_SCAN_WIDTH, _PASSING_GAP, _SAME_CORNER, _EXIT_LENGTH = 10.0, 2.5, 6.0, 5.0
# The farthest that a member probes to its right, in radii. This gives a turn of 45 degrees.
_MAX_SIDESTEP = 4.0
# In body widths: how far before a waypoint merging starts, the spacing in single file, and how far
# past the waypoint the walkers meet. Last, the seconds that a walker takes to fall into line.
_MERGE_LENGTH, _FILE_SPACING, _MERGE_OFFSET, _MERGE_TIME = 14.0, 0.9, 0.2, 0.55
# Walkers whose lanes are this many body widths apart need not merge.
_LANES_CLEAR = 1.6
# How far before a shared goal merging starts, in body widths.
_GOAL_MERGE_LENGTH = 4.0
# A walker waits at most this many seconds to merge, because waits can form a cycle.
_MERGE_TIMEOUT = 2.0
# Two walkers are opposed if the cosine between their directions is below this.
_OPPOSED = -0.5


@inlined
def update_corner(me: MemberRecord, walker: WalkerRecord, waypoints: Waypoints) -> None:
    """Record the member's next waypoint, and the route's direction after that waypoint."""
    corner, row = waypoints[walker.next], walker.next
    if corner.x == me.corner_x and corner.y == me.corner_y:
        return
    baseline = _EXIT_LENGTH * me.radius
    while row < walker.end - 1 and corner.remaining - waypoints[row].remaining < baseline:
        row += 1
    me.corner_x, me.corner_y, me.wall_check_in = corner.x, corner.y, 0.0
    me.exit_x, me.exit_y = unit(waypoints[row].x - corner.x, waypoints[row].y - corner.y)
    before = waypoints[max(walker.next - 1, walker.first)]
    after = waypoints[min(walker.next + 1, walker.end - 1)]
    x, y = unit(corner.x - before.x, corner.y - before.y)
    next_x, next_y = unit(after.x - corner.x, after.y - corner.y)
    sine = x * next_y - y * next_x
    turn = math.copysign(1.0, sine) if abs(sine) > 1e-4 and after.leg == WALK else 0.0
    if turn * (x * me.exit_y - y * me.exit_x) > 0:
        next_x, next_y = me.exit_x, me.exit_y
    me.gate_x, me.gate_y = unit(turn * (y + next_y), -turn * (x + next_x))
    me.lane, me.turn, me.gate_width = me.lane * (turn == me.turn), turn, -1.0


@inlined
def share_waypoint(me: MemberRecord, other: MemberRecord) -> bool:
    """Whether two walkers head for one corner, or for one narrow gate."""
    dx, dy = me.corner_x - other.corner_x, me.corner_y - other.corner_y
    return dx * dx + dy * dy < (_SAME_CORNER * me.radius) ** 2


@inlined
def are_opposed(me: MemberRecord, other: MemberRecord) -> bool:
    """Whether two walkers must pass each other. Walkers converging on one door need not."""
    courses = me.course_x * other.course_x + me.course_y * other.course_y
    if courses > -_OPPOSED or not share_waypoint(me, other):
        return courses < _OPPOSED
    # At a bend, two walkers are opposed if each leaves in the direction that the other came from.
    crossed = me.exit_x * other.course_x + me.exit_y * other.course_y
    crossed += other.exit_x * me.course_x + other.exit_y * me.course_y
    exits = me.exit_x * other.exit_x + me.exit_y * other.exit_y
    return max(courses, exits) < _OPPOSED or (crossed < 3 * _OPPOSED and exits < -_OPPOSED / 2)


@inlined
def _merge_point(me: MemberRecord, other: MemberRecord) -> tuple[float, float]:
    past = (me.radius + other.radius) * _MERGE_OFFSET
    x = me.corner_x + other.corner_x + past * (me.exit_x + other.exit_x)
    return x / 2, (me.corner_y + other.corner_y + past * (me.exit_y + other.exit_y)) / 2


@inlined
def _lanes_apart(me: MemberRecord, other: MemberRecord) -> float:
    """How far to the side of each other two walkers mean to pass their waypoints."""
    if me.turn == other.turn:
        return abs(me.lane - other.lane)
    if me.turn == 0 or other.turn == 0:
        return 0.0
    x, y = unit(me.gate_x - other.gate_x, me.gate_y - other.gate_y)
    across = (other.corner_x - me.corner_x) * x + (other.corner_y - me.corner_y) * y
    return max(min(across, max(me.gate_width, other.gate_width, 0.0)) - me.lane - other.lane, 0.0)


@inlined
def merging_speed(members: Members, me: MemberRecord, near: Ints) -> float:
    """The speed at which the member falls in behind those that will reach its waypoint first."""
    speed = math.inf
    is_at_end = me.exit_x == 0 and me.exit_y == 0
    if me.stalled_for > _MERGE_TIMEOUT and not is_at_end:
        return speed
    if me.gate_width > WIDE_GATE * me.radius:
        return speed
    funnel = _GOAL_MERGE_LENGTH if is_at_end else _MERGE_LENGTH
    for index in near:
        other = members[index]
        if other.state != WALKING or not share_waypoint(me, other) or are_opposed(me, other):
            continue
        if is_at_end and not same_goal(me, other):
            continue
        x, y = _merge_point(me, other)
        mine, theirs = norm(x - me.x, y - me.y), norm(x - other.x, y - other.y)
        width = me.radius + other.radius
        if theirs < min(mine, funnel * width):
            # Far from the waypoint two may walk abreast. Near it they are in single file.
            apart = _lanes_apart(me, other) / (_LANES_CLEAR * width)
            if apart >= 1:
                continue
            spacing = min(
                2 - 2 * theirs / (funnel * width), _FILE_SPACING * math.sqrt(1 - apart * apart)
            )
            room = mine - theirs - width * spacing
            pace = other.velocity_x * other.course_x + other.velocity_y * other.course_y
            speed = min(speed, max(max(pace, 0.0) + room / _MERGE_TIME, 0.0))
    return speed


@inlined
def is_ahead_of(me: MemberRecord, other: MemberRecord) -> bool:
    """Of two walkers who are not opposed, whether the first is in front."""
    if share_waypoint(me, other):
        x, y = _merge_point(me, other)
        return (x - me.x) ** 2 + (y - me.y) ** 2 < (x - other.x) ** 2 + (y - other.y) ** 2
    x, y = me.course_x + other.course_x, me.course_y + other.course_y
    return (other.x - me.x) * x + (other.y - me.y) * y < 0


@inlined
def check_traffic(
    members: Members, my_row: int, grid: NeighbourGrid, reach: float, speed: float, dt: float
) -> None:
    """Periodically look up to `reach` metres ahead for an oncoming stream, and set `right_bias`."""
    me = members[my_row]
    me.traffic_check_in -= dt
    if me.traffic_check_in > 0:
        return
    # Each member has a slightly different interval, which spreads the work over frames.
    me.traffic_check_in = _CHECK_INTERVAL * (0.75 + my_row % 16 / 32)
    length, breadth = min(speed * _LOOK_AHEAD, reach), _SCAN_WIDTH * me.radius
    x, y = me.x + me.course_x * length / 2, me.y + me.course_y * length / 2
    left, right, low, high = squares_near(grid, x, y, max(length / 2, breadth))
    oncoming = in_the_way = 0
    for row in range(low, high + 1):
        for column in range(left, right + 1):
            index = bucket_head(grid, column, row)
            while index != NO_ROW:
                other = members[index]
                index, dx, dy = other.next_in_bucket, other.x - me.x, other.y - me.y
                ahead = dx * me.course_x + dy * me.course_y
                aside = dx * me.course_y - dy * me.course_x
                is_seen = other.column == column and other.row == row and other.state == WALKING
                is_seen = is_seen and -2 * me.radius < ahead < length and abs(aside) < breadth
                if is_seen and z_overlaps(me, other) and are_opposed(me, other):
                    oncoming += 1
                    in_the_way += aside > -_PASSING_GAP * me.radius
    me.is_in_traffic = oncoming >= _MIN_STREAM
    me.right_bias = min(in_the_way / 2, 1.0) if me.is_in_traffic else 0.0


@inlined
def bear_right(mesh: Mesh, me: MemberRecord) -> tuple[float, float]:
    """The member's course, turned right as far as the traffic requires and the walls allow."""
    if me.right_bias == 0:
        return me.course_x, me.course_y
    step, right_x, right_y = me.right_bias * _MAX_SIDESTEP * me.radius, me.course_y, -me.course_x
    step *= cast(mesh, (me.cell, me.x, me.y), step * right_x, step * right_y)[0]
    ahead = _MAX_SIDESTEP * me.radius
    return unit(ahead * me.course_x + step * right_x, ahead * me.course_y + step * right_y)
