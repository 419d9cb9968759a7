"""What is paid once: compiling, starting the command, and loading and baking a large map."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.report import Report
from tests.data import DATA, blocked_cells

WARM_UP = "from outwit.plugins.cover import warm_up; warm_up()"
BAKE = """
import resource, sys, time
start = time.perf_counter()
from outwit.plugins.cover import load_level, warm_up
warm_up(load_level(sys.argv[1]), radius=0.4)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


def large_maps():
    """Two real maps, each repeated to fill 1024 x 768 cells."""
    for name in ("navmesh/gppc-anyangle/AcrosstheCape.map", "movingai/cities/Berlin_0_256.map"):
        cells = np.where(np.tile(blocked_cells(DATA / name), (3, 4))[:768, :1024], "@", ".")
        rows = "\n".join(map("".join, cells))
        yield Path(name).stem, f"type octile\nheight 768\nwidth 1024\nmap\n{rows}\n"


def main():
    report = Report()
    with tempfile.TemporaryDirectory() as folder:

        def python(*arguments):
            start = time.perf_counter()
            done = subprocess.run(
                [sys.executable, *arguments],
                cwd=folder,
                env=os.environ | {"OUTWIT_CACHE_DIR": folder},
                capture_output=True,
                check=True,
            )
            return time.perf_counter() - start, done.stdout

        report.figure("compiling every kernel", python("-c", WARM_UP)[0], "s", at_most=40)
        for command, limit in (("demo", 4), ("--help", 0.5)):
            seconds = statistics.median(python("-m", "outwit", command)[0] for _ in range(5))
            report.figure(f"outwit {command}", seconds, "s", at_most=limit)
        for name, text in large_maps():
            Path(folder, "large.map").write_text(text)
            seconds, megabytes = map(float, python("-c", BAKE, "large.map")[1].split())
            report.figure(f"{name} at 1024 x 768: import, load and bake", seconds, "s", at_most=5)
            report.figure(f"{name} at 1024 x 768: peak memory", megabytes, "MB", at_most=1000)
    report.close()


if __name__ == "__main__":
    main()
