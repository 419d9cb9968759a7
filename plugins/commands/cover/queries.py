"""`outwit demo`, `outwit cover find` and `outwit cover path`."""

from __future__ import annotations

import importlib.util
import itertools
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

import outwit
from outwit.commands import (
    decide,
    decision_options,
    json_option,
    note,
    plot_option,
    print_json,
    print_table,
    say,
)
from outwit.plugins.commands.cover.level_options import LevelSource, level_options

_DEFAULT = "cover/default"
_LOOKS_LIKE_A_POINT = re.compile(r"[-+.\de]+(,[-+.\de]+){1,2}")


class _Point(click.ParamType):  # type: ignore[type-arg]
    name = "X,Y[,Z]"

    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[float, ...]:
        try:
            point = tuple(float(part) for part in value.strip(" ()[]").split(","))
        except ValueError:
            point = ()
        if len(point) not in (2, 3) or not all(map(math.isfinite, point)):
            self.fail(f"expected X,Y or X,Y,Z as finite numbers, got {value!r}", param, ctx)
        return point


class _NamedPoint(_Point):
    name = "NAME=X,Y[,Z]"

    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[Any, ...]:
        name, _, point = value.rpartition("=")
        if not name.strip():
            self.fail(f"expected NAME=X,Y or NAME=X,Y,Z, got {value!r}", param, ctx)
        return name.strip(), super().convert(point, param, ctx)


class _TakesManyPoints(click.Command):
    """Reads `--threat A B` as `--threat A --threat B`, and likewise `--ally`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelt_out: list[str] = []
        for word in args:
            option = spelt_out[-2:-1]
            if option in (["--threat"], ["--ally"]) and _LOOKS_LIKE_A_POINT.fullmatch(word):
                spelt_out += option
            spelt_out.append(word)
        return super().parse_args(ctx, spelt_out)


@click.command()
@click.option("--pipeline", default=_DEFAULT, show_default=True, help="A preset or a file.")
@decision_options(top=5, plot="outwit-demo.png")
@click.pass_context
def demo(ctx: click.Context, /, pipeline: str, seed: int, **options: Any) -> None:
    """Find the best hiding spots on a bundled level, and draw them."""
    by_default = ctx.get_parameter_source("plot") is click.core.ParameterSource.DEFAULT
    if by_default and importlib.util.find_spec("matplotlib") is None:
        note("No picture is drawn, because that needs matplotlib: run `pip install matplotlib`.")
        options["plot"] = None
    toolkit = outwit.Toolkit()
    loaded = toolkit.pipeline(pipeline)
    decide(loaded, toolkit.scenario(loaded, seed=seed), **options)


@click.command(cls=_TakesManyPoints)
@click.option("--agent", type=_Point(), required=True, help="Where the agent stands.")
@click.option(
    "--threat", "threats", type=_Point(), multiple=True, help="Where a threat stands; one or more."
)
@click.option(
    "--ally", "allies", type=_Point(), multiple=True, help="Where an ally stands; one or more."
)
@click.option(
    "--subject",
    "subjects",
    type=_NamedPoint(),
    multiple=True,
    help="A place of a subject; any number.",
)
@click.option("--pipeline", default=_DEFAULT, show_default=True, help="A preset or a file.")
@level_options
@decision_options(top=3)
def find(
    source: LevelSource,
    agent: tuple[float, ...],
    threats: tuple[tuple[float, ...], ...],
    allies: tuple[tuple[float, ...], ...],
    subjects: tuple[tuple[str, tuple[float, ...]], ...],
    pipeline: str,
    radius: float,
    seed: int,
    **options: Any,
) -> None:
    """Find the best hiding spots on LEVEL. Threats face the agent, and allies a threat."""
    from outwit.plugins.cover import Actor, InFileUnits, TacticalAgent, World, checked_context

    toolkit = outwit.Toolkit()
    loaded, level = toolkit.pipeline(pipeline), source.load(toolkit)
    frame = source.frame_of(level)
    hider = TacticalAgent(
        World(level, seed=seed), Actor(frame.to_world(agent), radius=radius), loaded
    )

    def facing_nearest(place: tuple[float, ...], others: Sequence[tuple[float, ...]]) -> Actor:
        here = frame.to_world(place)
        ways = [frame.to_world(other)[:2] - here[:2] for other in others]
        return Actor(
            here,
            min(
                (way for way in ways if way.any()), key=lambda way: math.hypot(*way), default=(1, 0)
            ),
        )

    hider.threats = [facing_nearest(each, [agent]) for each in threats]
    hider.allies = [facing_nearest(each, threats) for each in allies]
    for name, place in subjects:
        hider.subjects.setdefault(name, []).append(frame.to_world(place))
    with outwit.reading(source.path):
        context = checked_context(hider)
    decide(loaded, context, shown_by=InFileUnits(frame), **options)


@click.command()
@click.option("--from", "start", type=_Point(), required=True, help="Where the path starts.")
@click.option("--to", "goal", type=_Point(), required=True, help="Where it ends.")
@level_options
@plot_option
@json_option
def path(
    source: LevelSource,
    start: tuple[float, ...],
    goal: tuple[float, ...],
    radius: float,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Find the shortest path between two points of LEVEL."""
    loaded = source.load()
    navigation, frame = loaded.navigation(radius), source.frame_of(loaded)
    ends = [frame.to_world(each) for each in (start, goal)]
    with outwit.reading(source.path):
        found = navigation.path(*ends)
    points = frame.to_file(found.points).tolist() if found else []
    if plot:
        from outwit.plugins.cover import plot_path

        plot_path(loaded, ends[0], ends[1], plot, radius)
        note(f"Wrote {plot}")
    if as_json:
        print_json({"length": found and found.length, "points": points})
    elif found:
        say(f"Length: {found.length:.4f} m")
        digits = 7 if frame.origin else 3
        rows = [{a: f"{v:.{digits}f}" for a, v in zip("xyz", p, strict=True)} for p in points]
        # Two floors may meet in a step too small to print.
        print_table([row for row, _ in itertools.groupby(rows)], numeric=("x", "y", "z"))
    if not found:
        note(f"There is no path for a body of radius {radius:g}.")
        raise click.exceptions.Exit(1)
