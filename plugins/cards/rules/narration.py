"""Moves, questions and positions in words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping

from outwit.plugins.cards.rules.moves import Move, Question, Slot
from outwit.plugins.cards.rules.position import FIRST_ABILITY_ID, ZONES, Position

_GOALS = dict.fromkeys(("field", "lands"), "onto the battlefield") | {"top": "on top"}
_GOALS |= {"hand": "into the hand", "graveyard": "into the graveyard", "exile": "into exile"}


class Names:
    """What to call each id. Where two cards have one name, each has its id too."""

    def __init__(
        self, cards: Mapping[int, str], players: tuple[str, str], ids: bool = True
    ) -> None:
        counts = Counter(cards.values())
        self._names = {c: f"{n} #{c}" if ids and counts[n] > 1 else n for c, n in cards.items()}
        self._names |= {~seat: name for seat, name in enumerate(players)}

    @classmethod
    def of(cls, position: Position) -> Names:
        """Names for a position in which seat 0 is "self"."""
        cards = {piece.id: piece.name for _, _, piece in position.pieces() if piece.name}
        return cls(cards, ("self", "opponent"))

    def __getitem__(self, subject: int) -> str:
        return self._names.get(subject, "an ability" if subject >= FIRST_ABILITY_ID else "a card")

    def listed(self, subjects: Iterable[int]) -> str:
        """The names with commas between them, or "nothing"."""
        return ", ".join(self[each] for each in subjects) or "nothing"


def describe_move(move: Move, question: Question, names: Names) -> str:
    """A move in a few words."""
    if move.do == "attack":
        return f"attack with {names.listed(move.cards)}" if move.cards else "no attack"
    if move.do == "block":
        blocks = [f"{names[attacker]} with {names[blocker]}" for blocker, attacker in move.pairs]
        return f"block {', '.join(blocks)}" if blocks else "no block"
    if move.do == "choose":
        return f"{question.prompt or 'choose'}: {names.listed(move.cards)}"
    if move.do == "amount":
        answer = ("no", "yes")[move.x] if question.slot.most == 1 else move.x
        return f"{names[question.card]}: {question.prompt or 'how many'}? {answer}"
    if move.do == "divide":
        shares = zip(move.shares, question.slot.options, strict=True)
        dealt = ", ".join(f"{share} to {names[blocker]}" for share, blocker in shares if share)
        return f"{names[question.card]} deals {dealt}"
    if move.do == "pass":
        return "pass"
    verb = {"land": "play", "target": "aim"}.get(move.do, move.do)
    text = f"{verb} {names[move.card or question.card]}"
    text += f" in mode {move.ability}" if move.do == "cast" and move.ability else ""
    text += f" for X={move.x}" if move.x else ""
    text += "".join(f" giving up {names.listed(paid)}" for paid in move.costs)
    text += "".join(f" at {names.listed(slot)}" for slot in move.targets)
    return text + (f" ({'+'.join(map(str, move.shares))})" if move.shares else "")


def describe_search(wanted: str, goal: str) -> str:
    """The prompt of a search for a kind of card, which goes to a zone or to the library's "top"."""
    place = f", to put {_GOALS[goal]}" if goal in _GOALS else ""
    return f"search the library for any {wanted}{place}"


def question_facts(question: Question | None, names: Names) -> dict[str, object]:
    """All that a question offers, as named facts."""

    def slots(*given: Slot) -> str:
        return "; ".join(
            f"{slot.least} to {slot.most} of {names.listed(slot.options)}"
            + f" sharing {slot.divided}" * bool(slot.divided)
            for slot in given
        )

    if question is None:
        return {}
    facts: dict[str, object] = {"the next question": f"{question.kind} to {names[~question.seat]}"}
    for play in question.plays:
        key = f"can {play.do} {names[play.card]}" + (f" ({play.ability})" if play.ability else "")
        price = f"for {play.cost} of {len(play.mana)} mana"
        choices = slots(*play.targets, *play.costs)
        facts[key] = f"{price} with {choices}" if choices else price
    facts |= {f"{names[b]} can block": names.listed(attackers) for b, attackers in question.able}
    return facts | {
        "the choice": slots(question.slot, *question.targets) + " in order" * question.ordered,
        "it is for": names[question.card],
        "forced": names.listed(question.forced),
        "blocked by one at most": names.listed(question.single),
        "blocked by two at least": names.listed(question.menacing),
    }


def describe_position(position: Position) -> list[str]:
    """A position that has seat 0 as "self", a line for each player."""
    names = Names.of(position)
    lines = [f"{names[~position.active]} is active, in {position.phase}"]
    for seat, side in enumerate(position.sides):
        zones = [
            f"{zone}: " + ", ".join(names[p.id] + " (tapped)" * p.tapped for p in pieces)
            for zone in ZONES
            if (pieces := getattr(side, zone))
        ]
        lines.append("; ".join([f"{names[~seat]}: {side.life} life", *zones]))
    return lines
