"""Gives each walker its own slot when several are sent to the same point."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from outwit.plugins.agents.locomotion.planning import Planner
from outwit.plugins.space.geometry.points import Floats

# The gap between bodies in neighbouring slots, as a fraction of a body's width.
_SLOT_MARGIN = 0.25


def assign_slots(goal: Floats, planners: Sequence[Planner], spacing: float) -> list[Floats | None]:
    """Give the goal to the first walker that can reach it, and the nearest slots to the others.

    The walkers that are in front now get the farthest slots, so that few have to overtake.
    """
    paths = {row: path for row, each in enumerate(planners) if (path := each.path_to(goal))}
    slots: list[Floats | None] = [None] * len(planners)
    if not paths:
        return slots
    first, *others = paths
    centre = slots[first] = paths[first].points[-1]
    widest = max((planners[row] for row in paths), key=lambda planner: planner.actor.radius)
    spacing = max(spacing, 2 * widest.actor.radius * (1 + _SLOT_MARGIN))
    free = _find_slots(widest, centre, spacing, len(paths))[1:]
    ways = [path.points[-1] - path.points[max(len(path.points) - 2, 0)] for path in paths.values()]
    free.sort(key=lambda slot: -float(slot @ np.sum(ways, axis=0)))
    others.sort(key=lambda row: paths[row].length)
    for index, row in enumerate(others):
        slots[row] = free[index] if index < len(free) else centre
    return slots


def _find_slots(planner: Planner, centre: Floats, spacing: float, count: int) -> list[Floats]:
    """The centre, and up to `count` - 1 slots that are `spacing` apart and a short walk away."""
    navigation, rings = planner.navigation, math.isqrt(count) + 1
    router = navigation.router(navigation.nearest(centre, 2 * spacing)[0][0])
    while True:
        # Sample a hexagonal grid at half spacing, so that narrow passages still get slots.
        span = slice(-2 * rings, 2 * rings + 1)
        columns, rows = np.mgrid[span, span].reshape(2, -1)
        offsets = np.column_stack((columns + rows % 2 / 2, rows * math.sqrt(0.75), 0 * rows))
        points, is_found = navigation.nearest(centre + offsets * spacing / 2, spacing / 2)
        lengths = np.where(is_found, router.to(points).lengths, np.inf)
        chosen = [centre]
        for row in np.argsort(lengths, kind="stable")[: np.isfinite(lengths).sum()]:
            if np.linalg.norm(np.subtract(chosen, points[row]), axis=1).min() >= spacing - 1e-9:
                chosen.append(points[row])
            if len(chosen) >= count:
                return chosen[:count]
        if rings >= count:
            return chosen
        rings *= 2
