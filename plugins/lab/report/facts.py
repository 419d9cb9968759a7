"""All that a report shows, as plain data."""

from __future__ import annotations

import json
import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from outwit import Decision, Domain, InputError, Map, Pipeline, Verdict, blame, quote
from outwit.core.interfaces.context import name_of
from outwit.core.loading.conditions import when_table
from outwit.core.loading.plugins import summary_of
from outwit.core.loading.recipe import Entry
from outwit.core.loading.writing import as_text
from outwit.core.running.scopes import applies, subject_of
from outwit.plugins.lab.report.vetoes import veto_of

_MOST_RANKED, _MOST_VETOED = 2000, 1000


def facts_of(pipeline: Pipeline, decision: Decision, domain: Domain) -> dict[str, Any]:
    """The decision, made again exhaustively, in the words of this domain."""
    explanation, context = decision.explain(), decision.context
    # With no choice, the last fallback is the one that is explained.
    fallback = decision.fallback or (
        next(reversed(pipeline.fallbacks), None) if decision.reason else None
    )
    explained = pipeline.fallbacks[fallback] if fallback else pipeline
    ranked = [each for each in explanation.verdicts if each.total is not None]
    verdicts = (
        ranked[:_MOST_RANKED] + [v for v in explanation.verdicts if v.total is None][:_MOST_VETOED]
    )
    candidates = [each.candidate for each in verdicts]
    best, action = decision.best, decision.action
    is_drawn = domain.draws_actions and not (best and best.action)
    actions = [
        _entry(each)
        | {"available": applies(each, context) and bool(each.component.is_available(context, best))}
        for each in (explained.actions if is_drawn else ())
    ]
    facts: dict[str, Any] = {
        "pipeline": pipeline.name,
        "description": pipeline.description,
        "fallback": fallback,
        "reason": None if action and not best else decision.reason,
        "choice": best and domain.to_text(best.candidate),
        "action": action and name_of(action),
        "move": _move(decision),
        # An explanation puts the winner first, even one that was drawn from within the margin.
        "chosen": 0 if best and ranked else None,
        "margin": explained.margin,
        "is_search": explanation.is_search,
        "position": _position(domain, context, candidates),
        "key": domain.key,
        "vetoes": _vetoes(explained, explanation.verdicts),
        "ranked": len(ranked),
        "most_ranked": _MOST_RANKED,
        "count": len(explanation.verdicts),
        "combine": explained.combine,
        "scorers": [_entry(each) for each in explained.scorers],
        "actions": actions,
        "candidates": [
            _candidate(explained, domain, each) | row
            for each, row in zip(verdicts, _scores(explained, verdicts, 17), strict=True)
        ],
        "timings": [[name, 1e3 * seconds] for name, seconds in explanation.timings.items()],
    }
    try:
        sliders = [("scorers", explained.scorers), ("actions", explained.actions[: len(actions)])]
        facts["toml"] = _template(pipeline, fallback, sliders)
    except InputError as error:  # A pipeline that was made in code may hold any object.
        facts |= {"toml": [], "unsaved": str(error)}
    if chart := _map(explained, context, candidates):
        facts["map"] = chart
    return facts


def _move(decision: Decision) -> str | None:
    """The action's command, if that can put itself into words."""
    command = decision.perform() if decision.action else None
    return None if command is None or type(command).__str__ is object.__str__ else str(command)


def _candidate(pipeline: Pipeline, domain: Domain, verdict: Verdict) -> dict[str, Any]:
    facts = {"text": domain.to_text(verdict.candidate), "provider": verdict.provider}
    veto = veto_of(pipeline, verdict)
    return facts | ({"vetoed_by": veto.by, "veto": veto.reason} if veto else {})


def _vetoes(pipeline: Pipeline, verdicts: Sequence[Verdict]) -> list[dict[str, Any]]:
    """How many candidates each scorer or filter removed, of all that there were."""
    vetoes = list(filter(None, (veto_of(pipeline, each) for each in verdicts)))
    meanings = {each.by: each.meaning for each in vetoes}
    counts = Counter(each.by for each in vetoes).most_common()
    return [{"by": name, "count": count, "meaning": meanings[name]} for name, count in counts]


