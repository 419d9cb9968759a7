"""`outwit play` and `outwit simulate`."""

from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import outwit
from outwit.cli.plugins import LoadsPipelines
from outwit.cli.results import print_results, results_json, write_csv
from outwit.cli.terminal import ConsoleTerminal, Quit
from outwit.commands import (
    FILE,
    json_option,
    note,
    parse_options,
    print_json,
    seed_option,
)
from outwit.commands.options import load_pipelines

if TYPE_CHECKING:
    from outwit.plugins.lab import Results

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
@click.option("--csv", type=FILE, metavar="FILE", help="Write a row for each game, as .csv.")
@simulation_options
def simulate(
    pipelines: tuple[str, ...],
    options: tuple[str, ...],
    replay: Path | None,
    csv: Path | None,
    as_json: bool,
    **running: Any,
) -> None:
    """Play many games between PIPELINES, each deal from every seat, or with one alone.

    More pipelines than seats play a round robin, and are rated.
    """
    from outwit.plugins.lab import simulation
    from outwit.plugins.lab.series import Series

    if csv and csv.suffix.lower() != ".csv":
        raise outwit.InputError(f"--csv: {csv}: the name must end in .csv")
    if csv and not csv.parent.is_dir():
        raise outwit.InputError(f"--csv: {csv.parent}: there is no such folder")
    players, table = load_pipelines(pipelines), parse_options(options)
    if replay:
        Series.of(players, running["seed"], table).replay(replay)
        note(f"Wrote {replay}")

    def report(results: Results) -> None:
        if as_json:
            print_json(results_json(pipelines, results))
        else:
            print_results(pipelines, results, by_seat=players[0].domain.seats_differ)
        if csv:
            write_csv(csv, results.records)
            note(f"Wrote {csv}")

    try:
        with progress(running["games"]) as bar:
            results = simulation.simulate(
                players, options=table, on_game=lambda: bar.update(1), **running
            )
    except simulation.Interrupted as stop:
        note(f"Interrupted after {stop.results.games} of {running['games']} games.")
        if stop.results.games:
            report(stop.results)
        raise click.exceptions.Exit(INTERRUPTED) from None
    report(results)
