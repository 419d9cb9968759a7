"""Where every body was, and what every agent believed, copied from the systems' tables."""

from __future__ import annotations

from collections import deque
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from outwit.plugins.agents.systems import Systems

_POSE = ("x", "y", "z", "forward_x", "forward_y")
UNKNOWN, REMEMBERED, IN_SIGHT = range(3)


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
        states: (2, n): `UNKNOWN`, `REMEMBERED` or `IN_SIGHT`; and the awareness in tenths.
        sightings: (3, remembered): the x, y and age of each threat that is only remembered.
    """

    pairs: NDArray[np.int32]
    states: NDArray[np.uint8]
    sightings: NDArray[np.float32]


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
        self._pairs = np.empty((2, 0), np.int32)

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
        rows = rows[is_aware]
        pairs = np.array((agents, column("threat")[rows]), np.int32)
        if not np.array_equal(pairs, self._pairs):  # Samples share them while they stay the same.
            self._pairs = pairs
        state = column("is_known")[rows] * (REMEMBERED + column("is_in_sight")[rows])
        tenths = np.ceil(10 * column("awareness")[rows] - 1e-9)  # 0.1 + 0.2 is not 4 tenths.
        last, rows = column("sighting"), rows[state == REMEMBERED]
        sightings = np.array((last["x"][rows], last["y"][rows], now - last["time"][rows]), "f4")
        return Beliefs(self._pairs, np.array((state, tenths), np.uint8), sightings)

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
