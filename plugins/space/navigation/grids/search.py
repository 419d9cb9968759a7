"""A search over tiles that can be carried on: Dijkstra's, or A* if it has one goal."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.geometry.tolerances import FLUSH
from outwit.plugins.space.kernels import brief, inlined, kernel
from outwit.plugins.space.navigation.grids.raster import DX, DY, NO_TILE, Bytes, Raster, middle_of
from outwit.plugins.space.navigation.searching.heap import heap_pop, heap_push
from outwit.plugins.space.navigation.weights.field import Field, is_plain_about, surcharge

ROOT_2 = math.sqrt(2)
_FIRST_CAPACITY = 2048
# A tile's state is 0 until it is reached. Then it is 1 plus the step that led there, or START,
# with SETTLED added once no cheaper way can be found.
START, SETTLED = 9, 16
# Entries of `Search.counts`.
_HEAPED, _STACKED = range(2)
# Estimates that differ by less than this many tiles are equal.
TIE = 1e-9


class Aim(NamedTuple):
    """What a search is for.

    Attributes:
        steps: 4 or 8.
        goal: The one tile that it answers for, or NO_TILE.
        limit: The longest route, in tiles.
        is_priced: Whether a step costs what the field says, or just its length.
    """

    steps: int
    start: int
    goal: int
    limit: float
    is_priced: bool


class Search(NamedTuple):
    """The working memory. Costs are in tiles, and hold nothing for a tile that is not reached.

    Attributes:
        keys, heap: A binary heap of tiles by their estimated total cost.
        stack: Tiles whose estimate equals the lowest, which need no sorting. On a grid, many do.
    """

    states: Bytes
    costs: Floats
    keys: Floats
    heap: Ints
    stack: Ints
    counts: Ints

    @classmethod
    def starting(cls, raster: Raster, start: int) -> Search:
        """One that has reached only the start."""
        states, costs = np.zeros(len(raster.free), np.uint8), np.empty(len(raster.free))
        heap, stack = np.empty((2, _FIRST_CAPACITY), np.int32)
        states[start], costs[start], stack[0] = START, 0.0, start
        return cls(states, costs, np.empty(len(heap)), heap, stack, np.array([0, 1], np.int32))

    def enlarged(self) -> Search:
        """The same search with more room for its queue."""
        heap, stack = np.tile(self.heap, 4), np.tile(self.stack, 4)
        return self._replace(keys=np.tile(self.keys, 4), heap=heap, stack=stack)


@kernel
def resolve(raster: Raster, field: Field, aim: Aim, search: Search, targets: Ints) -> bool:
    """Carry on until each target is settled or out of reach. False if the queue needs more room."""
    for target in targets:
        while target != NO_TILE and search.states[target] < SETTLED:
            if is_full(search):
                return False
            tile = settle_next(search)
            if tile == NO_TILE:
                return True
            _expand(raster, field, aim, search, tile)
    return True


@brief
def measure(
    raster: Raster, states: Bytes, limit: float, targets: Ints, out: tuple[Floats, Ints]
) -> None:
    """Write each target's route's length in metres, and the offsets of the routes' points."""
    lengths, offsets = out
    offsets[0] = 0
    for index in range(len(targets)):
        tile, count, diagonals = targets[index], 0, 0
        lengths[index], offsets[index + 1] = math.inf, offsets[index]
        if tile == NO_TILE or states[tile] < SETTLED:
            continue
        while states[tile] != SETTLED + START:
            step = states[tile] - SETTLED - 1
            tile -= DY[step] * raster.columns + DX[step]
            count, diagonals = count + 1, diagonals + (step >= 4)
        length = count - diagonals + diagonals * ROOT_2
        if length <= limit + FLUSH:
            lengths[index], offsets[index + 1] = length * raster.size, offsets[index] + count + 1


@brief
def trace(raster: Raster, states: Bytes, targets: Ints, offsets: Ints, points: Floats) -> None:
    """Write the middle of every tile on the routes that `measure` found."""
    for index in range(len(targets)):
        row, column = divmod(targets[index], raster.columns)
        for at in range(offsets[index + 1] - 1, offsets[index] - 1, -1):
            points[at, 0], points[at, 1], points[at, 2] = middle_of(raster, column, row)
            if at > offsets[index]:
                step = states[row * raster.columns + column] - SETTLED - 1
                column, row = column - DX[step], row - DY[step]


@inlined
def _expand(raster: Raster, field: Field, aim: Aim, search: Search, tile: int) -> None:
    """Offer a settled tile's neighbours the way through it."""
    row, column = divmod(tile, raster.columns)
    goal_row, goal_column = divmod(aim.goal, raster.columns)
    least = field.least if aim.goal != NO_TILE else 0.0
    so_far, moves = search.costs[tile], raster.moves[tile]
    lowest = so_far + least * open_distance(aim, column - goal_column, row - goal_row)
    start_row, start_column = divmod(aim.start, raster.columns)
    middle = middle_of(raster, column, row)
    may_cost = aim.is_priced and not is_plain_about(field, middle, ROOT_2 * raster.size)
    for step in range(aim.steps):
        x, y = column + DX[step], row + DY[step]
        other, length = y * raster.columns + x, 1.0 if step < 4 else ROOT_2
        if not moves >> step & 1 or search.states[other] >= SETTLED:
            continue
        cost = shortest = so_far + length
        if may_cost:
            end = middle_of(raster, x, y)
            cost += surcharge(field, middle, end, length * raster.size) / raster.size
        if aim.is_priced:
            shortest = open_distance(aim, x - start_column, y - start_row)
        is_better = not search.states[other] or cost < search.costs[other] - TIE
        if is_better and shortest <= aim.limit + FLUSH:
            search.states[other], search.costs[other] = step + 1, cost
            estimate = cost + least * open_distance(aim, x - goal_column, y - goal_row)
            enqueue(search, other, estimate, lowest)


@inlined
def enqueue(search: Search, tile: int, estimate: float, lowest: float) -> None:
    """Put a tile in the queue, in which no estimate is below `lowest`."""
    if estimate <= lowest + TIE:
        search.stack[search.counts[_STACKED]] = tile
        search.counts[_STACKED] += 1
    else:
        heap_push(search.keys, search.heap, search.counts[_HEAPED], estimate, tile)
        search.counts[_HEAPED] += 1


@inlined
def settle_next(search: Search) -> int:
    """Settle the tile with the lowest estimate, and return it; NO_TILE if the queue is empty."""
    counts = search.counts
    while counts[_STACKED] or counts[_HEAPED]:
        if counts[_STACKED]:
            counts[_STACKED] -= 1
            tile = int(search.stack[counts[_STACKED]])
        else:
            tile = heap_pop(search.keys, search.heap, counts[_HEAPED])
            counts[_HEAPED] -= 1
        if search.states[tile] < SETTLED:
            search.states[tile] += SETTLED
            return tile
    return NO_TILE


@inlined
def is_full(search: Search) -> bool:
    """Whether the queue may lack room for one more tile's neighbours."""
    return bool(max(search.counts[_HEAPED], search.counts[_STACKED]) + 8 > len(search.heap))


@inlined
def open_distance(aim: Aim, dx: int, dy: int) -> float:
    """The length of a route over open ground."""
    saving = 2 - ROOT_2 if aim.steps == 8 else 0.0
    return abs(dx) + abs(dy) - saving * min(abs(dx), abs(dy))
