"""Routes with costs: areas, hazards, being in view, and nearness to threats."""

import math
import pickle

import networkx as nx
import numpy as np
import pytest
import shapely
from shapely import affinity, box

from outwit import InputError
from outwit.plugins.cover import (
    Actor,
    Candidates,
    Door,
    Floor,
    Hazard,
    Level,
    Link,
    NavigationArea,
    TacticalAgent,
    World,
)
from tests.oracles import cheapest_on_grid, free_area, walls_of
from tests.scenes import (
    agent_in,
    block,
    field,
    listen,
    play,
    ramp,
    random_level,
    random_shape,
    slab,
    walkable_points,
)


def route(level, start, goal, *markers, costs=None, threats=(), **settings):
    world = World(level)
    world.add(*markers)
    agent = agent_in(world, start, threats, settings=settings)
    agent.costs = costs or {}
    assert agent.move_to(goal)
    return agent.route


def line(path):
    return shapely.LineString(path.points[:, :2])


def metres_in(path, x, y, radius):
    return line(path).intersection(shapely.Point(x, y).buffer(radius, quad_segs=64)).length


def by_snells_law(depths, weights, across):
    """The least cost through layers, in each of which weight * sin(angle) is the same."""
    depths, weights, low, high = np.array(depths), np.array(weights), 0.0, min(weights)
    for _ in range(60):
        angles = np.arcsin((low + high) / 2 / weights)
        is_short = (depths * np.tan(angles)).sum() < across
        low, high = ((low + high) / 2, high) if is_short else (low, (low + high) / 2)
    return (weights * depths / np.cos(angles)).sum()


@pytest.mark.parametrize("turn", [0, 31])
@pytest.mark.parametrize("cost", [0.5, 1.5, 3, 10])
@pytest.mark.parametrize(("before", "band", "across"), [(10, 10, 40), (25, 2, 45), (2, 20, 15)])
def test_a_band_is_crossed_as_snells_law_says(before, band, across, cost, turn):
    def turned(shape):
        return affinity.rotate(shape, turn, origin=(0, 0))

    level = Level([Floor(turned(box(-10, -5, 60, 45)))])
    start, goal = shapely.get_coordinates(turned(shapely.MultiPoint([(0, 0), (across, 40)])))
    mud = NavigationArea(turned(box(-20, before, 70, before + band)), "mud")
    path = route(level, start, goal, mud, costs={"mud": cost})
    best = by_snells_law([40 - band, band], [1, cost], across)
    assert best - 1e-6 <= path.cost <= 1.005 * best
    assert path.length == pytest.approx(line(path).length)
    inside = line(path).intersection(mud.shape).length
    assert path.cost == pytest.approx(path.length + (cost - 1) * inside)
    assert len(path.points) == 4


def test_a_road_is_worth_going_to():
    road = NavigationArea(box(-45, 5, 45, 7), "road")
    path = route(field(), (-30, 0), (30, 0), road, costs={"road": 0.5})
    # It joins and leaves at the critical angle, 30 degrees from the road's normal.
    assert path.cost == pytest.approx(30 + 10 * math.sqrt(0.75), rel=0.005)


def test_the_highest_cost_counts():
    lane = Level([slab(0, 0, 30, 0.8001)])
    areas = [NavigationArea(box(5, -1, 15, 2), "mud"), NavigationArea(box(10, -1, 25, 2), "road")]
    costs = {"mud": 3, "road": 0.5, "hazards": 7}
    path = route(lane, (1, 0.4), (29, 0.4), *areas, Hazard((7, 0.4), 1), costs=costs)
    assert path.length == pytest.approx(28)
    assert path.cost == pytest.approx(4 + 2 * 7 + 8 * 3 + 10 * 0.5 + 4, rel=1e-4)


def test_with_no_cost_on_the_way_the_path_is_the_exact_shortest():
    level = field(block(4, -3, 5, 2))
    path = route(level, (0, 0), (9, 0), Hazard((0, 20), 3), costs={"mud": 3})
    assert path == level.navigation().path((0, 0), (9, 0))
    assert path.cost == path.length


