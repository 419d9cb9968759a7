"""Standing orders, which give a walker one route after another."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import attrs
from numpy.typing import ArrayLike

from outwit import InputError, quote
from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.locomotion.planning import Planner
from outwit.plugins.space.geometry.points import Floats, as_point, number
from outwit.plugins.space.navigation import Path
from outwit.saving import Record


def _as_points(points: Iterable[ArrayLike]) -> list[Floats]:
    if not isinstance(points, Iterable):
        raise InputError(f"patrol: expected a list of points, got {quote(points)}")
    return [as_point(point, f"points[{row}]") for row, point in enumerate(points)]


@attrs.define(eq=False)
class Patrol(Record):
    """Visit points in an endless loop, skipping any that cannot be reached."""

    leader = None

    points: list[Any] = attrs.field(converter=_as_points)
    next_point: int = 0

    def route(self, planner: Planner) -> Path | None:
        for _ in self.points:
            goal = self.points[self.next_point % len(self.points)]
            if (path := planner.path_to(goal)) is not None:
                return path
            self.advance()
        return None

    def advance(self) -> bool:
        self.next_point = (self.next_point + 1) % max(len(self.points), 1)
        return True


@attrs.frozen(eq=False)
class Follow(Record):
    """Stay within a walking distance of an actor, or as close as the level allows."""

    leader: Actor
    distance: float = attrs.field(validator=number(0))

    def route(self, planner: Planner) -> Path | None:
        feet = planner.bodies.feet_of(self.leader)
        if (path := planner.path_to(feet, nearest=True)) is None:
            return None
        return planner.shortened(path, max(self.distance - math.dist(path.points[-1], feet), 0.0))

    def advance(self) -> bool:
        return False


Order = Patrol | Follow
"""Chooses a walker's routes.

`route` gives the route to take now: when the order starts, or when the last route is invalid. On
None, the walker stands and asks again after a change. `advance` notes an arrival, and says whether
there is a further route. The movement of a `leader` makes the walker plan again.
"""
