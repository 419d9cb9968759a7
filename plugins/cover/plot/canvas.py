"""A top-down drawing of part of a level, with a legend."""

from __future__ import annotations

import io
from collections.abc import Iterable
from pathlib import Path
from typing import Any, cast

import matplotlib as mpl
import numpy as np
import shapely
from matplotlib.figure import Figure
from matplotlib.layout_engine import LayoutEngine
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path as Outline

from outwit import InputError, write_atomically
from outwit.plugins.space.geometry.layout import height_on
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.geometry.shapes import Box, Shapes, polygons_in
from outwit.plugins.space.level.level import Level, internals_of
from outwit.plugins.space.level.plan import Area, Mark, kind_of

INK = "#1d2733"
SUSPECT = "#8a2be2"
_VOID = "#dfe3e8"
_SUFFIXES = (".png", ".svg", ".pdf")
_MOST_FLOOR_LABELS = 8
_FLOORS = {
    "ground": {"facecolor": "#fcfbf8", "edgecolor": "#9aa3ad", "zorder": 1},
    "upper floor": {"facecolor": "#c9b78a55", "edgecolor": "#8a733a", "zorder": 3},
    "ramp": {"facecolor": "#c9b78a33", "edgecolor": "#b5a273", "hatch": "///", "zorder": 3},
}
_RELIEF = ("#fcfbf8", "#efe7d2", "#e0d2ad", "#cdb984", "#b69d5f", "#9a7f42")
_OBSTACLES: dict[str, dict[str, Any]] = {
    "tall cover": {"facecolor": "#3d4754", "edgecolor": "#3d4754"},
    "low cover": {"facecolor": "#b3bcc7", "edgecolor": "#5d6875"},
    "blocks sight only": {"facecolor": "#9ccb8f", "edgecolor": "#5c944d"},
    "blocks movement only": {"facecolor": "#9fd0ee", "edgecolor": "#4b97c6"},
    "shut door": {"facecolor": "#b0713a", "edgecolor": "#7a4a1f"},
    "open door": {"facecolor": "none", "edgecolor": "#b0713a", "linestyle": "--"},
}


