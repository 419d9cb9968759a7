import math

import pygame
import pytest

from tests.example_games import modules, open_window, press
from tests.heist import FOLDER, market, new_game, run_to, wait


def play(game, moves):
    for move in moves:
        game.update(*move)


def doing(game):
    return [guard.doing[0] for guard in game.guards]


def with_guards(*numbers, player, civilians=0):
    game = new_game(civilians=civilians)
    game.world.remove(*(each for n, each in enumerate(game.guards) if n not in numbers))
    game.player.position = (*player, 0)
    return game


def test_a_bottle_draws_a_guard_who_looks_round_and_goes_back_to_its_beat():
    game = with_guards(3, player=(12, 42))
    game.throw_bottle((20, 40))
    play(game, wait(4, is_crouching=True))
    assert doing(game) == ["investigate"]
    assert math.dist(game.guards[0].actor.position[:2], (20, 40)) < 3
    play(game, wait(6.5, is_crouching=True))
    assert doing(game) == ["patrol"]


def test_one_fires_while_another_flanks_then_the_wounded_retreats_and_the_other_searches():
    game = with_guards(3, 4, player=(22, 37))
    first, second = game.guards
    play(game, wait(3))
    assert doing(game) == ["suppress", "flank"]
    assert 0 < game.player.data["health"] < 1
    for _ in range(2):
        game.fire(first.actor.position[:2])
        play(game, wait(0.4))
    assert (first.actor.data["health"], doing(game)[0]) == (0.5, "retreat")
    game.player.position, game.player.footsteps = (3, 2, 0), 0
    play(game, wait(4))
    assert doing(game)[1] == "search"
    assert second.belief(game.player).position[:2].tolist() == [22, 37]


def test_a_crate_stops_bullets_for_one_who_crouches():
    losses = []
    for is_crouching in (False, True):
        game = with_guards(3, player=(28, 38.5))
        game.guards[0].actor.position, game.guards[0].actor.forward = (28, 34, 0), (0, 1)
        game.guards[0].inform(game.player, game.player.position)
        play(game, wait(0.2) + wait(1.2, is_crouching))
        losses.append(1 - game.player.data["health"])
    assert losses[0] > 0.08 > losses[1]


def test_a_shot_empties_the_hall_by_the_doors_that_are_away_from_it():
    game = with_guards(player=(24, 35), civilians=20)
    game.world.noise(game.player.position, 60, tag="shot")
    play(game, wait(22))
    assert game.world.agents == ()
    opened = {name for name, door in game.world.level.doors.items() if door.is_open}
    assert {"hall north", "hall west"} <= opened <= {"hall north", "hall west", "hall east"}


def test_the_ledger_and_then_a_gate_wins():
    game = with_guards(player=(69, 26))
    play(game, run_to(game, (71, 26)))
    assert game.outcome is None
    game.player.position = (60, 8, 0)
    play(game, run_to(game, (68.5, 2)))
    assert game.outcome is None
    game.player.position = (71, 26, 0)
    assert game.outcome == "won"


def test_a_fight_that_is_saved_goes_on_alike(tmp_path):
    game = with_guards(3, 4, 5, player=(22, 37), civilians=15)
    play(game, wait(3))
    game.save(tmp_path / "save.json")
    loaded = type(game).load(tmp_path / "save.json", market())
    for each in (game, loaded):
        play(each, run_to(each, (14, 40)))
    assert loaded.player.data == game.player.data
    assert loaded.world.positions.tolist() == game.world.positions.tolist()


@pytest.mark.filterwarnings("ignore:no fast renderer")
def test_the_window_takes_keys_and_clicks(tmp_path, monkeypatch):
    app, view = open_window(modules(FOLDER), tmp_path, monkeypatch), modules(FOLDER).view
    press(app, pygame.K_F9)
    assert "night-market.json" in app.message
    press(app, pygame.K_F5, pygame.K_SPACE, button=pygame.BUTTON_RIGHT)
    assert len(app.game.world.surroundings.smoke) == 1
    assert app.game.ripples[0][1].tolist() == [3, 35]
    press(app, pygame.K_F9, pygame.K_TAB, button=pygame.BUTTON_LEFT)
    assert (len(app.game.world.surroundings.smoke), len(app.game.tracers)) == (0, 1)
    assert app.screen.get_at((3 * 16 - 4, 41 * 16 + 2)) == pygame.Color(view.PLAYER)
    calm = pygame.mask.from_threshold(app.screen, view.CALM_CIVILIAN, (1, 1, 1))
    assert calm.count() > 100 * 50  # pixels, of at least half the crowd
    press(app, pygame.K_F8)
    assert (tmp_path / "night-market.html").read_text("utf-8").startswith("<!doctype html>")
    app.game.player.data["health"] = 0
    press(app)
    assert app.message.startswith("They got you")
    press(app, pygame.K_r, pygame.K_ESCAPE)
    assert (app.game.outcome, app.is_running) == (None, False)
    pygame.quit()
