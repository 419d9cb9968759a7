"""Crowds that share a corner, a door or a goal, on levels that are turned and resized."""

import json

import numpy as np
import pytest
import shapely
from shapely import affinity

from outwit.plugins.cover import (
    Actor,
    Door,
    Floor,
    Hazard,
    Level,
    Link,
    NavigationArea,
    Obstacle,
    Squad,
    TacticalAgent,
    World,
)
from outwit.plugins.space.navigation.router import MeshRouter
from tests.plugins.agents.test_crowds import closest, crowd, misses, record
from tests.scenes import block, field, play, random_level, slab, walkable_points

POSES = [(0, 1.0), (37, 0.6), (200, 1.5)]


def posed(walls, starts, goals, angle, scale):
    """A crowd whose whole scene is turned and resized, bodies and speeds too; and its goals."""

    def pose(shape):
        return affinity.rotate(affinity.scale(shape, scale, scale, origin=(0, 0)), angle, (0, 0))

    floor = Floor(pose(shapely.box(-45, -45, 45, 45)))
    level = Level([floor], [Obstacle(pose(shapely.box(*wall))) for wall in walls])
    starts, goals = (shapely.get_coordinates(pose(shapely.MultiPoint(p))) for p in (starts, goals))
    body = {"radius": 0.4 * scale, "speed": 3.5 * scale, "acceleration": 8 * scale}
    return crowd(level, starts, goals, **body), goals


def seconds_until_most_arrive(world, goals):
    has_arrived = np.zeros(len(goals), bool)
    while has_arrived.mean() < 0.95 and world.time < 60:
        world.update(1 / 15)
        has_arrived |= np.linalg.norm(world.positions[:, :2] - goals, axis=1) < 0.5
    return world.time


def block_of(columns, rows, x, y, apart=1.5):
    return np.mgrid[:columns, :rows].reshape(2, -1).T * apart + (x, y)


@pytest.mark.parametrize(("angle", "scale"), POSES)
def test_a_crowd_rounds_a_corner_in_a_broad_stream(angle, scale):
    starts = block_of(10, 12, -18, -22)
    world, goals = posed([(0, -45, 4, 0)], starts, starts + (40, 22), angle, scale)
    longest = max(agent.route.length for agent in world.agents) / (3.5 * scale)
    # In single file, 114 bodies would take 26 s just to pass the corner.
    assert seconds_until_most_arrive(world, goals) < longest + 8


@pytest.mark.parametrize(("angle", "scale"), POSES)
def test_a_crowd_shares_itself_out_between_two_doors(angle, scale):
    starts = block_of(9, 9, -17, -5.2, 1.3)
    goals, south = block_of(9, 9, 6, -8, 2), (0, -45, 0.4, -0.8)
    walls = [south, (0, 0.8, 0.4, 45)], [south, (0, 0.8, 0.4, 5.2), (0, 6.8, 0.4, 45)]
    one, two = (seconds_until_most_arrive(*posed(w, starts, goals, angle, scale)) for w in walls)
    assert two < 0.85 * one < 30


@pytest.fixture
def searches(monkeypatch):
    """A list that gains an item for each search of a mesh."""
    started, plain = [], MeshRouter._new_search
    monkeypatch.setattr(
        MeshRouter, "_new_search", lambda *a, **k: started.append(1) or plain(*a, **k)
    )
    return started


def two_storeys():
    """A ladder up at one end, a drop at the other, a door, and clutter."""
    clutter = random_level(np.random.default_rng(2), 8, 24).obstacles
    floors = [slab(0, 0, 30, 30), slab(32, 0, 44, 30, 3)]
    links = [Link((29, 2, 0), (33, 2, 3)), Link((33, 28, 3), (29, 28, 0), one_way=True)]
    walls = [block(38, 0, 38.3, 14, base=3), block(38, 16, 38.3, 27, base=3)]
    door = Door(shapely.box(38, 14, 38.3, 16), name="gate", base=3)
    return Level(floors, [*clutter, *walls, door], links=links)


@pytest.mark.parametrize("goal", [(28, 27, 0), (42, 15, 3)])
def test_those_sent_to_one_goal_one_by_one_share_a_search_and_lose_nothing(goal, searches):
    level, rng = two_storeys(), np.random.default_rng(0)
    upstairs = np.column_stack((rng.uniform((33, 1), (37, 29), (30, 2)), np.full(30, 3)))
    starts, world = [*walkable_points(rng, level, 0.6, 30), *upstairs], World(level)
    kinds = [({"radius": (0.3, 0.6)[n % 2]}, {"may_open": n % 3 == 0}) for n in range(60)]
    for start, (body, keys) in zip(starts, kinds, strict=True):
        TacticalAgent(world, Actor(start, **body), **keys).move_to(goal)
    assert len(searches) <= 5 + 4
    for agent, start, (body, keys) in zip(world.agents, starts, kinds, strict=True):
        lone = TacticalAgent(World(level), Actor(start, **body), **keys)
        assert lone.move_to(goal) == agent.is_moving
        if lone.route:
            assert agent.route.points == pytest.approx(lone.route.points, abs=1e-6)


