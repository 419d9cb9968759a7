"""The strips along walls that a body's centre must keep out of.

A strip is exactly one radius wide. Around a corner it follows tangents to the circle of that
radius, so it never cuts inside the circle, and never reaches beyond `MOST_REACH` radii. No
buffer of shapely's does both, except at right angles.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import shapely

from outwit.plugins.space.geometry.points import Floats, unit
from outwit.plugins.space.geometry.shapes import Rows, Shapes, cross, repaired
from outwit.plugins.space.geometry.tolerances import FLUSH
from outwit.plugins.space.navigation.baking.surfaces import Body

_MOST_TURN = math.radians(48)
MOST_REACH = 1 / math.cos(_MOST_TURN / 2)
_MOST_SHARED_TURN = math.radians(31)
SHARED_RANGE = MOST_REACH * math.cos(_MOST_SHARED_TURN / 2)
"""A shared body may be this many times as wide as one that it stands in for: about 1.055."""
# Two walls that meet at fewer radians than this run back along each other.
_DOUBLING_BACK = 1e-3
_NONE = -1


def shrunk_blocks(surface: Any, radius: float) -> Any:
    """A right-angled surface less its strips, five times faster than by `strips_along`.

    Cutting a mitre off at one radius gives the same two tangent corners. Its walls must be
    longer than two radii, or GEOS's offset curve turns inside out.
    """
    return surface.buffer(-radius, join_style="mitre", mitre_limit=1.0)


def strips_along(walls: Floats, body: Body) -> Shapes:
    """Polygons that cover all within the body's radius of the left side of (n, 2, 2) walls."""
    radius, most_turn = body.radius, _MOST_SHARED_TURN if body.is_shared else _MOST_TURN
    starts, ends = walls[:, 0].copy(), walls[:, 1]
    after = _successors(starts, ends)
    linked = after != _NONE
    starts[after[linked]] = ends[linked]
    along = unit(ends - starts)
    normals = along[:, ::-1] * (-1.0, 1.0)
    # A right turn goes around a corner. At a loose end, the strip goes all the way round.
    turns = np.arctan2(cross(along[after], along), (along * along[after]).sum(axis=1))
    # So it does where a wall doubles back, as at the tip of a ledge: that turn's sign is rounding.
    linked &= turns > _DOUBLING_BACK - math.pi
    turns = np.where(linked, turns, math.pi)
    outward = turns >= 0
    closing = np.where(
        linked[:, None], np.where(outward[:, None], normals[after], normals), -normals
    )

    # One polygon serves a run of walls that all turn outwards, by less than a half turn in all.
    runs_on = (after[:-1] == np.arange(1, len(walls))) & outward[:-1]
    turned = np.cumsum(np.where(outward, turns, 0))[:-1]
    stretch = np.cumsum(np.concatenate(([True], ~runs_on)))
    before = np.concatenate(([0.0], turned))
    before -= before[np.searchsorted(stretch, stretch)]
    breaks = ~runs_on | (np.diff(before // (math.pi - 1e-6)) != 0)
    run = np.cumsum(np.concatenate(([0], breaks)))
    firsts = np.flatnonzero(np.concatenate(([True], breaks)))
    lasts = np.append(firsts[1:], len(walls)) - 1

    wall, tangents = _tangent_corners(normals, np.where(outward, turns, 0), most_turn)
    back = np.arange(len(walls))[::-1]
    outline = (
        (run[firsts], starts[firsts] + radius * normals[firsts]),
        (run[wall], ends[wall] + radius * tangents),
        (run[lasts], ends[lasts] + radius * closing[lasts]),
        (run[back], ends[back]),
        (run[firsts], starts[firsts]),
    )
    owners, corners = (np.concatenate(column) for column in zip(*outline, strict=True))
    order = np.argsort(owners, kind="stable")
    rings = shapely.linearrings(corners[order], indices=owners[order])
    return repaired(np.asarray(shapely.polygons(rings)))


def _tangent_corners(normals: Floats, turns: Floats, most_turn: float) -> tuple[Rows, Floats]:
    """The corners of a polygon drawn around the unit circle, clockwise from each normal."""
    counts = np.where(turns > 1e-12, np.ceil(turns / most_turn), 0).astype(np.intp)
    wall = np.repeat(np.arange(len(turns)), counts)
    place = np.arange(len(wall)) - (np.cumsum(counts) - counts)[wall]
    half = turns[wall] / counts[wall] / 2
    angles = (2 * place + 1) * half
    along = normals[wall, ::-1] * (1.0, -1.0)
    corners = normals[wall] * np.cos(angles)[:, None] + along * np.sin(angles)[:, None]
    return wall, corners / np.cos(half)[:, None]


def _successors(starts: Floats, ends: Floats) -> Rows:
    """The wall that starts where each one ends, if just those two meet there."""
    rounded = np.round(np.concatenate((starts, ends)) / FLUSH)
    _, place = np.unique(rounded[:, 0] + 1j * rounded[:, 1], return_inverse=True)
    leaving, arriving = place[: len(starts)], place[len(starts) :]
    places = int(place.max()) + 1
    simple = (np.bincount(leaving, minlength=places) == 1) & (
        np.bincount(arriving, minlength=places) == 1
    )
    wall_from = np.full(places, _NONE)
    wall_from[leaving] = np.arange(len(starts))
    return np.where(simple[arriving], wall_from[arriving], _NONE)
