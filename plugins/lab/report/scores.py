"""The numbers from which a page works out each total again, under any weights."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from outwit import Pipeline, Verdict
from outwit.plugins.lab.report.vetoes import firm_veto


def score_rows(
    pipeline: Pipeline, verdicts: Sequence[Verdict], digits: int, bonuses: Any = None
) -> list[dict[str, Any]]:
    """Each scorer's score before and after its curve, and the `rest` that the domain added.

    A score is None if it is a veto, or if the scorer took no part. `rest` is None for a candidate
    that no weights would let back in. Without `bonuses`, it is what the shares leave of the total.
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

    def rest(row: int, verdict: Verdict) -> float | None:
        if firm_veto(pipeline, verdict):
            return None
        if bonuses is not None:
            return float(bonuses[row])
        total = verdict.total
        return 0.0 if total is None else round(total - combined(verdict.weighted.values()), 9) + 0.0

    return [
        {"raw": plain(raw[row]), "shaped": plain(shaped[row]), "rest": rest(row, each)}
        for row, each in enumerate(verdicts)
    ]
