"""Decides when a walker has arrived, if other members are standing on its goal."""

from __future__ import annotations

import math

from outwit.plugins.agents.avoidance.records import (
    IDLE,
    WALKING,
    MemberRecord,
    Members,
    gap_between,
    norm,
)
from outwit.plugins.agents.bodies.records import ground_distance
from outwit.plugins.agents.tables import NO_ROW
from outwit.plugins.space.geometry.points import Ints
from outwit.plugins.space.kernels import inlined
from outwit.plugins.space.navigation.baking.mesh import Mesh
from outwit.plugins.space.navigation.searching.surface import cast

# Bodies with a smaller gap, in metres, are adjacent. A stalled walker allows up to three times it.
_ADJACENT_GAP = 0.2
# How many seconds a walker keeps trying to get closer: while stuck, and in total.
_STUCK_TIME, _TOTAL_TIME = 0.6, 1.5
# The fraction of the ground that the bodies of a group cover.
_PACKING_DENSITY = 0.5


@inlined
def has_goal_at(me: MemberRecord, x: float, y: float, z: float, other: MemberRecord) -> bool:
    return ground_distance(me.goal_x - x, me.goal_y - y, me.goal_z - z) < me.radius + other.radius


@inlined
def same_goal(me: MemberRecord, other: MemberRecord) -> bool:
    """Whether two members' latest goals are too close together for both to stand on them."""
    if me.leader != NO_ROW and me.leader == other.leader:
        return True
    return has_goal_at(me, other.goal_x, other.goal_y, other.goal_z, other)


@inlined
def occupies_goal(me: MemberRecord, other: MemberRecord, must_reach: bool) -> bool:
    """Whether `other` stands on this member's goal, or has arrived there, and may stay."""
    is_still = other.velocity_x == 0 and other.velocity_y == 0
    if other.state >= WALKING or (other.state == IDLE and must_reach) or not is_still:
        return False
    if other.state == IDLE and same_goal(me, other):
        return True
    is_passing = other.state == IDLE and (other.is_awake or other.is_stranded)
    return not is_passing and has_goal_at(me, other.x, other.y, other.z, other)


@inlined
def is_beside_group(
    mesh: Mesh, members: Members, me: MemberRecord, near: Ints, must_reach: bool
) -> bool:
    """Whether the member is next to one of the group that occupies its goal."""
    within = _ADJACENT_GAP * min(1 + me.stalled_for / _STUCK_TIME, 3.0)
    for index in near:
        if gap_between(me, members[index]) >= within:
            break
        if occupies_goal(me, members[index], must_reach):
            x, y = members[index].x - me.x, members[index].y - me.y
            # A wall or a shut door between the two would stop a step within its first half.
            if cast(mesh, (me.cell, me.x, me.y), x / 2, y / 2)[0] >= 1:
                return True
    return False


@inlined
def has_arrived(
    members: Members, all_rows: Ints, me: MemberRecord, remaining: float, must_reach: bool
) -> bool:
    """Whether a member beside the group is about as near the goal as the group's size allows."""
    is_stuck = norm(me.velocity_x, me.velocity_y) < _ADJACENT_GAP and me.stalled_for > _STUCK_TIME
    if me.blocked_for > (_STUCK_TIME if is_stuck else _TOTAL_TIME):
        return True
    area = me.radius**2
    for index in all_rows:
        other = members[index]
        if occupies_goal(me, other, must_reach):
            area += other.radius**2
            if remaining <= me.radius + other.radius + _ADJACENT_GAP:
                return True
    return remaining <= math.sqrt(area / _PACKING_DENSITY)
