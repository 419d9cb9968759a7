"""Who hears a noise, where each takes it to be, and the noise of footsteps."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import attrs
import numpy as np

from outwit import derive_seed, derive_uniform
from outwit.core.saving.forms import saved, saved_part
from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.bodies import Bodies
from outwit.plugins.agents.perception.senses import Senses
from outwit.plugins.agents.perception.watcher import Watcher
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.level.acoustics import Acoustics

# The seconds between footsteps, and the share of their loudness that is left when crouching.
_STRIDE, _SNEAKING = 0.4, 0.5
# A noise is placed off by at least this share of the most.
_LEAST_ERROR = 0.3
# The radius of a body that could be at a noise with no source.
_RADIUS = 0.4


@saved()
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


@saved_part("_last_frame")
class Hearing:
    """The ears of a world's agents with senses."""

    def __init__(self, bodies: Bodies) -> None:
        self._bodies, self._scene = bodies, bodies.scene
        self._acoustics: Acoustics | None = None
        self._last_frame = self._scene.time
        self.listen([])

    def listen(self, watchers: Sequence[tuple[Watcher, Senses]]) -> None:
        """Take these as the listeners."""
        self._watchers = [watcher for watcher, senses in watchers if senses.hearing]
        self._rows = np.array([watcher.body.row for watcher in self._watchers], np.intp)
        traits = [
            (senses.hearing, senses.hearing_error) for _, senses in watchers if senses.hearing
        ]
        self._keenness, self._errors = np.reshape(traits, (-1, 2)).T

    def hear(
        self, position: Floats, loudness: float, source: Actor | None, tag: str, seed: int
    ) -> list[tuple[Watcher, Noise]]:
        """Those who hear a noise at an (x, y, z), and what each makes of it."""
        if not self._watchers:
            return []
        # Even a noise that nobody hears bakes the level for sound, as a loading screen may want.
        self._acoustics = self._acoustics or Acoustics.of(self._scene.level).baked()
        feet, reach = self._bodies.table.vector("x")[self._rows], loudness * self._keenness
        near = np.flatnonzero(np.linalg.norm(feet - position, axis=1) <= reach)
        near = near[[self._watchers[place].body.actor is not source for place in near.tolist()]]
        if not len(near):
            return []
        self._acoustics = Acoustics.of(self._scene.level, self._acoustics)
        metres = self._acoustics.distances(position, feet[near], float(reach[near].max()))
        is_heard = metres <= reach[near]
        watchers = [self._watchers[place] for place in near[is_heard].tolist()]
        if not watchers:
            return []
        errors = (metres * self._errors[near])[is_heard]
        # The draws depend on no other noise, so one that goes unheard changes nothing.
        moment = derive_seed(seed, "noise", f"{self._scene.time} {position.tolist()}")
        keys = [(watcher.number, draw) for watcher in watchers for draw in range(2)]
        draws = derive_uniform(moment, keys).reshape(-1, 2)
        places = self._roughly(position, errors, draws, source.radius if source else _RADIUS)
        return [
            (watcher, Noise(place, error, source, tag))
            for watcher, place, error in zip(watchers, places, errors.tolist(), strict=True)
        ]

    def footsteps(self) -> Iterator[tuple[Floats, float, Actor]]:
        """The place, the loudness and the maker of each footstep since the last call."""
        bodies, before, now = self._bodies, self._last_frame, self._scene.time
        self._last_frame, loudness = now, bodies.table.column("footsteps")
        if not self._watchers or not loudness.any():
            return
        rows = np.flatnonzero(loudness)
        # Bodies are out of step, which spreads the work over the frames.
        phases = rows * 0.618
        for row in rows[(now / _STRIDE + phases) // 1 > (before / _STRIDE + phases) // 1].tolist():
            body = bodies.at(row)
            pace = min(body.read_speed() / body.actor.speed, 1.0)
            if pace:
                share = pace * (_SNEAKING if body.actor.is_crouching else 1.0)
                yield body.feet(), share * body.actor.footsteps, body.actor

    def _roughly(self, position: Floats, errors: Floats, draws: Floats, radius: float) -> Floats:
        """For each error, a place that far off at most, on the noise's own side of any wall."""
        angles = math.tau * draws[:, :1] + np.arange(4) * math.tau / 4
        ways = np.stack((np.cos(angles), np.sin(angles), np.zeros(angles.shape)), axis=2)
        wanted = errors * (_LEAST_ERROR + (1 - _LEAST_ERROR) * draws[:, 1])
        navigation = self._scene.level.navigation(radius)
        [start], [is_walkable] = navigation.snap(position)
        if not is_walkable:
            return np.asarray(position + ways[:, 0] * wanted[:, None])
        wanted = np.maximum(wanted - math.dist(start[:2], position[:2]), 0.0)
        steps = (ways * wanted[:, None, None]).reshape(-1, 3)
        runs = navigation.run(np.tile(start, (len(steps), 1)), steps).reshape(-1, 4)
        rows, freest = np.arange(len(runs)), runs.round(6).argmax(axis=1)
        places = start + ways[rows, freest] * runs[rows, freest, None]
        return navigation.nearest(places, radius + 0.01)[0]
