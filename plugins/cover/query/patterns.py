"""Geometry for providers and scorers, a plugin's too: rings of points, and the view cone."""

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
    """Whether offsets from an eye lie within a field of view, as an agent's senses judge it.

    The cone is `fov` degrees wide about `forward`, in the ground plane, and includes its edges.
    Vectors are along the last axis, and the three arguments broadcast.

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
    """`count` points, shared evenly among level rings about an (x, y) or (x, y, z) centre.

    The outermost ring is at `radius`, and the innermost at `inner`, by default `radius / rings`.
    They are evenly spaced or, if `growing`, each is larger than the last by the same factor. Each
    point strays by up to `jitter` metres inwards, and as much along its ring, drawn from `rng`.

    >>> ring_points((10, 20), radius=2, count=4).round().tolist()
    [[12.0, 20.0], [10.0, 22.0], [8.0, 20.0], [10.0, 18.0]]
    """
    polar, spans = _ring_pattern(rings, count, radius, jitter, inner, growing)
    if jitter and rng is None:
        raise InputError("jitter needs an `rng`, such as `context.rng(self)`")
    points = as_point(centre, "centre")[None].repeat(count, axis=0)
    _move_out(points, polar, spans, rng.random((2, count)) if rng and jitter else spans)
    return points


@brief
def _move_out(points: Floats, polar: Floats, spans: Floats, draws: Floats) -> None:
    for row in range(len(points)):
        radius = polar[0, row] + spans[0, row] * draws[0, row]
        angle = polar[1, row] + spans[1, row] * draws[1, row]
        points[row, 0] += math.cos(angle) * radius
        points[row, 1] += math.sin(angle) * radius


@functools.lru_cache(maxsize=32)
def _ring_pattern(
    rings: int, count: int, radius: float, jitter: float, inner: float | None, growing: bool
) -> tuple[Floats, Floats]:
    """Where the range of each point's radius and angle starts, and how far it runs."""
    if not (0 < radius < math.inf and 0 <= jitter < math.inf and rings >= 1 and count >= 0):
        raise InputError(
            "expected radius > 0, count >= 0, rings >= 1 and jitter >= 0, "
            f"got {radius}, {count}, {rings} and {jitter}"
        )
    inner = radius / rings if inner is None else min(as_number(inner, "inner", 1e-6), radius)
    radii = (np.geomspace if growing else np.linspace)(radius, inner, rings)[::-1]
    # Where they do not divide evenly, the outer rings get the spare points.
    sizes = (np.arange(rings) + count) // rings
    ring = np.arange(rings).repeat(sizes)
    place = np.arange(count) - (sizes.cumsum() - sizes)[ring]
    radii, angles = radii[ring], (place + 0.5 * (ring % 2)) * math.tau / sizes[ring]
    spans = np.stack((-np.minimum(radii, jitter), 2 * jitter / radii))
    return np.stack((radii, angles - jitter / radii)), spans


def nearest_distances(points: Floats, others: Floats) -> Floats:
    """The distance from each point to the nearest of the others."""
    points = as_points(points, "positions")
    nearest = np.empty(len(points))
    _nearest_distances(points, as_points(others), nearest)
    return nearest


@brief
def _nearest_distances(points: Floats, others: Floats, nearest: Floats) -> None:
    for row in range(len(points)):
        least = math.inf
        for other in range(len(others)):
            dx, dy = others[other, 0] - points[row, 0], others[other, 1] - points[row, 1]
            least = min(least, dx * dx + dy * dy + (others[other, 2] - points[row, 2]) ** 2)
        nearest[row] = math.sqrt(least)
