"""Cover against several threats, being flanked, and hazards behind walls."""

import math

import numpy as np
import pytest
from shapely import LineString, Point, box

from outwit.plugins.cover import (
    Actor,
    Floor,
    Hazard,
    Level,
    Obstacle,
    Senses,
    TacticalAgent,
    Weapon,
    World,
)

SANDBAG, FAR_HOUSE = Obstacle(box(48, 50, 52, 50.5), height=1.1), Obstacle(box(10, 85, 14, 95))


def run(world, seconds):
    for _ in range(round(seconds * 20)):
        world.update(0.05)


def behind_the_sandbag(preset="cover/fight", **options):
    world = World(Level([Floor(box(0, 0, 120, 120))], [SANDBAG, FAR_HOUSE]), threads=False)
    agent = TacticalAgent(world, Actor((50, 49.4)), preset, **options)
    agent.threats = [Actor((x, 62)) for x in (48, 50, 52)]
    return world, agent


@pytest.mark.parametrize("preset", ["fight", "marksman", "flanker", "tactical", "hunter"])
@pytest.mark.parametrize(("view_range", "is_hidden"), [(20, True), (math.inf, False)])
def test_a_far_threat_does_not_drive_an_agent_from_its_cover(preset, view_range, is_hidden):
    _, agent = behind_the_sandbag(f"cover/{preset}")
    agent.threats = [*agent.threats, Actor((115, 30), view_range=view_range)]
    spot = agent.retreat_to_hide()
    assert spot.path.length < 15
    assert (spot.hidden, spot.stance) == (is_hidden, "crouching")


def test_a_threat_counts_as_far_as_its_weapon_reaches():
    _, agent = behind_the_sandbag()
    agent.threats = [*agent.threats, Actor((115, 30), view_range=20, weapon=Weapon(range=80))]
    assert not agent.retreat_to_hide().hidden


def test_an_agent_hides_from_its_only_threat_however_far_off_that_is():
    _, agent = behind_the_sandbag()
    agent.threats = [Actor((50, 1), view_range=5), Actor((50, 119), view_range=5)]
    assert agent.retreat_to_hide().position[1] > 50.5


def test_protection_is_the_share_of_the_danger_that_cannot_see_the_spot():
    _, agent = behind_the_sandbag()
    agent.threats = [Actor((50, 58.4)), Actor((50, 30.4))]
    pipeline = agent.pipeline.toolkit.pipeline(
        domain="cover",
        settings={"stance": "crouching"},
        providers=["current_position"],
        scorers=["protection"],
    )
    # The target is 9 m off, and weighs 1.5 / 10. The other is 19 m off, and weighs 1 / 20.
    assert agent.query(pipeline)[0].score == pytest.approx(0.75)


def test_a_threat_that_was_sensed_long_ago_is_less_dangerous():
    world, agent = behind_the_sandbag(senses=Senses())
    agent.actor.view_range = 0
    old, new = agent.threats = [Actor((50, 40)), Actor((50, 70))]
    agent.inform(old, old.position)
    run(world, 10)
    agent.inform(new, new.position)
    assert agent.context().dangers.argmax() == 1


@pytest.mark.parametrize("preset", ["default", "fight", "tactical"])
def test_a_defender_at_a_loophole_stays_on_its_side_of_the_wall(preset):
    walls = [
        box(10, 19.5, 19, 20),
        box(20, 19.5, 30, 20),
        box(10, 4, 30, 4.5),
        box(10, 4, 10.5, 20),
    ]
    obstacles = [*map(Obstacle, walls), Obstacle(box(19, 19.5, 20, 20), blocks={"movement"})]
    world = World(Level([Floor(box(0, 0, 44, 46))], obstacles))
    agent = TacticalAgent(world, Actor((19.5, 18.9)), f"cover/{preset}")
    agent.threats = [Actor((x, 40), (0, -1)) for x in (12, 20, 28)]
    assert box(10, 4, 30, 20).covers(Point(agent.retreat_to_hide().position))


def test_on_exposed_is_called_once_each_time_that_a_threat_gets_a_line():
    world, agent = behind_the_sandbag()
    calls, flanker = [], agent.threats[0]
    agent.on_exposed.append(lambda: calls.append(agent.facts["is_flanked"]))
    agent.retreat_to_hide()
    for place, count in [((48, 62), 0), ((40, 45), 1), ((40, 44), 1), ((48, 62), 1), ((60, 45), 2)]:
        flanker.position = place
        run(world, 0.3)
        assert calls == [True] * count


def test_a_threat_that_cannot_reach_a_spot_does_not_expose_it():
    world, agent = behind_the_sandbag()
    calls, flanker = [], agent.threats[0]
    agent.on_exposed.append(lambda: calls.append(1))
    agent.retreat_to_hide()
    flanker.position, flanker.view_range = (50, 20), 25
    run(world, 0.5)
    assert not calls
    flanker.position = (50, 25)
    run(world, 0.5)
    assert calls == [1]


