"""An agent's lists of threats and allies, and its latest sighting of each threat."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterable, Sequence
from typing import Any

import attrs
import numpy as np

from outwit.plugins.agents.actor import Actor, snapshot
from outwit.plugins.agents.bodies import Body
from outwit.plugins.agents.perception import pairs
from outwit.plugins.agents.perception.lists import ActorList
from outwit.plugins.agents.perception.senses import Senses
from outwit.plugins.agents.perception.store import WITHOUT_SENSES, Viewer, WatcherStore
from outwit.plugins.agents.scene import Mask
from outwit.plugins.space.geometry.points import Floats, Ints


@attrs.frozen(eq=False, slots=False)
class Sighting:
    """A threat as an agent last saw it, heard it or was told of it, to within `error` metres."""

    time: float
    position: Floats
    forward: Floats
    velocity: Floats
    _head: Floats
    error: float
    is_in_sight: bool
    _threat: Actor

    @functools.cached_property
    def actor(self) -> Actor:
        """A copy of the threat as it was at the time of the sighting."""
        return snapshot(self._threat, self.position, self.forward, self.velocity, self._head)


def latest(sightings: Iterable[Sighting], position: Floats) -> Sighting:
    """Return the most recent sighting. The sighting nearest to `position` wins a tie."""
    return min(sightings, key=lambda each: (-each.time, math.dist(each.position, position)))


class Watcher:
    """One agent's part of perception.

    Attributes:
        id: Seeds the errors in the agent's hearing.
        squad_id: Watchers with the same value report their sightings to each other.
        threat_copies: By body row, a copy of a threat from when the agent lost sight of it. The
            pair's sighting has the pose, and the copy has the other fields, such as `data`.
    """

    def __init__(self, store: WatcherStore, body: Body, agent: Any) -> None:
        self.agent, self._store = agent, store
        self.senses: Senses | None = None
        self.mask: Mask = None
        self.threat_copies: dict[int, Actor] = {}
        self.row = store.add(self)
        self.threats = self.allies = store.lists.blank
        self.body = body
        self.id = self.squad_id = store.new_id()
        store.watcher_table.write(self.row, id=self.id, squad_id=self.id, body=body.row)

    @property
    def now(self) -> float:
        """The world's time."""
        return self._store.bodies.scene.time

    def set_ids(self, own: int, squad: int) -> None:
        """Set `id` and `squad_id`."""
        self.id, self.squad_id = own, squad
        self._store.watcher_table.write(self.row, id=own, squad_id=squad)
        self._store.invalidate()

    def set_body(self, body: Body) -> None:
        """See and hear from this body from now on."""
        self.body = body
        self._store.watcher_table.write(self.row, body=body.row)
        self._store.invalidate()

    def set_mask(self, mask: Mask) -> None:
        """Let only these layers block the agent's view."""
        if mask != self.mask:
            self.mask = mask
            self._store.set_viewer(self.row, Viewer(self.senses, mask))

    def set_senses(self, senses: Senses | None) -> None:
        """Set the senses. An agent that gains or loses its senses forgets all its sightings."""
        if (senses is None) != (self.senses is None):
            self.forget()
        self.senses = senses
        values = {name: getattr(senses, name, value) for name, value in WITHOUT_SENSES.items()}
        self._store.watcher_table.write(self.row, has_senses=senses is not None, **values)
        self._store.set_viewer(self.row, Viewer(senses, self.mask))

    def join(self, mate: Watcher | None) -> None:
        """Share sightings with the squad of `mate`, or with nobody if `mate` is None."""
        self.set_ids(self.id, self._store.new_id() if mate is None else mate.squad_id)

    def set_threats(self, actors: Iterable[Actor], as_read: Sequence[Actor] | None = None) -> None:
        """Set the threats. The sightings of those that stay are kept."""
        store, old = self._store, self.threats
        self.threats = store.lists.acquire(actors, "threats", self.row, as_read)
        if old.actors:
            store.lists.read(self.threats)
            lost = [b.row for actor, b in old.members.items() if actor not in self.threats.members]
            pairs.drop_threats(store.tables, self._own_rows(1), old.row, np.array(lost, np.int32))
        store.watcher_table.write(self.row, threats=self.threats.row)
        store.lists.release(old, self.row)
        store.invalidate()

    def set_allies(self, actors: Iterable[Actor], as_read: Sequence[Actor] | None = None) -> None:
        """Set the allies, whose bodies the world then tracks."""
        store, old = self._store, self.allies
        self.allies = store.lists.acquire(actors, "allies", self.row, as_read)
        store.watcher_table.write(self.row, allies=self.allies.row)
        store.lists.release(old, self.row)

    def own_list(self, name: str) -> ActorList:
        """Return the "threats" or the "allies" as a list that the game may edit."""
        actors: ActorList = getattr(self, name)
        if actors is self._store.lists.blank:
            setattr(self, name, actors := self._store.lists.acquire([], name, self.row))
            self._store.watcher_table.column(name)[self.row] = actors.row
        return actors

    def refresh(self) -> None:
        """Read the game's edits to the agent's actor and threats; without senses, to theirs too."""
        self.body.refresh()
        self._store.lists.read(self.threats)
        for body in self.threats.bodies if self.senses is None else ():
            body.refresh()

    def refresh_lists(self) -> None:
        """Read the game's edits to the lists of threats and allies."""
        self._store.lists.read(self.threats)
        self._store.lists.read(self.allies)

    def is_threat(self, actor: Actor) -> bool:
        """Return whether an actor is one of the agent's threats."""
        self._store.lists.read(self.threats)
        return actor in self.threats.members

    def pair_of(self, actor: Actor) -> int | None:
        """Return a threat's pair row, which may be `BLANK`; or None if it is not a threat."""
        if not self.is_threat(actor):
            return None
        return pairs.find_pair(self._store.tables, self.row, self.threats.members[actor].row)

    def pair_value(self, actor: Actor, name: str) -> float:
        """Return one field of a threat's pair, or 0 if the actor is not a threat."""
        pair = self.pair_of(actor)
        return 0.0 if pair is None else float(self._store.pair_table.column(name)[pair])

    def sighting_of(self, actor: Actor) -> Sighting | None:
        """Return the latest sighting of an actor, or None if it is not a known threat."""
        pair = self.pair_of(actor)
        return None if pair is None else self._sightings(np.array([pair]), [actor])[0]

    def sighted_position(self, actor: Actor) -> Floats | None:
        """Return the `position` of `sighting_of`, without the cost of the rest."""
        pair, table = self.pair_of(actor), self._store.pair_table
        if pair is None or not table.column("is_known").item(pair):
            return None
        position: Floats = table.matrix("sighting")[pair, 1:4].copy()
        return position

    def sightings(self, threats: Sequence[Actor]) -> tuple[Sighting | None, ...]:
        """Return the latest sighting of each threat. `threats` may be copies of the threats."""
        if not len(self.pairs):
            return (None,) * len(threats)
        return tuple(self._sightings(self._pair_rows(), threats))

    def beliefs(self) -> list[Sighting]:
        """Return the latest sighting of each threat that the agent knows about."""
        return [each for each in self.sightings(self.threats.actors) if each is not None]

    @property
    def pairs(self) -> Any:
        """The records of the threats that the agent has seen or heard of, until pairs next move."""
        column = self._store.watcher_table.column
        first, end = column("first_pair").item(self.row), column("end_pair").item(self.row)
        return self._store.pair_table.records[first:end]

    def forget(self) -> None:
        """Forget every threat. Squad reports of earlier sightings will be ignored."""
        if len(own := self.pairs):
            for name in ("is_known", "is_in_sight", "awareness", "detection_rate", "needs_report"):
                own[name] = 0
            times = own["sighting"]["time"]
            times[times > -math.inf] = self.now
        self.threat_copies.clear()
        self._store.bodies.scene.revision += 1

    def close(self) -> None:
        """Free the watcher's rows and release its lists."""
        self._store.lists.release(self.threats, self.row)
        self._store.lists.release(self.allies, self.row)
        self._store.remove(self.row)

    def _own_rows(self, count: int) -> Ints:
        return np.full(count, self.row, np.int32)

    def _pair_rows(self) -> Ints:
        threats = self.threats.body_rows
        return self._store.find_pairs(self._own_rows(len(threats)), threats)

    def _sightings(self, rows: Ints, threats: Sequence[Actor]) -> list[Sighting | None]:
        table = self._store.pair_table
        found: list[Sighting | None] = [None] * len(rows)
        known = table.column("is_known")[rows].nonzero()[0]
        rows = rows[known]
        values = table.matrix("sighting")[rows]
        vectors = iter(values[:, 1:13].reshape(-1, 3))
        flags = table.column("is_in_sight")[rows].tolist(), table.column("threat")[rows].tolist()
        for index, time, error, is_in_sight, body in zip(
            known.tolist(), values[:, 0].tolist(), values[:, -1].tolist(), *flags, strict=True
        ):
            threat = threats[index] if is_in_sight else self.threat_copies[body]
            pose = next(vectors), next(vectors), next(vectors), next(vectors)
            found[index] = Sighting(time, *pose, error, is_in_sight, threat)
        return found
