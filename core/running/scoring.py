"""The rules of scoring: calling a scorer, vetoes, shares and totals.

Each rule takes a float or an array. `evaluation` applies them to a batch, which may be a whole
crowd's, and `single` to the one candidate at a leaf of a search.
"""

from __future__ import annotations

import functools
import math
import operator
import sys
from collections.abc import Iterable, Mapping, Sequence
from time import perf_counter
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from outwit.core.errors import InputError
from outwit.core.interfaces.components import Cost, FactScorer
from outwit.core.interfaces.context import Context
from outwit.core.interfaces.contracts import blame, checked_bounds, checked_curve, checked_span
from outwit.core.interfaces.curves import Floats
from outwit.core.loading.recipe import Combine, Entry
from outwit.core.running.scopes import subject_of

Mask = NDArray[np.bool_]

# Covers rounding in `pow`, which is not promised to be monotonic to the last bit.
_SLACK = 1e-12

Timings: TypeAlias = "dict[str, float] | None"
"""The seconds that each component has taken so far; None if the run is not timed."""


class Stage:
    """One scorer of a pipeline, with the rules of its entry.

    Attributes:
        index: Its place among the pipeline's scorers.
        bounds: The lowest and the highest raw score.
        ceiling: The greatest share that it can have.
        reads_one_fact: Whether it is a `FactScorer`, whose fact the run may read for it.
    """

    def __init__(self, index: int, entry: Entry) -> None:
        self.index, self.entry, self.id, self.scorer = index, entry, entry.id, entry.component
        self.cost: Cost = entry.component.cost
        self.bounds = checked_bounds(entry.component)
        self.reads_one_fact = type(entry.component).score is FactScorer.score
        self._weight, self._curve = entry.weight, entry.curve
        self._span = checked_span(entry.curve, self.bounds) if entry.curve else self.bounds
        self.ceiling = max(entry.weight * end for end in self._span) if entry.weight else 0.0
        # Every score but VETO reaches the lowest finite float.
        self._least = -sys.float_info.max if entry.require is None else entry.require

    def call(self, context: Context, candidates: Any) -> Any:
        """What the scorer returns, not yet checked."""
        try:
            return self.scorer.score(context, candidates)
        except Exception as error:
            raise blame(self.scorer, error) from error

    def passes(self, raw: float | Floats) -> Any:
        """Whether a raw score keeps its candidate: it is not VETO, and not below `require`."""
        return raw >= self._least

    def shares(self, raw: Any, lowest: float) -> tuple[Any, Any]:
        """What raw scores add to the total, weight x curve(raw); and which are ruled out, if any.

        `raw` is a float or an array. None of it is VETO, and none is below `lowest`.
        """
        if not self._weight:
            return 0.0, None
        values = raw if self._curve is None else checked_curve(self._curve, raw, self._span)[0]
        return values if self._weight == 1 else self._weight * values, None


class FactorStage(Stage):
    """A scorer under `combine = "product"`, whose weight is an exponent.

    Attributes:
        exponent: Its weight over the pipeline's greatest, which keeps the product from underflow.
    """

    def __init__(self, index: int, entry: Entry, greatest_weight: float) -> None:
        super().__init__(index, entry)
        if entry.weight < 0:
            raise InputError(
                f'scorers: the weight of {entry.id!r} is negative, which combine = "product" '
                'cannot use; give it curve = "inverse" instead'
            )
        self.exponent = entry.weight and entry.weight / greatest_weight
        self.ceiling = max(self._span[1], 0.0) ** self.exponent * (1 + _SLACK)

    def shares(self, raw: Any, lowest: float) -> tuple[Any, Any]:
        """Each is a factor, curve(raw) ** exponent. A value of 0 or less rules out."""
        if not self.exponent:
            return 1.0, None
        values, ruled_out = raw, None
        if self._curve is not None:
            values, lowest = checked_curve(self._curve, raw, self._span)
        if lowest <= 0:
            values, ruled_out = np.maximum(values, 0.0), values <= 0
        # Python's own power of a float may differ from numpy's in the last bit.
        return values if self.exponent == 1 else np.power(values, self.exponent), ruled_out


