"""Commands and options that plugins add."""

import json
import sys

import pytest

from tests.commands import command, python


def plugin(name="greet", body="say('hello')", text="Say hello.", marks=""):
    return f'''
import click
from outwit.commands import say

@click.command("{name}", help="{text}")
def mine():
    {body}

@outwit.hookimpl({marks})
def outwit_commands():
    return [mine]
'''


def option(flag):
    return f"""
from outwit.commands import ToolkitOption

class Presets:
    def __init__(self, name):
        self.name = name
    @outwit.hookimpl
    def outwit_pipelines(self):
        return {{self.name: {{"extends": "set/easy"}}, "memory/mine": {{"extends": "memory/easy"}}}}

@outwit.hookimpl
def outwit_commands():
    return [ToolkitOption("{flag}", plugin=Presets, domain="set")]
"""


def help_and_modules():
    code = "import sys, outwit.cli as c; c.main(['-h'], standalone_mode=False); print(*sys.modules)"
    with python("-c", code) as process:
        text, _, modules = process.communicate()[0].strip().rpartition("\n")
    return text, set(modules.split())


def test_a_plugins_command_is_listed_and_runs(install):
    install("mods", tools=plugin())
    assert "Say hello." in command("--help").stdout
    assert command("greet").stdout == command("mods:greet").stdout == "hello\n"


def test_a_hook_is_found_where_the_source_does_not_name_it(install, tmp_path):
    (tmp_path / "site/elsewhere.py").write_text("import outwit\n" + plugin())
    install("mods", tools="from elsewhere import *")
    assert command("greet").stdout == "hello\n"
    del sys.modules["elsewhere"]


def test_its_bad_input_is_one_message_and_status_2(install):
    install("mods", tools=plugin(body=r"raise outwit.InputError('no \x1b way')"))
    assert command("greet", status=2).stderr == "Error: no \\x1b way\n"


def test_help_imports_no_plugin_without_commands_and_no_domain(install):
    install("mods", heavy="import numpy")
    text, modules = help_and_modules()
    assert "  cover  " in text
    assert not {"numpy", "mods_heavy", "outwit.plugins.cover", "outwit.plugins.cards"} & modules


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("import no_such_module" + plugin("broken"), "ModuleNotFoundError"),
        (plugin("broken").replace("[mine]", "1 / 0"), "ZeroDivisionError"),
        (plugin("broken").replace("[mine]", "mine"), "not a list"),
        (plugin("broken").replace("[mine]", "[mine, print]"), "not a click command"),
        (plugin("broken", marks="wrapper=True"), "marked wrapper=True"),
    ],
    ids=range(5),
)
def test_a_broken_plugin_is_reported_and_harms_no_other_command(install, source, reason):
    install("mods", broken=source, tools=plugin())
    shown = command("--help")
    assert "greet" in shown.stdout
    assert reason in shown.stderr
    assert command("greet").output == "hello\n"
    assert reason in command("broken", status=2).stderr
    rows = json.loads(command("list plugins --json").stdout)
    assert [reason in row["error"] for row in rows if row["error"]] == [True]


def test_a_taken_name_is_qualified_by_its_package(install):
    install("alpha", a=plugin(body="say('a')"), b=plugin("run"), c=plugin("cover"))
    install("beta", a=plugin(body="say('b')", marks="tryfirst=True"))
    listed = command("--help").stdout.split()
    assert {"greet", "alpha:greet", "run", "alpha:run", "cover", "alpha:cover"} <= set(listed)
    assert [command(name).stdout for name in ("greet", "alpha:greet")] == ["b\n", "a\n"]
    assert command("alpha:run").stdout == "hello\n"
    assert "bake" in command("cover --help").stdout
    assert "Action: " in command("run set/easy").stdout


def test_a_plugins_option_adds_to_the_toolkit(install):
    install("mods", tools=option("--alias"))
    assert command("run set/mine --alias set/mine").stdout == command("run set/easy").stdout
    assert "1 game of set/mine" in command("simulate set/mine --alias set/mine --games 1").stdout
    assert "unknown pipeline" in command("run set/mine", status=2).stderr
    wrong = command("run memory/mine --alias set/mine", status=2)
    assert "--alias is for the set domain, not 'memory'" in wrong.stderr


@pytest.mark.parametrize("flag", ["--seed", "--cards"])
def test_an_option_whose_name_is_taken_is_left_out(install, flag):
    install("mods", tools=option(flag))
    shown = command("run set/easy --seed 3")
    assert shown.stderr == f"Warning: {flag} of mods is left out: its name is taken.\n"
