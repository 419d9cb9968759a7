"""Three small games that the core has never heard of."""

import attrs
import numpy as np

import outwit

# Numbers: candidates are rows of a table of scores.


@attrs.frozen
class NumbersSettings:
    count: int = 5


class Numbers(outwit.Domain):
    """Pick a whole number."""

    name = "numbers"
    settings_type = NumbersSettings

    def accepts(self, context, candidates):
        return {"unlucky": [number != 13 for number in candidates]}


@attrs.frozen
class Counting(outwit.Provider):
    """The first few numbers."""

    name = "counting"
    domain = "numbers"
    start: int = attrs.field(default=0, validator=attrs.validators.ge(0))

    def generate(self, context):
        return list(range(self.start, self.start + context.settings.count))


@attrs.frozen
class Doubled(outwit.Provider):
    """Twice what another provider gives."""

    name = "doubled"
    domain = "numbers"
    inner: outwit.Provider | None = None

    def generate(self, context):
        return [2 * number for number in self.inner.generate(context)]


@attrs.frozen
class Tenths(outwit.Scorer):
    """A tenth of the number, up to 1.

    Parameters:
        offset: Added to the number
            first.
    """

    name = "tenths"
    domain = "numbers"
    cost = outwit.Cost.LOW
    offset: float = 0.0

    def score(self, context, candidates):
        return np.clip((np.array(candidates) + self.offset) / 10, 0, 1)


def table_scorer(scores, cost=outwit.Cost.LOW, bounds=(0, 1), asked=None, least_batch=1):
    """A scorer that gives number n the score `scores[n]`, and notes what it was asked."""

    def score(self, context, candidates):
        (asked if asked is not None else []).extend(candidates)
        return [scores[number] for number in candidates]

    members = {"cost": cost, "bounds": bounds, "least_batch": least_batch, "score": score}
    return type("Table", (outwit.Scorer,), members)()


def numbers(toolkit, *scorers, count=5, **keys):
    """A pipeline over the first `count` numbers, whose scorers have the ids s0, s1 and so on."""
    entries = [
        {"id": f"s{index}", **(each if isinstance(each, dict) else {"use": each})}
        for index, each in enumerate(scorers)
    ]
    keys = {"providers": ["counting"], "settings": {"count": count}, **keys}
    return toolkit.pipeline(domain="numbers", scorers=entries, **keys)


def ranking(pipeline, top=None, seed=0, **options):
    return [
        (c.candidate, c.score)
        for c in pipeline.run(outwit.Context(seed=seed), top, **options).choices
    ]


# Nim: take one to three stones, and whoever takes the last wins. A two-ply search.


@attrs.frozen(kw_only=True)
class Pile(outwit.Context):
    stones: int


@attrs.frozen
class NimScenario:
    stones: int


class Nim(outwit.Domain):
    """Take stones, looking one reply ahead."""

    name = "nim"
    scenario_type = NimScenario

    def context(self, scenario, pipeline, *, seed, folder):
        return Pile(stones=scenario.stones, seed=seed)

    def decide(self, pipeline, context, *, top, exhaustive):
        choices = []
        for take in pipeline.generate(context):
            after = attrs.evolve(context, stones=context.stones - take)
            replies = pipeline.evaluate(after, pipeline.generate(after), exhaustive=exhaustive)
            value = -replies[0].score if replies else 1.0
            choices.append(outwit.Choice(take, value, action="take"))
            yield 1
        return pipeline.select(context, choices, top)


class Takes(outwit.Provider):
    """Every legal number of stones."""

    name = "takes"
    domain = "nim"

    def generate(self, context):
        return list(range(1, min(3, context.stones) + 1))


class Wins(outwit.Scorer):
    """1 for taking the last stone."""

    name = "wins"
    domain = "nim"

    def score(self, context, candidates):
        return [take == context.stones for take in candidates]


class Take(outwit.Action):
    """Take the chosen stones."""

    name = "take"
    domain = "nim"

    def perform(self, context, choice):
        return {"leave": context.stones - choice.candidate}


# A cat: actions alone.


class Cat(outwit.Domain):
    """What a cat does next."""

    name = "cat"


class Nap(outwit.Action):
    """Sleep."""

    name = "nap"
    domain = "cat"

    def perform(self, context, choice):
        return "zzz"


@attrs.frozen
class Hunt(outwit.Action):
    """Hunt, after dusk."""

    name = "hunt"
    domain = "cat"
    dusk: float = 20.0

    def is_available(self, context, choice):
        return context.time >= self.dusk

    def perform(self, context, choice):
        return "pounce"


class Purrs(outwit.Hint):
    """The cat purrs this loudly."""

    name = "purrs"
    domain = "cat"
    category = "sound"
    value_type = int

    def interpret(self, context, value):
        return "r" * value


@outwit.hookimpl
def outwit_domains():
    return [Numbers(), Nim, Cat]


@outwit.hookimpl
def outwit_providers():
    return [Counting, Doubled, Takes]


@outwit.hookimpl
def outwit_scorers():
    return [Tenths, Wins]


@outwit.hookimpl
def outwit_actions():
    return [Take, Nap, Hunt]


@outwit.hookimpl
def outwit_hints():
    return [Purrs]


@outwit.hookimpl
def outwit_pipelines():
    return {
        "numbers/big": {"domain": "numbers", "providers": ["counting"], "scorers": ["tenths"]},
        "nim/two_ply": {"domain": "nim", "providers": ["takes"], "scorers": ["wins"]},
        "cat/day": {"domain": "cat", "actions": ["nap", {"use": "hunt", "weight": 3}]},
    }
