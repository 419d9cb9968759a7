"""The deck, and the cards on the table."""

from __future__ import annotations

import random
from collections.abc import Iterable

from outwit import InputError, derive_seed, seed_or_new
from outwit.plugins.setgame.cards import ALL_CARDS, Card, encode, find_sets, is_set

_USUAL_SIZE = 12


class Deck:
    """All 81 cards, shuffled by a seed; or some given cards, the top one first."""

    def __init__(self, seed: int | None = 0, *, cards: Iterable[Card] | None = None) -> None:
        self._cards = list(ALL_CARDS if cards is None else cards)
        encode(self._cards, None)
        if cards is None:
            # Unlike `shuffle`, `random()` gives the same results in every version of Python.
            rng = random.Random(derive_seed(seed_or_new(seed), "deck"))
            self._cards.sort(key=lambda _: rng.random())

    def __len__(self) -> int:
        return len(self._cards)

    def draw(self, count: int) -> list[Card]:
        """The top cards, or as many as are left."""
        drawn, self._cards = self._cards[:count], self._cards[count:]
        return drawn


class Board:
    """Twelve cards, and three more while they hold no set. Any 21 cards hold a set.

    Attributes:
        cards: The cards in their places. A new card takes the place of one that has gone.
    """

    def __init__(self, deck: Deck) -> None:
        self.deck = deck
        self.cards: list[Card] = deck.draw(_USUAL_SIZE)
        self._expand()

    @property
    def is_finished(self) -> bool:
        """Whether no set is left."""
        return not find_sets(self.cards)

    def take(self, cards: Iterable[Card]) -> None:
        """Remove a set, and refill."""
        taken = self.check(cards)
        if not is_set(taken):
            raise InputError(f"not a set: {', '.join(map(str, taken))}")
        fresh = self.deck.draw(3) if len(self.cards) <= _USUAL_SIZE else []
        # With no new cards, the last ones fill the gaps, so that the others keep their places.
        spare = fresh or [card for card in self.cards[-3:] if card not in taken]
        kept = self.cards if fresh else self.cards[:-3]
        places = (card if card not in taken else spare.pop(0) if spare else None for card in kept)
        self.cards[:] = [card for card in places if card]
        self._expand()

    def check(self, cards: Iterable[Card]) -> list[Card]:
        """The cards as a list, if they are three different ones that are on the board."""
        listed = list(cards)
        for card in listed:
            if card not in self.cards:
                raise InputError(f"not on the board: {card}")
        encode(listed, None)
        if len(listed) != 3:
            raise InputError(f"a set has three cards, not {len(listed)}")
        return listed

    def _expand(self) -> None:
        while len(self.deck) and self.is_finished:
            self.cards += self.deck.draw(3)
