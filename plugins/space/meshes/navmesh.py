"""An engine's own navigation mesh, as polygons whose edges meet exactly."""

from __future__ import annotations

import numpy as np
import shapely

from outwit.plugins.space.geometry.layout import height_on
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.geometry.shapes import Shapes, cross, repaired

# An exporter's rounding, in metres.
_ROUNDING = 1e-3


def faces_of(navmesh: Floats, step_height: float) -> tuple[Shapes, Floats]:
    """Each face as a flat polygon, and its plane."""
    corners = _welded(navmesh)
    one, two = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    kept = np.abs(cross(one, two)) > 1e-8
    corners, normals = corners[kept], np.cross(one, two)[kept]
    slopes = -normals[:, :2] / normals[:, 2:]
    planes = np.column_stack((slopes, corners[:, 0, 2] - (slopes * corners[:, 0, :2]).sum(axis=1)))
    return _with_joints(corners, planes, step_height), planes


def _with_joints(triangles: Floats, planes: Floats, step: float) -> Shapes:
    """Flat polygons, each with the corners of its neighbours that lie on its edges."""
    shapes = np.asarray(shapely.polygons(triangles[..., :2]))
    points = np.unique(triangles.reshape(-1, 3), axis=0)
    spots = np.asarray(shapely.points(points[:, :2]))
    rows, found = shapely.STRtree(spots).query(shapely.boundary(shapes), "dwithin", _ROUNDING)
    joins = np.abs(height_on(planes[rows], points[found]) - points[found, 2]) <= step
    joins &= (
        np.abs(triangles[rows] - points[found, None])[..., :2].max(axis=2) > 2 * _ROUNDING
    ).all(axis=1)
    for row in np.unique(rows[joins]):
        joints = shapely.multipoints(spots[found[joins & (rows == row)]])
        shapes[row] = shapely.snap(shapes[row], joints, 1.5 * _ROUNDING)
    return repaired(shapes)


def _welded(triangles: Floats) -> Floats:
    """The triangles, with corners that an exporter has left slightly apart made one."""
    points, rows = np.unique(triangles.reshape(-1, 3), axis=0, return_inverse=True)
    spots = np.asarray(shapely.points(points[:, :2]))
    one, other = shapely.STRtree(spots).query(spots, "dwithin", _ROUNDING)
    near, first = np.abs(points[one, 2] - points[other, 2]) <= _ROUNDING, np.arange(len(points))
    np.minimum.at(first, one[near], other[near])
    welded: Floats = points[first[first][rows.ravel()]].reshape(-1, 3, 3)
    return welded
