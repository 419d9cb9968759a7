"""One decision as the plain data that a page's `DecisionPanel` shows. It holds no map."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from outwit import Choice, Decision, Domain, InputError, Pipeline, Summary, Verdict, blame, quote
from outwit.core.running.scopes import applies
from outwit.plugins.lab.report.entries import ask, entry_data, explains, idle_providers, readings
from outwit.plugins.lab.report.saving import toml_template
from outwit.plugins.lab.report.scores import score_rows
from outwit.plugins.lab.report.vetoes import firm_veto


class DecisionData(NamedTuple):
    """The data of a panel, which is valid JSON, and what `map_data` needs to draw its map.

    Attributes:
        pipeline: The pipeline that is explained, which may be a fallback.
        candidates: Those that the panel lists, in its order.
    """

    panel: dict[str, Any]
    pipeline: Pipeline
    context: Any
    candidates: list[Any]


def decision_data(
    pipeline: Pipeline,
    decision: Decision,
    shown_by: Domain | None = None,
    *,
    most_ranked: int = 2000,
    most_vetoed: int = 1000,
    digits: int = 17,
    template: Callable[..., list[str | int]] = toml_template,
) -> DecisionData:
    """The decision, made again exhaustively, in the words of its domain or of `shown_by`.

    A page of many decisions keeps fewer `digits` of each score, and caches `template`.
    """
    explanation, context, domain = decision.explain(), decision.context, shown_by or pipeline.domain
    # With no choice, the last fallback is the one that is explained.
    fallback = decision.fallback or (
        next(reversed(pipeline.fallbacks), None) if decision.reason else None
    )
    explained = pipeline.fallbacks[fallback] if fallback else pipeline
    everyone, is_search = explanation.verdicts, explanation.is_search
    ranked = [each for each in everyone if each.total is not None]
    vetoed = [each for each in everyone if each.total is None]
    verdicts = ranked[:most_ranked] + vetoed[:most_vetoed]
    candidates = [each.candidate for each in verdicts]
    vetoes = [firm_veto(explained, each) for each in vetoed]
    vetoers = Counter(v.by if v else e.vetoed_by for v, e in zip(vetoes, vetoed, strict=True))
    summary, actions = _summary(domain, decision), _actions(explained, decision)
    panel: dict[str, Any] = {
        "pipeline": pipeline.name,
        "description": pipeline.description,
        "fallback": fallback,
        "headline": summary and str(summary.headline),
        "why": summary and str(summary.reason),
        "reason": None if decision.action and not decision.best else decision.reason,
        "choice": decision.best and domain.to_text(decision.best.candidate),
        "action": decision.action and context.id_of(decision.action),
        "move": _move(decision),
        # An explanation puts the winner first, even one that was drawn from within the margin.
        "chosen": 0 if decision.best and ranked else None,
        "margin": explained.margin,
        "is_search": is_search,
        "position": _position(domain, context, candidates, summary),
        "key": domain.key,
        "vetoes": vetoers.most_common(),
        "idle": [] if is_search else idle_providers(explained, context, everyone),
        "count": len(everyone),
        "most_ranked": most_ranked,
        # Whether a candidate that is left out could win under other weights.
        "is_cut": len(ranked) > most_ranked or not all(vetoes[most_vetoed:]),
        "combine": explained.combine,
        "scorers": [entry_data(each) for each in explained.scorers],
        "actions": actions,
        "candidates": _candidates(explained, domain, context, verdicts, len(everyone), digits),
        "timings": [[name, 1e3 * seconds] for name, seconds in explanation.timings.items()],
    }
    try:
        panel["toml"] = template(pipeline, fallback, bool(actions))
    except InputError as error:  # A pipeline that was made in code may hold any object.
        panel |= {"toml": [], "unsaved": str(error)}
    return DecisionData(panel, explained, context, candidates)


def _summary(domain: Domain, decision: Decision) -> Summary | None:
    summary = ask(domain, domain.to_summary, decision)
    if not isinstance(summary, Summary | None):
        raise blame(domain, f"returned {quote(summary)} from to_summary, not an outwit.Summary")
    return summary


def _move(decision: Decision) -> str | None:
    """The action's command, if that can put itself into words."""
    command = decision.perform() if decision.action else None
    return None if command is None or type(command).__str__ is object.__str__ else str(command)


def _actions(pipeline: Pipeline, decision: Decision) -> list[dict[str, Any]]:
    """The actions among which one was drawn; none if the choice named its own."""
    best, context = decision.best, decision.context
    if not pipeline.domain.draws_actions or (best and best.action):
        return []
    return [
        entry_data(each)
        | {"available": applies(each, context) and bool(each.component.is_available(context, best))}
        for each in pipeline.actions
    ]


def _candidates(
    pipeline: Pipeline,
    domain: Domain,
    context: Any,
    verdicts: Sequence[Verdict],
    count: int,
    digits: int,
) -> list[dict[str, Any]]:
    rows = [each.row for each in verdicts if each.row is not None]
    bonuses, texts = None, [dict[int, str]() for _ in verdicts]
    has_bonus = type(pipeline.domain).score_bonus is not Domain.score_bonus
    needs_batch = rows and (has_bonus or any(map(explains, pipeline.scorers)))
    # A domain's own `decide` may have made its one pass over other candidates than these.
    if needs_batch and len(batch := pipeline.generate(context)) == count:
        texts = readings(pipeline, context, batch, verdicts)
        if (given := pipeline.domain.score_bonus(context, batch)) is not None:
            bonuses = np.asarray(given, np.float64)[rows]
    # Ranking equal totals gives the order in which this seed prefers the rows, under any weights.
    equals = [Choice(row, 0.0) for row in range(max(rows, default=-1) + 1)]
    priority = {c.candidate: n for n, c in enumerate(pipeline.select(context, equals, None))}
    found = []
    scores = score_rows(pipeline, verdicts, digits, bonuses)
    for index, (verdict, rated) in enumerate(zip(verdicts, scores, strict=True)):
        candidate, veto = verdict.candidate, firm_veto(pipeline, verdict)
        is_bonus = rated["rest"] and verdict.row is not None
        optional = {
            "provider": verdict.provider,
            "note": str(ask(domain, domain.explain_candidate, context, candidate)),
            "bonus": is_bonus and str(ask(domain, domain.explain_bonus, context, candidate)),
            "readings": texts[index],
            "veto": veto and veto._asdict(),
        }
        rated |= {"text": domain.to_text(candidate), "priority": priority.get(verdict.row, index)}
        found.append(rated | {key: value for key, value in optional.items() if value})
    return found


def _position(
    domain: Domain, context: Any, candidates: Sequence[Any], summary: Summary | None
) -> list[Any]:
    marks = summary.marks if summary else {}

    def piece(
        text: object, colour: object = None, rows: Sequence[int] = (), note: object = ""
    ) -> dict[str, Any]:
        words = {"colour": colour, "note": note, "mark": marks.get(str(text))}
        given = {key: str(value) for key, value in words.items() if value}
        return {"text": str(text), "candidates": [*map(int, rows)], **given}

    def rows() -> list[Any]:
        return [
            [str(title), [piece(*each) if type(each) is tuple else piece(each) for each in pieces]]
            for title, pieces in domain.to_position(context, candidates)
            if pieces
        ]

    return ask(domain, rows)
