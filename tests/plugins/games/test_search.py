import functools
import itertools
import pickle
import time
from random import Random

import pytest

import outwit
from outwit.plugins.games import Game, GameAI
from tests.boardgames import HighCard, Nim, Noughts


class Tree(Game):
    """A game written out: a position is (seat, {move: what follows}), or a list of scores.

    What follows may be a function of the rng.
    """

    def __init__(self, rng, node=None, seats=2):
        self.seats = seats
        self._enter(node)

    def _enter(self, node):
        self.node, self.turn = node, node[0] if isinstance(node, tuple) else None

    def moves(self):
        return list(self.node[1])

    def play(self, move, rng):
        following = self.node[1][move]
        self._enter(following(rng) if callable(following) else following)

    def scores(self):
        return self.node

    def copy(self):
        return Tree(None, self.node, self.seats)


def rated(position, **arguments):
    return {c.candidate.move: c.candidate for c in GameAI(**arguments).decide(position).choices}


def gamble(chance, won, lost):
    return lambda rng: won if rng.random() < chance else lost


@pytest.mark.parametrize("stones", [1, 2, 3, 5, 6, 7, 9, 10, 11])
def test_it_proves_the_winning_move_in_nim(stones):
    best = next(iter(rated(Nim(None, stones), simulations=3000).values()))
    assert (best.move, best.proof, best.value) == (stones % 4, "win", 1)


def test_a_proved_position_ends_the_search_and_a_loss_is_put_off():
    thinking = GameAI(simulations=10**9).think(Nim(None, 8))
    assert thinking.advance(60)
    assert {each.candidate.proof for each in thinking.decision.choices} == {"loss"}
    slow = (1, {"a": (0, {"b": (1, {"c": [0, 1]})})})
    for seed in range(5):
        assert GameAI(seed=seed).choose(Tree(None, (0, {"now": [0, 1], "later": slow}))) == "later"


@functools.cache
def minimax(cells, turn, winner):
    """The first seat's lead at noughts and crosses, with best play."""
    if turn is None:
        return {0: 1, 1: -1, None: 0}[winner]
    position = Noughts(None)
    position.cells, position.turn = cells, turn
    return (max, min)[turn](lead_after(position, move) for move in position.moves())


def lead_after(position, move):
    after = position.copy()
    after.play(move, None)
    return minimax(after.cells, after.turn, after.winner)


@pytest.mark.parametrize("seed", range(12))
def test_its_proofs_agree_with_minimax(seed):
    position = Noughts(None)
    position.playout(Random(seed), 3 + seed % 2)
    proved = [each for each in rated(position, simulations=5000).values() if each.proof]
    assert proved
    for each in proved:
        lead = lead_after(position, each.move) * (1, -1)[position.turn]
        assert each.proof == {1: "win", 0: "draw", -1: "loss"}[lead]


@pytest.mark.parametrize("seat", [0, 1])
def test_hard_never_makes_a_losing_move_at_noughts_and_crosses(seat):
    hard = outwit.Toolkit([Noughts.as_plugin()], builtins=[]).pipeline("noughts/hard")
    for seed in range(4):
        position, ai, rng = Noughts(None), GameAI(hard, seed=seed), Random(seed)
        while position.turn is not None:
            is_ours = position.turn == seat
            position.play(ai.choose(position) if is_ours else rng.choice(position.moves()), rng)
            assert minimax(position.cells, position.turn, position.winner) * (1, -1)[seat] >= 0


@pytest.mark.parametrize(("chance", "expected"), [(0.8, "bet"), (0.2, "draw")])
def test_chance_is_averaged_and_proves_nothing(chance, expected):
    moves = rated(Tree(None, (0, {"bet": gamble(chance, [1, 0], [0, 1]), "draw": [1, 1]})))
    assert (next(iter(moves)), moves["bet"].proof, moves["draw"].proof) == (expected, None, "draw")
    assert moves["bet"].value == pytest.approx(chance, abs=0.2)


def test_after_chance_it_answers_what_came_up():
    heads, tails = (0, {"a": [1, 0], "b": [0, 1]}), (0, {"a": [0, 1], "b": [1, 0], "c": [0, 1]})
    moves = {"toss": gamble(0.5, heads, tails), "bet": gamble(0.7, [1, 0], [0, 1])}
    assert {GameAI(seed=seed).choose(Tree(None, (0, moves))) for seed in range(20)} == {"toss"}


def test_a_small_win_beats_a_large_loss_unless_only_the_score_counts():
    position = Tree(None, (0, {"win": [3, 2], "lose": [1000, 1001]}))
    assert GameAI().choose(position) == "win"
    assert GameAI({"domain": "tree", "settings": {"score_weight": 1}}).choose(position) == "lose"


@pytest.mark.parametrize("seats", [1, 3])
@pytest.mark.parametrize("unit", [1e-3, 1e6])
def test_alone_or_all_together_it_raises_the_score_in_any_units(seats, unit):
    low, middle, high = ([unit * each] * seats for each in (-5, -3, -1))
    moves = {"sure": middle, "bold": gamble(0.8, high, low), "rash": gamble(0.2, high, low)}
    assert GameAI().choose(Tree(None, (0, moves), seats)) == "bold"


def test_it_counts_on_a_partner_and_not_on_an_opponent():
    ends = {"ours": [1, 0, 1, 0], "theirs": [0, 1, 0, 1], "also theirs": [0, 1, 0, 1]}
    moves = {"opponent": (1, ends), "partner": (2, ends), "draw": [0, 0, 0, 0]}
    best = next(iter(rated(Tree(None, (0, moves), 4)).values()))
    assert (best.move, best.proof) == ("partner", "win")


