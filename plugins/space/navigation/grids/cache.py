"""The rasters of one version of a level."""

from __future__ import annotations

import math

import numpy as np

from outwit.plugins.space.geometry.layout import Layout
from outwit.plugins.space.geometry.parts import LevelLike, Obstacle
from outwit.plugins.space.geometry.points import as_number
from outwit.plugins.space.geometry.shapes import as_shapes
from outwit.plugins.space.geometry.tolerances import FLUSH, MAX_RADIUS, WELD
from outwit.plugins.space.navigation.grids.grid_navigation import GridNavigation
from outwit.plugins.space.navigation.grids.raster import Drawing

# A radius is rounded up to this many parts of a tile, so that nearly equal bodies share a raster.
_PARTS = 20
_MOST_NAVIGATIONS = 256
_Key = tuple[int, float, float | None, frozenset[str], tuple[Obstacle, ...]]


class GridCache:
    """Makes a navigation for each size of body, set of usable doors and set of closed areas.

    Each is drawn from the latest one for its radius, which may be an earlier version's. It needs no
    lock, since two threads that ask at once merely draw the same raster twice.
    """

    def __init__(self, layout: Layout, latest: dict[int, Drawing]) -> None:
        self._layout, self._latest = layout, latest
        self._navigations: dict[_Key, GridNavigation] = {}

    def __getstate__(self) -> dict[str, object]:
        # A drawing knows its solids by their identities, which a copy does not keep.
        return {**vars(self), "_latest": {}}

    def next_version(self, layout: Layout) -> GridCache:
        """The cache of the level's next version."""
        return GridCache(layout, self._latest.copy())

    def get(self, level: LevelLike, tile_size: float, key: _Key) -> GridNavigation:
        """The key has 4 or 8 steps, a radius and a height, the doors, and the closed areas."""
        if (navigation := self._navigations.get(key)) is None:
            if len(self._navigations) >= _MOST_NAVIGATIONS:
                self._navigations = {}
            navigation = self._navigations[key] = self._draw(level, tile_size, key)
        return navigation

    def _draw(self, level: LevelLike, size: float, key: _Key) -> GridNavigation:
        (steps, radius, height, doors, closed), layout = key, self._layout
        parts = math.ceil(as_number(radius, "radius", 0, MAX_RADIUS) / size * _PARTS - WELD)
        z = layout.planes.item(2)
        head = z + (level.headroom if height is None else as_number(height, "height", 0))
        blocks = layout.blocking[:, 0] & (layout.bases < head - FLUSH) & (layout.tops > z + FLUSH)
        for row in np.flatnonzero(layout.is_door).tolist() if doors else ():
            blocks[row] &= layout.door_names[row] not in doors
        areas = [each.shape for each in closed if each.base < head and each.base + each.height > z]
        solids = np.concatenate((layout.footprints[blocks], as_shapes(areas)))
        if (latest := self._latest.get(parts)) is None:
            drawing = Drawing.of(layout.floors, z, size, parts * size / _PARTS, solids)
        else:
            drawing = latest.with_solids(solids)
        self._latest[parts] = drawing
        return GridNavigation(level, drawing.raster, steps, radius)
