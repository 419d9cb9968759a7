"""Deck lists with named fields: the XML of MTGO, Cockatrice and OCTGN, and CSV."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from xml.etree import ElementTree

from outwit import InputError, quote
from outwit.plugins.cards.decks.sections import DeckList, Entry, Section, section_named

_NAME_COLUMNS = ("name", "card name", "card")
_COUNT_COLUMNS = ("quantity", "qty", "count", "amount")
_SECTION_COLUMNS = ("board", "section", "zone", "category", "categories")
_FLAG_COLUMNS = ("sideboard", "sideboarded")
_LAST_HEADER_LINE = 10


def read_xml(text: str) -> DeckList:
    """The entries of a .dek, a .cod or an .o8d file."""
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"not valid XML: {error}") from error
    if root.tag not in ("Deck", "cockatrice_deck", "deck"):
        raise InputError(f"expected a deck of MTGO, Cockatrice or OCTGN, got {quote(root.tag)}")
    cards = enumerate(_cards_in(root), start=1)
    return DeckList([_entry(f"card {number}", *card) for number, card in cards])


def _cards_in(root: ElementTree.Element) -> Iterator[tuple[str | None, str | None, Section]]:
    for card in root.findall("Cards"):
        section = Section.SIDEBOARD if _is_set(card.get("Sideboard", "")) else Section.MAIN
        yield card.get("Quantity"), card.get("Name"), section
    for zone in root.findall("zone") + root.findall("section"):
        section = section_named(zone.get("name", "")) or Section.EXTRAS
        for card in zone.findall("card"):
            yield card.get("number") or card.get("qty"), card.get("name") or card.text, section


def find_csv_header(text: str) -> tuple[int, str] | None:
    """The number and the delimiter of an early line that names a name and a count column.

    A header with only one of the two is refused.
    """
    fault = ""
    for number, line in enumerate(text.split("\n", _LAST_HEADER_LINE)[:_LAST_HEADER_LINE], start=1):
        for delimiter in ",;\t":
            columns = {column.strip('" ') for column in line.lower().split(delimiter)}
            has_name, has_count = columns & {*_NAME_COLUMNS}, columns & {*_COUNT_COLUMNS}
            if has_name and has_count:
                return number, delimiter
            is_header = not any(character.isdigit() for character in line) and line[:1] not in "#/"
            if is_header and len(columns) > 1 and (has_name or has_count):
                lacking = _COUNT_COLUMNS if has_name else _NAME_COLUMNS
                fault = (
                    fault
                    or f"line {number}: the table needs a column {' or '.join(map(repr, lacking))}"
                )
    if fault:
        raise InputError(fault)
    return None


def read_csv(text: str, header_line: int, delimiter: str) -> DeckList:
    """The entries of a table. The lines above its header, such as a title, are skipped."""
    lines = text.split("\n", header_line - 1)
    table = "\n" * (header_line - 1) + lines[-1]
    reader = csv.reader(io.StringIO(table), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, row) for row in reader if "".join(row).strip()]
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: not valid CSV: {error}") from error
    header, found = [column.strip().lower() for column in rows[0][1]], DeckList()
    for number, row in rows[1:]:
        cells = dict(zip(header, map(str.strip, row), strict=False))
        copies, name = _first(cells, _COUNT_COLUMNS), _first(cells, _NAME_COLUMNS)
        found.entries.append(_entry(f"line {number}", copies, name, _section_of(cells)))
    return found


def _first(cells: dict[str, str], columns: tuple[str, ...]) -> str:
    return next((cells[column] for column in columns if column in cells), "")


def _section_of(cells: dict[str, str]) -> Section:
    if _is_set(_first(cells, _FLAG_COLUMNS)):
        return Section.SIDEBOARD
    return section_named(_first(cells, _SECTION_COLUMNS).partition(",")[0]) or Section.MAIN


def _is_set(flag: str) -> bool:
    return flag.strip().lower() not in ("", "false", "no", "n", "0")


def _entry(place: str, copies: str | None, name: str | None, section: Section) -> Entry:
    if not (count := re.fullmatch(r"([0-9]{1,9})(x|\.0)?", (copies or "").strip())):
        raise InputError(f"{place}: expected a number of copies, got {quote(copies or '')}")
    if not name:
        raise InputError(f"{place}: the card has no name")
    return Entry(place, int(count[1]), name, section)
