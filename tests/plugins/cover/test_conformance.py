"""What every provider and scorer must do, in ordinary and in awkward situations."""

import functools
import tempfile
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import shapely

import outwit
from outwit.plugins import cover
from outwit.plugins.cover import Actor, Candidates, Level, Squad, World
from outwit.plugins.lab.reference import documentation_of
from tests.editors import block, obj, quad, save
from tests.scenes import agent_in, ramp, random_level, shared_toolkit, slab, walkable_points

PROVIDERS, SCORERS = (shared_toolkit().offered(kind, "cover") for kind in ("providers", "scorers"))
SCORERS = [cls for cls in SCORERS if cls.name != "value"]  # It needs a fact, and has its own tests.
SITUATIONS = ["crowded", "no threats", "no allies", "bare", "all on one point", "waypoints", "mesh"]
SITUATIONS += ["tiles"]


def names(cls):
    return cls.name


@functools.cache
def furnished_level():
    rng = np.random.default_rng(4)
    plain = random_level(rng)
    places, patch = iter(rng.uniform(3, 27, (40, 2))), shapely.box(5, 5, 12, 12)
    kinds = (cover.Hazard, cover.Light, cover.Objective, cover.ThreatPoint, cover.Casualty)
    markers = [kind(next(places)) for kind in kinds * 2]
    markers += [cover.CoverNode(next(places), rng.normal(size=2)) for _ in range(20)]
    markers += [
        cover.Smoke((25, 25), 2),
        cover.Sound((9, 9), duration=99),
        cover.Zone(patch),
        cover.Foliage(patch),
    ]
    floors = [*plain.floors, ramp(30, 0, 36, 30, 0, 3), slab(36, 0, 46, 30, 3)]
    return Level(floors, plain.obstacles, markers=markers)


@functools.cache
def mesh_level():
    plain = furnished_level()
    faces = quad(0, 0, 30, 30) + quad(30, 0, 36, 30, 0, 3) + quad(36, 0, 46, 30, 3)
    faces += [face for o in plain.obstacles for face in block(*o.shape.bounds, 0, o.height)]
    with tempfile.TemporaryDirectory() as folder:
        level = cover.load_level(save(Path(folder, "a.obj"), obj(faces)), toolkit=shared_toolkit())
    level.markers = plain.markers
    return level


@functools.cache
def grid_level():
    cells = np.zeros((30, 46), int)
    for index, each in enumerate(furnished_level().obstacles):
        left, top, right, bottom = map(round, each.shape.bounds)
        cells[top:bottom, left:right] = 1 + index % 2
    kinds = {1: {"height": 1.3}, 2: {"height": 3}}
    return Level.from_grid(cells, kinds, markers=furnished_level().markers)


def situation(name, **keys):
    """An agent, and some candidates, among them its own place and its threats'."""
    level = Level([slab(0, 0, 30, 30)]) if name == "bare" else furnished_level()
    points = walkable_points(np.random.default_rng(1), level, 0.4, 40)
    if name == "mesh":
        level = mesh_level()
        points = level.navigation(0.4).nearest(points, 9.0, 0.5)[0]
    navigation = nx.path_graph(map(tuple, points)) if name == "waypoints" else None
    if name == "tiles":
        level, navigation = grid_level(), "8-way"
        points = level.navigation(0.4).nearest(points * (1, 1, 0), 9.0)[0]
    world = World(level, seed=3, navigation=navigation)
    world.sun = None if name == "bare" else cover.Sun((1, 1, -1), 0.2)
    places = [points[0]] * 5 if name == "all on one point" else points[:5]
    threats = [] if name in ("no threats", "bare") else [Actor(at, (0, 1)) for at in places[1:3]]
    agent = agent_in(world, places[0], threats, **keys)
    if name not in ("no allies", "bare"):
        Squad([agent_in(world, places[3]), agent, agent_in(world, places[4])])
    world.update(0.1)
    normals = np.random.default_rng(2).normal(size=(len(points) + 2, 2))
    normals[::2] = 0
    return agent, Candidates.from_points([*points, (40, 9, 3), (99, 99, 0)], normals)


def test_the_catalogue_is_whole_and_documented():
    assert (len(PROVIDERS), len(SCORERS)) == (19 + 8, 43 + 15)
    for cls in (*PROVIDERS, *SCORERS, *shared_toolkit().offered("actions", "cover")):
        described = documentation_of(cls)
        assert described["doc"], cls
        assert all(parameter["help"] for parameter in described["parameters"]), cls


@pytest.mark.parametrize("cls", SCORERS, ids=names)
def test_a_scorer_keeps_its_bounds_and_rates_each_candidate_alone(cls):
    for name in SITUATIONS:
        agent, candidates = situation(name, scorers=[cls])
        scorer, context = agent.pipeline.scorers[0].component, agent.context()
        scores = np.asarray(scorer.score(context, candidates))
        rated = scores[scores != outwit.VETO]
        assert scores.shape == (len(candidates),), name
        assert (
            np.isfinite(rated) & (scorer.bounds[0] <= rated) & (rated <= scorer.bounds[1])
        ).all(), name
        assert len(scorer.score(context, candidates[:0])) == 0, name
        rows = np.random.default_rng(0).permutation(len(candidates))[:17]
        again = situation(name, scorers=[cls])[0].context()
        assert scorer.score(again, candidates[rows]).tolist() == scores[rows].tolist(), name
        assert scorer.score(again, candidates[:1]).tolist() == scores[:1].tolist(), name


@pytest.mark.parametrize("cls", PROVIDERS, ids=names)
def test_a_provider_gives_walkable_points_and_the_same_for_the_same_seed(cls):
    for name in SITUATIONS:
        context, again = (situation(name)[0].context() for _ in range(2))
        candidates = cls().generate(context)
        assert len(candidates) or name not in ("crowded", "mesh")
        snapped, walkable = context.navigation.snap(candidates.positions)
        assert walkable.all(), name
        assert snapped == pytest.approx(candidates.positions, abs=1e-6), name
        lengths = np.linalg.norm(candidates.normals, axis=1)
        assert lengths == pytest.approx(np.sign(lengths)), name
        assert list(cls().generate(again)) == list(candidates), name


@pytest.mark.parametrize("name", SITUATIONS)
def test_with_everything_at_once_lazy_equals_exhaustive(name):
    scorers = [{"use": cls, "weight": 1 - index % 3} for index, cls in enumerate(SCORERS)]
    for entry in scorers:
        entry |= {"visibility_threshold": 0.99} if "path_safety" in entry["use"].name else {}
    agent, _ = situation(
        name,
        providers=PROVIDERS,
        scorers=scorers,
        settings={"candidates_per_provider": 12, "path_max_distance": 900},
    )
    spots = agent.top_hiding_spots(3)
    assert spots
    assert spots == agent.top_hiding_spots(3, exhaustive=True)
