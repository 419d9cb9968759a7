"""How a save holds each agent's threats, allies and senses, and what it believes of its threats."""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import Any

import attrs
import numpy as np
from numpy.lib import recfunctions

from outwit import InputError
from outwit.plugins.agents.actor import Actor, traits_of
from outwit.plugins.agents.perception.senses import Senses
from outwit.plugins.agents.perception.watcher import Watcher, WatcherStore
from outwit.plugins.agents.sections import LARGEST, checked_array, saveable_collection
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


@attrs.frozen
class SavedWatcher(Record):
    """An agent's part in perception.

    Attributes:
        listener: Seeds the errors in its hearing.
        squad: A number that it shares with its squad mates alone.
        watched: The threats that it has beliefs of, if the game has edited `threats` since.
    """

    listener: int = attrs.field(validator=attrs.validators.in_(range(2**31)))
    squad: int = attrs.field(validator=attrs.validators.in_(range(2**31)))
    threats: Any = None
    allies: Any = None
    watched: Any = None
    senses: Senses | None = None

    @classmethod
    def of(cls, watcher: Watcher) -> SavedWatcher:
        """The record of a watcher."""
        threats, allies = watcher.threats, saveable_collection(watcher.allies.source)
        watched = None if threats.source == threats.actors else threats.actors
        lists = saveable_collection(threats.source), allies, watched
        return cls(watcher.id, watcher.squad_id, *lists, watcher.senses)

    def restore(self, watcher: Watcher) -> None:
        """Give a new watcher this state."""
        watcher.id, watcher.squad_id = self.listener, self.squad
        if self.senses is not None:
            watcher.set_senses(self.senses)
        if self.watched or self.threats:
            watcher.set_threats(self.threats if self.watched is None else self.watched)
        watcher.threats.source, watcher.allies.source = self.threats, self.allies
        if self.threats != [] or self.allies != []:
            all_of(Actor, self.threats, "threats")
            watcher.set_allies(self.allies)


@attrs.frozen
class SavedBeliefs(Record):
    """Arrays with a row for each threat of each agent, in order.

    A row of `sightings` or `reports` has the time; the (x, y, z) of the position, the forward, the
    velocity and the head; the eye height; and the error. A threat that was never seen has the
    earliest time that a save allows.

    Attributes:
        rate: The awareness that the agent gains each second.
        is_unreported, is_reporting: Whether the squad has yet to be told of the sighting; and
            whether the report is on its way.
        threats_as_seen: For a threat that is out of sight, a copy of it from when it was lost.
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

    @classmethod
    def of(cls, store: WatcherStore) -> SavedBeliefs:
        """The beliefs of all of a world's watchers."""
        rows, pairs = _rows_of(store.watchers), store.pair_table
        arrays = {key: pairs.column(name)[rows] for key, name in _NUMBERS.items()}
        for key, name in _SIGHTINGS.items():
            flat = recfunctions.structured_to_unstructured(pairs.column(name)[rows])
            arrays[key] = np.maximum(flat, -LARGEST)
        is_lost = (arrays["is_known"] & ~arrays["is_in_sight"]).tolist()
        copies = [
            store.threat_copies[r] if lost else None for r, lost in zip(rows, is_lost, strict=True)
        ]
        return cls(**arrays, threats_as_seen=copies)

    def restore(self, store: WatcherStore) -> None:
        """Give the watchers, who have their threats, these beliefs."""
        rows, pairs = _rows_of(store.watchers), store.pair_table
        for key, name in _NUMBERS.items():
            pairs.column(name)[rows] = checked_array(getattr(self, key), key, [len(rows)], 0)
        for key, name in _SIGHTINGS.items():
            flat = checked_array(getattr(self, key), key, [len(rows), _SIGHTING_WIDTH])
            flat[flat[:, 0] == -LARGEST, 0] = -math.inf
            column = pairs.column(name)
            column[rows] = recfunctions.unstructured_to_structured(flat, column.dtype)
        if len(self.threats_as_seen) != len(rows):
            raise InputError(f"threats_as_seen: expected {len(rows)} values")
        for row, copy in zip(rows, self.threats_as_seen, strict=True):
            if pairs.column("is_known")[row]:
                threat = store.bodies.at(pairs.column("threat").item(row)).actor
                store.threat_copies[row] = traits_of(copy or threat)


def _rows_of(watchers: Collection[Watcher]) -> list[int]:
    return [row for watcher in watchers for row in watcher.pairs]
