"""Estimating the gain of a play from its hints, without playing it."""

from __future__ import annotations

from outwit.plugins.cards.cardfiles.card import Ability
from outwit.plugins.cards.cardfiles.clause import Clause
from outwit.plugins.cards.rules.moves import Move
from outwit.plugins.cards.rules.position import Effect, StackItem
from outwit.plugins.cards.virtual.combat import able_blockers, is_ready, may_attack
from outwit.plugins.cards.virtual.run import Run, run_clauses
from outwit.plugins.cards.virtual.state import State
from outwit.plugins.cards.virtual.worth import (
    LOSS,
    UNSEEN_WORTH,
    life_change,
    permanent_worth,
    worth_in,
)

# Charged for each mana of an activation, so that one which achieves nothing ranks below passing.
_MANA_PRICE = 0.03


def estimate(match: State, ability: Ability, move: Move) -> float:
    """The gain for the player who makes the move, less the worth of the cards that it spends."""
    card = move.card or match.triggers[0].card
    seat = match.where[card][0] if move.card else match.triggers[0].controller
    paid = tuple(each for chosen in move.costs for each in chosen)
    gain = ability.occasion.bias - sum(worth_in(match, c, match.where[c][1]) for c in paid)
    if ability.groups:
        noted = (*match.traits(paid[0])[:2], len(paid)) if paid else (0, 0, 0)
        item = StackItem(
            0, card, seat, ability.name, move.targets, move.x, move.shares, paid, noted
        )
        gain += _Estimator(match, item).of(ability)
    if move.do == "activate" and ability.occasion.mana:
        gain -= _MANA_PRICE * ability.occasion.mana.total
    if move.do == "cast":
        kind = match.cards[card]
        gain -= worth_in(match, card, "hand")
        gain += worth_in(match, card, "field") if kind.facts.is_permanent else 0.0
        if kind.is_aura and kind.statics:
            gain += sum(attachment_gain(match, card, host) for host in sum(move.targets, ()))
        for entering in filter(None, map(kind.triggers.get, ("entering", "played"))):
            item = StackItem(0, card, seat, "played", x=move.x)
            gain += max(_with_best_target(match, item, each) for each in entering.by_mode.values())
    return gain


def attachment_gain(match: State, card: int, host: int) -> float:
    """What the controller of an aura or an equipment gains by its static effects on a host."""
    if host not in match.cards:
        return 0.0
    run = Run(match, StackItem(0, card, match.where[card][0], "in_play"))
    before = after = match.cards[host].traits
    for group in match.cards[card].statics:
        if (clause := group.target) and clause.fixed == ["host"]:
            run.clause = clause
            for effect in run.effects_of(clause, [host]):
                after = after.under(effect.kind, effect.value)
    gain = permanent_worth(match.cards[host], after) - permanent_worth(match.cards[host], before)
    return gain if match.where[host][0] == run.controller else -gain


def _with_best_target(match: State, item: StackItem, ability: Ability) -> float:
    """The gain from a permanent's ability on entering, with the best single target."""
    if not ability.targeted:
        return _Estimator(match, item).of(ability)
    clause = ability.targeted[0]
    options = Run(match, item).options(clause)
    gains = [_Estimator(match, item._replace(targets=((each,),))).of(ability) for each in options]
    if clause.self_ok and clause.leaning < 0 and clause.gate != "may":
        gains.append(-worth_in(match, item.card, "field"))
    return max(gains, default=0.0)


