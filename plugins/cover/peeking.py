"""Where an agent can look out from a spot."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from outwit.plugins.cover.points import Bools, Floats, unit

if TYPE_CHECKING:
    from outwit.plugins.cover.context import CoverContext

SIDES = ("left", "right", "over")


def peeks(context: CoverContext, positions: Floats, heads: Floats | float) -> tuple[Floats, Bools]:
    """Leaning left, leaning right and standing up: (3, n, 3) feet, and (3, n) sight of the target.

    A lean is at the height of `heads`, and needs room for the head.
    """
    count, target = len(positions), context.target
    places = positions[None].repeat(3, axis=0)
    if target is None:
        return places, np.zeros((3, count), dtype=np.bool_)
    lean = context.settings.lean_distance * (-1 if context.level.frame.y_down else 1)
    left = unit(target.position[:2] - positions[:, :2])[:, ::-1] * (-lean, lean)
    places[0, :, :2] += left
    places[1, :, :2] -= left
    eyes = places.copy()
    eyes[2, :, 2] += heads
    upright = eyes[2].copy()
    eyes[:2, :, 2] = upright[:, 2]
    eyes[2, :, 2] = positions[:, 2] + context.agent.eye_height
    eyes = eyes.reshape(-1, 3)
    aim = target.position + (0.0, 0.0, target.eye_height)
    sees = context.sight_through_smoke.clear(eyes, aim[None].repeat(3 * count, axis=0))
    if sees.any():
        sees &= context.sight.clear(np.concatenate([upright] * 3), eyes, blocks="movement")
    return places, sees.reshape(3, count)
