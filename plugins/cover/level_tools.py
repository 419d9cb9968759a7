"""What the `outwit cover` commands do, for an editor or a build script to call.

A `plot` is a .png, .svg or .pdf file to draw into. matplotlib is imported only for that.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs
from numpy.typing import ArrayLike

from outwit import Toolkit, convert
from outwit.plugins.cover.baked import file as baked
from outwit.plugins.cover.baked.points import BakeSettings, cover_points
from outwit.plugins.cover.warm_up import use_every_kernel
from outwit.plugins.space.formats.loading import load_with_options
from outwit.plugins.space.geometry.frame import Frame
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.survey import Survey

File = str | os.PathLike[str]


def bake_cover(
    level_file: File,
    output: File,
    options: Mapping[str, Any] | None = None,
    *,
    plot: File | None = None,
    **sizes: float,
) -> dict[str, int]:
    """Write a level's cover points as JSON, and count them: `points`, `stand` and `crouch`.

    Args:
        level_file: A file that `load_level` reads.
        output: The file to write. It replaces only a file of baked cover.
        options: The options of `load_level`. The output records them.
        plot: A picture to draw the points into.
        **sizes: `radius`, `eye_height`, `crouch_height`, `lean_distance` and `spacing`.
    """
    settings: BakeSettings = convert(sizes, BakeSettings)
    baked.check_target(Path(output))
    level = load_with_options(Path(level_file), Toolkit(), options or {})
    points = cover_points(level, settings)
    if plot:
        from outwit.plugins.cover.plot import plot_cover

        plot_cover(level, points, Path(plot))
    baked.write(Path(output), level, points, settings, (Path(level_file), dict(options or {})))
    stances = [each.stance for each in points]
    return {"points": len(points)} | {each: stances.count(each) for each in ("stand", "crouch")}


def check_cover(
    level_file: File, output: File, options: Mapping[str, Any] | None = None, **sizes: float
) -> list[str]:
    """The reasons why a file from `bake_cover` is stale, which are none if it is up to date.

    Only the `sizes` that are given are compared. With no `options`, the file's own are used.
    """
    convert(sizes, BakeSettings)
    file = baked.read(Path(output))
    folder = None if options else Path(output).parent
    level = load_with_options(Path(level_file), Toolkit(), options or file.level_options, folder)
    was = attrs.asdict(file.settings)
    reasons = [f"its {key} is {was[key]:g}" for key, value in sizes.items() if value != was[key]]
    if baked.level_hash(level) != file.level_hash:
        # Options that are given replace all of the file's, and one is easily forgotten.
        omitted = sorted(file.level_options.keys() - options.keys()) if options else []
        hint = f", or needs {' and '.join(omitted)} as it was baked with" if omitted else ""
        reasons.append(f"the level has changed{hint}")
    return reasons


def survey_level(
    level: Level,
    radius: float = 0.4,
    frame: Frame | None = None,
    *,
    plot: File | None = None,
    title: str = "",
) -> dict[str, Any]:
    """What a level was read as, and its islands, gaps and ledges, as `cover inspect --json`.

    Places and areas are in the units of `frame`, or else in metres. `title` heads the `plot`.
    """
    survey = Survey(level, radius)
    if plot:
        from outwit.plugins.cover.plot import plot_survey

        plot_survey(survey, title, Path(plot))
    share = survey.island_areas.max(initial=0) / (survey.island_areas.sum() or 1)
    return survey.figures(frame or Frame()) | {"largest_island_share": float(share)}


def plot_path(
    level: Level, start: ArrayLike, goal: ArrayLike, plot: File, radius: float = 0.4
) -> None:
    """Draw the level with the shortest path between two points, or only them if there is none."""
    from outwit.plugins.cover import plot as pictures

    ends: list[Any] = [start, goal]
    pictures.plot_path(level, level.ground(ends), level.navigation(radius).path(*ends), Path(plot))


def build_kernels() -> Path:
    """Compile the kernels ahead of time, and return their folder. Call it in a new process."""
    from outwit.plugins.space.kernels.building import build

    return build(use_every_kernel)
