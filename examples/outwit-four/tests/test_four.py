import functools
import subprocess
import sys

import pytest
from outwit_four.board import Board

import outwit
import outwit.testing
from outwit.plugins.lab import simulate


@pytest.mark.parametrize("check", outwit.testing.checks("outwit-four"), ids=str)
def test_it_conforms(check):
    check()


@pytest.mark.parametrize(
    ("moves", "winning"),
    [("121212", [1]), ("223344", [1, 5]), ("1223343447", [4]), ("7665545441", [4]), ("1122", [])],
)
def test_four_wins_in_every_direction(moves, winning):
    board = functools.reduce(Board.after, map(int, moves), Board())
    assert [column for column in board.open if board.would_win(board.turn, column)] == winning


def test_care_blocks_a_threat_and_wins_most_games():
    toolkit = outwit.Toolkit()
    careful, careless = map(toolkit.pipeline, ["four/careful", "four/careless"])
    assert careful.run(toolkit.scenario(careful)).perform() == 7
    assert simulate([careful, careless], 60).win_rate(0).ci95[0] > 0.7


def test_a_person_can_play():
    command = [sys.executable, "-m", "outwit", "play", "four/careful", "--seed", "1"]
    shown = subprocess.run(command, input="9\n" + "1\n2\n7\n" * 9, capture_output=True, text=True)
    assert "Type one of 1, 2, 3, 4, 5, 6, 7." in shown.stdout
    assert shown.stdout.endswith("You lose.\n")
