"""The card AI: its strength, its speed, and what its reductions cost and save."""

import random
from functools import partial
from unittest import mock

import attrs
import numpy as np

import outwit
from benchmarks.report import run
from benchmarks.timing import best, milliseconds
from outwit.plugins.cards import CardAI, CardPool, Match, deal, load_deck
from outwit.plugins.cards.decks.dealing import random_deck
from outwit.plugins.cards.playing.referee import play_out, referee_for
from outwit.plugins.cards.rules.position import ZONES
from outwit.plugins.cards.rules.views import view_of
from outwit.plugins.cards.scenario import CardScenario, ScenarioPlayer, position_of
from outwit.plugins.cards.search.settings import REDUCTIONS
from outwit.providers.cards.blocks import Blocks

TOOLKIT = outwit.Toolkit()
POOL = CardPool(TOOLKIT)
PORTAL = [POOL[name] for name in sorted(POOL.sets["portal"])]
DECKS = {
    "Portal": [name for name in sorted(POOL.decks) if not name.startswith("m10_")],
    "Magic 2010": [name for name in sorted(POOL.decks) if name.startswith("m10_")],
}
GAMES = {"Portal": 280, "Magic 2010": 120}
LANDS = {"W": "Plains", "U": "Island", "B": "Swamp", "R": "Mountain", "G": "Forest"}


def search(ai, view):
    """The decision that `CardAI.choose` makes. `decide` does more: it works out a whole plan."""
    return ai.pipeline.run(ai._context(view, needs_plan=False))


def timed(ai, times):
    """The AI as a player that notes how long it takes where the reductions leave it a choice."""

    def choose(view):
        made = []
        taken = milliseconds(lambda: made.append(search(ai, view)))
        if made[0].best.candidate.nodes:
            times.append(taken)
        return made[0].perform()

    return choose


def all_seeing(ai, match):
    """The AI as a player that knows both hands, and the order of both libraries."""

    def shown(position, seat):
        def known(pieces):
            return [piece._replace(known=piece.known | 1 << seat) for piece in pieces]

        sides = [s.holding({z: known(getattr(s, z)) for z in ZONES}) for s in position.sides]
        return attrs.evolve(position, sides=tuple(sides))

    def choose(view):
        now = shown(match.position, view.seat)
        before = view.before and shown(match._before, view.seat)
        return ai.choose(view_of(now, view.seat, view.question, before, view.answers))

    return choose


def win_rate(first, second, games, card_set, times=None, sees_all=False):
    """Each deal is played twice, with the seats swapped. Both sides have the same deck."""
    decks, wins = [load_deck(POOL, name) for name in DECKS[card_set]], 0
    for game in range(games):
        number, seat = divmod(game, 2)
        match = referee_for(POOL, deal(POOL, [decks[number % len(decks)]] * 2, number))
        ours, theirs = (CardAI(TOOLKIT.pipeline(each), POOL, seed=game) for each in (first, second))
        player = all_seeing(ours, match) if sees_all else ours.choose
        players = [player if times is None else timed(ours, times), theirs.choose]
        wins += play_out(match, players[::-1] if seat else players) == seat
    return 100 * wins / games


def random_position(rng, creatures, cards):
    """A position in two random colours, with so many creatures a side and cards in hand."""
    colors = rng.sample(sorted(LANDS), 2)
    usable = [card for card in PORTAL if not card.is_land and card.facts.colors <= set(colors)]
    bodies = [card.name for card in usable if card.is_creature]
    lands = [LANDS[color] for color in colors]

    def player(count):
        return ScenarioPlayer(
            life=rng.randint(3, 20),
            hand=tuple(rng.choices([card.name for card in usable] + lands * 10, k=count)),
            lands=tuple(rng.choices(lands, k=rng.randint(3, 8))),
            field=tuple(rng.choices(bodies, k=rng.randint(*creatures))),
            library=tuple(rng.choices([card.name for card in usable], k=12)),
            graveyard=tuple(rng.choices(bodies, k=rng.randint(0, 2))),
        )

    scenario = CardScenario(own=player(rng.randint(*cards)), opponent=player(2))
    return position_of(
        attrs.evolve(scenario, active=rng.choice(["self", "self", "opponent"])), POOL
    )


def strength(report):
    for first, second, card_set, target in (
        ("enhanced", "allround", "Portal", 75),
        ("enhanced", "allround", "Magic 2010", None),
        ("enhanced", "random", "Portal", 95),
        ("allround", "random", "Portal", 85),
    ):
        games = report.sample(GAMES[card_set])
        name = f"`{first}` against `{second}`, of {games} games of {card_set}"
        rate = win_rate(f"cards/{first}", f"cards/{second}", games, card_set)
        report.figure(name, rate, "%", at_least=report.if_full(target))


def luck(report):
    """The deals of `strength` again. What is still lost with nothing hidden is mostly the deal."""
    games = report.sample(GAMES["Portal"])
    name = f"`enhanced` seeing every hidden card against `allround`, of {games} games of Portal"
    rate = win_rate("cards/enhanced", "cards/allround", games, "Portal", sees_all=True)
    report.figure(name, rate, "%")


def times_in_games(count, card_set):
    win_rate("cards/enhanced", "cards/allround", count, card_set, times := [])
    return np.quantile(times, (0.5, 0.99))


