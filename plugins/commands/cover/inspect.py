"""`outwit cover inspect`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from outwit.commands import json_option, note, plot_option, print_json, print_table, say
from outwit.plugins.commands.cover.level_options import LevelSource, level_options

if TYPE_CHECKING:
    from outwit.plugins.cover import Level

_MOST_GAPS = 10


@click.command()
@level_options
@plot_option
@json_option
def inspect(source: LevelSource, radius: float, plot: Path | None, as_json: bool) -> None:
    """Show what LEVEL was read as, and where a body can walk on it."""
    from outwit.plugins.cover import survey_level

    level = source.load()
    figures = survey_level(level, radius, source.frame_of(level), plot=plot, title=source.path.name)
    if as_json:
        print_json(figures)
    else:
        _print_survey(level, figures, "" if source.in_file_units else " m")
    if plot:
        note(f"Wrote {plot}")


def _print_survey(level: Level, figures: dict[str, Any], unit: str) -> None:
    rows = [
        {
            "in the file": each["source"],
            "count": str(each["count"]),
            "read as": each.get("read_as", "ignored"),
        }
        for each in figures["read"] + figures["ignored"]
    ]
    print_table(rows, numeric=["count"])
    left, bottom, right, top = figures["bounds"]
    square, gaps = f" square{unit or ' units'}", figures["gaps"]
    say(f"\nSize: {right - left:.6g} x {top - bottom:.6g}{unit}, from ({left:.9g}, {bottom:.9g})")
    if level.floors:
        say(f"Obstacles: {figures['obstacle_area']:,.1f}{square}")
    how = "on the navmesh" if figures["uses_navmesh"] else f"at radius {figures['radius']:g} m"
    say(f"Walkable {how}: {figures['walkable_area']:,.1f}{square}")
    largest = figures["largest_island_share"]
    share = f"; the largest has {largest:.1%}" if figures["islands"] > 1 else ""
    say(f"Islands: {figures['islands']}{share}")
    widest = "; the widest:" if len(gaps) > _MOST_GAPS else ""
    if not figures["uses_navmesh"]:
        say(f"Gaps that the radius closes: {len(gaps)}{widest}")
    for gap in gaps[:_MOST_GAPS]:
        say(f"  {gap['width']:.2f} m wide at {_point(gap['position'])}")
    if ledges := figures["ledges"]:
        say(f"Ledges above the step height ({level.step_height:g} m) that separate islands:")
    for ledge in ledges:
        where, step = _point(ledge["position"]), ledge["step_height"]
        say(f"  {ledge['height']:.2f} m high at {where}; a step_height of {step:g} joins them")
    for each in figures["levels"]:
        in_world = each["world_position"]
        also = f"; in the editor's world, at {_point(in_world)} pixels" if in_world else ""
        say(f"Level {each['name']}: origin at {_point(each['origin'])}{unit}{also}")
    if figures["looks_like_navmesh"]:
        say(
            "\nIt has floors but no walls, as a navmesh has. If it is one, a body's radius has now "
            "been taken off twice: give the level's own mesh as LEVEL, and this file as --navmesh."
        )


def _point(position: list[float]) -> str:
    return f"({', '.join(f'{each:.10g}' for each in position)})"
