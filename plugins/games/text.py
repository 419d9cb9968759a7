"""Positions and moves as text: what a seat may be shown, and what a person typed."""

from __future__ import annotations

import re
from collections.abc import Mapping
from random import Random
from typing import Any

import numpy as np

from outwit import InputError, unknown
from outwit.plugins.games.equality import are_equal, attributes_of
from outwit.plugins.games.rules import Rules, hides_information, legal_moves

# Whatever stays the same in so many guesses is taken to be in the seat's sight.
_GUESSES = 40


def lines_for(position: Rules, seat: int) -> list[str]:
    """What a seat sees of the position."""
    if (view := position.view(seat)) is not None:
        return view.splitlines()
    is_hidden = hides_information(position)
    if not is_hidden and type(position).__str__ is not object.__str__:
        return str(position).splitlines()
    rng = Random(0)
    guesses = [attributes_of(position.guess(seat, rng)) for _ in range(_GUESSES * is_hidden)]
    return [
        f"{name}: {_masked(value, [guess.get(name) for guess in guesses])}"
        for name, value in attributes_of(position).items()
        if name != "turn" and not name.startswith("_")
    ]


def _masked(value: Any, guesses: list[Any]) -> str:
    """A value as text, with "?" for each part that differs in any guess."""
    if isinstance(value, np.ndarray):
        value, guesses = value.tolist(), [np.asarray(guess).tolist() for guess in guesses]
    if all(are_equal(value, guess) for guess in guesses):
        return str(value)
    if any(type(guess) is not type(value) for guess in guesses):
        return "?"
    if isinstance(value, list | tuple) and all(len(guess) == len(value) for guess in guesses):
        parts = [_masked(each, [g[row] for g in guesses]) for row, each in enumerate(value)]
        return f"[{', '.join(parts)}]"
    if isinstance(value, Mapping) and all(guess.keys() == value.keys() for guess in guesses):
        parts = [f"{k}: {_masked(each, [g[k] for g in guesses])}" for k, each in value.items()]
        return f"{{{', '.join(parts)}}}"
    return "?"


def moves_by_text(position: Rules) -> dict[str, Any]:
    """The legal moves. If several have the same text, the later ones are numbered."""
    found: dict[str, Any] = {}
    for move in legal_moves(position):
        text = label = position.move_text(move)
        number = 1
        while label in found:
            label = f"{text} #{(number := number + 1)}"
        found[label] = move
    return found


def find_move(moves: Mapping[str, Any], typed: str) -> Any:
    """The move with this text. Case, brackets, commas and quotes matter only if they must."""
    if typed.strip() in moves:
        return moves[typed.strip()]
    matches = [move for text, move in moves.items() if _words(text) == _words(typed)]
    if len(matches) != 1:
        raise InputError(unknown("move", typed, moves))
    return matches[0]


def _words(text: str) -> list[str]:
    return re.findall(r"""[^\s,()\[\]'"]+""", text.casefold())
