"""`outwit play` and `outwit simulate`."""

from __future__ import annotations

import secrets
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from outwit.cli.output import print_json, print_table, say
from outwit.cli.run import cards_option, json_option, load_pipelines, parsed_options
from outwit.cli.terminal import ConsoleTerminal, Quit

if TYPE_CHECKING:
    from outwit.plugins.lab import Estimate, Results

_option_option = click.option(
    "--option", "options", multiple=True, metavar="KEY=VALUE", help="See `outwit show DOMAIN`."
)


@click.command()
@click.argument("pipeline")
@_option_option
@cards_option
@click.option("--seed", type=int, help="For the deal and the opponent.  [default: a new one]")
def play(
    pipeline: str, options: tuple[str, ...], cards: tuple[Path, ...], seed: int | None
) -> None:
    """Play against PIPELINE, such as set/medium or cards/enhanced. Type q to leave."""
    from outwit.core.schema import convert, reading

    [loaded] = load_pipelines([pipeline], cards)
    with reading("options"):
        chosen: Any = convert(parsed_options(options), loaded.domain.options_type)
    seed, terminal = secrets.randbits(32) if seed is None else seed, ConsoleTerminal()
    try:
        loaded.domain.play(loaded, terminal, seed=seed, options=chosen)
    except (Quit, KeyboardInterrupt):
        terminal.show("Goodbye.")


@click.command()
@click.argument("pipelines", nargs=-1, required=True)
@click.option(
    "--games", type=click.IntRange(min=1), default=100, show_default=True, help="To play."
)
@_option_option
@cards_option
@click.option("--seed", type=int, default=0, show_default=True, help="For all randomness.")
@json_option
def simulate(
    pipelines: tuple[str, ...],
    games: int,
    options: tuple[str, ...],
    cards: tuple[Path, ...],
    seed: int,
    as_json: bool,
) -> None:
    """Play many games between PIPELINES, taking the seats in turn, or with one alone."""
    from outwit.plugins import lab

    players, table = load_pipelines(pipelines, cards), parsed_options(options)
    quiet = not sys.stderr.isatty()
    with click.progressbar(length=games, show_pos=True, file=sys.stderr, hidden=quiet) as bar:
        results = lab.simulate(
            players, games, seed=seed, options=table, on_game=lambda: bar.update(1)
        )
    if as_json:
        rows = [
            {"pipeline": name, "wins": results.wins[row], "win_rate": results.win_rate(row)}
            for row, name in enumerate(pipelines)
        ]
        print_json(
            {"games": games, "draws": results.draws, "players": rows, "metrics": results.metrics}
        )
    else:
        _print_results(pipelines, results)


def _print_results(names: tuple[str, ...], results: Results) -> None:
    def columns(heading: str, estimate: Estimate, style: str) -> dict[str, str]:
        interval = " to ".join(format(end, style) for end in estimate.ci95 or ())
        return {heading: format(estimate.mean, style), "95% interval": interval or "-"}

    if len(names) == 1:
        say(f"{results.games} games of {names[0]} alone")
    else:
        say(f"{results.games} games, {results.draws} drawn\n")
        rows = [
            {"pipeline": name, "wins": str(wins), **columns("rate", results.win_rate(row), ".1%")}
            for row, (name, wins) in enumerate(zip(names, results.wins, strict=True))
        ]
        print_table(rows, numeric=("wins", "rate"))
    if results.metrics:
        say()
        rows = [{"metric": k, **columns("mean", v, ".3f")} for k, v in results.metrics.items()]
        print_table(rows, numeric=["mean"])
