"""The rules that a user writes, and the errors for rules that break their contract."""

from __future__ import annotations

import contextlib
import copy
import math
import numbers
import traceback
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import Any, ClassVar, Self

from outwit import ComponentError, OutwitError, quote

LONGEST_GAME = 20_000
"""The number of moves after which a game counts as one that never ends."""


class Rules(ABC):
    """The members of `Game` that a user writes, which are all that the search knows."""

    name: ClassVar[str]
    seats: ClassVar[int] = 2
    turn: int | None = 0

    def __init__(self, rng: Random) -> None:  # noqa: B027
        """Set up the start of a game. Any chance comes from `rng`, which must not be kept."""

    @abstractmethod
    def moves(self) -> Iterable[Any]:
        """The legal moves of the seat on turn: at least one, each hashable."""

    @abstractmethod
    def play(self, move: Any, rng: Random) -> None:
        """Make a legal move in place, and set `turn`. Any chance comes from `rng`."""

    @abstractmethod
    def scores(self) -> Sequence[float]:
        """A number for each seat, once the game is over. The seats with the highest win."""

    def copy(self) -> Self:
        """A position that can be played on without changing this one. By default, a deep copy."""
        return copy.deepcopy(self)

    def guess(self, seat: int, rng: Random) -> Self:
        """A copy in which all that the seat cannot see is dealt again. By default it sees all."""
        return self.copy()

    def view(self, seat: int) -> str | None:
        """What the seat sees, as lines of text.

        By default that is `str(position)` where nothing is hidden, or else a list of the
        attributes, less what `guess` deals again.
        """
        return None

    def move_text(self, move: Any) -> str:
        """A legal move as a person reads and types it. By default, `str(move)`."""
        return str(move)

    def is_secret(self, move: Any) -> bool:
        """Whether the terminal must not show this legal move to the other seats."""
        return False

    def playout(self, rng: Random, limit: int) -> list[tuple[int, Any]]:
        """Play on in place, to the end or for `limit` moves, and return each `(seat, move)`.

        By default the moves are random. Quicker or more sensible ones make a stronger search.
        """
        played: list[tuple[int, Any]] = []
        draw, moves, play = rng.random, self.moves, self.play
        for _ in range(limit):
            if (seat := self.turn) is None:
                break
            legal = moves()
            if type(legal) is not list or not legal:
                legal = checked_moves(self, legal)
            move = legal[int(draw() * len(legal))]
            played.append((seat, move))
            play(move, rng)
        return played


def hides_information(position: Rules) -> bool:
    """Whether the game has a `guess` of its own."""
    return type(position).guess is not Rules.guess


def name_of(game: type[Rules]) -> str:
    """A game's name. One that is only ever used in code need not declare any."""
    return getattr(game, "name", game.__name__.lower())


def fault(position: Rules, what: str) -> ComponentError:
    """The error for rules that break their contract."""
    return ComponentError(f"the game {name_of(type(position))!r}: {what}")


def check_turn(position: Rules) -> None:
    """Refuse a `turn` that is no seat."""
    turn = position.turn
    if not isinstance(turn, int | numbers.Integral) or not 0 <= turn < position.seats:
        raise fault(position, f"turn is {quote(turn)}, not a seat from 0 to {position.seats - 1}")


def legal_moves(position: Rules) -> list[Any]:
    """The moves of a game that is not over, each once."""
    check_turn(position)
    moves = checked_moves(position, position.moves())
    try:
        return list(dict.fromkeys(moves))
    except TypeError as error:
        raise fault(position, f"moves must be hashable, such as tuples: {error}") from None


def checked_moves(position: Rules, moves: object) -> list[Any]:
    """What `moves` returned, as a list whose order is the same in every process."""
    if not isinstance(moves, Iterable):
        raise fault(position, f"moves() returned {quote(moves)}, not a list")
    listed = sorted(moves, key=repr) if isinstance(moves, set | frozenset) else list(moves)
    if not listed:
        raise fault(
            position,
            f"seat {position.turn} is on turn with no moves; "
            "set turn to None when the game is over, or offer a move that passes",
        )
    return listed


def checked_scores(position: Rules) -> tuple[float, ...]:
    """The scores of a game that is over."""
    given = position.scores()
    with contextlib.suppress(TypeError, ValueError, LookupError):
        scores = tuple([float(given[seat]) for seat in range(len(given))])
        if len(scores) == position.seats and math.isfinite(sum(scores)):
            return scores
    raise fault(position, f"scores() returned {quote(given)}, not {position.seats} finite numbers")


def checked_copy(position: Rules, made: Any, method: str) -> Rules:
    """What `copy` or `guess` returned."""
    if made is position or not isinstance(made, Rules):
        what = "the position itself" if made is position else quote(made)
        raise fault(position, f"{method}() returned {what}, not a new position")
    return made


@contextlib.contextmanager
def blaming(game: type[Rules]) -> Iterator[None]:
    """Report an exception from a game's rules with its file and line, as commands show no trace."""
    try:
        yield
    except OutwitError:
        raise
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        raise ComponentError(
            f"the game {name_of(game)!r} raised {type(error).__name__}: {error} "
            f"(in {frame.name}, {frame.filename}:{frame.lineno})"
        ) from error
