"""How each move has done wherever it was played, which says what to try first in a new node."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

# A move that has never been played counts as a little better than even, so that it gets a try.
_FIRST_MEAN = 0.6


class History:
    """One seat's moves, with the mean value of the simulations that they were played in."""

    def __init__(self) -> None:
        self.means: dict[Any, float] = defaultdict(functools.partial(float, _FIRST_MEAN))
        self._counts: dict[Any, int] = {}

    def add(self, moves: Iterable[Any], value: float) -> None:
        """Record one simulation."""
        means, counts = self.means, self._counts
        for move in moves:
            count = counts[move] = counts.get(move, 1) + 1
            means[move] += (value - means[move]) / count
