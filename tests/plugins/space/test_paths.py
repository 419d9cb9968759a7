import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest
import shapely
from shapely import affinity

import outwit
from outwit.plugins.cover import Floor, Level, Obstacle
from outwit.plugins.space.navigation import router
from outwit.plugins.space.navigation.baking import tiles
from tests import oracles
from tests.scenes import block, field, random_level, slab, walkable_points


def test_the_points_so_far_along_a_route():
    routes = field(block(3, -9, 9, 4)).navigation(0).router((0, 0)).to([(7, 4), (5, 0)])
    expected = [(0, 0, 0), (1.5, 2, 0), (5, 4, 0), (7, 4, 0)]
    assert (routes.at([99, 7, 2.5, -1])[:, ::-1] == routes.at([-1, 2.5, 7, 99])).all()
    assert routes.at([-1, 2.5, 7, 99]) == pytest.approx(
        np.array([expected, [(0, 0, 0)] * 4]), abs=1e-4
    )


def test_a_direct_leg_meets_no_wall_and_no_change_of_slope():
    points = np.array([(1.0, 1, 0), (4, 5, 0), (4, 9, 0), (9, 9, 0)])
    legs = Level([slab(0, 0, 10, 10)], [block(0, 6, 5, 7)]).navigation(0).direct_legs(points)
    assert legs.lengths.tolist() == [5, math.inf, 5]
    assert (legs.path(2).points == points[2:]).all()
    ramp = Floor(shapely.Polygon([(10, 0, 0), (20, 0, 2), (20, 10, 2), (10, 10, 0)]))
    up = np.array([(5.0, 5, 0), (15, 5, 1)])
    navigation = Level([slab(0, 0, 10, 10), ramp]).navigation(0)
    assert len(navigation.path(*up).points) == 3
    assert not navigation.direct_legs(up).reachable.any()


def test_a_wall_across_the_floor_leaves_no_path():
    level = Level([slab(0, 0, 10, 10)], [block(0, 6, 10, 7)])
    assert level.navigation(0).path((5, 5), (5, 9)) is None
    assert level.navigation(0).path((5, 5), (1, 2)).length == pytest.approx(5)


@pytest.mark.parametrize(("jitter", "shift"), [(0, 0), (1e-12, 0), (0, 1e6), (1e-10, 1e6)])
def test_overlapping_boxes_are_one_obstacle(jitter, shift):
    rng = np.random.default_rng(1)
    boxes = shapely.get_coordinates([shapely.box(3, -2, 6, 2), shapely.box(5, -2, 7, 2)])
    corners = boxes.reshape(2, 5, 2)[:, :4] + shift + rng.uniform(-jitter, jitter, (2, 4, 2))
    level = Level([slab(shift - 50, shift - 50, shift + 50, shift + 50)], map(Obstacle, corners))
    path = level.navigation(0).path((shift, shift), (shift + 10, shift))
    assert path.length == pytest.approx(2 * math.sqrt(13) + 4, abs=1e-6)


def test_a_path_may_start_on_a_wall_and_run_along_it():
    path = field(block(0, 0, 3, 4)).navigation(0).path((0, 2), (5, 2))
    assert path.length == pytest.approx(2 + 3 + math.sqrt(8))
    assert len(path.points) == 4


def test_a_path_to_its_own_start_is_one_point():
    path = field().navigation().path((1, 2), (1, 2))
    assert (path.length, path.points.tolist()) == (0, [[1, 2, 0]])


@pytest.mark.parametrize(
    ("radius", "passes"), [(0.4, True), (1 / 2.2, True), (0.51, False), (0.6, False)]
)
def test_a_gap_lets_a_narrower_body_through(radius, passes):
    level = Level([slab(0, 0, 10, 10)], [block(0, 5, 4, 6), block(5, 5, 10, 6)])
    path = level.navigation(radius).path((1, 1), (9, 9))
    assert (path is not None) == passes
    if passes:
        assert shapely.LineString(path.points).distance(oracles.walls_of(level)) >= radius - 1e-9


