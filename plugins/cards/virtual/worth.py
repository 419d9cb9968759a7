"""What cards and life are worth, on one scale, on which a plain 2/2 is about 4."""

from __future__ import annotations

import functools
import math

from outwit.plugins.cards.cardfiles.card import UNKNOWN, Ability, Card, Traits
from outwit.plugins.cards.virtual.state import State

UNSEEN_WORTH = 2.0
"""The worth of a card in hand that the player has not seen."""
LOSS = 200.0
"""What losing the game costs."""
# A creature in hand counts for less than in play, so that there is a reason to play it.
_IN_HAND = 0.5
# How each rule changes the worth of a point of a creature's power, which is otherwise 1.
_RULES = {
    "not_blockable": 0.5,
    "only_one_block": 0.1,
    "general_blocker_limitation": 0.15,
    "cant_block": -0.3,
    "general_block_limitation": -0.2,
    "general_attack_limitation": -0.3,
    "attack_denial": -0.5,
    "untap_denial": -0.7,
    "all_must_attack": -0.1,
}
# The same for keywords. Any other adds `_OTHER_KEYWORD`.
_KEYWORDS = {"defender": -0.5, "haste": 0.0, "flash": 0.0, "flying": 0.0, "horsemanship": 0.0}
_KEYWORDS |= {"first strike": 0.3, "double strike": 1.0, "lifelink": 0.35, "indestructible": 0.5}
_KEYWORDS |= {"menace": 0.2, "fear": 0.3, "intimidate": 0.3, "hexproof": 0.2}
_OTHER_KEYWORD = 0.12
_DEATHTOUCH = 1.5
_MANA_SOURCE = 1.5
# For each of up to two cards in hand that lack a land's colour. Playing the land gains more.
_NEEDED_COLOR = 0.2
# What is left of the worth of a creature that can neither attack nor block.
_PACIFIED = 0.15


@functools.lru_cache(maxsize=256)
def life_worth(life: int) -> float:
    """What a life total is worth. The last points count the most."""
    return 5.0 * math.log(life + 1) + 0.12 * life if life > 0 else -LOSS


def life_change(match: State, seat: int, change: int) -> float:
    """What a seat gains if its life changes."""
    return life_worth(match.life[seat] + change) - life_worth(match.life[seat])


@functools.lru_cache(maxsize=4096)
def permanent_worth(card: Card, traits: Traits) -> float:
    """What a permanent with these traits is worth."""
    uses = 2.0 * len(card.activated) + 2.0 * len(card.statics)
    uses += 0.4 * sum(event not in ("played", "entering") for event in card.triggers)
    uses += _MANA_SOURCE * bool(card.facts.produces)
    uses = 0.0 if traits.has_rule("cant_activate") and card.activated else uses
    if not card.is_creature:
        return 1.5 if card.is_land else 0.5 + uses + 0.5 * card.facts.cost.total
    keywords = traits.keywords
    power_factor = 1.0 + sum(_RULES.get(kind, 0.0) for kind in dict(traits.rules))
    power_factor += 0.45 * (not keywords.isdisjoint(("flying", "horsemanship")))
    power_factor += sum(_KEYWORDS.get(each, _OTHER_KEYWORD) for each in sorted(keywords))
    power_factor += 0.2 * len(traits.protections)
    body = 0.9 + max(power_factor, 0.1) * max(traits.power, 0) + 0.55 * traits.toughness
    body += _DEATHTOUCH * ("deathtouch" in keywords and traits.power > 0)
    is_pacified = traits.has_rule("attack_denial") and traits.has_rule("cant_block")
    return body * (_PACIFIED if is_pacified else 1.0) + uses


@functools.lru_cache(maxsize=4096)
def worth_in_hand(card: Card) -> float:
    """What it is worth to hold a card that one can pay for."""
    if card is UNKNOWN:
        return UNSEEN_WORTH
    worth = _IN_HAND * permanent_worth(card, card.traits) if card.facts.is_permanent else 0.2
    worth += 1.0 * (card.host_leaning < 0)
    return min(max(_with_effects(worth, each) for each in card.spell.by_mode.values()), 4.5)


def _with_effects(worth: float, spell: Ability) -> float:
    for clause in spell.clauses:
        if clause.gate is None:
            part = max([0.6, *(effect.worth for effect in clause.deeds)])
            if "damage" in clause.hints:
                part *= min(0.25 + 0.25 * (clause.amount or 4), 1.25) * (1 if clause.zones else 0.8)
            worth += part * (1.4 if clause.zones and (clause.every or clause.many) else 1)
    return worth


def _is_on_the_wrong_side(match: State, aura: int) -> bool:
    """Whether an aura helps the opponent's card, or harms one of its own side."""
    leaning, seat = match.cards[aura].host_leaning, match.where[aura][0]
    if not leaning or "control_change" in match.cards[aura].spell.hints:
        return False
    return any((match.controller(host) == seat) != (leaning > 0) for host in match.hosts(aura))


def _cards_needing(match: State, land: int) -> int:
    """How many cards in hand lack a colour of a land, given the lands that would come before it."""
    cards, zones = match.cards, match.zones[match.where[land][0]]
    hand = zones["hand"]
    earlier = zones["lands"] + (hand[: hand.index(land)] if land in hand else hand)
    mana = "".join([cards[each].facts.produces for each in earlier if cards[each].is_land])
    costs = [cards[each].facts.cost.colors for each in hand]
    needing = 0
    for color in cards[land].facts.produces:
        available = mana.count(color)
        needing += sum([cost.count(color) > available for cost in costs])
    return needing


def worth_in(match: State, card: int, zone: str) -> float:
    """What a card is worth to its holder in a zone."""
    kind = match.cards[card]
    if zone in ("field", "lands"):
        if kind.is_aura and _is_on_the_wrong_side(match, card):
            return 0.0
        return permanent_worth(kind, match.lasting_traits(card))
    if zone != "hand" or kind.facts.is_token:
        return 0.0
    zones = match.zones[match.where[card][0]]
    lands = len(zones["lands"])
    if kind.is_land:
        worth = 1.0 if lands < 4 else 0.6 if lands < 6 else 0.1
        return worth + _NEEDED_COLOR * min(_cards_needing(match, card), 2)
    missing = kind.facts.cost.total - lands
    return worth_in_hand(kind) * (1.0 if missing <= 0 else 0.9**missing)
