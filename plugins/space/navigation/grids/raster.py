"""Which tiles a body fits on, and which steps between them it can take.

The level's shapes decide, so a thin wall between two tiles closes the step across it, and a crate
that was added closes the tiles under it. A diagonal step needs all four of the straight steps
around it, so it never cuts a corner.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from outwit.plugins.space.geometry.points import Bools, Floats, Ints
from outwit.plugins.space.geometry.shapes import Shapes, edges_of
from outwit.plugins.space.geometry.tolerances import WELD
from outwit.plugins.space.kernels import brief, inlined, kernel

Bytes = NDArray[np.uint8]

NO_TILE = -1
# Bit i of `Raster.moves` is the step (DX[i], DY[i]). The first four are the straight ones.
DX, DY = (1, 0, -1, 0, 1, -1, -1, 1), (0, 1, 0, -1, 1, 1, -1, -1)
# What a wall can touch in the square between the middles of the tiles (x, y) and (x + 1, y + 1).
_MIDDLE, _ALONG_X, _ALONG_Y, _DIAGONAL, _OTHER_DIAGONAL = 1, 2, 4, 8, 16
# Beyond this many changed shapes, the one box around them all is drawn again.
_MOST_WINDOWS = 32


class Raster(NamedTuple):
    """The tile `row * columns + column` has its least corner at (left + column, top + row) * size.

    Attributes:
        z: The height of the floor.
        free: Whether the body fits in the middle of each tile.
        moves: The steps that are open from each tile, as bits.
    """

    left: int
    top: int
    columns: int
    rows: int
    size: float
    z: float
    free: Bools
    moves: Bytes


class Drawing(NamedTuple):
    """A raster and what it was drawn from, so that a change redraws only the tiles near it.

    Attributes:
        rim: The (n, 2, 2) edges of the floors, with the outside on their left.
        solids: In the order of their `ids`, by which versions of a level are matched.
        boxes: The bounds of each of the `solids`.
    """

    raster: Raster
    radius: float
    rim: Floats
    solids: Shapes
    ids: NDArray[np.int64]
    boxes: Floats

    @classmethod
    def of(cls, floors: Shapes, z: float, size: float, radius: float, solids: Shapes) -> Drawing:
        """Draw all the tiles of some floors, for a body of this radius."""
        left, top, columns, rows = tiles_around(floors, size)
        free, moves = np.zeros(columns * rows, np.bool_), np.zeros(columns * rows, np.uint8)
        raster = Raster(left, top, columns, rows, size, z, free, moves)
        solids, ids = _by_identity(solids)
        rim = edges_of(floors)[:, ::-1]
        drawing = cls(raster, radius, rim, solids, ids, shapely.bounds(solids))
        drawing._draw([left * size, top * size, (left + columns) * size, (top + rows) * size])
        return drawing

    def with_solids(self, solids: Shapes) -> Drawing:
        """The drawing of other solids. Those that the two share are the same objects."""
        solids, ids = _by_identity(solids)
        rows = self.ids.searchsorted(ids)
        is_new = np.append(self.ids, 0).take(rows) != ids
        is_gone = np.ones(len(self.solids), np.bool_)
        is_gone[rows[~is_new]] = False
        boxes = np.append(self.boxes, np.empty((1, 4)), axis=0).take(rows, 0)
        boxes[is_new] = shapely.bounds(solids[is_new])
        changed = np.concatenate((self.boxes.compress(is_gone, 0), boxes.compress(is_new, 0)))
        if not len(changed):
            return self
        raster = self.raster._replace(free=self.raster.free.copy(), moves=self.raster.moves.copy())
        drawing = self._replace(raster=raster, solids=solids, ids=ids, boxes=boxes)
        for window in _outermost(changed):
            drawing._draw(window)
        return drawing

    def _draw(self, box: list[float]) -> None:
        """Work out again each tile that a shape within the box can bear on."""
        raster, reach = self.raster, self.radius / self.raster.size
        origin, grown = (raster.left, raster.top), (-reach - 1, reach + 2)
        corners = np.reshape(box, (2, 2)) / raster.size - origin + np.reshape(grown, (2, 1))
        first, end = np.floor(corners).clip(0, (raster.columns, raster.rows)).astype(np.int64)
        # The window has a rim of one tile, where the steps out of it land.
        x0, y0 = ((first + origin - 1 - reach) * raster.size).tolist()
        x1, y1 = ((end + origin + 1 + reach) * raster.size).tolist()
        left, top, right, bottom = self.boxes.T
        near = self.solids[(left <= x1) & (right >= x0) & (top <= y1) & (bottom >= y0)]
        edges = np.concatenate((self.rim, edges_of(near))) / raster.size - (first + origin - 0.5)
        (column, row), (width, depth) = first.tolist(), (end - first + 2).tolist()
        touched, winding = np.zeros((depth, width), np.uint8), np.zeros((depth, width), np.int32)
        _mark_edges(edges.reshape(-1, 4), max(reach - WELD, WELD), touched, winding)
        _write_window(raster, column, row, touched, winding)


def tiles_around(floors: Shapes, size: float) -> tuple[int, int, int, int]:
    """The first column and row of the tiles that hold some floors, and how many of each."""
    x0, y0, x1, y1 = (shapely.total_bounds(floors) / size).tolist()
    left, top = math.floor(x0 + WELD), math.floor(y0 + WELD)
    return left, top, max(math.ceil(x1 - WELD) - left, 1), max(math.ceil(y1 - WELD) - top, 1)


def middles_of(raster: Raster, tiles: Ints) -> Floats:
    """The (n, 3) middles of some tiles."""
    points = np.empty((len(tiles), 3))
    _write_middles(raster, tiles, points)
    return points


def _by_identity(shapes: Shapes) -> tuple[Shapes, NDArray[np.int64]]:
    ids = np.fromiter(map(id, shapes.tolist()), np.int64, len(shapes))
    order = ids.argsort()
    return shapes.take(order), ids.take(order)


def _outermost(boxes: Floats) -> list[list[float]]:
    """Few boxes that hold all of these."""
    if len(boxes) > _MOST_WINDOWS:
        return [[*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist()]]
    kept: list[list[float]] = []
    for x0, y0, x1, y1 in sorted(boxes.tolist(), key=lambda b: b[0] + b[1] - b[2] - b[3]):
        if not any(a <= x0 and b <= y0 and x1 <= c and y1 <= d for a, b, c, d in kept):
            kept.append([x0, y0, x1, y1])
    return kept


@inlined
def middle_of(raster: Raster, column: int, row: int) -> tuple[float, float, float]:
    """The (x, y, z) of a tile's middle."""
    x, y = raster.left + column + 0.5, raster.top + row + 0.5
    return x * raster.size, y * raster.size, raster.z