@pytest.mark.parametrize("tip", [5, 30, 47, 60, 84, 90, 132, 170])
@pytest.mark.parametrize("turn", [0, 11, 24])
def test_a_gap_a_tenth_wider_than_the_body_is_open_between_any_two_corners(tip, turn):
    half = math.radians(tip / 2)
    spike = shapely.Polygon(
        [(0, 0), *[(s * 900 * math.sin(half), 900 * math.cos(half)) for s in (1, -1)]]
    )
    upper = affinity.translate(
        affinity.rotate(spike, min(turn, 85 - tip / 2), origin=(0, 0)), 0, 0.44
    )
    lower = affinity.rotate(upper, 180, origin=(0, 0))
    level = field(Obstacle(upper), Obstacle(lower), size=20)
    assert level.navigation(0.4).path((-15, 0), (15, 0)) is not None
    assert level.navigation(0.441).path((-15, 0), (15, 0)) is None


@pytest.mark.parametrize("turn", [0, 17, 45])
def test_no_path_leads_through_a_point_where_obstacles_touch(turn):
    def turned(shape):
        return affinity.rotate(shape, turn, origin=(0.3, 0.1))

    level = field(
        *(Obstacle(turned(b)) for b in (shapely.box(1, 0, 2, 1), shapely.box(0, 1, 1, 2)))
    )
    start, goal = turned(shapely.LineString([(0.5, 0.5), (1.5, 1.5)])).coords
    assert level.navigation(0).path(start, goal).length == pytest.approx(2 + math.sqrt(2))


@pytest.mark.parametrize("turn", range(0, 90, 7))
def test_no_path_leads_between_a_corner_and_the_wall_that_it_touches(turn):
    shapes = [shapely.box(-99, -99, 99, 0), shapely.Polygon([(0.1, 0), (9, 99), (-9, 99)])]
    line = shapely.LineString([(-3, 1), (3, 1)])
    *shapes, line = (affinity.rotate(each, turn, origin=(0, 0)) for each in (*shapes, line))
    assert field(*map(Obstacle, shapes), size=20).navigation(0).path(*line.coords) is None


def test_only_what_blocks_movement_is_in_the_way():
    bush, glass = block(2, -50, 3, 50, blocks="sight"), block(6, -50, 7, 50, blocks="movement")
    navigation = field(bush, glass).navigation()
    assert navigation.path((0, 0), (5, 0)).length == pytest.approx(5)
    assert navigation.path((0, 0), (9, 0)) is None


@pytest.fixture(params=["one tile", "many tiles"])
def tiling(request, monkeypatch):
    if request.param == "many tiles":
        monkeypatch.setattr(tiles, "_MOST_CORNERS", 8)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.usefixtures("tiling")
def test_lengths_equal_those_of_a_visibility_graph(seed):
    rng = np.random.default_rng(seed)
    level = random_level(rng, count=22)
    start, *goals = walkable_points(rng, level, 0, 25)
    expected = oracles.shortest_lengths(oracles.free_area(level), start, goals)
    navigation = level.navigation(0)
    assert navigation.router(start).to(goals).lengths == pytest.approx(expected, abs=1e-6)
    singly = [navigation.path(start, goal) for goal in goals]
    assert [path.length if path else np.inf for path in singly] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", range(16))
@pytest.mark.usefixtures("tiling")
def test_paths_keep_their_clearance_and_waste_little(seed):
    rng = np.random.default_rng(100 + seed)
    level, radius = random_level(rng, count=9), (0.05, 0.4, 0.7, 1.3)[seed % 4]
    start, *goals = walkable_points(rng, level, 1.2 * radius, 15)
    routes, walls = level.navigation(radius).router(start).to(goals), oracles.walls_of(level)
    for row in np.flatnonzero(routes.reachable):
        line = shapely.LineString(routes.path(row).points)
        assert line.distance(walls) >= radius - 1e-6
        assert line.length == pytest.approx(routes.lengths[row])
    # The oracle's chords lie between 0.98 and 1 times the radius that it is given.
    wider = oracles.shortest_lengths(oracles.free_area(level, 1.13 * radius), start, goals)
    assert (routes.lengths <= wider + 1e-6).all()


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.usefixtures("tiling")
def test_lengths_from_grid_corners_among_touching_cells(seed):
    rng = np.random.default_rng(seed)
    solid = rng.random((12, 12)) < 0.27
    boxes = [shapely.box(x, y, x + 1, y + 1) for y, x in np.argwhere(solid)]
    level = Level([slab(0, 0, 12, 12)], map(Obstacle, boxes))
    padded = np.pad(solid, 1).astype(int)
    touching = padded[:-1, :-1] + padded[1:, 1:] + padded[:-1, 1:] + padded[1:, :-1]
    start, *goals = rng.permutation(np.argwhere(touching[1:-1, 1:-1] <= 1)[:, ::-1] + 1.0)[:25]
    # Shrinking the oracle's area by a hair closes every point of contact.
    area = oracles.free_area(level).buffer(-1e-6, join_style="mitre")
    ends = shapely.get_coordinates(shapely.shortest_line(area, shapely.points([start, *goals])))[
        ::2
    ]
    expected = oracles.shortest_lengths(area, ends[0], ends[1:])
    assert level.navigation(0).router(start).to(goals).lengths == pytest.approx(expected, abs=1e-4)


