"""Chooses the direction that makes the most progress before hitting a body or a wall.

The candidates are the preferred direction, the edges of each neighbour's velocity obstacle, and the
directions along a wall. They move smoothly with the neighbours, so the choice does not flicker as a
choice among fixed samples would.
"""

from __future__ import annotations

import math

from outwit.plugins.agents.avoidance.crowded_goals import same_goal
from outwit.plugins.agents.avoidance.hazards import clear_share, first_circle
from outwit.plugins.agents.avoidance.records import (
    WALKING,
    GroupNav,
    MemberRecord,
    Members,
    Motion,
    gap_between,
    norm,
    unit,
)
from outwit.plugins.agents.avoidance.traffic import are_opposed, is_ahead_of
from outwit.plugins.agents.tables import NO_ROW
from outwit.plugins.space.geometry.points import Ints
from outwit.plugins.space.kernels import inlined
from outwit.plugins.space.navigation.baking.mesh import NONE
from outwit.plugins.space.navigation.searching.surface import cast, edge_from

HORIZON = 0.9
"""How far ahead a member looks, in seconds at its own speed."""

# Margins between bodies, as fractions of their summed radii: the target when passing, and the
# minimum. Last, the gap in metres within which a member avoids one behind it.
_MARGIN, _MIN_MARGIN, _FOLLOWER_GAP = 0.15, 0.04, 0.15
# A member slows down to stay this many seconds away from whatever is in its way.
_HEADWAY = 0.2
# Turn limits: from the preferred direction, the same in a queue, and to the left in traffic.
_MAX_TURN_COS, _QUEUE_TURN_COS, _MAX_LEFT_SIN = -0.2, 0.5, 0.2
# Farther than this many radii from a shared goal, walkers do not queue for it.
_GATHERING = 8.0
# Score bonuses for passing on the right, and for keeping the current direction.
_RIGHT_BONUS, _INERTIA_BONUS = 0.03, 0.06


@inlined
def _in_same_stream(me: MemberRecord, other: MemberRecord) -> bool:
    """Whether both members walk the same way, so that the one behind does the avoiding."""
    are_walking = me.state == WALKING and other.state == WALKING and me.yields_for <= 0
    return are_walking and not are_opposed(me, other)


@inlined
def free_distance(
    members: Members, me: MemberRecord, near: Ints, way: Motion, pref: Motion
) -> tuple[float, int]:
    """The metres along `way` before the member hits a neighbour, and that neighbour or NO_ROW."""
    soonest, blocker = way.reach / way.speed, NO_ROW
    for index in near:
        other = members[index]
        x, y = other.x - me.x, other.y - me.y
        if x * pref.x + y * pref.y < 0 and x * way.x + y * way.y <= 0:
            continue  # A neighbour that is behind does its own avoiding.
        dx, dy = way.x * way.speed - other.velocity_x, way.y * way.speed - other.velocity_y
        closing = x * dx + y * dy
        if closing <= 1e-6:
            continue
        is_follower = _in_same_stream(me, other) and is_ahead_of(me, other)
        if is_follower and gap_between(me, other) > _FOLLOWER_GAP:
            continue
        room = x * x + y * y - ((me.radius + other.radius) * (1 + _MIN_MARGIN)) ** 2
        square = closing * closing - (dx * dx + dy * dy) * max(room, 0.0)
        if square > 0:
            time = max(room, 0.0) / (closing + math.sqrt(square))
            if time < soonest:
                soonest, blocker = time, index
    return soonest * way.speed, blocker


@inlined
def _tangent_direction(
    me: MemberRecord, other: MemberRecord, speed: float, side: int
) -> tuple[float, float]:
    """The direction that just passes a neighbour on one side, or zero if there is none."""
    x, y = unit(other.x - me.x, other.y - me.y)
    distance = max(norm(other.x - me.x, other.y - me.y), 1e-9)
    sine = min((me.radius + other.radius) * (1 + _MARGIN) / distance, 1.0)
    cosine, sine = math.sqrt(1 - sine * sine), sine * side
    edge_x, edge_y = x * cosine - y * sine, x * sine + y * cosine
    along = other.velocity_x * edge_x + other.velocity_y * edge_y
    square = along**2 + speed**2 - other.velocity_x**2 - other.velocity_y**2
    size = math.sqrt(max(square, 0.0)) - along
    if square < 0 or size <= 0:
        return 0.0, 0.0
    return (other.velocity_x + size * edge_x) / speed, (other.velocity_y + size * edge_y) / speed


