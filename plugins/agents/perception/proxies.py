"""Proxy bodies at threats' believed positions, so that `follow` and `look_at` cannot cheat."""

from __future__ import annotations

import numpy as np

from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.bodies import Body
from outwit.plugins.agents.perception.store import WatcherStore
from outwit.plugins.agents.perception.watcher import Watcher
from outwit.plugins.space.geometry.points import Ints

# The proxy of an unknown threat stays this many seconds ahead of the agent. A follower therefore
# stands still, and an agent that was told to face the threat faces the way it is walking.
_LOOK_AHEAD = 0.01


class ThreatProxies:
    """A proxy lasts while an order holds its body and the actor is one of the agent's threats."""

    def __init__(self, store: WatcherStore) -> None:
        self._store, self._bodies = store, store.bodies
        self._proxies: dict[tuple[Watcher, Actor], Body] = {}
        self._rows = np.empty((4, 0), np.int32)
        self._cached_revision = -1

    def actor_for(self, watcher: Watcher, actor: Actor) -> Actor:
        """Return the actor that an order should track: a proxy for a threat that needs sensing."""
        if watcher.senses is None or not watcher.is_threat(actor):
            return actor
        if (watcher, actor) not in self._proxies:
            # An order may outlast its proxy and keep the body. With no width, that stops no bullet.
            self.load(watcher, actor, Actor(watcher.body.feet(), radius=0))
            self._cached_revision = -1
        body = self._proxies[watcher, actor]
        self._move(np.array([_rows_of(body, watcher, actor)], np.int32).T.copy())
        return body.actor

    def save(self) -> list[tuple[Watcher, Actor, Actor]]:
        """Return the watcher, the threat and the proxy's actor of each proxy."""
        return [(*key, body.actor) for key, body in self._proxies.items()]

    def load(self, watcher: Watcher, threat: Actor, proxy: Actor) -> None:
        """Take back one of those."""
        body = self._proxies[watcher, threat] = self._bodies.hold(proxy)
        self._bodies.table.write(body.row, is_solid=False)

    def forget(self, watcher: Watcher) -> None:
        """Drop the proxies of a watcher that is being removed."""
        for key in [key for key in self._proxies if key[0] is watcher]:
            self._drop(key)

    def step(self) -> None:
        """Drop unused proxies, and move the others to their threats' believed positions."""
        for key in [key for key, body in self._proxies.items() if body.users == 1]:
            self._drop(key)
        if self._cached_revision != self._store.revision:
            rows = []
            for (watcher, actor), body in list(self._proxies.items()):
                if watcher.senses is None or not watcher.is_threat(actor):
                    self._drop((watcher, actor))
                else:
                    rows.append(_rows_of(body, watcher, actor))
            self._rows = np.array(rows, np.int32).reshape(-1, 4).T.copy()
            self._cached_revision = self._store.revision
        if self._proxies:
            self._move(self._rows)

    def _drop(self, key: tuple[Watcher, Actor]) -> None:
        self._bodies.release(self._proxies.pop(key))
        self._cached_revision = -1

    def _move(self, rows: Ints) -> None:
        (proxies, agents, watchers, threats), table = rows, self._bodies.table
        pairs = self._store.find_pairs(watchers, threats)
        sightings, feet = self._store.pair_table.column("sighting")[pairs], table.vector("x")
        believed = np.column_stack((sightings["x"], sightings["y"], sightings["z"]))
        ahead = feet[agents] + _LOOK_AHEAD * table.vector("velocity_x")[agents]
        is_known = self._store.pair_table.column("is_known")[pairs]
        feet[proxies] = np.where(is_known[:, None], believed, ahead)
        table.column("position_dirty")[proxies] = True


def _rows_of(proxy: Body, watcher: Watcher, threat: Actor) -> tuple[int, int, int, int]:
    return proxy.row, watcher.body.row, watcher.row, watcher.threats.members[threat].row
