"""`when`, `subject` and `combine`, in a domain that the core has never heard of."""

import enum
import math
import pickle
import tomllib
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import attrs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import outwit
from outwit import VETO, Cost, InputError
from outwit.core.loading.writing import as_text
from tests.toys import numbers, table_scorer


@attrs.frozen(kw_only=True)
class Room(outwit.Context):
    data: dict = attrs.Factory(dict)

    def known_subjects(self):
        return {"doors": [1, 4], "windows": []}

    def known_facts(self):
        return {
            **super().known_facts(),
            **self.data,
            "number": outwit.PerCandidate(np.array),
            "parity": outwit.PerCandidate(lambda batch: [("even", "odd")[n % 2] for n in batch]),
            "box": outwit.PerCandidate(lambda batch: [self.data["boxes"][n] for n in batch]),
        }


@outwit.scorer(domain=("numbers", "nim"), cost=Cost.HIGH)
def at_subject(context, candidates, subject="doors"):
    """1 for a number that is in the subject."""
    return [each in context.subject(subject) for each in candidates]


@outwit.provider(domain="numbers")
def of_subject(context, *, subject: str, times=1):
    """The numbers of the subject."""
    return [times * each for each in context.subject(subject)]


class Mood(enum.Enum):
    CALM = 1


def totals(pipeline, exhaustive=False, **data):
    choices = pipeline.run(Room(data=data), None, exhaustive).choices
    return {choice.candidate: choice.score for choice in choices}


def constant(score, **keys):
    return {"use": table_scorer([score] * 20, bounds=(-1, 4)), **keys}


@pytest.mark.parametrize(
    ("when", "rows"),
    [
        ({"health": {"below": 0.3}}, range(5)),
        ({"health": {"below": 0.2}}, []),
        ({"health": {"above": 0.2}}, []),
        ({"health": 0.2, "armed": True}, range(5)),
        ({"health": 0.2, "armed": False}, []),
        ({"number": {"above": 1, "below": 4}}, [2, 3]),
        ({"number": 3}, [3]),
        ({"number": [0, 3]}, [0, 3]),
        ({"parity": "odd", "number": {"above": 1}}, [3]),
        ({"gun.rounds": {"above": 2}}, range(5)),
        ({"gun": {"rounds": {"above": 3}}}, []),
        ({"mood": "CALM"}, range(5)),
        ({"mood": Mood.CALM}, range(5)),
        ({"mood": 2}, []),
        ({"enemy.health": {"below": 1}}, []),
        ({"number": {"below": 3}, "box.size": {"above": 1}}, [2]),
        ({"armed": False, "not_there_while_unarmed": 1}, []),
        ({}, range(5)),
    ],
)
def test_a_scorer_takes_part_only_where_all_conditions_hold(toy_toolkit, when, rows):
    data = {"health": 0.2, "armed": True, "gun": SimpleNamespace(rounds=3), "mood": Mood.CALM}
    data |= {"enemy": None, "boxes": [{"size": 1}, None, SimpleNamespace(size=2), "no", "no"]}
    pipeline = numbers(toy_toolkit, constant(1, when=when))
    assert totals(pipeline, **data) == {n: float(n in rows) for n in range(5)}


@pytest.mark.parametrize("exhaustive", [False, True])
def test_where_it_fails_there_is_no_score_no_curve_and_no_veto(toy_toolkit, exhaustive):
    asked = []
    scorer = table_scorer([VETO, VETO, 0, 0, 0.75], asked=asked)
    entry = {"use": scorer, "curve": "inverse", "require": 0.5, "when": {"parity": "even"}}
    pipeline = numbers(toy_toolkit, entry)
    assert totals(pipeline, exhaustive) == {1: 0, 3: 0, 4: 0.25}
    assert asked == [0, 2, 4]
    verdicts = {each.candidate: each for each in pipeline.run(Room()).explain().verdicts}
    assert (verdicts[1].raw, verdicts[1].weighted, verdicts[2].vetoed_by) == ({}, {}, "s0")


def test_a_single_candidate_obeys_when_and_product_too(toy_toolkit):
    scorers = [constant(0.25, id="a"), constant(1, id="b"), constant(0, id="c", when={"time": 1})]
    pipeline = toy_toolkit.pipeline(domain="nim", scorers=scorers, combine="product")
    assert pipeline.evaluate(Room(), [0]) == [outwit.Choice(0, 0.5, {"a": 0.25, "b": 1})]
    assert pipeline.evaluate(Room(time=1), [0]) == []


