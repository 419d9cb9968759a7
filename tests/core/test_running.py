import math
import pickle
from collections import Counter

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import outwit
from outwit import VETO, Context, Cost
from tests.toys import numbers, ranking, table_scorer


def test_a_total_is_the_weighted_sum(toy_toolkit):
    parts = [{"use": table_scorer([raw]), "weight": w} for raw, w in ((0, 2), (0.8, 1), (1, 1.5))]
    (choice,) = numbers(toy_toolkit, *parts, count=1).run(Context()).choices
    assert (choice.score, choice.provider) == (pytest.approx(2.3), "counting")
    assert choice.scores == {"s0": 0, "s1": 0.8, "s2": 1}


@pytest.mark.parametrize("weight", [1, 0, -1])
@pytest.mark.parametrize("exhaustive", [False, True])
def test_a_veto_removes_whatever_the_weight(toy_toolkit, weight, exhaustive):
    pipeline = numbers(
        toy_toolkit, {"use": table_scorer([VETO, 1, VETO]), "weight": weight}, count=3
    )
    assert ranking(pipeline, exhaustive=exhaustive) == [(1, weight)]


def test_require_vetoes_a_lower_raw_score_before_the_curve(toy_toolkit):
    pipeline = numbers(toy_toolkit, {"use": "tenths", "require": 0.3, "curve": "inverse"})
    assert ranking(pipeline) == [(3, pytest.approx(0.7)), (4, pytest.approx(0.6))]


def test_the_domains_filter_has_the_last_word(toy_toolkit):
    pipeline = numbers(toy_toolkit, table_scorer([n / 13 for n in range(14)]), count=14)
    assert ranking(pipeline, 1) == [(12, 12 / 13)]


@pytest.mark.parametrize(
    ("curve", "value"),
    [
        ({"shape": "linear", "slope": -2, "intercept": 3}, 2.5),
        ({"shape": "inverse"}, 0.75),
        ({"shape": "power", "exponent": 0.5}, 0.5),
        ({"shape": "logistic", "steepness": 8}, 1 / (1 + math.e**2)),
        ({"shape": "bell", "midpoint": 0.75, "width": 0.5}, math.e**-0.5),
        ({"shape": "points", "points": [[0, 1], [0.5, 3], [1, 0]]}, 2),
    ],
)
def test_each_curve_at_a_quarter(toy_toolkit, curve, value):
    pipeline = numbers(
        toy_toolkit, {"use": table_scorer([0.25]), "curve": curve, "weight": 2}, count=1
    )
    assert ranking(pipeline) == [(0, pytest.approx(2 * value))]


CURVES = [
    None,
    "inverse",
    "power",
    "logistic",
    "bell",
    {"shape": "points", "points": [[0, 1], [0.3, -2], [1, 1]]},
]
SCORERS = st.fixed_dictionaries(
    {
        "seed": st.integers(0, 2**16),
        "levels": st.sampled_from([2, 3, 1000]),
        "vetoes": st.sampled_from([0, 0, 0.3, 0.8]),
        "cost": st.sampled_from(list(Cost)),
        "bounds": st.sampled_from([(0, 1), (-1, 2), (0, math.inf), (-math.inf, math.inf)]),
        "weight": st.sampled_from([0, 0.1, 1, 3, -1]),
        "curve": st.sampled_from(CURVES),
        "require": st.sampled_from([None, None, 0.4]),
        "least_batch": st.sampled_from([1, 24, 64, 64]),
    }
)


@given(
    st.lists(SCORERS, max_size=10),
    st.integers(1, 200),
    st.integers(1, 5),
    st.sampled_from([0, 0.5]),
    st.integers(0, 99),
)
def test_lazy_and_exhaustive_runs_choose_alike(toy_toolkit, specs, count, top, margin, seed):
    entries = []
    for spec in specs:
        rng, levels = np.random.default_rng(spec["seed"]), spec["levels"]
        scores = rng.integers(0, levels, count) / (levels - 1)
        scores[rng.random(count) < spec["vetoes"]] = VETO
        keys = {key: spec[key] for key in ("weight", "curve", "require")}
        scorer = table_scorer(scores, spec["cost"], spec["bounds"], None, spec["least_batch"])
        entries.append({"use": scorer, **keys})
    pipeline = numbers(toy_toolkit, *entries, count=count, selection={"margin": margin})
    lazy, full = (pipeline.run(Context(seed=seed), top, each).choices for each in (False, True))
    assert lazy == full
    assert full == pipeline.run(Context(seed=seed), None, True).choices[:top]


