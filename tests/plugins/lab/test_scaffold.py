import subprocess
import tomllib

import pytest

from tests.commands import command, python


@pytest.mark.parametrize(
    ("kind", "suggested", "passed", "shown"),
    [
        ("cover", "outwit run cover/my_tricks", "6 passed", "my_tricks_hurry"),
        ("game", "outwit play my_tricks/normal", "11 passed", "At stake: 0."),
        ("system", "outwit show my_tricks", "3 passed", "hunger"),
    ],
)
def test_a_new_plugin_passes_its_own_tests_and_runs(
    tmp_path, monkeypatch, kind, suggested, passed, shown
):
    folder = tmp_path / "My-Tricks"
    assert suggested in command("new-plugin", folder, "--kind", kind).stdout
    # What pip would record; .ci/run installs one for real.
    project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
    (info := folder / "src" / "my_tricks-0.1.dist-info").mkdir()
    (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: 0.1\n")
    [point] = project["entry-points"]["outwit"].items()
    (info / "entry_points.txt").write_text("[outwit]\n{} = {}\n".format(*point))
    monkeypatch.syspath_prepend(folder / "src")
    for line, expected in (("pytest -q", passed), (suggested, shown)):
        with python("-m", *line.split(), cwd=folder, stdin=subprocess.DEVNULL) as run:
            printed = "".join(run.communicate())
        assert (run.returncode, expected in printed) == (0, True), printed


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("9lives", "starting with a letter"),
        ("my plugin", "ASCII letters"),
        ("json", "is taken"),
        ("mine", "exists already"),
    ],
)
def test_a_bad_name_is_refused_and_nothing_is_touched(tmp_path, name, message):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "work.py").write_text("kept")
    assert message in command("new-plugin", tmp_path / name, status=2).stderr
    assert [each.name for each in tmp_path.rglob("*")] == ["mine", "work.py"]
