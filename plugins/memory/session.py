"""A whole game of memory."""

from __future__ import annotations

import numbers
import random
from collections.abc import Callable, Sequence

from outwit import (
    InputError,
    OutwitError,
    Pipeline,
    as_seconds,
    derive_seed,
    emit,
    quote,
    seed_or_new,
)
from outwit.plugins.memory.ai import MemoryAI

Slot = tuple[int, int]
MAX_CARDS = 10_000
# Random flips fail to find a match in this many turns per card only twice in a billion.
_IDLE_TURNS_PER_CARD = 20


class Session:
    """Players take turns to flip two cards. A match is worth a point, and another turn.

    The game is a stalemate, and the pairs left go to nobody, when every player in turn has passed
    on purpose, or after 20 turns for each card with no match.

    Args:
        players: A pipeline for each opponent and None for each person, in the order of play.
        columns, rows: The grid, which needs an even number of cards. A slot is (column, row).
        seed: For the deal and the opponents. With None, each game is different.

    Attributes:
        turn: The seat that is to flip.
        scores: By seat.
        moves: How many times two cards have been turned.
        face_down: The slots that can be flipped.
        turned_up: The card that is up, if one is, as its slot and its face.
        ais: The opponents, by seat.
        on_flip: Callbacks that take the seat, the slot and the face, a number.
        on_move: Callbacks that take the seat, the two slots, and whether they matched.
    """

    def __init__(
        self,
        players: Sequence[Pipeline | None],
        columns: int = 6,
        rows: int = 4,
        *,
        seed: int | None = 0,
    ) -> None:
        if not players:
            raise InputError("players: a game needs at least one")
        if not all(isinstance(size, numbers.Integral) and size > 0 for size in (columns, rows)):
            raise InputError(f"the grid needs columns and rows above 0, got {columns} x {rows}")
        if (count := columns * rows) % 2 or count > MAX_CARDS:
            fault = "an odd number of cards" if count % 2 else f"more than {MAX_CARDS:,} cards"
            raise InputError(f"a grid of {columns} x {rows} has {fault}")
        self.columns, self.rows = columns, rows
        self.face_down: list[Slot] = [(x, y) for y in range(rows) for x in range(columns)]
        seed = seed_or_new(seed)
        rng = random.Random(derive_seed(seed, "deal"))
        faces = sorted((card // 2 for card in range(count)), key=lambda _: rng.random())
        self._faces = dict(zip(self.face_down, faces, strict=True))
        self.turn, self.moves, self.scores = 0, 0, [0] * len(players)
        self.turned_up: dict[Slot, int] = {}
        corners = [(x, y) for x in (0, columns - 1) for y in (0, rows - 1)]
        self.ais = {
            seat: MemoryAI(
                each, seed=derive_seed(seed, seat), opponents=len(players) - 1, corners=corners
            )
            for seat, each in enumerate(players)
            if each is not None
        }
        self.on_flip: list[Callable[[int, Slot, int], object]] = []
        self.on_move: list[Callable[[int, tuple[Slot, Slot], bool], object]] = []
        self._idle_turns = self._passes = 0

    @property
    def is_stalemate(self) -> bool:
        """Whether the game has ended with pairs left."""
        stuck = self._idle_turns >= _IDLE_TURNS_PER_CARD * len(self._faces)
        return stuck or self._passes >= len(self.scores)

    @property
    def is_over(self) -> bool:
        """Whether the game has ended."""
        return not self.face_down or self.is_stalemate

    def flip(self, slot: Slot) -> int:
        """Turn up a card for the player whose turn it is, and return its face."""
        if self.is_over:
            raise OutwitError("the game is over")
        if slot not in self.face_down:
            fault = "is already up" if slot in self.turned_up else "is not on the table"
            raise InputError(f"the card at {quote(slot)} {fault}")
        seat, face = self.turn, self._faces[slot]
        self.face_down.remove(slot)
        self.turned_up[slot] = face
        for ai in self.ais.values():
            ai.cancel()
            ai.seen(slot, face)
        move = self._end_move() if len(self.turned_up) == 2 else None
        emit(self.on_flip, seat, slot, face)
        if move:
            emit(self.on_move, seat, *move)
        return face

    def update(self, dt: float) -> None:
        """Let the opponent whose turn it is think for `dt` seconds. It flips one card at most."""
        dt = as_seconds(dt, "dt")
        if (ai := self.ais.get(self.turn)) is not None and not self.is_over:
            if not ai.is_thinking:
                ai.think(self.face_down, list(self.turned_up), self.flip)
            ai.tick(dt)

    def _end_move(self) -> tuple[tuple[Slot, Slot], bool]:
        (first, one), (second, other) = self.turned_up.items()
        self.turned_up, self.moves = {}, self.moves + 1
        if one == other:
            self.scores[self.turn] += 1
            self._idle_turns = self._passes = 0
            for ai in self.ais.values():
                ai.removed(first)
                ai.removed(second)
        else:
            self.face_down = sorted([*self.face_down, first, second], key=lambda slot: slot[::-1])
            passed = self.turn in self.ais and self.ais[self.turn].has_passed
            self._idle_turns, self._passes = self._idle_turns + 1, self._passes + 1 if passed else 0
            self.turn = (self.turn + 1) % len(self.scores)
        return (first, second), one == other
