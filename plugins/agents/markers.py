"""A world's markers: their expiry times, and immutable snapshots of them, grouped by kind."""

from __future__ import annotations

import copy
import functools
import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, Generic, TypeVar, overload

import attrs
import numpy as np

from outwit import InputError, quote
from outwit.plugins.agents.subjects import Subject
from outwit.plugins.space.geometry.points import Floats, as_points, unit
from outwit.plugins.space.level import markers
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.sight import Sight
from outwit.plugins.space.sight.concealment import Concealment

_M = TypeVar("_M", bound=markers.Marker)
_T = TypeVar("_T")
_LAMP_HEIGHT = 2.5
# The length in metres of the ray towards the sun that tests for shadow.
_SHADOW_RANGE = 1000.0
_MAX_CACHED = 32


class Group(Sequence[_M], Generic[_M]):
    """Markers of one kind, in the order that they were added."""

    def __init__(self, items: Iterable[_M], level: Level) -> None:
        self._items: tuple[Any, ...] = tuple(items)
        self.level = level
        self._cache: dict[Hashable, Any] = {}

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
        """The markers' positions, (n, 3), for kinds that are at a point."""
        positions = np.array(self.level.ground([each.position for each in self._items]))
        hanging = [isinstance(e, markers.Light) and len(e.position) == 2 for e in self._items]
        positions[hanging, 2] += _LAMP_HEIGHT
        positions.flags.writeable = False
        return positions

    @functools.cached_property
    def directions(self) -> Floats:
        """The cover nodes' directions as (n, 3) unit vectors, or zero where a node has none."""
        return unit(as_points([(*(e.direction or (0.0, 0.0)), 0.0)[:3] for e in self._items]))

    @functools.cached_property
    def subjects(self) -> dict[str, Subject]:
        """A subject for each name among the landmarks, zones or navigation areas."""
        members: dict[str, list[Any]] = {}
        for each in self._items:
            members.setdefault(_subject_name(each), []).append(each)
        return {name: Subject.of_places(self.level, named) for name, named in members.items()}

    def cached(self, key: Hashable, make: Callable[[], _T]) -> _T:
        """The result of `make()`, cached with this group under `key`."""
        value: _T | None = self._cache.get(key)
        if value is None:
            if len(self._cache) >= _MAX_CACHED:
                self._cache.clear()
            value = self._cache[key] = make()
        return value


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

    def with_sounds(self, sounds: Group[markers.Sound]) -> Surroundings:
        """A copy that has other sounds, such as those that one agent has heard."""
        changed = copy.copy(self)
        changed.sounds = sounds
        changed._groups = {**self._groups, markers.Sound: changed.sounds}
        return changed

    def brightness(self, points: Floats, sight: Sight) -> Floats:
        """At (n, 3) points: the ambient light, plus the sun and each lamp that nothing shades."""
        brightness, lamps = np.full(len(points), float(self.ambient_light)), self.lights
        if self.sun:
            sky = points - unit(np.array(self.sun.direction)) * _SHADOW_RANGE
            brightness += self.sun.intensity * sight.clear(points, sky)
        if lamps:
            distances = np.linalg.norm(points[:, None] - lamps.positions, axis=2)
            intensities = (1.0 - distances / [each.range for each in lamps]) * [
                each.intensity for each in lamps
            ]
            rows, lit_by = np.nonzero(intensities > 0)
            unshaded = sight.clear(points[rows], lamps.positions[lit_by])
            brightness += np.bincount(rows, intensities[rows, lit_by] * unshaded, len(points))
        return brightness

    @functools.cached_property
    def concealment(self) -> Concealment | None:
        """The smoke and the foliage as one test, or None if there is none."""
        if not self.smoke and not self.foliage:
            return None

        def build() -> Concealment:
            radii = np.array([each.radius for each in self.smoke])
            return Concealment(self.smoke.positions, radii, tuple(self.foliage))

        # Every noise makes new surroundings, so the test is kept with the smoke.
        return self.smoke.cached(tuple(self.foliage), build)


_KINDS = (
    *(markers.CoverNode, markers.Hazard, markers.Smoke, markers.Foliage, markers.Light),
    *(markers.Zone, markers.NavigationArea, markers.Objective, markers.ThreatPoint),
    *(markers.Sound, markers.Casualty, markers.Landmark),
)
# The kinds of marker that can be subjects, and the field that holds each kind's name.
_SUBJECT_FIELDS = {markers.Landmark: "tag", markers.Zone: "type", markers.NavigationArea: "name"}


class Markers:
    """The markers in a world, each with the time at which it expires.

    Attributes:
        subject_names: A name outlives its last marker, so that subject is empty, not unknown.
    """

    def __init__(self) -> None:
        self.subject_names: frozenset[str] = frozenset()
        self._expiries: dict[type, dict[markers.Marker, float]] = {kind: {} for kind in _KINDS}
        self._groups: dict[type, Group[Any]] = {}
        self._next_expiry = math.inf

    def __contains__(self, marker: markers.Marker) -> bool:
        return marker in self._expiries[_kind_of(marker)]

    @property
    def expiries(self) -> dict[markers.Marker, float]:
        """When each marker expires. Those of one kind are in the order that they were added."""
        return {each: at for of_kind in self._expiries.values() for each, at in of_kind.items()}

    def add(self, marker: markers.Marker, expiry: float) -> None:
        """Put a marker in, until this time."""
        self._invalidate(marker)[marker] = expiry
        self._next_expiry = min(self._next_expiry, expiry)

    def remove(self, marker: markers.Marker) -> None:
        """Remove a marker, if it is still present."""
        self._invalidate(marker).pop(marker, None)

    def replace(self, marker: _M, changes: dict[str, Any], now: float) -> _M:
        """Replace a marker with a changed copy, which keeps the marker's place in the order."""
        changed = attrs.evolve(marker, **changes)
        expiries = self._invalidate(changed)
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
        """Remove the expired markers. Return False if none can have expired yet."""
        if now < self._next_expiry:
            return False
        kinds = self._expiries.values()
        for marker in [marker for each in kinds for marker, at in each.items() if at <= now]:
            self.remove(marker)
        self._next_expiry = min((min(each.values()) for each in kinds if each), default=math.inf)
        return True

    def groups(self, level: Level) -> dict[type, Group[Any]]:
        """A group for each kind. An unchanged group is the same object as in the last call."""
        for kind in _KINDS:
            if kind not in self._groups:
                self._groups[kind] = Group(self._expiries[kind], level)
        return self._groups

    def follow(self, level: Level) -> None:
        """Point the groups at a new version of the level, which has the same floors as the old."""
        for group in self._groups.values():
            group.level = level

    def _invalidate(self, marker: markers.Marker) -> dict[markers.Marker, float]:
        kind = _kind_of(marker)
        self._groups.pop(kind, None)
        if kind in _SUBJECT_FIELDS and _subject_name(marker) not in self.subject_names:
            self.subject_names |= {_subject_name(marker)}
        return self._expiries[kind]


def _subject_name(marker: markers.Marker) -> str:
    return str(getattr(marker, _SUBJECT_FIELDS[_kind_of(marker)]))


def _kind_of(marker: markers.Marker) -> type:
    for kind in _KINDS:
        if isinstance(marker, kind):
            return kind
    raise InputError(f"expected a hazard, smoke, a sound or the like, got {quote(marker)}")
