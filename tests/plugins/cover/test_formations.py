"""Squads on the move: their places, and formations that hold."""

import itertools
import math

import numpy as np
import pytest
import shapely
from shapely import box

from outwit import InputError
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
from outwit.plugins.cover.tactics.formations import lanes
from outwit.plugins.cover.tactics.squad import join_march
from tests.scenes import shared_toolkit

FLOOR = [Floor(box(-30, -15, 30, 15))]
FIELD = Level(FLOOR)
WALLS = [Obstacle(box(-0.2, -15, 0.2, -0.8)), Obstacle(box(-0.2, 0.8, 0.2, 15))]
DIAGONAL = 1.5 / math.sqrt(2)
SHAPES = {
    "line": [(0, y) for y in (-3, -1.5, 0, 1.5, 3)],
    "column": [(-1.5 * rank, 0) for rank in range(5)],
    "wedge": [(-abs(rank) * DIAGONAL, rank * DIAGONAL) for rank in range(-2, 3)],
}


def muster(level=FIELD, avoidance=True, pipeline=None):
    world = World(level, avoidance=avoidance, threads=False)
    places = [(-24, 0), (-25, 1), (-25, -1), (-26, -2), (-26, 2)]
    members = [TacticalAgent(world, Actor(place), pipeline) for place in places]
    return world, Squad(members, spacing=1.5), members


def run(world, until=lambda: False, seconds=60):
    """The positions in each frame, until all have stopped."""
    frames, end = [], world.time + seconds
    while any(each.is_moving for each in world.agents) and not until() and world.time < end:
        world.update(0.05)
        frames.append(world.positions.copy())
    return np.array(frames)


def misfit(positions, shape):
    """How far the worst slot of a formation that heads east is from a member."""
    offsets = (positions - positions[0])[:, :2]
    return np.linalg.norm(offsets[:, None] - SHAPES[shape], axis=2).min(axis=0).max()


@pytest.mark.parametrize("avoidance", [True, False])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_formation_narrows_at_a_door_and_forms_again(shape, avoidance):
    world, squad, members = muster(Level(FLOOR, WALLS), avoidance)
    arrivals = []
    for member in members:
        member.on_arrived.append(lambda member=member: arrivals.append(member.id))
    assert all(squad.move_to((26, 0), shape).values())
    frames = run(world)
    for x in (-9, 20):
        assert misfit(frames[np.abs(frames[:, 0, 0] - x).argmin()], shape) < 0.4
    at_door = frames[np.abs(frames[:, 0, 0]) < 6]
    gaps = np.linalg.norm(at_door[:, :, None] - at_door[:, None], axis=3) + np.eye(5)
    assert gaps.min() > 0.7
    assert frames[-1, 0] == pytest.approx((26, 0, 0), abs=0.02)
    assert misfit(frames[-1], shape) < 0.05
    assert sorted(arrivals) == [1, 2, 3, 4, 5]
    assert world.time < 1.5 * 50 / 3.5


def test_the_leader_waits_for_a_slow_member():
    world, squad, members = muster()
    members[3].actor.speed = 1.5
    squad.move_to((26, 0), "line")
    run(world, seconds=12)
    assert np.ptp(world.positions[:, 0]) < 1.2
    assert members[0].actor.velocity[0] == pytest.approx(1.5, abs=0.2)


def test_offsets_go_to_the_members_in_order():
    world, squad, _ = muster()
    squad.move_to((-24, 10), [(2, 0), (-2, 0), (0, 3), (1, -2)])
    expected = [(-24, 10), (-22, 10), (-26, 10), (-24, 13), (-23, 8)]
    assert run(world)[-1, :, :2] == pytest.approx(np.array(expected), abs=0.05)


@pytest.mark.parametrize("formation", ["square", [(1, 1)], [1, 2, 3, 4], [(math.nan, 0)] * 4])
def test_a_bad_formation_is_refused(formation):
    _, squad, members = muster()
    with pytest.raises(InputError, match="formation"):
        squad.move_to((0, 0), formation)
    assert not any(member.is_moving for member in members)


