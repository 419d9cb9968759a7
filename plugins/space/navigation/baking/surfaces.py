"""What can be stood on within one tile, and the walls and ledges that bound it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import attrs
import numpy as np
import shapely

from outwit.plugins.space.geometry import boxes
from outwit.plugins.space.geometry.layout import Layout, height_on
from outwit.plugins.space.geometry.points import Bools, Floats
from outwit.plugins.space.geometry.shapes import (
    Box,
    Rows,
    Shapes,
    as_shapes,
    clipped,
    edges_of,
    polygonal,
    union_of,
)
from outwit.plugins.space.geometry.tolerances import FLUSH, WELD
from outwit.plugins.space.navigation.baking.seams import between, joints
from outwit.plugins.space.navigation.baking.slivers import simplified, thick_parts, without_slivers

SMALL_SHAPE = 32
"""A shape of this many corners or fewer is not worth cutting down to a tile."""
# Metres by which the nearest storey is further off than the highest step.
_LEEWAY = 0.005
# A plane that rises by less than this in a metre counts as level.
_LEVEL = 1e-3


@attrs.frozen(cache_hash=True)
class Body:
    """What a mesh is baked for.

    Attributes:
        is_shared: Whether it stands in for slightly thinner bodies. Its corners are then rounded
            more finely, so that they reach no farther than those bodies' own would.
    """

    radius: float
    step_height: float
    height: float
    is_shared: bool = False

    @property
    def headroom(self) -> float:
        """The least gap between floors that it walks in. It steps onto a floor that is so low."""
        return max(self.height, self.step_height + 2 * _LEEWAY)

    @property
    def storey(self) -> float:
        """A wall this near in height is on the body's own storey."""
        return max(self.height / 2, self.step_height + _LEEWAY)


class Parts(NamedTuple):
    """Some of a layout's floors or obstacles: their rows, their shapes, and (n, 4) bounds."""

    rows: Rows
    shapes: Shapes
    bounds: Floats

    @classmethod
    def of(cls, shapes: Shapes, rows: Rows) -> Parts:
        """These rows of some shapes."""
        return cls(rows, shapes[rows], shapely.bounds(shapes[rows]))

    def near(self, box: Box) -> Parts:
        """Those that reach into the box, the large ones cut down to it."""
        left, bottom, right, top = self.bounds.T
        meets = (left <= box[2]) & (bottom <= box[3]) & (right >= box[0]) & (top >= box[1])
        sticks_out = (left < box[0]) | (bottom < box[1]) | (right > box[2]) | (top > box[3])
        near, outer = self._where(meets), np.flatnonzero(sticks_out[meets])
        if not len(large := outer[shapely.get_num_coordinates(near.shapes[outer]) > SMALL_SHAPE]):
            return near
        for row in large:
            near.shapes[row] = polygonal(near.shapes[row] & shapely.box(*box))
        near.bounds[large] = shapely.bounds(near.shapes[large])
        return near._where(~shapely.is_empty(near.shapes))

    def _where(self, kept: Bools) -> Parts:
        return Parts(self.rows[kept], self.shapes[kept], self.bounds.compress(kept, axis=0))


class Nearby(NamedTuple):
    """The floors, and the solids and doors, near some place."""

    floors: Parts
    obstacles: Parts

    def near(self, box: Box) -> Nearby:
        """Those that reach into the box."""
        return Nearby(self.floors.near(box), self.obstacles.near(box))


Surfaces = Mapping[int, Any]
"""By its floor, the area that can be stood on."""


def surfaces_in(box: Box, nearby: Nearby, layout: Layout, body: Body) -> Surfaces:
    """For each floor, the part within the box that has nothing too close above it."""
    outlines = as_shapes(
        list(map(polygonal, shapely.intersection(nearby.floors.shapes, shapely.box(*box))))
    )
    is_within = ~shapely.is_empty(outlines)
    floors, outlines = nearby.floors.rows[is_within], outlines[is_within]
    planes = layout.planes[floors]
    neighbours = _neighbours(outlines, planes, body.headroom)
    is_solid, surfaces = layout.solid[nearby.obstacles.rows], {}
    solids = nearby.obstacles.rows[is_solid], nearby.obstacles.shapes[is_solid]
    for row, outline in enumerate(outlines):
        cutters = list(in_the_way(planes[row], box, solids, layout, body).values())
        for other in neighbours[row]:
            above = planes[other] - planes[row]
            band = _band(above, 0.0, body.headroom - _headroom_slack(above), box)
            if band is not None and not outline.touches(outlines[other]):
                cutters.append(thick_parts(outlines[other] & band))
        surface = polygonal(outline - union_of(cutters)) if cutters else outline
        # On a lone floor, a body with any width keeps out of slivers.
        surface = without_slivers(surface) if len(neighbours[row]) else simplified(surface)
        if not surface.is_empty:
            surfaces[int(floors[row])] = surface
    return surfaces


