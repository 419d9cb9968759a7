"""Cover beside native code: Recast, Detour and Embree."""

import functools
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import shapely

from benchmarks.peer import Peer
from benchmarks.report import run
from benchmarks.timing import best, mean_time, milliseconds, peak_bytes
from benchmarks.town import (
    STANDARD,
    TOOLKIT,
    agents_of,
    long_trips,
    mean_best_score,
    querying,
    querying_among_hazards,
)
from outwit.plugins.cover import Floor, Level, Obstacle, World, load_level, warm_up
from tests.data import DATA, town

MAPS = ("dao/den520d", "cities/Berlin_0_256", "sc1/Aftershock")
MESHES = ("recast/nav_test.obj", "recast/undulating.obj", "dive/level.glb")
RESULTS = ("Measure", "outwit", "Peer", "Apart", "Target")


def compare(report, name, ours, theirs, unit="", at_most=None):
    """Show that the two sides did the same work: their results, and the per cent between them."""
    apart = report.cell(100 * abs(ours / theirs - 1), "%", at_most)
    cells = (report.cell(ours, unit), report.cell(theirs, unit), apart)
    report.row(RESULTS, name, *cells, f"≤ {at_most}%" if at_most else "")


def query(report):
    level, situations = town()
    peer = Peer(level)
    default, standard, exhaustive, theirs = best(
        querying(level, situations, "cover/default"),
        querying(level, situations),
        querying(level, situations, exhaustive=True),
        lambda: peer.queries(situations)[0],
    )
    report.ratio("`cover/default`, to the peer's query", default, theirs, at_most=0.75)
    report.ratio("The standard query, to the peer's", standard, theirs, at_most=0.45)
    report.ratio("With `exhaustive=True`, to the peer's", exhaustive, theirs, at_most=1)


def unseen(report):
    """The same in 200 x 200 m of the large town, which has another layout. None was tuned on it."""
    ground, obstacles = shapely.box(200, 200, 400, 400), town("town_x10.json")[0].obstacles
    level = Level([Floor(ground)], [each for each in obstacles if ground.contains(each.shape)])
    peer, situations = Peer(level), situations_on(level)
    default, standard, among, without, theirs = best(
        querying(level, situations, "cover/default"),
        querying(level, situations),
        querying_among_hazards(level, situations, 3),
        querying_among_hazards(level, situations, 0),
        lambda: peer.queries(situations)[0],
    )
    report.ratio("In an unseen town: `cover/default`, to the peer", default, theirs, at_most=0.75)
    report.ratio("There, the standard query, to the peer", standard, theirs, at_most=0.45)
    report.ratio("There, among three hazards, to without", among, without, at_most=1.5)


def situations_on(level, count=100):
    """An agent with room around it, and three threats from 10 to 30 m away, as in the town."""
    rng, navigation, found = np.random.default_rng(0), level.navigation(1.0), []
    points = level.ground(rng.uniform(level.bounds[:2], level.bounds[2:], (20_000, 2)))
    points = points[navigation.nearest(points, 0.0)[1], :2]
    for agent in points:
        gaps = np.hypot(*(points - agent).T)
        if len(near := points[(gaps > 10) & (gaps < 30)]) > 3:
            found.append({"agent": agent.tolist(), "threats": rng.choice(near, 3).tolist()})
        if len(found) == count:
            break
    return found


@functools.cache
def open_map(name):
    level = load_level(DATA / f"movingai/{name}.map")
    return level, situations_on(level), Peer(level)


def maps(report):
    def times(level, situations, peer):
        return best(querying(level, situations), lambda: peer.queries(situations)[0])

    for name in MAPS:
        row = f"The standard query on {name.split('/')[1]}, to the peer's"
        report.ratio(row, *times(*open_map(name)), at_most=0.75)


def baked(level):
    level.sight.clear((0, 0, 1), (1, 1, 1))
    level.navigation().router(level.navigation().nearest(level.bounds[:2], 30.0)[0][0])
    return level


def baking(level):
    return lambda: milliseconds(lambda: baked(Level(level.floors, level.obstacles)))


def bake(report):
    peer = Peer(level := town()[0])
    times = best(baking(level), lambda: peer.bake()[0], rounds=4)
    report.ratio("Baking the town, to Recast", *times, at_most=1)


def meshes(report):
    """Ours includes reading the file. Both use 0.1 m cells."""

    def times(path):
        load = functools.partial(load_level, path, toolkit=TOOLKIT)
        peer = Peer(load(), 0.1)
        return best(lambda: milliseconds(lambda: baked(load())), lambda: peer.bake()[0], rounds=2)

    for name in MESHES:
        report.ratio(f"Baking {name}, to Recast", *times(DATA / "meshes3d" / name), at_most=5)


