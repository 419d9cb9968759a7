"""The table and the lines of play, as the inspector shows them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from outwit import PositionRows
from outwit.plugins.cards.cardfiles.english import in_english
from outwit.plugins.cards.playing.display import Display, phase_name
from outwit.plugins.cards.rules.moves import PASS, Move
from outwit.plugins.cards.rules.narration import Names, describe_move
from outwit.plugins.cards.rules.position import Position, StackItem
from outwit.plugins.cards.search.context import CardContext, Line
from outwit.plugins.cards.virtual.match import VirtualMatch


def first_move(line: Line) -> str:
    """The move that the AI makes now, if it chooses this line."""
    return next((_move_text(line, match, move) for match, _, move in line.own_steps()), "pass")


def line_text(line: Line) -> str:
    """All moves, the opponent's in brackets, and the phase of any play that the AI waits with."""
    parts: list[str] = []
    has_moved, has_passed = False, False
    phase = line.steps[0][0].phase if line.steps else None
    for match, move in line.steps:
        assert match.question is not None
        is_own = match.question.seat == line.seat
        if move != PASS:
            text = _move_text(line, match, move)
            if is_own and has_passed and match.question.kind == "priority":
                text = text if match.phase == phase else f"in the {phase_name(match.phase)}, {text}"
                phase = match.phase
            parts.append(text if is_own else f"[{text}]")
        elif is_own:
            parts += [] if has_moved else ["pass"]
            has_passed = True
        has_moved |= is_own
    return "; ".join(parts) or "pass"


def position_of(context: CardContext, lines: Sequence[Line]) -> PositionRows:
    """The phase, both sides, the blocks and the stack. A card's note says what it does."""
    view, own, now = context.view, context.seat, context.view.position
    names = _names(view.names, _in_sight(now), own, context.ids)
    display = Display(context.pool, view, names)
    involved = [_involved(line.move or PASS) for line in lines]

    def tile(card: int, suffix: str = "") -> tuple[str, str | None, list[int], str]:
        label = display.label(card)
        text, colour = (label, None) if isinstance(label, str) else label
        kind = context.pool[view.names[card]] if card in view.names else None
        effects = in_english(kind) if kind and not (kind.is_land and len(kind.groups) == 1) else []
        note = f"{view.names[card]}. {' '.join(effects)}" if effects else ""
        users = [row for row, cards in enumerate(involved) if card in cards]
        if kind and kind.is_land and any(card == each.id for each in now.sides[own].hand):
            text = kind.name  # A land is played by its name alone.
        return text + suffix, colour, users, note

    whose = "the AI's" if now.active == own else "the opponent's"
    rows: list[tuple[str, Sequence[Any]]] = [("Now", [f"{whose} {phase_name(now.phase)}"])]
    targets = {card for item in now.stack for slot in item.targets for card in slot}.union(
        *(slot for line in lines for slot in (line.move or PASS).targets)
    )
    for seat, title in ((1 - own, "Opponent"), (own, "AI (self)")):
        life, *sizes = display.totals(seat)
        users = [row for row, cards in enumerate(involved) if ~seat in cards]
        rows.append((title, [(life, None, users), *sizes]))
        for zone, counted in display.zones(seat).items():
            pieces = [] if zone == "mana" else getattr(now.sides[seat], zone)
            tiles = [tile(piece.id) for piece in pieces if piece.name]
            # Lands and the dead are only counted, unless one of them matters.
            matters = any(each.id in targets for each in pieces) or any(
                users or (note and zone == "lands") for _, _, users, note in tiles
            )
            rows.append((f"    {zone}", tiles if matters or zone in ("field", "hand") else counted))
    blocks = [f"{names[blocker]} blocks {names[attacker]}" for blocker, attacker in now.blocks]
    stack = [tile(item.card, _stack_text(item, names)) for item in reversed(now.stack)]
    return [*rows, ("Blocks", blocks), ("Stack, top first", stack)]


def _stack_text(item: StackItem, names: Names) -> str:
    origin = "cast by" if item.ability == "spell" else "an ability of"
    text = f", {origin} {names[~item.controller]}" + (f" for X={item.x}" if item.x else "")
    text += f" in mode {item.mode}" if item.mode else ""
    return text + "".join(f" at {names.listed(slot)}" for slot in item.targets)


def _involved(move: Move) -> set[int]:
    return {move.card, *move.cards}.union(*move.targets, *move.costs, *move.pairs)


def _move_text(line: Line, match: VirtualMatch, move: Move) -> str:
    assert match.question is not None
    if move.do == "land":
        return f"play {match.cards[move.card].name}"
    cards = {card: kind.name for card, kind in match.cards.items()}
    # A spell that is targeted, and a token that is made on the way, are in sight by then.
    names = _names(cards, _in_sight(match.position), line.seat, line.ids)
    text = describe_move(move, match.question, names)
    has_several = move.do == "activate" and len(match.cards[move.card].activated) > 1
    return f"{text} (ability {move.ability + 1})" if has_several else text


def _in_sight(position: Position) -> set[int]:
    return {piece.id for _, zone, piece in position.pieces() if zone != "library"}


def _names(
    cards: Mapping[int, str], in_sight: Collection[int], seat: int, ids: Mapping[int, int | str]
) -> Names:
    """Cards in sight that share a name have their ids too: the game's own, if it gave any."""
    counts = Counter(name for card, name in cards.items() if card in in_sight)
    named = {c: f"{n} #{ids.get(c, c)}" if counts[n] > 1 else n for c, n in cards.items()}
    return Names(named, ("opponent", "self") if seat else ("self", "opponent"), ids=False)