@brief
def _write_middles(raster: Raster, tiles: Ints, points: Floats) -> None:
    for index in range(len(tiles)):
        row, column = divmod(tiles[index], raster.columns)
        points[index, 0], points[index, 1], points[index, 2] = middle_of(raster, column, row)


@kernel
def _mark_edges(edges: Floats, reach: float, touched: Bytes, winding: Ints) -> None:
    """Mark all that is within `reach` of an edge, and where each row enters or leaves a solid.

    The edges are in tiles, with the tiles' middles at whole numbers.
    """
    depth, width = touched.shape
    for index in range(len(edges)):
        edge = x0, y0, x1, y1 = edges[index, 0], edges[index, 1], edges[index, 2], edges[index, 3]
        for row in _between(min(y0, y1) - reach - 1, max(y0, y1) + reach, depth):
            if (y0 <= row) != (y1 <= row):
                crossing = x0 + (row - y0) * (x1 - x0) / (y1 - y0)
                if crossing <= width - 1:
                    winding[row, math.ceil(max(crossing, 0.0))] += 1 if y1 < y0 else -1
            for column in _between(min(x0, x1) - reach - 1, max(x0, x1) + reach, width):
                x, y = float(column), float(row)
                if _squared_gap(x + 0.5, y + 0.5, edge) < (reach + 0.71) ** 2:
                    touched[row, column] |= (
                        _MIDDLE * (_squared_gap(x, y, edge) < reach * reach)
                        | _ALONG_X * _touches((x, y, x + 1, y), edge, reach)
                        | _ALONG_Y * _touches((x, y, x, y + 1), edge, reach)
                        | _DIAGONAL * _touches((x, y, x + 1, y + 1), edge, reach)
                        | _OTHER_DIAGONAL * _touches((x + 1, y, x, y + 1), edge, reach)
                    )


