"""Why a candidate was removed, in words."""

from __future__ import annotations

from typing import NamedTuple

from outwit import VETO, Pipeline, Verdict
from outwit.core.loading.plugins import summary_of


class Veto(NamedTuple):
    """A filter's name or a scorer's id, what it found in a few words, and what it is for."""

    by: str
    reason: str
    meaning: str


def veto_of(pipeline: Pipeline, verdict: Verdict) -> Veto | None:
    """The domain's own refusal comes first, since no change to the scorers would lift it."""
    if verdict.total is not None:
        return None
    entry = next((each for each in pipeline.scorers if each.id == verdict.vetoed_by), None)
    if verdict.refused_by is not None or entry is None:
        name = verdict.refused_by or str(verdict.vetoed_by)
        return Veto(name, pipeline.domain.refusals.get(name, f"refused: {name}"), "")
    raw = verdict.raw[entry.id]
    if raw == VETO:
        reason = f"{entry.id} rules it out"
    elif entry.require is not None and raw < entry.require:
        # A score just short of the threshold must not be rounded up to it.
        score = f"{raw:.3g}" if float(f"{raw:.3g}") < entry.require else repr(raw)
        reason = f"{entry.id} scores {score}, below the required {entry.require:g}"
    else:
        reason = f"{entry.id} makes the product 0"
    return Veto(entry.id, reason, summary_of(type(entry.component)))
