import json

import pytest
import shapely

import outwit
from outwit.plugins.cover import Actor, Casualty, Floor, Level, Obstacle, TacticalAgent, World

LEVEL = Level([Floor(shapely.box(0, 0, 40, 20))], [Obstacle(shapely.box(8, 8, 12, 9), name="wall")])


@pytest.fixture
def world():
    world = World(LEVEL, systems=["morale"])
    for x in (10, 14, 30):
        TacticalAgent(world, Actor((x, 5)))
    return world


def morale_in(world):
    return [world.system("morale").of(agent) for agent in world.agents]


def test_a_casualty_shakes_those_nearby_and_they_recover(world):
    world.add(Casualty((10, 5)))
    assert morale_in(world) == pytest.approx([0.5, 0.7, 1])
    world.update(8)
    assert morale_in(world) == pytest.approx([0.9, 1, 1])


def test_losing_its_cover_shakes_an_agent(world):
    world.agents[0].threats = [Actor((10, 18))]
    world.agents[0].retreat_to_hide()
    world.remove_obstacle("wall")
    assert morale_in(world) == pytest.approx([0.8, 1, 1])


def test_a_pipeline_reads_morale(world):
    panic = {"use": "distance", "id": "panic", "when": {"morale": {"below": 0.3}}}
    agent = world.agents[0]
    agent.pipeline = outwit.Toolkit().pipeline("cover/standard", scorers=[panic])
    assert "panic" not in agent.top_hiding_spots()[0].scores
    world.system("morale").shake(agent, 0.8)
    assert "panic" in agent.top_hiding_spots()[0].scores


def test_morale_is_saved(world):
    world.add(Casualty((10, 5)))
    world.remove(world.agents[0])
    save = json.loads(json.dumps(world.save()))
    assert morale_in(World.load(save, LEVEL, systems=["morale"])) == pytest.approx([0.7, 1])
    with pytest.raises(outwit.InputError, match="morale"):
        World.load(save, LEVEL)