def test_routes_do_not_depend_on_what_was_asked_before_or_on_memory(monkeypatch):
    level = field(*(block(x, y, x + 1, y + 1) for x in range(-9, 9, 3) for y in range(-9, 9, 3)))
    goals = [(x + 1.5, y + 2) for x in range(-12, 12, 3) for y in range(-12, 12, 3)]
    together = level.navigation().router((-10, -10)).to(goals)
    monkeypatch.setattr(router, "_FIRST_CAPACITY", 2)
    search = Level(level.floors, level.obstacles).navigation().router((-10, -10))
    rows = np.random.default_rng(0).permutation(len(goals))
    apart = {row: search.to([goals[row]]) for row in rows}
    assert all(apart[row].path(0) == together.path(row) for row in rows)


def test_a_router_finds_no_route_beyond_its_limit():
    routes = (
        field(block(2, -4, 2.5, 4)).navigation(0).router((0, 0), 9).to([(-9, 0), (4, 0), (1, 0)])
    )
    assert routes.lengths.tolist() == [9, np.inf, 1]
    assert routes.offsets.tolist() == [0, 2, 2, 4]
    assert routes.path(1) is None


def test_samples_are_the_middles_of_equal_stretches():
    routes = field(block(0, 0, 4, 9)).navigation(0).router((0, 2)).to([(4, 0), (0, 2), (2, 4.5)])
    samples, counts = routes.samples(2.5)
    assert counts.tolist() == [3, 1, 0]
    assert samples[:, :2] == pytest.approx(np.array([(0, 1), (1, 0), (3, 0), (0, 2)]))


def test_threads_share_a_navigation():
    rng = np.random.default_rng(5)
    level = random_level(rng, count=30)
    points = walkable_points(rng, level, 0.4, 60)

    def lengths(start):
        return level.navigation().router(start).to(points).lengths.tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lengths, points)) == [lengths(start) for start in points]


def test_the_graph_has_the_cells_and_their_islands():
    level = Level([slab(0, 0, 10, 10)], [block(0, 6, 10, 7), block(2, 2, 3, 3)])
    graph = level.navigation(0).graph
    areas = [
        sum(shapely.Polygon(graph.nodes[cell]["corners"]).area for cell in island)
        for island in nx.strongly_connected_components(graph)
    ]
    assert sorted(areas) == pytest.approx([30, 59])
    for one, other, edge in graph.edges(data=True):
        assert edge["kind"] == "portal"
        assert set(edge["ends"]) == set(graph.nodes[one]["corners"]) & set(
            graph.nodes[other]["corners"]
        )


def test_a_baked_level_pickles():
    level = field(block(2, -3, 3, 3))
    path = level.navigation().path((0, 0), (5, 0))
    copy = pickle.loads(pickle.dumps(level))
    assert copy.navigation().path((0, 0), (5, 0)) == path
    assert not copy.sight.clear((0, 0, 1), (5, 0, 1))[0]


