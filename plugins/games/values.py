"""What a position is worth to each seat, from 0 to 1: by its scores, or by a pipeline's scorers."""

from __future__ import annotations

import math
from collections.abc import Sequence

from outwit import Pipeline
from outwit.plugins.games.context import GameContext
from outwit.plugins.games.rules import Rules
from outwit.plugins.games.tree import result_for

_MOST_CACHED = 4096


class Payoffs:
    """Values of finished games. Scores may be in any units, so it learns their range as it goes.

    Attributes:
        is_contested: Whether seats have ever ended with different scores. Until they do, the game
            may be a solitaire or a cooperative one, in which only the score counts.
    """

    def __init__(self, score_weight: float) -> None:
        self.is_contested = False
        self._score_weight = score_weight
        self._low, self._high = math.inf, -math.inf
        self._cache: dict[tuple[float, ...], Sequence[float]] = {}

    def of(self, scores: tuple[float, ...]) -> Sequence[float]:
        """Each seat's value: a blend of its result and of its score's place in the range."""
        if values := self._cache.get(scores):
            return values
        low, high = min(scores), max(scores)
        is_first_contest = low < high and not self.is_contested
        is_wider = low < self._low or high > self._high
        if is_first_contest or is_wider or len(self._cache) > _MOST_CACHED:
            self._low, self._high = min(low, self._low), max(high, self._high)
            self.is_contested |= is_first_contest
            self._cache.clear()
        span, weight = self._high - self._low, self._score_weight if self.is_contested else 1.0
        values = self._cache[scores] = [
            (1 - weight) * result_for(seat, scores)
            + weight * ((score - self._low) / span if span else 0.5)
            for seat, score in enumerate(scores)
        ]
        return values


class Heuristic:
    """Values of unfinished games: the scorers' total, as a share of the range that it can have."""

    def __init__(self, pipeline: Pipeline, seed: int) -> None:
        self._pipeline, self._seed = pipeline, seed
        self._low, self._high = 0.0, 1.0
        if pipeline.combine == "sum":
            shares = []
            for entry in pipeline.scorers:
                bounds = entry.component.bounds
                ends = entry.curve.span(*bounds) if entry.curve else bounds
                shares.append([entry.weight * end if entry.weight else 0.0 for end in ends])
                if entry.when:
                    shares[-1].append(0.0)
            self._low, self._high = sum(map(min, shares)), sum(map(max, shares))

    def of(self, position: Rules) -> Sequence[float]:
        """Each seat's value. A veto is worth 0."""
        return [self._for_seat(position, seat) for seat in range(position.seats)]

    def _for_seat(self, position: Rules, seat: int) -> float:
        pipeline, span = self._pipeline, self._high - self._low
        context = GameContext(
            position=position, seat=seat, seed=self._seed, settings=pipeline.settings
        )
        if not (rated := pipeline.evaluate(context, [position])):
            return 0.0
        total = rated[0].score
        if math.isinf(span):
            return 0.5 + 0.5 * total / (1 + abs(total))
        return min(max((total - self._low) / span, 0.0), 1.0) if span else 0.5