class _Estimator:
    """Goes through an ability as if it resolved, and adds up its effects' estimates."""

    def __init__(self, match: State, item: StackItem) -> None:
        self._match, self._run, self._gain = match, Run(match, item), 0.0

    def of(self, ability: Ability) -> float:
        run, item = self._run, self._run.item
        run.shares = dict(zip(sum(item.targets, ()), item.shares, strict=False))
        run_clauses(run, ability, item.targets, lambda prompt: True, self._add)
        return self._gain

    def _add(self, clause: Clause, subjects: list[int]) -> None:
        gain = 0.0
        for subject in subjects:
            if ransom := self._run.ransom_for(clause, subject):
                part = -_MANA_PRICE * ransom[0].total
            elif clause.takes:
                part = self._of_taking(clause, ~subject)
            else:
                part = sum(self._of_one_shots(clause, subject))
                part += self._of_continuous(clause, subject) if clause.lasting else 0.0
            gain += part if self._match.controller(subject) == self._run.controller else -part
        self._gain += max(gain, 0.0) if clause.gate == "may" else gain
        self._run.previous = tuple(subjects)

    def _of_one_shots(self, clause: Clause, subject: int) -> list[float]:
        return [
            effect.estimate(self._run, subject)
            if effect.estimate
            else effect.polarity * effect.worth * 1.5
            for effect in clause.deeds
            if effect.suits(subject)
        ]

    def _of_taking(self, clause: Clause, seat: int) -> float:
        match = self._match
        zone = match.zones[seat][clause.takes or ""]
        count = len(zone) if clause.every else self._run.amount(~seat)
        if clause.takes == "library" and not clause.searches:
            drawn = UNSEEN_WORTH * count * ("library_to_hand" in clause.hints)
            return drawn if count < len(zone) else -LOSS / 4
        kinds = {match.cards[card]: card for card in zone} if clause.searches else {}
        cards = self._run.fitting(clause, list(kinds.values()) or zone)
        gains = [sum(self._of_one_shots(clause, card)) if clause.deeds else 1.0 for card in cards]
        return sum(g for g in sorted(gains, reverse=True)[:count] if g > 0 or not clause.up_to)

    def _of_continuous(self, clause: Clause, subject: int) -> float:
        match, effects = self._match, self._run.effects_of(clause, [subject])
        if any(effect.kind == "lose_game" for effect in effects):
            return -LOSS
        is_defender = ~subject == self._run.controller != match.active
        if is_defender and clause.hints.keys() & {"prevent_damage", "prevent_damage_by"}:
            return self._of_fog(~subject)
        if subject < 0 or not match.is_in_play(subject):
            return 0.5 * clause.leaning
        kind, worth = match.cards[subject], worth_in(match, subject, "field")
        traits = match.traits(subject)
        for effect in effects:
            traits = traits.under(effect.kind, effect.value)
        if kind.is_creature and traits.toughness <= match.damage.get(subject, 0):
            return -worth
        if effects and effects[0].until in ("gone", "source"):
            return (
                -2 * worth
                if "control_change" in clause.hints
                else permanent_worth(kind, traits) - worth
            )
        return self._of_combat_trick(subject, effects) + 0.01 * clause.leaning

    def _of_fog(self, seat: int) -> float:
        """The life that a defender keeps if the unblocked attackers deal no damage."""
        match = self._match
        if match.phase != "declare_blockers":
            return 0.0
        damage = sum(match.traits(c).power for c in match.attackers if c not in match.blocked)
        return -life_change(match, seat, -damage) / 2

    def _of_combat_trick(self, card: int, effects: tuple[Effect, ...]) -> float:
        """The gain of a change for this turn: the fight that it wins, or the damage it adds."""
        match, seat = self._match, self._match.where[card][0]
        before = after = match.traits(card)
        for effect in effects:
            after = after.under(effect.kind, effect.value)
        power, toughness = after.power - before.power, after.toughness - before.toughness
        own, left = match.traits(card).power, match.toughness_left(card)
        enemies = [b if a == card else a for b, a in match.blocks if card in (a, b)]
        if enemies:
            incoming = sum(match.traits(enemy).power for enemy in enemies)
            gain = ((incoming >= left) - (incoming >= left + toughness)) * worth_in(
                match, card, "field"
            )
            needs = match.toughness_left(enemies[0])
            return gain + ((own + power >= needs) - (own >= needs)) * worth_in(
                match, enemies[0], "field"
            )
        attackers = list(match.attackers) if match.active == seat else []
        if match.is_attack_coming(seat):
            attackers = [
                c for c in match.creatures(seat) if is_ready(match, c) and may_attack(match, c)
            ]
        if card not in attackers:
            return 0.0
        free = [each for each in match.creatures(1 - seat) if each not in match.tapped]
        is_past = match.phase == "declare_blockers"
        able = able_blockers(match, attackers, [] if is_past else free)
        unblocked = [each for each in attackers if not able[each] and each not in match.blocked]
        damage = sum(match.traits(each).power for each in unblocked)
        if card not in unblocked:
            flies = any(e.kind == "ability_add" and "flying" in e.value for e in effects)
            if not flies or any(match.traits(b).keywords & {"flying", "reach"} for b in able[card]):
                return 0.1 * (power + toughness)
            power += own
        return life_change(match, 1 - seat, -damage) - life_change(match, 1 - seat, -damage - power)
