"""Which ground is in view, sampled on a lattice with a sample for each storey."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from outwit.plugins.space.geometry.grid import column_at, row_at
from outwit.plugins.space.geometry.points import Bools, Floats, Ints
from outwit.plugins.space.geometry.shapes import Box
from outwit.plugins.space.kernels import inlined, kernel
from outwit.plugins.space.navigation.baking.mesh import NONE, Mesh, edge_from, height_in

Point = tuple[float, float, float]

# A lattice has about this many squares, unless they would be smaller than so many metres.
_SQUARES, _LEAST_PITCH = 4000, 0.5
# Samples this near in z are on one storey.
_STOREY = 1.0
_MOST_STEPS = 400
_STACKED = -1.0
# Columns of `View.links`: the next sample of the same square, and the cell that this one is in.
NEXT, CELL = range(2)
# Columns of `View.shares`: the share of the square that is in view, and the most beside it.
SHARE, MOST_BESIDE = range(2)


class View(NamedTuple):
    """Square `row * columns + column` has the sample `firsts[square]`, and those linked to it.

    A sample is the walkable point nearest the middle of its square. Ground with none counts as
    seen. `flat_shares` has each square's SHARE for quick reading, or _STACKED where there are
    several storeys. A view with no columns is not in use.
    """

    left: float
    bottom: float
    per_metre: float
    columns: int
    rows: int
    firsts: Ints
    links: Ints
    points: Floats
    shares: Floats
    flat_shares: NDArray[np.float32]


def _empty(left: float, bottom: float, pitch: float, size: tuple[int, int], room: int) -> View:
    firsts, links = np.full(size[0] * size[1], NONE, np.int32), np.empty((room, 2), np.int32)
    shares = np.empty((0, 2)), np.ones(len(firsts), np.float32)
    return View(left, bottom, 1 / pitch, *size, firsts, links, np.empty((room, 3)), *shares)


NO_VIEW = _empty(0.0, 0.0, 1.0, (0, 0), 0)


def view_within(mesh: Mesh, box: Box, seen: Callable[[Floats], Bools]) -> View:
    """Sample the part of a mesh that is in a box, with one call of `seen`."""
    grid = mesh.grid
    left, right = max(box[0], grid.left), min(box[2], grid.left + grid.columns * grid.size)
    bottom, top = max(box[1], grid.bottom), min(box[3], grid.bottom + grid.rows * grid.size)
    width, depth = max(right - left, 0.0), max(top - bottom, 0.0)
    pitch = max(math.sqrt(width * depth / _SQUARES), (width + depth) / _SQUARES, _LEAST_PITCH)
    size = (int(width / pitch) + 1, int(depth / pitch) + 1)
    count = room = size[0] * size[1]
    while count >= room:
        view = _empty(left, bottom, pitch, size, room := 2 * room)
        count = _place_samples(mesh, view, np.zeros(len(mesh.planes), np.bool_))
    view = view._replace(points=view.points[:count], shares=np.empty((count, 2)))
    _blend(view, seen(view.points))
    return view


@inlined
def share_in_view(view: View, start: Point, step: Point, length: float) -> float:
    """The share that is in view of a straight step, whose length on the ground is given."""
    count, total = int(min(1.5 * length * view.per_metre, _MOST_STEPS)) + 1, 0.0
    dx, dy, dz = step[0] * view.per_metre / count, step[1] * view.per_metre / count, step[2] / count
    x = (start[0] - view.left) * view.per_metre + dx / 2
    y = (start[1] - view.bottom) * view.per_metre + dy / 2
    for index in range(count):
        share = 1.0
        if (x >= 0) & (x < view.columns) & (y >= 0) & (y < view.rows):
            square = np.uint64(int(y) * view.columns + int(x))
            share = view.flat_shares[square]
            if share == _STACKED:
                z = start[2] + (index + 0.5) * dz
                share = view.shares[_on_storey(view, view.firsts[square], z, math.inf), SHARE]
        total += share
        x, y = x + dx, y + dy
    return total / count


@inlined
def _on_storey(view: View, sample: int, z: float, within: float) -> int:
    """Of a square's samples, from its first, the nearest in height; NONE if none is so near."""
    best = NONE
    while sample != NONE:
        if abs(view.points[sample, 2] - z) < within:
            best, within = sample, abs(view.points[sample, 2] - z)
        sample = view.links[sample, NEXT]
    return best


