"""The conformance checks of a game's rules, each made along a few random games."""

from __future__ import annotations

import contextlib
import copy
import functools
from collections.abc import Callable, Iterator
from random import Random

from outwit import ComponentError, quote
from outwit.plugins.games.equality import are_equal, attributes_of
from outwit.plugins.games.rules import (
    LONGEST_GAME,
    Rules,
    blaming,
    checked_copy,
    checked_scores,
    legal_moves,
)

_GAMES = 10
# So many positions of each game are checked, and each copy is played on for so many moves.
_POSITIONS, _MOVES_AHEAD = 60, 30


def checks_of(game: type[Rules]) -> dict[str, Callable[[], None]]:
    """The checks, by the rule that each tests."""
    checks = {
        "games end": _games_end,
        "chance comes from rng": _chance_comes_from_rng,
        "looking changes nothing": _looking_changes_nothing,
        "a copy is independent": _copy_is_independent,
    }
    if game.guess is not Rules.guess:
        checks["a guess agrees with what the seat sees"] = _guess_agrees
    return {rule: functools.partial(_run, check, game) for rule, check in checks.items()}


def _run(check: Callable[[type[Rules], int], None], game: type[Rules]) -> None:
    with blaming(game):
        for seed in range(_GAMES):
            check(game, seed)


def _positions(game: type[Rules], seed: int, limit: int = _POSITIONS) -> Iterator[Rules]:
    """One position, again after each move of a random game, which may be cut short."""
    rng = Random(seed)
    position = game(rng)
    for _ in range(limit):
        yield position
        if position.turn is None:
            return
        position.play(rng.choice(legal_moves(position)), rng)


def _games_end(game: type[Rules], seed: int) -> None:
    *_, last = _positions(game, seed, LONGEST_GAME)
    _require(last.turn is None, f"a random game has not ended after {LONGEST_GAME:,} moves")
    checked_scores(last)


def _chance_comes_from_rng(game: type[Rules], seed: int) -> None:
    for first, second in zip(_positions(game, seed), _positions(game, seed), strict=False):
        for name, value in attributes_of(first).items():
            _require(
                not isinstance(value, Random),
                f"it keeps a random generator as {name!r}, so a search would foresee its draws; "
                "use the rng that play is given",
            )
        _require_equal(first, second, "the same seed gave two different games")


def _looking_changes_nothing(game: type[Rules], seed: int) -> None:
    for position in _positions(game, seed):
        before = copy.deepcopy(position)
        if position.turn is None:
            position.scores()
        else:
            moves = legal_moves(position)
            _require(moves == legal_moves(position), "moves() gave other moves when asked again")
            _require(
                set(moves) == set(legal_moves(position.copy())),
                f"a copy's moves do not equal the original's, such as {quote(moves[0])}; "
                "use numbers, text, tuples or frozen dataclasses",
            )
        _require_equal(before, position, "moves() or scores() changed the position")


def _copy_is_independent(game: type[Rules], seed: int) -> None:
    for position in _positions(game, seed):
        before = copy.deepcopy(position)
        made = checked_copy(position, position.copy(), "copy")
        _require_equal(position, made, "a copy differs from the original")
        made.playout(Random(seed), _MOVES_AHEAD)
        _require_equal(before, position, "playing on a copy changed the original")


def _guess_agrees(game: type[Rules], seed: int) -> None:
    rng = Random(seed)
    for position in _positions(game, seed):
        if (seat := position.turn) is None:
            return
        before = copy.deepcopy(position)
        guess = checked_copy(position, position.guess(seat, rng), "guess")
        _require(guess.turn == seat, "a guess has another seat on turn")
        _require(
            set(legal_moves(guess)) == set(legal_moves(position)),
            f"a guess gives seat {seat} other moves than it has",
        )
        _require(
            guess.view(seat) == position.view(seat),
            f"seat {seat} sees\n{position.view(seat)}\nbut in a guess it sees\n{guess.view(seat)}",
        )
        guess.playout(rng, _MOVES_AHEAD)
        _require_equal(before, position, "making a guess, or playing on it, changed the original")


def _require_equal(first: Rules, second: Rules, fault: str) -> None:
    """Private attributes may be caches, so only the public ones are compared."""
    with contextlib.suppress(ValueError):  # A dataclass's `==` fails on an array in it.
        if first == second:
            return
    ours, theirs = attributes_of(first), attributes_of(second)
    for name in sorted(name for name in ours | theirs if not name.startswith("_")):
        one, other = getattr(first, name, None), getattr(second, name, None)
        _require(are_equal(one, other), f"{fault}: {name} is {quote(one)} and {quote(other)}")


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise ComponentError(fault)
