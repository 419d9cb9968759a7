"""How close each route comes to the threats."""

from __future__ import annotations

import math

import numpy as np

from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.kernels import brief, inlined
from outwit.plugins.space.navigation import Routes
from outwit.plugins.space.navigation.routes import arrays_of

# A route may come this share closer than allowed, for rounding or for a sidestep round a corner.
_TOLERANCE = 0.02


def clearance(routes: Routes, threats: Floats, distance: float) -> Floats:
    """Each route's closest approach to a threat, as a share of `distance`, from 0 to 1.

    For a threat that is closer than `distance` at the start, the share is of that closer distance.
    """
    shares = np.ones(len(routes))
    _route_clearances(*arrays_of(routes), threats, distance, shares)
    return shares


@brief
def _route_clearances(
    points: Floats, offsets: Ints, threats: Floats, distance: float, out: Floats
) -> None:
    for route in range(len(out)):
        first, end = offsets[route], offsets[route + 1]
        for threat in range(len(threats) * (end > first)):
            at_start = _segment_distance(points, first, first, threats[threat])
            allowed = min(distance, at_start) * (1 - _TOLERANCE)
            for row in range(first + 1, end):
                approach = _segment_distance(points, row - 1, row, threats[threat])
                if approach < allowed * out[route]:
                    out[route] = approach / allowed


@inlined
def _segment_distance(points: Floats, start: int, end: int, place: Floats) -> float:
    """The distance from a place to the segment between two rows of the points."""
    x, y, z = place[0] - points[start, 0], place[1] - points[start, 1], place[2] - points[start, 2]
    dx, dy = points[end, 0] - points[start, 0], points[end, 1] - points[start, 1]
    dz = points[end, 2] - points[start, 2]
    fraction = (x * dx + y * dy + z * dz) / max(dx * dx + dy * dy + dz * dz, 1e-18)
    fraction = min(max(fraction, 0.0), 1.0)
    return math.sqrt((x - fraction * dx) ** 2 + (y - fraction * dy) ** 2 + (z - fraction * dz) ** 2)
