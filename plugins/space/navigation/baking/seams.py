"""Joining edges that run along each other: where tiles meet, and where floors do.

An edge is a (2, 3) pair of points with the walkable side on its left, so the two sides of a
joint run in opposite directions.
"""

from __future__ import annotations

import math

import numpy as np

from outwit.plugins.space.geometry.points import Bools, Floats, Ints
from outwit.plugins.space.geometry.shapes import Box, Rows
from outwit.plugins.space.geometry.tolerances import FLUSH, SEAM, WELD
from outwit.plugins.space.kernels import inlined, kernel

NO_TWIN = -1
# Irrational, so that x + y * this is different for different points of a grid.
_SKEW = 0.7548776662466927
_EDGE_ENDS = np.array((0, 1, 1, 2, 2, 0))


def sweep_keys(points: Floats, per_height: float = 0.0) -> Floats:
    """Where points lie along a slanting line. Sorting by this brings near ones together.

    Points that are d apart on the ground, and at one height, have keys less than 2 * d apart.
    """
    keys = points[..., 0] + _SKEW * points[..., 1]
    return keys + per_height * points[..., 2] if per_height else keys


def joints(edges: Floats, step: float, surfaces: Rows | None = None) -> tuple[Rows, Floats, Floats]:
    """The stretches along which another edge runs within a step's height.

    Each is the row of its edge, and the fractions of that edge at which it starts and ends.
    Given the surface of each edge, two edges of one surface never join: a wall lies between them.
    """
    one, other = sweep_keys(edges, 1.0).T
    lowest, highest = np.minimum(one, other), np.maximum(one, other) + step + SEAM
    order = lowest.argsort()
    sweep = (order, lowest[order].searchsorted(highest[order], "right"))
    edges, found = np.ascontiguousarray(edges), np.empty((2 * len(edges), 3))
    surfaces = np.arange(len(edges)) if surfaces is None else surfaces
    while (count := _find_joints(edges, surfaces, sweep, float(step), found)) > len(found):
        found = np.empty((count, 3))
    rows, start, end = found[:count].T
    return rows.astype(np.intp), start, end


def within(first: Floats, last: Floats, limit: float | Floats) -> tuple[Floats, Floats]:
    """The fractions between which a value that runs from `first` to `last` is within +-limit.

    Where it never is, the first fraction is not below the second.
    """
    change = np.where(last == first, 1e-200, last - first)
    one, other = (-limit - first) / change, (limit - first) / change
    return np.clip(np.minimum(one, other), 0, 1), np.clip(np.maximum(one, other), 0, 1)


def between(edges: Floats, start: Floats, end: Floats) -> Floats:
    """The part of each edge between two fractions. An end that is kept stays exactly as it is."""
    fractions = np.stack((start, end), axis=1)[..., None]
    inner = edges[:, :1] + fractions * (edges[:, 1:] - edges[:, :1])
    return np.where(fractions == 1, edges[:, 1:], inner)


def edges_of_triangles(triangles: Floats) -> Floats:
    """Edge 3 * t + k runs from corner k of triangle t to the next."""
    return triangles.take(_EDGE_ENDS, axis=1).reshape(-1, 2, 3)


def edges_at(triangles: Floats, rows: Rows) -> Floats:
    """Some of the triangles' edges, by number."""
    ends = np.array((rows, rows - rows % 3 + (rows + 1) % 3)).T
    return triangles.reshape(-1, 3).take(ends, axis=0)


def on_box(edges: Floats, box: Box | Floats, tolerance: float) -> Bools:
    """Which edges lie along a side of a box: of one for all, or of (n, 1, 4) for each."""
    is_near = np.abs(edges[..., [0, 1, 0, 1]] - box) <= tolerance
    left, bottom, right, top = (is_near[:, 0] & is_near[:, 1]).T
    return np.asarray(left | bottom | right | top)


