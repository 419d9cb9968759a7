"""Deciding for a whole crowd: one batch for the pipeline, and one for each fallback."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence

import numpy as np

from outwit.core.errors import OutwitError
from outwit.core.interfaces.choice import Choice
from outwit.core.interfaces.crowd import Crowd
from outwit.core.interfaces.decision import Decision, run_to_end
from outwit.core.interfaces.domain import Domain
from outwit.core.running.evaluation import Evaluation, Vetoes, has_filters
from outwit.core.running.pool import Pool
from outwit.core.running.runner import Runner
from outwit.core.running.selection import Rows, winners

# Fewer members than this decide more quickly one by one.
_LEAST_POOLED = 8


class Decisions:
    """What a pipeline decided for each member of a crowd. `decisions[member]` is a `Decision`.

    Attributes:
        best: Each member's choice, or None if it has none.
    """

    def __init__(self, best: list[Choice | None], decision_of: Callable[[int], Decision]) -> None:
        self.best, self._decision_of = best, decision_of

    def __len__(self) -> int:
        return len(self.best)

    def __getitem__(self, member: int) -> Decision:
        return self._decision_of(range(len(self))[member])


def decide_all(runner: Runner, crowd: Crowd) -> Decisions:
    """The decision that `Runner.decide` makes for each member."""
    if len(crowd) >= _LEAST_POOLED and all(_can_pool(each) for _, each in runner.attempts()):
        # A batch cannot tell whose data is at fault, and it scores candidates that a lazy run
        # skips. So it is the runs one by one that say whether there is an error, and which.
        with contextlib.suppress(Exception):
            return _PooledRun(runner, crowd).decisions()
    return _made([_decide_alone(runner, crowd, member) for member in range(len(crowd))])


def _decide_alone(runner: Runner, crowd: Crowd, member: int) -> Decision:
    try:
        return run_to_end(runner.decide(crowd.context(member), 1, False))
    except OutwitError as error:
        error.add_note(f"while deciding for {crowd.label(member)}")
        raise


class _PooledRun:
    """The batches of one crowd, from which a member's `Decision` is made when it is asked for."""

    def __init__(self, runner: Runner, crowd: Crowd) -> None:
        self._runner, self._crowd = runner, crowd
        self._best: list[Choice | None] = [None] * len(crowd)
        self._vetoes: list[tuple[Rows, Vetoes]] = []
        self._last_attempt = np.zeros(len(crowd), np.intp)
        is_waiting = np.ones(len(crowd), np.bool_)
        for attempt, (_, each) in enumerate(runner.attempts()):
            if is_waiting.any():
                self._last_attempt[is_waiting] = attempt
                is_waiting[self._choose(each, np.flatnonzero(is_waiting))] = False

    def decisions(self) -> Decisions:
        if any(each.actions for _, each in self._runner.attempts()):
            # Whether an action is available depends on the game as it is now.
            return _made([self._decision(member) for member in range(len(self._crowd))])
        return Decisions(self._best, self._decision)

    def _choose(self, runner: Runner, members: Rows) -> Rows:
        """Make the choice of each of the members that has one, and return those."""
        pool = Pool(runner, self._crowd, members)
        evaluation = Evaluation(runner.plan, runner.layouts, pool)
        run_to_end(evaluation.lazily(None, runner.margin))
        self._vetoes.append((pool.owners, evaluation.vetoes()))
        totals, rows = evaluation.totals(pool.everyone), evaluation.finished
        rows = winners(pool.owners, rows, totals[rows], self._crowd.seed, runner.margin)
        ids = [entry.id for entry in runner.providers]
        choices = map(
            runner.make_choice,
            self._crowd.candidates_of(pool.table[rows]),
            totals[rows].tolist(),
            evaluation.raw_scores_of_each(rows),
            map(ids.__getitem__, np.searchsorted(pool.ends, rows, "right").tolist()),
        )
        chosen: Rows = pool.owners[rows]
        for member, choice in zip(chosen.tolist(), choices, strict=True):
            self._best[member] = choice
        return chosen

    def _decision(self, member: int) -> Decision:
        fallback, last = self._runner.attempts()[self._last_attempt[member]]
        context, choice = last.bind(self._crowd.context(member)), self._best[member]
        choices, reason = [] if choice is None else [choice], None
        if choice is None:
            vetoes = (each.counts(owners == member) for owners, each in self._vetoes)
            fallback, reason = None, self._runner.why_none(vetoes)
        action = last.action_for(context, choices)
        return self._runner.decision(last, context, choices, action, fallback, reason)


def _made(decisions: Sequence[Decision]) -> Decisions:
    return Decisions([each.best for each in decisions], decisions.__getitem__)


def _can_pool(runner: Runner) -> bool:
    """Whether a decision is one pass of scoring, with nothing of the domain's after it."""
    has_finish = type(runner.domain).finish is not Domain.finish
    return bool(runner.providers) and not (
        runner.is_search or has_finish or has_filters(runner.domain)
    )
