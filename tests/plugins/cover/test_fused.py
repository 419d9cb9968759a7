"""The one-call path gives just what the ordinary, exhaustive one does."""

import attrs
import numpy as np
import pytest
import shapely

from outwit.plugins.cover import (
    Actor,
    Floor,
    Level,
    Link,
    Obstacle,
    Smoke,
    Squad,
    TacticalAgent,
    World,
)
from outwit.plugins.cover.fused import ranking
from outwit.plugins.cover.navigation import router


@pytest.fixture
def calls(monkeypatch):
    results, rank = [], ranking.rank
    monkeypatch.setattr(ranking, "rank", lambda *args: results.append(rank(*args)) or results[-1])
    return results


def scene(rng):
    corners = rng.uniform(2, 36, (25, 2))
    crates = [
        Obstacle(
            shapely.box(*at, *(at + rng.uniform(0.5, 3, 2))),
            rng.choice([1.1, 3]),
            layer=rng.choice(["a", "b"]),
        )
        for at in corners
    ]
    floors = [Floor(shapely.box(0, 0, 40, 40)), Floor(shapely.box(0, 0, 12, 12), 4)]
    level = Level(floors, crates, [Link((1, 1, 0), (1, 1, 4))])
    points = level.ground(rng.uniform(0, 40, (40, 2)))
    return World(level, seed=1), points[level.navigation().nearest(points, 0)[1]]


def random_scorers(rng):
    spacing = rng.choice([1.0, 3.0])
    safety = {"visibility_threshold": rng.choice([0.3, 1]), "penalty_exponent": rng.choice([1, 2])}
    scorers = [
        {"use": "hidden", "require": rng.choice([0, 1])},
        {"use": "visibility"},
        {"use": "distance", "normalize_by_radius": rng.uniform(0.2, 2)},
        {"use": "reachability", "require": rng.choice([0, 0.6])},
        {"use": "path_safety", "sample_spacing": spacing, **safety},
        {"use": "exposed_distance", "sample_spacing": spacing, "require": rng.choice([0, 0, 2])},
    ]
    weights = rng.choice([-1.5, 0, 0.3, 1, 2], 6)
    return [
        scorers[row] | {"weight": weights[row]} for row in rng.permutation(6)[: rng.integers(1, 7)]
    ]


@pytest.mark.parametrize("seed", range(60))
def test_it_equals_the_exhaustive_pass(seed, toolkit, calls):
    rng = np.random.default_rng(seed)
    world, points = scene(rng)
    settings = {"search_radius": 15, "stance": str(rng.choice(["standing", "crouching"]))}
    pipeline = toolkit.pipeline(
        domain="cover",
        providers=["navmesh_ring", "vertical_layer", "behind_obstacle"][: 1 + seed % 3],
        scorers=random_scorers(rng),
        settings=settings | ({"occluder_mask": ["a"]} if seed % 5 == 0 else {}),
        selection={"margin": 0.2 * (seed % 4 == 0)},
    )
    agent, mate = (TacticalAgent(world, Actor(point), pipeline) for point in points[:2])
    agent.threats = mate.threats = [Actor(point) for point in points[2 : 3 + seed % 3]]
    if seed % 2:
        Squad([agent, mate], spacing=8)
        mate.retreat_to_hide()
    context = agent.context((points[6], 9) if seed % 7 == 0 else None)
    for top in (1, 5):
        fused, plain = (pipeline.run(context, top, exhaustive) for exhaustive in (False, True))
        assert (fused.choices, fused.reason is None) == (plain.choices, plain.reason is None)
    assert len(calls) == 2 + seed % 2


def test_it_steps_aside_for_what_it_cannot_do(toolkit, calls, monkeypatch):
    monkeypatch.setattr(router, "_FIRST_CAPACITY", 32)
    world, points = scene(np.random.default_rng(0))

    @attrs.frozen
    class Contrary(toolkit.find("scorers", "visibility")):
        def score(self, context, candidates):
            return 1 - super().score(context, candidates)

    def best(scorer):
        agent = TacticalAgent(
            world,
            Actor(points[0]),
            toolkit.pipeline(domain="cover", providers=["navmesh_ring"], scorers=[scorer]),
        )
        agent.threats = [Actor(points[1])]
        spots = agent.top_hiding_spots()
        assert spots == agent.top_hiding_spots(exhaustive=True)
        return spots[0]

    assert not best(Contrary).hidden
    best({"use": "distance", "curve": {"shape": "inverse"}})
    assert calls == []
    best({"use": "path_safety", "sample_spacing": 0.01, "visibility_threshold": 1})
    assert calls == [ranking.NO_ROOM]
    world, calls[:] = scene(np.random.default_rng(0))[0], []
    best({"use": "reachability", "weight": -1})
    assert (calls[0], calls[-1] > 0) == (ranking.OVERFLOWED, True)
    world.add(Smoke(points[1]))
    calls.clear()
    assert (best("hidden").hidden, calls) == (True, [])
