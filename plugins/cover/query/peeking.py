"""Peeking: leaning or standing up at a spot in order to see the target."""

from __future__ import annotations

import math

import numpy as np

from outwit import InputError
from outwit.plugins.agents.actor import Actor
from outwit.plugins.space.geometry.points import Bools, Floats, as_floats, as_points
from outwit.plugins.space.kernels import brief
from outwit.plugins.space.sight import Sight

SIDES = ("left", "right", "over")
# The arrays that `_peek_points` fills: the feet and the eyes while peeking, the head before
# peeking, and the target's eyes.
_FEET, _EYES, _HEAD, _AIM = range(4)


def peeks(
    positions: Floats,
    heads: Floats | float,
    *,
    target: Actor | None,
    lean: float,
    eye_height: float,
    sight: Sight,
    sight_through_smoke: Sight,
) -> tuple[Floats, Bools]:
    """Try leaning left, leaning right and standing up at each of n positions.

    The agent leans `lean` metres with its head at the height `heads`, if there is room for its
    head. Standing up raises its eyes to `eye_height`. Returns where its feet would be, (3, n, 3),
    and whether it would see the target, (3, n).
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
    aim = (x, y, z + target.eye_height)
    _peek_points(positions, heights, aim, float(lean), float(eye_height), points)
    sees = sight_through_smoke.clear(points[_EYES], points[_AIM])
    if len(rows := sees.nonzero()[0]):
        leaning = points.take(rows, axis=1)
        sees[rows] = sight.clear(leaning[_HEAD], leaning[_EYES], blocks="movement")
    return points[_FEET].reshape(3, count, 3), sees.reshape(3, count)


@brief
def _peek_points(
    positions: Floats,
    heads: Floats,
    aim: tuple[float, float, float],
    lean: float,
    eye_height: float,
    out: Floats,
) -> None:
    for spot in range(len(positions)):
        x, y, z = positions[spot, 0], positions[spot, 1], positions[spot, 2]
        span = math.sqrt((aim[0] - x) ** 2 + (aim[1] - y) ** 2)
        left_x, left_y = ((y - aim[1]) / span, (aim[0] - x) / span) if span > 1e-12 else (0.0, 0.0)
        for side in range(3):
            row, offset = side * len(positions) + spot, (lean, -lean, 0.0)[side]
            lean_x, lean_y, head = x + offset * left_x, y + offset * left_y, z + heads[spot]
            out[_FEET, row, 0], out[_FEET, row, 1], out[_FEET, row, 2] = lean_x, lean_y, z
            out[_EYES, row, 0], out[_EYES, row, 1] = lean_x, lean_y
            out[_EYES, row, 2] = z + eye_height if side == 2 else head
            out[_HEAD, row, 0], out[_HEAD, row, 1], out[_HEAD, row, 2] = x, y, head
            out[_AIM, row, 0], out[_AIM, row, 1], out[_AIM, row, 2] = aim
