"""The standard cover query, beside the same in plain shapely and networkx."""

import statistics
import time

import outwit
from benchmarks.plain import PlainQuery
from benchmarks.report import Report
from outwit.plugins.cover import Actor, TacticalAgent, World, warm_up
from tests.data import town

STANDARD = {
    "domain": "cover",
    "settings": {"search_radius": 30, "candidates_per_provider": 256, "path_max_distance": 60},
    "providers": [{"use": "navmesh_ring", "rings": 4}],
    "scorers": [
        {"use": "visibility", "weight": 2.0},
        {"use": "path_safety", "weight": 1.5, "visibility_threshold": 1.0},
        {"use": "distance", "weight": 1.0},
        {"use": "reachability", "weight": 0.5},
    ],
}


def agents_of(level, situations, pipeline):
    world, agents = World(level), []
    for situation in situations:
        agents.append(TacticalAgent(world, Actor(situation["agent"]), pipeline))
        agents[-1].threats = [Actor(threat) for threat in situation["threats"]]
    return agents


def timed(query, cases, rounds):
    """The milliseconds that a case takes, as the median of the rounds' means; and the results."""
    means = []
    for _ in range(rounds):
        start = time.perf_counter()
        results = [query(case) for case in cases]
        means.append((time.perf_counter() - start) / len(cases) * 1e3)
    return statistics.median(means), results


def main():
    report, (level, situations) = Report(), town()
    warm_up(level)
    agents = agents_of(level, situations, outwit.Toolkit().pipeline(STANDARD))
    ours, spots = timed(lambda agent: agent.top_hiding_spots(1)[0], agents, 15)
    every, _ = timed(lambda agent: agent.top_hiding_spots(1, exhaustive=True), agents, 15)
    plain = PlainQuery(level)
    theirs, scores = timed(lambda case: plain.best_score(**case), situations, 1)
    report.figure("outwit, a query", ours, "ms")
    report.figure("outwit, exhaustive", every, "ms")
    report.figure("shapely and networkx, a query", theirs, "ms")
    report.figure("times faster", theirs / ours, at_least=30)
    mean, plain_mean = statistics.mean(spot.score for spot in spots), statistics.mean(scores)
    report.figure("mean best score, outwit", mean)
    report.figure("mean best score, shapely and networkx", plain_mean)
    report.figure("their difference", 100 * abs(mean / plain_mean - 1), "%", at_most=3)
    report.close()


if __name__ == "__main__":
    main()
