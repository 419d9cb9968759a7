"""Time every public call and command, and list the slowest first."""

import os
import statistics
import subprocess
import sys
import tempfile
from functools import partial

from benchmarks.breadth import other_calls, world_calls
from benchmarks.breadth.commands import COMMANDS
from benchmarks.breadth.coverage import missing, stale, unreached
from benchmarks.breadth.stages import FOLDER, SETTINGS, Stage
from benchmarks.crowds import detour_frame
from benchmarks.report import run, shown
from benchmarks.timing import best, child_seconds, milliseconds

MOST_FRAMES = 8
SEEDS = (1, 2, 3)
QUICK_MS = 3  # A call that is this quick in the first game is not tried in the others.
SHOWN = 12
COLUMNS = ("Call", "Slowest on", "Time", "Detour frames", "Target")


def with_next_frame(call, setting, seed):
    """A call may leave work for the next frame, so what that frame gains counts too."""
    stage = Stage(setting, seed)
    frame = partial(stage.world.update, 1 / 60)
    plain = min(milliseconds(frame) for _ in range(3))
    return milliseconds(partial(call, stage)) + max(milliseconds(frame) - plain, 0)


def worst_of_each(calls, makers, seeds):
    """Each call's median milliseconds on its slowest input, and the name of that input."""
    times = {name: [] for name in calls}
    for name, call in calls.items():
        with_next_frame(call, next(iter(SETTINGS.values())), 0)  # This loads kernels and presets.
        for place, setting in SETTINGS.items():
            each = [with_next_frame(call, setting, seeds[0])]
            if each[0] > QUICK_MS:
                each += [with_next_frame(call, setting, seed) for seed in seeds[1:]]
            times[name].append((statistics.median(each), place))
    for make in makers:
        for place, size in other_calls.SIZES.items():
            rounds = [
                {name: milliseconds(call) for name, call in make(size).items()} for _ in SEEDS
            ]
            for name in rounds[0]:
                each = (taken[name] for taken in rounds)
                times.setdefault(name, []).append((statistics.median(each), f"{place} input"))
    return sorted(((*max(each), name) for name, each in times.items()), reverse=True)


def show(report, rows, at_most=None):
    """Print the slowest rows and all that miss; with `--full`, every row."""
    [unit] = best(detour_frame, rounds=3)
    for rank, (taken, place, name) in enumerate(rows):
        if report.full or rank < SHOWN or (at_most and taken > at_most * unit):
            call, comma, how = name.partition(",")
            frames, target = report.cell(taken / unit, at_most=at_most), f"≤ {at_most}"
            cells = f"`{call}`{comma}{how}", place, shown(taken, "ms"), frames
            report.row(COLUMNS, *cells, target if at_most else "")
    report.note(f"{len(rows)} calls were timed. A Detour frame took {shown(unit, 'ms')}.")


def coverage(report):
    new_stage = partial(Stage, SETTINGS["small grid"], 1)
    for what, names in (
        ("Public names that are neither timed nor listed", missing()),
        ("Listed names that are not public", stale()),
        ("Names listed as parts of a timed call, which none runs", unreached(new_stage)),
    ):
        report.figure(what, len(names), at_most=0)
        if names:
            report.note(", ".join(sorted(names)))


def in_play(report):
    show(report, worst_of_each(world_calls.IN_PLAY, other_calls.IN_PLAY, SEEDS), MOST_FRAMES)


def between_play(report):
    show(report, worst_of_each(world_calls.BETWEEN_PLAY, other_calls.BETWEEN_PLAY, SEEDS[:1]))


def commands(report):
    """The CPU time of each launch, with bytecode cached as an install leaves it."""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(FOLDER)}

    def launch(name, arguments):
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, "-m", "outwit", *name.split(), *arguments]
            options = {"cwd": folder, "env": environment, "capture_output": True, "text": True}
            # The input leaves a game at its first prompt.
            if (done := subprocess.run(command, input="q\n", **options)).returncode:
                raise SystemExit(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")

    rows = []
    for name, inputs in ((name, make()) for name, make in COMMANDS.items()):
        launch(name, next(iter(inputs.values())))  # This writes bytecode, and compiles kernels.
        times = [
            (milliseconds(partial(launch, name, arguments), child_seconds), place)
            for place, arguments in inputs.items()
        ]
        rows.append((*max(times), f"outwit {name}"))
    show(report, sorted(rows, reverse=True))


if __name__ == "__main__":
    os.environ["OUTWIT_BAKE_CACHE_MB"] = "0"  # A bake that was kept would hide its cost.
    run((coverage, in_play, between_play, commands))
