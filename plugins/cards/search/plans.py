"""A line of play as JSON and as text."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from outwit.plugins.cards.rules.mana import FIRST_MANA_ID
from outwit.plugins.cards.rules.moves import PASS, Ids, Move, Question
from outwit.plugins.cards.rules.narration import Names, describe_move
from outwit.plugins.cards.search.context import Line
from outwit.plugins.cards.virtual.match import VirtualMatch


def plan_of(line: Line) -> list[dict[str, Any]]:
    """The AI's own moves in this turn, without passes, empty attacks and empty blocks."""
    plan: list[dict[str, Any]] = []
    for match, question, move in line.own_steps():
        if match.turn != line.turn or (
            move.do in ("pass", "attack", "block") and move == Move(move.do)
        ):
            continue
        step = _step(match, question, move, line)
        last = plan[-1] if plan else {}
        if move.do == "target" and (last.get("do"), last.get("id")) == ("cast", step["id"]):
            # A player thinks of what a creature does on entering as part of casting it.
            last["targets"] += step["targets"]
        else:
            plan.append(step)
    return plan


def _step(match: VirtualMatch, question: Question, move: Move, line: Line) -> dict[str, Any]:
    def own(card: int) -> int | str:
        return line.ids.get(card, card)

    def name(card: int) -> str:
        cards = [item.card for item in match.stack if item.id == card]
        return match.cards[cards[0] if cards else card].name

    def entries(subjects: Ids, shares: Ids = ()) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = []
        for each in subjects:
            side = "self" if match.controller(each) == line.seat else "opponent"
            card = {"card": name(each), "controller": side, "id": own(each)} if each > 0 else None
            rows.append(card or {"player": side})
        for row, share in zip(rows, shares, strict=False):
            row["damage"] = share
        return rows

    step: dict[str, Any] = {"do": move.do, "phase": match.phase}
    if card := move.card or question.card:
        step |= {"card": name(card), "id": own(card)}
    if move.do in ("attack", "choose"):
        return step | {"cards": list(map(name, move.cards)), "ids": list(map(own, move.cards))}
    if move.do == "block":
        pairs = [list(map(name, pair)) for pair in move.pairs]
        return step | {"pairs": pairs, "ids": [list(map(own, pair)) for pair in move.pairs]}
    if move.do == "amount":
        return step | {"prompt": question.prompt, "amount": move.x}
    if move.do == "divide":
        return step | {"targets": entries(question.slot.options, move.shares)}
    play = question.play_of(move)
    slots = zip(play.targets if play else question.targets, move.targets, strict=True)
    step["targets"] = [
        row for slot, chosen in slots for row in entries(chosen, move.shares * bool(slot.divided))
    ]
    if play and play.do != "land":
        lands = [each for each in move.lands if each < FIRST_MANA_ID]
        step |= {"costs": entries(sum(move.costs, ())), "lands": list(map(name, lands))}
        step |= {"land_ids": list(map(own, lands))}
        step |= {"ability": move.ability} if play.do == "activate" else {}
        step |= {"mode": move.ability} if play.do == "cast" and move.ability else {}
        step |= {"x": move.x} if play.cost.x else {}
    return step


def in_own_ids(move: Move, ids: Mapping[int, int | str]) -> Move:
    """The move with a game's own ids for its cards, and without the mana that is in the pool."""

    def own(cards: Ids) -> Any:
        return tuple(ids.get(card, card) for card in cards)

    return move._replace(
        card=own((move.card,))[0],
        targets=tuple(map(own, move.targets)),
        costs=tuple(map(own, move.costs)),
        lands=own(tuple(each for each in move.lands if each < FIRST_MANA_ID)),
        cards=own(move.cards),
        pairs=tuple(map(own, move.pairs)),
    )


def describe_line(line: Line, whole: bool) -> str:
    """The AI's moves in its first turn; or all moves, the opponent's in brackets."""
    players = ("self", "opponent") if line.seat == 0 else ("opponent", "self")
    parts = []
    for match, move in line.steps:
        assert match.question is not None
        is_own = match.question.seat == line.seat
        if move != PASS and (whole or (is_own and match.turn == line.turn)):
            names = Names({card: kind.name for card, kind in match.cards.items()}, players, False)
            text = describe_move(move, match.question, names)
            parts.append(text if is_own else f"[{text}]")
    return "; ".join(parts) or "pass"
