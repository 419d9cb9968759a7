"""Kernels that find tiles: the one for a point, those along walls, and those on a straight line."""

from __future__ import annotations

import math

from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.kernels import brief, inlined
from outwit.plugins.space.navigation.grids.raster import DX, DY, NO_TILE, Raster, middle_of


@brief
def nearest_tiles(
    raster: Raster, leeway: tuple[float, float, float], points: Floats, tiles: Ints
) -> None:
    """Move each point to the middle of its free tile, or of the nearest one. Write the tiles.

    `leeway` is how many metres a point may be outside that tile, below it, and above it. A point
    that has no such tile stays where it is, and gets NO_TILE.
    """
    reach, below, above = leeway
    for index in range(len(points)):
        x, y = _in_tiles(raster, points[index, 0], points[index, 1])
        tiles[index] = NO_TILE
        if -below <= points[index, 2] - raster.z <= above:
            tiles[index] = _nearest_tile(raster, x, y, reach / raster.size)
        if tiles[index] != NO_TILE:
            row, column = divmod(tiles[index], raster.columns)
            points[index, 0], points[index, 1], points[index, 2] = middle_of(raster, column, row)


@brief
def tiles_by_walls(raster: Raster, circle: tuple[float, float, float], out: Floats) -> int:
    """Count the free tiles in a circle that have a closed side. Write those that fit in `out`.

    `out` is (2, n, 3): their middles, and the directions away from their walls.
    """
    (x, y), radius, count = _in_tiles(raster, circle[0], circle[1]), circle[2] / raster.size, 0
    for row in range(_clamped(y - radius, raster.rows), _clamped(y + radius, raster.rows) + 1):
        first, last = _clamped(x - radius, raster.columns), _clamped(x + radius, raster.columns)
        for column in range(first, last + 1):
            tile = row * raster.columns + column
            if not raster.free[tile] or raster.moves[tile] & 15 == 15:
                continue
            if (column + 0.5 - x) ** 2 + (row + 0.5 - y) ** 2 > radius * radius:
                continue
            if count < out.shape[1]:
                out[0, count, 0], out[0, count, 1], out[0, count, 2] = middle_of(
                    raster, column, row
                )
                out[1, count, 0], out[1, count, 1] = _away_from_walls(raster.moves[tile])
                out[1, count, 2] = 0.0
            count += 1
    return count


@brief
def straight_runs(raster: Raster, tiles: Ints, steps: Floats, lengths: Floats) -> None:
    """Write how many metres of each step, from a tile's middle, lead over open ground."""
    for index in range(len(tiles)):
        tile, dx, dy = tiles[index], steps[index, 0], steps[index, 1]
        length = math.sqrt(dx * dx + dy * dy)
        if tile == NO_TILE or length == 0:
            lengths[index] = 0.0
            continue
        # The metres along the step between two sides of tiles, and to the next side, in x and in y.
        per_x = raster.size * length / abs(dx) if dx else math.inf
        per_y = raster.size * length / abs(dy) if dy else math.inf
        next_x, next_y = per_x / 2, per_y / 2
        while min(next_x, next_y) < length + raster.size / 2:
            step = (0 if dx > 0 else 2) if next_x < next_y else (1 if dy > 0 else 3)
            if not raster.moves[tile] >> step & 1:
                break
            tile += DY[step] * raster.columns + DX[step]
            next_x, next_y = (next_x + per_x, next_y) if DX[step] else (next_x, next_y + per_y)
        lengths[index] = min(min(next_x, next_y) - raster.size / 2, length)


@inlined
def _in_tiles(raster: Raster, x: float, y: float) -> tuple[float, float]:
    return x / raster.size - raster.left, y / raster.size - raster.top


@inlined
def _clamped(place: float, count: int) -> int:
    return int(min(max(place, 0.0), count - 1.0))


@inlined
def _nearest_tile(raster: Raster, x: float, y: float, reach: float) -> int:
    """Look in ever wider rings around the point's own tile."""
    own_column, own_row = _clamped(x, raster.columns), _clamped(y, raster.rows)
    best, least = NO_TILE, math.inf
    for ring in range(max(raster.columns, raster.rows)):
        if ring - 1 > reach or ring - 0.5 >= least:
            break
        for row in range(max(own_row - ring, 0), min(own_row + ring + 1, raster.rows)):
            stride = 1 if abs(row - own_row) == ring else 2 * ring
            for column in range(own_column - ring, own_column + ring + 1, stride):
                if 0 <= column < raster.columns and raster.free[row * raster.columns + column]:
                    dx, dy = abs(column + 0.5 - x), abs(row + 0.5 - y)
                    outside = max(dx - 0.5, 0.0) ** 2 + max(dy - 0.5, 0.0) ** 2
                    if outside <= reach * reach and math.sqrt(dx * dx + dy * dy) < least:
                        best, least = row * raster.columns + column, math.sqrt(dx * dx + dy * dy)
    return best


@inlined
def _away_from_walls(moves: int) -> tuple[float, float]:
    """Between two walls that face each other, it is away from the first."""
    x = y = 0.0
    for step in range(3, -1, -1):
        if not moves >> step & 1:
            x, y = (-DX[step], y) if DX[step] else (x, -DY[step])
    length = math.sqrt(x * x + y * y)
    return x / length, y / length
