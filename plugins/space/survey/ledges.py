"""Ledges that are a little too high to step onto, and so separate two large islands.

They are found by baking the level again with higher steps, and walking between islands that join.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import attrs
import numpy as np
import shapely

from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.meshes.level import MeshLevel
from outwit.plugins.space.navigation.baking.mesh import NONE
from outwit.plugins.space.survey.islands import Islands

# What is added to the step height, in metres.
_RAISES = (0.05, 0.1, 0.2)
# A large island has so many square metres, or this share of all that can be walked on.
_LARGE_AREA, _LARGE_SHARE = 20.0, 0.1
_MOST_ISLANDS = 50
# The metres between the points at which a path's height is measured.
_SPACING = 0.05


class Ledge(NamedTuple):
    """A point on a ledge's top edge, its height, and a step height that joins its two islands."""

    position: Floats
    height: float
    step_height: float


def ledges_of(islands: Islands) -> list[Ledge]:
    """One ledge for each large island that a higher step would join to another, lowest first."""
    level, radius = islands.level, islands.radius
    steps = {round(min(level.step_height + each, level.headroom / 2), 6) for each in _RAISES}
    steps = {each for each in steps if each > level.step_height}
    if not steps or len(_large(islands)) < 2 or np.ptp(islands.middles[:, 2]) < 1e-6:
        return []
    # Most levels have no such ledge, which the highest step alone shows.
    highest = Islands(_with_step(level, max(steps)), radius)
    if not any(_pairs(islands, highest)):
        return []
    ledges: list[Ledge | None] = []
    for step in sorted(steps):
        higher = highest if step == max(steps) else Islands(_with_step(level, step), radius)
        ledges += [_between(islands, higher, *pair) for pair in _pairs(islands, higher)]
        islands = higher
    return [each for each in ledges if each]


def _with_step(level: Level, step_height: float) -> Level:
    if isinstance(level, MeshLevel):
        terrain = attrs.evolve(level.terrain, step_height=step_height)
        return MeshLevel(terrain, level.frame).changed(level.obstacles)
    parts = (level.floors, level.obstacles, level.links)
    return Level(*parts, step_height=step_height, headroom=level.headroom)


def _large(islands: Islands) -> list[int]:
    """The large islands, largest first."""
    least = min(_LARGE_AREA, _LARGE_SHARE * islands.areas.sum())
    largest = np.argsort(-islands.areas, kind="stable")[:_MOST_ISLANDS]
    return [int(each) for each in largest if islands.areas[each] >= least]


def _pairs(lower: Islands, higher: Islands) -> Iterator[tuple[int, int]]:
    """Each large island that the higher step joins to a larger one, after the largest of those."""
    large = _large(lower)
    largest: dict[int, int] = {}
    for island, joined in zip(large, higher.at([lower.point_on(i) for i in large]), strict=True):
        if joined != NONE and largest.setdefault(joined, island) != island:
            yield largest[joined], island


def _between(lower: Islands, higher: Islands, start: int, goal: int) -> Ledge | None:
    """The highest step that a path takes between leaving a large island and reaching the goal."""
    if not (path := higher.navigation.path(lower.point_on(start), lower.point_on(goal))):
        return None  # A link that joins them leads the other way.
    line = shapely.segmentize(shapely.LineString(path.points), _SPACING)
    points = shapely.get_coordinates(line, include_z=True)
    on = lower.at(points)
    arrives = int(np.argmax(on == goal))
    leaves = int(np.flatnonzero(np.isin(on[:arrives], _large(lower))).max(initial=0))
    # A point just off an island counts as on it, so look a metre further each way.
    further = round(1 / _SPACING)
    points = points[max(leaves - further, 0) : arrives + further]
    lift = np.array((0.0, 0.0, lower.level.headroom / 2))
    drops = lower.level.sight.cast(points + lift, points - lift, blocks=()).distance
    points[:, 2] += np.where(drops < np.inf, lift[2] - drops, 0.0)
    rises = np.diff(points[:, 2])
    row = int(np.argmax(np.abs(rises)))
    top = points[row + 1] if rises[row] > 0 else points[row]
    return Ledge(top, float(abs(rises[row])), higher.level.step_height)
