"""The work behind a pipeline: generate, score, select, act, and fall back."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Generator, Sequence
from time import perf_counter
from typing import Any

import attrs
import numpy as np

from outwit.core.errors import InputError, OutwitError, quote
from outwit.core.interfaces.choice import Choice
from outwit.core.interfaces.components import Action, Cost
from outwit.core.interfaces.context import Context, with_id
from outwit.core.interfaces.contracts import blame
from outwit.core.interfaces.decision import Decision, Explanation, Steps, Verdict, run_to_end
from outwit.core.interfaces.domain import AnyPipeline, Domain
from outwit.core.loading.catalogue import Catalogue
from outwit.core.loading.recipe import Entry, Recipe
from outwit.core.loading.schema import construct, convert_fields, reading
from outwit.core.running.actions import pick_action
from outwit.core.running.evaluation import Evaluation, has_filters
from outwit.core.running.passes import Choices, Pass
from outwit.core.running.scopes import candidate_tests, check_subject, passing, subject_of
from outwit.core.running.scoring import Plan, Timings, add_time
from outwit.core.running.selection import ranked
from outwit.core.running.single import score_one

MAX_CANDIDATES = 200_000


class Runner:
    """Runs one recipe. Its methods take a context that `bind` has given its settings.

    Args:
        pipeline: The public face of this runner, which a domain's `decide` is given.
        explain: What a decision's `explain` calls. It runs this class's on a copy of the pipeline.
    """

    def __init__(
        self,
        pipeline: AnyPipeline,
        recipe: Recipe,
        catalogue: Catalogue,
        explain: Callable[..., Explanation],
    ) -> None:
        self.pipeline, self.recipe, self.domain = pipeline, recipe, recipe.domain
        self._catalogue, self._explain = catalogue, explain
        self.providers = _enabled(recipe.providers)
        self.scorers = _enabled(recipe.scorers)
        self.actions = _enabled(recipe.actions)
        implied = dict(self.domain.implied_settings([each.component for each in self.providers]))
        for entry in (*self.providers, *self.scorers, *self.actions):
            implied |= entry.component.implied_settings
        with reading(pipeline.name):
            given = convert_fields(self.domain.settings_type, implied) | dict(recipe.settings)
            self.settings: Any = construct(self.domain.settings_type, given)
            if self.actions and not any(entry.weight for entry in self.actions):
                raise InputError("actions: the weights are all zero")
            self.plan = Plan(self.scorers, recipe.combine)
        self.margin = recipe.selection.margin
        self.fallbacks: dict[str, Runner] = {}
        self.timings: Timings = None
        self._provider_ids = [entry.id for entry in self.providers]
        self._named_actions: dict[str, Action] = {e.id: e.component for e in self.actions}
        self._scoped = {entry.id for entry in self.providers if entry.when or subject_of(entry)}
        has_bonus = type(self.domain).score_bonus is not Domain.score_bonus
        self._can_score_one = self.plan.is_plain and not has_filters(self.domain) and not has_bonus

    def bind(self, context: Context) -> Context:
        """The context with this pipeline's settings."""
        if not isinstance(context, Context):
            raise InputError(f"context: expected an outwit.Context, got {quote(context)}")
        if context.settings is self.settings or context.settings == self.settings:
            return context
        return context.with_settings(self.settings)

    def generate(self, context: Context) -> Steps[tuple[Any, list[int]]]:
        """The joined batch, and the row at which each provider's part of it ends."""
        batches: list[Any] = []
        sizes: list[int] = []
        for entry in self.providers:
            provide = self._provide_in_scope if entry.id in self._scoped else self._provide
            if (batch := provide(entry, context, MAX_CANDIDATES - sum(sizes))) is None:
                sizes.append(0)
                continue
            batches.append(batch)
            sizes.append(len(batch))
            yield max(len(batch), 1) * Cost.MEDIUM
        joined = self.domain.join(context, batches) if batches or not sizes else []
        return joined, list(itertools.accumulate(sizes))

    def score(
        self, context: Context, batch: Any, top: int | None, exhaustive: bool
    ) -> Steps[Evaluation]:
        """Score a joined batch, as far as the best `top` need it."""
        evaluation = Evaluation(self.plan, self.domain, context, batch, self.timings)
        yield from evaluation.exhaustively() if exhaustive else evaluation.lazily(top, self.margin)
        return evaluation

    def evaluate(
        self, context: Context, candidates: Any, top: int | None, exhaustive: bool
    ) -> list[Choice]:
        """The best `top` of these candidates."""
        batch = self.domain.join(context, [candidates])
        if len(batch) == 1 and self._can_score_one:
            return score_one(self.plan, context, batch, self.timings)
        evaluation = run_to_end(self.score(context, batch, top, exhaustive))
        return Pass(evaluation, (), ()).choices(top, self.margin)

    def one_pass(self, context: Context, top: int | None, exhaustive: bool) -> Steps[Choices]:
        """The best `top` of the providers' candidates."""
        batch, ends = yield from self.generate(context)
        evaluation = yield from self.score(context, batch, top, exhaustive)
        return Pass(evaluation, self._provider_ids, ends).choices(top, self.margin)

    def select(self, context: Context, choices: Sequence[Choice], top: int | None) -> list[int]:
        """The rows of the best `top` of choices that have their scores already."""
        totals = np.array([choice.score for choice in choices], np.float64)
        if np.isnan(totals).any():
            raise blame(self.domain, "gave `select` a choice whose score is NaN")
        rows = np.arange(len(choices))
        return [row for row, _ in ranked(rows, totals, context.seed, top, self.margin)]

    def action(self, name: str) -> Action:
        """The action with this id, or else the domain's action of this name, with its defaults."""
        if name not in self._named_actions:
            with reading(self.pipeline.name):
                cls: type[Action] = self._catalogue.find("actions", name, self.domain.name).item
                self._named_actions[name] = construct(cls, {})
        return self._named_actions[name]

    def decide(self, context: Context, top: int | None, exhaustive: bool) -> Steps[Decision]:
        """A whole decision, on any context: this recipe and then each fallback, until one works."""
        failures = []
        for fallback, runner in ((None, self), *self.fallbacks.items()):
            context = runner.bind(context)
            found = yield from runner.choose(context, top, exhaustive)
            choices = list(self.domain.finish(context, found[:top]))
            best = choices[0] if choices else None
            may_draw = self.domain.draws_actions
            action = pick_action(runner.actions, runner.action, context, best, may_draw=may_draw)
            if choices or (action and not runner.providers):
                explain = functools.partial(runner._explain, context, fallback, None)
                return Decision(
                    choices, action, context, fallback, None, explain, pipeline=self.pipeline
                )
            prefix = f"with the fallback {fallback!r}, " if fallback else ""
            failures.append((prefix, runner, found))
        reason = "; ".join(prefix + each.why_none(found) for prefix, each, found in failures)
        explain = functools.partial(runner._explain, context, None, reason)
        return Decision([], action, context, None, reason, explain, pipeline=self.pipeline)

    def choose(self, context: Context, top: int | None, exhaustive: bool) -> Steps[Any]:
        """The choices of the domain's `decide`."""
        if not self.providers and type(self.domain).decide is Domain.decide:
            return []
        try:
            result = self.domain.decide(self.pipeline, context, top=top, exhaustive=exhaustive)
            return (yield from result) if isinstance(result, Generator) else result
        except OutwitError:
            raise
        except Exception as error:
            raise blame(self.domain, error) from error

    def why_none(self, found: Sequence[Choice]) -> str:
        """Why `choose` found nothing."""
        if not self.providers:
            return "no action is available" if self.actions else "it has no providers or actions"
        return found.source.why_none() if isinstance(found, Choices) else "the search found none"

    def explain(self, context: Context, fallback: str | None, reason: str | None) -> Explanation:
        """Choose again, exhaustively, and time each component. Call it on an unshared runner."""
        self.timings = {}
        # A fresh context has nothing cached, so each component is timed doing its own work.
        found = run_to_end(self.choose(context.with_settings(self.settings), None, True))
        if isinstance(found, Choices):
            verdicts = found.source.verdicts(self.margin)
        else:
            verdicts = [self._verdict(each) for each in found]
        is_search = bool(verdicts) and not isinstance(found, Choices)
        return Explanation(verdicts, self.timings, fallback, reason, self.recipe.combine, is_search)

    def _verdict(self, choice: Choice) -> Verdict:
        """The verdict on a choice that a search found."""
        raw = choice.scores
        shares = {s.id: s.share(float(raw[s.id])) for s in self.plan.stages if s.id in raw}
        return Verdict(
            choice.candidate, choice.provider, raw, self.plan.explained(shares), choice.score
        )

    def _provide_in_scope(self, entry: Entry, context: Context, room: int) -> Any:
        """Those of a provider's candidates that its `when` admits; None if it takes no part."""
        if (tests := candidate_tests(entry, context)) is None:
            return None
        check_subject(entry, context)
        batch = self._provide(entry, context, room)
        if not tests:
            return batch
        batch = self.domain.join(context, [batch])
        rows = passing(entry, tests, self.domain, batch, np.arange(len(batch)))
        return self.domain.take(batch, rows)

    def _provide(self, entry: Entry, context: Context, room: int) -> Any:
        """One provider's batch, which may hold at most `room` candidates."""
        started = perf_counter() if self.timings is not None else 0.0
        try:
            batch = entry.component.generate(context)
            batch = list(batch) if isinstance(batch, Generator) else batch
        except Exception as error:
            raise blame(entry.component, error) from error
        if self.timings is not None:
            add_time(self.timings, f"provider {entry.id}", started)
        if not isinstance(batch, self.domain.batch_type) or isinstance(batch, str):
            expected = self.domain.batch_type.__name__
            raise blame(entry.component, f"returned {quote(batch)}, not a batch ({expected})")
        if len(batch) > room:
            fault = f"took the candidates beyond the limit of {MAX_CANDIDATES:,} a query"
            raise blame(entry.component, fault)
        return batch


def _enabled(entries: Sequence[Entry]) -> tuple[Entry, ...]:
    return tuple(
        attrs.evolve(entry, component=with_id(entry.component, entry.id))
        for entry in entries
        if entry.enabled
    )