def split_at_joints(
    triangles: Floats, seams: Rows, edges: Floats, step: float
) -> tuple[Floats, Rows]:
    """Split triangles until each joint among some of their edges is whole on both sides.

    `seams` has the numbers of the `edges`. Returns the triangles, in their old order, and the row
    of the one that each came from.
    """
    rows, start, end = joints(edges, step)
    rows, fractions = np.concatenate((rows, rows)), np.concatenate((start, end))
    lengths = np.hypot(*(edges[:, 1, :2] - edges[:, 0, :2]).T)[rows]
    inner = (fractions * lengths > WELD) & ((1 - fractions) * lengths > WELD)
    numbers, fractions = seams[rows[inner]], fractions[inner]
    order, most = np.lexsort((fractions, numbers)), len(triangles) + 3 * len(numbers)
    split, origins = np.empty((most, 3, 3)), np.empty(most, np.intp)
    count = _split(
        np.ascontiguousarray(triangles), numbers[order], fractions[order], split, origins
    )
    return split[:count], origins[:count]


def twins_of(triangles: Floats, step: float, pieces: Rows | None = None) -> Ints:
    """For each edge of the triangles, the one that runs back along it, or NO_TWIN.

    Given the piece that each triangle was cut from, edges of two pieces need only nearly match.
    Within one piece they never do: that would join the two walls of a very narrow passage.
    """
    edges = edges_of_triangles(triangles)
    twins = np.full(len(edges), NO_TWIN, dtype=np.int32)
    _pair(edges, twins, np.arange(len(edges)) // 3, 0.0, step)
    if pieces is not None and len(pieces) and pieces[0] != pieces[-1]:
        _pair(edges, twins, pieces.repeat(3), 1.5 * WELD, step)
    return twins


def twins_across(edges: Floats, tiles: Rows, step: float) -> Ints:
    """For each of some edges on tiles' rims, the one of another tile that runs back along it."""
    twins = np.full(len(edges), NO_TWIN, dtype=np.int32)
    for tolerance in (0.0, 1.5 * WELD):
        _pair(edges, twins, tiles, tolerance, step)
    return twins


def _pair(edges: Floats, twins: Ints, groups: Rows, tolerance: float, step: float) -> None:
    """Make twins of the free edges that match, if they are in different groups."""
    rows, rise = np.flatnonzero(twins == NO_TWIN), step + 100 * WELD
    # Height counts a little, so that each storey of a tower meets only its own edges.
    keys = sweep_keys(edges[:, 0] + edges[:, 1], 0.01)[rows]
    order, reach = keys.argsort(kind="stable"), 4 * WELD + 4 * tolerance + 0.02 * rise
    _match(edges, groups, (rows[order], keys[order]), (reach, tolerance, rise), twins)


@kernel
def _match(
    edges: Floats,
    groups: Rows,
    sweep: tuple[Rows, Floats],
    limits: tuple[float, float, float],
    twins: Ints,
) -> None:
    """Give each free edge in turn the first that matches it, of those whose keys are in reach."""
    (rows, keys), (reach, tolerance, rise) = sweep, limits
    for first in range(len(rows)):
        one = rows[first]
        for second in range(first + 1, len(rows)):
            if twins[one] != NO_TWIN or keys[second] - keys[first] > reach:
                break
            other = rows[second]
            fits = twins[other] == NO_TWIN and groups[one] != groups[other]
            for end in range(2):
                for axis in range(3):
                    gap = abs(edges[one, end, axis] - edges[other, 1 - end, axis])
                    fits &= gap <= (rise if axis == 2 else tolerance)
            if fits and _are_opposed(edges, one, other):
                twins[one], twins[other] = other, one


@inlined
def _are_opposed(edges: Floats, one: int, other: int) -> bool:
    dx, dy = edges[one, 1, 0] - edges[one, 0, 0], edges[one, 1, 1] - edges[one, 0, 1]
    their_x, their_y = (
        edges[other, 1, 0] - edges[other, 0, 0],
        edges[other, 1, 1] - edges[other, 0, 1],
    )
    return bool(dx * their_x + dy * their_y < 0)


@kernel
def _find_joints(
    edges: Floats, surfaces: Rows, sweep: tuple[Rows, Rows], step: float, found: Floats
) -> int:
    """Write the row, start and end of each joint, while they fit, and count them.

    `sweep` has the rows in order of their keys, and for each the first that is beyond its reach.
    """
    (rows, beyond), count = sweep, 0
    for first in range(len(rows)):
        for second in range(first + 1, beyond[first]):
            one, other = rows[first], rows[second]
            if surfaces[one] == surfaces[other] or not _are_opposed(edges, one, other):
                continue
            for _ in range(2):
                start, end = _joint(edges, one, other, step)
                if start < end and count < len(found):
                    found[count, 0], found[count, 1], found[count, 2] = one, start, end
                count += start < end
                one, other = other, one
    return count


@inlined
def _joint(edges: Floats, one: int, other: int, step: float) -> tuple[float, float]:
    """The fractions of one edge between which an opposed edge joins it, or two zeros."""
    length = math.hypot(edges[one, 1, 0] - edges[one, 0, 0], edges[one, 1, 1] - edges[one, 0, 1])
    along, aside, above = _seen_from(edges, one, length, other, 1)
    last_along, last_aside, last_above = _seen_from(edges, one, length, other, 0)
    start, end = max(along, 0.0), min(last_along, 1.0)
    if (end - start) * length <= WELD:
        return 0.0, 0.0
    drift, climb = last_aside - aside, last_above - above
    first, last = (start - along) / (last_along - along), (end - along) / (last_along - along)
    if max(abs(aside + first * drift), abs(aside + last * drift)) > WELD:
        return 0.0, 0.0
    above, climb = above + first * climb, (last - first) * climb
    climb = 1e-200 if climb == 0 else climb
    low, high = (-step - FLUSH - above) / climb, (step + FLUSH - above) / climb
    first, last = max(min(low, high), 0.0), min(max(low, high), 1.0)
    start, end = start + first * (end - start), start + last * (end - start)
    return (start, end) if (end - start) * length > WELD else (0.0, 0.0)


@inlined
def _seen_from(
    edges: Floats, one: int, length: float, other: int, end: int
) -> tuple[float, float, float]:
    """Where another edge's end is: the fraction along one edge, and the metres aside and above."""
    x0, y0, z0 = edges[one, 0, 0], edges[one, 0, 1], edges[one, 0, 2]
    dx, dy, dz = edges[one, 1, 0] - x0, edges[one, 1, 1] - y0, edges[one, 1, 2] - z0
    x, y, z = edges[other, end, 0] - x0, edges[other, end, 1] - y0, edges[other, end, 2] - z0
    fraction = (x * dx + y * dy) / (length * length)
    return fraction, (dx * y - dy * x) / length, z - fraction * dz


@kernel
def _split(triangles: Floats, edges: Rows, fractions: Floats, out: Floats, origins: Rows) -> int:
    """Copy the triangles, cut at some fractions of some edges, which are in order. Count them.

    One that is cut becomes a fan from its middle, which has no slivers.
    """
    count = cut = 0
    for cell in range(len(triangles)):
        first = count
        if cut == len(edges) or edges[cut] >= 3 * cell + 3:
            for corner in range(3):
                for axis in range(3):
                    out[count, corner, axis] = triangles[cell, corner, axis]
            origins[count], count = cell, count + 1
            continue
        for corner in range(3):
            _write_point(triangles[cell], corner, 0.0, out[count, 0])
            count += 1
            while cut < len(edges) and edges[cut] == 3 * cell + corner:
                point, before = out[count, 0], out[count - 1, 0]
                _write_point(triangles[cell], corner, fractions[cut], point)
                count += math.hypot(point[0] - before[0], point[1] - before[1]) > WELD
                cut += 1
        for row in range(first, count):
            origins[row], corners = cell, triangles[cell]
            for axis in range(3):
                out[row, 1, axis] = out[row + 1 if row + 1 < count else first, 0, axis]
                out[row, 2, axis] = (corners[0, axis] + corners[1, axis] + corners[2, axis]) / 3
    return count


@inlined
def _write_point(triangle: Floats, corner: int, fraction: float, point: Floats) -> None:
    for axis in range(3):
        start = triangle[corner, axis]
        point[axis] = start + fraction * (triangle[(corner + 1) % 3, axis] - start)
