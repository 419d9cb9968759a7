"""Keeps steering out of hazards. To a member they are round walls, unless its route enters them."""

from __future__ import annotations

import math

import numpy as np

from outwit.plugins.agents.avoidance.records import (
    WALKING,
    GroupNav,
    Hazards,
    MemberRecord,
    norm,
    unit,
)
from outwit.plugins.agents.locomotion.path_following import distance_to_segment
from outwit.plugins.agents.locomotion.records import Tables
from outwit.plugins.space.geometry.grid import build_grid, square_at
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.kernels import inlined
from outwit.plugins.space.navigation.searching.surface import cast

# In metres: how far off a member notices a hazard, and how far clear of it the member keeps.
_NOTICE, _MARGIN = 3.0, 0.05
_MAX_CIRCLES = 8
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


def index_hazards(spheres: Floats) -> Hazards:
    """Index (n, 4) centres and radii by the ground from which they are noticed."""
    corners = spheres[:, None, :2] + _SQUARE * (spheres[:, None, 3:] + _NOTICE)
    firsts = np.arange(0, 4 * len(spheres) + 1, 4, dtype=np.int32)
    grid = build_grid(corners.reshape(-1, 2), firsts, 4)
    return Hazards(np.array(spheres), grid, np.empty((_MAX_CIRCLES + 1, 4)))


@inlined
def find_circles(hazards: Hazards, me: MemberRecord, tables: Tables) -> None:
    """List the nearest hazards that the member is to keep out of, as circles at its height."""
    spheres, grid, circles = hazards
    me.circles, square = 0, square_at(grid, me.x, me.y)
    for item in range(grid.starts[square], grid.starts[square + 1]):
        row = grid.items[item]
        x, y, squared = spheres[row, 0], spheres[row, 1], spheres[row, 3] ** 2
        radius = math.sqrt(max(squared - (spheres[row, 2] - me.z) ** 2, 0.0))
        gap = norm(x - me.x, y - me.y) - radius
        if radius == 0 or gap > _NOTICE:
            continue
        passes_at = _distance_from_route(me, tables, x, y) if me.state == WALKING else math.inf
        slot = min(me.circles, _MAX_CIRCLES - 1)
        if passes_at < radius or (slot < me.circles and gap >= circles[slot, 3]):
            continue
        while slot > 0 and circles[slot - 1, 3] > gap:
            for column in range(4):
                circles[slot, column] = circles[slot - 1, column]
            slot -= 1
        circles[slot, 0], circles[slot, 1], circles[slot, 3] = x, y, gap
        circles[slot, 2] = min(radius + _MARGIN, passes_at - 1e-3)
        me.circles = min(me.circles + 1, _MAX_CIRCLES)


@inlined
def add_claim(hazards: Hazards, me: MemberRecord) -> None:
    """List the nearest claim of one who takes a link, as one more circle."""
    circle = hazards.circles[me.circles]
    circle[0], circle[1], circle[2] = me.claim_x, me.claim_y, me.claim_radius
    me.circles += 1


@inlined
def _distance_from_route(me: MemberRecord, tables: Tables, x: float, y: float) -> float:
    """How near a point lies to the present leg of the member's route, or to those just ahead."""
    walker, waypoints, least = tables[0][me.walker], tables[1], math.inf
    for row in range(walker.next, walker.end):
        start, end = waypoints[max(row - 1, walker.first)], waypoints[row]
        leg = (start.x, start.y, 0.0), (end.x, end.y, 0.0)
        least = min(least, distance_to_segment((x, y, 0.0), leg[0], leg[1]))
        if row > walker.next and waypoints[walker.next].remaining - end.remaining > _NOTICE:
            break
    return least


@inlined
def first_circle(nav: GroupNav, me: MemberRecord, dx: float, dy: float) -> tuple[float, int]:
    """The share of a step that goes no deeper into any circle, and the circle that ends it."""
    circles, least, first = nav.hazards.circles, 1.0, -1
    for row in range(me.circles):
        x, y = circles[row, 0] - me.x, circles[row, 1] - me.y
        closing, room = x * dx + y * dy, max(x * x + y * y - circles[row, 2] ** 2, 0.0)
        square = closing * closing - (dx * dx + dy * dy) * room
        if closing > 1e-6 and square > 1e-9 and room < least * (closing + math.sqrt(square)):
            least, first = room / (closing + math.sqrt(square)), row
    return least, first


@inlined
def clear_share(nav: GroupNav, me: MemberRecord, dx: float, dy: float) -> float:
    """The share of a straight step that meets neither a wall nor a hazard."""
    return min(cast(nav.mesh, (me.cell, me.x, me.y), dx, dy)[0], first_circle(nav, me, dx, dy)[0])


@inlined
def round_circles(nav: GroupNav, me: MemberRecord, dx: float, dy: float) -> tuple[float, float]:
    """A step, turned aside just enough to pass the hazards in its way."""
    circles, size, side = nav.hazards.circles, norm(dx, dy), 0.0
    for _ in range(me.circles):
        row = first_circle(nav, me, dx, dy)[1]
        if row < 0:
            break
        x, y = circles[row, 0] - me.x, circles[row, 1] - me.y
        side = side if side else math.copysign(1.0, x * dy - y * dx)
        sine = min((circles[row, 2] + _MARGIN) / max(norm(x, y), 1e-9), 1.0)
        (x, y), cosine = unit(x, y), math.sqrt(1 - sine * sine)
        dx, dy = size * (x * cosine - y * sine * side), size * (x * sine * side + y * cosine)
    return dx, dy
