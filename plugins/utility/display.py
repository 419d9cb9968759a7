"""A character's inputs and current option, as the inspector shows them."""

from __future__ import annotations

import enum
import itertools
import numbers
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from outwit import PositionRows, member_names, member_of
from outwit.plugins.utility.candidates import Candidate, label_of
from outwit.plugins.utility.context import UtilityContext

_MAX_INPUTS, _MAX_ITEMS, _MAX_FIELDS, _MAX_LENGTH, _MAX_DEPTH = 100, 20, 8, 60, 2


def position_of(context: UtilityContext, candidates: Sequence[Candidate]) -> PositionRows:
    """The current option, a row of the plain inputs, and a row for each record or list."""
    users: dict[int, list[int]] = {}
    for row, candidate in enumerate(candidates):
        users.setdefault(id(candidate.target), []).append(row)
    plain: list[str] = []
    rows: list[tuple[str, Sequence[Any]]] = []
    inputs = list(itertools.islice(_members(context.inputs), _MAX_INPUTS + 1))
    for name, value in inputs[:_MAX_INPUTS]:
        if _is_plain(value):
            plain.append(f"{name} = {_text(value)}")
            continue
        items = list(value) if _is_list(value) else [value]
        # The targets of the best candidates are the ones to show, if not all can be.
        best = sorted(items, key=lambda item: users.get(id(item), [len(candidates)])[0])
        shown = items if len(items) <= _MAX_ITEMS else best[:_MAX_ITEMS]
        pieces = [(_text(each), None, users.get(id(each), [])) for each in shown]
        rest = [f"and {len(items) - len(shown):,} more"] if len(shown) < len(items) else []
        rows.append((name, [*pieces, *rest] or ["none"]))
    plain += ["and more"] if len(inputs) > _MAX_INPUTS else []
    current = context.current
    now = [] if current is None else [str(current), f"inertia = {context.settings.inertia:g}"]
    return [("Current option", now), ("Inputs", plain), *rows]


def _members(holder: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(holder, Mapping):
        yield from ((str(key), value) for key, value in holder.items())
        return
    for name in member_names(holder):
        try:
            value = member_of(holder, name)
        except Exception as error:  # A game's property that no scorer reads may fail.
            value = f"<{type(error).__name__}>"
        if not callable(value):
            yield name, value


def _is_plain(value: Any) -> bool:
    """Whether a value is a scalar, or a short vector."""
    if _is_list(value) and 0 < len(value) <= 4:
        return all(isinstance(each, numbers.Real) for each in value)
    is_scalar = isinstance(value, np.generic | np.ndarray) and not value.shape
    return is_scalar or isinstance(value, str | bytes | numbers.Number | enum.Enum | None)


def _is_list(value: Any) -> bool:
    is_record = isinstance(value, str | bytes | Mapping) or hasattr(value, "_fields")
    return isinstance(value, Collection) and not is_record and getattr(value, "ndim", 1) > 0


def _text(value: Any, depth: int = 0) -> str:
    """A value in a few words, such as "apple: distance = 12"."""
    if _is_list(value):
        return f"({', '.join(map(_text, value))})" if _is_plain(value) else f"{len(value)} items"
    if _is_plain(value):
        text = f"{value:g}" if isinstance(value, float | np.floating) else str(value)
        return text if len(text) <= _MAX_LENGTH else f"{text[:_MAX_LENGTH]}..."
    label = label_of(value)
    if depth == _MAX_DEPTH or (depth and label is not None):
        return type(value).__name__ if label is None else str(label)
    others = ((k, v) for k, v in _members(value) if k not in ("id", "name") or v is not label)
    fields = [f"{k} = {_text(v, depth + 1)}" for k, v in itertools.islice(others, _MAX_FIELDS + 1)]
    text = ", ".join(fields[:_MAX_FIELDS] + ["..."] * (len(fields) > _MAX_FIELDS))
    if label is None:
        return f"({text})" if depth else text or type(value).__name__
    return f"{label}: {text}" if text else str(label)