@pytest.mark.parametrize("size", [15, 50, 2000])
def test_routes_go_round_a_hazard_unless_told_not_to(size):
    level, fire = field(size=size), Hazard((7, 0), 2.5)
    path = route(level, (0, 0), (14, 0), fire)
    tangents_and_arc = 2 * math.sqrt(7**2 - 2.5**2) + 2 * 2.5 * math.asin(2.5 / 7)
    assert metres_in(path, 7, 0, 2.5) == 0
    assert path.cost == path.length == pytest.approx(tangents_and_arc, rel=0.015)
    assert route(level, (0, 0), (14, 0), fire, avoid_hazards=False).length == 14
    assert route(level, (0, 0), (14, 0), fire, costs={"hazards": 1}).length == 14


@pytest.mark.parametrize("start", [(-3.7, 0.5), (-1, -0.3), (0.2, 2)])
def test_a_hazard_is_left_by_the_shortest_way(start):
    path = route(field(), start, (20, 0), Hazard((0, 0), 4))
    assert metres_in(path, 0, 0, 4) == pytest.approx(4 - math.hypot(*start), abs=0.02)


def test_a_narrow_door_is_found_when_a_fire_fills_the_wide_one():
    walls = [block(0, 2, 1, 12), block(0, 12.9, 1, 50), block(0, -50, 1, -2)]
    path = route(field(*walls), (-6, 0), (7, 0), Hazard((0.5, 0), 3))
    assert path.points[:, 1].max() > 12
    assert path.cost == path.length


def test_a_fire_is_crossed_if_there_is_no_other_way():
    path = route(Level([slab(0, 0, 30, 2)]), (1, 1), (29, 1), Hazard((15, 1), 3))
    assert path.cost == pytest.approx(path.length + 99 * metres_in(path, 15, 1, 3), rel=1e-3)


def test_costs_keep_to_their_storey_and_routes_to_the_floor():
    floors = [slab(0, 0, 40, 20), ramp(5, 16, 15, 20, 0, 4), slab(15, 0, 40, 20, 4)]
    level, costs = Level(floors), {"mud": 5}
    below = [Hazard((25, 10, 0), 3), NavigationArea(box(20, 5, 30, 15), "mud")]
    assert route(level, (18, 10, 4), (35, 10, 4), *below, costs=costs).cost == 17
    path = route(level, (1, 18, 0), (35, 14, 4), Hazard((25, 17, 4), 3))
    assert metres_in(path, 25, 17, 3) == 0
    along = np.linspace(path.points[:-1], path.points[1:], 9).reshape(-1, 3)
    assert along[:, 2] == pytest.approx(np.clip(0.4 * (along[:, 0] - 5), 0, 4), abs=1e-6)


def test_another_link_is_taken_when_one_is_on_fire():
    links = [Link((9, y, 0), (11, y, 3), one_way=y > 10) for y in (2, 9, 16)]
    level = Level([slab(0, 0, 10, 20), slab(10, 0, 20, 20, 3)], links=links)
    fires = [Hazard((9, 2, 0), 2), Hazard((9, 9, 0), 2)]
    path = route(level, (1, 2, 0), (19, 2, 3), *fires)
    assert path.length == pytest.approx(2 * math.hypot(8, 14) + math.hypot(2, 3))
    assert route(level, (19, 2, 3), (1, 2, 0), *fires).points[:, 1].max() < 10


def test_a_door_that_it_may_open_is_a_way_round():
    walls = [block(0, 2, 1, 8), block(0, 10, 1, 50), block(0, -50, 1, -2)]
    world = World(field(*walls, Door(box(0, 8, 1, 10), name="side")))
    world.add(Hazard((0.5, 0), 3))
    agent = agent_in(world, (-6, 0))
    assert agent.move_to((7, 0))
    assert agent.route.cost > 300
    agent.may_open = True
    assert agent.move_to((7, 0))
    assert agent.route.cost == agent.route.length
    play(world, 9, 0.1)
    assert agent.actor.position[:2] == pytest.approx((7, 0))


