"""Finding the points along a level's walls that give cover, wherever the threat is.

Each wall is sampled separately, so changing one wall leaves the other walls' points and ids alone.
"""

from __future__ import annotations

import hashlib
import itertools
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
_CORNER_ANGLE = 20.0
# The widest gap between a body and its cover, and how far past the cover a peek must see (metres).
_MAX_COVER_GAP, _PEEK_DEPTH = 0.4, 1.0
_MIN_WALL_LENGTH = 0.4
# This inset keeps a point on the walkable side when it is rounded for the file.
_ROUNDING_MARGIN = 0.01


@attrs.frozen(kw_only=True)
class BakeSettings:
    """The size of the body to bake cover for, and the points' maximum spacing, in metres."""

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
    """A place to hide. `normal` points away from the cover, and `lean` assumes facing the cover."""

    id: str
    position: tuple[float, float, float]
    normal: tuple[float, float, float]
    stance: Literal["stand", "crouch"]
    lean: tuple[Literal["left", "right", "over"], ...]


def cover_points(level: Level, settings: BakeSettings) -> list[CoverPoint]:
    """All the cover points of a level, in metres, sorted by position."""
    navigation = level.navigation(settings.radius)
    outline = Outline.of(mesh_of(navigation))
    samples = [_sample_wall(outline.edges[wall], settings) for wall in _walls(outline)]
    feet, normals = np.concatenate([np.empty((2, 0, 3)), *samples], axis=1)
    reach = settings.radius + _MAX_COVER_GAP + internals_of(level).geometry.wall_margin

    # Keep the samples at which a wall faces a crouching body.
    sight, low_eyes = level.sight, feet + (0, 0, settings.crouch_height)
    hits = sight.cast(low_eyes, low_eyes - normals * reach)
    has_cover = hits.hit & (hits.distance > 0) & ((hits.normal * normals).sum(axis=1) > 0.5)
    feet, low_eyes = feet[has_cover], low_eyes[has_cover]
    normals = unit(hits.normal[has_cover] * (1, 1, 0))
    high_eyes = feet + (0, 0, settings.eye_height)
    hides_standing = ~sight.clear(high_eyes, high_eyes - normals * reach)

    # Try leaning left, leaning right and standing up.
    heads = np.where(hides_standing[:, None], high_eyes, low_eyes)
    ahead = -normals * (reach + _PEEK_DEPTH)
    left = ahead[:, [1, 0, 2]] * ((1, -1, 0) if level.frame.y_down else (-1, 1, 0))
    leans = []
    for side in (1, -1):
        eyes = heads + unit(left) * side * settings.lean_distance
        has_room = sight.clear(heads, eyes, blocks=("movement", "sight"))
        leans.append(has_room & sight.clear(eyes, eyes + ahead))
    leans.append(~hides_standing & sight.clear(high_eyes, high_eyes + ahead))

    ids, places, ways = _point_ids(feet, normals), feet.tolist(), normals.tolist()
    can_lean, points = np.transpose(leans).tolist(), {}
    for row in np.lexsort(feet.round(3).T[::-1]).tolist():
        lean = tuple(itertools.compress(SIDES, can_lean[row]))
        stance: Literal["stand", "crouch"] = "stand" if hides_standing[row] else "crouch"
        points[ids[row]] = CoverPoint(ids[row], tuple(places[row]), tuple(ways[row]), stance, lean)  # type: ignore[arg-type]
    return list(points.values())


def _walls(outline: Outline) -> Iterator[list[int]]:
    """The edge rows of each wall: a run of edges between two corners, or a loop with no corner."""
    following, ends = outline.following.tolist(), (np.abs(outline.turns) > _CORNER_ANGLE)
    by_position = np.lexsort(outline.edges[:, 0].round(4).T[::-1])
    is_end, visited = ends.tolist(), [False] * len(following)
    for row in (*outline.following[ends].tolist(), *by_position.tolist()):
        wall: list[int] = []
        while not visited[row] and not (wall and is_end[wall[-1]]):
            wall.append(row)
            visited[row], row = True, following[row]
        if wall:
            yield wall


def _sample_wall(edges: Floats, settings: BakeSettings) -> Floats:
    """(2, n, 3): points and normals spaced evenly along a wall, from just inside each end."""
    steps = edges[:, 1] - edges[:, 0]
    cumulative = np.cumsum(lengths := np.hypot(steps[:, 0], steps[:, 1]))
    if (length := round(float(cumulative[-1]), 4)) < max(_MIN_WALL_LENGTH, settings.radius):
        return np.empty((2, 0, 3))
    # The walkable edge runs up to a radius past the wall's corner; the body must stay behind it.
    inset = settings.radius + settings.lean_distance / 4
    span = length - 2 * inset
    distances = np.array([length / 2])
    if span >= 2 * settings.radius:
        count = math.ceil(span / settings.spacing - 1e-6) + 1
        distances = np.linspace(inset, length - inset, count)
    rows = np.minimum(np.searchsorted(cumulative, distances), len(edges) - 1)
    normals = unit(steps[rows][:, [1, 0, 2]] * (-1, 1, 0))
    overshoot = (cumulative[rows] - distances) / np.maximum(lengths[rows], 1e-12)
    points = edges[rows, 1] - overshoot[:, None] * steps[rows] + _ROUNDING_MARGIN * normals
    return np.stack((points, normals))


def _point_ids(feet: Floats, normals: Floats) -> list[str]:
    # The offset keeps round numbers off the boundaries at which rounding could go either way.
    keys = np.floor(np.hstack((feet * 100, normals[:, :2] * 10)) + 0.4137).astype(np.int64)
    return [hashlib.sha256(repr(key).encode()).hexdigest()[:12] for key in keys.tolist()]
