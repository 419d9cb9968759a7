"""Finds each member's nearest neighbours, with a spatial hash that is rebuilt in each substep."""

from __future__ import annotations

import math
from typing import NamedTuple

from outwit.plugins.agents.avoidance.records import Members, gap_between, z_overlaps
from outwit.plugins.agents.tables import NO_ROW
from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.kernels import brief, inlined

MAX_NEIGHBOURS = 10


class NeighbourGrid(NamedTuple):
    """The spatial hash, and buffers for one member's neighbours, nearest first.

    Attributes:
        size: The side of a grid square, in metres.
        max_radius: The largest radius of any member.
        buckets: The first member in each bucket. The number of buckets is a power of two.
    """

    size: float
    max_radius: float
    buckets: Ints
    rows: Ints
    gaps: Floats


@inlined
def _bucket_of(grid: NeighbourGrid, column: int, row: int) -> int:
    return (column * 73856093 + row * 19349663) & (len(grid.buckets) - 1)


@inlined
def bucket_head(grid: NeighbourGrid, column: int, row: int) -> int:
    """The first member in a square's bucket, which may hold those of other squares too."""
    return int(grid.buckets[_bucket_of(grid, column, row)])


@inlined
def squares_near(
    grid: NeighbourGrid, x: float, y: float, reach: float
) -> tuple[int, int, int, int]:
    """The first and last column, and the first and last row, within `reach` metres of a point."""
    left, right = math.floor((x - reach) / grid.size), math.floor((x + reach) / grid.size)
    return left, right, math.floor((y - reach) / grid.size), math.floor((y + reach) / grid.size)


@brief
def sort_into_grid(members: Members, rows: Ints, grid: NeighbourGrid) -> None:
    """Rebuild the grid, linking each member into the bucket of its square."""
    for bucket in range(len(grid.buckets)):
        grid.buckets[bucket] = NO_ROW
    for row in rows:
        member = members[row]
        member.column = math.floor(member.x / grid.size)
        member.row = math.floor(member.y / grid.size)
        bucket = _bucket_of(grid, member.column, member.row)
        member.next_in_bucket, grid.buckets[bucket] = grid.buckets[bucket], row


@inlined
def find_neighbours(members: Members, my_row: int, within: float, grid: NeighbourGrid) -> int:
    """Fill `grid.rows` with the nearest members on this storey, up to a gap of `within` metres."""
    me, count = members[my_row], 0
    reach = within + me.radius + grid.max_radius
    left, right, low, high = squares_near(grid, me.x, me.y, reach)
    for row in range(low, high + 1):
        for column in range(left, right + 1):
            index = bucket_head(grid, column, row)
            while index != NO_ROW:
                other = members[index]
                is_near = (other.x - me.x) ** 2 + (other.y - me.y) ** 2 < reach * reach
                if is_near and other.column == column and other.row == row:
                    gap = gap_between(me, other)
                    if gap < within and other.body != me.body and z_overlaps(me, other):
                        count = _insert(grid, count, index, gap)
                index = other.next_in_bucket
    return count


@inlined
def _insert(grid: NeighbourGrid, count: int, index: int, gap: float) -> int:
    if count == len(grid.rows) and gap >= grid.gaps[count - 1]:
        return count
    slot = min(count, len(grid.rows) - 1)
    while slot > 0 and grid.gaps[slot - 1] > gap:
        grid.rows[slot], grid.gaps[slot] = grid.rows[slot - 1], grid.gaps[slot - 1]
        slot -= 1
    grid.rows[slot], grid.gaps[slot] = index, gap
    return min(count + 1, len(grid.rows))
