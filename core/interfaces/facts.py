"""Facts: the named values of a game that `when` tests, and that the scorer `value` rates."""

from __future__ import annotations

import functools
import math
import numbers
import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from outwit.core.errors import GameDataError, quote, unknown

_FLOATS = (float, np.floating)
PLAIN_NUMBERS = frozenset({float, int, bool, np.float64})
_PLAIN_VALUES = (str, bool, int, float, list, tuple, set)


@attrs.frozen
class PerCandidate:
    """A fact that has a value for each candidate.

    >>> PerCandidate(lambda words: [len(word) for word in words]).values(["ox", "hen"])
    [2, 3]

    Attributes:
        values: Takes a batch, and returns a list or an array with a value for each candidate.
    """

    values: Callable[[Any], Any]


def find_fact(facts: Mapping[str, Any], name: str) -> Any:
    """A fact's value, or the `PerCandidate` that its name starts with.

    Dots in the name lead into mappings and attributes. An unknown name raises `GameDataError`.
    """
    root, dot, path = name.partition(".")
    try:
        fact = facts[root]
    except KeyError:
        raise GameDataError(unknown("fact", root, member_names(facts))) from None
    if isinstance(fact, PerCandidate):
        return fact
    for key in path.split(".") if dot else ():
        fact = _member(fact, key, name)
    if isinstance(fact, _FLOATS) and fact != fact:
        raise GameDataError(f"the fact {name!r} is NaN")
    return fact


def values_of(fact: PerCandidate, name: str, batch: Any) -> Any:
    """Each candidate's value of the fact that `find_fact` found under this name."""
    return without_nan(unchecked_values_of(fact, name, batch), name)


def unchecked_values_of(fact: PerCandidate, name: str, batch: Any) -> Any:
    """`values_of`, for a caller that looks for NaN itself."""
    values = fact.values(batch)
    if len(values) != len(batch):
        raise GameDataError(
            f"the fact {name!r} has {len(values)} values for {len(batch)} candidates"
        )
    return follow_dots(values, name) if "." in name else values


def follow_dots(roots: Any, name: str) -> Any:
    """What the name leads to from each of these values of its first part."""
    for key in name.split(".")[1:]:
        roots = _members(roots, key, name)
    return roots


def without_nan(values: Any, name: str) -> Any:
    """The values of a fact, unless one is NaN."""
    if _has_nan(values):
        raise GameDataError(f"the fact {name!r} is NaN for a candidate")
    return values


def as_numbers(values: Any, name: str) -> tuple[NDArray[np.float64], bool]:
    """The values of a fact as floats, and whether any was None, which has become NaN."""
    is_array = isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype.kind in "fiub"
    if is_array or PLAIN_NUMBERS.issuperset(map(type, values)):
        floats = np.asarray(values, np.float64)
        # `argmin` is the quickest way to find a NaN.
        if not len(floats) or not math.isnan(floats.item(floats.argmin())):
            return floats, False
    for each in without_nan(values, name):
        if each is not None and not isinstance(each, float | int | numbers.Real | np.bool_):
            raise GameDataError(f"the fact {name!r} is {each!r:.60}, not a number")
    return np.asarray(values, np.float64), any(each is None for each in values)


def _has_nan(values: Any) -> bool:
    if isinstance(values, np.ndarray) and values.dtype != object:
        return values.dtype.kind == "f" and bool(np.isnan(values).any())
    kinds = set(map(type, values))
    if kinds == {float}:
        return any(map(math.isnan, values))
    floats = {kind for kind in kinds if issubclass(kind, _FLOATS)}
    return bool(floats) and any(each != each for each in values if type(each) in floats)


def _members(holders: Any, key: str, name: str) -> list[Any]:
    """`_member` for each. Holders of one type, which is usual, are read in one quick sweep."""
    kinds = set(map(type, holders))
    if len(kinds) == 1 and not key.startswith("_"):
        try:
            return list(map(_getter(kinds.pop(), key), holders))
        except (KeyError, AttributeError):
            pass
    return [_member(each, key, name) for each in holders]


@functools.lru_cache(maxsize=1024)
def _getter(kind: type, key: str) -> Callable[[Any], Any]:
    return operator.itemgetter(key) if issubclass(kind, Mapping) else operator.attrgetter(key)


def member_of(holder: Any, key: str) -> Any:
    """An item of a mapping, or a public attribute of any other object; or else `KeyError`."""
    if type(holder) is dict or isinstance(holder, Mapping):
        return holder[key]
    if not key.startswith("_"):
        try:
            return getattr(holder, key)
        except AttributeError:
            if isinstance(getattr(type(holder), key, None), property):  # It exists, but failed.
                raise
    raise KeyError(key)


def _member(holder: Any, key: str, name: str) -> Any:
    """A step along the fact's name. None has None for every member."""
    try:
        return None if holder is None else member_of(holder, key)
    except KeyError:
        if key in member_names(holder):
            raise
    if type(holder) in _PLAIN_VALUES or isinstance(holder, np.generic):
        raise GameDataError(f"unknown fact {name!r}: {quote(holder)} has no {key!r}")
    parts = name.split(".")
    prefix = ".".join(parts[: parts.index(key, 1)])
    fault = unknown("name", key, member_names(holder))
    raise GameDataError(f"the fact {name!r} is not in {prefix!r}: {fault}")


def member_names(holder: object) -> Iterable[str]:
    """The keys that `member_of` finds."""
    if isinstance(holder, Mapping):
        return map(str, holder)
    return (name for name in dir(holder) if not name.startswith("_"))
