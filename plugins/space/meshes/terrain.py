"""A level's triangles, and the floors that are found on them."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import attrs
import numpy as np
import shapely
from numpy.typing import NDArray

from outwit import InputError
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.geometry.shapes import Box, Shapes, as_shapes, polygons_in
from outwit.plugins.space.meshes import voxels
from outwit.plugins.space.meshes.facets import facets_of
from outwit.plugins.space.meshes.ground_plane import GroundPlane, ground_plane_of
from outwit.plugins.space.meshes.heights import Heights
from outwit.plugins.space.meshes.insides import without_insides
from outwit.plugins.space.meshes.layers import Layers
from outwit.plugins.space.meshes.navmesh import faces_of
from outwit.plugins.space.meshes.rays import Rays
from outwit.plugins.space.meshes.sheet_baker import SheetBaker, Sheets
from outwit.plugins.space.meshes.sheets import sheets_of
from outwit.plugins.space.navigation.baking.disk_cache import Arrays, cached, digest_of
from outwit.plugins.space.navigation.baking.relief import NO_RELIEF
from outwit.plugins.space.navigation.baking.surfaces import Body

_T = TypeVar("_T")

MAX_COLUMNS = 25_000_000
_DEFAULT_CELL = 0.1
_DEFAULT_COLUMNS = 4_000_000
# The empty columns around the mesh. It is not a round number, so that no face of a hand-made level
# lies exactly between two columns.
_BORDER = 2.3719
# How far the columns reach out over a ground plane, in metres. Halfway there its polygon begins.
_OUTSKIRTS = 10.0
# So many columns, or faces of a navmesh, take about a twentieth of a second to bake.
_SLOW_COLUMNS, _SLOW_FACES = 100_000, 500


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
    def is_walkable(self) -> NDArray[np.bool_]:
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

    def __getstate__(self) -> dict[str, Any]:
        return {k: v for k, v in vars(self).items() if k not in ("_latest_layers", "_bakers")}

    def has_floor(self) -> bool:
        """Whether there is anywhere to stand."""
        return not np.isnan(self._own_heights.lowest).all()

    def lowest_floor(self, points: Floats) -> Floats:
        """The z of the lowest place to stand at each (x, y), to within a column; NaN for none."""
        found = self._in_columns(self._own_heights.lowest, points)
        if self.crop or self._ground_plane:
            is_outside = ~shapely.intersects_xy(shapely.box(*self._window), points)
            found[is_outside] = np.nan
            if plane := self._ground_plane:
                found[is_outside & shapely.intersects_xy(plane.area, points)] = plane.height
        return found

    def nearest_floor(self, points: Floats) -> Floats:
        """The z of the nearest place to stand, for each (x, y) that has none."""
        return self._in_columns(self._own_heights.nearest, points)

    def baker(self, body: Body) -> SheetBaker:
        """What bakes the floors for a body, with all the work done that no obstacle changes."""
        # Bodies that differ only in how finely their corners are rounded have the same sheets.
        size = (body.radius, body.headroom) if self.navmesh is None else None
        known = self._bakers.get(size)
        baker = attrs.evolve(known, body=body) if known else self._new_baker(body, size)
        self._bakers.setdefault(size, baker)
        return baker

    @functools.cached_property
    def facets(self) -> tuple[Shapes, Floats]:
        """The floors as polygons that each lie in one plane, and those planes."""
        if self.navmesh is not None:
            faces, planes = self._faces
            parts, owners = polygons_in(faces)
            return parts, planes[owners]
        layers, cell, (x, y) = self._layers(self.headroom), self.cell, self._origin.tolist()
        raster = functools.lru_cache(1)(layers.raster)
        found = [each for s, k in sheets_of(layers, 0.0) for each in facets_of(s, raster(k))]
        fits = [(a / cell, b / cell, c - (a * x + b * y) / cell) for _, (a, b, c) in found]
        fits += [(0.0, 0.0, self._ground_plane.height)] if self._ground_plane else []
        sheets = self._in_metres([(s, k) for k, (s, _) in enumerate(found)], len(found), 0.0)
        return sheets.shapes, np.reshape(fits, (-1, 3))[sheets.floors]

    @functools.cached_property
    def _bakers(self) -> WeakValueDictionary[object, SheetBaker]:
        """One for each size of sheets, while a navigation mesh uses it."""
        return WeakValueDictionary()

    def _new_baker(self, body: Body, size: object) -> SheetBaker:
        if self.navmesh is not None:
            planes, relief = self._faces[1], NO_RELIEF
        else:
            heights, ground = self._heights(body.headroom), self._ground_plane
            bases = np.append(heights.bases, ground.height if ground else [])
            planes, relief = np.column_stack((np.zeros((len(bases), 2)), bases)), heights.relief
        # The columns have settled which floors join, so the step need only tell storeys apart.
        empty = SheetBaker(body, self.headroom / 2, planes, relief)
        return self._cached(
            ("sheets", size),
            lambda: empty.with_sheets(self._sheets(body), self.bounds),
            SheetBaker.pack,
            empty.unpack,
        )

    def _cached(
        self,
        key: object,
        bake: Callable[[], _T],
        pack: Callable[[_T], Arrays],
        unpack: Callable[[Arrays], _T],
    ) -> _T:
        """What `bake` gives: by way of the disk cache, unless the mesh is small."""
        if self.navmesh is None:
            columns = shapely.box(*self._window).area / self.cell**2
            is_slow = columns + 10 * len(self.triangles) >= _SLOW_COLUMNS
        else:
            is_slow = len(self.navmesh) >= _SLOW_FACES
        return cached((self._digest, key), bake, pack, unpack) if is_slow else bake()

    @functools.cached_property
    def _digest(self) -> str:
        """Names all that its floors are found from."""
        options = (self.slope, self.step_height, self.headroom, self.given_cell, self.crop)
        return digest_of((self.triangles, self.navmesh, options))

    @functools.cached_property
    def _faces(self) -> tuple[Shapes, Floats]:
        assert self.navmesh is not None
        return faces_of(self.navmesh, self.step_height)

    @functools.cached_property
    def _own_heights(self) -> Heights:
        return self._find_heights(self.headroom)

    def _heights(self, headroom: float) -> Heights:
        return self._own_heights if headroom == self.headroom else self._find_heights(headroom)

    def _find_heights(self, headroom: float) -> Heights:
        return self._cached(
            ("heights", headroom),
            lambda: Heights.of(self._layers(headroom), self._origin, self.cell, self.step_height),
            Heights.pack,
            Heights.unpack,
        )

    def _layers(self, headroom: float) -> Layers:
        """The places with this much room to stand. They are large, so only the latest are kept."""
        latest: dict[float, Layers] = vars(self).get("_latest_layers", {})
        if headroom not in latest:
            triangles = (self.triangles - (*self._origin, 0.0)) / (self.cell, self.cell, 1.0)
            width, depth = (int(each) + 3 for each in (self._window[2:] - self._origin) / self.cell)
            body = (float(self.step_height), float(headroom))
            footing = voxels.footing_of(triangles, self.is_walkable, (width, depth), body)
            columns, eye = (self._origin, self.cell), min(headroom, self.headroom) / 2
            footing = without_insides(footing, self.rays, columns, eye)
            slope = min(self.cell * math.tan(math.radians(self.slope)), body[0])
            layers = Layers.of(footing, (body[0], slope))
            latest = vars(self)["_latest_layers"] = {headroom: layers}
        return latest[headroom]

    def _in_columns(self, heights: NDArray[np.float32], points: Floats) -> Floats:
        """The value for the column that is nearest to each point."""
        columns = np.floor((points - self._origin) / self.cell)
        x, y = np.clip(columns, 0, np.subtract(heights.shape[::-1], 1)).astype(np.intp).T
        return np.asarray(heights[y, x].astype(np.float64).round(5))

    def _sheets(self, body: Body) -> Sheets:
        if self.navmesh is not None:
            return Sheets(*polygons_in(self._faces[0]))
        layers = self._layers(body.headroom)
        found = list(sheets_of(layers, body.radius / self.cell))
        return self._in_metres(found, len(layers.firsts) - 1, body.radius)

    def _in_metres(self, found: list[tuple[Any, int]], ground: int, radius: float) -> Sheets:
        """Polygons in columns with their floors, and around them any ground plane as `ground`."""
        shapes, floors = as_shapes([each for each, _ in found]), [floor for _, floor in found]
        shapes = shapely.transform(shapes, lambda points: points * self.cell + self._origin)
        if plane := self._ground_plane:
            inner = _grown(plane.built_up, max(_OUTSKIRTS / 2, radius + 3 * self.cell))
            outer = _grown(plane.area, -radius) - inner
            shapes = as_shapes([*shapely.intersection(shapes, inner), outer])
            floors.append(ground)
        parts, owners = polygons_in(shapes)
        return Sheets(parts, np.array(floors, np.intp)[owners])


def _grown(shape: Any, distance: float) -> Any:
    return shape.buffer(distance, join_style="mitre")
