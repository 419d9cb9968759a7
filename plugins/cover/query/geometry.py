"""Geometry for providers and scorers: rings of points, view cones and distances."""

from __future__ import annotations

import functools
import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from outwit import InputError
from outwit.plugins.space.geometry.points import as_number, as_point, as_points
from outwit.plugins.space.kernels import brief
from outwit.plugins.space.sight.cone import is_in_cone

Floats = NDArray[np.float64]


def in_cone(offsets: ArrayLike, forward: ArrayLike, fov: ArrayLike) -> NDArray[np.bool_]:
    """Whether each offset from an eye lies within a view cone, as an agent's senses judge it.

    The cone is `fov` degrees wide about `forward`, in the ground plane, and includes its edges.
    Vectors lie along the last axis, and the three arguments broadcast.

    >>> in_cone([(5, 0), (5, 5), (0, 5)], forward=(1, 0), fov=90).tolist()
    [True, True, False]
    """
    offsets, forward = np.asarray(offsets), np.asarray(forward)
    dx, dy = offsets[..., 0], offsets[..., 1]
    return np.asarray(is_in_cone(dx, dy, forward[..., 0], forward[..., 1], np.asarray(fov)))


def ring_points(
    centre: ArrayLike,
    radius: float,
    count: int,
    *,
    rings: int = 1,
    inner: float | None = None,
    growing: bool = False,
    jitter: float = 0.0,
    rng: np.random.Generator | None = None,
) -> Floats:
    """`count` points, divided evenly among horizontal rings around an (x, y) or (x, y, z) centre.

    The outermost ring is at `radius`. The innermost is at `inner`, by default `radius / rings`. The
    rings are evenly spaced, or with `growing` each is larger than the last by the same factor.
    `jitter` moves each point up to that many metres inwards and along its ring, using `rng`.

    >>> ring_points((10, 20), radius=2, count=4).round().tolist()
    [[12.0, 20.0], [10.0, 22.0], [8.0, 20.0], [10.0, 18.0]]
    """
    polar, jitter_ranges = _ring_pattern(rings, count, radius, jitter, inner, growing)
    if jitter and rng is None:
        raise InputError("jitter needs an `rng`, such as `context.rng(self)`")
    points = as_point(centre, "centre")[None].repeat(count, axis=0)
    _add_polar_offsets(
        points, polar, jitter_ranges, rng.random((2, count)) if rng and jitter else jitter_ranges
    )
    return points


@brief
def _add_polar_offsets(
    points: Floats, polar: Floats, jitter_ranges: Floats, randoms: Floats
) -> None:
    for row in range(len(points)):
        radius = polar[0, row] + jitter_ranges[0, row] * randoms[0, row]
        angle = polar[1, row] + jitter_ranges[1, row] * randoms[1, row]
        points[row, 0] += math.cos(angle) * radius
        points[row, 1] += math.sin(angle) * radius


@functools.lru_cache(maxsize=32)
def _ring_pattern(
    rings: int, count: int, radius: float, jitter: float, inner: float | None, growing: bool
) -> tuple[Floats, Floats]:
    """(2, count) each: every point's radius and angle, and how far jitter may change them."""
    if not (0 < radius < math.inf and 0 <= jitter < math.inf and rings >= 1 and count >= 0):
        raise InputError(
            "expected radius > 0, count >= 0, rings >= 1 and jitter >= 0, "
            f"got {radius}, {count}, {rings} and {jitter}"
        )
    inner = radius / rings if inner is None else min(as_number(inner, "inner", 1e-6), radius)
    radii = (np.geomspace if growing else np.linspace)(radius, inner, rings)[::-1]
    # If the points do not divide evenly among the rings, the outer rings get the extra ones.
    sizes = (np.arange(rings) + count) // rings
    ring = np.arange(rings).repeat(sizes)
    index_in_ring = np.arange(count) - (sizes.cumsum() - sizes)[ring]
    radii, angles = radii[ring], (index_in_ring + 0.5 * (ring % 2)) * math.tau / sizes[ring]
    jitter_ranges = np.stack((-np.minimum(radii, jitter), 2 * jitter / radii))
    return np.stack((radii, angles - jitter / radii)), jitter_ranges


def nearest_distances(points: Floats, others: Floats) -> Floats:
    """The distance from each point to the nearest of the others."""
    points = as_points(points, "positions")
    nearest = np.empty(len(points))
    _nearest_distances(points, as_points(others), nearest)
    return nearest


@brief
def _nearest_distances(points: Floats, others: Floats, nearest: Floats) -> None:
    for row in range(len(points)):
        min_squared = math.inf
        for other in range(len(others)):
            dx, dy = others[other, 0] - points[row, 0], others[other, 1] - points[row, 1]
            min_squared = min(
                min_squared, dx * dx + dy * dy + (others[other, 2] - points[row, 2]) ** 2
            )
        nearest[row] = math.sqrt(min_squared)
