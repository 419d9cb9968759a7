"""Hints that move cards between zones, and that look at and order them."""

from __future__ import annotations

from outwit.plugins.cards.cardfiles.clause import CARDS, EITHER, PLAYERS, Clause, OneShotEffect
from outwit.plugins.cards.cardfiles.hint import CardHint, card_hint, define
from outwit.plugins.cards.hints.targets import PLACES, ZONE_WORDS
from outwit.plugins.cards.rules.moves import Question, Slot
from outwit.plugins.cards.virtual.run import Run
from outwit.plugins.cards.virtual.state import IN_PLAY
from outwit.plugins.cards.virtual.worth import worth_in

_MOVES = {
    "field": ("grave", "hand", "library", "exile"),
    "hand": ("land", "grave", "field", "library", "exile"),
    "land": ("hand", "grave", "library", "exile"),
    "library": ("grave", "hand", "land", "field", "exile"),
    "grave": ("hand", "field", "land", "library", "exile"),
}
# The higher a zone, the better for a card's owner.
_RANKS = {"exile": 0, "graveyard": 1, "library": 2, "hand": 3, "lands": 4, "field": 4}
_PHRASES = {
    "graveyard": "put {who} into the graveyard",
    "hand": "put {who} into the hand",
    "library": "put {who} into the library",
    "exile": "exile {who}",
    "field": "put {who} onto the battlefield",
    "lands": "put {who} onto the battlefield",
}
_WORTH_IN_HAND_BY_ORIGIN = {
    "field": 3.0,
    "lands": 1.0,
    "hand": 1.2,
    "library": 1.3,
    "graveyard": 2.2,
}


def _move(from_word: str, to_word: str) -> type[CardHint]:
    origin, destination = ZONE_WORDS[from_word], ZONE_WORDS[to_word]
    polarity = 1 if _RANKS[destination] > _RANKS[origin] else -1
    is_death = origin in IN_PLAY and destination == "graveyard"

    def apply(run: Run, card: int) -> None:
        match, clause = run.match, run.clause
        if match.where[card][1] != origin:
            return
        if is_death and not clause.is_sacrifice:
            match.destroy(card, "no_regeneration" not in clause.hints)
            if match.is_in_play(card):
                run.spare(card)
        else:
            taker = run.controller if "control_change" in clause.hints else None
            match.move(card, destination, clause.on_top, taker)

    def estimate(run: Run, card: int) -> float:
        if run.match.where[card][1] != origin:
            return 0.0
        if is_death and "indestructible" in run.match.traits(card).keywords:
            return -worth_in(run.match, card, origin) * run.clause.is_sacrifice
        return worth_in(run.match, card, destination) - worth_in(run.match, card, origin)

    def interpret(clause: Clause, _: bool) -> None:
        phrase, worth = _PHRASES[destination], _WORTH_IN_HAND_BY_ORIGIN[origin]
        effect = OneShotEffect(
            apply, phrase, EITHER, polarity, False, estimate, worth, origin, destination
        )
        clause.deeds.append(effect)
        clause.leanings.add(polarity)

    help_ = (
        f"Moves cards from {PLACES[origin]} to {PLACES[destination]}."
        "\n\nOn a player, it moves the amount of their cards: "
    ) + ("from the top, unless they search or look." if origin == "library" else "they choose.")
    if is_death:
        help_ += " They are then sacrificed, as a cost or `self` is. Any other card is destroyed."
    return define(f"{from_word}_to_{to_word}", help_, interpret, "effect")


@card_hint("effect")
def no_regeneration(clause: Clause, _: bool) -> None:
    """The permanents that it destroys cannot regenerate."""


@card_hint("effect")
def sacrifice_it(clause: Clause, _: bool) -> None:
    """The permanents that it puts into a graveyard are sacrificed, and not destroyed."""


