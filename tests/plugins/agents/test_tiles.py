"""Agents that walk tile by tile, or on a game's own graph, while the level changes."""

import copy
import json

import networkx as nx
import numpy as np
import pytest
import shapely

from outwit import InputError, Toolkit
from outwit.plugins.cover import (
    Actor,
    Door,
    Hazard,
    Level,
    NavigationArea,
    Obstacle,
    Senses,
    Squad,
    TacticalAgent,
    World,
)
from tests.data import ROOT

TOOLKIT = Toolkit()
KINDS = {"#": {"height": 3}, "o": {"height": 1.3}}
ROWS = [
    "................",
    "..o....#....o...",
    "..o....#........",
    ".......#...##...",
    "...##...........",
    "...........o....",
    ".o.....#...o....",
    ".......#........",
]
YARD = Level.from_grid(ROWS, KINDS)
FIELD = Level.from_grid(["." * 9] * 5, KINDS)
PRESETS = [f"cover/{file.stem}" for file in sorted(ROOT.glob("plugins/cover/presets/*.toml"))]


def play(world, seconds, dt=0.05):
    """Where each agent is after each frame."""
    frames = []
    for _ in range(round(seconds / dt)):
        world.update(dt)
        frames.append(world.positions[:, :2])
    return np.array(frames)


def is_middle(points):
    return np.isclose(np.asarray(points)[..., :2] % 1, 0.5)


def assert_one_to_a_tile(world):
    assert is_middle(world.positions).all()
    assert len(np.unique(world.positions.round(3), axis=0)) == len(world.agents)


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_offers_free_tiles_within_the_action_points(preset):
    world = World(YARD, navigation="4-way")
    pipeline = TOOLKIT.pipeline(preset, settings={"path_max_distance": 6, "destinations": []})
    agent = TacticalAgent(world, Actor((5.5, 4.5)), pipeline)
    agent.threats, agent.allies = [Actor((14.5, 4.5))], [Actor((5.5, 6.5))]
    world.add(agent.allies[0], Hazard((3.5, 6.5), 1))
    spots = agent.top_hiding_spots(50)
    places = [tuple(spot.position[:2].tolist()) for spot in spots]
    assert places or preset == "cover/search"  # The threat is out of its reach.
    assert (5.5, 6.5) not in places
    for spot in spots:
        assert is_middle(spot.path.points).all()
        assert spot.path.length == len(spot.path.points) - 1 <= 6
        needs = {"standing": 2, "crouching": 1}[spot.stance]
        assert spot.hidden == (world.cover_at(spot.position, agent.threats)[0] >= needs)


def test_orders_in_mid_step_never_take_an_agent_off_the_lines_between_middles():
    world, rng = World(YARD, navigation="4-way"), np.random.default_rng(0)
    agents = [TacticalAgent(world, Actor((x + 0.5, 0.5))) for x in range(6)]
    for _ in range(80):
        agent, goal = rng.choice(agents), rng.uniform((4, 0), (7, 3))
        agent.stop_and_clear() if rng.random() < 0.3 else agent.move_to(goal)
        assert is_middle(play(world, 0.1)).any(axis=-1).all()
    play(world, 5)
    assert_one_to_a_tile(world)


def test_an_order_that_is_repeated_every_frame_costs_no_time():
    world = World(FIELD, navigation="8-way")
    agent = TacticalAgent(world, Actor((0.5, 0.5), speed=2))
    for _ in range(57):  # 4 diagonals at 2 m/s take 2.83 s.
        agent.move_to((4.5, 4.5))
        world.update(0.05)
    assert agent.actor.position[:2] == pytest.approx((4.5, 4.5))


