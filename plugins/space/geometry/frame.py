"""How a level's metres relate to the coordinates of its file."""

from __future__ import annotations

import math
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike

from outwit import InputError
from outwit.plugins.space.geometry.points import Floats, positive, unit

# WGS 84: the equator's radius in metres, and the square of the eccentricity.
_EQUATOR, _SQUASH = 6378137.0, 6.69437999014e-3


def _scales(instance: object, field: attrs.Attribute[Any], value: Any) -> None:
    for each in value if isinstance(value, tuple) and len(value) == 2 else [value]:
        positive(instance, field, each)


@attrs.frozen(kw_only=True)
class Frame:
    """How a level's metres relate to the coordinates of the file that it came from.

    Attributes:
        scale: Metres to one of the file's units, or one number each for x and y.
        y_down: Whether y grows down the page, as in a grid. Plots, and left and right, follow it.
        up: The axis that is up in a mesh, "y" or "z". In other files, heights are in metres.
        origin: The longitude and the latitude that are at (0, 0), for a file in degrees.
    """

    scale: float | tuple[float, float] = attrs.field(default=1.0, validator=_scales)
    y_down: bool = False
    up: str | None = attrs.field(default=None, validator=attrs.validators.in_((None, "y", "z")))
    origin: tuple[float, float] | None = None

    def to_world(self, points: ArrayLike) -> Floats:
        """One point or many, from the file's units to metres. Two numbers are on the ground."""
        given = _copy(points)
        if self.origin:
            east = (given[..., 0] - self.origin[0] + 180) % 360 - 180
            given[..., 0] = east * self._degree_east(given[..., 1])
            given[..., 1] = (given[..., 1] - self.origin[1]) * self._degree_north()
        elif self.up == "y":
            given = given[..., [0, 2, 1] if given.shape[-1] == 3 else [0, 1]]
            given[..., 1] *= -1
        given[..., : 3 if self.up else 2] *= self.scale
        return given + 0.0

    def to_file(self, points: ArrayLike) -> Floats:
        """One point or many, from metres to the file's units."""
        given = _copy(points)
        given[..., : 3 if self.up else 2] /= self.scale
        if self.origin:
            given[..., 1] = given[..., 1] / self._degree_north() + self.origin[1]
            east = given[..., 0] / self._degree_east(given[..., 1]) + self.origin[0]
            given[..., 0] = (east + 180) % 360 - 180
        elif self.up == "y":
            given[..., 1] *= -1
            given = given[..., [0, 2, 1] if given.shape[-1] == 3 else [0, 1]]
        return given + 0.0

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
    return unit(Frame(scale=frame.scale, up=frame.up).to_file(directions))


def direction_to_world(frame: Frame, directions: ArrayLike) -> Floats:
    """The inverse of `direction_to_file`."""
    return unit(Frame(scale=frame.scale, up=frame.up).to_world(directions))


def _copy(points: ArrayLike) -> Floats:
    given = np.array(points, dtype=np.float64)
    if given.shape[-1:] not in ((2,), (3,)):
        raise InputError(f"expected (x, y) or (x, y, z) points, got the shape {given.shape}")
    return given
