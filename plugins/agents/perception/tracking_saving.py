"""How a save holds the log of where agents have looked, and the maps of where threats may be."""

from __future__ import annotations

import bisect
import itertools
import math
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np
from attrs.validators import ge, in_

from outwit import InputError
from outwit.plugins.agents.markers import Markers, Surroundings
from outwit.plugins.agents.perception.occupancy import MAX_NODES, OccupancyMap, Origin
from outwit.plugins.agents.perception.senses import Senses
from outwit.plugins.agents.perception.tracking import Track, Tracking, ViewSnapshot
from outwit.plugins.agents.scene import Scene
from outwit.plugins.agents.sections import (
    LARGEST,
    Columns,
    as_columns,
    as_xyz,
    checked_array,
    checked_indices,
    from_columns,
)
from outwit.plugins.space.geometry.points import number, positive
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.level.markers import Marker, Sun
from outwit.plugins.space.navigation.lattice import Lattice
from outwit.saving import Record


@attrs.frozen
class _Setting(Record):
    """All that decided what could be seen at one time."""

    level: Level
    markers: list[Marker]
    ambient_light: float = attrs.field(validator=number(0))
    sun: Sun | None = None

    def surroundings(self) -> Surroundings:
        markers = Markers()
        for marker in self.markers:
            markers.add(marker, math.inf)
        groups = markers.groups(self.level)
        return Surroundings(self.level, groups, self.ambient_light, self.sun, frozenset())


@attrs.frozen
class _LogEntry(Record):
    """`setting` is an index. The entry has the next so many `views` of the arrays."""

    time: float = attrs.field(validator=number())
    setting: int = attrs.field(validator=ge(0))
    views: int = attrs.field(validator=ge(0))


@attrs.frozen
class _Map(Record):
    """A map, and the sighting that it spreads from. `values` has a row for each of three kinds."""

    squad: int
    seen_at: float = attrs.field(validator=number())
    position: Any = attrs.field(converter=as_xyz)
    velocity: Any = attrs.field(converter=as_xyz)
    error: float = attrs.field(validator=number(0))
    speed: float = attrs.field(validator=positive)
    size: tuple[float, float | None]
    head_height: float = attrs.field(validator=positive)
    time: float = attrs.field(validator=number())
    level: Level
    capacity: int = attrs.field(validator=in_(range(1, MAX_NODES + 1)))
    lattice: tuple[Any, Any, Any, Any]
    values: Any

    def track(self) -> Track:
        points = checked_array(self.lattice[0], "points", [None, 3])
        targets = checked_indices(self.lattice[2], "targets", None, len(points))
        firsts = checked_indices(self.lattice[1], "firsts", len(points) + 1, len(targets) + 1)
        lattice = Lattice(
            points, firsts, targets, checked_array(self.lattice[3], "lengths", [len(targets)], 0)
        )
        values = checked_array(self.values, "values", [3, len(points)], -math.inf, math.inf)
        checked_array(values[0], "costs", [None], 0, math.inf)
        origin = Origin(
            self.seen_at, self.position, self.velocity, self.error, self.speed, *self.size
        )
        track, navigation = (
            Track(self.squad, origin, self.head_height),
            self.level.navigation(*self.size),
        )
        track.map = OccupancyMap(origin, self.time, navigation, self.capacity, lattice, *values)
        return track


@attrs.frozen
class _Exact(Record):
    """Without these, each map is worked out again from the log when it is next asked for."""

    maps: list[_Map]
    logged_in: float | None = None


@attrs.frozen
class SavedTracking(Record):
    """The log. A view has a viewer's index, a squad, and a pose: eye, forward, range and `fov`."""

    log: Columns
    settings: list[_Setting]
    viewers: list[tuple[Senses, tuple[str, ...] | None]]
    view_viewers: Any
    view_squads: Any
    view_poses: Any
    exact: _Exact | None = None

    @classmethod
    def of(cls, tracking: Tracking, scene: Scene) -> SavedTracking:
        """The log and the maps as they are now."""
        settings: dict[tuple[Any, ...], int] = {}
        viewers: dict[tuple[int, Any], tuple[int, Any]] = {}
        log, rows = [], [np.empty(0, np.int32)]
        for views in tracking.log:
            world = views.world
            markers = (*world.smoke[:], *world.foliage[:], *world.lights[:])
            setting = (world.level, markers, world.ambient_light, world.sun)
            log.append(
                _LogEntry(views.time, settings.setdefault(setting, len(settings)), len(views.poses))
            )
            used = map(views.viewers.__getitem__, views.viewer_indices.tolist())
            found = (viewers.setdefault((id(s), m), (len(viewers), (s, m))) for s, m in used)
            rows.append(np.array([index for index, _ in found], np.int32))
        maps = [
            _saved_map(each, tracking.log, scene)
            for each in list(tracking.tracks.values())
            if each.map
        ]
        return cls(
            as_columns(log),
            [_Setting(level, list(markers), *light) for level, markers, *light in settings],
            [viewer for _, viewer in viewers.values()],
            np.concatenate(rows),
            np.concatenate([rows[0], *(views.squad_ids for views in tracking.log)]),
            np.concatenate([np.empty((0, 8)), *(views.poses for views in tracking.log)]).clip(
                max=LARGEST
            ),
            _Exact(maps, tracking.last_tick if tracking.last_tick > -math.inf else None),
        )

    def restore(self, tracking: Tracking, scene: Scene) -> None:
        """Give a new `Tracking` this log and these maps."""
        entries, worlds = (
            from_columns(self.log, _LogEntry),
            [s.surroundings() for s in self.settings],
        )
        ends = list(itertools.accumulate((entry.views for entry in entries), initial=0))
        viewers = checked_indices(self.view_viewers, "view_viewers", ends[-1], len(self.viewers))
        squads = checked_indices(self.view_squads, "view_squads", ends[-1], 2**31)
        poses, log = checked_array(self.view_poses, "view_poses", [ends[-1], 8]), []
        for entry, first, end in zip(entries, ends, ends[1:], strict=False):
            if entry.setting >= len(worlds):
                raise InputError(f"log: there is no setting {entry.setting}")
            world, own = worlds[entry.setting], slice(first, end)
            sight = scene.services.sight if scene.has_game_sight else world.level.sight
            log.append(
                ViewSnapshot(
                    entry.time, world, sight, squads[own], poses[own], viewers[own], self.viewers
                )
            )
        tracking.log = tuple(log)
        if self.exact is not None:
            tracking.last_tick = -math.inf if self.exact.logged_in is None else self.exact.logged_in
            tracking.resume([each.track() for each in self.exact.maps])


def _saved_map(track: Track, log: Sequence[ViewSnapshot], scene: Scene) -> _Map:
    occupancy, origin = track.map, track.origin
    assert occupancy is not None
    applied = bisect.bisect_right([views.time for views in log], occupancy.time)
    return _Map(
        *(
            track.squad_id,
            origin.time,
            origin.position,
            origin.velocity,
            origin.error,
            origin.speed,
        ),
        (origin.radius, origin.height),
        track.head_height,
        occupancy.time,
        log[max(applied - 1, 0)].world.level if log else scene.level,
        occupancy.capacity,
        tuple(occupancy.lattice),  # type: ignore[arg-type]
        np.array((occupancy.costs, occupancy.arrivals, occupancy.last_seen_times)),
    )
