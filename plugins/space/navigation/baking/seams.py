"""Joining edges that run along each other: where tiles meet, and where floors do.

An edge is a (2, 3) pair of points with the walkable side on its left, so the two sides of a
joint run in opposite directions.
"""

from __future__ import annotations

import numpy as np

from outwit.plugins.space.geometry import boxes
from outwit.plugins.space.geometry.points import Bools, Floats, Ints
from outwit.plugins.space.geometry.shapes import Box, Rows, cross
from outwit.plugins.space.geometry.tolerances import FLUSH, SEAM, WELD

NO_TWIN = -1
# Irrational, so that x + y * this is different for different points of a grid.
_SKEW = 0.7548776662466927


def joints(edges: Floats, step: float, surfaces: Rows | None = None) -> tuple[Rows, Floats, Floats]:
    """The stretches along which another edge runs within a step's height.

    Each is the row of its edge, and the fractions of that edge at which it starts and ends.
    Given the surface of each edge, two edges of one surface never join: a wall lies between them.
    """
    around = boxes.grown(boxes.around_edges(edges), WELD, step / 2 + SEAM)
    rows, others = boxes.meeting(around, around)
    steps = edges[:, 1] - edges[:, 0]
    opposed = (steps[rows, :2] * steps[others, :2]).sum(axis=1) < 0
    if surfaces is not None:
        opposed &= surfaces[rows] != surfaces[others]
    rows, others = rows[opposed], others[opposed]

    along = steps[rows]
    lengths = np.hypot(along[:, 0], along[:, 1])
    ends = edges[others, ::-1] - edges[rows, :1]
    fractions = (ends[..., :2] * along[:, None, :2]).sum(axis=2) / lengths[:, None] ** 2
    aside = cross(along[:, None], ends) / lengths[:, None]
    above = ends[..., 2] - fractions * along[:, 2:]
    span = np.diff(fractions, axis=1)
    overlap = np.clip(fractions, 0, 1)
    share = (overlap - fractions[:, :1]) / np.where(span > 0, span, np.inf)
    aside = aside[:, :1] + share * np.diff(aside, axis=1)
    above = above[:, :1] + share * np.diff(above, axis=1)

    first, last = within(above[:, 0], above[:, 1], step + FLUSH)
    shared = overlap[:, 1] - overlap[:, 0]
    start, end = overlap[:, 0] + first * shared, overlap[:, 0] + last * shared
    joined = (np.abs(aside) <= WELD).all(axis=1) & ((end - start) * lengths > WELD)
    return rows[joined], start[joined], end[joined]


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
    return np.stack((triangles, np.roll(triangles, -1, axis=1)), axis=2).reshape(-1, 2, 3)


def edges_at(triangles: Floats, rows: Rows) -> Floats:
    """Some of the triangles' edges, by number."""
    cells, corners = np.divmod(rows, 3)
    return np.stack((triangles[cells, corners], triangles[cells, (corners + 1) % 3]), axis=1)


def on_box(edges: Floats, box: Box | Floats, tolerance: float) -> Bools:
    """Which edges lie along a side of a box: of one for all, or of (n, 1, 4) for each."""
    is_near = np.abs(edges[..., [0, 1, 0, 1]] - box) <= tolerance
    return np.asarray((is_near[:, 0] & is_near[:, 1]).any(axis=1))


def split_at_joints(
    triangles: Floats, seams: Rows, edges: Floats, step: float
) -> tuple[Floats, Rows]:
    """Split triangles until each joint among some of their edges is whole on both sides.

    `seams` has the numbers of the `edges`. Returns the triangles, and the row of the one that each
    came from.
    """
    cells, corners = np.divmod(seams, 3)
    rows, start, end = joints(edges, step)
    rows, fractions = np.tile(rows, 2), np.concatenate((start, end))
    lengths = np.hypot(*(edges[rows, 1, :2] - edges[rows, 0, :2]).T)
    inner = (fractions * lengths > WELD) & ((1 - fractions) * lengths > WELD)

    cuts: dict[int, list[tuple[int, float]]] = {}
    for row, fraction in zip(rows[inner].tolist(), fractions[inner].tolist(), strict=True):
        cuts.setdefault(int(cells[row]), []).append((int(corners[row]), fraction))
    whole = np.delete(np.arange(len(triangles)), list(cuts))
    fans = [_fan(triangles[cell], places) for cell, places in cuts.items()]
    origins = [np.full(len(fan), cell) for fan, cell in zip(fans, cuts, strict=True)]
    return np.concatenate((triangles[whole], *fans)), np.concatenate((whole, *origins))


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
    rows = np.flatnonzero(twins == NO_TWIN)
    x, y, z = (edges[rows, 0] + edges[rows, 1]).T
    keys, rise = x + _SKEW * y, step + 100 * WELD
    order = np.argsort(keys)
    rows, keys, z = rows[order], keys[order], z[order]
    reach = 4 * tolerance
    if len(z) and np.ptp(z) > 2 * rise:
        # Edges at one place are put in order of height, so that each storey meets only its own.
        place = np.cumsum(np.diff(keys, prepend=keys[0]) > reach)
        keys, reach = place * (np.ptp(z) + 4 * rise) + z, 2 * rise
        order = np.argsort(keys)
        rows, keys = rows[order], keys[order]
    for shift in range(1, len(rows)):
        near = np.flatnonzero(keys[shift:] - keys[:-shift] <= reach)
        if not len(near):
            break
        one, other = rows[near], rows[near + shift]
        first, second = edges[one], edges[other, ::-1]
        fits = (np.abs(first - second) <= (tolerance, tolerance, rise)).all(axis=(1, 2))
        fits &= (np.diff(first, axis=1) * np.diff(second, axis=1))[:, 0, :2].sum(axis=1) > 0
        fits &= (twins[one] == NO_TWIN) & (twins[other] == NO_TWIN)
        fits &= groups[one] != groups[other]
        fits &= ~np.isin(one, other[fits])
        twins[one[fits]], twins[other[fits]] = other[fits], one[fits]


def _fan(triangle: Floats, cuts: list[tuple[int, float]]) -> Floats:
    """A triangle with more corners on its edges, as a fan from its middle, which has no slivers."""
    outline: list[Floats] = []
    for corner, fraction in sorted([*cuts, (0, 0.0), (1, 0.0), (2, 0.0)]):
        point = triangle[corner] + fraction * (triangle[(corner + 1) % 3] - triangle[corner])
        if not fraction or np.hypot(*(point - outline[-1])[:2]) > WELD:
            outline.append(point)
    ring = np.array(outline)
    middle = np.broadcast_to(triangle.mean(axis=0), ring.shape)
    return np.stack((ring, np.roll(ring, -1, axis=0), middle), axis=1)
