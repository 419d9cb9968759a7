"""Whether two positions are the same, for classes that do not say."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np


def are_equal(first: Any, second: Any, seen: set[tuple[int, int]] | None = None) -> bool:
    """Whether two objects have equal contents. An opaque object equals only itself."""
    kind = type(first)
    if first is second or kind is not type(second):
        return first is second
    if kind in (int, str, float, bool):
        return bool(first == second)
    seen = set() if seen is None else seen
    if isinstance(first, np.ndarray):
        return bool(np.array_equal(first, second))
    if isinstance(first, list | tuple):
        pairs = zip(first, second, strict=False)
        return len(first) == len(second) and all(are_equal(a, b, seen) for a, b in pairs)
    if isinstance(first, Mapping):
        return first.keys() == second.keys() and all(
            are_equal(value, second[key], seen) for key, value in first.items()
        )
    if any("__eq__" in vars(base) for base in kind.__mro__[:-1]):
        try:
            return bool(first == second)
        except ValueError:  # A dataclass's `==` fails on an array in it.
            pass
    if (pair := (id(first), id(second))) in seen:  # Objects may refer to one another.
        return True
    seen.add(pair)
    attributes = attributes_of(first)
    return bool(attributes) and are_equal(attributes, attributes_of(second), seen)


def attributes_of(item: object) -> dict[str, Any]:
    """An object's attributes, whether they are in slots or not."""
    state: Any = object.__getstate__(item)
    return {**(state[0] or {}), **state[1]} if isinstance(state, tuple) else dict(state or {})
