import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from outwit.cli import main
from outwit.plugins.memory import Session
from outwit.plugins.setgame import Board, Deck, find_sets

COINS = """
class Coins(outwit.Domain):
    name, count = "coins", 0
    def simulate(self, pipelines, *, seed, options):
        self.count += 1
        return outwit.Outcome(0 if self.count < 5 else None, {"count": self.count})
@outwit.hookimpl
def outwit_domains(): return [Coins]
@outwit.hookimpl
def outwit_pipelines(): return {"coins/any": {"domain": "coins"}}
"""


def outwit(line, typed=None, status=0, color=False):
    result = CliRunner().invoke(
        main, line.split(), input=typed, catch_exceptions=False, color=color
    )
    assert result.exit_code == status, result.output
    return result


def test_simulate_alternates_seats_and_gives_the_textbook_intervals(install):
    install("coins", game=COINS)
    result = json.loads(outwit("simulate coins/any coins/any --games 10 --json").stdout)
    assert (result["games"], result["draws"], [each["wins"] for each in result["players"]]) == (
        10,
        6,
        [2, 2],
    )
    # Wilson's for 2 of 10; and Student's for the deals' 1.5 to 9.5: 5.5 +- 2.7764 * sqrt(2).
    assert result["players"][0]["win_rate"]["ci95"] == pytest.approx([0.0567, 0.5098], abs=1e-4)
    assert result["metrics"]["count"]["ci95"] == pytest.approx([1.5736, 9.4264], abs=1e-3)


@pytest.mark.parametrize(
    "players", ["set/hard set/hard", "memory/hard memory/normal --option pairs=5"]
)
def test_the_same_seed_gives_the_same_output(players):
    first, again, other = (
        outwit(f"simulate {players} --games 8 --seed {s}").stdout for s in (1, 1, 2)
    )
    assert first == again != other


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("simulate set/easy memory/easy", "must be of one domain"),
        ("simulate memory/easy --replay a.gif", "has no replay"),
        ("simulate cover/default --replay a.png", "must end in .gif"),
        ("simulate memory/easy --workers 2 --scheduler 127.0.0.1:1", "not both"),
        ("play cover/default", "offers no game"),
        ("simulate memory/easy --option pair=3", "did you mean 'pairs'"),
        ("simulate memory/easy --option pairs", "expected KEY=VALUE"),
        ("simulate memory/easy --option pairs=many", "expected a whole number"),
        ("play memory/easy --option columns=3 --option rows=3", "odd number"),
    ],
)
def test_bad_input(line, message):
    assert message in outwit(line, status=2).stderr


def test_a_whole_game_of_set_with_typos():
    board, letters, typed = Board(Deck(7)), "abcdefghijklmnoprstuv", ["", "ab", "aab", "xyz", "?"]
    while sets := find_sets(board.cards):
        typed.append(" ".join(letters[board.cards.index(card)].upper() for card in sets[0]))
        board.take(sets[0])
    output = outwit("play set/easy --seed 7 --option practice=true", "\n".join(typed) + "\n").stdout
    assert output.count("Type three different letters") == 3
    assert f"No set is left. You {len(typed) - 5}." in output
    assert "\x1b" not in output


def test_a_whole_game_of_memory_with_typos():
    faces = Session([None], 3, 2, seed=7)._faces
    typed = ["z9", "hello", *(f"{'abc'[x]}{y + 1}" for x, y in sorted(faces, key=faces.get))]
    output = outwit(
        "play memory/hard --seed 7 --option pairs=3", "\n".join(typed) + "\n", color=True
    ).stdout
    assert output.count("Type a card that is face down") == 2
    assert "You 3, opponent 0" in output
    assert "\x1b[" in output


def test_the_set_opponent_races_in_real_time_and_neither_game_imports_numba():
    code = (
        "import sys, outwit.cli as c; c.main(sys.argv[1:], standalone_mode=False);"
        "assert 'numba' not in sys.modules"
    )
    command = [sys.executable, "-u", "-c", code]
    with subprocess.Popen(
        [*command, "play", "set/expert"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as game:
        assert any("The opponent found a set" in line for line in game.stdout)
        game.stdin.close()
        assert game.stdout.read().endswith("Goodbye.\n")
    assert game.returncode == 0
    for arguments in (
        ["simulate", "memory/hard", "--games", "2"],
        ["run", "memory/easy"],
        ["run", "set/easy"],
    ):
        assert subprocess.run([*command, *arguments], capture_output=True).returncode == 0
