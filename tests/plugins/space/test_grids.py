"""Levels from grids, and routes from tile to tile, against python-tcod and published lengths."""

import itertools

import networkx as nx
import numpy as np
import pytest
import shapely
import tcod.path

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
    TacticalAgent,
    World,
    load_level,
)
from tests.data import DATA, ROOT, blocked_cells, needs_data, queries
from tests.oracles import TCOD_STEP, tcod_graph

WAYS = ("4-way", "8-way")
KINDS = {1: {"height": 1.1}, 2: {"height": 3}}


def navigation_of(world, at, **body):
    agent = TacticalAgent(world, Actor(at, **body))
    navigation = agent.context().navigation
    world.remove(agent)
    return navigation


def middles(is_free):
    return np.argwhere(is_free)[:, ::-1] + 0.5


def check_against_tcod(world, is_free, way, rng, paths=20):
    """From one tile to all others by the router, and to some of them by `path`."""
    tiles, size = middles(is_free), world.level.tile_size
    start = rng.choice(tiles)
    finder = tcod.path.Pathfinder(tcod_graph(is_free, way))
    finder.add_root((int(start[1]), int(start[0])))
    finder.resolve()
    found = finder.distance[is_free]
    expected = np.where(found == np.iinfo(found.dtype).max, np.inf, found / TCOD_STEP * size)
    navigation = navigation_of(world, start * size)
    assert navigation.router(start * size).to(tiles * size).lengths == pytest.approx(expected)
    assert not navigation.nearest(middles(~is_free) * size, 0)[1].any()
    for row in rng.integers(len(tiles), size=paths):
        path = navigation.path(start * size, tiles[row] * size)
        assert (path.length if path else np.inf) == pytest.approx(expected[row])
        if path:
            cells = (path.points[:, :2] // size).astype(int)
            steps = np.diff(cells, axis=0)
            assert np.hypot(*steps.T).sum() * size == pytest.approx(path.length)
            assert (np.abs(steps).max(axis=1, initial=1) == 1).all()
            assert is_free[cells[1:, 1], cells[:-1, 0]].all()
            assert is_free[cells[:-1, 1], cells[1:, 0]].all()


@needs_data
@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", ["dao/den312d", "da2/ht_chantry"])
def test_lengths_on_real_maps_are_tcods_after_digging_and_building(name, way):
    path, rng = DATA / f"movingai/{name}.map", np.random.default_rng(1)
    world, is_free = World(load_level(path), navigation=way), ~blocked_cells(path)
    for changes in (0, 1, 8, 50):
        for y, x in rng.integers(is_free.shape, size=(changes, 2)):
            is_free[y, x] ^= True
            world.set_tile(x, y, "." if is_free[y, x] else "T")
        check_against_tcod(world, is_free, way, rng)


@pytest.mark.parametrize("way", WAYS)
def test_a_direct_leg_is_a_shortest_route_of_open_steps(way):
    rng = np.random.default_rng(3)
    cells = rng.choice(2, (9, 11), p=(0.88, 0.12))
    tiles = rng.choice(middles(cells == 0), 300)
    navigation = navigation_of(World(Level.from_grid(cells, KINDS), navigation=way), tiles[0])
    legs, graph = navigation.direct_legs(tiles), navigation.graph
    assert 50 < legs.reachable.sum() < 250
    for row in np.flatnonzero(legs.reachable):
        path = legs.path(row)
        nodes = list(map(tuple, path.points[:, :2].astype(int).tolist()))
        assert (path.points[[0, -1], :2] == tiles[row : row + 2]).all()
        assert nx.path_weight(graph, nodes, "weight") == pytest.approx(path.length)
        assert nx.dijkstra_path_length(graph, nodes[0], nodes[-1]) == pytest.approx(path.length)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("size", [1.0, 2.5])
def test_lengths_on_random_grids_are_tcods_after_each_change(way, size):
    rng = np.random.default_rng(2)
    cells = rng.choice(3, (14, 19), p=(0.76, 0.12, 0.12))
    world = World(Level.from_grid(cells, KINDS, tile_size=size), navigation=way)
    for y, x in rng.integers(cells.shape, size=(25, 2)):
        cells[y, x] = rng.integers(3)
        world.set_tile(x, y, cells[y, x])
        check_against_tcod(world, cells == 0, way, rng)
    seen = world.level.sight.clear(
        *(np.column_stack((middles(cells >= 0) * size, [z] * cells.size)) for z in (9, 2))
    )
    assert (seen == (cells != 2).ravel()).all()


@needs_data
def test_8_way_lengths_are_the_published_ones():
    path = DATA / "movingai/dao/brc202d.map"
    world, trips = (
        World(load_level(path), navigation="8-way"),
        queries(path.with_suffix(".map.scen")),
    )
    navigation = navigation_of(world, np.add(trips[0][0], 0.5))
    for start, goal, length in trips[::25]:
        found = navigation.path(np.add(start, 0.5), np.add(goal, 0.5))
        assert found.length == pytest.approx(length, abs=0.01)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("radius", [0.0, 0.3, 0.8])
def test_any_shapes_close_the_steps_on_which_a_body_would_touch_them(way, radius):
    rng = np.random.default_rng(3)
    world = World(Level.from_grid(np.zeros((16, 16)), {}), navigation=way)
    navigation_of(world, (8.5, 8.5), radius=radius)
    shapes = [
        shapely.LineString([at, at + rng.uniform(-2, 2, 2)]).buffer(rng.uniform(0.01, 0.4), 1)
        for at in rng.uniform(1, 15, (10, 2))
    ]
    world.add_obstacle(*map(Obstacle, shapes))
    solid = shapely.union_all([*shapes, shapely.box(0, 0, 16, 16).boundary])

    def is_open(*cells):
        return shapely.MultiPoint(np.add(cells, 0.5)).convex_hull.distance(solid) > radius

    expected = nx.Graph()
    for x, y in itertools.product(range(15), repeat=2):
        ring = [(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)]
        sides = [pair for pair in itertools.pairwise([*ring, ring[0]]) if is_open(*pair)]
        expected.add_edges_from(sides, weight=1)
        if way == "8-way" and len(sides) == 4:
            crossing = [pair for pair in (ring[::2], ring[1::2]) if is_open(*pair)]
            expected.add_edges_from(crossing, weight=2**0.5)
    start = max(nx.connected_components(expected), key=len).pop()
    navigation = navigation_of(world, np.add(start, 0.5), radius=radius)
    assert set(map(frozenset, navigation.graph.edges)) == set(map(frozenset, expected.edges))
    for goal, length in nx.single_source_dijkstra_path_length(expected, start).items():
        assert navigation.path(np.add(start, 0.5), np.add(goal, 0.5)).length == pytest.approx(
            length
        )


@needs_data
@pytest.mark.parametrize(
    "file", [DATA / "ldtk/Typical_TopDown_example.ldtk", ROOT / "examples/stealth/market.tmx"]
)
def test_an_editors_map_is_walked_by_tile_and_can_be_dug(file):
    world = World(load_level(file), navigation="4-way")
    left, top, right, bottom = map(int, world.level.bounds)
    tiles = np.array(list(itertools.product(range(left, right), range(top, bottom)))) + 0.5
    walls = shapely.union_all([each.shape for each in world.level.obstacles if each.is_solid])
    floor = shapely.union_all([each.shape for each in world.level.floors])
    is_free = shapely.distance(walls, shapely.points(tiles)) >= 0.4
    on_floor = shapely.contains_xy(floor, *tiles.T)
    navigation = navigation_of(world, start := tiles[is_free & on_floor][0])
    assert (navigation.nearest(tiles, 0)[1] == is_free & on_floor).all()
    wall = tiles[~is_free & on_floor][7]
    world.set_tile(*np.floor(wall).astype(int), 0)
    assert navigation_of(world, start).nearest(wall, 0)[1].all()
    with pytest.raises(InputError, match="no kind of cell like 1"):
        world.set_tile(*np.floor(wall).astype(int), 1)
    world.set_tile(*np.floor(wall).astype(int), {"height": 2})
    assert not navigation_of(world, start).nearest(wall, 0)[1].any()


@pytest.mark.parametrize("way", WAYS)
def test_the_cheapest_route_is_dijkstras_over_the_same_weights(way):
    rng = np.random.default_rng(4)
    cells = rng.choice(3, (12, 16), p=(0.7, 0.2, 0.1))
    cells[0, 0] = 0
    world = World(Level.from_grid(cells, {2: {}}), navigation=way)
    world.add(
        *(NavigationArea(shapely.box(*at - 0.5, *at + 0.5), "mud") for at in middles(cells == 1))
    )
    agent = TacticalAgent(world, Actor((0.5, 0.5)))
    agent.costs, weights = {"mud": 5}, np.where(cells == 1, 5, 1)
    graph = agent.context().navigation.graph

    def cost(one, other, edge):
        return edge["weight"] * (weights[one[::-1]] + weights[other[::-1]]) / 2

    for goal, least in list(
        nx.single_source_dijkstra_path_length(graph, (0, 0), weight=cost).items()
    )[1::4]:
        assert agent.move_to(np.add(goal, 0.5))
        assert agent.route.cost == pytest.approx(least)


def test_routes_go_round_fire_and_keep_out_of_view():
    world = World(Level.from_grid(["." * 9, ".#######.", "." * 9], {"#": {}}), navigation="4-way")
    agent = TacticalAgent(world, Actor((0.5, 0.5)))
    assert agent.move_to((8.5, 0.5))
    assert agent.route.length == 8
    agent.threats, agent.costs = [Actor((4.5, 0.5))], {"in_view": 10}
    agent.move_to((8.5, 0.5))
    assert agent.route.length == 12
    agent.costs = {}
    world.add(Hazard((4.5, 0.5), 1))
    agent.move_to((8.5, 0.5))
    assert agent.route.length == 12


def test_a_straight_run_ends_at_the_last_tile_before_a_wall():
    world = World(Level.from_grid(["....#", "....."], {"#": {}}), navigation="4-way")
    steps = [(9, 0, 0), (1.5, 0, 0), (-9, 0, 0), (0, 9, 0), (0, 0, 0)]
    runs = navigation_of(world, (0.5, 0.5)).run([(0.5, 0.5)] * 5, steps)
    assert runs.tolist() == [3, 1.5, 0, 1, 0]


@pytest.mark.parametrize(
    "cells",
    [
        ["#.", ".#"],
        "\n#.\r\n.#\n",
        ["#.\n", ".#\n"],
        [["#", "."], [".", "#"]],
        np.eye(2, dtype=bool),
        np.eye(2),
        [[1, 7], [0, 1]],
    ],
)
def test_cells_are_an_array_or_rows_of_text(cells):
    level = Level.from_grid(cells, {"#" if "#" in str(cells) else 1: {"height": 2}}, tile_size=2)
    assert [each.shape.bounds for each in level.obstacles] == [(0, 0, 2, 2), (2, 2, 4, 4)]
    assert (level.bounds, level.tile_size, level.frame.y_down) == ((0, 0, 4, 4), 2, True)


@pytest.mark.parametrize(
    ("cells", "kinds", "message"),
    [
        (["..", "."], {}, "row 1 has 1 cells, but row 0 has 2"),
        ([], {}, "expected rows"),
        ([1, 2], {}, "expected rows"),
        (None, {}, "expected rows"),
        (["01"], {1: {}}, "no cell can be 1, since the cells are text"),
        ([[0]], {"#": {}}, "the cells are numbers"),
        ([[0]], {1: {"hieght": 1}}, "height"),
        ([[0]], {1: {"height": -1}}, "height"),
        ([[0]], {1: 3}, "expected keywords"),
        ([[0]], [1], "kinds: expected a table"),
    ],
)
def test_bad_cells_and_kinds_are_refused(cells, kinds, message):
    with pytest.raises(InputError, match=message):
        Level.from_grid(cells, kinds)


def test_bad_orders_on_a_grid_are_refused():
    level, plain = Level.from_grid([[0, 2]], KINDS), Level([Floor(shapely.box(0, 0, 4, 4))])
    for act, message in [
        (lambda: World(level).set_tile(2, 0, 0), r"off the grid, .* \(0, 0\) to \(1, 0\)"),
        (lambda: World(level).set_tile(0.5, 0, 0), "whole numbers"),
        (lambda: World(level).set_tile(0, 0, "#"), "no kind of cell like '#'"),
        (lambda: World(level).clear_area(shapely.Point(0, 0)), "no area"),
        (lambda: World(plain).set_tile(0, 0, 0), "set_tile needs a level of square tiles"),
        (lambda: World(plain, navigation="4-way"), "needs a level of square tiles"),
        (lambda: World(level, navigation="6-way"), "8-way"),
        (lambda: World(level, navigation="4-way", avoidance=True), "avoidance"),
        (lambda: navigation_of(World(level, navigation="4-way"), (1.5, 0.5)), r"is \(0.5, 0.5"),
    ]:
        with pytest.raises(InputError, match=message):
            act()


def test_clearing_an_area_leaves_the_rest_of_each_wall_as_it_was():
    wall = Obstacle(
        shapely.Polygon([(4, 0), (6, 0), (7, 10), (4, 10)]), 2, layer="rock", name="wall"
    )
    door = Door(shapely.box(7, 3, 7.2, 7), name="door")
    world = World(Level([Floor(shapely.box(0, 0, 10, 10))], [wall, door]))
    assert world.level.navigation().path((1, 5), (9, 5)) is None
    world.clear_area(blast := shapely.Point(5.5, 5).buffer(2))
    pieces = world.level.named("wall")
    left = shapely.union_all([each.shape for each in pieces])
    assert left.symmetric_difference(wall.shape - blast).area < 1e-9
    assert {(each.height, each.layer) for each in pieces} == {(2, "rock")}
    assert world.level.doors["door"].shape.area == pytest.approx((door.shape - blast).area)
    assert world.level.navigation().path((1, 5), (9, 5)).length == pytest.approx(8)
    assert world.level.sight.clear((1, 5, 1), (9, 5, 1))[0]
    before = world.level
    world.clear_area(blast)
    assert world.level is before


def test_a_chipped_wall_keeps_the_link_over_it():
    wall = Obstacle(shapely.box(4, 0, 5, 10))
    world = World(Level([Floor(shapely.box(0, 0, 10, 10))], [wall], [Link((3, 2), (6, 2))]))
    world.clear_area(shapely.box(4, 8, 4.5, 9))
    assert world.level.navigation().path((1, 2), (8, 2)).length == pytest.approx(7)


def test_cover_is_none_low_or_full():
    level = Level.from_grid(["......", "...o..", "......"], {"o": {"height": 1.3}, "#": {}})
    world, points, threat = World(level), [(4.5, 1.5), (2.5, 1.5)], Actor((0.5, 1.5))
    for threats in ([threat], threat, [(0.5, 1.5)], (0.5, 1.5), np.array([(0.5, 1.5, 0)])):
        assert world.cover_at(points, threats).tolist() == [1, 0]
    assert world.cover_at(points, []).tolist() == [2, 2]
    assert world.cover_at(points, [threat], Actor((0, 0), eye_height=0.5)).tolist() == [2, 0]
    assert world.cover_at(points, [threat, (5.5, 0.5)]).tolist() == [0, 0]
    world.set_tile(3, 1, "#")
    assert world.cover_at(points, [threat]).tolist() == [2, 0]
