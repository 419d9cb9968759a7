"""The calls that need no level. Each maker takes a size, and returns its calls by name."""

import json
import random

import outwit
from benchmarks.breadth.stages import FOLDER
from benchmarks.breadth.world_calls import read_properties
from benchmarks.town import TOOLKIT
from outwit.plugins import cards, memory, setgame
from outwit.plugins.behaviour import Behaviour, Brain, outline
from outwit.plugins.cover import Senses
from outwit.plugins.games import Game, GameAI
from outwit.plugins.lab import simulate
from outwit.plugins.utility import Chooser, choose_all
from tests.data import ROOT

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


class Heal(outwit.Hint):
    name, category, value_type, domain = "heal", "effect", int, "nim"

    def interpret(self, context, value):
        return context + value


def hints(size):
    vocabulary = outwit.Vocabulary([Heal])
    rows = vocabulary.rows(table := [{"heal": 1}] * 5 * size, "potion")
    return {
        "Vocabulary.load": lambda: vocabulary.load({"potion": table}),
        "run_hints": lambda: outwit.run_hints(rows, 10),
    }


def tree_of(size):
    branches = [
        {"id": f"at {n}", "when": {"hunger": {"below": n}}, "use": "wait"} for n in range(8 * size)
    ]
    return {"selector": [*branches, {"use": "wait", "seconds": 5}]}


def deciding(size):
    food = [{"name": f"fig {n}", "distance": n} for n in range(10 * size)]
    state = {"hunger": 80, "energy": 60, "food": food}
    chooser = Chooser(TOOLKIT.pipeline("utility/villager"))
    crowd = [Chooser(chooser.pipeline, seed=n) for n in range(20 * size)]
    brain = Brain(tree_of(size), toolkit=TOOLKIT)
    brain.tick(state, 0.1)
    return {
        "Chooser": lambda: Chooser(chooser.pipeline),
        "Chooser.choose": lambda: chooser.choose(state, dt=0.1),
        "UtilityContext.frozen": lambda: chooser.context(state).frozen(),
        "Chooser.from_save": lambda: chooser.from_save(chooser.to_save()),
        "choose_all": lambda: choose_all(crowd, [state] * len(crowd)),
        "Brain": lambda: Brain(brain.behaviour),
        "Brain.tick": lambda: brain.tick(state, 0.1),
        "Brain.explain": brain.explain,
        "Brain.from_save": lambda: brain.from_save(brain.to_save()),
        "Brain.stop": brain.stop,
    }


def pairs_game(size):
    hard = TOOLKIT.pipeline("memory/hard")
    return memory.Session([hard] * 2, columns=4, rows=2 * size + 2, seed=1)


def table_games(size):
    slots = range(20 * size)
    mind = memory.MemoryAI(TOOLKIT.pipeline("memory/hard"), seed=1)
    for slot in slots[::3]:
        mind.seen(slot, slot // 2)
    pairs = pairs_game(size)
    board = setgame.Deck(seed=1).draw(11 + size)
    hard = TOOLKIT.pipeline("set/hard")
    scanner, sets = setgame.Scanner(hard, seed=1), setgame.Session([hard] * 2, seed=1)
    thinking = GameAI(simulations=100_000, seed=1).think(Nim(None, 20 * size))
    (finished := GameAI(simulations=100, seed=1).think(Nim(None, 20 * size))).advance(60)
    return {
        "MemoryAI.choose": lambda: mind.choose(slots),
        "MemoryAI.think": lambda: mind.think(slots, [], id),
        "MemoryAI.tick": lambda: mind.tick(60),
        "MemoryAI.restore, with `save`": lambda: mind.restore(mind.save()),
        "Session.flip": lambda: pairs.flip(min(pairs.face_down)),
        "Session.update": lambda: (pairs.update(0.5), sets.update(0.5)),
        "Session": lambda: (pairs_game(size), setgame.Session([hard] * 2, seed=2)),
        "Scanner.start_scan": lambda: scanner.start_scan(board, "hard", id),
        "Scanner.tick": lambda: scanner.tick(0.5),
        "find_sets": lambda: setgame.find_sets(board),
        "GameAI.think": lambda: GameAI(seed=1).think(Nim(None, 20 * size)),
        "Thinking.advance, for 4 ms": lambda: thinking.advance(0.004),
        "Thinking.<property>, reading each": lambda: read_properties(finished),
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
        "Match": lambda: cards.Match(pool, match.position),
        "Match.<property>, reading each": lambda: read_properties(match),
        "Match.view": lambda: match.view(0),
        "Match.answer": lambda: match.answer(cards.random_move(match.question, rng)),
        "load_deck": lambda: cards.load_deck(pool, "red"),
        "deal": lambda: cards.deal(pool, [["Forest"] * 20 * size] * 2),
    }


def long_thoughts(size):
    """A turn-based game can wait for these, or run them in slices."""
    pool, match, _ = match_after(3 * size)
    view, hard = match.view(match.question.seat), TOOLKIT.pipeline("set/hard")
    player, nim = cards.CardAI(TOOLKIT.pipeline("cards/enhanced"), pool), Nim(None, 20 * size)
    return {
        "CardAI.choose": lambda: player.choose(view),
        "CardAI.decide, for three lines": lambda: player.decide(view, top=3),
        "GameAI.decide": lambda: GameAI(simulations=1000, seed=1).decide(nim),
        "GameAI.choose": lambda: GameAI(simulations=1000, seed=1).choose(nim),
        "card_report": lambda: cards.card_report(pool, "Hill Giant", positions=5 * size),
        "Session.play_to_the_end": setgame.Session([hard] * 2, seed=size).play_to_the_end,
        "simulate": lambda: simulate([hard] * 2, games=2 * size),
    }


def set_file(size):
    """A file of cards such as `cards import` takes."""
    bear = {"manaCost": "{1}{G}", "types": ["Creature"], "power": "2", "toughness": "2"}
    path = FOLDER / f"set-{size}.json"
    path.write_text(json.dumps([bear | {"name": f"Bear {n}"} for n in range(30 * size)]))
    return path


def loading(size):
    default, pool = TOOLKIT.pipeline("cover/default"), cards.CardPool(TOOLKIT)
    tree, bears = Behaviour(tree_of(size)), FOLDER / "bears.toml"
    bears.write_text(cards.import_set(source := set_file(size)).as_toml())
    return {
        "Toolkit": outwit.Toolkit,
        "Toolkit.pipeline": lambda: TOOLKIT.pipeline("cover/fight"),
        "Toolkit.scenario": lambda: TOOLKIT.scenario(default),
        "Pipeline.to_table": lambda: default.to_table(FOLDER),
        "Behaviour": lambda: Behaviour(tree_of(size)),
        "Behaviour.to_table": tree.to_table,
        "outline": lambda: outline(tree_of(size), TOOLKIT),
        "Senses.load": lambda: Senses.load(ROOT / "examples/stealth/senses.toml"),
        "CardPool": lambda: cards.CardPool(TOOLKIT),
        "CardPool.with_file": lambda: pool.with_file(bears),
        "import_set": lambda: cards.import_set(source),
    }


IN_PLAY = (deciding, hints, table_games, card_games)
BETWEEN_PLAY = (long_thoughts, loading)
