"""Pairs walkers with places, so that each keeps to its own side and their ways do not cross."""

from __future__ import annotations

import numpy as np

from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.kernels import inlined, kernel

# Each stage looks at no more than about this many pairs.
_MOST_PAIRS = 400_000
# In a larger crowd, ways that never cross would have too many overtake those in front.
_MOST_UNCROSSED = 256


def match(starts: Floats, places: Floats) -> Ints:
    """The row of each walker's place. Both arrays are (n, 2) or (n, 3)."""
    order = np.empty(len(starts), np.int32)
    if len(order):
        starts, places = np.array(starts[:, :2]), np.array(places[:, :2])
        way = places.mean(axis=0) - starts.mean(axis=0)
        order[(starts @ way).argsort(kind="stable")] = (places @ way).argsort(kind="stable")
        passes = 2 * _MOST_PAIRS // len(order) ** 2 + 1
        _swap_places(starts, places, order, False, passes)
        if len(order) <= _MOST_UNCROSSED:
            _swap_places(starts, places, order, True, 4 * passes)
    return order


@kernel
def _swap_places(starts: Floats, places: Floats, order: Ints, uncrosses: bool, passes: int) -> None:
    """Swap the places of two whose ways cross; or else of two who would change sides.

    The first lowers the sum of the ways' lengths, and the second that of their squares.
    """
    for _ in range(passes):
        has_swapped = False
        for one in range(len(order)):
            a = starts[one, 0], starts[one, 1]
            for other in range(one):
                b = places[order[one], 0], places[order[one], 1]
                c = starts[other, 0], starts[other, 1]
                d = places[order[other], 0], places[order[other], 1]
                if uncrosses:
                    swaps = _are_apart(a, b, c, d) and _are_apart(c, d, a, b)
                else:
                    swaps = (a[0] - c[0]) * (b[0] - d[0]) + (a[1] - c[1]) * (b[1] - d[1]) < -1e-9
                if swaps:
                    order[one], order[other], has_swapped = order[other], order[one], True
        if not has_swapped:
            return


_XY = tuple[float, float]


@inlined
def _are_apart(start: _XY, end: _XY, one: _XY, other: _XY) -> bool:
    """Whether two points are on opposite sides of a line."""
    dx, dy = end[0] - start[0], end[1] - start[1]
    side = dx * (one[1] - start[1]) - dy * (one[0] - start[0])
    return side * (dx * (other[1] - start[1]) - dy * (other[0] - start[0])) < 0
