"""What recording adds to a frame, and the page of a minute's battle."""

import functools
import gc
import itertools
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.crowds import RATE, frame_times, populated, scene_called, set_off, step
from benchmarks.report import run
from benchmarks.timing import best, milliseconds
from outwit.plugins.cover import Actor, Senses, Shot, Squad, TacticalAgent, Weapon, World
from tests.data import town
from tests.heist import new_game, run_to, wait
from tests.plugins.lab.pages import CHROMIUM, QUIET

WALKERS, SOLDIERS, SECONDS = 200, 50, 60
SOLDIER = {
    "selector": [
        {
            "id": "fight",
            "when": {"time_since_squad_saw": {"below": 5}},
            "use": "reposition",
            "pipeline": "cover/fight",
            "cooldown": 0.5,
        },
        {"id": "advance", "use": "move_to", "subject": "objective", "nearest": True},
    ]
}
# Each step moves the slider, and waits for the browser to draw the result.
SCRUB = """async slider => {
  const times = [];
  for (let step = 0; step < 200; step++) {
    const start = performance.now();
    slider.value = Number(slider.min) + (slider.max - slider.min) * (step * 0.037 % 1);
    slider.dispatchEvent(new Event("input"));
    await new Promise(requestAnimationFrame);
    times.push(performance.now() - start);
  }
  return times;
}"""


def walking(is_recorded):
    streets = scene_called("streets")
    scene = streets._replace(starts=streets.starts[:WALKERS], goals=streets.goals[:WALKERS])
    world = set_off(populated(scene), scene)
    if is_recorded:
        world.record(seconds=4)  # Half of the timed frames also let go of old ones.
    return frame_times(functools.partial(step, world))[0]


def heist(is_recorded):
    game = new_game()
    game.player.position = (12, 42, 0)
    if is_recorded:
        game.world.record()
    moves = itertools.chain(wait(2), run_to(game, (22, 37)), wait(6))
    return np.mean([milliseconds(functools.partial(game.update, *each)) for each in moves])


def frames(report):
    recorded, plain = best(lambda: walking(True), lambda: walking(False))
    report.ratio(
        f"A recorded frame of {WALKERS} walkers, to one that is not", recorded, plain, at_most=1.2
    )
    recorded, plain = best(lambda: heist(True), lambda: heist(False), rounds=3)
    report.ratio("A recorded frame of the stealth game, to one that is not", recorded, plain)


def battle():
    """Two sides start 50 m apart. Nobody dies, so that all of them fight for the whole minute."""
    level, rng = town()[0], np.random.default_rng(0)
    world, middle = World(level, threads=False), np.reshape(level.bounds, (2, 2)).mean(axis=0)
    camps, build = (
        [middle - (25, 0), middle + (25, 0)],
        {"view_range": 35, "fov": 140, "turn_rate": 540},
    )
    for team, camp, objective in zip(("blue", "red"), camps, camps[::-1], strict=True):
        places = level.navigation().nearest(camp + rng.uniform(-9, 9, (SOLDIERS // 2, 2)), 20)[0]
        for place in places:
            body = Actor(place, team=team, weapon=Weapon(range=30, interval=0.5), **build)
            agent = TacticalAgent(world, body, senses=Senses(), behaviour=SOLDIER)
            agent.fires_at_will, agent.subjects["objective"] = True, tuple(objective)
            agent.on_command.append(functools.partial(_bang, world, body))
    for first in range(0, SOLDIERS, 5):
        Squad(world.agents[first : first + 5])
    return world


def _bang(world, body, command):
    if isinstance(command, Shot):
        world.noise(body.position, 35, body, tag="shot")


def fought(world):
    recording = world.record(seconds=SECONDS)
    for _ in range(SECONDS * RATE):
        world.update(1 / RATE)
    return recording


def bytes_held(recording):
    """The size of all that the stopped recording leads to, and its world does not."""
    seen = {}

    def walk(root):
        waiting, size = [root], 0
        while waiting:
            if id(each := waiting.pop()) not in seen:
                seen[id(each)], size = each, size + sys.getsizeof(each)
                waiting += [each.base] if isinstance(each, np.ndarray) else gc.get_referents(each)
        return size

    recording.stop()
    walk(recording.world)
    return walk(recording)


def browsing(report, browser, path):
    """By the clock; and the CPU time of the page's process, which says more on a busy machine."""
    tab = browser.new_page(viewport={"width": 1280, "height": 720})
    session = tab.context.new_cdp_session(tab)
    session.send("Performance.enable")

    def cpu():
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(each["value"] for each in metrics if each["name"] == "ProcessTime")

    start = time.perf_counter()
    tab.goto(path.as_uri())
    tab.wait_for_selector("[data-ready]")
    report.figure("Opening it in Chromium", time.perf_counter() - start, "s", at_most=2)
    report.figure("The CPU time of opening it", cpu(), "s")
    tab.select_option("[data-part=agent]", label="agent 1")
    start = cpu()
    times = tab.locator("[data-part=time]").evaluate(SCRUB)
    slow = np.quantile(times, 0.95)
    report.figure("A step of scrubbing it, at the 95th percentile", slow, "ms", at_most=34)
    report.figure("The CPU time of a mean step", 1e3 * (cpu() - start) / len(times), "ms")


def page(report):
    recording = fought(battle())
    events = recording.events()
    decisions = sum(each.decision is not None for each in events)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder) / "battle.html"
        writing = milliseconds(lambda: recording.report(path)) / 1e3
        name = f"a minute of {SOLDIERS} fighting agents"
        report.figure(f"The page of {name}", path.stat().st_size / 1e6, "MB", at_most=10)
        report.figure("Writing that page", writing, "s")
        report.figure("The memory that its recording holds", bytes_held(recording) / 1e6, "MB")
        browsing(report, playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET), path)
    report.note(f"It has {len(events):,} events, and explains {decisions:,} decisions.")


if __name__ == "__main__":
    run((frames, page))
