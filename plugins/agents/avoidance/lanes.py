"""Spreads a stream over the room that there is at a corner.

Every shortest path touches the corner, so a crowd that kept to its routes would file round it.
Instead each walker passes the corner as far out as those who walk abreast on its inside need. That
distance is its *lane*. The *gate* is the shortest way across from the corner to another wall.
"""

from __future__ import annotations

import math

from outwit.plugins.agents.avoidance.hazards import clear_share
from outwit.plugins.agents.avoidance.records import (
    WALKING,
    GroupNav,
    MemberRecord,
    Members,
    norm,
    unit,
)
from outwit.plugins.agents.avoidance.traffic import are_opposed, share_waypoint
from outwit.plugins.space.geometry.points import Ints
from outwit.plugins.space.kernels import inlined
from outwit.plugins.space.navigation.baking.mesh import NONE, Mesh
from outwit.plugins.space.navigation.searching.surface import cast

# The distance that two walkers abreast keep, in summed radii.
_LANE_WIDTH = 1.2
# The widest lane, in radii.
_MAX_LANE = 40.0
# In radii: a gate that is narrower than the first has only whole lanes, the second apart.
_NARROW_GATE, _LANE_SPACING = 5.0, 2.1
# The seconds that a member takes to change lanes.
_LANE_LAG = 0.3
# A gate is sought with this many rays to each side of straight out, so many radians apart.
_RAYS, _RAY_ANGLE = 5, 0.22
# How far ahead, in metres, a lane must be free of walls.
_LOOK_AHEAD = 2.0


@inlined
def update_lane(mesh: Mesh, members: Members, me: MemberRecord, near: Ints, dt: float) -> None:
    """Move the member's lane towards one that leaves room for its neighbours on the inside."""
    wanted, has_company = 0.0, False
    for index in near:
        other = members[index]
        if other.state != WALKING or not share_waypoint(me, other):
            continue
        has_company = True
        is_same_corner = other.corner_x == me.corner_x and other.corner_y == me.corner_y
        if me.gate_width < 0 <= other.gate_width and is_same_corner and other.turn == me.turn:
            me.gate_x, me.gate_y, me.gate_width = other.gate_x, other.gate_y, other.gate_width
        x, y, width = other.x - me.x, other.y - me.y, _LANE_WIDTH * (me.radius + other.radius)
        ahead, inward = x * me.pref_x + y * me.pref_y, me.turn * (me.pref_x * y - me.pref_y * x)
        if inward <= me.radius / 2 or abs(ahead) >= width or other.turn != me.turn:
            continue
        if not are_opposed(me, other):
            wanted = max(wanted, other.lane + min(math.sqrt(width**2 - ahead**2), inward))
    if has_company and me.gate_width < 0:
        _measure_gate(mesh, me)
    wanted = min(wanted, max(me.gate_width, 0.0))
    if 0 < me.gate_width < _NARROW_GATE * me.radius:
        # A narrow gate is used best by whole lanes.
        lanes = math.floor(me.gate_width / (_LANE_SPACING * me.radius))
        wanted = round(wanted / me.gate_width * lanes) * me.gate_width / max(lanes, 1)
    me.lane += (wanted - me.lane) * min(dt / _LANE_LAG, 1.0)
    me.lane = min(me.lane, max(me.gate_width, 0.0)) if me.lane > 0.01 or wanted else 0.0


@inlined
def _measure_gate(mesh: Mesh, me: MemberRecord) -> None:
    """Find the gate at the member's corner, if the corner is in sight."""
    _, wall, cell = cast(mesh, (me.cell, me.x, me.y), me.corner_x - me.x, me.corner_y - me.y)
    if wall != NONE:
        return
    out_x, out_y, me.gate_width = me.gate_x, me.gate_y, _MAX_LANE * me.radius
    for ray in range(-_RAYS, _RAYS + 1):
        cosine, sine = math.cos(ray * _RAY_ANGLE), math.sin(ray * _RAY_ANGLE)
        x, y, width = out_x * cosine - out_y * sine, out_x * sine + out_y * cosine, me.gate_width
        share = cast(mesh, (cell, me.corner_x, me.corner_y), x * width, y * width)[0]
        if 1e-3 < share < 1:
            me.gate_x, me.gate_y, me.gate_width = x, y, share * width


@inlined
def along_lane(nav: GroupNav, me: MemberRecord) -> tuple[float, float]:
    """The direction that passes the corner in the member's lane, or as near it as walls allow."""
    distance = max(norm(me.corner_x - me.x, me.corner_y - me.y), 1e-9)
    x, y = unit(me.corner_x - me.x, me.corner_y - me.y)
    reach, sine = min(distance, _LOOK_AHEAD), min(me.lane / distance, 1.0)
    for _ in range(3):
        cosine, aside = math.sqrt(1 - sine * sine), sine * me.turn
        dx, dy = x * cosine + y * aside, y * cosine - x * aside
        if clear_share(nav, me, dx * reach * cosine, dy * reach * cosine) >= 1:
            return dx, dy
        sine /= 2
    return x, y
