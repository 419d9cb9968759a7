"""The board, and what the opponent did on it, as the inspector shows them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from outwit import Decision, PositionRows, Summary
from outwit.plugins.setgame.actions import Gesture
from outwit.plugins.setgame.cards import Card
from outwit.plugins.setgame.context import FoundSet, SetContext
from outwit.plugins.setgame.playing import drawn


def position_of(context: SetContext, candidates: Sequence[FoundSet]) -> PositionRows:
    """The board, in rows of three."""
    pieces = [
        (*_tile(card), [row for row, found in enumerate(candidates) if place in found.rows])
        for place, card in enumerate(context.cards)
    ]
    return [("" if at else "Board", pieces[at : at + 3]) for at in range(0, len(pieces), 3)]


def summary_of(decision: Decision) -> Summary | None:
    """Whether it claimed, missed or made a false start, and the tier's rate for that."""
    gesture = decision.perform() if decision.action else None
    if decision.best is None or not isinstance(gesture, Gesture):
        return None
    context: SetContext = decision.context
    found = decision.best.candidate.cards
    the_set, tier = ", ".join(map(str, found)), context.settings.tier(context.difficulty)
    misses, false_starts = (f"{100 * each:g}%" for each in (tier.miss_rate, tier.false_start_rate))
    reason = f"At the tier {context.difficulty or context.settings.difficulty}, "
    if gesture.kind == "false_start":
        return Summary(
            f"It made a false start: it reached for {gesture}, and drew back.",
            f"{reason}{false_starts} of scans end so (falseStartRate). The card is a random one, "
            "and the selected set is the one that it would have claimed.",
            {_tile(card)[0]: "reached for" for card in gesture.cards},
        )
    reason += f"{false_starts} of scans are false starts (falseStartRate), and {misses} of the "
    reason += "rest are misses (missRate)."
    if gesture.kind == "claim":
        marks = {_tile(card)[0]: "claimed" for card in gesture.cards}
        return Summary(f"It claimed the set {gesture}.", f"{reason} This one was neither.", marks)
    marks = {_tile(card)[0]: "missed" for card in found}
    marks |= {_tile(c)[0]: "claimed" if c in found else "wrong card" for c in gesture.cards}
    headline = (
        f"It wrongly claimed {gesture}." if gesture.cards else f"It missed the set {the_set}."
    )
    return Summary(headline, f"{reason} This one was a miss.", marks)


def _tile(card: Any) -> tuple[str, str | None]:
    if not isinstance(card, Card):
        return str(card), None
    text, colour = drawn(card, padded=True)
    return text, colour
