"""What a game's pipeline works with: its settings, its context and its candidates."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import attrs
from attrs.validators import ge, gt, le, optional

from outwit import Context

DEFAULT_SIMULATIONS = 1000


@attrs.frozen(kw_only=True)
class GameSettings:
    """The `[settings]` of a game's pipeline.

    Parameters:
        simulations: The most lines of play that it tries for a move; 0 plays at random. By default
            1000, or no limit if `seconds` is set.
        seconds: The most time that it takes for a move. It is then not repeatable.
        mistakes: The share of its moves that it draws at random. It still takes a win that it has
            proved, and avoids a loss that it has proved.
        exploration: How readily it tries moves that have done badly so far.
        score_weight: How much the size of its score counts, from 0 (only winning counts) to 1
            (only the score does). Up to 0.5, any win is better than any loss.
        playout_moves: With scorers, how many random moves are played before they rate a position.
    """

    simulations: int | None = attrs.field(default=None, validator=optional(ge(0)))
    seconds: float | None = attrs.field(default=None, validator=optional(gt(0)))
    mistakes: float = attrs.field(default=0.0, validator=[ge(0), le(1)])
    exploration: float = attrs.field(default=0.3, validator=ge(0))
    score_weight: float = attrs.field(default=0.5, validator=[ge(0), le(1)])
    playout_moves: int = attrs.field(default=0, validator=ge(0))


@attrs.frozen
class RatedMove:
    """A legal move, and what the search found out about it. It is a decision's candidate.

    Attributes:
        move: The move, as the game's `moves` gave it.
        text: The move in words.
        visits: How many simulations began with it.
        value: What they were worth to the seat, from 0 to 1; None if there were none.
        proof: How the game ends after it with best play, if the search has proved that.
    """

    move: Any
    text: str
    visits: int
    value: float | None
    proof: Literal["win", "draw", "loss"] | None = None

    def __str__(self) -> str:
        if self.value is None:
            return f"{self.text} (not tried)"
        visits = "1 visit" if self.visits == 1 else f"{self.visits:,} visits"
        proof = f", a proved {self.proof}" if self.proof else ""
        return f"{self.text} ({visits}, value {self.value:.2f}{proof})"


Ranking = Sequence[tuple[RatedMove, float]]
"""Moves with their scores, the one to play first."""


@attrs.frozen(kw_only=True, eq=False, slots=False)
class GameContext(Context):
    """A position, for one seat. A provider gives moves in it, and a scorer rates positions.

    Attributes:
        position: The game, which must not be changed. Where anything is hidden, a provider or a
            scorer is given a guess.
        seat: The seat that moves are provided for, or positions are rated for.
    """

    position: Any
    seat: int = attrs.Factory(lambda self: self.position.turn, takes_self=True)

    def known_facts(self) -> Mapping[str, Any]:
        """`seat`, and `position`, whose attributes are read as in `position.round`."""
        return {**super().known_facts(), "seat": self.seat, "position": self.position}


@attrs.frozen(kw_only=True, eq=False, slots=False)
class SearchedContext(GameContext):
    """A position that a player has searched already, with the tree that it kept.

    Attributes:
        recipe: The recipe of the pipeline that the player followed.
    """

    recipe: object = attrs.field(repr=False)
    ranking: Ranking = attrs.field(repr=False)
