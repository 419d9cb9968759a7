from random import Random

import pytest
from outwit_whist import DECK, Whist

import outwit.testing
from outwit.plugins.games import GameAI


@pytest.mark.parametrize("check", outwit.testing.checks("outwit-whist"), ids=str)
def test_it_conforms(check):
    check()


@pytest.mark.parametrize(
    ("hand", "legal", "winner"),
    [
        (["2S", "KH"], ["KH"], 1),
        (["9H", "AS"], ["9H"], 0),
        (["2S"], ["2S"], 1),
        (["AC"], ["AC"], 0),
    ],
)
def test_suit_is_followed_and_the_winner_takes_the_face_up_card(hand, legal, winner):
    position = Whist(Random(0))
    position.hands, position.stock, position.trumps = [["TH"], hand], ["3D", "4D"], "S"
    position.play("TH", None)
    assert position.moves() == legal
    position.play(legal[0], None)
    assert (position.turn, position.hands[winner][-1]) == (winner, "4D")
    assert position.hands[1 - winner][-1] == "3D"


def test_only_the_last_thirteen_tricks_count():
    position = Whist(rng := Random(0))
    assert sorted(card for _, card in position.playout(rng, 100)) == sorted(DECK)
    assert sum(position.scores()) == 13


@pytest.mark.parametrize("seed", range(10))
def test_swapping_cards_that_it_cannot_see_changes_nothing(seed):
    position = Whist(rng := Random(seed))
    position.playout(rng, 2 * seed)
    other = position.copy()
    theirs = other.hands[1 - other.turn]
    unseen = [row for row, card in enumerate(theirs) if card not in other.shown]
    for row, below in zip(unseen, range(len(other.stock) - 1), strict=False):
        theirs[row], other.stock[below] = other.stock[below], theirs[row]
    assert other.hands != position.hands
    first, second = (GameAI(simulations=50).decide(each).choices for each in (position, other))
    assert first == second
