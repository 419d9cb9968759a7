"""What a straight step costs.

A *weight* is what a metre counts as. Where several apply the highest counts, and where none does
it is 1. A step's *surcharge* is its cost less its length, so it is below 0 on a road.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from outwit.plugins.space.geometry.grid import Grid, column_at, row_at
from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.kernels import brief, inlined, kernel, subroutine
from outwit.plugins.space.navigation.weights.view import Point, View, share_in_view

# Columns of `Field.spheres`, after x, y and z. A metre in z counts as STRETCH on the ground.
RADIUS, STRETCH, SPHERE_WEIGHT = range(3, 6)
# Columns of `Field.triangles`, after the x and y of three anticlockwise corners. It applies to
# feet between LOW and HIGH.
LOW, HIGH, TRIANGLE_WEIGHT = range(6, 9)
# Columns of `Field.spans`: the fractions of a step between which a weight applies, and to which
# triangle that belongs.
_ENTER, _LEAVE, _WEIGHT, _OWNER = range(4)
HIGH_WEIGHT = 10.0
"""From this weight up, a route crosses a sphere only where it has little choice."""

# An outline has this many corners in each quadrant. They are evenly spaced on a diamond, and not on
# a circle, so that a division finds the two that a point lies between.
_PER_QUADRANT = 12
_SHARES = np.arange(_PER_QUADRANT) / _PER_QUADRANT
_WAYS = np.outer((1, 1j, -1, -1j), 1 - _SHARES + 1j * _SHARES).ravel()
OUTLINE_WAYS = np.column_stack((_WAYS.real, _WAYS.imag)) / np.abs(_WAYS)[:, None]
"""The unit vectors from a sphere's centre to the corners of its outline."""
PIECES = 16
"""A way through an outlined sphere is cut into so many. Each counts if either end is inside."""
# Up to this many spheres are quicker to try than to search among.
_FEW = 8
# A sphere's margin has this share of its surcharge, so that it is crossed sooner than the sphere.
_MARGIN_SHARE = 0.05


class Field(NamedTuple):
    """All the weights.

    Attributes:
        least: The lowest weight anywhere, which is 1 unless there are roads.
        spheres: In the order of x. `widest` is the greatest radius. Each includes `margin`.
        outlines: (m, corners, 2): polygons about the centres of some spheres, outside which those
            cost nothing. A sphere has one if its item of `outline_of` is below m.
        grid: That of the triangles.
        spans: Working memory, with room for the spans of any step.
    """

    least: float
    spheres: Floats
    widest: float
    margin: float
    outlines: Floats
    outline_of: NDArray[np.intp]
    triangles: Floats
    grid: Grid
    view_weight: float
    lattice: View
    spans: Floats


@inlined
def ground_length(start: Point, end: Point) -> float:
    """The metres between two points in the ground plane."""
    return math.sqrt((end[0] - start[0]) ** 2 + (end[1] - start[1]) ** 2)


@inlined
def point_of(points: Floats, row: int) -> Point:
    """The first three columns of a row."""
    return points[row, 0], points[row, 1], points[row, 2]


@inlined
def surcharge(field: Field, start: Point, end: Point, length: float) -> float:
    """That of a step whose `ground_length` is given."""
    step = (end[0] - start[0], end[1] - start[1], end[2] - start[2])
    count = _find_spans(field, start, step) if length > 0 else 0
    if not count and not field.lattice.columns:
        return 0.0
    total, at = 0.0, 0.0
    while at < 1:
        weight, until = _weight_from(field, count, at)
        part, paid = (until - at) * length, weight if weight else 1.0
        if field.lattice.columns and weight < field.view_weight:
            begin = (start[0] + at * step[0], start[1] + at * step[1], start[2] + at * step[2])
            rest = (step[0] * (until - at), step[1] * (until - at), step[2] * (until - at))
            paid += (field.view_weight - paid) * share_in_view(field.lattice, begin, rest, part)
        total, at = total + (paid - 1) * part, until
    return total


@subroutine
def surcharge_along(field: Field, points: Floats, first: int, end: int) -> float:
    """That of the path through some rows of points."""
    total = 0.0
    for row in range(first, end - 1):
        start, stop = point_of(points, row), point_of(points, row + 1)
        total += surcharge(field, start, stop, ground_length(start, stop))
    return total


@kernel
def route_surcharges(field: Field, points: Floats, offsets: Ints, out: Floats) -> None:
    """Write that of each of a batch of routes."""
    for route in range(len(out)):
        out[route] = surcharge_along(field, points, offsets[route], offsets[route + 1])


@brief
def view_surcharges(field: Field, points: Floats, out: Floats) -> None:
    """Write how much more a metre costs at each point, if it is in view there."""
    for row in range(len(points)):
        count = _find_spans(field, point_of(points, row), (1e-6, 0.0, 0.0))
        weight = _weight_from(field, count, 0.0)[0]
        out[row] = max(field.view_weight, weight) - (weight if weight else 1.0)


