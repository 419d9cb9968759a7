"""Passages that are too narrow for a body."""

from __future__ import annotations

import numpy as np
import shapely

from outwit.plugins.space.geometry.points import Floats, unit
from outwit.plugins.space.geometry.shapes import cross
from outwit.plugins.space.level.level import Level, internals_of
from outwit.plugins.space.navigation.baking.outlines import Outline
from outwit.plugins.space.navigation.mesh_navigation import mesh_of

# Anything narrower is a crack between two shapes that were meant to touch.
_CRACK = 0.01
# Gaps in one square of this side, in metres, are given as one.
_ONE_PLACE = 1.0


def gaps_of(level: Level, radius: float) -> tuple[Floats, Floats]:
    """The middle and the width of each passage that is too narrow for the radius, widest first."""
    navigation, rims = level.navigation(0.0), 2 * internals_of(level).geometry.wall_margin
    reach = max(2 * radius - rims, 0.0)
    corners, crossings = _crossings(Outline.of(mesh_of(navigation)), reach)
    middles, widths = corners + crossings / 2, np.hypot(crossings[:, 0], crossings[:, 1])
    fits = (widths > _CRACK) & (widths < reach - 1e-6)
    fits &= np.abs(crossings[:, 2]) < level.headroom / 2
    middles, crossings, widths = middles[fits], crossings[fits], widths[fits]
    runs = (navigation.run(middles, crossings * half) for half in (0.5, -0.5))
    is_open = np.minimum(*runs) > 0.499 * widths
    middles, widths = middles[is_open], widths[is_open]
    order = np.argsort(widths, kind="stable")
    narrowest = order[np.unique(middles[order] // _ONE_PLACE, axis=0, return_index=True)[1]]
    narrowest = narrowest[np.argsort(-widths[narrowest], kind="stable")]
    return middles[narrowest], widths[narrowest] + rims


def _crossings(outline: Outline, reach: float) -> tuple[Floats, Floats]:
    """Corners, and the vector from each to the nearest point of a wall that faces it.

    A passage is always narrowest along one of these.
    """
    rows = np.flatnonzero(outline.turns < -1.0)
    walls = shapely.STRtree(np.asarray(shapely.linestrings(outline.edges[..., :2])))
    near, across = walls.query(shapely.points(outline.edges[rows, 1, :2]), "dwithin", reach)
    rows = rows[near]
    corners, (first, last) = outline.edges[rows, 1], outline.edges[across].transpose(1, 0, 2)
    along = (last - first)[:, :2]
    share = ((corners - first)[:, :2] * along).sum(axis=1) / np.maximum(
        (along**2).sum(axis=1), 1e-18
    )
    crossings = first + np.clip(share, 0, 1)[:, None] * (last - first) - corners
    # A crossing must lead away from both walls of its corner, and onto the other wall's face.
    directions, walls_run = unit(crossings[:, :2]), outline.directions
    fits = (directions * walls_run[rows]).sum(axis=1) >= -1e-6
    fits &= (directions * walls_run[outline.following[rows]]).sum(axis=1) <= 1e-6
    fits &= cross(along, directions) < 0
    return corners[fits], crossings[fits]
