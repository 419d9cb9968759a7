"""Uneven sheets as polygons that each lie in one plane, for drawing. x and y are in columns."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely

from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.geometry.shapes import polygons_in
from outwit.plugins.space.kernels import kernel
from outwit.plugins.space.navigation.baking.relief import Raster

Facet = tuple[Any, tuple[float, float, float]]
"""A polygon, and its plane."""

# How far a plane may stray from the heights, in metres.
_FIT = 0.12
_ROUGH_FIT = 0.25
_SMALLEST_BOX = 4


def facets_of(shape: Any, raster: Raster) -> Iterator[Facet]:
    """A layer's area in planar parts, given its heights, which are NaN where it has none."""
    corner, heights = raster
    return _planar_parts(shape, heights, corner, (0, 0, *heights.shape[::-1]), None)


def _planar_parts(
    shape: Any, heights: Floats, corner: tuple[int, int], box: tuple[int, ...], plane: Any
) -> Iterator[Facet]:
    """Halve a shape until planes fit it. `box` is within `heights`, which is at `corner`."""
    left, bottom, right, top = box
    # One column more all round, since an outline may stray that far from its places.
    *fit, misfit = _fit(heights, max(left - 1, 0), max(bottom - 1, 0), right + 1, top + 1)
    if misfit >= 0:
        plane = (fit[0], fit[1], fit[2] - fit[0] * corner[0] - fit[1] * corner[1])
    if misfit <= _FIT or max(right - left, top - bottom) <= _SMALLEST_BOX:
        for part in (part for part in polygons_in(shape)[0] if part.area > 1e-6):
            is_near = 0 <= misfit <= _ROUGH_FIT
            yield part, plane if is_near else _flat_under(part, heights, corner) or plane
        return
    axis = int(top - bottom > right - left)
    cut = (box[axis] + box[axis + 2]) // 2
    for side in (2, 0):
        half, knife = list(box), [-1e9, -1e9, 1e9, 1e9]
        half[axis + side], knife[axis + side] = cut, cut + corner[axis]
        part = shapely.intersection(shape, shapely.box(*np.clip(knife, -2.0, 1e6)))
        if part.area > 1e-6:
            part = (
                part
                if part.geom_type != "GeometryCollection"
                else shapely.multipolygons(polygons_in(part)[0])
            )
            yield from _planar_parts(part, heights, corner, tuple(half), plane)


def _flat_under(
    part: Any, heights: Floats, corner: tuple[int, int]
) -> tuple[float, float, float] | None:
    """A level plane through the place nearest a small part, whose box holds another storey too."""
    middle = np.subtract(part.point_on_surface().coords[0], corner)
    left, bottom = np.maximum(middle.astype(int) - 3, 0)
    rows, columns = np.nonzero(~np.isnan(near := heights[bottom : bottom + 7, left : left + 7]))
    gaps = np.hypot(columns + left + 0.5 - middle[0], rows + bottom + 0.5 - middle[1])
    return (0.0, 0.0, float(near[rows, columns][gaps.argmin()])) if len(rows) else None


@kernel
def _fit(
    heights: Floats, left: int, bottom: int, right: int, top: int
) -> tuple[float, float, float, float]:
    """The plane of least squares through the heights in a box, and its worst error; -1 for none."""
    rows, columns = range(bottom, min(top, len(heights))), range(left, min(right, heights.shape[1]))
    n = sx = sy = sz = xx = xy = yy = xz = yz = 0.0
    for row in rows:
        for column in columns:
            x, y, z = float(column - left), float(row - bottom), heights[row, column]
            if z == z:
                n, sx, sy, sz = n + 1, sx + x, sy + y, sz + z
                xx, xy, yy, xz, yz = xx + x * x, xy + x * y, yy + y * y, xz + x * z, yz + y * z
    if not n:
        return 0.0, 0.0, 0.0, -1.0
    # A little is added to each spread, so that a single row of places has no slope across it.
    xx, yy, xy = xx - sx * sx / n + 1e-3, yy - sy * sy / n + 1e-3, xy - sx * sy / n
    xz, yz, scale = xz - sx * sz / n, yz - sy * sz / n, 1 / (xx * yy - xy * xy)
    a, b = round((xz * yy - yz * xy) * scale, 9), round((yz * xx - xz * xy) * scale, 9)
    c, worst = (sz - a * sx - b * sy) / n, 0.0
    for row in rows:
        for column in columns:
            error = abs(a * (column - left) + b * (row - bottom) + c - heights[row, column])
            worst = error if error > worst else worst
    return a, b, c - a * (left + 0.5) - b * (bottom + 0.5), worst