@inlined
def toll_at(field: Field, point: Point) -> float:
    """The least surcharge that there is for walking to a point from outside all the spheres."""
    spheres, toll = field.spheres, 0.0
    for row in spheres_between(field, point[0], point[0]):
        rise = (point[2] - spheres[row, 2]) * spheres[row, STRETCH]
        room = (spheres[row, RADIUS] - field.margin) ** 2 - rise * rise
        squared = (point[0] - spheres[row, 0]) ** 2 + (point[1] - spheres[row, 1]) ** 2
        if squared < room and _is_in_outline(field, row, point[0], point[1]):
            depth = math.sqrt(room) - math.sqrt(squared)
            toll = max(toll, (spheres[row, SPHERE_WEIGHT] - 1) * depth)
    return toll


@inlined
def is_buried(field: Field, point: Point, weight: float) -> bool:
    """Whether a point is within a sphere of at least this weight."""
    spheres = field.spheres
    for row in spheres_between(field, point[0], point[0]):
        rise = (point[2] - spheres[row, 2]) * spheres[row, STRETCH]
        squared = (point[0] - spheres[row, 0]) ** 2 + (point[1] - spheres[row, 1]) ** 2
        is_within = squared + rise**2 < spheres[row, RADIUS] ** 2
        if (
            is_within
            and spheres[row, SPHERE_WEIGHT] >= weight
            and _is_in_outline(field, row, point[0], point[1])
        ):
            return True
    return False


@inlined
def is_plain_about(field: Field, point: Point, reach: float) -> bool:
    """Whether it is sure that no step has a surcharge within some metres of a point."""
    x, y, _ = point
    if field.lattice.columns or _may_meet_triangles(
        field, (x - reach, y - reach), (2 * reach, 2 * reach)
    ):
        return False
    for row in spheres_between(field, x - reach, x + reach):
        squared = (x - field.spheres[row, 0]) ** 2 + (y - field.spheres[row, 1]) ** 2
        if squared < (field.spheres[row, RADIUS] + reach) ** 2:
            return False
    return True


@inlined
def spheres_between(field: Field, one: float, other: float) -> range:
    """The rows of the spheres that may reach between two values of x."""
    if len(field.spheres) <= _FEW:
        return range(len(field.spheres))
    first = _spheres_left_of(field.spheres, min(one, other) - field.widest)
    return range(first, _spheres_left_of(field.spheres, max(one, other) + field.widest))


@inlined
def _spheres_left_of(spheres: Floats, x: float) -> int:
    low, high = 0, len(spheres)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if spheres[middle, 0] < x else (low, middle)
    return low


@inlined
def _weight_from(field: Field, count: int, at: float) -> tuple[float, float]:
    """The highest weight of the spans just after a fraction, or 0; and how far that holds."""
    spans, weight, until = field.spans, 0.0, 1.0
    for row in range(count):
        if spans[row, _ENTER] <= at < spans[row, _LEAVE]:
            leave = min(spans[row, _LEAVE], 1.0)
            if spans[row, _WEIGHT] > weight or (spans[row, _WEIGHT] == weight and leave > until):
                weight, until = spans[row, _WEIGHT], leave
    for row in range(count):
        if spans[row, _ENTER] > at and spans[row, _WEIGHT] > weight:
            until = min(until, spans[row, _ENTER])
    return weight, until


@inlined
def _find_spans(field: Field, start: Point, step: Point) -> int:
    """Write a span for each sphere and triangle that a step passes through; return how many."""
    spheres, grid, count = field.spheres, field.grid, 0
    for row in spheres_between(field, start[0], start[0] + step[0]):
        x, y = spheres[row, 0] - start[0], spheres[row, 1] - start[1]
        z, dz = (
            (spheres[row, 2] - start[2]) * spheres[row, STRETCH],
            step[2] * spheres[row, STRETCH],
        )
        squared, along = step[0] ** 2 + step[1] ** 2 + dz * dz, x * step[0] + y * step[1] + z * dz
        radius, weight = spheres[row, RADIUS], spheres[row, SPHERE_WEIGHT]
        layers = 2 if field.margin and weight > 1 else 1
        for layer in range(layers):
            room = along * along - squared * (
                x * x + y * y + z * z - (radius - layer * field.margin) ** 2
            )
            if room <= 0:
                break
            span = ((along - math.sqrt(room)) / squared, (along + math.sqrt(room)) / squared)
            paid = weight if layer == layers - 1 else 1 + _MARGIN_SHARE * (weight - 1)
            if field.outline_of[row] < len(field.outlines):
                count = _add_outlined(field, count, (span[0], span[1], paid), row, start, step)
            else:
                count = _add_span(field, count, span, paid, -1)
    if not _may_meet_triangles(field, (start[0], start[1]), (step[0], step[1])):
        return count
    lowest, highest = min(start[1], start[1] + step[1]), max(start[1], start[1] + step[1])
    for row in range(row_at(grid, lowest), row_at(grid, highest) + 1):
        below = grid.bottom + row * grid.size - start[1]
        enter, leave = _clipped((0.0, 1.0), -below, step[1])
        enter, leave = _clipped((enter, leave), below + grid.size, -step[1])
        one, other = start[0] + enter * step[0], start[0] + leave * step[0]
        first = row * grid.columns + column_at(grid, min(one, other))
        last = row * grid.columns + column_at(grid, max(one, other))
        for item in range(grid.starts[first], grid.starts[last + 1] * (enter <= leave)):
            triangle = grid.items[item]
            span = _within_triangle(field.triangles, triangle, start, step)
            count = _add_span(
                field, count, span, field.triangles[triangle, TRIANGLE_WEIGHT], triangle
            )
    return count


