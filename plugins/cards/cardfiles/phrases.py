"""Reading a phrase such as "your other white creature" as hints."""

from __future__ import annotations

import re
from typing import Any

from outwit import InputError, quote, unknown
from outwit.plugins.cards.rules.facts import BASIC_LANDS, COLORS, SUPERTYPES, TYPES

_FLAGS = {
    "your": "player_cards",
    "opponent's": "opponent_cards",
    "tapped": "tap_needed",
    "untapped": "untap_needed",
    "attacking": "attacker",
    "blocking": "blocker",
}
_QUALITIES = {
    **{name: ("color", letter) for letter, name in COLORS.items()},
    **{name.lower(): ("type", name) for name in TYPES},
    **{name.lower(): ("supertype", name) for name in SUPERTYPES},
}
_PLAYERS = {"player": ("is_player", "is_opponent"), "opponent": ("is_opponent",)}
_PLAYERS |= {"you": ("is_player",)}
_NOUNS = ("permanent", "spell", "card")
_ALONE = {"any": "creature or player", "any target": "creature or player"}


def hints_of(phrase: str) -> dict[str, Any]:
    """The base and the restrictions that a phrase names. A capital letter marks a subtype.

    >>> hints_of("other nonblack creature")
    {'color_restriction': ['B'], 'type_needed': ['Creature'], 'from_field': True}
    """
    text = " ".join(phrase.replace("\u2019", "'").replace(",", " or ").split())
    text = _ALONE.get(text.lower(), text)
    if text in ("self", "host"):
        return {text: True}
    described, *rest = re.split(r" (with|without) ", text, maxsplit=1)
    hints: dict[str, Any] = {}
    nouns, is_other, last, is_alternative = set[str](), False, "", False
    for word in described.split():
        if word == "or":
            is_alternative = True
            continue
        kind = _read_word(word, hints, nouns)
        is_other |= kind == "other"
        if is_alternative and kind != last and "player" not in (kind, last):
            raise InputError(f'in {quote(phrase)}, "or" must join two words of one kind')
        if kind == last and kind.endswith("needed") and not is_alternative:
            raise InputError(f'in {quote(phrase)}, put "or" before {quote(word)}, or drop a word')
        last, is_alternative = kind, False
    if rest:
        hints["ability_needed" if rest[0] == "with" else "ability_restriction"] = rest[1].split(
            " or "
        )
    if not (hints or nouns):
        raise InputError(f"{quote(phrase)} names no card or player")
    if nouns or hints.keys() - {"is_player", "is_opponent"}:
        hints |= dict.fromkeys(_bases(hints, nouns), True) | ({} if is_other else {"self_ok": True})
    return hints


def _read_word(word: str, hints: dict[str, Any], nouns: set[str]) -> str:
    """Add what a word says to `hints` or `nouns`, and return what kind of word it is."""
    is_denied = word.lower().startswith("non")
    bare = word[3:].lstrip("-") if is_denied else word
    known = [*_FLAGS, *_QUALITIES, *_PLAYERS, *_NOUNS, "other", "another"]
    plain = next((w for w in (bare.lower(), bare.lower().removesuffix("s")) if w in known), "")
    if plain in _QUALITIES or (not plain and bare[:1].isupper()):
        quality, value = _QUALITIES.get(plain, ("subtype", bare))
        hints.setdefault(name := f"{quality}_{'restriction' if is_denied else 'needed'}", [])
        hints[name].append(value)
        return name
    if is_denied or not plain:
        raise InputError(unknown("word", word, known) + "; a subtype starts with a capital")
    if plain in _PLAYERS:
        hints |= dict.fromkeys(_PLAYERS[plain], True)
        return "player"
    if plain in _FLAGS:
        hints[_FLAGS[plain]] = True
        return "combat" if plain in ("attacking", "blocking") else plain
    if plain in _NOUNS:
        nouns.add(plain)
    return plain.removeprefix("an")


def _bases(hints: dict[str, Any], nouns: set[str]) -> list[str]:
    """The zones in which such cards are looked for. A "card" is in whichever the effect names."""
    if nouns & {"card", "spell"}:
        return ["stack"] * ("spell" in nouns)
    types, subtypes = set(hints.get("type_needed", ())), set(hints.get("subtype_needed", ()))
    if types or subtypes:
        lands = (types & {"Land"}) if types else (subtypes & set(BASIC_LANDS))
        return ["from_field"] * bool((types or subtypes) - lands) + ["from_land"] * bool(lands)
    # Hints give a land the colour of its mana, but a "red permanent" is never a Mountain.
    no_lands = "Land" in hints.get("type_restriction", ()) or "color_needed" in hints
    return ["from_field"] + ["from_land"] * (not no_lands)
