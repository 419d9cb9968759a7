"""Polygon work that shapely needs help with: repair, triangles, convex pieces."""

from __future__ import annotations

import itertools
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from outwit.plugins.space.geometry.points import Floats

Shapes = NDArray[np.object_]
Rows = NDArray[np.intp]
Box = tuple[float, float, float, float]
HalfPlane = tuple[float, float, float]
"""(a, b, c): the points where a * x + b * y <= c."""

_POLYGON = shapely.GeometryType.POLYGON
# GEOS triangulates in more than linear time, so larger polygons are cut up first.
_MOST_CORNERS = 600
# The quick union is for this many boxes at most, each of which overlaps this many on average.
_MOST_BOXES, _MOST_OVERLAPS = 1000, 4
# Polygons whose boxes meet more than this many others' on average make too many groups.
_MOST_NEIGHBOURS = 12
# Cuts fall just off the middle, where an edge of a hand-made level is unlikely to lie.
_OFF_CENTRE = 0.50731


def as_shapes(shapes: Any) -> Shapes:
    """A list of geometries as an array."""
    array = np.empty(len(shapes), dtype=object)
    array[:] = shapes
    return array


def polygons_in(shapes: Any) -> tuple[Shapes, Rows]:
    """The polygons in some geometries, less any lines and points, and the index of each's owner."""
    parts = np.array(shapes, object, ndmin=1)
    owners = np.arange(len(parts))
    while ((kinds := shapely.get_type_id(parts)) > _POLYGON).any():
        parts, inner = shapely.get_parts(parts, return_index=True)
        owners = owners[inner]
    keep = (kinds == _POLYGON) & ~shapely.is_empty(parts)
    return parts[keep], owners[keep]


def polygonal(shape: Any) -> Any:
    """An overlay's result less the lines and points that it may hold."""
    if isinstance(shape, shapely.Polygon | shapely.MultiPolygon):
        return shape
    return shapely.MultiPolygon(list(polygons_in(shape)[0]))


def repaired(shapes: Shapes) -> Shapes:
    """The shapes, each self-crossing one replaced by all the area that its outline encloses."""
    broken = ~shapely.is_valid(shapes)
    if broken.any():
        shapes = shapes.copy()
        mended = shapely.make_valid(shapes[broken], method="structure", keep_collapsed=False)
        shapes[broken] = [polygonal(shape) for shape in mended]
    return shapes


def union_of(shapes: list[Any]) -> Any:
    """The union of polygonal shapes."""
    if len(shapes) <= _MOST_BOXES and _are_sparse_boxes(shapes):
        # This is twice as fast. But its arithmetic is exact only for boxes along the axes, and its
        # time grows with the square of the number that overlap.
        return shapely.GeometryCollection(shapes).buffer(0)
    return shapely.union_all(shapes)


def without(shape: Any, cutters: Shapes) -> Any:
    """A polygonal shape less some polygons.

    An overlay costs much the same whether it takes out one polygon or many that are apart. So
    they go in a few groups, each with no two that touch, which is twice as fast as their union.
    """
    parts, _ = polygons_in(cutters)
    later, earlier = shapely.STRtree(parts).query(parts)
    if len(later) > _MOST_NEIGHBOURS * len(parts):
        return polygonal(shape - shapely.union_all(parts))
    groups, firsts = list[int](), later.searchsorted(np.arange(len(parts) + 1)).tolist()
    neighbours = earlier.tolist()
    for row, (first, end) in enumerate(itertools.pairwise(firsts)):
        taken = {groups[other] for other in neighbours[first:end] if other < row}
        groups.append(min(set(range(len(taken) + 1)) - taken))
    for group in range(max(groups, default=-1) + 1):
        shape = polygonal(shape - shapely.multipolygons(parts[np.equal(groups, group)]))
    return shape


def _are_sparse_boxes(shapes: list[Any]) -> bool:
    left, bottom, right, top = shapely.bounds(shapes).T
    if (shapely.area(shapes) != (right - left) * (top - bottom)).any():
        return False
    before = (left[:, None] < right) & (bottom[:, None] < top)
    return bool(np.count_nonzero(before & before.T) <= _MOST_OVERLAPS * len(shapes))


def halves(box: Box) -> tuple[Box, Box]:
    """A box cut across its longer side."""
    left, bottom, right, top = box
    if right - left >= top - bottom:
        cut = left + (right - left) * _OFF_CENTRE
        return (left, bottom, cut, top), (cut, bottom, right, top)
    cut = bottom + (top - bottom) * _OFF_CENTRE
    return (left, bottom, right, cut), (left, cut, right, top)


def clipped(corners: list[Any], limits: list[HalfPlane]) -> list[Any]:
    """The part of a convex polygon that lies within all of the half-planes."""
    for a, b, c in limits:
        kept = []
        for (x0, y0), (x1, y1) in zip(corners, corners[1:] + corners[:1], strict=True):
            room0, room1 = c - a * x0 - b * y0, c - a * x1 - b * y1
            if room0 >= 0:
                kept.append((x0, y0))
            if (room0 > 0 > room1) or (room0 < 0 < room1):
                share = room0 / (room0 - room1)
                kept.append((x0 + share * (x1 - x0), y0 + share * (y1 - y0)))
        corners = kept
    return corners


