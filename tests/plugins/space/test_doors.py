"""Doors that swing without a bake, links that they close, and bodies of different heights."""

import math

import attrs
import numpy as np
import pytest
import shapely
from shapely import box

from outwit.plugins.cover import Actor, Door, Floor, Level, Link, Obstacle, TacticalAgent, World
from outwit.plugins.space.navigation.baking import tiles, tiling
from tests.scenes import block, field, slab


def length(level, start, goal, *size):
    path = level.navigation(*size).path(start, goal)
    return path and pytest.approx(path.length)


def run(world, seconds):
    for _ in range(round(seconds * 30)):
        world.update(1 / 30)
        yield world.positions


def house(rng):
    """Nine rooms on a slab with a step up to it. Doors are flush with their walls, or free."""
    walls, doors = [], []
    for line, first, flip in np.ndindex(4, 3, 2):
        at, low = 6 * line, 6 * first + rng.integers(1, 4)
        spans = ((6 * first, low), (low + 2, 6 * first + 6.25), (low, low + 2))
        *sides, door = (
            box(a, at, b, at + 0.25) if flip else box(at, a, at + 0.25, b) for a, b in spans
        )
        walls += sides
        doors.append(door)
    # Two that overlap, and two that touch at a corner.
    doors += [box(2, 2, 4, 2.5), box(3, 1, 3.5, 4), box(6.25, 8, 9, 9), box(9, 9, 12, 10)]
    return [box(-5, -5, 23, 23), box(0, 0, 18.25, 18.25)], walls, doors


@pytest.mark.parametrize(("seed", "radius"), [(0, 0.4), (1, 0), (2, 0.4), (3, 0), (4, 0.75)])
def test_a_shut_door_is_a_wall_and_an_open_one_is_nothing(seed, radius, monkeypatch):
    monkeypatch.setattr(tiles, "_MOST_CORNERS", 120)
    rng = np.random.default_rng(seed)
    angle, shift = (rng.uniform(0, 360), rng.uniform(-5000, 5000, 2)) if seed > 1 else (0, (0, 0))

    def moved(shape):
        return shapely.affinity.translate(shapely.affinity.rotate(shape, angle, (0, 0)), *shift)

    (ground, raised), walls, leaves = (list(map(moved, each)) for each in house(rng))
    floors, walls = [Floor(ground), Floor(raised, 0.2)], list(map(Obstacle, walls))
    doors = [Door(leaf, name=str(number)) for number, leaf in enumerate(leaves)]
    level = Level(floors, walls + doors)
    points = shapely.get_coordinates(moved(shapely.multipoints(rng.uniform(-4, 22, (150, 2)))))
    for share in (0.2, 0.5):
        doors = [attrs.evolve(door, is_open=rng.random() < share) for door in doors]
        level = level.changed(doors, [door.name for door in doors])
        shut = [Obstacle(door.shape) for door in doors if not door.is_open]
        ours, plain = level.navigation(radius), Level(floors, walls + shut).navigation(radius)
        places, is_walkable = plain.nearest(points, 0)
        assert ours.nearest(points, 0)[1].tolist() == is_walkable.tolist()
        for start in places[is_walkable][:6]:
            lengths = [each.router(start).to(places[is_walkable]).lengths for each in (ours, plain)]
            np.testing.assert_allclose(*lengths, atol=1e-4)


def test_a_swing_bakes_nothing_and_the_old_version_stays(monkeypatch):
    world = World(first := field(Door(box(4, -3, 5, 3), name="d")))
    assert length(first, (0, 0), (9, 0), 0) == 11
    monkeypatch.delattr(tiling.Tiling, "following")
    monkeypatch.delattr(tiling.Tiling, "of")
    for swing, metres in ((world.open_door, 9), (world.shut_door, 11), (world.open_door, 9)):
        swing("d")
        assert length(world.level, (0, 0), (9, 0), 0) == metres
        assert world.level.sight.clear((0, 0, 1), (9, 0, 1))[0] == (metres == 9)
    assert length(first, (0, 0), (9, 0), 0) == 11


