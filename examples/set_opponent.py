"""The Set opponent in a game with its own cards and its own board.

python examples/set_opponent.py
"""

import itertools
import random

import outwit
from outwit.plugins.setgame import RubberBand, Scanner, find_sets

deck = ["".join(card) for card in itertools.product("123", "RGP", "SHO", "DVW")]
random.Random(1).shuffle(deck)
board, won, clock, band = [], [], 0.0, RubberBand("hard")
pipeline = outwit.Toolkit().pipeline("set/hard", scorers=["salience"])
scanner = Scanner(pipeline, features=tuple, auto_restart=True)
scanner.on_miss.append(lambda _: print(f"{clock:5.1f} s  missed"))


def deal():
    while deck and (len(board) < 12 or not find_sets(board, tuple)):
        board.extend(deck.pop() for _ in range(3))
    # The player never scores here, so the opponent's lead is all that it has won.
    scanner.start_scan(board, band.difficulty(lead=len(won)), take)


def take(cards):
    print(f"{clock:5.1f} s  {' '.join(cards)}")
    won.append(cards)
    board[:] = [card for card in board if card not in cards]
    deal()


deal()
while scanner.state == "scanning":
    clock += 1 / 60
    scanner.tick(1 / 60)
print(f"{len(won)} sets, {len(board)} cards left")
