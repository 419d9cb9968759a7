"""Scorers for the way to a spot."""

from __future__ import annotations

import attrs
import numpy as np
from attrs.validators import ge, gt, le

import outwit
from outwit.plugins.cover import Candidates, CoverContext
from outwit.scorers.cover.base import CoverScorer, Floats


@attrs.frozen
class Reachability(CoverScorer):
    """Falls from 1 for a route of no length to 0 at `path_max_distance`. No route is a veto."""

    name = "reachability"
    cost = outwit.Cost.HIGH

    def score(self, context: CoverContext, candidates: Candidates) -> Floats:
        # A missing route is infinitely long, which makes its score the veto.
        return 1.0 - context.routes(candidates).lengths / context.settings.path_max_distance


@attrs.frozen
class PathSafety(CoverScorer):
    """(1 - exposure) ** penalty_exponent, where exposure is the share of the route in view.

    It vetoes a spot with no route, or one that is too exposed. A route of no length is as
    exposed as its point.

    Parameters:
        visibility_threshold: The greatest exposure that is allowed; 1 for no limit.
        penalty_exponent: Above 1, even a little exposure costs much.
        sample_spacing: The most metres between the points of a route that are checked.
    """

    name = "path_safety"
    cost = outwit.Cost.HIGH

    visibility_threshold: float = attrs.field(default=0.5, validator=[ge(0), le(1)])
    penalty_exponent: float = attrs.field(default=1.0, validator=gt(0))
    sample_spacing: float = attrs.field(default=3.0, validator=ge(0.01))

    def score(self, context: CoverContext, candidates: Candidates) -> Floats:
        routes = context.routes(candidates)
        exposure = context.exposure(routes, self.sample_spacing)
        allowed = routes.reachable & (exposure <= self.visibility_threshold)
        return np.where(allowed, (1.0 - exposure) ** self.penalty_exponent, outwit.VETO)
