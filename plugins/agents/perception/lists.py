"""Lists of threats and allies. Agents that are given the same list share one reading of it."""

from __future__ import annotations

import functools
from collections.abc import Callable, Container, Iterable, MutableSequence, Sequence
from typing import Any

import numpy as np

from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.bodies import Bodies, Body
from outwit.plugins.agents.perception.records import ListRecord, MemberRecord
from outwit.plugins.agents.tables import Table
from outwit.plugins.space.geometry.points import Ints
from outwit.plugins.space.level.level import all_of

_NO_ROWS = np.empty(0, np.int32)


class ActorList:
    """A list of actors that the game, or a team, may keep and edit in place.

    Attributes:
        source: The list itself.
        copy: A copy of `source` from when it was last read.
        members: The body of each actor in `copy` that has not been removed from the world.
        actors, bodies, body_rows: The same, in order.
        users: The rows of the watchers that have the list, each with how often.
        row: The list's row in the table of lists.
    """

    # Most lists stay empty, and share these. A change replaces them.
    copy: Sequence[Actor] = []
    members: dict[Actor, Body] = {}  # noqa: RUF012
    actors: list[Actor] = []  # noqa: RUF012
    bodies: list[Body] = []  # noqa: RUF012
    body_rows: Ints = _NO_ROWS

    def __init__(self, source: Sequence[Actor], name: str, row: int) -> None:
        self.source, self.name, self.row = source, name, row
        self.users: dict[int, int] = {}

    @functools.cached_property
    def ranks(self) -> dict[int, int]:
        """Each member's place in the list, by its body row."""
        return {row: rank for rank, row in enumerate(self.body_rows.tolist())}


