"""The provider that finds cover to fire from."""

from __future__ import annotations

import attrs
import numpy as np

from outwit.plugins.cover import Candidates, CoverContext
from outwit.providers.cover.patterns import (
    Floats,
    SearchingProvider,
    near_and_spread,
    within_radius,
)

# Points along a wall are this share of a lean apart, so one lies within a lean of each corner.
_SPACING = 0.8
# However large the search radius, it is at most this many steps long.
_MOST_STEPS = 250
# The sidesteps that a spot at a corner tries, in leans, from the deepest in cover outwards.
_SIDESTEPS = np.linspace(1.0, -0.25, 11)
# It ends this many of those short of the deepest that works, so that its shots clear the corner.
_SPARE = 2
# Spots are about this many metres apart, or more.
_APART = 1.0


@attrs.frozen
class FiringPosition(SearchingProvider):
    """Hidden points from which the agent can fire at the target, found from the geometry.

    They lie along walls: within a lean of a corner, and behind cover that is low enough to fire
    over, which needs `stance = "crouching"`. A spot at a corner is about two thirds of a lean deep,
    which hides the body and lets a shot clear the edge. It keeps `candidates_per_provider`: the
    nearest by route, and a spread of the rest. With no target it gives nothing.
    """

    name = "firing_position"

    def search(self, context: CoverContext) -> Candidates:
        if context.target is None:
            return Candidates.from_points([])
        radius, lean = context.search_radius, context.settings.lean_distance
        spacing = max(_SPACING * lean or _APART, radius / _MOST_STEPS)
        walls = Candidates(*context.navigation.border(context.centre, radius, spacing))
        walls = walls[~context.in_view(walls.positions) & context.is_vacant(walls.positions)]
        can_fire = context.firing_lines(walls.positions)[1].any(axis=0)
        if not can_fire.any():
            return Candidates.from_points([])
        found = near_and_spread(context, walls[np.flatnonzero(can_fire)], _APART)
        return Candidates(_tucked_in(context, found.positions), found.normals)


def _tucked_in(context: CoverContext, points: Floats) -> Floats:
    """The points, each that needs a lean moved to the best depth behind its corner."""
    eyes, sides = context.firing_lines(points)
    if not len(rows := np.flatnonzero(~sides[2])):
        return points
    inwards = (points[rows] - eyes[sides[:, rows].argmax(axis=0), rows]) * (1.0, 1.0, 0.0)
    wanted = points[rows, None] + inwards[:, None] * _SIDESTEPS[:, None]
    reach, rise = context.settings.lean_distance, context.level.step_height
    tries, works = context.navigation.nearest(wanted.reshape(-1, 3), reach, rise)
    works &= ~context.in_view(tries) & within_radius(context, tries) & context.is_vacant(tries)
    works[works.copy()] = context.firing_lines(tries[works])[1].any(axis=0)
    works = works.reshape(len(rows), len(_SIDESTEPS))
    counts = works.cumsum(axis=1)
    best = (counts >= np.minimum(counts[:, -1:], 1 + _SPARE)).argmax(axis=1)
    has_best, moved = works.any(axis=1), points.copy()
    moved[rows[has_best]] = tries.reshape(wanted.shape)[has_best, best[has_best]]
    return moved
