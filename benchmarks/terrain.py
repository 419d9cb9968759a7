"""Levels that are meshes: changing one, searching one, and loading one a second time."""

import os
import subprocess
import sys
import tempfile

import numpy as np
import shapely

from benchmarks import crowds
from benchmarks.native import situations_on
from benchmarks.peer import Peer
from benchmarks.report import run
from benchmarks.timing import best, mean_time, milliseconds
from benchmarks.town import TOOLKIT, querying
from outwit.plugins.cover import Actor, Obstacle, TacticalAgent, World, load_level, warm_up
from tests.data import DATA, town

TERRAIN = DATA / "meshes3d/recast/undulating.obj"
LAUNCH = """
import sys, time
import embreex, trimesh
from outwit import Toolkit
from outwit.plugins.cover import load_level, warm_up
from outwit.plugins.space.navigation.baking import disk_cache

disk_cache.folder = lambda: __import__("pathlib").Path(sys.argv[2])
toolkit = Toolkit()
warm_up(load_level(sys.argv[3], toolkit=toolkit))
start = time.process_time()
level = load_level(sys.argv[1], toolkit=toolkit)
level.sight.clear((0, 0, 1), (1, 1, 1))
level.navigation().nearest(level.bounds[:2], 30.0)
print(1e3 * (time.process_time() - start))
"""


def terrain():
    return load_level(TERRAIN, toolkit=TOOLKIT)


def places_on(level, count):
    """Points of the largest walkable area, no two within 1.2 m."""
    left, bottom, right, top = level.bounds
    grid = np.mgrid[left:right:1.2, bottom:top:1.2].reshape(2, -1).T
    points, found = level.navigation().nearest(np.random.default_rng(0).permutation(grid), 0.0)
    points = points[found][: 2 * count]
    reached = [level.navigation().router(start).to(points).lengths < np.inf for start in points[:5]]
    return points[max(reached, key=np.sum)][:count]


def crate(report):
    """The mean of 20 moves, each to a new place, 5 frames apart."""
    level, streets = terrain(), crowds.scene_called("streets")
    peer, places = Peer(streets.level, crowds.CELLS["streets"]), places_on(level, 1021)

    def box_at(place):
        x, y, z = place
        return Obstacle(shapely.box(x - 0.5, y - 0.5, x + 0.5, y + 0.5), 2, z - 0.5, name="crate")

    def moves():
        world, times = World(level, avoidance=True, threads=False), []
        world.add_obstacle(box_at(places[1000]))
        for start, goal in zip(places[:500], places[500:1000], strict=True):
            TacticalAgent(world, Actor(start, **crowds.LIKE_THE_PEER)).move_to(goal)

        def move(by):
            world.move_obstacle("crate", by)
            crowds.step(world)

        for by in np.diff(places[1000:], axis=0):
            for _ in range(5):
                crowds.step(world)
            times.append(milliseconds(lambda by=by: move(by)))
        return np.mean(times)

    times = best(
        moves, lambda: peer.crowd(streets.starts, streets.goals, crowds.TIMED_FRAMES)[0], rounds=2
    )
    row = "A crate moved on terrain among 500 walkers, with the next frame, to a Detour frame"
    report.ratio(row, *times, at_most=8)


def path(report):
    level = terrain()
    peer, navigation, places = Peer(level, 0.1), level.navigation(), places_on(level, 200)
    trips = [(a, b) for a in places for b in places if 76 < np.hypot(*(a - b)[:2]) < 78][:200]
    times = best(mean_time(lambda t: navigation.path(*t), trips), lambda: peer.paths(trips)[0])
    report.ratio("A 78 m path on terrain, through Python, to Detour", *times, at_most=10)
    lengths = np.mean([navigation.path(*trip).length for trip in trips]), peer.paths(trips)[1]
    report.ratio("Its length, to Detour's", *lengths, "m", at_most=1.01)


def queries(report):
    level = terrain()
    situations = situations_on(level)
    for preset in ("cover/default", "cover/search"):
        times = best(querying(level, situations, preset), querying(*town(), preset), rounds=3)
        report.ratio(f"`{preset}` on terrain, to the same in the town", *times, at_most=2)


def launches(report):
    """Each is a process that has already used another mesh, so imports and kernels are ready."""

    def launch(mesh, folder):
        other = DATA / "meshes3d/godot/level_mesh.obj"
        keeping = {**os.environ, "OUTWIT_BAKE_CACHE_MB": ""}
        command = [sys.executable, "-c", LAUNCH, *map(os.fspath, (mesh, folder, other))]
        return float(subprocess.run(command, capture_output=True, check=True, env=keeping).stdout)

    def both(mesh):
        with tempfile.TemporaryDirectory() as folder:
            return launch(mesh, folder), launch(mesh, folder)

    for name in ("recast/undulating.obj", "dive/level.glb"):
        [(first, second)] = best(lambda name=name: both(DATA / "meshes3d" / name), rounds=2)
        row = f"Loading and baking {name} in a second launch, to the first"
        report.ratio(row, second, first, at_most=0.2)


if __name__ == "__main__":
    warm_up()
    run((crate, path, queries, launches))
