"""Values as people read them: much as a TOML file has them, on one line."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any


def value_text(value: object) -> str:
    """A value much as a TOML file would write it. A function or a class goes by its name.

    >>> value_text({"range": [0, 2.50], "of": "hunger", "is_on": True})
    '{ range = [0, 2.5], of = "hunger", is_on = true }'
    """
    if isinstance(value, Mapping):
        return f"{{ {pairs_text(value)} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(value_text, value))}]"
    if isinstance(value, float):
        return f"{value:g}"
    if isinstance(value, str | int):
        return json.dumps(value, ensure_ascii=False)
    if callable(value):
        return str(getattr(value, "name", None) or getattr(value, "__name__", value))
    return "none" if value is None else str(value)


def pairs_text(table: Mapping[str, Any]) -> str:
    """A table as `value_text` writes it, without the braces."""
    return ", ".join(f"{key} = {value_text(value)}" for key, value in table.items())
