import numpy as np
import pytest

from outwit.plugins.cover import Actor, CoverNode, Level, Link
from tests import oracles
from tests.scenes import agent_in, block, field, generate, slab


def test_current_position_is_where_the_agent_can_stand():
    candidates = generate("current_position", agent_in(field(block(0.1, -1, 2, 1))))
    assert candidates.positions == pytest.approx(np.array([(-0.3, 0, 0)]))


def test_rings_share_the_candidates_evenly():
    agent = agent_in(field(), (1, 2), settings={"search_radius": 30, "candidates_per_provider": 31})
    exact = generate("navmesh_ring", agent, jitter=0)
    radii = np.hypot(*(exact.positions[:, :2] - (1, 2)).T)
    assert radii == pytest.approx([10] * 10 + [20] * 10 + [30] * 11)
    assert exact.positions.mean(axis=0) == pytest.approx([1, 2, 0])
    assert not exact.normals.any()
    strays = np.linalg.norm(
        generate("navmesh_ring", agent, jitter=1).positions - exact.positions, axis=1
    )
    assert 0 < strays.min() < strays.max() < 2**0.5


def test_a_ring_point_in_a_wall_moves_out_or_is_dropped():
    level = field(block(9, -3, 20, 3), block(-20, -5, -5, 5))
    agent = agent_in(level, settings={"search_radius": 10, "candidates_per_provider": 2})
    assert generate("navmesh_ring", agent, rings=1, jitter=0).positions == pytest.approx(
        np.array([(8.6, 0, 0)])
    )


def test_behind_obstacle_lies_past_the_far_face():
    level = field(
        block(3, -1, 5, 1),
        block(5, -1, 8, 1),
        block(-1, 4, 1, 6, blocks="sight"),
        block(-5, -1, -4, 1, 0.8),
    )
    candidates = generate(
        "behind_obstacle", agent_in(level, settings={"candidates_per_provider": 4})
    )
    assert candidates.positions == pytest.approx(np.array([(8.6, 0, 0), (0, 6.6, 0)]))
    assert candidates.normals == pytest.approx(np.array([(1, 0, 0), (0, 1, 0)]))


def test_behind_obstacle_gives_nothing_where_there_is_no_room_behind():
    level = Level([slab(-9, -9, 3.3, 9)], [block(3, -9, 3.1, 9)])
    assert len(generate("behind_obstacle", agent_in(level))) == 0


def test_cover_nodes_that_can_be_stood_on():
    nodes = [
        CoverNode((6.1, 0), (2, 0)),
        CoverNode((4, 0)),
        CoverNode((0, 45)),
        CoverNode((-49, -49)),
    ]
    candidates = generate("cover_node", agent_in(field(block(2, -2, 6, 2), markers=nodes)))
    assert candidates.positions == pytest.approx(np.array([(6.4, 0, 0), (0, 45, 0)]))
    assert candidates.normals.tolist() == [[1, 0, 0], [0, 0, 0]]


@pytest.mark.parametrize(
    ("obstacles", "threats"),
    [
        pytest.param([block(20, 3, 20.1, 3.1)], [(-5, 0)], id="a thin pole"),
        pytest.param([block(9, 9, 10, 10, blocks="sight")], [(-5, 0)], id="a bush"),
        pytest.param([block(-45, 5, -44, 5.2)], [(-49, 5)], id="a shadow from beyond the radius"),
        pytest.param(
            [block(10, 5, 10.3, 5.3), block(10, -5.3, 10.3, -5)],
            [(0, 10), (0, -10)],
            id="shadows that cross",
        ),
    ],
)
def test_blind_spot_finds_small_cover(obstacles, threats):
    level = field(*obstacles)
    candidates = generate("blind_spot", agent_in(level, (0, 0), threats))
    assert 0 < len(candidates) <= 64
    assert np.hypot(*candidates.positions[:, :2].T).max() <= 30 + 1e-6
    for position in candidates.positions:
        assert not any(
            oracles.is_clear(level, (*at, 1.7), position + (0, 0, 1.7)) for at in threats
        )


@pytest.mark.parametrize("x", range(20, 26))
def test_blind_spot_finds_the_only_cover_far_beyond_many_kerbs(x):
    kerbs = [block(at, 3, at + 0.5, 12, 0.6) for at in range(-12, x, 3)]
    level, settings = field(*kerbs, block(x, -0.1, x + 0.2, 0.1)), {"candidates_per_provider": 4}
    found = generate("blind_spot", agent_in(level, (0, 0), [(-2, 0)], settings=settings))
    assert found.positions[:, :2] == pytest.approx(np.array([(x + 0.6, 0)]), abs=0.01)


def test_blind_spot_finds_the_floor_above():
    level = field(slab(-9, -9, 9, 9, 3), links=[Link((10, 0, 0), (8, 0, 3))])
    candidates = generate("blind_spot", agent_in(level, (1, 0), [Actor((0, 0))]))
    assert set(candidates.positions[:, 2]) == {3}


def test_blind_spot_keeps_the_nearest_and_gives_nothing_in_the_open():
    level = field(block(4, -20, 5, 20), block(1, 1, 2, 2))
    agent = agent_in(level, (0, 0), [(-9, 1.5)], settings={"candidates_per_provider": 1})
    assert generate("blind_spot", agent).positions[0] == pytest.approx([2.4, 1.5, 0], abs=0.6)
    assert len(generate("blind_spot", agent_in(field(), (0, 0), [(5, 5)]))) == 0
