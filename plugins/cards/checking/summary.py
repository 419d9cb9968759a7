"""Every check of one card, as plain data."""

from __future__ import annotations

from typing import Any

from outwit.plugins.cards.cardfiles.english import in_english
from outwit.plugins.cards.cardfiles.pool import CardPool
from outwit.plugins.cards.checking.comparing import check_card
from outwit.plugins.cards.checking.examples import play_examples
from outwit.plugins.cards.checking.silence import silent_effects
from outwit.plugins.cards.rules.narration import describe_position


def card_report(pool: CardPool, name: str, positions: int = 40, seed: int = 0) -> dict[str, Any]:
    """Check a card as `outwit cards check` does, and return its row of that command's JSON.

    The row's `result` is "agrees", "passes" or "linted" if all is well, else "differs" or "fails".
    """
    card = pool[name]
    verdict = check_card(pool, card.name, positions, seed)
    found = verdict.difference
    faults = play_examples(pool, card) + silent_effects(pool, card.name, seed)
    passed = "agrees" if verdict.has_script else "passes" if card.examples else "linted"
    return {
        "name": card.name,
        "facts": str(card.facts),
        "english": in_english(card),
        "result": "differs" if found else "fails" if faults else passed,
        "examples": len(card.examples),
        "faults": faults,
        "positions_used_in": verdict.uses,
        "difference": found
        and {
            "position": describe_position(found.position),
            "moves": found.moves,
            "findings": found.findings,
        },
    }