def test_a_game_that_may_never_end_is_searched():
    endless = (0, {})
    endless[1]["on"] = endless
    assert GameAI(simulations=20).choose(Tree(None, (0, {"on": endless, "no": [0, 1]}))) == "on"


@pytest.mark.parametrize("seed", range(20))
def test_changing_what_a_seat_cannot_see_changes_none_of_its_moves(seed):
    position, seat = HighCard(rng := Random(seed)), seed % 2
    ours, twin = (GameAI(simulations=30, seed=seed) for _ in range(2))
    while position.turn is not None:
        move = rng.choice(position.moves())
        if position.turn == seat:
            other, count = position.copy(), len(position.hands[1 - seat])
            unseen = position.rest + position.hands[1 - seat]
            other.hands[1 - seat], other.rest = unseen[:count], unseen[count:]
            move = ours.choose(position)
            assert move == twin.choose(other)
        position.play(move, rng)


def test_without_a_guess_the_same_change_does_change_its_search():
    class Open(HighCard):
        guess = Game.guess

    position, values = Open(Random(0)), []
    for theirs in ([1, 2], [8, 9]):
        position.hands = [[3, 7], theirs]
        values.append(rated(position)[7].value)
    assert values == [1, 0]


def test_the_tree_is_kept_between_moves_and_dropped_for_another_position():
    def visits(position):
        return sum(each.candidate.visits for each in ai.decide(position).choices)

    ai, position = GameAI(simulations=500), Noughts(None)
    position.play(ai.choose(position), None)
    position.play(position.moves()[0], None)
    assert visits(position) > 500
    assert visits(Noughts(None)) == 500


def test_an_ai_can_be_pickled_in_the_middle_of_a_game():
    ai, position = GameAI("noughts/normal"), Noughts(None)
    position.play(ai.choose(position), None)
    position.play(position.moves()[0], None)
    assert pickle.loads(pickle.dumps(ai)).decide(position).choices == ai.decide(position).choices


def test_slices_give_the_same_search_even_if_the_position_moves_on():
    position = Noughts(None)
    thinking = GameAI(simulations=200, seed=3).think(position)
    with pytest.raises(outwit.OutwitError, match="has not finished"):
        _ = thinking.move
    position.play(4, None)
    assert sum(1 for _ in iter(lambda: thinking.advance(0), True)) == 200
    whole = GameAI(simulations=200, seed=3).decide(Noughts(None))
    assert thinking.decision.choices == whole.choices


def test_seconds_limit_the_search_and_replace_a_presets_simulations(monkeypatch):
    monkeypatch.setattr(time, "perf_counter", itertools.count(0, 2**-10).__next__)
    thinking = GameAI("nim/easy", seconds=2).think(Nim(None, 101))
    assert thinking.advance(1e9)
    assert thinking.simulations == 2048


def test_mistakes_come_at_their_rate_but_never_against_a_proof():
    def moves(position, mistakes):
        settings = {"mistakes": mistakes, "simulations": 30}
        toolkit = outwit.Toolkit([Tree.as_plugin()], builtins=[])
        ai = GameAI(toolkit.pipeline(domain="tree", settings=settings))
        return [ai.choose(Tree(None, (0, position))) for _ in range(300)]

    open_ended = {"good": gamble(1, [1, 0], None), "bad": gamble(1, [0, 1], None), "lost": [0, 1]}
    made = moves(open_ended, 0.5)
    assert (made.count("lost"), made.count("bad")) == (0, pytest.approx(75, abs=25))
    assert set(moves(open_ended | {"won": [1, 0]}, 1)) == {"won"}


@pytest.mark.parametrize(("bounds", "weight"), [((0, 1), 1), ((0, 1), -3), ((0, float("inf")), 9)])
def test_scorers_stand_in_for_playouts(bounds, weight):
    @outwit.scorer(domain="nim", bounds=bounds)
    def pile(context, positions):
        is_won = [(each.stones % 4 == 0) != (each.turn == context.seat) for each in positions]
        return [each == (weight > 0) for each in is_won]

    ai = GameAI({"domain": "nim", "scorers": [{"use": pile, "weight": weight}]}, simulations=10)
    assert [ai.choose(Nim(None, stones)) for stones in (1001, 2002, 3003)] == [1, 2, 3]


@pytest.mark.parametrize(("offered", "tried"), [([1, 2, 99], {1, 2}), ([99], {1, 2, 3})])
def test_providers_narrow_the_moves_to_legal_ones(offered, tried):
    narrow = outwit.provider(domain="nim", name="narrow")(lambda context: offered)
    assert set(rated(Nim(None, 7), pipeline={"domain": "nim", "providers": [narrow]})) == tried


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: GameAI(simulations=-1), "'simulations' must be >= 0"),
        (lambda: GameAI(seconds="1"), "seconds: expected a number"),
        (lambda: GameAI(500), "expected a pipeline"),
        (lambda: GameAI("nim/hrad").choose(Nim(None)), "did you mean 'nim/hard'"),
        (lambda: GameAI().choose(Nim), "expected a position"),
        (lambda: GameAI().choose(Tree(None, [0, 1])), "the game is over"),
        (lambda: GameAI().choose(Tree(None, (2, {"a": [0, 1]}))), "turn is 2, not a seat"),
        (lambda: GameAI().choose(Tree(None, (0, {"a": (1, {})}))), "seat 1 is on turn with no"),
        (lambda: GameAI().choose(Tree(None, (0, {"a": [1]}))), "not 2 finite numbers"),
    ],
)
def test_bad_input_is_refused_by_its_cause(call, message):
    with pytest.raises(outwit.OutwitError, match=message):
        call()
