"""Tracking lost threats with occupancy maps, which are computed only on demand.

A map depends only on the last sighting and on where the squad has looked since. The agents' views
are therefore logged a few times a second. A map catches up from the log when it is first needed,
and is kept up to date from then on. The result does not depend on when the map was first needed.
"""

from __future__ import annotations

import bisect
import functools
import itertools
import math
import operator
from collections.abc import Sequence

import attrs
import numpy as np

from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.bodies import records
from outwit.plugins.agents.bodies.records import put
from outwit.plugins.agents.markers import Surroundings
from outwit.plugins.agents.perception.occupancy import NOWHERE, OccupancyMap, Origin, Whereabouts
from outwit.plugins.agents.perception.senses import Senses, curve_factor
from outwit.plugins.agents.perception.store import WatcherStore
from outwit.plugins.agents.perception.vision import angle_from_forward, is_in_view
from outwit.plugins.agents.perception.watcher import Sighting, Watcher
from outwit.plugins.agents.scene import Mask
from outwit.plugins.space.geometry.points import Bools, Floats, Ints
from outwit.plugins.space.kernels import kernel
from outwit.plugins.space.sight import Sight
from outwit.plugins.space.sight.adapters import hazy, masked

# The seconds between logged snapshots, and the longest time that the log covers.
_LOG_INTERVAL, _MAX_LOG_SECONDS = 0.25, 300.0
# The log keeps this many versions of the level alive. Older snapshots use the oldest of them.
_MAX_LEVEL_VERSIONS = 8
# An agent knows that no threat is within this many metres of its feet, whichever way it faces.
_TOUCH_RADIUS = 0.6
# A point is within the vertical field of view if any part of a body this tall there would be.
_BODY_HEIGHT = 1.8
# The maximum number of agents whose rays are cast in one call.
_BATCH_SIZE = 12
# A map that is no more snapshots behind than this is kept up to date.
_SHORT_REPLAY = 3

SPREAD_WORK = 2500
"""About what it takes to apply one snapshot to a map, in a budget's units of work."""

_TIME = operator.attrgetter("time")


@attrs.frozen(eq=False)
class ViewSnapshot:
    """Where some agents were looking at one moment.

    Attributes:
        poses: (n, 8): each agent's eye, forward, view range and `fov`.
        viewer_indices: Each agent's index in `viewers`, which has its senses and occluder mask.
    """

    time: float
    world: Surroundings
    sight: Sight
    squad_ids: Ints
    poses: Floats
    viewer_indices: Ints
    viewers: Sequence[tuple[Senses, Mask]]

    def visible_points(self, squad_id: int, height: float, points: Floats) -> Bools:
        """Return, for each point, whether the squad would have seen a head `height` above it."""
        is_visible, rows = (
            np.zeros(len(points), np.bool_),
            np.flatnonzero(self.squad_ids == squad_id),
        )
        for viewer, group in itertools.groupby(
            rows.tolist(), lambda n: self.viewers[self.viewer_indices.item(n)]
        ):
            poses = self.poses[list(group)]
            for first in range(0, len(poses), _BATCH_SIZE):
                batch = poses[first : first + _BATCH_SIZE]
                is_visible[self._visible_indices(batch, *viewer, height, points, is_visible)] = True
        return is_visible

    def _visible_indices(
        self, poses: Floats, senses: Senses, mask: Mask, height: float, points: Floats, skip: Bools
    ) -> Ints:
        """Return the indices of the points, except `skip`, that agents with these senses see."""
        most = len(poses) * len(points)
        found, views = np.empty(most, np.int32), np.empty((most, 5))
        count = _points_in_view(points, poses, float(senses.vertical_fov), skip, (found, views))
        found, eyes, (distances, angles) = found[:count], views[:count, :3], views[:count, 3:].T
        heads, sight = points.take(found, 0) + (0.0, 0.0, height), masked(self.sight, mask)
        is_seen = hazy(sight, self.world.concealment).clear(eyes, heads)
        if len(close := np.flatnonzero(~is_seen & (distances <= senses.close_range))):
            is_seen[close] = sight.clear(eyes[close], heads[close], blocks="movement")
        rates = curve_factor(senses, "distance", distances) * curve_factor(senses, "angle", angles)
        if not curve_factor(senses, "light", np.array([self.world.ambient_light])).item():
            light = self.world.brightness(heads[is_seen], self.sight)
            rates[is_seen] *= curve_factor(senses, "light", light)
        return found[is_seen & (rates > 0)]


