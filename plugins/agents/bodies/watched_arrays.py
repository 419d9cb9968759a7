"""Detects when the game edits an actor's array in place, as in `actor.position[0] += 1`."""

from __future__ import annotations

import numpy as np

from outwit.plugins.space.geometry.points import Floats

_NEVER_READ = b""


class WatchedArrays:
    """The arrays of one field that the game holds, by row, with each array's last known bytes."""

    def __init__(self) -> None:
        self.arrays: dict[int, Floats] = {}
        self._contents: dict[int, bytes] = {}

    def watch(self, row: int, array: Floats, *, is_new: bool = False) -> None:
        """Watch an array. If `is_new`, the array counts as edited until `mark_read` is called."""
        self.arrays[row] = array
        self._contents[row] = _NEVER_READ if is_new else array.tobytes()

    def unwatch(self, row: int) -> None:
        """Stop watching the row's array, if there is one."""
        self.arrays.pop(row, None)
        self._contents.pop(row, None)

    def mark_read(self, row: int) -> None:
        """Record that the table is up to date with the row's array."""
        if (array := self.arrays.get(row)) is not None:
            self._contents[row] = array.tobytes()

    def is_edited(self, row: int) -> bool:
        """Whether the row has a watched array that has changed since the last read."""
        array = self.arrays.get(row)
        return array is not None and array.tobytes() != self._contents[row]

    def edited(self) -> list[int]:
        """The rows whose arrays have changed since the last read."""
        now = list(map(np.ndarray.tobytes, self.arrays.values()))
        if now == list(self._contents.values()):
            return []
        pairs = zip(self._contents.items(), now, strict=True)
        return [row for (row, before), content in pairs if content != before]
