"""Ends a follower's route short of its quarry, at a place that is outside the hazards."""

from __future__ import annotations

import math

from outwit.plugins.agents.bodies.records import Point, put
from outwit.plugins.agents.costs import hazards_in
from outwit.plugins.agents.locomotion.records import length
from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.geometry.tolerances import FLUSH
from outwit.plugins.space.kernels import brief, inlined
from outwit.plugins.space.navigation import Routes
from outwit.plugins.space.navigation.costs import CostMap
from outwit.plugins.space.navigation.routes import Traced, arrays_of

# The step, in metres, at which a stop is sought.
_STEP = 0.1


def stop_short(routes: Routes, metres: Floats, cost_map: CostMap | None) -> Routes:
    """The routes with about so many metres cut off each. Where nothing is left, there is none."""
    traced, lengths = arrays_of(routes), routes.lengths.copy()
    points, offsets = traced.points.copy(), traced.offsets.copy()
    _cut_all(points, offsets, lengths, metres, hazards_in(cost_map))
    shorter = Routes(lengths, lambda: Traced(points[: offsets[-1]], offsets))
    return cost_map.priced(shorter) if cost_map else shorter


@brief
def safe_cut(points: Floats, metres: float, hazards: Floats) -> float:
    """The metres to cut off a path, so that it ends near the given place, but not in a hazard.

    If the quarry is in one, the follower stops sooner. If not, it goes on through.
    """
    if not len(hazards) or not _is_in(hazards, _back_from_end(points, metres)[1]):
        return metres
    step = _STEP if _is_in(hazards, _back_from_end(points, 0.0)[1]) else -_STEP
    for count in range(1, 10_000):
        cut = max(metres + count * step, 0.0)
        row, place = _back_from_end(points, cut)
        if not _is_in(hazards, place):
            return cut
        if row == 0:
            break
    return metres


@inlined
def _is_in(hazards: Floats, point: Point) -> bool:
    for row in range(len(hazards)):
        dx, dy = hazards[row, 0] - point[0], hazards[row, 1] - point[1]
        if length(dx, dy, hazards[row, 2] - point[2]) < hazards[row, 3]:
            return True
    return False


@inlined
def _back_from_end(points: Floats, metres: float) -> tuple[int, Point]:
    """The place so far before a path's end, and the row that it replaces: 0 if nothing is left."""
    for row in range(len(points) - 1, 0, -1):
        x, y, z = points[row, 0], points[row, 1], points[row, 2]
        dx, dy, dz = points[row - 1, 0] - x, points[row - 1, 1] - y, points[row - 1, 2] - z
        leg = length(dx, dy, dz)
        if leg > metres + FLUSH:
            return row, (x + dx * metres / leg, y + dy * metres / leg, z + dz * metres / leg)
        metres = max(metres - leg, 0.0)
    return 0, (points[0, 0], points[0, 1], points[0, 2])


@brief
def _cut_all(
    points: Floats, offsets: Ints, lengths: Floats, metres: Floats, hazards: Floats
) -> None:
    """Cut each route in place, and close up the gaps."""
    out = 0
    for route in range(len(lengths)):
        path = points[offsets[route] : offsets[route + 1]]
        offsets[route], lengths[route] = out, math.inf
        if not len(path):
            continue
        last, end = _back_from_end(path, safe_cut(path, metres[route], hazards))
        if last:
            put(path, last, end)
            lengths[route] = 0.0
            for row in range(last):
                dx, dy = path[row + 1, 0] - path[row, 0], path[row + 1, 1] - path[row, 1]
                lengths[route] += length(dx, dy, 0.0)
            for row in range(last + 1):
                put(points, out + row, (path[row, 0], path[row, 1], path[row, 2]))
            out += last + 1
    offsets[len(lengths)] = out
