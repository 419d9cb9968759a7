"""An agent's lists of threats and allies, and its latest sighting of each threat."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import attrs
import numpy as np

from outwit.plugins.agents.actor import Actor, snapshot
from outwit.plugins.agents.bodies import Bodies, Body
from outwit.plugins.agents.perception.records import (
    NO_VERTICAL_LIMIT,
    PairRecord,
    Tables,
    WatcherRecord,
)
from outwit.plugins.agents.perception.senses import Senses
from outwit.plugins.agents.scene import Mask
from outwit.plugins.agents.tables import Table
from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.level.level import all_of

# The fields of `Senses` that kernels read, and their values for an agent without senses.
_WITHOUT_SENSES = {
    "vertical_fov": NO_VERTICAL_LIMIT,
    "fade_time": math.inf,
    "memory": math.inf,
    "share_delay": 0.0,
}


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


class Batch(NamedTuple):
    """Watchers whose rays are cast together. `indices` are their places in the list given."""

    mask: Mask
    watchers: list[Watcher]
    indices: list[int]
    rows: Ints
    pair_count: int


def batches_of(watchers: Sequence[Watcher]) -> list[Batch]:
    """Group the watchers that have threats by occluder mask and by whether they have senses."""
    groups: dict[tuple[Mask, bool], list[int]] = {}
    for index, watcher in enumerate(watchers):
        if watcher.threats.bodies:
            groups.setdefault((watcher.mask, watcher.senses is None), []).append(index)
    batches = []
    for (mask, _), indices in groups.items():
        members = [watchers[index] for index in indices]
        rows = np.array([watcher.row for watcher in members], np.int32)
        pair_count = sum(len(watcher.threats.bodies) for watcher in members)
        batches.append(Batch(mask, members, indices, rows, pair_count))
    return batches


class WatcherStore:
    """The tables that hold the state of all of a world's watchers.

    Attributes:
        watchers: All the watchers, oldest first.
        threat_copies: By pair row, a copy of the threat from when the agent lost sight of it. The
            pair's sighting has the pose, and the copy has the other fields, such as `data`.
        revision: Goes up when any watcher's threats, allies, senses, mask or squad change.
    """

    def __init__(self, bodies: Bodies) -> None:
        self.bodies = bodies
        self.watcher_table, self.pair_table = Table(WatcherRecord), Table(PairRecord)
        self.threat_copies: dict[int, Actor] = {}
        self.revision = 0
        self.watchers: dict[Watcher, None] = {}
        self.last_id = 0
        # Every list of threats and allies and its copy, so that one comparison finds any edit.
        self._sources: list[Sequence[Actor]] = []
        self._copies: list[Sequence[Actor]] = []
        self._batches: list[Batch] = []
        self._lists_revision = self._batches_revision = -1

    @property
    def tables(self) -> Tables:
        """The watcher, pair and body records, as the kernels take them."""
        return self.watcher_table.records, self.pair_table.records, self.bodies.table.records

    def new_id(self) -> int:
        """Return an id that no watcher or squad has had."""
        self.last_id += 1
        return self.last_id

    def read_lists(self) -> None:
        """Read the game's edits to every list of threats and allies."""
        if self._lists_revision == self.revision and self._sources == self._copies:
            return
        for watcher in self.watchers:
            watcher.refresh_lists()
        lists = [each for watcher in self.watchers for each in (watcher.threats, watcher.allies)]
        self._sources = [each.source for each in lists]
        self._copies = [each.actors for each in lists]
        self._lists_revision = self.revision

    def batches(self) -> list[Batch]:
        """Return the batches of all the watchers that have threats."""
        if self._batches_revision != self.revision:
            self._batches, self._batches_revision = batches_of(list(self.watchers)), self.revision
        return self._batches

    def invalidate(self) -> None:
        """Mark everything that was cached about the watchers as out of date."""
        self.revision += 1
        self.bodies.scene.revision += 1


