"""Meshes whose cells span hills. The ground is a formula, which serves as the oracle."""

import attrs
import numpy as np
import pytest
import shapely

from outwit.plugins.cover import (
    Actor,
    Door,
    Frame,
    Hazard,
    NavigationArea,
    Obstacle,
    TacticalAgent,
    World,
)
from outwit.plugins.space.meshes.level import MeshLevel
from outwit.plugins.space.meshes.terrain import Terrain
from outwit.plugins.space.navigation.baking.outlines import Outline
from outwit.plugins.space.navigation.mesh_navigation import are_alike, mesh_of
from outwit.plugins.space.survey.islands import Islands
from tests.editors import block


def hills(x, y):
    return 2 * np.sin(x / 5) + 1.5 * np.cos(y / 4)


def level_of(ground, faces=()):
    """40 m of ground, with some quads on it."""
    x, y = np.mgrid[0:40.1:0.5, 0:40.1:0.5]
    grid = np.dstack((x, y, ground(x, y)))
    quads = np.stack((grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]), axis=2)
    return level_from(np.concatenate((quads.reshape(-1, 4, 3), np.reshape(faces, (-1, 4, 3)))))


def level_from(quads):
    triangles = np.concatenate((quads[:, :3], quads[:, [0, 2, 3]]))
    return MeshLevel(Terrain(triangles, None, 45.0, 0.4, 1.8, None, None, triangles[:0]), Frame())


@pytest.fixture(scope="module")
def bare():
    return level_of(hills)


@pytest.fixture(scope="module")
def wood():
    """Trees in one corner make small tiles there, which meet large ones on the hills."""
    trees = np.random.default_rng(0).uniform(1, 15, (60, 2))
    return level_of(hills, [f for x, y in trees for f in block(x, y, x + 0.3, y + 0.3, -5, 9)])


def crate(x, y, name="crate", size=1.0):
    return Obstacle(shapely.box(x, y, x + size, y + size), 2, hills(x, y) - 1, name=name)


def along(path):
    shares = np.linspace(0, 1, 20)[:, None, None]
    return (path.points[:-1] + shares * np.diff(path.points, axis=0)).reshape(-1, 3)


def test_hills_add_no_cells_and_paths_follow_them(bare):
    navigation = bare.navigation()
    assert len(navigation.graph) <= 4
    for start, goal in np.random.default_rng(0).uniform(1, 39, (20, 2, 2)):
        path = navigation.path(start, goal)
        assert path.length == pytest.approx(np.hypot(*(goal - start)))
        x, y, z = along(path).T
        assert np.abs(z - hills(x, y)).max() < 0.17
        assert len(path.points) < 3 + path.length / 2


def test_tiles_of_any_sizes_join_across_hills(wood):
    navigation = wood.navigation()
    assert len(navigation.baked.tiling.tiles) > 3
    for start, goal in np.random.default_rng(1).uniform((0.5, 16), 39.5, (60, 2, 2)):
        for ends in ((start, goal), (start[::-1], goal[::-1])):
            assert navigation.path(*ends).length == pytest.approx(np.hypot(*(goal - start)))
    x, y, z = Islands(wood, 0.4).middles.T
    assert np.abs(z - hills(x, y)).max() < 0.1


def test_a_change_bakes_the_tiles_that_it_touches_and_equals_a_fresh_bake(wood):
    before, fresh = wood.navigation().baked.tiling.tiles, MeshLevel(wood.terrain, Frame())
    level = wood.changed([crate(30, 30)])
    assert len(set(level.navigation().baked.tiling.tiles) - set(before)) == 1
    for number, (x, y) in enumerate(np.random.default_rng(2).uniform(16, 39, (90, 2))):
        level = level.changed(
            [crate(x, y, str(number), 0.3)], [str(number - 3)] * (number % 9 == 8)
        )
        if number % 10 == 9:
            level.navigation()
    ours, theirs = (mesh_of(each.navigation()) for each in (level, fresh.changed(level.obstacles)))
    assert np.array_equal(ours.points[ours.corners], theirs.points[theirs.corners])
    assert np.array_equal(ours.twins, theirs.twins)


def test_crates_on_hills_give_the_paths_that_they_give_on_a_plane(bare):
    rng, flat = np.random.default_rng(3), level_of(lambda x, y: 0 * x)
    crates = [crate(x, y, size=0.5) for x, y in rng.uniform(2, 38, (120, 2))]
    hilly = bare.changed(crates).navigation()
    plane = flat.changed([Obstacle(each.shape) for each in crates]).navigation()
    points = rng.uniform(1, 39, (200, 2))
    points = points[plane.nearest(points, 0.0)[1]]
    lengths = hilly.router(points[0]).to(points).lengths
    assert lengths == pytest.approx(plane.router(points[0]).to(points).lengths)
    walls = shapely.union_all([each.shape for each in crates])
    gaps = [shapely.LineString(hilly.path(points[0], p).points).distance(walls) for p in points[1:]]
    assert 0.4 - 1e-6 <= min(gaps) <= 0.44


@pytest.mark.parametrize("kind", [Obstacle, Door])
def test_a_wall_stops_a_body_only_where_it_is_neither_buried_nor_overhead(kind):
    slope = level_of(lambda x, y: x / 4)
    navigation = slope.changed([kind(shapely.box(0, 20, 40, 21), 2, 4, name="w")]).navigation()
    # It spans z = 4 to 6, so it stops a body 1.8 m tall from x = 8.8 to x = 24.
    is_straight = [navigation.path((x, 15), (x, 25)).length < 10.001 for x in (8, 9, 23.5, 24.8)]
    assert is_straight == [True, False, False, True]


