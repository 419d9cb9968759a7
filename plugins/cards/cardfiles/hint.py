"""What a card hint is, and the short way to write one."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, ClassVar

from outwit import Hint, InputError, convert, quote, unknown
from outwit.plugins.cards.cardfiles.clause import Clause

CATEGORIES = (
    *("occurrence", "play_restriction", "time", "playability"),
    *("target", "restriction", "count", "effect"),
)
GROUP_CATEGORIES = CATEGORIES[:4]
"""These hold for a whole group. The others have a role: source or target."""
MAX_NUMBER = 1000

Interpreter = Callable[[Clause, Any], object]


class CardHint(Hint[Any]):
    """A hint of the cards domain. It is interpreted once, as a card loads, into a `Clause`.

    Attributes:
        value_type: `bool`, `int`, `float`, `str`, or `frozenset[str]` for a list of words.
        spelling: Checks a word of the value, and returns its standard spelling.
    """

    domain = "cards"
    spelling: ClassVar[Callable[[str], Any]] = str

    @classmethod
    def read(cls, value: object) -> Any:
        """The value as its type, from a file's own type or from the text of a row."""
        if cls.value_type is bool:
            words = {"true": True, "1": True, "false": False, "0": False}
            return convert(words.get(str(value).lower(), value), bool)
        if cls.value_type in (int, float):
            if isinstance(value, str) and re.fullmatch(r"[-+]?[0-9]{1,9}(\.[0-9]+)?", value):
                value = float(value) if "." in value else int(value)
            number: float = convert(value, cls.value_type)
            least = 0 if cls.value_type is int else -MAX_NUMBER
            if not least <= number <= MAX_NUMBER:
                raise InputError(f"expected {least} to {MAX_NUMBER}, got {quote(value)}")
            return number
        if cls.value_type is str:
            return cls.spelling(convert(value, str))
        if cls.value_type == frozenset[str]:
            listed: list[str] = convert(
                value.split(",") if isinstance(value, str) else value, list[str]
            )
            if not listed:
                raise InputError("the list is empty")
            return frozenset(map(cls.spelling, listed))
        return convert(value, cls.value_type)


def card_hint(
    category: str, value_type: Any = bool, spelling: Callable[[str], Any] = str
) -> Callable[[Interpreter], type[CardHint]]:
    """Make a hint from a function `(clause, value)`, with the same name and docstring.

    A hint of type `bool` is interpreted only where it is true.
    """

    def decorate(interpreter: Interpreter) -> type[CardHint]:
        name, help_ = interpreter.__name__.rstrip("_"), interpreter.__doc__ or ""
        return define(name, help_, interpreter, category, value_type, spelling)

    return decorate


def define(
    name: str,
    help_: str,
    interpreter: Interpreter,
    category: str,
    value_type: Any = bool,
    spelling: Callable[[str], Any] = str,
) -> type[CardHint]:
    """Make a hint from its parts, for a family of similar hints."""
    if category not in CATEGORIES:
        raise InputError(unknown("category", category, CATEGORIES))
    members = {
        "name": name,
        "category": category,
        "value_type": value_type,
        "spelling": staticmethod(spelling),
        "interpret": staticmethod(interpreter),
        "__doc__": help_,
        "__module__": interpreter.__module__,
    }
    return type(name, (CardHint,), members)
