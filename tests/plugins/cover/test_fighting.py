"""Firing positions, the line of fire, and aiming."""

import math

import numpy as np
import pytest
import shapely

import outwit
from outwit.plugins.cover import Actor, Hazard, Shot, Squad, Wait, World
from tests import oracles
from tests.scenes import agent_in, block, field, generate, play, score

TALL, LOW = block(-3, 0, 3, 0.5), block(-3, 0, 3, 0.5, 1.2)
PANE = block(-9, 8, 9, 8.1, blocks="bullets")
BEHIND, ENEMY = (0, -0.6), (0, 20)
CROUCHING = {"stance": "crouching"}


def behind_a_low_wall(*more, actor=BEHIND):
    agent = agent_in(field(LOW, *more), actor, [ENEMY], pipeline="cover/default")
    assert agent.retreat_to_hide_in_area(BEHIND, 0.05).stance == "crouching"
    return agent


def shots_of(agent, action):
    """Each shot of an action, with the way that the agent faced."""
    shots = []
    agent.on_command.append(
        lambda told: isinstance(told, Shot) and shots.append((told, agent.actor.forward.copy()))
    )
    agent.perform(action)
    while agent.is_acting:
        agent.world.update(0.05)
    return shots


def degrees_between(one, other):
    return abs(np.angle(complex(*one[:2]) / complex(*other[:2]), deg=True))


class TestFiringPositions:
    def test_behind_a_tall_wall_they_are_within_a_lean_of_its_ends(self):
        level = field(TALL)
        found = generate("firing_position", agent_in(level, (8, -8), [ENEMY])).positions
        assert set(np.sign(found[:, 0])) == {-1, 1}
        for x, y, _ in found:
            assert not oracles.is_clear(level, (*ENEMY, 1.7), (x, y, 1.7))
            assert oracles.is_clear(level, (*ENEMY, 1.7), (x + math.copysign(0.6, x), y, 1.7))

    def test_behind_a_low_wall_they_lie_all_along_it_for_an_agent_that_crouches(self):
        agent = agent_in(field(LOW), (8, -8), [ENEMY], settings=CROUCHING)
        x, y, _ = generate("firing_position", agent).positions.T
        assert np.diff(np.sort(x)).max() < 2 < x.max()
        assert x.min() < -2
        assert (y < 0.5).all()
        assert not generate("firing_position", agent_in(field(LOW), (8, -8), [ENEMY]))

    @pytest.mark.parametrize(("parts", "threats"), [((TALL, PANE), [ENEMY]), ((TALL,), [])])
    def test_there_are_none_behind_a_pane_or_with_no_target(self, parts, threats):
        assert not generate("firing_position", agent_in(field(*parts), (8, -8), threats))

    def test_can_shoot_needs_a_lean_or_low_cover_and_nobody_in_the_way(self):
        middle, end, outside = BEHIND, (2.8, -0.6), (-9, 0)

        def scores(*parts, threats=(ENEMY,), allies=()):
            agent = agent_in(field(*parts), (8, -8), threats, allies, settings=CROUCHING)
            return score("can_shoot", agent, [middle, end, outside])

        assert scores(TALL) == [0, 1, 1]
        assert scores(LOW) == [1, 1, 1]
        assert scores(LOW, PANE) == [0, 0, 0]
        assert scores(LOW, allies=[(0, 5)]) == [0, 1, 1]
        assert scores(TALL, threats=[]) == [1, 1, 1]

    @pytest.mark.parametrize("name", ["fight", "marksman", "flanker"])
    @pytest.mark.parametrize("wall", [TALL, LOW], ids=["tall", "low"])
    def test_the_fighting_presets_hide_and_fire_back(self, name, wall):
        level = field(wall)
        agent = agent_in(level, (8, -8), [ENEMY], pipeline=f"cover/{name}")
        agent.retreat_to_hide()
        play(agent.world, 5, dt=0.25)
        assert (agent.is_in_cover, agent.is_threatened) == (True, False)
        shots = shots_of(agent, "peek_and_shoot")
        assert len(shots) == 6
        assert all(oracles.is_clear(level, shot.origin, shot.target) for shot, _ in shots)


