"""Content as rows of hints: reading them, checking them against a vocabulary, and running them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from outwit.core.errors import InputError, OutwitError, unknown
from outwit.core.interfaces.components import Hint
from outwit.core.interfaces.contracts import blame
from outwit.core.loading.files import read_table
from outwit.core.loading.schema import at_key, convert, reading

_Table = Mapping[str, Any]


@attrs.frozen
class HintRow:
    """A hint with its value.

    Attributes:
        hint: The hint. Its `name` and `category` say what the row is.
        value: The value, as the hint's `value_type`.
        place: Where its author wrote it, for an error's message.
    """

    hint: Hint
    value: Any
    place: str

    def run(self, context: Any) -> object:
        """Interpret the hint, and return its result. A hint that is `false` does nothing."""
        if self.value is False:
            return None
        try:
            return self.hint.interpret(context, self.value)
        except ValueError:
            with at_key(self.place):
                raise
        except OutwitError:
            raise
        except Exception as error:
            raise blame(self.hint, f"raised {error!r} at {self.place}") from error


class Vocabulary:
    """The hints that content may use, such as `toolkit.offered("hints", "duel")`.

    A name is found whatever its case, and with spaces or hyphens for its underscores. Of two hints
    with one name, the first wins.

    Attributes:
        hints: Each hint, by the standard spelling of its name.
    """

    def __init__(self, hints: Iterable[type[Hint]]) -> None:
        self.hints: dict[str, Hint] = {}
        for hint in hints:
            self.hints.setdefault(self.spelling(hint.name), hint())

    def spelling(self, name: str) -> str:
        """The standard spelling of a name. Override it to accept other spellings."""
        return "_".join(re.findall(r"[^\W_]+", name.lower()))

    def get(self, name: str) -> Hint | None:
        """The hint that a name means, if any."""
        return self.hints.get(self.spelling(name))

    def find(self, name: str) -> Hint:
        """The hint that a name means. An unknown name is an error that offers the nearest."""
        if (hint := self.get(name)) is None:
            fault = unknown("hint", self.spelling(name), self.hints)
            raise InputError(f"{fault} (`outwit list hints`)")
        return hint

    def row(self, name: str, value: object, place: str) -> HintRow:
        """One row, with its name and its value checked."""
        hint = self.find(name)
        return HintRow(hint, self.read(hint, value), place)

    def read(self, hint: Hint, value: object) -> Any:
        """A file's value as the hint's `value_type`. Override it to accept or to refuse more."""
        return convert(value, hint.value_type)

    def rows(self, content: _Table | Sequence[_Table], place: str) -> tuple[HintRow, ...]:
        """The rows of a table of hints and values, or of a list of such tables, in order."""
        with at_key(place):
            tables = convert(content, dict[str, Any] | list[dict[str, Any]])
        if isinstance(tables, list):
            parts = (self.rows(table, f"{place}[{index}]") for index, table in enumerate(tables))
            return tuple(row for part in parts for row in part)
        rows = []
        for name, value in tables.items():
            with at_key(key := f"{place}.{name}"):
                rows.append(self.row(name, value, key))
        return tuple(rows)

    def load(self, source: str | os.PathLike[str] | _Table) -> dict[str, tuple[HintRow, ...]]:
        """The `rows` under each name in a TOML or JSON file, or in its table."""
        with reading("the table of hints" if isinstance(source, Mapping) else Path(source)):
            return {name: self.rows(content, name) for name, content in read_table(source).items()}


def run_hints(rows: Iterable[HintRow], context: Any, category: str | None = None) -> list[Any]:
    """Run the rows in order, or those of one category, and return their results."""
    return [
        row.run(context)
        for row in rows
        if row.value is not False and category in (None, row.hint.category)
    ]
