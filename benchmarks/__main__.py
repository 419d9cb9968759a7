"""Run the benchmarks, each in a process of its own, and print the tables of docs/performance.md."""

import argparse
import subprocess
import sys
import time
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs/performance.md"
NAMES = (
    "crowds",
    "saves",
    "recording",
    "native",
    "query",
    "squads",
    "routes",
    "grids",
    "terrain",
    "stealth",
    "flagship",
    "growth",
    "components",
    "startup",
    "frozen",
    "utility",
    "behaviours",
    "sets",
    "cards",
    "games",
    "contacts",
    "battles",
    "hiding",
    "workers",
    "breadth",
)


def name_of(line):
    """The first cell of a table's row; None for any other line."""
    return line.split(" | ")[0] if line.startswith("| ") else None


def refresh(printed):
    """Put each printed row in the place of the page's row of that name. Headings stay."""
    rows = {
        name_of(line): line
        for line, following in zip(printed, [*printed[1:], ""], strict=False)
        if name_of(line) and not following.startswith("|---")
    }
    lines = PAGE.read_text("utf-8").splitlines(keepends=True)
    PAGE.write_text("".join(rows.get(name_of(line), line) for line in lines), "utf-8")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME[.PART]", help=", ".join(NAMES))
    parser.add_argument("--full", action="store_true", help="play every game, not a tenth")
    parser.add_argument("--write", action="store_true", help="put the figures in the page")
    options, failed = parser.parse_args(), False
    for name in options.names or NAMES:
        module, *part = name.split(".")
        command = [sys.executable, "-Xutf8", "-m", f"benchmarks.{module}", *part]
        start, printed = time.perf_counter(), []
        print(f"\n## {name}", flush=True)
        with subprocess.Popen(
            command + ["--full"] * options.full, stdout=subprocess.PIPE, encoding="utf-8"
        ) as process:
            for line in process.stdout:
                print(line, end="", flush=True)
                printed.append(line)
        print(f"\nThat took {time.perf_counter() - start:.0f} s.")
        failed |= process.returncode != 0
        if options.write:
            refresh(printed)
    sys.exit(int(failed))


if __name__ == "__main__":
    main()