@pytest.mark.parametrize("promising", [20, 64, 100])
def test_the_first_round_takes_the_promising_candidates_and_no_others(toy_toolkit, promising):
    asked, cheap = [], [1] * promising + [0] * (200 - promising)
    costly = table_scorer([0.5] * 200, Cost.HIGH, asked=asked, least_batch=64)
    ranking(numbers(toy_toolkit, table_scorer(cheap), costly, count=200), 1)
    assert asked == list(range(promising))


def test_a_costly_scorer_sees_only_candidates_that_can_win(toy_toolkit):
    asked = []
    costly = {"use": table_scorer([0.5] * 13, Cost.HIGH, asked=asked), "weight": 0.25}
    cheap = table_scorer([n / 10 for n in range(13)], bounds=(0, 2))
    assert ranking(numbers(toy_toolkit, costly, cheap, count=13), 1) == [(12, 1.2 + 0.125)]
    assert asked == [12, 11]


def test_the_best_so_far_may_still_be_vetoed(toy_toolkit):
    last = {"use": table_scorer([1] + [VETO] * 12, Cost.HIGH), "weight": 0}
    assert ranking(numbers(toy_toolkit, "tenths", last, count=13), 1) == [(0, 0)]


def test_ties_are_broken_evenly_by_the_seed(toy_toolkit):
    pipeline = numbers(toy_toolkit, count=4)
    wins = Counter(ranking(pipeline, 1, seed)[0][0] for seed in range(2000))
    assert [wins[n] for n in range(4)] == pytest.approx([500] * 4, abs=60)


def test_a_margin_draws_among_those_near_the_best(toy_toolkit):
    pipeline = numbers(toy_toolkit, "tenths", count=10, selection={"margin": 0.25})
    orders = Counter(tuple(n for n, _ in ranking(pipeline, 3, seed)) for seed in range(900))
    assert orders == pytest.approx({(9, 8, 7): 300, (8, 9, 7): 300, (7, 9, 8): 300}, abs=45)


def test_fallbacks_are_tried_in_order_each_on_the_pipeline_itself(toy_toolkit):
    fallbacks = [
        {"id": "more", "settings": {"count": 7}},
        {"id": "lower", "scorers": [{"id": "s0", "require": 0.6}]},
        {"id": "both", "settings": {"count": 7}, "scorers": [{"id": "s0", "require": 0.6}]},
        {"id": "never", "settings": {"count": 11}},
    ]
    decision = numbers(toy_toolkit, {"use": "tenths", "require": 0.9}, fallbacks=fallbacks).run(
        Context()
    )
    assert (decision.best.candidate, decision.fallback) == (6, "both")
    assert decision.explain().fallback == "both"


def test_with_no_choice_it_says_why(toy_toolkit):
    strict = {"use": table_scorer([0] * 13 + [1]), "require": 1}
    decision = numbers(
        toy_toolkit, strict, count=14, fallbacks=[{"id": "none", "settings": {"count": 0}}]
    ).run(Context())
    assert decision.choices == []
    assert decision.reason == (
        "every candidate was vetoed: 13 by s0, 1 by unlucky; "
        "with the fallback 'none', no candidates came from counting"
    )


def test_a_profile_lasts_for_one_run(toy_toolkit):
    pipeline = toy_toolkit.pipeline("numbers/big")
    small = outwit.Profile(
        settings={"count": 3}, scorers=[{"use": "tenths", "weight": -1, "offset": 1}]
    )
    assert ranking(pipeline, profile=small) == [(0, -0.1), (1, -0.2), (2, -0.3)]
    assert ranking(pipeline, 1) == [(4, 0.4)]
    with pytest.raises(outwit.InputError, match=r"^profile: settings: unknown key 'cuont'"):
        pipeline.run(Context(), profile=outwit.Profile(settings={"cuont": 3}))


