"""Many games, and what can be concluded from them."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import attrs

from outwit.core.chance import derive_seed
from outwit.core.errors import InputError, OutwitError, quote
from outwit.core.games import Outcome
from outwit.core.guard import blame
from outwit.core.pipeline import Pipeline
from outwit.core.schema import convert, reading

_Z95 = 1.959963984540054
# Student's t for 95% and 1 to 4 degrees of freedom, where the series below is not yet close.
_T95 = (12.7062, 4.3027, 3.1824, 2.7764)


@attrs.frozen
class Estimate:
    """A mean, and its 95% confidence interval as (low, high), which one sample cannot give."""

    mean: float
    ci95: tuple[float, float] | None


@attrs.define
class _Moments:
    """Welford's running mean and variance."""

    count: int = 0
    mean: float = 0.0
    squares: float = 0.0

    def add(self, value: float) -> None:
        self.count += 1
        step = value - self.mean
        self.mean += step / self.count
        self.squares += step * (value - self.mean)

    def estimate(self) -> Estimate:
        if (freedom := self.count - 1) < 1:
            return Estimate(self.mean, None)
        z = _Z95
        t = z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
        t += (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / (384 * freedom**3)
        t = _T95[freedom - 1] if freedom <= len(_T95) else t
        half = t * math.sqrt(self.squares / freedom / self.count)
        return Estimate(self.mean, (self.mean - half, self.mean + half))


@attrs.frozen
class Results:
    """The totals of a simulation.

    Attributes:
        games, draws: How many there were.
        wins: Those of each pipeline, in the order that they were given, whatever its seat.
        metrics: Each of the game's metrics, with Student's interval.
    """

    games: int
    draws: int
    wins: tuple[int, ...]
    metrics: Mapping[str, Estimate]

    def win_rate(self, player: int) -> Estimate:
        """A pipeline's share of all games, with Wilson's interval, which holds near 0 and 1 too."""
        share, spread = self.wins[player] / self.games, _Z95**2 / self.games
        half = math.sqrt(spread * share * (1 - share) + spread**2 / 4)
        low, high = ((share + spread / 2 + sign * half) / (1 + spread) for sign in (-1, 1))
        return Estimate(share, (max(low, 0.0), min(high, 1.0)))


def simulate(
    pipelines: Sequence[Pipeline],
    games: int,
    *,
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    on_game: Callable[[], object] | None = None,
) -> Results:
    """Play games between pipelines of one domain, which move round a seat after each.

    Args:
        pipelines: The players.
        games: How many games.
        seed: Each game's seed follows from this and its number.
        options: The domain's options for a game.
        on_game: Called after each game, to show progress.
    """
    domains = sorted({pipeline.domain.name for pipeline in pipelines})
    if len(domains) != 1:
        raise InputError(f"the players must be of one domain, not {', '.join(domains) or 'none'}")
    if not isinstance(games, numbers.Integral) or games < 1:
        raise InputError(f"games: expected a whole number of 1 or more, got {quote(games)}")
    with reading("options"):
        chosen: Any = convert(options or {}, pipelines[0].domain.options_type)
    wins, moments = [0] * len(pipelines), dict[str, _Moments]()
    for game in range(games):
        seating = [(seat + game) % len(pipelines) for seat in range(len(pipelines))]
        outcome = _play([pipelines[each] for each in seating], derive_seed(seed, game), chosen)
        if outcome.winner is not None:
            wins[seating[outcome.winner]] += 1
        for name, value in outcome.metrics.items():
            moments.setdefault(name, _Moments()).add(float(value))
        if on_game:
            on_game()
    metrics = {name: each.estimate() for name, each in moments.items()}
    return Results(games, games - sum(wins), tuple(wins), metrics)


def _play(pipelines: Sequence[Pipeline], seed: int, options: Any) -> Outcome:
    domain = pipelines[0].domain
    try:
        outcome = domain.simulate(pipelines, seed=seed, options=options)
        sound = outcome.winner in (None, *range(len(pipelines)))
        sound &= all(math.isfinite(value) for value in outcome.metrics.values())
    except OutwitError:
        raise
    except Exception as error:
        raise blame(domain, error) from error
    if not sound:
        raise blame(domain, f"ended a game with {outcome}: no such seat, or a metric is not finite")
    return outcome
