"""German whist: tricks with hidden hands. Its `guess` keeps the opponents from cheating."""

from random import Random

import outwit
from outwit.plugins.games import Game

DECK = [rank + suit for suit in "CDHS" for rank in "23456789TJQKA"]
ORDER = {card: number for number, card in enumerate(DECK)}


class Whist(Game):
    """Two play 13 tricks for the cards of the stock, and then 13 more for points."""

    name, seats = "whist", 2

    def __init__(self, rng: Random) -> None:
        cards = rng.sample(DECK, 52)
        self.hands, self.stock = [cards[:13], cards[13:26]], cards[26:]
        self.trumps = self.stock[-1][1]  # The top card of the stock always lies face up.
        self.shown: list[str] = []  # The cards that were taken face up.
        self.led: str | None = None
        self.tricks = [0, 0]

    def moves(self) -> list[str]:
        hand = sorted(self.hands[self.turn], key=ORDER.get)
        return [card for card in hand if self.led and card[1] == self.led[1]] or hand

    def play(self, card: str, rng: Random) -> None:
        self.hands[self.turn].remove(card)
        if self.led is None:
            self.led, self.turn = card, 1 - self.turn
            return
        wins = ORDER[card] > ORDER[self.led] if card[1] == self.led[1] else card[1] == self.trumps
        winner, self.led = self.turn if wins else 1 - self.turn, None
        if self.stock:
            self.shown.append(self.stock[-1])
            self.hands[winner].append(self.stock.pop())
            self.hands[1 - winner].append(self.stock.pop())
        else:
            self.tricks[winner] += 1
        self.turn = winner if self.hands[winner] else None

    def scores(self) -> list[int]:
        return self.tricks

    def copy(self) -> "Whist":
        made = object.__new__(type(self))
        vars(made).update(vars(self), stock=self.stock[:], shown=self.shown[:])
        made.hands, made.tricks = [hand[:] for hand in self.hands], self.tricks[:]
        return made

    def guess(self, seat: int, rng: Random) -> "Whist":
        made, theirs = self.copy(), self.hands[1 - seat]
        known = [card for card in self.shown if card in theirs]
        # Sorting first leaves no trace of where the unseen cards really are.
        unseen = sorted({*theirs, *self.stock[:-1]}.difference(known))
        rng.shuffle(unseen)
        count = len(theirs) - len(known)
        made.hands[1 - seat], made.stock = known + unseen[:count], unseen[count:] + self.stock[-1:]
        return made

    def view(self, seat: int) -> str:
        prize = f"{self.stock[-1]}, of {len(self.stock)} in the stock" if self.stock else "a point"
        return (
            f"Trumps: {self.trumps}. Points: {self.tricks[seat]} to {self.tricks[1 - seat]}.\n"
            f"The trick wins {prize}. Led: {self.led or 'nothing'}.\n"
            f"Hand: {' '.join(sorted(self.hands[seat], key=ORDER.get))}"
        )


@outwit.hookimpl
def outwit_games() -> list[type[Game]]:
    return [Whist]
