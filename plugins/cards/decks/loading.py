"""Loading the main deck of a deck list, whatever its format."""

from __future__ import annotations

import logging
import os
from pathlib import Path

from outwit import InputError, quote, read_text, reading, unknown
from outwit.plugins.cards.cardfiles.pool import CardPool
from outwit.plugins.cards.decks.sections import DeckList, Section
from outwit.plugins.cards.decks.structured import find_csv_header, read_csv, read_xml
from outwit.plugins.cards.decks.text import read_lines
from outwit.plugins.cards.rules.position import HAND_SIZE

MAX_DECK = 1000
_log = logging.getLogger("outwit")


def load_deck(pool: CardPool, source: str | os.PathLike[str]) -> list[str]:
    """The card names of a bundled deck, such as "red", or of a deck list's main deck.

    A list has lines like "4 Hill Giant", or is a file that Arena, MTGO, Forge, Cockatrice or a
    deck-building site saved. The sideboard is left out. Where the file does not say clearly which
    cards those are, a warning in the log "outwit" says how it was read.
    """
    path = pool.decks.get(str(source)) or Path(source)
    if not (path.suffix or os.path.exists(path)):
        raise InputError(unknown("deck", str(source), pool.decks))
    text = read_text(path)
    with reading(path):
        deck_list = _parse(text, pool)
    names: list[str] = []
    for place, copies, name, section in deck_list.entries:
        if section is Section.COMMANDER:
            warning = f"{place}: {quote(name)} is left out, since these rules have no commander"
            deck_list.warnings.append(warning)
        elif section is Section.EXTRAS and pool.get(name):
            deck_list.warnings.append(f"{place}: {quote(name)} is left out, as a token or the like")
        elif section is Section.MAIN:
            with reading(f"{path}: {place}"):
                if len(names) + copies > MAX_DECK:
                    raise InputError(
                        f"{copies} of {quote(name)} take the deck beyond {MAX_DECK} cards"
                    )
                names += [pool[name].name] * copies
    for warning in deck_list.warnings:
        _log.warning("%s: %s", path, warning)
    if len(names) < HAND_SIZE:
        rest = sum(entry.copies for entry in deck_list.entries) - len(names)
        note = f"; {rest} more are in the sideboard or another section" if rest else ""
        raise InputError(f"{path}: a deck needs {HAND_SIZE} cards or more, not {len(names)}{note}")
    return names


def _parse(text: str, pool: CardPool) -> DeckList:
    if text.lstrip().startswith("<"):
        return read_xml(text)
    if header := find_csv_header(text):
        return read_csv(text, *header)
    return read_lines(text, pool)