def times_on_large_boards(count):
    """Two turns from each position, in which both sides have eight creatures."""
    rng, times = random.Random(1), []
    for number in range(count):
        match = Match(POOL, random_position(rng, (8, 8), (2, 5)))
        players = [
            timed(CardAI(TOOLKIT.pipeline("cards/enhanced"), POOL, seed=number), times),
            CardAI(TOOLKIT.pipeline("cards/allround"), POOL, seed=number).choose,
        ]
        while match.question and match.position.turn < 5:
            match.answer(players[match.question.seat](match.view(match.question.seat)))
    return np.quantile(times, (0.5, 0.99))


def speed(report):
    measures, boards = {}, report.sample(100)
    for card_set in DECKS:
        games = report.sample(GAMES[card_set])
        measures[f"{games} games of {card_set}"] = partial(times_in_games, games, card_set)
    large = f"{boards} positions with eight creatures a side"
    measures[large] = partial(times_on_large_boards, boards)
    for name, (median, slow) in zip(measures, best(*measures.values(), rounds=2), strict=True):
        report.figure(f"The median decision in {name}", median, "ms", report.if_full(50))
        report.figure(f"99% of decisions in {name}", slow, "ms", report.if_full(1000))


def small_views(count, creatures=(1, 3)):
    rng, other = random.Random(2), CardAI(TOOLKIT.pipeline("cards/allround"), POOL)
    while count:
        match = Match(POOL, random_position(rng, creatures, (1, 3)))
        while match.question and match.question.seat:
            match.answer(other.choose(match.view(1)))
        if match.question:
            count -= 1
            yield match.view(0)


def searcher(**settings):
    return CardAI(TOOLKIT.pipeline("cards/enhanced", settings=settings), POOL)


def shortfall(full, reduced, view):
    """How much worse, by the full search, the reduced search's move is than the best."""
    move = reduced.choose(view)
    ranked = full.decide(view, top=None).choices
    alike = [
        c for c in ranked if c.candidate.move[:7] + c.candidate.move[8:] == move[:7] + move[8:]
    ]
    return ranked[0].score - (alike or [c for c in ranked if same(c.candidate.move, move)])[0].score


def same(first, second):
    def plain(move):
        targets = [sorted(zip(slot, move.shares or slot, strict=False)) for slot in move.targets]
        return move[:3], targets, move.costs, move.x, sorted(move.cards), move.pairs

    return plain(first) == plain(second)


def reductions(report):
    off = dict.fromkeys(REDUCTIONS, False)
    full, reduced = searcher(node_budget=0, **off), searcher()
    views = list(small_views(report.sample(400)))
    good = sum(shortfall(full, reduced, view) < 1e-9 for view in views)
    name = f"As good a move as the full search, in {len(views)} small positions"
    report.figure(name, 100 * good / len(views), "%", at_least=report.if_full(99))

    def effort(**settings):
        """The nodes visited, and how often blocks were worked out."""
        ai, plain = searcher(node_budget=0, **settings), Blocks._candidates
        with mock.patch.object(Blocks, "_candidates", autospec=True, side_effect=plain) as planner:
            nodes = sum(ai.decide(view).best.candidate.nodes for view in views)
        return nodes, planner.call_count

    nodes, plans = effort(**off)
    report.figure(f"The full search's mean nodes in those {len(views)}", nodes / len(views))
    choices = {f"`{each}`": off | {each: True} for each in REDUCTIONS} | {"All together": {}}
    efforts = {name: effort(**settings) for name, settings in choices.items()}
    for name, (left, _) in efforts.items():
        row = name if report.full else f"{name}, in {len(views)} positions"
        report.row(("Reduction", "Nodes saved"), row, f"{1 - left / nodes:.1%}")
    for name, (_, taken) in efforts.items():
        report.note(f"{name:<24}saves {1 - taken / plans:.1%} of the block plans")


def is_sound(card_set, seed, **settings):
    """Whether a game between random decks ends with all its cards. An illegal move raises."""
    decks = [random_deck(POOL, 2 * seed + seat, card_set) for seat in (0, 1)]
    match = referee_for(POOL, start := deal(POOL, decks, seed))
    names = [("enhanced", "allround", "random")[each % 3] for each in (seed, seed // 3)]
    pipelines = [TOOLKIT.pipeline(f"cards/{name}", settings=settings) for name in names]
    ais = [CardAI(pipeline, POOL, seed=seed) for pipeline in pipelines]
    # The search's own move is played, with no fall-back to a random legal one.
    play_out(match, [lambda view, ai=ai: search(ai, view).best.candidate.move for ai in ais])
    cards = [
        sorted(p[:3] for _, _, p in each.pieces() if not POOL[p.name].facts.is_token)
        for each in (start, match.position)
    ]
    return match.is_over and cards[0] == cards[1]


def soak(report):
    """It tests the rules and not the strength, so a small search is enough."""
    for title, card_set, count in (("Magic 2010", "m10", 500), ("Portal", "portal", 1000)):
        games = report.sample(count)
        name = f"Games between random decks of {title} that end with no card lost, of {games:,}"
        report.figure(
            name,
            sum(is_sound(card_set, seed, node_budget=100) for seed in range(games)),
            at_least=games,
        )


if __name__ == "__main__":
    run((strength, luck, speed, reductions, soak))
