"""Hints for tokens, counters, equipment, regeneration and mana."""

from __future__ import annotations

from outwit import InputError
from outwit.plugins.cards.cardfiles.clause import PLAYERS, Clause
from outwit.plugins.cards.cardfiles.hint import card_hint
from outwit.plugins.cards.rules import facts
from outwit.plugins.cards.rules.mana import can_pay
from outwit.plugins.cards.rules.position import Effect
from outwit.plugins.cards.virtual.combat import is_ready
from outwit.plugins.cards.virtual.estimating import attachment_gain
from outwit.plugins.cards.virtual.paying import mana_of
from outwit.plugins.cards.virtual.run import Run
from outwit.plugins.cards.virtual.settling import detach
from outwit.plugins.cards.virtual.worth import permanent_worth, worth_in

_OPPOSITE = {"+1/+1": "-1/-1", "-1/-1": "+1/+1"}


def _as_text(name: str) -> str:
    """A name as part of a phrase, which is a template."""
    return name.replace("{", "{{").replace("}", "}}")


@card_hint("effect", str)
def create_token(clause: Clause, name: str) -> None:
    """A player, by default the controller, creates the amount of this token; by default one.

    The token is defined under `[[tokens]]`. The new tokens count as the previous targets.
    """

    def apply(run: Run, player: int) -> None:
        run.made += [run.match.create_token(name, ~player) for _ in range(run.amount(player))]

    def estimate(run: Run, player: int) -> float:
        token = run.match.pool[name]
        return run.amount(player) * permanent_worth(token, token.traits)

    phrase, clause.counts_one = f"{{who}} @create {{amount}} of {_as_text(name)}", True
    clause.does(apply, phrase, on=PLAYERS, leaning=1, takes_amount=True, estimate=estimate, worth=2)


def _counters(clause: Clause, kind: str, sign: int, phrase: str) -> None:
    power, toughness = facts.size_change(kind) or (0, 0)
    own, opposite = (kind, _OPPOSITE.get(kind)) if sign > 0 else (None, kind)

    def apply(run: Run, card: int) -> None:
        match = run.match
        for _ in range(run.amount(card) if match.is_in_play(card) else 0):
            if (cancelled := Effect("counter", card, opposite, "gone", 0)) in match.effects:
                match.end_effect(cancelled)
            elif own:
                match.set_effects((*match.effects, Effect("counter", card, own, "gone", 0)))

    def estimate(run: Run, card: int) -> float:
        match, count = run.match, sign * run.amount(card)
        if match.is_in_play(card) and 0 < match.toughness_left(card) <= -toughness * count:
            return -worth_in(match, card, "field")
        return count * (power + 0.55 * toughness or 0.3)

    clause.counts_one, leaning = True, sign * (-1 if power + toughness < 0 else 1)
    phrase = phrase.replace("*", _as_text(kind))
    clause.does(apply, phrase, leaning=leaning, takes_amount=True, estimate=estimate)


@card_hint("effect", str, facts.counter_name)
def add_counter(clause: Clause, kind: str) -> None:
    """Puts the amount of counters, by default one, on a permanent: "+1/+1", or any word."""
    _counters(clause, kind, 1, "put {amount} * counters on {who}")


@card_hint("effect", str, facts.counter_name)
def remove_counter(clause: Clause, kind: str) -> None:
    """Removes the amount of counters of this kind, by default one. It can be a cost."""
    _counters(clause, kind, -1, "remove {amount} * counters from {who}")


@card_hint("effect")
def attach(clause: Clause, _: bool) -> None:
    """Attaches the card itself, an equipment, to a creature, which is then its `host`."""

    def apply(run: Run, card: int) -> None:
        match = run.match
        if match.is_in_play(run.source) and match.is_in_play(card) and card != run.source:
            detach(match, run.source)
            attached = Effect("equipment", card, True, "source", run.source)
            match.set_effects((*match.effects, attached))

    def estimate(run: Run, card: int) -> float:
        match = run.match

        def gain(host: int) -> float:
            if match.is_attack_coming(run.controller):
                will_fight = is_ready(match, host)
            else:
                will_fight = host not in match.tapped
            return attachment_gain(match, run.source, host) + 0.3 * will_fight

        return gain(card) - sum(map(gain, match.hosts(run.source))) - 0.01

    clause.does(apply, "attach this card to {who}", leaning=1, estimate=estimate)


@card_hint("effect")
def regenerate(clause: Clause, _: bool) -> None:
    """The next time this turn that it would be destroyed, it is tapped and healed instead."""

    def apply(run: Run, card: int) -> None:
        if run.match.is_in_play(card):
            run.match.set_effects((*run.match.effects, Effect("regenerate", card)))

    def estimate(run: Run, card: int) -> float:
        match = run.match
        if not match.is_in_play(card) or match.traits(card).has_rule("regenerate"):
            return 0.0
        enemies = [match.traits(b if a == card else a) for b, a in match.blocks if card in (a, b)]
        is_beaten = match.phase == "declare_blockers" and (
            sum(each.power for each in enemies) >= match.toughness_left(card)
            or any("deathtouch" in each.keywords for each in enemies)
        )
        is_aimed_at = any(
            item.controller != run.controller and card in sum(item.targets, ())
            for item in match.stack
        )
        return worth_in(match, card, "field") if is_beaten or is_aimed_at else 0.0

    clause.does(apply, "regenerate {who}", leaning=1, estimate=estimate)


@card_hint("effect", str, facts.mana_letters)
def add_mana(clause: Clause, letters: str) -> None:
    """A player, by default the controller, gets this mana, such as "RRR", times any amount.

    It is lost as the phase ends. An activated ability with no target gives it at once, without
    the stack. For a permanent that taps for one mana, the fact `produces` is enough.
    """
    if not letters:
        raise InputError('expected mana, such as "G" or "CC"')

    def apply(run: Run, player: int) -> None:
        pools = list(run.match.mana)
        pools[~player] = facts.mana_letters(pools[~player] + letters * run.amount(player))
        run.match.mana = tuple(pools)

    def estimate(run: Run, player: int) -> float:
        """The worth of the best card that only this mana would pay for."""
        match, seat = run.match, ~player
        have = [colors for _, colors in mana_of(match, seat)]
        more = [*have, *letters * run.amount(player)]
        is_main = match.active == seat and match.phase.startswith("main") and not match.stack
        costs = {card: match.cards[card].facts.cost for card in match.zones[seat]["hand"]}
        gains = [
            worth_in(match, card, "hand")
            for card, cost in costs.items()
            if card != run.source and can_pay(cost, more) and not can_pay(cost, have)
        ]
        return max(gains) if gains and is_main else -0.1

    phrase, clause.counts_one = f"{{who}} @get {{amount}} times the mana {letters}", True
    clause.does(apply, phrase, on=PLAYERS, leaning=1, takes_amount=True, estimate=estimate)


HINTS = [create_token, add_counter, remove_counter, attach, regenerate, add_mana]
