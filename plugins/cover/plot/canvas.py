"""A top-down drawing of part of a level, with a legend."""

from __future__ import annotations

import io
import warnings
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
from outwit.plugins.space.level.plan import Area, Mark, kinds_of, legible

TEXT_COLOUR = "#1d2733"
WHEREABOUTS_COLOUR = "#8a2be2"
_BACKGROUND = "#dfe3e8"
_SUFFIXES = (".png", ".svg", ".pdf")
_MAX_FLOOR_LABELS = 8
# In characters.
_LONGEST_TITLE, _LONGEST_LABEL, _LEGEND_WIDTH = 100, 40, 125
_FLOOR_STYLES = {
    "ground": {"facecolor": "#fcfbf8", "edgecolor": "#9aa3ad", "zorder": 1},
    "upper floor": {"facecolor": "#c9b78a55", "edgecolor": "#8a733a", "zorder": 3},
    "ramp": {"facecolor": "#c9b78a33", "edgecolor": "#b5a273", "hatch": "///", "zorder": 3},
}
_HEIGHT_COLOURS = ("#fcfbf8", "#efe7d2", "#e0d2ad", "#cdb984", "#b69d5f", "#9a7f42")
_OBSTACLE_STYLES: dict[str, dict[str, Any]] = {
    "tall cover": {"facecolor": "#3d4754", "edgecolor": "#3d4754"},
    "low cover": {"facecolor": "#b3bcc7", "edgecolor": "#5d6875"},
    "overhead": {"facecolor": "#5d687522", "edgecolor": "#5d6875", "linestyle": ":"},
    "blocks sight only": {"facecolor": "#9ccb8f", "edgecolor": "#5c944d"},
    "blocks movement only": {"facecolor": "#9fd0ee", "edgecolor": "#4b97c6"},
    "shut door": {"facecolor": "#b0713a", "edgecolor": "#7a4a1f"},
    "open door": {"facecolor": "none", "edgecolor": "#b0713a", "linestyle": "--"},
}