def test_no_point_snaps_through_a_shut_door_and_the_graph_has_no_cell_in_it():
    # The closet behind the door has no room for a body, so the nearest floor is in front.
    walls = [block(-1, -1, 0, 2), block(0, -1, 1, 0), block(0, 1, 1, 2)]
    world = World(field(*walls, Door(box(0.3, 0, 0.35, 1), name="d")))
    navigation = world.level.navigation()
    assert navigation.snap([(0.2, 0.5), (0.5, 0.5)])[1].tolist() == [False, True]
    places = np.array([place for _, place in navigation.graph.nodes(data="position")])
    assert shapely.distance(shapely.points(places), box(0.3, 0, 0.35, 1)).min() > 0.4
    assert np.abs(places).max() < 100
    world.open_door("d")
    assert world.level.navigation().snap((0.2, 0.5))[0][0] == pytest.approx((0.4, 0.5, 0))


@pytest.mark.parametrize("shuts_at", [0, 2])
def test_a_crowd_never_passes_a_shut_door(shuts_at):
    walls = [Obstacle(box(10, 0, 10.1, 4)), Obstacle(box(10, 6, 10.1, 10))]
    door = Door(box(10, 4, 10.1, 6), name="d", is_open=shuts_at > 0)
    world = World(Level([Floor(box(0, 0, 20, 10))], [*walls, door]), avoidance=True)
    for x, y in np.ndindex(5, 6):
        agent = TacticalAgent(world, Actor((3 + x, 2.5 + y)))
        agent.move_to((17, 5), nearest=True)
    list(run(world, shuts_at))
    world.shut_door("d")
    beyond = list(run(world, 0.5))[-1][:, 0] > 10
    assert beyond.any() == (shuts_at > 0)
    for agent in world.agents:
        agent.move_to((10.05 + math.copysign(0.45, agent.actor.position[0] - 10), 5))
    for positions in run(world, 5):
        assert ((positions[:, 0] > 10) == beyond).all()
        assert np.abs(positions[:, 0] - 10.05).min() > 0.449


def gap(*obstacles):
    """Two floors, with a jump of 4 m between them at y = 2, and another at y = 14."""
    links = [Link((8, y), (12, y)) for y in (2, 14)]
    return Level([Floor(box(0, 0, 9, 16)), Floor(box(11, 0, 20, 16))], obstacles, links)


@pytest.mark.parametrize(
    ("obstacle", "metres"),
    [
        (Obstacle(box(9.9, 0, 10.1, 4)), 30),
        (Obstacle(box(9.9, 2.3, 10.1, 4)), 30),
        (Obstacle(box(9.9, 2.5, 10.1, 4)), 14),
        (Obstacle(box(11.9, 1.9, 12.1, 2.1)), 30),
        (Obstacle(box(9.9, 0, 10.1, 4), base=1.7), 30),
        (Obstacle(box(9.9, 0, 10.1, 4), base=1.9), 14),
        (Obstacle(box(9.9, 0, 10.1, 4), base=-3), 14),
        (Obstacle(box(9.9, 0, 10.1, 4), blocks="sight"), 14),
    ],
)
def test_what_is_put_across_a_link_closes_it_for_as_long_as_it_is_there(obstacle, metres):
    door = Door(obstacle.shape, base=obstacle.base, blocks=obstacle.blocks, name="it")
    trip, world = ((3, 2), (17, 2)), World(gap())
    assert length(world.level, *trip) == 14
    world.add_obstacle(attrs.evolve(obstacle, name="it"))
    assert length(world.level, *trip) == metres
    world.remove_obstacle("it")
    assert length(world.level, *trip) == 14
    world = World(gap(door))
    assert length(world.level, *trip) == metres
    world.open_door("it")
    assert length(world.level, *trip) == 14


