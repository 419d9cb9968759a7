"""The navigation meshes that have been baked for one version of a level."""

from __future__ import annotations

import os
import threading
from typing import Any

import numpy as np

from outwit.plugins.space.geometry.parts import LevelLike, Obstacle
from outwit.plugins.space.geometry.points import as_number
from outwit.plugins.space.geometry.tolerances import MAX_RADIUS
from outwit.plugins.space.level.geometry import LevelGeometry
from outwit.plugins.space.navigation import MeshNavigation
from outwit.plugins.space.navigation.baking.doorways import Doors
from outwit.plugins.space.navigation.baking.surfaces import Body
from outwit.plugins.space.navigation.mesh_navigation import Baked

# How many sets of closed areas keep their baked meshes.
_MAX_VARIANTS = 8
_Closed = tuple[Obstacle, ...]
_Bakes = dict[tuple[Body, _Closed], Baked]


class NavigationCache:
    """Bakes one navigation for each size of body, set of usable doors and set of closed areas.

    A bake reuses the unchanged parts of the meshes that earlier versions of the level had.
    """

    def __init__(
        self, kind: type[MeshNavigation], geometry: LevelGeometry, shut: Doors, earlier: _Bakes
    ) -> None:
        self._kind, self._geometry, self._shut, self._earlier = kind, geometry, shut, earlier
        self._navigations: dict[tuple[float, float, Doors, _Closed], MeshNavigation] = {}
        # A lock for each process, since a forked child would inherit one that nobody releases.
        self._locks: dict[int, threading.RLock] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_locks": {}}

    def get(
        self,
        level: LevelLike,
        radius: float,
        height: float | None,
        doors: Doors = frozenset(),
        closed: _Closed = (),
    ) -> MeshNavigation:
        """Paths that lead through `doors`, open or shut, and keep out of the `closed` areas."""
        radius = as_number(radius, "radius", 0, MAX_RADIUS)
        height = level.headroom if height is None else as_number(height, "height", 0)
        key = (radius, height, doors, closed)
        if (navigation := self._navigations.get(key)) is not None:
            return navigation
        with self._locks.setdefault(os.getpid(), threading.RLock()):
            if (navigation := self._navigations.get(key)) is None:
                body = Body(radius, level.step_height, height)
                navigation = self._navigations[key] = self._bake(level, body, doors, closed)
                self._earlier.pop((body, closed), None)
                variants = [each for each in self._navigations if each[3]]
                for oldest in variants[:-_MAX_VARIANTS]:
                    del self._navigations[oldest]
        return navigation

    def next_version(self, geometry: LevelGeometry, shut: Doors) -> NavigationCache:
        """An empty cache for the level's next version, which reuses the latest bakes."""
        latest = dict(list(self._bakes().items())[-2 * _MAX_VARIANTS :])
        return NavigationCache(self._kind, geometry, shut, latest)

    def _bake(self, level: LevelLike, body: Body, doors: Doors, closed: _Closed) -> MeshNavigation:
        layout, bakes = self._geometry.layout, self._bakes()
        if closed:
            layout = layout.changed(np.arange(len(level.obstacles)), closed, close_links=False)
        same_body = (baked for (other, _), baked in bakes.items() if other == body)
        earlier = bakes.get((body, closed)) or next(same_body, None)
        return self._kind(level, layout, body, self._shut - doors, earlier)

    def _bakes(self) -> _Bakes:
        """The meshes of earlier versions, and then this version's own."""
        return self._earlier | {
            (navigation.body, closed): navigation.baked
            for (_, _, _, closed), navigation in self._navigations.copy().items()
        }
