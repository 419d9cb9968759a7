"""Four in a row: only the rules, from which outwit makes the opponents."""

import copy
from random import Random

import outwit
from outwit.plugins.games import Game

COLUMNS, ROWS = range(1, 8), 6


class Four(Game):
    """Two players drop discs into seven columns, and four in a row wins."""

    name, seats = "four", 2

    def __init__(self, rng: Random) -> None:
        self.discs: dict[tuple[int, int], int] = {}  # The seat at each column and row.
        self.heights = dict.fromkeys(COLUMNS, 0)
        self.winner: int | None = None

    def moves(self) -> list[int]:
        return [column for column, height in self.heights.items() if height < ROWS]

    def play(self, column: int, rng: Random) -> None:
        row = self.heights[column]
        self.discs[column, row] = self.turn
        self.heights[column] += 1
        if self._makes_four(column, row):
            self.winner, self.turn = self.turn, None
        elif len(self.discs) == len(COLUMNS) * ROWS:
            self.turn = None
        else:
            self.turn = 1 - self.turn

    def scores(self) -> list[int]:
        return [int(seat == self.winner) for seat in (0, 1)]

    def copy(self) -> "Four":
        """Optional, but many times quicker than the default deep copy."""
        made = copy.copy(self)
        made.discs, made.heights = self.discs.copy(), self.heights.copy()
        return made

    def __str__(self) -> str:
        marks = {0: "X", 1: "O", None: "."}
        rows = [[marks[self.discs.get((x, y))] for x in COLUMNS] for y in reversed(range(ROWS))]
        return "\n".join(" ".join(map(str, row)) for row in (*rows, COLUMNS))

    def _makes_four(self, column: int, row: int) -> bool:
        for across, up in ((1, 0), (0, 1), (1, 1), (1, -1)):
            length = 1
            for way in (1, -1):
                x, y = column + way * across, row + way * up
                while self.discs.get((x, y)) == self.turn:
                    length, x, y = length + 1, x + way * across, y + way * up
            if length >= 4:
                return True
        return False


@outwit.hookimpl
def outwit_games() -> list[type[Game]]:
    return [Four]
