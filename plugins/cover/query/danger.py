"""How dangerous each threat is to an agent, and so which threats its cover must hide it from."""

from __future__ import annotations

import math
from typing import Any

from outwit.plugins.agents.actor import Actor

# A threat counts as this many metres farther off for each second that it has been out of sight.
_METRES_PER_SECOND_UNSEEN = 3.0
# The agent's target is this many times as dangerous as another threat in its place.
_TARGET_FACTOR = 1.5
# A threat that has yet to come within its reach has this share of its danger.
_OUT_OF_REACH_FACTOR = 0.25

# This is always a `CoverContext`, but importing that class here would make a cycle.
_Context = Any


def reach_of(threat: Actor) -> float:
    """How far a threat can see or shoot, in metres."""
    return max(threat.view_range, threat.weapon.range if threat.weapon else 0.0)


def danger_of(threat: Actor, distance: float, age: float, *, is_target: bool) -> float:
    """A weight that falls with the metres to a threat, and the seconds since it was known there."""
    danger = 1.0 / (1.0 + distance + _METRES_PER_SECOND_UNSEEN * age)
    if distance > reach_of(threat):
        danger *= _OUT_OF_REACH_FACTOR
    return danger * _TARGET_FACTOR if is_target else danger


def threats_that_count(context: _Context, most: int | None) -> list[int]:
    """The rows of the threats within the `threat_horizon`, or of the `most` dangerous of those."""
    threats, seconds = context.threats, context.settings.threat_horizon
    rows = list(range(len(threats)))
    if seconds is not None and len(rows) > 1:
        centres, radius = _search_centres(context), context.search_radius
        rows = [
            row
            for row, feet in enumerate(context.threat_positions.tolist())
            if min(math.dist(feet, centre) for centre in centres) - radius
            <= reach_of(threats[row]) + threats[row].speed * seconds
        ] or [int(context.dangers.argmax())]
    if most is not None and len(rows) > most:
        rows = sorted(rows, key=context.dangers.item, reverse=True)[:most]
    return rows


def _search_centres(context: _Context) -> list[list[float]]:
    centres = [context.start.tolist(), context.centre.tolist()]
    for name in context.settings.destinations:
        if name in context.known_subjects():
            centres += context.subject(name).positions.tolist()
    return centres
