"""Playing the examples in a card's file: a position, some moves, and what must follow."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Literal

import attrs

from outwit import InputError, at_key, convert, quote, unknown
from outwit.plugins.cards.cardfiles.card import Card
from outwit.plugins.cards.cardfiles.pool import CardPool
from outwit.plugins.cards.checking.outcomes import Outcome, differences
from outwit.plugins.cards.rules.facts import BASIC_LANDS
from outwit.plugins.cards.rules.legality import IllegalMove, lawful_blocks
from outwit.plugins.cards.rules.moves import PASS, Ids, Move, Question, Slot, X
from outwit.plugins.cards.rules.position import PHASES, phase_named
from outwit.plugins.cards.scenario import CardScenario, Setup
from outwit.plugins.cards.scenario.tables import SEATS, Reference
from outwit.plugins.cards.virtual.match import VirtualMatch
from outwit.plugins.cards.virtual.settling import watch_effects

_LANDS = [{"name": name, "count": 3} for name in BASIC_LANDS]
_MAX_PASSES = 200
_VERBS = ("play", "activate", "attack", "block", "choose", "amount", "until")


@attrs.frozen(kw_only=True)
class _Step:
    """One move. With `at` alone it aims a trigger, and with `shares` alone it divides damage."""

    play: Reference | None = None
    activate: Reference | None = None
    ability: int = 0
    mode: int = 0
    at: tuple[Reference, ...] | Reference = ()
    x: int = 0
    shares: tuple[int, ...] = ()
    paying: tuple[Reference, ...] | Reference = ()
    respond: bool = False
    attack: tuple[Reference, ...] | Reference | None = None
    block: tuple[tuple[Reference, Reference], ...] | None = None
    choose: tuple[Reference, ...] | Reference | None = None
    amount: int | bool | None = None
    until: str | None = None
    whose: Literal["self", "opponent"] | None = None
    illegal: bool = False

    @property
    def verb(self) -> str:
        verbs = [verb for verb in _VERBS if getattr(self, verb) is not None]
        if len(verbs) > 1 or not (verbs or self.at != () or self.shares):
            raise InputError(f"a move has one of the keys {', '.join(_VERBS)}, or only 'at'")
        return verbs[0] if verbs else "target" if self.at != () else "divide"


def _listed(given: Sequence[Reference] | Reference | None) -> Sequence[Reference]:
    return [given] if isinstance(given, int | str) else given or ()


def play_examples(pool: CardPool, card: Card, seen: dict[str, set[str]] | None = None) -> list[str]:
    """What goes wrong in each of the card's examples. One that cannot be read raises."""
    faults = []
    for index, table in enumerate(card.examples):
        with at_key(f"card {quote(card.name)}: examples", index):
            faults += [
                f"examples[{index}]: {each}" for each in _play(pool, card, table, seen or {})
            ]
    return faults


def _play(
    pool: CardPool, card: Card, example: Mapping[str, Any], seen: dict[str, set[str]]
) -> Iterator[str]:
    table = dict(example)
    with at_key("moves"):
        steps: tuple[_Step, ...] = convert(table.pop("moves", ()), tuple[_Step, ...])
    with at_key("then"):
        outcome: Outcome = convert(table.pop("then", {}), Outcome)
    if outcome == Outcome() and not any(step.illegal for step in steps):
        raise InputError("it expects nothing: add 'then', or a move with illegal = true")
    game = _Game(pool, _setup(pool, card, table), seen)
    for number, step in enumerate(steps):
        with at_key("moves", number):
            verb = step.verb
            try:
                game.take(step, verb)
            except IllegalMove as error:
                if not step.illegal:
                    yield f"moves[{number}]: {game.with_names(str(error))}"
                    return
            else:
                if step.illegal:
                    yield f"moves[{number}]: it should be illegal, and is allowed"
                    return
    try:
        game.finish(to_the_end_of_combat=not (steps and steps[-1].until))
    except IllegalMove as error:
        yield f"after the moves, {error}"
        return
    with at_key("then"):
        yield from differences(outcome, game.match)


def _setup(pool: CardPool, card: Card, table: dict[str, Any]) -> Setup:
    """The position. Each side has lands enough, and the card is in our hand, unless it says."""
    for seat in SEATS:
        with at_key(seat):
            table[seat] = {"lands": _LANDS} | convert(table.get(seat, {}), dict[str, Any])
    scenario: CardScenario = convert(table, CardScenario)
    setup = Setup(scenario, pool)
    if any(piece.name == card.name for _, _, piece in setup.position.pieces()):
        return setup
    hand = () if isinstance(scenario.own.hand, int) else scenario.own.hand
    own = attrs.evolve(scenario.own, hand=(card.name, *hand))
    return Setup(attrs.evolve(scenario, own=own), pool)


