"""The game that `benchmarks.frozen` freezes. With `first`, it exits after its first answer.

With `every-system`, it plays examples/frozen_game.py, which is copied beside it under that name.
"""

import json
import sys
import time

import numpy as np
import shapely

from outwit.plugins.cover import Actor, Floor, Level, Obstacle, TacticalAgent, World, warm_up

SIDE, BLOCK = 120, 12


def town(rng):
    corners = [(x, y) for x in range(3, SIDE, BLOCK) for y in range(3, SIDE, BLOCK)]
    houses = [shapely.box(x, y, *((x, y) + rng.uniform(2, 7, 2))) for x, y in corners]
    return Level([Floor(shapely.box(0, 0, SIDE, SIDE))], map(Obstacle, houses))


def in_a_street(rng):
    return (1 + BLOCK * rng.integers(SIDE // BLOCK), rng.uniform(1, SIDE - 1))


def milliseconds(work, cases):
    start = time.process_time()
    for case in cases:
        work(case)
    return 1e3 * (time.process_time() - start) / len(cases)


def main():
    rng = np.random.default_rng(0)
    warm_up(level := town(rng))
    world, player = World(level, threads=False), Actor((61, 60))
    count = 1 if "first" in sys.argv else 500
    agents = [TacticalAgent(world, Actor(in_a_street(rng))) for _ in range(count)]
    for agent in agents:
        agent.threats = [player]
    answer = agents[0].top_hiding_spots(1)[0].position.tolist()
    if count == 1:
        return [answer]
    query = milliseconds(lambda agent: agent.top_hiding_spots(1), agents[:150])
    for agent in agents:
        agent.move_to(in_a_street(rng))
    frame = milliseconds(world.update, [1 / 60] * 600)
    return [answer, query, frame]


if "every-system" in sys.argv:
    import every_system

    every_system.main(["cover/default", "set/hard", "memory/hard", "cards/enhanced"])
else:
    print(json.dumps(main()))
