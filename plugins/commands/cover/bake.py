"""`outwit cover bake`."""

from __future__ import annotations

import functools
from collections import Counter
from pathlib import Path

import attrs
import click

import outwit
from outwit.commands import json_option, note, print_json, say
from outwit.plugins.commands.cover.level_options import (
    FILE,
    LevelSource,
    level_options,
    plot_option,
)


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
    from outwit import convert
    from outwit.plugins.cover.baked import file as baked
    from outwit.plugins.cover.baked.points import BakeSettings, cover_points

    settings: BakeSettings = convert(sizes, BakeSettings)
    if check:
        by_default = click.core.ParameterSource.DEFAULT
        given = {k: v for k, v in sizes.items() if ctx.get_parameter_source(k) is not by_default}
        _check(source, output, given, as_json)
        return
    baked.check_target(output)
    level = source.load()
    points = cover_points(level, settings)
    if plot:
        from outwit.plugins.cover.plot import plot_cover

        plot_cover(level, points, plot)
        note(f"Wrote {plot}")
    baked.write(output, level, points, settings, (source.path, source.options))
    stances = Counter(each.stance for each in points)
    if as_json:
        print_json(
            {"file": str(output), "points": len(points)}
            | {k: stances[k] for k in ("stand", "crouch")}
        )
    else:
        say(f"Wrote {output}: {len(points)} cover points, {stances['crouch']} of them to crouch at")
    if not points:
        note("No wall beside the walkable area is high enough to hide behind.")
        raise click.exceptions.Exit(1)


def _check(source: LevelSource, output: Path, sizes: dict[str, float], as_json: bool) -> None:
    from outwit.plugins.cover.baked import file as baked
    from outwit.plugins.space.formats.loading import load_with_options

    file = baked.read(output)
    if source.options:
        level = source.load()
    else:
        level = load_with_options(source.path, outwit.Toolkit(), file.level_options, output.parent)
    was = attrs.asdict(file.settings)
    reasons = [f"its {key} is {was[key]:g}" for key, value in sizes.items() if value != was[key]]
    if baked.level_hash(level) != file.level_hash:
        # Options that are given replace all of the file's, and one is easily forgotten.
        omitted = (
            sorted(file.level_options.keys() - source.options.keys()) if source.options else []
        )
        hint = f", or needs {' and '.join(omitted)} as it was baked with" if omitted else ""
        reasons.append(f"the level has changed{hint}")
    if as_json:
        print_json({"file": str(output), "stale": bool(reasons), "reasons": reasons})
    else:
        say(
            f"{output} is "
            + (f"stale: {', and '.join(reasons)}. Bake it again." if reasons else "up to date.")
        )
    if reasons:
        raise click.exceptions.Exit(1)
