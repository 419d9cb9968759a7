"""The standard cover query, beside the same in plain shapely and networkx."""

import statistics
import time

import outwit
from benchmarks.plain import PlainQuery
from benchmarks.report import Report
from outwit.plugins.cover import Actor, TacticalAgent, World, warm_up
from tests.data import town

ROUNDS = 10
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


def timed(query, cases):
    """The mean milliseconds that a case takes, and the results."""
    start = time.perf_counter()
    results = [query(case) for case in cases]
    return (time.perf_counter() - start) / len(cases) * 1e3, results


def main():
    report, (level, situations) = Report(), town()
    warm_up(level)
    agents = agents_of(level, situations, outwit.Toolkit().pipeline(STANDARD))
    plain, rounds, scores = PlainQuery(level), [], []
    # The two take turns, so that a slow spell of the machine falls on both.
    for turn in range(ROUNDS):
        lazy, spots = timed(lambda agent: agent.top_hiding_spots(1)[0], agents)
        full, _ = timed(lambda agent: agent.top_hiding_spots(1, exhaustive=True), agents)
        slow, some = timed(lambda case: plain.best_score(**case), situations[turn::ROUNDS])
        rounds.append((lazy, full, slow))
        scores += some
    ours, every, theirs = map(statistics.mean, zip(*rounds, strict=True))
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
