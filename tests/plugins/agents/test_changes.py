"""Obstacles and doors that change while agents walk and search."""

import gc
import math
import pickle
import threading
import weakref

import numpy as np
import pytest
import shapely

import outwit
from outwit.plugins.cover import (
    Actor,
    Door,
    Floor,
    Level,
    Obstacle,
    TacticalAgent,
    World,
    load_level,
)
from outwit.plugins.space.navigation.baking import tiles
from outwit.plugins.space.navigation.mesh_navigation import mesh_of
from tests.data import ROOT

box = shapely.box


def rooms(**door):
    """Two rooms, with a door from y = 4 to 6 in the wall at x = 10, and a gap at the far end."""
    walls = [Obstacle(box(10, 0, 10.2, 4)), Obstacle(box(10, 6, 10.2, 28))]
    return World(
        Level([Floor(box(0, 0, 20, 30))], [*walls, Door(box(10, 4, 10.2, 6), name="d", **door)])
    )


def run(world, seconds, watch=None):
    for _ in range(round(seconds * 20)):
        world.update(0.05)
        if watch:
            watch()


def test_sight_paths_and_the_graph_follow_and_the_old_level_stays():
    world = World(first := Level([Floor(box(0, -10, 10, 10))]))

    def state(level):
        length = level.navigation(0).path((0, 0), (10, 0)).length
        return pytest.approx(length), level.sight.clear((0, 0, 1), (10, 0, 1))[0]

    assert state(first) == (10, True)
    world.add_obstacle(Obstacle(box(3, -4, 7, 4), name="crate"))
    assert state(world.level) == (5 + 4 + 5, False)
    assert len(world.level.navigation(0).graph) > len(first.navigation(0).graph)
    world.move_obstacle("crate", turn=90)
    assert state(world.level) == (2 * math.hypot(1, 2) + 8, False)
    world.move_obstacle("crate", by=(0, 0, 2))
    assert state(world.level) == (10, True)
    world.remove_obstacle("crate")
    assert (world.level.obstacles, state(first)) == ((), (10, True))


def test_a_bad_change_is_refused_and_changes_nothing():
    world = rooms()
    level = world.level
    for change, message in (
        (lambda: world.remove_obstacle("d", "dd"), "unknown obstacle 'dd'"),
        (lambda: world.remove_obstacle(None), "unknown obstacle None"),
        (lambda: world.open_door("gate"), "unknown door 'gate'"),
        (lambda: world.add_obstacle(Obstacle(box(1, 1, 2, 2), name="d")), "shares its name"),
        (lambda: world.add_obstacle(Obstacle(box(1, 1, 1, 2))), "no area"),
        (lambda: world.move_obstacle("d", (math.nan, 0)), "finite"),
        (lambda: Door(box(0, 0, 1, 1)), "a door needs one"),
        (lambda: TacticalAgent(world, Actor((1, 1)), may_open="d"), "a list of names"),
    ):
        with pytest.raises(outwit.InputError, match=message):
            change()
    assert world.level is level


@pytest.mark.parametrize(("seed", "radius"), [(0, 0.4), (1, 0.0), (2, 0.7), (3, 0.4)])
def test_after_any_changes_paths_and_sight_equal_a_fresh_bakes(seed, radius, monkeypatch):
    monkeypatch.setattr(tiles, "_MOST_CORNERS", 30)
    rng = np.random.default_rng(seed)

    def thing(name):
        shape = box(*(corner := rng.uniform(0, 56, 2)), *(corner + rng.uniform(0.3, 6, 2)))
        shape = shapely.affinity.rotate(shape, rng.choice([0, rng.uniform(0, 90)]))
        kind = Door if rng.random() < 0.3 else Obstacle
        return kind(shape, rng.uniform(0.5, 3), rng.choice([0, 0, 3]), name=name)

    ramp = shapely.Polygon([(10, 40, 0), (30, 40, 3), (30, 46, 3), (10, 46, 0)])
    floors = [Floor(box(0, 0, 60, 60)), Floor(ramp), Floor(box(30, 30, 55, 55), 3)]
    world = World(Level(floors, [thing(f"old {each}") for each in range(40)]))
    for step in range(24):
        name, kind = rng.choice([each.name for each in world.level.obstacles]), rng.integers(4)
        if kind == 0:
            world.add_obstacle(thing(f"new {step}"))
        elif kind == 1:
            world.remove_obstacle(name)
        elif kind == 2 and name in world.level.doors:
            (world.shut_door if world.level.doors[name].is_open else world.open_door)(name)
        else:
            world.move_obstacle(name, rng.uniform(-8, 8, 2), rng.choice([0, 30]))
        if rng.random() < 0.7:
            world.level.navigation(radius)
        if step % 6 == 5:
            points = np.column_stack((rng.uniform(0, 60, (200, 2)), rng.choice([0, 3], 200)))
            fresh, results = Level(floors, world.level.obstacles), []
            start = points[fresh.navigation(radius).snap(points)[1]][0]
            for level in (world.level, fresh):
                lengths = level.navigation(radius).router(start).to(points).lengths
                hits = level.sight.cast(points + (0, 0, 1), points[::-1] + (0, 0, 1.5))
                results.append((lengths, hits.distance, hits.obstacle))
            np.testing.assert_allclose(*results, atol=1e-6)
            meshes = (mesh_of(level.navigation(radius))[:4] for level in (world.level, fresh))
            np.testing.assert_equal(*meshes)


