"""Warning of a name that looks misspelt."""

import difflib
import logging
from collections.abc import Collection, Iterable

_log = logging.getLogger("outwit")


def warn_of_typos(what: str, names: Iterable[object], known: Collection[str]) -> None:
    """An unknown name is no error where another level may have it. Warn if it is nearly known."""
    for name in (name for name in names if name not in known):
        for close in difflib.get_close_matches(str(name).lower(), sorted(known), 1, 0.8):
            _log.warning("%s: nothing is called %r; did you mean %r?", what, name, close)
