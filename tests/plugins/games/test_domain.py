import copy
import pickle
import random

import numpy as np
import pytest

import outwit
import outwit.testing
from outwit.plugins.games import GameAI, from_open_spiel
from outwit.plugins.lab import simulate
from tests.boardgames import HighCard, Nim, Noughts


class Games:
    def __init__(self, *games):
        self.games = games

    @outwit.hookimpl
    def outwit_games(self):
        return self.games


def toolkit_of(*games):
    return outwit.Toolkit([Games(*games)], builtins=[])


def transcript(game, *typed, seat=0):
    class Terminal:
        def show(self, *spans):
            lines.append("".join(each if isinstance(each, str) else each[0] for each in spans))

        def ask(self, prompt, timeout=None):
            return next(answers), 0.0

    lines, answers, name = [], iter(typed), game.__name__.lower()
    pipeline = toolkit_of(game).pipeline(f"{name}/hard")
    pipeline.domain.play(
        pipeline, Terminal(), seed=1, options=pipeline.domain.options_type(seat=seat)
    )
    return lines


def failures(game):
    found = {}
    for check in outwit.testing.checks("games", toolkit=toolkit_of(game)):
        try:
            if ": " in str(check):
                check()
        except AssertionError as error:
            found[str(check).partition(": ")[2]] = str(error)
    return found


def test_a_game_brings_a_domain_and_presets_that_conform():
    checks = outwit.testing.checks("games", toolkit=toolkit_of(Nim))
    levels = {f"pipeline nim/{level}" for level in ("random", "easy", "normal", "hard")}
    assert {"domain nim", *levels} <= set(map(str, checks))
    for check in checks:
        check()
    assert failures(HighCard) == failures(Noughts) == {}


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (Nim(None), "not a subclass of Game"),
        (Nim.__base__, "Game lacks moves, play, scores"),
        (type("Odd", (Nim,), {"name": "a/b"}), "Odd.name is 'a/b', not one word"),
        (type("Odd", (Nim,), {"seats": 0}), "Odd.seats is 0"),
    ],
)
def test_a_plugin_with_a_bad_game_fails_by_name(game, message):
    assert message in toolkit_of(game).plugins[-1].error


def wrong_guess(self, seat, rng):
    made = HighCard.guess(self, seat, rng)
    made.hands[seat], made.rest = made.rest[: len(made.hands[seat])], made.hands[seat]
    return made


def keeps_rng(self, rng):
    HighCard.__init__(self, rng)
    self.dice = rng


@pytest.mark.parametrize(
    ("members", "rule", "message"),
    [
        ({"copy": lambda self: copy.copy(self)}, "a copy is independent", "changed the original"),
        ({"guess": wrong_guess}, "a guess agrees with what the seat sees", "other moves"),
        ({"view": lambda s, _: str(s.rest)}, "a guess agrees with what the seat sees", "it sees"),
        ({"play": lambda self, move, rng: None}, "games end", "has not ended"),
        ({"scores": lambda self: 1}, "games end", "not 2 finite numbers"),
        ({"moves": lambda self: [[1]]}, "games end", "must be hashable"),
        ({"moves": lambda self: [1 / 0]}, "games end", "ZeroDivisionError"),
        ({"scores": lambda self: self.rest.pop()}, "looking changes nothing", "rest is"),
        ({"__init__": keeps_rng}, "chance comes from rng", "keeps a random generator as 'dice'"),
        (
            {"__init__": lambda self, rng: HighCard.__init__(self, random)},
            "chance comes from rng",
            "two different games",
        ),
    ],
)
def test_broken_rules_fail_the_check_that_names_them(members, rule, message):
    pipeline = toolkit_of(type("Broken", (HighCard,), members)).pipeline("broken/easy")
    with pytest.raises(outwit.ComponentError, match=message):
        pipeline.domain.checks()[rule]()


def test_a_scenario_is_the_moves_so_far():
    toolkit = toolkit_of(Nim)
    hard = toolkit.pipeline("nim/hard")
    best = hard.run(toolkit.scenario(hard, {"moves": [1, "2"]})).best
    shown = hard.domain.to_json(best)
    assert (shown["move"], shown["value"], shown["proof"]) == ("3", 1, "win")
    for moves, message in (([1, 7], r"moves\[1\]: unknown move '7'"), ([3, 3, 3, 1], "end the")):
        with pytest.raises(outwit.InputError, match=message):
            toolkit.scenario(hard, {"moves": moves})


