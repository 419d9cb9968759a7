import json
import os
import sys
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from outwit.cli import main

GRID = (
    "type octile\nheight 7\nwidth 9\nmap\n"
    + ".........\n" * 2
    + "...@@@...\n" * 3
    + ".........\n" * 2
)
TOYS = "from tests.toys import *"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "room.map").write_text(GRID)
    return tmp_path


def outwit(line, status=0):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def as_json(line, status=0):
    return json.loads(outwit(f"{line} --json", status).stdout, parse_constant=pytest.fail)


def test_demo_prints_a_table_and_writes_a_picture(folder):
    result = outwit("demo")
    assert [line.split()[0] for line in result.stdout.splitlines()[2:7]] == list("12345")
    assert (folder / "outwit-demo.png").read_bytes().startswith(b"\x89PNG")


def test_demo_without_matplotlib_still_gives_the_table(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    result = outwit("demo")
    assert "pip install matplotlib" in result.stderr
    assert "score" in result.stdout
    assert not (folder / "outwit-demo.png").exists()


def test_a_plot_has_a_legend_for_all_that_it_shows(folder):
    outwit("run cover/default --plot a.svg")
    texts = {each.text for each in ElementTree.parse(folder / "a.svg").iter()}
    assert {"tall cover", "low cover", "upper floor", "in view (crouching)", "score"} <= texts
    assert {"candidate", "vetoed", "threat", "agent", "route", "best spot"} <= texts


def test_find_gives_a_hidden_spot_with_its_route():
    result = as_json("cover find room.map --agent 1,1 --threat 1,3 0.5,4 --top 2 --plot a.png")
    assert len(result["choices"]) == 2
    for choice in result["choices"]:
        assert choice["hidden"] is True
        assert choice["position"][0] > 3
        assert (choice["path"][0], choice["path"][-1]) == ([1, 1, 0], choice["position"])
        assert choice["scores"]["hidden"] == 1


def test_with_no_spot_it_exits_1_and_says_why(folder):
    (folder / "bare.toml").write_text("format = 1\nfloors = [{ box = [0, 0, 9, 9] }]")
    line = "cover find bare.toml --agent 1,1 --threat 5,5 --plot a.png --pipeline cover/standard"
    assert "every candidate was vetoed: 1 by hidden" in outwit(line, 1).stderr
    result = as_json(line, 1)
    assert (result["choices"], result["action"]) == ([], None)


def test_explain_lists_vetoes_and_timings():
    explanation = as_json("run cover/standard --explain")["explanation"]
    assert {None, "hidden"} <= {each["vetoed_by"] for each in explanation["candidates"]}
    assert "scorer path_safety" in explanation["seconds"]
    assert "vetoed by hidden" in outwit("run cover/standard --explain").stdout


def test_a_scenario_may_hold_its_level(folder):
    (folder / "s.toml").write_text("""format = 1
level = { floors = [{ box = [-9, -9, 9, 9] }], cover_nodes = [{ position = [3, 4] }] }
agent = { position = [0, 0] }
""")
    (folder / "p.json").write_text('{"format": 1, "domain": "cover", "providers": ["cover_node"]}')
    assert as_json("run p.json s.toml")["choices"][0]["path_length"] == 5


def test_path(folder):
    line = "cover path room.map --from 0,6 --to 9,4 --radius 0 --plot a.svg"
    assert as_json(line) == {
        "length": pytest.approx(37**0.5 + 10**0.5),
        "points": [[0, 6, 0], [6, 5, 0], [9, 4, 0]],
    }
    assert "Length: 9.2450 m" in outwit(line).stdout
    assert as_json("cover path room.map --from 1.5,3 --to 7.5,3 --radius 1.2", 1) == {
        "length": None,
        "points": [],
    }


def test_a_step_too_small_to_print_is_one_row(folder):
    floors = [{"box": [0, 0, 5, 5]}, {"box": [5, 0, 9, 5], "height": 0.0003}]
    (folder / "step.json").write_text(json.dumps({"format": 1, "floors": floors}))
    line = "cover path step.json --from 1,2 --to 8,2"
    assert [x for x, _, _ in as_json(line)["points"]] == pytest.approx([1, 5, 5, 8], abs=4e-4)
    rows = outwit(line).stdout.splitlines()[3:]
    assert [row.split()[0] for row in rows] == ["1.000", "5.000", "8.000"]


def test_a_threat_inside_a_wall_gets_a_warning():
    assert (
        "the threat at (4, 3) is inside"
        in outwit("cover find room.map --agent 1,1 --threat 4,3").stderr
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("cover find cut.map --agent 1,1", "cut.map: line 7: the file ends after 3 of 7 rows"),
        ("cover find gone.map --agent 1,1", "gone.map: cannot be read"),
        (
            "cover find room.map --agent 4.5,3.5",
            "room.map: the agent at (4.5, 3.5, 0) is inside a wall",
        ),
        ("cover find room.map --agent nan,1", "expected X,Y or X,Y,Z as finite numbers"),
        ("cover find room.map --agent 1,1 --radius nan", "radius: expected a number from 0"),
        (
            "cover find room.map --agent 1,1 --pipeline cover/defualt",
            "did you mean 'cover/default'?",
        ),
        ("cover find room.map --agent 1,1 --plot a.gif", "a.gif: a picture's name must end in"),
        ("cover find room.map --agent 1,1 --plot no/a.png", "a.png: cannot be written"),
        ("cover path room.map --from 1,1 --to 99,1", "the nearest valid point is (8.6, 1, 0)"),
        (
            "run typo.toml",
            "typo.toml: scorers[0].use: unknown scorer 'visibilty'; did you mean 'visibility'?",
        ),
        (
            "run cover/default nan.toml",
            "nan.toml: agent.position[0]: expected a finite number, got nan",
        ),
        ("run cover/default wall.toml", "wall.toml: the agent at (4.5, 3.5, 0) is inside a wall"),
        ("run cover/default .", "cannot be read"),
        ("show path_safty", "did you mean 'path_safety'?"),
        ("list scorers --domain covr", "did you mean 'cover'?"),
    ],
)
def test_bad_input_exits_2_with_one_message(folder, line, message):
    (folder / "cut.map").write_text(GRID[:-40])
    (folder / "typo.toml").write_text(
        'format = 1\ndomain = "cover"\n[[scorers]]\nuse = "visibilty"'
    )
    for name, position in (("nan", "nan, 1"), ("wall", "4.5, 3.5")):
        text = f'format = 1\nlevel = "room.map"\nagent = {{ position = [{position}] }}'
        (folder / f"{name}.toml").write_text(text)
    result = outwit(line, 2)
    assert (result.stdout, result.stderr.count("Error: ")) == ("", 1)
    assert message in result.stderr


