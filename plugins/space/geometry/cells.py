"""Turning a grid of solid cells into few rectangles."""

from __future__ import annotations

import numpy as np
import shapely

from outwit import InputError
from outwit.plugins.space.geometry.points import Bools
from outwit.plugins.space.geometry.shapes import Shapes
from outwit.plugins.space.geometry.tolerances import MAX_CORNERS

MAX_CELLS = 8192 * 8192
_CORNERS_PER_RECTANGLE = 5


def rectangles_of(solid: Bools, size: float) -> Shapes:
    """Boxes that cover the solid cells. Cell (column, row) starts at (column, row) * size."""
    changes = np.diff(np.pad(solid, ((0, 0), (1, 1))).astype(np.int8), axis=1)
    rows, lefts = np.nonzero(changes == 1)
    rights = np.nonzero(changes == -1)[1]
    # A run of cells continues the rectangle above it if that has the same two ends.
    order = np.lexsort((rows, rights, lefts))
    rows, lefts, rights = rows[order], lefts[order], rights[order]
    continues = np.zeros(len(rows) + 1, dtype=np.bool_)
    continues[1:-1] = (np.diff(lefts) == 0) & (np.diff(rights) == 0) & (np.diff(rows) == 1)
    first, last = ~continues[:-1], ~continues[1:]
    if (corners := int(first.sum()) * _CORNERS_PER_RECTANGLE) > MAX_CORNERS:
        raise InputError(f"its walls have {corners:,} corners; the limit is {MAX_CORNERS:,}")
    top, bottom = rows[first] * size, (rows[last] + 1) * size
    return shapely.box(lefts[first] * size, top, rights[first] * size, bottom)
