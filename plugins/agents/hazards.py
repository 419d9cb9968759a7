"""The ground that hazards reach: their spheres, less what a wall shields from them."""

from __future__ import annotations

import math
from typing import Any

import attrs
import numpy as np
import shapely
from numpy.typing import NDArray

from outwit.plugins.agents.markers import Group, Surroundings
from outwit.plugins.space.geometry.points import Bools, Floats
from outwit.plugins.space.kernels import brief
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.level.markers import Hazard

# A wall shields a body if it stops bullets this many metres above the body's feet.
_WALL_HEIGHT = 1.5
# A line this short, in metres, tells whether a point is inside an obstacle.
_PROBE = 0.01
# The level rays that outline a hazard for routes.
_ANGLES = np.arange(48) * (math.tau / 48)
_RAYS = np.column_stack((np.cos(_ANGLES), np.sin(_ANGLES), np.zeros(len(_ANGLES))))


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
        rows, tried = np.arange(len(feet)), np.full(len(feet), -1, np.int64)
        while True:
            _next_spheres(feet[rows], float(radius), self.spheres, tried)
            rows, tried = rows[tried >= 0], tried[tried >= 0]
            if not len(rows):
                return is_reached
            is_shielded = self._is_shielded(feet[rows], self.spheres[tried, :3])
            is_reached[rows[~is_shielded]] = True
            rows, tried = rows[is_shielded], tried[is_shielded]

    def outlines(self) -> list[Any]:
        """For each hazard, the polygon that it reaches; or None if no wall shields any ground."""
        centres, radii = self.spheres[:, None, :3], self.spheres[:, None, 3]
        shape, depths = (len(self), len(_RAYS)), np.zeros((len(self), len(_RAYS)))
        shields = np.ones(shape, np.bool_)
        for height in (_PROBE, _WALL_HEIGHT):
            starts = (centres + (0.0, 0.0, height)).repeat(len(_RAYS), axis=1)
            ends = starts + _RAYS * radii[..., None]
            entries, exits = self.level.sight.pierce(
                starts.reshape(-1, 3), ends.reshape(-1, 3), blocks="bullets"
            )
            is_wall = entries.hit & (entries.distance > 0) & (np.abs(entries.normal[:, 2]) < 0.5)
            depths = np.maximum(depths, np.where(is_wall, entries.distance, np.inf).reshape(shape))
            shields &= (is_wall & exits.hit).reshape(shape)
        # The polygon's sides touch the circle, so that it leaves out none of the hazard.
        depths = np.minimum(depths, radii / math.cos(math.pi / len(_RAYS)))
        corners = (centres + _RAYS * depths[..., None])[..., :2]
        pairs = zip(corners, map(any, shields.tolist()), strict=True)
        return [shapely.Polygon(each) if is_cut else None for each, is_cut in pairs]

    def _is_shielded(self, feet: Floats, centres: Floats) -> Bools:
        """Whether a wall is between each pair. A hazard inside an obstacle reaches all round it."""
        sight, chests, sources = self.level.sight, feet + (0.0, 0.0, _WALL_HEIGHT), centres.copy()
        sources[:, 2] = chests[:, 2].clip(centres[:, 2], centres[:, 2] + _WALL_HEIGHT)
        is_shielded = ~sight.clear(sources, chests, blocks="bullets")
        if len(sources := sources[is_shielded]):
            is_in_the_open = sight.clear(sources, sources + (0.0, 0.0, _PROBE), blocks="bullets")
            is_shielded[is_shielded.copy()] = is_in_the_open
        return is_shielded


@brief
def _next_spheres(feet: Floats, radius: float, spheres: Floats, tried: NDArray[np.int64]) -> None:
    """Set each of `tried` to the next sphere that its body has its feet in, or else to -1."""
    reach = 0.0
    for row in range(len(spheres)):
        reach = max(reach, spheres[row, 3] + radius)
    for index in range(len(feet)):
        x, y, z = feet[index, 0], feet[index, 1], feet[index, 2]
        row, end, tried[index] = tried[index] + 1, len(spheres), -1
        while row < end:
            middle = (row + end) >> 1
            row, end = (middle + 1, end) if spheres[middle, 0] < x - reach else (row, middle)
        while row < len(spheres) and spheres[row, 0] <= x + reach and tried[index] < 0:
            gap = math.sqrt((x - spheres[row, 0]) ** 2 + (y - spheres[row, 1]) ** 2)
            if max(gap - radius, 0.0) ** 2 + (z - spheres[row, 2]) ** 2 <= spheres[row, 3] ** 2:
                tried[index] = row
            row += 1


def in_spheres(feet: Floats, radius: float, spheres: Floats) -> Bools:
    """Whether a body has its feet in any sphere, walls or no walls. They are in the order of x."""
    tried = np.full(len(feet), -1, np.int64)
    _next_spheres(np.array(feet, np.float64, order="C"), float(radius), spheres, tried)
    return tried >= 0
