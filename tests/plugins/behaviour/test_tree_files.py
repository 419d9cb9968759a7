import json

import pytest

import outwit
from outwit.plugins.behaviour import Brain, outline
from tests.commands import command
from tests.data import ROOT


def eat(character, bites=1): ...


def write(path, **table):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"format": 1, **table}))
    return path


@pytest.mark.parametrize(
    ("node", "message"),
    [
        ({"sequnce": ["eat"]}, "unknown node 'sequnce'; did you mean 'sequence'"),
        ({"id": "a"}, "a node needs one of selector"),
        ({"use": "eatt"}, "use: unknown action 'eatt'; did you mean 'eat'"),
        ({"use": "eat", "bytes": 2}, "unknown parameter 'bytes'; did you mean 'bites'"),
        ({"use": "eat", "bites": "2"}, "bites: expected a whole number or a number"),
        ({"use": "eat", "cooldwn": 2}, "did you mean 'cooldown'"),
        ({"use": "wait", "second": 2}, "did you mean 'seconds'"),
        ({"use": "wait", "seconds": -1}, "must be >= 0"),
        ({"use": "set"}, "missing key 'key'"),
        ({"use": "set", "key": "__class__"}, "a public name"),
        ({"use": "eat", "sequence": ["eat"]}, "both 'use' and 'sequence'"),
        ({"sequence": []}, "has no nodes"),
        ({"sequence": "eat"}, "expected a list of nodes"),
        ({"sequence": ["eat"], "timout": 1}, "did you mean 'timeout'"),
        ({"sequence": [{"id": "a", "use": "eat"}] * 2}, "'a' appears twice"),
        ({"use": "eat", "repeat": 0}, "repeat: expected true, or a count"),
        ({"use": "eat", "timeout": 0}, "timeout: expected over 0"),
        ({"use": "eat", "when": {"x": "< 3"}}, "when.x: .* only text"),
        ({"include": "nowhere.toml"}, "nowhere.toml: cannot be read"),
        (
            {"utility": ["eat", {"use": "eat", "scorers": ["valu"]}]},
            r"\[1\]: scorers\[0\].*'value'",
        ),
        ({"utility": ["eat"], "scorers": [{"use": "constant", "when": {"option": "et"}}]}, "'eat'"),
    ],
)
def test_a_mistake_is_refused_on_loading_with_its_place(node, message, tmp_path):
    path = write(tmp_path / "tree.json", selector=["wait", node])
    with pytest.raises(outwit.InputError, match=rf"tree.json: selector\[1\].*{message}"):
        Brain(path, [eat])


def test_an_include_is_found_beside_its_file_and_each_use_has_its_own_state(tmp_path):
    write(tmp_path / "parts/nap.json", id="nap", use="wait", seconds=1, cooldown=9)
    write(tmp_path / "parts/rest.json", include="nap.json")
    twice = [{"id": "first", "include": "parts/rest.json"}, {"include": "parts\\rest.json"}]
    brain = Brain(write(tmp_path / "tree.json", sequence=twice))
    assert [(brain.tick({}, 1), brain.doing)[1] for _ in "123"] == [("first", "nap"), ("nap",), ()]


@pytest.mark.parametrize("key", ["include", "extends"])
def test_a_file_that_leads_back_to_itself_is_refused(key, tmp_path):
    write(tmp_path / "b.json", **{key: "a.json"})
    with pytest.raises(outwit.InputError, match=r"a.json.*b.json.*includes or extends itself"):
        Brain(write(tmp_path / "a.json", sequence=[{"include": "b.json"}]))


def test_trees_past_the_limits_are_refused(tmp_path):
    write(tmp_path / "0.json", use="wait")
    for level in range(1, 15):  # That would be 10 ** 14 actions.
        write(tmp_path / f"{level}.json", sequence=[{"include": f"{level - 1}.json"}] * 10)
    with pytest.raises(outwit.InputError, match="limit of 5000 nodes"):
        Brain(tmp_path / "14.json")
    wide = deep = {"use": "wait"}
    for _ in range(31):
        wide, deep = {"sequence": [wide] * 9}, {"sequence": [deep], "timeout": 1, "repeat": 2}
    assert Brain(deep).tick({}).name == "RUNNING"
    with pytest.raises(outwit.InputError, match="limit of 5000 nodes"):
        Brain(wide)
    with pytest.raises(outwit.InputError, match="deeper than the limit of 32"):
        Brain({"sequence": [deep]})


PLUGIN = """
@outwit.action()
def bark(dog, times=1):
    dog["barks"] = times

@outwit.hookimpl
def outwit_actions():
    return [bark]

@outwit.hookimpl
def outwit_behaviours():
    play = {"id": "play", "sequence": ["bark", {"use": "wait", "seconds": 1}]}
    beg = {"id": "beg", "use": "wait", "when": {"is_hungry": True}}
    return {"farm/dog": {"description": "A dog.", "selector": [beg, play]}}
"""


def test_a_plugins_preset_and_action_run_and_can_be_extended(install):
    install("outwit-farm", farm=PLUGIN)
    toolkit = outwit.Toolkit(builtins=[])
    changes = [
        {"id": "beg", "enabled": False},
        {"id": "play", "cooldown": 2, "sequence": [{"id": "bark", "times": 3}]},
        {"id": "hide", "before": "play", "use": "wait", "when": {"thunder": True}},
    ]
    tree = {"extends": "farm/dog", "selector": changes}
    assert str(outline(tree, toolkit)).splitlines() == [
        "- selector",
        "  - hide: wait when thunder = true",
        "  - play: sequence (cooldown = 2)",
        "    - bark (times = 3)",
        "    - wait (seconds = 1)",
    ]
    Brain(tree, toolkit=toolkit).tick(dog := {"thunder": False})
    assert dog["barks"] == 3
    with pytest.raises(outwit.InputError, match="unknown id 'pley'; did you mean 'play'"):
        outline(tree | {"selector": [{"id": "pley", "cooldown": 1}]}, toolkit)
    with pytest.raises(outwit.InputError, match="did you mean 'farm/dog'"):
        Brain("farm/dig", toolkit=toolkit)
    assert "A dog.\n\n- selector\n  - beg: wait when" in command("show farm/dog").output
    assert json.loads(command("list behaviours --json").output)[-1]["summary"] == "A dog."


def test_show_prints_a_file():
    path = ROOT / "tests/samples/behaviour-1.toml"
    line = '  - flee: walk (subject = "home", cooldown = 5, timeout = 10) when health < 0.3'
    assert command("show", path).output.splitlines()[:2] == ["- selector", line]
    (shown,) = json.loads(command("show --json", path).stdout)
    assert shown["tree"]["children"][0]["when"] == {"health": {"below": 0.3}}


def test_show_warns_of_an_action_that_nothing_installed_offers(tmp_path):
    path = tmp_path / "guard.toml"
    path.write_text('format = 1\nsequence = ["wait", "move_to", "suppress", "patroll"]')
    (warning,) = command("show", path).stderr.splitlines()
    assert "sequence/patroll: unknown action 'patroll'; did you mean 'patrol'?" in warning
