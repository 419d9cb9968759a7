"""The tables that hold the state of all of a world's watchers."""

from __future__ import annotations

import math
import operator
from collections.abc import Container, Iterator
from typing import Any, NamedTuple, cast

import numpy as np

from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.bodies import Bodies
from outwit.plugins.agents.perception import pairs
from outwit.plugins.agents.perception.lists import ActorList, ActorLists
from outwit.plugins.agents.perception.records import (
    NO_VERTICAL_LIMIT,
    PairRecord,
    Tables,
    WatcherRecord,
)
from outwit.plugins.agents.perception.senses import CURVES, Senses
from outwit.plugins.agents.scene import Mask
from outwit.plugins.agents.tables import NO_ROW, Table
from outwit.plugins.space.geometry.points import Ints

_CURVES_OF = operator.attrgetter(*CURVES)
# A watcher's first block has room for at most this many pairs.
_FIRST_CAPACITY = 32

WITHOUT_SENSES = {
    "vertical_fov": NO_VERTICAL_LIMIT,
    "fade_time": math.inf,
    "memory": math.inf,
    **dict.fromkeys(("share_delay", "notice_time", "crouching", "half_hidden"), 0.0),
    **dict.fromkeys(("close_range", "concealment", "hearing", "hearing_error"), 0.0),
}
"""The fields of `Senses` that kernels read, and their values for an agent without senses."""


class Viewer(NamedTuple):
    """How an agent sees."""

    senses: Senses | None
    mask: Mask


