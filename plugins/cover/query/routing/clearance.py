"""How close each route comes to the threats."""

from __future__ import annotations

import math

import numpy as np

from outwit.plugins.space.geometry.points import Floats, Ints, as_points
from outwit.plugins.space.kernels import brief, inlined
from outwit.plugins.space.navigation import Routes
from outwit.plugins.space.navigation.routes import arrays_of

# To come this share nearer than it may is only rounding, or a sidestep round a corner.
_SLACK = 0.02


def clearance(routes: Routes, threats: Floats, distance: float) -> Floats:
    """The least share of `distance`, or of any less that it starts at, that each route keeps."""
    shares = np.ones(len(routes))
    _shares(*arrays_of(routes), as_points(threats), distance, shares)
    return shares


@brief
def _shares(points: Floats, offsets: Ints, threats: Floats, distance: float, out: Floats) -> None:
    for route in range(len(out)):
        first, end = offsets[route], offsets[route + 1]
        for threat in range(len(threats) * (end > first)):
            allowed = min(distance, _gap(points, first, first, threats[threat])) * (1 - _SLACK)
            for row in range(first + 1, end):
                gap = _gap(points, row - 1, row, threats[threat])
                if gap < allowed * out[route]:
                    out[route] = gap / allowed


@inlined
def _gap(points: Floats, start: int, end: int, place: Floats) -> float:
    """The distance from a place to the leg between two of the points."""
    x, y, z = place[0] - points[start, 0], place[1] - points[start, 1], place[2] - points[start, 2]
    dx, dy = points[end, 0] - points[start, 0], points[end, 1] - points[start, 1]
    dz = points[end, 2] - points[start, 2]
    share = (x * dx + y * dy + z * dz) / max(dx * dx + dy * dy + dz * dz, 1e-18)
    share = min(max(share, 0.0), 1.0)
    return math.sqrt((x - share * dx) ** 2 + (y - share * dy) ** 2 + (z - share * dz) ** 2)
