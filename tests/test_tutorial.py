import ast
import math

import pygame
import pytest

from tests.data import ROOT
from tests.heist import FOLDER
from tests.test_docs import blocks

PAGE = ROOT / "docs/tutorial.md"
STEPS = blocks(PAGE, "python")


def functions(source):
    nodes = ast.parse(source).body
    return {each.name: ast.dump(each) for each in nodes if isinstance(each, ast.FunctionDef)}


def test_it_builds_the_games_own_ai_and_files():
    assert functions((FOLDER / "ai.py").read_text()).items() <= functions("".join(STEPS)).items()
    assert sorted(blocks(PAGE, "toml")) == sorted(f.read_text() for f in FOLDER.glob("*.toml"))


def test_each_step_does_what_the_page_says(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    names, steps = {}, iter(STEPS)

    def step():
        exec(next(steps), names)
        return capsys.readouterr().out

    def place(name):
        return names[name].actor.position[:2]

    assert step() == "10 doors and 4 exits\n"
    step()
    assert place("guard") == pytest.approx((15 + 2 * 1.4, 35.5), abs=0.2)
    assert step().endswith("Awareness 100%\n")
    assert step().startswith("('search',)")
    assert names["belief"].is_visible
    step()
    assert math.dist(place("sentry"), (3, 15)) < 0.2 * 9
    step()
    assert len(names["shots"]) >= 2
    assert names["guard"].current_hiding_spot.peek_sides
    step()
    doing = ast.literal_eval(step())
    assert (doing.count("suppress"), doing[4], doing[-1]) == (1, "retreat", "patrol")
    assert "flank" in doing
    assert int(step().split()[0]) > 40 / 2
    doing = [each.doing for each in names["guards"]]
    assert ast.literal_eval(step()) == doing

    events, start = [[pygame.Event(pygame.QUIT)], [], []], names["world"].time
    monkeypatch.setattr(pygame.event, "get", events.pop)
    step()
    assert names["world"].time == pytest.approx(start + 2 / 60)
    assert names["screen"].get_at((22 * 16, 37 * 16)) == pygame.Color("dodgerblue")
    pygame.quit()
    assert next(steps, None) is None
