"""The time of every cover provider and scorer, beside the cost that each scorer declares."""

import statistics
import time

import numpy as np
import shapely

import outwit
from benchmarks.query import STANDARD, agents_of
from benchmarks.report import Report
from outwit.plugins import cover
from tests.data import town

# The microseconds for 256 candidates up to which a scorer is of low, and of medium, cost.
LIMITS = {outwit.Cost.LOW: 100, outwit.Cost.MEDIUM: 600, outwit.Cost.HIGH: np.inf}


def furnished(agents):
    """Give the world some of everything, and the agents squads, so that no component is idle."""
    world, rng = agents[0].world, np.random.default_rng(0)
    kinds = (cover.Hazard, cover.Light, cover.Objective, cover.ThreatPoint, cover.Sound)
    world.add(
        *(
            kind(point)
            for kind in (*kinds, cover.Casualty)
            for point in rng.uniform(0, 200, (20, 2))
        )
    )
    world.add(*(cover.CoverNode(point, (1, 0)) for point in rng.uniform(0, 200, (800, 2))))
    world.add(*(cover.Zone(shapely.box(*at, *(at + 15))) for at in rng.uniform(0, 185, (20, 2))))
    world.sun = cover.Sun((1, 1, -1))
    for first in range(0, len(agents), 4):
        cover.Squad(agents[first : first + 4])
    for agent in agents:
        agent.retreat_to_hide()
    world.update(0.1)
    return agents


def microseconds(agents, pipeline, call):
    """The mean over the agents of the best of three, each on a snapshot that shares nothing."""

    def once(agent):
        batch, context = pipeline.generate(agent.context()), agent.context()
        start = time.perf_counter()
        call(context, batch)
        return 1e6 * (time.perf_counter() - start)

    return statistics.mean(min(once(agent) for _ in range(3)) for agent in agents)


def main():
    report, toolkit, (level, situations) = Report(), outwit.Toolkit(), town()
    cover.warm_up(level)
    pipeline = toolkit.pipeline(STANDARD)
    agents = furnished(agents_of(level, situations[:40], pipeline))
    rows = []
    for cls in toolkit.offered("providers", "cover"):
        generate = cls().generate
        taken = microseconds(
            agents, pipeline, lambda context, _, generate=generate: generate(context)
        )
        rows.append((f"provider {cls.name}", taken))
    for cls in toolkit.offered("scorers", "cover"):
        taken = microseconds(agents, pipeline, cls().score)
        fitting = next(cost for cost, limit in LIMITS.items() if taken <= limit)
        note = "" if fitting == cls.cost else f", measured {fitting.name.lower()}"
        rows.append((f"scorer {cls.name} ({cls.cost.name.lower()}{note})", taken))
    for name, taken in sorted(rows, key=lambda row: (row[0].split()[0], -row[1])):
        report.figure(name, round(taken), "us")
    report.close()


if __name__ == "__main__":
    main()
