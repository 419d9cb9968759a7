import math
import os
import pickle
import random
import subprocess
import sys

import attrs
import numpy as np
import pytest

import outwit
from outwit.plugins.cover import Actor, Candidates, CoverNode, Frame, Level, World, load_level
from tests import oracles
from tests.data import DATA, ROOT, blocked_cells, needs_data
from tests.scenes import agent_in, block, field, random_level, slab, walkable_points


@attrs.frozen
class At(outwit.Provider):
    points: tuple[tuple[float, ...], ...]

    def generate(self, context):
        return Candidates.from_points(self.points)


def spots_at(level, points, at, threats, **keys):
    spots = agent_in(level, at, threats, providers=[At(points)], **keys).top_hiding_spots(99)
    return sorted(spots, key=lambda spot: spot.position.tolist())


def test_no_spot_beyond_a_wall_across_the_floor_is_chosen():
    level = Level([slab(0, 0, 10, 10)], [block(0, 6, 10, 7)])
    for preset in ("cover/standard", "cover/default"):
        assert agent_in(level, (5, 5), [(5, 1)], pipeline=preset).top_hiding_spots(9) == []
    assert [s.position[1] for s in spots_at(level, [(5, 9), (5, 2)], (5, 5), [])] == [2]


@pytest.mark.parametrize(
    ("settings", "finds"),
    [({}, True), ({"search_radius": 45}, False), ({"path_max_distance": 45}, False)],
)
def test_the_default_looks_further_afield_but_never_past_a_limit(settings, finds):
    level = Level([slab(-20, -20, 70, 20)], [block(50, -5, 51, 5)])
    agent = agent_in(level, (0, 0), [(-10, 0)], pipeline="cover/default", settings=settings)
    assert [spot.position[0] > 51 for spot in agent.top_hiding_spots()] == [True] * finds
    assert agent.pipeline.run(agent.context()).fallback == ("further afield" if finds else None)


def test_a_spot_on_a_table_top_is_never_chosen():
    spots = spots_at(field(slab(4, -1, 6, 1, 1)), [(5, 0, 1), (4.1, 0.9, 1), (8, 0, 0)], (0, 0), [])
    assert [spot.position.tolist() for spot in spots] == [[8, 0, 0]]


def test_a_candidate_just_off_the_mesh_is_scored_where_the_route_ends():
    (spot,) = spots_at(
        field(block(4, -1, 6, 1)), [(3.9, 0)], (0, 0), [(-6.4, 0)], scorers=["distance"]
    )
    assert spot.position == pytest.approx([3.6, 0, 0])
    assert spot.path.points[-1] == pytest.approx(spot.position)
    assert spot.score == pytest.approx(10 / 30)


@pytest.mark.parametrize(("y_down", "side"), [(False, "right"), (True, "left")])
def test_only_a_spot_near_the_end_of_a_wall_can_peek(y_down, side):
    level = field(block(0, 0, 4, 0.5), frame=Frame(y_down=y_down))
    middle, end = spots_at(level, [(3.7, -0.5), (2, -0.5)], Actor((9, -5), radius=0), [(3.7, 10)])
    assert (middle.hidden, middle.peek_sides) == (True, ())
    assert (end.hidden, end.peek_sides) == (True, (side,))
    assert getattr(end, f"peek_{side}_position") == pytest.approx([4.3, -0.5, 0])


def test_there_is_no_leaning_through_a_wall():
    level = field(block(0, 0, 4, 0.5), block(3.9, -2, 4, 0, blocks="movement"))
    (spot,) = spots_at(level, [(3.7, -0.5)], Actor((0, -5), radius=0), [(3.7, 10)])
    assert spot.peek_sides == ()


def test_a_spot_says_which_stance_it_needs():
    level = field(block(4, 1, 5, 9, 1.2), block(4, -9, 5, -1))
    arguments = (level, [(5.5, 5), (5.5, -5), (0, 9)], (0, 0), [(-10, 0)])
    spots = spots_at(*arguments, settings={"stance": "crouching"})
    assert [(spot.hidden, spot.stance, spot.peek_sides) for spot in spots] == [
        (False, "standing", ()),
        (True, "standing", ()),
        (True, "crouching", ("over",)),
    ]
    assert [spot.hidden for spot in spots_at(*arguments)] == [False, True, False]


def test_the_standard_preset_turns_desperate_when_every_route_is_exposed():
    agent = agent_in(field(block(20, -1, 21, 1)), (0, 0), [(-5, 0)], pipeline="cover/standard")
    decision = agent.pipeline.run(agent.context())
    assert decision.fallback == "desperate"
    assert decision.best.position == pytest.approx([21.6, 0, 0])


def test_the_default_goes_the_long_way_round_if_it_must():
    fence = block(-60, 2, 60, 2.1, blocks="movement")
    level = field(fence, block(-1, 8, 1, 9), size=70)
    (spot,) = agent_in(level, (0, 0), [(0, -5)], pipeline="cover/default").top_hiding_spots()
    assert spot.hidden
    assert spot.path.length > 120


def test_the_default_keeps_its_spot_while_the_threat_wobbles():
    level = field(block(3, 5, 5, 6), block(-5, 5, -3, 6))
    agent = agent_in(level, (0, 3), [(0.01, -10)], pipeline="cover/default")
    agent.actor.position = held = agent.top_hiding_spots()[0].position
    for query in range(100):
        agent.threats[0].position = (0.01 * (-1) ** query, -10)
        assert agent.top_hiding_spots()[0].position == pytest.approx(held)


