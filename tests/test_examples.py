import ast
import re
import runpy

import pytest

from outwit.plugins import cover
from tests.data import ROOT


def test_custom_components_change_where_the_guard_goes(capsys):
    runpy.run_path(ROOT / "examples/custom_components.py", run_name="__main__")
    rows = re.findall(r"(.+): \((.+), (.+)\) from (\w+)", capsys.readouterr().out)
    places = {mood: (float(x), float(y), provider) for mood, x, y, provider in rows}
    assert places["full gun"][2] == places["empty gun"][2] == "safe_zone"
    assert places["empty gun"][1] < 8 < 32 < places["full gun"][1]
    assert places["nearly dead"][0] > 49


@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("medic", r"crouching at \[7[5-7]\.\d* +(18|19|20)\.\d* +0\. ?\], after \d+ m\n"),
        ("scavenger", r"picked up 20 rounds at .*\npicked up 15 rounds at .*\n"),
    ],
)
def test_a_query_needs_a_file_and_under_20_lines(name, printed, capsys):
    runpy.run_path(str(file := ROOT / f"examples/{name}.py"), run_name="__main__")
    assert re.fullmatch(printed, capsys.readouterr().out)
    assert len(file.read_text().splitlines()) < 20
    assert file.with_suffix(".toml").read_text() in (ROOT / "docs/queries.md").read_text()


def test_the_set_opponent_plays_a_deck_of_a_games_own_cards():
    names = runpy.run_path(ROOT / "examples/set_opponent.py")
    assert (names["deck"], 3 * len(names["won"]) + len(names["board"])) == ([], 81)
    assert all(
        len(set(column)) != 2 for cards in names["won"] for column in zip(*cards, strict=True)
    )


def test_the_memory_opponent_clears_a_table_across_saves():
    names = runpy.run_path(ROOT / "examples/memory_opponent.py")
    assert names["table"] == {}
    assert 6 <= names["moves"] < 20


def test_the_ai_wins_with_a_card_and_a_hint_from_outside(capsys):
    runpy.run_path(ROOT / "examples/new_card.py")
    assert capsys.readouterr().out == "cast Cracked Mirror at opponent; attack with Hill Giant\n"


def test_a_game_with_its_own_engine_plays_to_the_end():
    file = ROOT / "examples/own_engine.py"
    assert runpy.run_path(file)["play"](seed=0).name == "enhanced"
    imports = re.findall(r"^(?:from|import) outwit.*", file.read_text(), re.M)
    assert imports == ["import outwit", "from outwit.plugins.cards import CardPool"]


def test_the_tactics_game_is_played_by_action_points_and_its_soldiers_take_cover():
    import tcod

    names = runpy.run_path(ROOT / "examples/tactics.py")
    game, tile_of = names["Game"](), names["tile_of"]
    game.click(9, 1)
    assert (tile_of(game.player), game.points) == ((2, 6), 6)
    for tile in ((4, 6), (5, 6), (6, 6)):  # Walk 2 steps, dig, and walk 2 more through the gap.
        game.click(*tile)
    assert (tile_of(game.player), game.points) == ((6, 6), 0)
    before = list(map(tile_of, game.soldiers))
    game.end_turn()
    for (x, y), soldier in zip(before, game.soldiers, strict=True):
        assert abs(tile_of(soldier)[0] - x) + abs(tile_of(soldier)[1] - y) <= 3
        assert game.world.cover_at(soldier.actor.position, [game.player.actor])[0] > 0
    game.draw(console := tcod.console.Console(24, 14))
    assert str(console).splitlines()[6][1:9] == "#.....@."


@pytest.mark.parametrize("name", ["stealth", "battle"])
def test_a_games_ai_is_under_60_lines_and_it_imports_public_names_only(name):
    folder = ROOT / "examples" / name
    assert sum(bool(line.strip()) for line in (folder / "ai.py").read_text().splitlines()) < 60
    public = {cover.__name__: cover.__all__}
    for file in folder.glob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("outwit."):
                assert {each.name for each in node.names} <= set(public[node.module])
            elif isinstance(node, ast.Attribute) and node.attr.startswith("_"):
                assert node.attr == "__name__" or ast.unparse(node.value) == "self"
