"""A uniform grid that lists, for each of its squares, the convex shapes that touch it."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.geometry.tolerances import WELD
from outwit.plugins.space.kernels import inlined, kernel

# Memory stays in proportion to the number of shapes, however empty the level is.
_MOST_SQUARES_PER_SHAPE = 16
# It does so too however many shapes lie on top of each other, as storeys do.
_MOST_ENTRIES_PER_SHAPE = 64


class Grid(NamedTuple):
    """Square `row * columns + column` lists `items[starts[square] : starts[square + 1]]`."""

    left: float
    bottom: float
    size: float
    per_metre: float
    columns: int
    rows: int
    starts: Ints
    items: Ints


def build_grid(corners: Floats, firsts: Ints, squares_per_shape: float) -> Grid:
    """A grid of the shapes `corners[firsts[i] : firsts[i + 1]]`, listed in the order of i."""
    corners = np.ascontiguousarray(corners[:, :2])
    if not len(corners):
        return Grid(0.0, 0.0, 1.0, 1.0, 1, 1, np.zeros(2, np.int32), np.zeros(0, np.int32))
    extremes = np.array(_extremes(corners))
    low, high = extremes[:2] - 2 * WELD, extremes[2:] + 2 * WELD
    size = _square_size(corners, firsts, high - low, squares_per_shape)
    most = _MOST_ENTRIES_PER_SHAPE * len(firsts)
    grid = _empty_grid(low, high, size)
    entries = np.empty((min(4 * (len(firsts) + len(grid.starts)), most), 2), np.int32)
    while (count := _find_squares(grid, corners, firsts, most, entries)) > len(entries):
        if count > most:
            grid = _empty_grid(low, high, 2 * grid.size)
        else:
            entries = np.empty((count, 2), np.int32)
    grid = grid._replace(items=np.empty(count, np.int32))
    _list_by_square(grid, entries[:count])
    return grid


def firsts_of(counts: np.typing.ArrayLike) -> Ints:
    """Where each of several runs starts when they are laid end to end, and where the last ends."""
    return np.concatenate(([0], np.cumsum(counts))).astype(np.int32)


def _empty_grid(low: Floats, high: Floats, size: float) -> Grid:
    columns, rows = (int(count) + 1 for count in (high - low) / size)
    starts, none = np.zeros(columns * rows + 1, np.int32), np.zeros(0, np.int32)
    return Grid(float(low[0]), float(low[1]), size, 1 / size, columns, rows, starts, none)


def _square_size(corners: Floats, firsts: Ints, extent: Floats, squares_per_shape: float) -> float:
    """Sized for the middle half of the shapes, so that a town in a wide desert is still fine."""
    count = len(firsts) - 1
    some = np.sort(corners[:: len(corners) // 1024 + 1], axis=0)
    near, far = some[len(some) // 4], some[len(some) * 3 // 4]
    crowded = math.sqrt(np.prod(2 * (far - near)) / (count * squares_per_shape))
    even = math.sqrt(np.prod(extent) / (count * squares_per_shape))
    most = count * _MOST_SQUARES_PER_SHAPE
    return max(min(crowded, even), math.sqrt(np.prod(extent) / most), float(extent.max()) / most)


@inlined
def column_at(grid: Grid, x: float) -> int:
    """The column that holds x, or the nearest one."""
    return _index((x - grid.left) * grid.per_metre, grid.columns)


@inlined
def row_at(grid: Grid, y: float) -> int:
    """The row that holds y, or the nearest one."""
    return _index((y - grid.bottom) * grid.per_metre, grid.rows)


@inlined
def square_at(grid: Grid, x: float, y: float) -> int:
    """The square that holds a point, or the nearest one."""
    return row_at(grid, y) * grid.columns + column_at(grid, x)


@inlined
def _index(place: float, count: int) -> int:
    """The nearest of `count` whole numbers from 0. Even NaN gives one of them."""
    return int(min(place if place > 0.0 else 0.0, count - 1.0))


@kernel
def _extremes(corners: Floats) -> tuple[float, float, float, float]:
    left, bottom, right, top = math.inf, math.inf, -math.inf, -math.inf
    for row in range(len(corners)):
        left, right = min(left, corners[row, 0]), max(right, corners[row, 0])
        bottom, top = min(bottom, corners[row, 1]), max(top, corners[row, 1])
    return left, bottom, right, top


@kernel
def _find_squares(grid: Grid, corners: Floats, firsts: Ints, most: int, entries: Ints) -> int:
    """Write each square and shape that touch, while they fit. Count them, or stop beyond `most`."""
    count = 0
    for shape in range(len(firsts) - 1):
        if count > most:
            break
        first, end = firsts[shape], firsts[shape + 1]
        left, lowest, right, highest = _extremes(corners[first:end])
        rows = range(row_at(grid, lowest - WELD), row_at(grid, highest + WELD) + 1)
        is_wide = column_at(grid, left - WELD) < column_at(grid, right + WELD)
        for row in rows:
            below = grid.bottom + row * grid.size - WELD
            if is_wide and len(rows) > 1:
                left, right = _width_within(
                    corners, first, end, below, below + grid.size + 2 * WELD
                )
            for column in range(column_at(grid, left - WELD), column_at(grid, right + WELD) + 1):
                if count < len(entries):
                    entries[count, 0], entries[count, 1] = row * grid.columns + column, shape
                count += 1
    return count


@kernel
def _list_by_square(grid: Grid, entries: Ints) -> None:
    """A counting sort: find where each square's list ends, and fill it backwards."""
    for entry in range(len(entries)):
        grid.starts[entries[entry, 0]] += 1
    for square in range(1, len(grid.starts)):
        grid.starts[square] += grid.starts[square - 1]
    for entry in range(len(entries) - 1, -1, -1):
        grid.starts[entries[entry, 0]] -= 1
        grid.items[grid.starts[entries[entry, 0]]] = entries[entry, 1]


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
                slant = (x1 - x0) / (y1 - y0)
                enter = x0 + (min(max(y0, below), above) - y0) * slant
                leave = x0 + (min(max(y1, below), above) - y0) * slant
            left, right = min(left, min(enter, leave)), max(right, max(enter, leave))
        x0, y0 = x1, y1
    return left, right
