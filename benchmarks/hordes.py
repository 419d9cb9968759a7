"""Crowds that share a corner, a door or a goal. `crowds` runs these parts."""

import functools

import numpy as np
import shapely

from benchmarks import tracks
from benchmarks.crowd_scenes import (
    CELLS,
    RADIUS,
    RATE,
    SPEED,
    TIMED_FRAMES,
    Scene,
    detour_frame,
    most_arrived,
    populated,
    scene_called,
    step,
    track_of,
)
from benchmarks.peer import Peer
from benchmarks.timing import best, milliseconds
from outwit.plugins.cover import Actor, Floor, Level, Obstacle, Squad

PAST_THE_CORNER = 72
"""The x, in metres, beyond which an agent has rounded the corner."""


def corner_scene():
    """300 agents in a block go 55 m east, round the end of a wall."""
    starts = np.array([(30 + n % 15 * 1.5, 45 + n // 15 * 1.5) for n in range(300)])
    level = Level([Floor(shapely.box(0, 0, 160, 160))], [Obstacle(shapely.box(60, 0, 70, 85))])
    return Scene(level, starts, starts + (55, 0), 90 * RATE)


def two_doors_scene():
    """`doorway`, with a second door as wide whose middle is 6 m from the first's."""
    scene = scene_called("doorway")
    walls = [Obstacle(wall - shapely.box(0, 35.2, 60, 36.8)) for wall in scene.walls]
    return scene._replace(level=Level(scene.level.floors, walls))


def flow(report):
    def most_are_past(track):
        is_past = track[..., 0] > PAST_THE_CORNER
        frames = np.where(is_past.any(axis=0), is_past.argmax(axis=0), np.inf)
        return np.quantile(frames, 0.95, method="higher") / RATE

    def peer_track(scene):
        return Peer(scene.level, CELLS["doorway"]).crowd(scene.starts, scene.goals, scene.frames)[1]

    track = track_of(scene := corner_scene())
    seconds = most_are_past(track), most_are_past(peer_track(scene))
    report.ratio("95% round a corner, to DetourCrowd", *seconds, "s", at_most=1)
    report.figure(
        "The deepest overlap there", tracks.deepest_overlap(track, RADIUS), "m", at_most=0.1
    )
    one, two = scene_called("doorway"), two_doors_scene()
    ours, theirs = most_arrived(track_of(one), one), most_arrived(peer_track(one), one)
    report.ratio("95% through `doorway`, to DetourCrowd", ours, theirs, "s", at_most=1.2)
    seconds = most_arrived(track_of(two), two)
    report.ratio("With a second door 6 m away, to one door", seconds, ours, "s", at_most=0.65)


def middle_of(scene):
    return scene.level.navigation(RADIUS).nearest([np.full(2, scene.level.bounds[2] / 2)], 9)[0][0]


def one_goal(report):
    """The agents of `streets` are all sent to the middle of the town."""
    goal = middle_of(scene := scene_called("streets"))

    def sent(as_squad):
        world = populated(scene)
        agents, squad = world.agents, Squad(world.agents) if as_squad else None
        step(world)

        def send():
            _ = squad.move_to(goal) if as_squad else [each.move_to(goal) for each in agents]
            step(world)

        return milliseconds(send)

    each, squad, unit = best(lambda: sent(False), lambda: sent(True), detour_frame, rounds=3)
    report.ratio("1,000 sent to one goal, with the next frame, to Detour's", each, unit, at_most=15)
    report.ratio("The same as a squad", squad, unit, at_most=8)


def chased(scene):
    """The mean frame of 8 s in which all follow a player, and then one in which a wall is built."""
    world, middle = populated(scene), middle_of(scene)
    corners = middle + 20 * np.array([(1, 0, 0), (0, 1, 0), (-1, 0, 0)])
    navigation = scene.level.navigation(RADIUS)
    corners = navigation.nearest(corners, 9)[0]
    legs = [navigation.path(*corners[n : n + 2]).points[:, :2] for n in range(2)]
    run, player = shapely.LineString(np.concatenate(legs)), Actor(corners[0])
    places = shapely.line_interpolate_point(run, np.arange(TIMED_FRAMES + 2) * SPEED / RATE)
    places = iter(shapely.get_coordinates(places))
    world.add(player)
    for agent in world.agents:
        agent.follow(player)

    def frame(*walls):
        player.position = next(places)
        if walls:
            world.add_obstacle(*walls)
        step(world)

    mean = np.mean([milliseconds(frame) for _ in range(TIMED_FRAMES)])
    x, y = player.position[:2]
    wall = Obstacle(shapely.box(x - 5, y - 4.4, x + 5, y - 4))
    return mean, milliseconds(functools.partial(frame, wall))


def chase(report):
    """2,000 start at the starts and goals of `streets`. The wall is 10 m long, by the player."""
    scene = scene_called("streets")
    scene = scene._replace(starts=np.concatenate((scene.starts, scene.goals)))
    (mean, wall), unit = best(lambda: chased(scene), detour_frame, rounds=3)
    report.ratio("A frame of 2,000 who chase a player, to Detour's", mean, unit, at_most=1.5)
    report.ratio("The frame in which a wall is built", wall, unit, at_most=6)
