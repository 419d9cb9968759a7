import subprocess
import sys
from pathlib import Path

import pytest
from outwit_four import Four

import outwit
import outwit.testing
from outwit.plugins.lab import simulate


def after(columns):
    position = Four(None)
    for column in columns:
        position.play(int(column), None)
    return position


@pytest.mark.parametrize("check", outwit.testing.checks("outwit-four"), ids=str)
def test_it_conforms(check):
    check()


@pytest.mark.parametrize(
    ("moves", "winning"),
    [("121212", [1]), ("223344", [1, 5]), ("1223343447", [4]), ("7665545441", [4]), ("1122", [])],
)
def test_four_wins_in_every_direction(moves, winning):
    assert [each for each in range(1, 8) if after(f"{moves}{each}").winner == 0] == winning


def test_normal_blocks_a_threat_and_beats_random():
    toolkit = outwit.Toolkit()
    normal, random = map(toolkit.pipeline, ["four/normal", "four/random"])
    threat = toolkit.scenario(normal, Path(__file__).with_name("threat.toml"))
    assert normal.run(threat).best.candidate.move == 7
    assert simulate([normal, random], 20).wins[0] >= 18


def test_a_person_can_play():
    command = [sys.executable, "-m", "outwit", "play", "four/hard", "--seed", "1"]
    shown = subprocess.run(command, input="9\n" + "1\n2\n7\n" * 9, capture_output=True, text=True)
    assert "That is not a legal move." in shown.stdout
    assert shown.stdout.endswith("You lose.\n")
