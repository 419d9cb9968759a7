"""A game frozen with PyInstaller in a fresh environment, beside the same script with numba."""

import functools
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.report import run
from benchmarks.timing import best, child_seconds, milliseconds

ROOT = Path(__file__).parents[1]


def frozen(report):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        python, game = folder / "venv/bin/python", folder / "dist/frozen_game"

        def call(*command, cache, errors=None):
            environment = os.environ | {"OUTWIT_CACHE_DIR": str(folder / cache)}
            return subprocess.check_output(command, cwd=folder, env=environment, stderr=errors)

        def play(*command, cache):
            return json.loads(call(*command, cache=cache))

        script = shutil.copy(ROOT / "benchmarks/frozen_game.py", folder)
        shutil.copy(ROOT / "examples/frozen_game.py", folder / "every_system.py")
        shutil.copy(ROOT / "examples/guard.toml", folder)
        call(sys.executable, "-m", "venv", "venv", cache="numba")
        call(python, "-m", "pip", "install", "-q", f"git+{ROOT.as_uri()}", "pyinstaller", cache="")
        with_numba = functools.partial(play, python, script, cache="numba")
        built = functools.partial(play, game / "frozen_game", cache="empty")
        answer = with_numba("first")
        shutil.copytree(folder / "numba", folder / "building")
        options = "--log-level", "ERROR", "--add-data", "guard.toml:."
        call(python, "-m", "PyInstaller", *options, script, cache="building")
        # A kernel that was not built would warn, and so make the two differ.
        played = call(game / "frozen_game", "every-system", cache="empty", errors=subprocess.STDOUT)
        assert played == call(python, script, "every-system", cache="numba"), played.decode()
        assert built("first") == answer
        assert not (folder / "empty").exists()

        files = [each for each in game.rglob("*") if each.is_file() and not each.is_symlink()]
        size = sum(each.stat().st_size for each in files) / 1e6
        report.figure("A frozen game's size", size, "MB", at_most=140)
        [first] = best(lambda: milliseconds(lambda: built("first"), child_seconds), rounds=3)
        report.figure("From its launch to its first answer", first / 1e3, "s", at_most=3)
        ours, theirs = best(lambda: built()[1:], lambda: with_numba()[1:], rounds=5)
        for what, one, other in zip(("query", "frame"), ours, theirs, strict=True):
            report.ratio(f"A frozen game's {what}, to numba's", one, other, at_most=1.2)


if __name__ == "__main__":
    run([frozen])
