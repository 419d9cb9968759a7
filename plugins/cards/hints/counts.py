"""Hints that say how many are affected, who picks them, and by how much."""

from __future__ import annotations

from collections.abc import Callable

from outwit.plugins.cards.cardfiles.clause import THEM, YOU, Clause
from outwit.plugins.cards.cardfiles.hint import CardHint, card_hint, define
from outwit.plugins.cards.hints.targets import (
    PLACES,
    SPELLINGS,
    STATES,
    WORDS,
    ZONE_WORDS,
    adjective_for,
    has_any,
    has_name,
)
from outwit.plugins.cards.rules.facts import counter_name
from outwit.plugins.cards.virtual.run import Run


@card_hint("count")
def single_target(clause: Clause, _: bool) -> None:
    """One is picked: as a target when it is played, or from a hand or library as it resolves."""
    clause.least = clause.most = 1


@card_hint("count")
def multi_target(clause: Clause, _: bool) -> None:
    """Several are picked: any number, unless `target_count`, `target_min` or `target_max` say."""
    clause.many = True


@card_hint("count", int)
def target_min(clause: Clause, count: int) -> None:
    """At least this many are picked; by default 1."""
    clause.least, clause.many = count, True


@card_hint("count", int)
def target_max(clause: Clause, count: int) -> None:
    """At most this many are picked."""
    clause.most, clause.many = count, True


@card_hint("count", int)
def target_count(clause: Clause, count: int) -> None:
    """Exactly this many are picked."""
    clause.least = clause.most = count


@card_hint("count")
def all_targets(clause: Clause, _: bool) -> None:
    """All that fit are affected, with no choice. For a player who moves cards, all their cards."""
    clause.every = True


@card_hint("count")
def all_players(clause: Clause, _: bool) -> None:
    """Both players are affected, the active one first."""
    clause.players += (YOU, THEM)


@card_hint("count")
def one_player(clause: Clause, _: bool) -> None:
    """One player is the target. With a zone and `all_targets`, that player's cards are affected."""
    clause.one_player = True


@card_hint("count")
def up_to(clause: Clause, _: bool) -> None:
    """Whoever picks the cards may pick fewer, or none."""
    clause.up_to = True


@card_hint("count")
def divided(clause: Clause, _: bool) -> None:
    """The amount is divided among the targets as they are chosen, at least 1 each."""
    clause.divided = True


def _chooser(name: str, who: str, help_: str) -> type[CardHint]:
    return define(name, help_, lambda clause, _: clause.choosers.append(who), "count")


@card_hint("count", int)
def amount_count(clause: Clause, amount: int) -> None:
    """The amount: of damage, of life, or of cards that a player moves, by default 1."""
    clause.amount = amount


def _measure(name: str, phrase: str, help_: str, of: Callable[[Run, int], int]) -> type[CardHint]:
    return define(name, help_, lambda clause, _: clause.measures.update({phrase: of}), "count")


def _count(run: Run, sides: list[int], zones: list[str]) -> int:
    match, tests = run.match, run.clause.tally.tests
    return sum(
        all(test(match, card, run.source) for test in tests)
        for side in sides
        for zone in run.clause.tally.zones or zones
        for card in match.zones[side ^ run.controller][zone]
    )


