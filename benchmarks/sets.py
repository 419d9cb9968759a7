"""Finding every set among 21 cards."""

import time

from benchmarks.report import Report
from outwit.plugins.setgame import Deck, find_sets


def main():
    report, boards = Report(), [Deck(seed).draw(21) for seed in range(5000)]
    start = time.perf_counter()
    found = sum(len(find_sets(board)) for board in boards)
    milliseconds = (time.perf_counter() - start) / len(boards) * 1e3
    report.figure("sets on a board (1330 / 79 = 16.8 expected)", found / len(boards))
    report.figure("all sets among 21 cards", milliseconds, "ms", at_most=0.1)
    report.close()


if __name__ == "__main__":
    main()