class Canvas:
    """A figure of part of a level, which callers draw on and then save."""

    def __init__(self, level: Level, points: Floats, title: str, eye_height: float = 1.7) -> None:
        """Draw enough of the level to include these points."""
        self.window = left, bottom, right, top = _view_box(level, points)
        plot_height = float(np.clip(9 * (top - bottom) / (right - left), 3, 9))
        self.figure = Figure(figsize=(10.5, plot_height + 1.9), dpi=120, layout="compressed")
        self.axes = self.figure.add_subplot(aspect="equal", facecolor=_BACKGROUND)
        self.axes.set(xlim=(left, right), xlabel="x (m)", ylabel="y (m)")
        self.axes.set_ylim((top, bottom) if level.frame.y_down else (bottom, top))
        self.axes.set_title(
            legible(title, _LONGEST_TITLE), loc="left", color=TEXT_COLOUR, parse_math=False
        )
        self.legend: dict[str, Any] = {}
        self._draw_floors(level)
        self._draw_obstacles(level, eye_height)
        for link in level.links:
            self.line(
                level.ground([link.start, link.end]), "link", color="#8a4fbf", marker="s", ms=4
            )

    def line(self, points: Floats, label: str, **style: Any) -> None:
        """Draw a line through the points, and add it to the legend."""
        style = {"zorder": 6, **style}
        (self.legend[label],) = self.axes.plot(points[:, 0], points[:, 1], **style)

    def marks(self, points: Floats, label: str, **style: Any) -> None:
        """Draw a marker at each point, and add it to the legend if there are any points."""
        if len(points):
            self.line(points, label, linestyle="none", **style)

    def symbols(self, symbols: Iterable[Area | Mark]) -> None:
        """Draw each area as a filled shape, and each mark as a diamond with its facing."""
        groups: dict[tuple[str, str], list[Any]] = {}
        for symbol in symbols:
            groups.setdefault((symbol.label, symbol.colour), []).append(symbol)
        facing_length = 0.025 * (self.window[2] - self.window[0])
        for (label, colour), group in groups.items():
            if isinstance(group[0], Area):
                shapes = [each.shape for each in group]
                self.fill(shapes, label, facecolor=colour, edgecolor=colour[:7], zorder=4.5)
                continue
            places = np.array([each.at for each in group])
            self.marks(places, label, marker="D", ms=8, color=colour, mfc="none", mew=1.5)
            for _, _, at, facing in (each for each in group if each.facing is not None):
                tick = np.transpose([at, at + facing * facing_length])
                self.axes.plot(*tick[:2], c=colour, zorder=6)

    def finish(self) -> Figure:
        """Add the legend, and lay out the figure."""
        labels = [legible(label, _LONGEST_LABEL) for label in self.legend]
        columns = min(5, _LEGEND_WIDTH // (max(map(len, labels), default=0) + 2))
        legend = self.figure.legend(
            self.legend.values(), labels, loc="outside lower center", ncols=columns, frameon=False
        )
        for text in legend.get_texts():  # A $ in a user's name must not start a formula.
            text.set_parse_math(False)
        # One layout pass can leave the title cut off. This is the first; drawing runs a second.
        cast("LayoutEngine", self.figure.get_layout_engine()).execute(self.figure)
        return self.figure

    def save(self, path: Path) -> None:
        """Write the picture, in the format that the file's suffix names."""
        data, kind = io.BytesIO(), check_suffix(path)[1:]
        # With no date and a fixed salt, the same picture gives the same bytes.
        no_date = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind)
        settings = mpl.rc_context({"svg.hashsalt": "outwit", "svg.fonttype": "none"})
        with settings, warnings.catch_warnings():
            if kind == "svg":  # Its text is drawn in the viewer's fonts.
                warnings.filterwarnings("ignore", "Glyph .* missing from")
            self.finish().savefig(data, format=kind, metadata=no_date)
        write_atomically(path, data.getvalue())

    def fill(self, shapes: Any, label: str | None, **style: Any) -> None:
        """Draw polygons, with an entry in the legend if they have a label."""
        rings = shapely.get_rings(shapely.orient_polygons(polygons_in(shapes)[0]))
        corners, ring = shapely.get_coordinates(rings, return_index=True)
        codes = np.where(np.diff(ring, prepend=-1) == 0, Outline.LINETO, Outline.MOVETO)
        # `add_patch` would visit every vertex to update the axis limits, which are already set.
        self.axes.add_artist(PathPatch(Outline(corners, codes), linewidth=0.7, **style))
        if label:
            self.legend[label] = Patch(**style)

    def _draw_floors(self, level: Level) -> None:
        floors, planes = internals_of(level).geometry.surfaces
        shown = np.flatnonzero(shapely.intersects(floors, shapely.box(*self.window)))
        floors, planes = floors[shown], planes[shown]
        centres = shapely.get_coordinates(shapely.point_on_surface(floors))
        heights = height_on(planes, centres)
        if not level.floors:
            self._draw_mesh_floors(floors, heights)
            return
        sloped = planes[:, :2].any(axis=1)
        raised = ~sloped & (heights > heights[~sloped].min(initial=np.inf) + level.step_height)
        for kind, chosen in zip(_FLOOR_STYLES, (~sloped & ~raised, raised, sloped), strict=True):
            if chosen.any():
                self.fill(floors[chosen], None if kind == "ground" else kind, **_FLOOR_STYLES[kind])
        if raised.sum() <= _MAX_FLOOR_LABELS:
            for (x, y), z in zip(centres[raised], heights[raised], strict=True):
                style: dict[str, Any] = {
                    "color": "#6d5a2b",
                    "fontsize": 9,
                    "zorder": 5,
                    "clip_on": True,
                }
                self.axes.text(x, y, f"   z = {z:g}", **style)

    def _draw_mesh_floors(self, floors: Shapes, heights: Floats) -> None:
        """Draw a mesh's floors, the higher the darker. The gaps between them are its walls."""
        low, high = (heights.min(), heights.max()) if len(heights) else (0.0, 0.0)
        shares = (heights - low) / max(high - low, 2.0)
        bands = (shares * (len(_HEIGHT_COLOURS) - 1)).round().astype(int)
        self.axes.set_facecolor(_OBSTACLE_STYLES["tall cover"]["facecolor"])
        self.legend["wall, steep or no floor"] = Patch(**_OBSTACLE_STYLES["tall cover"])
        for band in np.unique(bands).tolist():
            z = heights[bands == band].mean().round(1) + 0.0
            style = {"color": _HEIGHT_COLOURS[band], "zorder": 1 + band / 10}
            self.fill(floors[bands == band], f"floor near z = {z:g}", **style)

    def _draw_obstacles(self, level: Level, eye_height: float) -> None:
        geometry = internals_of(level).geometry
        footprints, kinds = (
            geometry.layout.footprints,
            kinds_of(geometry, level.headroom, eye_height),
        )
        groups: dict[str, list[Any]] = {kind: [] for kind in _OBSTACLE_STYLES}
        for row in np.flatnonzero(shapely.intersects(footprints, shapely.box(*self.window))):
            if kind := kinds[row]:
                groups[kind].append(footprints[row])
        for kind, shapes in groups.items():
            if shapes:
                self.fill(shapes, kind, zorder=4, **_OBSTACLE_STYLES[kind])


def check_suffix(path: Path) -> str:
    """The file's suffix. Any suffix but that of a picture format is refused."""
    if (suffix := path.suffix.lower()) not in _SUFFIXES:
        raise InputError(f"{path}: a picture's name must end in {', '.join(_SUFFIXES)}")
    return suffix


def _view_box(level: Level, points: Floats) -> Box:
    """A box around the points with a margin, reaching little beyond the level."""
    low, high = points[:, :2].min(axis=0), points[:, :2].max(axis=0)
    span = max(float((high - low).max()), 10.0)
    margin = np.maximum(0.08 * span, (0.7 * span - (high - low)) / 2)
    bounds = np.reshape(level.bounds, (2, 2))
    border = 0.015 * span
    low = np.maximum(low - margin, np.minimum(bounds[0], low) - border)
    high = np.minimum(high + margin, np.maximum(bounds[1], high) + border)
    return (float(low[0]), float(low[1]), float(high[0]), float(high[1]))
