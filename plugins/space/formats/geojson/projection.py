"""The frame that turns a GeoJSON file's coordinates into metres."""

from __future__ import annotations

import math
import re

import attrs
import numpy as np
from numpy.typing import ArrayLike

from outwit import InputError
from outwit.plugins.space.geometry.frame import Frame
from outwit.plugins.space.geometry.points import Floats

# WGS 84: the equator's radius in metres, and the square of the eccentricity.
_EQUATOR, _ECCENTRICITY_SQUARED = 6378137.0, 6.69437999014e-3
# WGS 84, and the datums in degrees that differ from it by a shift alone over a town.
_DEGREES = re.compile(r"CRS:?8[34]|\b(4326|4979|4269|4258|4283|7844|4167|4674|4490|4612|6668)\b")
_WEB_MERCATOR = re.compile(r"\b(3857|3785|900913|102100|102113)\b")
_WORLD_MERCATOR = re.compile(r"\b(3395|54004)\b")
# The zones of UTM on several datums, and some national grids.
_METRES = re.compile(
    r"\b(32[67]\d\d|258[23]\d|269[0-2]\d|283[45]\d|78[45]\d|27700|28992|2154|2056|2193|3006|3067)\b"
)
# The most degrees of latitude that one flat level may span.
_MOST_DEGREES = 1.0
_ADVICE = "if they are metres, pass --option projected=true (projected=True)"


@attrs.frozen(kw_only=True)
class CentredFrame(Frame):
    """A frame whose (0, 0) is at `centre` in the file, which may be too far out to scale as is."""

    centre: tuple[float, float] = (0.0, 0.0)

    def to_world(self, points: ArrayLike) -> Floats:
        world = super().to_world(points)
        world[..., :2] -= super().to_world(self.centre) if any(self.centre) else 0.0
        return world

    def to_file(self, points: ArrayLike) -> Floats:
        in_file = super().to_file(points)
        in_file[..., :2] += self.centre
        return in_file


def is_mercator(system: str) -> bool:
    """Whether a coordinate system's name is that of a Mercator projection."""
    return bool(_WEB_MERCATOR.search(system) or _WORLD_MERCATOR.search(system))


def may_be_in_feet(system: str) -> bool:
    """Whether it is a named projection that we do not know to be in metres."""
    return bool(system) and not (_METRES.search(system) or _DEGREES.search(system))


def mercator_frame(points: Floats, system: str) -> Frame:
    """A frame about the middle of the points, which undoes Mercator's stretching there."""
    x, y = ((points.min(axis=0) + points.max(axis=0)) / 2).tolist()
    if abs(y) > math.pi * _EQUATOR:
        raise InputError(f"its coordinates are outside the world of {system[:80]}")
    latitude, is_spherical = math.atan(math.sinh(y / _EQUATOR)), bool(_WEB_MERCATOR.search(system))
    if not is_spherical:
        latitude += _ECCENTRICITY_SQUARED / 2 * math.sin(2 * latitude)
    flattening = 1 - _ECCENTRICITY_SQUARED * math.sin(latitude) ** 2
    east = math.cos(latitude) / math.sqrt(flattening)
    # Web Mercator puts the ellipsoid's latitudes on a sphere, so its two scales differ a little.
    north = east * (1 - _ECCENTRICITY_SQUARED) / flattening if is_spherical else east
    _check_span(math.degrees(np.ptp(points[:, 1]) * north / _EQUATOR))
    return CentredFrame(scale=(east, north), centre=(x, y))


def is_town_sized(degrees: Floats) -> bool:
    """Whether points in degrees lie near enough to each other for one flat level."""
    return bool(len(degrees) and np.ptp(degrees[:, 1]) <= _MOST_DEGREES)


def degrees_frame(points: Floats, system: str) -> Frame:
    """A frame about the middle of points that are longitudes and latitudes."""
    if (system and not _DEGREES.search(system)) or (np.abs(points) > (180, 90)).any():
        raise InputError(
            f"its coordinates are not longitude and latitude, in that order; {_ADVICE}, "
            "or if they are Web Mercator, --option crs=EPSG:3857"
        )
    # Measured from the first point, so that a town across the 180th meridian stays together.
    points = points - np.outer(np.round((points[:, 0] - points[0, 0]) / 360), (360, 0))
    _check_span(np.ptp(points[:, 1]), f", or {_ADVICE}")
    longitude, latitude = ((points.min(axis=0) + points.max(axis=0)) / 2).tolist()
    return Frame(origin=(longitude, latitude))


def _check_span(degrees: float, advice: str = "") -> None:
    if degrees > _MOST_DEGREES:
        raise InputError(
            f"its shapes span {degrees:.3g} degrees of latitude, too many: cut out a town{advice}"
        )
