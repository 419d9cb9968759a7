"""Whole games: between pipelines, and against a person in a terminal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from random import Random
from statistics import fmean
from typing import Any

import attrs

from outwit import InputError, Outcome, Pipeline, Terminal, derive_seed, run_to_end
from outwit.plugins.games.player import Player, decision_of
from outwit.plugins.games.rules import (
    LONGEST_GAME,
    Rules,
    blaming,
    check_turn,
    checked_scores,
    fault,
    name_of,
)
from outwit.plugins.games.text import find_move, lines_for, moves_by_text
from outwit.plugins.games.tree import DRAW, WIN, result_for

_MOST_MOVES_LISTED, _LIST_WIDTH = 40, 72


class Table:
    """A game in progress, with a pipeline in each seat."""

    def __init__(self, game: type[Rules], pipelines: Sequence[Pipeline], seed: int) -> None:
        self._seed, self._rng, self._pipelines = seed, chance_for(seed), pipelines
        self.position, self.moves_made = game(self._rng), 0
        self._players = [
            Player(pipeline.settings, derive_seed(seed, "seat", seat), pipeline)
            for seat, pipeline in enumerate(pipelines)
        ]

    def turns(self) -> Iterator[int]:
        """The seat on turn, until the game is over."""
        while (seat := self.position.turn) is not None:
            if self.moves_made == LONGEST_GAME:
                raise fault(self.position, f"it has not ended after {LONGEST_GAME:,} moves")
            check_turn(self.position)
            yield seat

    def choose(self, seat: int) -> Any:
        """The move of the seat's pipeline."""
        ranking = run_to_end(self._players[seat].rank(self.position))
        pipeline = self._pipelines[seat]
        if not pipeline.margin:
            return ranking[0][0].move
        seed = derive_seed(self._seed, "move", self.moves_made)
        return decision_of(pipeline, self.position, seed, ranking).choices[0].candidate.move

    def play(self, move: Any) -> None:
        """Make a move."""
        self.position.play(move, self._rng)
        self.moves_made += 1


def chance_for(seed: int) -> Random:
    """The source of a game's deal and dice, which no player's search shares."""
    return Random(derive_seed(seed, "chance"))


def simulate(game: type[Rules], pipelines: Sequence[Pipeline], seed: int) -> Outcome:
    """One game. Fewer pipelines than seats repeat round the table, and score their seats' mean."""
    count = len(pipelines)
    if count > game.seats:
        raise InputError(f"{name_of(game)} seats {game.seats}, and there are {count} pipelines")
    with blaming(game):
        table = Table(game, [pipelines[seat % count] for seat in range(game.seats)], seed)
        for seat in table.turns():
            table.play(table.choose(seat))
        by_seat = checked_scores(table.position)
    scores = [fmean(by_seat[first::count]) for first in range(count)]
    outcome = Outcome.of_scores(scores, {"moves": table.moves_made})
    return attrs.evolve(outcome, seat_metrics=[{"score": score} for score in scores])


def play(game: type[Rules], pipeline: Pipeline, terminal: Terminal, seed: int, you: int) -> None:
    """One game, with a person in the seat `you` and the pipeline in all the others."""
    if not 0 <= you < game.seats:
        raise InputError(f"options: seat: expected 0 to {game.seats - 1}, got {you}")
    with blaming(game):
        table = Table(game, [pipeline] * game.seats, seed)
    terminal.show(f"You are seat {you} in {name_of(game)}. Type a move, or q to leave.")
    for seat in table.turns():
        if seat == you:
            move = _ask(table.position, you, terminal)
        with blaming(game):
            if seat != you:
                move = table.choose(seat)
                is_secret = table.position.is_secret(move)
                what = "moves in secret" if is_secret else f"plays {table.position.move_text(move)}"
                terminal.show((f"Seat {seat} {what}.", "cyan"))
            table.play(move)
    _show(table.position, you, terminal)
    with blaming(game):
        scores = checked_scores(table.position)
    terminal.show(_ending(scores, you))


def _show(position: Rules, seat: int, terminal: Terminal) -> None:
    with blaming(type(position)):
        lines = lines_for(position, seat)
    for line in ("", *lines):
        terminal.show(line)


def _ask(position: Rules, seat: int, terminal: Terminal) -> Any:
    _show(position, seat, terminal)
    with blaming(type(position)):
        moves = moves_by_text(position)
    # A number is a short way to type a move, unless it could be mistaken for one.
    is_numbered = not any(text[:1].isdigit() or len(text) <= 3 for text in moves)
    numbers = {str(row): move for row, move in enumerate(moves.values(), 1) if is_numbered}
    labels = [f"[{row}] {text}" if is_numbered else text for row, text in enumerate(moves, 1)]
    _list(labels[:_MOST_MOVES_LISTED], terminal)
    if len(labels) > _MOST_MOVES_LISTED:
        terminal.show(f"Type ? to list all {len(labels)}.")
    while True:
        typed = (terminal.ask("Your move: ")[0] or "").strip()
        try:
            return numbers[typed] if typed in numbers else find_move(moves, typed)
        except InputError:
            if typed in ("", "?"):
                _list(labels, terminal)
            else:
                terminal.show("That is not a legal move. Type ? to list them.")


def _list(labels: Sequence[str], terminal: Terminal) -> None:
    """Show moves in columns."""
    width = max(map(len, labels)) + 2
    across = max(_LIST_WIDTH // width, 1)
    for start in range(0, len(labels), across):
        row = "".join(label.ljust(width) for label in labels[start : start + across])
        terminal.show(f"{'' if start else 'Moves:':7}{row.rstrip()}")


def _ending(scores: tuple[float, ...], you: int) -> str:
    if len(scores) == 1:
        return f"You scored {scores[0]:g}."
    verdict = {WIN: "You win.", DRAW: "A draw."}.get(result_for(you, scores), "You lose.")
    return f"Scores by seat: {', '.join(f'{score:g}' for score in scores)}. {verdict}"
