"""Running `outwit`, in this process or in one of its own."""

import os
import subprocess
import sys
import time

from click.testing import CliRunner

from outwit.cli import main


def command(*arguments, status=0):
    """Run one here. The first argument is split at spaces, and the others are not."""
    words = [*arguments[0].split(), *map(str, arguments[1:])]
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def python(*arguments, **options):
    """Start a process, in a group of its own, that finds the same plugins as this one."""
    return subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        text=True,
        start_new_session=True,
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
    )


def wait_until(holds, seconds=120):
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
