"""What all of a world's systems read: the level, the clock, the markers and the services."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from typing import Any, TypeVar

import attrs
import shapely

from outwit import InputError, convert, quote, unknown
from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.events import EventQueue
from outwit.plugins.agents.level_saving import level_kinds
from outwit.plugins.agents.markers import Markers, Surroundings
from outwit.plugins.agents.sections import Columns, as_columns, from_columns
from outwit.plugins.agents.system import System
from outwit.plugins.space.geometry.parts import Obstacle
from outwit.plugins.space.geometry.points import Floats, number
from outwit.plugins.space.level.level import Level, internals_of, tiles_of
from outwit.plugins.space.level.markers import Marker, NavigationArea, Sun, as_obstacle
from outwit.plugins.space.navigation import Navigation
from outwit.plugins.space.navigation.waypoints import WaypointNavigation
from outwit.plugins.space.sight import Sight
from outwit.plugins.space.sight.adapters import GameSight, hazy, masked
from outwit.saving import Kind, Record

_M = TypeVar("_M", bound=Marker)

Mask = tuple[str, ...] | None
MayOpen = bool | Collection[str]

_STEPS = {"4-way": 4, "8-way": 8}


@attrs.frozen(eq=False)
class Services:
    """A world's sight, what its agents walk on, and the doors that an agent may open.

    Attributes:
        waypoints: The game's own graph, if they walk on that.
        tile_steps: "4-way" or "8-way", if they walk tile by tile.
    """

    sight: Sight
    waypoints: WaypointNavigation | None
    tile_steps: str | None = None
    doors: frozenset[str] = frozenset()

    @classmethod
    def of(cls, level: Level, navigation: Any, sight: Sight | None) -> Services:
        """Those of a new world, from its arguments."""
        if sight is None:
            level.sight.clear([], [])  # Bake it now, and not in the first frame.
        sight = level.sight if sight is None else GameSight(sight)
        if not isinstance(navigation, str):
            return cls(sight, None if navigation is None else WaypointNavigation(navigation, level))
        if navigation not in _STEPS:
            raise InputError(unknown("navigation", navigation, _STEPS))
        tiles_of(level, f"navigation={navigation!r}").check_size()
        return cls(sight, None, navigation)

    @property
    def is_on_floors(self) -> bool:
        """Whether agents move freely, and so have room to step aside."""
        return self.waypoints is None and self.tile_steps is None

    def navigation(
        self, actor: Actor, level: Level, closed: Sequence[NavigationArea] = ()
    ) -> Navigation:
        """The actor's paths, through those doors and round any closed areas."""
        internals, blocked = internals_of(level), tuple(map(as_obstacle, closed))
        if self.waypoints is not None:
            layout = internals.geometry.layout
            return self.waypoints.in_level(level, layout, actor.radius, actor.height, self.doors)
        if self.tile_steps is not None:
            key = (_STEPS[self.tile_steps], actor.radius, actor.height, self.doors, blocked)
            return internals.grids.get(level, tiles_of(level, "navigation").size, key)
        navigations = internals.navigations
        return navigations.get(level, actor.radius, actor.height, self.doors, blocked, user=actor)

    def closed_areas(
        self, actor: Actor, feet: Floats, mask: Mask, world: Surroundings
    ) -> list[NavigationArea]:
        """The areas that a mask keeps an actor out of. It may leave one that it finds itself in."""
        closed = [] if mask is None else [area for area in world.areas if area.name not in mask]
        if not closed or self.waypoints is not None:
            return []
        start = self.navigation(actor, world.level).snap(feet)[0][0]
        if self.navigation(actor, world.level, closed).snap(start)[1][0]:
            return closed
        here = shapely.Point(start[:2])
        return [area for area in closed if area.shape.distance(here) > 1.1 * actor.radius]


def openable(level: Level, may_open: MayOpen) -> frozenset[str]:
    """The names of the level's doors that are no obstacle to one who may open these."""
    if isinstance(may_open, bool):
        return frozenset(level.doors if may_open else ())
    if isinstance(may_open, str) or not isinstance(may_open, Collection):
        raise InputError(
            f"may_open: expected True, False or a list of names, got {quote(may_open)}"
        )
    return frozenset(name for name in may_open if name in level.doors)


@attrs.frozen
class _SavedMarker(Record):
    marker: Marker
    expires_at: float | None = None


