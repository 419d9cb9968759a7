"""Means and rates with their intervals.

The games of one deal resemble one another, so each function takes its samples grouped by deal, and
measures the spread between the deals.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence

import attrs

Z95 = 1.959963984540054
# Student's t for 95% and 1 to 4 degrees of freedom, where the series below is not yet close.
_T95 = (12.7062, 4.3027, 3.1824, 2.7764)

ByDeal = Collection[Sequence[float]]


@attrs.frozen
class Estimate:
    """A mean, and its 95% confidence interval as (low, high), which one sample cannot give."""

    mean: float
    ci95: tuple[float, float] | None


def mean_of(deals: ByDeal) -> Estimate:
    """The mean, with Student's interval."""
    count, mean, squares = _moments(deals)
    if (freedom := len(deals) - 1) < 1:
        return Estimate(mean, None)
    half = _student(freedom) * math.sqrt(squares * len(deals) / freedom) / count
    return Estimate(mean, (mean - half, mean + half))


def rate_of(deals: ByDeal) -> Estimate:
    """The share of ones, with Wilson's interval, which holds near 0 and 1 too."""
    if not deals:
        return Estimate(0.0, (0.0, 1.0))
    count, share, squares = _moments(deals)
    # Games that agree within a deal count as fewer. If all agree, each deal counts as one.
    independent = count * share * (1 - share)
    effective = count / max(squares / independent, 1.0) if independent else len(deals)
    spread = Z95**2 / effective
    half = math.sqrt(spread * share * (1 - share) + spread**2 / 4)
    low, high = ((share + spread / 2 + sign * half) / (1 + spread) for sign in (-1, 1))
    return Estimate(share, (max(low, 0.0), min(high, 1.0)))


def _moments(deals: ByDeal) -> tuple[int, float, float]:
    """The count, the mean, and the sum of the squares of each deal's total deviation."""
    count, sums = sum(map(len, deals)), [math.fsum(deal) for deal in deals]
    mean = math.fsum(sums) / count
    deviations = [total - mean * len(deal) for total, deal in zip(sums, deals, strict=True)]
    return count, mean, math.fsum(each * each for each in deviations)


def _student(freedom: int) -> float:
    if freedom <= len(_T95):
        return _T95[freedom - 1]
    z = Z95
    t = z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
    return t + (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / (384 * freedom**3)