class TestSnapping:
    def test_a_point_against_a_wall_steps_back_from_it(self):
        path = field(block(2, -9, 3, 9)).navigation(0.4).path((1.9, 0), (-1, 0))
        assert path.points[0] == pytest.approx([1.6, 0, 0])

    def test_a_point_just_inside_a_wall_comes_out_on_its_own_side(self):
        points, walkable = (
            field(block(2, -9, 3, 9)).navigation(0.4).snap([(2.1, 0), (2.9, 0), (2.5, 0)])
        )
        assert walkable.tolist() == [True, True, False]
        assert points[:, 0] == pytest.approx([1.6, 3.4, 2.5])

    def test_never_through_a_thin_wall(self):
        closet = field(block(0, -9, 0.05, 9), block(0.55, -9, 5, 9))
        assert not closet.navigation(0.4).snap([(0.1, 0)])[1][0]
        assert closet.navigation(0.4).nearest([(0.1, 0)], 1.0)[0][0] == pytest.approx([-0.4, 0, 0])

    def test_it_keeps_its_storey(self):
        level = field(slab(-9, -9, 9, 9, 3), block(2, -5, 3, 5, 3))
        points, _ = level.navigation(0.4).snap([(1.9, 0, 0), (1.9, 0, 3), (8.9, 0, 3), (0, 0, 1)])
        assert points == pytest.approx(np.array([(1.6, 0, 0), (1.9, 0, 3), (8.6, 0, 3), (0, 0, 0)]))

    @pytest.mark.parametrize(
        ("point", "nearest"),
        [((3, 1), "(1.6, 1, 0)"), ((70, 0), "(49.6, 0, 0)"), ((0, 0, 9), "(0, 0, 0)")],
    )
    def test_farther_off_the_error_gives_the_nearest_valid_point(self, point, nearest):
        with pytest.raises(outwit.InputError, match="inside a wall or off the floor") as error:
            field(block(2, -9, 9, 9)).navigation(0.4).path(point, (0, 0))
        assert str(error.value).endswith(f"the nearest valid point is {nearest}")

    def test_a_level_with_no_room_says_so(self):
        with pytest.raises(outwit.InputError, match="no room for a body of radius 2"):
            Level([Floor(shapely.box(0, 0, 3, 3))]).navigation(2).path((1, 1), (2, 2))


@pytest.mark.parametrize("seed", range(12))
def test_the_shortcut_for_grids_bakes_the_same_area(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    cells = np.argwhere(rng.random((20, 20)) < rng.uniform(0.05, 0.5))
    monkeypatch.setattr(tiles, "_MOST_CORNERS", 100)

    def area():
        level = Level([slab(0, 0, 20, 20)], [block(x, y, x + 1, y + 1) for x, y in cells])
        graph = level.navigation((0.1, 0.4, 0.49)[seed % 3]).graph
        return shapely.union_all([shapely.Polygon(each) for _, each in graph.nodes("corners")])

    quick = area()
    monkeypatch.setattr(tiles, "_is_blocky", lambda *_: False)
    assert (quick ^ area()).area < 1e-9


@pytest.mark.parametrize("spare", [0, 1e-12, 1e-7, 2e-6, 1e-5, 1e-4])
@pytest.mark.usefixtures("tiling")
def test_gaps_as_wide_as_the_body_give_a_sound_mesh(spare):
    cells = np.argwhere(np.random.default_rng(238).random((14, 14)) < 0.15)
    shapes = [shapely.box(0, 0, 14, 14), *(shapely.box(x, y, x + 1, y + 1) for x, y in cells)]
    floor, *boxes = (affinity.rotate(shape, 23.4, (0, 0)) for shape in shapes)
    level, radius = Level([Floor(floor)], map(Obstacle, boxes)), 0.5 - spare / 2
    start, *goals = walkable_points(np.random.default_rng(0), level, 0.55, 30)
    narrow, routes, wide = (
        level.navigation(each).router(start).to(goals) for each in (0.499, radius, 0.501)
    )
    assert (narrow.lengths - 1e-4 <= routes.lengths).all()
    assert (routes.lengths <= wide.lengths + 1e-4).all()


@pytest.mark.parametrize("order", [1, -1])
def test_a_point_where_obstacles_touch_belongs_to_the_cell_that_it_is_the_corner_of(order):
    navigation = field(*[block(1, 0, 2, 1), block(0, 1, 1, 2)][::order]).navigation(0)
    assert navigation.path((1, 1), (4, 5)).length == pytest.approx(5)
    assert navigation.path((0, 0), (1, 1)).length == pytest.approx(4)
