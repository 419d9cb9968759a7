"""The navigation meshes that have been baked for one version of a level."""

from __future__ import annotations

import os
import threading
from typing import Any

import numpy as np

from outwit.plugins.space.geometry.parts import LevelLike, Obstacle
from outwit.plugins.space.geometry.points import as_number
from outwit.plugins.space.geometry.tolerances import MAX_RADIUS
from outwit.plugins.space.level.body_sizes import SizesInUse, shared_body
from outwit.plugins.space.level.geometry import LevelGeometry
from outwit.plugins.space.navigation import MeshNavigation
from outwit.plugins.space.navigation.baking.doorways import Doors
from outwit.plugins.space.navigation.baking.surfaces import Body
from outwit.plugins.space.navigation.mesh_navigation import Baked

# How many sets of closed areas keep their baked meshes.
_MAX_VARIANTS = 8
# How many navigations are kept. They are light, since those of nearly equal sizes share a mesh.
_MAX_NAVIGATIONS = 4096
_Closed = tuple[Obstacle, ...]
_Bakes = dict[tuple[Body, _Closed], Baked]


class NavigationCache:
    """Gives one navigation for each size of body, set of usable doors and set of closed areas.

    Nearly equal sizes share a mesh, and a size that nobody uses any longer loses its mesh. A bake
    reuses the unchanged parts of the meshes that earlier versions of the level had.
    """

    def __init__(
        self,
        kind: type[MeshNavigation],
        geometry: LevelGeometry,
        shut: Doors,
        earlier: NavigationCache | None = None,
    ) -> None:
        """`earlier` is that of the level's previous version."""
        self._kind, self._geometry, self._shut = kind, geometry, shut
        self._sizes: SizesInUse = earlier._sizes if earlier else SizesInUse()
        # The latest bake of each kind, which may be of an earlier version.
        self._bakes: _Bakes = earlier._bakes.copy() if earlier else {}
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
        user: object | None = None,
    ) -> MeshNavigation:
        """Paths that lead through `doors`, open or shut, and keep out of the `closed` areas.

        The mesh is kept for as long as the `user` lives, unless that asks for another size.
        """
        radius = as_number(radius, "radius", 0, MAX_RADIUS)
        height = level.headroom if height is None else as_number(height, "height", 0)
        key = (radius, height, doors, closed)
        if (navigation := self._navigations.get(key)) is not None:
            self._sizes.note(navigation.body, user)
            return navigation
        with self._locks.setdefault(os.getpid(), threading.RLock()):
            body = shared_body(radius, height, level.step_height, level.headroom)
            self._sizes.note(body, user)
            if (navigation := self._navigations.get(key)) is None:
                navigation = self._navigations[key] = self._build(level, body, key)
                is_new = self._bakes.pop((body, closed), None) is None
                self._bakes[body, closed] = navigation.baked
                if is_new or len(self._navigations) > _MAX_NAVIGATIONS:
                    self._free_unused()
        return navigation

    def next_version(self, geometry: LevelGeometry, shut: Doors) -> NavigationCache:
        """A cache for the level's next version, which reuses the latest bakes."""
        return NavigationCache(self._kind, geometry, shut, self)

    def _build(
        self, level: LevelLike, body: Body, key: tuple[float, float, Doors, _Closed]
    ) -> MeshNavigation:
        radius, height, doors, closed = key
        layout, earlier = self._geometry.layout, self._bakes.get((body, closed))
        if closed:
            layout = layout.changed(np.arange(len(level.obstacles)), closed, close_links=False)
        if earlier is None:
            as_tall = [key for key in self._bakes if key[0].height == body.height]
            same_body = [key for key in as_tall if key[0] == body]
            earlier = self._bakes[(same_body or as_tall)[0]] if as_tall else None
        return self._kind(level, layout, (radius, height), body, self._shut - doors, earlier)

    def _free_unused(self) -> None:
        bodies = self._sizes.keep({body for body, _ in self._bakes})
        variants = [key for key in self._bakes if key[1] and key[0] in bodies][-_MAX_VARIANTS:]
        self._bakes = {
            key: baked
            for key, baked in self._bakes.items()
            if key in variants or (key[0] in bodies and not key[1])
        }
        for baked in self._bakes.values():
            baked.network.drop_spares()
        kept = [(k, n) for k, n in self._navigations.items() if (n.body, k[3]) in self._bakes]
        self._navigations = dict(kept[-_MAX_NAVIGATIONS // 2 :])
