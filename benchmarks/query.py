"""The standard cover query, beside the same with subjects, and in plain shapely and networkx."""

import numpy as np

from benchmarks.plain import PlainQuery
from benchmarks.report import run
from benchmarks.timing import best, mean_time
from benchmarks.town import STANDARD, agents_of, mean_best_score, querying
from tests.data import town


def plain(report):
    level, situations = town()
    query, scores = PlainQuery(level), []
    ours, theirs = best(
        querying(level, situations),
        mean_time(lambda case: scores.append(query.best_score(**case)), situations),
        rounds=2,
    )
    report.figure("Times as fast as shapely and networkx", theirs / ours, at_least=30)
    apart = 100 * abs(mean_best_score(level, situations) / np.mean(scores) - 1)
    report.figure("The difference of their mean best scores", apart, "%", at_most=3)


def subjects(report):
    """The subjects are the threats and the agent's place, so the work and the result stay.

    Aiming the scorers at a subject that lists the same threats, and the provider at the agent's own
    place, leaves the result the same. An aimed provider also costs a path to its subject.
    """
    level, situations = town()
    scorers = [
        each if each["use"] == "reachability" else each | {"subject": "guards"}
        for each in STANDARD["scorers"]
    ]
    providers = [each | {"subject": "post"} for each in STANDARD["providers"]]

    def aimed(**changes):
        agents = agents_of(level, situations, STANDARD | changes)
        for agent, situation in zip(agents, situations, strict=True):
            agent.subjects = {"guards": agent.threats, "post": situation["agent"]}
        return mean_time(lambda agent: agent.top_hiding_spots(1), agents)

    without, some, every = best(
        querying(level, situations),
        aimed(scorers=scorers),
        aimed(scorers=scorers, providers=providers),
        rounds=11,
    )
    report.ratio("With its scorers aimed at a subject, to without", some, without, at_most=1.1)
    report.ratio("With its provider aimed too, to without", every, without, at_most=1.1)


if __name__ == "__main__":
    run([subjects, plain])
