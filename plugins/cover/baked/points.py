"""The places along a level's walls that give cover, whoever the threat is.

Each wall is sampled by itself, so a change to one leaves the points of the others, and their ids.
"""

from __future__ import annotations

import hashlib
import math
from collections.abc import Iterator
from typing import Literal

import attrs
import numpy as np

from outwit.plugins.cover.query.peeking import SIDES
from outwit.plugins.space.geometry.points import Floats, number, positive, unit
from outwit.plugins.space.geometry.tolerances import MAX_RADIUS
from outwit.plugins.space.level.level import Level, internals_of
from outwit.plugins.space.navigation.baking.outlines import Outline
from outwit.plugins.space.navigation.mesh_navigation import mesh_of

# A wall ends where the walkable area's edge turns by more than this many degrees.
_CORNER = 20.0
# How far from the body its cover may be, and how far past that a lean must see, in metres.
_NEAR, _PAST = 0.4, 1.0
_SHORTEST_WALL = 0.4
# Keeps a point on the walkable side when it is rounded for the file.
_INSIDE = 0.01


@attrs.frozen(kw_only=True)
class BakeSettings:
    """The body that cover is baked for, and the most that points lie apart, in metres."""

    radius: float = attrs.field(default=0.4, validator=number(0, MAX_RADIUS))
    eye_height: float = attrs.field(default=1.7, validator=positive)
    crouch_height: float = attrs.field(default=0.9, validator=positive)
    lean_distance: float = attrs.field(default=0.6, validator=number(0))
    spacing: float = attrs.field(default=1.5, validator=number(0.05))

    def __attrs_post_init__(self) -> None:
        if self.crouch_height > self.eye_height:
            raise ValueError("'crouch_height' must be at most 'eye_height'")


@attrs.frozen
class CoverPoint:
    """A place to hide. `normal` points away from the cover; `lean` is for a body that faces it."""

    id: str
    position: tuple[float, float, float]
    normal: tuple[float, float, float]
    stance: Literal["stand", "crouch"]
    lean: tuple[Literal["left", "right", "over"], ...]


def cover_points(level: Level, settings: BakeSettings) -> list[CoverPoint]:
    """Every point, in metres, in the order of their positions."""
    navigation = level.navigation(settings.radius)
    outline = Outline.of(mesh_of(navigation))
    samples = [_along(outline.edges[wall], settings) for wall in _walls(outline)]
    feet, normals = np.concatenate([np.empty((2, 0, 3)), *samples], axis=1)
    sight, reach = level.sight, settings.radius + _NEAR + internals_of(level).geometry.wall_margin

    low, high = (feet + (0, 0, z) for z in (settings.crouch_height, settings.eye_height))
    hits = sight.cast(low, low - normals * reach)
    kept = hits.hit & (hits.distance > 0) & ((hits.normal * normals).sum(axis=1) > 0.5)
    feet, low, high, normals = (
        feet[kept],
        low[kept],
        high[kept],
        unit(hits.normal[kept] * (1, 1, 0)),
    )
    stands = ~sight.clear(high, high - normals * reach)
    heads, ahead = np.where(stands[:, None], high, low), -normals * (reach + _PAST)
    left = ahead[:, [1, 0, 2]] * ((1, -1, 0) if level.frame.y_down else (-1, 1, 0))
    leans = []
    for side in (1, -1):
        eyes = heads + unit(left) * side * settings.lean_distance
        room = sight.clear(heads, eyes, blocks=("movement", "sight"))
        leans.append(room & sight.clear(eyes, eyes + ahead))
    leans.append(~stands & sight.clear(high, high + ahead))

    points = {}
    for row in np.lexsort(feet.round(3).T[::-1]).tolist():
        name = _id_of(feet[row], normals[row])
        lean = tuple(side for side, can in zip(SIDES, leans, strict=True) if can[row])
        place = (tuple(feet[row].tolist()), tuple(normals[row].tolist()))
        points[name] = CoverPoint(name, *place, "stand" if stands[row] else "crouch", lean)  # type: ignore[arg-type]
    return list(points.values())


def _walls(outline: Outline) -> Iterator[list[int]]:
    """The rows of each run of edges between two corners, or around something that has none."""
    following, ends = outline.following.tolist(), (np.abs(outline.turns) > _CORNER)
    by_place = np.lexsort(outline.edges[:, 0].round(4).T[::-1])
    is_end, taken = ends.tolist(), [False] * len(following)
    for row in (*outline.following[ends].tolist(), *by_place.tolist()):
        wall: list[int] = []
        while not taken[row] and not (wall and is_end[wall[-1]]):
            wall.append(row)
            taken[row], row = True, following[row]
        if wall:
            yield wall


def _along(edges: Floats, settings: BakeSettings) -> Floats:
    """(2, n, 3) points and normals: one just inside each end of a wall, and more evenly between."""
    steps = edges[:, 1] - edges[:, 0]
    reached = np.cumsum(lengths := np.hypot(steps[:, 0], steps[:, 1]))
    if (length := round(float(reached[-1]), 4)) < max(_SHORTEST_WALL, settings.radius):
        return np.empty((2, 0, 3))
    # The edge runs on up to a radius past a corner, and the body must be behind that.
    inset = settings.radius + settings.lean_distance / 4
    span = length - 2 * inset
    places = np.array([length / 2])
    if span >= 2 * settings.radius:
        places = np.linspace(inset, length - inset, math.ceil(span / settings.spacing - 1e-6) + 1)
    rows = np.minimum(np.searchsorted(reached, places), len(edges) - 1)
    normals = unit(steps[rows][:, [1, 0, 2]] * (-1, 1, 0))
    back = (reached[rows] - places) / np.maximum(lengths[rows], 1e-12)
    return np.stack((edges[rows, 1] - back[:, None] * steps[rows] + _INSIDE * normals, normals))


def _id_of(feet: Floats, normal: Floats) -> str:
    # The offset keeps round numbers off the boundaries at which rounding could go either way.
    key = np.floor(np.concatenate((feet * 100, normal[:2] * 10)) + 0.4137).astype(np.int64)
    return hashlib.sha256(repr(key.tolist()).encode()).hexdigest()[:12]