@inlined
def _direction_weight(me: MemberRecord, pref: Motion, x: float, y: float) -> float:
    """A direction's score for each free metre, which is about 1 for the preferred direction."""
    cosine = x * pref.x + y * pref.y
    if cosine < _MAX_TURN_COS or (x == 0 and y == 0):
        return 0.0
    inertia = _INERTIA_BONUS * (x * me.velocity_x + y * me.velocity_y) / pref.speed
    side_bonus = _RIGHT_BONUS if pref.x * y < pref.y * x else 0.0
    return ((1 + cosine) / 2) ** 2 * (1 + inertia + side_bonus)


@inlined
def steer(
    nav: GroupNav, members: Members, me: MemberRecord, near: Ints, pref: Motion, is_on_route: bool
) -> tuple[Motion, float]:
    """Return the best motion, and the free distance in the preferred direction.

    This also sets `me.blocker`. Walls are not tested along a route, which is known to be clear.
    """
    pref = Motion(pref.x, pref.y, pref.speed, min(pref.reach, pref.speed * HORIZON))
    ahead, me.blocker = free_distance(members, me, near, pref, pref)
    mesh, free, wall, circle = nav.mesh, ahead, NONE, -1
    if not is_on_route:
        fraction, circle = first_circle(nav, me, pref.x * free, pref.y * free)
        free *= fraction
        fraction, wall, _ = cast(mesh, (me.cell, me.x, me.y), pref.x * free, pref.y * free)
        free *= fraction
    best = Motion(pref.x, pref.y, pref.speed, free)
    if me.blocker == NO_ROW and wall == NONE and circle < 0:
        return Motion(pref.x, pref.y, pref.speed, math.inf), ahead
    best_score = _direction_weight(me, pref, pref.x, pref.y) * free
    is_queueing = is_on_route and _in_same_stream(me, members[me.blocker])
    # Those who gather at one goal flow round the group instead, or they would pile up on one side.
    is_far_from_end = me.exit_x == 0 and me.exit_y == 0 and me.remaining > _GATHERING * me.radius
    is_queueing = is_queueing and not (is_far_from_end and same_goal(me, members[me.blocker]))
    for option in range(2 * len(near) + 2):
        side = 1 - 2 * (option & 1)
        if option < 2 * len(near):
            x, y = _tangent_direction(me, members[near[option >> 1]], pref.speed, side)
        elif wall != NONE:
            _, _, along_x, along_y = edge_from(mesh, wall, 0.0, 0.0)
            x, y = unit(side * along_x, side * along_y)
        elif circle >= 0:
            circles = nav.hazards.circles
            x, y = unit(side * (circles[circle, 1] - me.y), side * (me.x - circles[circle, 0]))
        else:
            break
        weight = _direction_weight(me, pref, x, y)
        if weight * pref.reach <= best_score:
            continue
        if is_queueing and x * pref.x + y * pref.y < _QUEUE_TURN_COS:
            continue
        if is_on_route and me.is_in_traffic and me.course_x * y - me.course_y * x > _MAX_LEFT_SIN:
            continue
        free, blocker = free_distance(members, me, near, Motion(x, y, pref.speed, pref.reach), pref)
        # Against a wall, the blocker is whoever is along the wall, not the member being yielded to.
        lacks_blocker = me.blocker == NO_ROW or me.blocker == me.yields_to
        if not is_on_route and lacks_blocker and option >= 2 * len(near):
            me.blocker, ahead = blocker, free
        if weight * free > best_score:
            free *= clear_share(nav, me, x * free, y * free)
            if weight * free > best_score:
                best, best_score = Motion(x, y, pref.speed, free), weight * free
    return best, ahead


@inlined
def safe_speed(way: Motion, acceleration: float) -> float:
    """The highest speed from which the member can stop within the free distance."""
    braking = math.sqrt(2 * acceleration * way.reach) if way.reach > 0 else 0.0
    return min(way.speed, min(way.reach / _HEADWAY, braking))
