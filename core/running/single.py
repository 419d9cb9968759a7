"""Scoring a batch of one with no arrays, for a search that rates its leaves one at a time."""

from __future__ import annotations

from typing import Any

from outwit.core.interfaces.choice import Choice
from outwit.core.interfaces.context import Context
from outwit.core.interfaces.contracts import checked_score
from outwit.core.running.scoring import Plan


def score_one(plan: Plan, context: Context, batch: Any) -> list[Choice]:
    """The batch's one candidate as a choice, as an `Evaluation` would give it, unless vetoed."""
    scores, shares = {}, []
    for stage in plan.stages:
        raw = checked_score(stage.scorer, stage.call(context, batch), stage.bounds)
        if not stage.passes(raw):
            return []
        scores[stage.id] = raw
        shares.append(stage.shares(raw, raw)[0])
    return [Choice(batch[0], plan.total(shares), scores)]
