"""Kernels compiled ahead of time. A whole build, and a frozen game, are tried by `.ci/frozen`."""

import os
import shutil
import subprocess
import sys

import pytest

KERNELS = """
import math, numpy as np
from typing import NamedTuple
from outwit.plugins.space.kernels import brief, inlined, kernel

FACTOR = 10

class Pair(NamedTuple):
    values: np.ndarray
    divisor: float

@inlined
def scaled(value):
    return value * FACTOR

@kernel
def ratio(pair):
    return scaled(pair.values[1]) / pair.divisor

@kernel
def spin(state, other, turns):
    state[0] = 1.0
    for turn in range(turns):
        state[1] += math.sin(other[turn % 2] + turn)
    state[0] = 2.0

brief_spin = brief(spin)

def exercise():
    ratio(Pair(np.ones(2), 1.0))
    for each in (spin, brief_spin):
        each(np.zeros(2), np.zeros(2), 1)
"""
BUILD = "from outwit.plugins.space.kernels.building import build; build(exercise)"
NO_NUMBA = "sys.modules['numba'] = sys.modules['llvmlite'] = None\n"
RATIO = "print(ratio(Pair(np.array([1.0, 3.0]), 4.0)), 'numba' in sys.modules)"


def run(folder, code, **environment):
    usual = {key: value for key, value in os.environ.items() if not key.startswith("NUMBA_")}
    program = f"import sys; sys.path.append({str(folder)!r}); from mine import *\n{code}"
    return subprocess.run(
        [sys.executable, "-B", "-c", program],
        env=usual | {"OUTWIT_CACHE_DIR": str(folder)} | environment,
        capture_output=True,
        text=True,
    )


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    if not shutil.which("c++"):
        pytest.skip("there is no C++ compiler")
    folder = tmp_path_factory.mktemp("built")
    (folder / "mine.py").write_text(KERNELS)
    done = run(folder, BUILD)
    assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture
def built(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy")


def test_they_run_with_no_numba_and_divide_by_zero_as_numbas_do(built):
    done = run(built, RATIO + "; print(ratio(Pair(np.ones(2), 0)))")
    assert (done.stdout, done.stderr) == ("7.5 False\ninf\n", "")


def test_they_release_the_gil_unless_they_are_brief(built):
    code = """
import threading
for each in (spin, brief_spin):
    state, seen = np.zeros(2), set()
    thread = threading.Thread(target=each, args=(state, np.zeros(2), 8_000_000))
    thread.start()
    while thread.is_alive():
        seen.add(state[0])
    print(1.0 in seen)
"""
    assert run(built, NO_NUMBA + code).stdout == "True\nFalse\n"


@pytest.mark.parametrize("values", ["np.array([1, 3])", "np.array([1.0, 2.0, 3.0])[::2]"])
def test_other_types_are_never_misread(built, values):
    done = run(built, NO_NUMBA + f"print(ratio(Pair({values}, 4.0)))")
    assert done.stdout == "7.5\n"
    assert "mine.ratio was not built for these types" in done.stderr


def test_a_kernel_whose_source_has_changed_is_compiled_afresh(built):
    (built / "mine.py").write_text(KERNELS.replace("FACTOR = 10", "FACTOR = 20"))
    assert run(built, RATIO).stdout == "15.0 True\n"


def test_a_damaged_build_is_only_a_warning(built):
    (library,) = built.glob("built-*/outwit_kernels_*")
    library.write_bytes(library.read_bytes()[:5000])
    done = run(built, RATIO)
    assert done.stdout == "7.5 True\n"
    assert "is damaged" in done.stderr


def test_with_no_compiler_the_command_says_so(tmp_path):
    environment = os.environ | {"CC": str(tmp_path / "none"), "OUTWIT_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "outwit", "build-kernels"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 2
    assert "needs a C and C++ compiler" in done.stderr


def test_a_build_replaces_one_whose_library_cannot_be_deleted(built):
    """As on Windows, where the building process has loaded that library."""
    (built / "mine.py").write_text(KERNELS.replace("FACTOR = 10", "FACTOR = 20"))
    locked = """
import os
def unlink(path, *, usual=os.unlink, **options):
    if "built-kernels" in str(path) and "outwit_kernels_" in str(path):
        raise PermissionError(path)
    usual(path, **options)
os.unlink = unlink
"""
    done = run(built, locked + BUILD)
    assert done.returncode == 0, done.stderr
    assert run(built, RATIO).stdout == "15.0 False\n"