@pytest.mark.parametrize("may_open", [False, True])
def test_a_walker_opens_a_door_across_a_link_or_goes_round(may_open):
    world = World(gap(Door(box(9.9, 0, 10.1, 4), name="d", is_open=True)))
    agent = TacticalAgent(world, Actor((3, 2)), may_open=may_open)
    agent.move_to((17, 2))
    world.shut_door("d")
    track = np.concatenate([each.copy() for each in run(world, 10)])
    assert track[-1] == pytest.approx((17, 2, 0))
    assert track[:, 1].max() == pytest.approx(2 if may_open else 14)
    assert world.level.doors["d"].is_open == may_open


@pytest.mark.parametrize("kind", [Obstacle, Door])
def test_a_rat_goes_under_a_beam_and_a_giant_round_it(kind):
    for base, expected in ((0.3, [9, 11, 11]), (2, [9, 9, 11])):
        world = World(field(kind(box(4, -3, 5, 3), base=base, name="beam")))
        bodies = [Actor((0, 0), radius=0, height=height) for height in (0.2, None, 3)]
        agents = [TacticalAgent(world, body) for body in bodies]
        assert all(agent.move_to((9, 0)) for agent in agents)
        assert [agent.route.length for agent in agents] == pytest.approx(expected)


@pytest.mark.parametrize(("z", "height", "metres"), [(0.6, 0.2, 9), (0.6, None, 11), (2, 3, 11)])
def test_a_floor_is_a_ceiling_to_those_who_are_taller(z, height, metres):
    assert length(field(slab(4, -3, 5, 3, z)), (0, 0), (9, 0), 0, height) == metres


def test_a_rat_climbs_a_step_that_is_higher_than_itself():
    path = field(slab(4, -3, 8, 3, 0.3)).navigation(0.1, 0.2).path((0, 0), (6, 0, 0.3))
    assert (path.length, path.points[-1, 2]) == pytest.approx((6, 0.3))


def test_a_walker_does_not_wait_at_a_door_that_another_has_opened():
    doors = [Door(box(x, -50, x + 0.2, 50), name=str(x), opening_time=5) for x in (4, 8)]
    agent = TacticalAgent(world := World(field(*doors)), Actor((0, 0)), may_open=True)
    agent.move_to((12, 0))
    list(run(world, 0.5))
    world.open_door("4")
    assert list(run(world, 2))[-1][0] == pytest.approx((7.6, 0, 0), abs=1e-3)


def test_walkers_take_turns_to_plan_again_within_the_budget_and_wait_short_of_the_door():
    world, replanned = World(field(Door(box(4, -9, 4.2, 9), name="d", is_open=True))), []
    for y in range(-6, 6):
        agent = TacticalAgent(world, Actor((3, y)))
        agent.move_to((9, y))
        agent.on_route_changed.append(replanned.append)
    world.shut_door("d")
    for frame in range(1, 13):
        world.update(0.05, budget_work=1)
        assert len(replanned) == frame
        assert world.positions[:, 0].max() < 3.601
    assert all(path.length > 9 for path in replanned)


@pytest.mark.parametrize("avoidance", [False, True])
def test_a_pause_does_not_start_the_opening_of_a_door_again(avoidance):
    level = Level([slab(0, 0, 10, 2)], [Door(box(5, 0, 5.2, 2), name="door", opening_time=1)])
    world, knocks = World(level, avoidance=avoidance), []
    agent = TacticalAgent(world, Actor((3, 1)), may_open=True)
    agent.on_door_reached.append(knocks.append)
    agent.move_to((8, 1))
    while agent.is_moving and world.time < 5:
        for dt in (0.1, 0, 0):
            world.update(dt)
    assert world.time == pytest.approx(5 / 3.5 + 1, abs=0.2)
    assert len(knocks) == 1