def test_waypoint_graphs_obey_costs():
    world = World(field(), navigation=nx.grid_2d_graph(range(0, 11, 5), range(0, 11, 5)))
    world.add(Hazard((5, 0), 1))
    agent = agent_in(world, (0, 0))
    assert agent.move_to((10, 0))
    assert (agent.route.length, agent.route.cost) == (20, 20)
    assert agent.context().routes(Candidates.from_points([(10, 0)])).lengths == [20]


def on_grid(rng, level, count):
    points = np.round(walkable_points(rng, level, 0.8, count)[:, :2] * 4) / 4
    return points[0], points[1:]


def test_sneaking_costs_little_more_than_dijkstra_on_a_fine_grid():
    ratios = []
    for seed in range(2):
        rng = np.random.default_rng(seed)
        level = random_level(rng, 16, 24)
        start, (threat, *goals) = on_grid(rng, level, 9)

        def weigh(points, level=level, eye=(*threat, 1.7)):
            feet = np.column_stack((points, np.zeros(len(points))))
            return np.where(level.sight.seen(eye, feet, (1.7, 1.02)), 10.0, 1.0)

        best = cheapest_on_grid(free_area(level, 0.4), weigh, start, goals)
        for goal, least in zip(goals, best, strict=True):
            if least < math.inf:
                path = route(level, start, goal, costs={"in_view": 10}, threats=[threat])
                middles = line(path).interpolate(np.arange(0.001, 1, 0.002), normalized=True)
                cost = weigh(shapely.get_coordinates(middles)).mean() * path.length
                assert path.cost == pytest.approx(cost, rel=0.06)
                ratios.append(cost / least)
    assert len(ratios) > 8
    assert np.mean(ratios) < 1.08


@pytest.mark.parametrize("seed", range(2))
def test_one_search_serves_all_candidates_in_any_order(seed):
    rng = np.random.default_rng(seed)
    level = random_level(rng, 12, 24)
    start, goals = on_grid(rng, level, 30)
    world, muds = World(level), [random_shape(rng, 24).buffer(1.5, quad_segs=2) for _ in range(4)]
    world.add(*(NavigationArea(shape, "mud") for shape in muds))
    agent = agent_in(world, start, settings={"costs": {"mud": 4}, "path_max_distance": 200})
    routes, again = agent.context().routes(Candidates.from_points(goals)), agent.context()
    mud = shapely.union_all(muds)
    best = cheapest_on_grid(
        free_area(level, 0.4), lambda at: 1 + 3.0 * shapely.contains_xy(mud, at), start, goals
    )
    for row in np.flatnonzero(best < math.inf)[::-1]:
        path = routes.path(row)
        assert path == again.routes(Candidates.from_points([goals[row]])).path(0)
        assert line(path).distance(walls_of(level)) >= 0.4 - 1e-6
        assert path.cost == pytest.approx(path.length + 3 * line(path).intersection(mud).length)
        assert path.cost <= 1.04 * best[row] + 0.3


@pytest.mark.parametrize("seed", range(3))
def test_routes_among_hazards_are_as_cheap_as_dijkstras_in_any_order(seed):
    rng = np.random.default_rng(seed)
    level = random_level(rng, 12, 24)
    start, places = on_grid(rng, level, 34)
    world, goals = World(level), places[4:]
    world.add(*(Hazard(place, 2) for place in places[:4]))
    agent = agent_in(world, start, settings={"path_max_distance": 200})
    again = agent.context()
    goals = goals[~again.in_hazard(level.ground(goals))]
    routes = agent.context().routes(Candidates.from_points(goals))
    best = cheapest_on_grid(
        free_area(level, 0.4), lambda at: 1 + 99.0 * again.in_hazard(level.ground(at)), start, goals
    )
    for row in np.flatnonzero(best < math.inf)[::-1]:
        path = routes.path(row)
        assert path == again.routes(Candidates.from_points([goals[row]])).path(0)
        assert line(path).distance(walls_of(level)) >= 0.4 - 1e-6
        assert path.length == pytest.approx(line(path).length)
        assert path.cost <= 1.04 * best[row] + 0.3
    assert (routes.lengths > level.navigation().router(start).to(goals).lengths + 0.1).any()