def walls_of(surfaces: Surfaces, layout: Layout, step: float) -> Floats:
    """The (n, 2, 3) edges of the surfaces, less the stretches that lead on to another surface."""
    parts = []
    for floor, surface in surfaces.items():
        flat = edges_of(surface)
        parts.append(np.dstack((flat, height_on(layout.planes[floor], flat))))
    edges = np.concatenate(parts)
    if len(surfaces) == 1:
        return edges
    # A joint of no length at each end of every edge makes each wall a gap between two joints.
    rows, start, end = joints(edges, step, np.arange(len(parts)).repeat([len(p) for p in parts]))
    every = np.arange(len(edges))
    rims = np.repeat((0.0, 1.0), len(edges))
    rows = np.concatenate((every, every, rows))
    start, end = np.concatenate((rims, start)), np.concatenate((rims, end))
    order = np.lexsort((end, start, rows))
    rows, start, end = rows[order], start[order], end[order]
    # Joints with several floors may overlap, so a gap starts at the farthest end so far.
    by_end = np.lexsort((end, rows))
    end = end[by_end][np.maximum.accumulate(np.argsort(by_end))]
    lengths = np.hypot(*(edges[:, 1, :2] - edges[:, 0, :2]).T)
    gaps = (rows[:-1] == rows[1:]) & ((start[1:] - end[:-1]) * lengths[rows[1:]] > WELD)
    return between(edges[rows[1:][gaps]], end[:-1][gaps], start[1:][gaps])


def _neighbours(outlines: Shapes, planes: Floats, headroom: float) -> list[Rows]:
    """For each floor, the others that may lie beside it or within a headroom of it."""
    if len(outlines) < 2:
        return [np.empty(0, np.intp)]
    around = boxes.around_floors(outlines, planes)
    met = boxes.met_by_each(boxes.grown(around, WELD, headroom), around)
    return [others[others != row] for row, others in enumerate(met)]


def in_the_way(
    plane: Floats, box: Box, obstacles: tuple[Rows, Shapes], layout: Layout, body: Body
) -> dict[int, Any]:
    """By its row, the part of each obstacle's footprint where it stops a body on this plane."""
    rows, footprints = obstacles
    lowest, highest = (
        layout.bases[rows] - body.height + _headroom_slack(plane),
        layout.tops[rows] - FLUSH,
    )
    heights = height_on(plane, np.array(_corners(box)))
    wholly = (lowest < heights.min()) & (heights.max() < highest)
    partly = (lowest < heights.max()) & (heights.min() < highest) & ~wholly
    cutters = dict(zip(rows[wholly].tolist(), footprints[wholly], strict=True))
    for index in np.flatnonzero(partly):
        if (band := _band(plane, lowest[index], highest[index], box)) is not None:
            cutters[int(rows[index])] = thick_parts(footprints[index] & band)
    return cutters


def _headroom_slack(plane: Floats) -> float:
    """By how much a body on a plane may be too tall for a ceiling.

    On a slope any slack would leave a sliver, beside whatever is flush with the ceiling's edge.
    """
    return FLUSH if abs(plane[0]) + abs(plane[1]) < _LEVEL else 0.0


def _band(plane: Floats, low: float, high: float, box: Box) -> Any:
    """Where, in and just around the box, a plane's z is between two values. None if nowhere."""
    a, b, c = plane.tolist()
    left, bottom, right, top = box
    around = _corners((left - 1, bottom - 1, right + 1, top + 1))
    corners = clipped(around, [(a, b, high - c), (-a, -b, c - low)])
    band = shapely.MultiPoint(corners).convex_hull
    return band if isinstance(band, shapely.Polygon) else None


def _corners(box: Box) -> list[tuple[float, float]]:
    left, bottom, right, top = box
    return [(left, bottom), (right, bottom), (right, top), (left, top)]
