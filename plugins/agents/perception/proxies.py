"""Proxy bodies at threats' believed positions, so that `follow` and `look_at` cannot cheat."""

from __future__ import annotations

import numpy as np

from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.bodies import Body
from outwit.plugins.agents.perception.pairs import pair_row
from outwit.plugins.agents.perception.records import Tables
from outwit.plugins.agents.perception.store import WatcherStore
from outwit.plugins.agents.perception.watcher import Watcher
from outwit.plugins.space.geometry.points import Ints
from outwit.plugins.space.kernels import brief

# The proxy of an unknown threat stays this many seconds ahead of the agent. A follower therefore
# stands still, and an agent that was told to face the threat faces the way it is walking.
_LOOK_AHEAD = 0.01


class ThreatProxies:
    """A proxy lasts while an order holds its body and the actor is one of the agent's threats."""

    def __init__(self, store: WatcherStore) -> None:
        self._store, self._bodies = store, store.bodies
        self._proxies: dict[tuple[Watcher, Actor], Body] = {}
        self._rows = np.empty((0, 3), np.int32)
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
        _move(self._store.tables, np.array([_rows_of(body, watcher, actor)], np.int32))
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
            self._rows = np.array(rows, np.int32).reshape(-1, 3)
            self._cached_revision = self._store.revision
        if self._proxies:
            _move(self._store.tables, self._rows)

    def _drop(self, key: tuple[Watcher, Actor]) -> None:
        self._bodies.release(self._proxies.pop(key))
        self._cached_revision = -1


def _rows_of(proxy: Body, watcher: Watcher, threat: Actor) -> tuple[int, int, int]:
    return proxy.row, watcher.row, watcher.threats.members[threat].row


@brief
def _move(tables: Tables, rows: Ints) -> None:
    """Move each proxy, given its `_rows_of`."""
    watchers, pairs, bodies, _, _ = tables
    for each in rows:
        proxy, watcher = bodies[each[0]], watchers[each[1]]
        pair, agent = pairs[pair_row(watcher, pairs, each[2])], bodies[watcher.body]
        if pair.is_known:
            proxy.x, proxy.y, proxy.z = pair.sighting.x, pair.sighting.y, pair.sighting.z
        else:
            proxy.x = agent.x + _LOOK_AHEAD * agent.velocity_x
            proxy.y = agent.y + _LOOK_AHEAD * agent.velocity_y
            proxy.z = agent.z + _LOOK_AHEAD * agent.velocity_z
        proxy.position_dirty = True
