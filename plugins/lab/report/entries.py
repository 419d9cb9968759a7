"""A pipeline's providers, scorers and actions in words."""

from __future__ import annotations

import inspect
import itertools
import json
import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from outwit import (
    Context,
    OutwitError,
    PerCandidate,
    Pipeline,
    Scorer,
    Verdict,
    blame,
    find_fact,
    quote,
)
from outwit.core.loading.conditions import when_table
from outwit.core.loading.recipe import Entry
from outwit.core.running.scopes import candidate_tests, subject_of

_T = TypeVar("_T")
_SECTION = re.compile(r">>>|\w+:\n")


def ask(owner: object, method: Callable[..., _T], *arguments: Any) -> _T:
    """Call a plugin's method, and blame the plugin if it fails."""
    try:
        return method(*arguments)
    except OutwitError:
        raise
    except Exception as error:
        raise blame(owner, error) from error


def entry_data(entry: Entry) -> dict[str, Any]:
    """An entry's id and weight, and its docstring as far as the first section or example."""
    paragraphs = inspect.cleandoc(type(entry.component).__doc__ or "").split("\n\n")
    prose = itertools.takewhile(lambda each: not _SECTION.match(each), paragraphs)
    summary = " ".join(" ".join(prose).split())
    if subject := subject_of(entry):
        summary += f" Its subject is {subject}."
    if entry.when:
        summary += f" Only when {_when(entry)}."
    return {"id": entry.id, "weight": entry.weight, "summary": summary}


def idle_providers(
    pipeline: Pipeline, context: Context, verdicts: Sequence[Verdict]
) -> list[list[str]]:
    """The id of each provider that gave no candidate, and why."""
    active = {each.provider for each in verdicts}
    return [[e.id, _why_idle(e, context)] for e in pipeline.providers if e.id not in active]


def _why_idle(entry: Entry, context: Context) -> str:
    if (tests := candidate_tests(entry, context)) is None:
        facts = context.known_facts()
        values = ((each.fact, each, find_fact(facts, each.fact)) for each in entry.when)
        name, value = next(
            (name, value)
            for name, condition, value in values
            if not isinstance(value, PerCandidate) and not condition.holds(value)
        )
        return f"only when {_when(entry)}, and {name} is {quote(value)}"
    provider = entry.component
    if any(True for _ in ask(provider, provider.generate, context)):
        return f"no candidate meets {_when(entry)}" if tests else "the domain kept none of its own"
    return str(ask(provider, provider.explain_empty, context) or "it found no candidate")


def _when(entry: Entry) -> str:
    return json.dumps(when_table(entry.when), ensure_ascii=False)


def explains(entry: Entry) -> bool:
    """Whether a scorer overrides `explain`."""
    return type(entry.component).explain is not Scorer.explain


def readings(
    pipeline: Pipeline, context: Context, batch: Any, verdicts: Sequence[Verdict]
) -> list[dict[int, str]]:
    """For each verdict, what `Scorer.explain` says of its candidate, by the scorer's index."""
    found: list[dict[int, str]] = [{} for _ in verdicts]
    for column, entry in enumerate(pipeline.scorers):
        scored = [index for index, each in enumerate(verdicts) if entry.id in each.raw]
        if not (scored and explains(entry)):
            continue
        rows, scorer = np.array([verdicts[index].row for index in scored]), entry.component
        texts = ask(scorer, scorer.explain, context, pipeline.domain.take(batch, rows))
        if texts is None:
            continue
        if isinstance(texts, str) or len(texts) != len(rows):
            raise blame(scorer, "must give a text for each candidate from `explain`")
        for index, text in zip(scored, texts, strict=True):
            found[index][column] = str(text)
    return found
