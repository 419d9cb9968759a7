"""Cover beside native code: Recast, Detour and Embree. Name some parts to run only those."""

import functools
import statistics
import sys
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import shapely

import outwit
from benchmarks.peer import Peer
from benchmarks.query import STANDARD, agents_of, timed
from benchmarks.report import Report
from outwit.plugins.cover import Level, Obstacle, World, load_level, warm_up
from tests.data import DATA, town

TOOLKIT = outwit.Toolkit()
MAPS = ("dao/den520d", "cities/Berlin_0_256", "sc1/Aftershock")


def in_turn(*measures, rounds=15):
    """Each one's median, and its median ratio to the last. Taking turns evens out slow spells."""
    times = np.array([[measure() for measure in measures] for _ in range(rounds)])
    return np.median(times, axis=0), np.median(times / times[:, -1:], axis=0)


def querying(level, situations, pipeline=STANDARD, **options):
    agents = agents_of(level, situations, TOOLKIT.pipeline(pipeline))
    return lambda: timed(lambda agent: agent.top_hiding_spots(1, **options), agents)[0]


def beside_the_peer(report, name, level, situations, at_most):
    peer = Peer(level)
    times, ratios = in_turn(
        querying(level, situations),
        querying(level, situations, exhaustive=True),
        lambda: 1e3 * peer.queries(situations)[0] / len(situations),
    )
    report.figure(f"{name}: outwit", times[0], "ms")
    report.figure(f"{name}: the peer", times[2], "ms")
    report.figure(f"{name}: outwit to the peer", ratios[0], at_most=at_most)
    report.figure(
        f"{name}: exhaustive to the peer", ratios[1], at_most=1 if name == "town" else None
    )
    agents = agents_of(level, situations, TOOLKIT.pipeline(STANDARD))
    ours = statistics.mean(spot.score for agent in agents for spot in agent.top_hiding_spots(1))
    report.figure(f"{name}: mean best score, outwit", ours)
    report.figure(f"{name}: mean best score, the peer", theirs := peer.queries(situations)[1])
    report.figure(
        f"{name}: their difference",
        100 * abs(ours / theirs - 1),
        "%",
        at_most=3 if name == "town" else None,
    )


def query(report):
    beside_the_peer(report, "town", *town(), at_most=0.5)


def situations_on(level, count=100):
    """An agent with room around it, and three threats from 10 to 30 m away, as in the town."""
    rng, navigation, found = np.random.default_rng(0), level.navigation(1.0), []
    points = level.ground(rng.uniform(level.bounds[:2], level.bounds[2:], (20_000, 2)))
    points = points[navigation.nearest(points, 0.0)[1], :2]
    for agent in points:
        gaps = np.hypot(*(points - agent).T)
        if len(near := points[(gaps > 10) & (gaps < 30)]) > 3 and len(found) < count:
            found.append({"agent": agent.tolist(), "threats": rng.choice(near, 3).tolist()})
    return found


def maps(report):
    for name in MAPS:
        level = load_level(DATA / f"movingai/{name}.map")
        beside_the_peer(report, name.split("/")[1], level, situations_on(level), at_most=0.75)


def presets(report):
    (level, situations), offers = town(), TOOLKIT._catalogue.of_kind("pipelines", "cover")
    names = [offer.name for offer in offers]
    measures = [querying(level, situations, each) for each in (*names, STANDARD)]
    for name, ratio in zip(names, in_turn(*measures, rounds=7)[1], strict=False):
        report.figure(f"{name} to the standard query", ratio, at_most=3)


def threads(report):
    halves = [querying(level, s[half::2] * 2) for level, s in [town()] for half in (0, 1)]

    def seconds(workers):
        with ThreadPoolExecutor(workers) as pool:
            return timed(lambda _: list(pool.map(lambda half: half(), halves)), [0])[0]

    gain = in_turn(lambda: seconds(1), lambda: seconds(2))[1][0]
    report.figure("queries a second, two threads to one", gain, at_least=1.4)


def baked(level):
    level.sight.clear((0, 0, 1), (1, 1, 1))
    level.navigation().router(level.navigation().nearest(level.bounds[:2], 30.0)[0][0])
    return level


def baking(level):
    return lambda: timed(lambda _: baked(Level(level.floors, level.obstacles)), [0])[0]


def memory_of(level):
    """The most bytes of Python objects and arrays that are held at once during a bake."""
    tracemalloc.start()
    baking(level)()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def scale(report):
    (small, few), (large, many) = town(), town("town_x10.json")
    ratio = in_turn(querying(large, many), querying(small, few))[1][0]
    report.figure("ten times the town: a query", ratio, at_most=1.3)
    times, ratios = in_turn(baking(large), baking(small), rounds=3)
    report.figure("ten times the town: the bake", ratios[0], at_most=15)
    report.figure("ten times the town: memory", memory_of(large) / memory_of(small), at_most=12)
    world, rng = World(baked(large)), np.random.default_rng(0)

    def change(step):
        if step % 2:
            world.remove_obstacle("new")
        else:
            corner = rng.uniform(10, large.bounds[2] - 10, 2)
            world.add_obstacle(Obstacle(shapely.box(*corner, *(corner + 1.5)), name="new"))
        baked(world.level)

    milliseconds = timed(change, range(60))[0]
    report.figure("adding or removing an obstacle there", milliseconds, "ms")
    report.figure("that, to a full bake", milliseconds / times[0], at_most=0.02)


