"""Senses beside DetourCrowd's walking, and how soon a squad finds a player that it has lost."""

import functools

import numpy as np

from benchmarks.crowds import CELLS, RATE, SPEED, TIMED_FRAMES, frame_times, scene_called
from benchmarks.peer import Peer
from benchmarks.report import run
from benchmarks.timing import best, milliseconds
from outwit.plugins.cover import Actor, Senses, Squad, TacticalAgent, World, load_level
from outwit.plugins.cover.hide_and_seek.arena import Arena
from tests.data import DATA, town
from tests.stealth import Manhunt, guard_in

LEVELS = (
    "movingai/cities/Berlin_0_256.map",
    "movingai/da2/ht_chantry.map",
    "movingai/dao/den312d.map",
    "movingai/dao/brc202d.map",
    "tiled/manaworld/maps/009-1.tmx",
    "meshes3d/dive/level.glb",
)
SEARCH_SECONDS = 30


def crowd(scene, senses, squad_size=1):
    """A frame of walkers, while four players with loud feet run in circles through the town."""
    world, size = World(scene.level, threads=False), scene.level.bounds[2]
    centres = size * np.array([(1, 1), (1, 2), (2, 1), (2, 2)]) / 3
    players, agents = [Actor(centre, footsteps=10) for centre in centres], []
    for start, goal in zip(scene.starts, scene.goals, strict=True):
        agents.append(TacticalAgent(world, Actor(start), senses=senses))
        agents[-1].threats = players if senses else []
        agents[-1].move_to(goal)
    for first in range(0, len(agents), squad_size):
        Squad(agents[first : first + squad_size])
    world.noise(scene.starts[0], 50)  # The first noise bakes the level for sound.

    def frame():
        angle = SPEED * world.time / 20
        for player, centre in zip(players, centres, strict=True):
            player.position = centre + 20 * np.array((np.cos(angle), np.sin(angle)))
        world.update(1 / RATE)

    return frame_times(frame)[0]


def whereabouts(level, is_asked):
    """A frame of three guards who walk about, and read a lost player's whereabouts each second."""
    arena, rng, world = Arena.of(level), np.random.default_rng(0), World(level, threads=False)
    middle = level.navigation().nearest(np.reshape(level.bounds, (2, 2)).mean(axis=0), 20)[0][0]
    player = Actor((-100, -100, 0))
    guards = [guard_in(world, player, Actor(middle, view_range=15)) for _ in range(3)]
    Squad(guards)
    for guard in guards:
        guard.patrol([arena.random_point_near(rng, middle, 15, 35) for _ in range(8)])
        if is_asked:
            guard.inform(player, middle)

    def search():
        for _ in range(SEARCH_SECONDS):
            for _ in range(RATE):
                world.update(1 / RATE)
            assert bool(len(guards[0].belief(player).whereabouts.points)) == is_asked

    return milliseconds(search) / (SEARCH_SECONDS * RATE)


def costs(report):
    scene, small, large = scene_called("streets"), town()[0], town("town_x10.json")[0]
    peer = Peer(scene.level, CELLS["streets"])
    plain, alone, squads, theirs = best(
        functools.partial(crowd, scene, None),
        functools.partial(crowd, scene, Senses()),
        functools.partial(crowd, scene, Senses(), 4),
        lambda: peer.crowd(scene.starts, scene.goals, TIMED_FRAMES)[0],
        rounds=3,
    )
    name = "What senses and 4 threats add to a frame of 1,000 agents, to DetourCrowd"
    report.ratio(name, alone - plain, theirs, at_most=1)
    report.ratio("The same in squads of four, to DetourCrowd", squads - plain, theirs, at_most=1)
    cases = [(level, is_asked) for level in (small, large) for is_asked in (True, False)]
    times = best(*(functools.partial(whereabouts, *case) for case in cases), rounds=3)
    in_small, in_large = times[0] - times[1], times[2] - times[3]
    report.ratio(
        "One threat's whereabouts in a frame, to DetourCrowd", in_small, theirs, at_most=0.1
    )
    report.ratio("Those in ten times the town, to DetourCrowd", in_large, theirs, at_most=0.1)


def searching(report):
    levels = {
        "town": town()[0],
        **{name.split("/")[-1]: load_level(DATA / name) for name in LEVELS},
    }
    for name, level in levels.items():
        arena, seeds = Arena.of(level), range(report.sample(100))
        for keeps_moving, player in ((False, "hides"), (True, "keeps moving")):
            times = [
                np.mean([Manhunt(arena, seed, keeps_moving).seconds_to_find(how) for seed in seeds])
                for how in (Manhunt.search, Manhunt.wander)
            ]
            target = None if keeps_moving else report.if_full(0.7)
            title = f"Finding a player who {player} in `{name}`, to wandering"
            report.ratio(title, *times, "s", at_most=target)


if __name__ == "__main__":
    run((costs, searching))
