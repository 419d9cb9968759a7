"""A clause: what the hints of one effect say, gathered as data.

Each effect in a card file is a group of hints. A group has a target clause, and may have a source
clause that runs first, such as a cost. A clause's subjects are the cards and players it affects.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import attrs

from outwit.plugins.cards.rules.facts import ManaCost

# A hint's functions are called with a `VirtualMatch` or a `Run`. Those classes are built on this
# module, so it cannot name their types.
_Match = Any
_Run = Any

Test = Callable[[_Match, int, int], bool]
"""Whether a card passes, given the match, the card and the hint's own card."""
Filter = tuple[tuple[str, Any], ...]
"""Restrictions as data: the name and the value of each hint."""

CARDS, PLAYERS, EITHER = ("cards",), ("players",), ("cards", "players")
YOU, THEM = 0, 1
"""Players relative to a card's controller. `player ^ controller` is the seat."""
WATCHED_EVENTS = {
    "enters": "{card} enters",
    "dies": "{card} dies",
    "leaves": "{card} leaves the battlefield",
    "cast": "{player} @cast {card}",
    "attacks": "{card} attacks",
    "blocks": "{card} blocks",
    "targeted": "{player} @target {card}",
    "damaged": "{card} is dealt damage",
    "damages_player": "{card} deals damage to {player}",
    "combat_damages_player": "{card} deals combat damage to {player}",
    "draws": "{player} @draw a card",
    "discards": "{player} @discard {card}",
    "gains_life": "{player} @gain life",
    "taps_for_mana": "{player} @tap {card} for mana",
}
"""The values of the hint `when`, and the English of each. "@" marks a verb that must agree."""
SIZES = ("power", "toughness", "base_power", "base_toughness")
"""The kinds of continuous effect whose value is multiplied by a count."""
ONE_PLAYER = ("owner", "controller", "that_player", "same_player")
"""The entries of `Clause.fixed` that are always a player."""


@attrs.frozen
class OneShotEffect:
    """Something that a clause does once to each subject, such as damage.

    `Clause.does` describes the fields, and calls `polarity` `leaning`. An effect that moves cards
    also has the zones `origin` and `destination`.
    """

    apply: Callable[[_Run, int], object]
    phrase: str
    on: tuple[str, ...]
    polarity: int
    takes_amount: bool
    estimate: Callable[[_Run, int], float] | None
    worth: float
    origin: str | None = None
    destination: str | None = None

    def suits(self, subject: int) -> bool:
        """Whether it can be done to this card or player. `same_target` may be either."""
        return "cards" in self.on if subject > 0 else "players" in self.on and not self.origin


@attrs.frozen
class ContinuousEffect:
    """An `Effect` that a clause puts on each of its subjects.

    Attributes:
        polarity: 1 if it is good for the subject, -1 if bad, and 0 if it can be either.
        until: How long it lasts with no time hint; None where one is needed.
        filters: Whether the clause's restrictions are its value, and do not pick the subjects.
        for_creatures: Whether it means nothing on a card that is not a creature.
    """

    kind: str
    value: Any
    phrase: str
    on: tuple[str, ...] = CARDS
    polarity: int = 0
    until: str | None = None
    filters: bool = False
    for_creatures: bool = False


@attrs.define
class CardCount:
    """The cards that a multiplier counts."""

    zones: list[str] = attrs.Factory(list)
    sides: list[int] = attrs.Factory(list)
    tests: list[Test] = attrs.Factory(list)
    adjectives: list[str] = attrs.Factory(list)


@attrs.define
class Timing:
    """When a group happens, what it costs and how long it lasts.

    Attributes:
        events: What triggers it, such as "played" or "attacking". A valid group has one.
        windows: The times at which it can be played, by their English. One must hold.
        demands: Further conditions, by their English. All must hold.
        turns: On whose turn it works, as `YOU` or `THEM`; empty for either.
        watch: For an event such as "when dies", which cards and players it must concern.
        zone: Where the card must be, if that is not the battlefield: "graveyard" or "hand".
        mana, taps: The cost of an activated ability.
        limit: How often it can be activated in a turn; 0 for no limit.
        durations: How long its effects last. A valid group has at most one.
        mode: The mode of its ability that it belongs to, from 1; 0 if it happens in all.
        bias: The sum of its `playability` hints.
    """

    events: list[str] = attrs.Factory(list)
    windows: dict[str, Callable[[_Match, int], bool]] = attrs.Factory(dict)
    demands: dict[str, Callable[[_Match, int], bool]] = attrs.Factory(dict)
    turns: list[int] = attrs.Factory(list)
    watch: Clause | None = None
    zone: str = ""
    mana: ManaCost | None = None
    taps: bool = False
    limit: int = 0
    durations: list[tuple[str, int]] = attrs.Factory(list)
    bias: float = 0.0
    mode: int = 0


