"""Playing many games, and adding them up. Results do not depend on which worker plays a game."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from outwit import InputError, Outcome, Pipeline, quote
from outwit.plugins.lab.executors import Executor, executor_for
from outwit.plugins.lab.results import Results, results_of
from outwit.plugins.lab.series import Series


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a simulation. Its `results` are those of the games so far."""

    def __init__(self, results: Results) -> None:
        super().__init__()
        self.results = results


def simulate(
    pipelines: Sequence[Pipeline],
    games: int,
    *,
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    workers: int = 1,
    scheduler: str | None = None,
    on_game: Callable[[], object] | None = None,
) -> Results:
    """Play games between pipelines of one domain. Each deal is played from every seat.

    More pipelines than seats play a round robin, and are rated.
    The same seed gives the same results, to the last bit, with any workers.

    Args:
        pipelines: The players.
        games: How many games in all.
        seed: Each deal's seed follows from this and its number.
        options: The domain's options for a game.
        workers: How many local processes play. With more than one, a script must keep its work
            under `if __name__ == "__main__":`.
        scheduler: The address of a Dask scheduler, whose workers play instead.
        on_game: Called after each game, to show progress.
    """
    for name, value in (("games", games), ("workers", workers)):
        if not isinstance(value, numbers.Integral) or value < 1:
            raise InputError(f"{name}: expected a whole number of 1 or more, got {quote(value)}")
    series = Series.of(pipelines, seed, options or {})
    with executor_for(workers, scheduler) as executor:
        return tally(executor, series, games, on_game)


def tally(
    executor: Executor, series: Series, games: int, on_game: Callable[[], object] | None = None
) -> Results:
    """The results of the first `games` games of a series."""
    series.check_length(games)
    outcomes: list[Outcome] = []
    try:
        for outcome in executor.outcomes(series, games):
            outcomes.append(outcome)
            if on_game:
                on_game()
    except KeyboardInterrupt:
        raise Interrupted(results_of(series, outcomes)) from None
    return results_of(series, outcomes)
