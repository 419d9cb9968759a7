"""The course of a virtual match: phases, priority and the stack."""

from __future__ import annotations

from collections.abc import Callable

from outwit.plugins.cards.rules.moves import Move, Question, Slot, mode_question
from outwit.plugins.cards.rules.position import HAND_SIZE, PHASES, Effect
from outwit.plugins.cards.virtual import combat, settling
from outwit.plugins.cards.virtual.casting import (
    announce_targets,
    legal_plays,
    make_play,
    new_ability_id,
    target_slots,
)
from outwit.plugins.cards.virtual.run import Run
from outwit.plugins.cards.virtual.state import State, Unanswered

_Step = Callable[[State], None]
_INDEX = {phase: index for index, phase in enumerate(PHASES)}
_NEXT = dict(zip(PHASES, PHASES[1:] + PHASES[:1], strict=True))
# Triggers can trigger each other without end. The rules make such a game a draw.
_MAX_STEPS = 2000


def apply_move(match: State, move: Move) -> None:
    """Make a legal move, and play on to the next question."""
    question, match.question = match.question, None
    assert question is not None
    if match.paused:
        before, step, answers = match.paused
        match.__dict__ = before.copy().__dict__
        _attempt(match, step, (*answers, move), before)
    elif move.do == "pass":
        match.passes, match.priority = match.passes + 1, 1 - match.priority
    elif move.do == "attack":
        combat.declare_attackers(match, move)
        _open_phase(match)
    elif move.do == "block":
        combat.declare_blockers(match, move)
        _open_phase(match)
    elif move.do == "target":
        _stack_trigger(match, move)
    elif move.do == "amount":
        _take_mode(match, move.x)
    elif play := question.play_of(move):
        make_play(match, question.seat, play, move)
        match.passes = 0
        if play.do == "activate" and match.ability(match.stack[-1]).gives_mana:
            _attempt(match, _resolve_at_once)
    advance(match, is_settled=move.do == "pass")


def advance(match: State, is_settled: bool = False) -> None:
    """Play on until there is a question, the game ends or the horizon is reached."""
    for _ in range(_MAX_STEPS):
        if match.question or match.is_over or match.has_halted:
            return
        if not match.begun:
            is_settled &= _begin_phase(match)
        elif not is_settled:
            is_settled = settling.settle(match)
            if is_settled and not match.is_over and settling.rival_legends(match):
                _attempt(match, settling.keep_one_legend)
                is_settled = False
        elif match.triggers:
            _next_trigger(match)
        elif match.passes < 2:
            _offer_priority(match)
        elif match.stack:
            _run_step(match, _resolve, may_ask=bool(match.ability(match.stack[-1]).groups))
            is_settled = False
        else:
            effects, attackers = match.effects, match.attackers
            _end_phase(match)
            is_settled = match.effects is effects and match.attackers is attackers
    match.is_over = True


def _run_step(match: State, step: _Step, may_ask: bool) -> None:
    """Run a step. Only one that may ask a question pays for the copy that a rerun needs."""
    if may_ask:
        _attempt(match, step)
    else:
        step(match)


def _attempt(
    match: State, step: _Step, answers: tuple[Move, ...] = (), before: State | None = None
) -> None:
    """Run a step that may ask questions. If one has no answer yet, keep what a rerun needs."""
    before = before or match.copy()
    match.answers = iter(answers)
    try:
        step(match)
    except Unanswered:
        match.paused = (before, step, answers)


def _offer_priority(match: State) -> None:
    where, (own, other) = match.where, (list[int](), list[int]())
    for card in match.roster.instants:
        if where[card][1] == "hand":
            (own if where[card][0] == match.priority else other).append(card)
    for card in match.roster.activated:
        if where[card][1] != "library":
            zones = (ability.occasion.zone for ability in match.cards[card].activated)
            if any(match.is_where_it_works(card, zone) for zone in zones):
                (own if where[card][0] == match.priority else other).append(card)
    if (plays := legal_plays(match, match.priority, own)) or match.always_asks:
        match.question = Question("priority", match.priority, plays=plays)
    elif other or match.priority != match.active:
        match.passes, match.priority = match.passes + 1, 1 - match.priority
    else:
        match.passes = 2


def _open_phase(match: State) -> None:
    match.begun, match.priority, match.passes = True, match.active, 0
    if match.phase == "declare_attackers" and not match.attackers:
        match.passes = 2
    elif match.roster.has_phase_triggers and not match.struck:
        match.announce(f"in_timing {match.phase}", None)


def _begin_phase(match: State) -> bool:
    """Do the phase's own action, and return True if it left nothing to settle."""
    phase = match.phase
    if phase == "untap":
        _untap(match)
        _end_phase(match)
    elif phase == "cleanup":
        _run_step(match, _clean_up, may_ask=len(match.zones[match.active]["hand"]) > HAND_SIZE)
    elif phase == "combat_damage":
        must_divide = len(match.blocks) > len({attacker for _, attacker in match.blocks})
        _run_step(match, _deal_damage, must_divide)
    elif phase == "declare_attackers":
        match.question = combat.attack_question(match)
    elif phase == "declare_blockers":
        if not (question := combat.block_question(match)):
            combat.declare_blockers(match, Move("block"))
        match.question = question
    elif phase == "draw" and match.turn > 1:
        match.draw(match.active, 1)
    elif phase == "end" and match.effects:
        settling.lose(match, [bool(match.rules_on(~seat, "lose_game")) for seat in (0, 1)])
        for card in sorted({e.subject for e in match.effects if e.kind == "sacrifice_at_end"}):
            match.move(card, "graveyard")
        _open_phase(match)
        return False
    if phase not in ("untap", "cleanup", "combat_damage") and not match.question:
        _open_phase(match)
    return phase not in ("untap", "draw", "cleanup", "combat_damage")


