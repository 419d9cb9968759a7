"""Hints for continuous effects: changes to a card, and rules for a card or a player."""

from __future__ import annotations

import re

from outwit import InputError, quote, unknown
from outwit.plugins.cards.cardfiles.clause import CARDS, EITHER, PLAYERS, Clause, ContinuousEffect
from outwit.plugins.cards.cardfiles.hint import CardHint, card_hint, define
from outwit.plugins.cards.hints.targets import WORDS
from outwit.plugins.cards.rules import facts

_FOR_ANY_PERMANENT = frozenset(("hexproof", "indestructible", "shroud"))
_KINDS_OF_DAMAGE = ("all", "combat", "noncombat")


def _size(what: str, sign: int) -> type[CardHint]:
    def interpret(clause: Clause, change: int) -> None:
        phrase = f"give {sign * change:+} {what} to {{who}}"
        clause.lasts(ContinuousEffect(what, sign * change, phrase, CARDS, sign, for_creatures=True))

    name, verb = ("add", "Raises") if sign > 0 else ("sub", "Lowers")
    return define(f"{what}_{name}", f"{verb} {what} by this much.", interpret, "effect", int)


def _base(what: str) -> type[CardHint]:
    def interpret(clause: Clause, size: int) -> None:
        phrase = f"set the base {what} of {{who}} to {size}"
        clause.lasts(ContinuousEffect(f"base_{what}", size, phrase, for_creatures=True))

    help_ = f"Sets base {what} to this. Boosts and counters apply on top, even earlier ones."
    return define(f"base_{what}", help_, interpret, "effect", int)


def _words(name: str, help_: str, phrase: str, polarity: int) -> type[CardHint]:
    def interpret(clause: Clause, words: WORDS) -> None:
        listed = " and ".join(facts.COLORS.get(word, word) for word in sorted(words))
        sign = -1 if "defender" in words else 1
        text = phrase.replace("*", listed.replace("{", "{{").replace("}", "}}"))
        fights = name.startswith("ability") and not words <= _FOR_ANY_PERMANENT
        clause.lasts(
            ContinuousEffect(kind, words, text, CARDS, polarity * sign, for_creatures=fights)
        )

    kind = "protection_add" if name == "protection_subtype" else name
    spelling = facts.keyword if name.startswith("ability") else facts.color
    spelling = facts.subtype if "subtype" in name else spelling
    return define(name, help_, interpret, "effect", WORDS, spelling)


def _two_colors(text: str) -> tuple[str, str]:
    words = re.split(r"\s*(?:,|>|\bto\b)\s*", text.strip())
    if len(words) != 2:
        raise InputError(f"expected two colours, as 'B to W', got {quote(text)}")
    return facts.color(words[0]), facts.color(words[1])


@card_hint("effect", str, _two_colors)
def color_change_text(clause: Clause, pair: tuple[str, str]) -> None:
    """Replaces one colour with another, as "B to W", in a card's restrictions and protection."""
    phrase = "change {} to {} in the text of {{who}}".format(*map(facts.COLORS.get, pair))
    clause.lasts(ContinuousEffect("color_change_text", pair, phrase))


@card_hint("effect", int)
def extra_lands(clause: Clause, count: int) -> None:
    """A player may play this many more lands a turn; by default, this turn."""
    phrase = f"let {{who}} play {count} more lands"
    clause.lasts(ContinuousEffect("extra_lands", count, phrase, PLAYERS, 1, "turns"))


def _rule(
    name: str,
    help_: str,
    phrase: str,
    polarity: int,
    on: tuple[str, ...] = CARDS,
    until: str | None = None,
    filters: bool = False,
) -> type[CardHint]:
    fights = "block" in name or "attack" in name
    lasting = ContinuousEffect(name, True, phrase, on, polarity, until, filters, fights)
    return define(name, help_, lambda clause, _: clause.lasts(lasting), "effect")


def _prevention(name: str, help_: str, phrase: str, polarity: int) -> type[CardHint]:
    def interpret(clause: Clause, kind: str) -> None:
        if kind not in _KINDS_OF_DAMAGE:
            raise InputError(unknown("kind of damage", kind, _KINDS_OF_DAMAGE))
        text = f"prevent {kind} damage {phrase}"
        clause.lasts(ContinuousEffect(name, kind, text, EITHER, polarity, "turns"))

    help_ = f'Prevents "all", "combat" or "noncombat" damage {help_}; by default, this turn.'
    return define(name, help_, interpret, "effect", str, str.lower)


@card_hint("effect", int)
def prevent_next(clause: Clause, amount: int) -> None:
    """Prevents the next so much damage to a creature or a player; by default, this turn."""
    phrase = f"prevent the next {amount} damage to {{who}}"
    clause.lasts(ContinuousEffect("prevent_next", amount, phrase, EITHER, 1, "turns"))


@card_hint("effect", int)
def reduce_damage(clause: Clause, amount: int) -> None:
    """Prevents so much, each time that a card of the other side would damage it."""
    phrase = f"prevent {amount} of the damage to {{who}} by each card of the other side"
    clause.lasts(ContinuousEffect("reduce_damage", amount, phrase, EITHER, 1))


_NEXT = " On a player, it holds for all their cards. By default it lasts for their next turn."
_PICKED = " Use it with `self` or `same_target`."

