"""The work behind a pipeline: generate, score, select, act, and fall back."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Callable, Generator, Hashable, Iterable, Sequence
from time import perf_counter
from types import GeneratorType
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
from outwit.core.running.layout import Layouts
from outwit.core.running.passes import Choices, Pass
from outwit.core.running.query import Query
from outwit.core.running.scopes import candidate_tests, check_subject, passing, subject_of
from outwit.core.running.scoring import Plan, Timings, add_time
from outwit.core.running.selection import ranked
from outwit.core.running.single import score_one

MAX_CANDIDATES = 200_000
_PROVIDING = int(Cost.MEDIUM)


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
        self.layouts = Layouts(self.plan, self.domain.provider_fact)
        self.make_choice = functools.partial(self.domain.make_choice, pipeline)
        self.is_search = type(self.domain).decide is not Domain.decide
        self.margin = recipe.selection.margin
        self.fallbacks: dict[str, Runner] = {}
        self.timings: Timings = None
        self._provider_ids = [entry.id for entry in self.providers]
        self._named_actions: dict[str, Action] = {e.id: e.component for e in self.actions}
        self._scoped = {entry.id for entry in self.providers if entry.when or subject_of(entry)}
        has_keys = type(self.domain).key_of is not Domain.key_of
        self._may_repeat = has_keys and len(self.providers) > 1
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
        ends: list[int] = []
        count = 0
        for entry in self.providers:
            provide = self.provide_in_scope if entry.id in self._scoped else self.provide
            if (batch := provide(entry, context, MAX_CANDIDATES - count)) is not None:
                batches.append(batch)
                count += len(batch)
                yield (len(batch) or 1) * _PROVIDING
            ends.append(count)
        return self.domain.join(context, batches) if batches or not ends else [], ends

    def score(
        self,
        context: Context,
        batch: Any,
        top: int | None,
        exhaustive: bool,
        ends: Sequence[int] = (),
    ) -> Steps[Pass]:
        """Score a joined batch, as far as the best `top` need it. `ends` are from `generate`."""
        query = Query(self.domain, context, batch)
        evaluation = Evaluation(self.plan, self.layouts, query, self.timings)
        yield from evaluation.exhaustively() if exhaustive else evaluation.lazily(top, self.margin)
        return Pass(query, evaluation, self._provider_ids if ends else (), ends)

    def evaluate(
        self, context: Context, candidates: Any, top: int | None, exhaustive: bool
    ) -> list[Choice]:
        """The best `top` of these candidates."""
        batch = self.domain.join(context, [candidates])
        if len(batch) == 1 and self._can_score_one and self.timings is None:
            return score_one(self.plan, context, batch)
        scored = run_to_end(self.score(context, batch, top, exhaustive))
        return scored.choices(top, self.margin, Choice)

    def one_pass(self, context: Context, top: int | None, exhaustive: bool) -> Steps[Choices]:
        """The best `top` of the providers' candidates."""
        batch, ends = yield from self.generate(context)
        may_repeat = self._may_repeat and top != 1
        # Each of the best may come from every provider.
        enough = top * len(self.providers) if top and may_repeat else top
        scored = yield from self.score(context, batch, enough, exhaustive, ends)
        choices = scored.choices(enough, self.margin, self.make_choice)
        if may_repeat:
            choices[:] = _first_of_each(choices, self.domain.key_of)[:top]
        return choices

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
        for fallback, runner in self.attempts():
            context = runner.bind(context)
            found = yield from runner.choose(context, top, exhaustive)
            choices = list(self.domain.finish(context, found[:top]))
            action = runner.action_for(context, choices)
            if choices or (action and not runner.providers):
                return self.decision(runner, context, choices, action, fallback, None)
            failures.append(found)
        reason = self.why_none(
            each.source.vetoes() if isinstance(each, Choices) else None for each in failures
        )
        return self.decision(runner, context, [], action, None, reason)

    def attempts(self) -> list[tuple[str | None, Runner]]:
        """This runner and then each fallback's, with the fallback's id."""
        return [(None, self), *self.fallbacks.items()]

    def choose(self, context: Context, top: int | None, exhaustive: bool) -> Steps[Any]:
        """The choices of the domain's `decide`."""
        try:
            if not self.is_search:
                return (
                    (yield from self.one_pass(context, top, exhaustive)) if self.providers else []
                )
            result = self.domain.decide(self.pipeline, context, top=top, exhaustive=exhaustive)
            return (yield from result) if isinstance(result, Generator) else result
        except OutwitError:
            raise
        except Exception as error:
            raise blame(self.domain, error) from error

    def action_for(self, context: Context, choices: Sequence[Choice]) -> Action | None:
        """What to do about the first of the choices, or about having none."""
        best, may_draw = choices[0] if choices else None, self.domain.draws_actions
        return pick_action(self.actions, self.action, context, best, may_draw=may_draw)

    def decision(
        self,
        last: Runner,
        context: Context,
        choices: list[Choice],
        action: Action | None,
        fallback: str | None,
        reason: str | None,
    ) -> Decision:
        """This pipeline's decision, where `last` is the last of the `attempts` that ran."""
        explain = functools.partial(last._explain, context, fallback, reason)
        return Decision(choices, action, context, fallback, reason, explain, pipeline=self.pipeline)

    def why_none(self, vetoes: Iterable[Counter[str] | None]) -> str:
        """Why nothing was chosen, from the vetoes in each of the `attempts`: None for a search."""
        return "; ".join(
            (f"with the fallback {fallback!r}, " if fallback else "") + runner._why_none(counts)
            for (fallback, runner), counts in zip(self.attempts(), vetoes, strict=True)
        )

    def _why_none(self, vetoes: Counter[str] | None) -> str:
        if not self.providers:
            return "no action is available" if self.actions else "it has no providers or actions"
        if vetoes is None:
            return "the search found none"
        if not vetoes:
            return f"no candidates came from {', '.join(self._provider_ids)}"
        counts = [f"{count} by {name}" for name, count in vetoes.most_common()]
        return f"every candidate was vetoed: {', '.join(counts)}"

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
        scored = [(stage, float(raw[stage.id])) for stage in self.plan.stages if stage.id in raw]
        shares = {stage.id: float(stage.shares(score, score)[0]) for stage, score in scored}
        return Verdict(
            choice.candidate, choice.provider, raw, self.plan.explained(shares), choice.score
        )

    def provide_in_scope(self, entry: Entry, context: Context, room: int) -> Any:
        """Those of a provider's candidates that its `when` admits; None if it takes no part."""
        if (tests := candidate_tests(entry, context)) is None:
            return None
        check_subject(entry, context)
        batch = self.provide(entry, context, room)
        if not tests:
            return batch
        batch = self.domain.join(context, [batch])
        query = Query(self.domain, context, batch)
        return self.domain.take(batch, passing(entry, tests, query.at, query.everyone))

    def provide(self, entry: Entry, context: Context, room: int) -> Any:
        """One provider's batch, which may hold at most `room` candidates."""
        started = perf_counter() if self.timings is not None else 0.0
        try:
            batch = entry.component.generate(context)
            batch = list(batch) if type(batch) is GeneratorType else batch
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


def _first_of_each(choices: Sequence[Choice], key_of: Callable[[Any], Hashable]) -> list[Choice]:
    firsts: dict[Hashable, Choice] = {}
    for choice in choices:
        key = key_of(choice.candidate)
        firsts.setdefault(object() if key is None else key, choice)
    return list(firsts.values())


def _enabled(entries: Sequence[Entry]) -> tuple[Entry, ...]:
    return tuple(
        attrs.evolve(entry, component=with_id(entry.component, entry.id))
        for entry in entries
        if entry.enabled
    )
