"""What can be concluded from many games."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs

from outwit import Outcome
from outwit.plugins.lab.estimates import Estimate, mean_of, rate_of
from outwit.plugins.lab.ratings import Meeting, ratings_of
from outwit.plugins.lab.series import Seating, Series


@attrs.frozen
class Seat:
    """How one seat fared, whichever pipelines sat in it.

    Attributes:
        name: What the domain calls it in every game, such as its deck; or else "seat 0" and so on.
        wins: The games that it won, alone or with others.
        win_rate: Their share of all games.
    """

    name: str
    wins: int
    win_rate: Estimate


@attrs.frozen
class Results:
    """The totals of a simulation. Pipelines are in the order that they were given.

    Attributes:
        games: How many were played.
        draws: How many of them nobody won.
        wins: The games that each pipeline won, alone or with others, whatever its seat.
        metrics: Each of the game's metrics, with Student's interval.
        player_metrics: The metrics of each pipeline's own play, if the game has any.
        played: The games that each pipeline played. In a round robin, that is not all of them.
        shared_wins: Those of each pipeline's wins that it shared with another.
        seats: The results by seat.
        ratings: With more pipelines than the domain's `seats`, each one's rating on the Elo scale.
        records: A flat dict for each game, as `pandas.DataFrame` takes them.
    """

    games: int
    draws: int
    wins: tuple[int, ...]
    metrics: Mapping[str, Estimate]
    player_metrics: tuple[Mapping[str, Estimate], ...]
    played: tuple[int, ...] = ()
    shared_wins: tuple[int, ...] = ()
    seats: tuple[Seat, ...] = ()
    ratings: tuple[Estimate, ...] = ()
    records: list[dict[str, Any]] = attrs.field(factory=list, repr=False)
    _win_rates: tuple[Estimate, ...] = attrs.field(default=(), repr=False)

    def win_rate(self, player: int) -> Estimate:
        """The share of its games that a pipeline won, with Wilson's interval."""
        return self._win_rates[player]


class _Samples:
    """The values of one measure, by deal."""

    def __init__(self) -> None:
        self._by_deal: dict[int, list[float]] = {}
        self.count, self.nonzero = 0, 0

    def add(self, deal: int, value: float) -> None:
        self._by_deal.setdefault(deal, []).append(value)
        self.count += 1
        self.nonzero += bool(value)

    def mean(self) -> Estimate:
        return mean_of(self._by_deal.values())

    def rate(self) -> Estimate:
        return rate_of(self._by_deal.values())


def results_of(series: Series, outcomes: Sequence[Outcome]) -> Results:
    """The results of a series's first games, from their outcomes in order."""
    count = len(series.players)
    games = [(series.seating(game), outcome) for game, outcome in enumerate(outcomes)]
    by_player, shared = [_Samples() for _ in range(count)], [0] * count
    for seating, outcome in games:
        for seat, player in enumerate(seating.players):
            by_player[player].add(seating.deal, seat in outcome.winners)
            shared[player] += seat in outcome.winners and outcome.winner is None
    common, *own = _metrics(games, count)
    is_rated = count > max(series.players[0].domain.seats, 1) and series.seats > 1
    return Results(
        games=len(games),
        draws=sum(not outcome.winners for outcome in outcomes),
        wins=tuple(each.nonzero for each in by_player),
        metrics=common,
        player_metrics=tuple(own),
        played=tuple(each.count for each in by_player),
        shared_wins=tuple(shared),
        seats=tuple(_seat(games, seat) for seat in range(series.seats)),
        ratings=ratings_of(list(_meetings(games)), count) if is_rated else (),
        records=[_record(series, number, *game) for number, game in enumerate(games)],
        win_rates=tuple(each.rate() for each in by_player),
    )


_Games = Sequence[tuple[Seating, Outcome]]


def _metrics(games: _Games, players: int) -> list[dict[str, Estimate]]:
    """The game's metrics, and then each player's."""
    common, *own = tables = [dict[str, _Samples]() for _ in range(1 + players)]
    for seating, outcome in games:
        seated = zip((own[each] for each in seating.players), outcome.seat_metrics, strict=False)
        for table, values in ((common, outcome.metrics), *seated):
            for name, value in values.items():
                table.setdefault(name, _Samples()).add(seating.deal, value)
    return [{name: samples.mean() for name, samples in table.items()} for table in tables]


def _seat(games: _Games, seat: int) -> Seat:
    wins, names = _Samples(), set[str]()
    for seating, outcome in games:
        wins.add(seating.deal, seat in outcome.winners)
        names.update(outcome.seat_names[seat : seat + 1])
    return Seat(names.pop() if len(names) == 1 else f"seat {seat}", wins.nonzero, wins.rate())


def _meetings(games: _Games) -> Iterator[Meeting]:
    """Each winner has beaten each loser. In a game that nobody won, each pair has drawn."""
    for (deal, players), outcome in games:
        for seat, player in enumerate(players):
            for other, rival in enumerate(players):
                if seat in outcome.winners and other not in outcome.winners:
                    yield Meeting(deal, player, rival, 1.0)
                elif seat < other and not outcome.winners:
                    yield Meeting(deal, player, rival, 0.5)


def _record(series: Series, game: int, seating: Seating, outcome: Outcome) -> dict[str, Any]:
    names = [series.players[player].name for player in seating.players]
    winner = " + ".join(names[seat] for seat in outcome.winners) or None
    record: dict[str, Any] = {"game": game, "deal": seating.deal, "winner": winner}
    metrics = list(outcome.metrics.items())
    for seat, player in enumerate(seating.players):
        prefix = f"seat_{seat}_"
        record |= {f"{prefix}pipeline": names[seat], f"{prefix}player": player}
        record |= {f"{prefix}name": name for name in outcome.seat_names[seat : seat + 1]}
        record[f"{prefix}won"] = seat in outcome.winners
        own = outcome.seat_metrics[seat] if outcome.seat_metrics else {}
        metrics += [(prefix + name, value) for name, value in own.items()]
    for name, value in metrics:
        record[f"{name}_metric" if name in record else name] = value
    return record
