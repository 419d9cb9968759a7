"""Scoring a batch: cheap scorers first, and costly ones only on candidates that can still win."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from time import perf_counter
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from outwit.core.interfaces.components import VETO, rate_each
from outwit.core.interfaces.contracts import blame, checked_scores
from outwit.core.interfaces.curves import Floats
from outwit.core.interfaces.decision import Steps, Verdict
from outwit.core.interfaces.domain import Domain
from outwit.core.interfaces.facts import PLAIN_NUMBERS
from outwit.core.loading.recipe import Entry
from outwit.core.running.layout import Layouts, Testable
from outwit.core.running.scoring import Mask, Plan, Stage, Timings, add_time
from outwit.core.running.selection import Rows, threshold

# The first round scores this share of the candidates in full, to set the bar: the total that
# the rest must be able to reach. Each round after it is this many times larger, so calls are few.
_FIRST_ROUND = 1 / 16
_GROWTH = 8
# A scorer with a `least_batch` may get a first round from this share of it to this many times it.
# Rating this share of it in vain is also cheaper than making a new batch without those rows.
_FEW, _MANY = 1 / 4, 2
_NOT_VETOED = -1
_NO_VETO, _UNKNOWN = np.array([_NOT_VETOED]), np.array([np.nan])
_NO_ROWS: Rows = np.empty(0, np.intp)


class Candidates(Testable, Protocol):
    """A batch with what it is scored in: one context (`Query`), or a crowd of them (`Pool`)."""

    domain: Domain
    everyone: Rows

    def check_subject(self, entry: Entry, rows: Rows) -> None:
        """Refuse the entry's subject, if the context of any of the rows lacks it."""

    def fact(self, name: str, rows: Rows) -> tuple[Any, bool]:
        """A fact's value for each of the rows, and True; or its one value for all, and False."""

    def scores(self, stage: Stage, rows: Rows) -> Any:
        """What a scorer's `score` returns for the rows."""

    def bonus(self) -> ArrayLike | None:
        """The domain's `score_bonus`."""

    def accepts(self, rows: Rows) -> Mapping[str, ArrayLike]:
        """The domain's filters."""


class Vetoes(NamedTuple):
    """For each row, the index in `names` of the scorer or filter that was first to remove it."""

    by: Rows
    names: Sequence[str]

    def counts(self, rows: Rows | Mask) -> Counter[str]:
        """How many of the rows each removed."""
        return Counter(self.names[each] for each in self.by[rows].tolist() if each != _NOT_VETOED)


