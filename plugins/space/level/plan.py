"""What plots, maps and notebooks show of obstacles and markers, seen from above."""

from __future__ import annotations

import html
import unicodedata
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import shapely

from outwit.plugins.space.geometry.layout import height_on
from outwit.plugins.space.geometry.parts import Door, Obstacle
from outwit.plugins.space.geometry.points import Floats, unit
from outwit.plugins.space.geometry.shapes import Box, polygons_in
from outwit.plugins.space.geometry.tolerances import FLUSH
from outwit.plugins.space.level import markers

if TYPE_CHECKING:
    from outwit.plugins.space.level.geometry import LevelGeometry

COLOURS = {
    "floor": "#fcfbf8",
    "tall cover": "#3d4754",
    "low cover": "#b3bcc7",
    "overhead": "#5d687533",
    "blocks sight only": "#9ccb8f",
    "blocks movement only": "#9fd0ee",
    "shut door": "#b0713a",
    "open door": "#b0713a44",
    "hazard": "#f08a2466",
    "smoke": "#8d96a366",
    "foliage": "#9ccb8f88",
    "cover node": "#00838f",
    "light": "#d9a400",
    "objective": "#8a4fbf",
    "link": "#8a4fbf",
}
_PALETTE = ("#0072b2", "#cc79a7", "#009e73", "#d55e00", "#7a5195", "#8c8c3a")
_ZONE_TYPES = ("defensive", "overwatch", "ambush", "flank_route")
# How far a thing's base may be under a floor that it stands on, in metres.
_SUNK = 0.5
_SVG_WIDTH, _LEGEND_WIDTH, _LEGEND_ROW = 520, 190, 18


class Area(NamedTuple):
    """A shapely shape to fill, and the lowest and the highest feet that it matters to."""

    label: str
    colour: str
    shape: Any
    lowest: float = 0.0
    highest: float = 0.0


class Mark(NamedTuple):
    """A small sign at an (x, y, z), with a stroke along any `facing`."""

    label: str
    colour: str
    at: Floats
    facing: Floats | None = None


def kinds_of(geometry: LevelGeometry, headroom: float, eye_height: float) -> list[str | None]:
    """What a legend calls each obstacle; None if it blocks neither sight nor movement."""
    floors = _floor_heights(geometry).tolist()
    return [
        kind_of(each, floor + headroom, floor + eye_height)
        for each, floor in zip(geometry.obstacles, floors, strict=True)
    ]


def area_of(obstacle: Obstacle, kind: str, footprint: Any, headroom: float) -> Area:
    """What to draw for an obstacle of some kind."""
    highest = max(obstacle.base, obstacle.base + obstacle.height - headroom)
    return Area(kind, COLOURS[kind], footprint, obstacle.base, highest)


def kind_of(obstacle: Obstacle, head_z: float, eye_z: float) -> str | None:
    """One obstacle's kind, to a body whose head and eyes are at these heights."""
    if isinstance(obstacle, Door):
        return "open door" if obstacle.is_open else "shut door"
    if "movement" not in obstacle.blocks and "sight" not in obstacle.blocks:
        return None
    if obstacle.base >= head_z - FLUSH:
        return "overhead"
    if "movement" not in obstacle.blocks:
        return "blocks sight only"
    if "sight" not in obstacle.blocks:
        return "blocks movement only"
    return "tall cover" if obstacle.base + obstacle.height >= eye_z - FLUSH else "low cover"


def _floor_heights(geometry: LevelGeometry) -> Floats:
    """The z of the floor that each obstacle stands on, or else hangs over or is sunk in.

    An obstacle that is beside every floor is taken to stand on its own base.
    """
    layout = geometry.layout
    if not geometry.obstacles:
        return np.empty(0)
    floors, planes = geometry.surfaces
    under, rows = geometry.obstacle_tree.query(floors, "intersects")
    middles = shapely.get_coordinates(shapely.centroid(layout.footprints[rows]))
    z = height_on(planes[under], middles)
    # A floor on top of a thing, as on a flat roof, is not the one that it stands on.
    is_below = (z <= layout.bases[rows] + _SUNK) & (z < layout.tops[rows] - FLUSH)
    below, above = np.full(len(layout.bases), -np.inf), np.full(len(layout.bases), np.inf)
    np.maximum.at(below, rows[is_below], z[is_below])
    np.minimum.at(above, rows, z)
    return np.where(below > -np.inf, below, np.where(above < np.inf, above, layout.bases))


def legible(name: str, length: int = 60) -> str:
    """A user's name as a picture can hold it: on one line, short, and with no control character."""
    shown = "".join(
        each if each.isprintable() or unicodedata.category(each) == "Zs" else "?"
        for each in name[:length]
    )
    return shown + "…" * (len(name) > length)