@pytest.mark.parametrize(
    "kind", ["plugins", "domains", "providers", "scorers", "actions", "hints", "pipelines"]
)
def test_all_that_is_listed_has_a_summary_and_can_be_shown(install, kind):
    install("toys", games=TOYS)
    rows = as_json(f"list {kind}")
    assert rows
    for row in rows:
        assert {"name", "domain", "plugin", "summary"} <= row.keys()
        assert row["summary"] or row["package"] == "toys"
    for row in [] if kind == "plugins" else rows[::5]:
        assert row["name"] in outwit(f"show {row['name']}").stdout


def test_a_third_partys_domain_is_served_unchanged(install, folder):
    install("toys", games=TOYS)
    (folder / "pile.toml").write_text("format = 1\nstones = 5")
    result = as_json("run nim/two_ply pile.toml")
    assert (result["choices"][0]["candidate"], result["action"], result["command"]) == (
        1,
        "take",
        {"leave": 4},
    )
    assert outwit("run cat/day").stdout == "Action: nap (zzz)\n"
    assert "no bundled scenario" in outwit("run nim/two_ply", 2).stderr
    assert [row["name"] for row in as_json("list actions --domain cat")] == ["hunt", "nap"]
    (parameter,) = as_json("show tenths")[0]["parameters"]
    assert (parameter["type"], parameter["default"], parameter["help"]) == (
        "float",
        0,
        "Added to the number first.",
    )


def test_list_shows_failures_and_shadowing(install):
    shadow = """
    from outwit.scorers.cover.distance import Distance
    @outwit.hookimpl
    def outwit_scorers(): return [Distance]
    """
    install("mods", broken="1 / 0", shadow=shadow)
    assert "FAILED: ZeroDivisionError" in outwit("list plugins").stdout
    assert "[shadowed by mods: write outwit:distance]" in outwit("list scorers").stdout


def test_a_users_text_stays_text(folder):
    entry = {"use": "current_position", "id": "[bold]\x1b[2J[/x]"}
    (folder / "p.json").write_text(
        json.dumps({"format": 1, "domain": "cover", "providers": [entry]})
    )
    assert r"[bold]\x1b[2J[/x]" in outwit("run p.json --explain").stdout


def test_find_takes_allies_and_subjects(folder):
    (folder / "meet.toml").write_text(
        'format = 1\ndomain = "cover"\nproviders = [{ use = "at", subject = "door" }]\n'
        'scorers = [{ use = "near", subject = "allies" }]'
    )
    line = "cover find room.map --agent 1,1 --pipeline meet.toml --ally 8,5 8,1 --subject door=1,6"
    choices = as_json(f"{line} --subject door=7,6")["choices"]
    assert [each["position"] for each in choices] == [[7, 6, 0], [1, 6, 0]]
    assert "NAME=X,Y" in outwit(f"{line} --subject 7,6", 2).stderr
    assert "'dor'" in outwit(line.replace("door=", "dor="), 2).stderr


def test_a_pattern_is_not_expanded_on_windows(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "trees.tsx").touch()
    monkeypatch.setattr(sys, "argv", ["outwit", "show", "tree*"])
    monkeypatch.setattr("click.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    with pytest.raises(SystemExit):
        main()
    assert "unknown name 'tree*'" in capsys.readouterr().err
