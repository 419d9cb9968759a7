import os
import subprocess
import sys

import pytest

from tests.data import ROOT

SMALLEST_KERNEL = """
import logging, numpy as np
from outwit.plugins.space.navigation.searching import trace
logging.basicConfig(level=logging.INFO)
points, offsets = np.array([[0.0, 0, 0], [6, 8, 0]]), np.array([0, 2], np.int32)
print(trace.count_samples(points, offsets, 2.0, np.empty(1), np.empty(1, np.int32)))
"""

EVERYTHING_IS_WARM = """
import sys
# Kernels are built without the extra `mesh` too.
sys.modules["embreex"] = None
import importlib, pkgutil, runpy, outwit
from outwit.plugins import agents, space
from outwit.plugins.cover import warm_up
from outwit.plugins.cover.warm_up import use_every_kernel
from outwit.plugins.space.kernels import building, progress

shares = []
calls = building.calls_in(lambda: warm_up(on_progress=shares.append))
assert shares == sorted(set(shares)) and (shares[0], shares[-1]) == (0, 1), shares
assert len(shares) > len(progress.known) / 2, shares
warm = {call.key for call in calls}
assert len(warm) == len(progress.ready), "a kernel was compiled for two sets of types"

toolkit = outwit.Toolkit()
everything = {kind: toolkit.offered(kind, "cover") for kind in ("providers", "scorers")}
everything["scorers"].remove(toolkit.find("scorers", "value"))
pipeline = toolkit.pipeline(domain="cover", **everything)
context = toolkit.scenario(pipeline)
later = building.calls_in(lambda: pipeline.run(context, 3).explain())
later += building.calls_in(lambda: context.navigation.path((1, 5), (40, 30, 3)))
assert {call.key for call in later} <= warm, {call.key for call in later} - warm

built = warm | {call.key for call in building.calls_in(use_every_kernel)}
# A frozen game has machine code for these types alone.
play = lambda: runpy.run_path(FROZEN_GAME, run_name="__main__")
unbuilt = {call.kernel.name for call in building.calls_in(play) if call.key not in built}
assert not unbuilt, f"a game calls {unbuilt} with other types than warm_up does"
for package in (agents, space):
    for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        importlib.import_module(module.name)
# Only other kernels call this one, so it is compiled with them.
wanted = progress.known - {"outwit.plugins.space.navigation.costs.smoothing._leg"}
assert progress.ready == wanted, f"warm_up misses {wanted - progress.ready}"
"""


def run(code, cache=None):
    environment = os.environ | ({"OUTWIT_CACHE_DIR": str(cache)} if cache else {})
    return subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True
    )


def test_a_kernel_compiles_once_and_again_if_its_cache_is_damaged(tmp_path):
    def compiles():
        done = run(SMALLEST_KERNEL, tmp_path)
        assert done.stdout == "5\n", done.stderr
        return "Compiling" in done.stderr

    assert (compiles(), compiles()) == (True, False)
    for suffix in ("nbi", "nbc"):
        (path,) = tmp_path.rglob(f"*.{suffix}")
        path.write_bytes(path.read_bytes()[:100])
        assert compiles()
    assert not compiles()


def test_two_versions_share_no_entry(tmp_path):
    for version in ("1", "2"):
        run(f"import outwit; outwit.__version__ = '{version}'\n{SMALLEST_KERNEL}", tmp_path)
    assert len(list(tmp_path.rglob("*.nbi"))) == 2


def test_a_cache_that_cannot_be_written_is_only_a_warning(tmp_path):
    (tmp_path / "file").touch()
    done = run(SMALLEST_KERNEL, tmp_path / "file" / "cache")
    assert done.stdout == "5\n"
    assert "cannot be saved" in done.stderr


PARTS = """
from typing import NamedTuple
from outwit.plugins.space.kernels import inlined
from constants import FACTOR

class Pair(NamedTuple):
    first: float
    second: float

@inlined
def scaled(value):
    return value * FACTOR
"""

CALLER = """
import constants
from outwit.plugins.space.kernels import kernel
from parts import Pair, scaled

@kernel
def total(pair):
    return scaled(pair.first) + constants.EXTRA
"""


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("constants.py", "FACTOR = 10", "FACTOR = 1000", 2005),
        ("constants.py", "EXTRA = 5", "EXTRA = 500", 520),
        ("parts.py", "value * FACTOR", "value ** FACTOR", 1029),
        ("parts.py", "first: float\n    second: float", "second: float\n    first:  float", 25),
    ],
)
def test_a_change_in_another_file_is_never_stale(tmp_path, file, old, new, expected):
    sources = {"constants.py": "FACTOR = 10\nEXTRA = 5", "parts.py": PARTS, "caller.py": CALLER}
    for name, text in sources.items():
        (tmp_path / name).write_text(text)
    program = f"import sys; sys.path.append({str(tmp_path)!r}); from caller import *\n"
    program += "print(total(Pair(first=2.0, second=3.0)))"
    assert run(program, tmp_path / "cache").stdout == "25.0\n"
    (tmp_path / file).write_text(sources[file].replace(old, new))
    assert run(program, tmp_path / "cache").stdout == f"{expected}.0\n"


def test_warming_up_reaches_every_kernel_and_tells_of_its_progress():
    done = run(f"FROZEN_GAME = {str(ROOT / 'examples/frozen_game.py')!r}\n{EVERYTHING_IS_WARM}")
    assert done.returncode == 0, done.stderr
    assert "its save goes on alike: True" in done.stdout


WITHOUT = {
    "the cache's locator": "del caching.UserWideCacheLocator",
    "the cache's module": "sys.modules['outwit.plugins.space.kernels.cache'] = None",
    "the options": "del cpu.CPUTargetOptions",
}


def without(part):
    """Take a private part away from numba, once numba itself no longer looks it up."""
    setup = "import sys, numba; numba.njit(lambda: 0)(); from numba.core import caching, cpu\n"
    return f"{setup}{WITHOUT[part]}\n"


@pytest.mark.parametrize("part", WITHOUT)
def test_kernels_run_without_a_private_part_of_numba(tmp_path, part):
    done = run(without(part) + SMALLEST_KERNEL, tmp_path)
    assert done.stdout == "5\n"
    is_cached = part == "the options"
    assert len(list(tmp_path.rglob("*.nbc"))) == is_cached
    assert ("cannot cache" in done.stderr) != is_cached