class Evaluation:
    """The scores of one batch, as far as they are known.

    `raw` and `shares` have a row for each scorer and a column for each candidate. A share starts
    at its scorer's ceiling and is overwritten when that runs, so a column gives first an upper
    bound on that candidate's total and in the end the total itself.
    """

    def __init__(
        self, plan: Plan, layouts: Layouts, candidates: Candidates, timings: Timings = None
    ) -> None:
        self.plan, self._candidates, self._timings = plan, candidates, timings
        self.count, self._everyone = candidates.count, candidates.everyone
        self._layout = layout = layouts.of(candidates)
        self._last_asked: dict[int, tuple[Rows, Rows]] = {}
        self.shares = layout.shares.copy()
        self.raw = _UNKNOWN.repeat(self.shares.size).reshape(self.shares.shape)
        self.vetoed_by = _NO_VETO.repeat(self.count)
        self.finished = _NO_ROWS
        self._vetoers = plan.ids
        self._refusals: list[tuple[str, Mask]] = []
        for stage in plan.aimed:
            if len(rows := self._in_scope(stage, self._everyone)):
                candidates.check_subject(stage.entry, rows)
        self._bonus = self._checked_bonus() if self.count else None

    def exhaustively(self) -> Steps[None]:
        """Run every scorer on every candidate."""
        if not self.count:
            return
        for stage in (*self.plan.eager, *self.plan.lazy):
            self._rate(stage, self._everyone)
            yield self.count * stage.cost
        self._filter(self._everyone)
        self.finished = np.flatnonzero(self.vetoed_by == _NOT_VETOED)

    def lazily(self, top: int | None, margin: float) -> Steps[None]:
        """Score just enough to know the best `top`, and all within `margin` of them."""
        waiting, _ = yield from self._through(self.plan.eager, self._everyone, -math.inf)
        if not self.plan.lazy and not has_filters(self._candidates.domain):
            self.finished = waiting
            return
        ceilings = self.totals(waiting)
        order = (-ceilings).argsort(kind="stable")
        waiting, ceilings = waiting.take(order), ceilings.take(order)
        size, bar = self._first_round(ceilings, top), -math.inf
        while len(waiting):
            rows, batch = yield from self._through(self.plan.lazy, waiting[:size], bar)
            batch = _batch_for(rows, batch, self.plan.least_batch)
            rows = self._not_vetoed(rows) if self._filter(batch) else rows
            self.finished = np.concatenate((self.finished, rows)) if len(self.finished) else rows
            waiting, ceilings = waiting[size:], ceilings[size:]
            if top and len(waiting) and len(self.finished) >= top:
                # Any scorer may veto, so only a fully scored survivor can set the bar.
                bar = threshold(self.totals(self.finished), top, margin)
                alive = np.count_nonzero(ceilings >= bar)
                waiting, ceilings = waiting[:alive], ceilings[:alive]
            size *= _GROWTH

    def totals(self, rows: Rows) -> Floats:
        """The total of each of the rows, or an upper bound if it is not yet fully scored."""
        # Every row is worked out, so that rounding cannot depend on which were asked for.
        totals = self.plan.totals(self.shares)
        if self._layout.roots is not None:
            totals = totals**self._layout.roots
        if self._bonus is not None:
            totals += self._bonus
        return totals if rows is self._everyone else totals.take(rows)

    def raw_scores(self, row: int) -> dict[str, float]:
        """A fully scored candidate's raw scores, less those of scorers that took no part."""
        scores = zip(self.plan.ids, self.raw[:, row].tolist(), strict=True)
        return {name: score for name, score in scores if score == score}

    def raw_scores_of_each(self, rows: Rows) -> list[dict[str, float]]:
        """`raw_scores` for many rows, filled in a scorer at a time."""
        tables: list[dict[str, float]] = [{} for _ in range(len(rows))]
        for name, scores in zip(self.plan.ids, self.raw[:, rows], strict=True):
            known = np.flatnonzero(scores == scores)
            for place, score in zip(known.tolist(), scores[known].tolist(), strict=True):
                tables[place][name] = score
        return tables

    def verdict(
        self, row: int, candidate: Any, total: float | None, provider: str | None
    ) -> Verdict:
        """All that is known about a candidate of an exhaustive run."""
        raw = self.raw_scores(row)
        shares = dict(zip(self.plan.ids, self.shares[:, row].tolist(), strict=True))
        weighted = self.plan.explained({name: shares[name] for name in raw if raw[name] != VETO})
        vetoer = None if total is not None else self._vetoers[self.vetoed_by[row]]
        # An exhaustive run filters once, so each filter has an answer for every row.
        refuser = next((name for name, accepted in self._refusals if not accepted[row]), None)
        return Verdict(candidate, provider, raw, weighted, total, vetoer, refuser, row)

    def vetoed(self) -> list[int]:
        """The rows that were removed."""
        return np.flatnonzero(self.vetoed_by != _NOT_VETOED).tolist()

    def vetoes(self) -> Vetoes:
        """What removed each candidate."""
        return Vetoes(self.vetoed_by, self._vetoers)

    def _checked_bonus(self) -> Floats | None:
        if (given := self._candidates.bonus()) is None:
            return None
        bonus = np.asarray(given, np.float64)
        if bonus.shape != (self.count,) or np.count_nonzero(np.isfinite(bonus)) < self.count:
            raise blame(
                self._candidates.domain, "must give a finite `score_bonus` for each candidate"
            )
        return bonus

    def _first_round(self, ceilings: Floats, top: int | None) -> int:
        """How many to score in full first. It ends where the falling ceilings drop the most."""
        least = max(top or self.count, math.ceil(self.count * _FIRST_ROUND))
        batch = self.plan.least_batch
        if len(ceilings) <= batch or least >= batch or ceilings.item(0) == math.inf:
            return max(least, batch)
        least = max(least, int(batch * _FEW))
        ends = ceilings[least - 1 : batch * _MANY + 1]
        return least + int((ends[:-1] - ends[1:]).argmax())

    def _through(self, stages: Sequence[Stage], rows: Rows, bar: float) -> Steps[tuple[Rows, Rows]]:
        """Run scorers in turn, dropping candidates that are vetoed or fall below the bar.

        Returns the rows that are left, and those that the last scorer was given.
        """
        batch = rows
        for stage in stages:
            if not len(rows):
                break
            batch = _batch_for(rows, batch, stage.scorer.least_batch)
            if self._rate(stage, batch):
                rows = self._not_vetoed(rows)
            if bar > -math.inf:
                rows = rows[self.totals(rows) >= bar]
            yield len(batch) * stage.cost
        return rows, batch

    def _in_scope(self, stage: Stage, rows: Rows) -> Rows:
        """Those of the rows where a scorer takes part. The same rows give the same object."""
        if (when := self.plan.condition_of[stage.index]) < 0:
            return rows
        inside = self._layout.inside[when]
        if len(inside) == self.count:
            return rows
        if rows is self._everyone or not len(inside):
            return inside
        given, asked = self._last_asked.get(when, (None, rows))
        if given is not rows:
            asked = rows[self._layout.masks[when][rows]]
            asked = rows if len(asked) == len(rows) else asked
            self._last_asked[when] = (rows, asked)
        return asked

    def _rate(self, stage: Stage, rows: Rows) -> bool:
        """Run one scorer where it takes part, and return whether it vetoed any of the rows."""
        asked = self._in_scope(stage, rows)
        if not len(asked):
            return False
        started = perf_counter() if self._timings is not None else 0.0
        scores, lowest = self._scores(stage, asked)
        if self._timings is not None:
            add_time(self._timings, f"scorer {stage.id}", started)
        self.raw[stage.index][asked] = scores
        if has_vetoes := not stage.passes(lowest):
            scores = _for_each(asked, scores)
            self._veto(asked[~stage.passes(scores)], stage.index)
            if lowest == VETO:
                # A score below `require` still has a share, which an explanation shows.
                has_share = scores != VETO
                asked, scores = asked[has_share], scores[has_share]
        self.shares[stage.index][asked], ruled_out = stage.shares(scores, lowest)
        if ruled_out is not None:
            self._veto(asked[_for_each(asked, ruled_out)], stage.index)
        return has_vetoes or ruled_out is not None

    def _scores(self, stage: Stage, rows: Rows) -> tuple[Any, float]:
        """A scorer's checked scores, as an array or as one float for all; and the lowest."""
        scorer, (low, high) = stage.scorer, stage.bounds
        if not stage.reads_one_fact:
            result = self._candidates.scores(stage, rows)
            return checked_scores(scorer, result, len(rows), stage.bounds)
        try:
            fact, varies = self._candidates.fact(scorer.of, rows) if scorer.of else (0.0, False)
            if varies:
                result = rate_each(scorer, fact)
            elif type(fact) not in PLAIN_NUMBERS:
                result = rate_each(scorer, [fact] * len(rows))
            elif low <= (score := float(scorer.rate(float(fact)))) <= high and score < math.inf:
                return score, score
            else:
                result = [score] * len(rows)
        except Exception as error:
            raise blame(scorer, error) from error
        return checked_scores(scorer, result, len(rows), stage.bounds)

    def _filter(self, rows: Rows) -> bool:
        """Run the domain's filters, and return whether they refused any of the rows."""
        if not len(rows):
            return False
        refusals = len(self._refusals)
        for name, answers in self._candidates.accepts(rows).items():
            accepted = np.asarray(answers, dtype=np.bool_)
            if accepted.shape != rows.shape:
                fault = f"gave {accepted.size} answers for {len(rows)} candidates"
                raise blame(self._candidates.domain, fault)
            if np.count_nonzero(accepted) < len(rows):
                self._vetoers = [*self._vetoers, name]
                self._refusals.append((name, accepted))
                self._veto(rows[~accepted], len(self._vetoers) - 1)
        return len(self._refusals) > refusals

    def _veto(self, rows: Rows, vetoer: int) -> None:
        self.vetoed_by[self._not_vetoed(rows)] = vetoer

    def _not_vetoed(self, rows: Rows) -> Rows:
        kept: Rows = rows[self.vetoed_by[rows] == _NOT_VETOED]
        return kept


def _batch_for(rows: Rows, last: Rows, least_batch: int) -> Rows:
    """The rows; or the last batch, if it has few others, since a context may have cached for it."""
    return last if len(rows) and len(last) - len(rows) < least_batch * _FEW else rows


def _for_each(rows: Rows, values: Any) -> Any:
    """An array with a value for each row, given that or one value for all."""
    return values if isinstance(values, np.ndarray) else np.array([values]).repeat(len(rows))


def has_filters(domain: Domain) -> bool:
    """Whether a domain overrides `accepts`."""
    return type(domain).accepts is not Domain.accepts
