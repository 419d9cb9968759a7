"""Hearing: which agents hear a noise, and where each of them thinks it came from."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import attrs
import numpy as np

from outwit import derive_seed, derive_uniform
from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.markers import Group
from outwit.plugins.agents.perception.store import WatcherStore
from outwit.plugins.agents.perception.watcher import Watcher
from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.level.acoustics import Acoustics
from outwit.plugins.space.level.markers import Sound
from outwit.saving import Record

# The seconds between footsteps, and the factor on their loudness while crouching.
_STEP_INTERVAL, _CROUCH_LOUDNESS = 0.4, 0.5
# A listener misplaces a noise by at least this share of the maximum error.
_MIN_ERROR_SHARE = 0.3
# The body radius that is assumed for a noise with no source, in metres.
_DEFAULT_RADIUS = 0.4
# The metres that a `Sound` with no loudness carries.
_DEFAULT_LOUDNESS = 30.0


@attrs.frozen(eq=False)
class Noise:
    """A noise as one agent heard it.

    Attributes:
        position: The (x, y, z) that it seemed to come from.
        error: The most metres by which that is off.
        source: The actor that made it, if the game named one.
        tag: The game's word for what it was, or "footstep".
    """

    position: Floats
    error: float
    source: Actor | None
    tag: str


@attrs.frozen
class SavedHearing(Record):
    """`heard` has a sound, the `id` of a watcher, and where that watcher thinks the sound is."""

    listened_at: float
    heard: list[tuple[Sound, int, tuple[float, ...]]] = attrs.field(factory=list)


class Heard(NamedTuple):
    """The rows of the watchers that heard a noise, where each places it, and to within what."""

    rows: Ints
    positions: Floats
    errors: Floats

    def noise(self, index: int, source: Actor | None, tag: str) -> Noise:
        """The noise as one of the watchers heard it."""
        return Noise(self.positions[index].copy(), self.errors.item(index), source, tag)


_UNHEARD = Heard(np.empty(0, np.int32), np.empty((0, 3)), np.empty(0))

Placings = tuple[Ints, Floats]
"""The ids of the watchers that heard a sound, and where each of them thinks that it is."""


class HeardSounds(Group[Sound]):
    """The sounds that one agent heard, where it thinks they are. They are found when first read."""

    def __init__(
        self, sounds: Group[Sound], heard: Mapping[Sound, Placings], listener: int
    ) -> None:
        self.level, self._cache = sounds.level, {}
        self._sounds, self._heard, self._listener = sounds, heard, listener

    @functools.cached_property
    def _items(self) -> tuple[Any, ...]:  # type: ignore[override]
        heard = ((each, *self._heard[each]) for each in self._sounds[:] if each in self._heard)
        return tuple(
            attrs.evolve(sound, position=position, loudness=None)
            for sound, ids, positions in heard
            for position in positions[ids == self._listener].tolist()
        )


class Hearing:
    """Propagates noises and footsteps to a world's agents with senses."""

    def __init__(self, store: WatcherStore) -> None:
        self._store, self._bodies, self._scene = store, store.bodies, store.bodies.scene
        self._acoustics: Acoustics | None = None
        self._last_step_time = self._scene.time
        self._heard: dict[Sound, Placings] = {}
        self.set_listeners(np.empty(0, np.int32))

    @property
    def has_listeners(self) -> bool:
        """Whether any agent can hear."""
        return len(self._rows) > 0

    def set_listeners(self, rows: Ints) -> None:
        """Set the watchers that listen. Deaf ones are left out."""
        column = self._store.watcher_table.column
        self._rows = rows = rows[column("hearing")[rows] > 0]
        self._body_rows, self._sensitivities = column("body")[rows], column("hearing")[rows]

    def hear(self, position: Floats, loudness: float, source: Actor | None) -> Heard:
        """Return who hears a noise at an (x, y, z), and where."""
        if not self.has_listeners:
            return _UNHEARD
        # Even a noise that nobody hears bakes the level for sound, to allow a warm-up.
        self._acoustics = self._acoustics or Acoustics.of(self._scene.level).baked()
        feet, ranges = (
            self._bodies.table.vector("x")[self._body_rows],
            loudness * self._sensitivities,
        )
        offsets = feet - position
        is_near = (offsets * offsets).sum(axis=1) <= ranges * ranges
        if source is not None and (own := self._bodies.find(source)) is not None:
            is_near &= self._body_rows != own.row
        if not len(near := is_near.nonzero()[0]):
            return _UNHEARD
        self._acoustics, ranges = Acoustics.of(self._scene.level, self._acoustics), ranges[near]
        distances = self._acoustics.distances(position, feet[near], float(ranges.max()))
        is_heard, column = distances <= ranges, self._store.watcher_table.column
        if not len(rows := self._rows[near[is_heard]]):
            return _UNHEARD
        errors = distances[is_heard] * column("hearing_error")[rows]
        # Each noise has its own seed, so that an unheard noise cannot affect later errors.
        seed = derive_seed(self._scene.seed, "noise", f"{self._scene.time} {position.tolist()}")
        keys = np.zeros((len(rows), 2, 2))
        keys[:, :, 0], keys[:, 1, 1] = column("id")[rows, None], 1.0
        draws = derive_uniform(seed, keys.reshape(-1, 2)).reshape(-1, 2)
        radius = source.radius if source else _DEFAULT_RADIUS
        return Heard(rows, self._guess_positions(position, errors, draws, radius), errors)

    def hear_sound(self, sound: Sound, source: Actor | None) -> Heard:
        """Do as `hear` for a marker, and remember where each listener thinks that it is."""
        position = self._scene.level.ground(sound.position)[0]
        loudness = _DEFAULT_LOUDNESS if sound.loudness is None else sound.loudness
        if len((heard := self.hear(position, loudness, source)).rows):
            self._heard[sound] = self._store.watcher_table.column("id")[heard.rows], heard.positions
        return heard

    def sounds_heard_by(self, watcher: Watcher) -> Group[Sound]:
        """Return the world's sounds that an agent heard, each where the agent thinks it is."""
        return HeardSounds(self._scene.surroundings.sounds, self._heard, watcher.id)

    def save(self) -> SavedHearing:
        """Return what the agents have heard of the sounds that are still in the world."""
        sounds = [each for each in self._scene.surroundings.sounds[:] if each in self._heard]
        heard = [
            (sound, number, tuple(position))
            for sound in sounds
            for number, position in zip(
                *(each.tolist() for each in self._heard[sound]), strict=True
            )
        ]
        return SavedHearing(self._last_step_time, heard)

    def load(self, saved: SavedHearing) -> None:
        """Take back what `save` gave."""
        self._last_step_time, heard = saved.listened_at, dict[Sound, dict[int, Floats]]()
        for sound, number, position in saved.heard:
            heard.setdefault(sound, {})[number] = self._scene.level.ground(position)[0]
        self._heard = {s: (np.array([*by]), np.array([*by.values()])) for s, by in heard.items()}

    def drop_expired_sounds(self) -> None:
        """Forget the sounds that have left the world, once they outnumber the others."""
        if self._heard and len(self._heard) > 2 * len(sounds := self._scene.surroundings.sounds):
            self._heard = {each: self._heard[each] for each in sounds[:] if each in self._heard}

    def footsteps(self) -> Iterator[tuple[Floats, float, Actor]]:
        """Yield the position, loudness and actor of each footstep since the last call."""
        bodies, before, now = self._bodies, self._last_step_time, self._scene.time
        self._last_step_time, loudness = now, bodies.table.column("footsteps")
        if not self.has_listeners or not loudness.any():
            return
        rows = np.flatnonzero(loudness)
        # Each body steps at a different phase, which spreads the work over the frames.
        phases = rows * 0.618
        for row in rows[
            (now / _STEP_INTERVAL + phases) // 1 > (before / _STEP_INTERVAL + phases) // 1
        ].tolist():
            body = bodies.at(row)
            speed_share = min(body.read_speed() / body.actor.speed, 1.0)
            if speed_share:
                share = speed_share * (_CROUCH_LOUDNESS if body.actor.is_crouching else 1.0)
                yield body.feet(), share * body.actor.footsteps, body.actor

    def _guess_positions(
        self, position: Floats, errors: Floats, draws: Floats, radius: float
    ) -> Floats:
        """Return a point within each error of the noise, on the noise's own side of any wall."""
        angles = math.tau * draws[:, :1] + np.arange(4) * math.tau / 4
        directions = np.stack((np.cos(angles), np.sin(angles), np.zeros(angles.shape)), axis=2)
        offsets = errors * (_MIN_ERROR_SHARE + (1 - _MIN_ERROR_SHARE) * draws[:, 1])
        navigation = self._scene.level.navigation(radius)
        [start], [is_walkable] = navigation.snap(position)
        if not is_walkable:
            return np.asarray(position + directions[:, 0] * offsets[:, None])
        offsets = np.maximum(offsets - math.dist(start[:2], position[:2]), 0.0)
        steps = (directions * offsets[:, None, None]).reshape(-1, 3)
        free_lengths = navigation.run(np.tile(start, (len(steps), 1)), steps).reshape(-1, 4)
        rows, best = np.arange(len(free_lengths)), free_lengths.round(6).argmax(axis=1)
        guesses = start + directions[rows, best] * free_lengths[rows, best, None]
        return navigation.nearest(guesses, radius + 0.01)[0]
