"""The space that a body passes through on a link, and how near another body is to that space."""

from __future__ import annotations

import math

from outwit.plugins.agents.avoidance.records import OVERLAP, MemberRecord, norm
from outwit.plugins.agents.bodies.records import Point
from outwit.plugins.agents.locomotion.records import Waypoints, length, offset_to
from outwit.plugins.agents.tables import Records
from outwit.plugins.space.geometry.tolerances import FLUSH
from outwit.plugins.space.kernels import inlined, subroutine

# Sweeps are compared at points this many metres apart.
_SPACING = 0.2


class SweepRecord:
    """A member's body, moved from (x, y, z) through the waypoints from `first` to `last`.

    There is one for each member's row. They are worked out anew in each substep.
    """

    x: float
    y: float
    z: float
    first: int
    last: int
    # The exit of the last link of a chain: of links with too little floor between them to queue on.
    chain_last: int
    radius: float
    height: float
    # The middle of the chain on the ground plane, and how far from there the body reaches.
    middle_x: float
    middle_y: float
    reach: float
    # The member's row among the ways, or NO_ROW if it is near no link; and its metres to the entry.
    way: int
    distance: float
    # The row of the member whose claim this one has to step out of, or NO_ROW.
    trespasses_on: int


Sweeps = Records[SweepRecord]


@inlined
def start_sweep(sweep: SweepRecord, waypoints: Waypoints, start: Point, first: int) -> None:
    """Have a sweep lead from a point to the waypoint `first`, and on to its last."""
    sweep.x, sweep.y, sweep.z = start
    sweep.first, end = first, waypoints[sweep.chain_last]
    x, y = (start[0] + end.x) / 2, (start[1] + end.y) / 2
    reach = norm(start[0] - x, start[1] - y)
    for row in range(first, sweep.chain_last + 1):
        reach = max(reach, norm(waypoints[row].x - x, waypoints[row].y - y))
    sweep.middle_x, sweep.middle_y, sweep.reach = x, y, reach + sweep.radius


@subroutine
def nearest_in(
    sweep: SweepRecord, waypoints: Waypoints, last: int, feet: Point, height: float
) -> tuple[float, float, float]:
    """Where the swept body is nearest another and level with it, up to the waypoint `last`.

    Returns the distance between their centres, or infinity if they are never level, and x and y.
    """
    least, best_x, best_y, start = math.inf, 0.0, 0.0, (sweep.x, sweep.y, sweep.z)
    low, high = feet[2] - sweep.height + FLUSH, feet[2] + height - FLUSH
    for row in range(sweep.first, last + 1):
        dx, dy, dz = offset_to(waypoints[row], start)
        begins, ends = (0.0, 1.0) if low < start[2] < high else (1.0, 0.0)
        if abs(dz) > FLUSH:
            one, other = (low - start[2]) / dz, (high - start[2]) / dz
            begins, ends = max(min(one, other), 0.0), min(max(one, other), 1.0)
        if begins <= ends:
            along = (feet[0] - start[0]) * dx + (feet[1] - start[1]) * dy
            share = min(max(along / max(dx * dx + dy * dy, 1e-18), begins), ends)
            x, y = start[0] + share * dx, start[1] + share * dy
            distance = norm(x - feet[0], y - feet[1])
            if distance < least:
                least, best_x, best_y = distance, x, y
        start = waypoints[row].x, waypoints[row].y, waypoints[row].z
    return least, best_x, best_y


@inlined
def gap_to(sweep: SweepRecord, waypoints: Waypoints, member: MemberRecord, feet: Point) -> float:
    """The room between a sweep and a member's body at some place. It is negative inside."""
    distance = nearest_in(sweep, waypoints, sweep.last, feet, member.height)[0]
    return distance - sweep.radius - member.radius


@inlined
def sweeps_meet(one: SweepRecord, other: SweepRecord, waypoints: Waypoints, chains: bool) -> bool:
    """Whether two bodies could touch somewhere on their links, or on their whole chains."""
    apart = norm(one.middle_x - other.middle_x, one.middle_y - other.middle_y)
    if apart > one.reach + other.reach:
        return False
    x, y, z = one.x, one.y, one.z
    mine, theirs = (one.chain_last, other.chain_last) if chains else (one.last, other.last)
    for row in range(one.first, mine + 1):
        dx, dy, dz = offset_to(waypoints[row], (x, y, z))
        steps = int(length(dx, dy, dz) / _SPACING) + 1
        for step in range(steps + 1):
            feet = x + dx * step / steps, y + dy * step / steps, z + dz * step / steps
            distance = nearest_in(other, waypoints, theirs, feet, one.height)[0]
            if distance < one.radius + other.radius + OVERLAP:
                return True
        x, y, z = x + dx, y + dy, z + dz
    return False