@kernel
def _points_in_view(
    points: Floats, poses: Floats, vertical_fov: float, skip: Bools, out: tuple[Ints, Floats]
) -> int:
    """Write the index, eye, distance and angle of each point in each view. Return the count."""
    (found, views), count = out, 0
    for pose in poses:
        forward, frustum = (pose[3], pose[4], pose[5]), (pose[6], pose[7], vertical_fov)
        for row in range(len(points)):
            offset = points[row, 0] - pose[0], points[row, 1] - pose[1], points[row, 2] - pose[2]
            ground_squared = offset[0] ** 2 + offset[1] ** 2
            if skip[row] or ground_squared > frustum[0] ** 2:
                continue
            nearest = offset[0], offset[1], min(max(0.0, offset[2]), offset[2] + _BODY_HEIGHT)
            if (ground_squared <= _TOUCH_RADIUS**2 and nearest[2] == 0) or is_in_view(
                nearest, forward, frustum
            ):
                put(views, count, (pose[0], pose[1], pose[2]))
                found[count], views[count, 3] = row, math.sqrt(ground_squared + nearest[2] ** 2)
                views[count, 4], count = angle_from_forward(offset, forward), count + 1
    return count


class Track:
    """One squad's occupancy map for one sighting, as of the last snapshot applied to the map."""

    def __init__(self, squad_id: int, origin: Origin, height: float) -> None:
        self.squad_id, self.origin, self.head_height = squad_id, origin, height
        self.map: OccupancyMap | None = None

    @property
    def key(self) -> tuple[object, ...]:
        """What tells this track from any other."""
        origin = self.origin
        body = origin.speed, origin.radius, origin.height
        return self.squad_id, origin.time, *origin.position.tolist(), *body

    def is_current(self, log: Sequence[ViewSnapshot]) -> bool:
        """Whether the map needs no long replay of the log."""
        return len(log) - self._applied(log) <= (_SHORT_REPLAY if self.map else 0)

    def replay_some(self, log: Sequence[ViewSnapshot]) -> int:
        """Apply the next few snapshots to the map, and return how many."""
        # It ends up to date or well behind, so that it does not matter when `step` next visits it.
        rest = log[self._applied(log) :]
        some = rest if len(rest) <= 2 * _SHORT_REPLAY else rest[:_SHORT_REPLAY]
        self.catch_up(self.map, some)
        return len(some)

    def _applied(self, log: Sequence[ViewSnapshot]) -> int:
        return bisect.bisect_right(log, (self.map or self.origin).time, key=_TIME)

    def catch_up(
        self, occupancy: OccupancyMap | None, log: Sequence[ViewSnapshot]
    ) -> OccupancyMap | None:
        """Apply the log's newer snapshots to a map. Every thread gets the same result."""
        for views in log[bisect.bisect_right(log, (occupancy or self.origin).time, key=_TIME) :]:
            occupancy = self.advance(occupancy, views)
        if occupancy is not None and (self.map is None or self.map.time < occupancy.time):
            self.map = occupancy
        return occupancy

    def advance(self, occupancy: OccupancyMap | None, views: ViewSnapshot) -> OccupancyMap:
        """Return the map after one more snapshot. If there is no map yet, start one."""
        navigation = views.world.level.navigation(self.origin.radius, self.origin.height)
        occupancy = (
            occupancy.on_navigation(navigation)
            if occupancy
            else OccupancyMap.start(self.origin, navigation)
        )
        visible_points = functools.partial(views.visible_points, self.squad_id, self.head_height)
        return occupancy.spread(max(views.time, occupancy.time), visible_points)


@attrs.frozen(eq=False, slots=False)
class Forecast:
    """One threat's whereabouts at one moment, computed when they are first needed."""

    _tracks: dict[tuple[object, ...], Track]
    _squad_id: int
    _sighting: Sighting
    _log: Sequence[ViewSnapshot]
    _current_views: ViewSnapshot

    def whereabouts(self, ahead: float = 0.0) -> Whereabouts:
        """Return where the threat may be now, or in `ahead` seconds if nobody finds it."""
        now = self._current_map
        return (now.spread(now.time + ahead, None) if ahead else now).whereabouts()

    def prepare(self) -> int:
        """Replay a little of the log, if much is left, for later forecasts. Return the work."""
        is_current = self._track.is_current(self._log)
        return 0 if is_current else SPREAD_WORK * self._track.replay_some(self._log)

    @functools.cached_property
    def _track(self) -> Track:
        track = Track(self._squad_id, _origin(self._sighting), _lowest_head(self._sighting.actor))
        return self._tracks.setdefault(track.key, track)

    @functools.cached_property
    def _current_map(self) -> OccupancyMap:
        track, views = self._track, self._current_views
        # The shared map is of no use if it has gone on past the end of this forecast's log.
        shared, end = track.map, self._log[-1].time if self._log else -math.inf
        start = shared if shared is not None and shared.time <= end else None
        return track.advance(track.catch_up(start, self._log), views)


def combined_whereabouts(forecasts: Sequence[Forecast], ahead: float) -> Whereabouts:
    """Merge the whereabouts of several threats, giving each threat an equal share."""
    parts = [NOWHERE, *(each.whereabouts(ahead) for each in forecasts)]
    chances = np.concatenate([each.chances for each in parts]) / max(len(forecasts), 1)
    return Whereabouts(np.concatenate([each.points for each in parts]), chances)


