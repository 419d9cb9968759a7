"""World(avoidance=True), judged from positions alone."""

import networkx as nx
import numpy as np
import pytest
import shapely

from outwit import InputError
from outwit.plugins.cover import Actor, Door, Level, Link, Obstacle, TacticalAgent, World
from tests.scenes import block, field, ramp, random_level, slab, walkable_points


def crowd(level, starts, goals=(), moves=True, **body):
    world = World(level, avoidance=True, threads=False)
    agents = [TacticalAgent(world, Actor(start, **body), moves=moves) for start in starts]
    for agent, goal in zip(agents, goals, strict=False):
        assert agent.move_to(goal)
    return world


def record(world, seconds, rate=30, each_frame=lambda: None):
    """The (frames, agents, 3) positions. Agents that do not move themselves go as they desire."""
    track = [world.positions.copy()]
    sprites = [agent for agent in world.agents if not agent.moves]
    for _ in range(round(seconds * rate)):
        each_frame()
        world.update(1 / rate)
        for sprite in sprites:
            sprite.actor.position = sprite.actor.position[:2] + sprite.desired_velocity[:2] / rate
        track.append(world.positions.copy())
    return np.array(track)


def closest(track):
    """The least distance between two centres."""
    one, other = np.triu_indices(track.shape[1], 1)
    return np.linalg.norm(track[:, one] - track[:, other], axis=2).min()


def clearance(track, level):
    walls = [level.floors[0].shape.exterior, *(each.shape for each in level.obstacles)]
    return shapely.distance(shapely.MultiPoint(track[..., :2].reshape(-1, 2)), walls).min()


def misses(track, goals):
    return np.linalg.norm(track[-1, :, :2] - np.asarray(goals)[:, :2], axis=1)


def passage(width, length):
    half = length / 2
    return field(block(-half, width / 2, half, 30), block(-half, -30, half, -width / 2), size=30)