def beside_a_wall(**wall):
    obstacle = Obstacle(box(0, 12, 60, 12.5), name="wall", **wall)
    world = World(Level([Floor(box(0, 0, 60, 60))], [obstacle]), threads=False)
    return world, TacticalAgent(world, Actor((20, 11.3)))


@pytest.mark.parametrize(
    ("wall", "grenade", "flees"),
    [
        ({"height": 5}, (20, 13.5), False),
        ({"height": 5}, (20, 10.5), True),
        ({"height": 5}, (20, 12.2), True),
        ({"height": 1.1}, (20, 13.5), True),
        ({"blocks": {"movement", "sight"}}, (20, 13.5), True),
    ],
)
def test_only_a_wall_that_stops_bullets_shields_from_a_hazard(wall, grenade, flees):
    world, agent = beside_a_wall(**wall)
    world.add(Hazard(grenade, radius=4))
    run(world, 2)
    assert (math.dist(agent.actor.position[:2], grenade) > 4) == flees


def test_any_one_of_several_hazards_may_reach_a_place():
    world, agent = beside_a_wall()
    world.add(Hazard((19, 13.5), radius=4), Hazard((23, 10), radius=4))
    places = np.array([(20, 11.3, 0), (17, 11.3, 0), (17, 13, 0)])
    assert agent.context().in_hazard(places).tolist() == [True, False, True]


@pytest.mark.parametrize("others", [0, 100])
def test_a_route_goes_straight_past_a_hazard_behind_a_wall_and_round_one_on_its_side(others):
    world, agent = beside_a_wall()
    world.add(*(Hazard((5 + n / 2, 50), radius=1) for n in range(others)))
    agent.move_to((40, 11.3))
    world.add(Hazard((30, 13.5), radius=4))
    agent.move_to((40, 11.3))
    assert agent.route.length == pytest.approx(20)
    other = TacticalAgent(world, Actor((20, 13.2)))
    other.move_to((40, 13.2))
    assert 4 <= LineString(other.route.points[:, :2]).distance(Point(30, 13.5)) < 4.5
    run(world, 8)
    assert agent.actor.position[:2] == pytest.approx((40, 11.3))


def test_a_route_goes_round_a_hazard_once_the_wall_between_them_falls():
    world, agent = beside_a_wall()
    world.add(Hazard((30, 13.5), radius=4))
    agent.move_to((40, 11.3))
    world.remove_obstacle("wall")
    agent.move_to((40, 11.3))
    assert LineString(agent.route.points[:, :2]).distance(Point(30, 13.5)) >= 4


def test_the_exits_from_a_hazard_come_in_the_order_of_the_walk_to_them():
    world, agent = beside_a_wall()
    world.add(Hazard((21, 11.3), radius=4))
    exits = agent.context().exits
    # The far side of the wall is nearer than any of them, and has no way to it.
    assert exits[:, 1].max() < 12
    gaps = np.hypot(*(exits[:, :2] - (20, 11.3)).T)
    assert gaps[0] == pytest.approx(3.4, abs=0.1)
    assert (np.diff(gaps) > -1e-9).all()


def test_the_exits_lie_round_the_hazards_that_are_joined_to_the_agents_own():
    world = World(Level([Floor(box(0, 0, 60, 2))]))
    agent = TacticalAgent(world, Actor((1, 1)), "cover/default")
    world.add(*(Hazard((x, 1), radius=2) for x in (1, 4, 7, 30)))
    exits = agent.context().exits
    assert 9.2 < exits[:, 0].min() < exits[:, 0].max() < 10


def test_an_agent_flees_a_hazard_once_the_wall_between_them_falls():
    world, agent = beside_a_wall()
    world.add(Hazard((20, 13.5), radius=4))
    run(world, 0.2)
    world.remove_obstacle("wall")
    run(world, 2)
    assert math.dist(agent.actor.position[:2], (20, 13.5)) > 4


def test_an_interrupted_node_does_not_leave_its_agent_in_a_hazard():
    world, agent = beside_a_wall()
    agent.actor.position, agent.actor.data["is_called"] = (20, 30), False
    agent.subjects["goal"] = (50, 30)
    halt = {"when": {"is_called": True}, "use": "wait"}
    agent.behaviour = {"selector": [halt, {"use": "move_to", "subject": "goal"}]}
    run(world, 0.5)
    grenade = tuple(agent.actor.position[:2])
    world.add(Hazard(grenade, radius=5))
    agent.actor.data["is_called"] = True
    run(world, 3)
    assert agent.doing == ("wait",)
    assert math.dist(agent.actor.position[:2], grenade) > 5
