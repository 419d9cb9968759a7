"""Vision: which threats each agent sees, and how fast it detects them.

An agent sees a body that is within its view frustum, if a ray from its eye reaches the body's head
or centre. `Vision` applies this rule to many agents in each frame, and `can_see` to one on request.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from outwit.plugins.agents.actor import CENTRE, Actor, exposed_points, given
from outwit.plugins.agents.bodies import Bodies
from outwit.plugins.agents.bodies.records import Point, eye_of, head_height, put
from outwit.plugins.agents.perception.nearby import find_near
from outwit.plugins.agents.perception.records import NO_VERTICAL_LIMIT, Tables
from outwit.plugins.agents.perception.senses import CURVES, Senses, curve_factor
from outwit.plugins.agents.perception.store import Viewer, WatcherStore
from outwit.plugins.agents.perception.watcher import Watcher
from outwit.plugins.agents.scene import Mask, Scene
from outwit.plugins.space.geometry.points import Bools, Floats, Ints
from outwit.plugins.space.kernels import brief, inlined
from outwit.plugins.space.sight import Sight
from outwit.plugins.space.sight.adapters import masked
from outwit.plugins.space.sight.cone import is_in_cone
from outwit.plugins.space.sight.level_sight import sees_body

# The columns of the measurements that `_write_rays` takes of a threat in view.
_DISTANCE, _ANGLE, _IS_CROUCHING = range(3)
# Rays are cast once this many threats are in view, which bounds the buffers.
_BATCH_SIZE = 2048

Frustum = tuple[float, float, float]
"""A view's range in metres, and its horizontal and vertical fields of view in degrees."""


@inlined
def is_in_view(offset: Point, forward: Point, frustum: Frustum) -> bool:
    """Return whether an offset from the eye lies within the view frustum."""
    (dx, dy, dz), (view_range, fov, vertical_fov) = offset, frustum
    distance, is_behind = math.sqrt(dx * dx + dy * dy), dx * forward[0] + dy * forward[1] < 0
    # Arc tangents are slow, so the simple cases come first.
    if distance > view_range or (is_behind and fov < 180):
        return False
    if fov < 360 and not is_in_cone(dx, dy, forward[0], forward[1], fov):
        return False
    if vertical_fov == NO_VERTICAL_LIMIT or (dz == 0 and forward[2] == 0):
        return True
    pitch = math.atan2(forward[2], math.sqrt(forward[0] ** 2 + forward[1] ** 2))
    return abs(math.degrees(math.atan2(dz, distance) - pitch)) <= vertical_fov / 2


@inlined
def angle_from_forward(offset: Point, forward: Point) -> float:
    """Return the degrees between an offset and a direction, in the ground plane."""
    across = abs(forward[0] * offset[1] - forward[1] * offset[0])
    return math.degrees(math.atan2(across, forward[0] * offset[0] + forward[1] * offset[1] + 0.0))


@inlined
def _offset_to_body(eye: Sequence[float], head: Sequence[float], centre: Sequence[float]) -> Point:
    """Return the offset from the eye to the upper body, at the height nearest to the eye's."""
    height = centre[2] if eye[2] < centre[2] else (head[2] if eye[2] > head[2] else eye[2])
    return centre[0] - eye[0], centre[1] - eye[1], height - eye[2]


def can_see(bodies: Bodies, watcher: Watcher, other: Actor) -> bool:
    """Return whether an agent sees an actor now, ignoring light and the time needed to notice."""
    actor, senses, (_, forward, eye) = watcher.body.actor, watcher.senses, watcher.body.pose()
    head, centre = bodies.points_of(other)
    offset = _offset_to_body(eye, head, centre)
    vertical_fov = NO_VERTICAL_LIMIT if senses is None else senses.vertical_fov
    if not is_in_view(offset, forward, (actor.view_range, actor.fov, vertical_fov)):
        return False
    is_close = senses is not None and math.hypot(*offset) <= senses.close_range
    if senses is None or not (is_close or senses.concealment):
        return sees_body(bodies.scene.sight(watcher.mask), eye, head, centre)
    rays = np.array(((eye, eye), (head, centre)))
    close, concealment = np.array([is_close]), np.array([senses.concealment])
    return bool(_transparency(bodies.scene, watcher.mask, rays, close, concealment).any())


