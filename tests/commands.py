"""Running `outwit`, in this process or in one of its own."""

import os
import signal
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


class _Process(subprocess.Popen):
    def __exit__(self, *details):
        self.kill()  # or a failed test would wait for it for ever
        super().__exit__(*details)


def python(*arguments, **options):
    """Start a process, in a group of its own, that finds the same plugins as this one."""
    # A shell's background job ignores Ctrl-C, and would pass that on.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    return _Process(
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
