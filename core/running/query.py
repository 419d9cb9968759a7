"""One context's batch: everything that scoring asks of the game's own code."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from outwit.core.errors import OutwitError
from outwit.core.interfaces.context import Context
from outwit.core.interfaces.contracts import blame
from outwit.core.interfaces.domain import Domain
from outwit.core.interfaces.facts import PerCandidate, find_fact, unchecked_values_of
from outwit.core.loading.recipe import Entry
from outwit.core.running.scopes import candidate_tests, check_subject, passing
from outwit.core.running.scoring import Stage
from outwit.core.running.selection import Rows


class Query:
    """The `Candidates` of one decision."""

    __slots__ = (
        "_facts",
        "_taken",
        "_taken_rows",
        "batch",
        "context",
        "count",
        "domain",
        "everyone",
    )

    def __init__(self, domain: Domain, context: Context, batch: Any) -> None:
        self.domain, self.context, self.batch, self.count = domain, context, batch, len(batch)
        self._facts: Mapping[str, Any] | None = None
        self._taken = batch
        self._taken_rows = self.everyone = np.arange(self.count)

    def labels(self, fact: str) -> tuple[Any, ...]:
        labels, varies = self.fact(fact, self.everyone)
        return tuple(labels) if varies else (labels,) * self.count

    def passing(self, entry: Entry, rows: Rows) -> Rows:
        if (tests := candidate_tests(entry, self.context)) is None:
            return rows[:0]
        return passing(entry, tests, self.at, self.everyone if len(rows) == self.count else rows)

    def check_subject(self, entry: Entry, rows: Rows) -> None:
        check_subject(entry, self.context)

    def fact(self, name: str, rows: Rows) -> tuple[Any, bool]:
        if self._facts is None:
            self._facts = self.context.known_facts()
        fact = find_fact(self._facts, name)
        if isinstance(fact, PerCandidate):
            return unchecked_values_of(fact, name, self.at(rows)), True
        return fact, False

    def scores(self, stage: Stage, rows: Rows) -> Any:
        return stage.call(self.context, self.at(rows))

    def bonus(self) -> ArrayLike | None:
        return self.domain.score_bonus(self.context, self.batch)

    def accepts(self, rows: Rows) -> Mapping[str, ArrayLike]:
        try:
            return self.domain.accepts(self.context, self.at(rows))
        except OutwitError:
            raise
        except Exception as error:
            raise blame(self.domain, error) from error

    def at(self, rows: Rows) -> Any:
        """The candidates at these rows."""
        if rows is self.everyone:
            return self.batch
        # The same rows give the same object, so that a context can cache by its identity.
        if rows is not self._taken_rows:
            self._taken = self.domain.take(self.batch, rows)
            self._taken_rows = rows
        return self._taken
