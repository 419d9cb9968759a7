"""Routes with costs: their time beside the peer's query, and how near the best they are."""

import itertools

import numpy as np
import shapely

from benchmarks.peer import Peer
from benchmarks.report import run
from benchmarks.timing import best, mean_time
from benchmarks.town import querying, querying_among_hazards
from outwit.plugins.cover import (
    Actor,
    Floor,
    Hazard,
    Level,
    NavigationArea,
    TacticalAgent,
    World,
    warm_up,
)
from tests.data import town
from tests.oracles import cheapest_on_grid, free_area

ORDERS = itertools.count()
SNEAKING = {"in_view": 10}


def trips_in(level, situations, count):
    """Situations, each with a goal 50 m from the agent, on the far side of its first threat."""
    navigation, trips = level.navigation(), []
    for each in situations:
        start, way = np.array(each["agent"]), np.subtract(each["threats"][0], each["agent"])
        ends = np.round(4 * np.array([start, start + 50 * way / np.hypot(*way)])) / 4
        if level.navigation(0.6).nearest(ends, 0)[1].all() and navigation.path(*ends):
            trips.append((*ends, each["threats"]))
    return trips[:count]


def walker(level, trip, costs):
    """An agent and its goal. Unless it sneaks, mud and two fires lie on the straight way."""
    (start, goal, threats), world = trip, World(level)
    agent = TacticalAgent(world, Actor(start))
    agent.threats, agent.costs = [Actor(threat) for threat in threats], costs
    if "mud" in costs:
        first, middle, last = np.linspace(start, goal, 5)[1:4]
        mud = NavigationArea(shapely.Point(middle).buffer(8, quad_segs=2), "mud")
        world.add(Hazard(first, 3), mud, Hazard(last, 3))
    return agent, goal


def move_afresh(agent, goal):
    """Orders to one goal would share a search, so each goal is a micrometre from the last."""
    agent.move_to(np.add(goal, 1e-6 * next(ORDERS)))


def times(report):
    level, situations = town()
    peer, trips = Peer(level), trips_in(level, situations, 40)

    def moving(costs):
        walkers = [walker(level, trip, costs) for trip in trips]
        return mean_time(lambda each: move_afresh(*each), walkers)

    weighted, sneaking, theirs = best(
        moving({"mud": 3}), moving(SNEAKING), lambda: peer.queries(situations)[0]
    )
    report.ratio("A route past mud and fires, to the peer's query", weighted, theirs, at_most=1)
    report.ratio("A route with `in_view`, to the peer's query", sneaking, theirs, at_most=2)


def queries(report):
    level, situations = town()
    recipe = {"domain": "cover", "extends": "cover/default"}
    plain, wary = best(
        *(
            querying(level, situations, recipe | {"settings": {"costs": {"near_threats": cost}}})
            for cost in (1, 10)
        )
    )
    report.ratio("`cover/default` with `near_threats`, to without", wary, plain)


def hazards(report):
    among, without = best(*(querying_among_hazards(*town(), count) for count in (3, 0)))
    report.ratio("`cover/default` among three hazards, to without", among, without, at_most=1.5)

    def crossing(side):
        world = World(Level([Floor(shapely.box(0, 0, 100, 100))]))
        world.add(*[Hazard((40 + x, 40 + y), 1) for x in range(side) for y in range(side)])
        agent = TacticalAgent(world, Actor((35, 36)))
        return mean_time(lambda goal: move_afresh(agent, goal), [(45 + side, 44 + side)] * 5)

    report.ratio(
        "A route past 256 overlapping hazards, to 16", *best(crossing(16), crossing(4)), at_most=16
    )


def accuracy(report):
    level, situations = town()
    free, ratios, shortest = free_area(level, 0.4), [], []
    for trip in trips_in(level, situations, 10):
        agent, goal = walker(level, trip, SNEAKING)
        context = agent.context()

        def weigh(points, context=context):
            seen = context.in_view(level.ground(points), context.heights("standing"))
            return np.where(seen, SNEAKING["in_view"], 1.0)

        def cost(path, weigh=weigh):
            line = shapely.LineString(path.points)
            samples = line.interpolate(np.arange(0.0005, 1, 0.001), normalized=True)
            return weigh(shapely.get_coordinates(samples)).mean() * path.length

        around = free & shapely.LineString(trip[:2]).buffer(35)
        shapely.prepare(around)
        [least] = cheapest_on_grid(around, weigh, trip[0], [goal])
        agent.move_to(goal)
        ratios.append(cost(agent.route) / least)
        shortest.append(cost(level.navigation().path(*trip[:2])) / least)
    report.figure("Sneaking routes' cost, to Dijkstra's", np.mean(ratios), at_most=1.15)
    report.figure("The shortest paths' cost, to Dijkstra's", np.mean(shortest))


if __name__ == "__main__":
    warm_up()
    run((times, queries, hazards, accuracy))