@kernel
def _write_window(raster: Raster, column: int, row: int, touched: Bytes, winding: Ints) -> None:
    """Fill in the raster from this tile on, given what `_mark_edges` made of the window."""
    depth, width = touched.shape
    for y in range(depth):
        solids = 1  # The space outside the floors counts as one.
        for x in range(width):
            solids += winding[y, x]
            touched[y, x] |= _MIDDLE * (solids > 0)
    for y in range(1, depth - 1):
        for x in range(1, width - 1):
            tile = (row + y - 1) * raster.columns + column + x - 1
            raster.free[tile] = not touched[y, x] & _MIDDLE
            raster.moves[tile] = _moves_from(touched, x, y) if raster.free[tile] else 0


@inlined
def _moves_from(touched: Bytes, x: int, y: int) -> int:
    moves = 0
    for step in range(8):
        dx, dy = DX[step], DY[step]
        x0, y0 = min(x, x + dx), min(y, y + dy)
        if dx and dy:
            crossed = _DIAGONAL if dx == dy else _OTHER_DIAGONAL
            blocked = touched[y0, x0] & (_MIDDLE | _ALONG_X | _ALONG_Y | crossed)
            blocked |= touched[y0, x0 + 1] & (_MIDDLE | _ALONG_Y)
            blocked |= touched[y0 + 1, x0] & (_MIDDLE | _ALONG_X)
            blocked |= touched[y0 + 1, x0 + 1] & _MIDDLE
        else:
            blocked = touched[y0, x0] & (_ALONG_X if dx else _ALONG_Y)
            blocked |= touched[y + dy, x + dx] & _MIDDLE
        moves |= (blocked == 0) << step
    return moves


@inlined
def _between(low: float, high: float, count: int) -> range:
    """The whole numbers from `low` to `high` that are indices of `count` things."""
    return range(math.ceil(min(max(low, 0.0), count)), int(max(min(high + 1, count), 0.0)))


Segment = tuple[float, float, float, float]


@inlined
def _squared_gap(x: float, y: float, segment: Segment) -> float:
    x0, y0, x1, y1 = segment
    dx, dy = x1 - x0, y1 - y0
    along = min(max(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy + 1e-300), 0.0), 1.0)
    return (x0 + along * dx - x) ** 2 + (y0 + along * dy - y) ** 2


@inlined
def _touches(one: Segment, other: Segment, reach: float) -> bool:
    """Whether two segments come within `reach` of each other."""
    gap = min(_squared_gap(one[0], one[1], other), _squared_gap(one[2], one[3], other))
    gap = min(gap, _squared_gap(other[0], other[1], one), _squared_gap(other[2], other[3], one))
    return gap < reach * reach or (_straddles(one, other) and _straddles(other, one))


@inlined
def _straddles(segment: Segment, line: Segment) -> bool:
    x, y, dx, dy = line[0], line[1], line[2] - line[0], line[3] - line[1]
    first = dx * (segment[1] - y) - dy * (segment[0] - x)
    return first * (dx * (segment[3] - y) - dy * (segment[2] - x)) < 0