class Canvas:
    """A figure that shows the level within a window, to draw more on and then save."""

    def __init__(self, level: Level, points: Floats, title: str, eye_height: float = 1.7) -> None:
        """Show enough of the level to take in these points."""
        self.window = left, bottom, right, top = _window(level, points)
        tall = float(np.clip(9 * (top - bottom) / (right - left), 3, 9))
        self.figure = Figure(figsize=(10.5, tall + 1.9), dpi=120, layout="compressed")
        self.axes = self.figure.add_subplot(aspect="equal", facecolor=_VOID)
        self.axes.set(xlim=(left, right), xlabel="x (m)", ylabel="y (m)")
        self.axes.set_ylim((top, bottom) if level.frame.y_down else (bottom, top))
        self.axes.set_title(title, loc="left", color=INK, parse_math=False)
        self.legend: dict[str, Any] = {}
        self._floors(level)
        self._obstacles(level, eye_height)
        for link in level.links:
            self.line(
                level.ground([link.start, link.end]), "link", color="#8a4fbf", marker="s", ms=4
            )

    def line(self, points: Floats, label: str, **style: Any) -> None:
        """Draw a line, or marks alone, through points, with an entry in the legend."""
        style = {"zorder": 6, **style}
        (self.legend[label],) = self.axes.plot(points[:, 0], points[:, 1], **style)

    def marks(self, points: Floats, label: str, **style: Any) -> None:
        """Mark points, if there are any."""
        if len(points):
            self.line(points, label, linestyle="none", **style)

    def signs(self, signs: Iterable[Area | Mark]) -> None:
        """Draw markers and the like: areas filled, and marks as diamonds with their facings."""
        groups: dict[tuple[str, str], list[Any]] = {}
        for sign in signs:
            groups.setdefault((sign.label, sign.colour), []).append(sign)
        stroke = 0.025 * (self.window[2] - self.window[0])
        for (label, colour), group in groups.items():
            if isinstance(group[0], Area):
                shapes = [each.shape for each in group]
                self.fill(shapes, label, facecolor=colour, edgecolor=colour[:7], zorder=4.5)
                continue
            places = np.array([each.at for each in group])
            self.marks(places, label, marker="D", ms=8, color=colour, mfc="none", mew=1.5)
            for _, _, at, facing in (each for each in group if each.facing is not None):
                self.axes.plot(*np.transpose([at, at + facing * stroke])[:2], c=colour, zorder=6)

    def finish(self) -> Figure:
        """Add the legend."""
        # A label may hold a user's name for something, in which a $ must not start a formula.
        labels = [label.replace("$", r"\$") for label in self.legend]
        self.figure.legend(
            self.legend.values(), labels, loc="outside lower center", ncols=5, frameon=False
        )
        # One pass of the layout can leave the title cut off, so drawing must be the second.
        cast("LayoutEngine", self.figure.get_layout_engine()).execute(self.figure)
        return self.figure

    def save(self, path: Path) -> None:
        """Write the picture, in the format that the file's suffix names."""
        self.finish()
        data, kind = io.BytesIO(), check_suffix(path)[1:]
        # With no date and a fixed salt, the same picture gives the same bytes.
        stamp = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind)
        with mpl.rc_context({"svg.hashsalt": "outwit", "svg.fonttype": "none"}):
            self.figure.savefig(data, format=kind, metadata=stamp)
        write_atomically(path, data.getvalue())

    def fill(self, shapes: Any, label: str | None, **style: Any) -> None:
        """Draw polygons, with an entry in the legend if they have a label."""
        rings = shapely.get_rings(shapely.orient_polygons(polygons_in(shapes)[0]))
        corners, ring = shapely.get_coordinates(rings, return_index=True)
        codes = np.where(np.diff(ring, prepend=-1) == 0, Outline.LINETO, Outline.MOVETO)
        # `add_patch` would walk every corner to widen limits that are already set.
        self.axes.add_artist(PathPatch(Outline(corners, codes), linewidth=0.7, **style))
        if label:
            self.legend[label] = Patch(**style)

    def _floors(self, level: Level) -> None:
        floors, planes = internals_of(level).geometry.surfaces
        shown = np.flatnonzero(shapely.intersects(floors, shapely.box(*self.window)))
        floors, planes = floors[shown], planes[shown]
        middles = shapely.get_coordinates(shapely.point_on_surface(floors))
        heights = height_on(planes, middles)
        if not level.floors:
            self._relief(floors, heights)
            return
        sloped = planes[:, :2].any(axis=1)
        raised = ~sloped & (heights > heights[~sloped].min(initial=np.inf) + level.step_height)
        for kind, chosen in zip(_FLOORS, (~sloped & ~raised, raised, sloped), strict=True):
            if chosen.any():
                self.fill(floors[chosen], None if kind == "ground" else kind, **_FLOORS[kind])
        if raised.sum() <= _MOST_FLOOR_LABELS:
            for (x, y), z in zip(middles[raised], heights[raised], strict=True):
                style: dict[str, Any] = {
                    "color": "#6d5a2b",
                    "fontsize": 9,
                    "zorder": 5,
                    "clip_on": True,
                }
                self.axes.text(x, y, f"   z = {z:g}", **style)

    def _relief(self, floors: Shapes, heights: Floats) -> None:
        """A mesh's floors, darker with height. Its walls are the gaps between them."""
        low, high = (heights.min(), heights.max()) if len(heights) else (0.0, 0.0)
        bands = ((heights - low) / max(high - low, 2.0) * (len(_RELIEF) - 1)).round().astype(int)
        self.axes.set_facecolor(_OBSTACLES["tall cover"]["facecolor"])
        self.legend["wall, steep or no floor"] = Patch(**_OBSTACLES["tall cover"])
        for band in np.unique(bands).tolist():
            z, style = heights[bands == band].mean().round(1) + 0.0, {"zorder": 1 + band / 10}
            self.fill(floors[bands == band], f"floor near z = {z:g}", color=_RELIEF[band], **style)

    def _obstacles(self, level: Level, eye_height: float) -> None:
        footprints = internals_of(level).geometry.layout.footprints
        groups: dict[str, list[Any]] = {kind: [] for kind in _OBSTACLES}
        for row in np.flatnonzero(shapely.intersects(footprints, shapely.box(*self.window))):
            if kind := kind_of(level.obstacles[row], eye_height):
                groups[kind].append(footprints[row])
        for kind, shapes in groups.items():
            if shapes:
                self.fill(shapes, kind, zorder=4, **_OBSTACLES[kind])


def check_suffix(path: Path) -> str:
    """The file's suffix, which must be that of a picture."""
    if (suffix := path.suffix.lower()) not in _SUFFIXES:
        raise InputError(f"{path}: a picture's name must end in {', '.join(_SUFFIXES)}")
    return suffix


def _window(level: Level, points: Floats) -> Box:
    """The points with some room around them, but no more of the void than they need."""
    low, high = points[:, :2].min(axis=0), points[:, :2].max(axis=0)
    span = max(float((high - low).max()), 10.0)
    room = np.maximum(0.08 * span, (0.7 * span - (high - low)) / 2)
    bounds = np.reshape(level.bounds, (2, 2))
    rim = 0.015 * span
    low = np.maximum(low - room, np.minimum(bounds[0], low) - rim)
    high = np.minimum(high + room, np.maximum(bounds[1], high) + rim)
    return (float(low[0]), float(low[1]), float(high[0]), float(high[1]))