class Tracking:
    """Owns a world's log of view snapshots and its occupancy maps."""

    def __init__(self, store: WatcherStore) -> None:
        self._store, self._scene = store, store.bodies.scene
        self.log: tuple[ViewSnapshot, ...] = ()
        self.tracks: dict[tuple[object, ...], Track] = {}
        self._stale_tracks: list[Track] = []
        self.last_tick = -math.inf
        self.set_viewers(np.empty(0, np.int32))

    def set_viewers(self, rows: Ints) -> None:
        """Set the watchers whose views clear the maps. All have senses."""
        column, self._rows = self._store.watcher_table.column, rows
        self._squad_ids = column("squad_id")[rows].astype(np.int32)
        self._log_seconds = min(column("memory")[rows].max(initial=0.0), _MAX_LOG_SECONDS)

    def forecasts(self, watcher: Watcher, sightings: Sequence[Sighting]) -> list[Forecast]:
        """Return the forecast for each threat, from the watcher's latest sighting of it."""
        if not sightings:
            return []
        squad_id = watcher.squad_id
        views, maps = self._snapshot(self._squad_ids == squad_id), self.tracks
        return [Forecast(maps, squad_id, each, self.log, views) for each in sightings]

    def resume(self, tracks: Sequence[Track]) -> None:
        """Keep these loaded maps up to date."""
        self.tracks.update((each.key, each) for each in tracks)
        self._stale_tracks = list(tracks)

    def step(self, dt: float) -> None:
        """Log a snapshot if one is due, and update this frame's share of the maps."""
        if (tick := self._scene.time // _LOG_INTERVAL) != self.last_tick:
            self.last_tick = tick
            self._log_views()
        for _ in range(
            min(math.ceil(len(self.tracks) * dt / _LOG_INTERVAL), len(self._stale_tracks))
        ):
            if (track := self._stale_tracks.pop()).is_current(self.log):
                track.catch_up(track.map, self.log)

    def _log_views(self) -> None:
        pairs, now = self._store.pair_table, self._scene.time
        owners, rows = self._store.pairs_of(self._rows)
        is_known = pairs.column("is_known")[rows]
        squad_ids = self._squad_ids[owners[is_known]]
        if self.tracks:
            times = pairs.column("sighting")["time"][rows[is_known]]
            in_use = set(zip(squad_ids.tolist(), times.tolist(), strict=True))
            # A search on another thread may add a track meanwhile.
            for key in [key for key in list(self.tracks) if key[:2] not in in_use]:
                del self.tracks[key]
        self._stale_tracks = [
            track for track in list(self.tracks.values()) if track.map is not None
        ]
        log = list(self.log) if len(squad_ids) else []
        oldest = bisect.bisect(log, now - self._log_seconds, key=_TIME)
        log = log[oldest : bisect.bisect_left(log, now, key=_TIME)]
        if len(squad_ids):
            log.append(self._snapshot(np.isin(self._squad_ids, squad_ids)))
        is_changed = len(log) > 1 and log[-1].world.level is not log[-2].world.level
        self.log = tuple(_limit_level_versions(log) if is_changed else log)

    def _snapshot(self, is_chosen: Bools) -> ViewSnapshot:
        scene, table = self._scene, self._store.bodies.table
        viewer_indices = self._rows[is_chosen]
        rows = self._store.watcher_table.column("body")[viewer_indices].astype(np.int32)
        poses = np.empty((len(rows), 4, 3))
        records.read_poses(table.records, rows, poses)
        cones = table.column("view_range")[rows], table.column("fov")[rows]
        views = np.column_stack((poses[:, records.EYE], poses[:, records.FORWARD], *cones))
        state = scene.time, scene.surroundings, scene.services.sight
        return ViewSnapshot(
            *state, self._squad_ids[is_chosen], views, viewer_indices, self._store.viewers
        )


def _origin(sighting: Sighting) -> Origin:
    threat = sighting.actor
    pose = sighting.position.copy(), sighting.velocity.copy()
    return Origin(sighting.time, *pose, sighting.error, threat.speed, threat.radius, threat.height)


def _lowest_head(threat: Actor) -> float:
    """Return the crouched head height: a point is cleared only if that head would be seen."""
    return min(threat.eye_height, threat.crouch_height)


def _limit_level_versions(log: list[ViewSnapshot]) -> list[ViewSnapshot]:
    changes = [n for n in range(1, len(log)) if log[n].world.level is not log[n - 1].world.level]
    if len(changes) < _MAX_LEVEL_VERSIONS:
        return log
    first = changes[-_MAX_LEVEL_VERSIONS]
    world, sight = log[first].world, log[first].sight
    return [attrs.evolve(views, world=world, sight=sight) for views in log[:first]] + log[first:]
