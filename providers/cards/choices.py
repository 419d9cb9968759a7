"""Answers to what a resolving card, or combat damage, asks."""

from __future__ import annotations

import itertools

import attrs

import outwit
from outwit.plugins.cards import CardContext, Move
from outwit.providers.cards.combat_model import casualties, fighters, lethal
from outwit.providers.cards.twins import MAX_MOVES, selections, splits, twin_key


@attrs.frozen
class Choices(outwit.Provider[CardContext, list[Move]]):
    """Cards to choose, their order, yes or no, an amount, and how to divide combat damage."""

    name = "choices"
    domain = "cards"

    def generate(self, context: CardContext) -> list[Move]:
        kind, slot = context.question.kind, context.question.slot
        if kind == "amount":
            return [Move(kind, x=amount) for amount in reversed(slot.amounts)]
        if kind == "choose":
            return [Move(kind, cards=cards) for cards in _cards(context)]
        return (
            [Move(kind, shares=shares) for shares in _shares(context)] if kind == "divide" else []
        )


def _cards(context: CardContext) -> list[tuple[int, ...]]:
    match, question, settings = context.match, context.question, context.settings
    slot = question.slot

    def gain(card: int) -> float:
        seat, zone = match.where[card]
        worth = match.worth(card, None if zone in ("field", "lands") else "hand")
        return worth * (question.leaning or 1) * (1 if seat == question.seat else -1)

    ranked = sorted(slot.options, key=gain, reverse=True)
    wanted = min(max(sum(gain(card) > -0.2 for card in ranked), slot.least), slot.most)
    likeliest = tuple(ranked[:wanted])
    if not context.wants_all:
        return [likeliest]
    if question.ordered:
        if settings.few_library_cards and len(ranked) > 3:
            return [(card, *(each for each in ranked if each != card)) for card in ranked]
        orders = itertools.islice(itertools.permutations(ranked), MAX_MOVES)
        return list(
            {tuple(twin_key(context, c) for c in order): order for order in orders}.values()
        )
    sizes = range(slot.most, slot.least - 1, -1)
    if not settings.few_library_cards:
        return [likeliest, *selections(context, ranked, sizes)]
    if slot.most > 2 and len(ranked) > settings.library_choices:
        return [likeliest, *(tuple(ranked[:size]) for size in sizes)]
    kinds = list(dict.fromkeys(twin_key(context, card) for card in ranked))
    few = [card for card in ranked if twin_key(context, card) in kinds[: settings.library_choices]]
    return [likeliest, *selections(context, few, sizes)]


def _shares(context: CardContext) -> list[tuple[int, ...]]:
    slot, card = context.question.slot, context.question.card
    known = fighters(context.match, (card, *slot.options))
    gang = [known[blocker] for blocker in slot.options]
    # A creature with double strike divides each half of its damage apart.
    dead = casualties(attacker := known[card]._replace(power=slot.divided), gang)
    best = [lethal(attacker, each) * (each in dead) for each in gang]
    # What is left over goes to a survivor, whom a spell may yet finish.
    best[next((row for row, each in enumerate(gang) if each not in dead), 0)] += slot.divided - sum(
        best
    )
    found = {tuple(each in dead for each in gang): tuple(best)}
    if not context.wants_all:
        return list(found.values())
    ways = itertools.islice(splits(slot.divided, len(gang), 0), MAX_MOVES)
    if not context.settings.x_extremes:
        return [tuple(best), *ways]
    for shares in ways if len(gang) <= 3 else ():
        killed = tuple(n >= lethal(attacker, each) for n, each in zip(shares, gang, strict=True))
        if not any(all(a <= b for a, b in zip(killed, other, strict=True)) for other in found):
            found[killed] = shares
    return list(found.values())
