"""The snapshots of many choosers, which a pipeline reads a column at a time."""

from __future__ import annotations

import contextlib
import itertools
import operator
from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from outwit import Crowd, derive_seed, member_of
from outwit.plugins.utility.candidates import Candidate, checked, rows_like
from outwit.plugins.utility.context import UtilityContext, items_of, targets_in, usual_target

Rows = NDArray[np.intp]
Table = NDArray[np.object_]

# The columns of a table. A candidate itself is only there if a provider has made one.
_OPTION, _TARGET, _CANDIDATE = range(3)


@attrs.frozen(kw_only=True, eq=False)
class UtilityCrowd(Crowd):
    """The `UtilityContext` of each of many choosers, as a list for each attribute.

    Attributes:
        settings: The settings of their pipeline.
        places: Each chooser's place among those given to `choose_all`.
        seeds, turns: Each chooser's own seed, and how many choices it has made.
    """

    candidate_facts = ("option", "target")

    settings: Any
    places: Sequence[int]
    seeds: Sequence[int]
    turns: Sequence[int]
    time: Sequence[float]
    inputs: Sequence[Any]
    current: Sequence[Candidate | None]
    current_since: Sequence[float]
    chosen_at: Sequence[Mapping[str, float]]

    def __len__(self) -> int:
        return len(self.inputs)

    def context(self, member: int) -> UtilityContext:
        return UtilityContext(
            seed=self.seed(member),
            time=self.time[member],
            settings=self.settings,
            inputs=self.inputs[member],
            current=self.current[member],
            current_since=self.current_since[member],
            chosen_at=self.chosen_at[member],
        )

    def seed(self, member: int) -> int:
        return derive_seed(self.seeds[member], self.turns[member])

    def label(self, member: int) -> str:
        return f"choosers[{self.places[member]}]"

    def fact(self, name: str, members: list[int]) -> list[Any]:
        with contextlib.suppress(KeyError):
            return self._input(name, members)
        return [self.context(member).fact(name) for member in members]

    def candidate_fact(self, name: str, table: Table, owners: Rows) -> list[Any]:
        values: list[Any] = table[:, _OPTION if name == "option" else _TARGET].tolist()
        if name == "target":
            for row in [row for row, target in enumerate(values) if target is None]:
                values[row] = usual_target(self.inputs[owners[row]])
        return values

    def offer(self, option: str, targets: str | None, members: list[int]) -> tuple[Table, Rows]:
        """An option's table for these members, and the member of each row.

        `targets` names the input whose items are the option's targets, if it has any.
        """
        owners = np.array(members, np.intp)
        if targets is None:
            return _table(option, len(members)), owners
        if "." in targets:
            lists = [targets_in(self.inputs[member], targets) for member in members]
        else:
            values = self._input(targets, members)
            lists = [each if type(each) is list else items_of(targets, each) for each in values]
        items = [item for each in lists for item in each if item is not None]
        counts = list(map(len, lists))
        if len(items) < sum(counts):
            counts = [sum(item is not None for item in each) for each in lists]
        table = _table(option, len(items))
        table[:, _TARGET] = _objects(items)
        return table, owners.repeat(np.array(counts, np.intp))

    def table_of(self, candidates: Sequence[Any]) -> Table:
        items = checked(list(candidates))
        columns = [option for option, _ in items], [target for _, target in items], items
        return np.stack([_objects(each) for each in columns], axis=1)

    def candidates_of(self, table: Table) -> list[Candidate]:
        new, columns = tuple.__new__, zip(*table.T.tolist(), strict=True)
        return [made or new(Candidate, (option, target)) for option, target, made in columns]

    def score_bonus(self, settings: Any, table: Table, owners: Rows) -> NDArray[np.float64]:
        """Inertia, for each member's last choice."""
        last = [each or (None, None) for each in self.current]
        options, targets = (_objects(each) for each in zip(*last, strict=True))
        rows = np.flatnonzero(table[:, _OPTION] == options[owners])
        pairs = table[rows, _TARGET].tolist(), targets[owners[rows]].tolist()
        same = rows[np.fromiter(map(operator.is_, *pairs), np.bool_, len(rows))]
        bonus = np.zeros(len(table))
        bonus[same] = settings.inertia
        # Only a member whose last target is not among them has its rows looked through.
        is_lost = np.ones(len(self), np.bool_)
        is_lost[owners[same]] = False
        rows = rows[is_lost[owners[rows]]]
        rows = rows[owners[rows].argsort(kind="stable")].tolist()
        column, alike = table[:, _TARGET], []
        for member, own in itertools.groupby(rows, owners.item):
            alike += rows_like(targets[member], list(own), column)
        bonus[alike] = settings.inertia
        return bonus

    def _input(self, name: str, members: list[int]) -> list[Any]:
        holders = map(self.inputs.__getitem__, members)
        return [each[name] if type(each) is dict else member_of(each, name) for each in holders]


def _table(option: str, count: int) -> Table:
    table = np.empty((count, 3), object)
    table[:, _OPTION] = _objects([option])
    return table


def _objects(items: Sequence[Any]) -> Table:
    """The items as they are, where `np.array` would unpack those that are sequences."""
    return np.fromiter(items, object, len(items))
