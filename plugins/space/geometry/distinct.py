"""Finding the points that are not at the same place as an earlier one."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from outwit.plugins.space.geometry.points import Floats, Ints, as_number, as_points
from outwit.plugins.space.geometry.shapes import Rows
from outwit.plugins.space.geometry.tolerances import APART, WELD
from outwit.plugins.space.kernels import brief, inlined


def distinct_rows(points: ArrayLike, apart: float = APART) -> Rows:
    """The row of the first of the (n, 3) points in each cube whose side is `apart` metres.

    >>> distinct_rows([(0, 0, 0), (3, 0, 0), (0.2, 0, 0)], apart=1).tolist()
    [0, 1]
    """
    points = as_points(points)
    rows, table = np.empty(len(points), np.intp), new_table(len(points))
    return rows[: _list_distinct(points, as_number(apart, "apart", WELD), table, rows)]


def new_table(count: int) -> Ints:
    """An empty hash table for `is_first_in_cube`, with room for this many points."""
    return np.zeros(2 << count.bit_length(), np.int32)


@inlined
def is_first_in_cube(points: Floats, row: int, side: float, table: Ints) -> bool:
    """Whether no point in the table is in the cube of this one, which then joins the table."""
    cube = _cube_of(points, row, side)
    slot = (cube[0] * 73856093 + cube[1] * 19349663 + cube[2] * 83492791) & (len(table) - 1)
    while table[slot]:
        if _cube_of(points, table[slot] - 1, side) == cube:
            return False
        slot = (slot + 1) & (len(table) - 1)
    table[slot] = row + 1
    return True


@brief
def _list_distinct(points: Floats, side: float, table: Ints, rows: Rows) -> int:
    count = 0
    for row in range(len(points)):
        rows[count] = row
        count += is_first_in_cube(points, row, side, table)
    return count


@inlined
def _cube_of(points: Floats, row: int, side: float) -> tuple[int, int, int]:
    return (
        round(points[row, 0] / side),
        round(points[row, 1] / side),
        round(points[row, 2] / side),
    )