def test_a_provider_gives_only_what_its_conditions_admit(toy_toolkit):
    providers = [
        {"use": "counting", "id": "never", "when": {"time": {"above": 5}}},
        {"use": "counting", "id": "odd", "when": {"parity": "odd"}},
        {"use": "counting", "id": "high", "start": 20, "when": {"number": 21}},
    ]
    choices = numbers(toy_toolkit, providers=providers).run(Room(), None).choices
    assert {c.candidate: c.provider for c in choices} == {1: "odd", 3: "odd", 21: "high"}
    decision = numbers(toy_toolkit, providers=providers[:1]).run(Room())
    assert decision.reason == "no candidates came from never"


def test_an_action_is_drawn_or_named_only_while_its_conditions_hold(toy_toolkit):
    actions = [{"use": "nap", "when": {"time": {"below": 22}}}, {"use": "hunt", "weight": 1e-9}]
    cat = toy_toolkit.pipeline(domain="cat", actions=actions)
    assert [cat.run(Room(time=time)).action.name for time in (21, 23)] == ["nap", "hunt"]
    with pytest.raises(InputError, match="'nap': an action cannot test 'number'"):
        toy_toolkit.pipeline("cat/day", actions=[{"id": "nap", "when": {"number": 1}}]).run(Room())


@pytest.mark.parametrize("exhaustive", [False, True])
@pytest.mark.parametrize(
    ("when", "message"),
    [
        ({"helth": 1}, "unknown fact 'helth'; did you mean 'health'"),
        ({"gun.ronds": 1}, "the fact 'gun.ronds' is not in 'gun': .* did you mean 'rounds'"),
        ({"gun.__class__": 1}, "the fact 'gun.__class__' is not in 'gun'"),
        ({"box.sise": 1}, "the fact 'box.sise' is not in 'box': .* did you mean 'size'"),
        ({"health": {"under": 1}}, "unknown fact 'health.under': 0.2 has no 'under'"),
        ({"broken": {"below": 1}}, "the fact 'broken' is NaN"),
        ({"box.size": {"below": 1}}, "the fact 'box.size' is NaN"),
        ({"parity": {"below": 1}}, "the fact 'parity' is 'even', not a number"),
        ({"health": "0.2"}, "the fact 'health' is 0.2, not text; write '0.2' without quotes"),
        ({"gun.rounds": ["none", "true"]}, "the fact 'gun.rounds' is 3, not text; write 'true'"),
        ({"boxes": 1}, "the fact 'boxes' is .*, not one value"),
    ],
)
def test_a_fact_that_cannot_be_used_is_named(toy_toolkit, when, message, exhaustive):
    data = {"health": 0.2, "broken": np.float32("nan"), "gun": SimpleNamespace(rounds=3)}
    pipeline = numbers(toy_toolkit, constant(1, when=when))
    with pytest.raises(InputError, match=f"^the `when` of 's0': {message}"):
        totals(pipeline, exhaustive, **data, boxes=[{"size": math.nan}] * 5)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"when": {"a": {"bellow": 1}}}, "when.a: unknown key 'bellow'; did you mean 'below'"),
        ({"when": {"a": {"below": 1, "least": 0}}}, "when.a: unknown key 'least'"),
        ({"when": {"a": {"below": "1"}}}, "when.a.below: expected a number"),
        ({"when": {"a": {"below": 1, "above": 1}}}, "no number is above 1 and below 1"),
        ({"when": {"a": {}}}, "when.a: expected a value"),
        ({"when": {"a": []}}, "when.a: expected at least one value"),
        ({"when": {"a": math.nan}}, "when.a: expected a finite number"),
        ({"when": {"a": "<= 0.3"}}, "when.a: '<= 0.3' is only text; .* `below` or `above`"),
        ({"when": "a < 1"}, "when: expected a table"),
        ({"subject": "doors"}, "'Table' takes no subject"),
    ],
)
def test_a_malformed_entry_is_refused_on_loading(toy_toolkit, keys, message):
    with pytest.raises(InputError, match=rf"^pipeline: scorers\[0\].*{message}"):
        numbers(toy_toolkit, constant(1, **keys))


def test_a_component_is_aimed_at_a_subject(toy_toolkit):
    providers = [{"use": of_subject, "subject": "doors", "times": 4}]
    assert totals(numbers(toy_toolkit, at_subject, providers=providers)) == {4: 1, 16: 0}
    empty = numbers(toy_toolkit, {"use": at_subject, "subject": "windows"}, count=1)
    assert totals(empty) == {0: 0}


