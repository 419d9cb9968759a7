"""What a world holds besides its level's geometry. Each is frozen; `World.replace` changes one.

A `duration` is in seconds of the world's clock, from when the thing is added.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import shapely

from outwit import InputError, quote
from outwit.plugins.space.geometry.layout import usable
from outwit.plugins.space.geometry.parts import Obstacle, as_area, as_place
from outwit.plugins.space.geometry.points import number, positive
from outwit.plugins.space.geometry.shapes import as_shapes

Place = tuple[float, ...]


def _region(value: Any) -> Any:
    shape = usable(as_shapes([as_area(value)]), "shape")[0]
    # GEOS builds a prepared shape's index at its second use, which two threads must not do at once.
    shapely.prepare(shape)
    shapely.intersects_xy(shape, shapely.get_coordinates(shape)[:3])
    return shape


def _direction(value: Any) -> Place | None:
    return None if value is None else as_place(value)


def _tag(value: str) -> str:
    if not isinstance(value, str) or not value:
        raise InputError(f"tag: expected a name, got {quote(value)}")
    return value


def _text(_: object, field: attrs.Attribute[str], value: object) -> None:
    if not isinstance(value, str):
        raise InputError(f"{field.name}: expected text, got {quote(value)}")


def _data(value: Mapping[str, Any]) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f"data: expected a mapping, got {quote(value)}")
    return dict(value)


_SECONDS = number(0, math.inf)


@attrs.frozen(eq=False)
class Marker:
    """Anything that `World.add` takes. Two that look alike are still two."""

    duration: float = attrs.field(default=math.inf, kw_only=True, validator=_SECONDS)


@attrs.frozen(eq=False)
class Located(Marker):
    """A marker at a point. An (x, y) is on the lowest floor there."""

    position: Place = attrs.field(converter=as_place)


@attrs.frozen(eq=False)
class Region(Marker):
    """A marker with a footprint: a shapely polygon, or a list of its corners."""

    shape: Any = attrs.field(converter=_region)

    def __reduce__(self) -> tuple[Any, ...]:
        # A copy of a shape is not prepared, so a copy of the marker is constructed afresh.
        fields = {f.alias: getattr(self, f.name) for f in attrs.fields(type(self)) if f.init}
        return functools.partial(type(self), **fields), ()


@attrs.frozen(eq=False)
class CoverNode(Located):
    """A hiding spot that a designer placed. Its `direction` points away from the cover."""

    direction: Place | None = attrs.field(default=None, converter=_direction)
    name: str | None = attrs.field(default=None, kw_only=True)


@attrs.frozen(eq=False)
class Hazard(Located):
    """A sphere that is dangerous to stand in, except behind a wall that blocks bullets."""

    radius: float = attrs.field(default=5.0, validator=positive)


@attrs.frozen(eq=False)
class Smoke(Located):
    """A sphere that no sight line crosses. It stops neither bodies nor bullets."""

    radius: float = attrs.field(default=4.0, validator=positive)


@attrs.frozen(eq=False)
class Light(Located):
    """A lamp whose brightness falls evenly from `intensity` to nothing at `range`.

    One at an (x, y) hangs 2.5 m above the floor.
    """

    intensity: float = attrs.field(default=1.0, validator=number(0))
    range: float = attrs.field(default=10.0, validator=positive)
    name: str | None = attrs.field(default=None, kw_only=True)


@attrs.frozen(eq=False)
class Objective(Located):
    """A place that matters to the mission, with a `type` such as "defend" or "attack"."""

    type: str = "defend"
    id: int | str | None = None


@attrs.frozen(eq=False)
class Landmark(Located):
    """A place of the game's own. All those with one `tag` make up the subject of that name.

    Its `data` is a copy of the game's own mapping, which `when` and `value` can read.
    """

    tag: str = attrs.field(converter=_tag)
    data: Mapping[str, Any] = attrs.field(factory=dict, kw_only=True, converter=_data)


@attrs.frozen(eq=False)
class ThreatPoint(Located):
    """A point of the threat map: somewhere that danger lately was."""

    duration: float = attrs.field(default=10.0, kw_only=True, validator=_SECONDS)


@attrs.frozen(eq=False)
class Sound(Located):
    """A noise. Agents with senses hear it when it is added, and scorers read it while it lasts.

    It carries `loudness` metres. With None, agents with senses hear it within 30 m, and scorers
    use their own range. Its `tag` says what it is, such as "shot".
    """

    loudness: float | None = attrs.field(
        default=None, kw_only=True, validator=attrs.validators.optional(number(0))
    )
    tag: str = attrs.field(default="", kw_only=True, validator=_text)
    duration: float = attrs.field(default=5.0, kw_only=True, validator=_SECONDS)


@attrs.frozen(eq=False)
class Casualty(Located):
    """Where an ally fell."""

    duration: float = attrs.field(default=60.0, kw_only=True, validator=_SECONDS)


@attrs.frozen(eq=False)
class Zone(Region):
    """An area with a purpose: "defensive", "overwatch", "ambush", "flank_route" or a game's own.

    It is on the storey whose z is nearest to `base`, or else on the lowest floor.
    """

    type: str = "defensive"
    base: float | None = attrs.field(default=None, validator=attrs.validators.optional(number()))


@attrs.frozen(eq=False)
class Foliage(Region):
    """An upright volume that conceals as smoke does."""

    height: float = attrs.field(default=2.0, validator=positive)
    base: float = attrs.field(default=0.0, validator=number())


@attrs.frozen(eq=False)
class NavigationArea(Region):
    """Ground of a named kind, such as "water", for `costs` and `navmesh_area_mask` to name.

    It applies to bodies that reach between `base` and `base + height`.
    """

    name: str
    height: float = attrs.field(default=1.0, validator=positive)
    base: float = attrs.field(default=0.0, validator=number())


def as_obstacle(area: NavigationArea) -> Obstacle:
    """The obstacle that keeps a body out of an area that is closed to it."""
    return Obstacle(area.shape, area.height, area.base, blocks=frozenset({"movement"}))


def block_around(centre: Sequence[float], radius: float) -> Obstacle:
    """An obstacle that holds a sphere."""
    x, y, z = centre
    return Obstacle(shapely.Point(x, y).buffer(1.02 * radius, quad_segs=4), 2 * radius, z - radius)


@attrs.frozen
class Sun:
    """A light from far away. `direction` is the (x, y, z) that its rays travel along."""

    direction: Place = attrs.field(converter=as_place)
    intensity: float = attrs.field(default=1.0, validator=number(0))

    def __attrs_post_init__(self) -> None:
        if len(self.direction) != 3 or self.direction[2] >= 0:
            raise InputError(f"direction: expected (x, y, z) with z below 0, got {self.direction}")