def _deal_damage(match: State) -> None:
    combat.deal_combat_damage(match)
    _open_phase(match)


def _untap(match: State) -> None:
    seat, zones = match.active, match.zones[match.active]
    if match.effects:
        begun = (
            effect._replace(until="turns", count=1)
            if effect.until == "next_turn" and match.controller(effect.subject) == seat
            else effect
            for effect in match.effects
        )
        match.set_effects(tuple(begun))
    if match.roster.statics:
        settling.apply_statics(match)
    own = zones["field"] + zones["lands"]
    match.sick = match.sick.difference(own)
    free = [card for card in own if card in match.tapped]
    match.tapped = match.tapped.difference(
        card for card in free if not match.traits(card).has_rule("untap_denial")
    )


def _clean_up(match: State) -> None:
    hand = tuple(sorted(match.zones[match.active]["hand"]))
    excess = len(hand) - HAND_SIZE
    if excess > 0 and not match.rules_on(~match.active, "no_hand_limit"):
        slot = Slot(hand, excess, excess)
        asked = Question("choose", match.active, slot=slot, prompt="discard", leaning=-1)
        for card in match.ask(asked).cards:
            match.move(card, "graveyard")
    match.damage = {}
    _count_down(match, "turns")
    _end_phase(match)


def _count_down(match: State, unit: str) -> None:
    if any(effect.until == unit for effect in match.effects):
        match.effects = tuple(
            effect._replace(count=effect.count - 1) if effect.until == unit else effect
            for effect in match.effects
        )
        match.set_effects(tuple(e for e in match.effects if e.until != unit or e.count))


def _end_phase(match: State) -> None:
    phase, following = match.phase, _NEXT[match.phase]
    match.begun, match.passes, match.mana = False, 0, ("", "")
    if match.struck:
        match.priority = match.active
        return  # After first strike, the same phase comes again.
    if phase == "declare_attackers" and not match.attackers:
        following = "combat_end"
    elif phase == "combat_end":
        match.attackers, match.blocks, match.blocked = (), (), ()
    if match.effects:
        again = match.rules_on(~match.active, "replay_phase") if phase == "main2" else []
        if again and again[0] in match.effects:
            match.end_effect(again[0])
            following = "combat_begin"
        for _ in range(max(_INDEX[following] - _INDEX[phase], 1)):
            _count_down(match, "phases")
    if (horizon := match.horizon) and match.active == horizon[0] and match.turn >= horizon[1]:
        match.has_halted = phase == "cleanup" or _INDEX[following] > _INDEX[horizon[2]]
    if phase == "cleanup":
        match.active = match.extra_turns[-1] if match.extra_turns else 1 - match.active
        match.turn, match.lands_played = match.turn + 1, 0
        match.extra_turns = match.extra_turns[:-1]
    match.phase, match.priority = following, match.active


def _next_trigger(match: State) -> None:
    # One whose mode has just been chosen stays first.
    match.triggers = tuple(
        sorted(match.triggers, key=lambda t: (not t.mode, t.controller != match.active, t))
    )
    item = match.triggers[0]
    run, ability = Run(match, item), match.ability(item)
    if ability.modes:
        modes = [n for n, each in ability.by_mode.items() if target_slots(run, each) is not None]
        if len(modes) > 1:
            match.question = mode_question(item.controller, item.card, modes)
        else:
            _take_mode(match, max(modes, default=1))
        return
    slots = target_slots(run, ability)
    if slots is None:
        match.triggers = match.triggers[1:]
    elif slots:
        match.question = Question("target", item.controller, item.card, targets=slots)
    else:
        _stack_trigger(match, Move("target"))


def _take_mode(match: State, mode: int) -> None:
    match.triggers = (match.triggers[0]._replace(mode=mode), *match.triggers[1:])


def _stack_trigger(match: State, move: Move) -> None:
    item, match.triggers = match.triggers[0], match.triggers[1:]
    name = new_ability_id(match)
    match.stack += (item._replace(id=name, targets=move.targets, shares=move.shares),)
    announce_targets(match, match.stack[-1])
    match.passes = 0


def _resolve_at_once(match: State) -> None:
    """Resolve a mana ability. Its controller keeps priority."""
    seat = match.priority
    _resolve(match)
    match.priority = seat


def _resolve(match: State) -> None:
    item, match.stack = match.stack[-1], match.stack[:-1]
    card, seat, match.priority = match.cards[item.card], item.controller, match.active
    ability = match.ability(item)
    took_effect = not ability.groups or Run(match, item).resolve(ability)
    if bias := ability.occasion.bias:
        match.bias = (match.bias[0] + bias * (seat == 0), match.bias[1] + bias * (seat == 1))
    if item.ability == "spell" and match.where[item.card][1] == "stack":
        stays = took_effect and card.facts.is_permanent
        match.move(item.card, "field" if stays else "graveyard")
        if item.x and stays:
            its = (t._replace(x=item.x) if t.card == item.card else t for t in match.triggers)
            match.triggers = tuple(its)
        timed = [a for a in card.triggers.values() if a.occasion.durations and not a.occasion.zone]
        if took_effect and timed and not card.facts.is_permanent:
            until, count = timed[0].occasion.durations[0]
            span = (until, count) if until in ("turns", "phases", "gone") else ("turns", 1)
            match.set_effects((*match.effects, Effect("triggers", ~seat, item.card, *span)))
    match.passes = 0
