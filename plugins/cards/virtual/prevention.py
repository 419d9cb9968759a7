"""How much of some damage the rules on its source and on its victim prevent."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol

from outwit.plugins.cards.cardfiles.clause import Filter
from outwit.plugins.cards.rules.position import Effect
from outwit.plugins.cards.virtual.layers import Board, EffectLayers

Rules = Sequence[tuple[str, Any]]
"""The kind and the value of each rule on a card or a player."""


class _State(Board, Protocol):
    """The members of a `State` that prevention uses."""

    layers: EffectLayers

    def controller(self, subject: int) -> int: ...
    def rules_on(self, subject: int, kind: str) -> list[Effect]: ...
    def passes_filter(self, restrictions: Filter, card: int, source: int) -> bool: ...
    def set_effects(self, effects: tuple[Effect, ...]) -> None: ...
    def end_effect(self, effect: Effect) -> None: ...


def unprevented(state: _State, source: int, subject: int, amount: int, in_combat: bool) -> int:
    """How much of the damage gets through. It uses up shields."""
    if is_shielded(state, source, subject, in_combat):
        return 0
    if rules := _rules_of(state, subject):
        if state.controller(source) != state.controller(subject):
            amount -= sum(value for rule, value in rules if rule == "reduce_damage")
        for shield in state.rules_on(subject, "prevent_next"):
            if amount > 0 and shield in state.effects:
                state.end_effect(shield)
                if (amount := amount - shield.value) < 0:
                    state.set_effects((*state.effects, shield._replace(value=-amount)))
    return amount


def is_shielded(state: _State, source: int, subject: int, in_combat: bool) -> bool:
    """Whether all damage from the source to the subject would be prevented."""
    dealer, rules = state.traits(source), _rules_of(state, subject)
    if subject > 0 and state.traits(subject).is_protected_from(dealer):
        return True
    if not (rules or dealer.rules):
        return False
    filters = (value for kind, value in rules if kind == "not_creature_damageable")
    return _is_prevented(dealer.rules, rules, subject < 0, in_combat) or (
        state.cards[source].is_creature
        and any(state.passes_filter(each, source, source) for each in filters)
    )


def _rules_of(state: _State, subject: int) -> Rules:
    if subject > 0:
        return state.traits(subject).rules
    effects = (e for e in state.layers.granted + state.effects if e.until != "next_turn")
    return [(effect.kind, effect.value) for effect in effects if effect.subject == subject]


def _is_prevented(on_source: Rules, on_victim: Rules, to_player: bool, in_combat: bool) -> bool:
    """Whether a rule prevents all of it."""
    kinds = ("all", "combat" if in_combat else "noncombat")
    shield = "prevent_damage" if to_player else "prevent_damage_to_creatures"
    return any(
        (rule in mine and value in kinds) or (to_player and rule == "stack_negate_player_damage")
        for rules, mine in (
            (on_source, ("prevent_damage_by",)),
            (on_victim, ("prevent_damage", shield)),
        )
        for rule, value in rules
    )