_MEASURES = (
    _measure(
        "x_count",
        "X",
        "The amount is X. Like any variable amount, it multiplies changes to power and toughness.",
        lambda run, _: run.item.x,
    ),
    _measure(
        "power",
        "its power",
        "The amount is the last known power of the previous target, or else of the card itself.",
        lambda run, _: run.size_before()[0],
    ),
    _measure(
        "toughness",
        "its toughness",
        "The amount is the toughness of the previous target, or else of the card itself.",
        lambda run, _: run.size_before()[1],
    ),
    _measure(
        "special",
        "that much",
        "The amount is the previous effect's damage, life or number of cards, for each player."
        " Damage that was prevented does not count, nor a card that survived being destroyed.",
        lambda run, subject: run.amount_before(subject),
    ),
    _measure(
        "half_count",
        "half",
        "A player moves half of the cards in their zone, rounded down.",
        lambda run, player: len(run.match.zones[~player][run.clause.takes or "library"]) // 2,
    ),
    _measure(
        "life_count",
        "your life",
        "The amount is the controller's life.",
        lambda run, _: run.match.life[run.controller],
    ),
    _measure(
        "opponent_more_dif",
        "how many more {cards} the opponent has",
        "The amount is how many more cards the opponent has: in hand, or as multiplier hints say.",
        lambda run, _: _count(run, [THEM], ["hand"]) - _count(run, [YOU], ["hand"]),
    ),
    _measure(
        "has_amount_multiplier",
        "the number of {cards}",
        "The amount is multiplied by a number of cards: on the battlefield, or as the hints say.",
        lambda run, _: _count(run, run.clause.tally.sides or [YOU, THEM], ["field", "lands"]),
    ),
)


@card_hint("count", str, counter_name)
def counter_count(clause: Clause, kind: str) -> None:
    """The amount is the number of counters of this kind on the card itself."""
    phrase = f"the number of its {kind} counters"
    clause.measures[phrase] = lambda run, _: run.match.counters(run.source, kind)


@card_hint("count", str)
def multiplier_restriction_name(clause: Clause, name: str) -> None:
    """The multiplier counts only cards of this name."""
    clause.tally.tests.append(has_name(name))
    clause.tally.adjectives.append(f"with the name {name}")


@card_hint("count")
def multiplier_restriction_other(clause: Clause, _: bool) -> None:
    """The multiplier does not count the card itself."""
    clause.tally.tests.append(lambda match, card, source: card != source)
    clause.tally.adjectives.insert(0, "other")


@card_hint("count", int)
def multiplier_factor(clause: Clause, factor: int) -> None:
    """The amount is multiplied by this."""
    clause.factor = factor


def _tally_of(name: str, help_: str, field: str, entry: str | int) -> type[CardHint]:
    return define(
        f"multiplier_{name}",
        f"The multiplier counts {help_}.",
        lambda clause, _: getattr(clause.tally, field).append(entry),
        "count",
    )


def _tally_quality(quality: str) -> type[CardHint]:
    def interpret(clause: Clause, words: WORDS) -> None:
        clause.tally.tests.append(has_any(quality, words))
        clause.tally.adjectives.append(adjective_for(quality, words))

    help_ = f"The multiplier counts only cards that `{quality}_needed` would pass."
    name = f"multiplier_restriction_{quality}"
    return define(name, help_, interpret, "count", WORDS, SPELLINGS[quality])


def _tally_state(name: str, state: str) -> type[CardHint]:
    def interpret(clause: Clause, _: bool) -> None:
        clause.tally.tests.append(STATES[state])
        clause.tally.adjectives.append(state)

    help_ = f"The multiplier counts only cards that are {state}."
    return define(f"multiplier_restriction_{name}", help_, interpret, "count")


HINTS = [
    *(single_target, multi_target, target_min, target_max, target_count),
    *(all_targets, all_players, one_player, up_to, divided),
    _chooser("player_chooses", "you", "The controller picks, as it resolves. None is a target."),
    _chooser("opponent_chooses", "them", "The opponent picks, as it resolves."),
    _chooser("at_random", "chance", "The cards are picked at random, as it resolves."),
    *(amount_count, *_MEASURES, counter_count, multiplier_factor),
    _tally_of("player", "the controller's cards", "sides", YOU),
    _tally_of("opponent", "the opponent's cards", "sides", THEM),
    *(
        _tally_of(f"restriction_{word}", f"in {PLACES[zone]}", "zones", zone)
        for word, zone in ZONE_WORDS.items()
        if word in ("hand", "land", "field", "grave")
    ),
    *map(_tally_quality, ("type", "subtype", "color")),
    *(_tally_state("tapped", "tapped"), _tally_state("untapped", "untapped")),
    _tally_state("attacker", "attacking"),
    *(multiplier_restriction_name, multiplier_restriction_other),
]
