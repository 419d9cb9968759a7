"""Providers that find the upright edges of walls."""

from __future__ import annotations

import math

import attrs
import numpy as np
from attrs.validators import ge, gt, le

from outwit.plugins.cover import Candidates, CoverContext, distinct_rows
from outwit.providers.cover.patterns import (
    Floats,
    SearchingProvider,
    headings,
    without_duplicates,
)

# Each round looks at this many rays between the two that an edge lies between.
_RAYS_PER_ROUND = 15
_ROUNDS = 3


@attrs.frozen
class CornerEdge(SearchingProvider):
    """A spot at each corner that the agent sees, off the face that it sees, with that normal.

    A corner is where the depth jumps between two rays of a sweep; more rays then pin it down.

    Parameters:
        scan_resolution: The rays in the sweep.
        scan_range: Their length, in metres.
        corner_offset: How far from the face the spot is, in metres.
        edge_depth_sensitivity: The least jump in depth that is a corner, in metres.
    """

    name = "corner_edge"

    scan_resolution: int = attrs.field(default=64, validator=[ge(3), le(10_000)])
    scan_range: float = attrs.field(default=15.0, validator=gt(0))
    corner_offset: float = attrs.field(default=0.6, validator=ge(0))
    edge_depth_sensitivity: float = attrs.field(default=2.0, validator=gt(0))

    def search(self, context: CoverContext) -> Candidates:
        jump = self.edge_depth_sensitivity
        corners, normals = _corners(context, self.scan_resolution, self.scan_range, jump)
        spots, found = context.navigation.nearest(corners + normals * self.corner_offset, 1.0, 1.0)
        spots, normals = spots[found], normals[found]
        rows = distinct_rows(spots, 0.5)
        return Candidates.from_points(spots[rows], normals[rows])


@attrs.frozen
class RoomClearance(SearchingProvider):
    """A fan of points about each corner that the agent sees, for clearing it a slice at a time.

    The fan is centred on the normal of the face, and each point sees its corner. A point's own
    normal leads away from the corner.

    Parameters:
        scan_range: How far to look for corners, in metres.
        ray_density: The rays in the sweep.
        stand_off_distance: How far from the corner the points are, in metres.
        points_per_corner: The points in a fan.
        arc_angle: The full angle of a fan.
    """

    name = "room_clearance"

    scan_range: float = attrs.field(default=10.0, validator=gt(0))
    ray_density: int = attrs.field(default=32, validator=[ge(3), le(10_000)])
    stand_off_distance: float = attrs.field(default=2.0, validator=gt(0))
    points_per_corner: int = attrs.field(default=5, validator=[ge(1), le(360)])
    arc_angle: float = attrs.field(default=90.0, validator=[ge(0), le(360)])

    def search(self, context: CoverContext) -> Candidates:
        corners, normals = _corners(context, self.ray_density, self.scan_range, 1.0)
        count = self.points_per_corner
        sweep = np.linspace(-0.5, 0.5, count) if count > 1 else np.zeros(1)
        angles = np.arctan2(normals[:, 1:2], normals[:, :1]) + math.radians(self.arc_angle) * sweep
        outwards = headings(angles).reshape(-1, 3)
        pivots = corners.repeat(count, axis=0)
        spots, found = context.navigation.nearest(
            pivots + outwards * self.stand_off_distance, 0.5, 1.0
        )
        chest = (0.0, 0.0, context.heights()[1])
        found &= context.sight.clear(
            spots + chest, pivots + 0.01 * normals.repeat(count, 0) + chest
        )
        return without_duplicates(spots[found], outwards[found])


def _corners(context: CoverContext, rays: int, reach: float, jump: float) -> tuple[Floats, Floats]:
    """The feet of the edges at which a sweep's depth jumps, and the normals of their faces."""
    centre = context.centre[None]

    def sweep(angles: Floats) -> tuple[Floats, Floats]:
        """The depth and the normal of each ray. One that misses is deeper than any jump."""
        hits = context.scan(centre, headings(angles.ravel()) * reach)
        depths = np.minimum(hits.distance, reach + 2 * jump).reshape(angles.shape)
        return depths, hits.normal.reshape(*angles.shape, 3)

    step = math.tau / rays
    depths, _ = sweep(np.linspace(0, math.tau, rays, endpoint=False))
    starts = np.flatnonzero(np.abs(np.roll(depths, -1) - depths) > jump) * step
    rows = np.arange(len(starts))
    for _ in range(_ROUNDS):
        step /= _RAYS_PER_ROUND + 1
        angles = starts[:, None] + np.arange(_RAYS_PER_ROUND + 2) * step
        depths, normals = sweep(angles)
        before = np.abs(np.diff(depths, axis=1)).argmax(axis=1)
        starts = angles[rows, before]
    near = np.where(depths[rows, before] < depths[rows, before + 1], before, before + 1)
    # A wall that is seen at a slant, or that runs out of range, only looked like a jump.
    real = np.abs(depths[rows, before] - depths[rows, before + 1]) > jump
    real &= (depths[rows, near] < 0.99 * reach) & (np.abs(normals[rows, near, 2]) < 0.5)
    corners = centre + headings(angles[rows, near]) * depths[rows, near, None]
    return corners[real], normals[rows, near][real]
