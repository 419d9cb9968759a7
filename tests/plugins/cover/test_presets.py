import gc
import math

import numpy as np
import pytest
import shapely

from outwit.plugins.cover import Actor, Smoke, Squad, TacticalAgent, World
from tests import oracles
from tests.scenes import agent_in, random_level, shared_toolkit, walkable_points

PRESETS = ["standard", "marksman", "flanker", "coward", "hunter", "tactical", "default", "fight"]


@pytest.fixture(scope="module")
def outcomes():
    """For each preset, its (spot, threat, ally) in 150 situations that start in view."""
    rng = np.random.default_rng(11)
    level = random_level(rng, count=160, size=120)
    agents = {name: agent_in(level, pipeline=f"cover/{name}") for name in PRESETS}
    results = {name: [] for name in PRESETS}
    points = walkable_points(rng, level, 0.4, 3000)
    for at in points[np.abs(points[:, :2] - 60).max(axis=1) < 35]:
        near = points[np.abs(np.linalg.norm(points - at, axis=1) - 11) < 5]
        threat, ally = near[rng.choice(len(near), 2, replace=False)]
        if len(results["default"]) < 150 and oracles.is_clear(
            level, at + (0, 0, 1.7), threat + (0, 0, 1.7)
        ):
            for name, agent in agents.items():
                agent.actor.position, agent.allies = at, [Actor(ally)]
                agent.threats = [Actor(threat, at - threat)]
                results[name].append((agent.top_hiding_spots()[0], threat, ally))
    assert len(results["default"]) == 150
    return level, results


def distances(results):
    return np.array([math.dist(spot.position, threat) for spot, threat, _ in results])


def assert_clearly_positive(differences):
    assert differences.mean() > 3 * differences.std() / math.sqrt(len(differences))


@pytest.mark.parametrize(("name", "sign"), [("coward", 1), ("marksman", 1), ("hunter", -1)])
def test_the_coward_and_the_marksman_end_farther_off_and_the_hunter_nearer(outcomes, name, sign):
    assert_clearly_positive(
        sign * (distances(outcomes[1][name]) - distances(outcomes[1]["standard"]))
    )


@pytest.mark.parametrize("name", [name for name in PRESETS if name != "coward"])
def test_all_but_the_coward_end_unseen(outcomes, name):
    level, results = outcomes
    for spot, threat, _ in results[name][::3]:
        head = spot.position + (0, 0, 1.7 if spot.stance == "standing" else 0.9)
        assert not oracles.is_clear(level, threat + (0, 0, 1.7), head)


def test_the_flanker_ends_nearer_a_right_angle_to_its_ally(outcomes):
    def misses(name):
        pairs = [
            (complex(*(s.position - t)[:2]), complex(*(a - t)[:2])) for s, t, a in outcomes[1][name]
        ]
        return np.array([abs(abs(np.angle(spot / ally, deg=True)) - 90) for spot, ally in pairs])

    assert_clearly_positive(misses("standard") - misses("flanker"))
    assert misses("flanker").mean() < 10


def test_soak_of_fifty_agents_for_ten_minutes():
    rng = np.random.default_rng(2)
    level = random_level(rng, count=70, size=80)
    world, points = World(level, seed=1), walkable_points(rng, level, 0.4, 500)
    walls = oracles.walls_of(level).buffer(0.4 - 1e-4)
    shapely.prepare(walls)
    toolkit = shared_toolkit()
    pipelines = [toolkit.pipeline(f"cover/{name}") for name in PRESETS]
    pipelines.append(
        toolkit.pipeline("cover/default", actions=["move", "peek_and_shoot", "suppress"])
    )
    seekers = [TacticalAgent(world, Actor(at, speed=2), pipelines[0]) for at in points[:3]]
    squads, started, arrivals = [Squad() for _ in range(10)], {}, [0]

    def spawn(squad):
        agent = TacticalAgent(
            world, Actor(rng.choice(points)), pipelines[rng.integers(len(pipelines))]
        )
        agent.threats = [seeker.actor for seeker in seekers]
        agent.on_arrived.append(lambda: arrivals.append(arrivals.pop() + 1))
        squad.add(agent)

    for squad in squads * 5:
        spawn(squad)
    live_objects = []
    for frame in range(3000):
        for seeker in seekers:
            seeker.is_moving or seeker.move_to(rng.choice(points))
        if frame % 25 == 0:
            squad = squads[rng.integers(10)]
            world.remove(squad.members[rng.integers(5)])
            spawn(squad)
            world.add(Smoke(rng.choice(points), duration=4))
        for agent in squads[frame % 10].members:
            if agent.is_threatened and not (agent.is_moving or agent.is_searching):
                agent.retreat_to_hide_async() if frame % 3 else agent.retreat_to_hide()
        world.update(0.2)

        feet = np.array([agent.actor.position for agent in world.agents])
        assert not shapely.contains_xy(walls, feet[:, 0], feet[:, 1]).any()
        started = {a: started.get(a, frame) for a in world.agents if a.is_searching}
        assert frame - min(started.values(), default=frame) < 1500
        for squad in squads:
            spots = [
                m.current_hiding_spot.position for m in squad.members if m.has_valid_hiding_spot
            ]
            assert all(math.dist(a, b) >= 1 for row, a in enumerate(spots) for b in spots[:row])
        if frame % 1000 == 999:
            gc.collect()
            live_objects.append(len(gc.get_objects()))
    assert arrivals[0] > 100
    assert live_objects[2] - live_objects[0] < 2000
