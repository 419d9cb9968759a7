"""Pictures of a whole level: its survey, and its baked cover."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import shapely
from matplotlib.collections import LineCollection

from outwit.plugins.cover.baked.points import CoverPoint
from outwit.plugins.cover.plot.canvas import TEXT_COLOUR, Canvas, check_suffix
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.level.plan import legible, signs_for
from outwit.plugins.space.survey import Survey


def plot_survey(survey: Survey, name: str, file: Path) -> None:
    """Draw the level, its walkable islands, its markers, and the gaps and ledges that block."""
    check_suffix(file)
    level, areas = survey.level, survey.island_areas
    how = "on its navmesh" if survey.uses_navmesh else f"at radius {survey.radius:g} m"
    title = f"{legible(name, 50)}: {areas.sum():,.0f} m² walkable {how}"
    canvas = Canvas(level, np.reshape(level.bounds, (2, 2)), title)
    is_main = survey.islands == (areas.argmax() if len(areas) else 0)
    others = f"{len(areas) - 1} other island{'s' * (len(areas) > 2)}"
    for label, chosen, colour in (
        ("largest island", is_main, "#2a9d8f44"),
        (others, ~is_main, "#b04fd055"),
    ):
        if chosen.any():
            cells = shapely.polygons(survey.triangles[chosen])
            canvas.fill(cells, label, facecolor=colour, edgecolor="none", zorder=3.5)
    canvas.symbols(signs_for(level.markers, level.ground))
    canvas.marks(survey.gaps[0], "gap too narrow", marker="x", color="#d6332b", markersize=5)
    ledges = np.array([each.position for each in survey.ledges])
    canvas.marks(ledges, "ledge too high", marker="v", color="#d6332b", markersize=8)
    canvas.save(file)


def plot_cover(level: Level, points: Sequence[CoverPoint], file: Path) -> None:
    """Draw the level and its cover points, with a tick on each side that an agent can lean to."""
    check_suffix(file)
    canvas = Canvas(level, np.reshape(level.bounds, (2, 2)), f"{len(points)} cover points")
    size = float(np.clip(250 / (canvas.window[2] - canvas.window[0]), 1, 6))
    for stance, colour in (("stand", "#1565d8"), ("crouch", "#f08a24")):
        places = np.array([point.position for point in points if point.stance == stance])
        canvas.marks(places, stance, marker="o", color=colour, markersize=size)
    ticks, flip = [], -1 if level.frame.y_down else 1
    for point in points:
        (x, y, _), (out_x, out_y, _) = point.position, point.normal
        offsets = [
            0.6 * flip * sign for side, sign in (("left", 1), ("right", -1)) if side in point.lean
        ]
        ticks += [[(x, y), (x + offset * out_y, y - offset * out_x)] for offset in offsets]
    if ticks:
        lines = LineCollection(ticks, color=TEXT_COLOUR, linewidth=size / 4, zorder=5)
        canvas.legend["lean"] = canvas.axes.add_collection(lines, autolim=False)
    canvas.save(file)