def ranks(count, x):
    """Places 1.5 m apart, in rows of three that start at x and lead away from the origin."""
    return [(x + np.sign(x) * 1.5 * (n // 3), 1.5 * (n % 3 - 1)) for n in range(count)]


@pytest.mark.parametrize("rate", [10, 60, 144])
@pytest.mark.parametrize("acceleration", [8, np.inf])
def test_two_who_meet_head_on_pass_each_other(rate, acceleration):
    goals = [(5, 0), (-5, 0)]
    track = record(crowd(field(), goals[::-1], goals, acceleration=acceleration), 4.5, rate)
    assert closest(track) >= 0.79
    assert misses(track, goals).max() < 0.02
    assert np.linalg.norm(np.diff(track, axis=0), axis=2).max() * rate <= 3.5 * 1.2


def test_without_avoidance_they_keep_to_their_routes():
    world = World(field(), avoidance=False)
    for x in (-5, 5):
        TacticalAgent(world, Actor((x, 0))).move_to((-x, 0))
    assert not record(world, 4)[..., 1].any()


@pytest.mark.parametrize(
    ("width", "length", "east", "west"),
    [(1.0, 6, 1, 1), (1.3, 8, 3, 3), (1.6, 0.4, 24, 0), (1.6, 0.4, 6, 6), (3, 10, 15, 15)],
)
@pytest.mark.parametrize("rate", [10, 30])
def test_all_get_through_a_passage(width, length, east, west, rate):
    level, near, far = passage(width, length), length / 2 + 2, length / 2 + 8
    goals = ranks(east, far) + ranks(west, -far)
    world = crowd(level, ranks(east, -near) + ranks(west, near), goals, acceleration=8)
    track = record(world, 36, rate)
    assert np.linalg.norm(track[..., :2] - goals, axis=2).min(axis=0).max() < 0.1
    assert closest(track) >= 0.79
    assert clearance(track[::3], level) >= 0.39
    assert np.array_equal(track[-1], track[-rate])


@pytest.mark.parametrize("seed", range(12))
def test_two_who_are_wedged_between_a_corner_and_a_wall_get_free(seed):
    round_corner, round_body = np.random.default_rng(seed).uniform((0.02, 0), (0.7, 0.35))
    one = 0.41 * np.array([-np.sin(round_corner), np.cos(round_corner)])
    other = one + 0.8 * np.array([np.sin(round_body), np.cos(round_body)])
    wall = other[1] + 0.4001
    level = field(block(-12, wall, 12, wall + 1), Obstacle([(0, 0), (-1, -1), (0, -20), (1, -1)]))
    goals = [(4 + seed / 2, 0.5), (-6, -1)]
    assert misses(record(crowd(level, [one, other], goals), 9), goals).max() < 0.02


@pytest.mark.parametrize("seed", range(8))
def test_streams_pass_in_a_lane_that_is_exactly_two_bodies_wide(seed):
    starts = ranks(6, -6) + ranks(4, 6) + np.random.default_rng(seed).uniform(-0.3, 0.3, (10, 2))
    goals = ranks(6, 8) + ranks(4, -8)
    track = record(crowd(passage(1.6, 8), starts, goals, acceleration=8), 36, 15)
    assert np.linalg.norm(track[..., :2] - goals, axis=2).min(axis=0).max() < 0.1


@pytest.mark.parametrize("seed", range(4))
def test_bodies_of_mixed_sizes_and_speeds_cross_a_random_level(seed):
    rng = np.random.default_rng(seed)
    level = random_level(rng)
    world, goals, places = World(level, avoidance=True), [], []
    for place in walkable_points(rng, level, 0.6, 80):
        if all(np.linalg.norm(place - other) > 1.6 for other in places):
            places.append(place)
    for start, goal in zip(places[:40:2], places[1::2], strict=False):
        body = Actor(start, radius=rng.choice([0.25, 0.4, 0.6]), speed=rng.uniform(1.5, 5))
        goals.append(goal if TacticalAgent(world, body).move_to(goal) else start)
    track = record(world, 45, 15)
    assert np.linalg.norm(track - goals, axis=2).min(axis=0).max() < 0.1
    radii = np.array([agent.actor.radius for agent in world.agents])
    for row, radius in enumerate(radii):
        assert clearance(track[::4, row], level) >= radius - 0.01
        gaps = np.linalg.norm(track - track[:, [row]], axis=2) - radii - radius
        assert np.delete(gaps, row, axis=1).min() >= -0.01


def test_those_who_start_at_one_point_come_apart_and_then_stand_still():
    level = field(block(0.5, -5, 2, 5))
    track = record(crowd(level, [(0, 0)] * 12), 8)
    assert closest(track[-1:]) >= 0.78
    assert clearance(track, level) >= 0.39
    assert np.array_equal(track[-1], track[-30])


def test_those_sent_to_one_point_gather_about_it_and_stop():
    world, arrivals = crowd(field(), ranks(30, 8), [(0, 0)] * 30), []
    for agent in world.agents:
        agent.on_arrived.append(lambda agent=agent: arrivals.append(agent))
    track = record(world, 20)
    assert len(arrivals) == len(set(arrivals)) == 30
    # They are all round it, and cover over a quarter of the ground, which takes a circle of 4.4 m.
    assert np.linalg.norm(track[-1].mean(axis=0)) < 0.8
    assert misses(track, [(0, 0)] * 30).max() < 4.4
    assert closest(track) >= 0.79
    assert np.array_equal(track[-1], track[-60])


def test_a_crowd_that_leaves_by_one_point_does_not_jam_round_it():
    starts = [(x, y) for x in range(-6, 7, 2) for y in range(-6, 7, 2) if max(abs(x), abs(y)) > 2]
    world = crowd(field(), starts, [(0, 0)] * 40, acceleration=8)
    for agent in world.agents:
        agent.on_arrived.append(lambda agent=agent: world.remove(agent))
    for _ in range(30 * 60):
        world.update(1 / 60)
    assert not world.agents


def test_one_who_is_idle_in_a_doorway_makes_way_and_goes_back():
    track = record(crowd(passage(1.2, 0.4), [(-5, 0), (0, 0)], [(5, 0)]), 10)
    assert misses(track, [(5, 0), (0, 0)]).max() < 0.02
    assert closest(track) >= 0.79


def test_one_in_cover_keeps_its_spot():
    world = crowd(field(block(-2, 2, 2, 3)), [(0, -8), (4, 0)])
    walker, hider = world.agents
    hider.threats = [Actor((0, 20))]
    spot = hider.retreat_to_hide().position
    record(world, 8)
    assert hider.is_in_cover
    goal = spot + (6, 0, 0)
    walker.actor.position = spot - (6, 0, 0)
    walker.move_to(goal)
    track = record(world, 6)
    assert np.abs(track[:, 1] - spot).max() < 1e-6
    assert misses(track, [goal, spot]).max() < 0.02
    assert closest(track) >= 0.79


def test_one_who_is_idle_in_a_nook_is_let_out_by_a_walker_whose_goal_is_behind_it():
    level = field(block(0, 0.5, 3, 2), block(0, -2, 3, -0.5), block(2, -0.5, 3, 0.5))
    track = record(crowd(level, [(-5, 0), (0.6, 0)], [(1.55, 0)]), 25)
    assert np.linalg.norm(track[:, 0, :2] - (1.55, 0), axis=1).min() < 0.02
    assert closest(track) >= 0.79


def test_an_added_actor_is_avoided_and_never_moved_until_it_is_removed():
    world, player = crowd(field(), [(-5, 0)], [(5, 0)]), Actor((0, 0))
    world.add(player)
    assert np.linalg.norm(record(world, 4), axis=2).min() >= 0.79
    assert player.position.tolist() == [0, 0]
    world.remove(player)
    world.agents[0].move_to((-5, 0))
    assert np.linalg.norm(record(world, 4), axis=2).min() < 0.1


def test_the_idle_step_aside_for_a_player_who_walks_at_them():
    world, player, gaps = crowd(field(), [(0, 0)]), Actor((-5, 0)), []
    world.add(player)

    def walk():
        gaps.append(np.linalg.norm(player.position - world.positions[0, :2]))
        player.position = (player.position[0] + 2 / 30, 0)

    assert misses(record(world, 7, each_frame=walk), [(0, 0)]) < 0.02
    assert min(gaps) >= 0.7


def test_those_on_another_storey_are_not_avoided():
    level = field(slab(-8, -2, 8, 2, 3))
    track = record(crowd(level, [(-5, 0, 0), (5, 0, 3)], [(5, 0, 0), (-5, 0, 3)]), 4)
    assert np.abs(track[..., 1]).max() < 1e-6
    assert misses(track, [(5, 0), (-5, 0)]).max() < 0.02


def test_a_crowd_goes_up_a_ramp_and_a_ladder():
    floors = [slab(0, 0, 10, 8), ramp(10, 3, 16, 5, 0, 2), slab(16, 0, 22, 8, 2)]
    level = Level([*floors, slab(23, 0, 35, 8, 5)], links=[Link((21, 4, 2), (24, 4, 5))])
    starts = [(x, y + 4, 0) for x, y in ranks(6, 3)]
    goals = [(x, y + 4, 5) for x, y in ranks(6, 30)]
    track = record(crowd(level, starts, goals), 25)
    assert np.abs(track[-1] - goals).max() < 0.02
    on_ramp = track[(track[..., 0] > 10) & (track[..., 0] < 16)]
    assert on_ramp[:, 2] == pytest.approx((on_ramp[:, 0] - 10) / 3, abs=0.01)


def test_a_crowd_waits_at_a_door_until_it_is_opened():
    door = Door(shapely.box(-0.1, -0.8, 0.1, 0.8), name="gate", opening_time=2)
    world, goals = crowd(passage(1.6, 0.4).changed([door]), ranks(6, -3)), ranks(6, 6)
    for agent, goal in zip(world.agents, goals, strict=True):
        agent.may_open = True
        assert agent.move_to(goal)
    track = record(world, 15)
    assert track[:60, :, 0].max() <= -0.49
    assert misses(track, goals).max() < 0.02


@pytest.mark.parametrize("rate", [15, 60])
def test_sprites_that_follow_their_desired_velocity_avoid_one_another(rate):
    level, goals = passage(1.8, 4), ranks(3, 8) + ranks(3, -8)
    world = crowd(level, ranks(3, -4) + ranks(3, 4), goals, moves=False)
    track = record(world, 15, rate)
    assert not any(agent.is_moving for agent in world.agents)
    assert misses(track, goals).max() < 0.3
    assert closest(track) >= 0.7
    assert clearance(track, level) >= 0.38


def test_followers_keep_up_with_a_player_and_out_of_its_body():
    world, player = crowd(field(), ranks(5, -3)), Actor((0, 0))
    world.add(player)
    for agent in world.agents:
        agent.follow(player, distance=1.5)

    def walk():
        player.position = (min(world.time * 2, 12), 0)

    track = record(world, 12, each_frame=walk)
    assert 0.79 <= misses(track, [(12, 0)] * 5).min() <= misses(track, [(12, 0)] * 5).max() < 3.5
    assert closest(track) >= 0.79
    assert np.array_equal(track[-1], track[-30])


def test_agents_come_and_go_in_the_middle_of_a_walk():
    world = crowd(field(), ranks(3, -4) + ranks(3, 4), ranks(3, 4) + ranks(3, -4))
    record(world, 1)
    world.remove(*world.agents[:2])
    TacticalAgent(world, Actor((0, 6))).move_to((0, -6))
    track = record(world, 6)
    assert misses(track, [ranks(3, 4)[2], *ranks(3, -4), (0, -6)]).max() < 0.02
    assert closest(track) >= 0.79


def test_the_same_orders_give_the_same_walk():
    def walk():
        starts, goals = ranks(9, -4) + ranks(9, 4), ranks(9, 8) + ranks(9, -8)
        return record(crowd(passage(2, 3), starts, goals), 6)

    assert np.array_equal(walk(), walk())


def test_avoidance_on_a_graph_of_waypoints_is_refused():
    with pytest.raises(InputError, match="avoidance: agents need the level's floors"):
        World(field(), navigation=nx.path_graph([(0, 0), (5, 0)]), avoidance=True)


@pytest.mark.parametrize("count", [2, 6])
def test_a_group_goes_through_one_shut_door_after_another(count):
    rows = [
        "#############",
        "#......#....#",
        "#......#....#",
        "#......#....#",
        "###.#########",
        "#......#....#",
        "#......#....#",
        "#...........#",
        "#......#....#",
        "#############",
    ]
    world = World(Level.from_grid(rows, {"#": {"height": 3}}))
    for x, y in (3, 4), (7, 7):
        world.add_obstacle(Door(shapely.box(x, y, x + 1, y + 1), name=str(x), opening_time=0.4))
    for number in range(count):
        body = Actor((1.5 + number // 3, 1.5 + number % 3))
        TacticalAgent(world, body, may_open=True).move_to((11.5, 7.5))
    # The way is under 14 m, which is 4 s of walking. The rest is for the doors and the queue.
    for _ in range(12 * 60):
        world.update(1 / 60)
    assert not any(agent.is_moving for agent in world.agents)
    assert (world.positions[:, 0] > 8).all()
