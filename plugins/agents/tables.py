"""Growing arrays of records, in which a system keeps the state that its kernels step."""

from __future__ import annotations

import functools
import typing
from typing import Any, Generic, Protocol, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from outwit import InputError
from outwit.core.saving.forms import saved_part
from outwit.plugins.space.geometry.points import Floats

_R = TypeVar("_R")
_R_co = TypeVar("_R_co", covariant=True)
_DTYPES = {float: np.float64, int: np.int64, bool: np.bool_}
_FIRST_CAPACITY = 8

NO_ROW = -1


class Records(Protocol[_R_co]):
    """A structured array as a kernel sees it: `records[row].field`."""

    def __len__(self) -> int: ...
    def __getitem__(self, row: int, /) -> _R_co: ...


@functools.cache
def _record_of(kind: type) -> np.dtype[Any]:
    return np.dtype((np.record, _dtype_of(kind)))


def _dtype_of(kind: type) -> np.dtype[Any]:
    hints = typing.get_type_hints(kind).items()
    fields = [(name, _DTYPES.get(each) or _dtype_of(each)) for name, each in hints]
    return np.dtype(fields, align=True)


@saved_part("_used", "_freed", "_contents")
class Table(Generic[_R]):
    """Records whose fields are the annotations of a class: floats, ints, bools and records.

    Rows are handed out in runs, which never move. Growing replaces `records`, so keep no view.
    """

    def __init__(self, kind: type[_R]) -> None:
        self.records: Any = np.zeros(_FIRST_CAPACITY, _record_of(cast("type", kind)))
        self._used = 0
        # The first rows of freed runs, by their length, which is a power of two.
        self._freed: dict[int, list[int]] = {}
        self._columns: dict[str, NDArray[Any]] = {}
        self._vectors: dict[str, Floats] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_columns": {}, "_vectors": {}}

    def allocate(self, count: int = 1) -> int:
        """The first of `count` rows of zeros."""
        size = _rounded_up(count)
        if freed := self._freed.get(size):
            first = freed.pop()
            self.records.view(np.uint8).reshape(len(self.records), -1)[first : first + size] = 0
            return first
        first, self._used = self._used, self._used + size
        if self._used > len(self.records):
            grown = np.zeros(2 * self._used, self.records.dtype)
            grown[:first] = self.records[:first]
            self.records, self._columns, self._vectors = grown, {}, {}
        return first

    def free(self, first: int, count: int = 1) -> None:
        """Give back what `allocate(count)` returned."""
        self._freed.setdefault(_rounded_up(count), []).append(first)

    def column(self, name: str) -> NDArray[Any]:
        """A view of one field of every record."""
        if (column := self._columns.get(name)) is None:
            column = self._columns[name] = self.records[name]
        return column

    def vector(self, name: str) -> Floats:
        """An (n, 3) view of a field such as `x` and the two after it."""
        if (vector := self._vectors.get(name)) is None:
            records = self.records
            offset, strides = records.dtype.fields[name][1], (records.itemsize, 8)
            vector = np.ndarray((len(records), 3), np.float64, records, offset, strides)
            self._vectors[name] = vector
        return vector

    def write(self, row: int, **values: float) -> None:
        """Set some fields of one record."""
        for name, value in values.items():
            self.column(name)[row] = value

    @property
    def _contents(self) -> dict[str, NDArray[Any]]:
        """What a save holds: the columns that are not all zeros, so a record may gain fields."""
        columns = _columns_of(self.records[: self._used])
        return {name: column for name, column in columns.items() if any(column.tobytes())}

    @_contents.setter
    def _contents(self, contents: dict[str, NDArray[Any]]) -> None:
        self.records = np.zeros(max(self._used, _FIRST_CAPACITY), self.records.dtype)
        self._columns, self._vectors = {}, {}
        columns = _columns_of(self.records[: self._used])
        for name, values in contents.items():
            if name not in columns:
                raise InputError(f"a table has no column {name!r}")
            columns[name][:] = values


def _columns_of(records: NDArray[Any], prefix: str = "") -> dict[str, NDArray[Any]]:
    """A view of each field. Those of a record within a record have names such as `last.x`."""
    if records.dtype.names is None:
        return {prefix.removesuffix("."): records}
    inner = (_columns_of(records[name], f"{prefix}{name}.") for name in records.dtype.names)
    return {name: column for columns in inner for name, column in columns.items()}


def _rounded_up(count: int) -> int:
    return 1 << max(count - 1, 0).bit_length()
