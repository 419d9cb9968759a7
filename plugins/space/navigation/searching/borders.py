"""The kernels about the edges of the walkable area: points along them, and running into them."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from outwit.plugins.space.geometry.grid import column_at, row_at
from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.geometry.tolerances import FLUSH, ON, TOUCH
from outwit.plugins.space.kernels import inlined, kernel
from outwit.plugins.space.navigation.baking.mesh import NONE, Mesh, cell_of, height_in, next_edge
from outwit.plugins.space.navigation.baking.seams import NO_TWIN

Marks = NDArray[np.uint32]
CELLS_PER_WORD = 32


@kernel
def border_points(
    mesh: Mesh, circle: tuple[float, float, float], spacing: float, marks: Marks, out: Floats
) -> int:
    """Write points and normals along the walls in a circle, while they fit, and count them all.

    `marks` has a bit for each cell. They are all clear, and are left so.
    """
    first, last = _mark_cells(mesh, circle, marks)
    count = 0
    for word in range(first, last + 1):
        bits, cell, marks[word] = int(marks[word]), word * CELLS_PER_WORD, 0
        while bits:
            for edge in range(3 * cell, 3 * cell + 3 * (bits & 1)):
                if mesh.twins[edge] == NO_TWIN:
                    count = _points_along(mesh, edge, circle, spacing, (out, count))
            bits, cell = bits >> 1, cell + 1
    return count


@inlined
def _mark_cells(mesh: Mesh, circle: tuple[float, float, float], marks: Marks) -> tuple[int, int]:
    """Mark the cells in the squares that a circle meets. Return the first and last word used."""
    grid, (x, y, radius) = mesh.grid, circle
    first, last = len(marks), -1
    for row in range(row_at(grid, y - radius), row_at(grid, y + radius) + 1):
        aside = max(abs(grid.bottom + (row + 0.5) * grid.size - y) - grid.size / 2, 0.0)
        half = math.sqrt(max(radius * radius - aside * aside, 0.0))
        left = row * grid.columns + column_at(grid, x - half)
        right = row * grid.columns + column_at(grid, x + half)
        for item in range(grid.starts[left], grid.starts[right + 1]):
            word, bit = grid.items[item] // CELLS_PER_WORD, grid.items[item] % CELLS_PER_WORD
            marks[word] |= 1 << bit
            first, last = min(first, word), max(last, word)
    return first, last


@inlined
def _points_along(
    mesh: Mesh,
    edge: int,
    circle: tuple[float, float, float],
    spacing: float,
    at: tuple[Floats, int],
) -> int:
    """Add the points along the part of an edge that is in the circle, and return the new count."""
    out, count = at
    start, end = mesh.corners[edge], mesh.corners[next_edge(edge)]
    x, y = mesh.points[start, 0], mesh.points[start, 1]
    length = math.sqrt((mesh.points[end, 0] - x) ** 2 + (mesh.points[end, 1] - y) ** 2)
    if length <= 1e-12:
        return count
    dx, dy = (mesh.points[end, 0] - x) / length, (mesh.points[end, 1] - y) / length
    middle = (circle[0] - x) * dx + (circle[1] - y) * dy
    aside = (circle[0] - x) * dy - (circle[1] - y) * dx
    half = math.sqrt(max(circle[2] ** 2 - aside**2, 0.0))
    first, last = max(middle - half, 0.0), min(middle + half, length)
    parts = max(math.ceil((last - first) / spacing), 0)
    for part in range(min(parts, out.shape[1] - count)):
        along, row = first + (part + 0.5) * (last - first) / parts, count + part
        # A hair inside, so that rounding does not put a point off the mesh.
        at_x, at_y = x + along * dx - FLUSH * dy, y + along * dy + FLUSH * dx
        out[0, row, 0], out[0, row, 1] = at_x, at_y
        out[0, row, 2] = height_in(mesh, cell_of(edge), at_x, at_y)
        out[1, row, 0], out[1, row, 1], out[1, row, 2] = -dy, dx, 0.0
    return count + parts


@kernel
def straight_runs(mesh: Mesh, starts: Floats, cells: Ints, steps: Floats, lengths: Floats) -> None:
    """Write how much of each step lies on the mesh, going from cell to cell."""
    for row in range(len(cells)):
        cell, dx, dy = cells[row], steps[row, 0], steps[row, 1]
        # Starting a hair inside the cell spares the cases of a start on an edge or a corner.
        x, y = starts[row, 0], starts[row, 1]
        for edge in range(3 * cell, 3 * cell + 3 * (cell != NONE)):
            x += (mesh.points[mesh.corners[edge], 0] - starts[row, 0]) * ON
            y += (mesh.points[mesh.corners[edge], 1] - starts[row, 1]) * ON
        for _ in range(len(mesh.planes) * (cell != NONE)):
            edge, share = _way_out(mesh, cell, x, y, dx, dy)
            lengths[row] = min(max(share, 0.0), 1.0) * math.sqrt(dx * dx + dy * dy)
            if share >= 1 or mesh.twins[edge] == NO_TWIN:
                break
            cell = cell_of(mesh.twins[edge])


@inlined
def _way_out(mesh: Mesh, cell: int, x: float, y: float, dx: float, dy: float) -> tuple[int, float]:
    """The edge by which a line leaves a cell, and at what multiple of its step."""
    way, least = 3 * cell, math.inf
    for edge in range(3 * cell, 3 * cell + 3):
        start, end = mesh.corners[edge], mesh.corners[next_edge(edge)]
        x0, y0 = mesh.points[start, 0] - x, mesh.points[start, 1] - y
        along_x, along_y = mesh.points[end, 0] - x - x0, mesh.points[end, 1] - y - y0
        outward = dx * along_y - dy * along_x
        if outward > TOUCH * TOUCH and (x0 * along_y - y0 * along_x) / outward < least:
            way, least = edge, (x0 * along_y - y0 * along_x) / outward
    return way, least