def test_ground_that_a_wall_shields_from_a_hazard_costs_nothing():
    world = World(field(block(-20, 1, 20, 1.3)))
    world.add(Hazard((0, 0), 5))
    shielded, exposed = agent_in(world, (-8, 2)), agent_in(world, (-8, -1))
    assert shielded.move_to((8, 2))
    assert (shielded.route.length, shielded.route.cost) == (16, 16)
    assert shielded.context().routes(Candidates.from_points([(8, 2)])).costs == [16]
    assert exposed.move_to((8, -1))
    assert metres_in(exposed.route, 0, 0, 5) == 0


def test_a_fire_that_fills_a_passage_is_crossed_along_the_far_wall():
    path = route(Level([slab(0, 0, 30, 3)]), (1, 1), (29, 1), Hazard((15, 0.5), 2.5))
    assert metres_in(path, 15, 0.5, 2.5) == pytest.approx(2 * math.sqrt(2.5**2 - 2.1**2), 1e-3)


def test_those_nearest_a_new_hazard_plan_first_and_the_rest_wait_short_of_it():
    world = World(field())
    column = [agent_in(world, (x, 0)) for x in (-30, -20, -10, -4)]
    for n, agent in enumerate(column):
        agent.move_to((30, n / 10))
    events = [listen(agent) for agent in column]
    world.add(Hazard((0, 0), 3))
    world.update(0.01, budget_work=1)
    assert [len(each) for each in events] == [0, 0, 0, 1]
    for _ in range(150):
        world.update(0.1, budget_work=1)
        assert min(math.hypot(*agent.actor.position) for agent in column) > 3
    assert all(agent.actor.position[0] > 3 for agent in column)


@pytest.mark.parametrize("routing", ["shortest", "detour"])
def test_the_route_that_was_scored_is_walked_and_keeps_out_of_fire(routing):
    world = World(field(block(12, 1, 16, 2), block(2, 5, 9, 6)))
    world.add(Hazard((7, 0), 2.5))
    agent = agent_in(
        world, threats=[(14, 20)], pipeline="cover/default", settings={"routing": routing}
    )
    spot = agent.retreat_to_hide(area=((14, 0), 1))
    assert agent.route == spot.path
    for _ in range(80):
        world.update(0.1)
        assert math.dist(agent.actor.position, (7, 0, 0)) > 2.5
    assert agent.is_in_cover


def test_a_spot_whose_safe_route_is_too_long_has_none():
    world = World(field(block(5, 2, 6, 10), block(5, -50, 6, -2)))
    world.add(Hazard((5.5, 0), 3))
    context = agent_in(world, settings={"path_max_distance": 15}).context()
    assert context.routes(Candidates.from_points([(11, 0), (0, 9)])).reachable.tolist() == [0, 1]


def test_threats_are_given_room():
    options = {"threats": [(10, 0.5)], "costs": {"near_threats": 10}}
    assert metres_in(route(field(), (0, 0), (20, 0), **options), 10, 0.5, 4) == 0
    path = route(field(), (0, 0), (20, 0), **options, near_threat_distance=7)
    assert metres_in(path, 10, 0.5, 7) == 0


def test_only_the_threats_that_it_knows_of_count():
    level, options = field(block(3, 1, 4, 9)), {"threats": [(8, 3)], "costs": {"near_threats": 9}}
    assert route(level, (0, 3), (8, 0), **options).cost > 15
    path = route(level, (0, 3), (8, 0), **options, knowledge="last_seen")
    assert path.cost == path.length


