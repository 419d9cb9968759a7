"""`outwit simulate` on two local workers beside one, and its memory at ten times the games."""

import os
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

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


def one_round(players, games):
    few = games // 10
    (one, _), (two, memory) = (measured(players, games, workers) for workers in (1, 2))
    (short_one, _), (short_two, less) = (measured(players, few, workers) for workers in (1, 2))
    with ThreadPoolExecutor(2) as pool:
        apart = max(pool.map(lambda _: measured(players, games, 1)[0], range(2)))
    return (
        (games - few) / (one - short_one),
        one / two,
        (one - short_one) / (two - short_two),
        2 * one / apart,
        memory,
        memory / less,
    )


def main():
    report = Report()
    measured(COVER, 1, 1)
    for players, games in ((MEMORY, 12_000), (COVER, 200)):
        rounds = [one_round(players, games) for _ in range(3)]
        rate, whole, running, most, memory, growth = map(
            statistics.median, zip(*rounds, strict=True)
        )
        print(f"{players}, {games} games")
        report.figure("games a second, one worker", rate)
        report.figure("two workers to one, the whole command", whole, at_least=1.7)
        report.figure("the same, without starting up", running, at_least=1.7)
        report.figure("two separate commands at once, to one", most)
        report.figure("memory", memory, "MB")
        report.figure("that, to a tenth of the games", growth, at_most=1.1)
    report.close()


if __name__ == "__main__":
    main()
