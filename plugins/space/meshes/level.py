"""A level that is a mesh, and navigation on it."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator

import numpy as np
from numpy.typing import ArrayLike

from outwit import InputError
from outwit.plugins.space.geometry.caching import cached_property
from outwit.plugins.space.geometry.frame import Frame
from outwit.plugins.space.geometry.layout import Layout
from outwit.plugins.space.geometry.points import Floats, Ints, as_number
from outwit.plugins.space.geometry.shapes import Rows, Shapes
from outwit.plugins.space.geometry.tolerances import MAX_COORDINATE, MAX_EXTENT
from outwit.plugins.space.level.geometry import LevelGeometry, LevelQueries
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.meshes.sight import MeshSight
from outwit.plugins.space.meshes.terrain import Terrain
from outwit.plugins.space.navigation.baking.bakers import Baker
from outwit.plugins.space.navigation.baking.mesh import NONE
from outwit.plugins.space.navigation.baking.surfaces import Body
from outwit.plugins.space.navigation.mesh_navigation import MeshNavigation
from outwit.plugins.space.navigation.searching.locate import Leeway

_RING_RAYS = 16
# In metres: a ray at this height passes over steps, and meets walls.
_KNEE = 0.6


class TerrainNavigation(MeshNavigation):
    """Navigation on floors that were found in a mesh."""

    _level: MeshLevel

    def _baker(self, layout: Layout, body: Body) -> Baker:
        return self._level.terrain.baker(body)

    def locate(self, points: ArrayLike, leeway: Leeway | None = None) -> tuple[Floats, Ints]:
        given = self._level.ground(points)
        located, cells = super().locate(given, leeway)
        if leeway is not None or located[:, :2].tobytes() == given[:, :2].tobytes():
            return located, cells
        if len(moved := np.flatnonzero((np.abs(located - given)[:, :2] > 1e-3).any(axis=1))):
            # These floors record no walls, so a ray checks that no point snaps through one.
            knee = (0.0, 0.0, max(_KNEE, 1.5 * self._level.step_height))
            starts = np.column_stack((given[moved, :2], located[moved, 2])) + knee
            clear = self._level.sight.clear(starts, located[moved] + knee, blocks=())
            located[moved[~clear]], cells[moved[~clear]] = given[moved[~clear]], NONE
        return located, cells


class TerrainGeometry(LevelGeometry):
    """The geometry of a level whose floors are found in a mesh."""

    _kept_on_change = (*LevelGeometry._kept_on_change, "terrain")

    def __init__(self, terrain: Terrain) -> None:
        super().__init__((), (), Layout.empty(terrain.bounds))
        self.terrain = terrain

    @property
    def wall_margin(self) -> float:
        return 1.5 * self.terrain.cell if self.terrain.navmesh is None else 0.0

    @cached_property
    def surfaces(self) -> tuple[Shapes, Floats]:
        return self.terrain.facets

    def nearest_floor_heights(self, points: Floats) -> Floats:
        if self.terrain.navmesh is not None:
            return super().nearest_floor_heights(points)
        return self.terrain.nearest_floor(points)

    def fingerprint(self) -> Iterator[Floats]:
        terrain = self.terrain
        yield from super().fingerprint()
        yield np.array([terrain.slope, terrain.given_cell or 0.0])
        if terrain.crop:
            yield np.array(terrain.crop)
        whole = np.concatenate((terrain.triangles, terrain.backdrop))
        for triangles in (each for each in (whole, terrain.navmesh) if each is not None):
            rows = np.reshape(triangles, (-1, 9))
            yield rows[np.lexsort(rows.round(3).T)]

    def floor_under(self, level: LevelQueries, points: Floats) -> tuple[Floats, int]:
        if (navmesh := self.terrain.navmesh) is None:
            return super().floor_under(level, points)
        # An engine's navmesh says which of the mesh's floors count.
        below = np.column_stack((points, np.full(len(points), navmesh[..., 2].min())))
        found, is_near = level.navigation().nearest(below, 0.0)
        below[:, 2] = np.where(is_near, found[:, 2], np.nan)
        return below, int((~is_near).sum())


class MeshLevel(Level):
    """A level whose floors and walls are one mesh. Its only `obstacles` are those a game adds."""

    _unchanging = (*Level._unchanging, "terrain")

    def __init__(self, terrain: Terrain, frame: Frame) -> None:
        left, bottom, right, top = bounds = terrain.bounds
        if not np.abs(terrain.triangles).max() <= MAX_COORDINATE or not np.isfinite(bounds).all():
            raise InputError(
                f"a corner is not a finite point within {MAX_COORDINATE:,.0f} m of the origin"
            )
        if (extent := max(right - left, top - bottom)) > MAX_EXTENT:
            raise InputError(f"the level is {extent:,.0f} m across; the limit is {MAX_EXTENT:,.0f}")
        self.floors, self.obstacles, self.links, self.markers = (), (), (), ()
        self.step_height, self.headroom, self.frame = terrain.step_height, terrain.headroom, frame
        self.terrain = terrain
        self._first_version(TerrainGeometry(terrain), TerrainNavigation)

    def __repr__(self) -> str:
        return f"<Level with {len(self.terrain.triangles)} triangles>"

    @cached_property
    def sight(self) -> MeshSight:
        """Line-of-sight queries, in 3D and in batches."""
        return MeshSight(self, self._internals.geometry, self.terrain)

    def obstacles_near(
        self, points: ArrayLike, radius: float, layers: Collection[str] | None = None
    ) -> tuple[Rows, Floats]:
        """As for any level, but by a ring of rays: each face that they find is one obstacle."""
        feet, angles = self.ground(points), np.linspace(0, math.tau, _RING_RAYS, endpoint=False)
        ways = np.column_stack((np.cos(angles), np.sin(angles), 0 * angles)) * as_number(
            radius, "radius", 0
        )
        starts = (feet + (0.0, 0.0, self.headroom / 2)).repeat(_RING_RAYS, axis=0)
        hits = self.sight.cast(starts, starts + np.tile(ways, (len(feet), 1)), layers=layers)
        gaps, normals = (
            hits.distance.reshape(-1, _RING_RAYS),
            hits.normal.reshape(-1, _RING_RAYS, 3),
        )
        # Each face has one ray that is nearer than both its neighbours.
        nearest = (gaps < np.roll(gaps, 1, axis=1)) & (gaps <= np.roll(gaps, -1, axis=1))
        rows, rays = np.nonzero(nearest & (np.abs(normals[..., 2]) < 0.7))
        return rows, gaps[rows, rays]