def test_following_obeys_costs():
    world = World(field())
    world.add(NavigationArea(box(4, -2, 8, 2), "mud"))
    agent = agent_in(world)
    agent.costs["mud"] = 9
    agent.follow(Actor((14, 0)))
    assert not line(agent.route).intersects(box(4, -2, 8, 2))


@pytest.mark.parametrize("centre", [(15, 0), (4, 1)])
def test_a_hazard_that_lands_on_a_route_changes_it(centre):
    world = World(field())
    agent, other = agent_in(world), agent_in(world, (0, 9))
    reckless = agent_in(world, settings={"avoid_hazards": False})
    for each in (agent, other, reckless):
        each.move_to((30, each.actor.position[1]))
    play(world, 1)
    events = [listen(each) for each in (agent, other, reckless)]
    world.add(Hazard(centre, 3))
    depth = max(3 - math.dist(agent.actor.position[:2], centre), 0)
    world.update(0.01)
    assert [[event[0] for event in each] for each in events] == [["route_changed"], [], []]
    assert metres_in(agent.route, *centre, 3) == pytest.approx(depth, abs=0.02)


def test_new_costs_change_the_route_that_is_under_way():
    world = World(field())
    world.add(NavigationArea(box(4, -2, 8, 2), "mud"))
    agent = agent_in(world)
    agent.move_to((14, 0))
    agent.costs = {"mud": 9}
    world.update(0.01)
    assert not line(agent.route).intersects(box(4, -2, 8, 2))
    assert pickle.loads(pickle.dumps(agent.context())).routes(
        Candidates.from_points([(14, 0)])
    ).costs == pytest.approx(agent.route.cost, abs=0.1)


@pytest.mark.parametrize("costs", [{"mud": 0}, {"mud": math.inf}, {"mud": "3"}, {1: 2}, ["mud"]])
def test_bad_costs_are_refused(costs):
    with pytest.raises(InputError, match="costs"):
        agent_in(field()).costs = costs
    with pytest.raises(Exception, match="costs") as refusal:
        agent_in(field(), settings={"costs": costs})
    assert type(refusal.value).__module__.startswith("outwit")


def test_a_misspelt_name_is_pointed_out(caplog):
    agent_in(field()).costs = {"hazard": 5, "swamp": 2}
    assert caplog.messages == ["costs: nothing is called 'hazard'; did you mean 'hazards'?"]


def test_a_misspelt_name_in_a_new_pipeline_is_pointed_out_once(caplog):
    agent = agent_in(field())
    wary = agent.pipeline.toolkit.pipeline("cover/standard", settings={"costs": {"inview": 5}})
    agent.pipeline = agent.pipeline = wary
    assert caplog.messages == ["costs: nothing is called 'inview'; did you mean 'in_view'?"]


def test_a_misspelt_door_is_pointed_out(caplog):
    agent_in(field(Door(box(5, 5, 6, 6), name="gate"))).may_open = ["gat", "cellar"]
    assert caplog.messages == ["may_open: nothing is called 'gat'; did you mean 'gate'?"]


def test_a_route_goes_round_a_field_of_hazards_as_a_taut_string_would():
    world = World(Level([Floor(shapely.box(0, 0, 100, 100))]))
    world.add(*[Hazard((40 + x, 40 + y), 1) for x in range(17) for y in range(17)])
    agent = TacticalAgent(world, Actor((20, 48)))
    agent.move_to((76, 48))
    hull = shapely.MultiPoint([(20, 48), (76, 48)]) | shapely.box(40, 40, 56, 56).buffer(1.1)
    assert agent.route.cost == pytest.approx(hull.convex_hull.length / 2, rel=0.005)


def test_the_way_out_of_two_hazards_is_the_notch_between_them():
    world = World(Level([Floor(shapely.box(0, 0, 100, 100))]))
    world.add(Hazard((45.5, 50), 5), Hazard((54.5, 50), 5))
    agent = TacticalAgent(world, Actor((50, 50)))
    agent.move_to((80, 62))
    assert agent.route.points[1, :2] == pytest.approx((50, 50 + (5.1**2 - 4.5**2) ** 0.5), abs=0.01)
