"""What the built-in systems make their sections of a save from, and check them with.

A section is a `Record`. Where it has a record for each agent, those are saved as columns. Whatever
only an exact continuation needs lies under the key `exact`, and a section loads without that.
"""

from __future__ import annotations

import itertools
import operator
import zlib
from collections import deque
from collections.abc import Collection, Mapping, Sequence
from typing import Any, TypeVar

import attrs
import numpy as np
from numpy.typing import NDArray

from outwit import InputError, at_key, convert, quote, unknown
from outwit.plugins.agents.tables import Table
from outwit.plugins.space.geometry.points import Floats, as_point
from outwit.saving import Record, Saveable

_R = TypeVar("_R", bound=Any)
_T = TypeVar("_T")

Columns = dict[str, Any]

_SAVEABLE_COLLECTIONS = (list, tuple, set, frozenset, deque, np.ndarray, Saveable)

LARGEST = 1e12
"""No saved time, length or speed is beyond this, so none of their squares overflows."""


def as_columns(records: Sequence[Any]) -> Columns:
    """Records of one class as a list for each field, unless all have that field's default."""
    columns = {}
    for field in attrs.fields(type(records[0])) if records else ():
        values = list(map(operator.attrgetter(field.name), records))
        if not all(map(operator.is_, values, itertools.repeat(field.default))):
            columns[field.name] = values
    return dict(sorted(columns.items()))


def from_columns(columns: Columns, cls: type[_R], count: int | None = None) -> list[_R]:
    """The frozen records that `as_columns` was given, checked. There must be `count` of them."""
    columns = convert(columns, dict[str, Any])
    types = {field.name: field.type for field in attrs.fields(attrs.resolve_types(cls))}
    checked: Columns = {}
    for name, values in columns.items():
        if name not in types:
            raise InputError(unknown("column", name, types))
        with at_key(name):
            checked[name] = convert(values, list[types[name]])  # type: ignore[valid-type]
            count = len(values) if count is None else count
            if len(values) != count:
                raise InputError(f"expected {count} values, got {len(values)}")
    if not checked:
        return [cls()] * count if count else []
    rows = zip(*checked.values(), strict=True)
    return [cls(**dict(zip(checked, row, strict=True))) for row in rows]


def checked_array(
    value: object,
    what: str,
    shape: Sequence[int | None],
    low: float = -LARGEST,
    high: float = LARGEST,
) -> NDArray[Any]:
    """A saved array, which must have this shape (None for any length) and lie within limits."""
    is_array = isinstance(value, np.ndarray) and value.ndim == len(shape)
    array: Any = value
    if not is_array or any(n not in (None, m) for n, m in zip(shape, array.shape, strict=True)):
        raise InputError(
            f"{what}: expected an array of the shape {tuple(shape)}, got {quote(value)}"
        )
    if not ((array >= low) & (array <= high)).all():
        raise InputError(f"{what}: expected numbers from {low:g} to {high:g}")
    return np.asarray(array, np.float64)


def checked_indices(value: object, what: str, count: int | None, end: int) -> NDArray[np.int32]:
    """A saved array of `count` indices into something of the length `end`."""
    return checked_array(value, what, [count], 0, end - 1).astype(np.int32)


def as_xyz(value: Any) -> Floats:
    """The converter of a record's field that is an (x, y, z)."""
    if len(point := as_point(value)) != 3:
        raise InputError(f"expected (x, y, z), got {quote(value)}")
    return point


def optional_xyz(value: Any) -> Floats | None:
    """`as_xyz`, for a field that may be None."""
    return None if value is None else as_xyz(value)


def saveable_collection(given: Any) -> Any:
    """A collection that the game has given. A view, such as `dict.values()`, becomes a list."""
    is_view = isinstance(given, Collection) and not isinstance(given, _SAVEABLE_COLLECTIONS)
    return list(given) if is_view else given


def lookup(items: Mapping[int, _T], number: int, what: str = "agent") -> _T:
    """The agent, or its part, that a save refers to by id."""
    if number not in items:
        raise InputError(f"there is no {what} with the id {number}")
    return items[number]


@attrs.frozen
class ExactRows(Record):
    """Some fields of a table's rows, as they are. A release with other fields ignores them.

    Attributes:
        layout: A digest of the fields' names.
    """

    layout: int
    values: Any

    @classmethod
    def of(cls, table: Table[Any], rows: Any, fields: Sequence[str]) -> ExactRows:
        """The fields of these rows."""
        values = np.array([table.column(name)[rows] for name in fields], np.float64)
        return cls(_digest(fields), values)

    def read(
        self, fields: Sequence[str], count: int, unbounded: Collection[str] = ()
    ) -> dict[str, NDArray[np.float64]] | None:
        """Each field's column, or None for another layout. Only the `unbounded` may be NaN."""
        if self.layout != _digest(fields):
            return None
        if not isinstance(self.values, np.ndarray) or self.values.shape != (len(fields), count):
            raise InputError(f"exact: expected {len(fields)} by {count} numbers")
        columns = dict(zip(fields, self.values.astype(np.float64), strict=True))
        for name, column in columns.items():
            checked_array(
                column[np.isfinite(column)] if name in unbounded else column, "exact", [None]
            )
        return columns


def _digest(fields: Sequence[str]) -> int:
    return zlib.crc32(" ".join(fields).encode())
