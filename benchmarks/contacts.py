"""Contacts: what each cover preset does when a threat appears 8 to 20 m away, on real levels.

The agent, an ally and a threat in plain sight are put down at random. The threat stands still. The
agent searches once a second for ten seconds, finishes its walk, and then peeks and shoots once.
"""

import itertools
import math
from pathlib import Path

import numpy as np
import shapely

import outwit
from benchmarks.report import run
from outwit.plugins.cover import Actor, Shot, TacticalAgent, World, load_level
from outwit.plugins.cover.hide_and_seek.arena import Arena
from tests.data import DATA

# The presets were fitted on other levels, such as arena, Berlin_0_256, dragonscave and nav_test.
LEVELS = (
    "tiled/tuxemon/maps/taba_town.tmx",
    "tiled/manaworld/maps/009-1.tmx",
    "movingai/da2/ht_chantry.map",
    "movingai/dao/den520d.map",
    "meshes3d/dive/level.glb",
)
PRESETS = ("default", "fight", "marksman", "flanker", "tactical", "hunter", "coward", "standard")
COLUMNS = ("Preset", "Hides", "Can fire", "Routes within 3 m", "New destination", "Worst aim")
SEARCHES, FRAME, EYES = 10, 0.1, np.array((0, 0, 1.7))
TOOLKIT = outwit.Toolkit()
ONE_ROUND = TOOLKIT.find("actions", "peek_and_shoot")(rounds=1, shots=1, hide_time=0, aim_time=0)


def contacts_on(level, count, seed=0):
    """The places of the agent, the threat and the ally, in each contact."""
    arena, rng, found = Arena.of(level), np.random.default_rng(seed), []
    while len(found) < count:
        at = arena.random_point(rng)
        angle, reach = rng.uniform(0, math.tau), rng.uniform(8, 20)
        wanted = at + (reach * math.cos(angle), reach * math.sin(angle), 0)
        [threat], [is_walkable] = level.navigation(0.4).nearest([wanted], 0.0)
        if is_walkable and level.sight.clear(at + EYES, threat + EYES)[0]:
            found.append((at, threat, arena.random_point_near(rng, at, 2.0, 6.0)))
    return found


def passes_close(path, threat):
    line = shapely.LineString(path.points.repeat(2, axis=0))
    nearest = line.interpolate(line.project(shapely.Point(threat)))
    return math.dist(nearest.coords[0], threat) < 3


def degrees_off(shot, forward):
    return abs(np.angle(complex(*(shot.target - shot.origin)[:2]) / complex(*forward[:2]), True))


def play(level, pipeline, at, threat, ally):
    """What came of one contact: for each measure, a list of outcomes."""
    world = World(level, threads=False)
    agent = TacticalAgent(world, Actor(at, threat - at, turn_rate=360), pipeline)
    agent.threats, agent.allies = [Actor(threat, at - threat)], [Actor(ally)]
    spots, aims = [], []
    for _ in range(SEARCHES):
        spots += filter(None, [agent.retreat_to_hide()])
        for _ in range(round(1 / FRAME)):
            world.update(FRAME)
    while agent.is_moving:
        world.update(FRAME)
    hides = agent.is_in_cover and not agent.is_threatened
    agent.on_command.append(
        lambda told: isinstance(told, Shot) and aims.append(degrees_off(told, agent.actor.forward))
    )
    agent.perform(ONE_ROUND)
    while agent.is_acting:
        world.update(FRAME)
    moves = [math.dist(a.position, b.position) > 0.01 for a, b in itertools.pairwise(spots)]
    new_routes = [spot for spot, is_new in zip(spots, [True, *moves], strict=False) if is_new]
    return {
        "hides": [hides],
        "fires": [bool(aims)] if spots else [],
        "close": [passes_close(spot.path, threat) for spot in new_routes],
        "moves": moves,
        "aims": aims,
    }


def measured(level, pipeline, contacts):
    """Each share as a percentage, and the worst aim in degrees."""
    games = [play(level, pipeline, *contact) for contact in contacts]
    pooled = {key: [value for game in games for value in game[key]] for key in games[0]}
    aims = pooled.pop("aims")
    return {key: 100 * np.mean(pooled[key] or [0]) for key in pooled} | {"aim": max([0, *aims])}


def contacts(report):
    count, figures = report.sample(100), {name: [] for name in PRESETS}
    for path in LEVELS:
        level = load_level(DATA / path)
        some = contacts_on(level, count)
        for name in PRESETS:
            figures[name].append(measured(level, TOOLKIT.pipeline(f"cover/{name}"), some))
            shown = ", ".join(f"{key} {value:.1f}" for key, value in figures[name][-1].items())
            report.note(f"{Path(path).name}, {name}: {shown}")
    for name, levels in figures.items():
        each = {key: [level[key] for level in levels] for key in levels[0]}

        def target(value, is_asked):
            return report.if_full(value) if is_asked else None

        fights, is_wary = (
            name in ("fight", "marksman", "flanker"),
            name not in ("standard", "hunter"),
        )
        report.row(
            COLUMNS,
            f"`{name}`, worst level, {count} contacts each",
            report.cell(
                min(each["hides"]), "%", None, target(98, name not in ("coward", "standard"))
            ),
            report.cell(min(each["fires"]), "%", None, target(90, fights)),
            report.cell(max(each["close"]), "%", target(1, is_wary)),
            report.cell(max(each["moves"]), "%", target(2, is_wary)),
            report.cell(round(max(each["aim"]), 1), "°", 20),
        )


if __name__ == "__main__":
    run([contacts])
