"""Splitting the walkable places into layers, each of which has at most one place in a column."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from outwit.plugins.space.geometry.grid import firsts_of
from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.geometry.shapes import Rows
from outwit.plugins.space.geometry.tolerances import FLUSH
from outwit.plugins.space.kernels import inlined, kernel
from outwit.plugins.space.meshes.voxels import NONE, Footing, measure_clearance
from outwit.plugins.space.navigation.baking.relief import Raster

UNCLAIMED, CLOSED = -1, -2
SMALLEST_ISLAND = 25
"""An area of fewer columns than this, that leads nowhere, is left out."""
# A layer's heights are read up to this many columns from its places, so no other storey of the same
# layer may be that near. It is also how far every place of a layer is from the grid's edge.
_APART = 3

Rise = tuple[float, float]
"""The highest step, and the most that a slope rises from one column to the next."""


class Layers(NamedTuple):
    """The places that even the thinnest body has, by layer. The uneven layers come first.

    Attributes:
        clearance: Each place's distance from the nearest edge, in columns.
        numbers: Each place's layer, or CLOSED.
        places, firsts: Layer n has `places[firsts[n] : firsts[n + 1]]`.
        uneven: How many layers are not level.
    """

    footing: Footing
    clearance: Floats
    numbers: Ints
    places: Rows
    firsts: Ints
    uneven: int

    @classmethod
    def of(cls, footing: Footing, rise: Rise) -> Layers:
        """The layers of some places."""
        clearance = np.full(len(footing.heights), np.inf)
        measure_clearance(footing.links, clearance)
        # At least one column is taken off each edge, so that areas which still touch are joined.
        numbers = np.where(clearance >= 1, UNCLAIMED, CLOSED).astype(np.int32)
        queue, last = np.empty(len(numbers), np.int32), np.full(len(footing.firsts), NONE, np.int32)
        queue = queue[: _flood_layers(footing, rise, numbers, queue, last)]
        sizes, across = np.bincount(numbers[queue]), layers_beside(footing, numbers)
        has_portal = ((across != numbers[:, None]) & (across != CLOSED)).any(axis=1)
        is_kept = sizes >= SMALLEST_ISLAND
        is_kept[numbers[has_portal & (numbers != CLOSED)]] = True
        heights, starts = footing.heights[queue], firsts_of(sizes)[:-1]
        spans = np.maximum.reduceat(heights, starts) - np.minimum.reduceat(heights, starts)
        uneven = np.flatnonzero(is_kept & (spans > FLUSH))
        kept = np.concatenate((uneven, np.flatnonzero(is_kept & (spans <= FLUSH))))
        renumbered = np.full(len(sizes), CLOSED, np.int32)
        renumbered[kept] = np.arange(len(kept))
        numbers[queue] = renumbered[numbers[queue]]
        runs = [queue[starts[each] : starts[each] + sizes[each]] for each in kept]
        places = np.concatenate([np.empty(0, np.intp), *runs])
        return cls(footing, clearance, numbers, places, firsts_of(sizes[kept]), len(uneven))

    def heights(self, layer: int) -> Floats:
        """The z of each of a layer's places."""
        return self.footing.heights.take(self._places_of(layer))

    def raster(self, layer: int, margin: int = 0) -> Raster:
        """A layer's heights over the box around it and a margin; NaN where it has no place."""
        footing = self.footing
        rows, columns = np.divmod(footing.columns.take(self._places_of(layer)), footing.width)
        left, bottom = int(columns.min()) - margin, int(rows.min()) - margin
        rows, columns = rows - bottom, columns - left
        heights = np.full((rows.max() + margin + 1, columns.max() + margin + 1), np.nan)
        heights[rows, columns] = self.heights(layer)
        return (left, bottom), heights

    def _places_of(self, layer: int) -> Rows:
        return self.places[self.firsts[layer] : self.firsts[layer + 1]]


def layers_beside(footing: Footing, numbers: Ints) -> Ints:
    """(n, 4): the layer that a step each way leads to from each place, or CLOSED."""
    return np.append(numbers, np.int32(CLOSED)).take(footing.links)


@kernel
def _flood_layers(
    footing: Footing, rise: Rise, layers: Ints, queue: Ints, last_in_column: Ints
) -> int:
    """Give each UNCLAIMED place a layer, listing them in `queue` by layer; return how many.

    `last_in_column` starts at NONE, and has for each column its place that last joined a layer.
    """
    count = tail = 0
    for start in range(len(layers)):
        if layers[start] != UNCLAIMED:
            continue
        layers[start], queue[tail] = count, start
        last_in_column[footing.columns[start]] = start
        head, tail = tail, tail + 1
        while head < tail:
            place, head = queue[head], head + 1
            for way in range(4):
                other = footing.links[place, way]
                if (
                    other != NONE
                    and layers[other] == UNCLAIMED
                    and _fits(footing, layers, last_in_column, other, count)
                    and _is_smooth(footing, rise, (layers, last_in_column), other, count)
                ):
                    layers[other], queue[tail] = count, other
                    last_in_column[footing.columns[other]] = other
                    tail += 1
        count += 1
    return tail


@inlined
def _fits(footing: Footing, layers: Ints, last_in_column: Ints, place: int, layer: int) -> bool:
    """Whether the layer has nothing in its column, and nothing beside it out of a step's reach."""
    column = footing.columns[place]
    if last_in_column[column] != NONE and layers[last_in_column[column]] == layer:
        return False
    for way in range(4):
        beside = last_in_column[column + (1, footing.width, -1, -footing.width)[way]]
        if beside != NONE and layers[beside] == layer and beside != footing.links[place, way]:
            return False
    return True


@inlined
def _is_smooth(
    footing: Footing, rise: Rise, claims: tuple[Ints, Ints], place: int, layer: int
) -> bool:
    """Whether all of the layer near a place is within a slope and a step of the place's height."""
    (layers, last_in_column), z = claims, footing.heights[place]
    for dy in range(-_APART, _APART + 1):
        for dx in range(-_APART, _APART + 1):
            near = last_in_column[footing.columns[place] + dy * footing.width + dx]
            if near != NONE and layers[near] == layer:
                most = rise[0] + rise[1] * (abs(dx) + abs(dy)) + FLUSH
                if abs(footing.heights[near] - z) > most:
                    return False
    return True