HINTS = [
    *(_size(what, sign) for what in ("power", "toughness") for sign in (1, -1)),
    *map(_base, ("power", "toughness")),
    _words("ability_add", "Gives these keywords.", "give * to {who}", 1),
    _words("ability_sub", "Removes these keywords.", "remove * from {who}", -1),
    _words("color_add", "Adds these colours.", "make {who} * too", 0),
    _words("color_sub", "Removes these colours.", "stop {who} being *", 0),
    _words("color_change", "Replaces a card's colours with these.", "make {who} *", 0),
    _words(
        "protection_add",
        "Cards of these colours cannot target, damage, block or enchant it.",
        "protect {who} from *",
        1,
    ),
    _words(
        "protection_sub",
        "Removes protection from these colours.",
        "stop protecting {who} from *",
        -1,
    ),
    _words(
        "protection_subtype",
        'Gives protection from cards of these subtypes, such as "Dragon".',
        "protect {who} from *",
        1,
    ),
    _words("subtype_add", "Adds these subtypes.", "make {who} * too", 0),
    *(color_change_text, extra_lands, prevent_next, reduce_damage),
    _prevention("prevent_damage", "to a creature or a player", "to {who}", 1),
    _prevention(
        "prevent_damage_to_creatures",
        "to all the creatures of a player, even those that come later",
        "to the creatures of {who}",
        1,
    ),
    _prevention("prevent_damage_by", "by a card, or by all of a player's", "by {who}", -1),
    _rule(
        "cant_activate",
        "Its abilities cannot be activated, nor a creature or an artifact tapped for mana.",
        "stop {who} using activated abilities",
        -1,
        EITHER,
    ),
    _rule("cant_cast", "A player cannot cast spells.", "stop {who} casting spells", -1, PLAYERS),
    _rule("cant_lose", "A player cannot lose the game.", "stop {who} losing the game", 1, PLAYERS),
    _rule(
        "no_hand_limit",
        "A player does not discard down to seven cards.",
        "let {who} keep any number of cards in hand",
        1,
        PLAYERS,
    ),
    _rule(
        "cant_be_countered",
        'The spell cannot be countered. Use it with `self` and the key "inherent".',
        "stop {who} being countered as a spell",
        1,
    ),
    _rule(
        "sacrifice_at_end",
        "The permanent is sacrificed as the next end step begins.",
        "sacrifice {who} at the next end step",
        -1,
        until="gone",
    ),
    _rule(
        "control_change",
        "The controller gains control of a permanent; by default, permanently.",
        "take control of {who}",
        -1,
        until="gone",
    ),
    _rule(
        "aura",
        "The card is attached to its target, and dies without it. The group lasts while it stays.",
        "enchant {who}",
        0,
        until="source",
    ),
    _rule(
        "player_aura",
        "The card is attached to a player. The group's effects last while it stays.",
        "enchant {who}",
        0,
        PLAYERS,
        "source",
    ),
    _rule(
        "all_block_one",
        "Every creature that can block this one must.",
        "make all that can block {who} do so",
        1,
    ),
    _rule(
        "only_one_block",
        "At most one creature can block this one.",
        "let at most one creature block {who}",
        1,
    ),
    _rule("not_blockable", "No creature can block this one.", "make {who} unblockable", 1),
    _rule(
        "not_blockable_if_single_attacker",
        "No creature can block this one while it attacks alone.",
        "make {who} unblockable when attacking alone",
        1,
    ),
    _rule(
        "cant_block",
        "This creature cannot block. On a player, none of theirs can.",
        "stop {who} blocking",
        -1,
        EITHER,
    ),
    _rule(
        "all_must_attack",
        "Creatures must attack if they can." + _NEXT,
        "make {who} attack if able",
        0,
        EITHER,
        "next_turn",
    ),
    _rule(
        "attack_denial",
        "Creatures cannot attack." + _NEXT,
        "stop {who} attacking",
        -1,
        EITHER,
        "next_turn",
    ),
    _rule(
        "untap_denial",
        "Creatures and lands do not untap in the untap step." + _NEXT,
        "stop {who} untapping",
        -1,
        EITHER,
        "next_turn",
    ),
    _rule(
        "lose_game",
        "A player loses the game as an end step begins: by default, that of their next turn.",
        "make {who} lose the game at the end step",
        -1,
        PLAYERS,
        "next_turn",
    ),
    _rule(
        "replay_phase",
        "After a player's second main phase this turn come another combat and main phase.",
        "give another combat and main phase to {who}",
        1,
        PLAYERS,
        "turns",
    ),
    _rule(
        "general_block_limitation",
        "It can block only creatures that pass the restrictions." + _PICKED,
        "let {who} block only {filter}",
        -1,
        filters=True,
    ),
    _rule(
        "general_blocker_limitation",
        "Only creatures that pass the restrictions can block it." + _PICKED,
        "let only {filter} block {who}",
        1,
        filters=True,
    ),
    _rule(
        "general_attack_limitation",
        "It can attack only if the defender has a card in play that passes them." + _PICKED,
        "let {who} attack only if the defender has {filter}",
        -1,
        filters=True,
    ),
    _rule(
        "not_creature_damageable",
        "Creatures deal no damage to it. On `self` or a player, restrictions say which creatures.",
        "prevent damage to {who} by {filter}",
        1,
        EITHER,
        filters=True,
    ),
    _rule(
        "stack_negate_player_damage",
        "A card deals no damage to players, or a player takes none; by default, this turn.",
        "prevent damage to players by, or to, {who}",
        0,
        EITHER,
        "turns",
    ),
]