@pytest.mark.parametrize("row", [0, 2])
@pytest.mark.parametrize("mishap", ["removed", "ordered", "stuck"])
def test_nobody_holds_up_the_rest_for_ever(mishap, row):
    world, squad, members = muster()
    squad.move_to((26, 0), "wedge")
    run(world, seconds=3)
    lost = members.pop(row)
    if mishap == "removed":
        world.remove(lost)
    elif mishap == "ordered":
        lost.move_to((-28, 12))
    else:
        lost.moves = False
    run(world, lambda: not any(member.is_moving for member in members))
    assert world.time < 50 / 3.5 + 7
    assert all(member.actor.position[0] > 23 for member in members)


def test_a_member_drops_out_and_joins_again():
    world, _, members = muster()
    assert all(join_march(member, (26, 0), "line") for member in members)
    run(world, seconds=3)
    routes = [member.route for member in members]
    assert all(join_march(member, (26, 0), "line") for member in members)
    assert all(member.route is route for member, route in zip(members, routes, strict=True))
    members[1].stop_and_clear()
    run(world, seconds=2)
    assert members[0].actor.position[0] > members[1].actor.position[0] + 6
    assert join_march(members[1], (26, 0), "line")
    run(world, seconds=5)
    assert misfit(world.positions, "line") < 0.4
    run(world)
    assert join_march(members[1], (26, 0), "line")
    assert not members[1].is_moving


def test_a_formation_goes_round_a_new_wall_and_a_new_fire():
    world, squad, _ = muster()
    squad.move_to((26, 0), "line")
    run(world, seconds=1)
    world.add_obstacle(Obstacle(box(-12, -15, -11, 4)))
    world.add(Hazard((0, 3), radius=3))
    frames = run(world)
    assert np.linalg.norm(frames - (0, 3, 0), axis=2).min() > 3
    late = frames[np.abs(frames[:, 0, 0] - 20).argmin()]
    assert np.ptp(late[:, 1]) > 5.5
    assert np.ptp(late[:, 0]) < 2


def test_a_lane_that_a_fire_has_cut_is_given_up_after_a_few_searches(monkeypatch):
    walls = [Obstacle(box(-20, 2, 20, 12)), Obstacle(box(-20, -15, 20, -2))]
    world, squad, members = muster(Level(FLOOR, walls))
    squad.move_to((26, 0), "column")
    members[1].stop_and_clear()
    world.add(Hazard((-16, 0), radius=2.5))
    searches, search = [], lanes.cheapest_path
    monkeypatch.setattr(lanes, "cheapest_path", lambda *a: searches.append(1) or search(*a))
    assert join_march(members[1], (26, 0), "column")
    assert len(searches) <= 3
    assert members[1].route.points[:, 1].max() > 12
    assert members[1].route.cost == pytest.approx(members[1].route.length)


def test_squads_that_one_fire_cuts_all_form_up_again():
    world = World(Level([Floor(box(-30, -60, 30, 60))]), threads=False)
    for y in range(-50, 51, 14):
        members = [TacticalAgent(world, Actor((-24, y + side))) for side in (0, 1.5, -1.5)]
        Squad(members, spacing=1.5).move_to((26, y), "line")
    world.add(*(Hazard((-12, y + 1), radius=2) for y in range(-50, 51, 14)))
    frames = run(world)
    late = frames[np.abs(frames[:, 0, 0] - 15).argmin()].reshape(-1, 3, 3)
    assert np.ptp(late[..., 1], axis=1) == pytest.approx(3, abs=0.3)
    assert np.ptp(late[..., 0], axis=1).max() < 1


