"""`outwit simulate` on two local workers beside one, and its memory at ten times the games."""

import os
import statistics
import subprocess
import sys
import time

from benchmarks.report import Report

MEMORY, COVER = "memory/hard memory/normal", "cover/default"


def measured(players, games, workers):
    """The whole command's seconds, and the peak megabytes of its largest process."""
    line = f"-m outwit simulate {players} --games {games} --workers {workers}"
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *line.split()], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {line}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main():
    report = Report()
    measured(COVER, 1, 1)
    for players, games in ((MEMORY, 12_000), (COVER, 150)):
        rounds = [[measured(players, games, workers) for workers in (1, 2)] for _ in range(3)]
        gain = statistics.median(one[0] / two[0] for one, two in rounds)
        report.figure(f"{players}: games a second, one worker", games / rounds[1][0][0])
        report.figure(f"{players}: two workers to one", gain, at_least=1.7)
        few, many = measured(players, games // 10, 2)[1], rounds[0][1][1]
        report.figure(f"{players}: memory for {games} games", many, "MB")
        report.figure(f"{players}: that, to a tenth of the games", many / few, at_most=1.1)
    report.close()


if __name__ == "__main__":
    main()