@card_hint("effect")
def scry(clause: Clause, _: bool) -> None:
    """A player sees the amount of their top cards, puts any at the bottom and orders the rest."""

    def apply(run: Run, player: int) -> None:
        match, seat = run.match, ~player
        if top := match.look(seat, run.amount(player), seat):
            slot = Slot(tuple(sorted(top)), 0, len(top))
            asked = Question("choose", seat, run.source, slot=slot, prompt="put at the bottom")
            lowered = match.ask(asked._replace(leaning=-1)).cards
            for card in lowered:
                match.move(card, "library", on_top=False)
            _reorder(run, seat, len(top) - len(lowered), seat)

    clause.does(apply, "{who} @scry {amount}", on=PLAYERS, leaning=1, takes_amount=True, worth=0.2)


def _reorder(run: Run, seat: int, count: int, looker: int) -> None:
    match = run.match
    if len(top := match.look(seat, count, looker)) > 1:
        slot = Slot(tuple(sorted(top)), len(top), len(top))
        question = Question("choose", looker, run.source, slot=slot, ordered=True)
        answer = match.ask(question._replace(prompt="order, top first", leaning=1))
        match.zones[seat]["library"] = answer.cards + match.zones[seat]["library"][len(top) :]
        match.known.update(dict.fromkeys(top, 1 << looker))


@card_hint("effect")
def library_top(clause: Clause, _: bool) -> None:
    """Cards go to the top of the library, not the bottom, or come from its top.

    With `choose_from_library` and no move, the cards that are found go on top after the shuffle.
    """
    clause.on_top = True


@card_hint("effect")
def choose_from_library(clause: Clause, _: bool) -> None:
    """The library is searched for the cards, and then shuffled. A restricted search may fail."""
    clause.searches = True


@card_hint("effect", int)
def look_at_top(clause: Clause, count: int) -> None:
    """The cards are chosen from among this many at the top of the library."""
    clause.looks = count


@card_hint("effect")
def shuffle(clause: Clause, _: bool) -> None:
    """Afterwards, the library of each affected player, or of each card's owner, is shuffled."""
    clause.shuffles = True


@card_hint("effect")
def reveal(clause: Clause, _: bool) -> None:
    """Both players see the affected cards; or the controller sees a player's hand."""
    clause.reveals = True


@card_hint("effect")
def library_rochade(clause: Clause, _: bool) -> None:
    """The controller looks at the amount of cards on top of a player's library, and orders them."""

    def apply(run: Run, player: int) -> None:
        _reorder(run, ~player, run.amount(player), run.controller)

    phrase = "reorder the top {amount} cards of the library of {who}"
    clause.does(apply, phrase, on=PLAYERS, takes_amount=True, worth=0.2)


@card_hint("effect")
def self_destruct(clause: Clause, _: bool) -> None:
    """The card itself is sacrificed, whatever else is affected. Alone, it needs no target."""

    def apply(run: Run, _: int) -> None:
        if run.match.is_in_play(run.source):
            run.match.move(run.source, "graveyard")

    def estimate(run: Run, subject: int) -> float:
        sign = 1 if run.match.controller(subject) == run.controller else -1
        return -sign * worth_in(run.match, run.source, "field")

    clause.deeds.append(
        OneShotEffect(apply, "sacrifice this card", EITHER, 0, False, estimate, 0.0)
    )


def _counter(name: str, help_: str) -> type[CardHint]:
    def interpret(clause: Clause, _: bool) -> None:
        clause.does(
            lambda run, item: run.match.counter(item),
            "counter {who}",
            on=CARDS,
            leaning=-1,
            estimate=lambda run, item: -4.0,
            worth=2.5,
        )

    return define(name, help_, interpret, "effect")


HINTS = [
    *(_move(origin, to) for origin, destinations in _MOVES.items() for to in destinations),
    *(library_top, choose_from_library, look_at_top, shuffle, reveal, library_rochade, scry),
    *(self_destruct, no_regeneration, sacrifice_it),
    _counter("stack_negate_stack_card", "Counters a spell, whose card goes to the graveyard."),
    _counter("stack_negate_ability", "Counters an activated or triggered ability."),
]
