import itertools
from collections import Counter

import pytest

import outwit
from outwit.plugins.lab import simulate
from outwit.plugins.setgame import Board, Card, Deck, find_sets, is_set


def features(card):
    return card.number, card.colour, card.shading, card.shape


def spread(cards):
    return [len(set(column)) for column in zip(*map(features, cards), strict=True)]


def test_the_deck_holds_1080_sets_of_the_known_kinds():
    kinds = Counter(spread(cards).count(3) for cards in find_sets(Deck().draw(81)))
    assert kinds == {1: 108, 2: 324, 3: 432, 4: 216}


@pytest.mark.parametrize("seed", range(10))
def test_finding_agrees_with_trying_every_three(seed):
    cards = Deck(seed).draw(21)
    expected = [three for three in itertools.combinations(cards, 3) if 2 not in spread(three)]
    assert sorted(find_sets(cards), key=lambda s: [cards.index(c) for c in s]) == expected
    assert find_sets(cards, features) == find_sets(cards)
    assert (is_set(expected[0]), is_set(expected[0][:2])) == (True, False)


def test_twelve_random_cards_hold_no_set_about_once_in_thirty():
    boards = [deck.draw(12) for deck in map(Deck, range(4000)) for _ in range(6)]
    assert sum(not find_sets(board) for board in boards) / len(boards) == pytest.approx(
        0.0323, abs=0.0035
    )


def test_about_one_game_in_eighty_clears_the_table_and_none_leaves_three(toolkit):
    left = Counter()
    for seed in range(4000):
        board = Board(Deck(seed))
        while sets := find_sets(board.cards):
            board.take(sets[hash((seed, len(board.deck))) % len(sets)])
            assert len(set(board.cards)) == len(board.cards) <= 21
            assert len(board.cards) >= 12 or not len(board.deck)
        left[len(board.cards)] += 1
    assert left[0] / 4000 == pytest.approx(0.012, abs=0.0052)
    assert left[3] == 0
    mean = sum(cards * games for cards, games in left.items()) / 4000
    played = simulate([toolkit.pipeline("set/expert")], 150).metrics["cards_left"]
    assert played.mean == pytest.approx(mean, abs=0.5)


def test_a_board_expands_to_21_and_then_shrinks_without_dealing():
    # The points of a cone over a conic in the affine space over three elements: 20 cards, no set.
    every = Deck().draw(81)
    digits = {
        card: [
            card.number % 3,
            *(
                "rgp".index(card.colour[0]),
                ["solid", "striped", "open"].index(card.shading),
                "dos".index(card.shape[0]),
            ),
        ]
        for card in every
    }
    capless = [
        c
        for c, (w, x, y, z) in digits.items()
        if (w * w + x * x + y * z) % 3 == 0 and any((w, x, y, z))
    ]
    assert len(capless) == 20
    board = Board(Deck(cards=capless + [card for card in every if card not in capless]))
    assert (len(board.cards), len(board.deck)) == (21, 60)
    before, taken = list(board.cards), find_sets(board.cards)[0]
    board.take(taken)
    assert all(
        card in taken or board.cards[place] == card for place, card in enumerate(before[:18])
    )
    assert len(board.cards) + len(board.deck) == 78


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: find_sets(Deck().draw(2) * 2), r"duplicate card: \d \w+ \w+"),
        (lambda: Deck(cards=Deck().draw(1) * 2), "duplicate card"),
        (lambda: Card.parse("2 red stripped ovals"), "did you mean 'striped'"),
        (lambda: Card(4, "red", "open", "oval"), "unknown number 4"),
        (lambda: find_sets(["ab"]), "give `features`"),
        (lambda: find_sets("abcd", tuple), "more than three values"),
        (lambda: Board(Deck()).take(Deck(cards=Deck().draw(81)[-3:]).draw(3)), "not on the board"),
    ],
)
def test_bad_cards_are_refused(mistake, message):
    with pytest.raises(outwit.InputError, match=message):
        mistake()
