"""Whether threats have line of sight to agents, ignoring view cones and ranges."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from outwit.plugins.agents.actor import CENTRE, body_heights
from outwit.plugins.agents.bodies.records import BodyRecord, Point, eye_of, head_height, put
from outwit.plugins.agents.perception.records import Tables
from outwit.plugins.agents.perception.store import WatcherStore
from outwit.plugins.agents.perception.watcher import Watcher
from outwit.plugins.space.geometry.points import Bools, Floats, Ints
from outwit.plugins.space.kernels import brief, inlined
from outwit.plugins.space.level.level import Level

# A body can be seen at its head, at its centre, and at its eyes while it leans out.
_BODY_POINTS = 3
# A threat is pressing only if it was sensed within this many seconds.
PRESSING_TIME = 3.0
# The overhead of testing one agent alone is about the cost of the rays from so many threats.
_CALL_COST = 96


class Exposure:
    """Tests agents against their threats: the real ones, or with senses the believed ones."""

    def __init__(self, store: WatcherStore) -> None:
        self._store, self._scene = store, store.bodies.scene
        # The cached answers by watcher row, and the revision of the scene that they hold for.
        self._answers: list[bool] = []
        self._answers_revision = -1
        # The number of calls made at one revision of the scene.
        self._calls, self._calls_revision = 0, -1

    def is_threatened(self, watcher: Watcher) -> bool:
        """Return whether a threat has line of sight to the agent now.

        Once many agents have asked at this revision of the scene, or did so at the previous one,
        all agents are tested in one batch and the answers are cached.
        """
        watcher.refresh()
        store, revision, calls = self._store, self._scene.revision, self._calls
        if self._answers_revision == revision:
            self._calls += 1
            return self._answers[watcher.row]
        self._calls = calls + 1 if self._calls_revision == revision else 1
        self._calls_revision = revision
        rays = len(watcher.threats.actors) + 2
        if (
            calls <= len(store.watchers) * rays / (rays + _CALL_COST) + 1
            or self._scene.has_game_sight
        ):
            return bool(self._test(np.array([watcher.row], np.int32))[0])
        store.read_lists()
        store.bodies.read()
        answers = np.zeros(len(store.watcher_table.records), np.bool_)
        answers[store.rows] = self._test(store.rows)
        self._answers, self._answers_revision = answers.tolist(), self._scene.revision
        return self._answers[watcher.row]

    def are_seen_at(
        self,
        watchers: Sequence[Watcher],
        feet: Sequence[Floats],
        stances: Sequence[str],
        level: Level | None = None,
        *,
        only_pressing: bool = False,
    ) -> Bools:
        """Return whether each agent would be exposed at a position, by default in this level.

        With `only_pressing`, a threat counts if it can see or shoot so far, and was sensed lately.
        """
        points = np.full((len(watchers), _BODY_POINTS, 3), np.nan)
        points[:, :2] = np.reshape(feet, (-1, 1, 3))
        for index, (watcher, stance) in enumerate(zip(watchers, stances, strict=True)):
            watcher.refresh()
            points[index, :2, 2] += body_heights(watcher.body.actor, stance)
        return self._test(
            np.array([each.row for each in watchers], np.int32), points, level, only_pressing
        )

    def _test(
        self,
        rows: Ints,
        points: Floats | None = None,
        level: Level | None = None,
        only_pressing: bool = False,
    ) -> Bools:
        """Return whether a threat sees any of each agent's points, by default those of its body."""
        since = float(self._scene.time - PRESSING_TIME) if only_pressing else math.nan
        store, is_seen = self._store, np.zeros(len(rows), np.bool_)
        if points is None:
            points = np.empty((len(rows), _BODY_POINTS, 3))
            _write_body_points(store.tables, rows, points)
        for viewer, index in store.batches(rows):
            batch, sight = rows[index], self._scene.sight(viewer.mask, level)
            if not (size := _BODY_POINTS * int(store.threat_counts(batch).sum())):
                continue
            starts, ends = np.empty((size, 3)), np.empty((size, 3))
            owners, found = np.empty(size, np.int32), np.zeros(len(batch), np.bool_)
            count = _write_rays(store.tables, batch, points[index], since, (starts, ends, owners))
            found[owners[:count][sight.clear(starts[:count], ends[:count])]] = True
            is_seen[index] = found
        return is_seen


@brief
def _write_body_points(tables: Tables, rows: Ints, points: Floats) -> None:
    """Write the points at which each agent can be seen now. An unused point is NaN."""
    watchers, _, bodies = tables[:3]
    for index in range(len(rows)):
        body = bodies[watchers[rows[index]].body]
        head = head_height(body)
        put(points[index], 0, (body.x, body.y, body.z + head))
        put(points[index], 1, (body.x, body.y, body.z + CENTRE * head))
        put(points[index], 2, eye_of(body) if body.leans else (math.nan, math.nan, math.nan))


@brief
def _write_rays(
    tables: Tables, rows: Ints, points: Floats, since: float, rays: tuple[Floats, Floats, Ints]
) -> int:
    """Write a ray from each threat to each of its agent's points. Return the number of rays.

    Unless `since` is NaN, it leaves out threats that are out of reach or were last sensed earlier.
    """
    (watchers, pairs, bodies, lists, members), count = tables, 0
    for index in range(len(rows)):
        watcher = watchers[rows[index]]
        if watcher.has_senses:
            for pair in range(watcher.first_pair, watcher.end_pair):
                if pairs[pair].is_known:
                    seen = pairs[pair].sighting
                    eye = seen.x, seen.y, seen.z + seen.eye_height
                    is_fresh = pairs[pair].is_in_sight or seen.time >= since
                    threat, head = bodies[pairs[pair].threat], points[index, 0]
                    if math.isnan(since) or (is_fresh and _reaches(threat, eye, head)):
                        count = _add_rays(eye, points, index, rays, count)
            continue
        threats = lists[watcher.threats]
        for member in range(threats.first, threats.first + threats.count):
            threat = bodies[members[member].body]
            eye = threat.x, threat.y, threat.z + threat.eye_height
            if math.isnan(since) or _reaches(threat, eye, points[index, 0]):
                count = _add_rays(eye, points, index, rays, count)
    return count


@inlined
def _reaches(threat: BodyRecord, eye: Point, point: Floats) -> bool:
    """Whether a threat can see or shoot as far as a point."""
    distance = math.sqrt((point[0] - eye[0]) ** 2 + (point[1] - eye[1]) ** 2)
    return distance <= max(threat.view_range, threat.weapon_range)


@inlined
def _add_rays(
    eye: Point, points: Floats, owner: int, rays: tuple[Floats, Floats, Ints], count: int
) -> int:
    starts, ends, owners = rays
    for point in points[owner]:
        if not math.isnan(point[0]):
            put(starts, count, eye)
            put(ends, count, (point[0], point[1], point[2]))
            owners[count], count = owner, count + 1
    return count