class _Game:
    """A match that takes an example's moves, and passes for both players in between."""

    def __init__(self, pool: CardPool, setup: Setup, seen: dict[str, set[str]]) -> None:
        self.match = VirtualMatch(pool, setup.position, always_asks=True)
        self._references = setup.references
        watch_effects(self.match, seen)

    def with_names(self, text: str) -> str:
        for card, kind in sorted(self.match.cards.items(), reverse=True):
            text = text.replace(f"card {card}", kind.name)
        return text

    def take(self, step: _Step, verb: str) -> None:
        """Make the move, or raise `IllegalMove`."""
        if verb == "until":
            self._go_to(phase_named(step.until or ""), step.whose)
        elif verb in ("play", "activate"):
            self._play(step)
        else:
            self.match.answer(self._answer(step, self._wait_for(verb)))

    def finish(self, to_the_end_of_combat: bool) -> None:
        match = self.match
        self._pass_until(
            lambda: self._is_quiet() and not (to_the_end_of_combat and match.attackers)
        )

    def _is_quiet(self) -> bool:
        question = self.match.question
        return not self.match.stack and question is not None and question.kind == "priority"

    def _pass_until(self, has_arrived: Callable[[], object]) -> None:
        match = self.match
        for _ in range(_MAX_PASSES):
            if not (question := match.question) or has_arrived():
                return
            if question.kind == "attack":
                match.answer(Move("attack", cards=question.forced))
            elif question.kind in ("priority", "block"):
                match.answer(PASS if question.kind == "priority" else lawful_blocks(question, ()))
            else:
                asker = match.cards[question.card].name if question.card else "the game"
                key = {"target": "at", "divide": "shares"}.get(question.kind, question.kind)
                about = f" ({question.prompt})" if question.prompt else ""
                raise IllegalMove(f"{asker} asks something{about}: add a move with {key!r}")
        raise IllegalMove("that time never comes")

    def _go_to(self, phase: str, whose: str | None) -> None:
        match = self.match
        start = (match.turn, match.phase)
        self._pass_until(
            lambda: (
                match.phase == phase
                and (match.turn, phase) != start
                and whose in (None, SEATS[match.active])
            )
        )

    def _wait_for(self, kind: str) -> Question:
        """Pass until a question of this kind, but not beyond the time for it."""
        match, turn = self.match, self.match.turn
        last = {"attack": "declare_attackers", "block": "declare_blockers"}.get(kind)

        def is_too_late() -> bool:
            if last:
                return match.turn > turn or match.phase_number > PHASES.index(last)
            return self._is_quiet() and not match.attackers

        self._pass_until(lambda: (match.question and match.question.kind == kind) or is_too_late())
        if not match.question or match.question.kind != kind:
            raise IllegalMove(f"no one can {kind}" if last else f"nothing asks for this {kind}")
        return match.question

    def _play(self, step: _Step) -> None:
        match, reference = self.match, step.activate if step.play is None else step.play
        if not step.respond:
            self._pass_until(self._is_quiet)
        held = [c for c, (_, zone) in sorted(match.where.items()) if zone != "library"]
        held = [c for c in held if step.play is None or match.where[c][1] == "hand"]
        cards = [card for card in held if self._references.fits(match, reference or 0, card)]
        if not cards:
            self._check_is_known(reference or 0)
        elif match.question and match.question.seat not in map(match.controller, cards):
            match.answer(PASS)
        for play in match.question.plays if match.question else ():
            is_meant = (play.do == "activate") == (step.play is None)
            if is_meant and play.card in cards and play.ability == (step.mode or step.ability):
                costs = self._filled(play.costs, _listed(step.paying))
                move = Move(play.do, play.card, play.ability, costs=costs, x=step.x)
                return match.answer(self._aimed(move, play.targets, step))
        if step.play and not step.mode and any(match.cards[card].spell.modes for card in cards):
            raise InputError(f"{quote(reference)} has modes: add one, such as mode = 1")
        raise IllegalMove(
            f"{quote(reference)} cannot be {'played' if step.play else 'activated'} now"
        )

    def _answer(self, step: _Step, question: Question) -> Move:
        kind, match = question.kind, self.match
        if kind == "target":
            return self._aimed(Move(kind), question.targets, step)
        if kind == "block":
            blockers = self._picked([b for b, _ in question.able], [b for b, _ in step.block or ()])
            attackers = [self._picked(match.attackers, [a])[0] for _, a in step.block or ()]
            return Move(kind, pairs=tuple(zip(blockers, attackers, strict=True)))
        cards = self._picked(question.slot.options, _listed(step.attack or step.choose))
        return Move(kind, cards=cards, x=int(step.amount or 0), shares=step.shares)

    def _aimed(self, move: Move, slots: Sequence[Slot], step: _Step) -> Move:
        total = next((move.x if s.divided == X else s.divided for s in slots if s.divided), 0)
        shares = step.shares or (total,) * bool(total)
        return move._replace(targets=self._filled(slots, _listed(step.at)), shares=shares)

    def _filled(self, slots: Sequence[Slot], named: Sequence[Reference]) -> tuple[Ids, ...]:
        """The subjects for each slot. Each takes as many as it can, and the last takes the rest."""
        if named and not slots:
            raise IllegalMove(f"it takes no such choice as {quote(named[0])}")
        picks = []
        for row, slot in enumerate(slots, start=1):
            count = len(named) if row == len(slots) else slot.most
            picks.append(self._picked(slot.options, named[:count]))
            named = named[count:]
        return tuple(picks)

    def _picked(self, options: Sequence[int], named: Sequence[Reference]) -> Ids:
        picked: list[int] = []
        for reference in named:
            left = [each for each in options if each not in picked]
            try:
                picked.append(self._references.find(self.match, reference, left, "on offer"))
            except InputError as error:
                self._check_is_known(reference)
                raise IllegalMove(str(error)) from None
        return tuple(picked)

    def _check_is_known(self, reference: Reference) -> None:
        """Refuse a misspelt name, which would make any move illegal."""
        match, plain = self.match, str(reference).partition(" #")[0]
        subjects = [*match.cards, ~0, ~1]
        if not any(
            self._references.fits(match, r, s) for r in (reference, plain) for s in subjects
        ):
            names = sorted({kind.name for kind in match.cards.values()})
            raise InputError(unknown("card of the example", reference, [*names, *SEATS]))
