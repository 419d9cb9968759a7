"""OpenSpiel's games as `Game` classes."""

from __future__ import annotations

import copyreg
import functools
from abc import ABCMeta
from random import Random
from typing import Any, ClassVar, Self

from outwit import InputError, OutwitError, unknown
from outwit.plugins.games.game import Game

# What OpenSpiel gives as the current player when it is no seat.
_CHANCE, _TERMINAL = -1, -4


def from_open_spiel(name: str, /, **parameters: bool | int | float | str) -> type[Game]:
    """One of OpenSpiel's turn-based games, with any of its parameters. It needs `open_spiel`.

    A move is one of the game's action numbers, and a position's `state` is its `pyspiel.State`.
    A game with hidden information must be one that OpenSpiel can deal again.
    """
    return _class_of(name, tuple(sorted(parameters.items())))


class _Loaded(ABCMeta):
    """The type of the classes made here, which are pickled as the arguments that made them."""


class _Position(Game, metaclass=_Loaded):
    source: ClassVar[Any]
    arguments: ClassVar[tuple[Any, ...]]

    def __init__(self, rng: Random) -> None:
        self.state = self.source.new_initial_state()
        self._settle(rng)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.state.history() == other.state.history()

    def __str__(self) -> str:
        return str(self.state)

    def moves(self) -> list[int]:
        moves: list[int] = self.state.legal_actions()
        return moves

    def play(self, move: int, rng: Random) -> None:
        self.state.apply_action(move)
        if (seat := self.state.current_player()) >= 0:
            self.turn = seat
        else:
            self._settle(rng)

    def scores(self) -> list[float]:
        scores: list[float] = self.state.returns()
        return scores

    def copy(self) -> Self:
        return self._with(self.state.clone())

    def move_text(self, move: int) -> str:
        return " ".join(self.state.action_to_string(move).split())

    def playout(self, rng: Random, limit: int) -> list[tuple[int, Any]]:
        state, draw, played = self.state, rng.random, []
        legal_actions, apply, player = state.legal_actions, state.apply_action, state.current_player
        seat = self.turn
        for _ in range(limit):
            if seat is None:
                break
            legal = legal_actions()
            move = legal[int(draw() * len(legal))]
            played.append((seat, move))
            apply(move)
            if (seat := player()) < 0:
                self._settle(rng)
                seat = self.turn
        self.turn = seat
        return played

    def _with(self, state: Any) -> Self:
        made = object.__new__(type(self))
        made.state, made.turn = state, self.turn
        return made

    def _settle(self, rng: Random) -> None:
        """Play out any chance events, and note who is then on turn."""
        state = self.state
        while (seat := state.current_player()) == _CHANCE:
            left = rng.random()
            for outcome, probability in state.chance_outcomes():  # noqa: B007
                if (left := left - probability) < 0:
                    break
            state.apply_action(outcome)
        self.turn = None if seat == _TERMINAL else seat


class _HiddenPosition(_Position):
    def guess(self, seat: int, rng: Random) -> Self:
        return self._with(self.state.resample_from_infostate(seat, rng.random))

    def view(self, seat: int) -> str:
        has_text = self.source.get_type().provides_information_state_string
        describe = (
            self.state.information_state_string if has_text else self.state.observation_string
        )
        return str(describe(seat))

    def is_secret(self, move: int) -> bool:
        # OpenSpiel does not say which moves are public. The view shows those that are.
        return True


class _HeartsPosition(_HiddenPosition):
    """While cards are being passed, OpenSpiel's new deal keeps the true cards passed to the seat.

    That both shows them to the search and breaks the game, so the others' passes are drawn again.
    """

    # The actions up to the end of the deal, the first being the direction; and of the passing.
    _DEALT, _PASSED, _NO_PASS = 53, 65, 0

    def guess(self, seat: int, rng: Random) -> Self:
        made = super().guess(seat, rng)
        if self.state.move_number() >= self._PASSED or self.state.history()[0] == self._NO_PASS:
            return made
        state, history = self.source.new_initial_state(), made.state.history()
        for action in history[: self._DEALT]:
            state.apply_action(action)
        for action in history[self._DEALT :]:
            is_own = state.current_player() == seat
            state.apply_action(action if is_own else rng.choice(state.legal_actions()))
        return self._with(state)


@functools.cache
def _class_of(name: str, parameters: tuple[tuple[str, Any], ...]) -> type[Game]:
    try:
        import pyspiel
    except ImportError as error:
        raise OutwitError('OpenSpiel is not installed: pip install "outwit[spiel]"') from error
    if name.partition("(")[0] not in pyspiel.registered_names():
        raise InputError(unknown("OpenSpiel game", name, pyspiel.registered_names()))
    try:
        source = (
            pyspiel.load_game(name, dict(parameters)) if parameters else pyspiel.load_game(name)
        )
    except pyspiel.SpielError as error:
        raise InputError(f"{name}: {error}") from error
    kind, kinds = source.get_type(), pyspiel.GameType
    if kind.dynamics != kinds.Dynamics.SEQUENTIAL:
        raise InputError(f"{name}: its players do not take turns")
    if kind.chance_mode == kinds.ChanceMode.SAMPLED_STOCHASTIC:
        raise InputError(f"{name}: it draws its own random numbers, which a search would foresee")
    is_hidden = kind.information != kinds.Information.PERFECT_INFORMATION
    members = {
        "__doc__": f"{kind.long_name}, from OpenSpiel.",
        "name": kind.short_name,
        "seats": source.num_players(),
        "source": source,
        "arguments": (name, parameters),
    }
    base = _HeartsPosition if kind.short_name == "hearts" else _HiddenPosition
    game: Any = _Loaded(kind.short_name, (base if is_hidden else _Position,), members)
    try:
        game(Random(0)).guess(0, Random(0))
    except pyspiel.SpielError as error:
        raise InputError(f"{name}: OpenSpiel cannot deal its hidden information again") from error
    return game  # type: ignore[no-any-return]


def _reduce(game: Any) -> Any:
    return (_class_of, game.arguments) if "arguments" in vars(game) else game.__qualname__


copyreg.pickle(_Loaded, _reduce)
