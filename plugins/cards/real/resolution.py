"""What a script can see and do as its spell or ability resolves."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from outwit.plugins.cards.real.table import CardFilter, Dialogue, GameCard, Player, Table, ids
from outwit.plugins.cards.rules.facts import ManaCost
from outwit.plugins.cards.rules.mana import can_pay, choose_lands
from outwit.plugins.cards.rules.moves import Question, Slot
from outwit.plugins.cards.rules.narration import describe_search
from outwit.plugins.cards.rules.position import BOTH, Effect, StackItem


class Resolution:
    """A resolving item: its card, `you` and the `opponent`, and the targets still legal."""

    def __init__(self, table: Table, item: StackItem, legal: Sequence[int]) -> None:
        self.table, self.item, self.card = table, item, table.cards[item.card]
        self.you = table.players[item.controller]
        self.opponent = table.other(self.you)
        self.cards = [table.cards[each] for each in legal if each > 0]
        self.players = [table.players[~each] for each in legal if each < 0]
        self.targets: list[GameCard | Player] = [*self.cards, *self.players]

    def every(self, fits: CardFilter) -> list[GameCard]:
        """The permanents that fit."""
        return [card for card in self.table.permanents if fits(card)]

    def put(self, cards: Iterable[GameCard], zone: str) -> None:
        """Move cards."""
        for card in list(cards):
            self.table.put(card, zone)

    def destroy(self, cards: Iterable[GameCard]) -> None:
        """Destroy permanents."""
        for card in list(cards):
            self.table.destroy(card)

    def deal_damage(self, victims: Iterable[GameCard | Player], amount: int) -> None:
        """Let the card deal damage to each."""
        for victim in victims:
            self.table.deal_damage(self.card, victim, amount)

    def tap(self, cards: Iterable[GameCard], tapped: bool = True) -> None:
        """Tap or untap permanents."""
        for card in cards:
            card.tapped = tapped

    def this_turn(
        self, subjects: Iterable[GameCard | Player], kind: str, value: Any = True
    ) -> None:
        """Put an effect on each until the end of the turn."""
        self.table.effects += [Effect(kind, each.id, value) for each in subjects]

    def next_turn(self, players: Iterable[Player], kind: str) -> None:
        """Put an effect on each for their next turn."""
        self.table.effects += [Effect(kind, each.id, until="next_turn") for each in players]

    def boost(self, cards: list[GameCard], power: int, toughness: int, keyword: str = "") -> None:
        """Change creatures until the end of the turn."""
        self.this_turn(cards if power else (), "power", power)
        self.this_turn(cards if toughness else (), "toughness", toughness)
        self.this_turn(cards if keyword else (), "ability_add", frozenset([keyword]))

    def show(self, cards: Iterable[GameCard], player: Player | None = None) -> None:
        """Show cards to one player, or to both."""
        for card in cards:
            card.known |= 1 << player.seat if player else BOTH

    def choose(
        self,
        player: Player,
        cards: list[GameCard],
        count: int,
        prompt: str,
        least: int | None = None,
    ) -> Dialogue[list[GameCard]]:
        """Have a player choose this many of the cards, or as many as there are."""
        most = min(count, len(cards))
        slot = Slot(ids(cards), most if least is None else least, most)
        chosen = slot.options[:most]
        if most and slot.least < len(cards):
            question = Question("choose", player.seat, self.card.id, slot=slot, prompt=prompt)
            chosen = (yield question).cards
        return [self.table.cards[card] for card in chosen]

    def number(self, player: Player, most: int, prompt: str) -> Dialogue[int]:
        """Have a player name a number from 0 up; with a `most` of 1, no or yes."""
        slot = Slot((), 0, most)
        return (yield Question("amount", player.seat, self.card.id, slot=slot, prompt=prompt)).x

    def discard(self, player: Player, count: int) -> Dialogue[None]:
        """Have a player discard."""
        self.put(
            (yield from self.choose(player, player.zones["hand"], count, "discard")), "graveyard"
        )

    def discard_at_random(self, player: Player) -> None:
        """Have a player discard a random card."""
        hand = player.zones["hand"]
        self.put((self.table.at_random(hand) if len(hand) > 1 else hand)[:1], "graveyard")

    def pays(self, player: Player, cost: ManaCost) -> Dialogue[bool]:
        """Let a player who has the mana pay it, and return whether they did."""
        if not can_pay(cost, [colors for _, colors in player.mana]):
            return False
        if has_paid := (yield from self.number(player, 1, f"pay {cost}")):
            for source in choose_lands(cost, 0, player.mana, (), ids(player.creatures)):
                self.table.cards[source].tapped = True
        return bool(has_paid)

    def search(
        self, fits: CardFilter | None, wanted: str, goal: str, count: int = 1
    ) -> Dialogue[list[GameCard]]:
        """Have you search your library. A search for a kind of card may find none.

        `wanted` and `goal` are for the prompt, as `describe_search` takes them.
        """
        prompt = describe_search(wanted, goal)
        found = [card for card in self.you.zones["library"] if not fits or fits(card)]
        return (yield from self.choose(self.you, found, count, prompt, 0 if fits else None))

    def reorder(self, player: Player, count: int) -> Dialogue[None]:
        """Have you look at the top of a library, and put it back in any order."""
        top = player.zones["library"][:count]
        self.show(top, self.you)
        if len(top) > 1:
            slot, prompt = Slot(ids(top), len(top), len(top)), "order, top first"
            question = Question("choose", self.you.seat, self.card.id, slot=slot, ordered=True)
            for card in reversed((yield question._replace(prompt=prompt)).cards):
                self.table.put(self.table.cards[card], "library")
                self.table.cards[card].known = 1 << self.you.seat
