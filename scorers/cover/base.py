"""The base of the cover scorers, and the score that says nothing."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

import outwit
from outwit.plugins.cover import Candidates, CoverContext

Floats = NDArray[np.float64]
NEUTRAL = 0.5


class CoverScorer(outwit.Scorer[CoverContext, Candidates]):
    """A scorer of the cover domain."""

    domain = "cover"


def constant(candidates: Candidates, score: float = NEUTRAL) -> Floats:
    """The same score for every candidate."""
    return np.full(len(candidates), score)
