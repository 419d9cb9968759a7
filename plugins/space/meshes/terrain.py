"""A level's triangles, and the floors that are found on them."""

from __future__ import annotations

import functools
import math
from typing import Any

import attrs
import numpy as np
import shapely

from outwit import InputError
from outwit.plugins.space.geometry.layout import Layout
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.geometry.shapes import Box, Shapes, as_shapes, polygons_in
from outwit.plugins.space.geometry.tolerances import FLUSH
from outwit.plugins.space.meshes import voxels
from outwit.plugins.space.meshes.ground_plane import GroundPlane, ground_plane_of
from outwit.plugins.space.meshes.insides import without_insides
from outwit.plugins.space.meshes.navmesh import faces_of
from outwit.plugins.space.meshes.rays import Rays
from outwit.plugins.space.meshes.sheets import Sheet, sheets_of
from outwit.plugins.space.navigation.baking.surfaces import Body
from outwit.plugins.space.navigation.baking.tiling import Tiling

MAX_COLUMNS = 25_000_000
_DEFAULT_CELL = 0.1
_DEFAULT_COLUMNS = 4_000_000
# The empty columns around the mesh. It is not a round number, so that no face of a hand-made level
# lies exactly between two columns.
_BORDER = 2.3719
# How far the columns reach out over a ground plane, in metres. Halfway there its polygon begins.
_OUTSKIRTS = 10.0


