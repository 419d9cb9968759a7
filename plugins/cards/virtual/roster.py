"""Which of a game's cards have which kinds of ability, so that a match looks at no others."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from outwit.plugins.cards.cardfiles.card import Card, Group
from outwit.plugins.cards.virtual.triggers import EventTriggers


class Roster:
    """An index of a game's cards, by id and wherever they are. It never changes.

    Args:
        keywords: The keywords that card files have defined.
        given: Keywords that effects already give to some card.

    Attributes:
        instants: The cards that can be cast at other times than a sorcery.
        activated: The cards with activated abilities.
        attachments: The auras and the equipment.
        sources: The cards other than lands that can be tapped for mana.
        statics: Each static effect: its card, its group, and the keyword that it needs or "".
        triggers: For each event, the abilities that it can trigger.
    """

    def __init__(
        self, cards: Mapping[int, Card], keywords: Mapping[str, Card], given: Iterable[str] = ()
    ) -> None:
        listed = sorted(cards.items())
        self.instants = [card for card, kind in listed if kind.spell.occasion.windows]
        self.activated = [card for card, kind in listed if kind.activated]
        self.legends = [card for card, kind in listed if "Legendary" in kind.facts.supertypes]
        self.sources = [card for card, kind in listed if kind.facts.produces and not kind.is_land]
        self.attachments = [
            card
            for card, kind in listed
            if kind.is_aura or any("attach" in each.hints for each in kind.abilities)
        ]
        self.statics: list[tuple[int, Group, str]] = []
        self.triggers: dict[str, EventTriggers] = {}
        gainable = _gainable([*cards.values(), *keywords.values()], given) if keywords else set()
        for card, kind in listed:
            self._add(card, kind, "")
            if keywords and kind.facts.is_permanent:
                for name in sorted(keywords.keys() & (kind.facts.keywords | gainable)):
                    self._add(card, keywords[name], name)
        self.has_phase_triggers = any(event.startswith("in_timing") for event in self.triggers)

    def _add(self, card: int, kind: Card, keyword: str) -> None:
        self.statics += [(card, group, keyword) for group in kind.statics]
        for ability in kind.triggers.values():
            if (event := ability.occasion.events[0]) not in self.triggers:
                self.triggers[event] = EventTriggers(event)
            self.triggers[event].add(card, ability)


def _gainable(cards: Iterable[Card], given: Iterable[str]) -> set[str]:
    clauses = (clause for kind in set(cards) for clause in kind.clauses)
    return set(given).union(*(clause.hints.get("ability_add", ()) for clause in clauses))
