"""Why a candidate was removed, in words."""

from __future__ import annotations

from typing import NamedTuple

from outwit import VETO, Pipeline, Verdict


class Veto(NamedTuple):
    """A filter's name or a scorer's id, and what it found in a few words."""

    by: str
    reason: str


def firm_veto(pipeline: Pipeline, verdict: Verdict) -> Veto | None:
    """The veto that no change of weights would lift, if any. A factor of 0 is not one.

    The domain's own refusal comes first, since no change to the scorers would lift it either.
    """
    if verdict.total is not None:
        return None
    if (name := verdict.refused_by) is not None:
        return Veto(name, pipeline.domain.refusals.get(name, f"refused: {name}"))
    for entry in sorted(pipeline.scorers, key=lambda each: each.id != verdict.vetoed_by):
        raw = verdict.raw.get(entry.id)
        if raw == VETO:
            return Veto(entry.id, f"{entry.id} rules it out")
        if raw is not None and entry.require is not None and raw < entry.require:
            # A score just short of the threshold must not be rounded up to it.
            score = f"{raw:.3g}" if float(f"{raw:.3g}") < entry.require else repr(raw)
            reason = f"{entry.id} scores {score}, below the required {entry.require:g}"
            return Veto(entry.id, reason)
    return None
