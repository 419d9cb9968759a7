"""The scenes that crowds are measured in, and the unit of their times."""

import functools
import json
from typing import NamedTuple

import numpy as np
import shapely

from benchmarks import tracks
from benchmarks.peer import Peer
from outwit.plugins.cover import Actor, Floor, Level, Obstacle, TacticalAgent, World
from tests.data import DATA

RATE, RADIUS, SPEED = 60, 0.4, 3.5
TIMED_FRAMES = 8 * RATE
LIKE_THE_PEER = {"radius": RADIUS, "speed": SPEED, "acceleration": 8}
CELLS = {"doorway": 0.1, "corridor": 0.1, "circle": 0.1, "lane": 0.1, "streets": 0.2}
"""Each scene, and the metres of Recast's cells in it."""


class Scene(NamedTuple):
    level: Level
    starts: np.ndarray
    goals: np.ndarray
    frames: int

    @property
    def walls(self):
        return [obstacle.shape for obstacle in self.level.obstacles]


@functools.cache
def scene_called(name):
    scene = json.loads((DATA / "bench/crowds.json").read_text())[name]
    floor = Floor(shapely.box(0, 0, scene["size"], scene["size"]))
    level = Level([floor], [Obstacle(o["polygon"], o["height"]) for o in scene["obstacles"]])
    return Scene(level, *map(np.array, (scene["starts"], scene["goals"])), RATE * scene["seconds"])


def populated(scene, body=LIKE_THE_PEER):
    """A world with an idle agent at each of the scene's starts."""
    world = World(scene.level, threads=False)
    for start in scene.starts:
        TacticalAgent(world, Actor(start, **body))
    return world


def set_off(world, scene):
    for agent, goal in zip(world.agents, scene.goals, strict=True):
        agent.move_to(goal)
    return world


def step(world):
    world.update(1 / RATE)
    return world.positions


@functools.cache
def _streets_peer():
    return Peer(scene_called("streets").level, CELLS["streets"])


def detour_frame():
    """The unit of many targets: the milliseconds of DetourCrowd's mean frame in `streets`."""
    scene = scene_called("streets")
    return _streets_peer().crowd(scene.starts, scene.goals, TIMED_FRAMES)[0]


def track_of(scene, body=LIKE_THE_PEER):
    world = set_off(populated(scene, body), scene)
    return np.array([scene.starts, *(step(world)[:, :2].copy() for _ in range(scene.frames))])


def most_arrived(track, scene):
    """The seconds until 95% have arrived, or infinity."""
    return np.quantile(tracks.arrival_frames(track, scene.goals), 0.95, method="higher") / RATE
