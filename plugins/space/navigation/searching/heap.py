"""A binary heap of whole numbers by their keys, for kernels. The caller keeps the count."""

from __future__ import annotations

from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.kernels import inlined


@inlined
def heap_push(keys: Floats, items: Ints, count: int, key: float, item: int) -> None:
    """Add an item to a heap of `count`, which must have room for it."""
    at = count
    while at and key < keys[(at - 1) >> 1]:
        parent = (at - 1) >> 1
        keys[at], items[at], at = keys[parent], items[parent], parent
    keys[at], items[at] = key, item


@inlined
def heap_pop(keys: Floats, items: Ints, count: int) -> int:
    """Take the item with the least key out of a heap of `count`."""
    last = count - 1
    first, key, at, child = items[0], keys[last], 0, 1
    while child < last:
        child += keys[child + 1] < keys[child]
        if key <= keys[child]:
            break
        keys[at], items[at], at, child = keys[child], items[child], child, 2 * child + 1
    keys[at], items[at] = key, items[last]
    return int(first)
