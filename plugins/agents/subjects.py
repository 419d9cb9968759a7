"""Subjects: the actors and places that a query can refer to by name."""

from __future__ import annotations

import numbers
from collections import UserDict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, overload

import numpy as np
import shapely

from outwit import InputError, quote
from outwit.plugins.agents.actor import Actor, exposed_points, snapshot
from outwit.plugins.space.geometry.caching import cached_property
from outwit.plugins.space.geometry.points import Bools, Floats, as_point, as_points, read_only
from outwit.plugins.space.geometry.shapes import Rows
from outwit.plugins.space.level.level import Level, ground_point
from outwit.plugins.space.level.markers import Landmark, Located, Region

BUILT_IN = ("agent", "target", "threats", "allies", "leader")

# The eye height, in metres above the floor, of a place that is given without a z.
_PLACE_HEIGHT = 1.0
_PLACE_TEMPLATE = Actor((0, 0), radius=0, fov=360)
_ZERO = read_only(np.zeros(3))
_Member = Actor | Located | Region | shapely.Polygon | shapely.MultiPolygon


class Subject(Sequence[Actor]):
    """Any number of actors and places at one moment. `CoverContext.subject(name)` gives one.

    Each member is a copy of an actor. One that stands for a place has no radius and a `forward`
    of zero, and looks all round. Its eyes are at the place, or a metre up if that was an (x, y).
    A region stands for a point within it. The arrays are read-only, with a row for each member.
    """

    def __init__(self, members: Iterable[Actor] = ()) -> None:
        self._members = tuple(members)

    @classmethod
    def of_places(cls, level: Level, places: Any) -> Subject:
        """A subject of one or more points, markers or shapely polygons."""
        return cls(actor_for_place(level, each) for each in members_of(places, "places"))

    def __len__(self) -> int:
        return len(self._members)

    def __iter__(self) -> Iterator[Actor]:
        return iter(self._members)

    @overload
    def __getitem__(self, index: int) -> Actor: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Actor]: ...
    def __getitem__(self, index: Any) -> Any:
        return self._members[index]

    def __repr__(self) -> str:
        return f"<Subject of {len(self)}>"

    @cached_property
    def positions(self) -> Floats:
        """The members' feet, (n, 3)."""
        return _point_array([each.position for each in self._members])

    @cached_property
    def forwards(self) -> Floats:
        """The directions that the members face, (n, 3)."""
        return _point_array([each.forward for each in self._members])

    @cached_property
    def heads(self) -> Floats:
        """The members' heads in their current stances, (n, 3)."""
        return _point_array([exposed_points(each)[0] for each in self._members])

    @cached_property
    def centres(self) -> Floats:
        """The centres of the members' bodies, (n, 3). A place's centre is its head."""
        return _point_array([exposed_points(each)[each.radius > 0] for each in self._members])

    def nearest(self, points: Floats) -> Rows:
        """The index of the member nearest each of (k, 3) points. The subject must not be empty."""
        offsets = as_points(points)[:, None] - self.positions
        return np.asarray((offsets * offsets).sum(axis=2).argmin(axis=1))

    def contains(self, points: Floats, radius: float, level: Level) -> Bools:
        """Which of (k, 3) points are in a region, on its storey, or near any other member."""
        points = as_points(points)
        inside = np.zeros(len(points), np.bool_)
        for each in self._members:
            if (region := vars(each).get("_region")) is None:
                inside |= np.linalg.norm(points - each.position, axis=1) <= radius
                continue
            shape, base = region
            floors = level.ground(points[:, :2])[:, 2] if base is None else base
            is_on_storey = np.abs(points[:, 2] - floors) < level.headroom
            inside |= is_on_storey & shapely.intersects_xy(shape, points[:, :2])
        return inside


class NamedSubjects(UserDict[str, Any]):
    """An agent's own subjects, stored as given, so that the game can keep a list and edit it."""

    def __setitem__(self, name: str, value: Any) -> None:
        if not isinstance(name, str) or not name:
            raise InputError(f"subjects: expected a name, got {quote(name)}")
        if name in BUILT_IN and name != "leader":
            raise InputError(f"subjects: {name!r} is built in, so choose another name")
        value = list(value) if isinstance(value, Iterator) else value
        members_of(value, f"subjects[{name!r}]")
        self.data[name] = value


def members_of(value: Any, what: str) -> list[Any]:
    """Flatten a subject that the game gave into a list of actors, markers, polygons and points."""
    if isinstance(value, _Member):
        return [value]
    if value is None:
        return []
    if isinstance(actor := getattr(value, "actor", None), Actor):
        return [actor]
    if hasattr(value, "position"):
        return members_of(value.position, what)
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        raise InputError(
            f"{what}: expected an actor, a point or a list of them, got {quote(value)}"
        )
    items = list(value)
    if items and isinstance(items[0], numbers.Number):
        return [as_point(value, what)]
    return [member for item in items for member in members_of(item, what)]


def actor_for_place(level: Level, place: Any) -> Actor:
    """An actor snapshot that represents a point, a marker or a polygon."""
    fields: dict[str, Any] = {"data": place.data} if isinstance(place, Landmark) else {}
    if isinstance(place, Region | shapely.Geometry):
        shape: Any = getattr(place, "shape", place)
        base = getattr(place, "base", None)
        if shape.is_empty:
            raise InputError("a subject's polygon is empty")
        point = np.array(
            [*shape.point_on_surface().coords[0][:2], *([] if base is None else [base])]
        )
        fields |= {"_region": (shape, base), "eye_height": _PLACE_HEIGHT}
    else:
        point = np.asarray(place.position if isinstance(place, Located) else place, np.float64)
        fields["eye_height"] = _PLACE_HEIGHT if len(point) == 2 else 0.0
    actor = snapshot(_PLACE_TEMPLATE, np.array(ground_point(level, point)), _ZERO, _ZERO)
    vars(actor).update(fields)
    return actor


def _point_array(points: list[Any]) -> Floats:
    return read_only(np.array(points) if points else np.empty((0, 3)))
