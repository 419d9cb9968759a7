"""`outwit demo` and `outwit cover`."""

from __future__ import annotations

import importlib.util
import math
import re
from pathlib import Path
from typing import Any

import click

import outwit
from outwit.cli.output import note, print_json, print_table, say
from outwit.cli.run import FILE, decide, decision_options, json_option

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


class _TakesManyThreats(click.Command):
    """Reads `--threat A B` as `--threat A --threat B`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelt_out: list[str] = []
        for word in args:
            if spelt_out[-2:-1] == ["--threat"] and _LOOKS_LIKE_A_POINT.fullmatch(word):
                spelt_out.append("--threat")
            spelt_out.append(word)
        return super().parse_args(ctx, spelt_out)


_level_argument = click.argument("level", type=FILE)
_radius_option = click.option(
    "--radius", type=float, default=0.4, show_default=True, help="The body's radius, in metres."
)
_tile_size_option = click.option(
    "--tile-size", type=float, help="The side of a grid's cell, in metres.  [default: 1]"
)


def _load(level: Path, toolkit: outwit.Toolkit, tile_size: float | None) -> Any:
    from outwit.plugins.cover import load_level

    return load_level(
        level, toolkit=toolkit, **({} if tile_size is None else {"tile_size": tile_size})
    )


@click.command()
@decision_options(top=5, plot="outwit-demo.png")
@click.pass_context
def demo(ctx: click.Context, /, seed: int, **options: Any) -> None:
    """Find the best hiding spots on a bundled level, and draw them."""
    by_default = ctx.get_parameter_source("plot") is click.core.ParameterSource.DEFAULT
    if by_default and importlib.util.find_spec("matplotlib") is None:
        note("No picture is drawn, because that needs matplotlib: run `pip install matplotlib`.")
        options["plot"] = None
    toolkit = outwit.Toolkit()
    pipeline = toolkit.pipeline(_DEFAULT)
    decide(pipeline, toolkit.scenario(pipeline, seed=seed), **options)


@click.group()
def cover() -> None:
    """Find cover and paths on a level file."""


@cover.command(cls=_TakesManyThreats)
@_level_argument
@click.option("--agent", type=_Point(), required=True, help="Where the agent stands.")
@click.option(
    "--threat", "threats", type=_Point(), multiple=True, help="Where a threat stands; one or more."
)
@click.option("--pipeline", default=_DEFAULT, show_default=True, help="A preset or a file.")
@_radius_option
@_tile_size_option
@decision_options(top=3)
def find(
    level: Path,
    agent: tuple[float, ...],
    threats: tuple[tuple[float, ...], ...],
    pipeline: str,
    radius: float,
    tile_size: float | None,
    seed: int,
    **options: Any,
) -> None:
    """Find the best hiding spots on LEVEL. Each threat faces the agent."""
    from outwit.core.schema import reading
    from outwit.plugins.cover import Actor, TacticalAgent, World
    from outwit.plugins.cover.scenario import checked_context

    toolkit = outwit.Toolkit()
    loaded, body = toolkit.pipeline(pipeline), Actor(agent, radius=radius)
    hider = TacticalAgent(World(_load(level, toolkit, tile_size), seed=seed), body, loaded)
    facings = [(agent[0] - threat[0], agent[1] - threat[1]) for threat in threats]
    hider.threats = [
        Actor(threat, facing if any(facing) else (1, 0))
        for threat, facing in zip(threats, facings, strict=True)
    ]
    with reading(level):
        context = checked_context(hider)
    decide(loaded, context, **options)


@cover.command()
@_level_argument
@click.option("--from", "start", type=_Point(), required=True, help="Where the path starts.")
@click.option("--to", "goal", type=_Point(), required=True, help="Where it ends.")
@_radius_option
@_tile_size_option
@click.option("--plot", type=FILE, metavar="FILE", help="Draw the path as .png, .svg or .pdf.")
@json_option
def path(
    level: Path,
    start: tuple[float, ...],
    goal: tuple[float, ...],
    radius: float,
    tile_size: float | None,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Find the shortest path between two points of LEVEL."""
    from outwit.core.schema import reading

    loaded = _load(level, outwit.Toolkit(), tile_size)
    navigation = loaded.navigation(radius)
    with reading(level):
        found = navigation.path(start, goal)
    if plot:
        from outwit.plugins.cover.plot import plot_path

        plot_path(loaded, loaded.ground([start, goal]), found, plot)
        note(f"Wrote {plot}")
    if as_json:
        print_json({"length": found and found.length, "points": found.points if found else []})
    elif found:
        say(f"Length: {found.length:.4f} m")
        rows = [{a: f"{v + 0.0:.3f}" for a, v in zip("xyz", p, strict=True)} for p in found.points]
        print_table(rows, numeric=("x", "y", "z"))
    if not found:
        note(f"There is no path for a body of radius {radius:g}.")
        raise click.exceptions.Exit(1)
