"""A series of games. A game's seed and seats follow from its number, so any worker can play it."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from outwit import InputError, Outcome, OutwitError, Pipeline, blame, convert, derive_seed, reading


@attrs.frozen
class Series:
    """The players, who move round a seat after each game; the seed; and the domain's options."""

    players: tuple[Pipeline, ...]
    seed: int
    options: Any

    @classmethod
    def of(cls, players: Sequence[Pipeline], seed: int, options: Mapping[str, Any]) -> Series:
        """Check the players and the options."""
        domains = sorted({pipeline.domain.name for pipeline in players})
        if len(domains) != 1:
            raise InputError(
                f"the players must be of one domain, not {', '.join(domains) or 'none'}"
            )
        with reading("options"):
            return cls(tuple(players), seed, convert(options, players[0].domain.options_type))

    def play(self, game: int) -> Outcome:
        """One game's outcome, in plain numbers."""
        domain, count = self.players[0].domain, len(self.players)
        seated = [self.players[(seat + game) % count] for seat in range(count)]
        try:
            outcome = domain.simulate(
                seated, seed=derive_seed(self.seed, game), options=self.options
            )
            tables = [
                {k: float(v) for k, v in each.items()}
                for each in (outcome.metrics, *outcome.seat_metrics)
            ]
            is_valid = outcome.winner in (None, *range(count)) and len(tables) in (1, count + 1)
        except OutwitError:
            raise
        except Exception as error:
            raise blame(domain, error) from error
        if not is_valid or not all(math.isfinite(v) for each in tables for v in each.values()):
            raise blame(
                domain, f"ended a game with {outcome}: no such seat, or a metric is not finite"
            )
        return Outcome(
            None if outcome.winner is None else int(outcome.winner), tables[0], tables[1:]
        )

    def replay(self, path: Path) -> None:
        """Draw the first game."""
        seed = derive_seed(self.seed, 0)
        self.players[0].domain.replay(self.players, path, seed=seed, options=self.options)
