"""The base of the cover providers, and the patterns of points that they share."""

from __future__ import annotations

import functools
import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

import outwit
from outwit.plugins.cover import Candidates, CoverContext

Floats = NDArray[np.float64]


class CoverProvider(outwit.Provider[CoverContext, Candidates]):
    """A provider of the cover domain."""

    domain = "cover"


def headings(angles: ArrayLike) -> Floats:
    """Level unit vectors, (..., 3), at these angles in radians."""
    vectors = np.zeros((*np.shape(angles), 3))
    vectors[..., 0], vectors[..., 1] = np.cos(angles), np.sin(angles)
    return vectors


def compass(count: int) -> Floats:
    """`count` level unit vectors, evenly spread around the circle from +x."""
    return headings(np.arange(count) * (math.tau / count))


def ring_points(
    centre: Floats, radius: float, rings: int, count: int, jitter: float, rng: np.random.Generator
) -> Floats:
    """`count` points shared evenly among rings at radius / rings, 2 * radius / rings, and so on.

    Each strays by up to `jitter` inwards, and as much along its ring.
    """
    shares, angles = _ring_pattern(rings, count)
    inwards, sideways = rng.random((2, count))
    radii = shares * radius
    angles = angles + (2 * sideways - 1) * jitter / radii
    points: Floats = centre + headings(angles) * np.maximum(radii - inwards * jitter, 0)[:, None]
    return points


@functools.lru_cache(maxsize=32)
def _ring_pattern(rings: int, count: int) -> tuple[Floats, Floats]:
    # Where they do not divide evenly, the outer rings get the spare points.
    sizes = (np.arange(rings) + count) // rings
    ring = np.arange(rings).repeat(sizes)
    place = np.arange(count) - (sizes.cumsum() - sizes)[ring]
    return (ring + 1) / rings, (place + 0.5 * (ring % 2)) * math.tau / sizes[ring]


def within_radius(context: CoverContext, points: Floats) -> NDArray[np.bool_]:
    """Which points are within the search radius, in the ground plane."""
    offsets = points - context.start
    inside: NDArray[np.bool_] = (
        np.hypot(offsets[:, 0], offsets[:, 1]) <= context.settings.search_radius + 1e-9
    )
    return inside
