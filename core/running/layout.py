"""Which scorers take part in which rows of a batch, worked out once for each shape of batch."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Sequence
from typing import Any, Protocol

import attrs
import numpy as np

from outwit.core.errors import GameDataError
from outwit.core.loading.recipe import Entry
from outwit.core.running.scopes import in_when
from outwit.core.running.scoring import Mask, Plan
from outwit.core.running.selection import Rows

# A pipeline keeps this many layouts, each of at most so many scorers times candidates.
_MOST_KEPT, _MOST_CELLS = 256, 4096


class Testable(Protocol):
    """A batch, as far as the scorers' `when` needs it."""

    count: int

    def labels(self, fact: str) -> tuple[Any, ...]:
        """Each candidate's value of the domain's `provider_fact`."""

    def passing(self, entry: Entry, rows: Rows) -> Rows:
        """Those of the rows for which the entry's `when` holds."""


class Layout:
    """The start of any evaluation of a batch of one shape. It never changes, so runs share it.

    Attributes:
        masks, inside: For each of the plan's `conditions`, where it holds: as a mask, and as rows.
        shares: A row for each scorer: its ceiling where it takes part, and no share elsewhere.
        roots: Under `product`, the power that makes each candidate's product a geometric mean.
    """

    def __init__(self, plan: Plan, count: int, masks: Mask) -> None:
        self.masks = masks
        self.inside: list[Rows] = [mask.nonzero()[0] for mask in masks]
        self.shares, self.roots = plan.ceilings.repeat(count, axis=1), None
        if plan.conditions or plan.is_product:
            takes_part = np.concatenate((masks, np.ones((1, count), np.bool_)))[plan.condition_of]
            self.shares[~takes_part] = plan.no_share
            self.roots = plan.roots(takes_part) if plan.is_product and plan.stages else None


class Layouts:
    """Gives the layout of each batch that one plan scores.

    A condition on the domain's `provider_fact`, such as `option = "eat"`, depends only on the
    candidates' labels. It is tested when a run of labels is first met, and not in every run.
    """

    def __init__(self, plan: Plan, label_fact: str | None) -> None:
        self._plan, self._label_fact = plan, label_fact
        self._on_labels = [
            (index, entry, condition)
            for index, entry in enumerate(plan.conditions)
            for condition in entry.when
            if condition.fact == label_fact
        ]
        self._on_facts = {
            index: attrs.evolve(entry, when=others)
            for index, entry in enumerate(plan.conditions)
            if (others := tuple(each for each in entry.when if each.fact != label_fact))
        }
        self._most_rows = _MOST_CELLS // max(len(plan.stages), 1) if label_fact else 0
        self._kept = functools.lru_cache(_MOST_KEPT)(self._build)

    def of(self, batch: Testable) -> Layout:
        """The batch's layout."""
        count, labels = batch.count, ()
        if self._label_fact and self._on_labels and count:
            try:
                labels = batch.labels(self._label_fact)
            except GameDataError as error:
                raise in_when(self._on_labels[0][1], error) from None
        build = self._kept if count <= self._most_rows else self._build
        layout = build(count, labels)
        if not self._on_facts:
            return layout
        # Rows go as bytes, which a cache can take as a key.
        passed = [batch.passing(e, layout.inside[i]).tobytes() for i, e in self._on_facts.items()]
        return build(count, labels, *passed)

    def _build(self, count: int, labels: Sequence[Any], *passed: bytes) -> Layout:
        if not self._plan.conditions:
            return Layout(self._plan, count, np.empty((0, count), np.bool_))
        shape = (len(self._plan.conditions), count)
        masks = self._by_label(labels) if labels else np.ones(shape, np.bool_)
        for index, rows in zip(self._on_facts, passed, strict=False):
            masks[index] = False
            masks[index][np.frombuffer(rows, np.intp)] = True
        return Layout(self._plan, count, masks)

    def _by_label(self, labels: Sequence[Any]) -> Mask:
        runs = [(label, len(list(run))) for label, run in itertools.groupby(labels)]
        holds = np.ones((len(self._plan.conditions), len(runs)), np.bool_)
        for index, entry, condition in self._on_labels:
            try:
                holds[index] &= condition.holds_for_each([label for label, _ in runs])
            except GameDataError as error:
                raise in_when(entry, error) from None
        return holds.repeat([length for _, length in runs], axis=1)
