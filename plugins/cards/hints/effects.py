"""Hints for one-shot effects (life, damage, tapping, turns), and for costs and conditions."""

from __future__ import annotations

from outwit.plugins.cards.cardfiles.clause import EITHER, PLAYERS, Clause
from outwit.plugins.cards.cardfiles.hint import CardHint, card_hint, define
from outwit.plugins.cards.rules.facts import ManaCost
from outwit.plugins.cards.virtual.run import Run
from outwit.plugins.cards.virtual.worth import life_change, worth_in


@card_hint("effect")
def damage(clause: Clause, _: bool) -> None:
    """The card deals the amount of damage to creatures or players."""

    def estimate(run: Run, subject: int) -> float:
        match, amount = run.match, run.amount(subject)
        if subject < 0:
            return life_change(match, ~subject, -amount)
        dies = match.cards[subject].is_creature and amount >= match.toughness_left(subject)
        dies = dies and "indestructible" not in match.traits(subject).keywords
        return -worth_in(match, subject, "field") if dies else 0.0

    clause.does(
        Run.deal_damage,
        "deal {amount} damage to {who}",
        on=EITHER,
        leaning=-1,
        takes_amount=True,
        estimate=estimate,
        worth=2.4,
    )


@card_hint("effect")
def fight(clause: Clause, _: bool) -> None:
    """A creature fights the previous target, or else the card itself: each deals its power."""

    def pair(run: Run, card: int) -> list[tuple[int, int, int]]:
        match = run.match
        other = next((each for each in run.previous if each in match.cards), run.source)
        if not all(match.is_in_play(c) and match.cards[c].is_creature for c in (card, other)):
            return []
        return [(a, b, match.traits(a).power) for a, b in ((card, other), (other, card))]

    def apply(run: Run, card: int) -> None:
        for blow in pair(run, card):
            run.match.deal_damage(*blow)

    def estimate(run: Run, card: int) -> float:
        match = run.match
        dead = [hit for _, hit, power in pair(run, card) if power >= match.toughness_left(hit)]
        return sum(worth_in(match, each, "field") * (-1 if each == card else 1) for each in dead)

    clause.does(apply, "let it fight {who}", leaning=-1, estimate=estimate, worth=2.0)


@card_hint("effect")
def heal(clause: Clause, _: bool) -> None:
    """A player gains the amount of life. From a creature, that much damage is removed."""

    def apply(run: Run, subject: int) -> None:
        match, amount = run.match, run.amount(subject)
        if subject < 0:
            match.gain_life(~subject, amount)
            return
        run.came_to(subject, removed := min(amount, match.damage.get(subject, 0)))
        if removed:
            match.damage[subject] -= removed

    def estimate(run: Run, subject: int) -> float:
        return life_change(run.match, ~subject, run.amount(subject)) if subject < 0 else 0.0

    phrase = "give {amount} life to {who}"
    clause.does(
        apply, phrase, on=EITHER, leaning=1, takes_amount=True, estimate=estimate, worth=0.6
    )


@card_hint("effect")
def lose_life(clause: Clause, _: bool) -> None:
    """A player loses the amount of life. That is not damage, so nothing prevents it."""

    def apply(run: Run, player: int) -> None:
        run.match.life[~player] -= run.amount(player)

    clause.does(
        apply,
        "take {amount} life from {who}",
        on=PLAYERS,
        leaning=-1,
        takes_amount=True,
        estimate=lambda run, player: life_change(run.match, ~player, -run.amount(player)),
    )


@card_hint("effect")
def half_life(clause: Clause, _: bool) -> None:
    """A player loses half their life, rounded up."""

    def half(run: Run, player: int) -> int:
        return (max(run.match.life[~player], 0) + 1) // 2

    def apply(run: Run, player: int) -> None:
        run.came_to(player, lost := half(run, player))
        run.match.life[~player] -= lost

    clause.does(
        apply,
        "take half the life of {who}, rounded up",
        on=PLAYERS,
        leaning=-1,
        estimate=lambda run, player: life_change(run.match, ~player, -half(run, player)),
    )


@card_hint("effect")
def tap(clause: Clause, _: bool) -> None:
    """Taps permanents."""

    def apply(run: Run, card: int) -> None:
        if run.match.is_in_play(card):
            run.match.tapped |= {card}

    def estimate(run: Run, card: int) -> float:
        useful = card not in run.match.tapped and run.match.is_attack_coming(run.controller)
        return -0.1 * worth_in(run.match, card, "field") if useful else 0.0

    clause.does(apply, "tap {who}", leaning=-1, estimate=estimate)


@card_hint("effect")
def untap(clause: Clause, _: bool) -> None:
    """Untaps permanents."""

    def apply(run: Run, card: int) -> None:
        run.match.tapped -= {card}

    def estimate(run: Run, card: int) -> float:
        return 0.1 * worth_in(run.match, card, "field") if card in run.match.tapped else 0.0

    clause.does(apply, "untap {who}", leaning=1, estimate=estimate, worth=0.7)


@card_hint("effect")
def replay_turn(clause: Clause, _: bool) -> None:
    """A player takes an extra turn after this one."""

    def apply(run: Run, player: int) -> None:
        run.match.extra_turns += (~player,)

    phrase = "give an extra turn to {who}"
    clause.does(apply, phrase, on=PLAYERS, leaning=1, estimate=lambda run, _: 4.0, worth=2.0)


@card_hint("effect")
def inherent(clause: Clause, _: bool) -> None:
    """No target is chosen when it is played. Other hints must still say who is affected."""
    clause.inherent = True


@card_hint("effect", str, ManaCost.parse)
def unless_pays(clause: Clause, cost: ManaCost) -> None:
    """Each affected player, or each card's controller, may pay this mana, such as "3" or "X".

    Whatever is paid for is spared.
    """
    clause.ransom = cost


def _polarity_hint(name: str, word: str, polarity: int) -> type[CardHint]:
    help_ = f"Tells the search that this is {word} for its target, whatever the effects suggest."
    return define(name, help_, lambda clause, _: setattr(clause, "verdict", polarity), "effect")


def _gate(name: str, help_: str) -> type[CardHint]:
    return define(name, help_, lambda clause, _: clause.gates.append(name), "effect")


HINTS = [
    *(damage, fight, heal, lose_life, half_life, tap, untap, replay_turn, inherent, unless_pays),
    *(_polarity_hint("general_buf", "good", 1), _polarity_hint("general_debuf", "bad", -1)),
    _gate("may", "The controller may decline. In a source, declining skips the target too."),
    _gate("cost", "This is paid, in full, to play the card or to activate the ability."),
    _gate("unless", "In a source: the controller may do this in full, and so skip the target."),
    _gate(
        "condition",
        "In a source: the target is skipped unless some card fits, or the amount is above 0."
        ' On an activated ability\'s first effect it means "activate only if".',
    ),
]