class ActorLists:
    """All of a world's lists, and the tables in which kernels read them.

    Args:
        removed: The actors that no list counts.
        on_changed: Called with a list whose members have changed, and the rows of the bodies that
            it has lost, before those are released.

    Attributes:
        blank: The empty list of every watcher that has none of its own. Nobody may edit it.
    """

    def __init__(
        self,
        bodies: Bodies,
        removed: Container[Actor],
        on_changed: Callable[[ActorList, Ints], None],
    ) -> None:
        self.list_table, self.member_table = Table(ListRecord), Table(MemberRecord)
        self.blank = ActorList([], "", self.list_table.allocate())
        self._bodies, self._removed, self._on_changed = bodies, removed, on_changed
        # Every list with its source and its copy, so that one comparison finds any edit.
        self._lists: list[ActorList] = []
        self._sources: list[Sequence[Actor]] = []
        self._copies: list[Sequence[Actor]] = []
        self._places: dict[ActorList, int] = {}
        self._by_source_id: dict[int, ActorList] = {}
        # The lists whose copies have each actor.
        self._listing: dict[Actor, dict[ActorList, None]] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_by_source_id": {}}

    def acquire(
        self, source: Iterable[Actor], name: str, user: int, as_read: Sequence[Actor] | None = None
    ) -> ActorList:
        """The reading of a list, until `release`. A save gives what was last read of it."""
        source = source.source if isinstance(source, RemainingActors) else source
        if len(self._by_source_id) != len(self._lists):
            self._by_source_id = {id(each.source): each for each in self._lists}
        if (actors := self._by_source_id.get(id(source))) is None:
            listed = all_of(Actor, source if as_read is None else as_read, name)
            source = source if isinstance(source, Sequence) else list(listed)
            actors = ActorList(source, name, self.list_table.allocate())
            self._by_source_id[id(source)], self._places[actors] = actors, len(self._lists)
            self._lists.append(actors)
            self._sources.append(source)
            self._copies.append(actors.copy)
            if listed or isinstance(source, tuple):
                self._set_copy(actors, listed)
        actors.users[user] = actors.users.get(user, 0) + 1
        return actors

    def release(self, actors: ActorList, user: int) -> None:
        """Undo one `acquire`."""
        if actors is self.blank:
            return
        actors.users[user] -= 1
        if not actors.users[user]:
            del actors.users[user]
        if not actors.users:
            if actors.copy:
                self._set_copy(actors, ())
            self.list_table.free(actors.row)
            self._by_source_id.pop(id(actors.source), None)
            place = self._places[self._lists[-1]] = self._places[actors]
            del self._places[actors]
            columns: tuple[list[Any], ...] = self._lists, self._sources, self._copies
            for column in columns:
                column[place] = column[-1]
                column.pop()

    def edited(self) -> list[ActorList]:
        """The lists that have been edited since they were read."""
        if self._sources == self._copies:
            return []
        return [each for each in self._lists if each.source != each.copy]

    def read(self, actors: ActorList) -> None:
        """Take in the edits to one list."""
        if actors.source != actors.copy:
            self._set_copy(actors, all_of(Actor, actors.source, actors.name))

    def recount(self, actor: Actor) -> None:
        """Update the lists that have an actor which has been removed, or added again."""
        for actors in self._listing.get(actor, ()):
            if actor in actors.members and actor in self._removed:
                self._drop(actors, actor)
            elif actor not in actors.members and actor not in self._removed:
                self._update(actors)

    def as_given(self, actors: ActorList) -> Sequence[Actor]:
        """The game's own list; or, while that has removed actors, a view of it without them."""
        if len(actors.members) == len(actors.copy) and actors.source == actors.copy:
            return actors.source
        is_whole = not any(each in self._removed for each in actors.source)
        return actors.source if is_whole else RemainingActors(actors.source, self._removed)

    def _set_copy(self, actors: ActorList, listed: tuple[Actor, ...]) -> None:
        old, new = set(actors.copy), set(listed)
        for actor in new - old:
            self._listing.setdefault(actor, {})[actors] = None
        for actor in old - new:
            del self._listing[actor][actors]
            if not self._listing[actor]:
                del self._listing[actor]
        # The copy has the source's type, so that the two compare equal.
        actors.copy = listed if isinstance(actors.source, tuple) else list(listed)
        self._copies[self._places[actors]] = actors.copy
        kept = [each for each in listed if each in actors.members or each not in self._removed]
        if kept != actors.actors:
            self._update(actors)

    def _update(self, actors: ActorList) -> None:
        """Make the members those of the copy."""
        old, hold = actors.members, self._bodies.hold
        present = (each for each in dict.fromkeys(actors.copy) if each not in self._removed)
        actors.members = {each: old.pop(each) if each in old else hold(each) for each in present}
        actors.body_rows = np.array([body.row for body in actors.members.values()], np.int32)
        self._publish(actors, list(old.values()))

    def _drop(self, actors: ActorList, actor: Actor) -> None:
        body = actors.members.pop(actor)
        actors.body_rows = actors.body_rows[actors.body_rows != body.row]
        self._publish(actors, [body])

    def _publish(self, actors: ActorList, lost: list[Body]) -> None:
        actors.actors, actors.bodies = list(actors.members), list(actors.members.values())
        vars(actors).pop("ranks", None)
        self._write(actors)
        self._on_changed(actors, np.array([body.row for body in lost], np.int32))
        for body in lost:
            self._bodies.release(body)

    def _write(self, actors: ActorList) -> None:
        record, count = self.list_table.records[actors.row], len(actors.bodies)
        if record["count"]:
            self.member_table.free(int(record["first"]), int(record["count"]))
        first = self.member_table.allocate(count) if count else 0
        self.list_table.write(actors.row, first=first, count=count, indexed_in=-1)
        self.member_table.column("body")[first : first + count] = actors.body_rows


class RemainingActors(MutableSequence[Actor]):
    """A game's list without the actors that have been removed. Edits go to the list itself."""

    def __init__(self, source: Any, removed: Container[Actor]) -> None:
        self.source, self._removed = source, removed

    def __len__(self) -> int:
        return len(self._indices())

    def __getitem__(self, index: Any) -> Any:
        return list(self)[index]

    def __iter__(self) -> Any:
        return iter([each for each in self.source if each not in self._removed])

    def __setitem__(self, index: Any, value: Any) -> None:
        remaining = list(self)
        remaining[index] = value
        self.source[:] = remaining

    def __delitem__(self, index: Any) -> None:
        for place in sorted(np.atleast_1d(self._indices()[index]).tolist(), reverse=True):
            del self.source[place]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        return repr(list(self))

    def insert(self, index: int, value: Actor) -> None:
        self.source.insert([*self._indices()[index:], len(self.source)][0], value)

    def remove(self, value: Actor) -> None:
        self.source.remove(value)

    def _indices(self) -> list[int]:
        return [index for index, each in enumerate(self.source) if each not in self._removed]
