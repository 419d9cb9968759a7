"""Whether threats have line of sight to agents, ignoring view cones and ranges."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from outwit.plugins.agents.actor import CENTRE, body_heights
from outwit.plugins.agents.bodies.records import eye_of, head_height, put
from outwit.plugins.agents.perception.records import Tables
from outwit.plugins.agents.perception.watcher import Batch, Watcher, WatcherStore, batches_of
from outwit.plugins.space.geometry.points import Bools, Floats, Ints
from outwit.plugins.space.kernels import brief
from outwit.plugins.space.level.level import Level

# A body can be seen at its head, at its centre, and at its eyes while it leans out.
_BODY_POINTS = 3
# Testing one agent alone costs about as much as testing this many in a batch.
_BATCH_SPEEDUP = 32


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
        if calls <= len(store.watchers) / _BATCH_SPEEDUP + 1 or self._scene.has_game_sight:
            return any(self._test(batch)[0] for batch in batches_of([watcher]))
        store.read_lists()
        store.bodies.read()
        answers = np.zeros(len(store.watcher_table.records), np.bool_)
        for batch in store.batches():
            answers[batch.rows] = self._test(batch)
        self._answers, self._answers_revision = answers.tolist(), self._scene.revision
        return self._answers[watcher.row]

    def are_seen_at(
        self,
        watchers: Sequence[Watcher],
        feet: Sequence[Floats],
        stances: Sequence[str],
        level: Level | None = None,
    ) -> Bools:
        """Return whether each agent would be exposed at a position, by default in this level."""
        points = np.full((len(watchers), _BODY_POINTS, 3), np.nan)
        points[:, :2] = np.reshape(feet, (-1, 1, 3))
        for index, (watcher, stance) in enumerate(zip(watchers, stances, strict=True)):
            watcher.refresh()
            points[index, :2, 2] += body_heights(watcher.body.actor, stance)
        is_seen = np.zeros(len(watchers), np.bool_)
        for batch in batches_of(watchers):
            is_seen[batch.indices] = self._test(batch, points[batch.indices], level)
        return is_seen

    def _test(
        self, batch: Batch, points: Floats | None = None, level: Level | None = None
    ) -> Bools:
        """Return whether a threat sees any of each agent's points, by default those of its body."""
        tables, size = self._store.tables, _BODY_POINTS * batch.pair_count
        if points is None:
            points = np.empty((len(batch.rows), _BODY_POINTS, 3))
            _write_body_points(tables, batch.rows, points)
        starts, ends, owners = np.empty((size, 3)), np.empty((size, 3)), np.empty(size, np.int32)
        count = _write_rays(tables, batch.rows, points, (starts, ends, owners))
        is_clear = self._scene.sight(batch.mask, level).clear(starts[:count], ends[:count])
        is_seen = np.zeros(len(batch.rows), np.bool_)
        is_seen[owners[:count][is_clear]] = True
        return is_seen


@brief
def _write_body_points(tables: Tables, rows: Ints, points: Floats) -> None:
    """Write the points at which each agent can be seen now. An unused point is NaN."""
    watchers, _, bodies = tables
    for index in range(len(rows)):
        body = bodies[watchers[rows[index]].body]
        head = head_height(body)
        put(points[index], 0, (body.x, body.y, body.z + head))
        put(points[index], 1, (body.x, body.y, body.z + CENTRE * head))
        put(points[index], 2, eye_of(body) if body.leans else (math.nan, math.nan, math.nan))


@brief
def _write_rays(
    tables: Tables, rows: Ints, points: Floats, rays: tuple[Floats, Floats, Ints]
) -> int:
    """Write a ray from each threat to each of its agent's points. Return the number of rays."""
    (watchers, pairs, bodies), (starts, ends, owners), count = tables, rays, 0
    for index in range(len(rows)):
        watcher = watchers[rows[index]]
        for pair in range(watcher.first_pair, watcher.end_pair):
            threat, sighting = bodies[pairs[pair].threat], pairs[pair].sighting
            eye = threat.x, threat.y, threat.z + threat.eye_height
            if watcher.has_senses:
                if not pairs[pair].is_known:
                    continue
                eye = sighting.x, sighting.y, sighting.z + sighting.eye_height
            for point in points[index]:
                if not math.isnan(point[0]):
                    put(starts, count, eye)
                    put(ends, count, (point[0], point[1], point[2]))
                    owners[count], count = index, count + 1
    return count
