"""Hearing: which agents hear a noise, and where each of them thinks it came from."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import attrs
import numpy as np

from outwit import derive_seed, derive_uniform
from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.bodies import Bodies
from outwit.plugins.agents.perception.senses import Senses
from outwit.plugins.agents.perception.watcher import Watcher
from outwit.plugins.space.geometry.points import Floats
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


class Hearing:
    """Propagates noises and footsteps to a world's agents with senses."""

    def __init__(self, bodies: Bodies) -> None:
        self._bodies, self._scene = bodies, bodies.scene
        self._acoustics: Acoustics | None = None
        self._last_step_time = self._scene.time
        # For each sound, the copy that each listener has of it, by the watcher's id.
        self._heard: dict[Sound, dict[int, Sound]] = {}
        self.set_listeners([])

    @property
    def has_listeners(self) -> bool:
        """Whether any agent can hear."""
        return bool(self._listeners)

    def set_listeners(self, watchers: Sequence[tuple[Watcher, Senses]]) -> None:
        """Set the agents that listen. Deaf agents are left out."""
        self._listeners = [watcher for watcher, senses in watchers if senses.hearing]
        self._body_rows = np.array([watcher.body.row for watcher in self._listeners], np.intp)
        settings = [
            (senses.hearing, senses.hearing_error) for _, senses in watchers if senses.hearing
        ]
        self._sensitivities, self._error_shares = np.reshape(settings, (-1, 2)).T

    def hear(
        self, position: Floats, loudness: float, source: Actor | None, tag: str
    ) -> list[tuple[Watcher, Noise]]:
        """Return each watcher that hears a noise at an (x, y, z), with the noise as it heard it."""
        if not self._listeners:
            return []
        # Even a noise that nobody hears bakes the level for sound, to allow a warm-up.
        self._acoustics = self._acoustics or Acoustics.of(self._scene.level).baked()
        feet, ranges = (
            self._bodies.table.vector("x")[self._body_rows],
            loudness * self._sensitivities,
        )
        near = np.flatnonzero(np.linalg.norm(feet - position, axis=1) <= ranges)
        near = near[[self._listeners[index].body.actor is not source for index in near.tolist()]]
        if not len(near):
            return []
        self._acoustics = Acoustics.of(self._scene.level, self._acoustics)
        distances = self._acoustics.distances(position, feet[near], float(ranges[near].max()))
        is_heard = distances <= ranges[near]
        watchers = [self._listeners[index] for index in near[is_heard].tolist()]
        if not watchers:
            return []
        errors = (distances * self._error_shares[near])[is_heard]
        # Each noise has its own seed, so that an unheard noise cannot affect later errors.
        noise_seed = derive_seed(
            self._scene.seed, "noise", f"{self._scene.time} {position.tolist()}"
        )
        keys = [(watcher.id, draw) for watcher in watchers for draw in range(2)]
        draws = derive_uniform(noise_seed, keys).reshape(-1, 2)
        guesses = self._guess_positions(
            position, errors, draws, source.radius if source else _DEFAULT_RADIUS
        )
        return [
            (watcher, Noise(guess, error, source, tag))
            for watcher, guess, error in zip(watchers, guesses, errors.tolist(), strict=True)
        ]

    def hear_sound(self, sound: Sound, source: Actor | None) -> list[tuple[Watcher, Noise]]:
        """Do as `hear` for a marker, and remember where each listener thinks that it is."""
        position = self._scene.level.ground(sound.position)[0]
        loudness = _DEFAULT_LOUDNESS if sound.loudness is None else sound.loudness
        if listeners := self.hear(position, loudness, source, sound.tag):
            self._heard[sound] = {
                watcher.id: attrs.evolve(sound, position=noise.position.tolist(), loudness=None)
                for watcher, noise in listeners
            }
        return listeners

    def sounds_heard_by(self, watcher: Watcher) -> list[Sound]:
        """Return the world's sounds that an agent heard, each where the agent thinks it is."""
        copies = filter(None, map(self._heard.get, self._scene.surroundings.sounds[:]))
        return [each[watcher.id] for each in copies if watcher.id in each]

    def save(self) -> SavedHearing:
        """Return what the agents have heard of the sounds that are still in the world."""
        sounds = [each for each in self._scene.surroundings.sounds[:] if each in self._heard]
        heard = [
            (s, number, copy.position) for s in sounds for number, copy in self._heard[s].items()
        ]
        return SavedHearing(self._last_step_time, heard)

    def load(self, saved: SavedHearing) -> None:
        """Take back what `save` gave."""
        self._last_step_time = saved.listened_at
        for sound, number, position in saved.heard:
            copy = attrs.evolve(sound, position=position, loudness=None)
            self._heard.setdefault(sound, {})[number] = copy

    def drop_expired_sounds(self) -> None:
        """Forget the sounds that have left the world, once they outnumber the others."""
        if self._heard and len(self._heard) > 2 * len(sounds := self._scene.surroundings.sounds):
            self._heard = {each: self._heard[each] for each in sounds[:] if each in self._heard}

    def footsteps(self) -> Iterator[tuple[Floats, float, Actor]]:
        """Yield the position, loudness and actor of each footstep since the last call."""
        bodies, before, now = self._bodies, self._last_step_time, self._scene.time
        self._last_step_time, loudness = now, bodies.table.column("footsteps")
        if not self._listeners or not loudness.any():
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