def test_a_shared_search_goes_by_each_walkers_own_costs():
    world = World(field())
    world.add(NavigationArea(shapely.box(4, -6, 8, 6), "mud"), Hazard((14, 0), radius=2))
    for n in range(24):
        agent = TacticalAgent(world, Actor((-n, 0)))
        agent.costs = {"mud": 1 + 20 * (n % 2)}
        agent.move_to((20, 0))
        line = shapely.LineString(agent.route.points[:, :2])
        assert line.intersects(shapely.box(4, -6, 8, 6)) == (n % 2 == 0)
        assert line.distance(shapely.Point(14, 0)) >= 2


def test_a_large_squad_shares_a_search_and_each_member_ends_in_a_place_of_its_own(searches):
    world = crowd(field(block(0, -8, 1, 8)), block_of(10, 8, -40, -5))
    world.add(Hazard((23, 0), radius=2))
    assert all(Squad(world.agents).move_to((20, 0)).values())
    assert len(searches) < 12
    places = record(world, 50, 10)[-1:]
    assert not any(agent.is_moving for agent in world.agents)
    assert misses(places, [(20, 0)] * 80).max() < 8
    assert misses(places, [(23, 0)] * 80).min() >= 2
    assert closest(places) >= 0.79


def chase(count=40):
    world = crowd(field(block(0, -8, 1, 8)), block_of(count // 5, 5, -25, -3))
    world.add(player := Actor((8, 0)))
    world.data["player"] = player
    Squad(world.agents).follow(player, 2)
    return world


def run_away(world, seconds):
    def walk():
        world.data["player"].position = (8, min(2 * world.time, 10))

    return record(world, seconds, 20, walk)


def test_a_horde_follows_a_player_with_few_searches_and_goes_round_a_new_wall(searches):
    world = chase()
    run_away(world, 2)
    assert len(searches) <= 1 + 2 * 10
    world.add_obstacle(block(0, 8, 1, 16))
    track = run_away(world, 25)
    assert misses(track, [(8, 10)] * 40).max() < 7
    assert not any(agent.is_moving for agent in world.agents)


def test_a_chase_goes_on_exactly_from_a_save():
    world = chase(20)
    for _ in range(3):
        run_away(world, 1.65)
        twin = World.load(json.loads(json.dumps(world.save())), world.level)
        assert np.array_equal(run_away(twin, 1), run_away(world, 1))


@pytest.mark.parametrize("count", [1, 12])
def test_followers_stop_outside_a_fire_that_their_quarry_stands_in(count):
    world = crowd(field(), block_of(count, 1, -25, 0))
    world.add(Hazard((0, 0), radius=5), player := Actor((0, 0)))
    Squad(world.agents).follow(player, 1)
    track = record(world, 12, 15)
    assert np.linalg.norm(track, axis=2).min() >= 4.99
    assert np.linalg.norm(track[-1], axis=1).min() < 5.5


def test_followers_come_as_near_as_they_can_to_a_quarry_out_of_reach(searches):
    world = crowd(field(block(0, -50, 3, 50)), block_of(4, 5, -20, -3))
    Squad(world.agents).follow(Actor((8, 0)))
    assert len(searches) < 8
    play(world, 12)
    assert np.linalg.norm(world.positions, axis=1).max() < 5


def test_a_horde_follows_a_player_up_a_ladder():
    floors = [slab(0, 0, 14, 10), slab(15, 0, 30, 10, 3)]
    world = crowd(Level(floors, links=[Link((13, 5, 0), (16, 5, 3))]), block_of(2, 4, 2, 2))
    Squad(world.agents).follow(Actor((24, 5, 3)))
    assert misses(track := record(world, 25, 15), [(24, 5)] * 8).max() < 4.5
    assert track[-1, :, 2].tolist() == [3] * 8


def test_a_hundred_who_are_sent_one_by_one_each_have_their_own_shortest_route():
    level, rng = random_level(np.random.default_rng(5)), np.random.default_rng(0)
    goal, *starts = walkable_points(rng, level, 0.4, 101)
    for agent in crowd(level, starts).agents:
        alone = level.navigation().path(agent.actor.position, goal)
        assert agent.move_to(goal) == (alone is not None)
        assert alone is None or agent.route.points == pytest.approx(alone.points, abs=1e-6)
