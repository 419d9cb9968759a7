"""A duel whose cards are only hints. Add a card to duel.toml, and the AI plays it."""

from pathlib import Path
from random import Random

import outwit
from outwit.plugins.games import Game, GameAI


class Effect(outwit.Hint):
    domain, category, value_type = "duel", "effect", int


class Condition(outwit.Hint):
    domain, category, value_type = "duel", "condition", int


class FromRound(Condition):
    """The card can be played in this round, counted from 1, and later."""

    name = "from_round"

    def interpret(self, duel: "Duel", value: int) -> bool:
        return duel.round >= value


class LifeAtMost(Condition):
    """The card can be played by a player with so much life, or less."""

    name = "life_at_most"

    def interpret(self, duel: "Duel", value: int) -> bool:
        return duel.life[duel.turn] <= value


class Damage(Effect):
    """The opponent loses so much shield, and then life."""

    name = "damage"

    def interpret(self, duel: "Duel", value: int) -> None:
        other = 1 - duel.turn
        duel.life[other] -= max(value - duel.shield[other], 0)
        duel.shield[other] = max(duel.shield[other] - value, 0)


class Heal(Effect):
    """The player gains so much life."""

    name = "heal"

    def interpret(self, duel: "Duel", value: int) -> None:
        duel.life[duel.turn] += value


class Shield(Effect):
    """The player's shield is raised to so much."""

    name = "shield"

    def interpret(self, duel: "Duel", value: int) -> None:
        duel.shield[duel.turn] = max(duel.shield[duel.turn], value)


class Draw(Effect):
    """The player draws so many cards."""

    name = "draw"

    def interpret(self, duel: "Duel", value: int) -> None:
        duel.draw(duel.turn, value)


HINTS = [FromRound, LifeAtMost, Damage, Heal, Shield, Draw]
CARDS = outwit.Vocabulary(HINTS).load(Path(__file__).with_suffix(".toml"))


class Duel(Game):
    """Two take turns to draw a card and play one. The one with more life at the end wins."""

    name, seats = "duel", 2

    def __init__(self, rng: Random) -> None:
        cards = rng.sample([*CARDS] * 3, 3 * len(CARDS))
        self.hands, self.deck = [cards[:3], cards[3:6]], cards[6:]
        self.life, self.shield, self.round = [12, 12], [0, 0], 1

    def draw(self, seat: int, count: int) -> None:
        self.hands[seat] += [self.deck.pop() for _ in range(min(count, len(self.deck)))]

    def moves(self) -> list[str | None]:
        hand = sorted(set(self.hands[self.turn]))
        return [*(c for c in hand if all(outwit.run_hints(CARDS[c], self, "condition"))), None]

    def move_text(self, card: str | None) -> str:
        return card or "pass"

    def play(self, card: str | None, rng: Random) -> None:
        if card:
            self.hands[self.turn].remove(card)
            outwit.run_hints(CARDS[card], self, "effect")
        self.round += self.turn
        self.draw(1 - self.turn, 1)
        self.turn = 1 - self.turn if min(self.life) > 0 and self.round <= 10 else None

    def scores(self) -> list[int]:
        return self.life

    def guess(self, seat: int, rng: Random) -> "Duel":
        made, count = self.copy(), len(self.hands[1 - seat])
        unseen = sorted(self.hands[1 - seat] + self.deck)
        rng.shuffle(unseen)
        made.hands[1 - seat], made.deck = unseen[:count], unseen[count:]
        return made


@outwit.hookimpl
def outwit_games() -> list[type[Game]]:
    return [Duel]


@outwit.hookimpl
def outwit_hints() -> list[type[outwit.Hint]]:
    return HINTS


if __name__ == "__main__":
    duel, ai = Duel(chance := Random(1)), GameAI(simulations=100, seed=1)
    while (seat := duel.turn) is not None:
        duel.play(card := ai.choose(duel), chance)
        print(f"Seat {seat}: {duel.move_text(card)}. Life: {duel.life[0]} to {duel.life[1]}.")
