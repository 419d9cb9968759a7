"""What a level is made of. Lengths are in metres, with x and y on the ground and z up."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Final, Protocol

import attrs
import numpy as np
import shapely
from numpy.typing import ArrayLike

from outwit import InputError, quote, unknown
from outwit.plugins.space.geometry.points import Floats, as_point, number, positive

BLOCKS: Final = frozenset({"movement", "sight", "bullets"})

Area = shapely.Polygon | shapely.MultiPolygon


def as_area(value: Any) -> Area:
    """A shapely polygon, from itself or from a list of its corners."""
    if isinstance(value, shapely.Polygon | shapely.MultiPolygon):
        return value
    if isinstance(value, shapely.Geometry):
        raise InputError(f"shape: a {type(value).__name__} has no area; give it one with .buffer()")
    try:
        with np.errstate(invalid="ignore"):
            return shapely.Polygon(value)
    except (TypeError, ValueError, shapely.errors.ShapelyError):
        raise InputError(f"shape: expected a shapely polygon, got {quote(value)}") from None


def as_blocks(value: str | Iterable[str]) -> frozenset[str]:
    """One or more of "movement", "sight" and "bullets", as a set."""
    blocks = frozenset([value] if isinstance(value, str) else value)
    for name in sorted(blocks - BLOCKS, key=str):
        raise InputError(f"blocks: {unknown('value', name, BLOCKS)}")
    return blocks


def as_place(value: Any) -> tuple[float, ...]:
    """(x, y) or (x, y, z) as a tuple of finite floats."""
    return tuple(as_point(value).tolist())


@attrs.frozen
class Floor:
    """A flat or sloped surface to walk on. It blocks sight, and has no thickness.

    Floors join where their edges meet within a step of each other, and may lie above one another.

    Attributes:
        shape: Its outline. Corners with a z make it slope; they must lie in one plane.
        height: Its z, which is added to that of its corners.
    """

    shape: Area = attrs.field(converter=as_area)
    height: float = attrs.field(default=0.0, validator=number())


@attrs.frozen
class Obstacle:
    """An upright solid: a footprint that is raised from `base` by `height`.

    Its top cannot be walked on unless a floor lies there.

    Attributes:
        shape: Its footprint.
        height: How tall it is.
        base: The z of its underside.
        blocks: Any of "movement", "sight" and "bullets". A bush blocks sight alone, and glass
            movement alone.
        layer: A name that a sight query can select it by.
        name: What a world changes it by. Several may share one.
    """

    shape: Area = attrs.field(converter=as_area)
    height: float = attrs.field(default=3.0, validator=positive)
    base: float = attrs.field(default=0.0, validator=number())
    blocks: frozenset[str] = attrs.field(default=BLOCKS, converter=as_blocks, kw_only=True)
    layer: str = attrs.field(default="default", kw_only=True)
    name: str | None = attrs.field(default=None, kw_only=True)

    @property
    def blocking(self) -> frozenset[str]:
        """What it blocks now."""
        return self.blocks

    @property
    def is_solid(self) -> bool:
        """Whether it blocks movement now."""
        return "movement" in self.blocking


@attrs.frozen
class Door(Obstacle):
    """An obstacle that blocks nothing while it is open. It must have a name.

    Attributes:
        is_open: Whether it is.
        opening_time: The seconds that an agent waits as it opens it.
        muffling: The metres of loudness that a noise loses through it while it is shut.
    """

    is_open: bool = attrs.field(default=False, kw_only=True, converter=bool)
    opening_time: float = attrs.field(default=0.0, kw_only=True, validator=number(0))
    muffling: float = attrs.field(default=5.0, kw_only=True, validator=number(0))

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.name, str):
            raise InputError(f"name: a door needs one, got {quote(self.name)}")

    @property
    def blocking(self) -> frozenset[str]:
        return frozenset() if self.is_open else self.blocks


@attrs.frozen
class Link:
    """A ladder, a drop or a jump between two places. A path counts its full length in 3D.

    Attributes:
        start: One end, on or just off a floor.
        end: The other.
        one_way: Whether it leads from `start` to `end` alone, as a drop does.
    """

    start: tuple[float, ...] = attrs.field(converter=as_place)
    end: tuple[float, ...] = attrs.field(converter=as_place)
    one_way: bool = False


class LevelLike(Protocol):
    """What sight and navigation need of the level that owns them. `Level` documents each member."""

    obstacles: tuple[Obstacle, ...]
    links: tuple[Link, ...]
    headroom: float
    step_height: float

    def ground(self, points: ArrayLike) -> Floats: ...
