"""How dangerous each threat is to an agent, and so which threats its cover must hide it from."""

from __future__ import annotations

import math
from collections.abc import Sequence

from outwit.plugins.agents.actor import Actor

# A threat counts as this many metres farther off for each second that it has been out of sight.
_METRES_PER_SECOND_UNSEEN = 3.0
# The agent's target is this many times as dangerous as another threat in its place.
_TARGET_FACTOR = 1.5
# A threat that has yet to come within its reach has this share of its danger.
_OUT_OF_REACH_FACTOR = 0.25


def reach_of(threat: Actor) -> float:
    """How far a threat can see or shoot, in metres."""
    return max(threat.view_range, threat.weapon.range if threat.weapon else 0.0)


def danger_of(threat: Actor, distance: float, age: float, *, is_target: bool) -> float:
    """A weight that falls with the metres to a threat, and the seconds since it was known there."""
    danger = 1.0 / (1.0 + distance + _METRES_PER_SECOND_UNSEEN * age)
    if distance > reach_of(threat):
        danger *= _OUT_OF_REACH_FACTOR
    return danger * _TARGET_FACTOR if is_target else danger


def could_reach(
    threat: Actor, circles: Sequence[tuple[Sequence[float], float]], seconds: float
) -> bool:
    """Whether a threat could see or shoot into any (centre, radius) within so many seconds."""
    feet, reach = threat.position.tolist(), reach_of(threat) + threat.speed * seconds
    return any(math.dist(feet, centre) - radius <= reach for centre, radius in circles)
