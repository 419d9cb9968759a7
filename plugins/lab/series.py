"""A series of games. A game's deal and seats follow from its number, so any worker can play it."""

from __future__ import annotations

import functools
import itertools
import math
import random
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import attrs

from outwit import InputError, Outcome, OutwitError, Pipeline, blame, convert, derive_seed, reading


class Seating(NamedTuple):
    """A game's deal, counted from 0, and the number of the player in each seat."""

    deal: int
    players: tuple[int, ...]


@attrs.frozen
class Series:
    """The players, the seed and the domain's options.

    The players of a table play one deal once from each seat. With more players than seats, the
    possible tables take the deals in turn.
    """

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

    @property
    def seats(self) -> int:
        """How many of the players are in each game."""
        domain, count = self.players[0].domain, len(self.players)
        return count if domain.seats_everyone else min(count, domain.seats)

    @property
    def _games_per_deal(self) -> int:
        return self.seats if self.players[0].domain.seats_differ else 1

    def check_length(self, games: int) -> None:
        """Refuse a round robin that would end before all its tables have played."""
        tables = math.comb(len(self.players), self.seats)
        if tables > 1 and games < (least := tables * self._games_per_deal):
            raise InputError(
                f"games: a round robin of {len(self.players)} pipelines takes at least "
                f"{least:,}, not {games}"
            )

    def seating(self, game: int) -> Seating:
        """Who sits where in a game."""
        deal, shift = divmod(game, self._games_per_deal)
        tables = _tables(len(self.players), self.seats)
        table = list(tables[deal % len(tables)])
        if deal and len(tables) > 1 and len(table) > 2:
            # Moving round a seat keeps partners and neighbours, so those change with the deal.
            random.Random(derive_seed(self.seed, "table", deal)).shuffle(table)
        return Seating(deal, tuple(table[shift:] + table[:shift]))

    def play(self, game: int) -> Outcome:
        """One game's outcome, in plain numbers and text."""
        domain, (deal, players) = self.players[0].domain, self.seating(game)
        seated, count = [self.players[player] for player in players], len(players)
        try:
            outcome = domain.simulate(
                seated, seed=derive_seed(self.seed, deal), options=self.options
            )
            common, *own = tables = [
                {k: float(v) for k, v in each.items()}
                for each in (outcome.metrics, *outcome.seat_metrics)
            ]
            names = tuple(map(str, outcome.seat_names))
            is_valid = set(outcome.winners) <= set(range(count))
            is_valid &= {len(own), len(names)} <= {0, count}
        except OutwitError:
            raise
        except Exception as error:
            raise blame(domain, error) from error
        if not is_valid or not all(math.isfinite(v) for each in tables for v in each.values()):
            raise blame(
                domain, f"ended a game with {outcome}: no such seat, or a metric is not finite"
            )
        winners = tuple(sorted(set(map(int, outcome.winners))))
        if len(winners) == 1:
            return Outcome(winners[0], common, own, seat_names=names)
        return Outcome(None, common, own, shared_by=winners, seat_names=names)

    def replay(self, path: Path) -> None:
        """Draw the first game."""
        seated, seed = self.players[: self.seats], derive_seed(self.seed, 0)
        self.players[0].domain.replay(seated, path, seed=seed, options=self.options)


@functools.lru_cache(maxsize=4)
def _tables(players: int, seats: int) -> tuple[tuple[int, ...], ...]:
    return tuple(itertools.combinations(range(players), seats))