def bake(report):
    peer = Peer(level := town()[0])
    times, ratios = in_turn(baking(level), lambda: 1e3 * peer.bake()[0], rounds=5)
    report.figure("baking the town: outwit", times[0], "ms")
    report.figure("baking the town: Recast", times[1], "ms")
    report.figure("baking the town: outwit to Recast", ratios[0], at_most=1)


def meshes(report):
    """Ours includes reading the file. Both use 0.1 m cells."""
    for name in ("recast/nav_test.obj", "recast/undulating.obj", "dive/level.glb"):
        load = functools.partial(load_level, DATA / "meshes3d" / name, toolkit=TOOLKIT)
        peer = Peer(baked(load()))
        times, ratios = in_turn(
            lambda load=load: timed(lambda _: baked(load()), [0])[0],
            lambda peer=peer: 1e3 * peer.bake(0.1)[0],
            rounds=3,
        )
        report.figure(f"baking {name}: outwit", times[0], "ms")
        report.figure(f"baking {name}: Recast", times[1], "ms")
        report.figure(f"baking {name}: outwit to Recast", ratios[0], at_most=5)


def primitives(report):
    (level, situations), rng = town(), np.random.default_rng(0)
    peer, navigation = Peer(level), level.navigation()
    places = np.array([each["agent"] for each in situations])
    pairs = [(a, b) for a in places for b in places if np.hypot(*(a - b)) > 120][:200]
    times, _ = in_turn(
        lambda: timed(lambda pair: navigation.path(*pair), pairs)[0],
        lambda: 1e3 * peer.paths(pairs)[0] / len(pairs),
        rounds=5,
    )
    length = statistics.mean(path.length for pair in pairs if (path := navigation.path(*pair)))
    report.figure("a long path: outwit", times[0], "ms")
    report.figure("a long path: Detour", times[1], "ms")
    report.figure("its mean length: outwit", length, "m")
    report.figure("its mean length: Detour", peer.paths(pairs)[1], "m")
    origins = np.column_stack((places.repeat(1000, axis=0), np.full(100_000, 1.7)))
    targets = origins + rng.uniform((-30, -30, -0.7), (30, 30, 0), origins.shape)
    times, _ = in_turn(
        lambda: 10 * timed(lambda _: level.sight.clear(origins, targets), [0])[0],
        lambda: 1e4 * peer.rays(origins, targets)[0],
        rounds=5,
    )
    report.figure("a ray: outwit", times[0], "ns")
    report.figure("a ray: Embree", times[1], "ns")
    report.figure("clear rays: outwit", 100 * level.sight.clear(origins, targets).mean(), "%")
    report.figure("clear rays: Embree", 100 * peer.rays(origins, targets)[1], "%")


def budget(report, agents=200, rate=60, seconds=20, budget_ms=4.0):
    """Each agent retreats once a second of game time. It stays put, so that the load stays too."""
    level, situations = town()
    for name, pipeline in (("the standard query", STANDARD), ("cover/standard", "cover/standard")):
        crowd = agents_of(level, (situations * 2)[:agents], TOOLKIT.pipeline(pipeline))
        world, waiting, waits, spent = crowd[0].world, {}, [], []
        world.update(0.0, budget_ms=budget_ms)
        for frame in range(rate * seconds):
            for agent in crowd[frame % rate :: rate]:
                agent.moves = False
                if agent not in waiting:
                    waiting[agent] = (agent.retreat_to_hide_async(), world.time)
            world.update(1 / rate, budget_ms=budget_ms)
            spent.append(world.search_ms)
            for agent in [agent for agent, (search, _) in waiting.items() if search.done]:
                waits.append(1e3 * (world.time - waiting.pop(agent)[1]))
        report.figure(f"{name}: searches a second", len(waits) / seconds)
        report.figure(
            f"{name}: 99% of frames", np.quantile(spent, 0.99), "ms", at_most=1.25 * budget_ms
        )
        report.figure(f"{name}: 99% of searches", np.quantile(waits, 0.99), "ms", at_most=250)


def main():
    report, start = Report(), time.perf_counter()
    warm_up()
    parts = (query, maps, presets, threads, bake, meshes, scale, primitives, budget)
    for part in [part for part in parts if part.__name__ in sys.argv] or parts:
        part(report)
    print(f"That took {time.perf_counter() - start:.0f} s.")
    report.close()


if __name__ == "__main__":
    main()