@pytest.mark.parametrize("way", ["4-way", "8-way"])
@pytest.mark.parametrize("order", ["move_to", "follow", "squad", "take_cover", "formation"])
def test_no_two_agents_stop_on_one_tile(way, order):
    world, player = World(YARD, navigation=way, threads=False), Actor((9.5, 4.5))
    agents = [TacticalAgent(world, Actor((x + 0.5, 7.5))) for x in range(7)]
    world.add(player)
    for agent in agents:
        agent.threats = [player]
        if order == "move_to":
            assert agent.move_to(player.position)
        elif order == "follow":
            agent.follow(player, 0)
        elif order == "take_cover":
            agent.move_to_spot(agent.top_hiding_spots(1)[0])
    if order in ("squad", "formation"):
        Squad(agents).move_to(
            (9.5, 5.5), **({"formation": "wedge"} if order == "formation" else {})
        )
    frames = play(world, 12, 0.1)
    assert way == "8-way" or is_middle(frames).any(axis=-1).all()
    assert_one_to_a_tile(world)
    gaps = np.abs(world.positions[:, :2] - player.position).sum(axis=1)
    assert gaps.min() >= 1
    assert order == "take_cover" or gaps.max() <= {"move_to": 2, "follow": 2}.get(order, 9)


def test_an_agent_that_is_stopped_on_a_taken_tile_goes_on_and_not_back():
    world = World(Level.from_grid(["......"], {}), navigation="4-way", threads=False)
    world.add(Actor((2.5, 0.5)))
    agent = TacticalAgent(world, Actor((0.5, 0.5), speed=1))
    agent.move_to((5.5, 0.5))
    world.update(1.6)
    agent.stop_and_clear()
    play(world, 3, 0.1)
    assert agent.actor.position.tolist() == [3.5, 0.5, 0]


def test_a_list_of_the_best_spots_has_each_tile_once():
    level = Level.from_grid(["..........", "...o..#...", "...o..#...", ".........."], KINDS)
    agent = TacticalAgent(World(level, navigation="4-way"), Actor((0.5, 3.5)))
    agent.threats = [Actor((9.5, 1.5))]
    every = [tuple(spot.position) for spot in agent.query(agent.pipeline, None)]
    assert len(set(every)) == len(every) > 4
    assert [tuple(spot.position) for spot in agent.top_hiding_spots(4)] == every[:4]


