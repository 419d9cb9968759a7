"""The searches that walkers with one goal share, even if they are sent there one by one."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any

from outwit import InputError
from outwit.plugins.agents.scene import Scene
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.navigation import MeshNavigation, Navigation
from outwit.plugins.space.navigation.costs import CostMap
from outwit.plugins.space.navigation.fields import GoalField

MIN_SHARERS = 6
"""Fewer walkers than this are served sooner by a search each, which heads straight for the goal."""

_MAX_GOALS, _MAX_FIELDS = 32, 8


class GoalFields:
    """The searches from the latest goals, and how often each goal has been asked for.

    Attributes:
        requests: The count for each goal, oldest first. It decides which search finds a route, and
            of two equal routes the searches may differ. So a save needs it, but not the fields.
    """

    def __init__(self, scene: Scene) -> None:
        self.requests: dict[tuple[float, ...], int] = {}
        self._scene = scene
        self._fields: dict[Hashable, GoalField | None] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_fields": {}}

    def is_popular(self, goal: Floats) -> bool:
        """Count a request for a goal, and say whether there have been enough to share a search."""
        key = tuple(goal.tolist())
        count = self.requests[key] = min(self.requests.pop(key, 0) + 1, MIN_SHARERS)
        if len(self.requests) > _MAX_GOALS:
            del self.requests[next(iter(self.requests))]
        return count == MIN_SHARERS

    def field(
        self,
        navigation: Navigation,
        goal: Floats,
        cost_key: Hashable,
        costs: Callable[[], CostMap | None],
    ) -> GoalField | None:
        """The search from a goal, or None if the goal is not on a mesh."""
        world = self._scene.surroundings
        key = navigation, goal.tobytes(), cost_key, world.hazards, world.areas
        if key not in self._fields and isinstance(navigation, MeshNavigation):
            if len(self._fields) == _MAX_FIELDS:
                del self._fields[next(iter(self._fields))]
            try:
                self._fields[key] = GoalField(navigation, goal, costs())
            except InputError:
                self._fields[key] = None
        return self._fields.get(key)

    def clear(self) -> None:
        """Drop the searches, which would otherwise keep an old version of the level alive."""
        self._fields.clear()
