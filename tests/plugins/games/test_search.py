import pytest

from outwit.plugins.games import GameAI
from tests.boardgames import Nim


@pytest.mark.parametrize("stones", [1, 2, 3, 5, 6, 7, 9, 10, 11])
def test_it_proves_the_winning_move_in_nim(stones):
    best = GameAI(simulations=3000).decide(Nim(None, stones)).best.candidate
    assert (best.move, best.proof) == (stones % 4, "win")