def test_an_explanation_has_every_candidate(toy_toolkit):
    providers = ["counting", {"use": "counting", "id": "teens", "start": 12}]
    scorers = [
        {"use": "tenths", "weight": 2, "require": 0.1},
        table_scorer({0: 1, 1: 0.5, 12: VETO, 13: 1}, Cost.HIGH),
    ]
    explanation = (
        numbers(toy_toolkit, *scorers, count=2, providers=providers).run(Context()).explain()
    )
    assert [attrs.astuple(each)[:6] for each in explanation.verdicts] == [
        (1, "counting", {"s0": 0.1, "s1": 0.5}, {"s0": 0.2, "s1": 0.5}, 0.7, None),
        (0, "counting", {"s0": 0, "s1": 1}, {"s0": 0, "s1": 1}, None, "s0"),
        (12, "teens", {"s0": 1, "s1": VETO}, {"s0": 2}, None, "s1"),
        (13, "teens", {"s0": 1, "s1": 1}, {"s0": 2, "s1": 1}, None, "unlucky"),
    ]
    assert list(explanation.timings) == [
        "provider counting",
        "provider teens",
        "scorer s0",
        "scorer s1",
    ]


class Dice(outwit.Provider):
    def generate(self, context):
        return context.rng(self).integers(100, 10**9, 30).tolist()


class Whim(outwit.Scorer):
    cost = Cost.HIGH

    def score(self, context, candidates):
        return context.noise(self, candidates)


def test_each_entry_has_its_own_stream(toy_toolkit):
    def drawn(*providers):
        return numbers(toy_toolkit, providers=list(providers)).generate(Context(seed=3))

    twice = drawn({"use": Dice, "id": "other"}, Dice)
    assert twice[30:] == drawn(Dice)
    assert not set(twice[:30]) & set(twice[30:])


def test_interleaved_runs_give_what_whole_ones_do(toy_toolkit):
    pipeline = numbers(toy_toolkit, Whim, Whim, providers=[Dice])
    running, results = {seed: pipeline.steps(Context(seed=seed), 2) for seed in range(4)}, {}
    while running:
        for seed, steps in list(running.items()):
            try:
                assert next(steps) > 0
            except StopIteration as end:
                results[seed] = end.value.choices
                del running[seed]
    assert results == {
        s: pipeline.run(Context(seed=s), 2, exhaustive=True).choices for s in range(4)
    }
    assert results[0][0].scores["s0"] != results[0][0].scores["s1"]


def test_a_pipeline_pickles_with_its_toolkit(toy_toolkit):
    pipeline = numbers(toy_toolkit, Whim, "tenths", providers=[{"use": Dice, "id": "d"}])
    copy = pickle.loads(pickle.dumps(pipeline))
    assert ranking(copy) == ranking(pipeline)
    assert ranking(copy.toolkit.pipeline("numbers/big"), 1) == [(4, 0.4)]


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (lambda n: 1 / 0, "raised ZeroDivisionError: division by zero"),
        (lambda n: [math.nan] * n, "returned NaN"),
        (lambda n: [VETO] * (n - 1) + [math.nan], "returned NaN"),
        (lambda n: [0.5] * (n + 1), "returned 6 scores for 5 candidates"),
        (lambda n: 0.5, r"returned the shape \(\) for 5"),
        (lambda n: None, "returned None, not numbers"),
        (lambda n: ["0.5"] * n, "not numbers"),
        (lambda n: [1.5] * n, r"returned 1.5, outside its bounds \(0, 1\)"),
        (lambda n: [-0.1] * n, "returned -0.1, outside"),
        (lambda n: [math.inf] * n, "returned inf, outside"),
    ],
)
def test_a_faulty_scorer_is_named(toy_toolkit, result, message):
    class Faulty(outwit.Scorer):
        name = "faulty"
        cost = Cost.LOW

        def score(self, context, candidates):
            return result(len(candidates))

    with pytest.raises(outwit.ComponentError, match=f"^the scorer 'faulty' of tests .*{message}"):
        numbers(toy_toolkit, Faulty).run(Context())


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (lambda: {}["x"], "raised KeyError"),
        (lambda: None, "returned None"),
        (lambda: range(10**9), "limit of 200,000"),
    ],
)
def test_a_faulty_provider_is_named(toy_toolkit, result, message):
    class Faulty(outwit.Provider):
        def generate(self, context):
            return result()

    with pytest.raises(outwit.ComponentError, match=f"^the provider 'Faulty' of tests .*{message}"):
        numbers(toy_toolkit, providers=[Faulty]).run(Context())


@pytest.mark.parametrize("top", [0, -1, 1.5, "2"])
def test_top_must_be_a_count(toy_toolkit, top):
    with pytest.raises(outwit.InputError, match="top: expected a whole number"):
        toy_toolkit.pipeline("numbers/big").run(Context(), top)
