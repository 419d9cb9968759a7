"""A squad that takes cover, in a town that the query was not tuned on."""

import numpy as np

from benchmarks.crowds import detour_frame
from benchmarks.report import run
from benchmarks.timing import best, milliseconds
from outwit.plugins.cover import Actor, Squad, TacticalAgent, World, warm_up
from tests.data import town


def squad_at(level, situation, side):
    """A block of `side` by `side` members, 1.5 m apart, who all know the situation's threats."""
    world, threats = World(level), [Actor(each) for each in situation["threats"]]
    offsets = 1.5 * (np.indices((side, side)).reshape(2, -1).T - (side - 1) / 2)
    places = level.navigation().nearest(situation["agent"] + offsets, 30.0)[0]
    members = [TacticalAgent(world, Actor(place), "cover/default") for place in places]
    for member in members:
        member.threats = threats
    world.update(1 / 60)
    return Squad(members)


def taking_cover(level, situations, side=4):
    """A measure: the mean milliseconds of a new squad's first `take_cover`."""

    def measure():
        squads = [squad_at(level, each, side) for each in situations[:10]]
        return milliseconds(lambda: [squad.take_cover() for squad in squads]) / len(squads)

    return measure


def cover(report):
    scene = town("town_x10.json")
    few, many, frame = best(taking_cover(*scene), taking_cover(*scene, 8), detour_frame, rounds=4)
    report.ratio("A squad of 16 takes cover, in Detour frames", few, frame, at_most=4)
    report.ratio("A squad of 64, to one of 16", many, few)


if __name__ == "__main__":
    warm_up()
    run([cover])
