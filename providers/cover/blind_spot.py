"""The provider that works out where no threat can see."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np
from attrs.validators import ge, gt, optional

from outwit.plugins.cover import Candidates, CoverContext
from outwit.providers.cover.patterns import (
    Floats,
    SearchingProvider,
    compass,
    headings,
    near_and_spread,
    within_radius,
)

_RAYS = 1440
# For each candidate that it is to give, so many of the nearest points along walls are tried
# first, with one in so many of the others.
_NEAR_TRIES, _COARSER = 4, 3
# The closer look is this many times finer than the first.
_FINER = 5
# However large the search radius, it is at most this many steps long.
_MOST_STEPS = 250
# Every point is checked against every threat, so only this many threats' shadows give points.
_MOST_SHADOWS = 32


@attrs.frozen
class BlindSpot(SearchingProvider):
    """Reachable points that no threat sees, found from the geometry and confirmed by sight.

    Every hidden region is bounded by walls, by the edges of the threats' shadows, or by the rim
    of the search. So it tries points along every wall within the search radius, which gives
    normals too. Among many walls it skips some far points, unless it then finds too few. If no
    point serves, it looks closer, and along the other two as well. Of what it finds, it keeps
    `candidates_per_provider`: the nearest by route, and a spread of the rest. With no threats it
    gives nothing.

    Parameters:
        spacing: The metres between the points that it first tries along a wall.
        search_radius: Implies that setting, so that a fallback can look farther unless the game
            has set a radius of its own.
    """

    name = "blind_spot"

    spacing: float = attrs.field(default=1.0, validator=ge(0.05))
    search_radius: float | None = attrs.field(default=None, validator=optional(gt(0)))

    @property
    def implied_settings(self) -> Mapping[str, Any]:
        return {} if self.search_radius is None else {"search_radius": self.search_radius}

    def search(self, context: CoverContext) -> Candidates:
        if not context.threats:
            return Candidates.from_points([])
        radius = context.search_radius
        spacing = max(self.spacing, radius / _MOST_STEPS)
        walls = Candidates(*context.navigation.border(context.centre, radius, spacing))
        for tried in _coarse_then_all(context, walls):
            found = near_and_spread(context, _hidden(context, tried), 2 * spacing)
            if len(found) == context.candidate_count:
                break
        if len(found):
            return found
        found = _hidden(context, Candidates(*_closer_look(context, spacing / _FINER)))
        return near_and_spread(context, found, 2 * spacing)


def _coarse_then_all(context: CoverContext, walls: Candidates) -> list[Candidates]:
    """What to try in turn. Of many points, the first try has the nearest and a few of the rest."""
    near = _NEAR_TRIES * context.candidate_count
    if len(walls) < 2 * near:
        return [walls]
    is_tried = np.zeros(len(walls), np.bool_)
    is_tried[::_COARSER] = True
    is_tried[context.distances(walls, context.centre).argpartition(near)[:near]] = True
    return [walls[is_tried], walls]


def _hidden(context: CoverContext, tried: Candidates) -> Candidates:
    return tried[~context.in_view(tried.positions) & context.is_vacant(tried.positions)]


def _closer_look(context: CoverContext, step: float) -> tuple[Floats, Floats]:
    radius = context.search_radius
    rim = context.centre + compass(math.ceil(math.tau * radius / step)) * radius
    gaps = np.linalg.norm(context.threat_eyes - context.centre, axis=1)
    nearest = np.sort(np.argsort(gaps, kind="stable")[:_MOST_SHADOWS])
    edges = [_shadow_edges(context, eye, step) for eye in context.threat_eyes[nearest]]
    clouds = context.world.smoke.positions
    points, walkable = context.navigation.nearest(np.concatenate([rim, *edges, clouds]), 0.0)
    points = points[walkable & within_radius(context, points)]
    walls, normals = context.navigation.border(context.centre, radius, step)
    return np.concatenate((walls, points)), np.concatenate((normals, np.zeros_like(points)))


def _shadow_edges(context: CoverContext, eye: Floats, step: float) -> Floats:
    """Points just inside the edges of one threat's shadows.

    Where a ray stops well short of the next, an edge lies between them, and the rest of the
    shorter one runs along it on the dark side.
    """
    radius, (dx, dy, _) = context.search_radius, context.centre - eye
    gap = math.hypot(dx, dy)
    half = math.pi if gap <= radius else math.asin(radius / gap)
    directions = headings(math.atan2(dy, dx) + np.linspace(-half, half, _RAYS))
    hits = context.sight.cast(eye, eye + directions * (gap + radius))
    depths = np.clip(hits.distance, gap - radius, gap + radius)
    beside = np.maximum(np.roll(depths, 1), np.roll(depths, -1))
    counts = np.maximum((beside - depths) // step, 0).astype(np.intp)
    ray = np.arange(_RAYS).repeat(counts)
    distances = depths[ray] + (np.arange(len(ray)) - (counts.cumsum() - counts)[ray] + 0.5) * step
    points: Floats = eye + directions[ray] * distances[:, None]
    points[:, 2] = context.centre[2]
    return points