@pytest.mark.parametrize("action", ["peek_and_shoot", "suppress"])
class TestShots:
    def test_none_is_fired_at_a_pane(self, action):
        assert shots_of(behind_a_low_wall(), action)
        assert not shots_of(behind_a_low_wall(PANE), action)

    def test_none_passes_through_an_ally(self, action):
        agent, mate = behind_a_low_wall(), Actor((0, 5))
        agent.allies = [mate]
        assert not shots_of(agent, action)
        mate.position = (0.45, 5)
        lines = [[shot.origin, shot.target] for shot, _ in shots_of(agent, action)]
        assert lines
        assert shapely.MultiLineString(lines).distance(shapely.Point(0.45, 5)) >= 0.4

    def test_a_slow_turner_faces_each_before_it_fires(self, action):
        shots = shots_of(behind_a_low_wall(actor=Actor(BEHIND, (0, -1), turn_rate=45)), action)
        assert shots
        assert max(degrees_between(shot.target - shot.origin, way) for shot, way in shots) <= 10


def test_suppress_does_not_fire_into_its_own_cover():
    agent = agent_in(field(TALL), BEHIND, [ENEMY], pipeline="cover/default")
    agent.retreat_to_hide_in_area(BEHIND, 0.05)
    assert not shots_of(agent, "suppress")


def test_an_agent_in_cover_faces_its_target():
    agent = behind_a_low_wall(actor=Actor(BEHIND, (1, -1), turn_rate=360))
    play(agent.world, 0.5)
    assert degrees_between(agent.actor.forward, (0, 1)) < 0.1


def test_a_crouching_agent_is_hidden_from_another_until_it_stands():
    hider = behind_a_low_wall()
    guard = agent_in(hider.world, Actor((0, 15), (0, -1)))
    play(hider.world, 0.1)
    assert not guard.can_see(hider.actor)
    hider.stop_and_clear()
    assert guard.can_see(hider.actor)


def test_allies_of_different_squads_take_different_spots():
    world = World(field(TALL))
    one, other = (agent_in(world, (8, -8), [ENEMY], pipeline="cover/fight") for _ in range(2))
    Squad([one]), Squad([other])
    wanted = other.top_hiding_spots()[0].position
    one.allies, other.allies = [], [one.actor]
    assert one.retreat_to_hide().position == pytest.approx(wanted)
    assert math.dist(other.retreat_to_hide().position, wanted) >= 1


def test_an_action_ends_if_the_game_puts_its_agent_in_a_wall():
    class KeepWatch(outwit.Action):
        name, domain = "keep_watch", "cover"

        def perform(self, context, choice):
            while True:
                (yield Wait(0.1)).context()

    agent = agent_in(field(block(10, 10, 14, 14)), BEHIND, [ENEMY])
    agent.perform(KeepWatch())
    play(agent.world, 0.5, 0.1)
    assert agent.is_acting
    agent.actor.position = (12, 12)
    play(agent.world, 0.5, 0.1)
    assert not agent.is_acting


def test_a_spoilt_search_fails_if_the_game_has_put_its_agent_in_a_wall():
    level, reasons = field(TALL, block(10, 10, 14, 14)), []
    agent = agent_in(level, (5, -3), [ENEMY], pipeline="cover/default")
    agent.on_search_failed.append(reasons.append)
    [spot], search = agent.top_hiding_spots(), agent.retreat_to_hide_async()
    agent.world.add(Hazard(spot.position, radius=1))
    agent.actor.position = (12, 12)
    play(agent.world, 0.5, 0.1)
    assert (search.done, search.result, agent.is_searching) == (True, None, False)
    assert ["inside a wall" in reason for reason in reasons] == [True]
