"""Copying a game's inputs, so that a decision can be shown after the game has moved on."""

from __future__ import annotations

import contextlib
import copy
import enum
import numbers
from collections.abc import Mapping
from typing import Any

# Inputs, a list of targets, a target, and that target's own table or vector.
_MAX_DEPTH = 4
_IMMUTABLE = (str, bytes, numbers.Number, enum.Enum, type(None))


class InputCopier:
    """Copies to a fixed depth, since an input may lead to the whole of a game."""

    def __init__(self) -> None:
        # Each original is kept with its copy, so that no other object takes its id.
        self._copies: dict[int, tuple[Any, Any]] = {}

    def copy(self, value: Any, depth: int = 0) -> Any:
        """A copy of a value; the same one, if the value has been copied before."""
        if isinstance(value, _IMMUTABLE) or depth == _MAX_DEPTH or callable(value):
            return value
        if id(value) not in self._copies:
            self._copies[id(value)] = value, self._new_copy(value, depth + 1)
        return self._copies[id(value)][1]

    def _new_copy(self, value: Any, depth: int) -> Any:
        if isinstance(value, Mapping):
            return self._copy_of_mapping(value, depth)
        if type(value) in (list, tuple):
            return type(value)(self.copy(each, depth) for each in value)
        if isinstance(value, tuple):
            return tuple.__new__(type(value), [self.copy(each, depth) for each in value])
        if hasattr(value, "__del__"):  # Dropping a copy would free what the original still uses.
            return value
        try:
            copied = copy.copy(value)
        except TypeError:  # It wraps something of an engine's.
            return value
        if copied is not value and type(fields := getattr(copied, "__dict__", None)) is dict:
            public = [key for key in fields if not key.startswith("_")]
            plain = [key for key in public if not hasattr(fields[key], "__dict__")]
            if fields is not vars(value):
                fields.update({key: self.copy(fields[key], depth) for key in plain})
        return copied

    def _copy_of_mapping(self, mapping: Mapping[Any, Any], depth: int) -> Any:
        # A `Counter` or a `defaultdict` must go on answering for the keys that it lacks.
        copied = copy.copy(mapping) if isinstance(mapping, dict) else {}
        for key in mapping:
            with contextlib.suppress(Exception):  # A game's property that no scorer reads may fail.
                copied[key] = self.copy(mapping[key], depth)
        return copied
