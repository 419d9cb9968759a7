import pygame
import pytest
import shapely

import outwit
from tests.data import ROOT
from tests.example_games import modules, open_window, press

BATTLE = modules(ROOT / "examples/battle")
LEVEL = BATTLE.game.village()


def play(game, seconds):
    for _ in range(round(60 * seconds)):
        game.update()


def with_soldiers(blue=(), red=(), player=None):
    """A game with soldiers at these places alone."""
    game = BATTLE.game.Game.new(LEVEL)
    for team, places in (("blue", blue), ("red", red)):
        side = [each for each in game.world.agents if each.actor.team == team]
        game.world.remove(*side[len(places) :])
        for soldier, place in zip(side, places, strict=False):
            soldier.actor.position = (*place, 0)
    if player:
        game.join()
        game.player.position = (*player, 0)
    return game


def is_solid(game, x, y):
    return any(shapely.contains_xy(each.shape, x, y) for each in game.world.level.obstacles)


def test_the_village_is_the_same_for_both_sides():
    text = "".join(BATTLE.game.ROWS)
    assert text[::-1] == text.translate(str.maketrans("BR", "RB"))


def test_a_soldier_takes_the_well_and_its_side_wins():
    game = with_soldiers(blue=[(24, 19.5)])
    play(game, 4)
    assert (game.holder, game.winner, game.held["red"]) == ("blue", None, 0)
    game.held["blue"] = 44.5
    play(game, 0.6)
    assert game.winner == "blue"


def test_a_wave_brings_a_squad_for_each_four_that_are_lost():
    game = with_soldiers(blue=[(3, y) for y in range(2, 20, 2)], red=[(69, 3)])
    game.world.time = 14.99
    play(game, 0.1)
    teams = [each.team for each in game.bodies]
    assert (teams.count("blue"), teams.count("red")) == (9, 9)


def test_six_bullets_break_a_crate():
    game = with_soldiers(player=(21, 12.5))
    for _ in range(6):
        assert is_solid(game, 22.5, 12.5)
        game.player.is_crouching = True
        game.fire((22.5, 12.5))
        play(game, 0.3)
    assert (is_solid(game, 22.5, 12.5), is_solid(game, 22.5, 13.5)) == (False, True)


def test_a_standing_player_can_hit_one_who_kneels():
    game = with_soldiers(red=[(8, 1)], player=(3, 1))
    [soldier] = game.world.agents
    soldier.behaviour, soldier.actor.is_crouching = None, True
    game.fire((8, 1))
    assert soldier.actor.data["health"] == 0.85


def test_a_grenade_kills_nearby_spares_one_behind_a_wall_and_makes_a_hole():
    game = with_soldiers(red=[(18.5, 18), (15.4, 18)], player=(24, 18))
    near, sheltered = game.world.agents
    near.behaviour = sheltered.behaviour = None
    game.world.set_relation("blue", "red", "neutral")
    near.pipeline = sheltered.pipeline = near.pipeline.changed(
        outwit.Profile(settings={"avoid_hazards": False})
    )
    game.throw_grenade((17.2, 18))
    play(game, 2.1)
    assert (game.world.agents, sheltered.actor.data["health"]) == ((sheltered,), 1)
    assert (is_solid(game, 16.5, 18), is_solid(game, 16.5, 21)) == (False, True)


def test_a_soldier_runs_from_a_grenade():
    game = with_soldiers(red=[(39, 20)], player=(25, 23))
    [soldier] = game.world.agents
    game.world.set_relation("blue", "red", "neutral")
    game.throw_grenade((38.5, 20))
    play(game, 2.1)
    assert len(game.blasts) == 1
    assert soldier.actor.data["health"] > 0.5  # Staying would have killed it.


@pytest.mark.parametrize(("friends", "thrown"), [([], 1), ([(22, 22)], 0)])
def test_a_soldier_throws_at_one_who_ducks_unless_a_mate_is_there(friends, thrown):
    game = with_soldiers(red=[(33, 22.5), *friends], player=(25.4, 22.5))
    thrower, *mates = game.world.agents
    for mate in mates:
        mate.behaviour = None
    thrower.inform(game.player, game.player.position)
    play(game, 0.5)
    for _ in range(60):
        game.update(is_crouching=True)
    assert thrower.actor.data["grenades"] == 1 - thrown


def test_a_broken_soldier_falls_back_and_rallies():
    game = with_soldiers(red=[(47, 20)], player=(33, 23))
    [soldier], morale = game.world.agents, game.world.system("morale")
    soldier.inform(game.player, game.player.position)
    morale.shake(soldier, 0.75)
    play(game, 5)
    assert soldier.doing[0] == "fall_back"
    assert soldier.actor.position[0] > 52
    assert not soldier.is_threatened
    play(game, 2.5)
    assert soldier.doing[0] != "fall_back"


def test_a_fight_that_is_saved_goes_on_alike(tmp_path):
    blue, red = [(28, 16), (28, 22)], [(39, 17), (39, 23)]
    game = with_soldiers(blue, red, player=(24, 19.5))
    play(game, 2)
    game.throw_grenade((32.5, 19.5))
    game.save(tmp_path / "save.json")
    loaded = type(game).load(tmp_path / "save.json", LEVEL)
    for each in (game, loaded):
        play(each, 3)
    assert not is_solid(loaded, 31.5, 19.5)
    assert min(each.data["health"] for each in loaded.bodies) < 1
    assert [each.data for each in loaded.bodies] == [each.data for each in game.bodies]
    assert loaded.world.positions.tolist() == game.world.positions.tolist()


@pytest.mark.filterwarnings("ignore:no fast renderer")
def test_the_window_takes_keys_and_clicks(tmp_path, monkeypatch):
    app = open_window(BATTLE, tmp_path, monkeypatch)
    assert app.message.startswith("Hold the well")
    press(app, pygame.K_F9)
    assert "the-well.json" in app.message
    press(app, pygame.K_RETURN, pygame.K_F5, button=pygame.BUTTON_RIGHT)
    assert app.game.world.system("grenades").flying[0].end == (3, 35)
    press(app, pygame.K_F9, pygame.K_TAB)
    assert app.game.player.data["grenades"] == 3
    assert app.screen.get_at((72 - 3, 328 + 2)) == pygame.Color(BATTLE.view.INK)
    press(app, pygame.K_F8)
    assert (tmp_path / "the-well.html").read_text("utf-8").startswith("<!doctype html>")
    app.game.held["red"] = 45
    press(app)
    assert app.message.startswith("The red side wins")
    assert press(app, pygame.K_r, pygame.K_ESCAPE) is False
    assert app.game.winner is None
    pygame.quit()