@attrs.frozen(eq=False, slots=False)
class Terrain:
    """Triangles, (n, 3, 3) in metres with z up, and how to walk on them.

    Attributes:
        navmesh: An engine's own walkable triangles, to use in place of a bake.
        slope: The steepest that can be walked, in degrees.
        given_cell: The side of a column, if not the default.
        crop: The box within which to find floors, if not everywhere.
        backdrop: The triangles of a sky box and a kill plane, which only the level's hash reads.
    """

    triangles: Floats
    navmesh: Floats | None
    slope: float
    step_height: float
    headroom: float
    given_cell: float | None
    crop: Box | None
    backdrop: Floats

    @functools.cached_property
    def bounds(self) -> Box:
        """The box around it, within the crop."""
        meshes = [each for each in (self.triangles, self.navmesh) if each is not None]
        points = np.concatenate(meshes)[..., :2].reshape(-1, 2)
        bounds: Box = (*points.min(axis=0).tolist(), *points.max(axis=0).tolist())
        if self.crop is None:
            return bounds
        if (within := shapely.box(*bounds) & shapely.box(*self.crop)).area == 0:
            listed = ", ".join(f"{each:g}" for each in bounds)
            raise InputError(f"crop: it is outside the mesh, which spans [{listed}] in metres")
        return within.bounds

    @functools.cached_property
    def _ground_plane(self) -> GroundPlane | None:
        """A ground that is too wide for the default columns, and mostly empty."""
        whole = shapely.box(*self.bounds)
        if self.navmesh is not None or whole.area <= _DEFAULT_COLUMNS * _DEFAULT_CELL**2:
            return None
        plane = ground_plane_of(self.triangles)
        if plane and 0 < (_grown(plane.built_up, _OUTSKIRTS) & whole).area < whole.area / 2:
            return plane._replace(area=plane.area & whole)
        return None

    @functools.cached_property
    def _window(self) -> Box:
        """The box that the columns cover."""
        if self._ground_plane is None:
            return self.bounds
        window = _grown(self._ground_plane.built_up, _OUTSKIRTS) & shapely.box(*self.bounds)
        return tuple(window.bounds)

    @functools.cached_property
    def cell(self) -> float:
        """The side of a column: the default, or more where there would be too many."""
        width, depth = self._window[2] - self._window[0], self._window[3] - self._window[1]
        cell = self.given_cell or max(_DEFAULT_CELL, math.sqrt(width * depth / _DEFAULT_COLUMNS))
        if (width / cell + 6) * (depth / cell + 6) > MAX_COLUMNS:
            raise InputError(
                f"cell: {cell:g} m makes more than the limit of {MAX_COLUMNS:,} columns; "
                "pass a larger one, or --option 'crop=[X0, Y0, X1, Y1]'"
            )
        return cell

    @functools.cached_property
    def is_walkable(self) -> np.typing.NDArray[np.bool_]:
        """Which triangles are level enough, whichever way they are wound."""
        corners = self.triangles
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        least = np.linalg.norm(normals, axis=1) * math.cos(math.radians(self.slope))
        return np.asarray(np.abs(normals[:, 2]) > least * (1 - 1e-6))

    @functools.cached_property
    def rays(self) -> Rays:
        """The ray caster for its triangles."""
        return Rays(self.triangles)

    @functools.cached_property
    def _origin(self) -> Floats:
        return np.subtract(self._window[:2], _BORDER * self.cell)

    @functools.cached_property
    def _footings(self) -> dict[float, voxels.Footing]:
        return {}

    def footing(self, headroom: float) -> voxels.Footing:
        """The places with this much room to stand."""
        if headroom not in self._footings:
            triangles = (self.triangles - (*self._origin, 0.0)) / (self.cell, self.cell, 1.0)
            width, depth = (int(each) + 3 for each in (self._window[2:] - self._origin) / self.cell)
            body = (float(self.step_height), float(headroom))
            footing = voxels.footing_of(triangles, self.is_walkable, (width, depth), body)
            columns, eye = (self._origin, self.cell), min(headroom, self.headroom) / 2
            self._footings[headroom] = without_insides(footing, self.rays, columns, eye)
        return self._footings[headroom]

    def lowest_floor(self, points: Floats) -> Floats:
        """The z of the lowest place to stand at each (x, y), to within a column; NaN for none."""
        footing = self.footing(self.headroom)
        columns = np.floor((points - self._origin) / self.cell)
        rows = (len(footing.firsts) - 1) // footing.width
        x, y = np.clip(columns, 0, (footing.width - 1, rows - 1)).astype(np.intp).T
        first, end = (footing.firsts[y * footing.width + x + each] for each in (0, 1))
        found = np.full(len(points), np.nan)
        found[first < end] = footing.heights[first[first < end]]
        if self.crop or self._ground_plane:
            is_outside = ~shapely.intersects_xy(shapely.box(*self._window), points)
            found[is_outside] = np.nan
            if plane := self._ground_plane:
                found[is_outside & shapely.intersects_xy(plane.area, points)] = plane.height
        return found

    def floors(self, layout: Layout, body: Body) -> tuple[Any, Floats]:
        """Where a body's centre can be, clear of a layout's solids, as polygons and planes."""
        if self.navmesh is not None:
            faces = faces_of(self.navmesh, self.step_height)
            found = self._clear_of_solids(*faces, layout, body)
        else:
            found = self._sheets(layout, body)
            if self._ground_plane:
                found = self._with_ground_plane(found, self._ground_plane, layout, body)
        planes = np.array([plane for _, plane in found]).reshape(-1, 3)
        return as_shapes([shape for shape, _ in found]), planes

    def tiling(self, layout: Layout, body: Body) -> Tiling:
        """Those polygons as one tile."""
        shapes, planes = self.floors(layout, body)
        # The columns have settled which floors join, and the planes only approximate the heights.
        step = self.headroom / 2
        return Tiling.of_floors(attrs.evolve(layout, floors=shapes, planes=planes), body, step)

    def _sheets(self, layout: Layout, body: Body) -> list[Sheet]:
        footing, cell, (left, bottom) = (
            self.footing(body.headroom),
            self.cell,
            self._origin.tolist(),
        )
        clearance = np.full(len(footing.heights), np.inf)
        if layout.solid.any():
            rows, columns = np.divmod(footing.columns, footing.width)
            x, y, z = (columns + 0.5) * cell + left, (rows + 0.5) * cell + bottom, footing.heights
            for row in np.flatnonzero(layout.solid):
                shape = layout.footprints[row].buffer(cell * math.sqrt(0.5))
                near = np.flatnonzero(
                    (z < layout.tops[row] - FLUSH) & (z + body.height > layout.bases[row])
                )
                clearance[near[shapely.contains_xy(shape, x[near], y[near])]] = -1.0
        voxels.measure_clearance(footing.links, clearance)
        # At least one column is taken off each edge, so that areas which still touch are joined.
        sheets = sheets_of(footing, clearance >= max(body.radius / cell, 1.0) - 1e-6)
        return [
            (
                shapely.transform(shape, lambda points: points * cell + self._origin),
                (a / cell, b / cell, c - (a * left + b * bottom) / cell),
            )
            for shape, (a, b, c) in sheets
        ]

    def _with_ground_plane(
        self, sheets: list[Sheet], plane: GroundPlane, layout: Layout, body: Body
    ) -> list[Sheet]:
        """The sheets near what is built, and the ground's own polygon around them."""
        inner = _grown(plane.built_up, max(_OUTSKIRTS / 2, body.radius + 3 * self.cell))
        outer = as_shapes([plane.area.buffer(-body.radius, join_style="mitre") - inner])
        planes, heights = np.array([(0.0, 0.0, plane.height)]), np.array([[plane.height]])
        parts, owners = polygons_in(as_shapes([shape & inner for shape, _ in sheets]))
        return [
            *((part, sheets[owner][1]) for part, owner in zip(parts, owners, strict=True)),
            *self._clear_of_solids(outer, planes, heights, layout, body),
        ]

    def _clear_of_solids(
        self, shapes: Shapes, planes: Floats, heights: Floats, layout: Layout, body: Body
    ) -> list[Sheet]:
        """Exact polygons, less where a layout's solids are. Each spans a row of `heights`."""
        lows, highs = heights.min(axis=1), heights.max(axis=1) + body.height
        for row in np.flatnonzero(layout.solid):
            grown = _grown(layout.footprints[row], body.radius)
            near = (lows < layout.tops[row]) & (highs > layout.bases[row])
            near &= shapely.intersects(shapes, grown)
            shapes[near] = shapely.difference(shapes[near], grown)
        parts, owners = shapely.get_parts(shapes, return_index=True)
        return [(p, tuple(planes[o])) for p, o in zip(parts, owners, strict=True) if p.area > 1e-9]


def _grown(shape: Any, distance: float) -> Any:
    return shape.buffer(distance, join_style="mitre")
