"""Where a body can stand on a mesh, column by column, in the manner of Recast (Mononen)."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from outwit import InputError
from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.kernels import inlined, kernel

NONE = -1
# The fields of a span, which is a solid stretch of one column.
_LOW, _HIGH, _WALKABLE = range(3)
# Solids this near each other in height are one.
_TOUCHING = 0.02
_MOST_SPANS = 60_000_000


class Footing(NamedTuple):
    """The places with room to stand. Column (x, y) has those from `firsts[y * width + x]` on.

    Attributes:
        columns, heights, ceilings: Of each place.
        links: (n, 4): the place that a step to +x, +y, -x and -y leads to, or NONE.
    """

    width: int
    firsts: Ints
    columns: Ints
    heights: Floats
    ceilings: Floats
    links: Ints


def footing_of(
    triangles: Floats,
    walkable: np.typing.NDArray[np.bool_],
    size: tuple[int, int],
    body: tuple[float, float],
) -> Footing:
    """Where there is room, on triangles whose x and y are in columns. `body`: step, headroom."""
    room = 2 * size[0] * size[1]
    while True:
        owners, spans = np.empty(room, np.int32), np.empty((room, 3))
        count = _rasterise(triangles, walkable, size, (owners, spans), np.empty((4, 8, 3)))
        if count <= room:
            break
        if (room := count) > _MOST_SPANS:
            raise InputError("the mesh has too many layers for its size; pass a larger `cell`")
    order = np.argsort(owners[:count], kind="stable")
    firsts, places = np.zeros(size[0] * size[1] + 1, np.int32), np.empty(count, np.int32)
    heights, ceilings = np.empty(count), np.empty(count)
    count = _stack(owners.take(order), spans.take(order, 0), body, (places, heights, ceilings))
    np.cumsum(np.bincount(places[:count], minlength=len(firsts) - 1), out=firsts[1:])
    found = (places[:count].copy(), heights[:count].copy(), ceilings[:count].copy())
    _link(footing := Footing(size[0], firsts, *found, np.full((count, 4), NONE, np.int32)), body)
    return footing


@kernel
def _rasterise(
    triangles: Floats,
    walkable: np.typing.NDArray[np.bool_],
    size: tuple[int, int],
    out: tuple[Ints, Floats],
    scratch: Floats,
) -> int:
    """Write a span for each triangle in each column that it meets, and return how many.

    The two outermost columns on each side stay empty, even where the mesh reaches beyond them.
    """
    width, depth = size
    (owners, spans), count, strip, piece = out, 0, scratch[1], scratch[3]
    for number in range(len(triangles)):
        triangle = triangles[number]
        low, high = _extent(triangle, 3, 1)
        for y in range(max(int(low), 2), min(int(high) + 1, depth - 2)):
            corners = _clip(triangle, 3, (1, y, 1), scratch[0])
            corners = _clip(scratch[0], corners, (1, y + 1, -1), strip)
            if not corners:
                continue
            left, right = _extent(strip, corners, 0)
            for x in range(max(int(left), 2), min(int(right) + 1, width - 2)):
                kept = _clip(strip, corners, (0, x, 1), scratch[2])
                kept = _clip(scratch[2], kept, (0, x + 1, -1), piece)
                if kept and count < len(owners):
                    owners[count], spans[count, _WALKABLE] = y * width + x, walkable[number]
                    spans[count, _LOW], spans[count, _HIGH] = _extent(piece, kept, 2)
                count += kept > 0
    return count


@inlined
def _extent(points: Floats, count: int, axis: int) -> tuple[float, float]:
    low, high = math.inf, -math.inf
    for row in range(count):
        low, high = min(low, points[row, axis]), max(high, points[row, axis])
    return low, high


@inlined
def _clip(points: Floats, count: int, limit: tuple[int, int, int], out: Floats) -> int:
    """Write the part of a convex polygon on one side of a line, given as axis, place and sign."""
    (axis, place, sign), kept = limit, 0
    for row in range(count):
        last = row - 1 if row else count - 1
        before, now = sign * (points[last, axis] - place), sign * (points[row, axis] - place)
        if before * now < 0:
            for each in range(3):
                step = points[row, each] - points[last, each]
                out[kept, each] = points[last, each] + step * before / (before - now)
            kept += 1
        if now >= 0:
            out[kept, 0], out[kept, 1], out[kept, 2] = (
                points[row, 0],
                points[row, 1],
                points[row, 2],
            )
            kept += 1
    return kept


@kernel
def _stack(
    owners: Ints, spans: Floats, body: tuple[float, float], out: tuple[Ints, Floats, Floats]
) -> int:
    """Merge each column's spans, and write the tops that can be stood on. Return how many."""
    (step, headroom), (columns, heights, ceilings), count, first = body, out, 0, 0
    while first < len(owners):
        end = first + 1
        while end < len(owners) and owners[end] == owners[first]:
            end += 1
        _sort_by_low(spans, first, end)
        top = tread = -math.inf
        for row in range(first, end):
            top = max(top, spans[row, _HIGH])
            tread = max(tread, spans[row, _HIGH]) if spans[row, _WALKABLE] else tread
            above = spans[row + 1, _LOW] if row + 1 < end else math.inf
            # What stands no more than a step above a walkable face, as a kerb does, is walkable.
            if above - top >= headroom and top - tread <= step + _TOUCHING:
                columns[count], heights[count], ceilings[count] = owners[first], top, above
                count += 1
        first = end
    return count


@inlined
def _sort_by_low(spans: Floats, first: int, end: int) -> None:
    gap = (end - first) // 2
    while gap:
        for start in range(first + gap, end):
            row = start
            while row - gap >= first and spans[row - gap, _LOW] > spans[row, _LOW]:
                for each in range(3):
                    spans[row, each], spans[row - gap, each] = (
                        spans[row - gap, each],
                        spans[row, each],
                    )
                row -= gap
        gap //= 2


@kernel
def _link(footing: Footing, body: tuple[float, float]) -> None:
    """Join places a step apart that share enough headroom. The outermost columns are empty."""
    heights, ceilings = footing.heights, footing.ceilings
    for place in range(len(heights)):
        for way in range(4):
            column = footing.columns[place] + (1, footing.width, -1, -footing.width)[way]
            for other in range(footing.firsts[column], footing.firsts[column + 1]):
                gap = min(ceilings[place], ceilings[other]) - max(heights[place], heights[other])
                if abs(heights[place] - heights[other]) <= body[0] + 1e-6 and gap >= body[1]:
                    footing.links[place, way] = other


@kernel
def measure_clearance(links: Ints, clearance: Floats) -> None:
    """Lower each place's clearance to its distance, in columns, from the nearest edge."""
    for place in range(len(links)):
        for way in range(4):
            if links[place, way] == NONE:
                clearance[place] = min(clearance[place], 0.0)
    for sweep in range(2):
        for index in range(len(links)):
            place = len(links) - 1 - index if sweep else index
            for way in (0, 1) if sweep else (2, 3):
                other = links[place, way]
                if other != NONE:
                    clearance[place] = min(clearance[place], clearance[other] + 1.0)
                    corner = links[other, (way + 1) % 4]
                    if corner != NONE:
                        clearance[place] = min(clearance[place], clearance[corner] + math.sqrt(2))
