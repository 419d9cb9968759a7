"""The errors that outwit raises, and the wording that they share."""

import difflib
from collections.abc import Iterable

_MOST_NAMES_LISTED = 20
_LONGEST_QUOTE = 60


class OutwitError(Exception):
    """The base of every error that outwit raises on purpose."""


class InputError(OutwitError, ValueError):
    """A file, name or value cannot be used. The message says where and why."""


class GameDataError(InputError):
    """A subject or a fact that a pipeline names is missing from the game, or cannot be used.

    A component may raise it: the run then fails with bad input, and not a `ComponentError`.
    """


class ComponentError(OutwitError):
    """A plugin's code raised, or gave a result that breaks its contract."""


def quote(value: object) -> str:
    """A value as a message shows it: escaped, and cut short if it is long."""
    text = repr(value)
    return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 3] + "..."


def unknown(what: str, name: object, known: Iterable[str]) -> str:
    """The message for an unknown name. It offers the nearest known name, or else lists them.

    >>> unknown("colour", "gren", ["red", "green"])
    "unknown colour 'gren'; did you mean 'green'?"
    """
    names = sorted(set(known))
    message = f"unknown {what} {quote(name)}"
    by_lower_case = {known_name.lower(): known_name for known_name in names}
    if nearest := difflib.get_close_matches(str(name)[:200].lower(), by_lower_case, n=1):
        return f"{message}; did you mean {by_lower_case[nearest[0]]!r}?"
    if not names:
        return f"{message}; there are none"
    more = ", ..." if len(names) > _MOST_NAMES_LISTED else ""
    return f"{message}; known: {', '.join(names[:_MOST_NAMES_LISTED])}{more}"
