"""Picks the waypoint to steer for, given that avoidance may have taken a member off its route."""

from __future__ import annotations

import math

from outwit.plugins.agents.avoidance.hazards import first_circle, round_circles
from outwit.plugins.agents.avoidance.records import (
    FIXED,
    GroupNav,
    MemberRecord,
    Members,
    norm,
    unit,
)
from outwit.plugins.agents.bodies.records import Point
from outwit.plugins.agents.locomotion.path_following import DOOR_REACH, distance_to_segment
from outwit.plugins.agents.locomotion.records import (
    LINK,
    UNCHECKED,
    WALK,
    Tables,
    WalkerRecord,
    Waypoints,
    offset_to,
)
from outwit.plugins.agents.tables import NO_ROW
from outwit.plugins.space.geometry.points import Ints
from outwit.plugins.space.kernels import inlined
from outwit.plugins.space.navigation.baking.mesh import NONE, height_in
from outwit.plugins.space.navigation.searching.surface import cast, corner_round

# How far ahead a member looks for walls, in metres.
_LOOK_AHEAD = 4.0
# Within this many metres of a waypoint, a member skips it if the way to the next one is clear.
_CORNER_CUT = 2.0
# A member within this many metres of its route is on it.
_ON_ROUTE = 0.02
# A shortcut has to pass the corner at this share of the member's lane or more.
_LANE_KEPT = 0.7
# A shortcut that ends this many metres above or below the route is on another storey.
_OTHER_STOREY = 1.0


@inlined
def distance_from_leg(walker: WalkerRecord, waypoints: Waypoints, me: MemberRecord) -> float:
    """How far the member is from the straight part of its route that it is walking."""
    start, end = waypoints[max(walker.next - 1, walker.first)], waypoints[walker.next]
    feet = (me.x, me.y, me.z)
    return distance_to_segment(feet, (start.x, start.y, start.z), (end.x, end.y, end.z))


@inlined
def entry_tolerance(me: MemberRecord) -> float:
    """A member that is within this many metres of a link's entry can step onto the link."""
    return max(me.radius / 2, 0.05)


@inlined
def advance_waypoint(
    nav: GroupNav, members: Members, me: MemberRecord, near: Ints, tables: Tables
) -> None:
    """Skip the waypoints that the member no longer needs, but never its waiting point."""
    walker, waypoints = tables[0][me.walker], tables[1]
    while walker.next < walker.end - 1 and waypoints[walker.next].remaining > walker.wait_at:
        waypoint, after = waypoints[walker.next], waypoints[walker.next + 1]
        dx, dy, dz = offset_to(waypoint, (me.x, me.y, me.z))
        distance = math.sqrt(dx * dx + dy * dy + dz * dz)
        if after.leg != WALK:
            is_at_entry = distance <= entry_tolerance(me)
            # One who takes turns is put on the link by `links`.
            is_at_entry &= after.leg != LINK or walker.link_access == UNCHECKED
            walker.next += is_at_entry
            me.reached += is_at_entry and not me.has_moved
            return
        if distance > 1e-3:
            before = waypoints[max(walker.next - 1, walker.first)]
            is_ahead = dx * (waypoint.x - before.x) + dy * (waypoint.y - before.y) >= 0
            is_early = is_ahead and distance > me.radius
            if is_early and not _may_cut_corner(members, me, near, tables, distance):
                return
            dx, dy, dz = offset_to(after, (me.x, me.y, me.z))
            ahead = distance + _CORNER_CUT
            if walker.wait_at > 0 and after.remaining <= walker.wait_at:
                # The shut door that it will wait at is no wall in its way.
                ahead = min(ahead, distance + waypoint.remaining - walker.wait_at - DOOR_REACH)
            t = min(max(ahead, 0.0) / max(norm(dx, dy), 1e-9), 1.0)
            _, wall, cell = cast(nav.mesh, (me.cell, me.x, me.y), t * dx, t * dy)
            z = height_in(nav.mesh, cell, me.x + t * dx, me.y + t * dy)
            if wall != NONE or abs(z - me.z - t * dz) > _OTHER_STOREY:
                return
            if first_circle(nav, me, t * dx, t * dy)[0] < 1:
                return
        walker.next += 1
        me.reached += not me.has_moved


@inlined
def _may_cut_corner(
    members: Members, me: MemberRecord, near: Ints, tables: Tables, distance: float
) -> bool:
    """Whether the member may head for the waypoint after its next, which is `distance` ahead."""
    walker, waypoints = tables[0][me.walker], tables[1]
    if distance > _CORNER_CUT + 2 * me.lane or walker.keeps_lane:
        return False
    # A member that is on its route keeps to it, since a bend may be there to save cost.
    if me.blocker == NO_ROW and distance_from_leg(walker, waypoints, me) <= _ON_ROUTE:
        return False
    corner, after = waypoints[walker.next], waypoints[walker.next + 1]
    x, y = unit(after.x - me.x, after.y - me.y)
    inward = me.turn * (x * (corner.y - me.y) - y * (corner.x - me.x))
    if me.lane > 0 and inward < _LANE_KEPT * me.lane:
        return False
    for index in near:
        other = members[index]
        if other.state == FIXED and walker.detour_until > 0:
            place, end = (other.x, other.y, other.z), (after.x, after.y, after.z)
            if distance_to_segment(place, (me.x, me.y, me.z), end) < me.radius + other.radius:
                return False
    return True


@inlined
def steering_target(walker: WalkerRecord, waypoints: Waypoints) -> tuple[Point, bool]:
    """The next waypoint, or a waiting point before it, and whether to hit that point exactly."""
    waypoint = waypoints[walker.next]
    if waypoint.remaining > walker.wait_at or walker.next == walker.first:
        is_exact = walker.next == walker.end - 1 or waypoints[walker.next + 1].leg != WALK
        return (waypoint.x, waypoint.y, waypoint.z), is_exact
    before, end = waypoints[walker.next - 1], (waypoint.x, waypoint.y, waypoint.z)
    leg_length = max(before.remaining - waypoint.remaining, 1e-9)
    t = min((walker.wait_at - waypoint.remaining) / leg_length, 1.0)
    dx, dy, dz = offset_to(before, end)
    return (end[0] + t * dx, end[1] + t * dy, end[2] + t * dz), True


@inlined
def direction_to(nav: GroupNav, me: MemberRecord, target: Point) -> tuple[float, float, bool]:
    """The direction to the target or round what is before it, and whether the way is straight."""
    mesh, x, y, is_straight = nav.mesh, target[0], target[1], True
    for _ in range(2):
        t = min(_LOOK_AHEAD / max(norm(x - me.x, y - me.y), 1e-9), 1.0)
        wall = cast(mesh, (me.cell, me.x, me.y), t * (x - me.x), t * (y - me.y))[1]
        if wall == NONE:
            break
        corner, is_straight = corner_round(mesh, nav.turns, wall, (me.x, me.y), (x, y)), False
        if math.isnan(corner[0]):
            break
        x, y = corner
    dx, dy = round_circles(nav, me, x - me.x, y - me.y)
    is_straight = is_straight and dx == x - me.x and dy == y - me.y
    x, y = unit(dx, dy)
    return x, y, is_straight
