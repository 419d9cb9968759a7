import copy
import math
import pickle
import random
from types import SimpleNamespace

import attrs
import pytest

import outwit
from outwit import InputError
from outwit.plugins.utility import Candidate, Chooser, choose_all
from outwit.providers.utility import Option
from outwit.scorers.general import Value

OPTIONS = ("eat", "fight", "rest", "wave")


class Greeting(Candidate):
    """A third party's own kind of candidate."""


@outwit.provider(domain="utility")
def gestures(context):
    """It offers another provider's option too, and draws from the context's seed."""
    friends = context.targets("friends")[: context.pick("gestures", [0, 1, 2])]
    return [Candidate("eat"), *(Greeting("wave", each) for each in friends)]


@attrs.frozen
class Shy(Option):
    def generate(self, context):
        return super().generate(context)[:1]


@attrs.frozen
class Halved(Value):
    def score(self, context, candidates):
        return super().score(context, candidates) / 2


@attrs.frozen
class Capped(outwit.FactScorer):
    of: str

    def rate(self, values):
        return (values < 0.8) * 0.5


@outwit.scorer(domain="utility", cost=outwit.Cost.HIGH)
def whim(context, candidates, subject: str = "friends"):
    draws = context.noise("whim", [len(each.option) for each in candidates])
    is_lonely = not context.subject(subject)
    return [
        outwit.VETO if is_lonely and draw < 0.3 else 1.0 if type(each) is Greeting else draw
        for each, draw in zip(candidates, draws, strict=True)
    ]


class Shout(outwit.Action):
    def is_available(self, context, choice):
        return context.fact("armed")

    def perform(self, context, choice):
        return "Ho!"


def some_when(rng):
    conditions = [
        ("option", rng.choice(OPTIONS)),
        ("option", rng.sample(OPTIONS, 2)),
        ("armed", True),
        ("home.stock", {"above": 0.2}),
        ("target.worth", {"below": 0.9}),
        ("time", {"above": 1.5}),
    ]
    return dict(rng.sample(conditions, rng.choice([0, 1, 1, 2, 3])))


def some_scorer(rng, number):
    of = rng.choice(["need", "armed", "home.stock", "target.worth", "time"])
    uses = [{"use": "value", "of": of, "range": rng.choice([[0, 1], [1.2, -0.1]])}] * 4
    uses += [{"use": "constant"}, {"use": whim}, {"use": whim, "subject": "things"}]
    uses += [{"use": Halved, "of": of}, {"use": Capped, "of": of}]
    extras = [{}, {}, {"curve": "logistic"}, {"curve": "power"}, {"require": 0.3}]
    entry = {
        "id": f"scorer {number}",
        "weight": rng.choice([0, 0.3, 1, 1, 2]),
        "when": some_when(rng),
    }
    return rng.choice(uses) | rng.choice(extras) | entry


def some_pipeline(rng):
    providers = [
        {"use": rng.choice(["option", "option", Shy]), "id": option}
        | {"targets": rng.choice([None, "things", "friends", "home.guests"])}
        | rng.choice([{}, {"cooldown": 2}, {"cooldown": 1, "duration": 2}])
        | rng.choice([{}, {}, {"when": some_when(rng)}])
        for option in OPTIONS
    ]
    scorers = [some_scorer(rng, number) for number in range(rng.choice([0, 2, 5, 12]))]
    lenient = {"id": "lenient", "replace": ["scorers"], "settings": {"inertia": 0.5}}
    return {
        "domain": "utility",
        "combine": rng.choice(["sum", "product"]),
        "settings": {"inertia": rng.choice([0, 1e-10, 0.2])},
        "selection": {"margin": rng.choice([0, 0, 0.3])},
        "providers": providers + rng.choice([[], [gestures]]),
        "scorers": scorers,
        "actions": rng.choice([[], [], [{"use": Shout, "id": "fight"}]]),
        "fallbacks": rng.choice([[], [lenient]]),
    }


def some_inputs(rng, kept):
    def level():
        return rng.choice([0, 0.5, 1, None, rng.random(), rng.random()])

    def things():
        fresh = [{"id": n, "worth": level()} for n in range(3)]
        items = rng.sample([*kept, *fresh, {"worth": 0.5}, None], rng.randrange(5))
        return rng.choice([items, items, tuple(items), None, kept[0]])

    inputs = {"need": level(), "armed": rng.random() < 0.7, "things": things(), "friends": things()}
    inputs["home"] = SimpleNamespace(stock=level(), guests=things())
    inputs |= rng.choice([{}, {"target": kept[1]}, {"time": 0.25}])
    return rng.choice([inputs, SimpleNamespace(**inputs)])