def test_a_change_bakes_only_the_tiles_that_it_meets_and_frees_old_versions(monkeypatch):
    crates = [Obstacle(box(x, y, x + 1, y + 1)) for x in range(2, 99, 4) for y in range(2, 99, 4)]
    world, baked, bake = World(Level([Floor(box(0, 0, 100, 100))], crates)), [], tiles._bake
    monkeypatch.setattr(tiles, "_bake", lambda *args: baked.append(1) or bake(*args))
    first = weakref.ref(world.level.navigation())
    whole = len(baked)
    world.add_obstacle(Obstacle(box(4, 4, 5, 5), name="new"))
    world.level.navigation()
    assert (whole >= 8, len(baked) - whole) == (True, 1)
    copy = pickle.loads(pickle.dumps(world.level)).changed(remove=["new"])
    assert copy.navigation().path((4.5, 1), (4.5, 9)).length == pytest.approx(8)
    gc.collect()
    assert first() is None


def test_an_agent_whose_route_is_cut_replans_and_one_with_no_way_stops():
    world = rooms(is_open=True)
    agent, routes = TacticalAgent(world, Actor((5, 5))), []
    agent.move_to((15, 5))
    agent.on_route_changed.append(routes.append)
    world.add_obstacle(Obstacle(box(2, 20, 3, 21)))
    run(world, 0.5)
    assert routes == []
    world.shut_door("d")
    run(world, 1)
    assert routes[0].points[:, 1].max() > 28
    world.add_obstacle(Obstacle(box(10, 28, 10.2, 30)))
    run(world, 0.1)
    assert (routes[1:], agent.is_moving) == ([None], False)


@pytest.mark.parametrize("dt", [0.05, 5.0])
@pytest.mark.parametrize("may_open", [True, ["d"]])
def test_an_agent_that_may_open_a_door_stops_at_it_and_opens_it(may_open, dt):
    world = rooms(opening_time=1.0)
    agent, reached = TacticalAgent(world, Actor((5, 5)), may_open=may_open), []
    agent.on_door_reached.append(
        lambda door: reached.append((door.name, agent.actor.position[0], world.time))
    )
    assert agent.move_to((15, 5))
    assert agent.route.length == pytest.approx(10)
    while not world.level.doors["d"].is_open:
        assert agent.actor.position[0] < 9.601
        world.update(dt)
    assert [each[:2] for each in reached] == [("d", pytest.approx(9.6, abs=1e-3))]
    assert world.time - reached[0][2] == pytest.approx(max(1.0, dt))
    run(world, 2)
    assert agent.actor.position[0] == 15


def test_a_door_that_turns_out_to_be_locked_sends_the_agent_round():
    world = rooms()
    agent = TacticalAgent(world, Actor((5, 5)), may_open=True)
    agent.on_door_reached.append(lambda door: setattr(agent, "may_open", False))
    agent.move_to((15, 5))
    run(world, 20)
    assert (agent.actor.position[0], world.level.doors["d"].is_open) == (15, False)


def test_a_sprite_that_the_game_moves_is_told_of_the_door():
    world = rooms()
    agent = TacticalAgent(world, Actor((5, 5)), moves=False, may_open=True)
    agent.move_to((15, 5))
    for x, is_open in ((9.0, False), (9.4, True)):
        agent.actor.position = (x, 5)
        world.update(0.05)
        assert world.level.doors["d"].is_open == is_open