def visible_actors(
    sight: Sight, eye: Floats, forward: Floats, frustum: Frustum, copies: Sequence[Actor]
) -> list[bool]:
    """Return whether an agent without senses sees each of some snapshots of actors."""
    start, (x, y, z), is_visible = eye.tolist(), forward.tolist(), [False] * len(copies)
    in_view = {
        index: points
        for index, points in enumerate(map(exposed_points, copies))
        if is_in_view(_offset_to_body(start, *points), (x, y, z), frustum)
    }
    if in_view:
        is_clear = sight.clear(eye[None], np.array(list(in_view.values())).reshape(-1, 3)).tolist()
        for ray, index in enumerate(in_view):
            is_visible[index] = is_clear[2 * ray] or is_clear[2 * ray + 1]
    return is_visible


class Vision:
    """Casts the watchers' rays, and sets the detection rate of each of their pairs."""

    def __init__(self, store: WatcherStore) -> None:
        self._store, self._looks = store, 0
        self._buffers = _buffers_for(0)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_buffers": _buffers_for(0)}

    def look(self, rows: Ints) -> None:
        """Set the detection rates. Without senses, the rate is 1 for a threat that is seen."""
        store, self._looks = self._store, self._looks + 1
        for viewer, index in store.batches(rows):
            batch, done = rows[index], 0
            while done < len(batch):
                before, buffers = done, self._buffers
                done, count = _write_rays(store.tables, batch, done, self._looks, buffers)
                if done == before:
                    most = int(store.threat_counts(batch).max())
                    self._buffers = _buffers_for(2 * most + _BATCH_SIZE)
                elif count:
                    rays, owners, measurements, _ = buffers
                    self._detect(
                        viewer, rays[:, : 2 * count], owners[:, :count], measurements[:count]
                    )

    def _detect(self, viewer: Viewer, rays: Floats, owners: Ints, measurements: Floats) -> None:
        """Set the rates of the threats in view. `owners` has watcher rows, then body rows."""
        store, scene = self._store, self._store.bodies.scene
        if viewer.senses is None:
            is_clear = scene.sight(viewer.mask).clear(rays[0], rays[1])
            seen = np.flatnonzero(is_clear[::2] | is_clear[1::2])
            rates = np.ones(len(seen))
        else:
            column, rows = store.watcher_table.column, owners[0]
            is_close = measurements[:, _DISTANCE] <= column("close_range")[rows]
            shares = _transparency(scene, viewer.mask, rays, is_close, column("concealment")[rows])
            if not len(seen := np.flatnonzero(shares[:, 0] + shares[:, 1])):
                return
            rates = self._rates(
                viewer.senses,
                owners[:, seen],
                shares[seen],
                measurements[seen],
                rays[1, 2 * seen + 1],
            )
        if len(seen):
            pairs = store.add_pairs(owners[0, seen], owners[1, seen])
            store.pair_table.column("detection_rate")[pairs] = rates

    def _rates(
        self, senses: Senses, owners: Ints, shares: Floats, measurements: Floats, centres: Floats
    ) -> Floats:
        """Apply each watcher's factors, and the curves that they have in common."""
        column, (rows, threats) = self._store.watcher_table.column, owners
        better, worse = np.maximum(*shares.T), np.minimum(*shares.T)
        rates: Floats = 1 / column("notice_time")[rows]
        rates *= worse + column("half_hidden")[rows] * (better - worse)
        rates *= np.where(measurements[:, _IS_CROUCHING], column("crouching")[rows], 1.0)
        light, speed = self._light_and_speed(threats, centres)
        inputs = measurements[:, _DISTANCE], measurements[:, _ANGLE], light, speed
        for name, values in zip(CURVES, inputs, strict=True):
            rates *= curve_factor(senses, name, values)
        return rates

    def _light_and_speed(self, threats: Ints, centres: Floats) -> tuple[Floats, Floats]:
        """Return the brightness at each threat and its speed, computed once per body."""
        bodies = self._store.bodies
        rows, firsts, inverse = np.unique(threats, return_index=True, return_inverse=True)
        light = bodies.scene.surroundings.brightness(centres[firsts], bodies.scene.services.sight)
        for body in map(bodies.at, rows.tolist()):
            if given(body.actor, "velocity") is not None:
                body.read_speed()
        velocities = bodies.table.vector("velocity_x")[threats]
        return light[inverse], np.sqrt((velocities * velocities).sum(axis=1))


