"""Scorers for whether threats can see a spot."""

from __future__ import annotations

import attrs
import numpy as np

from outwit.plugins.cover import Candidates, CoverContext
from outwit.scorers.cover.base import CoverScorer, Floats


@attrs.frozen
class Hidden(CoverScorer):
    """1 where no threat has a line to the agent's head or centre, and otherwise 0.

    Which way a threat faces does not matter. Give it `require = 1` to choose hidden spots alone.
    """

    name = "hidden"

    def score(self, context: CoverContext, candidates: Candidates) -> Floats:
        return np.where(context.in_view(candidates.positions), 0.0, 1.0)


@attrs.frozen
class Visibility(CoverScorer):
    """1 where the level's geometry hides the agent's head and centre from every threat, else 0."""

    name = "visibility"

    def score(self, context: CoverContext, candidates: Candidates) -> Floats:
        return np.where(context.in_view(candidates.positions), 0.0, 1.0)
