"""Checking that a move answers a question, and making random legal moves."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Sequence

from outwit import InputError, quote
from outwit.plugins.cards.rules.mana import can_pay
from outwit.plugins.cards.rules.moves import PASS, Ids, Move, Play, Question, Slot, X


class IllegalMove(InputError):
    """The rules do not allow the move. The game is unchanged."""


def check(question: Question | None, move: Move) -> None:
    """Raise `IllegalMove`, saying why, unless the move answers the question."""
    if question is None:
        raise IllegalMove("the game is over")
    try:
        fault = _fault(question, move) if isinstance(move, Move) else "it is not a Move"
    except (TypeError, ValueError):
        fault = "its fields have the wrong form"
    if fault:
        raise IllegalMove(f"illegal move: {fault}")


def is_legal(question: Question, move: Move) -> bool:
    """Whether the move answers the question."""
    return not _fault(question, move)


def _fault(question: Question, move: Move) -> str | None:
    kind, slot = question.kind, question.slot
    hash(move)
    if not all(type(number) is int for number in (move.x, *move.shares)):
        return "amounts are whole numbers"
    if kind == "priority" and move.do in ("pass", "land", "cast", "activate"):
        if (play := question.play_of(move)) is not None:
            return _play_fault(play, move)
        return None if move.do == "pass" else f"cannot {move.do} card {quote(move.card)} now"
    if move.do != kind:
        return f"the question is {kind!r}, which {quote(move.do)} does not answer"
    if kind == "block":
        return _block_fault(question, move)
    if kind == "target":
        return _slots_fault(question.targets, move.targets, move)
    if kind == "amount" and slot.options:
        return None if move.x in slot.options else f"give one of {list(slot.options)}"
    if kind == "amount":
        return None if slot.least <= move.x <= slot.most else f"give {slot.least} to {slot.most}"
    if kind == "divide":
        whole = len(move.shares) == len(slot.options) and sum(move.shares) == slot.divided
        fault = f"divide {slot.divided} damage among {len(slot.options)} blockers"
        return None if whole and min(move.shares) >= 0 else fault
    if idle := set(question.forced).difference(move.cards):
        return f"card {min(idle)} must attack"
    return _slot_fault(slot, move.cards)


def _slot_fault(slot: Slot, chosen: Ids) -> str | None:
    if invalid := [each for each in chosen if each not in slot.options]:
        return f"{quote(invalid[0])} cannot be chosen"
    if len(set(chosen)) < len(chosen):
        return "the same option is chosen twice"
    if not slot.least <= len(chosen) <= slot.most:
        span = slot.least if slot.least == slot.most else f"{slot.least} to {slot.most}"
        return f"choose {span}, not {len(chosen)}"
    return None


def _slots_fault(slots: Sequence[Slot], picks: Sequence[Ids], move: Move) -> str | None:
    if len(slots) != len(picks):
        return f"it takes {len(slots)} choices of targets or costs, not {len(picks)}"
    for slot, chosen in zip(slots, picks, strict=True):
        if fault := _slot_fault(slot, chosen):
            return fault
        total = move.x if slot.divided == X else slot.divided
        whole = len(move.shares) == len(chosen) and sum(move.shares) == total
        if slot.divided and chosen and not (whole and min(move.shares) >= 1):
            return f"divide {total} among the targets, at least 1 each"
    return None


def _play_fault(play: Play, move: Move) -> str | None:
    if not 0 <= move.x <= play.max_x:
        return f"X can be 0 to {play.max_x}"
    if move.lands:
        mana, due = dict(play.mana), play.cost.total + play.cost.x * move.x
        if _slot_fault(Slot(tuple(mana), due, due), move.lands) or not can_pay(
            play.cost, [mana[land] for land in move.lands], move.x
        ):
            return f"those lands do not pay {play.cost}"
    paid = [card for chosen in move.costs for card in chosen]
    if len(set(paid)) < len(paid):
        return "one card cannot pay two costs"
    return _slots_fault(play.targets, move.targets, move) or _slots_fault(
        play.costs, move.costs, move
    )


def _block_fault(question: Question, move: Move) -> str | None:
    able, blocks = dict(question.able), dict(move.pairs)
    if len(blocks) < len(move.pairs):
        return "a creature can block only one attacker"
    for blocker, attacker in move.pairs:
        if attacker not in able.get(blocker, ()):
            return f"card {quote(blocker)} cannot block card {quote(attacker)}"
    counts = Counter(blocks.values())
    if crowded := [each for each in question.single if counts[each] > 1]:
        return f"only one creature can block card {crowded[0]}"
    if lone := [each for each in question.menacing if counts[each] == 1]:
        return f"one creature cannot block card {lone[0]} alone"
    for lure in question.forced:
        if drawn := _drawn_to(lure, question, blocks):
            return f"card {drawn[0]} must block card {lure}"
    return None


def _drawn_to(lure: int, question: Question, blocks: dict[int, int]) -> list[int]:
    """The creatures that must join the blockers of an attacker that has to be blocked."""
    free = [b for b, its in question.able if lure in its and blocks.get(b) not in question.forced]
    is_blocked = lure in blocks.values()
    if lure in question.single:
        return [] if is_blocked else free[:1]
    return [] if lure in question.menacing and not is_blocked and len(free) < 2 else free


def _without_lone_blockers(question: Question, blocks: dict[int, int]) -> dict[int, int]:
    if not question.menacing:
        return blocks
    counts = Counter(blocks.values())
    return {b: a for b, a in blocks.items() if counts[a] > 1 or a not in question.menacing}


def lawful_blocks(question: Question, wanted: Sequence[tuple[int, int]]) -> Move:
    """The wanted blocks, corrected for attackers that must be blocked and for menace."""
    blocks = _without_lone_blockers(question, dict(wanted))
    for lure in question.forced:
        blocks |= dict.fromkeys(_drawn_to(lure, question, blocks), lure)
    return Move("block", pairs=tuple(sorted(_without_lone_blockers(question, blocks).items())))


def random_move(question: Question, rng: random.Random) -> Move:
    """A legal move, drawn one choice at a time. Every legal move is possible."""
    kind, slot = question.kind, question.slot
    if kind == "priority":
        play = rng.choice([None, *question.plays])
        return PASS if play is None else random_play(play, rng)
    if kind == "block":
        blocks: dict[int, int] = {}
        for blocker, attackers in question.able:
            room = [a for a in attackers if a not in question.single or a not in blocks.values()]
            if attacker := rng.choice([0, *room]):
                blocks[blocker] = attacker
        return lawful_blocks(question, list(blocks.items()))
    if kind == "attack":
        going = [each for each in slot.options if each in question.forced or rng.random() < 0.5]
        return Move(kind, cards=tuple(going))
    if kind == "target":
        return _with_random_targets(Move(kind), question.targets, rng)
    if kind == "amount":
        return Move(kind, x=rng.choice(slot.amounts))
    if kind == "divide":
        return Move(kind, shares=_random_shares(slot.divided, len(slot.options), 0, rng))
    return Move(kind, cards=_random_pick(slot, rng))


def random_play(play: Play, rng: random.Random) -> Move:
    """The play, with its choices made at random; or a pass, if they do not go together."""
    costs = tuple(_random_pick(slot, rng) for slot in play.costs)
    move = Move(play.do, play.card, play.ability, costs=costs, x=rng.randint(0, play.max_x))
    move = _with_random_targets(move, play.targets, rng)
    return PASS if _play_fault(play, move) else move


def _with_random_targets(move: Move, slots: Sequence[Slot], rng: random.Random) -> Move:
    for slot in slots:
        chosen = _random_pick(slot, rng)
        if slot.divided:
            total = move.x if slot.divided == X else slot.divided
            chosen = chosen[:total]
            move = move._replace(shares=_random_shares(total, len(chosen), 1, rng))
        move = move._replace(targets=(*move.targets, chosen))
    return move


def _random_pick(slot: Slot, rng: random.Random) -> Ids:
    return tuple(rng.sample(slot.options, rng.randint(slot.least, slot.most)))


def _random_shares(total: int, count: int, least: int, rng: random.Random) -> Ids:
    shares = [least] * count
    for _ in range(total - least * count if count else 0):
        shares[rng.randrange(count)] += 1
    return tuple(shares)
