"""A world's markers: when each expires, and all of them at one moment, by kind and as arrays."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, Generic, TypeVar, overload

import attrs
import numpy as np

from outwit import InputError, quote
from outwit.core.saving.forms import saved, saved_part
from outwit.plugins.agents.subjects import Subject
from outwit.plugins.space.geometry.points import Floats, as_points, unit
from outwit.plugins.space.level import markers
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.sight import Sight
from outwit.plugins.space.sight.concealment import Concealment

_M = TypeVar("_M", bound=markers.Marker)
_T = TypeVar("_T")
_LAMP_HEIGHT = 2.5
# How far towards the sun anything can be that casts a shadow, in metres.
_SKY = 1000.0
_MOST_DERIVED = 32


@saved("_items", "_level", make=lambda items, level: Group(items, level))
class Group(Sequence[_M], Generic[_M]):
    """Markers of one kind, in the order that they were added."""

    def __init__(self, items: Iterable[_M], level: Level) -> None:
        self._items: tuple[Any, ...] = tuple(items)
        self._level = level
        self._derived: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(self._items)

    @overload
    def __getitem__(self, index: int) -> _M: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[_M]: ...
    def __getitem__(self, index: Any) -> Any:
        return self._items[index]

    def __repr__(self) -> str:
        return repr(self._items)

    @functools.cached_property
    def positions(self) -> Floats:
        """(n, 3), for markers at a point."""
        positions = np.array(self._level.ground([each.position for each in self._items]))
        hanging = [isinstance(e, markers.Light) and len(e.position) == 2 for e in self._items]
        positions[hanging, 2] += _LAMP_HEIGHT
        positions.flags.writeable = False
        return positions

    @functools.cached_property
    def directions(self) -> Floats:
        """(n, 3) unit vectors, zero where there is none, for cover nodes."""
        return unit(as_points([(*(e.direction or (0.0, 0.0)), 0.0)[:3] for e in self._items]))

    @functools.cached_property
    def subjects(self) -> dict[str, Subject]:
        """The markers of each name, for landmarks, zones and navigation areas."""
        members: dict[str, list[Any]] = {}
        for each in self._items:
            members.setdefault(_subject_name(each), []).append(each)
        return {name: Subject.of_places(self._level, some) for name, some in members.items()}


def derived(group: Group[Any], key: Hashable, make: Callable[[], _T]) -> _T:
    """Something that is worked out from a group, and kept with it."""
    value: _T | None = group._derived.get(key)
    if value is None:
        if len(group._derived) >= _MOST_DERIVED:
            group._derived.clear()
        value = group._derived[key] = make()
    return value


@saved(
    *("level", "_groups", "ambient_light", "sun", "subject_names"),
    make=lambda **fields: Surroundings(**fields),
)
class Surroundings:
    """What is in a world at one moment. It never changes, so searches can share it.

    Each kind of marker is a sequence that also has their `positions`.

    Attributes:
        subject_names: The names that its markers have, or have had, as subjects.
    """

    def __init__(
        self,
        level: Level,
        groups: dict[type, Group[Any]],
        ambient_light: float,
        sun: markers.Sun | None,
        subject_names: frozenset[str],
    ) -> None:
        self.subject_names, self._groups = subject_names, dict(groups)
        self.level, self.ambient_light, self.sun = level, ambient_light, sun
        self.cover_nodes: Group[markers.CoverNode] = groups[markers.CoverNode]
        self.hazards: Group[markers.Hazard] = groups[markers.Hazard]
        self.smoke: Group[markers.Smoke] = groups[markers.Smoke]
        self.foliage: Group[markers.Foliage] = groups[markers.Foliage]
        self.lights: Group[markers.Light] = groups[markers.Light]
        self.zones: Group[markers.Zone] = groups[markers.Zone]
        self.areas: Group[markers.NavigationArea] = groups[markers.NavigationArea]
        self.objectives: Group[markers.Objective] = groups[markers.Objective]
        self.threat_map: Group[markers.ThreatPoint] = groups[markers.ThreatPoint]
        self.sounds: Group[markers.Sound] = groups[markers.Sound]
        self.casualties: Group[markers.Casualty] = groups[markers.Casualty]
        self.landmarks: Group[markers.Landmark] = groups[markers.Landmark]

    def brightness(self, points: Floats, sight: Sight) -> Floats:
        """At (n, 3) points: the ambient light, plus the sun and each lamp that nothing shades."""
        brightness, lamps = np.full(len(points), float(self.ambient_light)), self.lights
        if self.sun:
            sky = points - unit(np.array(self.sun.direction)) * _SKY
            brightness += self.sun.intensity * sight.clear(points, sky)
        if lamps:
            gaps = np.linalg.norm(points[:, None] - lamps.positions, axis=2)
            glows = (1.0 - gaps / [each.range for each in lamps]) * [
                each.intensity for each in lamps
            ]
            rows, lit_by = np.nonzero(glows > 0)
            unshaded = sight.clear(points[rows], lamps.positions[lit_by])
            brightness += np.bincount(rows, glows[rows, lit_by] * unshaded, len(points))
        return brightness

    @functools.cached_property
    def concealment(self) -> Concealment | None:
        """The smoke and the foliage as one test, or None if there is none."""
        if not self.smoke and not self.foliage:
            return None
        radii = np.array([each.radius for each in self.smoke])
        return Concealment(self.smoke.positions, radii, tuple(self.foliage))


_KINDS = (
    *(markers.CoverNode, markers.Hazard, markers.Smoke, markers.Foliage, markers.Light),
    *(markers.Zone, markers.NavigationArea, markers.Objective, markers.ThreatPoint),
    *(markers.Sound, markers.Casualty, markers.Landmark),
)
# The kinds that are subjects, and the field that names each.
_SUBJECTS = {markers.Landmark: "tag", markers.Zone: "type", markers.NavigationArea: "name"}


@saved_part("subject_names", "_expiries", "_groups", "_next_expiry")
class Markers:
    """The markers that are in a world, each with the time at which it expires.

    Attributes:
        subject_names: A name stays when its last marker goes: that subject is empty, not unknown.
    """

    def __init__(self) -> None:
        self.subject_names: frozenset[str] = frozenset()
        self._expiries: dict[type, dict[markers.Marker, float]] = {kind: {} for kind in _KINDS}
        self._groups: dict[type, Group[Any]] = {}
        self._next_expiry = math.inf

    def __contains__(self, marker: markers.Marker) -> bool:
        return marker in self._expiries[_kind_of(marker)]

    def add(self, marker: markers.Marker, now: float) -> None:
        """Put a marker in, for its `duration` from now."""
        expiry = self._changing(marker)[marker] = now + marker.duration
        self._next_expiry = min(self._next_expiry, expiry)

    def remove(self, marker: markers.Marker) -> None:
        """Take a marker out, if it is still here."""
        self._changing(marker).pop(marker, None)

    def replace(self, marker: _M, changes: dict[str, Any], now: float) -> _M:
        """Put a changed copy in a marker's place in the order."""
        changed = attrs.evolve(marker, **changes)
        expiries = self._changing(changed)
        if marker not in expiries:
            raise InputError(f"{quote(marker)} is not in the world")
        expiry = now + changed.duration if "duration" in changes else expiries[marker]
        entries = [
            (changed, expiry) if old is marker else (old, at) for old, at in expiries.items()
        ]
        expiries.clear()
        expiries.update(entries)
        self._next_expiry = min(self._next_expiry, expiry)
        return changed

    def expire(self, now: float) -> bool:
        """Remove those whose time is up. False if there cannot have been any."""
        if now < self._next_expiry:
            return False
        entries = [entry for expiries in self._expiries.values() for entry in expiries.items()]
        for marker, expiry in entries:
            if expiry <= now:
                self.remove(marker)
        self._next_expiry = min((at for _, at in entries if at > now), default=math.inf)
        return True

    def groups(self, level: Level) -> dict[type, Group[Any]]:
        """A group for each kind. One that has not changed is the same object as last time."""
        for kind in _KINDS:
            if kind not in self._groups:
                self._groups[kind] = Group(self._expiries[kind], level)
        return self._groups

    def follow(self, level: Level) -> None:
        """Let go of the last version of the level. Its floors are the same as this one's."""
        for group in self._groups.values():
            group._level = level

    def _changing(self, marker: markers.Marker) -> dict[markers.Marker, float]:
        kind = _kind_of(marker)
        self._groups.pop(kind, None)
        if kind in _SUBJECTS and _subject_name(marker) not in self.subject_names:
            self.subject_names |= {_subject_name(marker)}
        return self._expiries[kind]


def _subject_name(marker: markers.Marker) -> str:
    return str(getattr(marker, _SUBJECTS[_kind_of(marker)]))


def _kind_of(marker: markers.Marker) -> type:
    for kind in _KINDS:
        if isinstance(marker, kind):
            return kind
    raise InputError(f"expected a hazard, smoke, a sound or the like, got {quote(marker)}")
