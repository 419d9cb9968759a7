"""Deck lists as text: Arena, MTGO, Forge, XMage, Magic Workstation, and the deck-building sites."""

from __future__ import annotations

import difflib
import re

from outwit import quote
from outwit.plugins.cards.cardfiles.pool import CardPool
from outwit.plugins.cards.decks.lines import CardLine, split_line
from outwit.plugins.cards.decks.sections import (
    DeckList,
    Entry,
    Section,
    is_group,
    mentions_sideboard,
    section_named,
)

# XMage's properties, a rule such as "-----", and a total such as "60 cards".
_NO_CARD = re.compile(
    r"(name|author|layout \w+) ?:.*|[-=_*]+|(total:? )?[0-9]+ cards( total)?", re.IGNORECASE
)
# A group's heading ends these sections, but may be part of a sideboard.
_SHORT_SECTIONS = (Section.COMMANDER, Section.COMPANION, Section.EXTRAS)
_LIMITED_DECK, _CONSTRUCTED_DECK = 40, 60


def read_lines(text: str, pool: CardPool) -> DeckList:
    """The entries of a list that has a card or a heading on each line."""
    reader = _Reader(pool)
    for number, line in enumerate(text.split("\n"), start=1):
        reader.read(f"line {number}", " ".join(line.split()).strip(",; "))
    return reader.finish()


