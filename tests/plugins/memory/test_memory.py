import json
import random

import pytest

import outwit
from outwit.plugins.lab import simulate
from outwit.plugins.memory import MemoryAI, Session
from tests.data import ROOT

LEVELS = ["easy", "normal", "hard", "perfect"]


def knowing(toolkit, cards, *actions, seed=0, **settings):
    ai = MemoryAI(
        toolkit.pipeline(domain="memory", actions=list(actions), settings=settings), seed=seed
    )
    for slot, face in cards:
        ai.seen(slot, face)
    return ai


def assert_near(estimate, expected):
    """Within about 3.5 standard errors."""
    assert abs(estimate.mean - expected) <= 0.9 * (estimate.ci95[1] - estimate.ci95[0])


@pytest.mark.parametrize(
    ("action", "first", "second"),
    [
        ("random_card", "abcdef", "abdef"),
        ("last_seen_card", "b", None),
        ("matching_card", None, "a"),
        ("remembered_card", "abc", None),
        ("unknown_card", "def", "def"),
        ("remembered_pair", "ac", None),
        ("unknown_corner", "f", "f"),
    ],
)
def test_what_each_action_may_flip(toolkit, action, first, second):
    pipeline = toolkit.pipeline(domain="memory", actions=[action])
    for expected, up in ((first, []), (second, ["c"])):
        flips = set()
        for seed in range(60):
            ai = MemoryAI(pipeline, seed=seed, corners="af")
            for slot, face in [("a", "fox"), ("c", "fox"), ("b", "owl"), *[("c", "fox")] * len(up)]:
                ai.seen(slot, face)
            decision = pipeline.run(ai.context([slot for slot in "abcdef" if slot not in up], up))
            flips.add(decision.action and decision.perform().slot)
        assert flips == set(expected or [None])


def test_the_blackboard_forgets_the_least_recently_seen_and_drops_matched_cards(toolkit):
    ai = knowing(toolkit, zip("abcad", "12314", strict=True), capacity=3)
    assert list(ai.memory) == ["c", "a", "d"]
    ai.removed("a")
    assert ai.memory == {"c": "3", "d": "4"}


def test_slots_may_be_points_and_the_up_card_may_be_given_bare(toolkit):
    grid = {(x, y) for x in range(3) for y in range(2)}
    ai = knowing(toolkit, [((2, 1), "fox"), ((0, 0), "owl"), ((0, 1), "elk")], "unknown_corner")
    assert ai.choose(grid, (0, 1)) == (2, 0)


def test_it_thinks_for_a_while_and_flips_once(toolkit):
    times = []
    for seed in range(300):
        ai, flips = knowing(toolkit, [], "random_card", seed=seed), []
        ai.think("ab", (), flips.append)
        times.append(ai.time_left)
        ai.tick(times[-1] - 0.01)
        assert flips == []
        ai.tick(0.02)
        ai.tick(9)
        assert len(flips) == 1
    assert (min(times), sum(times) / 300, max(times)) == pytest.approx((0.75, 1.875, 3), abs=0.12)
    ai.think("ab", (), flips.append)
    ai.cancel()
    ai.tick(9)
    assert len(flips) == 1


@pytest.mark.parametrize("level", LEVELS)
def test_it_cannot_cheat_and_keeps_to_the_rules(toolkit, level):
    pipeline, rng = toolkit.pipeline(f"memory/{level}"), random.Random(0)
    for seed in range(6):
        session, turn = Session([pipeline] * 3, 4, 3 + seed % 2, seed=seed), [0]

        def moved(seat, _, matched, turn=turn):
            assert seat == turn[0]
            turn[0] = seat if matched else (seat + 1) % 3

        session.on_move.append(moved)
        while not session.is_over:
            ai, flips = session.ais[session.turn], []
            twin = MemoryAI(pipeline, opponents=2)
            twin.restore(json.loads(json.dumps(ai.save())))
            foretold = twin.choose(session.face_down, list(session.turned_up))
            # Only cards that no player remembers move, so that what they do remember stays true.
            loose = [
                s
                for s in session.face_down
                if not any(s in each.memory for each in session.ais.values())
            ]
            faces = rng.sample([session._faces[slot] for slot in loose], len(loose))
            session._faces.update(zip(loose, faces, strict=True))
            session.on_flip[:] = [lambda _, slot, __, flips=flips: flips.append(slot)]
            session.update(3)
            assert flips == [foretold]
            assert not any(each.is_thinking for each in session.ais.values())
        assert session.is_stalemate or sum(session.scores) == 2 * (3 + seed % 2)


def test_the_last_pair_is_finished_even_with_no_action_available(toolkit):
    useless = toolkit.pipeline(domain="memory", actions=["remembered_pair"])
    assert simulate([useless], 3, options={"pairs": 1}).metrics["moves"].mean == 1


