"""Saving and loading a crowd, and filling and emptying a world, in Detour frames."""

import functools
import json

from benchmarks.crowds import detour_frame, populated, scene_called, set_off, step
from benchmarks.report import run
from benchmarks.timing import best, milliseconds
from outwit.plugins.cover import World


def saves(report):
    scene = scene_called("streets")
    world = set_off(populated(scene), scene)
    for _ in range(120):
        step(world)
    text = json.dumps(world.save())
    saving, loading, unit = best(
        lambda: milliseconds(lambda: json.dumps(world.save())),
        lambda: milliseconds(lambda: World.load(json.loads(text), scene.level)),
        detour_frame,
        rounds=3,
    )
    report.ratio("Saving 1,000 walkers as text, in Detour frames", saving, unit, at_most=25)
    report.ratio("Loading them, in Detour frames", loading, unit, at_most=50)
    report.figure("The size of that save, for each walker", len(text) / 1e6, "kB", at_most=1.5)


def agents(report):
    scene = scene_called("streets")

    def removing():
        world = populated(scene)
        return milliseconds(lambda: world.remove(*world.agents))

    creating, removed, unit = best(
        lambda: milliseconds(functools.partial(populated, scene)), removing, detour_frame, rounds=3
    )
    report.ratio("Creating 1,000 agents, in Detour frames", creating, unit, at_most=15)
    report.ratio("Removing them, in Detour frames", removed, unit, at_most=10)


if __name__ == "__main__":
    run([saves, agents])
