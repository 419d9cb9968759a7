"""Providers that find cover by casting rays at obstacles."""

from __future__ import annotations

import attrs
import numpy as np
from attrs.validators import ge, gt, le

from outwit.plugins.cover import Candidates, CoverContext, distinct_rows, ring_points
from outwit.providers.cover.patterns import (
    SearchingProvider,
    at_most,
    compass,
    walkable,
    within_radius,
)

# How far a spot may shift to make room for the body.
_REACH = 1.0
_ONES = np.ones(3)


@attrs.frozen
class BehindObstacle(SearchingProvider):
    """The far side of each obstacle that the agent sees around it.

    It casts `candidates_per_provider` level rays from the agent's centre. Each that meets an
    obstacle gives a spot past the face that it comes out of, with that face's normal.

    Parameters:
        gap: The room left between the body and the face, in metres.
    """

    name = "behind_obstacle"

    gap: float = attrs.field(default=0.2, validator=ge(0))

    def search(self, context: CoverContext) -> Candidates:
        directions = compass(context.candidate_count)
        origin = context.centre + (0.0, 0.0, context.heights()[1])
        _, exits = context.sight.pierce(origin, origin + directions * context.search_radius)
        # A ray that comes out through a ramp has found no upright face to stand behind.
        out = (exits.hit & (np.abs(exits.normal[:, 2]) < 0.5)).nonzero()[0]
        normals = exits.normal.take(out, 0)
        faces = context.centre + directions.take(out, 0) * exits.distance.take(out)[:, None]
        spots = faces + normals * (context.agent.radius + self.gap)
        spots, has_room = context.navigation.nearest(spots, _REACH, rise=context.level.headroom / 2)
        beyond = ((spots - faces) * normals).dot(_ONES) >= 0
        keep = (has_room & beyond & within_radius(context, spots)).nonzero()[0]
        keep = keep.take(distinct_rows(spots.take(keep, 0)))
        return Candidates(spots.take(keep, 0), normals.take(keep, 0))


@attrs.frozen
class AutomaticCover(SearchingProvider):
    """Points on rings that are hidden, with an obstacle close by towards the nearest threat.

    Each ring has `candidates_per_provider` points. The normal is that of the obstacle's face.
    With no threats it gives nothing.

    Parameters:
        rings: How many rings, the outermost at the search radius.
        max_cover_distance: How far from the point the obstacle may be, in metres.
    """

    name = "automatic_cover"

    rings: int = attrs.field(default=3, validator=[ge(1), le(100)])
    max_cover_distance: float = attrs.field(default=3.0, validator=gt(0))

    def search(self, context: CoverContext) -> Candidates:
        if not context.threats:
            return Candidates.from_points([])
        count = self.rings * context.candidate_count
        rings = ring_points(context.centre, context.search_radius, count, rings=self.rings)
        points = walkable(context, rings)
        points = points[within_radius(context, points) & ~context.in_view(points)]
        origins = points + (0.0, 0.0, context.heights()[1])
        nearest = np.linalg.norm(context.threat_eyes[:, None] - origins, axis=2).argmin(axis=0)
        hits = context.sight.cast(origins, context.threat_eyes[nearest])
        close = hits.distance <= self.max_cover_distance
        return Candidates.from_points(points[close], hits.normal[close])


@attrs.frozen
class ChokePoint(SearchingProvider):
    """The middles of doorways, corridors and bridges, whichever way they run. It gives no normals.

    It measures the way across from points along every wall and ledge within the search radius.

    Parameters:
        max_passage_width: The widest passage that counts, in metres.
        wall_scan_range: How far to look for the other side; by default that width.
    """

    name = "choke_point"

    max_passage_width: float = attrs.field(default=3.0, validator=gt(0))
    wall_scan_range: float | None = attrs.field(
        default=None, validator=attrs.validators.optional(gt(0))
    )

    def search(self, context: CoverContext) -> Candidates:
        floor = context.level.navigation(context.agent.radius, context.agent.height)
        widest = min(self.max_passage_width, self.wall_scan_range or self.max_passage_width)
        # The walkable area stops a radius short of each side.
        room = widest - 2 * context.agent.radius + 1e-3
        spacing = max(0.5, context.search_radius / 250)
        sides, across = floor.border(context.centre, context.search_radius, spacing)
        runs = floor.run(sides, across * max(room, 0.0))
        narrow = runs < room - 1e-4
        middles = sides[narrow] + across[narrow] * runs[narrow, None] / 2
        middles = walkable(context, middles[distinct_rows(middles, 1.0)], 0.1)
        return at_most(context.candidate_count, Candidates.from_points(middles))
