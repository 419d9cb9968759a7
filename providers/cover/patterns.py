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
    offsets = points - context.centre
    inside: NDArray[np.bool_] = (
        np.hypot(offsets[:, 0], offsets[:, 1]) <= context.search_radius + 1e-9
    )
    return inside


def walkable(
    context: CoverContext, points: Floats, reach: float = 2.0, rise: float = math.inf
) -> Floats:
    """The nearest walkable point to each of the points that has one within reach, once each."""
    nearest, found = context.navigation.nearest(points, reach, rise)
    return nearest[found][distinct(nearest[found])]


def scattered(centre: Floats, radius: float, count: int, rng: np.random.Generator) -> Floats:
    """Random points spread evenly over a level disc."""
    angles, areas = rng.random((2, count))
    points: Floats = centre + headings(angles * math.tau) * (radius * np.sqrt(areas))[:, None]
    return points


def bearing(vector: Floats) -> float:
    """The angle of a vector in the ground plane, in radians."""
    return math.atan2(vector[1], vector[0])


def level_units(vectors: Floats) -> Floats:
    """The vectors laid flat, at length 1; or zero where they point straight up or nowhere."""
    flat = vectors * (1.0, 1.0, 0.0)
    lengths = np.hypot(flat[..., :1], flat[..., 1:2])
    units: Floats = flat / np.where(lengths > 1e-9, lengths, np.inf)
    return units


def distinct(points: Floats, apart: float = 1e-3) -> NDArray[np.intp]:
    """The row of the first of the points in each cube of this side."""
    cubes = np.round(points / apart).astype(np.int64)
    keys = (cubes[:, 0] << 42) + (cubes[:, 1] << 21) + cubes[:, 2]
    return np.sort(np.unique(keys, return_index=True)[1])


def once_each(points: Floats, normals: Floats | None = None) -> Candidates:
    """A batch with no place twice, which snapping, above all to waypoints, can bring about."""
    return Candidates.from_points(points, normals)[distinct(points)]


def at_most(count: int, candidates: Candidates) -> Candidates:
    """An even spread of the batch, if it is larger than this."""
    if len(candidates) <= count:
        return candidates
    return candidates[np.linspace(0, len(candidates) - 1, count).astype(np.intp)]
