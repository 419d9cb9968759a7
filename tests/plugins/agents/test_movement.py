"""Walking, turning and standing orders, with and without avoidance."""

import itertools
import math

import numpy as np
import pytest
import shapely

from outwit.plugins.cover import Actor, Door, Level, Link, Squad, TacticalAgent, World
from tests.scenes import block, field, play, slab

PEN = [block(9, -3, 10, 3), block(15, -3, 16, 3), block(9, -4, 16, -3), block(9, 3, 16, 4)]


@pytest.fixture(params=[False, True], ids=["alone", "avoiding"])
def walker(request):
    def walker(level=None, at=(0, 0), moves=True, **body):
        world = World(level or field(), avoidance=request.param, threads=False)
        return TacticalAgent(world, Actor(at, **body), moves=moves)

    return walker


def place(agent):
    return agent.actor.position[:2].tolist()


def bearing(agent):
    x, y, _ = agent.world.forwards[0]
    return math.degrees(math.atan2(y, x))


def test_positions_and_forwards_are_read_only_and_in_the_order_of_the_agents():
    world = World(field())
    agents = [TacticalAgent(world, Actor((x, 0), (0, x))) for x in (1, 2, -3)]
    world.remove(agents[0])
    agents[1].actor.position = (7, 7)
    assert world.positions.tolist() == [[7, 7, 0], [-3, 0, 0]]
    assert world.forwards.tolist() == [[0, 1, 0], [0, -1, 0]]
    for array in (world.positions, world.forwards):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0


def test_a_position_that_is_edited_in_place_is_noticed(walker):
    agent = walker()
    agent.move_to((10, 0))
    play(agent.world, 1)
    agent.actor.position[1] = 5
    assert agent.world.positions[0].tolist() == pytest.approx([3.5, 5, 0])
    play(agent.world, 4)
    assert place(agent) == pytest.approx([10, 0])


def test_a_body_speeds_up_and_brakes_at_its_acceleration(walker):
    agent, xs = walker(speed=4, acceleration=2), [0.0]
    agent.move_to((20, 0))
    while agent.is_moving:
        agent.world.update(0.01)
        xs.append(place(agent)[0])
    # Two seconds and 4 m to reach full speed, as many to stop, and 12 m between.
    assert xs[200] == pytest.approx(4, abs=0.03)
    assert len(xs) / 100 == pytest.approx(7, abs=0.3)
    assert np.abs(np.diff(xs[:-10], 2)).max() / 0.01**2 <= 2.05
    assert xs[-1] == pytest.approx(20)


def test_a_body_turns_at_its_turn_rate_by_the_shorter_way(walker):
    agent = walker(turn_rate=90)
    agent.look_at((-1, -1))
    play(agent.world, 1)
    assert bearing(agent) == pytest.approx(-90)
    play(agent.world, 1)
    assert bearing(agent) == pytest.approx(-135)


def test_it_looks_at_an_actor_as_it_walks_and_then_the_way_that_it_goes(walker):
    agent, other = walker(), Actor((7, 5))
    agent.move_to((20, 0))
    agent.look_at(other)
    play(agent.world, 2)
    assert bearing(agent) == pytest.approx(90)
    other.position = (10.5, -5)
    play(agent.world, 1)
    assert bearing(agent) == pytest.approx(-90)
    agent.look_at(None)
    play(agent.world, 1)
    assert bearing(agent) == pytest.approx(0)


@pytest.mark.parametrize(
    ("goal", "nearest"), [((10.5, 0), (8.6, 0)), ((-8, 1), (-4.6, 1)), ((-90, 0), (-49.6, 0))]
)
def test_a_goal_out_of_reach_is_no_error_and_can_be_approached(walker, goal, nearest):
    agent = walker(field(*PEN, block(-20, -9, -5, 9)))
    assert agent.move_to(goal) is False
    assert not agent.is_moving
    assert agent.move_to(goal, nearest=True)
    play(agent.world, 18, 0.1)
    assert place(agent) == pytest.approx(nearest, abs=0.05)


