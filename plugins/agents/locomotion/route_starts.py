"""The kernels that write a new route into the tables."""

from __future__ import annotations

import math

from outwit.plugins.agents.bodies.records import Point
from outwit.plugins.agents.locomotion.records import (
    BARRED,
    NO_EVENT,
    WALK,
    Tables,
    is_entry,
    length,
    offset_to,
)
from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.geometry.tolerances import FLUSH
from outwit.plugins.space.kernels import brief, inlined


@brief
def store_route(tables: Tables, row: int, first: int, points: Floats, legs: Ints) -> None:
    """Write a walker's waypoints, from the row `first`. With no `legs`, all are walked."""
    walker, waypoints = tables[0][row], tables[1]
    walker.first, walker.end, walker.is_moving = first, first + len(points), True
    walker.radius, walker.height = tables[2][walker.body].radius, tables[2][walker.body].height
    for index in range(len(points) - 1, -1, -1):
        here = waypoints[first + index]
        here.x, here.y, here.z = points[index, 0], points[index, 1], points[index, 2]
        here.leg, here.remaining = legs[index] if len(legs) else WALK, 0.0
        if index < len(points) - 1:
            dx, dy, dz = offset_to(waypoints[first + index + 1], (here.x, here.y, here.z))
            here.remaining = waypoints[first + index + 1].remaining + length(dx, dy, dz)


@brief
def begin_route(tables: Tables, row: int, first: int, points: Floats, legs: Ints) -> bool:
    """Store a route and set off along it. Return False if the walker is at its only point."""
    store_route(tables, row, first, points, legs)
    walker = tables[0][row]
    body = tables[2][walker.body]
    walker.last_x, walker.last_y, walker.last_z = feet = (body.x, body.y, body.z)
    walker.wait_at, walker.detour_until = 0.0, 0.0
    walker.is_off_route, walker.event = False, NO_EVENT
    walker.route_revision += 1
    dx, dy, dz = offset_to(tables[1][first], feet)
    walker.link_access = min(walker.link_access, BARRED)
    must_wait = walker.link_access == BARRED and is_entry(walker, tables[1], first)
    walker.next = first + (length(dx, dy, dz) <= FLUSH and not must_wait)
    if walker.next < walker.end:
        _aim_velocity(tables, row, offset_to(tables[1][walker.next], feet))
    return walker.next < walker.end


@brief
def begin_routes(
    tables: Tables, rows: Ints, firsts: Ints, routes: tuple[Floats, Ints], indices: Ints
) -> None:
    """Begin some of a batch of routes, each of which has two points or more, and no link."""
    points, offsets = routes
    for each in range(len(rows)):
        route = points[offsets[indices[each]] : offsets[indices[each] + 1]]
        begin_route(tables, int(rows[each]), int(firsts[each]), route, rows[:0])


@inlined
def _aim_velocity(tables: Tables, row: int, way: Point) -> None:
    """Point the desired velocity along a new route, keeping the speed in that direction."""
    walker, size = tables[0][row], max(length(way[0], way[1], way[2]), FLUSH)
    body, x, y, z = tables[2][walker.body], way[0] / size, way[1] / size, way[2] / size
    along = walker.desired_x * x + walker.desired_y * y + walker.desired_z * z
    walker.speed = min(max(along, 0.0), body.speed)
    is_still = walker.desired_x == 0 and walker.desired_y == 0 and walker.desired_z == 0
    if is_still and body.acceleration == math.inf:
        walker.desired_x, walker.desired_y = x * body.speed, y * body.speed
        walker.desired_z = z * body.speed
