"""Integrates a member's velocity into a step that avoids other bodies and stays on the mesh."""

from __future__ import annotations

import math

from outwit.plugins.agents.avoidance.records import (
    OVERLAP,
    GroupNav,
    MemberRecord,
    Members,
    gap_between,
    norm,
    unit,
)
from outwit.plugins.agents.bodies.records import BodyRecord
from outwit.plugins.agents.locomotion.path_following import set_heading
from outwit.plugins.agents.locomotion.records import WalkerRecord
from outwit.plugins.space.geometry.points import Ints
from outwit.plugins.space.kernels import inlined
from outwit.plugins.space.navigation.baking.mesh import Mesh, climb_in, height_in
from outwit.plugins.space.navigation.searching.surface import slide

# A path over hills keeps within this many metres of the ground.
_PATH_LIFT = 0.15
# A member that leaves its path comes back to the ground by so much for each metre that it walks.
_SETTLING = 0.1


@inlined
def accelerated_step(
    me: MemberRecord, x: float, y: float, rate: float, dt: float
) -> tuple[float, float]:
    """The step in `dt` after accelerating towards the velocity (x, y), at no more than `rate`."""
    change = norm(x - me.velocity_x, y - me.velocity_y)
    blend = min(rate * dt / change, 1.0) if change > 0 else 1.0
    if blend == 1:
        return x * dt, y * dt
    x, y = me.velocity_x + blend * (x - me.velocity_x), me.velocity_y + blend * (y - me.velocity_y)
    return x * dt, y * dt


@inlined
def _lift_after(mesh: Mesh, me: MemberRecord, metres: float) -> float:
    """How far above the ground a member is after a step. It settles, so as not to jump."""
    lift = me.z - height_in(mesh, me.cell, me.x, me.y)
    if abs(lift) > _PATH_LIFT:
        return 0.0
    return math.copysign(max(abs(lift) - _SETTLING * metres, 0.0), lift)


@inlined
def move(
    members: Members, nav: GroupNav, me: MemberRecord, near: Ints, dx: float, dy: float, dt: float
) -> None:
    """Move the member by as much of (dx, dy) as enters no body or hazard, and stays on the mesh."""
    me.velocity_x = me.velocity_y = 0.0
    mesh, circles, size = nav.mesh, nav.hazards.circles, norm(dx, dy)
    if size == 0:
        return
    climb = climb_in(mesh, me.cell, me.x, me.y, dx, dy) / size
    cos_slope = 1 / math.sqrt(1 + climb * climb)
    dx, dy, touchable = dx * cos_slope, dy * cos_slope, 0
    while touchable < len(near) and gap_between(me, members[near[touchable]]) < size:
        touchable += 1
    for attempt in range(4):
        for index in near[:touchable]:
            other = members[index]
            x, y = unit(other.x - me.x, other.y - me.y)
            room = gap_between(me, other)
            excess = x * dx + y * dy - max(room, 0.0)
            if excess > 0 and room >= -OVERLAP:
                dx, dy = dx - excess * x, dy - excess * y
        for row in range(me.circles):
            x, y = circles[row, 0] - me.x, circles[row, 1] - me.y
            room, (x, y) = norm(x, y) - circles[row, 2], unit(x, y)
            excess = max(x * dx + y * dy - max(room, 0.0), 0.0)
            dx, dy = dx - excess * x, dy - excess * y
        cell, x, y = slide(mesh, (me.cell, me.x, me.y), dx, dy, nav.visited)
        dx, dy, is_free = x - me.x, y - me.y, True
        for index in near[:touchable]:
            other = members[index]
            before = gap_between(me, other)
            after = norm(other.x - x, other.y - y) - me.radius - other.radius
            is_free &= after >= min(before, -OVERLAP / 4) or before < -OVERLAP
        for row in range(me.circles):
            before = norm(circles[row, 0] - me.x, circles[row, 1] - me.y)
            after = norm(circles[row, 0] - x, circles[row, 1] - y)
            is_free &= after >= min(before, circles[row, 2] - OVERLAP / 4)
        if is_free and norm(dx, dy) <= 1.05 * size:
            z = height_in(mesh, cell, x, y) + _lift_after(mesh, me, size)
            me.cell, me.x, me.y, me.z = cell, x, y, z
            me.velocity_x = dx / cos_slope / dt
            me.velocity_y = dy / cos_slope / dt
            me.has_moved = True
            return
        if attempt:
            dx, dy = dx / 2, dy / 2


@inlined
def update_heading(me: MemberRecord, walker: WalkerRecord, body: BodyRecord, blend: float) -> None:
    """Face along the velocity. The slower the member, the more it faces its preferred direction."""
    slowness = max(0.4 * body.speed - norm(me.velocity_x, me.velocity_y), 0.0) if blend < 1 else 0.0
    x, y = unit(me.velocity_x + slowness * me.pref_x, me.velocity_y + slowness * me.pref_y)
    old_x, old_y = unit(walker.heading_x, walker.heading_y)
    set_heading(walker, old_x + blend * (x - old_x), old_y + blend * (y - old_y))