def test_a_patrol_goes_round_and_passes_over_a_point_out_of_reach(walker):
    agent, visits = walker(field(*PEN)), []
    agent.on_arrived.append(lambda: visits.append(np.round(place(agent)).tolist()))
    assert agent.patrol([(3, 0), (12, 0), (3, 4), (0, 0)])
    play(agent.world, 8)
    assert visits[:6] == [[3, 0], [3, 4], [0, 0]] * 2
    agent.move_to((-2, 0))
    play(agent.world, 8)
    assert place(agent) == pytest.approx([-2, 0])
    assert not agent.patrol([(12, 0)])


def test_a_follower_stops_at_its_distance_and_goes_on_when_the_leader_does(walker):
    agent, leader = walker(field(*PEN)), Actor((6, 0))
    agent.follow(leader, distance=2)
    play(agent.world, 3)
    assert place(agent) == pytest.approx([4, 0], abs=0.02)
    leader.position = (10.5, 0)
    play(agent.world, 3)
    assert place(agent) == pytest.approx([8.5, 0], abs=0.05)


def test_a_link_is_finished_however_often_orders_come(walker):
    floors = [slab(0, 0, 10, 4), slab(14, 0, 24, 4, 3)]
    agent = walker(Level(floors, links=[Link((9, 2, 0), (15, 2, 3))]), (8, 2))
    agent.move_to((20, 2))
    assert not agent.is_on_link
    play(agent.world, 0.5)
    xs = []
    while agent.is_on_link and len(xs) < 100:
        assert agent.move_to((2, 2))
        agent.world.update(0.05)
        xs.append(place(agent)[0])
    assert max(xs) == pytest.approx(15, abs=0.2)
    play(agent.world, 6)
    assert place(agent) == pytest.approx([2, 2])


def test_a_waypoint_that_is_passed_wide_is_ticked_off(walker):
    agent = walker(field(block(4, -20, 6, 1)), moves=False)
    agent.move_to((10, 0))
    for x in np.arange(0, 8.1, 0.25):
        agent.actor.position = (x, min(x, 2.6))
        agent.world.update(0.1)
    assert agent.next_waypoint[:2].tolist() == [10, 0]


def test_a_squad_is_sent_to_places_of_their_own_on_one_side_of_a_wall(walker):
    leader = walker(field(block(10.5, -20, 10.7, 20)))
    squad = Squad([leader, *(TacticalAgent(leader.world, Actor((0, y))) for y in (2, 4, 6, 8))])
    assert all(squad.move_to((10, 0)).values())
    play(leader.world, 10)
    places = leader.world.positions
    assert min(itertools.starmap(math.dist, itertools.combinations(places, 2))) >= 0.95
    assert np.linalg.norm(places - (10, 0, 0), axis=1).max() < 2.5
    assert places[:, 0].max() < 10.5


def test_a_door_that_shuts_on_one_who_may_open_it_has_to_be_opened(walker):
    door = Door(shapely.box(10, -1, 10.3, 1), name="gate", is_open=True)
    agent, reached = walker(field(block(10, -50, 10.3, -1), block(10, 1, 10.3, 50), door)), []
    agent.may_open = True
    agent.on_door_reached += [reached.append, lambda _: setattr(agent, "may_open", False)]
    agent.move_to((18, 0))
    play(agent.world, 2.8)
    agent.world.shut_door("gate")
    play(agent.world, 1)
    assert len(reached) == 1
    assert place(agent)[0] < 9.61


def test_a_sprite_that_is_knocked_over_a_wall_does_not_walk_back_through_it(walker):
    agent, track = walker(field(wall := block(-50, 0.5, 20, 0.7)), moves=False), [(0, 1.2)]
    agent.move_to((16, 0))
    while agent.is_moving and agent.world.time < 20:
        agent.actor.position = track[-1]
        agent.world.update(0.05)
        track.append(track[-1] + agent.desired_velocity[:2] * 0.05)
    assert shapely.LineString(track).distance(wall.shape) > 0.38
    assert math.dist(track[-1], (16, 0)) < 0.3


def test_one_who_grows_too_wide_for_a_gap_goes_round(walker):
    agent = walker(field(block(5, -6, 6, -0.5), block(5, 0.5, 6, 50)))
    agent.move_to((12, 0))
    agent.actor.radius = 0.8
    play(agent.world, 0.1)
    assert agent.route.points[:, 1].min() == pytest.approx(-6.8, abs=0.05)
    play(agent.world, 6)
    assert place(agent) == pytest.approx([12, 0])
