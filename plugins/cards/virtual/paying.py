"""A player's mana in the virtual match, and spending it."""

from __future__ import annotations

from outwit.plugins.cards.rules.mana import FIRST_MANA_ID, Mana
from outwit.plugins.cards.rules.moves import Ids
from outwit.plugins.cards.virtual.combat import is_ready
from outwit.plugins.cards.virtual.state import State


def mana_of(match: State, seat: int) -> Mana:
    """The sources of mana that the seat can use now."""
    cards, sources = match.cards, list(match.zones[seat]["lands"])
    sources += [
        card
        for card in match.roster.sources
        if match.where[card] == (seat, "field")
        and is_ready(match, card)
        and not match.traits(card).has_rule("cant_activate")
    ]
    usable = [(c, cards[c].facts.produces) for c in sorted(sources) if c not in match.tapped]
    return (*[each for each in usable if each[1]], *enumerate(match.mana[seat], FIRST_MANA_ID))


def spend(match: State, seat: int, sources: Ids) -> None:
    """Tap the sources that are cards, and take the others out of the seat's pool."""
    cards = [each for each in sources if each < FIRST_MANA_ID]
    match.tapped = match.tapped.union(cards)
    if pool := match.mana[seat]:
        left = "".join(c for each, c in enumerate(pool, FIRST_MANA_ID) if each not in sources)
        match.mana = (match.mana[0], left) if seat else (left, match.mana[1])
    for card in cards:
        match.announce("when taps_for_mana", seat, (card,))
