"""Hints that hold for a whole group: occurrence, play restrictions, time and playability."""

from __future__ import annotations

from collections.abc import Callable

from outwit import InputError, unknown
from outwit.plugins.cards.cardfiles.clause import THEM, WATCHED_EVENTS, YOU, Clause
from outwit.plugins.cards.cardfiles.hint import CardHint, card_hint, define
from outwit.plugins.cards.rules.facts import ManaCost
from outwit.plugins.cards.rules.position import PHASES, phase_named
from outwit.plugins.cards.virtual.casting import in_main_phase
from outwit.plugins.cards.virtual.state import State

_EVENTS = {
    "played": "As the spell resolves, or when the permanent enters the battlefield.",
    "attacked": "When its controller is attacked. The attackers count as the previous targets.",
    "blocked": "When it becomes blocked. The blockers count as the previous targets.",
    "attacking": "When it is declared as an attacker.",
    "blocking": "When it blocks. The attacker counts as the previous target.",
    "in_play": "All the time that it is on the battlefield.",
    "activated": "When its controller pays its cost. A group with a cost starts a new ability.",
    "draw_card": "Each time that its controller draws a card.",
    "put_to_graveyard": "When it goes from the battlefield to a graveyard.",
    "not_blocked": "When it attacks and no creature blocks it.",
}


def _occurrence(event: str, help_: str) -> type[CardHint]:
    return define(
        f"when_{event}", help_, lambda clause, _: clause.occasion.events.append(event), "occurrence"
    )


@card_hint("occurrence", str, lambda word: "_".join(word.lower().split()))
def when(clause: Clause, event: str) -> None:
    """When something happens to any card or player that the effect's `watch` describes.

    A card "enters", "dies", "leaves", is "cast", "attacks", "blocks", is "targeted", is "damaged",
    "damages_player" or "combat_damages_player". A player "draws", "discards", "gains_life" or
    "taps_for_mana". The card counts as the previous target, the player is `that_player`, and the
    damage or the life is `special`.
    """
    if event not in WATCHED_EVENTS:
        raise InputError(unknown("event", event, WATCHED_EVENTS))
    clause.occasion.events.append(f"when {event}")


@card_hint("occurrence")
def as_it_enters(clause: Clause, _: bool) -> None:
    """As the permanent enters, without the stack: for entering tapped, or with counters."""
    clause.occasion.events.append("entering")


@card_hint("occurrence", str, phase_named)
def when_in_timing(clause: Clause, phase: str) -> None:
    """At the beginning of this phase, on each turn unless a play restriction says whose."""
    if phase in ("untap", "cleanup"):
        raise InputError(f"nothing triggers in {phase}, where no one has priority")
    clause.occasion.events.append(f"in_timing {phase}")


@card_hint("occurrence", str, str.lower)
def when_player_damaged(clause: Clause, kind: str) -> None:
    """When its controller is dealt damage, "any" or only "combat". `special` is the damage.

    The card that dealt it counts as the previous target. On an instant or a sorcery, as with any
    trigger, a time hint says for how long it watches.
    """
    if kind not in ("any", "combat"):
        raise InputError(unknown("kind of damage", kind, ("any", "combat")))
    clause.occasion.events.append("player_damaged" if kind == "any" else "combat_damaged")


def _window(name: str, phrase: str, is_open: Callable[[State, int], bool]) -> type[CardHint]:
    help_ = f"It can be played or activated {phrase}. Of several such hints, one must hold."
    return define(
        name,
        help_,
        lambda clause, _: clause.occasion.windows.update({phrase: is_open}),
        "play_restriction",
    )


_WINDOWS = (
    _window("instant_any", "at any time", lambda match, seat: True),
    _window(
        "instant_card_played",
        "while a spell is on the stack",
        lambda match, seat: any(item.ability == "spell" for item in match.stack),
    ),
    _window(
        "instant_attacker_declared",
        "in the step in which attackers were declared",
        lambda match, seat: match.phase == "declare_attackers",
    ),
    _window(
        "instant_blocker_declared",
        "in the step in which blockers were declared",
        lambda match, seat: match.phase == "declare_blockers",
    ),
    _window(
        "instant_attacker_declared_final",
        "in combat, once attackers were declared",
        lambda match, seat: match.phase in PHASES[5:9],
    ),
    _window(
        "instant_blocker_declared_final",
        "in combat, once blockers were declared",
        lambda match, seat: match.phase in PHASES[6:9],
    ),
    _window(
        "before_attackers",
        "before attackers are declared",
        lambda match, seat: match.phase in PHASES[:5],
    ),
    _window("main_phase", "whenever a sorcery can be", in_main_phase),
)


