"""The candidates of a whole crowd as one batch, which is scored as any other is."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from outwit.core.errors import OutwitError
from outwit.core.interfaces.components import Provider
from outwit.core.interfaces.context import Context
from outwit.core.interfaces.contracts import checked_scores
from outwit.core.interfaces.crowd import Crowd
from outwit.core.interfaces.facts import PerCandidate, follow_dots, without_nan
from outwit.core.loading.recipe import Entry
from outwit.core.running.runner import MAX_CANDIDATES, Runner
from outwit.core.running.scopes import check_subject, subject_of
from outwit.core.running.scoring import Stage
from outwit.core.running.selection import Rows


class Pool:
    """The `Candidates` of some members of a crowd: all the first provider's, then the next one's.

    Attributes:
        table: The candidates, as the crowd holds them.
        owners: The member that each row belongs to.
        ends: The row at which each provider's part ends.
    """

    def __init__(self, runner: Runner, crowd: Crowd, members: Rows) -> None:
        self.domain, self._runner, self._crowd, self._members = (
            runner.domain,
            runner,
            crowd,
            members,
        )
        self._contexts: dict[int, Context] = {}
        tables, owners = zip(*map(self._provided, runner.providers), strict=True)
        self.table, self.owners = np.concatenate(tables), np.concatenate(owners)
        self.ends = list(itertools.accumulate(map(len, owners)))
        self.count, self.everyone = len(self.owners), np.arange(len(self.owners))
        if np.bincount(self.owners).max(initial=0) > MAX_CANDIDATES:
            raise OutwitError("a member has too many candidates")

    def context(self, member: int) -> Context:
        """A member's context, with the pipeline's settings."""
        if member not in self._contexts:
            self._contexts[member] = self._runner.bind(self._crowd.context(member))
        return self._contexts[member]

    def labels(self, fact: str) -> tuple[Any, ...]:
        return tuple(self._crowd.candidate_fact(fact, self.table, self.owners))

    def passing(self, entry: Entry, rows: Rows) -> Rows:
        is_admitted = np.zeros(len(self._crowd), np.bool_)
        is_admitted[self._admitted(entry)] = True
        return self._passing(entry, self.table, self.owners, rows[is_admitted[self.owners[rows]]])

    def check_subject(self, entry: Entry, rows: Rows) -> None:
        for member in np.unique(self.owners[rows]).tolist():
            check_subject(entry, self.context(member))

    def fact(self, name: str, rows: Rows) -> tuple[Any, bool]:
        if self._is_per_candidate(name):
            return self._candidate_fact(name, self.table.take(rows, 0), self.owners[rows]), True
        # A fact is read once for each member, however many candidates that has.
        owners = self.owners[rows]
        is_asked = np.zeros(len(self._crowd), np.bool_)
        is_asked[owners] = True
        values = self._fact(name, np.flatnonzero(is_asked))
        is_plain = {float, int}.issuperset(map(type, values))
        column = np.fromiter(values, np.float64 if is_plain else object, len(values))
        return column[(is_asked.cumsum() - 1)[owners]], True

    def scores(self, stage: Stage, rows: Rows) -> Any:
        scores = np.empty(len(rows))
        for context, places, candidates in self._by_member(rows):
            result = stage.call(context, self.domain.join(context, [candidates]))
            scores[places] = checked_scores(stage.scorer, result, len(places), stage.bounds)[0]
        return scores

    def bonus(self) -> ArrayLike | None:
        return self._crowd.score_bonus(self._runner.settings, self.table, self.owners)

    def accepts(self, rows: Rows) -> Mapping[str, ArrayLike]:
        return {}  # A domain with filters is never pooled.

    def _provided(self, entry: Entry) -> tuple[Any, Rows]:
        """One provider's table, and the owner of each row."""
        members, provider = self._admitted(entry), entry.component
        for member in members.tolist() if subject_of(entry) else ():
            check_subject(entry, self.context(member))
        provided = _is_pooled(provider) and provider.generate_all(self._crowd, members.tolist())
        table, owners = provided or self._provided_by_each(entry, members)
        owners = np.asarray(owners, np.intp)
        if not entry.when:
            return table, owners
        rows = self._passing(entry, table, owners, np.arange(len(owners)))
        return table[rows], owners[rows]

    def _provided_by_each(self, entry: Entry, members: Rows) -> tuple[Any, Rows]:
        contexts = map(self.context, members.tolist())
        batches = [self._runner.provide(entry, each, MAX_CANDIDATES) for each in contexts]
        table = self._crowd.table_of(list(itertools.chain.from_iterable(batches)))
        return table, members.repeat(np.fromiter(map(len, batches), np.intp))

    def _admitted(self, entry: Entry) -> Rows:
        """The members that pass an entry's conditions about the context."""
        members = self._members
        for condition in entry.when:
            if not self._is_per_candidate(condition.fact):
                values = without_nan(self._fact(condition.fact, members), condition.fact)
                members = members[condition.holds_for_each(values)]
        return members

    def _passing(self, entry: Entry, table: Any, owners: Rows, rows: Rows) -> Rows:
        """Those of the rows that pass an entry's conditions about candidates."""
        for condition in entry.when:
            if self._is_per_candidate(condition.fact):
                values = self._candidate_fact(condition.fact, table[rows], owners[rows])
                rows = rows[condition.holds_for_each(without_nan(values, condition.fact))]
        return rows

    def _is_per_candidate(self, name: str) -> bool:
        return name.partition(".")[0] in self._crowd.candidate_facts

    def _fact(self, name: str, members: Rows) -> Any:
        roots = self._crowd.fact(name.partition(".")[0], members.tolist())
        if PerCandidate in map(type, roots):
            raise OutwitError(f"{name!r} is not among the crowd's `candidate_facts`")
        return follow_dots(roots, name)

    def _candidate_fact(self, name: str, table: Any, owners: Rows) -> Any:
        return follow_dots(self._crowd.candidate_fact(name.partition(".")[0], table, owners), name)

    def _by_member(self, rows: Rows) -> Iterator[tuple[Context, Rows, list[Any]]]:
        """For each owner of any of the rows: its context, its places in `rows`, its candidates."""
        order = self.owners[rows].argsort(kind="stable")
        members, starts = np.unique(self.owners[rows[order]], return_index=True)
        candidates = self._crowd.candidates_of(self.table[rows[order]])
        spans = itertools.pairwise([*starts.tolist(), len(rows)])
        for member, (start, end) in zip(members.tolist(), spans, strict=True):
            yield self.context(member), order[start:end], candidates[start:end]


def _is_pooled(provider: Provider) -> bool:
    """Whether `generate_all` speaks for `generate`, which a subclass may have overridden alone."""
    maker = next(cls for cls in type(provider).__mro__ if "generate" in vars(cls))
    return "generate_all" in vars(maker)
