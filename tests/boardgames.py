"""Small games whose best play is known on paper."""

from outwit.plugins.games import Game

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


class Nim(Game):
    """Take one to three stones. Whoever takes the last one wins, so a multiple of four is lost."""

    name, seats = "nim", 2

    def __init__(self, rng, stones=10):
        self.stones, self.last = stones, None

    def moves(self):
        return range(1, min(self.stones, 3) + 1)

    def play(self, move, rng):
        self.stones, self.last = self.stones - move, self.turn
        self.turn = (self.turn + 1) % self.seats if self.stones else None

    def scores(self):
        return [seat == self.last for seat in range(self.seats)]


class Noughts(Game):
    """Noughts and crosses."""

    name = "noughts"

    def __init__(self, rng):
        self.cells, self.winner = (None,) * 9, None

    def moves(self):
        return [cell for cell, mark in enumerate(self.cells) if mark is None]

    def play(self, move, rng):
        cells = self.cells = (*self.cells[:move], self.turn, *self.cells[move + 1 :])
        if any(cells[a] == cells[b] == cells[c] == self.turn for a, b, c in LINES):
            self.winner, self.turn = self.turn, None
        else:
            self.turn = 1 - self.turn if None in cells else None

    def scores(self):
        return [self.winner == 0, self.winner == 1]

    def copy(self):
        made = Noughts(None)
        vars(made).update(vars(self))
        return made


class HighCard(Game):
    """Each holds three of nine cards. The higher card takes a trick, and its player leads."""

    def __init__(self, rng):
        cards = rng.sample(range(1, 10), 9)
        self.hands, self.rest = [cards[:3], cards[3:6]], cards[6:]
        self.led, self.tricks = None, [0, 0]

    def moves(self):
        return sorted(self.hands[self.turn])

    def play(self, card, rng):
        self.hands[self.turn].remove(card)
        if self.led is None:
            self.led, self.turn = card, 1 - self.turn
            return
        winner = self.turn if card > self.led else 1 - self.turn
        self.tricks[winner] += 1
        self.led, self.turn = None, winner if self.hands[winner] else None

    def scores(self):
        return self.tricks

    def guess(self, seat, rng):
        made, count = self.copy(), len(self.hands[1 - seat])
        unseen = sorted(self.hands[1 - seat] + self.rest)
        rng.shuffle(unseen)
        made.hands[1 - seat], made.rest = unseen[:count], unseen[count:]
        return made
