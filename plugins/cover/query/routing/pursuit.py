"""Predicting where the threats will be if they chase the agent."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from outwit.plugins.agents.actor import Actor
from outwit.plugins.space.geometry.points import Bools, Floats, unit
from outwit.plugins.space.navigation import Router
from outwit.plugins.space.sight import Sight
from outwit.plugins.space.sight.cone import is_in_cone

# The direction of a threat's route is measured over this many metres at its start.
_HEADING_DISTANCE = 0.1
# A threat that approaches more slowly than this, in metres a second, is not chasing.
_MIN_CHASE_SPEED = 0.75


def predicted_eyes(
    threats: Sequence[Actor], eyes: Floats, is_watching: Bools, router: Router, times: Floats
) -> Floats:
    """(threats, times, 3): where each threat's eyes will be. `router` searches from the agent."""
    stationary = eyes[:, None].repeat(len(times), axis=1)
    velocities = np.array([each.velocity for each in threats]).reshape(-1, 3)
    if not np.count_nonzero(velocities):
        return stationary
    feet = np.array([each.position for each in threats])
    # A threat is assumed to follow, in reverse, the agent's route to that threat.
    routes = router.to(feet)
    lengths = np.where(routes.reachable, routes.lengths, 0.0)[:, None]
    first_step = routes.at(lengths - (0.0, _HEADING_DISTANCE))
    closing_speeds = (velocities * unit(first_step[:, 1] - first_step[:, 0])).sum(axis=1)
    chase_speeds = np.maximum([each.speed for each in threats], closing_speeds)
    is_chasing = is_watching & (closing_speeds > _MIN_CHASE_SPEED)
    speeds = np.where(is_chasing, chase_speeds, closing_speeds)[:, None]
    moved = routes.at(lengths - speeds * times) + (eyes - feet)[:, None]
    return np.where(speeds[..., None] > 0, moved, stationary)


def sees_agent(threats: Sequence[Actor], eyes: Floats, head: Floats, sight: Sight) -> Bools:
    """Whether each threat has line of sight to the agent's head, within its view cone and range."""
    sees = sight.clear(eyes, head)
    for row in sees.nonzero()[0].tolist():
        threat, (dx, dy, _) = threats[row], (head - eyes[row]).tolist()
        x, y, _ = threat.forward.tolist()
        sees[row] = math.hypot(dx, dy) <= threat.view_range and is_in_cone(dx, dy, x, y, threat.fov)
    return sees
