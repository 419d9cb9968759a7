"""The rules of scoring, on a batch and on a single candidate alike."""

import math

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import outwit
from outwit import VETO, Context, Cost
from tests.toys import Pile, numbers, ranking, table_scorer


def nim(toolkit, *scorers):
    """A domain with no filter, whose batches of one take the path without arrays."""
    entries = [{"id": f"s{index}", **each} for index, each in enumerate(scorers)]
    return toolkit.pipeline(domain="nim", scorers=entries)


@pytest.mark.parametrize("batch", [[0], [1], [2], [1, 2], [0, 1], [0, 1, 2]])
@pytest.mark.parametrize("exhaustive", [False, True])
def test_a_score_equal_to_require_passes(toy_toolkit, batch, exhaustive):
    scores = [math.nextafter(0.5, 0), 0.5, 0.75]
    pipeline = nim(toy_toolkit, {"use": table_scorer(scores), "require": 0.5})
    kept = pipeline.evaluate(Pile(stones=1), batch, None, exhaustive)
    assert {choice.candidate for choice in kept} == set(batch) - {0}


SCORER = st.fixed_dictionaries(
    {
        "use": st.sampled_from([VETO, 0, 0.1, 0.4, 0.7, 1.0]).map(lambda x: table_scorer([x, x])),
        "weight": st.sampled_from([0, 0.1, 3, -1]),
        "curve": st.sampled_from([None, "inverse", "logistic"]),
        "require": st.sampled_from([None, None, 0, 0.4]),
    }
)


@given(st.lists(SCORER, max_size=4))
def test_a_candidate_scores_the_same_alone_as_in_a_batch(toy_toolkit, scorers):
    pipeline, context = nim(toy_toolkit, *scorers), Pile(stones=1)
    together = pipeline.evaluate(context, [0, 1], None)
    assert pipeline.evaluate(context, [0]) == [each for each in together if each.candidate == 0]


@pytest.mark.parametrize("score", [1.5, -0.5, math.nan, math.inf, "0.5"])
def test_a_single_candidates_score_is_checked_too(toy_toolkit, score):
    with pytest.raises(outwit.ComponentError, match=r"the scorer 'Table' of .* returned"):
        nim(toy_toolkit, {"use": table_scorer([score])}).evaluate(Pile(stones=1), [0])


def test_a_searchs_explanation_has_each_share(toy_toolkit):
    class OnePly(outwit.Domain):
        name = "one_ply"

        def decide(self, pipeline, context, *, top, exhaustive):
            return [attrs.evolve(*pipeline.evaluate(context, [0]), provider="me")]

        @outwit.hookimpl
        def outwit_domains(self):
            return [self]

    scorers = [{"use": table_scorer([0.25]), "weight": 2, "curve": "inverse"}]
    pipeline = outwit.Toolkit([OnePly()], ["outwit"]).pipeline(domain="one_ply", scorers=scorers)
    (verdict,) = pipeline.run(Context()).explain().verdicts
    assert attrs.astuple(verdict)[:6] == (0, "me", {"Table": 0.25}, {"Table": 1.5}, 1.5, None)


@attrs.frozen
class Valley(outwit.Curve):
    """Least at its floor."""

    shape = "valley"
    floor: float = 0.5

    def __call__(self, raw):
        return np.abs(raw - self.floor)

    def turning_points(self):
        return (self.floor,)


def test_a_lazy_run_bounds_a_curve_at_its_turning_point(toy_toolkit):
    valley = {"use": table_scorer([0, 0.5], Cost.HIGH), "curve": Valley(), "weight": -1}
    pipeline = numbers(toy_toolkit, table_scorer([1, 0.75]), valley, count=2)
    assert ranking(pipeline, 1) == [(1, 0.75)]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda raw: raw * (1 - raw), r"returned 0.25 for the raw score 0.5, .*`turning_points`"),
        (lambda raw: raw * (raw - 1), "returned -0.25 for the raw score 0.5"),
        (lambda raw: np.where(raw == 0.5, np.nan, raw), "returned nan for the raw score 0.5$"),
        (lambda raw: raw[:2], r"returned the shape \(2,\) for 3 scores"),
        (lambda raw: {}["x"], "raised KeyError"),
        (lambda raw: raw if len(raw) == 2 else 1 / 0, "raised ZeroDivisionError"),
    ],
)
def test_a_faulty_curve_is_named(toy_toolkit, function, message):
    class Faulty(outwit.Curve):
        shape = "faulty"

        def __call__(self, raw):
            return function(raw)

    entry = {"use": table_scorer([0, 0.5, 1]), "curve": Faulty()}
    with pytest.raises(outwit.ComponentError, match=f"^the curve 'faulty' of tests {message}"):
        numbers(toy_toolkit, entry, count=3).run(Context())


def test_the_common_shapes():
    assert outwit.rising([1, 2, 4, 10, 11], 2, 10).tolist() == [0, 0, 0.25, 1, 1]
    assert outwit.rising([1, 4, math.inf], 10, 2).tolist() == [1, 0.75, 0]
    assert outwit.rising([1, 2, 3], 2, 2).tolist() == [0, 1, 1]
    assert outwit.peaked([-1, 1, 4, 7, math.inf], 4).tolist() == [0, 0.25, 1, 0.25, 0]
    with pytest.raises(outwit.InputError, match="best: expected a number above 0, got 0"):
        outwit.peaked([1], 0)


@pytest.mark.parametrize(
    ("shape", "parameters"),
    [("linear", {"slope": 0.3}), ("inverse", {}), ("logistic", {"steepness": -7})]
    + [("power", {"exponent": each}) for each in (0.5, 1.7, 2, 3)],
)
def test_a_curve_gives_a_float_exactly_what_it_gives_an_array(toy_toolkit, shape, parameters):
    curve, raw = toy_toolkit.find("curves", shape)(**parameters), np.linspace(-1, 2, 1001)
    assert curve.takes_floats
    assert [curve(each) for each in raw.tolist()] == curve(raw).tolist()


@pytest.mark.parametrize(
    ("rate", "message"),
    [(lambda v: v + 5, "outside its bounds"), (lambda v: v.wrong, "raised AttributeError")],
)
def test_a_scorer_of_one_fact_is_held_to_its_contract(toy_toolkit, rate, message):
    class Faulty(outwit.FactScorer):
        of = "time"

        def rate(self, values):
            return rate(values)

    with pytest.raises(outwit.ComponentError, match=f"'Faulty' .*{message}"):
        nim(toy_toolkit, {"use": Faulty}).evaluate(Pile(stones=1), [0, 1])
