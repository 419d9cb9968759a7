"""Short forms in an effect's table, such as `target = "any"`, and the hints that they stand for."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any

from outwit import InputError, at_key, convert, quote
from outwit.plugins.cards.cardfiles.phrases import hints_of
from outwit.plugins.cards.rules.facts import size_change

Hints = dict[str, Any]
NameOf = Callable[[str], str | None]
"""Gives the standard name of the hint that a key means, or None if it means no hint."""

_AMOUNTS = {"draw": "library_to_hand", "discard": "hand_to_grave", "mill": "library_to_grave"}
_AMOUNTS |= {name: name for name in ("damage", "heal", "lose_life")}
_MOVES = {"destroy": "grave", "exile": "exile", "bounce": "hand"}
_PLAYERS = frozenset(("is_player", "is_opponent", "all_players", "one_player"))
_BASES = _PLAYERS | {"self", "host", "same_target", "owner", "controller", "that_player", "stack"}
_COUNTS = frozenset(("single_target", "multi_target", "target_min", "target_max", "target_count"))
_TIMES = frozenset(("turn_count", "phase_count", "target_death", "source_death", "once"))
_TIMES |= {"aura", "player_aura", "when_in_play"}
_COUNTED = {
    "player_cards": "multiplier_player",
    "opponent_cards": "multiplier_opponent",
    "from_field": "multiplier_restriction_field",
    "from_land": "multiplier_restriction_land",
    "tap_needed": "multiplier_restriction_tapped",
    "untap_needed": "multiplier_restriction_untapped",
    "attacker": "multiplier_restriction_attacker",
    **{f"{each}_needed": f"multiplier_restriction_{each}" for each in ("type", "subtype", "color")},
}


def spelt_out(effect: Mapping[str, Any], name_of: NameOf, is_static: bool) -> dict[str, Hints]:
    """The hints of an effect for each role: "watch", "source" and "target"."""
    target = dict(effect)
    with at_key("watch"):
        watch: str | Hints = convert(target.pop("watch", {}), str | dict[str, Any])
        roles = {"watch": hints_of(watch) if isinstance(watch, str) else watch}
    with at_key("source"):
        source: Hints = convert(target.pop("source", {}), dict[str, Any])
        roles["source"] = _Table(source, name_of, is_static).hints
    if "sacrifice" in target and not name_of("sacrifice"):
        with at_key("sacrifice"):
            if source:
                raise InputError("it is the effect's source, and there is one already")
            roles["source"] = _sacrifice(convert(target.pop("sacrifice"), str))
    return roles | {"target": _Table(target, name_of, is_static).hints}


def _sacrifice(phrase: str) -> Hints:
    if phrase == "self":
        return {"cost": True, "self_destruct": True}
    hints = hints_of(phrase) | {"cost": True, "single_target": True}
    return hints | {f"{zone}_to_grave": True for zone in _zones(hints)}


def _zones(hints: Hints) -> list[str]:
    return [name.removeprefix("from_") for name in hints if name.startswith("from_")]


class _Table:
    """One role's hints, with its short forms replaced. A hint of the same name comes first."""

    def __init__(self, table: Mapping[str, Any], name_of: NameOf, is_static: bool) -> None:
        self.hints: Hints = {}
        self._names: dict[str, Any] = {}
        self._is_static = is_static
        forms: dict[str, Callable[[str, Any], None]] = {
            **dict.fromkeys(("target", "each", "enchant"), self._pick),
            **{"equip": self._equip, "per": self._per, "counter": self._counter},
            **dict.fromkeys(_MOVES, self._move),
            **dict.fromkeys(_AMOUNTS, self._amount),
            **{"boost": self._boost, "gains": self._gains, "base_size": self._base_size},
        }
        has_amount = any(name_of(key) == "amount_count" for key in table)
        short: Hints = {}
        for key, value in table.items():
            # `damage = 1` beside an amount has always meant `damage = true`.
            is_number = type(value) is int and (value > 1 or (value == 1 and not has_amount))
            is_number |= value == "X"
            if key in forms and (not name_of(key) or (_AMOUNTS.get(key) == key and is_number)):
                short[key] = value
            else:
                self.hints[key] = self._names[name_of(key) or key] = value
        # The later forms depend on the base, so the order is that of `forms`.
        for key in [key for key in forms if key in short]:
            with at_key(key):
                forms[key](key, short[key])

    def _add(self, hints: Hints) -> None:
        for name, value in hints.items():
            if name not in self._names:
                self.hints[name] = self._names[name] = value
            elif self._names[name] != value:
                raise InputError(f'it sets {name} again; move it to an effect with key = "then"')

    def _has_any(self, names: frozenset[str]) -> bool:
        return not names.isdisjoint(self._names)

    def _pick(self, key: str, phrase: object) -> None:
        hints = hints_of(convert(phrase, str))
        if key == "each":
            both = "is_player" in hints and "is_opponent" in hints
            hints |= {"all_targets": True} if _zones(hints) or "self_ok" in hints else {}
            hints |= {"all_players": True} if both else {}
            hints |= {"all_targets": True} if _zones(self._names) else {}
        elif not self._has_any(_COUNTS):
            hints["single_target"] = True
        if key == "enchant":
            hints["aura" if _zones(hints) else "player_aura"] = True
        self._add(hints)

    def _equip(self, _: str, cost: object) -> None:
        self._add({"mana_cost": str(cost), "main_phase": True, "attach": True})
        self._pick("target", "your other creature")

    def _per(self, _: str, phrase: object) -> None:
        hints = hints_of(convert(phrase, str))
        if not hints.pop("self_ok", False):
            self._add({"multiplier_restriction_other": True})
        if hints.keys() - _COUNTED.keys():
            raise InputError(f"cannot count {quote(phrase)}: name types, subtypes and colours")
        self._add({"has_amount_multiplier": True} | {_COUNTED[k]: v for k, v in hints.items()})

    def _counter(self, _: str, value: object) -> None:
        self._add({"stack_negate_stack_card": convert(value, bool)})

    def _move(self, key: str, value: object) -> None:
        zones = _zones(self._names) or ["field", "land"]
        self._add({f"{zone}_to_{_MOVES[key]}": convert(value, bool) for zone in zones})

    def _amount(self, key: str, amount: object) -> None:
        self._add({_AMOUNTS[key]: True})
        self._add({"x_count": True} if amount == "X" else {"amount_count": convert(amount, int)})
        if not (self._has_any(_BASES) or _zones(self._names)) and key in ("draw", "heal"):
            self._add({"is_player": True})

    def _boost(self, _: str, text: object) -> None:
        if not (change := size_change(convert(text, str).strip())):
            raise InputError(f'expected a change such as "+2/+1", got {quote(text)}')
        for what, by in zip(("power", "toughness"), change, strict=True):
            self._add({f"{what}_{'add' if by > 0 else 'sub'}": abs(by)} if by else {})
        self._for_this_turn()

    def _base_size(self, _: str, text: object) -> None:
        if not (size := re.fullmatch(r"\s*([0-9]{1,4})\s*/\s*([0-9]{1,4})\s*", convert(text, str))):
            raise InputError(f'expected a size such as "1/1", got {quote(text)}')
        self._add({"base_power": int(size[1]), "base_toughness": int(size[2])})
        self._for_this_turn()

    def _gains(self, _: str, keywords: object) -> None:
        self._add({"ability_add": keywords})
        self._for_this_turn()

    def _for_this_turn(self) -> None:
        if not (self._is_static or self._has_any(_TIMES)):
            self._add({"turn_count": 1})
