"""Removing what rounding leaves where two shapes were meant to touch.

A wall that is flush with the edge of a floor leaves a sliver of that floor outside it, once both
are turned off the axes. Left there, the sliver would pass for a way through or along the wall.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import shapely

from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.geometry.shapes import Rows, cross, polygons_in
from outwit.plugins.space.geometry.tolerances import ON, WELD
from outwit.plugins.space.kernels import kernel
from outwit.plugins.space.navigation.baking.seams import sweep_keys

# Closing a gap bends an edge by this much at most, which must leave it joined to its neighbour.
_NARROW = WELD / 2


def simplified(shape: Any) -> Any:
    """The shape without the corners that lie on a straight edge."""
    simpler = shapely.simplify(shape, ON / 10, preserve_topology=False)
    # If the simpler outline crosses itself, GEOS repairs it, and may then drop a whole part.
    return simpler if abs(simpler.area - shape.area) <= ON * shape.length else shape


def without_slivers(shape: Any) -> Any:
    """The shape, pinched shut wherever it is only a hair wide. An equally thin hole stays."""
    shape = simplified(shape)
    corners = shapely.get_coordinates(shape)
    order = (keys := sweep_keys(corners)).argsort()
    if not _has_sliver(corners, keys, order, order.argsort()):
        return shape
    rings = _pinched(_welded(shapely.get_rings(shapely.orient_polygons(polygons_in(shape)[0]))))
    # `make_valid` can fail on rings that run back along themselves. A union of lines does not.
    faces = shapely.get_parts(shapely.polygonize([shapely.union_all(rings)]))
    # Two edges that are each led through the other's corners still have a sliver between them.
    faces = faces[shapely.area(faces) > _NARROW * shapely.length(faces) / 2]
    # A point of a face may lie in the very crack that was shut, so it only rules a face out.
    faces = faces[shapely.dwithin(shape, shapely.point_on_surface(faces), WELD)]
    is_inside = shapely.area(shapely.intersection(faces, shape)) > shapely.area(faces) / 2
    return thick_parts(shapely.union_all(faces[is_inside]))


def thick_parts(shape: Any) -> Any:
    """The polygons of a geometry that are more than a hair wide."""
    parts, _ = polygons_in(shape)
    thick = parts[shapely.area(parts) > ON * shapely.length(parts)]
    return shapely.multipolygons(thick) if len(thick) else shapely.MultiPolygon()


@kernel
def _has_sliver(corners: Floats, keys: Floats, order: Rows, ranks: Rows) -> bool:
    """Whether a corner of some closed rings is very near an edge that does not end there.

    `order` sorts the corners by their keys, and `ranks` gives the place of each in that order.
    `shapely.minimum_clearance` would take nearly as long as the triangulation.
    """
    ring = 0
    for edge in range(len(corners) - 1):
        x0, y0 = corners[edge, 0], corners[edge, 1]
        if edge > ring and x0 == corners[ring, 0] and y0 == corners[ring, 1]:
            ring = edge + 1
            continue
        dx, dy = corners[edge + 1, 0] - x0, corners[edge + 1, 1] - y0
        rank, squared = min(ranks[edge], ranks[edge + 1]), max(dx * dx + dy * dy, 1e-200)
        lowest, highest = min(keys[edge], keys[edge + 1]), max(keys[edge], keys[edge + 1])
        while rank and keys[order[rank - 1]] >= lowest - 2 * _NARROW:
            rank -= 1
        while rank < len(order) and keys[order[rank]] <= highest + 2 * _NARROW:
            x, y = corners[order[rank], 0] - x0, corners[order[rank], 1] - y0
            is_end, rank = (x == 0 and y == 0) or (x == dx and y == dy), rank + 1
            share = min(max((x * dx + y * dy) / squared, 0.0), 1.0)
            if not is_end and (x - share * dx) ** 2 + (y - share * dy) ** 2 < _NARROW**2:
                return True
    return False


def _welded(rings: Any) -> Any:
    """The rings, with the corners that only rounding has set apart made one."""
    corners, ring_of = shapely.get_coordinates(rings, return_index=True)
    spots, first = np.asarray(shapely.points(corners)), np.arange(len(corners))
    np.minimum.at(first, *shapely.STRtree(spots).query(spots, "dwithin", ON))
    return shapely.linearrings(corners[first[first]], indices=ring_of)


def _pinched(rings: Any) -> Any:
    """The rings, with each edge led through every corner that is just inside it."""
    corners, ring_of = shapely.get_coordinates(rings, return_index=True)
    firsts = np.flatnonzero(ring_of[:-1] == ring_of[1:])
    edges = np.stack((corners[firsts], corners[firsts + 1]), axis=1)
    tree = shapely.STRtree(np.asarray(shapely.linestrings(edges)))
    near, edge = tree.query(shapely.points(edges[:, 0]), "dwithin", _NARROW)
    points, (starts, ends) = edges[near, 0], edges[edge].transpose(1, 0, 2)
    steps, offsets = ends - starts, points - starts
    is_inside = cross(steps, offsets) >= -ON / 10 * np.hypot(*steps.T)
    added = is_inside & (points != starts).any(axis=1) & (points != ends).any(axis=1)

    # Each added corner comes after the start of its edge, in order along that edge.
    rows = np.concatenate((firsts, firsts[edge[added]]))
    along = np.concatenate((np.full(len(firsts), -np.inf), (steps * offsets).sum(axis=1)[added]))
    order = np.lexsort((along, rows))
    every = np.concatenate((corners[firsts], points[added]))
    return shapely.linearrings(every[order], indices=ring_of[rows[order]])
