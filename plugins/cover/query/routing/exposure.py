"""How much of each route is in view."""

from __future__ import annotations

import numpy as np

from outwit.plugins.space.geometry.points import Bools, Floats, Ints
from outwit.plugins.space.kernels import brief
from outwit.plugins.space.navigation import Routes
from outwit.plugins.space.sight import Sight


def exposure(
    routes: Routes, spacing: float, sight: Sight, eyes: Floats, heights: tuple[float, ...]
) -> Floats:
    """The share of each route's samples that any of the eyes sees."""
    samples, counts = routes.samples(spacing)
    shares = np.empty(len(counts))
    _shares(sight.seen(eyes, samples, heights), counts, shares)
    return shares


@brief
def _shares(seen: Bools, counts: Ints, shares: Floats) -> None:
    sample = 0
    for route in range(len(counts)):
        total = 0
        for _ in range(counts[route]):
            total, sample = total + seen[sample], sample + 1
        shares[route] = total / max(counts[route], 1)