@kernel
def _place_samples(mesh: Mesh, view: View, is_done: Bools) -> int:
    """Give a sample to each square that a cell reaches into. Return how many, or all the room."""
    grid, count = mesh.grid, 0
    right, top = view.left + view.columns / view.per_metre, view.bottom + view.rows / view.per_metre
    for row in range(row_at(grid, view.bottom), row_at(grid, top) + 1):
        first = row * grid.columns + column_at(grid, view.left)
        last = row * grid.columns + column_at(grid, right)
        for item in range(grid.starts[first], grid.starts[last + 1]):
            if not is_done[grid.items[item]]:
                is_done[grid.items[item]] = True
                count = _sample_cell(mesh, view, grid.items[item], count)
    return count


@inlined
def _sample_cell(mesh: Mesh, view: View, cell: int, count: int) -> int:
    lowest, highest = math.inf, -math.inf
    for edge in range(3 * cell, 3 * cell + 3):
        y = (mesh.points[mesh.corners[edge], 1] - view.bottom) * view.per_metre
        lowest, highest = min(lowest, y), max(highest, y)
    for row in range(int(max(lowest, 0.0)), int(min(highest + 1, view.rows))):
        middle = view.bottom + (row + 0.5) / view.per_metre
        y = view.bottom + min(max(row + 0.5, lowest), highest) / view.per_metre
        left, right = _width_at(mesh, cell, y)
        first, last = (left - view.left) * view.per_metre, (right - view.left) * view.per_metre
        for column in range(
            int(min(max(first, 0.0), 1e9)), int(max(min(last + 1, view.columns), 0))
        ):
            centre = view.left + (column + 0.5) / view.per_metre
            x, square = min(max(centre, left), right), row * view.columns + column
            z = height_in(mesh, cell, x, y)
            sample = _on_storey(view, view.firsts[square], z, _STOREY)
            if sample == NONE:
                if count == len(view.points):
                    return count
                sample, count = count, count + 1
                view.links[sample, NEXT], view.firsts[square] = view.firsts[square], sample
            elif abs(view.points[sample, 0] - centre) + abs(view.points[sample, 1] - middle) <= abs(
                x - centre
            ) + abs(y - middle):
                continue
            view.points[sample, 0], view.points[sample, 1], view.points[sample, 2] = x, y, z
            view.links[sample, CELL] = cell
    return count


@inlined
def _width_at(mesh: Mesh, cell: int, y: float) -> tuple[float, float]:
    """The least and the greatest x of a cell at some y."""
    left, right = math.inf, -math.inf
    for edge in range(3 * cell, 3 * cell + 3):
        x0, y0, along_x, along_y = edge_from(mesh, edge, 0.0, y)
        if along_y != 0 and -1e-9 <= -y0 / along_y <= 1 + 1e-9:
            x = x0 - y0 / along_y * along_x
            left, right = min(left, x), max(right, x)
    return left, right


@kernel
def _blend(view: View, seen: Bools) -> None:
    """Work out the shares. A shadow's edge may lie anywhere between two samples that differ."""
    for row in range(view.rows):
        for column in range(view.columns):
            first = sample = view.firsts[row * view.columns + column]
            while sample != NONE:
                total = 4.0 * seen[sample]
                for other in _beside(view, sample, column, row):
                    total += seen[other]
                view.shares[sample, SHARE] = total / 8
                view.flat_shares[row * view.columns + column] = (
                    total / 8 if sample == first else _STACKED
                )
                sample = view.links[sample, NEXT]
    for row in range(view.rows):
        for column in range(view.columns):
            sample = view.firsts[row * view.columns + column]
            while sample != NONE:
                most = 0.0
                for other in _beside(view, sample, column, row):
                    most = max(most, view.shares[other, SHARE])
                view.shares[sample, MOST_BESIDE], sample = most, view.links[sample, NEXT]


@inlined
def _beside(view: View, sample: int, column: int, row: int) -> tuple[int, int, int, int]:
    return (
        _level_with(view, sample, column - 1, row),
        _level_with(view, sample, column + 1, row),
        _level_with(view, sample, column, row - 1),
        _level_with(view, sample, column, row + 1),
    )


@inlined
def _level_with(view: View, sample: int, column: int, row: int) -> int:
    """A square's sample that is on the same storey as another sample, or else that other."""
    other = NONE
    if 0 <= column < view.columns and 0 <= row < view.rows:
        other = view.firsts[row * view.columns + column]
        other = _on_storey(view, other, view.points[sample, 2], 2 * _STOREY)
    return sample if other == NONE else other