class _Reader:
    """Follows the headings and the blank lines, which say what section each card is in."""

    def __init__(self, pool: CardPool) -> None:
        self._pool, self._list = pool, DeckList()
        self._section, self._section_has_cards = Section.MAIN, False
        self._has_sideboard = self._has_groups = False
        # Whether the last card or heading has a blank line after it. The file starts so.
        self._after_blank = True
        # The index of the first entry of each block of the main deck that no heading starts.
        self._blocks: list[int] = []
        self._last_block_has_heading = False
        # A warning to give if the next card goes into the deck.
        self._doubt: str | None = None

    def read(self, place: str, line: str) -> None:
        """Take the next line."""
        if not line:
            self._end_block()
        elif line.startswith(("#", "//")):
            self._read_comment(place, line)
        elif self._section is Section.METADATA and not _is_section_heading(line):
            # Arena's "Name Mono Red", or Forge's "Name=Mono Red". A card ends the metadata.
            card = split_line(line, self._pool)
            if card.copies and self._pool.get(card.name):
                self._start(Section.MAIN)
                self._add(place, card)
        elif not _NO_CARD.fullmatch(line):
            # "Sideboard: 4 Blaze" is a heading and its first card, where "SB:" marks one line.
            if re.match("sideboard ?:", line, re.IGNORECASE):
                self._start(Section.SIDEBOARD)
            card = split_line(line, self._pool)
            if self._pool.get(card.name) or not self._read_heading(place, line, card):
                self._add(place, card)

    def finish(self) -> DeckList:
        """The list, once every line has been read."""
        if self._blocks and not (self._has_sideboard or self._last_block_has_heading):
            self._judge_last_block()
        return self._list

    def _end_block(self) -> None:
        self._after_blank = True
        if self._section is not Section.EXTRAS:
            self._end_short_section()

    def _end_short_section(self) -> None:
        if self._section in _SHORT_SECTIONS and self._section_has_cards:
            self._section, self._section_has_cards = Section.MAIN, False

    def _start(self, section: Section) -> None:
        self._section, self._section_has_cards, self._doubt = section, False, None
        self._has_sideboard |= section is Section.SIDEBOARD
        self._note_heading(section is Section.MAIN)

    def _note_heading(self, is_in_deck: bool) -> None:
        self._after_blank = False
        self._last_block_has_heading |= is_in_deck

    def _read_comment(self, place: str, line: str) -> None:
        if (section := section_named(line)) and section is not Section.METADATA:
            self._start(section)
        elif is_group(line):
            self._end_short_section()
            self._note_heading(self._section is Section.MAIN)
        elif mentions_sideboard(line):
            self._doubt = f"{place}: {quote(line)} is a comment; the cards after it are in the deck"

    def _read_heading(self, place: str, line: str, card: CardLine) -> bool:
        """Take a line that names no card as a heading, if it can be one, and say whether it was."""
        section = section_named(line)
        # "15 Sideboard" is a heading, but "4 Conspiracy" is a card that the pool lacks.
        if section and not (card.copies and section in (Section.EXTRAS, Section.METADATA)):
            self._start(section)
        elif card.copies is None and mentions_sideboard(line) and self._list.entries:
            self._start(Section.SIDEBOARD)
        elif is_group(line) or self._may_be_custom_heading(card):
            self._start_group(place, line)
        else:
            return False
        return True

    def _may_be_custom_heading(self, card: CardLine) -> bool:
        """Whether an unknown name could be a title or a category, and not a misspelt card."""
        if card.copies is not None or card.section or not self._after_blank:
            return False
        names = [each.name.lower() for each in self._pool]
        return not difflib.get_close_matches(card.name.lower(), names, n=1, cutoff=0.8)

    def _start_group(self, place: str, line: str) -> None:
        warn = self._list.warnings.append
        self._end_short_section()
        if self._section is Section.MAIN:
            self._has_groups = True
            if not is_group(line):
                warn(f"{place}: {quote(line)} is not a known card, so it is read as a heading")
        elif self._has_groups and self._section_has_cards and self._after_blank:
            # Archidekt sorts its categories by name, so "Sorcery" comes after "Sideboard".
            self._start(Section.MAIN)
            warn(f"{place}: the cards under {quote(line)} are read as part of the deck")
        else:
            # The section has subheadings, so none of the later ones ends it.
            self._has_groups &= self._section_has_cards
        self._note_heading(self._section is Section.MAIN)

    def _add(self, place: str, card: CardLine) -> None:
        section, entries = card.section or self._section, self._list.entries
        self._has_sideboard |= section is Section.SIDEBOARD
        if section is Section.MAIN:
            if self._doubt:
                self._list.warnings.append(self._doubt)
            if mentions_sideboard(card.annotations):
                self._list.warnings.append(
                    f"{place}: {quote(card.name)} is in the deck, despite {quote(card.annotations)}"
                )
            if self._after_blank and self._section_has_cards:
                self._blocks.append(len(entries))
                self._last_block_has_heading = False
        copies = 1 if card.copies is None else card.copies
        entries.append(Entry(place, copies, card.name, section))
        self._section_has_cards, self._after_blank, self._doubt = True, False, None

    def _judge_last_block(self) -> None:
        """Decide whether the cards after the last blank line are a sideboard, as in MTGO.

        People also group cards with blank lines, so either answer comes with a warning.
        """
        entries, start = self._list.entries, self._blocks[-1]
        deck = [each for each in entries[:start] if each.section is Section.MAIN]
        last = [each for each in entries[start:] if each.section is Section.MAIN]
        cards = [self._pool.get(each.name) for each in deck]
        if not any(card and card.is_land for card in cards):
            return
        size, extra = (sum(each.copies for each in part) for part in (deck, last))
        said = f"{last[0].place}: the {extra} cards after the blank line are read as"
        if len(self._blocks) == 1 and size >= _LIMITED_DECK and size + extra != _CONSTRUCTED_DECK:
            entries[start:] = [
                each._replace(section=Section.SIDEBOARD) if each.section is Section.MAIN else each
                for each in entries[start:]
            ]
            warning = f"{said} a sideboard, and left out; to play them, remove the blank line"
        else:
            warning = f"{said} part of the deck; if they are not, put 'Sideboard' above them"
        self._list.warnings.append(warning)


def _is_section_heading(line: str) -> bool:
    return "=" not in line and section_named(line) is not None
