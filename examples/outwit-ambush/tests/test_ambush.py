from pathlib import Path

import pytest
import shapely
from outwit_ambush.cover import SideOn, Wayside

import outwit
import outwit.testing
from outwit.plugins.cover import (
    Actor,
    Candidates,
    Floor,
    Level,
    Obstacle,
    Shot,
    TacticalAgent,
    World,
)

PITFALL = Path(__file__).with_name("pitfall.toml")


@pytest.fixture
def agent():
    level = Level([Floor(shapely.box(0, 0, 40, 20))], [Obstacle(shapely.box(18, 12, 19, 20))])
    pipeline = outwit.Toolkit().pipeline("cover/ambush", settings={"candidates_per_provider": 4})
    agent = TacticalAgent(World(level), Actor((22, 9), fov=360), pipeline)
    agent.threats = [Actor((2, 10), forward=(1, 0))]
    return agent


@pytest.mark.parametrize(
    "check", outwit.testing.checks("outwit-ambush", scenarios=[PITFALL]), ids=str
)
def test_it_conforms(check):
    check()


def test_wayside_lines_both_sides_of_the_way(agent):
    points = Wayside(offset=3, length=20).generate(agent.context()).positions
    assert sorted(points.tolist()) == [[12, 7, 0], [12, 13, 0], [22, 7, 0], [22, 13, 0]]


def test_side_on_falls_with_the_distance_from_the_way(agent):
    spots = Candidates.from_points([(9, 10, 0), (9, 12, 0), (9, 1, 0), (1, 10, 0)])
    assert SideOn(reach=8).score(agent.context(), spots).tolist() == [1, 0.75, 0, 0]


def test_it_holds_its_fire_until_the_threat_passes(agent):
    told = []
    agent.on_command.append(told.append)
    agent.retreat_to_hide()
    for frame in range(100):
        if frame == 80:
            assert agent.is_in_cover
            assert not any(isinstance(each, Shot) for each in told)
            agent.threats[0].position = (25, 10)
        agent.world.update(0.1)
    assert [each.target.tolist() for each in told if isinstance(each, Shot)] == [[25, 10, 1.7]]


def test_the_card_ai_sees_what_the_hint_is_good_for():
    toolkit = outwit.Toolkit()
    pipeline = toolkit.pipeline("cards/enhanced")
    best = pipeline.run(toolkit.scenario(pipeline, PITFALL)).best
    assert pipeline.domain.to_text(best.candidate) == (
        "cast Pitfall at opponent; attack with Hill Giant"
    )
