"""The example game, and a scripted player for it."""

import functools
import math

from outwit.plugins.cover import load_level
from tests.data import ROOT
from tests.example_games import modules

FOLDER = ROOT / "examples/stealth"


@functools.cache
def market():
    return load_level(FOLDER / "market.tmx")


def new_game(**options):
    return modules(FOLDER).game.Game.new(market(), **options)


def wait(seconds, is_crouching=False):
    """The arguments of `Game.update` for each frame of standing still."""
    return [((0, 0), is_crouching)] * round(60 * seconds)


def run_to(game, goal, is_crouching=False):
    """The same for a run to a point, through any doors."""
    level = market()
    path = _without_doors(level).navigation().path(game.player.position, goal)
    for point in path.points[1:, :2]:
        while math.dist(point, game.player.position[:2]) > 0.08:
            yield point - game.player.position[:2], is_crouching


@functools.cache
def _without_doors(level):
    return level.changed([], list(level.doors))
