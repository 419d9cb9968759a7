"""The slots of a formation: their offsets, who takes each, and their places at the goal."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike

from outwit import InputError, quote
from outwit.plugins.agents.hazards import HazardField
from outwit.plugins.agents.locomotion.goal_slots import free_slots, slot_spacing
from outwit.plugins.agents.locomotion.matching import match
from outwit.plugins.agents.locomotion.planning import Planner
from outwit.plugins.cover.query.formations import (
    OpenGround,
    Shape,
    formation_offset,
    nearest_free,
    right_of,
)
from outwit.plugins.space.geometry.points import Floats, Ints, as_floats
from outwit.plugins.space.navigation import Navigation

Formation = Shape | ArrayLike
"""The name of a shape, or the (right, ahead) of each member but the leader."""

_FARTHEST_OFFSET = 1e4
# Slots are given out as if the formation stood this many metres ahead of the leader.
_FORMING_DISTANCE = 3.0


def offsets_of(formation: Formation, count: int, spacing: float) -> Floats:
    """(count, 2): the metres to the right and ahead of each slot. The first is the leader's."""
    shapes: tuple[Shape, ...] = get_args(Shape)
    if isinstance(formation, str):
        for shape in shapes:
            if shape == formation:
                offsets = [formation_offset(shape, slot) for slot in range(count)]
                return np.array(offsets, np.float64).reshape(-1, 2) * spacing
        names = ", ".join(shapes)
        raise InputError(f"formation: expected offsets or one of {names}, got {quote(formation)}")
    given = as_floats(formation, "formation")
    if given.size and (given.shape[1:] != (2,) or not (abs(given) <= _FARTHEST_OFFSET).all()):
        raise InputError(f"formation: expected (right, ahead) in metres, got {quote(formation)}")
    given = given.reshape(-1, 2)
    given = given[given.any(axis=1)]  # The leader's own may be among them.
    if len(given) < count - 1:
        raise InputError(
            f"formation: expected {count - 1} offsets besides the leader's, got {len(given)}"
        )
    return np.concatenate((np.zeros((1, 2)), given))[:count]


def slots_by_side(feet: Floats, heading: Floats, offsets: Floats, y_down: bool) -> Ints:
    """A slot for each member, so that they do not cross in forming up. The leader is the first."""
    points = _points(feet[0] + _FORMING_DISTANCE * heading, heading, offsets, y_down)
    return np.concatenate(([0], 1 + match(feet[1:], points[1:])), dtype=np.int32)


def places_at(
    goal: Floats, heading: Floats, offsets: Floats, planners: Sequence[Planner]
) -> Floats:
    """(n, 3): each slot about the goal, or the nearest free place that its walker may stand in."""
    scene = planners[0].bodies.scene
    wanted = _points(goal, heading, offsets, scene.level.frame.y_down)
    hazards, places = HazardField.of(scene.surroundings), np.empty(wanted.shape)
    spacing = slot_spacing(0.0, max(planner.actor.radius for planner in planners))
    alike: dict[Navigation, list[int]] = {}
    for row, planner in enumerate(planners):
        alike.setdefault(planner.navigation, []).append(row)
    grounds = {
        navigation: OpenGround(navigation, goal, planners[rows[0]].actor.radius, hazards)
        for navigation, rows in alike.items()
    }
    for navigation, rows in alike.items():
        places[rows] = grounds[navigation].places(wanted[rows])
    places[0] = goal
    reach = float(np.hypot(*offsets.T).max()) + spacing * (1 + math.sqrt(len(offsets)))
    for navigation, rows in alike.items():
        blocked = [row for row in rows if np.isnan(places[row, 0])]
        samples = grounds[navigation].samples(reach) if blocked else places[:0]
        for index, row in enumerate(blocked):
            taken = places[~np.isnan(places[:, 0])]
            if (place := nearest_free(samples, wanted[row], taken, spacing)) is None:
                rest = blocked[index:]
                free = free_slots(planners[row], goal, spacing, len(rest), taken)
                places[rest] = goal
                if free is not None:
                    places[rest[: len(free)]] = free
                break
            places[row] = place
    return places


def _points(centre: Floats, heading: Floats, offsets: Floats, y_down: bool) -> Floats:
    points: Floats = centre + offsets @ np.array((right_of(heading, y_down), heading))
    return points
