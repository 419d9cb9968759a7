import json
import os
import signal
import subprocess
import sys

import distributed
import pytest

import outwit
from outwit.plugins.lab import Interrupted, simulate
from outwit.plugins.lab.series import Series
from tests.commands import command, python, wait_until
from tests.data import ROOT

posix = pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")

# Each game signs a folder with its process, so that a test can tell who has played what.
DICE = """
import os, pathlib, time, attrs
@attrs.frozen
class Options:
    folder: pathlib.Path | None = None
    pause: float = 0.0
    trouble: str = ""
    parent: int = 0
class Dice(outwit.Domain):
    name, options_type = "dice", Options
    def simulate(self, pipelines, *, seed, options):
        if options.folder:
            (options.folder / f"{os.getpid()}-{seed}{pipelines[0].name[-1]}").touch()
        if options.trouble and os.getpid() != options.parent:
            os._exit(1) if options.trouble == "dies" else 1 / 0
        time.sleep(options.pause)
        return outwit.Outcome([0, 1, None][seed % 3], {"roll": seed % 1009 / 7})
@outwit.hookimpl
def outwit_domains(): return [Dice]
@outwit.hookimpl
def outwit_pipelines(): return dict.fromkeys(("dice/any", "dice/other"), {"domain": "dice"})
"""


@pytest.fixture
def dice(install):
    install("dice", game=DICE)
    return list(map(outwit.Toolkit().pipeline, ("dice/any", "dice/other")))


@pytest.fixture
def signed(tmp_path):
    (tmp_path / "signed").mkdir()
    return tmp_path / "signed"


def players_of(folder):
    return {int(each.name.split("-")[0]) for each in folder.iterdir()}


@pytest.fixture
def cluster(dice, tmp_path):
    """A real scheduler's address, and its process and its two workers', all on loopback."""
    file, quiet = (
        tmp_path / "scheduler.json",
        {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL},
    )
    shared = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    shared += ("--scheduler-file", file)
    started = [python("-m", "dask", "scheduler", "--port", 0, *shared, **quiet)]
    try:
        worker = ("worker", "--no-nanny", "--nthreads", 1, "--local-directory", tmp_path)
        started += [python("-m", "dask", *worker, *shared, **quiet) for _ in range(2)]
        with distributed.Client(scheduler_file=file, set_as_default=False, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        yield address, started
    finally:
        for process in started:
            process.kill()
            process.wait()


@pytest.mark.parametrize(
    "line",
    [
        "memory/hard memory/normal --games 60 --option pairs=5",
        "set/hard set/easy --games 9",
        "cover/default cover/standard --games 5 --option seconds=3 --option head_start=1",
        f"cards/allround cards/random --games 4 --cards {ROOT / 'tests/samples/cards-1.toml'}",
    ],
    ids=lambda line: line.split("/")[0],
)
def test_two_workers_print_what_one_does(line):
    one, two = (command(f"simulate {line} --seed 3 --json --workers {n}").stdout for n in (1, 2))
    assert one == two


def test_workers_are_other_processes_and_play_each_game_once(dice, signed):
    results = simulate(dice, 300, options={"folder": signed, "pause": 0.01}, workers=2)
    assert results == simulate(dice, 300)
    assert (len(players_of(signed) - {os.getpid()}), len(list(signed.iterdir()))) == (2, 300)


@pytest.mark.parametrize(
    ("trouble", "message"),
    [("dies", "a worker process has died"), ("raises", "'dice'.*ZeroDivision")],
)
def test_trouble_in_a_worker_is_named(dice, trouble, message):
    with pytest.raises(outwit.OutwitError, match=message):
        simulate(dice, 9, options={"trouble": trouble, "parent": os.getpid()}, workers=2)


@posix
def test_a_cluster_that_loses_a_worker_gives_the_same_totals(dice, cluster, signed, toolkit):
    (address, (scheduler, victim, survivor)), counted = cluster, []

    def on_game():
        counted.append(1)
        if len(counted) == 100:
            wait_until(lambda: victim.pid in players_of(signed))
            victim.kill()

    options = {"folder": signed, "pause": 0.01}
    assert simulate(dice, 500, options=options, scheduler=address, on_game=on_game) == simulate(
        dice, 500
    )
    assert len(counted) == len({each.name.split("-")[1] for each in signed.iterdir()}) == 500
    assert victim.wait() == -signal.SIGKILL
    assert survivor.pid in players_of(signed)

    line = "simulate memory/hard memory/normal --games 40 --json"
    assert command(f"{line} --scheduler {address}").stdout == command(line).stdout

    with pytest.raises(outwit.OutwitError, match="the scheduler has gone"):
        simulate(dice, 10**6, options={"pause": 0.01}, scheduler=address, on_game=scheduler.kill)


def test_ctrl_c_during_a_replay_has_the_same_status(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Series, "replay", interrupt)
    assert command("simulate cover/default --replay a.gif", status=130).stderr == "Interrupted.\n"


def test_ctrl_c_keeps_the_results_so_far(dice):
    counted = []

    def on_game():
        counted.append(1)
        if len(counted) == 7:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted) as stop:
        simulate(dice, 100, on_game=on_game)
    assert stop.value.results == simulate(dice, 7)


@posix
@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_at_a_terminal_prints_them(dice, signed, workers):
    line = f"-m outwit simulate dice/any dice/any --games 1000000 --json --workers {workers}"
    with python(*line.split(), "--option", "pause=0.01", "--option", f"folder={signed}") as run:
        wait_until(lambda: len(list(signed.iterdir())) > 100)
        os.killpg(run.pid, signal.SIGINT)
        printed, noted = run.communicate(timeout=60)
    games = json.loads(printed)["games"]
    assert (run.returncode, noted) == (130, f"Interrupted after {games} of 1000000 games.\n")
    assert printed == command(f"simulate dice/any dice/any --games {games} --json").stdout
