"""Ratings on the Elo scale: the Bradley-Terry model, fitted to all games at once."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from outwit.plugins.lab.estimates import Z95, Estimate

_ELO = 400 / math.log(10)
_MOST_STEPS, _TOLERANCE = 100, 1e-10


class Meeting(NamedTuple):
    """Two players in one game, and the first one's points: 1 for a win, or 0.5 for a draw."""

    deal: int
    first: int
    second: int
    points: float


def ratings_of(meetings: Sequence[Meeting], players: int) -> tuple[Estimate, ...]:
    """Each player's rating. Their mean is 0, and a lead of 400 means odds of ten to one."""
    columns = np.array(meetings, float).reshape(-1, 4).T
    (deal, first, second), points = columns[:3].astype(np.intp), columns[3]
    # Each player also has one drawn game, spread over the others, so a clean sweep stays finite.
    scored = (1 - np.eye(players)) / (2 * (players - 1))
    np.add.at(scored, (first, second), points)
    np.add.at(scored, (second, first), 1 - points)
    strengths, covariance = _fit(scored)

    # The model takes meetings as independent. Where a deal's agree, the sandwich estimate is wider.
    surprise = points - _expected(strengths)[first, second]
    by_deal = np.zeros((deal.max(initial=0) + 1, players))
    np.add.at(by_deal, (deal, first), surprise)
    np.add.at(by_deal, (deal, second), -surprise)
    variances = np.maximum(covariance.diagonal(), ((by_deal @ covariance) ** 2).sum(axis=0))
    halves = Z95 * _ELO * np.sqrt(variances)
    return tuple(
        Estimate(rating, (rating - half, rating + half))
        for rating, half in zip((_ELO * strengths).tolist(), halves.tolist(), strict=True)
    )


def _expected(strengths: NDArray[np.float64]) -> NDArray[np.float64]:
    """The points that each player, by row, expects from each other."""
    return np.asarray(1 / (1 + np.exp(strengths - strengths[:, None])))


def _fit(scored: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The likeliest strengths in log odds, by Newton's method, and their covariance."""
    played, strengths = scored + scored.T, np.zeros(len(scored))
    for _ in range(_MOST_STEPS):
        expected = _expected(strengths)
        weights = played * expected * (1 - expected)
        # Only differences are known. The ones that are added and taken off pin the mean at 0.
        information = np.diag(weights.sum(axis=1)) - weights
        covariance = np.linalg.inv(information + 1) - 1 / len(scored) ** 2
        step = covariance @ (scored - played * expected).sum(axis=1)
        size = np.abs(step).max()
        strengths += step / max(size, 1.0)
        if size < _TOLERANCE:
            break
    return strengths, covariance
