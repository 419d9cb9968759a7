"""Walkers that are held up take another way, have the other let out, or say that they are stuck."""

import json

import numpy as np
import pytest
import shapely
from shapely import affinity

from outwit.plugins.cover import Actor, Door, Hazard, Level, Obstacle, TacticalAgent, World
from tests.plugins.agents.test_crowds import closest, crowd, misses, passage, ranks, record
from tests.scenes import block, field, play, random_shape, slab, walkable_points


def dead_end(line, width=1.2):
    """Open ground to the west of x = 0, and a lane along a line into the rock to the east."""
    lane = shapely.LineString(line).buffer(width / 2, cap_style="square", join_style="mitre")
    return field(Obstacle(shapely.box(0, -50, 50, 50) - lane))


@pytest.mark.parametrize("count", [1, 6])
def test_walkers_take_another_door_when_a_player_stands_in_theirs(count):
    level = field(block(0, -50, 0.3, -0.6), block(0, 0.6, 0.3, 6), block(0, 7.2, 0.3, 50))
    world = crowd(level, ranks(count, -5), goals := ranks(count, 8))
    world.add(Actor((0.15, 0)))
    assert misses(record(world, 20, 15), goals).max() < 0.02


def test_one_with_no_other_way_says_so_once_and_goes_on_when_the_way_is_free():
    world, times = crowd(passage(1.2, 0.4), [(-4, 0)], [(5, 0)]), []
    world.add(player := Actor((0, 0)))
    [agent] = world.agents
    agent.on_stuck.append(lambda: times.append(world.time))
    play(world, 4)
    assert not agent.is_stuck
    play(world, 26)
    assert (agent.is_stuck, agent.is_moving, len(times)) == (True, True, 1)
    assert times[0] < 8
    assert World.load(world.save(), world.level).agents[0].is_stuck
    player.position = (9, 9)
    play(world, 1)
    assert not agent.is_stuck
    assert misses(record(world, 2), [(5, 0)]) < 0.02


def test_a_walker_would_rather_be_stuck_than_go_round_through_a_fire():
    level = field(block(0, -50, 0.3, -0.6), block(0, 0.6, 0.3, 6), block(0, 7.2, 0.3, 50))
    world = crowd(level, [(-5, 0)], [(5, 0)])
    world.add(Actor((0.15, 0)), Hazard((0, 6.6), radius=2))
    assert record(world, 12, 15)[..., 0].max() < 0
    assert world.agents[0].is_stuck


LANES = {
    "short": ([(0, 0), (4, 0)], [(2.8, 0)]),
    "deep": ([(0, 0), (30, 0)], [(28, 0)]),
    "bent": ([(0, 0), (6, 0), (9, 6), (3, 9)], [(6, 7.5)]),
    "three in it": ([(0, 0), (10, 0)], [(3, 0), (6, 0), (8.5, 0)]),
}


@pytest.mark.parametrize("name", LANES)
def test_the_idle_are_let_out_of_a_dead_end_and_go_back(name):
    line, idle = LANES[name]
    world = crowd(dead_end(line), [(-6, 0), *idle], [line[-1]])
    track = record(world, 75, 10)
    assert misses(track, [line[-1], *idle]).max() < 0.05
    assert closest(track) >= 0.79
    assert np.array_equal(track[-1], track[-20])


def test_a_walker_passes_a_let_out_agent_in_the_same_way_after_a_save():
    world = crowd(dead_end([(0, 0), (8, 0)]), [(-3, 0), (5, 0)], [(8, 0)])
    for _ in range(8):
        twin = World.load(json.loads(json.dumps(world.save())), world.level)
        assert np.array_equal(record(twin, 1.5, 20), record(world, 1.5, 20))


def test_two_streams_keep_out_of_a_fire_between_them():
    starts = ranks(15, -8) + ranks(15, 8)
    world = World(field())
    world.add(Hazard((0, 0), radius=4))
    for x, y in starts:
        TacticalAgent(world, Actor((x, y))).move_to((-x, y))
    track = record(world, 25, 15)
    assert np.linalg.norm(track, axis=2).min() >= 4
    assert misses(track, [(-x, y) for x, y in starts]).max() < 0.05


def cluttered(rng):
    """Clutter on both sides of a wall that has a gap and a door, turned by some angle."""
    shapes = [random_shape(rng, 30) for _ in range(12)]
    walls = [shapely.box(15, a, 15.3, b) for a, b in ((-9, 7), (8.3, 20), (21.5, 39))]
    angle = rng.uniform(0, 180)
    *walls, leaf = (
        affinity.rotate(each, angle, (15, 15)) for each in (*walls, shapely.box(15, 20, 15.3, 21.5))
    )
    door = Door(leaf, name="gate", opening_time=1)
    return Level([slab(0, 0, 30, 30)], [*map(Obstacle, shapes + walls), door])


@pytest.mark.parametrize("seed", range(8))
def test_in_a_cluttered_level_all_arrive_or_say_that_they_are_stuck_and_keep_out_of_fire(seed):
    rng = np.random.default_rng(seed)
    world, places = World(level := cluttered(rng), threads=False), []
    fires = np.column_stack((rng.uniform(3, 27, (3, 2)), rng.uniform(1, 2.5, 3)))
    world.add(*(Hazard(fire[:2], radius=fire[2]) for fire in fires))
    for place in walkable_points(rng, level, 0.4, 200)[:, :2]:
        is_apart = all(np.linalg.norm(place - other) > 1.3 for other in places)
        if is_apart and (np.linalg.norm(fires[:, :2] - place, axis=1) > fires[:, 2] + 0.5).all():
            places.append(place)
    agents = [TacticalAgent(world, Actor(p), may_open=rng.random() < 0.5) for p in places[:36]]
    for agent in agents[:5]:
        agent.threats = [Actor(places[-1])]
        agent.retreat_to_hide()
    goals, arrived, must_cross = {}, set(), np.zeros((len(agents), len(fires)), bool)

    def note_route(row, path):
        if path is not None:
            line = shapely.LineString(path.points[:, :2].repeat(2, axis=0))
            must_cross[row] |= line.distance(shapely.points(fires[:, :2])) < fires[:, 2]

    for row, (agent, goal) in enumerate(zip(agents, places[36:], strict=False)):
        if 5 <= row < 25 and agent.move_to(goal):
            goals[agent] = goal
        # The first route is the cheapest, so it enters only a fire that cannot be avoided.
        note_route(row, agent.route)
        agent.on_arrived.append(lambda agent=agent: arrived.add(agent))
    track = record(world, 70, 10)
    assert len(goals) >= 5
    assert all(agent in arrived or agent.is_stuck for agent in goals)
    assert all(agent.is_stuck for agent in agents if agent.is_moving)
    assert len(arrived & set(goals)) >= 0.5 * len(goals)
    depths = fires[:, 2] - np.linalg.norm(track[:, :, None, :2] - fires[:, :2], axis=3)
    assert depths.max(axis=0)[~must_cross].max() < 0.02
    assert closest(track) >= 0.79


def test_those_who_wait_their_turn_at_a_door_are_not_stuck():
    starts = [(-4 - 1.2 * (n // 10), 1.2 * (n % 10) - 5.4) for n in range(90)]
    goals = [(30 + 2 * x, 2 * y) for x, y in starts]
    world, stuck = crowd(passage(1.6, 0.4), starts, goals, acceleration=8), []
    for agent in world.agents:
        agent.on_stuck.append(lambda: stuck.append(world.time))
    play(world, 32, 1 / 15)
    assert (world.positions[:, 0] > 0).all()
    assert not stuck