@inlined
def _may_meet_triangles(
    field: Field, start: tuple[float, float], step: tuple[float, float]
) -> bool:
    """Whether the box about a step overlaps the grid of the triangles."""
    grid = field.grid
    x, y = start[0] - grid.left, start[1] - grid.bottom
    if not len(field.triangles) or min(max(x, x + step[0]), max(y, y + step[1])) < 0:
        return False
    is_left_of_end = min(x, x + step[0]) <= grid.columns * grid.size
    return bool(is_left_of_end and min(y, y + step[1]) <= grid.rows * grid.size)


@inlined
def _add_outlined(
    field: Field, count: int, span: tuple[float, float, float], row: int, start: Point, step: Point
) -> int:
    """Add the parts within a sphere's outline of a span, which is given with its weight."""
    first, last = max(span[0], 0.0), min(span[1], 1.0)
    weight, piece = span[2], (last - first) / PIECES
    enter, was_inside = first, False
    for index in range(PIECES + 1 if piece > 0 else 0):
        at = first + index * piece
        is_inside = _is_in_outline(field, row, start[0] + at * step[0], start[1] + at * step[1])
        if is_inside and not was_inside:
            enter = max(at - piece, first)
        elif was_inside and not is_inside:
            count = _add_span(field, count, (enter, at), weight, -1)
        was_inside = is_inside
    return _add_span(field, count, (enter, last), weight, -1) if was_inside else count


@inlined
def _is_in_outline(field: Field, row: int, x: float, y: float) -> bool:
    """Whether a place is within a sphere's outline, or the sphere has none."""
    outlines, outline = field.outlines, field.outline_of[row]
    if outline >= len(outlines):
        return True
    x, y = x - field.spheres[row, 0], y - field.spheres[row, 1]
    rise = y / (abs(x) + abs(y) + 1e-300)
    quadrants = 2 - rise if x < 0 else rise + (4.0 if rise < 0 else 0.0)
    one = min(int(quadrants * _PER_QUADRANT), 4 * _PER_QUADRANT - 1)
    other = (one + 1) % (4 * _PER_QUADRANT)
    x0, y0 = outlines[outline, one, 0] - x, outlines[outline, one, 1] - y
    return bool(x0 * (outlines[outline, other, 1] - y) >= y0 * (outlines[outline, other, 0] - x))


@inlined
def _add_span(
    field: Field, count: int, span: tuple[float, float], weight: float, owner: int
) -> int:
    if not max(span[0], 0.0) < min(span[1], 1.0):
        return count
    for row in range(count if owner >= 0 else 0):
        if field.spans[row, _OWNER] == owner:
            return count
    field.spans[count, _ENTER], field.spans[count, _LEAVE] = span
    field.spans[count, _WEIGHT], field.spans[count, _OWNER] = weight, owner
    return count + 1


@inlined
def _within_triangle(triangles: Floats, row: int, start: Point, step: Point) -> tuple[float, float]:
    span = _clipped((0.0, 1.0), start[2] - triangles[row, LOW], step[2])
    span = _clipped(span, triangles[row, HIGH] - start[2], -step[2])
    x0, y0 = triangles[row, 4] - start[0], triangles[row, 5] - start[1]
    for corner in range(3):
        x1, y1 = triangles[row, 2 * corner] - start[0], triangles[row, 2 * corner + 1] - start[1]
        span = _clipped(span, x0 * y1 - y0 * x1, (x1 - x0) * step[1] - (y1 - y0) * step[0])
        x0, y0 = x1, y1
    return span


@inlined
def _clipped(span: tuple[float, float], value: float, slope: float) -> tuple[float, float]:
    """The part of a span of fractions t in which `value + slope * t` is not below 0."""
    if slope > 0:
        return max(span[0], -value / slope), span[1]
    if slope < 0:
        return span[0], min(span[1], -value / slope)
    return span if value >= 0 else (1.0, 0.0)
