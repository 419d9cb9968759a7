import os
import subprocess
import sys

from outwit.plugins.cover.kernel_cache import source_hash

SMALLEST_KERNEL = """
import logging, numpy as np
from outwit.plugins.cover.navigation import trace
logging.basicConfig(level=logging.INFO)
points, offsets = np.array([[0.0, 0, 0], [6, 8, 0]]), np.array([0, 2], np.int32)
print(trace.count_samples(points, offsets, 2.0, np.empty(1), np.empty(1, np.int32)))
"""

EVERYTHING_IS_WARM = """
import gc, outwit
from outwit.plugins.cover import kernels, warm_up

def compiled():
    every = [each for each in gc.get_objects() if isinstance(each, kernels._Kernel)]
    return {id(each): len(each.dispatcher().signatures) for each in every}

warm_up()
before, toolkit = compiled(), outwit.Toolkit()
everything = {kind: toolkit.offered(kind, "cover") for kind in ("providers", "scorers")}
pipeline = toolkit.pipeline(domain="cover", **everything)
context = toolkit.scenario(pipeline)
pipeline.run(context, 3).explain()
context.navigation.path((1, 5), (40, 30, 3))
assert compiled() == before
assert set(before.values()) == {1}, before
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


def test_a_cache_that_cannot_be_written_is_only_a_warning(tmp_path):
    (tmp_path / "file").touch()
    done = run(SMALLEST_KERNEL, tmp_path / "file" / "cache")
    assert done.stdout == "5\n"
    assert "cannot be saved" in done.stderr


def test_the_key_follows_every_file_with_a_kernel(tmp_path):
    keys = []
    for name, text in (("a", "cover.kernels import"), ("b", "cover.kernels import 1"), ("c", "")):
        (tmp_path / f"{name}.py").write_text(text)
        keys.append(source_hash(tmp_path))
    assert keys[0] != keys[1] == keys[2]


def test_after_warming_up_nothing_more_is_compiled():
    done = run(EVERYTHING_IS_WARM)
    assert done.returncode == 0, done.stderr