def _position(domain: Domain, context: Any, candidates: Sequence[Any]) -> list[Any]:
    def piece(text: object, colour: object = None, rows: Sequence[int] = ()) -> dict[str, Any]:
        return {
            "text": str(text),
            "colour": colour and str(colour),
            "candidates": [*map(int, rows)],
        }

    try:
        return [
            [str(title), [piece(*each) if type(each) is tuple else piece(each) for each in pieces]]
            for title, pieces in domain.to_position(context, candidates)
            if pieces
        ]
    except Exception as error:
        raise blame(domain, error) from error


def _map(pipeline: Pipeline, context: Any, candidates: Sequence[Any]) -> dict[str, Any] | None:
    """The domain's map, with the scores of each square of its heat map."""
    domain = pipeline.domain
    try:
        chart = domain.to_map(context, candidates)
    except Exception as error:
        raise blame(domain, error) from error
    if chart is None:
        return None
    if not isinstance(chart, Map):
        raise blame(domain, f"returned {quote(chart)} from to_map, not an outwit.Map")
    drawing, heat = chart.drawing, []
    if len(drawing.candidates) != len(candidates):
        raise blame(domain, f"marked {len(drawing.candidates)} of {len(candidates)} candidates")
    if drawing.heat_batch is not None:
        heat = pipeline.verdicts(context, drawing.heat_batch)
    drawn = attrs.asdict(drawing, recurse=False, filter=lambda f, _: f.name != "heat_batch")
    return drawn | {"heat": _scores(pipeline, heat, 4)}


def _entry(entry: Entry) -> dict[str, Any]:
    summary = summary_of(type(entry.component))
    if subject := subject_of(entry):
        summary += f" Its subject is {subject}."
    if entry.when:
        summary += f" Only when {json.dumps(when_table(entry.when), ensure_ascii=False)}."
    return {"id": entry.id, "weight": entry.weight, "summary": summary}


def _scores(pipeline: Pipeline, verdicts: Sequence[Verdict], digits: int) -> list[dict[str, Any]]:
    """Each scorer's score before and after its curve, and the `rest` that the domain added.

    A score is None if it is a veto, or if the scorer took no part.
    """
    scorers, combined = pipeline.scorers, math.prod if pipeline.combine == "product" else sum

    def plain(values: Any) -> list[float | None]:
        return [float(f"{each:.{digits}g}") if math.isfinite(each) else None for each in values]

    raw = np.array([[v.raw.get(e.id, np.nan) for e in scorers] for v in verdicts]).reshape(
        len(verdicts), len(scorers)
    )
    shaped = np.where(np.isfinite(raw), raw, np.nan)
    for column, entry in enumerate(scorers):
        if entry.curve and (known := np.isfinite(raw[:, column])).any():
            shaped[known, column] = entry.curve(raw[known, column])
    sums = [combined(each.weighted.values()) for each in verdicts]
    return [
        {"raw": plain(raw[row]), "shaped": plain(shaped[row])}
        | {"rest": None if each.total is None else round(each.total - sums[row], 9) + 0.0}
        for row, each in enumerate(verdicts)
    ]


def _template(
    pipeline: Pipeline, fallback: str | None, sliders: Sequence[tuple[str, Sequence[Entry]]]
) -> list[str | int]:
    """The pipeline's TOML in pieces, with a slider's number wherever its weight goes."""
    table = pipeline.to_table()
    mark, layers = (
        "@",
        [each for each in table.get("fallbacks", ()) if each["id"] == fallback] + [table],
    )
    while mark in as_text(table):
        mark += "@"
    for number, (kind, entry) in enumerate(
        (kind, each) for kind, entries in sliders for each in entries
    ):
        rows = (row for layer in layers for row in layer.get(kind, ()) if "weight" in row)
        own = next(
            row for row in rows if row.get("id", row.get("use", "").rpartition(":")[2]) == entry.id
        )
        own["weight"] = f"{mark}{number}{mark}"
    pieces = re.split(f'"{mark}([0-9]+){mark}"', as_text(table))
    return [int(piece) if row % 2 else piece for row, piece in enumerate(pieces)]
