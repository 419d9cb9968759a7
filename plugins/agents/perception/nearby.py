"""Finding the members of a list that are near a point, with a spatial hash for each long list."""

from __future__ import annotations

import math

from outwit.plugins.agents.perception.records import ListRecord, Tables
from outwit.plugins.agents.tables import NO_ROW
from outwit.plugins.space.geometry.points import Ints
from outwit.plugins.space.kernels import inlined

# The side of a square of the hash, in metres.
_SQUARE = 16.0


@inlined
def find_near(
    tables: Tables, actors: ListRecord, circle: tuple[float, float, float], look: int, found: Ints
) -> int:
    """Write the body rows of a list's members that may be in a circle. Return how many.

    The hash is built once for each number `look`. It is skipped where it would not save work.
    """
    members, (x, y, reach), count = tables[4], circle, 0
    if (2 * reach / _SQUARE + 1) ** 2 >= actors.count:
        for index in range(actors.count):
            found[index] = members[actors.first + index].body
        return actors.count
    if actors.indexed_in != look:
        _build_hash(tables, actors)
        actors.indexed_in = look
    for row in range(_square(y - reach), _square(y + reach) + 1):
        for column in range(_square(x - reach), _square(x + reach) + 1):
            index = members[_bucket(actors, column, row)].bucket_head
            while index != NO_ROW:
                if members[index].column == column and members[index].row == row:
                    found[count], count = members[index].body, count + 1
                index = members[index].next_in_bucket
    return count


@inlined
def _build_hash(tables: Tables, actors: ListRecord) -> None:
    bodies, members = tables[2], tables[4]
    for index in range(actors.first, actors.first + actors.count):
        members[index].bucket_head = NO_ROW
    for index in range(actors.first, actors.first + actors.count):
        member = members[index]
        member.column, member.row = _square(bodies[member.body].x), _square(bodies[member.body].y)
        bucket = members[_bucket(actors, member.column, member.row)]
        member.next_in_bucket, bucket.bucket_head = bucket.bucket_head, index


@inlined
def _square(coordinate: float) -> int:
    return math.floor(coordinate / _SQUARE)


@inlined
def _bucket(actors: ListRecord, column: int, row: int) -> int:
    return actors.first + (column * 73856093 + row * 19349663) % actors.count