@pytest.mark.parametrize(("level", "moves"), [("easy", 141), ("normal", 49), ("hard", 24)])
def test_moves_alone_at_each_level(toolkit, level, moves):
    assert simulate([toolkit.pipeline(f"memory/{level}")], 150).metrics[
        "moves"
    ].mean == pytest.approx(moves, rel=0.15)


@pytest.mark.parametrize("pair", [("normal", "easy"), ("hard", "normal")])
def test_each_level_beats_the_one_below_about_19_times_in_20(toolkit, pair):
    assert_near(
        simulate([toolkit.pipeline(f"memory/{name}") for name in pair], 150).win_rate(0), 0.95
    )


@pytest.mark.parametrize(
    ("pairs", "moves"), [(2, 8 / 3), (3, 13 / 3), (4, 622 / 105), (12, 18.8498)]
)
def test_perfect_alone(toolkit, pairs, moves):
    results = simulate(
        [toolkit.pipeline("memory/perfect")], 6000 // pairs, options={"pairs": pairs}
    )
    assert_near(results.metrics["moves"], moves)


@pytest.mark.parametrize(("pairs", "margin"), [(2, -2 / 3), (3, -1 / 5), (4, -4 / 35)])
def test_the_first_perfect_players_margin(toolkit, pairs, margin):
    results = simulate([toolkit.pipeline("memory/perfect")] * 2, 3000, options={"pairs": pairs})
    assert_near(results.metrics["first_seat_margin"], margin)


@pytest.mark.parametrize(
    ("pairs", "singles", "kinds"),
    [
        (5, 4, "old old"),
        (8, 7, "old old"),
        (8, 5, "new new"),
        (5, 3, "new old"),
        (6, 1, "new old"),
        (4, 1, "new new"),
        (4, 0, "new new"),
    ],
)
def test_perfect_follows_zwick_and_paterson(toolkit, pairs, singles, kinds):
    ai, slots = (
        knowing(toolkit, [(slot, slot) for slot in range(singles)], "optimal"),
        range(2 * pairs),
    )
    first = ai.choose(slots)
    ai.seen(first, first)
    second = ai.choose([slot for slot in slots if slot != first], [first])
    assert " ".join("old" if slot < singles else "new" for slot in (first, second)) == kinds


def test_perfect_players_who_pass_end_in_a_stalemate(toolkit):
    metrics = simulate([toolkit.pipeline("memory/perfect")] * 2, 60).metrics
    assert metrics["stalemate"].mean > 0
    assert metrics["moves"].mean < 40


def test_people_who_never_match_end_in_a_stalemate_too():
    session = Session([None, None], 2, 2)
    one, other = next(
        (a, b)
        for a in session.face_down
        for b in session.face_down
        if session._faces[a] != session._faces[b]
    )
    while not session.is_over:
        session.flip(one)
        session.flip(other)
    assert (session.moves, session.scores) == (80, [0, 0])


def test_the_samples_of_format_1_still_open(toolkit):
    pipeline, samples = toolkit.pipeline("memory/perfect"), ROOT / "tests/samples"
    assert (
        pipeline.run(toolkit.scenario(pipeline, samples / "memory-scenario-1.toml")).perform().slot
        == "a2"
    )
    ai = MemoryAI(pipeline)
    ai.restore(json.loads((samples / "memory-save-1.json").read_text()))
    assert ai.choose([(0, 0), (1, 0), (1, 1)], [(0, 1)]) == (1, 0)
    pipeline = toolkit.pipeline(
        "set/expert", settings={"difficulty_file": samples / "tiers-1.json"}
    )
    assert pipeline.run(
        toolkit.scenario(pipeline, samples / "set-scenario-1.toml")
    ).best.candidate.rows == (0, 1, 3)
    assert pipeline.settings.tier().max_delay == 0.5


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda kit: Session([None], 3, 3), "3 x 3 has an odd number of cards"),
        (lambda kit: Session([None], 2, 2).flip((5, 5)), "not on the table"),
        (
            lambda kit: kit.pipeline("memory/easy", settings={"min_think_time": -1}),
            "'min_think_time' must be >= 0",
        ),
        (
            lambda kit: kit.pipeline("memory/easy", settings={"min_think_time": 4}),
            "is above 'max_think_time'",
        ),
        (
            lambda kit: kit.pipeline("memory/perfect", actions=[{"use": "optimal", "weight": 0}]),
            "weights are all zero",
        ),
        (lambda kit: knowing(kit, []).choose([1, 2, 1]), "a slot appears twice"),
        (lambda kit: knowing(kit, []).choose([]), "no card is face down"),
        (lambda kit: knowing(kit, []).choose([3], [1, 2]), "two are up"),
        (lambda kit: knowing(kit, []).choose([3], [1]), r"call seen\(\) for 1 first"),
        (lambda kit: knowing(kit, []).restore({"format": 2}), "needs a newer outwit"),
    ],
)
def test_bad_input_is_refused(toolkit, mistake, message):
    with pytest.raises(outwit.InputError, match=message):
        mistake(toolkit)