def test_simulation_repeats_in_a_worker_and_skill_wins():
    players = [toolkit_of(Nim).pipeline(f"nim/{level}") for level in ("hard", "random")]
    results = simulate(players, 10)
    assert results.wins[0] >= 9
    assert simulate(pickle.loads(pickle.dumps(players)), 10).wins == results.wins


def test_the_page_has_the_visits_and_values_of_the_search_that_was_made(tmp_path):
    decision = GameAI(seconds=0.01).decide(Noughts(None))
    decision.report(tmp_path / "move.html")
    page = (tmp_path / "move.html").read_text("utf-8")
    assert len(decision.choices) == 9
    assert all(str(each.candidate) in page for each in decision.choices)
    assert "seconds = 0.01" in page
    best = decision.best.candidate
    assert f"{best.move} ({best.visits:,} visit" in page


def test_a_person_plays_from_any_seat_and_is_told_of_an_illegal_move():
    lines = transcript(Nim, "4", " (3) ", "1", seat=1)
    assert lines[1:6] == ["Seat 0 plays 2.", "", "stones: 8", "last: 0", "Moves: 1  2  3"]
    assert lines[6] == "That is not a legal move. Type ? to list them."
    assert lines[-1] == "Scores by seat: 1, 0. You lose."


def test_the_terminal_shows_nothing_that_is_hidden():
    class Secret(HighCard):
        def __init__(self, rng):
            super().__init__(rng)
            self.hands, self.rest = [[1, 2], [77, 88]], [55, 66]

        def __str__(self):
            return str(self.hands)

        def is_secret(self, move):
            return True

    lines = transcript(Secret, "1", "2")
    assert lines[2:4] == ["hands: [[1, 2], [?, ?]]", "rest: [?, ?]"]
    assert "Seat 1 moves in secret." in lines


def test_an_array_is_shown_as_far_as_the_seat_sees_it():
    class Dice(Nim):
        name = "dice"

        def __init__(self, rng):
            super().__init__(rng, 1)
            self.dice = np.array([[1, 2], [3, 4]])

        def guess(self, seat, rng):
            made = self.copy()
            made.dice[1 - seat] = rng.choices(range(1, 7), k=2)
            return made

    assert "dice: [[1, 2], [?, ?]]" in transcript(Dice, "1")


class TestOpenSpiel:
    @pytest.fixture(autouse=True)
    def _installed(self):
        pytest.importorskip("pyspiel", reason="open_spiel is not installed")

    @pytest.mark.parametrize("name", ["tic_tac_toe", "pig(winscore=10)", "leduc_poker", "hearts"])
    def test_its_games_keep_the_rules_and_pickle(self, name):
        game = from_open_spiel(name)
        assert failures(game) == {}
        assert pickle.loads(pickle.dumps(game)) is game

    def test_chance_has_the_games_own_odds(self):
        game, rng = from_open_spiel("kuhn_poker"), random.Random(0)
        cards = [game(rng).state.history()[0] for _ in range(900)]
        assert [cards.count(card) for card in range(3)] == pytest.approx([300] * 3, abs=45)

    @pytest.mark.parametrize(
        ("name", "moves"), [("hearts", 20), ("oh_hell", 5), ("leduc_poker", 2)]
    )
    def test_another_deal_that_looks_the_same_gives_the_same_search(self, name, moves):
        for seed in range(moves):
            position = from_open_spiel(name)(rng := random.Random(seed))
            position.playout(rng, seed)
            other = position.guess(position.turn, rng)
            first, second = (GameAI(simulations=20).decide(each) for each in (position, other))
            assert first.choices == second.choices

    @pytest.mark.parametrize(
        ("name", "parameters", "message"),
        [
            ("heart", {}, "did you mean 'hearts'"),
            ("hex", {"sise": 3}, "sise"),
            ("matrix_rps", {}, "do not take turns"),
            ("phantom_ttt", {}, "cannot deal its hidden information again"),
        ],
    )
    def test_a_game_that_cannot_be_searched_is_refused(self, name, parameters, message):
        with pytest.raises(outwit.InputError, match=message):
            from_open_spiel(name, **parameters)