def _buffers_for(size: int) -> tuple[Floats, Ints, Floats, Ints]:
    """Return room for the rays, owners and measurements of so many threats, and for their rows."""
    rows = np.empty((2, size), np.int32)
    return np.empty((2, 2 * size, 3)), rows, np.empty((size, 3)), np.empty(size, np.int32)


def _transparency(
    scene: Scene, mask: Mask, rays: Floats, is_close: Bools, concealment: Floats
) -> Floats:
    """Return (n, 2): how well an agent with senses sees the head and centre of each of n bodies.

    The value is 0 behind a wall, `concealment` through smoke or foliage, and otherwise 1. At close
    range, only obstacles that also block movement hide a body.
    """
    (starts, ends), sight, is_close = rays, masked(scene.services.sight, mask), is_close.repeat(2)
    is_clear = sight.clear(starts, ends)
    if is_close.any():
        is_clear[is_close] |= sight.clear(starts[is_close], ends[is_close], blocks="movement")
    shares = is_clear.astype(np.float64)
    if (haze := scene.surroundings.concealment) is not None:
        far = np.flatnonzero(is_clear & ~is_close)
        shares[far] = np.where(haze.clear(starts[far], ends[far]), 1.0, concealment[far // 2])
    return shares.reshape(-1, 2)


@brief
def _write_rays(
    tables: Tables, rows: Ints, first: int, look: int, buffers: tuple[Floats, Ints, Floats, Ints]
) -> tuple[int, int]:
    """Zero the detection rates, and write rays to the head and centre of each threat in view.

    It starts at `rows[first]`, and stops where the buffers may be too short. Return the index that
    it reached, and the number of threats in view.
    """
    (watchers, pairs, bodies, lists, _), (rays, owners, measurements, near) = tables, buffers
    count = 0
    for index in range(first, len(rows)):
        watcher = watchers[rows[index]]
        body, threats = bodies[watcher.body], lists[watcher.threats]
        if count + threats.count > len(near):
            return index, count
        for pair in range(watcher.first_pair, watcher.end_pair):
            pairs[pair].detection_rate = 0.0
        eye, forward = eye_of(body), (body.forward_x, body.forward_y, body.forward_z)
        frustum = (body.view_range, body.fov, watcher.vertical_fov)
        for place in range(find_near(tables, threats, (eye[0], eye[1], frustum[0]), look, near)):
            threat = bodies[near[place]]
            head = eye_of(threat)
            centre = threat.x, threat.y, threat.z + CENTRE * (head[2] - threat.z)
            dx, dy, dz = offset = _offset_to_body(eye, head, centre)
            if not is_in_view(offset, forward, frustum):
                continue
            for ray, point in enumerate((head, centre)):
                put(rays[0], 2 * count + ray, eye)
                put(rays[1], 2 * count + ray, point)
            owners[0, count], owners[1, count] = rows[index], near[place]
            if watcher.has_senses:
                measurements[count, _DISTANCE] = math.sqrt(dx * dx + dy * dy + dz**2)
                measurements[count, _ANGLE] = angle_from_forward(offset, forward)
                measurements[count, _IS_CROUCHING] = head_height(threat) < threat.eye_height
            count += 1
    return len(rows), count