class Plan:
    """A pipeline's scorers, the order that they run in, and how their shares combine.

    `eager` stages rate every candidate that is not vetoed, which shows the most promising ones.
    `lazy` stages, which are those of the highest cost, then start with these.

    Attributes:
        no_share: The share of a scorer that takes no part: 0 in a sum, and 1 in a product.
        conditions: An entry for each different `when`, so that each is tested once in a run.
        condition_of: For each stage, the index of its `when` in `conditions`, or -1.
        aimed: The stages that the pipeline gives a subject.
        is_plain: Whether it is a sum with no `when`, and no subject to check.
    """

    def __init__(self, scorers: Sequence[Entry], combine: Combine = "sum") -> None:
        self.is_product = combine == "product"
        self.no_share = float(self.is_product)
        greatest = max((entry.weight for entry in scorers), default=0.0)
        self.stages = [
            FactorStage(index, entry, greatest) if self.is_product else Stage(index, entry)
            for index, entry in enumerate(scorers)
        ]
        self._exponents = {s.id: s.exponent for s in self.stages if isinstance(s, FactorStage)}
        self._exponent_column = np.array(list(self._exponents.values())).reshape(-1, 1)
        by_when = {entry.when: entry for entry in reversed(scorers) if entry.when}
        self.conditions = list(reversed(by_when.values()))
        whens = [entry.when for entry in self.conditions]
        self.condition_of = [whens.index(entry.when) if entry.when else -1 for entry in scorers]
        self.aimed = [stage for stage in self.stages if subject_of(stage.entry)]
        self.is_plain = not (self.is_product or self.conditions or self.aimed)
        self.ids = [stage.id for stage in self.stages]
        self.ceilings = np.array([stage.ceiling for stage in self.stages]).reshape(-1, 1)
        ordered = sorted(self.stages, key=lambda stage: stage.cost)
        highest = max([Cost.MEDIUM, *(stage.cost for stage in self.stages)])
        self.eager = [stage for stage in ordered if stage.cost < highest]
        if self.is_product and math.inf in self.ceilings:
            # 0 x infinity has no value, so such a product is only taken once it is complete.
            self.eager, self.ceilings = ordered, np.ones_like(self.ceilings)
        self.lazy = ordered[len(self.eager) :]
        self.least_batch = min((stage.scorer.least_batch for stage in self.lazy), default=1)

    def total(self, shares: Iterable[float]) -> float:
        """The sum or the product of one candidate's shares, which are in file order."""
        return functools.reduce(
            operator.mul if self.is_product else operator.add, shares, self.no_share
        )

    def totals(self, shares: Floats) -> Floats:
        """The `total` of each column of (stages, n)."""
        # Terms are taken strictly in order, so rounding cannot lift a total above its bound, nor
        # make it depend on the size of the batch. numpy would pair up the terms of a lone column.
        if shares.shape[1] == 1:
            return np.array([self.total(shares.ravel().tolist())])
        totals: Floats = (np.multiply if self.is_product else np.add).reduce(shares)
        return totals

    def roots(self, takes_part: Mask) -> Floats:
        """For each column of (stages, n), the power that makes its product a geometric mean."""
        sums = functools.reduce(operator.add, self._exponent_column * takes_part)
        roots: Floats = 1.0 / np.where(sums > 0, sums, 1.0)
        return roots

    def explained(self, shares: Mapping[str, float]) -> dict[str, float]:
        """One candidate's shares, by id, as numbers whose sum or product is its total."""
        if not self.is_product:
            return dict(shares)
        root = 1.0 / (sum(self._exponents[name] for name in shares) or 1.0)
        return {name: float(share) ** root for name, share in shares.items()}


def add_time(timings: dict[str, float], name: str, started: float) -> None:
    """Count the time since `started`, a reading of `perf_counter`, under a component's name."""
    timings[name] = timings.get(name, 0.0) + perf_counter() - started
