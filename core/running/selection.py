"""Selection: the best totals in order, with the winner drawn among those within the margin."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from outwit.core.interfaces.randomness import derive_seed, derive_uniform

Rows = NDArray[np.intp]


def threshold(totals: NDArray[np.float64], top: int, margin: float) -> float:
    """The total below which a candidate can be neither among the best `top`, nor the winner."""
    return float(totals.item(totals.argmax()) if top == 1 else np.sort(totals)[-top]) - margin


def ranked(
    rows: Rows, totals: NDArray[np.float64], seed: int, top: int | None, margin: float
) -> list[tuple[int, float]]:
    """The (row, total) of the best `top`, in order, the first drawn within `margin`."""
    if top and len(rows) > top:
        contenders = totals >= threshold(totals, top, margin)
        rows, totals = rows[contenders], totals[contenders]
    if len(rows) > 1:
        # A tie key follows from the seed and the row, so scoring has no say in it.
        ties = derive_uniform(derive_seed(seed, "ties"), rows)
        order = np.lexsort((ties, -totals))
        near = np.count_nonzero(totals >= totals[order[0]] - margin)
        drawn = int(np.argmin(ties[order[:near]]))
        order[: drawn + 1] = np.concatenate((order[drawn : drawn + 1], order[:drawn]))
        rows, totals = rows[order], totals[order]
    return list(zip(rows[:top].tolist(), totals[:top].tolist(), strict=True))
