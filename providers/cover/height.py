"""Providers that look on other storeys."""

from __future__ import annotations

import attrs
import numpy as np
from attrs.validators import ge, gt, le

from outwit.plugins.cover import Candidates, CoverContext, distinct_rows, ring_points
from outwit.providers.cover.patterns import (
    SearchingProvider,
    flat_units,
    scattered,
    walkable,
    within_radius,
    without_duplicates,
)

# Anything farther off than this, in metres, neither gives cover nor spoils a view.
_CLOSE = 3.0


@attrs.frozen
class VerticalLayer(SearchingProvider):
    """Points on rings in the storeys above and below the agent's, but not in its own.

    A point belongs to a layer if it is within half a layer's height of it. It has the normal of
    any obstacle that is close by towards the middle.

    Parameters:
        layer_height: The metres from one storey to the next.
        layers_above: How many storeys up to look.
        layers_below: How many down.
        samples_per_ring: The points on each ring.
        rings: The rings in each storey, the outermost at the search radius.
    """

    name = "vertical_layer"

    layer_height: float = attrs.field(default=3.0, validator=gt(0))
    layers_above: int = attrs.field(default=1, validator=[ge(0), le(50)])
    layers_below: int = attrs.field(default=1, validator=[ge(0), le(50)])
    samples_per_ring: int = attrs.field(default=12, validator=[ge(1), le(1000)])
    rings: int = attrs.field(default=3, validator=[ge(1), le(100)])

    def search(self, context: CoverContext) -> Candidates:
        layers = np.arange(-self.layers_below, self.layers_above + 1)
        lifts = layers[layers != 0, None, None] * np.array([0.0, 0.0, self.layer_height])
        count = self.rings * self.samples_per_ring
        rings = ring_points(context.centre, context.search_radius, count, rings=self.rings)
        wanted, half = (rings + lifts).reshape(-1, 3), self.layer_height / 2
        points, found = context.navigation.nearest(wanted, 2.0, half)
        found &= np.abs(points[:, 2] - wanted[:, 2]) <= half
        points = points[found & within_radius(context, points)]
        hits = context.scan(points, flat_units(context.centre - points)[:, None] * _CLOSE)
        return without_duplicates(points, hits.normal[:, 0])


@attrs.frozen
class VantagePoint(SearchingProvider):
    """Random points that are well above the agent and have an open view.

    The view is open if nothing is within 3 m at eye level towards the target, or with no target
    the way that the agent faces. It gives no normals.

    Parameters:
        min_height_advantage: How far above the agent a point must be, in metres.
    """

    name = "vantage_point"

    min_height_advantage: float = attrs.field(default=2.0, validator=ge(0))

    def search(self, context: CoverContext) -> Candidates:
        rng, least, count = context.rng(self), self.min_height_advantage, context.candidate_count
        # High ground is rare, so it tries many more points than it keeps.
        points = scattered(context.centre, context.search_radius, 4 * count, rng)
        highest = max(least, context.search_radius / 2)
        points[:, 2] = context.start[2] + rng.uniform(least, highest, len(points))
        points = walkable(context, points)
        points = points[(points[:, 2] >= context.start[2] + least) & within_radius(context, points)]
        eyes, target = points + (0.0, 0.0, context.agent.eye_height), context.target
        ahead = flat_units(target.position - points if target else context.agent.forward)
        points = points[context.sight.clear(eyes, eyes + ahead * _CLOSE)]
        return Candidates.from_points(points[distinct_rows(points, 0.5)][:count])