def test_an_unknown_subject_is_refused_even_if_its_scorer_is_never_reached(toy_toolkit):
    misspelt = {"use": at_subject, "subject": "dors"}
    with pytest.raises(InputError, match="'s1': unknown subject 'dors'; did you mean 'doors'"):
        totals(numbers(toy_toolkit, constant(VETO), misspelt))
    with pytest.raises(InputError, match="'of_subject': unknown subject 'dors'"):
        totals(numbers(toy_toolkit, providers=[{"use": of_subject, "subject": "dors"}]))
    assert totals(numbers(toy_toolkit, misspelt | {"when": {"time": 9}}, count=1)) == {0: 0}


@pytest.mark.parametrize(
    ("scorers", "total"),
    [
        ([], 1),
        ([constant(0.8)], 0.8),
        ([constant(0.8)] * 9, 0.8),
        ([constant(0.9), constant(0.4)], 0.6),
        ([constant(0.125), constant(1, weight=2)], 0.5),
        ([constant(0.25), constant(4)], 1),
        ([constant(0.2, curve="inverse"), constant(0, weight=0)], 0.8),
        ([constant(0.3), constant(0, when={"time": 5})], 0.3),
        ([constant(1e-6, weight=100)] * 9, 1e-6),
    ],
)
def test_a_product_is_a_weighted_geometric_mean(toy_toolkit, scorers, total):
    pipeline = numbers(toy_toolkit, *scorers, count=1, combine="product")
    assert totals(pipeline) == {0: pytest.approx(total)}
    [verdict] = pipeline.run(Room()).explain().verdicts
    assert math.prod(verdict.weighted.values()) == pytest.approx(total)


@pytest.mark.parametrize("zero", [constant(0), constant(-0.5), constant(1, curve="inverse")])
def test_in_a_product_zero_rules_out(toy_toolkit, zero):
    unbounded = {"use": table_scorer([9] * 5, Cost.HIGH, (0, math.inf)), "weight": 3}
    pipeline = numbers(toy_toolkit, unbounded, zero | {"when": {"number": 2}}, combine="product")
    assert totals(pipeline) == dict.fromkeys([0, 1, 3, 4], 9)
    assert pipeline.run(Room()).explain().verdicts[-1].vetoed_by == "s1"


def test_a_product_refuses_a_negative_weight(toy_toolkit):
    with pytest.raises(InputError, match=r"the weight of 's0' is negative.*inverse"):
        numbers(toy_toolkit, constant(1, weight=-1), combine="product")


def test_a_product_is_lazy_too(toy_toolkit):
    asked = []
    scorers = table_scorer([0.1, 0.9, 0.2]), table_scorer([0.9] * 3, Cost.HIGH, asked=asked)
    assert (
        numbers(toy_toolkit, *scorers, count=3, combine="product").run(Room()).best.candidate == 1
    )
    assert asked == [1]


SCORER = st.fixed_dictionaries(
    {
        "use": st.builds(
            table_scorer,
            st.lists(
                st.sampled_from([VETO, 0, 0.1, 0.3, 0.3, 0.7, 1, 1]), min_size=15, max_size=15
            ),
            st.sampled_from(list(Cost)),
        ),
        "weight": st.sampled_from([0, 0.5, 1, 3]),
        "curve": st.sampled_from([None, "inverse", {"shape": "linear", "intercept": -2}]),
        "require": st.sampled_from([None, None, 0.2]),
        "when": st.sampled_from([{}, {"parity": "odd"}, {"number": {"below": 6}}, {"time": 1}]),
    }
)


def by_hand(scorers, combine, number):
    """A candidate's total, straight from the rules; None if it is removed."""
    holds = {"parity": number % 2, "number": number < 6, "time": False}
    terms = []
    for entry in (each for each in scorers if all(holds[fact] for fact in each["when"])):
        [raw] = entry["use"].score(None, [number])
        if raw == VETO or raw < (entry["require"] or 0):
            return None
        value = {"None": raw, "inverse": 1 - raw}.get(str(entry["curve"]), raw - 2)
        terms += [(value, entry["weight"])] if entry["weight"] else []
    if combine == "sum":
        return sum(value * weight for value, weight in terms)
    if any(value <= 0 for value, _ in terms):
        return None
    return math.exp(sum(w * math.log(v) for v, w in terms) / (sum(w for _, w in terms) or 1))


@settings(max_examples=60)
@given(st.lists(SCORER, max_size=4), st.sampled_from(["sum", "product"]), st.sampled_from([0, 0.2]))
def test_lazy_and_exhaustive_runs_agree_with_the_rules(toy_toolkit, scorers, combine, margin):
    keys = {"count": 15, "combine": combine, "selection": {"margin": margin}}
    pipeline = numbers(toy_toolkit, *scorers, **keys)
    expected = {n: by_hand(scorers, combine, n) for n in range(15) if n != 13}
    assert totals(pipeline, True) == pytest.approx(
        {n: t for n, t in expected.items() if t is not None}
    )
    for top in (1, 3):
        assert pipeline.run(Room(), top).choices == pipeline.run(Room(), top, True).choices


