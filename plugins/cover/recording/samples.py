"""Where every body was, and what every agent believed, copied from the systems' tables."""

from __future__ import annotations

from collections import deque
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from outwit.plugins.agents.systems import Systems

_POSE = ("x", "y", "z", "forward_x", "forward_y")


class Cast(NamedTuple):
    """Who is in the tables. Samples share one cast for as long as that stays the same.

    Attributes:
        members: The agents, and then the other actors that they or the world keep track of.
        body_rows: Each member's row in the table of bodies.
        watcher_rows: The rows of the agents with senses in the table of watchers.
    """

    members: list[Any]
    body_rows: NDArray[np.intp]
    watcher_rows: NDArray[np.intp]


class Beliefs(NamedTuple):
    """Each pair of an agent with senses and a threat that it was at all aware of.

    Attributes:
        pairs: (2, n): the rows of the agent's and the threat's bodies.
        values: (6, n): whether the threat is known, and in sight; the awareness; and the last
            sighting's x, y and age.
    """

    pairs: NDArray[np.int32]
    values: NDArray[np.float32]


class Sample(NamedTuple):
    """One moment. `poses` is (5, members): the x, y and z of the feet, and the forward's x, y."""

    time: float
    cast: Cast
    poses: NDArray[np.float32]
    beliefs: Beliefs | None


class Sampler:
    """Takes samples. It reads the tables as the frame left them, and asks the systems nothing."""

    def __init__(self, systems: Systems) -> None:
        self.samples: deque[Sample] = deque()
        self._systems, self._store = systems, systems.perception.store
        self._cast: Cast | None = None
        self._revision = -1

    def recast(self) -> None:
        """Have the next sample look again at who is in the world."""
        self._cast = None

    def trim(self, start: float) -> None:
        """Drop the samples that were out of date at a time."""
        while len(self.samples) > 1 and self.samples[1].time <= start:
            self.samples.popleft()

    def sample(self) -> Sample:
        """The present moment."""
        if self._cast is None or self._revision != self._store.revision:
            self._cast, self._revision = self._find_cast(), self._store.revision
        cast, column, now = self._cast, self._systems.bodies.table.column, self._systems.scene.time
        poses = np.array([column(name) for name in _POSE], np.float32).take(cast.body_rows, 1)
        return Sample(now, cast, poses, self._beliefs(cast.watcher_rows, now))

    def _beliefs(self, watchers: NDArray[np.intp], now: float) -> Beliefs | None:
        if not len(watchers):
            return None
        column, of_watchers = self._store.pair_table.column, self._store.watcher_table.column
        firsts = of_watchers("first_pair")[watchers]
        counts = of_watchers("end_pair")[watchers] - firsts
        rows = np.arange(counts.sum()) + np.repeat(firsts + counts - counts.cumsum(), counts)
        is_aware = column("is_known")[rows] | (column("awareness")[rows] > 0)
        agents = np.repeat(of_watchers("body")[watchers], counts)[is_aware]
        rows, sightings = rows[is_aware], column("sighting")
        states = [column(name)[rows] for name in ("is_known", "is_in_sight", "awareness")]
        places = sightings["x"][rows], sightings["y"][rows], now - sightings["time"][rows]
        pairs = np.array((agents, column("threat")[rows]), np.int32)
        return Beliefs(pairs, np.array([*states, *places], np.float32))

    def _find_cast(self) -> Cast:
        roster, watchers = self._systems.roster, self._systems.perception.watchers.values()
        members = {body: agent for agent, body in roster.bodies.items()}
        lists = {each: None for watcher in watchers for each in (watcher.threats, watcher.allies)}
        for bodies in (roster.actors.values(), *(each.bodies for each in lists)):
            members.update((body, body.actor) for body in bodies if body not in members)
        return Cast(
            list(members.values()),
            np.array([body.row for body in members], np.intp),
            np.array([each.row for each in watchers if each.senses is not None], np.intp),
        )
