"""How a save holds each agent's threats, allies and senses, and what it believes of its threats."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from outwit import InputError
from outwit.plugins.agents.actor import Actor, traits_of
from outwit.plugins.agents.perception.lists import ActorList
from outwit.plugins.agents.perception.senses import Senses
from outwit.plugins.agents.perception.store import WatcherStore
from outwit.plugins.agents.perception.watcher import Watcher
from outwit.plugins.agents.sections import (
    LARGEST,
    checked_array,
    checked_indices,
    saveable_collection,
)
from outwit.plugins.space.geometry.points import number
from outwit.plugins.space.level.level import all_of
from outwit.saving import Record

# The keys of `SavedBeliefs`, and the fields of a pair that they hold.
_NUMBERS = {
    "is_known": "is_known",
    "is_in_sight": "is_in_sight",
    "awareness": "awareness",
    "rate": "detection_rate",
    "is_unreported": "needs_report",
    "is_reporting": "is_report_pending",
}
_SIGHTINGS = {"sightings": "sighting", "reports": "report"}
_SIGHTING_WIDTH = 15
_JUST_LOOKED = 0.0


@attrs.frozen
class SavedWatcher(Record):
    """An agent's part in perception.

    Attributes:
        listener: Seeds the errors in its hearing.
        squad: A number that it shares with its squad mates alone.
        watched, allied: The threats and the allies as last read, if they have been edited since.
        unlooked: The seconds since it last looked.
    """

    listener: int = attrs.field(validator=attrs.validators.in_(range(2**31)))
    squad: int = attrs.field(validator=attrs.validators.in_(range(2**31)))
    threats: Any = None
    allies: Any = None
    watched: Any = None
    allied: Any = None
    senses: Senses | None = None
    unlooked: float = attrs.field(default=_JUST_LOOKED, validator=number(0, LARGEST))

    @classmethod
    def of(cls, watcher: Watcher, store: WatcherStore) -> SavedWatcher:
        """The record of a watcher."""
        threats, watched = _source_and_copy(watcher.threats, store)
        allies, allied = _source_and_copy(watcher.allies, store)
        unlooked = store.watcher_table.column("unlooked").item(watcher.row) or _JUST_LOOKED
        lists = threats, allies, watched, allied
        return cls(watcher.id, watcher.squad_id, *lists, watcher.senses, unlooked)

    def restore(self, watcher: Watcher, store: WatcherStore) -> None:
        """Give a new watcher this state."""
        watcher.set_ids(self.listener, self.squad)
        store.watcher_table.write(watcher.row, unlooked=self.unlooked)
        if self.senses is not None:
            watcher.set_senses(self.senses)
        all_of(Actor, self.threats, "threats"), all_of(Actor, self.allies, "allies")
        watcher.set_threats(self.threats, self.watched)
        watcher.set_allies(self.allies, self.allied)


def _source_and_copy(actors: ActorList, store: WatcherStore) -> tuple[Any, Any]:
    if actors is store.lists.blank:
        return [], None
    as_read = None if actors.source == actors.copy else list(actors.copy)
    return saveable_collection(actors.source), as_read


@attrs.frozen
class SavedBeliefs(Record):
    """Arrays with a row for each threat that an agent has seen or heard of.

    A row of `sightings` or `reports` has the time; the (x, y, z) of the position, the forward, the
    velocity and the head; the eye height; and the error. A threat that was never seen has the
    earliest time that a save allows.

    Attributes:
        rate: The awareness that the agent gains each second.
        is_unreported, is_reporting: Whether the squad has yet to be told of the sighting; and
            whether the report is on its way.
        threats_as_seen: For a threat that is out of sight, a copy of it from when it was lost.
        agents, threats: Each row's agent, as an index, and its threat. Without these there is a row
            for every threat of every agent, in order.
    """

    is_known: Any
    is_in_sight: Any
    awareness: Any
    rate: Any
    is_unreported: Any
    is_reporting: Any
    sightings: Any
    reports: Any
    threats_as_seen: list[Actor | None]
    agents: Any = None
    threats: list[Actor] | None = None

    @classmethod
    def of(cls, store: WatcherStore) -> SavedBeliefs:
        """The beliefs of all of a world's watchers."""
        (owners, rows), pairs = store.pairs_of(store.rows), store.pair_table
        arrays = {key: pairs.column(name)[rows] for key, name in _NUMBERS.items()}
        for key, name in _SIGHTINGS.items():
            arrays[key] = np.maximum(pairs.matrix(name)[rows], -LARGEST)
        is_lost = (arrays["is_known"] & ~arrays["is_in_sight"]).tolist()
        watchers, bodies = list(store.watchers.values()), pairs.column("threat")[rows].tolist()
        copies = [
            watchers[owner].threat_copies[body] if lost else None
            for owner, body, lost in zip(owners.tolist(), bodies, is_lost, strict=True)
        ]
        threats = [store.bodies.at(body).actor for body in bodies]
        return cls(**arrays, threats_as_seen=copies, agents=owners, threats=threats)

    def restore(self, store: WatcherStore, saved: Sequence[SavedWatcher]) -> None:
        """Give the watchers, who have their threats, these beliefs."""
        beliefs = self._watchers_and_threats(list(store.watchers.values()), saved)
        if len(self.threats_as_seen) != (count := len(beliefs)):
            raise InputError(f"threats_as_seen: expected {count} values")
        kept = [
            index
            for index, (watcher, threat) in enumerate(beliefs)
            if threat in watcher.threats.members or watcher.is_threat(threat)
        ]
        kept = [index for index in kept if beliefs[index][1] in beliefs[index][0].threats.members]
        owners = [beliefs[index][0] for index in kept]
        bodies = [beliefs[index][0].threats.members[beliefs[index][1]] for index in kept]
        rows = store.add_pairs(
            *(np.array([e.row for e in each], np.int32) for each in (owners, bodies))
        )
        pairs = store.pair_table
        for key, name in _NUMBERS.items():
            pairs.column(name)[rows] = checked_array(getattr(self, key), key, [count], 0)[kept]
        for key, name in _SIGHTINGS.items():
            flat = checked_array(getattr(self, key), key, [count, _SIGHTING_WIDTH])[kept]
            flat[flat[:, 0] == -LARGEST, 0] = -math.inf
            pairs.matrix(name)[rows] = flat
        traits = functools.cache(traits_of)
        for index, watcher, body in zip(kept, owners, bodies, strict=True):
            watcher.threat_copies[body.row] = traits(self.threats_as_seen[index] or body.actor)

    def _watchers_and_threats(
        self, watchers: list[Watcher], saved: Sequence[SavedWatcher]
    ) -> list[tuple[Watcher, Actor]]:
        if self.threats is None:
            lists = (each.threats if each.watched is None else each.watched for each in saved)
            return [(w, threat) for w, own in zip(watchers, lists, strict=True) for threat in own]
        owners = checked_indices(self.agents, "agents", len(self.threats), len(watchers)).tolist()
        return [(watchers[owner], each) for owner, each in zip(owners, self.threats, strict=True)]
