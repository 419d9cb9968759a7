"""Reading the values of an editor's file, with errors that name the key."""

from __future__ import annotations

import contextlib
import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from outwit import InputError, quote, read_text
from outwit.plugins.space.geometry.tolerances import MAX_COORDINATE

Table = Mapping[str, Any]
_REQUIRED: Any = object()


def real(table: Table, key: str, default: float = _REQUIRED) -> float:
    """A finite number, which XML and custom properties give as text."""
    value = _value(table, key, default)
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        if not isinstance(value, bool) and abs(number := float(value)) <= 1000 * MAX_COORDINATE:
            return number
    raise InputError(f"{key}: expected a finite number, got {quote(value)}")


def whole(table: Table, key: str, default: int = _REQUIRED, least: float = -math.inf) -> int:
    """A whole number."""
    if not (number := real(table, key, default)).is_integer() or number < least:
        bound = f" of {least} or more" * (least > -math.inf)
        raise InputError(f"{key}: expected a whole number{bound}, got {number:g}")
    return int(number)


def text(table: Table, key: str, default: str = "") -> str:
    """Some text."""
    if not isinstance(value := _value(table, key, default), str):
        raise InputError(f"{key}: expected text, got {quote(value)}")
    return value


def inner(table: Table, key: str) -> Table:
    """A table, or an empty one."""
    if not isinstance(value := _value(table, key, {}), Mapping):
        raise InputError(f"{key}: expected a table, got {quote(value)}")
    return value


def tables(table: Table, key: str) -> list[Table]:
    """A list of tables, or an empty one."""
    value = _value(table, key, [])
    if not isinstance(value, list) or not all(isinstance(each, Mapping) for each in value):
        raise InputError(f"{key}: expected a list of tables, got {quote(value)}")
    return value


def pair(table: Table, key: str, default: Any = _REQUIRED) -> tuple[float, float]:
    """A list of two numbers."""
    if not isinstance(value := _value(table, key, default), list | tuple) or len(value) != 2:
        raise InputError(f"{key}: expected two numbers, got {quote(value)}")
    return real({key: value[0]}, key), real({key: value[1]}, key)


def json_keys(path: Path) -> Table:
    """The top of a .json file, by which its format is told; empty if it has none."""
    with contextlib.suppress(ValueError, RecursionError):
        if path.suffix.lower() == ".json" and isinstance(top := json.loads(read_text(path)), dict):
            return top
    return {}


def _value(table: Table, key: str, default: Any) -> Any:
    if (value := table.get(key)) is None and default is _REQUIRED:
        raise InputError(f"missing key {key!r}")
    return default if value is None else value
