"""Sight through a mesh, by Embree, and through any obstacles that were put on it."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import ArrayLike

from outwit.plugins.space.geometry.parts import Area, LevelLike
from outwit.plugins.space.geometry.points import Bools, Floats, as_points, unit
from outwit.plugins.space.geometry.shapes import polygonal
from outwit.plugins.space.meshes.terrain import Terrain
from outwit.plugins.space.sight import Hits, LevelSight, Sight
from outwit.plugins.space.sight.level_sight import Geometry
from outwit.plugins.space.sight.service import Names, as_heights, as_segments
from outwit.plugins.space.sight.view import Viewer, cone_of

_VIEW_RAYS = 1440
# To cast so many rays at once is quicker than to skip, eye by eye, the points that are seen.
_FEW_RAYS = 1000


class MeshSight(LevelSight):
    """Line of sight in a level that is a mesh. All of that blocks, as a floor does.

    A mesh has no inside: a segment that meets no triangle is clear.
    """

    def __init__(self, level: LevelLike, geometry: Geometry, terrain: Terrain) -> None:
        self._level, self._layout = level, geometry.layout
        self._terrain, self._rays = terrain, terrain.rays
        self._on_top = LevelSight(level, geometry) if level.obstacles else None

    def clear(
        self,
        origins: ArrayLike,
        targets: ArrayLike,
        *,
        blocks: Names = "sight",
        layers: Names | None = None,
    ) -> Bools:
        starts, ends = as_segments(origins, targets)
        if layers is not None or blocks != "sight":
            self._counting(blocks, layers)  # It refuses an unknown name.
        clear: Bools = self._rays.run(starts, ends, query="OCCLUDED") < 0
        if self._on_top is not None:
            clear &= self._on_top.clear(starts, ends, blocks=blocks, layers=layers)
        return clear

    def seen(
        self,
        eyes: ArrayLike,
        points: ArrayLike,
        heights: Sequence[float] = (0.0,),
        *,
        layers: Names | None = None,
    ) -> Bools:
        feet, lifts, origins = as_points(points), as_heights(heights), as_points(eyes, "eyes")
        if len(origins) * len(lifts) * len(feet) > _FEW_RAYS:
            return Sight.seen(self, origins, feet, heights, layers=layers)
        starts, ends = np.empty((2, len(origins), len(lifts), len(feet), 3))
        starts[:], ends[:] = origins[:, None, None], feet
        ends[..., 2] += lifts[:, None]
        clear = self.clear(starts.reshape(-1, 3), ends.reshape(-1, 3), layers=layers)
        return np.asarray(clear.reshape(ends.shape[:3]).any(axis=(0, 1)))

    def cast(
        self,
        origins: ArrayLike,
        targets: ArrayLike,
        *,
        blocks: Names = "sight",
        layers: Names | None = None,
    ) -> Hits:
        starts, ends = as_segments(origins, targets)
        hits = _facing(*self._rays.first(starts, ends), starts - ends)
        if self._on_top is None:
            return hits
        other = self._on_top.cast(starts, ends, blocks=blocks, layers=layers)
        return _either(other.distance < hits.distance, other, hits)

    def pierce(
        self,
        origins: ArrayLike,
        targets: ArrayLike,
        *,
        blocks: Names = "sight",
        layers: Names | None = None,
    ) -> tuple[Hits, Hits]:
        starts, ends = as_segments(origins, targets)
        steps, (entry, normals) = ends - starts, self._rays.first(starts, ends)
        inside = starts + unit(steps) * np.where(entry < np.inf, entry, 0.0)[:, None]
        depth, far_normals = self._rays.first(inside, ends)
        # A far face that is wound the other way closes a solid. Otherwise the first was a sheet.
        closes = (normals * steps).sum(axis=1) * (far_normals * steps).sum(axis=1) < 0
        exits = _facing(
            entry + np.where(closes, depth, 0.0),
            np.where(closes[:, None], far_normals, normals),
            steps,
        )
        hits = _facing(entry, normals, -steps)
        if self._on_top is None:
            return hits, exits
        other, its_exits = self._on_top.pierce(starts, ends, blocks=blocks, layers=layers)
        nearer = other.distance < entry
        return _either(nearer, other, hits), _either(nearer, its_exits, exits)

    def view(
        self, actor: Viewer, height: float | None = None, *, layers: Names | None = None
    ) -> Area:
        """What an actor sees, by a fan of level rays: at its eyes, or `height` above its feet."""
        eye = self._level.ground(actor.position)[0]
        eye = eye + (0, 0, actor.eye_height if height is None else height)
        heading, fov, reach = cone_of(actor, eye, self._layout.bounds)
        sweep = np.linspace(-0.5, 0.5, max(math.ceil(_VIEW_RAYS * fov / 360), 1) + 1)
        angles = heading + math.radians(fov) * sweep
        ways = np.column_stack((np.cos(angles), np.sin(angles), 0 * angles))
        depths = np.minimum(self.cast(eye, eye + ways * reach, layers=layers).distance, reach)
        ends = (eye + ways * depths[:, None])[:, :2]
        fan = shapely.make_valid(shapely.Polygon(ends[:-1] if fov >= 360 else [eye[:2], *ends]))
        area: Area = polygonal(fan & shapely.box(*self._layout.bounds))
        return area

    def obstacle_mask(self, blocks: Names, layers: Names | None) -> Bools:
        return self._counting(blocks, layers)

    def floor_under(self, points: ArrayLike) -> tuple[Floats, int]:
        terrain, points = self._terrain, as_points(points, widths=(2,))
        grounded = np.column_stack((points, terrain.lowest_floor(points)))
        # A column knows only its highest point, so on a slope a ray finds the true height.
        rows = np.flatnonzero(~np.isnan(grounded[:, 2]))
        lift = np.array((0.0, 0.0, terrain.step_height + 2 * terrain.cell))
        drops = self._rays.first(grounded[rows] + lift, grounded[rows] - lift)[0]
        grounded[rows, 2] += np.where(drops < np.inf, lift[2] - drops, 0.0).round(5)
        return grounded, len(points) - len(rows)


def _facing(distances: Floats, normals: Floats, towards: Floats) -> Hits:
    turned = normals * np.where((normals * towards).sum(axis=1) < 0, -1.0, 1.0)[:, None]
    return Hits(distances, turned, np.full(len(distances), -1, np.int32))


def _either(choice: Bools, first: Hits, second: Hits) -> Hits:
    return Hits(
        np.where(choice, first.distance, second.distance),
        np.where(choice[:, None], first.normal, second.normal),
        np.where(choice, first.obstacle, second.obstacle),
    )
