"""How a level's metres relate to the coordinates of its file, or of a game's engine."""

from __future__ import annotations

import functools
import math
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike

from outwit import InputError, quote
from outwit.plugins.space.geometry.points import Floats, number, positive, unit

# WGS 84: the equator's radius in metres, and the square of the eccentricity.
_EQUATOR, _SQUASH = 6378137.0, 6.69437999014e-3


def _scales(instance: object, field: attrs.Attribute[Any], value: Any) -> None:
    for each in value if isinstance(value, tuple) and len(value) == 2 else [value]:
        positive(instance, field, each)


@attrs.frozen(kw_only=True)
class Frame:
    """How a level's metres relate to the coordinates of its file, or of a game's engine.

    Attributes:
        scale: Metres to one of the file's units, or one number each for x and y.
        y_down: Whether the level's y grows down the page, as in a grid. It changes no point; plots,
            and left and right, follow it.
        up: The axis that is up in 3D, "y" or "z". Without it, heights are in metres.
        origin: The longitude and the latitude that are at (0, 0), for a file in degrees.
        left_handed: Whether the 3D axes are left-handed, as in Ursina, Unity and Unreal.
        flip_y: Where y runs against the level's: the y, in the file's units, of the level's y = 0.
            That is usually the map's height in pixels.
    """

    scale: float | tuple[float, float] = attrs.field(default=1.0, validator=_scales)
    y_down: bool = False
    up: str | None = attrs.field(default=None, validator=attrs.validators.in_((None, "y", "z")))
    origin: tuple[float, float] | None = None
    left_handed: bool = False
    flip_y: float | None = attrs.field(default=None, validator=attrs.validators.optional(number()))

    def __attrs_post_init__(self) -> None:
        if isinstance(self.flip_y, bool):
            raise InputError("flip_y: expected a number, such as the map's height in pixels")
        if self.left_handed and not self.up:
            raise InputError("left_handed is for 3D axes: give up as well, or flip_y for pixels")
        if self.origin and (self.left_handed or self.flip_y is not None):
            raise InputError("a frame in degrees, which has an origin, cannot be flipped")

    def to_world(self, points: ArrayLike) -> Floats:
        """One point or many, from the file's units to metres. Two numbers are on the ground."""
        given = _copy(points)
        if self.origin:
            east = (given[..., 0] - self.origin[0] + 180) % 360 - 180
            given[..., 0] = east * self._degree_east(given[..., 1])
            given[..., 1] = (given[..., 1] - self.origin[1]) * self._degree_north()
        given = self._swapped(given)
        if self.flip_y:
            given[..., 1] -= self.flip_y
        return given * self._factors[: given.shape[-1]] + 0.0

    def to_file(self, points: ArrayLike) -> Floats:
        """One point or many, from metres to the file's units."""
        given = _copy(points)
        given /= self._factors[: given.shape[-1]]
        if self.flip_y:
            given[..., 1] += self.flip_y
        if self.origin:
            given[..., 1] = given[..., 1] / self._degree_north() + self.origin[1]
            east = given[..., 0] / self._degree_east(given[..., 1]) + self.origin[0]
            given[..., 0] = (east + 180) % 360 - 180
        return self._swapped(given) + 0.0

    def vector_to_world(self, vectors: ArrayLike) -> Floats:
        """Velocities or directions, from the file's axes and units to ours. No offset applies."""
        given = self._swapped(_copy(vectors))
        return given * self._factors[: given.shape[-1]] + 0.0

    def vector_to_file(self, vectors: ArrayLike) -> Floats:
        """The inverse of `vector_to_world`. In a file of degrees, vectors stay in metres."""
        given = _copy(vectors)
        return self._swapped(given / self._factors[: given.shape[-1]]) + 0.0

    @functools.cached_property
    def _factors(self) -> Floats:
        """Metres to a unit along each of our axes; negative where the file's runs the other way."""
        x, y = np.broadcast_to(self.scale, 2).tolist()
        reversals = (self.up == "y") + self.left_handed + (self.flip_y is not None)
        return np.array([x, -y if reversals % 2 else y, x if self.up else 1.0], dtype=np.float64)

    def _swapped(self, points: Floats) -> Floats:
        """With y and z exchanged, if y is up."""
        is_swapped = self.up == "y" and points.shape[-1] == 3 and not self.origin
        return points.take((0, 2, 1), axis=-1) if is_swapped else points

    # The sinusoidal projection, which keeps areas, and over a town lengths to 1 part in 1,000.

    def _degree_east(self, latitude: Floats) -> Floats:
        angle = np.radians(latitude)
        radius: Floats = _EQUATOR * np.cos(angle) / np.sqrt(1 - _SQUASH * np.sin(angle) ** 2)
        return radius * math.pi / 180

    def _degree_north(self) -> float:
        sine = math.sin(math.radians(self.origin[1] if self.origin else 0))
        return math.radians(_EQUATOR * (1 - _SQUASH) / (1 - _SQUASH * sine**2) ** 1.5)


def direction_to_file(frame: Frame, directions: ArrayLike) -> Floats:
    """Unit vectors in the file's axes. In a file of degrees they stay east, north and up."""
    return unit(frame.vector_to_file(directions))


def direction_to_world(frame: Frame, directions: ArrayLike) -> Floats:
    """The inverse of `direction_to_file`."""
    return unit(frame.vector_to_world(directions))


def _copy(points: ArrayLike) -> Floats:
    try:
        given = np.array(points, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(f"expected (x, y) or (x, y, z) points, got {quote(points)}") from None
    if given.shape == (0,):
        return given.reshape(0, 3)
    if given.shape[-1:] not in ((2,), (3,)):
        raise InputError(f"expected (x, y) or (x, y, z) points, got the shape {given.shape}")
    return given
