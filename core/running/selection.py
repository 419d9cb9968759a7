"""Selection: the best totals in order, with the winner drawn among those within the margin."""

from __future__ import annotations

from collections.abc import Callable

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
        contenders = (totals >= threshold(totals, top, margin)).nonzero()[0]
        if len(contenders) == 1:
            return [(rows.item(only := contenders.item()), totals.item(only))]
        rows, totals = rows[contenders], totals[contenders]
    if len(rows) > 1:
        # A tie key follows from the seed and the row, so scoring has no say in it.
        ties = derive_uniform(_tie_seed(seed), rows)
        order = np.lexsort((ties, -totals))
        near = np.count_nonzero(totals >= totals[order[0]] - margin)
        drawn = int(np.argmin(ties[order[:near]]))
        order[: drawn + 1] = np.concatenate((order[drawn : drawn + 1], order[:drawn]))
        rows, totals = rows[order], totals[order]
    return list(zip(rows[:top].tolist(), totals[:top].tolist(), strict=True))


def winners(
    owners: Rows,
    rows: Rows,
    totals: NDArray[np.float64],
    seed_of: Callable[[int], int],
    margin: float,
) -> Rows:
    """For each owner of any of the rows, the row that `ranked` puts first in its own batch.

    Args:
        owners: The owner of each row of a batch that several contexts share.
        rows: The rows that were not vetoed.
        totals: The total of each of `rows`.
        seed_of: Gives the seed of an owner's context.
        margin: How far below an owner's best total its winner may be.
    """
    theirs = owners[rows]
    best = np.full(owners.max(initial=0) + 1, -np.inf)
    np.maximum.at(best, theirs, totals)
    rows = rows[totals >= best[theirs] - margin]
    contenders = np.bincount(owners[rows])
    is_drawn = contenders[owners[rows]] > 1
    if not is_drawn.any():
        return rows
    drawn, seeds = rows[is_drawn], np.zeros(len(contenders), np.uint64)
    drawing = np.flatnonzero(contenders > 1)
    seeds[drawing] = np.array([_tie_seed(seed_of(each)) for each in drawing.tolist()], np.uint64)
    ties = derive_uniform(seeds[owners[drawn]], _own_rows(owners)[drawn])
    least = np.ones(len(contenders))
    np.minimum.at(least, owners[drawn], ties)
    return np.concatenate((rows[~is_drawn], drawn[ties == least[owners[drawn]]]))


def _own_rows(owners: Rows) -> Rows:
    """Each row's place among the rows of its owner."""
    order, counts = owners.argsort(kind="stable"), np.bincount(owners)
    places = np.empty_like(order)
    places[order] = np.arange(len(order)) - (counts.cumsum() - counts).repeat(counts)
    return places


def _tie_seed(seed: int) -> int:
    return derive_seed(seed, "ties")
