"""Scorers for how far a spot is from threats."""

from __future__ import annotations

import attrs
import numpy as np
from attrs.validators import gt

import outwit
from outwit.plugins.cover import Candidates, CoverContext
from outwit.scorers.cover.base import CoverScorer, Floats, constant


@attrs.frozen
class Distance(CoverScorer):
    """Rises from 0 at the nearest threat to 1 a search radius away from it.

    A negative weight draws the agent closer instead. With no threats it is 0.5.

    Parameters:
        normalize_by_radius: The distance that scores 1, in search radii.
    """

    name = "distance"
    cost = outwit.Cost.LOW

    normalize_by_radius: float = attrs.field(default=1.0, validator=gt(0))

    def score(self, context: CoverContext, candidates: Candidates) -> Floats:
        if not context.threats:
            return constant(candidates)
        far = context.settings.search_radius * self.normalize_by_radius
        return np.minimum(context.threat_distances(candidates) / far, 1.0)
