"""Making the attack and the blocks that a scenario describes, without their triggers."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from outwit import InputError, at_key, quote
from outwit.plugins.cards.rules.legality import IllegalMove, check
from outwit.plugins.cards.rules.moves import Ids, Move, Question
from outwit.plugins.cards.rules.position import PHASES
from outwit.plugins.cards.scenario.references import References
from outwit.plugins.cards.scenario.tables import SEATS, CardScenario, Reference
from outwit.plugins.cards.virtual import combat
from outwit.plugins.cards.virtual.state import State


def declare_combat(scenario: CardScenario, state: State, references: References) -> None:
    """Put the scenario's attackers and blockers into combat."""
    phase, seat = state.phase, state.active
    if scenario.attackers and phase not in PHASES[5:9]:
        raise InputError(f"attackers: there are none in {phase}; use declare_attackers or later")
    is_listed = scenario.blocks is not None or bool(scenario.blocked)
    has_blocks = is_listed and phase in PHASES[6:9]
    if (scenario.blocks or scenario.blocked) and not (phase in PHASES[6:9] and scenario.attackers):
        raise InputError("blocks: they need attackers, and the phase declare_blockers or later")
    if not scenario.attackers:
        if phase in PHASES[6:8] and scenario.attackers is None:
            raise InputError(f"missing key 'attackers', which {phase} needs")
        state.begun |= phase in PHASES[6:8]  # Every attacker has left combat.
        return

    def attacker(reference: Reference) -> int:
        return references.find(state, reference, state.attackers, "among the attackers")

    with at_key("attackers"):
        attack = Move("attack", cards=_creatures(state, references, seat, scenario.attackers))
        _check_move(state, combat.attack_question, attack, attack.cards)
        combat.declare_attackers(state, attack)
    if has_blocks:
        with at_key("blocks"):
            pairs = scenario.blocks or ()
            blockers = _creatures(state, references, 1 - seat, [each for each, _ in pairs])
            blocked = [attacker(each) for _, each in pairs]
            block = Move("block", pairs=tuple(zip(blockers, blocked, strict=True)))
            if block.pairs:
                _check_move(state, combat.block_question, block, blockers)
            combat.declare_blockers(state, block)
        with at_key("blocked"):
            state.blocked = tuple(sorted({*state.blocked, *map(attacker, scenario.blocked)}))
    waits = phase == "combat_damage" or (phase == "declare_blockers" and not has_blocks)
    state.begun, state.triggers = not waits, ()


def _check_move(
    state: State, ask: Callable[[State], Question | None], move: Move, fighters: Ids
) -> None:
    """Refuse a declaration that is illegal both with the effects in play and without them.

    Since it was made, creatures may have been tapped or removed, and effects may have begun.
    """
    now, bare = state.copy(), state.copy()
    bare.effects = ()
    bare.layers.grant(())
    faults = []
    for each in (now, bare):
        each.tapped = each.tapped.difference(fighters)
        question = ask(each) or Question(move.do, 0)
        try:
            return check(question._replace(forced=(), menacing=()), move)
        except IllegalMove as error:
            faults.append(str(error))
    text = faults[0]
    for card in sorted(state.cards, reverse=True):
        text = text.replace(f"card {card}", state.cards[card].name)
    raise InputError(text)


def _creatures(
    state: State, references: References, seat: int, named: Sequence[Reference]
) -> tuple[int, ...]:
    """A different creature of the seat for each reference. An untapped one is preferred."""
    left = sorted(state.creatures(seat), key=lambda c: (c in state.sick, c in state.tapped))
    found: list[int] = []
    for reference in named:
        fitting = [card for card in left if references.fits(state, reference, card)]
        if not fitting:
            further = "further " * bool(found)
            raise InputError(f"{SEATS[seat]} has no {further}{quote(reference)} in its field")
        left.remove(fitting[0])
        found.append(fitting[0])
    return tuple(found)
