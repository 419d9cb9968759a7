"""The tables that level files and scenario files share: shapes and markers."""

from __future__ import annotations

import math

import attrs
import shapely

from outwit import InputError, at_key
from outwit.plugins.space.level import markers

Ring = tuple[tuple[float, ...], ...]


@attrs.frozen(kw_only=True)
class ShapeTable:
    """An area: a `box` by two opposite corners, or a `polygon`; either with `holes`."""

    box: tuple[float, float, float, float] | None = None
    polygon: Ring | None = None
    holes: tuple[Ring, ...] = ()

    def shape(self, widths: tuple[int, ...] = (2,)) -> shapely.Polygon:
        """The polygon, whose corners may have any one of these numbers of coordinates."""
        if self.box is not None and self.polygon is None:
            outline = tuple(shapely.box(*self.box).exterior.coords)
        elif self.polygon is not None and self.box is None:
            outline = self.polygon
        else:
            raise InputError("give either `box` or `polygon`")
        width = len(outline[0]) if outline and len(outline[0]) in widths else widths[0]
        with at_key("polygon"):
            _check_ring(outline, width)
        for index, hole in enumerate(self.holes):
            with at_key("holes", index):
                _check_ring(hole, width)
        return shapely.Polygon(outline, self.holes)


def _check_ring(ring: Ring, width: int) -> None:
    if len(ring) < 3:
        raise InputError(f"needs at least 3 corners, got {len(ring)}")
    for index, corner in enumerate(ring):
        if len(corner) != width:
            with at_key(index):
                raise InputError(f"expected [{', '.join('xyz'[:width])}], got {list(corner)}")


@attrs.frozen(kw_only=True)
class _ZoneTable(ShapeTable):
    type: str = "defensive"
    base: float | None = None
    duration: float = math.inf

    def build(self) -> markers.Zone:
        return markers.Zone(self.shape(), self.type, self.base, duration=self.duration)


@attrs.frozen(kw_only=True)
class _FoliageTable(ShapeTable):
    height: float = 2.0
    base: float = 0.0
    duration: float = math.inf

    def build(self) -> markers.Foliage:
        return markers.Foliage(self.shape(), self.height, self.base, duration=self.duration)


@attrs.frozen(kw_only=True)
class _AreaTable(ShapeTable):
    name: str
    height: float = 1.0
    base: float = 0.0
    duration: float = math.inf

    def build(self) -> markers.NavigationArea:
        place = (self.shape(), self.name, self.height, self.base)
        return markers.NavigationArea(*place, duration=self.duration)


@attrs.frozen(kw_only=True)
class MarkerTables:
    """The lists of markers that a file may have."""

    cover_nodes: tuple[markers.CoverNode, ...] = ()
    hazards: tuple[markers.Hazard, ...] = ()
    smoke: tuple[markers.Smoke, ...] = ()
    lights: tuple[markers.Light, ...] = ()
    objectives: tuple[markers.Objective, ...] = ()
    landmarks: tuple[markers.Landmark, ...] = ()
    threat_map: tuple[markers.ThreatPoint, ...] = ()
    sounds: tuple[markers.Sound, ...] = ()
    casualties: tuple[markers.Casualty, ...] = ()
    zones: tuple[_ZoneTable, ...] = ()
    foliage: tuple[_FoliageTable, ...] = ()
    areas: tuple[_AreaTable, ...] = ()

    def all_markers(self) -> list[markers.Marker]:
        """All of them."""
        built = []
        for field in attrs.fields(MarkerTables):
            for index, item in enumerate(getattr(self, field.name)):
                with at_key(field.name, index):
                    built.append(item if isinstance(item, markers.Marker) else item.build())
        return built
