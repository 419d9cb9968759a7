"""Turning a set file of MTGJSON into a file of cards that has their facts, and no hints yet."""

from __future__ import annotations

import json
import os
import re
import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs
import tomli_w

from outwit import InputError, convert, read_text
from outwit.plugins.cards.cardfiles.entries import read_card
from outwit.plugins.cards.cardfiles.rows import CardVocabulary
from outwit.plugins.cards.rules import facts

_HEADER = {"format": 1, "credit": "The cards' facts are from MTGJSON."}
_TAPS_FOR_MANA = re.compile(
    r"\{T\}: Add (one mana of any color|\{[WUBRGC]\}(?:(?:,| or|, or) \{[WUBRGC]\})*)"
    r"(?: to your mana pool)?\."
)
# What follows such a line holds only at some level of a leveler, a Class or a card with station.
_LEVEL = re.compile(r"(LEVEL|STATION) \d.*|.*: Level \d+|\d+\+ \|.*")


@attrs.frozen(kw_only=True)
class _Printing:
    """The keys that we read of a card, which are alike in versions 3 to 5."""

    name: str
    cost: str | None = attrs.field(default=None, metadata={"key": "manaCost"})
    supertypes: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    subtypes: tuple[str, ...] = ()
    colors: tuple[str, ...] = ()
    power: str | int | None = None
    toughness: str | int | None = None
    text: str = ""


_KEYS = [field.metadata.get("key", field.name) for field in attrs.fields(_Printing)]


@attrs.frozen
class ImportedSet:
    """What could be taken from a set file.

    Attributes:
        tables: The table of each card, by name.
        texts: The rules text of each card that its facts do not cover, so that it needs hints.
        left_out: Why each other card cannot be written.
    """

    tables: dict[str, dict[str, Any]] = attrs.Factory(dict)
    texts: dict[str, str] = attrs.Factory(dict)
    left_out: dict[str, str] = attrs.Factory(dict)

    def as_toml(self, with_text: bool = False) -> str:
        """A file of cards. `with_text` adds the rules that need hints, as comments."""
        parts = [tomli_w.dumps(_HEADER)]
        for name, table in sorted(self.tables.items()):
            text = self.texts.get(name, "") * with_text
            parts.append(f"[[cards]]\n{tomli_w.dumps(table)}{_as_comment(text)}")
        return "\n".join(parts)


def import_set(path: str | os.PathLike[str]) -> ImportedSet:
    """Read an MTGJSON set file, or a plain list of its cards. A card's first printing counts.

    The result's `as_toml()` is a file of cards, and its `left_out` says why any card is not in it.
    """
    found = ImportedSet()
    for entry in _entries(Path(path)):
        if (name := entry["name"]) in found.tables or name in found.left_out:
            continue
        try:
            if entry.get("side") or entry.get("names"):
                raise InputError("it has more than one face")
            known = {key: entry[key] for key in _KEYS if entry.get(key) is not None}
            table, rules = _table(convert(known, _Printing))
            read_card(table, CardVocabulary(()), lambda _: None)
        except InputError as error:
            found.left_out[name] = str(error).partition(";")[0]
        else:
            found.tables[name] = table
            found.texts.update({name: rules} if rules else {})
    return found


def _entries(path: Path) -> list[Mapping[str, Any]]:
    try:
        found = json.loads(read_text(path))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from error
    for key in ("data", "cards"):
        found = found.get(key, found) if isinstance(found, dict) else found
    if not (found and isinstance(found, list)):
        raise InputError(f"{path}: no list of cards; expected MTGJSON's file of a single set")
    for index, entry in enumerate(found):
        if not (isinstance(entry, dict) and isinstance(entry.get("name"), str)):
            raise InputError(f"{path}: cards[{index}]: expected a card, with a 'name'")
    return found


def _table(card: _Printing) -> tuple[dict[str, Any], str]:
    """The card's facts, and the lines of its text that they do not cover."""
    keywords, produces, rules = list[str](), "", list[str]()
    is_in_a_level = False
    for line in filter(None, map(str.strip, re.sub(r" ?\(.*?\)", "", card.text).splitlines())):
        if is_in_a_level := is_in_a_level or bool(_LEVEL.fullmatch(line)):
            rules.append(line)
            continue
        words = [facts.keyword(each) for each in re.split("[,;]", line)]
        if words[0] in facts.KEYWORDS:
            keywords += [each for each in words if each in facts.KEYWORDS]
        if mana := _TAPS_FOR_MANA.fullmatch(line):
            produces += "".join(re.findall("[WUBRGC]", mana[1])) or "WUBRG"
        elif not set(words) <= set(facts.KEYWORDS) and "Basic" not in card.supertypes:
            rules.append(line)
    produces += "".join(facts.BASIC_LANDS.get(each, "") for each in card.subtypes) * bool(produces)
    colors = sorted(map(facts.color, card.colors))
    cost = facts.ManaCost.parse(card.cost) if card.cost else None
    table = {
        "name": card.name,
        "cost": cost and str(cost),
        "supertypes": ", ".join(card.supertypes),
        "types": ", ".join(card.types),
        "subtypes": ", ".join(card.subtypes),
        "colors": colors if colors != sorted(set(cost.colors if cost else "")) else None,
        "power": _size(card.power),
        "toughness": _size(card.toughness),
        "keywords": ", ".join(dict.fromkeys(keywords)),
        "produces": "".join(dict.fromkeys(produces)),
        "needs_hints": bool(rules) or None,
    }
    return {key: value for key, value in table.items() if value not in (None, "")}, "\n".join(rules)


def _size(printed: str | int | None) -> str | int | None:
    """A number; or for a size such as "1+*", which hints must give, "*"."""
    if not isinstance(printed, str):
        return printed
    return int(printed) if re.fullmatch("-?[0-9]{1,9}", printed) else "*"


def _as_comment(text: str) -> str:
    lines = (line for rule in text.splitlines() for line in textwrap.wrap(rule, 98))
    return "".join(f"# {''.join(filter(str.isprintable, line))}\n" for line in lines)