def test_a_formation_takes_a_ladder():
    floors = [Floor(box(-30, -15, 0, 15)), Floor(box(0, -15, 30, 15), 3)]
    world, squad, _ = muster(Level(floors, links=[Link((-0.7, 0, 0), (0.7, 0, 3))]))
    assert all(squad.move_to((20, 0, 3), "wedge").values())
    last = run(world)[-1]
    assert last[:, 2] == pytest.approx(3)
    assert misfit(last, "wedge") < 0.1


@pytest.mark.parametrize("formation", [None, "line", "wedge", "column"])
def test_no_place_is_where_a_member_should_not_be(formation):
    pipeline = shared_toolkit().pipeline("cover/default", settings={"navmesh_area_mask": []})
    walls = [Obstacle(box(5, 0.6, 9, 0.7)), Door(box(9, 0.6, 11, 0.7), name="door")]
    level = Level(FLOOR, [*walls, Obstacle(box(11, 0.6, 12, 0.7))])
    world, squad, members = muster(level, pipeline=pipeline)
    members[0].may_open = True
    world.add(Hazard((10, -2), radius=1), NavigationArea(box(10.6, -3, 14, 0.6), "bog"))
    assert all(squad.move_to((10, 0), formation).values())
    places = np.array([member.route.points[-1, :2] for member in members])
    assert (places < (10.21, 0.21)).all()
    assert np.hypot(*(places - (10, -2)).T).min() > 1.4
    assert min(itertools.starmap(math.dist, itertools.combinations(places, 2))) > 0.8


@pytest.mark.parametrize("seed", range(8))
def test_routes_to_one_point_do_not_cross(seed):
    rng, world = np.random.default_rng(seed), World(FIELD)
    squad = Squad(TacticalAgent(world, Actor(at)) for at in rng.uniform(-5, 5, (3 + 2 * seed, 2)))
    assert all(squad.move_to((rng.choice([-20, 20]), rng.uniform(-8, 8))).values())
    lines = [shapely.LineString(member.route.points[:, :2]) for member in squad.members]
    assert not any(a.crosses(b) for a, b in itertools.combinations(lines, 2))


def test_a_saved_march_goes_on_exactly():
    level = Level(FLOOR, WALLS)
    world, squad, members = muster(level)
    squad.move_to((26, 0), "line")
    members[2].stop_and_clear()
    run(world, seconds=6.02)
    loaded = World.load(world.save(), level)
    for each in (world, loaded):
        join_march(each.agents[2], (26, 0), "line")
    assert np.array_equal(run(loaded), run(world))


def test_the_provider_gives_the_slot_of_the_march_on_the_leaders_side_of_a_wall():
    world, squad, members = muster()
    slots = {"use": "squad_formation", "shape": "wedge", "spacing": 1.5, "jitter": 0}
    pipeline = shared_toolkit().pipeline(domain="cover", providers=[slots], scorers=["distance"])
    squad.move_to((0, 0), "wedge")
    run(world)
    for member in members[1:]:
        assert member.query(pipeline)[0].position == pytest.approx(member.actor.position, abs=0.05)
    world.add_obstacle(Obstacle(box(-10, 0.5, 10, 0.6)))
    assert all(member.query(pipeline)[0].position[1] < 0.5 for member in members[1:])


def test_a_squad_follows_an_actor_or_one_of_its_own():
    world, squad, members = muster()
    members[0].move_to((0, 0))
    squad.follow(members[0].actor, distance=4)
    for _ in range(240):
        world.update(0.05)
    assert world.positions[0] == pytest.approx((0, 0, 0), abs=0.02)
    assert np.linalg.norm(world.positions, axis=1).max() < 5.5


def test_a_wedge_whose_leader_starts_at_the_back_does_not_crawl():
    world = World(FIELD, threads=False)
    members = [TacticalAgent(world, Actor((-25 + x, y))) for x in range(3) for y in (0, 1, -1)]
    Squad(members).move_to((25, 0), formation="wedge")
    run(world)
    assert world.time < 1.25 * 50 / members[0].actor.speed