def outcome(chooser):
    """All that a game can see of the last choice, and all that the next will depend on."""
    decision = chooser.last_decision
    contexts = [attrs.asdict(c, recurse=False) for c in (decision.context, chooser.context({}))]
    types = [type(each.candidate) for each in decision.choices]
    return decision.choices, types, decision.action, decision.fallback, decision.reason, contexts


def decided_singly(*_, **__):
    raise AssertionError("the crowd was not scored as one batch")


@pytest.mark.parametrize("seed", range(40))
def test_it_gives_what_each_choose_gives_and_leaves_the_same_state(seed, monkeypatch):
    rng = random.Random(seed)
    pipelines = [Chooser(some_pipeline(rng)).pipeline for _ in range(2)] * 10
    rng.shuffle(pipelines)
    alone, together = ([Chooser(p, seed=n) for n, p in enumerate(pipelines)] for _ in range(2))
    kept = [SimpleNamespace(worth=rng.choice([0.5, rng.random()])) for _ in range(3)]
    for dt in (0, 1, 0.5, 1, 2):
        inputs = [some_inputs(rng, kept) for _ in pipelines]
        expected = [each.choose(given, dt) for each, given in zip(alone, inputs, strict=True)]
        with monkeypatch.context() as patch:
            patch.setattr("outwit.core.running.runner.Runner.decide", decided_singly)
            choices = choose_all(together, inputs, dt)
        assert choices == expected
        assert all(a.target is b.target for a, b in zip(choices, expected, strict=True) if a)
        assert list(map(outcome, together)) == list(map(outcome, alone))
    ours, theirs = (each[0].last_decision.explain() for each in (together, alone))
    assert (ours.verdicts, ours.reason) == (theirs.verdicts, theirs.reason)


def village(count=10):
    pipeline = Chooser("utility/villager").pipeline
    states = [{"hunger": 80, "energy": 60, "food": [{"distance": 3}]} for _ in range(count)]
    return [Chooser(pipeline, seed=seed) for seed in range(count)], states


@pytest.mark.parametrize("count", [0, 1, 50])
def test_a_crowd_of_any_size_eats_and_then_works(count):
    choosers, states = village(count)
    for option, score in (("eat", math.sqrt(0.8 * 0.9)), ("work", 0.6)):
        choices = choose_all(iter(choosers), iter(states), dt=0.1)
        assert [(c.option, c.score) for c in choices] == [(option, pytest.approx(score))] * count


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"hunger": math.nan}, "the scorer 'hungry': the fact 'hunger' is NaN"),
        ({"hunger": "80"}, "the fact 'hunger' is '80', not a number"),
        ({"food": [{"distance": math.nan}]}, "the fact 'target.distance' is NaN"),
        ({"food": [{"Distance": 3}]}, "did you mean 'Distance'"),
        ({"food": iter([])}, "the input 'food' is an iterator"),
    ],
)
def test_a_bad_input_is_named_with_its_place_and_no_chooser_changes(changes, message):
    (first, good), (second, bad) = village(), village()
    bad[3] |= changes
    with pytest.raises(InputError, match=message) as caught:
        choose_all(first + second, good + bad, dt=1)
    assert caught.value.__notes__ == ["while deciding for choosers[13]"]
    assert {(each.time, each.last_decision) for each in first + second} == {(0, None)}


def test_bad_arguments_are_refused():
    choosers, states = village()
    for arguments, message in [
        ((choosers, states[1:]), "one for each of 10 choosers, got 9"),
        ((choosers[:1] * 2, states[:2]), "listed twice"),
        ((["utility/villager"], states[:1]), "expected a Chooser, got str"),
        ((choosers, [*states[1:], None]), "expected a mapping or an object"),
        ((choosers, states, -1), "dt"),
    ]:
        with pytest.raises(InputError, match=message):
            choose_all(*arguments)


def test_a_copy_of_one_chooser_takes_nothing_of_the_others():
    choosers, states = village()
    states[5]["lock"] = (each for each in "nothing can copy this")
    choose_all(choosers, states)
    for twin in (pickle.loads(pickle.dumps(choosers[0])), copy.deepcopy(choosers[1])):
        assert twin.last_decision.best.option == "eat"
        assert twin.choose(states[0]).option == "work"
