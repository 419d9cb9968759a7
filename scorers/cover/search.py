"""The scorer for finding a threat that is lost."""

from __future__ import annotations

import attrs
import numpy as np
from attrs.validators import ge, gt, le

import outwit
from outwit.plugins.cover import Candidates, CoverContext
from outwit.scorers.cover.base import CoverScorer, Floats, raised

# How many points stand for the whereabouts.
_SAMPLES = 256


@attrs.frozen
class Discovery(CoverScorer):
    """The share of the threats' whereabouts that is in sight of the spot, less what allies cover.

    Nearer places count for more. With no threat known it is 0.

    Parameters:
        reach: The metres within which the agent looks round, if its `view_range` allows.
        ahead: How many seconds ahead it looks, since a threat runs on while the agent walks.
        overlap: The share that still counts of a place at an ally's spot. It rises to all of it at
            twice the reach from there, so searchers spread out.
        spacing: Within so many metres of an ally's spot, the score falls to 0 at that spot.
    """

    name = "discovery"
    uses_whereabouts = True
    cost = outwit.Cost.HIGH

    reach: float = attrs.field(default=12.0, validator=gt(0))
    ahead: float = attrs.field(default=3.0, validator=ge(0))
    overlap: float = attrs.field(default=0.05, validator=[ge(0), le(1)])
    spacing: float = attrs.field(default=6.0, validator=gt(0))

    def score(self, context: CoverContext, candidates: Candidates) -> Floats:
        agent, spots = context.agent, candidates.positions
        places = context.whereabouts(self.ahead).sample(_SAMPLES)
        reach = min(self.reach, max(agent.view_range, 1.0))
        covered = (1 - self.overlap) * _nearness(context.ally_posts, places, 2 * reach)
        worth = _nearness(spots, places, reach) * (1 - covered).prod(axis=0)
        rows, columns = np.nonzero(worth)
        eyes, heads = raised(spots, agent.eye_height), raised(places, agent.crouch_height)
        is_seen = context.sight_through_smoke.clear(eyes[rows], heads[columns])
        # A bush is searched by walking into it.
        close = context.senses.close_range if context.senses else 0.0
        is_close = np.linalg.norm(spots[rows] - places[columns], axis=1) <= close
        worth[rows, columns] *= is_seen | is_close
        room = (1 - _nearness(context.ally_posts, spots, self.spacing)).prod(axis=0)
        found: Floats = room * worth.sum(axis=1) / _SAMPLES
        return found


def _nearness(spots: Floats, places: Floats, reach: float) -> Floats:
    """(spots, places): 1 where the two are one, falling to 0 at the reach."""
    squares = sum((spots[:, None, axis] - places[:, axis]) ** 2 for axis in range(3))
    return np.maximum(1 - squares / reach**2, 0.0)
