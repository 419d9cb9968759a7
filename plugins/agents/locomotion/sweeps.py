"""Swept collision tests of many bodies against obstacles, along a segment or a whole route."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely

from outwit.plugins.agents.bodies.records import BodyRecord, Point
from outwit.plugins.agents.locomotion.records import LINK, Tables, length, metres_left
from outwit.plugins.agents.tables import NO_ROW, Records
from outwit.plugins.space.geometry.grid import firsts_of
from outwit.plugins.space.geometry.parts import Obstacle
from outwit.plugins.space.geometry.points import Bools, Floats, Ints
from outwit.plugins.space.geometry.tolerances import FLUSH, WELD
from outwit.plugins.space.kernels import brief, inlined

# A body this many metres inside an obstacle is escaping from it, not just touching it.
_PENETRATION = 0.01


class Solids(NamedTuple):
    """Obstacles packed into arrays for the kernels.

    Attributes:
        edges: (m, 4): x and y of both ends. Solid i owns rows `firsts[i]` to `firsts[i + 1]`.
        boxes: (n, 6): minimum x and y, maximum x and y, base and top.
    """

    edges: Floats
    firsts: Ints
    boxes: Floats


def solids_of(obstacles: Sequence[Obstacle]) -> Solids:
    """Pack one or more obstacles into arrays."""
    outlines = [_outline(_IdentityKey(each.shape)) for each in obstacles]
    boxes = [
        (*bounds, each.base, each.base + each.height)
        for (_, bounds), each in zip(outlines, obstacles, strict=True)
    ]
    edges = [edges for edges, _ in outlines]
    firsts = firsts_of([len(each) for each in edges])
    return Solids(np.concatenate(edges), firsts, np.array(boxes, np.float64))


class _IdentityKey:
    """A cache key that compares shapes by identity, because hashing a shape is too slow."""

    def __init__(self, shape: Any) -> None:
        self.shape = shape

    def __hash__(self) -> int:
        return id(self.shape)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _IdentityKey) and other.shape is self.shape


@functools.lru_cache(maxsize=4096)
def _outline(key: _IdentityKey) -> tuple[Floats, tuple[float, ...]]:
    rings = shapely.get_rings(shapely.get_parts(key.shape))
    corners, ring = shapely.get_coordinates(rings, return_index=True)
    return np.hstack((corners[:-1], corners[1:]))[ring[:-1] == ring[1:]], key.shape.bounds


def touching(
    solids: Solids, bodies: Records[BodyRecord], rows: Ints, starts: Floats, ends: Floats
) -> Bools:
    """Whether each body touches a solid on its way from start to end. The two may be equal."""
    touches = np.zeros(len(rows), np.bool_)
    _touching(solids, bodies, rows, (np.array(starts), np.array(ends)), touches)
    return touches


@brief
def _touching(
    solids: Solids, bodies: Records[BodyRecord], rows: Ints, legs: tuple[Floats, Floats], out: Bools
) -> None:
    for index in range(len(rows)):
        body, start, end = bodies[rows[index]], legs[0][index], legs[1][index]
        leg = ((start[0], start[1], start[2]), (end[0], end[1], end[2]))
        for solid in range(len(solids.boxes)):
            out[index] |= _time_of_impact(solids, solid, leg, body.radius - WELD, body.height) <= 1


@brief
def first_contacts(solids: Solids, tables: Tables, rows: Ints, out: tuple[Ints, Floats]) -> None:
    """Write the first solid on each walker's route, or NO_ROW, and the metres left at contact.

    A solid across a link counts as hit at the link's start, unless the walker is on that link.
    """
    (walkers, waypoints, bodies), (hits, waits) = tables, out
    for index in range(len(rows)):
        walker, body = walkers[rows[index]], bodies[walkers[rows[index]].body]
        hits[index], waits[index] = NO_ROW, -1.0
        for solid in range(len(solids.boxes) if walker.is_moving else 0):
            start, link_start, is_escaping = (body.x, body.y, body.z), -1.0, True
            remaining = metres_left(walker, waypoints, start)
            for row in range(walker.next, walker.end):
                waypoint = waypoints[row]
                end = (waypoint.x, waypoint.y, waypoint.z)
                if is_escaping:
                    inner = max(body.radius - _PENETRATION, 0.0)
                    t = _time_of_impact(solids, solid, (start, start), inner, body.height)
                    is_escaping = t <= 1
                t = _time_of_impact(solids, solid, (start, end), body.radius - WELD, body.height)
                if t <= 1 and not is_escaping:
                    at_contact = remaining - t * (remaining - waypoint.remaining)
                    wait = link_start if waypoint.leg == LINK else at_contact
                    if wait > waits[index]:
                        hits[index], waits[index] = solid, wait
                    if wait >= 0:
                        break
                start, remaining = end, waypoint.remaining
                link_start = link_start if waypoint.leg == LINK else remaining


@inlined
def _time_of_impact(
    solids: Solids, solid: int, leg: tuple[Point, Point], radius: float, height: float
) -> float:
    """The fraction of a leg at which a body first touches a solid, or infinity for a miss."""
    (x, y, z), (to_x, to_y, to_z), box = leg[0], leg[1], solids.boxes[solid]
    if max(x, to_x) + radius < box[0] or min(x, to_x) - radius > box[2]:
        return math.inf
    if max(y, to_y) + radius < box[1] or min(y, to_y) - radius > box[3]:
        return math.inf
    # Clip the leg to the part where the body and the solid overlap in height.
    low, high, first, last = box[4] - height + FLUSH, box[5] - FLUSH, 0.0, 1.0
    if to_z != z:
        one, other = (low - z) / (to_z - z), (high - z) / (to_z - z)
        first, last = max(min(one, other), 0.0), min(max(one, other), 1.0)
    if first > last or max(z, to_z) <= low or min(z, to_z) >= high:
        return math.inf
    dx, dy = to_x - x, to_y - y
    x, y, earliest, is_inside = x + first * dx, y + first * dy, math.inf, False
    for row in range(solids.firsts[solid], solids.firsts[solid + 1]):
        edge = solids.edges[row]
        x0, y0, x1, y1 = edge[0] - x, edge[1] - y, edge[2] - x, edge[3] - y
        earliest = min(earliest, _time_to_edge((x0, y0, x1, y1), dx, dy, max(radius, 0.0)))
        if (y0 > 0) != (y1 > 0) and x0 - y0 * (x1 - x0) / (y1 - y0) > 0:
            is_inside = not is_inside
    t = first if is_inside else first + earliest
    return t if t <= last else math.inf


@inlined
def _time_to_edge(
    edge: tuple[float, float, float, float], dx: float, dy: float, radius: float
) -> float:
    """The multiple of (dx, dy) at which a circle from the origin hits an edge or its first end."""
    x0, y0, x1, y1 = edge
    earliest, clearance = math.inf, x0 * x0 + y0 * y0 - radius * radius
    if clearance < 0:
        return 0.0
    closing, square = x0 * dx + y0 * dy, dx * dx + dy * dy
    if closing > 0 and closing * closing > square * clearance:
        earliest = (closing - math.sqrt(closing * closing - square * clearance)) / square
    span = length(x1 - x0, y1 - y0, 0.0)
    if span == 0:
        return earliest
    along_x, along_y = (x1 - x0) / span, (y1 - y0) / span
    distance, approach = x0 * along_y - y0 * along_x, dx * along_y - dy * along_x
    if abs(distance) < radius:
        t = 0.0
    elif distance * approach > 0:
        t = (abs(distance) - radius) / abs(approach)
    else:
        return earliest
    along_edge = (t * dx - x0) * along_x + (t * dy - y0) * along_y
    return min(earliest, t) if 0 <= along_edge <= span else earliest
