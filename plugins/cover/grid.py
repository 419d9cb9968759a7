"""A uniform grid that lists, for each of its squares, the convex shapes that touch it."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from outwit.plugins.cover.kernels import inlined, kernel
from outwit.plugins.cover.points import Floats, Ints
from outwit.plugins.cover.tolerances import WELD

# Memory stays in proportion to the number of shapes, however empty the level is.
_MOST_SQUARES_PER_SHAPE = 16


class Grid(NamedTuple):
    """Square `row * columns + column` lists `items[starts[square] : starts[square + 1]]`."""

    left: float
    bottom: float
    size: float
    columns: int
    rows: int
    starts: Ints
    items: Ints


def build_grid(corners: Floats, firsts: Ints, squares_per_shape: float) -> Grid:
    """A grid of the shapes `corners[firsts[i] : firsts[i + 1]]`, listed in the order of i."""
    corners = np.ascontiguousarray(corners[:, :2])
    if not len(corners):
        return Grid(0.0, 0.0, 1.0, 1, 1, np.zeros(2, np.int32), np.zeros(0, np.int32))
    low, high = corners.min(axis=0) - 2 * WELD, corners.max(axis=0) + 2 * WELD
    size = _square_size(corners, firsts, high - low, squares_per_shape)
    columns, rows = (int(count) + 1 for count in (high - low) / size)
    starts = np.zeros(columns * rows + 1, np.int32)
    grid = Grid(float(low[0]), float(low[1]), size, columns, rows, starts, np.zeros(0, np.int32))
    _enter_shapes(grid, corners, firsts, False)
    np.cumsum(starts, out=starts)
    grid = grid._replace(items=np.empty(starts[-1], np.int32))
    _enter_shapes(grid, corners, firsts, True)
    return grid


def firsts_of(counts: np.typing.ArrayLike) -> Ints:
    """Where each of several runs starts when they are laid end to end, and where the last ends."""
    return np.concatenate(([0], np.cumsum(counts))).astype(np.int32)


def _square_size(corners: Floats, firsts: Ints, extent: Floats, squares_per_shape: float) -> float:
    """Sized for the middle half of the shapes, so that a town in a wide desert is still fine."""
    count = len(firsts) - 1
    near, far = np.quantile(corners[:: len(corners) // 4096 + 1], (0.25, 0.75), axis=0)
    crowded = math.sqrt(np.prod(2 * (far - near)) / (count * squares_per_shape))
    even = math.sqrt(np.prod(extent) / (count * squares_per_shape))
    most = count * _MOST_SQUARES_PER_SHAPE
    return max(min(crowded, even), math.sqrt(np.prod(extent) / most), float(extent.max()) / most)


@inlined
def column_at(grid: Grid, x: float) -> int:
    """The column that holds x, or the nearest one."""
    return int(min(max((x - grid.left) / grid.size, 0.0), grid.columns - 1.0))


@inlined
def row_at(grid: Grid, y: float) -> int:
    """The row that holds y, or the nearest one."""
    return int(min(max((y - grid.bottom) / grid.size, 0.0), grid.rows - 1.0))


@inlined
def square_at(grid: Grid, x: float, y: float) -> int:
    """The square that holds a point, or the nearest one."""
    return row_at(grid, y) * grid.columns + column_at(grid, x)


@kernel
def _enter_shapes(grid: Grid, corners: Floats, firsts: Ints, listing: bool) -> None:
    """Count each square's shapes; or, given where each square's list ends, fill it backwards."""
    for shape in range(len(firsts) - 2, -1, -1):
        first, end = firsts[shape], firsts[shape + 1]
        lowest, highest = math.inf, -math.inf
        for corner in range(first, end):
            lowest, highest = min(lowest, corners[corner, 1]), max(highest, corners[corner, 1])
        for row in range(row_at(grid, lowest - WELD), row_at(grid, highest + WELD) + 1):
            below = grid.bottom + row * grid.size - WELD
            left, right = _width_within(corners, first, end, below, below + grid.size + 2 * WELD)
            for column in range(column_at(grid, left - WELD), column_at(grid, right + WELD) + 1):
                square = row * grid.columns + column
                if listing:
                    grid.starts[square] -= 1
                    grid.items[grid.starts[square]] = shape
                else:
                    grid.starts[square] += 1


@inlined
def _width_within(
    corners: Floats, first: int, end: int, below: float, above: float
) -> tuple[float, float]:
    """The least and the greatest x of a shape's outline between two values of y."""
    left, right = math.inf, -math.inf
    x0, y0 = corners[end - 1, 0], corners[end - 1, 1]
    for corner in range(first, end):
        x1, y1 = corners[corner, 0], corners[corner, 1]
        if min(y0, y1) <= above and max(y0, y1) >= below:
            enter, leave = x0, x1
            if y0 != y1:
                enter = x0 + (min(max(y0, below), above) - y0) * (x1 - x0) / (y1 - y0)
                leave = x0 + (min(max(y1, below), above) - y0) * (x1 - x0) / (y1 - y0)
            left, right = min(left, min(enter, leave)), max(right, max(enter, leave))
        x0, y0 = x1, y1
    return left, right
