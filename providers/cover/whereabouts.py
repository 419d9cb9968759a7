"""The provider of places to search."""

from __future__ import annotations

import attrs
from attrs.validators import ge

from outwit.plugins.cover import Candidates, CoverContext
from outwit.providers.cover.patterns import CoverProvider, walkable


@attrs.frozen
class LikelyPlaces(CoverProvider):
    """Places where the threats may be, drawn by their chance. The search radius does not apply.

    It gives none if the agent knows of no threat, and their own places if it has no senses.

    Parameters:
        ahead: How many seconds ahead it looks, since a threat runs on while the agent walks.
    """

    name = "whereabouts"
    uses_whereabouts = True

    ahead: float = attrs.field(default=3.0, validator=ge(0))

    def generate(self, context: CoverContext) -> Candidates:
        whereabouts = context.whereabouts(self.ahead)
        points = whereabouts.sample(context.candidate_count, context.rng(self).random())
        return Candidates.from_points(walkable(context, points))
