"""What a level was read as, and how a body of some radius can get about on it."""

from __future__ import annotations

import functools
from collections import Counter
from typing import Any

import attrs
import numpy as np
import shapely

from outwit.plugins.space.formats.sublevels import sublevels_of
from outwit.plugins.space.geometry.frame import Frame
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.geometry.shapes import Rows
from outwit.plugins.space.level.level import Level, Reading, internals_of
from outwit.plugins.space.meshes.level import MeshLevel
from outwit.plugins.space.survey.gaps import gaps_of
from outwit.plugins.space.survey.islands import Islands
from outwit.plugins.space.survey.ledges import Ledge, ledges_of

# A navmesh has at most this share of its area in steep faces, and covers at most this share of
# its convex hull, since walls have been cut out of it.
_NAVMESH_STEEP, _NAVMESH_COVERAGE = 0.03, 0.95


@attrs.frozen(slots=False)
class Survey:
    """The figures of a level for one body."""

    level: Level
    radius: float

    @functools.cached_property
    def _islands(self) -> Islands:
        return Islands(self.level, self.radius)

    @property
    def triangles(self) -> Floats:
        """(n, 3, 2): where the body's centre can be."""
        return self._islands.triangles

    @property
    def islands(self) -> Rows:
        """For each triangle, its island, from 0."""
        return self._islands.numbers

    @property
    def island_areas(self) -> Floats:
        """In square metres, seen from above."""
        return self._islands.areas

    @property
    def uses_navmesh(self) -> bool:
        """Whether bodies walk on an engine's navmesh, to which no radius or step height applies."""
        return isinstance(self.level, MeshLevel) and self.level.terrain.navmesh is not None

    @property
    def looks_like_navmesh(self) -> bool:
        """Whether a mesh that was read as a level has floors with holes in them, and no walls."""
        if not isinstance(self.level, MeshLevel) or self.uses_navmesh:
            return False
        triangles = self.level.terrain.triangles
        normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        areas = np.linalg.norm(normals, axis=1)
        if areas[np.abs(normals[:, 2]) < areas / 2].sum() > _NAVMESH_STEEP * areas.sum():
            return False
        floors = shapely.union_all(internals_of(self.level).geometry.surfaces[0])
        filled = floors.convex_hull.buffer(-internals_of(self.level).geometry.wall_margin)
        return bool(floors.area < _NAVMESH_COVERAGE * filled.area)

    @functools.cached_property
    def gaps(self) -> tuple[Floats, Floats]:
        """The middle and the width of each passage that is too narrow for the body."""
        if self.uses_navmesh:
            return np.empty((0, 3)), np.empty(0)
        return gaps_of(self.level, self.radius)

    @functools.cached_property
    def ledges(self) -> list[Ledge]:
        """Those that are a little too high to step onto, and separate two large islands."""
        return [] if self.uses_navmesh else ledges_of(self._islands)

    def figures(self, frame: Frame) -> dict[str, Any]:
        """All of it as data, with places and areas in a frame's units. Degrees have no area."""
        level, (middles, widths) = self.level, self.gaps
        square = float(np.prod(np.broadcast_to(frame.scale, 2)))
        corners, digits = frame.to_file(np.reshape(level.bounds, (2, 2))), 7 if frame.origin else 3
        readings = level.readings or _contents(level)

        def place(point: Floats) -> Any:
            return (frame.to_file(point).round(digits) + 0.0).tolist()

        return {
            "read": [{"source": s, "count": n, "read_as": kind} for s, kind, n in readings if kind],
            "ignored": [{"source": s, "count": n} for s, kind, n in readings if not kind],
            "bounds": [*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist()],
            "obstacle_area": shapely.union_all(internals_of(level).geometry.layout.footprints).area
            / square,
            "walkable_area": float(self.island_areas.sum()) / square,
            "radius": self.radius,
            "uses_navmesh": self.uses_navmesh,
            "looks_like_navmesh": self.looks_like_navmesh,
            "islands": len(self.island_areas),
            "gaps": [
                {"position": place(middle), "width": round(width, 3)}
                for middle, width in zip(middles, widths.tolist(), strict=True)
            ],
            "ledges": [
                {"position": place(position), "height": round(height, 3), "step_height": step}
                for position, height, step in self.ledges
            ],
            "levels": [each.as_data(frame) for each in sublevels_of(level)],
        }


def _contents(level: Level) -> list[Reading]:
    """Readings for a level whose format records none."""
    return [
        Reading(key, kind, count)
        for key in ("floors", "obstacles", "links", "markers")
        for kind, count in Counter(type(each).__name__ for each in getattr(level, key)).items()
    ]