def colour_for(name: str) -> str:
    """A colour that a name has in every picture. No two built-in types of zone share one."""
    row = _ZONE_TYPES.index(name) if name in _ZONE_TYPES else zlib.crc32(ascii(name).encode())
    return _PALETTE[row % len(_PALETTE)]


def signs_for(
    things: Iterable[markers.Marker], ground: Callable[[Any], Floats]
) -> Iterator[Area | Mark]:
    """What to draw for each marker that stays in place. `ground` gives points their z."""
    for each in things:
        if isinstance(each, markers.Zone):
            inside = shapely.get_coordinates(each.shape.representative_point())
            z = ground(inside)[0, 2] if each.base is None else each.base
            yield Area(f"{each.type} zone", colour_for(each.type) + "44", each.shape, z, z)
        elif isinstance(each, markers.NavigationArea):
            colour = colour_for(each.name) + "33"
            yield Area(f"{each.name} area", colour, each.shape, each.base, each.base)
        elif isinstance(each, markers.Foliage):
            yield Area("foliage", COLOURS["foliage"], each.shape, each.base, each.base)
        elif isinstance(each, markers.Located):
            yield from _signs_at(each, ground([each.position])[0])


def _signs_at(marker: markers.Located, at: Floats) -> Iterator[Area | Mark]:
    if isinstance(marker, markers.Hazard | markers.Smoke):
        label = "hazard" if isinstance(marker, markers.Hazard) else "smoke"
        disc = shapely.Point(at[:2]).buffer(marker.radius)
        yield Area(label, COLOURS[label], disc, at[2] - marker.radius, at[2] + marker.radius)
    elif isinstance(marker, markers.CoverNode):
        facing = unit(np.array([(*marker.direction[:2], 0.0)]))[0] if marker.direction else None
        yield Mark("cover node", COLOURS["cover node"], at, facing)
    elif isinstance(marker, markers.Landmark):
        yield Mark(marker.tag, colour_for(marker.tag), at)
    elif isinstance(marker, markers.Light | markers.Objective):
        label = "light" if isinstance(marker, markers.Light) else "objective"
        yield Mark(label, COLOURS[label], at)


def outlines_of(shapes: Any) -> list[Floats]:
    """The corners of each ring of some shapes. Holes wind the other way."""
    rings = shapely.get_rings(shapely.orient_polygons(polygons_in(shapes)[0]))
    return [shapely.get_coordinates(ring)[:-1] for ring in rings]


def as_svg(signs: Iterable[Area | Mark], bounds: Box, y_down: bool) -> str:
    """A picture of the signs, each over those before it, with a legend."""
    left, bottom, right, top = bounds
    scale = _SVG_WIDTH / max(right - left, top - bottom, 1e-9)
    width, height = (right - left) * scale, (top - bottom) * scale
    flip = np.array([1.0, 1.0 if y_down else -1.0])

    def placed(points: Floats) -> str:
        pixels = (np.atleast_2d(points)[:, :2] - (left, bottom if y_down else top)) * flip * scale
        return "L".join(f"{x:.1f} {y:.1f}" for x, y in pixels)

    paths: dict[tuple[str, str, bool], list[str]] = {}
    for sign in signs:
        steps = paths.setdefault((sign.label, sign.colour, isinstance(sign, Mark)), [])
        if isinstance(sign, Area):
            steps += [f"M{placed(ring)}Z" for ring in outlines_of(sign.shape)]
            continue
        steps.append(f"M{placed(sign.at)}m-3 0l3 3l3 -3l-3 -3z")
        if sign.facing is not None:
            steps.append(f"M{placed(np.array([sign.at, sign.at + sign.facing * 12 / scale]))}")
    drawn, legend = [f'<rect width="{width:.1f}" height="{height:.1f}" fill="#8b949f"/>'], []
    for row, ((label, colour, is_mark), steps) in enumerate(paths.items()):
        stroke = f' stroke="{colour}" stroke-width="1.5"' if is_mark else ""
        drawn.append(f'<path d="{"".join(steps)}" fill="{colour}"{stroke}/>')
        x, y = width + 10, row * _LEGEND_ROW + 4
        text = html.escape(legible(label))
        legend.append(
            f'<rect x="{x:.0f}" y="{y}" width="11" height="11" fill="{colour}" stroke="#5d6875"/>'
            f'<text x="{x + 17:.0f}" y="{y + 10}">{text}</text>'
        )
    size = f"{right - left:,.0f} x {top - bottom:,.0f} m"
    legend.append(f'<text x="{width + 10:.0f}" y="{len(paths) * _LEGEND_ROW + 14}">{size}</text>')
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width + _LEGEND_WIDTH:.0f}" '
        f'height="{max(height, (len(paths) + 1) * _LEGEND_ROW):.0f}" font-size="12" '
        'font-family="sans-serif" style="background:#fff">'
        f'<svg width="{width:.1f}" height="{height:.1f}">{"".join(drawn)}</svg>'
        f"{''.join(legend)}</svg>"
    )
