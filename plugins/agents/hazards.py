"""The ground that hazards reach: their spheres, less what a wall shields from them."""

from __future__ import annotations

import math
import weakref

import attrs
import numpy as np
from numpy.typing import NDArray

from outwit.plugins.agents.markers import Group, Surroundings
from outwit.plugins.space.geometry.points import Bools, Floats
from outwit.plugins.space.kernels import brief
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.level.markers import Hazard
from outwit.plugins.space.navigation.weights.field import OUTLINE_WAYS

# A wall shields a body if it stops bullets this many metres above the body's feet.
_WALL_HEIGHT = 1.5
# A line this short, in metres, tells whether a point is inside an obstacle.
_PROBE = 0.01
_NO_MORE = 1 << 62
# The level rays that outline a hazard for routes.
_RAYS = np.column_stack((OUTLINE_WAYS, np.zeros(len(OUTLINE_WAYS))))
# Where no wall is, an outline lies this many radii and metres out, clear of a route's margin.
_OPEN_SHARE, _OPEN_METRES = 1.01, 0.15
# For each level, the outline of each sphere in its latest field, or None where no wall cuts it. A
# fire that spreads then pays only for its new hazards.
_OUTLINES = weakref.WeakKeyDictionary[Level, dict[tuple[float, ...], Floats | None]]()


def spheres_of(hazards: Group[Hazard]) -> Floats:
    """(n, 4): the centre and the radius of each hazard, in the order of x. Do not edit it."""

    def make() -> Floats:
        radii = [hazard.radius for hazard in hazards]
        spheres = np.column_stack((hazards.positions, radii)).reshape(-1, 4)
        return spheres[spheres[:, 0].argsort(kind="stable")]

    return hazards.cached("spheres", make)


@attrs.frozen(eq=False)
class HazardField:
    """Some hazards in a level. It is false if there are none.

    Attributes:
        spheres: As `spheres_of` gives them.
    """

    spheres: Floats
    level: Level

    @classmethod
    def of(cls, world: Surroundings, hazards: Group[Hazard] | None = None) -> HazardField:
        """The field of these hazards, by default all those of the world."""
        return cls(spheres_of(world.hazards if hazards is None else hazards), world.level)

    def __len__(self) -> int:
        return len(self.spheres)

    def reaches(self, feet: Floats, radius: float) -> Bools:
        """Whether any hazard reaches a body of this radius, at each of (n, 3) places."""
        is_reached = np.zeros(len(feet), np.bool_)
        if not len(self.spheres):
            return is_reached
        feet = np.array(feet, np.float64, order="C")
        # Each round tries one more sphere for each body that has so far been shielded.
        tried, lines = np.zeros(len(feet), np.int64), np.empty((2, len(feet), 3))
        while count := _next_spheres(feet, float(radius), self.spheres, tried, lines):
            rows = (tried < _NO_MORE).nonzero()[0]
            reached = rows[~self._is_shielded(lines[0, :count], lines[1, :count])]
            is_reached[reached], tried[reached] = True, _NO_MORE
            if len(reached) == count:
                break
        return is_reached

    def outlines(self) -> tuple[Bools, Floats]:
        """Which hazards a wall cuts, and the outlines of those, as a `CostMap` takes them."""
        spheres, known = list(map(tuple, self.spheres.tolist())), _OUTLINES.get(self.level, {})
        if new := [sphere for sphere in spheres if sphere not in known]:
            known = known | dict(zip(new, self._outlined(np.array(new)), strict=True))
        found = [known[sphere] for sphere in spheres]
        _OUTLINES[self.level] = dict(zip(spheres, found, strict=True))
        outlines = np.reshape([e for e in found if e is not None], (-1, *OUTLINE_WAYS.shape))
        return np.array([each is not None for each in found], np.bool_), outlines

    def _outlined(self, spheres: Floats) -> list[Floats | None]:
        centres, radii, shape = (
            spheres[:, None, :3],
            spheres[:, None, 3],
            (len(spheres), len(_RAYS)),
        )
        depths, shields = np.zeros(shape), np.ones(shape, np.bool_)
        for height in (_PROBE, _WALL_HEIGHT):
            starts = (centres + (0.0, 0.0, height)).repeat(len(_RAYS), axis=1)
            ends = starts + _RAYS * radii[..., None]
            entries, exits = self.level.sight.pierce(
                starts.reshape(-1, 3), ends.reshape(-1, 3), blocks="bullets"
            )
            is_wall = entries.hit & (entries.distance > 0) & (np.abs(entries.normal[:, 2]) < 0.5)
            depths = np.maximum(depths, np.where(is_wall, entries.distance, np.inf).reshape(shape))
            shields &= (is_wall & exits.hit).reshape(shape)
        depths = np.minimum(depths, radii * _OPEN_SHARE + _OPEN_METRES)
        cuts = zip(np.asarray(shields.any(axis=1)), depths, strict=True)
        return [OUTLINE_WAYS * depth[:, None] if is_cut else None for is_cut, depth in cuts]

    def _is_shielded(self, sources: Floats, chests: Floats) -> Bools:
        """Whether a wall is between each pair. A hazard inside an obstacle reaches all round it."""
        sight = self.level.sight
        is_shielded = ~sight.clear(sources, chests, blocks="bullets")
        if len(sources := sources[is_shielded]):
            is_in_the_open = sight.clear(sources, sources + (0.0, 0.0, _PROBE), blocks="bullets")
            is_shielded[is_shielded.copy()] = is_in_the_open
        return is_shielded


@brief
def _next_spheres(
    feet: Floats, radius: float, spheres: Floats, tried: NDArray[np.int64], lines: Floats
) -> int:
    """Find the next sphere that each body has its feet in, and return how many have one.

    `tried` counts the spheres that each is past, or is _NO_MORE. `lines` gets the two ends of the
    line from each such sphere to its body's chest.
    """
    reach, count = 0.0, 0
    for row in range(len(spheres)):
        reach = max(reach, spheres[row, 3] + radius)
    for index in range(len(feet)):
        x, y, z = feet[index, 0], feet[index, 1], feet[index, 2]
        row, end, tried[index] = tried[index], len(spheres), _NO_MORE
        while row < end:
            middle = (row + end) >> 1
            row, end = (middle + 1, end) if spheres[middle, 0] < x - reach else (row, middle)
        while row < len(spheres) and spheres[row, 0] <= x + reach and tried[index] == _NO_MORE:
            x0, y0, z0 = spheres[row, 0], spheres[row, 1], spheres[row, 2]
            gap = math.sqrt((x - x0) ** 2 + (y - y0) ** 2)
            if max(gap - radius, 0.0) ** 2 + (z - z0) ** 2 <= spheres[row, 3] ** 2:
                height = min(max(z + _WALL_HEIGHT, z0), z0 + _WALL_HEIGHT)
                lines[0, count, 0], lines[0, count, 1], lines[0, count, 2] = x0, y0, height
                lines[1, count, 0], lines[1, count, 1], lines[1, count, 2] = x, y, z + _WALL_HEIGHT
                tried[index], count = row + 1, count + 1
            row += 1
    return count


def in_spheres(feet: Floats, radius: float, spheres: Floats) -> Bools:
    """Whether a body has its feet in any sphere, walls or no walls. They are in the order of x."""
    tried, lines = np.zeros(len(feet), np.int64), np.empty((2, len(feet), 3))
    _next_spheres(np.array(feet, np.float64, order="C"), float(radius), spheres, tried, lines)
    return tried < _NO_MORE
