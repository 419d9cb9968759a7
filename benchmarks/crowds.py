"""Crowds beside DetourCrowd: what a frame costs, and how well they walk."""

import argparse
import functools
import sys

import numpy as np
import shapely

from benchmarks import tracks
from benchmarks.crowd_scenes import (
    CELLS,
    LIKE_THE_PEER,
    RADIUS,
    RATE,
    SPEED,
    TIMED_FRAMES,
    Scene,
    detour_frame,
    most_arrived,
    populated,
    scene_called,
    set_off,
    step,
    track_of,
)
from benchmarks.hordes import chase, corner_scene, flow, one_goal, two_doors_scene
from benchmarks.native import query
from benchmarks.peer import Peer
from benchmarks.report import run, shown
from benchmarks.timing import best, mean_time, milliseconds, peak_bytes
from benchmarks.town import long_trips, querying
from outwit.plugins.cover import Actor, Door, Level, TacticalAgent, World
from tests.data import town

MADE_SCENES = {"corner": corner_scene, "two_doors": two_doors_scene}
WALKS = ("Scene", "Arrive", "95% by", "That, to the peer's", "Overlap", "Wall", "Top speed")


def frame_times(frame):
    """The mean milliseconds of a frame in the first 8 s, and the 99th percentile."""
    times = [milliseconds(frame) for _ in range(TIMED_FRAMES)]
    return np.mean(times), np.quantile(times, 0.99)


def walking(scene, body=LIKE_THE_PEER):
    return frame_times(functools.partial(step, set_off(populated(scene, body), scene)))


def watching(scene):
    """All watch one player, who runs round the middle of the town, so no answer can be kept."""
    world, middle = set_off(populated(scene), scene), scene.level.bounds[2] / 2
    player, agents = Actor((middle + 20, middle)), world.agents
    for agent in agents:
        agent.threats = [player]

    def frame():
        angle = SPEED * world.time / 20
        player.position = (middle + 20 * np.cos(angle), middle + 20 * np.sin(angle))
        return step(world), [agent.is_threatened for agent in agents]

    return frame_times(frame)


def frames(report):
    scene = scene_called("streets")
    ours, default, watchful, idle, theirs = best(
        lambda: walking(scene),
        lambda: walking(scene, {}),
        lambda: watching(scene),
        lambda: frame_times(functools.partial(step, populated(scene))),
        detour_frame,
        rounds=3,
    )
    report.ratio("A frame of 1,000 walkers, to DetourCrowd", ours[0], theirs, at_most=0.3)
    report.ratio("With the default `Actor`, to DetourCrowd", default[0], theirs, at_most=0.5)
    report.ratio("Each watching a threat, to DetourCrowd", watchful[0], theirs, at_most=1)
    report.ratio("1,000 idle agents, to the walkers", idle[0], ours[0], at_most=0.25)
    report.ratio("99% of the walkers' frames, to their mean", ours[1], ours[0], at_most=3)
    [orders] = best(
        lambda: milliseconds(functools.partial(set_off, populated(scene), scene)), rounds=3
    )
    report.ratio("The 1,000 calls of `move_to`, to a frame", orders, ours[0])


def ten_times(streets):
    """Ten agents for each in `streets`, with trips as long as its own, in the large town."""
    level, rng = town("town_x10.json")[0], np.random.default_rng(0)
    size, count = level.bounds[2], 10 * len(streets.starts)
    # Starts and goals are points of a grid, so that no two agents overlap at either.
    grid = np.mgrid[1 : size - 1 : 1.2, 1 : size - 1 : 1.2].reshape(2, -1).T
    grid = rng.permutation(grid[level.navigation(RADIUS).nearest(grid, 0.0)[1]])
    lengths = np.linalg.norm(streets.goals - streets.starts, axis=1)
    spare, starts, goals = grid[2 * count : 6 * count].copy(), [], []
    for start in grid[: 2 * count]:
        gaps = np.hypot(*(spare - start).T)
        row = np.abs(gaps - lengths[len(starts) % len(lengths)]).argmin()
        if level.navigation(RADIUS).path(start, spare[row]):
            starts.append(start)
            goals.append(spare[row].copy())
            spare[row] = np.inf
        if len(starts) == count:
            return Scene(level, np.array(starts), np.array(goals), TIMED_FRAMES)
    sys.exit("The large town has too few places that are joined by a path.")


def scale(report):
    def a_second_of(scene):
        world = set_off(populated(scene), scene)
        for _ in range(RATE):
            step(world)

    large = ten_times(small := scene_called("streets"))
    many, few = best(lambda: walking(large)[0], lambda: walking(small)[0], rounds=2)
    report.ratio("10,000 walkers in ten times the town, to 1,000", many, few, at_most=12)
    many, few = (peak_bytes(functools.partial(a_second_of, each)) / 1e6 for each in (large, small))
    report.ratio("Their memory, to that of 1,000", many, few, "MB", at_most=12)


