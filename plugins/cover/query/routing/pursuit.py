"""Where the threats will be, if they come for the agent."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from outwit.plugins.agents.actor import Actor
from outwit.plugins.space.geometry.points import Bools, Floats, unit
from outwit.plugins.space.navigation import Router
from outwit.plugins.space.sight import Sight
from outwit.plugins.space.sight.cone import is_in_cone

# The direction that a threat sets off in is measured over this many metres of its route.
_FIRST_STEP = 0.1
# A threat that approaches more slowly than this, in metres a second, is not giving chase.
_CLOSING = 0.75


def future_eyes(
    threats: Sequence[Actor], eyes: Floats, is_watching: Bools, router: Router, times: Floats
) -> Floats:
    """(threats, times, 3): where each threat's eyes will be. `router` searches from the agent."""
    staying = eyes[:, None].repeat(len(times), axis=1)
    velocities = np.array([each.velocity for each in threats]).reshape(-1, 3)
    if not velocities.any():
        return staying
    feet = np.array([each.position for each in threats])
    # A threat comes by the agent's route to it, backwards.
    routes = router.to(feet)
    lengths = np.where(routes.reachable, routes.lengths, 0.0)[:, None]
    ends = routes.at(lengths - (0.0, _FIRST_STEP))
    closing = (velocities * unit(ends[:, 1] - ends[:, 0])).sum(axis=1)
    running = np.maximum([each.speed for each in threats], closing)
    speeds = np.where(is_watching & (closing > _CLOSING), running, closing)[:, None]
    moved = routes.at(lengths - speeds * times) + (eyes - feet)[:, None]
    return np.where(speeds[..., None] > 0, moved, staying)


def watching(threats: Sequence[Actor], eyes: Floats, head: Floats, sight: Sight) -> Bools:
    """Which threats have the agent's head within their view cone and range, and a line to it."""
    sees = sight.clear(eyes, head)
    for row in np.flatnonzero(sees).tolist():
        threat, (dx, dy, _) = threats[row], (head - eyes[row]).tolist()
        x, y, _ = threat.forward.tolist()
        sees[row] = math.hypot(dx, dy) <= threat.view_range and is_in_cone(dx, dy, x, y, threat.fov)
    return sees
