"""Where the threats will be, if they come for the agent."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from outwit.plugins.cover.navigation import Routes
from outwit.plugins.cover.points import Bools, Floats, unit

if TYPE_CHECKING:
    from outwit.plugins.cover.context import CoverContext

# The metres of a threat's way by which the direction that it sets off in is judged.
_FIRST_STEP = 0.1


def pursuit(context: CoverContext, routes: Routes, times: Floats) -> tuple[Floats, Bools]:
    """Each threat's eyes at each time, and whether it chases. `routes` lead to the threats."""
    feet, eyes = context.threat_positions, context.threat_eyes
    lengths = np.where(routes.reachable, routes.lengths, 0.0)[:, None]
    ends = routes.at(lengths - (0.0, _FIRST_STEP))
    ways, head = unit(ends[:, 1] - ends[:, 0]), context.start + (0.0, 0.0, context.heights()[0])
    is_chasing, speeds = context.sight_through_smoke.clear(eyes, head), np.zeros((len(feet), 1))
    for row, threat in enumerate(context.threats):
        (dx, dy, _), (x, y, _) = (head - eyes[row]).tolist(), threat.forward.tolist()
        angle = math.degrees(math.atan2(abs(x * dy - y * dx), x * dx + y * dy))
        is_chasing[row] &= angle <= threat.fov / 2 and math.hypot(dx, dy) <= threat.view_range
        speeds[row] = (
            threat.speed if is_chasing[row] else max(np.sum(threat.velocity * ways[row]), 0)
        )
    moved = routes.at(lengths - speeds * times) + (eyes - feet)[:, None]
    return np.where(
        (routes.reachable[:, None] & (speeds > 0))[..., None], moved, eyes[:, None]
    ), is_chasing
