"""Movement tile by tile: beside moving freely, beside python-tcod's A*, and after digging."""

import numpy as np
import tcod.path

from benchmarks.crowds import detour_frame
from benchmarks.report import run
from benchmarks.timing import best, mean_time
from benchmarks.town import TOOLKIT
from outwit.plugins.cover import Actor, TacticalAgent, World, load_level, warm_up
from tests.data import DATA, blocked_cells, queries
from tests.oracles import TCOD_DIAGONAL, TCOD_STEP, tcod_graph

WAYS = ("4-way", "8-way")
LARGE = ("bg512/AR0011SR", "sc1/Aftershock")


def map_called(name):
    path = DATA / f"movingai/{name}.map"
    return path, load_level(path), ~blocked_cells(path)


def long_trips(path):
    """Twenty of the longest tenth of a map's published queries, as cells."""
    trips = sorted(queries(path.with_suffix(".map.scen")), key=lambda trip: trip[2])
    longest = trips[-len(trips) // 10 :]
    return np.array([trip[:2] for trip in longest[:: len(longest) // 20][:20]], int)


def fighting(level, is_free, navigation, settings):
    """A measure: one query, of 40 agents who each have a threat 6 to 12 m away."""
    rng, cells, agents = np.random.default_rng(0), np.argwhere(is_free)[:, ::-1] + 0.5, []
    world = World(level, navigation=navigation)
    pipeline = TOOLKIT.pipeline("cover/fight", settings=settings)
    for start in rng.choice(cells, 40, replace=False):
        gaps = np.hypot(*(cells - start).T)
        agents.append(TacticalAgent(world, Actor(start), pipeline))
        agents[-1].threats = [Actor(rng.choice(cells[(gaps > 6) & (gaps < 12)]))]
    return mean_time(lambda agent: agent.top_hiding_spots(1), agents)


def fights(report):
    _, level, is_free = map_called("dao/den312d")
    for name, settings in (("", {}), (" with 6 action points", {"path_max_distance": 6})):
        freely, *by_tile = best(*(fighting(level, is_free, way, settings) for way in (None, *WAYS)))
        for way, ours in zip(WAYS, by_tile, strict=True):
            report.ratio(f"`cover/fight`{name}, {way}, to moving freely", ours, freely, at_most=1.5)


def tcod_searches(is_free, way, trips):
    """Measures of python-tcod's two A*s. The older cuts corners, which cannot be turned off."""
    graph, diagonal = tcod_graph(is_free, way), way == "8-way"
    graph.set_heuristic(cardinal=TCOD_STEP, diagonal=TCOD_DIAGONAL * diagonal)
    older = tcod.path.AStar(is_free.T.astype(np.int8), 2**0.5 * diagonal)

    def newer(trip):
        finder = tcod.path.Pathfinder(graph)
        finder.add_root(tuple(trip[0, ::-1]))
        return finder.path_to(tuple(trip[1, ::-1]))

    return mean_time(newer, trips), mean_time(lambda trip: older.get_path(*trip.flat), trips)


def moving(level, way, trips, change=lambda world: None):
    """A measure: a change of the level, and then one agent's order to move."""
    world = World(level, navigation=way)
    orders = [(TacticalAgent(world, Actor(start + 0.5)), goal + 0.5) for start, goal in trips]

    def order(each):
        change(world)
        each[0].move_to(each[1])

    return mean_time(order, orders)


def routes(report):
    for name in LARGE:
        path, level, is_free = map_called(name)
        for way in WAYS:
            trips = long_trips(path)
            ours, *theirs = best(moving(level, way, trips), *tcod_searches(is_free, way, trips))
            row = f"A long route on {path.stem}, {way}, to python-tcod's quicker A*"
            report.ratio(row, ours, min(theirs), at_most=0.5)


def digging(report):
    for name in ("dao/den312d", *LARGE):
        path, level, is_free = map_called(name)
        rng, trips = np.random.default_rng(0), long_trips(path)
        walls, floors = (np.argwhere(each)[:, ::-1] for each in (~is_free, is_free))

        def change(world, rng=rng, walls=walls, floors=floors):
            cells, value = (walls, ".") if rng.random() < 0.5 else (floors, "@")
            world.set_tile(*rng.choice(cells), value)

        def change_and_look(world, change=change):
            change(world)
            world.level.sight.clear((1, 1, 1), (2, 2, 1))

        ours, looking, frame = best(
            *(moving(level, "8-way", trips, each) for each in (change, change_and_look)),
            detour_frame,
            rounds=3,
        )
        row = f"`set_tile` on {path.stem} and a long route"
        report.ratio(f"{row}, to a Detour frame", ours, frame, at_most=2)
        report.ratio(f"{row} and a sight line, to a Detour frame", looking, frame)


if __name__ == "__main__":
    warm_up()
    run((fights, routes, digging))