def walk_row(report, name, track, scene, peer_seconds=None):
    """Judge a track. With no `peer_seconds` it is the peer's own, which has no targets."""
    is_ours = peer_seconds is not None

    def cell(value, unit="", **target):
        return report.cell(value, unit, **target) if is_ours else shown(value, unit)

    seconds = most_arrived(track, scene)
    report.row(
        WALKS,
        name,
        cell(
            100 * np.isfinite(tracks.arrival_frames(track, scene.goals)).mean(), "%", at_least=100
        ),
        cell(seconds, "s", at_most=60),
        cell(seconds / peer_seconds, at_most=2) if is_ours and peer_seconds < np.inf else "",
        cell(round(tracks.deepest_overlap(track, RADIUS), 4), "m", at_most=0.1),
        cell(tracks.nearest_wall(track, scene.walls, scene.level.bounds[2]), "m", at_least=0.38),
        cell(tracks.longest_step(track) * RATE / SPEED, at_most=1.2),
    )


def walk(report, name):
    scene = scene_called(name)
    track = Peer(scene.level, CELLS[name]).crowd(scene.starts, scene.goals, scene.frames)[1]
    walk_row(report, f"`{name}`, DetourCrowd", track, scene)
    for label, body in (("outwit", LIKE_THE_PEER), ("default `Actor`", {})):
        ours = track_of(scene, body)
        walk_row(report, f"`{name}`, {label}", ours, scene, most_arrived(track, scene))


def can_see(report):
    """Each agent faces the actor that it asks about. One of the two has a z, and the other none."""
    level, situations = town()
    world, looks = World(level, threads=False), []
    for number, situation in enumerate(situations):
        for place in situation["threats"]:
            ours, theirs = situation["agent"], place
            forward = np.subtract(theirs, ours)
            ours, theirs = ([*ours, 0], theirs) if number % 2 else (ours, [*theirs, 0])
            looks.append((TacticalAgent(world, Actor(ours, forward)), Actor(theirs)))
    navigation = level.navigation()
    look, path = best(
        mean_time(lambda pair: pair[0].can_see(pair[1]), looks),
        mean_time(lambda trip: navigation.path(*trip), long_trips(situations)),
    )
    report.ratio("`can_see`, to a long path", 1e3 * look, 1e3 * path, "µs", at_most=0.1)


def view(report):
    level, situations = town()
    actors = [
        Actor(each["agent"], np.subtract(each["threats"][0], each["agent"]), view_range=25)
        for each in situations
    ]
    times = best(mean_time(level.sight.view, actors), querying(level, situations), rounds=5)
    report.ratio("`sight.view` of a 25 m cone, to the standard query", *times, at_most=0.5)


def door(report):
    """Twenty doors, each across a long path, swing in a new order in each round."""
    (level, situations), rng, doors, trips = town(), np.random.default_rng(0), [], {}
    for trip in long_trips(situations)[::10]:
        line = shapely.LineString(level.navigation().path(*trip).points[:, :2])
        leaf = shapely.LineString([line.interpolate(line.length / 2 + by) for by in (-0.1, 0.1)])
        doors.append(Door(leaf.buffer(1.0, cap_style="flat"), name=f"door {len(doors)}"))
        trips[doors[-1].name] = trip
    world = World(Level(level.floors, [*level.obstacles, *doors]), threads=False)

    def swing(case):
        action, name = case
        action(name)
        return world.level.navigation().path(*trips[name])

    def swings():
        actions = (world.open_door, world.shut_door)
        cases = [(each, name) for each in actions for name in rng.permutation([*trips]).tolist()]
        return mean_time(swing, cases)()

    times = best(swings, querying(level, situations), rounds=5)
    report.ratio("A door's swing and the next path, to the standard query", *times, at_most=0.5)


def walk_called(name):
    part = functools.partial(walk, name=name)
    part.__name__ = name
    return part


def animate(name, path):
    scene = MADE_SCENES[name]() if name in MADE_SCENES else scene_called(name)
    track = track_of(scene)
    last = min(tracks.arrival_frames(track, scene.goals).max() + 2 * RATE, scene.frames)
    tracks.draw(path, track[: int(last)], scene.walls, RADIUS, RATE)
    print(f"Wrote {shown(last / RATE, 's')} of {name} to {path}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__, add_help=False)
    parser.add_argument("--gif", choices=[*CELLS, *MADE_SCENES], help="only draw SCENE.gif")
    if name := parser.parse_known_args()[0].gif:
        return animate(name, f"{name}.gif")
    parts = (
        frames,
        flow,
        one_goal,
        chase,
        scale,
        can_see,
        view,
        door,
        query,
        *map(walk_called, CELLS),
    )
    return run(parts, argparse.ArgumentParser(description=__doc__, parents=[parser]))


if __name__ == "__main__":
    main()
