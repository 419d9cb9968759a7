"""Growable arrays of records, which hold the state that a system's kernels update."""

from __future__ import annotations

import functools
import typing
from collections.abc import Iterable
from typing import Any, Generic, Protocol, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from outwit import InputError
from outwit.plugins.space.geometry.points import Floats

_R = TypeVar("_R")
_R_co = TypeVar("_R_co", covariant=True)
_DTYPES = {float: np.float64, int: np.int64, bool: np.bool_}
_INITIAL_CAPACITY = 8

NO_ROW = -1


class Records(Protocol[_R_co]):
    """A structured array as a kernel sees it: `records[row].field`."""

    def __len__(self) -> int: ...
    def __getitem__(self, row: int, /) -> _R_co: ...
    def __setitem__(self, row: int, record: Any, /) -> None: ...


@functools.cache
def _record_dtype(kind: type) -> np.dtype[Any]:
    return np.dtype((np.record, _struct_dtype(kind)))


def _struct_dtype(kind: type) -> np.dtype[Any]:
    hints = typing.get_type_hints(kind).items()
    fields = [(name, _DTYPES.get(each) or _struct_dtype(each)) for name, each in hints]
    return np.dtype(fields, align=True)


class Table(Generic[_R]):
    """A structured array whose fields are a class's annotations: floats, ints, bools and records.

    Rows are allocated in blocks that never move. Growth replaces `records`, so keep no views.

    Args:
        defaults: The fields of a newly allocated row that are not zero.
    """

    def __init__(self, kind: type[_R], **defaults: float) -> None:
        blank = np.zeros(1, _record_dtype(cast("type", kind)))
        for name, value in defaults.items():
            blank[name] = value
        self._blank = blank.tobytes()
        self._used = 0
        # The first row of each free block, by block size. Sizes are powers of two.
        self._free_lists: dict[int, list[int]] = {}
        self._use(np.zeros(_INITIAL_CAPACITY, blank.dtype))

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_columns": {}, "_vectors": {}, "_bytes": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._use(self.records)

    def allocate(self, count: int = 1) -> int:
        """Allocate `count` consecutive rows with the defaults, and return the first's index."""
        size = 1 if count == 1 else _next_power_of_two(count)
        if freed := self._free_lists.get(size):
            first = freed.pop()
        else:
            first, self._used = self._used, self._used + size
            if self._used > len(self.records):
                old = self._bytes
                self._use(np.zeros(2 * self._used, self.records.dtype))
                self._bytes[: len(old)] = old
        self.reset(first, size)
        return first

    def reset(self, first: int, count: int = 1) -> None:
        """Give rows the defaults again."""
        blank = self._blank
        self._bytes[first * len(blank) : (first + count) * len(blank)] = blank * count

    def free(self, first: int, count: int = 1) -> None:
        """Free the block that `allocate(count)` returned."""
        size = 1 if count == 1 else _next_power_of_two(count)
        self._free_lists.setdefault(size, []).append(first)

    def column(self, name: str) -> NDArray[Any]:
        """A view of one field of every record."""
        if (column := self._columns.get(name)) is None:
            column = self._columns[name] = self.records[name]
        return column

    def vector(self, name: str, width: int = 3) -> Floats:
        """An (n, width) view of consecutive floats, given the name of the first, such as "x".

        A name must always be given with the same width.
        """
        if (vector := self._vectors.get(name)) is None:
            records = self.records
            offset, strides = records.dtype.fields[name][1], (records.itemsize, 8)
            vector = np.ndarray((len(records), width), np.float64, records, offset, strides)
            self._vectors[name] = vector
        return vector

    def matrix(self, name: str) -> Floats:
        """An (n, k) view of a field that is itself a record of k floats."""
        matrix = self._vectors.get(name)
        return self.vector(name, len(self.records.dtype[name])) if matrix is None else matrix

    def in_use(self, view: Floats) -> Floats:
        """The rows of a column or a vector that have ever been allocated."""
        return view[: self._used]

    def write(self, row: int, **values: float) -> None:
        """Set some fields of one record."""
        columns = self._columns
        for name, value in values.items():
            (columns[name] if name in columns else self.column(name))[row] = value

    @property
    def fields(self) -> tuple[str, ...]:
        """The names of a record's fields."""
        return cast("tuple[str, ...]", self.records.dtype.names)

    def allocation(self, rows: Iterable[int]) -> list[int]:
        """The rows in use, and then the free rows in the order that `allocate` would give them."""
        return [*rows, *reversed(self._free_lists.get(1, ()))]

    def restore_allocation(self, rows: list[int]) -> None:
        """Forget all rows, and have `allocate` give out single rows in this order."""
        if sorted(rows) != list(range(len(rows))):
            raise InputError("rows: expected each number from 0 up, once")
        self._use(np.zeros(max(len(rows), _INITIAL_CAPACITY), self.records.dtype))
        self._used, self._free_lists = len(rows), {1: rows[::-1]}

    def _use(self, records: Any) -> None:
        self.records: Any = records
        # Bytes are copied many times as fast as records.
        self._bytes: memoryview = records.view(np.uint8).data
        self._columns: dict[str, NDArray[Any]] = {}
        self._vectors: dict[str, Floats] = {}


def _next_power_of_two(count: int) -> int:
    return 1 << max(count - 1, 0).bit_length()
