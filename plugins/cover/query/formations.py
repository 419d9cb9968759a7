"""The shapes of formations, and the places that their slots come to among walls."""

from __future__ import annotations

import math
from typing import Literal

import numpy as np

from outwit.plugins.agents.hazards import HazardField
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.geometry.tolerances import WELD
from outwit.plugins.space.navigation import Navigation

Shape = Literal["wedge", "line", "column", "file", "diamond", "vee"]

# The ground in a straight walk of a point is sampled along this many rays, at this many steps.
_RAYS, _STEPS = 48, 48


def formation_offset(shape: Shape, slot: int, wedge_angle: float = 90.0) -> tuple[float, float]:
    """How many spacings to the right of the leader a slot is, and how many ahead.

    The leader has slot 0, and odd slots are on its left.
    """
    rank, side = (slot + 1) // 2, -1 if slot % 2 else 1
    if shape in ("column", "file"):
        return 0.0, -float(slot)
    if shape == "diamond":
        behind, place = divmod(slot - 1, 3)
        right, ahead = ((-1, -1), (1, -1), (0, -2))[place]
        return right / math.sqrt(2), (ahead - 2 * behind) / math.sqrt(2)
    if shape == "line":
        return float(side * rank), 0.0
    half = math.radians(wedge_angle / 2)
    return side * rank * math.sin(half), rank * math.cos(half) * (1 if shape == "vee" else -1)


def right_of(headings: Floats, y_down: bool) -> Floats:
    """The direction to the right of each level (x, y, z) heading."""
    rights: Floats = headings[..., [1, 0, 2]] * ((-1, 1, 0) if y_down else (1, -1, 0))
    return rights


class OpenGround:
    """The ground outside hazards that a body reaches from a centre by walking straight."""

    def __init__(
        self, navigation: Navigation, centre: Floats, radius: float, hazards: HazardField
    ) -> None:
        self._navigation, self._centre = navigation, centre
        self._radius, self._hazards = radius, hazards

    def places(self, points: Floats) -> Floats:
        """Each of (n, 3) points on the floor, or NaN if it is not open ground."""
        steps = (points - self._centre) * (1, 1, 0)
        runs = self._navigation.run(np.tile(self._centre, (len(steps), 1)), steps)
        places = self._on_floor(points)
        places[runs < np.hypot(steps[:, 0], steps[:, 1]) - WELD] = np.nan
        return places

    def samples(self, reach: float) -> Floats:
        """(m, 3): points all over it, within some metres of the centre."""
        angles = np.arange(_RAYS) * (math.tau / _RAYS)
        ways = np.column_stack((np.cos(angles), np.sin(angles), 0 * angles))
        runs = self._navigation.run(np.tile(self._centre, (_RAYS, 1)), ways * reach)
        along = np.minimum(np.linspace(0, reach, _STEPS)[:, None], np.maximum(runs - WELD, 0))
        places = self._on_floor((self._centre + along[..., None] * ways).reshape(-1, 3))
        return places.compress(~np.isnan(places[:, 0]), 0)

    def _on_floor(self, points: Floats) -> Floats:
        places, is_found = self._navigation.nearest(points, WELD)
        is_open = is_found & ~self._hazards.reaches(places, self._radius)
        return np.where(is_open[:, None], places, np.nan)


def nearest_free(samples: Floats, point: Floats, taken: Floats, spacing: float) -> Floats | None:
    """The sample nearest a point, of those that are `spacing` from all that are taken."""
    ranked = samples[((samples - point) ** 2).sum(axis=1).argsort(kind="stable")]
    for first in range(0, len(ranked), 128):
        some = ranked[first : first + 128]
        is_free = (np.linalg.norm(some[:, None] - taken, axis=2) >= spacing).all(axis=1)
        if is_free.any():
            place: Floats = some[is_free.argmax()]
            return place
    return None
