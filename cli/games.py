"""`outwit play` and `outwit simulate`."""

from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from outwit.cli.plugins import LoadsPipelines
from outwit.cli.terminal import ConsoleTerminal, Quit
from outwit.commands import (
    FILE,
    json_option,
    note,
    parse_options,
    print_json,
    print_table,
    say,
    seed_option,
)
from outwit.commands.options import load_pipelines

if TYPE_CHECKING:
    from outwit.plugins.lab import Estimate, Results

_game_option = click.option(
    "--option", "options", multiple=True, metavar="KEY=VALUE", help="See `outwit show DOMAIN`."
)


INTERRUPTED = 130


def simulation_options(command: Callable[..., None]) -> Callable[..., None]:
    """The options of every command that plays many games."""
    options = (
        _game_option,
        click.option(
            "--workers", type=click.IntRange(min=1), default=1, help="Local processes to play in."
        ),
        click.option("--scheduler", metavar="ADDRESS", help="A Dask scheduler whose workers play."),
        seed_option,
        json_option,
    )
    for option in reversed(options):
        command = option(command)
    return command


def progress(length: int) -> Any:
    """A progress bar on stderr, if that is a terminal."""
    return click.progressbar(
        length=length, show_pos=True, file=sys.stderr, hidden=not sys.stderr.isatty()
    )


@click.command(cls=LoadsPipelines)
@click.argument("pipeline")
@_game_option
@click.option("--seed", type=int, help="For the deal and the opponent.  [default: a new one]")
def play(pipeline: str, options: tuple[str, ...], seed: int | None) -> None:
    """Play a game against PIPELINE, a preset or a file. Type q to leave."""
    from outwit import convert, reading, seed_or_new

    [loaded] = load_pipelines([pipeline])
    with reading("options"):
        chosen: Any = convert(parse_options(options), loaded.domain.options_type)
    terminal = ConsoleTerminal()
    try:
        loaded.domain.play(loaded, terminal, seed=seed_or_new(seed), options=chosen)
    except (Quit, KeyboardInterrupt):
        terminal.show("Goodbye.")


@click.command(cls=LoadsPipelines)
@click.argument("pipelines", nargs=-1, required=True)
@click.option(
    "--games", type=click.IntRange(min=1), default=100, show_default=True, help="To play."
)
@click.option(
    "--replay", type=FILE, metavar="FILE", help="Replay the first game, as .html or .gif."
)
@simulation_options
def simulate(
    pipelines: tuple[str, ...],
    options: tuple[str, ...],
    replay: Path | None,
    as_json: bool,
    **running: Any,
) -> None:
    """Play many games between PIPELINES, taking the seats in turn, or with one alone."""
    from outwit.plugins.lab import simulation
    from outwit.plugins.lab.series import Series

    players, table = load_pipelines(pipelines), parse_options(options)
    if replay:
        Series.of(players, running["seed"], table).replay(replay)
        note(f"Wrote {replay}")
    try:
        with progress(running["games"]) as bar:
            results = simulation.simulate(
                players, options=table, on_game=lambda: bar.update(1), **running
            )
    except simulation.Interrupted as stop:
        note(f"Interrupted after {stop.results.games} of {running['games']} games.")
        if stop.results.games:
            _print_results(pipelines, stop.results, as_json)
        raise click.exceptions.Exit(INTERRUPTED) from None
    _print_results(pipelines, results, as_json)


def estimate_columns(heading: str, estimate: Estimate, style: str) -> dict[str, str]:
    """A mean and its interval, as cells of a table."""
    interval = " to ".join(format(end, style) for end in estimate.ci95 or ())
    return {heading: format(estimate.mean, style), "95% interval": interval or "-"}


def _print_results(names: tuple[str, ...], results: Results, as_json: bool) -> None:
    players = list(enumerate(zip(names, results.wins, results.player_metrics, strict=True)))
    if as_json:
        listed = [
            {"pipeline": name, "wins": wins, "win_rate": results.win_rate(row), "metrics": own}
            for row, (name, wins, own) in players
        ]
        totals = {"games": results.games, "draws": results.draws}
        print_json(totals | {"players": listed, "metrics": results.metrics})
        return
    games = "1 game" if results.games == 1 else f"{results.games} games"
    if len(names) == 1:
        say(f"{games} of {names[0]} alone")
    else:
        say(f"{games}, {results.draws} drawn\n")
        rows = [
            {
                "pipeline": name,
                "wins": str(wins),
                **estimate_columns("rate", results.win_rate(row), ".1%"),
            }
            for row, (name, wins, _) in players
        ]
        print_table(rows, numeric=("wins", "rate"))
    rows = []
    for metric in dict.fromkeys(
        k for each in (results.metrics, *results.player_metrics) for k in each
    ):
        owned = [({"of": name}, own[metric]) for _, (name, _, own) in players if metric in own]
        for whose, estimate in owned or [({}, results.metrics[metric])]:
            rows.append({"metric": metric, **whose, **estimate_columns("mean", estimate, ".3f")})
    if rows:
        say()
        print_table(rows, numeric=["mean"])
