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
    """The share of each route's sample points that any of the eyes can see."""
    samples, counts = routes.samples(spacing)
    shares = np.empty(len(counts))
    _seen_shares(sight.seen(eyes, samples, heights), counts, shares)
    return shares


@brief
def _seen_shares(seen: Bools, counts: Ints, shares: Floats) -> None:
    sample = 0
    for route in range(len(counts)):
        seen_count = 0
        for _ in range(counts[route]):
            seen_count, sample = seen_count + seen[sample], sample + 1
        shares[route] = seen_count / max(counts[route], 1)
