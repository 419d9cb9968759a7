"""Uneven sheets as polygons that each lie in one plane, for drawing. x and y are in columns."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely

from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.geometry.shapes import polygonal, polygons_in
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
    # Each round halves all that no plane fits, in one batch. A box is within `heights`.
    shapes, boxes = np.array([shape]), np.array([(0, 0, *heights.shape[::-1])])
    planes: list[Any] = [None]
    while len(shapes):
        misfits = np.empty(len(shapes))
        for row, (left, bottom, right, top) in enumerate(boxes.tolist()):
            # One column more all round, since an outline may stray that far from its places.
            a, b, c, misfits[row] = _fit(
                heights, max(left - 1, 0), max(bottom - 1, 0), right + 1, top + 1
            )
            if misfits[row] >= 0:
                planes[row] = (a, b, c - a * corner[0] - b * corner[1])
        is_done = (misfits <= _FIT) | ((boxes[:, 2:] - boxes[:, :2]).max(axis=1) <= _SMALLEST_BOX)
        parts, owners = polygons_in(shapes[is_done])
        owners = np.flatnonzero(is_done)[owners]
        is_kept = shapely.area(parts) > 1e-6
        for part, row in zip(parts[is_kept], owners[is_kept].tolist(), strict=True):
            is_near = 0 <= misfits[row] <= _ROUGH_FIT
            yield part, (None if is_near else _flat_under(part, heights, corner)) or planes[row]
        rows = np.flatnonzero(~is_done).repeat(2)
        shapes, boxes = _halves(shapes[rows], boxes[rows], corner)
        is_kept = shapely.area(shapes) > 1e-6
        shapes, boxes, planes = shapes[is_kept], boxes[is_kept], [planes[k] for k in rows[is_kept]]


def _halves(shapes: Any, boxes: Any, corner: tuple[int, int]) -> tuple[Any, Any]:
    """Each shape and box is given twice. Keep its lower half first, and then its upper half."""
    rows, sizes = np.arange(len(boxes)), boxes[:, 2:] - boxes[:, :2]
    axes = (sizes[:, 1] > sizes[:, 0]).astype(int)
    cuts, sides = boxes[rows, axes] + sizes[rows, axes] // 2, axes + 2 * (1 - rows % 2)
    knives = np.tile((-2.0, -2.0, 1e6, 1e6), (len(boxes), 1))
    boxes[rows, sides], knives[rows, sides] = cuts, cuts + np.take(corner, axes)
    halves = shapely.intersection(shapes, shapely.box(*knives.T))
    for row in np.flatnonzero(
        shapely.get_type_id(halves) == shapely.GeometryType.GEOMETRYCOLLECTION
    ):
        halves[row] = polygonal(halves[row])
    return halves, boxes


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
