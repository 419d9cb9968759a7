"""A game's state as plain data: what the two matches start from, and are compared by."""

from __future__ import annotations

import random
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import attrs

from outwit import InputError, derive_seed, unknown
from outwit.plugins.cards.rules.moves import Ids

PHASES = (
    *("untap", "upkeep", "draw", "main1"),
    *("combat_begin", "declare_attackers", "declare_blockers", "combat_damage", "combat_end"),
    *("main2", "end", "cleanup"),
)
ZONES = ("hand", "lands", "field", "library", "graveyard", "exile")
BOTH = 0b11
"""As `Piece.known`: a bit for each seat."""
HAND_SIZE = 7
FIRST_TOKEN_ID = 100_000
FIRST_ABILITY_ID = 1_000_000

_OTHER_PHASE_NAMES = {
    **{f"beginning_{name}": name for name in PHASES[:3]},
    **{f"combat_{name}": name for name in PHASES[5:7]},
    **{f"end_{name}": name for name in PHASES[10:]},
}


def phase_named(text: str) -> str:
    """The standard spelling of a phase's name."""
    name = "_".join(text.lower().split()).removeprefix("phase_")
    if (name := _OTHER_PHASE_NAMES.get(name, name)) not in PHASES:
        raise InputError(unknown("phase", text, PHASES))
    return name


class Piece(NamedTuple):
    """One card in a game. In a view, one that the player does not know has no name.

    Attributes:
        sick: Whether it came under its controller's control since their turn began.
        known: A bit for each seat that knows which card is in this place.
    """

    id: int
    name: str | None
    owner: int
    tapped: bool = False
    sick: bool = False
    damage: int = 0
    known: int = BOTH


class Effect(NamedTuple):
    """A continuous effect on a card or a player.

    Attributes:
        kind: "power", "toughness", "triggers" (those of the card `value` work), or a hint's name.
        subject: The card or the player that it is on.
        until: "turns" or "phases", `count` of which are left with this one; "source", while the
            card `count` stays in play; "next_turn", which waits for the subject's controller's
            next turn and lasts for that; or "gone", while the subject stays in play.
    """

    kind: str
    subject: int
    value: Any = True
    until: str = "turns"
    count: int = 1  # type: ignore[assignment]


class LastKnown(NamedTuple):
    """What a card was as it left play, where that matters to its ability and is not as printed."""

    size: tuple[int, int] | None = None
    keywords: frozenset[str] | None = None


class StackItem(NamedTuple):
    """A spell or an ability that has yet to resolve.

    Attributes:
        id: The card's id for a spell, and a number of its own for an ability.
        ability: "spell", "activated 0" and so on, or the occurrence that triggered it.
        targets: As in the move. One that has since changed zones is 0.
        about: The cards that were paid for it, or that its trigger concerns.
        noted: The power and toughness of the first that was paid, and a trigger's amount.
        player: The player that its trigger concerns, or 0 for the active one.
        last_known: What its card was, if that has left play since.
        mode: Which of its modes was chosen, from 1; 0 if it has none.
    """

    id: int
    card: int
    controller: int
    ability: str
    targets: tuple[Ids, ...] = ()
    x: int = 0
    shares: Ids = ()
    about: Ids = ()
    noted: tuple[int, int, int] = (0, 0, 0)
    player: int = 0
    last_known: LastKnown | None = None
    mode: int = 0


@attrs.frozen(kw_only=True)
class Side:
    """One player's life and cards. The library is top first, and the other zones are by id.

    Attributes:
        mana: The mana in the player's pool, a letter for each. It is lost as the phase ends.
    """

    life: int = 20
    hand: tuple[Piece, ...] = ()
    lands: tuple[Piece, ...] = ()
    field: tuple[Piece, ...] = ()
    library: tuple[Piece, ...] = ()
    graveyard: tuple[Piece, ...] = ()
    exile: tuple[Piece, ...] = ()
    drew_from_nothing: bool = False
    mana: str = ""

    def holding(self, zones: Mapping[str, Iterable[Piece]]) -> Side:
        """The side with these zones replaced."""
        changes: dict[str, Any] = {zone: tuple(pieces) for zone, pieces in zones.items()}
        return attrs.evolve(self, **changes)


@attrs.frozen(kw_only=True)
class Position:
    """All of a game's state.

    Attributes:
        begun: Whether the phase's own action, such as the draw or the attack, is done.
        passes: How many players have passed in a row.
        spells: The cards that are on the stack.
        triggers: Abilities that have triggered, and are not yet on the stack.
        blocked: The attackers that were blocked, even if the blocker has gone.
        struck: The creatures that have dealt first-strike damage, until the rest is dealt.
        tokens: How many tokens have been made.
        gone: Tokens that have left play, but that an ability on the stack still refers to.
        extra_turns: The seats that have an extra turn to come. The last is taken first.
        seed, draws: The seed of all randomness, and how many shuffles have used it.
    """

    sides: tuple[Side, Side]
    turn: int = 1
    active: int = 0
    phase: str = "untap"
    begun: bool = False
    priority: int = 0
    passes: int = 0
    lands_played: int = 0
    stack: tuple[StackItem, ...] = ()
    spells: tuple[Piece, ...] = ()
    triggers: tuple[StackItem, ...] = ()
    effects: tuple[Effect, ...] = ()
    attackers: Ids = ()
    blocks: tuple[tuple[int, int], ...] = ()
    blocked: Ids = ()
    struck: Ids = ()
    tokens: int = 0
    gone: tuple[Piece, ...] = ()
    extra_turns: Ids = ()
    seed: int = 0
    draws: int = 0
    is_over: bool = False
    winner: int | None = None

    def pieces(self) -> Iterator[tuple[int, str, Piece]]:
        """Every card, with its seat and zone."""
        for seat, side in enumerate(self.sides):
            for zone in ZONES:
                yield from ((seat, zone, piece) for piece in getattr(side, zone))
        yield from ((piece.owner, "stack", piece) for piece in self.spells)


def shuffled(cards: Iterable[int], seed: int, draw: int) -> list[int]:
    """The cards in an order that follows from the seed and the number of the draw alone."""
    order = sorted(cards)
    random.Random(derive_seed(seed, draw)).shuffle(order)
    return order
