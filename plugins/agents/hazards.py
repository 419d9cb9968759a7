"""Hazards as spheres, and whether a body is inside one."""

from __future__ import annotations

import math

import numpy as np

from outwit.plugins.agents.markers import Group
from outwit.plugins.space.geometry.points import Bools, Floats
from outwit.plugins.space.kernels import brief
from outwit.plugins.space.level.markers import Hazard


def spheres_of(hazards: Group[Hazard]) -> Floats:
    """(n, 4): the centre and the radius of each hazard, in the order of x. Do not edit it."""

    def make() -> Floats:
        radii = [hazard.radius for hazard in hazards]
        spheres = np.column_stack((hazards.positions, radii)).reshape(-1, 4)
        return spheres[spheres[:, 0].argsort(kind="stable")]

    return hazards.cached("spheres", make)


def in_spheres(feet: Floats, radius: float, spheres: Floats) -> Bools:
    """Whether a body of this radius has its feet in any sphere, at each of (n, 3) places.

    The spheres must be in the order of x.
    """
    is_inside = np.zeros(len(feet), np.bool_)
    if len(spheres):
        _mark_inside(np.array(feet, np.float64, order="C"), float(radius), spheres, is_inside)
    return is_inside


@brief
def _mark_inside(feet: Floats, radius: float, spheres: Floats, is_inside: Bools) -> None:
    reach = 0.0
    for row in range(len(spheres)):
        reach = max(reach, spheres[row, 3] + radius)
    for index in range(len(feet)):
        x, y, z = feet[index, 0], feet[index, 1], feet[index, 2]
        row, end = 0, len(spheres)
        while row < end:
            middle = (row + end) >> 1
            row, end = (middle + 1, end) if spheres[middle, 0] < x - reach else (row, middle)
        while row < len(spheres) and spheres[row, 0] <= x + reach and not is_inside[index]:
            gap = math.sqrt((x - spheres[row, 0]) ** 2 + (y - spheres[row, 1]) ** 2)
            squared = max(gap - radius, 0.0) ** 2 + (z - spheres[row, 2]) ** 2
            is_inside[index], row = squared <= spheres[row, 3] ** 2, row + 1