class WatcherStore:
    """The watchers, their lists, and a pair for each threat that a watcher has seen or heard of.

    Attributes:
        watchers: The watchers by row, oldest first.
        revision: Goes up when any watcher's threats, senses, mask or squad change.
    """

    def __init__(self, bodies: Bodies, removed: Container[Actor]) -> None:
        self.bodies = bodies
        self.pair_table = Table(PairRecord)
        blank = self.pair_table.allocate()
        self.pair_table.column("sighting")["time"][blank] = -math.inf
        self.lists = ActorLists(bodies, removed, self._list_changed)
        lists = dict.fromkeys(("threats", "allies"), self.lists.blank.row)
        self.watcher_table = Table(WatcherRecord, target=NO_ROW, **lists, **WITHOUT_SENSES)
        self.watchers: dict[int, Any] = {}
        self._rows: Ints | None = None
        self._viewers: list[Any] = []
        self._viewers_copy: tuple[Any, ...] | None = None
        self.revision = self.last_id = 0
        # One viewer for each set of curves and mask. Watchers of one kind look in one batch.
        self._kinds: list[Viewer] = [Viewer(None, None)]
        self._kind_keys: list[object] = [(None, None)]

    @property
    def rows(self) -> Ints:
        """The watchers' rows, oldest first."""
        if self._rows is None:
            self._rows = np.fromiter(self.watchers, np.int32, len(self.watchers))
        return self._rows

    @property
    def tables(self) -> Tables:
        """The records, as the kernels take them."""
        return (
            self.watcher_table.records,
            self.pair_table.records,
            self.bodies.table.records,
            self.lists.list_table.records,
            self.lists.member_table.records,
        )

    def new_id(self) -> int:
        """Return an id that no watcher or squad has had."""
        self.last_id += 1
        return self.last_id

    def add(self, watcher: Any) -> int:
        """Give a watcher its row. It starts with no senses, no mask and blank lists."""
        row = self.watcher_table.allocate()
        self.watchers[row], self._rows = watcher, None
        self._note_viewer(row, self._kinds[0])
        return row

    def remove(self, row: int) -> None:
        """Free a watcher's rows."""
        del self.watchers[row]
        self._rows = None
        self._free_pairs(row)
        self.watcher_table.free(row)
        self.invalidate()

    @property
    def viewers(self) -> tuple[Any, ...]:
        """How each watcher sees, by row. A log may keep this, since a change makes a new one."""
        if self._viewers_copy is None:
            self._viewers_copy = tuple(self._viewers)
        return self._viewers_copy

    def set_viewer(self, row: int, viewer: Viewer) -> None:
        """Note how a watcher sees."""
        if (
            key := (viewer.senses and _CURVES_OF(viewer.senses), viewer.mask)
        ) not in self._kind_keys:
            self._kind_keys.append(key)
            self._kinds.append(viewer)
        self.watcher_table.write(row, kind=self._kind_keys.index(key))
        self._note_viewer(row, viewer)

    def batches(self, rows: Ints) -> Iterator[tuple[Viewer, Any]]:
        """Group watchers by curves and mask. Yield a viewer of each kind, and its index."""
        kinds = self.watcher_table.column("kind")[rows]
        distinct = set(kinds.tolist())
        for kind in sorted(distinct):
            yield self._kinds[kind], slice(None) if len(distinct) == 1 else kinds == kind

    def threat_counts(self, rows: Ints) -> Ints:
        """Return how many threats each of these watchers has."""
        lists = self.watcher_table.column("threats")[rows]
        return cast("Ints", self.lists.list_table.column("count")[lists])

    def read_lists(self) -> None:
        """Read the edits to every list of threats and allies."""

        def age(actors: ActorList) -> tuple[int, bool]:
            rows = np.fromiter(actors.users, np.intp, len(actors.users))
            oldest = self.watchers[rows[self.watcher_table.column("id")[rows].argmin()]]
            return oldest.id, actors is not oldest.threats

        # New members take rows in this order, which a loaded world must repeat.
        edited = self.lists.edited()
        for actors in sorted(edited, key=age) if len(edited) > 1 else edited:
            self.lists.read(actors)

    def find_pairs(self, rows: Ints, threats: Ints) -> Ints:
        """Return the pair row of each watcher row and body row, or `BLANK`."""
        found = np.empty(len(rows), np.int32)
        pairs.find_pairs(self.tables, rows, threats, found)
        return found

    def add_pairs(self, rows: Ints, threats: Ints) -> Ints:
        """Do as `find_pairs`, but make the missing pairs. Other pairs may move."""
        done = 0
        while (done := pairs.add_pairs(self.tables, rows, threats, done)) < len(rows):
            self.grow(rows.item(done))
        return self.find_pairs(rows, threats)

    def pairs_of(self, rows: Ints) -> tuple[Ints, Ints]:
        """Return, for all the pairs of these watchers, the index in `rows` and the pair's row."""
        firsts = self.watcher_table.column("first_pair")[rows]
        counts = self.watcher_table.column("end_pair")[rows] - firsts
        owners = np.repeat(np.arange(len(rows), dtype=np.int32), counts)
        return owners, np.arange(len(owners)) + (firsts - counts.cumsum() + counts)[owners]

    def grow(self, row: int) -> None:
        """Move a watcher's pairs to a larger block."""
        record, table = self.watcher_table.records[row], self.pair_table
        old = table.records[record["first_pair"] : record["end_pair"]].copy()
        threats = len(self.watchers[row].threats.actors)
        capacity = max(2 * len(old), min(threats, _FIRST_CAPACITY), 1)
        self._free_pairs(row)
        first = table.allocate(capacity)
        table.records[first : first + len(old)] = old
        self.watcher_table.write(
            row, first_pair=first, end_pair=first + len(old), capacity=capacity
        )

    def invalidate(self) -> None:
        """Mark everything that was cached about the watchers as out of date."""
        self.revision += 1
        self.bodies.scene.revision += 1

    def _note_viewer(self, row: int, viewer: Viewer) -> None:
        self._viewers[row : row + 1], self._viewers_copy = [viewer], None
        self.invalidate()

    def _free_pairs(self, row: int) -> None:
        column = self.watcher_table.column
        if capacity := column("capacity").item(row):
            self.pair_table.free(column("first_pair").item(row), capacity)

    def _list_changed(self, actors: ActorList, lost: Ints) -> None:
        if len(lost) and actors.users:
            rows = np.fromiter(actors.users, np.int32, len(actors.users))
            pairs.drop_threats(self.tables, rows, actors.row, lost)
        self.invalidate()