def test_sliced_and_threaded_runs_agree_with_whole_ones(toy_toolkit):
    early = {"use": at_subject, "when": {"time": {"below": 2}, "number": {"above": 1}}}
    pipeline = numbers(toy_toolkit, "tenths", early, count=9, combine="product")
    contexts = [Room(time=time) for time in range(4)]
    whole = [pipeline.run(each, 2, True).choices for each in contexts]
    assert [each[0].candidate for each in whole] == [4, 4, 8, 8]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda each: pipeline.run(each, 2).choices, contexts)) == whole
    running, sliced = {row: pipeline.steps(each, 2) for row, each in enumerate(contexts)}, {}
    while running:
        for row, steps in list(running.items()):
            try:
                next(steps)
            except StopIteration as end:
                sliced[row] = end.value.choices
                del running[row]
    assert sliced == dict(enumerate(whole))


def test_replace_drops_an_inherited_list(toy_toolkit):
    base = {"scorers": [{"use": "tenths", "weight": 5, "offset": 1}, constant(1, id="one")]}
    pipeline = toy_toolkit.pipeline("numbers/big", **base)
    profile = outwit.Profile(replace=["scorers"], scorers=["tenths"])
    assert totals(pipeline.changed(profile)) == {n: n / 10 for n in range(5)}
    assert toy_toolkit.pipeline("numbers/big", replace="scorers").scorers == ()
    with pytest.raises(InputError, match=r"replace\[0\]: .* did you mean 'scorers'"):
        toy_toolkit.pipeline("numbers/big", replace=["scorer"])


def test_all_of_it_survives_writing_and_pickling(toy_toolkit):
    when = {"gun": {"rounds": {"above": 1, "below": 9}}, "parity": ["odd", "x"], "armed": True}
    pipeline = toy_toolkit.pipeline(
        "numbers/big",
        combine="product",
        scorers=[{"id": "tenths", "when": when, "curve": "inverse"}],
        fallbacks=[
            {"id": "plain", "replace": ["scorers"], "combine": "sum", "scorers": ["tenths"]}
        ],
    )
    written = toy_toolkit.pipeline(tomllib.loads(as_text(pipeline.to_table())))
    for copy in (written, pickle.loads(pickle.dumps(pipeline))):
        plain = copy.fallbacks["plain"]
        assert (copy.combine, copy.scorers) == ("product", pipeline.scorers)
        assert (plain.combine, plain.scorers) == (
            "sum",
            toy_toolkit.pipeline("numbers/big").scorers,
        )


def test_a_function_is_a_component_of_each_of_its_domains():
    from tests import toys

    class Plugin:
        @outwit.hookimpl
        def outwit_scorers(self):
            return [at_subject]

    toolkit = outwit.Toolkit([toys, Plugin()], ["outwit"])
    for domain in ("numbers", "nim"):
        [entry] = toolkit.pipeline(domain=domain, scorers=["at_subject"]).scorers
        assert pickle.loads(pickle.dumps(entry.component)) == at_subject(subject="doors")
    assert toolkit.find("scorers", "at_subject") is at_subject
    assert toolkit.offered("scorers").count(at_subject) == 1
    with pytest.raises(InputError, match="is for the domain 'numbers' or 'nim', not 'cat'"):
        toolkit.pipeline(domain="cat", scorers=[at_subject])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "missing key 'subject'"),
        ({"subject": 3}, "subject: expected text"),
        ({"subject": "doors", "times": "2"}, "times: expected a whole number or a number"),
        ({"subject": "doors", "time": 2}, "did you mean 'times'"),
    ],
)
def test_a_functions_parameters_are_checked(toy_toolkit, keys, message):
    with pytest.raises(InputError, match=message):
        numbers(toy_toolkit, providers=[{"use": of_subject, **keys}])


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda context: 0, "must first take context and candidates"),
        (lambda context, *, candidates: 0, "must first take context and candidates"),
        (lambda context, candidates, **more: 0, r"needs a name, unlike \*\*more"),
        (lambda context, candidates, weight=1: 0, "cannot be called 'weight'"),
        (lambda context, candidates, cost=1: 0, "cannot be called 'cost'"),
        (Room, "expected a function"),
    ],
)
def test_a_function_of_the_wrong_shape_is_refused(function, message):
    with pytest.raises(InputError, match=message):
        outwit.scorer(domain="numbers")(function)