class ActorList:
    """A list of actors that the game may keep and edit in place.

    Attributes:
        source: The game's own list.
        actors: A copy of `source` from when it was last read.
        bodies: The body of each of `actors`.
    """

    def __init__(self, bodies: Bodies, name: str) -> None:
        self.source: Sequence[Actor] = []
        self.actors: Sequence[Actor] = []
        self.bodies: list[Body] = []
        self._all_bodies, self._name = bodies, name

    def assign(self, actors: Iterable[Actor]) -> bool:
        """Make `actors` the source. Return whether the members or their order changed."""
        listed = all_of(Actor, actors, self._name)
        self.source = actors if isinstance(actors, Sequence) else list(listed)
        is_changed = listed != tuple(self.actors)
        # The copy has the source's type, so that one comparison detects any edit by the game.
        self.actors = listed if isinstance(self.source, tuple) else list(listed)
        if is_changed:
            old, self.bodies = self.bodies, [self._all_bodies.hold(actor) for actor in listed]
            for body in old:
                self._all_bodies.release(body)
        return is_changed


class Watcher:
    """One agent's part of perception. It has one pair row for each threat, in the threats' order.

    Attributes:
        id: Seeds the errors in the agent's hearing.
        squad_id: Watchers with the same value report their sightings to each other.
    """

    def __init__(self, store: WatcherStore, body: Body, agent: Any) -> None:
        self.agent = agent
        self.senses: Senses | None = None
        self.id = self.squad_id = store.new_id()
        self.row = store.watcher_table.allocate()
        self.threats = ActorList(store.bodies, "threats")
        self.allies = ActorList(store.bodies, "allies")
        self.mask: Mask = None
        self._store = store
        self._first_pair = store.pair_table.allocate(0)
        self.set_body(body)
        self.set_senses(None)

    @property
    def pairs(self) -> range:
        """The watcher's rows in the pair table."""
        return range(self._first_pair, self._first_pair + len(self.threats.bodies))

    @property
    def now(self) -> float:
        """The world's time."""
        return self._store.bodies.scene.time

    def set_body(self, body: Body) -> None:
        """See and hear from this body from now on."""
        self.body = body
        self._store.watcher_table.write(self.row, body=body.row)
        self._store.invalidate()

    def set_mask(self, mask: Mask) -> None:
        """Let only these layers block the agent's view."""
        if mask != self.mask:
            self.mask = mask
            self._store.invalidate()

    def set_senses(self, senses: Senses | None) -> None:
        """Set the senses. An agent that gains or loses its senses forgets all its sightings."""
        if (senses is None) != (self.senses is None):
            self.forget()
        self.senses = senses
        values = {name: getattr(senses, name, value) for name, value in _WITHOUT_SENSES.items()}
        self._store.watcher_table.write(self.row, has_senses=senses is not None, **values)
        self._store.invalidate()

    def join(self, mate: Watcher | None) -> None:
        """Share sightings with the squad of `mate`, or with nobody if `mate` is None."""
        self.squad_id = self._store.new_id() if mate is None else mate.squad_id
        self._store.invalidate()

    def set_threats(self, actors: Iterable[Actor]) -> None:
        """Set the threats. The sightings of threats that stay in the list are kept."""
        old, source = self.threats.bodies, self.threats.source
        if self.threats.assign(actors):
            self._reallocate_pairs(old)
        elif self.threats.source is not source:
            self._store.revision += 1

    def set_allies(self, actors: Iterable[Actor]) -> None:
        """Set the allies, whose bodies the world then tracks."""
        self.allies.assign(actors)
        self._store.revision += 1

    def refresh(self) -> None:
        """Read the game's edits to the threat list, the agent's actor and the threats' actors."""
        if self.threats.source != self.threats.actors:
            self.set_threats(self.threats.source)
        self.body.refresh()
        for body in self.threats.bodies:
            body.refresh()

    def refresh_lists(self) -> None:
        """Read the game's edits to the lists of threats and allies."""
        if self.threats.source != self.threats.actors:
            self.set_threats(self.threats.source)
        if self.allies.source != self.allies.actors:
            self.set_allies(self.allies.source)

    def pair_of(self, actor: Actor) -> int | None:
        """Return the pair row of a threat, or None if the actor is not a threat."""
        if self.threats.source != self.threats.actors:
            self.set_threats(self.threats.source)
        threats = self.threats.actors
        return self._first_pair + threats.index(actor) if actor in threats else None

    def threat_at(self, pair: int) -> Actor:
        """Return the threat of one of the watcher's pair rows."""
        return self.threats.actors[pair - self._first_pair]

    def pair_value(self, actor: Actor, name: str) -> float:
        """Return one field of a threat's pair, or 0 if the actor is not a threat."""
        pair = self.pair_of(actor)
        return 0.0 if pair is None else float(self._store.pair_table.column(name)[pair])

    def pair_values(self, name: str) -> list[Any]:
        """Return one field of each threat's pair, in the threats' order."""
        if self.threats.source != self.threats.actors:
            self.set_threats(self.threats.source)
        first, count = self._first_pair, len(self.threats.bodies)
        return self._store.pair_table.column(name)[first : first + count].tolist() if count else []

    def sighting_times(self) -> list[float]:
        """Return the time of each threat's latest sighting, or minus infinity."""
        sightings, known = self.pair_values("sighting"), self.pair_values("is_known")
        return [
            s[0] if is_known else -math.inf for s, is_known in zip(sightings, known, strict=True)
        ]

    def sighting_of(self, actor: Actor) -> Sighting | None:
        """Return the latest sighting of an actor, or None if it is not a known threat."""
        pair = self.pair_of(actor)
        return None if pair is None else self._sighting(pair, actor)

    def sightings(self, threats: Sequence[Actor]) -> tuple[Sighting | None, ...]:
        """Return the latest sighting of each threat. `threats` may be copies of the threats."""
        return tuple(
            self._sighting(pair, each) for pair, each in enumerate(threats, self._first_pair)
        )

    def beliefs(self) -> list[Sighting]:
        """Return the latest sighting of each threat that the agent knows about."""
        return [each for each in self.sightings(self.threats.actors) if each is not None]

    def forget(self) -> None:
        """Forget every threat. Squad reports of earlier sightings will be ignored."""
        pairs, rows = self._store.pair_table, slice(self.pairs.start, self.pairs.stop)
        for name in ("is_known", "is_in_sight", "awareness", "detection_rate", "needs_report"):
            pairs.column(name)[rows] = 0
        times = pairs.column("sighting")["time"]
        times[rows] = np.where(times[rows] > -math.inf, self.now, -math.inf)
        for pair in self.pairs:
            self._store.threat_copies.pop(pair, None)
        self._store.bodies.scene.revision += 1

    def close(self) -> None:
        """Free the watcher's rows and release the bodies of its threats and allies."""
        self.senses = None
        self.set_threats(())
        self.set_allies(())
        self._store.pair_table.free(self._first_pair, 0)
        self._store.watcher_table.free(self.row)
        self._store.invalidate()

    def _sighting(self, pair: int, threat: Actor) -> Sighting | None:
        store = self._store
        if not store.pair_table.column("is_known").item(pair):
            return None
        time, *pose, _, error = store.pair_table.column("sighting").item(pair)
        position, forward, velocity, head = np.array(pose).reshape(4, 3)
        is_in_sight = store.pair_table.column("is_in_sight").item(pair)
        threat = threat if is_in_sight else store.threat_copies[pair]
        return Sighting(time, position, forward, velocity, head, error, is_in_sight, threat)

    def _reallocate_pairs(self, old: list[Body]) -> None:
        store, new = self._store, self.threats.bodies
        old_pairs = {body: self._first_pair + index for index, body in enumerate(old)}
        first = store.pair_table.allocate(len(new))
        for pair, body in enumerate(new, first):
            if (old_pair := old_pairs.get(body)) is not None:
                store.pair_table.records[pair] = store.pair_table.records[old_pair]
                if old_pair in store.threat_copies:
                    store.threat_copies[pair] = store.threat_copies[old_pair]
            else:
                store.pair_table.column("sighting")["time"][pair] = -math.inf
            store.pair_table.write(pair, threat=body.row)
        for pair in range(self._first_pair, self._first_pair + len(old)):
            store.threat_copies.pop(pair, None)
        store.pair_table.free(self._first_pair, len(old))
        self._first_pair = first
        store.watcher_table.write(self.row, first_pair=first, end_pair=first + len(new))
        store.invalidate()
