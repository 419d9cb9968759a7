"""Providers that find cover by casting rays at obstacles."""

from __future__ import annotations

import attrs
import numpy as np
from attrs.validators import ge

from outwit.plugins.cover import Candidates, CoverContext
from outwit.providers.cover.patterns import CoverProvider, compass, within_radius

# How far a spot may shift to make room for the body.
_REACH = 1.0


@attrs.frozen
class BehindObstacle(CoverProvider):
    """The far side of each obstacle that the agent sees around it.

    It casts `candidates_per_provider` level rays from the agent's centre. Each that meets an
    obstacle gives a spot past the face that it comes out of, with that face's normal.

    Parameters:
        gap: The room left between the body and the face, in metres.
    """

    name = "behind_obstacle"

    gap: float = attrs.field(default=0.2, validator=ge(0))

    def generate(self, context: CoverContext) -> Candidates:
        directions = compass(context.settings.candidates_per_provider)
        origin = context.start + (0.0, 0.0, context.heights()[1])
        _, exits = context.sight.pierce(
            origin, origin + directions * context.settings.search_radius
        )
        # A ray that comes out through a ramp has found no upright face to stand behind.
        out = np.flatnonzero(exits.hit & (np.abs(exits.normal[:, 2]) < 0.5))
        normals = exits.normal[out]
        faces = context.start + directions[out] * exits.distance[out, None]
        spots = faces + normals * (context.agent.radius + self.gap)
        spots, walkable = context.navigation.nearest(spots, _REACH, rise=context.level.headroom / 2)
        beyond = ((spots - faces) * normals).sum(axis=1) >= 0
        keep = walkable & beyond & within_radius(context, spots)
        return Candidates.from_points(spots[keep], normals[keep])
