"""Gives each walker its own slot when several are sent to the same point."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from outwit.plugins.agents.hazards import HazardField
from outwit.plugins.agents.locomotion.matching import match
from outwit.plugins.agents.locomotion.planning import Planner
from outwit.plugins.agents.locomotion.records import length
from outwit.plugins.space.geometry.points import Bools, Floats, Ints
from outwit.plugins.space.geometry.tolerances import FLUSH, WELD
from outwit.plugins.space.kernels import brief
from outwit.plugins.space.navigation import Navigation, Path

# The gap between bodies in neighbouring slots, as a fraction of a body's width.
_SLOT_MARGIN = 0.25
# In a group up to this size, the slots on each side of the first walker's way are as many as the
# walkers there, so that none cuts across it.
_SMALL_GROUP = 24
# A slot that is round a corner ranks this many metres farther for each metre of its detour.
_DETOUR_WEIGHT = 4.0


def slot_spacing(spacing: float, radius: float) -> float:
    """The metres between slots: those asked for, or as many as bodies of this radius need."""
    return max(spacing, 2 * radius * (1 + _SLOT_MARGIN))


def first_to_reach(goal: Floats, planners: Sequence[Planner]) -> tuple[int, Path] | None:
    """The index and the path of the first walker that can reach the goal."""
    paths = ((row, planner.path_to(goal)) for row, planner in enumerate(planners))
    return next(((row, path) for row, path in paths if path), None)


def assign_slots(
    goal: Floats, planners: Sequence[Planner], feet: Floats, spacing: float
) -> list[Floats | None]:
    """Give the goal to the first walker that can reach it, and the nearest slots to the others.

    Each gets a slot on its own side of the group, and where its own routes may go.
    """
    slots: list[Floats | None] = [None] * len(planners)
    if (found := first_to_reach(goal, planners)) is None:
        return slots
    first, path = found
    centre = slots[first] = path.points[-1]
    spacing = slot_spacing(spacing, max(planner.actor.radius for planner in planners))
    alike: dict[Navigation, list[int]] = {}
    for row in range(first + 1, len(planners)):
        alike.setdefault(planners[row].navigation, []).append(row)
    taken, way = centre[None], _last_way(path)
    for rows in alike.values():
        is_small = len(rows) <= _SMALL_GROUP
        free = free_slots(planners[rows[0]], centre, spacing, len(rows) * (1 + 2 * is_small), taken)
        if free is None:
            continue
        free = np.concatenate((free, np.tile(centre, (max(len(rows) - len(free), 0), 1))))
        starts, sides = _straightened(feet[rows], path), [(np.arange(len(rows)), free)]
        if is_small:
            is_left, are_left = _is_left(starts, centre, way), _is_left(free, centre, way)
            if is_left.sum() <= are_left.sum() and (~is_left).sum() <= (~are_left).sum():
                sides = [(np.flatnonzero(is_left == s), free[are_left == s]) for s in (True, False)]
        for indices, places in sides:
            chosen = places[match(starts[indices], places[: len(indices)])]
            taken = np.concatenate((taken, chosen))
            for index, place in zip(indices.tolist(), chosen, strict=True):
                slots[rows[index]] = place
    return slots


def free_slots(
    planner: Planner, centre: Floats, spacing: float, count: int, taken: Floats
) -> Floats | None:
    """Up to `count` slots, the nearest first: outside hazards, and `spacing` from any other.

    It is None if the walker cannot stand near the centre.
    """
    navigation, radius = planner.standing_room, planner.actor.radius
    [origin], [can_stand] = navigation.snap(centre)
    if not can_stand:
        return None
    router, reached = navigation.router(origin), 0
    hazards = HazardField.of(planner.bodies.scene.surroundings)
    rings = math.isqrt((count + len(taken)) // 3) + 2
    while True:
        grid = centre + _hexagonal_grid(rings) * spacing
        # Points move to the nearest walkable place, so that narrow passages still get slots.
        points, is_found = navigation.nearest(grid, spacing / 2)
        lengths = np.where(is_found, router.to(points).lengths, np.inf)
        rows = np.flatnonzero(lengths < np.inf)
        is_exhausted, reached = len(rows) <= reached, len(rows)
        detours = lengths[rows] - np.hypot(*(points[rows] - origin)[:, :2].T)
        ranks = lengths[rows] + _DETOUR_WEIGHT * detours + 2 * spacing * (detours > WELD)
        rows = rows[ranks.round(6).argsort(kind="stable")]
        rows = rows[~hazards.reaches(points[rows], radius)]
        is_moved = np.abs(points[rows] - grid[rows])[:, :2].max(axis=1, initial=0.0) > FLUSH
        slots = _spaced(points[rows], is_moved, taken, spacing)[:count]
        is_full = len(slots) == count and (
            ranks.size == len(grid) or np.sort(ranks)[count] <= (rings + 2) * spacing
        )
        if is_full or is_exhausted:
            return slots
        rings *= 2


def _hexagonal_grid(rings: int) -> Floats:
    """(n, 3): the points 1 apart that are within `rings` of the origin."""
    span = slice(-2 * rings, 2 * rings + 1)
    columns, rows = np.mgrid[span, span].reshape(2, -1)
    points = np.column_stack((columns + rows % 2 / 2, rows * math.sqrt(0.75), 0 * rows))
    return points.compress(np.hypot(points[:, 0], points[:, 1]) <= rings + FLUSH, 0)


def _spaced(points: Floats, is_moved: Bools, taken: Floats, spacing: float) -> Floats:
    """The points that keep their distance. Those that were not moved off the grid come first."""
    is_clear, too_near = np.ones(len(points), np.bool_), (spacing - 1e-9) ** 2
    for place in taken:
        is_clear &= ((points - place) ** 2).sum(axis=1) >= too_near
    is_kept = is_clear & ~is_moved
    by_x = points[:, 0].argsort(kind="stable").astype(np.int32)
    ranks = by_x.argsort().astype(np.int32)
    _keep_spaced(points, (by_x, ranks), is_moved & is_clear, spacing - 1e-9, is_kept)
    return points.compress(is_kept, 0)


@brief
def _keep_spaced(
    points: Floats, order: tuple[Ints, Ints], is_tried: Bools, spacing: float, is_kept: Bools
) -> None:
    """Keep each tried point that is clear of those kept. `order` sorts them by x, and back."""
    by_x, ranks = order
    for row in range(len(points)):
        is_spaced = is_tried[row]
        for step in (-1, 1):
            rank = ranks[row] + step
            while is_spaced and 0 <= rank < len(points):
                one, other = points[row], points[by_x[rank]]
                if abs(other[0] - one[0]) >= spacing:
                    break
                gap = length(other[0] - one[0], other[1] - one[1], other[2] - one[2])
                is_spaced, rank = gap >= spacing or not is_kept[by_x[rank]], rank + step
        is_kept[row] |= is_spaced


def _last_way(path: Path) -> Floats:
    way: Floats = path.points[-1] - path.points[max(len(path.points) - 2, 0)]
    return way


def _is_left(points: Floats, centre: Floats, way: Floats) -> Bools:
    is_left: Bools = (points - centre)[:, :2] @ (-way[1], way[0]) > 0
    return is_left


def _straightened(feet: Floats, path: Path) -> Floats:
    """Where a group about a path's start would be, if the path were all in line with its end."""
    if len(path.points) <= 2:
        return feet
    ways = path.points[1] - path.points[0], _last_way(path)
    first, last = (np.exp(1j * math.atan2(way[1], way[0])) for way in ways)
    offsets = (((feet - path.points[0])[:, :2] @ (1, 1j)) / first - path.length) * last
    starts: Floats = path.points[-1] + np.column_stack((offsets.real, offsets.imag, 0 * feet[:, 2]))
    return starts