@attrs.frozen
class _Section(Record):
    seed: int
    time: float = attrs.field(validator=number())
    level: Level
    ambient_light: float = attrs.field(default=0.0, validator=number(0))
    sun: Sun | None = None
    markers: Columns = attrs.field(factory=dict)
    subject_names: list[str] = attrs.field(factory=list)


class Scene(System):
    """The state of a world that belongs to no agent.

    Attributes:
        revision: Counts the changes that may alter who sees whom, those of bodies too.
        events: What has happened to the agents, and is yet to be delivered.
    """

    name = "scene"

    def __init__(self, level: Level, services: Services, seed: int) -> None:
        self.level, self.services, self.seed = level, services, seed
        self.time = 0.0
        self.revision = 0
        self.events = EventQueue()
        self._markers = Markers()
        self._ambient_light = 0.0
        self._sun: Sun | None = None
        self._surroundings: Surroundings | None = None

    def __contains__(self, marker: Marker) -> bool:
        return marker in self._markers

    @property
    def has_game_sight(self) -> bool:
        """Whether the game casts the rays, so that their answers may change at any time."""
        return isinstance(self.services.sight, GameSight)

    @property
    def surroundings(self) -> Surroundings:
        """The markers and the light as they are now."""
        if self._surroundings is None:
            groups = self._markers.groups(self.level)
            self._surroundings = Surroundings(
                self.level, groups, self._ambient_light, self._sun, self._markers.subject_names
            )
        return self._surroundings

    def sight(self, mask: Mask = None, level: Level | None = None) -> Sight:
        """Sight under an occluder mask and with the smoke; by default, in the level as it is."""
        sight = self.services.sight if level is None else level.sight
        return hazy(masked(sight, mask), self.surroundings.concealment)

    def services_for(self, may_open: MayOpen, level: Level | None = None) -> Services:
        """The services of an agent who may open these doors."""
        level = level or self.level
        if not (may_open and level.doors):
            return self.services
        return attrs.evolve(self.services, doors=openable(level, may_open))

    def solids_among(self, obstacles: Sequence[Obstacle]) -> list[Obstacle]:
        """The obstacles that block the agents."""
        return [each for each in obstacles if each.is_solid]

    def step(self, dt: float) -> None:
        """Move the clock on, and drop the markers that expire."""
        self.time += dt
        if self._markers.expire(self.time):
            self._changed()

    def kinds(self) -> list[Kind]:
        return level_kinds(self.level)

    def save(self) -> _Section:
        expiries = self._markers.expiries.items()
        markers = [_SavedMarker(each, at if at < math.inf else None) for each, at in expiries]
        light, names = (self._ambient_light, self._sun), sorted(self._markers.subject_names)
        return _Section(self.seed, self.time, self.level, *light, as_columns(markers), names)

    def load(self, data: Any, version: int) -> None:
        section = convert(data, _Section)
        self.seed, self.time, self._markers = section.seed, section.time, Markers()
        self._markers.subject_names = frozenset(section.subject_names)
        for each in from_columns(section.markers, _SavedMarker):
            self._markers.add(each.marker, math.inf if each.expires_at is None else each.expires_at)
        self.light(section.ambient_light, section.sun)
        self.use_level(section.level)

    def light(self, ambient_light: float, sun: Sun | None) -> None:
        """Set the light."""
        self._ambient_light, self._sun, self._surroundings = ambient_light, sun, None

    def add(self, marker: Marker) -> None:
        """Put in a marker."""
        self._markers.add(marker, self.time + marker.duration)
        self._changed()

    def remove(self, marker: Marker) -> None:
        """Take out a marker, if it is still here."""
        self._markers.remove(marker)
        self._changed()

    def replace(self, marker: _M, changes: dict[str, Any]) -> _M:
        """Put in a marker's place a copy with some fields changed."""
        self._changed()
        return self._markers.replace(marker, changes, self.time)

    def use_level(self, level: Level) -> None:
        """Go on to a new version of the level. Searches in flight keep the one that they had."""
        self.level = level
        self._markers.follow(self.level)
        if not self.has_game_sight:
            self.services = attrs.evolve(self.services, sight=self.level.sight)
        self._changed()

    def _changed(self) -> None:
        self._surroundings = None
        self.revision += 1
