"""What a game asks of a player, and the player's answer.

Cards are named by id, from 1 up. The player in a seat is `~seat`: -1 or -2.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from outwit.plugins.cards.rules.facts import ManaCost
from outwit.plugins.cards.rules.mana import Mana

Ids = tuple[int, ...]
X = -1
"""In place of an amount: whatever is paid for X."""


class Move(NamedTuple):
    """An answer to a `Question`.

    Attributes:
        do: To a question of priority, "pass", "land", "cast" or "activate"; to any other, its kind.
        card: The card that is played or activated.
        ability: Which of its activated abilities, from 0; or which mode of a spell, from 1.
        targets: What is targeted, for each slot.
        costs: The cards that are given up, for each slot.
        x: The value of X, or the amount that was asked for.
        shares: Divided damage, for each target of the divided slot or for each blocker.
        lands: The lands and other sources of mana to use; by default the game picks them.
        cards: The attackers, or the chosen cards, in order.
        pairs: The blocks, as (blocker, attacker).
    """

    do: str
    card: int = 0
    ability: int = 0
    targets: tuple[Ids, ...] = ()
    costs: tuple[Ids, ...] = ()
    x: int = 0
    shares: Ids = ()
    lands: Ids = ()
    cards: Ids = ()
    pairs: tuple[tuple[int, int], ...] = ()

    def __repr__(self) -> str:
        given = [f"{name}={value!r}" for name, value in self._asdict().items() if value]
        return f"Move({', '.join(given)})"


PASS = Move("pass")
"""The move that does nothing."""


class Slot(NamedTuple):
    """A choice of `least` to `most` options. If `divided` is set, they share that amount."""

    options: Ids = ()
    least: int = 1
    most: int = 1
    divided: int = 0

    @property
    def amounts(self) -> Sequence[int]:
        """The answers to a question of an amount: its options, if it has any, or else its range."""
        return self.options or range(self.least, self.most + 1)


class Play(NamedTuple):
    """A card that can be played or activated now, and what is still to be chosen for it."""

    do: str
    card: int
    ability: int = 0
    cost: ManaCost = ManaCost()
    mana: Mana = ()
    targets: tuple[Slot, ...] = ()
    costs: tuple[Slot, ...] = ()

    @property
    def max_x(self) -> int:
        """The most that can be paid for X."""
        return (len(self.mana) - self.cost.total) // self.cost.x if self.cost.x else 0


class Question(NamedTuple):
    """What a game is waiting for. A player who has no choice is not asked.

    | `kind` | Asks for | From |
    |---|---|---|
    | priority | a play, or a pass | `plays` |
    | attack | attackers | `slot`, with all of `forced` |
    | block | blocks | `able`, `single`, `menacing`, and `forced`: attackers to be blocked |
    | target | the targets of `card`'s trigger | `targets` |
    | choose | cards, in an order that counts if `ordered` | `slot` |
    | amount | a number, or 1 for yes and 0 for no | `slot.amounts` |
    | divide | how `card` divides `slot.divided` damage | `slot`, the blockers |

    Attributes:
        seat: Who is asked.
        able: For each creature that can block, the attackers that it can block.
        single: Attackers that at most one creature can block.
        menacing: Attackers that one creature cannot block alone.
        prompt: What it is for, in a few words.
        leaning: 1 if being chosen is good for a card's holder, -1 if bad, 0 if unknown.
    """

    kind: str
    seat: int
    card: int = 0
    plays: tuple[Play, ...] = ()
    slot: Slot = Slot()
    targets: tuple[Slot, ...] = ()
    forced: Ids = ()
    able: tuple[tuple[int, Ids], ...] = ()
    single: Ids = ()
    ordered: bool = False
    prompt: str = ""
    leaning: int = 0
    menacing: Ids = ()

    def play_of(self, move: Move) -> Play | None:
        """The play that a move makes, if it is among those on offer."""
        return next((play for play in self.plays if play[:3] == move[:3]), None)

    def essence(self) -> Question:
        """The question without `prompt` and `leaning`, on which two matches may differ."""
        return self._replace(prompt="", leaning=0)


def mode_question(seat: int, card: int, modes: Sequence[int]) -> Question:
    """The question of which of these modes a card's trigger takes."""
    slot = Slot(tuple(modes), modes[0], modes[-1])
    return Question("amount", seat, card, slot=slot, prompt="which mode")
