"""`outwit cover bake`."""

from __future__ import annotations

import functools
from pathlib import Path

import click

from outwit.commands import FILE, json_option, note, plot_option, print_json, say
from outwit.plugins.commands.cover.level_options import LevelSource, level_options


@click.command()
@functools.partial(level_options, units=False)
@click.option(
    "-o",
    "--output",
    type=FILE,
    metavar="FILE",
    default="cover.json",
    show_default=True,
    help="The file to write, or to check.",
)
@click.option(
    "--eye-height", type=float, default=1.7, show_default=True, help="Standing, in metres."
)
@click.option(
    "--crouch-height", type=float, default=0.9, show_default=True, help="Of the eyes, crouching."
)
@click.option(
    "--lean-distance", type=float, default=0.6, show_default=True, help="Sideways, in metres."
)
@click.option(
    "--spacing",
    type=float,
    default=1.5,
    show_default=True,
    help="The most metres between points along a wall.",
)
@click.option("--check", is_flag=True, help="Write nothing; exit with 1 if the file is stale.")
@plot_option
@json_option
@click.pass_context
def bake(
    ctx: click.Context,
    /,
    source: LevelSource,
    output: Path,
    check: bool,
    plot: Path | None,
    as_json: bool,
    **sizes: float,
) -> None:
    """Write LEVEL's cover points as JSON, for an engine to use with no Python."""
    from outwit.plugins.cover import bake_cover, check_cover

    if check:
        by_default = click.core.ParameterSource.DEFAULT
        given = {k: v for k, v in sizes.items() if ctx.get_parameter_source(k) is not by_default}
        _print_check(output, check_cover(source.path, output, source.options, **given), as_json)
        return
    counts = bake_cover(source.path, output, source.options, plot=plot, **sizes)
    if plot:
        note(f"Wrote {plot}")
    if as_json:
        print_json({"file": str(output), **counts})
    else:
        points, low = counts["points"], counts["crouch"]
        say(f"Wrote {output}: {points} cover points, {low} of them to crouch at")
    if not counts["points"]:
        note("No wall beside the walkable area is high enough to hide behind.")
        raise click.exceptions.Exit(1)


def _print_check(output: Path, reasons: list[str], as_json: bool) -> None:
    if as_json:
        print_json({"file": str(output), "stale": bool(reasons), "reasons": reasons})
    elif reasons:
        say(f"{output} is stale: {', and '.join(reasons)}. Bake it again.")
    else:
        say(f"{output} is up to date.")
    if reasons:
        raise click.exceptions.Exit(1)
