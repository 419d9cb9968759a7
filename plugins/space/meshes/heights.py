"""The heights of a mesh's floors, which are the same for bodies of any radius."""

from __future__ import annotations

from collections.abc import Iterator

import attrs
import numpy as np
from numpy.typing import NDArray

from outwit.plugins.space.geometry.caching import cached_property
from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.geometry.tolerances import MAX_COORDINATE
from outwit.plugins.space.kernels import kernel
from outwit.plugins.space.meshes.layers import Layers
from outwit.plugins.space.navigation.baking.disk_cache import Arrays, require
from outwit.plugins.space.navigation.baking.relief import (
    Raster,
    Relief,
    build_relief,
    is_well_formed,
)

# A layer's heights go on for this many columns beyond its edge, for what lies across that edge.
_OVERHANG = 16


@attrs.frozen(eq=False, slots=False)
class Heights:
    """Where each layer lies.

    Attributes:
        bases: The z of each layer's plane, which is level.
        relief: How far the uneven layers rise above that.
        lowest: By row and column, the z of the lowest place to stand; NaN for none.
    """

    bases: Floats
    relief: Relief
    lowest: NDArray[np.float32]

    @classmethod
    def of(cls, layers: Layers, origin: Floats, cell: float, step: float) -> Heights:
        """Those of layers whose columns start at an origin, and are joined by steps so high."""
        footing = layers.footing
        # The median is exactly the z of a layer's flat part, if that is most of it.
        bases = np.array([np.median(layers.heights(k)) for k in range(len(layers.firsts) - 1)])

        def rasters() -> Iterator[Raster]:
            for layer in range(layers.uneven):
                corner, heights = layers.raster(layer, margin=1)
                yield corner, np.nan_to_num(_spread(heights - bases[layer], _OVERHANG), copy=False)

        x, y = origin + cell / 2
        relief = build_relief(rasters(), (x, y), cell, cliff=2 * step + cell)
        firsts = footing.firsts[:-1]
        lowest = np.append(footing.heights, np.nan).astype(np.float32).take(firsts)
        lowest[firsts == footing.firsts[1:]] = np.nan
        return cls(bases, relief, lowest.reshape(-1, footing.width))

    @cached_property
    def nearest(self) -> NDArray[np.float32]:
        """As `lowest`, but a column with no place has the z of the nearest that has one."""
        heights = _spread(self.lowest.astype(np.float64), self.lowest.size)
        return np.nan_to_num(heights, copy=False).astype(np.float32)

    def pack(self) -> Arrays:
        """Its arrays, for the disk cache."""
        relief = {name: np.asarray(value) for name, value in self.relief._asdict().items()}
        return {"bases": self.bases, "lowest": self.lowest, **relief}

    @classmethod
    def unpack(cls, arrays: Arrays) -> Heights:
        """The inverse of `pack`."""
        left, bottom, per_metre, cliff = (float(arrays[name]) for name in Relief._fields[:4])
        tables = (arrays["boxes"], arrays["blocks"], arrays["heights"])
        relief = Relief(left, bottom, per_metre, cliff, *tables)
        bases, lowest = arrays["bases"], arrays["lowest"]
        require(is_well_formed(relief) and lowest.ndim == 2 and lowest.size)
        require(bases.ndim == 1 and (np.abs(bases) <= MAX_COORDINATE).all())
        return cls(bases, relief, lowest)


def _spread(heights: Floats, reach: int) -> Floats:
    """Give each NaN within so many columns of a height the nearest one, in place."""
    _spread_outwards(heights, reach, np.empty(heights.size, np.int32))
    return heights


@kernel
def _spread_outwards(heights: Floats, reach: int, queue: Ints) -> None:
    (depth, width), head, tail = heights.shape, 0, 0
    for row in range(depth):
        for column in range(width):
            if heights[row, column] == heights[row, column]:
                queue[tail], tail = row * width + column, tail + 1
    while reach and head < tail:
        reach, head, start = reach - 1, tail, head
        for index in range(start, head):
            row, column = queue[index] // width, queue[index] % width
            for dx, dy in ((1, 0), (0, 1), (-1, 0), (0, -1)):
                x, y = column + dx, row + dy
                if 0 <= x < width and 0 <= y < depth and heights[y, x] != heights[y, x]:
                    heights[y, x], queue[tail], tail = heights[row, column], y * width + x, tail + 1
