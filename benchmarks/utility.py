"""Utility choices, beside the same rules by hand in plain Python, and beside the standard query."""

import math
from types import SimpleNamespace

import numpy as np

from benchmarks.report import run
from benchmarks.timing import best, mean_time, milliseconds
from benchmarks.town import querying
from outwit.plugins.utility import Chooser, choose_all
from tests.data import town

CURVES = ("logistic", "power", "inverse")


def chooser_with(aimed):
    """Three curved considerations for each option. Two of them read the target, if it has one."""
    providers, scorers = [], []
    for number in range(8):
        option = f"option {number}"
        targets = "things" if number < aimed else None
        providers.append({"use": "option", "id": option, "targets": targets})
        others = ("target.distance", "target.worth") if number < aimed else ("health", "energy")
        scorers += [
            {"use": "value", "id": f"{option} by {fact}", "of": fact, "range": [0, 100]}
            | {"curve": curve, "when": {"option": option}}
            for fact, curve in zip((f"need{number}", *others), CURVES, strict=True)
        ]
    table = {"domain": "utility", "combine": "product", "settings": {"inertia": 0.1}}
    return Chooser(table | {"providers": providers, "scorers": scorers})


def inputs(rng):
    names = ("health", "energy", *(f"need{number}" for number in range(8)))
    things = [SimpleNamespace(distance=a, worth=b) for a, b in rng.uniform(1, 99, (20, 2)).tolist()]
    return dict(zip(names, rng.uniform(1, 99, len(names)).tolist(), strict=True), things=things)


def choosing(report):
    rng = np.random.default_rng(0)
    cases = [inputs(rng) for _ in range(100)]
    measures = [mean_time(chooser_with(aimed).choose, cases) for aimed in (4, 8)]
    standard, half, every = best(querying(*town()), *measures)
    report.ratio(
        "A utility choice, 4 options aimed, to the standard query", half, standard, at_most=0.5
    )
    report.ratio("With all 8 aimed, to the standard query", every, standard, at_most=0.5)


class Villager:
    """The preset `utility/villager` by hand, with its cooldown and its inertia."""

    def __init__(self):
        self.time, self.ate_at, self.last = 0.0, -math.inf, (None, None)

    def choose(self, inputs, dt):
        self.time += dt
        (last_option, last_target), choice, most = self.last, (None, None), 0.0
        hungry = min(max(inputs["hunger"] / 100, 0.0), 1.0)
        if hungry and self.time - self.ate_at >= 5:
            for food in inputs["food"]:
                if close := min(max(1 - food["distance"] / 30, 0.0), 1.0):
                    score = math.sqrt(hungry * close) + (0.1 if food is last_target else 0.0)
                    if score > most:
                        choice, most = ("eat", food), score
        rested = min(max(inputs["energy"] / 100, 0.0), 1.0)
        if rested and rested + (0.1 if last_option == "work" else 0.0) > most:
            choice = ("work", None)
        if choice[0] == "eat":
            self.ate_at = self.time
        self.last = choice
        return choice


def villagers(count, foods):
    """The milliseconds for all to choose: by hand, one by one, and with `choose_all`."""
    rng, pipeline = np.random.default_rng(0), Chooser("utility/villager").pipeline
    states = [
        {"hunger": hunger, "energy": energy}
        | {"food": [{"distance": each} for each in rng.uniform(1, 29, foods).tolist()]}
        for hunger, energy in rng.uniform(1, 99, (count, 2)).tolist()
    ]
    plain = [Villager() for _ in states]
    singly, together = ([Chooser(pipeline, seed=n) for n in range(count)] for _ in range(2))
    dt = 5.0  # The cooldown is over at each choice, so every food is a candidate.

    def in_turn(choosers):
        return [each.choose(state, dt) for each, state in zip(choosers, states, strict=True)]

    ways = (
        lambda: in_turn(plain),
        lambda: in_turn(singly),
        lambda: choose_all(together, states, dt),
    )
    times = best(*(lambda way=way: milliseconds(way) for way in ways), rounds=15)
    expected, *ours = (way() for way in ways)
    assert all([choice.candidate for choice in choices] == expected for choices in ours)
    return times


def crowds(report):
    for count, foods, targets in (
        (1000, 5, (15, 4)),
        (1000, 50, (None,) * 2),
        (30, 5, (None,) * 2),
    ):
        by_hand, singly, together = villagers(count, foods)
        name = f"{count:,} choices of {foods + 1} candidates"
        report.ratio(f"{name}, one by one, to by hand", singly, by_hand, at_most=targets[0])
        report.ratio(f"{name}, by `choose_all`, to by hand", together, by_hand, at_most=targets[1])


if __name__ == "__main__":
    run([crowds, choosing])
