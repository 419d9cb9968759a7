"""The calls that need no level. Each maker takes a size, and returns its calls by name."""

import random

import outwit
from benchmarks.breadth.world_calls import FOLDER
from benchmarks.town import TOOLKIT
from outwit.plugins import cards, memory, setgame
from outwit.plugins.behaviour import Brain
from outwit.plugins.games import Game, GameAI
from outwit.plugins.lab import simulate
from outwit.plugins.utility import Chooser, choose_all

SIZES = {"small": 1, "large": 10}


class Nim(Game):
    name, seats = "nim", 2

    def __init__(self, rng, stones=20):
        self.stones, self.turn, self.winner = stones, 0, None

    def moves(self):
        return list(range(1, min(self.stones, 3) + 1))

    def play(self, move, rng):
        self.stones -= move
        self.winner, self.turn = self.turn, 1 - self.turn if self.stones else None

    def scores(self):
        return [seat == self.winner for seat in (0, 1)]


def deciding(size):
    food = [{"name": f"fig {n}", "distance": n} for n in range(10 * size)]
    state = {"hunger": 80, "energy": 60, "food": food}
    chooser = Chooser(TOOLKIT.pipeline("utility/villager"))
    crowd = [Chooser(chooser.pipeline, seed=n) for n in range(20 * size)]
    branches = [
        {"id": f"at {n}", "when": {"hunger": {"below": n}}, "use": "wait"} for n in range(8 * size)
    ]
    brain = Brain({"selector": [*branches, {"use": "wait", "seconds": 5}]}, toolkit=TOOLKIT)
    brain.tick(state, 0.1)
    return {
        "Chooser.choose": lambda: chooser.choose(state, dt=0.1),
        "Chooser.from_save": lambda: chooser.from_save(chooser.to_save()),
        "choose_all": lambda: choose_all(crowd, [state] * len(crowd)),
        "Brain": lambda: Brain(brain.behaviour),
        "Brain.tick": lambda: brain.tick(state, 0.1),
        "Brain.explain": brain.explain,
        "Brain.from_save": lambda: brain.from_save(brain.to_save()),
    }


def table_games(size):
    slots = range(20 * size)
    mind = memory.MemoryAI(TOOLKIT.pipeline("memory/hard"), seed=1)
    for slot in slots[::3]:
        mind.seen(slot, slot // 2)
    pairs = memory.Session([mind.pipeline] * 2, columns=4, rows=2 * size + 2, seed=1)
    board = setgame.Deck(seed=1).draw(11 + size)
    hard = TOOLKIT.pipeline("set/hard")
    scanner, sets = setgame.Scanner(hard, seed=1), setgame.Session([hard] * 2, seed=1)
    thinking = GameAI(simulations=100_000, seed=1).think(Nim(None, 20 * size))
    return {
        "MemoryAI.choose": lambda: mind.choose(slots),
        "MemoryAI.think": lambda: mind.think(slots, [], print),
        "MemoryAI.restore, with `save`": lambda: mind.restore(mind.save()),
        "Session.update": lambda: (pairs.update(0.5), sets.update(0.5)),
        "Scanner.start_scan": lambda: scanner.start_scan(board, "hard", id),
        "Scanner.tick": lambda: scanner.tick(0.5),
        "find_sets": lambda: setgame.find_sets(board),
        "Thinking.advance, for 4 ms": lambda: thinking.advance(0.004),
    }


def match_after(moves):
    pool, rng = cards.CardPool(TOOLKIT), random.Random(moves)
    decks = [cards.load_deck(pool, name) for name in ("red", "green")]
    match = cards.Match(pool, cards.deal(pool, decks, seed=moves))
    for _ in range(moves):
        match.answer(cards.random_move(match.question, rng))
    return pool, match, rng


def card_games(size):
    pool, match, rng = match_after(3 * size)
    return {
        "Match.view": lambda: match.view(0),
        "Match.answer": lambda: match.answer(cards.random_move(match.question, rng)),
        "load_deck": lambda: cards.load_deck(pool, "red"),
    }


def long_thoughts(size):
    """A turn-based game can wait for these, or run them in slices."""
    pool, match, _ = match_after(3 * size)
    view, hard = match.view(match.question.seat), TOOLKIT.pipeline("set/hard")
    player, nim = cards.CardAI(TOOLKIT.pipeline("cards/enhanced"), pool), Nim(None, 20 * size)
    default = TOOLKIT.pipeline("cover/default")
    return {
        "CardAI.choose": lambda: player.choose(view),
        "GameAI.choose": lambda: GameAI(simulations=1000, seed=1).choose(nim),
        "card_report": lambda: cards.card_report(pool, "Hill Giant", positions=5 * size),
        "Session.play_to_the_end": setgame.Session([hard] * 2, seed=size).play_to_the_end,
        "simulate": lambda: simulate([hard] * 2, games=2 * size),
        "Toolkit": outwit.Toolkit,
        "Toolkit.pipeline": lambda: TOOLKIT.pipeline("cover/fight"),
        "Toolkit.scenario": lambda: TOOLKIT.scenario(default),
        "Pipeline.to_table": lambda: default.to_table(FOLDER),
    }


IN_PLAY = (deciding, table_games, card_games)
BETWEEN_PLAY = (long_thoughts,)
