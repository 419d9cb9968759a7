"""Where an agent can look out from a spot."""

from __future__ import annotations

import math

import numpy as np

from outwit import InputError
from outwit.plugins.agents.actor import Actor
from outwit.plugins.space.geometry.points import Bools, Floats, as_floats, as_points
from outwit.plugins.space.kernels import brief
from outwit.plugins.space.sight import Sight

SIDES = ("left", "right", "over")
# The arrays that `_leans` fills: where the feet, the eyes and the head before the lean are, and
# what the eyes look at.
_FEET, _EYES, _HEAD, _AIM = range(4)


def peeks(
    positions: Floats,
    heads: Floats | float,
    *,
    target: Actor | None,
    lean: float,
    standing: float,
    sight: Sight,
    sight_through_smoke: Sight,
) -> tuple[Floats, Bools]:
    """Leaning left, leaning right and standing up: (3, n, 3) feet, and (3, n) sight of the target.

    The agent leans `lean` metres with its head at `heads`, if there is room for its head. It
    stands up until its eyes are `standing` metres above its feet.
    """
    positions = as_points(positions)
    count = len(positions)
    if target is None:
        return positions[None].repeat(3, axis=0), np.zeros((3, count), dtype=np.bool_)
    points, heights = np.empty((4, 3 * count, 3)), np.empty(count)
    given = as_floats(heads, "heads")
    if given.shape not in ((), (1,), (count,)):
        raise InputError(f"heads: expected one number or {count}, got the shape {given.shape}")
    heights[:] = given
    x, y, z = target.position.tolist()
    _leans(positions, heights, (x, y, z + target.eye_height), float(lean), float(standing), points)
    sees = sight_through_smoke.clear(points[_EYES], points[_AIM])
    if len(rows := sees.nonzero()[0]):
        leaning = points.take(rows, axis=1)
        sees[rows] = sight.clear(leaning[_HEAD], leaning[_EYES], blocks="movement")
    return points[_FEET].reshape(3, count, 3), sees.reshape(3, count)


@brief
def _leans(
    positions: Floats,
    heads: Floats,
    aim: tuple[float, float, float],
    lean: float,
    standing: float,
    out: Floats,
) -> None:
    for spot in range(len(positions)):
        x, y, z = positions[spot, 0], positions[spot, 1], positions[spot, 2]
        gap = math.sqrt((aim[0] - x) ** 2 + (aim[1] - y) ** 2)
        left_x, left_y = ((y - aim[1]) / gap, (aim[0] - x) / gap) if gap > 1e-12 else (0.0, 0.0)
        for side in range(3):
            row, way = side * len(positions) + spot, (lean, -lean, 0.0)[side]
            leant_x, leant_y, head = x + way * left_x, y + way * left_y, z + heads[spot]
            out[_FEET, row, 0], out[_FEET, row, 1], out[_FEET, row, 2] = leant_x, leant_y, z
            out[_EYES, row, 0], out[_EYES, row, 1] = leant_x, leant_y
            out[_EYES, row, 2] = z + standing if side == 2 else head
            out[_HEAD, row, 0], out[_HEAD, row, 1], out[_HEAD, row, 2] = x, y, head
            out[_AIM, row, 0], out[_AIM, row, 1], out[_AIM, row, 2] = aim
