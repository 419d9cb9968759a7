"""Scorers that keep an agent away from what the world marks as dangerous."""

from __future__ import annotations

import attrs
import numpy as np
from attrs.validators import gt

import outwit
from outwit.plugins.cover import Candidates, CoverContext
from outwit.scorers.cover.base import CoverScorer, Floats, ThreatScorer, constant


@attrs.frozen
class HazardAvoidance(CoverScorer):
    """Vetoes a spot that any hazard reaches, and is 1 elsewhere.

    No such spot is chosen in any case; this spares the costlier scorers from rating one. Under
    `avoid_hazards = false` it is 1 everywhere.
    """

    name = "hazard_avoidance"
    cost = outwit.Cost.LOW

    def score(self, context: CoverContext, candidates: Candidates) -> Floats:
        if not (context.world.hazards and context.settings.avoid_hazards):
            return constant(candidates, 1.0)
        is_reached = context.in_hazard(candidates.positions)
        return np.where(is_reached, outwit.VETO, 1.0)


@attrs.frozen
class ThreatAvoidance(ThreatScorer):
    """Rises from 0 at the nearest point of the world's threat map to 1 at a safe distance.

    The `threats_in_line` count too, and each retreat puts the threats in sight on the map. With no
    such point it is 1.

    Parameters:
        safe_distance: In metres.
    """

    name = "threat_avoidance"
    cost = outwit.Cost.LOW

    safe_distance: float = attrs.field(default=15.0, validator=gt(0))

    def rate(self, context: CoverContext, candidates: Candidates) -> Floats:
        seen = [threat.position for threat in context.threats_in_line]
        gaps = context.distances(candidates, np.vstack((context.world.threat_map.positions, *seen)))
        return outwit.rising(gaps, 0.0, self.safe_distance)


@attrs.frozen
class CasualtyAversion(CoverScorer):
    """Rises from 0 where an ally lately fell to 1 some way off.

    Parameters:
        fear_radius: How far off, in metres.
    """

    name = "casualty_aversion"
    cost = outwit.Cost.LOW

    fear_radius: float = attrs.field(default=8.0, validator=gt(0))

    def score(self, context: CoverContext, candidates: Candidates) -> Floats:
        gaps = context.distances(candidates, context.world.casualties.positions)
        return outwit.rising(gaps, 0.0, self.fear_radius)
