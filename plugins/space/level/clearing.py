"""Taking an area out of obstacles."""

from __future__ import annotations

import itertools
from typing import Any

import attrs
import numpy as np
import shapely

from outwit.plugins.space.geometry.parts import Door, Obstacle
from outwit.plugins.space.geometry.shapes import Shapes, polygons_in
from outwit.plugins.space.geometry.tolerances import FLUSH, WELD


def remains(
    obstacles: tuple[Obstacle, ...], footprints: Shapes, area: Any
) -> dict[int, list[Obstacle]]:
    """By its row, what is left of each obstacle that an area overlaps.

    A door stays in one piece. Any other is cut along the area's box as well, so that a wall which
    is dug tile by tile stays a few rectangles, and never becomes one shape with many holes.
    """
    inner = shapely.buffer(area, -FLUSH, join_style="mitre")
    shapely.prepare(inner)
    left = {}
    for row in np.flatnonzero(shapely.intersects(inner, footprints)).tolist():
        obstacle, rest = obstacles[row], shapely.difference(footprints[row], area)
        if not isinstance(obstacle, Door):
            rest = shapely.intersection(rest, _panes(footprints[row].bounds, area.bounds))
        parts = polygons_in(rest)[0]
        shapes = list(parts[shapely.area(parts) > WELD * shapely.length(parts)])
        if isinstance(obstacle, Door) and len(shapes) > 1:
            shapes = [shapely.MultiPolygon(shapes)]
        left[row] = [attrs.evolve(obstacle, shape=shape) for shape in shapes]
    return left


def _panes(outer: tuple[float, ...], inner: tuple[float, ...]) -> Shapes:
    """Boxes that cover `outer`: above and below `inner`, left and right of it, and itself."""
    xs = [min(outer[0], inner[0]), inner[0], inner[2], max(outer[2], inner[2])]
    ys = [min(outer[1], inner[1]), inner[1], inner[3], max(outer[3], inner[3])]
    boxes = [(xs[0], ys[0], xs[3], ys[1]), (xs[0], ys[2], xs[3], ys[3])]
    boxes += [(x0, ys[1], x1, ys[2]) for x0, x1 in itertools.pairwise(xs)]
    panes: Shapes = shapely.box(*np.array([b for b in boxes if b[0] < b[2] and b[1] < b[3]]).T)
    return panes