def test_a_wall_that_is_built_ahead_or_on_top_is_walked_round():
    world = World(FIELD, navigation="4-way")
    walker, idler = (TacticalAgent(world, Actor(at, speed=1)) for at in ((0.5, 2.5), (0.5, 0.5)))
    TacticalAgent(world, Actor((1.5, 0.5)))
    TacticalAgent(world, Actor((0.5, 1.5)))
    walker.move_to((8.5, 2.5))
    play(world, 1.05)
    world.set_tile(2, 2, "#")
    world.set_tile(0, 0, "#")
    frames = play(world, 12)
    assert not (frames[:, 0] // 1 == (2, 2)).all(axis=1).any()
    assert is_middle(frames).any(axis=-1).all()
    assert walker.actor.position[:2] == pytest.approx((8.5, 2.5))
    assert idler.actor.position[:2].sum() == pytest.approx(3)
    assert_one_to_a_tile(world)


def test_doors_and_closed_areas_hold_on_tiles():
    world = World(Level.from_grid(["..#..", ".....", "..#.."], KINDS), navigation="8-way")
    world.add_obstacle(Door(shapely.box(2, 1, 3, 2), name="gate"))
    agent = TacticalAgent(world, Actor((0.5, 0.5)))
    assert not agent.move_to((4.5, 0.5))
    agent.may_open = True
    assert agent.move_to((4.5, 0.5))
    assert is_middle(play(world, 4)[-1]).all()
    assert agent.actor.position[0] == pytest.approx(4.5)
    assert world.level.doors["gate"].is_open
    world.add(NavigationArea(shapely.box(2, 1, 3, 2), "water"))
    assert agent.move_to((0.5, 0.5))
    agent.pipeline = TOOLKIT.pipeline("cover/default", settings={"navmesh_area_mask": []})
    assert not agent.move_to((0.5, 0.5))


def test_a_save_keeps_dug_and_built_tiles_and_goes_on_alike():
    world, player = World(YARD, navigation="8-way", threads=False), Actor((14.5, 4.5))
    for x in range(3):
        agent = TacticalAgent(world, Actor((x + 0.5, 3.5)), "cover/search", senses=Senses())
        agent.threats = [player]
        agent.move_to((9.5, 2.5))
    world.set_tile(7, 2, ".")
    world.set_tile(7, 4, "o")
    world.clear_area(shapely.box(3, 4, 4, 5))
    world.noise(player.position, 30, player)
    play(world, 0.35)
    saved = json.loads(json.dumps(world.save()))
    loaded = World.load(saved, Level.from_grid(ROWS, KINDS))
    twins = [world, loaded, copy.deepcopy(world)]
    for each in twins:
        each.set_tile(8, 2, "#")
    first, *others = (play(each, 4) for each in twins)
    assert all((first == other).all() for other in others)
    navigation = loaded.agents[0].context().navigation
    assert navigation.nearest([(7.5, 2.5), (3.5, 4.5), (7.5, 4.5)], 0)[1].tolist() == [1, 1, 0]
    assert is_middle(loaded.agents[0].top_hiding_spots(1)[0].position).all()
    with pytest.raises(InputError, match="navigation='8-way'"):
        World.load(saved, YARD, navigation="4-way")


def test_an_obstacle_across_an_edge_of_a_games_graph_closes_it():
    graph = nx.cycle_graph([(0.5, 0.5), (8.5, 0.5), (8.5, 4.5), (0.5, 4.5)])
    world = World(FIELD, navigation=graph)
    agent = TacticalAgent(world, Actor((0.5, 0.5), speed=4))
    agent.move_to((8.5, 0.5))
    play(world, 0.5)
    world.add_obstacle(Obstacle(shapely.box(5, 0, 6, 2), name="cart"))
    loaded = World.load(world.save(), FIELD, navigation=graph)
    for each in (world, loaded):
        frames = play(each, 6)[:, 0]
        assert frames[:, 1].max() == 4.5
        assert frames[-1] == pytest.approx((8.5, 0.5))
    world.add_obstacle(Door(shapely.box(5, 4, 6, 5), name="gate"))
    assert not agent.move_to((0.5, 0.5))
    world.open_door("gate")
    assert agent.move_to((0.5, 0.5))
    assert agent.route.length == 16
    world.remove_obstacle("cart")
    assert agent.move_to((0.5, 0.5))
    assert agent.route.length == 8


def test_lengths_on_a_directed_graph_are_networkxs_without_the_closed_edges():
    rng = np.random.default_rng(5)
    places = [tuple(at) for at in rng.uniform(0, (9, 5), (30, 2)).tolist()]
    graph, crate = nx.DiGraph(), shapely.box(4, 2, 5, 3)
    graph.add_weighted_edges_from(
        (places[a], places[b], rng.uniform(1, 9)) for a, b in rng.integers(30, size=(150, 2))
    )
    world = World(FIELD, navigation=graph)
    world.add_obstacle(Obstacle(crate))
    clear = graph.edge_subgraph(
        e for e in graph.edges if shapely.LineString(e).distance(crate) > 0.4
    )
    assert len(clear.edges) < len(graph.edges)
    start, *others = clear
    navigation = TacticalAgent(world, Actor(start)).context().navigation
    expected = nx.single_source_dijkstra_path_length(clear, start, cutoff=9)
    routes = navigation.router(start, 9).to(others)
    assert routes.lengths == pytest.approx([expected.get(each, np.inf) for each in others])
    assert 3 < routes.reachable.sum() < len(others)


@pytest.mark.parametrize("navigation", [None, "4-way"])
@pytest.mark.parametrize("pause", [0, 0.05])
def test_an_agent_gets_out_of_a_block_that_is_built_over_it_tile_by_tile(navigation, pause):
    level = Level.from_grid(["." * 11] * 11, {"#": {"height": 3}})
    world = World(level, navigation=navigation)
    agent = TacticalAgent(world, Actor((5.5, 5.5)))
    for x, y in np.ndindex(3, 3):
        world.set_tile(4 + x, 4 + y, "#")
        world.update(pause)
    world.update(2)
    assert np.abs(agent.actor.position[:2] - 5.5).max() >= 1.5 + 0.4 - 1e-6
    assert agent.move_to((1.5, 1.5))
