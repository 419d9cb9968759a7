"""The conditions of an entry's `when`: reading them, testing a value, and writing them."""

from __future__ import annotations

import difflib
import enum
import numbers
import re
from collections.abc import Iterator, Mapping
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from outwit.core.errors import GameDataError, quote, unknown
from outwit.core.loading.schema import Misfit, at_key, convert

_PLAIN = {bool, int, float, str, type(None)}
_LIMITS = ("below", "above")
# A key at least this like `below` or `above` is taken for a misspelling of it.
_LIKENESS = 0.8
_COMPARISON = re.compile(r"\s*[<>]=?\s*-?[\d.]+\s*")
_NUMBER_OR_BOOLEAN = re.compile(r"-?[\d.]+|true|false", re.IGNORECASE)


@attrs.frozen
class Condition:
    """What one fact must be: one of some values, or a number strictly between its limits."""

    fact: str
    one_of: tuple[bool | int | float | str, ...] | None = None
    below: float | None = None
    above: float | None = None
    _quoted: str | None = attrs.field(init=False, eq=False, repr=False)

    @_quoted.default
    def _find_quoted(self) -> str | None:
        """Text that was surely meant as a number or a boolean, if the fact turns out to be one."""
        texts = [each for each in self.one_of or () if isinstance(each, str)]
        if len(texts) < len(self.one_of or ()):
            return None
        return next(filter(_NUMBER_OR_BOOLEAN.fullmatch, texts), None)

    def holds(self, value: Any) -> bool:
        """Whether a value meets the condition. None meets none."""
        if self.one_of is not None:
            if isinstance(value, enum.Enum):
                return value.name in self.one_of or value.value in self.one_of
            if isinstance(value, list | tuple | set | np.ndarray):
                raise GameDataError(f"the fact {self.fact!r} is {quote(value)}, not one value")
            if self._quoted and isinstance(value, numbers.Real | np.bool_):
                raise GameDataError(
                    f"the fact {self.fact!r} is {value}, not text; "
                    f"write {quote(self._quoted)} without quotes"
                )
            return value in self.one_of
        if value is None:
            return False
        if not isinstance(value, float | int | numbers.Real):
            raise GameDataError(f"the fact {self.fact!r} is {quote(value)}, not a number")
        return bool(self._is_within(value))

    def holds_for_each(self, values: Any) -> NDArray[np.bool_]:
        """`holds`, for a list or an array of values."""
        if isinstance(values, np.ndarray) and values.ndim == 1 and not self._quoted:
            if self.one_of is None and values.dtype.kind in "fiub":
                return np.asarray(self._is_within(values))
            if self.one_of and len(self.one_of) == 1 and values.dtype.kind in "fiubU":
                return np.asarray(values == self.one_of[0])
        kinds = set(map(type, values))
        if self.one_of is None and kinds == {float}:
            return np.asarray(self._is_within(np.array(values)))
        is_plain = self.one_of is not None and not self._quoted and kinds <= _PLAIN
        holds = (self.one_of or ()).__contains__ if is_plain else self.holds
        return np.fromiter(map(holds, values), np.bool_, len(values))

    def _is_within(self, value: Any) -> Any:
        is_below = self.below is None or value < self.below
        return is_below & (self.above is None or value > self.above)


When = tuple[Condition, ...]


def read_when(table: object) -> When:
    """The conditions of a `when` table. Nested tables stand for names with dots.

    They are sorted so that the general ones guard the particular, since TOML keeps no order.
    """
    conditions = _conditions(convert(table, dict[str, Any]), "")
    return tuple(sorted(conditions, key=lambda each: (each.fact.count("."), each.one_of is None)))


def when_table(when: When) -> dict[str, Any]:
    """The table that `read_when` turns into these conditions."""
    table: dict[str, Any] = {}
    for each in when:
        if each.one_of is None:
            limits = {key: getattr(each, key) for key in _LIMITS}
            table[each.fact] = {key: value for key, value in limits.items() if value is not None}
        else:
            table[each.fact] = each.one_of[0] if len(each.one_of) == 1 else list(each.one_of)
    return table


def _conditions(table: Mapping[str, Any], prefix: str) -> Iterator[Condition]:
    for key, value in table.items():
        fact = prefix + key
        with at_key(key):
            if not isinstance(value, Mapping):
                yield Condition(fact, one_of=_values(value))
                continue
            inner: dict[str, Any] = convert(value, dict[str, Any])
            if not inner:
                raise Misfit("expected a value, `below` or `above`, got an empty table")
            if any(difflib.get_close_matches(each, _LIMITS, 1, _LIKENESS) for each in inner):
                yield _between(fact, inner)
            else:
                yield from _conditions(inner, f"{fact}.")


def _values(value: object) -> tuple[Any, ...]:
    values = tuple(value) if isinstance(value, list | tuple) else (value,)
    if not values:
        raise Misfit("expected at least one value")
    for text in (each for each in values if isinstance(each, str) and _COMPARISON.fullmatch(each)):
        raise Misfit(
            f"{quote(text)} is only text; to compare, write a table with `below` or `above`"
        )
    plain = (each.value if isinstance(each, enum.Enum) else each for each in values)
    return tuple(convert(each, bool | str | int | float) for each in plain)


def _between(fact: str, table: Mapping[str, Any]) -> Condition:
    for key in table:
        if key not in _LIMITS:
            raise Misfit(unknown("key", key, _LIMITS))
    limits: dict[str, float] = convert(table, dict[str, float])
    if len(limits) == 2 and limits["above"] >= limits["below"]:
        raise Misfit(f"no number is above {limits['above']:g} and below {limits['below']:g}")
    return Condition(fact, below=limits.get("below"), above=limits.get("above"))