@pytest.mark.parametrize("may_open", [False, True])
@pytest.mark.parametrize(("x", "clear"), [(10.05, 9.6), (10.15, 10.6)])
def test_an_agent_that_a_door_shuts_on_steps_clear_on_the_nearer_side(x, clear, may_open):
    world = rooms(is_open=True)
    agent = TacticalAgent(world, Actor((x, 5)), may_open=may_open)
    world.shut_door("d")
    assert agent.context().start[0] == pytest.approx(clear, abs=1e-3)
    run(world, 1)
    assert agent.actor.position[0] == pytest.approx(clear, abs=1e-3)
    assert not world.level.doors["d"].is_open


def test_an_agent_under_a_new_building_walks_out_of_it_and_on_to_its_goal():
    world = rooms()
    agent = TacticalAgent(world, Actor((9, 15)))
    agent.move_to((1, 1))
    world.add_obstacle(Obstacle(box(3, 8, 10, 22)))
    # The nearest open ground is beyond the wall at x = 10, which it must not walk through.
    run(world, 8, lambda: agent.actor.position[0] < 9.61 or pytest.fail("through the wall"))
    assert agent.actor.position[:2].tolist() == [1, 1]


def hider(world, position=(5, 5)):
    agent = TacticalAgent(world, Actor(position))
    agent.threats, lost = [Actor((5, 25))], []
    agent.on_spot_lost.append(lambda: lost.append(1))
    return agent, lost


@pytest.mark.parametrize("change", ["far", "removed", "covered"])
def test_a_held_spot_is_lost_when_it_is_exposed_or_blocked(change):
    world = World(Level([Floor(box(0, 0, 30, 30))], [Obstacle(box(10, 8, 14, 9), name="wall")]))
    agent, lost = hider(world)
    spot = agent.retreat_to_hide()
    run(world, 5)
    if change == "removed":
        world.remove_obstacle("wall")
    else:
        middle = spot.position[:2] if change == "covered" else (25, 25)
        world.add_obstacle(Obstacle(shapely.Point(middle).buffer(0.5)))
    assert (agent.has_valid_hiding_spot, lost) == ((True, []) if change == "far" else (False, [1]))


def test_no_spot_is_inside_a_shut_door():
    world = World(Level([Floor(box(0, 0, 30, 30))], [Door(box(2, 2, 8, 8), name="gate")]))
    agent, _ = hider(world, (5, 9))
    agent.may_open = True
    agent.pipeline = agent.pipeline.toolkit.pipeline(
        "cover/standard", providers=["navmesh_ring"], settings={"search_radius": 9}
    )
    spots = agent.top_hiding_spots(50)
    assert spots
    assert not any(box(2, 2, 8, 8).dwithin(shapely.Point(each.position), 0.39) for each in spots)


def test_a_search_in_flight_reads_one_level_and_is_done_again_if_that_spoils_it(toolkit):
    walls = [Obstacle(box(6, 8, 10, 9), name="near"), Obstacle(box(20, 8, 24, 9))]
    world, gate, seen = World(Level([Floor(box(0, 0, 30, 30))], walls)), threading.Event(), []

    class Held(outwit.Scorer):
        domain, cost = "cover", outwit.Cost.LOW

        def score(self, context, candidates):
            gate.wait()
            seen.append(
                (len(context.level.obstacles), context.sight.clear((8, 5, 1), (8, 12, 1))[0])
            )
            return np.zeros(len(candidates))

    agent, _ = hider(world)
    agent.pipeline = toolkit.pipeline("cover/default", scorers=[Held])
    search = agent.retreat_to_hide_async()
    world.remove_obstacle("near")
    gate.set()
    assert search.wait().position[0] > 15
    assert seen == [(2, False), (1, True)]


def test_doors_load_from_a_file():
    level = load_level(ROOT / "tests/samples/doors-1.toml")
    assert [(d.is_open, d.opening_time) for d in level.doors.values()] == [(False, 0.5), (True, 0)]
    assert level.navigation().path((1, 2), (9, 2)).points[:, 1].max() > 7


def test_an_agent_steps_out_of_a_moved_crate_into_the_room_that_it_has_left():
    world = World(
        Level(
            [Floor(shapely.box(-9, -9, 9, 9))],
            [Obstacle(shapely.box(3.4, -1, 4.4, 1), name="crate")],
        )
    )
    agent = TacticalAgent(world, Actor((3, 0)))
    world.move_obstacle("crate", (-1.7, 0))
    world.update(1)
    assert not agent.is_moving
    assert agent.actor.position[0] == pytest.approx(2.7 + 0.4, abs=1e-3)
