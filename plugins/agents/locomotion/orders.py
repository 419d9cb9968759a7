"""Orders that outlast one route."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Protocol

from numpy.typing import ArrayLike

from outwit import InputError, quote
from outwit.core.saving.forms import saved
from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.bodies import Bodies
from outwit.plugins.agents.locomotion.planning import Planner
from outwit.plugins.space.geometry.points import as_point
from outwit.plugins.space.navigation import Path


class Order(Protocol):
    """Says where a walker goes next. With None it stands, and is asked again when things change."""

    @property
    def leader(self) -> Actor | None:
        """The actor whose moves call for a new route, if any."""

    def route(self, planner: Planner) -> Path | None:
        """The route to take now, at the start or because the last one no longer serves."""

    def onward(self, planner: Planner) -> Path | None:
        """The route to take on arriving."""


@saved("_points", "_heading_for")
class Patrol:
    """Go round some points for ever, passing over those that cannot be reached."""

    leader = None

    def __init__(self, points: Iterable[ArrayLike]) -> None:
        if not isinstance(points, Iterable):
            raise InputError(f"patrol: expected a list of points, got {quote(points)}")
        self._points = [as_point(point, f"points[{row}]") for row, point in enumerate(points)]
        self._heading_for = 0

    def route(self, planner: Planner) -> Path | None:
        for _ in self._points:
            if (path := planner.path_to(self._points[self._heading_for])) is not None:
                return path
            self._skip()
        return None

    def onward(self, planner: Planner) -> Path | None:
        self._skip()
        return self.route(planner)

    def _skip(self) -> None:
        self._heading_for = (self._heading_for + 1) % len(self._points)


@saved("leader", "_bodies", "_distance")
class Follow:
    """Keep within some metres of walking from an actor, or as near to it as can be."""

    def __init__(self, bodies: Bodies, leader: Actor, distance: float) -> None:
        self.leader = leader
        self._bodies, self._distance = bodies, distance

    def route(self, planner: Planner) -> Path | None:
        feet = self._bodies.feet_of(self.leader)
        if (path := planner.path_to(feet, nearest=True)) is None:
            return None
        return planner.short_of(path, max(self._distance - math.dist(path.points[-1], feet), 0.0))

    def onward(self, planner: Planner) -> Path | None:
        return None
