"""The rules, which know nothing of outwit."""

from __future__ import annotations

import attrs

COLUMNS, ROWS = range(1, 8), 6


@attrs.frozen
class Board:
    """Each column's discs from the bottom up, as the seat, 0 or 1, that dropped them."""

    stacks: tuple[tuple[int, ...], ...] = ((),) * len(COLUMNS)

    @property
    def discs(self) -> int:
        return sum(map(len, self.stacks))

    @property
    def turn(self) -> int:
        return self.discs % 2

    @property
    def open(self) -> list[int]:
        return [column for column in COLUMNS if len(self.stacks[column - 1]) < ROWS]

    def at(self, column: int, row: int) -> int | None:
        stack = self.stacks[column - 1] if column in COLUMNS else ()
        return stack[row] if 0 <= row < len(stack) else None

    def after(self, column: int) -> Board:
        """The board once the seat on turn has dropped a disc."""
        stacks = list(self.stacks)
        stacks[column - 1] += (self.turn,)
        return Board(tuple(stacks))

    def would_win(self, seat: int, column: int) -> bool:
        """Whether a seat's disc in an open column would make four in a row."""
        row = len(self.stacks[column - 1])

        def run(across: int, up: int) -> int:
            steps = (n for n in (1, 2, 3) if self.at(column + n * across, row + n * up) != seat)
            return next(steps, 4) - 1

        return any(run(x, y) + run(-x, -y) >= 3 for x, y in ((1, 0), (0, 1), (1, 1), (1, -1)))