@card_hint("play_restriction")
def player_turn(clause: Clause, _: bool) -> None:
    """Only on its controller's turn."""
    clause.occasion.turns.append(YOU)


@card_hint("play_restriction")
def opponent_turn(clause: Clause, _: bool) -> None:
    """Only on the opponent's turn."""
    clause.occasion.turns.append(THEM)


@card_hint("play_restriction")
def opponent_more_cards(clause: Clause, _: bool) -> None:
    """Only while the opponent has more cards in hand than its controller."""
    clause.occasion.demands["while the opponent has more cards in hand"] = lambda match, seat: (
        len(match.zones[1 - seat]["hand"]) > len(match.zones[seat]["hand"])
    )


@card_hint("play_restriction", str, ManaCost.parse)
def mana_cost(clause: Clause, cost: ManaCost) -> None:
    """The mana that an activated ability costs, such as "1R"; "0" for none."""
    clause.occasion.mana = cost


@card_hint("play_restriction", int)
def mode(clause: Clause, number: int) -> None:
    """It happens only in this mode, from 1. One is chosen as a spell or a trigger is stacked."""
    if number < 1:
        raise InputError("modes are numbered from 1")
    clause.occasion.mode = number


@card_hint("play_restriction")
def tap_cost(clause: Clause, _: bool) -> None:
    """To activate it, tap it, which a creature without haste cannot do on the turn it arrives."""
    clause.occasion.taps = True


@card_hint("play_restriction", int)
def activation_limit(clause: Clause, count: int) -> None:
    """It can be activated only this many times in a turn."""
    if count < 1:
        raise InputError("it must allow 1 activation or more")
    clause.occasion.limit = count


def _works_in(zone: str) -> type[CardHint]:
    help_ = (
        f"The ability works while its card is in the {zone}, and not in play. An activated"
        f" ability that moves `self` out of the {zone} needs no such hint."
    )
    return define(
        f"in_{zone}",
        help_,
        lambda clause, _: setattr(clause.occasion, "zone", zone),
        "play_restriction",
    )


def _count_of(unit: str, count: int) -> tuple[str, int]:
    if count < 1:
        raise InputError(f"it must last for 1 or more {unit}")
    return unit, count


@card_hint("time", int)
def turn_count(clause: Clause, count: int) -> None:
    """It lasts for this many turns, whoever's they are: 1 is until the end of this turn."""
    clause.occasion.durations.append(_count_of("turns", count))


@card_hint("time", int)
def phase_count(clause: Clause, count: int) -> None:
    """It lasts for this many of the twelve phases: 1 is until the end of this one."""
    clause.occasion.durations.append(_count_of("phases", count))


@card_hint("time")
def target_death(clause: Clause, _: bool) -> None:
    """It lasts until the affected card leaves the battlefield; on a player, for the game."""
    clause.occasion.durations.append(("gone", 0))


@card_hint("time")
def source_death(clause: Clause, _: bool) -> None:
    """It lasts until the card with this hint leaves the battlefield."""
    clause.occasion.durations.append(("source", 0))


@card_hint("time")
def once(clause: Clause, _: bool) -> None:
    """It happens once: a change to a card is never undone, and a rule holds for one turn.

    For `untap_denial`, `attack_denial`, `all_must_attack` and `lose_game`, that is the affected
    player's next turn.
    """
    clause.occasion.durations.append(("once", 0))


@card_hint("playability", float)
def playability(clause: Clause, bias: float) -> None:
    """Added to the score of a line that plays it, where a 2/2 is worth 4. It changes no rule."""
    clause.occasion.bias += bias


HINTS = [
    *(_occurrence(event, help_) for event, help_ in _EVENTS.items()),
    *(when, as_it_enters, when_in_timing, when_player_damaged),
    *_WINDOWS,
    *(player_turn, opponent_turn, opponent_more_cards, mana_cost, tap_cost, activation_limit, mode),
    *map(_works_in, ("graveyard", "hand")),
    *(turn_count, phase_count, target_death, source_death, once, playability),
]