@attrs.define
class Clause:
    """Who is affected, how many, by how much, and how.

    A new hint calls `does` or `only`. The fields are for the built-in hints, and may change.
    """

    occasion: Timing = attrs.Factory(Timing)
    hints: dict[str, Any] = attrs.Factory(dict)

    # Who.
    zones: list[str] = attrs.Factory(list)
    players: list[int] = attrs.Factory(list)
    fixed: list[str] = attrs.Factory(list)  # such as "self" or "owner": no choice is made
    sides: list[int] = attrs.Factory(list)
    tests: list[Test] = attrs.Factory(list)
    adjectives: list[str] = attrs.Factory(list)
    filter: Filter = ()
    self_ok: bool = False
    needed: tuple[int, float] | None = None  # the fewest and the most cards that may fit

    # How many, and who picks them.
    least: int | None = None
    most: int | None = None
    many: bool = False
    every: bool = False
    one_player: bool = False
    inherent: bool = False
    choosers: list[str] = attrs.Factory(list)
    up_to: bool = False

    # How much.
    amount: int | None = None
    measures: dict[str, Callable[[_Run, int], int]] = attrs.Factory(dict)
    factor: int = 1
    counts_one: bool = attrs.field(default=False, kw_only=True)  # if an amount left out is 1
    tally: CardCount = attrs.Factory(CardCount)
    divided: bool = False

    # What happens.
    deeds: list[OneShotEffect] = attrs.Factory(list)
    lasting: list[ContinuousEffect] = attrs.Factory(list)
    gates: list[str] = attrs.Factory(list)  # "may", "cost", "unless" or "condition"
    ransom: ManaCost | None = attrs.field(default=None, kw_only=True)  # "unless ... pays"
    searches: bool = False
    looks: int = 0  # how many cards at the top of a library the choice is among
    on_top: bool = False
    shuffles: bool = False
    reveals: bool = False
    leanings: set[int] = attrs.Factory(set)
    verdict: int = 0  # a polarity that a hint states, which overrides `leanings`

    # Worked out once all the hints are in.
    takes: str | None = None  # for a clause on players, the zone whose cards it acts on
    is_targeted: bool = False
    gate: str | None = None
    place: str = attrs.field(default="", kw_only=True)  # its card, and where in that card's table

    def does(
        self,
        apply: Callable[[_Run, int], object],
        phrase: str,
        *,
        on: tuple[str, ...] = CARDS,
        leaning: int = 0,
        takes_amount: bool = False,
        estimate: Callable[[_Run, int], float] | None = None,
        worth: float = 1.0,
    ) -> None:
        """Add an effect.

        Args:
            apply: Called as `(run, subject)` for each card or player that the clause picks.
            phrase: The effect in English, with `{who}` and `{amount}`.
            on: What it can be done to: "cards", "players" or both.
            leaning: 1 if it is good for the subject, -1 if bad, and 0 if it can be either.
            takes_amount: Whether it needs an amount, which `run.amount(subject)` gives.
            estimate: Guesses what the subject's side gains, for the order of moves. A 2/2 is 4.
            worth: What holding a card with this effect is worth.
        """
        self.deeds.append(OneShotEffect(apply, phrase, on, leaning, takes_amount, estimate, worth))
        self.leanings.add(leaning)

    def only(self, test: Test, adjective: str) -> None:
        """Add a restriction: `test(match, card, source)` says whether a card may be picked."""
        self.tests.append(test)
        self.adjectives.append(adjective)

    def lasts(self, lasting: ContinuousEffect) -> None:
        """Add a continuous effect."""
        self.lasting.append(lasting)
        self.leanings.add(lasting.polarity)

    @property
    def leaning(self) -> int:
        """1 if all that it does is good for its subjects, -1 if all is bad, and else 0."""
        return self.verdict or (next(iter(self.leanings)) if len(self.leanings) == 1 else 0)

    @property
    def is_aura(self) -> bool:
        """Whether it attaches the card, as that is cast, to its target."""
        return "aura" in self.hints or "player_aura" in self.hints

    @property
    def is_on_players(self) -> bool:
        """Whether its base is players. The cards that it `takes` are then theirs."""
        return bool(self.players) or (bool(self.fixed) and self.fixed[0] in ONE_PLAYER)

    @property
    def is_sacrifice(self) -> bool:
        """Whether a permanent that it puts into a graveyard is given up, and not destroyed."""
        is_own = self.fixed == ["self"] or (self.choosers == ["you"] and self.sides == [YOU])
        is_theirs = self.choosers == ["them"] and self.sides == [THEM]
        return bool(self.takes or is_own or is_theirs or "sacrifice_it" in self.hints)

    @property
    def duration(self) -> tuple[str, int] | None:
        """How long its effects last, as `Effect.until` and `count`, or "once"."""
        return self.occasion.durations[0] if self.occasion.durations else None