def rays_from(situations):
    origins = np.repeat([[*each["agent"], 1.7] for each in situations], 1000, axis=0)
    steps = np.random.default_rng(0).uniform((-30, -30, -0.7), (30, 30, 0), origins.shape)
    return origins, origins + steps


def primitives(report):
    level, situations = town()
    peer, navigation = Peer(level), level.navigation()
    trips, rays = long_trips(situations), rays_from(situations)
    times = best(mean_time(lambda t: navigation.path(*t), trips), lambda: peer.paths(trips)[0])
    report.ratio("A long path, through Python, to Detour", *times)
    times = best(
        lambda: 1e6 * milliseconds(lambda: level.sight.clear(*rays)) / len(rays[0]),
        lambda: 1e6 * peer.rays(*rays)[0],
        rounds=4,
    )
    report.ratio("A ray in a batch, to Embree", *times, "ns")


def results(report):
    level, situations = town()
    peer, trips, rays = Peer(level), long_trips(situations), rays_from(situations)
    paths = [level.navigation().path(*trip) for trip in trips]
    length = np.mean([path.length for path in paths if path])
    compare(report, "The mean length of a long path", length, peer.paths(trips)[1], "m")
    clear = 100 * level.sight.clear(*rays).mean(), 100 * peer.rays(*rays)[1]
    compare(report, "Rays that are clear", *clear, "%")
    scores = mean_best_score(level, situations), peer.queries(situations)[1]
    compare(report, "The mean best score in the town", *scores, at_most=3)
    for name in MAPS:
        level, situations, peer = open_map(name)
        scores = mean_best_score(level, situations), peer.queries(situations)[1]
        compare(report, f"The mean best score on {name.split('/')[1]}", *scores)


def presets(report):
    level, situations = town()
    names = [f"cover/{path.stem}" for path in TOOLKIT.offered("pipelines", "cover")]
    *times, standard = best(
        *(querying(level, situations, each) for each in (*names, STANDARD)), rounds=5
    )
    report.ratio("The slowest preset, to the standard query", max(times), standard, at_most=3)
    for name, taken in zip(names, times, strict=True):
        report.note(f"{name:<30}{taken / standard:.2f} times the standard query")


def scale(report):
    (small, few), (large, many) = town(), town("town_x10.json")
    times = best(querying(large, many), querying(small, few))
    report.ratio("A query in ten times the town, to one in the town", *times, at_most=1.3)
    whole, one = best(baking(large), baking(small), rounds=2)
    report.ratio("Baking ten times the town, to the town", whole, one, at_most=15)
    memory = [peak_bytes(baking(level)) / 1e6 for level in (large, small)]
    report.ratio("That bake's memory, to the town's", *memory, "MB", at_most=12)
    world = World(baked(large))

    def add_and_remove(corner):
        world.add_obstacle(Obstacle(shapely.box(*corner, *(corner + 1.5)), name="new"))
        baked(world.level)
        world.remove_obstacle("new")
        baked(world.level)

    rounds = iter(np.random.default_rng(0).uniform(10, large.bounds[2] - 10, (3, 15, 2)))
    [both] = best(lambda: mean_time(add_and_remove, next(rounds))(), rounds=3)
    report.ratio("Adding or removing an obstacle there, to its bake", both / 2, whole, at_most=0.02)


def threads(report):
    level, situations = town()
    halves = [agents_of(level, situations[half::2] * 2) for half in (0, 1)]

    def ask(agents):
        return [agent.top_hiding_spots(1) for agent in agents]

    def wall_time(workers):
        with ThreadPoolExecutor(workers) as pool:
            return milliseconds(lambda: list(pool.map(ask, halves)), time.perf_counter)

    one, two = best(lambda: wall_time(1), lambda: wall_time(2))
    report.figure("Queries a second, two threads to one", one / two, at_least=1.4)


def under_budget(pipeline, budget_ms, agents=200, rate=60, seconds=20):
    """The milliseconds of searching in 99% of frames, and of game time for 99% of searches.

    Each agent retreats once a second of game time. It stays put, so that the load stays too.
    """
    level, situations = town()
    crowd = agents_of(level, (situations * 2)[:agents], pipeline)
    world, waiting, waits, spent = crowd[0].world, {}, [], []
    warm_up(level)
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
    return np.quantile(spent, 0.99), np.quantile(waits, 0.99)


def budget(report):
    for name, pipeline in (
        ("the standard query", STANDARD),
        ("`cover/standard`", "cover/standard"),
    ):
        [(frame, wait)] = best(functools.partial(under_budget, pipeline, 4.0), rounds=2)
        report.figure(f"Searching in 99% of frames, with {name}", frame, "ms", at_most=5)
        report.figure(f"The wait for 99% of searches, with {name}", wait, "ms", at_most=250)


if __name__ == "__main__":
    warm_up()
    run((query, unseen, maps, bake, meshes, primitives, results, presets, scale, threads, budget))
