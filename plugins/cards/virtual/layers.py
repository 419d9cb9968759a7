"""What a card's traits are under the continuous effects."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Protocol

from outwit.plugins.cards.cardfiles.card import INHERITED, Card, Traits
from outwit.plugins.cards.rules.position import Effect


class Board(Protocol):
    """The members of a `State` that say what and where the cards are."""

    @property
    def cards(self) -> Mapping[int, Card]: ...
    @property
    def where(self) -> Mapping[int, tuple[int, str]]: ...
    @property
    def effects(self) -> tuple[Effect, ...]: ...
    def is_in_play(self, card: int) -> bool: ...
    def traits(self, card: int) -> Traits: ...


class EffectLayers:
    """Applies the effects of static abilities to a card, and then the other continuous effects.

    Attributes:
        granted: The effects of static abilities, which are worked out from the rest of the state.
        cache: The traits of each card that has been asked about since the effects last changed.
    """

    __slots__ = ("cache", "granted")

    def __init__(self, granted: tuple[Effect, ...], cache: dict[int, Traits]) -> None:
        self.granted, self.cache = granted, cache

    def grant(self, effects: tuple[Effect, ...]) -> None:
        """Replace the effects of static abilities."""
        self.granted, self.cache = effects, {}

    def apply(self, board: Board, card: int, effects: Iterable[Effect]) -> Traits:
        """A card's traits under the granted effects and then these."""
        traits = board.cards[card].traits
        player = ~board.where[card][0] if board.is_in_play(card) else 0
        for kind, subject, value, until, _ in (*self.granted, *effects):
            applies = subject == card or (subject == player and kind in INHERITED)
            if applies and until != "next_turn":
                traits = traits.under(kind, value)
        return traits