def tied_choice(seed):
    nodes = [CoverNode(point) for point in ((5, 0), (0, 5), (-5, 0), (0, -5))]
    world = World(field(markers=nodes), seed=seed)
    agent = agent_in(world, providers=["cover_node"], scorers=["reachability"])
    return agent.top_hiding_spots()[0].position.tolist()


def test_a_tie_is_broken_alike_in_every_process_and_leaves_global_randomness_alone():
    before = random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002
    assert len({tuple(tied_choice(seed)) for seed in range(30)}) == 4
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before  # noqa: NPY002
    code = "from tests.plugins.cover.test_hiding import tied_choice; print(tied_choice(7))"
    for hash_seed in ("1", "2"):
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        printed = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, env=environment)
        assert printed.decode().strip() == str(tied_choice(7))


def test_asking_changes_nothing_and_a_snapshot_stays_as_it_was_taken():
    agent = agent_in(field(), Actor((0, 0), data={"ammo": 1}), [(5, 0)], providers=["navmesh_ring"])
    first, context = agent.top_hiding_spots(3), agent.context()
    assert agent.top_hiding_spots(3) == first
    agent.actor.data["ammo"], agent.threats[0].position[0] = 0, 9
    assert (context.agent.data, context.threats[0].position.tolist()) == ({"ammo": 1}, [5, 0, 0])
    assert agent.pipeline.run(pickle.loads(pickle.dumps(context)), 3).choices == first


def test_an_agent_deep_inside_a_wall_is_refused():
    agent = agent_in(field(block(-1, -5, 5, 5)), pipeline="cover/default")
    with pytest.raises(
        outwit.InputError, match=r"agent at \(0, 0, 0\) is inside a wall.*\(-1.4, 0, 0\)"
    ):
        agent.top_hiding_spots()


@pytest.mark.parametrize("key", ["candidates_per_provider", "search_radius"])
def test_settings_beyond_the_limits_are_refused_on_loading(toolkit, key):
    with pytest.raises(outwit.InputError, match=f"settings: {key}: expected a number from"):
        toolkit.pipeline("cover/default", settings={key: 10**9})


@pytest.mark.parametrize("seed", range(12))
def test_lazy_and_exhaustive_queries_choose_alike(seed):
    rng = np.random.default_rng(seed)
    level = random_level(rng, count=25)
    at, *threats = walkable_points(rng, level, 0.4, 2 + seed % 3)
    for preset in ("cover/standard", "cover/default"):
        agent = agent_in(level, at, threats, pipeline=preset, providers=["navmesh_ring"])
        for count in (1, 4):
            spots = agent.top_hiding_spots(count)
            assert spots
            assert spots == agent.top_hiding_spots(count, exhaustive=True)
        for spot in spots:
            head = spot.position + (0, 0, 1.7 if spot.stance == "standing" else 0.9)
            assert not any(oracles.is_clear(level, each + (0, 0, 1.7), head) for each in threats)


def exposed_situation(rng, oracle, cells):
    """An agent's place, and one to three threats that each see it."""
    while True:
        at = cells[rng.integers(len(cells))] + rng.uniform(0.41, 0.59, 2)
        near = cells[np.abs(cells - at).max(axis=1) < 25]
        others = near[rng.integers(len(near), size=40)] + rng.uniform(0.1, 0.9, (40, 2))
        watching, count = others[oracle.seen_by(at, others)], rng.integers(1, 4)
        if len(watching) >= count:
            return at, watching[:count]


def find_rate(path, situations, radius):
    """How many situations the default solves, and how many it or a dense search does."""
    level, blocked = load_level(path), blocked_cells(path)
    oracle, cells = oracles.GridOracle(blocked), np.argwhere(~blocked)[:, ::-1]
    lattice = radius * np.mgrid[-1:1:241j, -1:1:241j].reshape(2, -1).T
    lattice = lattice[np.hypot(*lattice.T) <= radius]
    rng = np.random.default_rng(0)
    agent = agent_in(level, pipeline="cover/default", settings={"search_radius": radius})
    solved = possible = 0
    for _ in range(situations):
        at, threats = exposed_situation(rng, oracle, cells)
        agent.actor.position, agent.threats = at, [Actor(each) for each in threats]
        found = np.array([spot.position[:2] for spot in agent.top_hiding_spots()]).reshape(-1, 2)
        if len(found):
            assert math.dist(found[0], at) <= radius + 1e-6
            assert oracle.reachable(at, found, 0.4)[0]
            assert oracle.hidden(threats, found)[0]
            solved += 1
        dense = () if len(found) else (at + lattice)[oracle.reachable(at, at + lattice, 0.4)]
        possible += bool(len(found) or oracle.hidden(threats, dense).any())
    return solved, possible


@needs_data
@pytest.mark.parametrize("path", sorted(DATA.glob("movingai/*/*.map")), ids=lambda path: path.stem)
@pytest.mark.parametrize("radius", [30, 75])
def test_the_default_finds_cover_wherever_a_dense_search_does(path, radius):
    solved, possible = find_rate(path, 200, radius)
    assert possible > 100
    assert solved >= 0.99 * possible
