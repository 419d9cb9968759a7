"""The work that several benchmarks give the town: the standard query, and long paths."""

import numpy as np

import outwit
from benchmarks.timing import mean_time
from outwit.plugins.cover import Actor, Hazard, TacticalAgent, World

TOOLKIT = outwit.Toolkit()
STANDARD = {
    "domain": "cover",
    "settings": {"search_radius": 30, "candidates_per_provider": 256, "path_max_distance": 60},
    "providers": [{"use": "navmesh_ring", "rings": 4}],
    "scorers": [
        {"use": "visibility", "weight": 2.0},
        {"use": "path_safety", "weight": 1.5, "visibility_threshold": 1.0},
        {"use": "distance", "weight": 1.0},
        {"use": "reachability", "weight": 0.5},
    ],
}


def agents_of(level, situations, pipeline=STANDARD):
    world, pipeline, agents = World(level), TOOLKIT.pipeline(pipeline), []
    for situation in situations:
        agents.append(TacticalAgent(world, Actor(situation["agent"]), pipeline))
        agents[-1].threats = [Actor(threat) for threat in situation["threats"]]
    return agents


def querying(level, situations, pipeline=STANDARD, **options):
    """A measure: the milliseconds of one query."""
    agents = agents_of(level, situations, pipeline)
    return mean_time(lambda agent: agent.top_hiding_spots(1, **options), agents)


def querying_among_hazards(level, situations, count):
    """`querying` by `cover/default`. Each agent has hazards of 3 m radius, 5 to 15 m away."""
    rng = np.random.default_rng(0)
    agents = [agents_of(level, [each], "cover/default")[0] for each in situations]
    for agent in agents:
        angles, distances = rng.uniform((0, 5), (2 * np.pi, 15), (count, 2)).T
        offsets = distances * np.array((np.cos(angles), np.sin(angles)))
        agent.world.add(*[Hazard(agent.actor.position[:2] + at, 3) for at in offsets.T])
    return mean_time(lambda agent: agent.top_hiding_spots(1), agents)


def mean_best_score(level, situations):
    agents = agents_of(level, situations)
    return np.mean([spot.score for agent in agents for spot in agent.top_hiding_spots(1)])


def long_trips(situations):
    """200 pairs of places, over 120 m apart."""
    places = np.array([each["agent"] for each in situations])
    return [(a, b) for a in places for b in places if np.hypot(*(a - b)) > 120][:200]