@pytest.mark.parametrize("thing", ["fire", "mud"])
def test_a_route_goes_round_a_cost_on_a_hilltop(thing):
    world = World(level_of(lambda x, y: 5 * np.exp(-((x - 20) ** 2 + (y - 23) ** 2) / 60)))
    top = shapely.Point(20, 23)
    mud = NavigationArea(top.buffer(2), "mud", base=4.3)
    world.add(Hazard((20, 23, 5), 2) if thing == "fire" else mud)
    agent = TacticalAgent(world, Actor((9, 23)))
    agent.costs = {"mud": 10}
    assert agent.move_to((31, 23))
    assert shapely.LineString(agent.route.points).distance(top) > 1.7
    assert agent.route.length < 23


def test_a_crowd_walks_on_the_ground_at_its_speed(bare):
    world = World(bare, avoidance=True, threads=False)
    for y in range(5, 35, 5):
        TacticalAgent(world, Actor((2, y))).move_to((38, 40 - y))
    track = []
    for _ in range(20 * 20):
        world.update(1 / 20)
        track.append(world.positions.copy())
    x, y, z = np.transpose(track, (2, 0, 1))
    assert np.abs(z - hills(x, y)).max() < 0.17
    steps = np.linalg.norm(np.diff(track, axis=0), axis=2)
    assert steps.max() == pytest.approx(3.5 / 20, rel=0.04)
    assert x[-1] == pytest.approx(38, abs=0.1)


@pytest.mark.parametrize(("start", "pitch"), [(0.0, 3), (0.7, 4), (2.0, 2.5), (4.1, 5)])
def test_a_spiral_ramp_has_no_wall_and_no_short_cut_where_it_passes_over_itself(start, pitch):
    turns = np.linspace(0, 3, 121)
    ring = np.exp(1j * (start + 2 * np.pi * turns))
    inner, outer = (np.column_stack((r * ring.real, r * ring.imag, pitch * turns)) for r in (2, 5))
    level = level_from(np.stack((inner[:-1], outer[:-1], outer[1:], inner[1:]), axis=1))
    middles = (inner + outer) / 2
    path = level.navigation().path(middles[2], middles[-3])
    # Two tangents from 3.5 m out, and an arc round the hole, which is 2.4 m with the body's radius.
    arc = 2 * np.pi * 2.9 - 2 * np.arccos(2.4 / 3.5)
    assert path.length == pytest.approx(2 * np.sqrt(3.5**2 - 2.4**2) + 2.4 * arc, rel=0.03)
    assert np.diff(path.points[:, 2]).min() > -0.05
    edges = Outline.of(mesh_of(level.navigation())).edges.reshape(-1, 3)
    is_at_an_end = np.abs(edges[:, 2] - 1.5 * pitch) > 1.4 * pitch
    assert (is_at_an_end | (np.abs(np.hypot(*edges[:, :2].T) - 3.5) > 0.8)).all()


def test_routes_past_fires_cost_on_hills_what_they_cost_on_a_plane(bare):
    def cost(level, start, goal):
        world = World(level, threads=False)
        world.add(*(Hazard(at, 3) for at in level.ground(np.linspace(start, goal, 4)[1:3])))
        agent = TacticalAgent(world, Actor(start))
        agent.move_to(goal)
        return agent.route.cost

    flat = level_of(lambda x, y: 0 * x)
    for y0, y1 in np.random.default_rng(0).uniform(4, 36, (12, 2)):
        assert cost(bare, (2, y0), (38, y1)) == pytest.approx(
            cost(flat, (2, y0), (38, y1)), rel=0.02
        )


def test_a_size_that_shares_its_sheets_has_the_mesh_that_it_would_bake_alone(wood):
    exact = wood.changed([crate(20, 20)])
    before, shared = exact.navigation(0.4), exact.navigation(0.39)
    assert shared.baked.tiling.baker.sheets is before.baked.tiling.baker.sheets
    alone = MeshLevel(attrs.evolve(wood.terrain), Frame()).changed([crate(20, 20)]).navigation(0.39)
    assert are_alike(shared, alone)
    assert not are_alike(shared, before)


def test_a_world_on_a_bare_mesh_loads_with_an_agent_at_its_spot(bare):
    world = World(bare)
    agent = TacticalAgent(world, Actor((20, 20)))
    agent.threats = [Actor((5, 12))]
    spot = agent.retreat_to_hide()
    [loaded] = World.load(world.save(), bare).agents
    assert loaded.current_hiding_spot.position == pytest.approx(spot.position)


@pytest.mark.parametrize(("eyes", "points"), [(0, 5), (3, 0), (1, 60), (3, 60), (3, 400)])
def test_hills_hide_a_point_unless_an_eye_has_a_line_to_one_of_its_heights(bare, eyes, points):
    rng = np.random.default_rng(eyes)
    eyes, points = (rng.uniform(1, 39, (count, 2)) for count in (eyes, points))
    eyes, points = np.c_[eyes, hills(*eyes.T) + 1], np.c_[points, hills(*points.T)]
    heads = points[:, None] + [(0, 0, 0.5), (0, 0, 1.5)]
    shares = np.linspace(0, 1, 400)[:, None, None, None, None]
    x, y, z = np.moveaxis(eyes[:, None, None] * (1 - shares) + heads * shares, -1, 0)
    clearance = (z - hills(x, y)).min(axis=0).max(axis=(0, 2), initial=-1)
    seen, is_sure = bare.sight.seen(eyes, points, (0.5, 1.5)), abs(clearance) > 0.02
    assert seen[is_sure].tolist() == (clearance[is_sure] > 0).tolist()
