"""How far uneven floors rise above their planes, kept apart from the cells that are searched.

One cell may therefore span a hill, as in Recast (Mononen). The heights are samples on a square
grid. They are stored in blocks, and all blocks that are level with their plane are one block, so a
long ramp or a ring of wall costs no more than its own area.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from outwit.plugins.space.geometry.layout import height_on
from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.geometry.shapes import Rows
from outwit.plugins.space.kernels import brief, inlined

# The samples from one side of a block to the other. Neighbouring blocks share a side.
_BLOCK = 16
# Columns of `boxes`: the first sample, the size in blocks, and the first row in `blocks`.
_LEFT, _BOTTOM, _WIDTH, _DEPTH, _FIRST = range(5)

Raster = tuple[tuple[int, int], Floats]
"""The column and row of a floor's first sample, and its heights by row and column."""


class Relief(NamedTuple):
    """The heights of the first `len(boxes)` floors. Any other floor is its plane.

    Attributes:
        left, bottom: Where the sample in column 0 and row 0 lies.
        per_metre: Samples to a metre.
        cliff: Neighbouring samples that differ by more than this are not blended.
        boxes: (floors, 5): the area that each floor's samples cover.
        blocks: For each floor, row by row, the number of each of its blocks in `heights`.
        heights: (n, 17, 17) metres above the floor's plane.
    """

    left: float
    bottom: float
    per_metre: float
    cliff: float
    boxes: Ints
    blocks: Ints
    heights: NDArray[np.float32]


def build_relief(
    rasters: Iterable[Raster], origin: tuple[float, float], spacing: float, cliff: float
) -> Relief:
    """The relief of floors with these samples."""
    boxes, blocks = [], [np.empty(0, np.int32)]
    heights, first, stored = [np.zeros((1, _BLOCK + 1, _BLOCK + 1), np.float32)], 0, 1
    for corner, samples in rasters:
        padding = [(0, -size % _BLOCK + 1) for size in samples.shape]
        padded = np.pad(samples.astype(np.float32), padding, mode="edge")
        windows = np.lib.stride_tricks.sliding_window_view(padded, (_BLOCK + 1, _BLOCK + 1))
        windows = windows[::_BLOCK, ::_BLOCK]
        is_uneven = windows.any(axis=(2, 3))
        heights.append(windows[is_uneven])
        blocks.append((stored - 1 + is_uneven.cumsum()) * is_uneven.ravel())
        boxes.append((*corner, *is_uneven.shape[::-1], first))
        first, stored = first + is_uneven.size, stored + len(heights[-1])
    table, numbers = np.array(boxes, np.int32).reshape(-1, 5), np.concatenate(blocks)
    scalars = (float(origin[0]), float(origin[1]), 1 / spacing, float(cliff))
    return Relief(*scalars, table, numbers.astype(np.int32), np.concatenate(heights))


NO_RELIEF = build_relief((), (0.0, 0.0), 1.0, 0.0)


def is_well_formed(relief: Relief) -> bool:
    """Whether a kernel can read a relief without going out of bounds."""
    boxes, blocks, heights = relief.boxes, relief.blocks, relief.heights
    if not (boxes.dtype == blocks.dtype == np.int32 and heights.dtype == np.float32):
        return False
    if (boxes.shape[1:], blocks.ndim, heights.shape[1:]) != ((5,), 1, (_BLOCK + 1, _BLOCK + 1)):
        return False
    width, depth, first = boxes[:, _WIDTH:].astype(np.int64).T
    fits = (width > 0) & (depth > 0) & (first >= 0) & (first + width * depth <= len(blocks))
    is_listed = (blocks >= 0) & (blocks < len(heights))
    return bool(fits.all() and is_listed.all() and np.isfinite(heights).all())


@inlined
def rise_at(relief: Relief, floor: int, x: float, y: float) -> float:
    """How far an uneven floor is above its plane at a point. Beyond its samples it stays level."""
    boxes, heights = relief.boxes, relief.heights
    u = _clamped((x - relief.left) * relief.per_metre - boxes[floor, _LEFT], boxes[floor, _WIDTH])
    v = (y - relief.bottom) * relief.per_metre - boxes[floor, _BOTTOM]
    v = _clamped(v, boxes[floor, _DEPTH])
    column, row = int(u), int(v)
    u, v = u - column, v - row
    block = boxes[floor, _FIRST] + row // _BLOCK * boxes[floor, _WIDTH] + column // _BLOCK
    block, column, row = relief.blocks[block], column % _BLOCK, row % _BLOCK
    a, b = np.float64(heights[block, row, column]), np.float64(heights[block, row, column + 1])
    row += 1
    c, d = np.float64(heights[block, row, column]), np.float64(heights[block, row, column + 1])
    if max(max(a, b), max(c, d)) - min(min(a, b), min(c, d)) > relief.cliff:
        u, v = np.rint(u), np.rint(v)
    near, far = a + u * (b - a), c + u * (d - c)
    return float(near + v * (far - near))


@inlined
def _clamped(place: float, blocks: int) -> float:
    """A place among the samples of so many blocks. Even NaN gives one."""
    return min(place if place > 0.0 else 0.0, blocks * _BLOCK - 1e-6)


def heights_on(planes: Floats, relief: Relief, floors: Rows | Ints, points: Floats) -> Floats:
    """The z of floors at (..., 2) points. `planes` and `floors` broadcast against the points."""
    z = np.array(height_on(planes, points), order="C")
    each = np.array(np.broadcast_to(floors, z.shape), np.int32).ravel()
    _add_rises(relief, each, np.array(points[..., :2].reshape(-1, 2), order="C"), z.ravel())
    return z


@brief
def _add_rises(relief: Relief, floors: Ints, points: Floats, z: Floats) -> None:
    for row in range(len(z)):
        if floors[row] < len(relief.boxes):
            z[row] += rise_at(relief, floors[row], points[row, 0], points[row, 1])
