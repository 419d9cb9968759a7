"""Games in progress, in which to make one call. No other benchmark uses their situations."""

import atexit
import functools
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely

from benchmarks.town import TOOLKIT
from outwit.plugins.cover import (
    Actor,
    Door,
    Obstacle,
    Senses,
    Smoke,
    Squad,
    TacticalAgent,
    Weapon,
    World,
    bake_cover,
    load_level,
    warm_up,
)
from tests.data import DATA, ROOT

SQUAD = 8
FOLDER = Path(tempfile.mkdtemp(prefix="outwit-breadth-"))
atexit.register(shutil.rmtree, FOLDER)


class Setting(NamedTuple):
    path: Path
    walkers: int
    options: tuple = ()
    navigation: str | None = None


SETTINGS = {
    "small polygons": Setting(ROOT / "examples/stealth/market.tmx", 4),
    "large polygons": Setting(DATA / "tiled/manaworld/maps/009-1.tmx", 200, (("tile_size", 1.5),)),
    "small grid": Setting(DATA / "movingai/dao/den312d.map", 4, navigation="8-way"),
    "large grid": Setting(DATA / "movingai/dao/brc202d.map", 200, navigation="8-way"),
    "small mesh": Setting(DATA / "meshes3d/recast/nav_test.obj", 4),
    "large mesh": Setting(DATA / "meshes3d/recast/undulating.obj", 200),
}


@functools.cache
def level_and_places(setting):
    """A level, and points at least a metre apart on its largest island."""
    level = load_level(setting.path, toolkit=TOOLKIT, **dict(setting.options))
    warm_up(level)
    left, bottom, right, top = level.bounds
    grid = np.mgrid[left + 0.5 : right : 1, bottom + 0.5 : top : 1].reshape(2, -1).T
    grid = np.random.default_rng(0).permutation(grid)[:40_000]
    points, is_walkable = level.navigation().nearest(grid, 0.0)
    points = points[is_walkable]
    islands = [level.navigation().router(start).to(points).reachable for start in points[:5]]
    return level, points[max(islands, key=np.count_nonzero)]


@functools.cache
def cover_file(setting):
    bake_cover(setting.path, path := FOLDER / f"{setting.path.stem}.json", dict(setting.options))
    return path


class Stage:
    """A squad with senses that knows of three foes, among walkers, with a crate and a door."""

    def __init__(self, setting, seed):
        self.setting, (level, places) = setting, level_and_places(setting)
        self.first_level, self.cover_file = level, cover_file(setting)
        places = np.random.default_rng(seed).permutation(places)
        by_distance = places[np.linalg.norm(places - places[0], axis=1).argsort()]
        beyond = by_distance[min(400, len(places) // 2) :]
        self.near, self.far, self.points = beyond[3], places[1], by_distance[:256]
        options = {"navigation": setting.navigation} if setting.navigation else {}
        self.world = world = World(level, seed=seed, threads=False, **options)
        self.crate, door = self.box(beyond[4], "new"), self.box(beyond[9], "door", Door)
        world.add_obstacle(self.box(beyond[14], "crate"), door)
        self.foes = [Actor(place, team="blue") for place in beyond[:3]]
        world.add(*self.foes, smoke := Smoke(self.far, radius=1))
        self.smoke, self.squad = smoke, Squad(map(self.soldier, by_distance[:SQUAD]))
        self.agent, self.foe, self.recruit = (
            self.squad.leader,
            self.foes[0],
            self.soldier(self.near),
        )
        for start, goal in zip(places[2 : 2 + setting.walkers], places[::-1], strict=False):
            TacticalAgent(world, Actor(start)).move_to(goal, nearest=True)
        for foe in self.foes:
            self.agent.inform(foe, foe.position)
        warm_up(world)
        for _ in range(20):
            world.update(1 / 60)
        self.level, self.context = world.level, self.agent.context()
        self.navigation, self.pipeline = self.context.navigation, self.agent.pipeline
        self.decision = self.pipeline.run(self.agent.context(), top=3)
        self.candidates = self.context.walkable(self.points, 1.0)
        self.routes = self.agent.context().routes(self.candidates)
        self.eyes, self.eye = self.points + (0, 0, 1.5), self.near + (0, 0, 1.5)

    def soldier(self, place):
        body = Actor(place, team="red", weapon=Weapon())
        return TacticalAgent(self.world, body, senses=Senses())

    def box(self, place, name, kind=Obstacle):
        x, y, z = place
        return kind(shapely.box(x - 0.1, y - 0.1, x + 0.1, y + 0.1), 2, z - 0.2, name=name)