def edges_of(shape: Any) -> Floats:
    """The (n, 2, 2) edges of a polygonal shape, ring by ring, each with the inside on its left."""
    return edges_with_owners(shape)[0]


def edges_with_owners(shapes: Any) -> tuple[Floats, Rows]:
    """The edges of several shapes, as `edges_of` gives them, and the shape that each is of."""
    parts, owners = polygons_in(shapes)
    rings, part = shapely.get_rings(shapely.orient_polygons(parts), return_index=True)
    corners, ring = shapely.get_coordinates(rings, return_index=True)
    x, y = (corners[:-1] != corners[1:]).T
    starts = np.flatnonzero((ring[:-1] == ring[1:]) & (x | y))
    return corners.take(starts[:, None] + (0, 1), axis=0), owners[part[ring[starts]]]


def triangles_of(polygon: Any) -> tuple[Floats, bool]:
    """A polygon as (n, 3, 2) anticlockwise triangles, and whether it had to be cut to get them.

    After a cut, triangles on its two sides need not share their corners.
    """
    if (whole := _triangulate(polygon)) is not None:
        return whole, False
    return _in_halves(polygon), True


def convex_pieces(shapes: Shapes) -> tuple[Floats, Rows, Rows]:
    """Convex anticlockwise pieces that make up the shapes.

    Returns all their corners, the number of corners of each piece, and the shape that it is of.
    """
    parts, owners = polygons_in(shapes)
    hulls = shapely.orient_polygons(shapely.convex_hull(parts))
    convex = shapely.area(hulls) <= shapely.area(parts) * (1 + 1e-12)
    corners = shapely.get_coordinates(hulls[convex])
    closed = shapely.get_num_coordinates(hulls[convex])
    points = [np.delete(corners, np.cumsum(closed) - 1, axis=0)]
    counts, pieces_of = [closed - 1], [owners[convex]]
    for part, owner in zip(parts[~convex], owners[~convex], strict=True):
        triangles = _in_small_parts(part)
        points.append(triangles.reshape(-1, 2))
        counts.append(np.full(len(triangles), 3))
        pieces_of.append(np.full(len(triangles), owner))
    return np.concatenate(points), np.concatenate(counts), np.concatenate(pieces_of)


def same_objects(first: Shapes, second: Shapes) -> tuple[Rows, Rows]:
    """A row in each array for every object that is in both."""
    ids = (np.fromiter(map(id, each.tolist()), np.int64, len(each)) for each in (first, second))
    return np.intersect1d(next(ids), next(ids), return_indices=True)[1:]


class Pieces(NamedTuple):
    """Some shapes, and what `convex_pieces` gives for them."""

    shapes: Shapes
    corners: Floats
    counts: Rows
    owners: Rows

    @classmethod
    def of(cls, shapes: Shapes, earlier: Pieces | None = None) -> Pieces:
        """Cut up the shapes, but for the very ones that were cut up earlier."""
        if earlier is None:
            return cls(shapes, *convex_pieces(shapes))
        (rows, old_rows), now_at = (
            same_objects(shapes, earlier.shapes),
            np.full(len(earlier.shapes), -1),
        )
        now_at[old_rows], new = rows, np.delete(np.arange(len(shapes)), rows)
        corners, counts, owners = convex_pieces(shapes[new])
        kept = now_at[earlier.owners] >= 0
        return cls(
            shapes,
            np.concatenate((earlier.corners.compress(kept.repeat(earlier.counts), 0), corners)),
            np.concatenate((earlier.counts[kept], counts)),
            np.concatenate((now_at[earlier.owners[kept]], new[owners])),
        )


def cross(first: Floats, second: Floats) -> Floats:
    """The z of the cross product of vectors in the ground plane."""
    result: Floats = first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]
    return result


def _in_small_parts(polygon: Any) -> Floats:
    if shapely.get_num_coordinates(polygon) > _MOST_CORNERS:
        return _in_halves(polygon)
    return triangles_of(polygon)[0]


def _in_halves(polygon: Any) -> Floats:
    boxes = [shapely.box(*half) for half in halves(polygon.bounds)]
    parts, _ = polygons_in(shapely.intersection(polygon, boxes))
    return np.concatenate([np.empty((0, 3, 2)), *map(_in_small_parts, parts)])


def _triangulate(polygon: Any) -> Floats | None:
    """GEOS fails on some valid polygons whose holes touch, but seldom on their mirror images."""
    area = polygon.area
    for order, signs in itertools.product(([0, 1], [1, 0]), ([1.0, 1.0], [-1.0, -1.0])):
        mirrored = polygon
        if order != [0, 1] or signs[0] < 0:
            flipped = shapely.get_coordinates(polygon)[:, order] * signs
            mirrored = shapely.set_coordinates(polygon, flipped)
        try:
            found = shapely.constrained_delaunay_triangles(mirrored)
        except shapely.errors.GEOSException:
            continue
        corners = (shapely.get_coordinates(found) * signs)[:, order]
        triangles: Floats = corners.reshape(-1, 4, 2)[:, :3]
        doubled = cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        if abs(np.abs(doubled).sum() / 2 - area) <= 1e-9 * max(area, 1.0):
            # GEOS winds them all one way. A sliver's own sign is rounding, so it follows the rest.
            return triangles if doubled.sum() >= 0 else triangles[:, ::-1]
    return None
