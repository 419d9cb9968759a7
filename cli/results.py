"""The results of many games: as tables, as JSON and as CSV."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import outwit
from outwit.commands import print_table, say
from outwit.commands.output import plain

if TYPE_CHECKING:
    from outwit.plugins.lab import Estimate, Results

# A spreadsheet takes text that starts so for a formula, a number or a date.
_NOT_TEXT = re.compile(r"\s*([=+\-@]|\.?\d)")


def estimate_columns(heading: str, estimate: Estimate, style: str) -> dict[str, str]:
    """A mean and its interval, as cells of a table."""
    interval = " to ".join(format(end, style) for end in estimate.ci95 or ())
    return {heading: format(estimate.mean, style), "95% interval": interval or "-"}


def results_json(names: Sequence[str], results: Results) -> dict[str, Any]:
    """What `simulate --json` prints."""
    players = [
        {
            "pipeline": name,
            "games": results.played[row],
            "wins": results.wins[row],
            "shared_wins": results.shared_wins[row],
            "win_rate": results.win_rate(row),
            **({"rating": results.ratings[row]} if results.ratings else {}),
            "metrics": results.player_metrics[row],
        }
        for row, name in enumerate(names)
    ]
    totals = {"games": results.games, "draws": results.draws, "players": players}
    return totals | {"seats": results.seats, "metrics": results.metrics}


def print_results(names: Sequence[str], results: Results, by_seat: bool) -> None:
    """Print the tables of pipelines, ratings, seats and metrics."""
    games = "1 game" if results.games == 1 else f"{results.games} games"
    say(f"{games} of {names[0]} alone" if len(names) == 1 else f"{games}, {results.draws} drawn")
    tables = []
    if len(results.seats) > 1:
        tables += [_player_rows(names, results), _rating_rows(names, results)]
        tables += [_seat_rows(results)] if by_seat else []
    for rows in filter(None, [*tables, _metric_rows(names, results)]):
        say()
        print_table(rows, numeric=("games", "wins", "shared", "rate", "rating", "mean"))


def _player_rows(names: Sequence[str], results: Results) -> list[dict[str, str]]:
    counts = {"games": results.played} if len(names) > len(results.seats) else {}
    counts["wins"] = results.wins
    counts |= {"shared": results.shared_wins} if any(results.shared_wins) else {}
    return [
        {"pipeline": name}
        | {heading: str(column[row]) for heading, column in counts.items()}
        | estimate_columns("rate", results.win_rate(row), ".1%")
        for row, name in enumerate(names)
    ]


def _rating_rows(names: Sequence[str], results: Results) -> list[dict[str, str]]:
    ranked = sorted(zip(names, results.ratings, strict=False), key=lambda each: -each[1].mean)
    return [{"pipeline": name} | estimate_columns("rating", its, "+z.0f") for name, its in ranked]


def _seat_rows(results: Results) -> list[dict[str, str]]:
    return [
        {"seat": str(number)}
        | ({} if seat.name == f"seat {number}" else {"name": seat.name})
        | {"wins": str(seat.wins)}
        | estimate_columns("rate", seat.win_rate, ".1%")
        for number, seat in enumerate(results.seats)
    ]


def _metric_rows(names: Sequence[str], results: Results) -> list[dict[str, str]]:
    rows, players = [], list(zip(names, results.player_metrics, strict=True))
    for metric in dict.fromkeys(
        k for each in (results.metrics, *results.player_metrics) for k in each
    ):
        owned = [({"of": name}, own[metric]) for name, own in players if metric in own]
        for whose, estimate in owned or [({}, results.metrics[metric])]:
            rows.append({"metric": metric, **whose, **estimate_columns("mean", estimate, ".3f")})
    return rows


def write_csv(path: Path, records: Sequence[Mapping[str, Any]]) -> None:
    """Write a row for each record, in UTF-8 with the byte order mark that Excel needs."""
    keys = list(dict.fromkeys(key for record in records for key in record))
    writer = csv.writer(text := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC)
    rows: list[Sequence[object]] = [[record.get(key) for key in keys] for record in records]
    for row in (keys, *rows):
        writer.writerow([_cell(value) for value in row])
    outwit.write_atomically(path, text.getvalue().encode("utf-8-sig"))


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    return "'" * bool(_NOT_TEXT.match(value)) + plain(value)
