import math

import numpy as np
import pytest
import shapely

from outwit.plugins.cover import (
    Actor,
    CoverNode,
    Foliage,
    Level,
    Light,
    Squad,
    Sun,
    World,
    Zone,
)
from tests.scenes import agent_in, block, field, generate, slab


def points(name, agent, **parameters):
    """The positions, rounded and in order."""
    return sorted(
        map(tuple, (generate(name, agent, **parameters).positions.round(2) + 0.0).tolist())
    )


def polar(name, agent, centre=(0, 0), **parameters):
    """The distances and the bearings, in degrees, of the positions from a centre."""
    x, y = (generate(name, agent, **parameters).positions[:, :2] - centre).T
    return np.hypot(x, y), np.degrees(np.arctan2(y, x))


def test_automatic_cover_needs_a_hidden_point_with_an_obstacle_close_by():
    level = field(block(8, -1, 9, 1), block(-1, 2, 1, 3))
    agent = agent_in(
        level, (0, 0), [(0, -1)], settings={"search_radius": 10, "candidates_per_provider": 4}
    )
    candidates = generate("automatic_cover", agent, rings=1)
    assert candidates.positions == pytest.approx(np.array([(10, 0, 0)]))
    assert candidates.normals.tolist() == [[1, 0, 0]]
    assert points("automatic_cover", agent, rings=1, max_cover_distance=8) == [
        (0, 10, 0),
        (10, 0, 0),
    ]


def test_directional_nodes_face_away_from_every_threat():
    nodes = [
        CoverNode((5, 0), (1, 0)),
        CoverNode((6, 0), (1, 1)),
        CoverNode((7, 0), (-1, 0)),
        CoverNode((8, 0)),
    ]
    agent = agent_in(field(markers=nodes), (0, 9), [(0, 0)])
    assert [x for x, *_ in points("directional_cover_node", agent, acceptance_angle=89)] == [5]
    assert [x for x, *_ in points("directional_cover_node", agent, acceptance_angle=91)] == [5, 6]
    agent.threats.append(Actor((5.5, -20)))
    assert [x for x, *_ in points("directional_cover_node", agent, acceptance_angle=91)] == [6]


def test_opposite_threats_leads_away_from_their_mean_direction():
    settings = {"search_radius": 8, "candidates_per_provider": 4}
    distances, bearings = polar(
        "opposite_threats",
        agent_in(field(), (0, 0), [(3, 0), (0, 40)], settings=settings),
        jitter=0,
    )
    assert (distances, bearings) == (pytest.approx([2, 4, 6, 8]), pytest.approx([-135] * 4))
    between = agent_in(field(), (0, 0), [(3, 0), (-9, 0)], settings=settings)
    assert np.abs(polar("opposite_threats", between, jitter=0)[1]) == pytest.approx([90] * 4)


def test_shadow_is_as_long_as_the_light_makes_it():
    world = World(field(block(0, -50, 1, 50, 4)))
    agent = agent_in(
        world, (-1, 0), settings={"search_radius": 12, "candidates_per_provider": 2000}
    )
    assert points("shadow", agent) == []
    world.sun = Sun((1, 0, -1))
    world.add(Light((3, 0, 8), name="lamp"))
    xs = [x for x, *_ in points("shadow", agent)]
    assert (min(xs), max(xs)) == pytest.approx((1.4, 5), abs=0.15)
    xs = [x for x, *_ in points("shadow", agent, dominant_light="lamp")]
    assert (min(xs), max(xs)) == pytest.approx((-3, -0.4), abs=0.15)


def test_tactical_zone_samples_zones_of_its_type_on_their_storey():
    thin = shapely.Polygon([(0, 0), (9, 9), (9, 9.1)])
    zones = [
        Zone(thin),
        Zone(shapely.box(-9, -9, -5, -5), "overwatch", base=3),
        Zone(shapely.box(40, 40, 45, 45)),
    ]
    agent = agent_in(field(slab(-10, -10, 10, 10, 3), markers=zones))
    found = generate("tactical_zone", agent).positions
    assert len(found) == 64
    assert shapely.intersects_xy(thin, *found[:, :2].T).all()
    assert set(found[:, 2]) == {0}
    assert {z for *_, z in points("tactical_zone", agent, target_zone_type="overwatch")} == {3}


def test_vertical_layer_looks_above_and_below_but_not_here():
    level = field(*(slab(-20, -20, 20, 20, z) for z in (3, 6, 9)), block(8, -1, 9, 1, 2, base=6))
    agent = agent_in(level, (0, 0, 3), settings={"search_radius": 10})
    candidates = generate("vertical_layer", agent, rings=1, samples_per_ring=1)
    assert candidates.positions == pytest.approx(np.array([(10, 0, 0), (10, 0, 6)]))
    assert candidates.normals.tolist() == [[0, 0, 0], [1, 0, 0]]
    assert {z for *_, z in points("vertical_layer", agent, layers_above=2, layers_below=0)} == {
        6,
        9,
    }


def test_voxel_grid_finds_points_in_bushes_but_not_in_walls():
    bushes = [block(4, -1, 6, 1, blocks="sight"), block(-1, 5.2, 1, 7, blocks="sight")]
    level = field(*bushes, block(-6, -1, -4, 1), markers=[Foliage(shapely.box(-1, -6, 1, -4))])
    agent = agent_in(level, settings={"search_radius": 5})
    assert points("voxel_grid", agent, resolution=3, collision_check_size=0) == [
        (0, -5, 0),
        (5, 0, 0),
    ]
    assert points("voxel_grid", agent, resolution=3) == [(0, -5, 0), (0.25, 5.25, 0), (5, 0, 0)]


def test_advance_cover_is_ahead_and_beside_an_obstacle():
    level = field(block(1, 7, 9, 8), block(-1, -8, 1, -7))
    agent = agent_in(level, (0, 0), [(0, 30)], settings={"candidates_per_provider": 300})
    found = generate("advance_cover", agent, search_angle=60).positions
    assert len(found) > 20
    assert shapely.distance(shapely.points(found), level.obstacles[0].shape).max() <= 1.5
    distances, bearings = polar("advance_cover", agent, search_angle=60)
    assert 5 <= distances.min() <= distances.max() <= 10
    assert 57 < bearings.min() < 65
    facing_south = agent_in(level, Actor((0, 0), (0, -1)))
    assert polar("advance_cover", facing_south)[1].max() < -45


def test_choke_point_is_the_middle_of_a_narrow_passage():
    level = field(block(5, -50, 8, -1), block(5, 1, 8, 10), block(5, 14, 8, 50))
    found = generate("choke_point", agent_in(level)).positions
    assert len(found) >= 3
    assert found[:, 1] == pytest.approx(0, abs=1e-5)
    assert np.abs(found[:, 0] - 6.5).max() <= 1.7
    assert {y for _, y, _ in points("choke_point", agent_in(level), max_passage_width=4)} == {0, 12}
    assert points("choke_point", agent_in(level), wall_scan_range=1.9) == []
    bridge = Level([slab(-9, -9, 0, 9), slab(0, 2, 5, 4), slab(5, -9, 9, 9)])
    assert {y for _, y, _ in points("choke_point", agent_in(bridge, (-3, 0)))} == {3}


def test_corner_edge_stands_off_each_end_of_a_wall():
    agent = agent_in(field(block(5, -2, 6, 3), block(-50, -4, 50, -3.5, 1.5, blocks="sight")))
    candidates = generate("corner_edge", agent)
    assert points("corner_edge", agent) == [(4.4, -2, 0), (4.4, 3, 0)]
    assert candidates.normals.tolist() == [[-1, 0, 0]] * 2
    assert points("corner_edge", agent, scan_range=4.5) == []
    assert points("corner_edge", agent, corner_offset=1, edge_depth_sensitivity=6) == [(4, 3, 0)]


def test_room_clearance_fans_out_from_a_corner_within_sight_of_it():
    level = field(block(5, -50, 6, 3))
    side = round(5 - math.sqrt(2), 2), round(math.sqrt(2), 2)
    fan = [(3, 3, 0), (side[0], round(3 - side[1], 2), 0), (side[0], round(3 + side[1], 2), 0)]
    assert points("room_clearance", agent_in(level), points_per_corner=3) == fan
    screened = field(*level.obstacles, block(4.2, 3.5, 4.6, 3.9))
    assert fan[2] not in points("room_clearance", agent_in(screened), points_per_corner=3)


def test_flank_points_alternate_between_the_targets_sides():
    agent = agent_in(field(), (20, 5), [Actor((5, 5), (1, 0))])
    distances, bearings = polar(
        "flank_point", agent, (5, 5), min_flank_angle=100, arc_width=30, flank_distance=7
    )
    assert distances == pytest.approx([7] * 64)
    for side in (bearings[::2], -bearings[1::2]):
        assert 100 <= side.min() < 105 < 125 < side.max() <= 130


def test_pincer_takes_the_side_that_the_allies_leave_empty():
    agent = agent_in(field(), (9, 9), [(0, 0)], allies=[(-5, -5), (20, -20)])
    distances, bearings = polar("pincer_formation", agent, engagement_distance=6)
    assert distances == pytest.approx([6] * 64)
    assert (bearings.min(), bearings.max()) == pytest.approx((60, 120), abs=0.5)
    agent.allies = [Actor((5, 0)), Actor((-5, 0))]
    assert abs(polar("pincer_formation", agent)[1].mean()) == pytest.approx(90)


ROOT2 = math.sqrt(2)


@pytest.mark.parametrize(
    ("shape", "slots"),
    [
        ("line", [(-2, 0), (2, 0), (-4, 0)]),
        ("file", [(0, -2), (0, -4), (0, -6)]),
        ("wedge", [(-ROOT2, -ROOT2), (ROOT2, -ROOT2), (-2 * ROOT2, -2 * ROOT2)]),
        ("vee", [(-ROOT2, ROOT2), (ROOT2, ROOT2), (-2 * ROOT2, 2 * ROOT2)]),
        ("diamond", [(-ROOT2, -ROOT2), (ROOT2, -ROOT2), (0, -2 * ROOT2)]),
    ],
)
def test_formation_slots_turn_with_the_leader(shape, slots):
    world = World(field())
    leader = agent_in(world, Actor((0, 0), (0, 1), velocity=(0, -3)))
    members = [agent_in(world, (9, 9)) for _ in slots]
    Squad([*members, leader], leader)
    for member, slot in zip(members, slots, strict=True):
        found = generate("squad_formation", member, shape=shape, spacing=2).positions[:, :2]
        assert found[0] == pytest.approx(slot)
        assert 1.5 < np.linalg.norm(found - slot, axis=1).max() <= 2
        moving = generate(
            "squad_formation", member, shape=shape, spacing=2, use_body_orientation=False
        )
        assert -moving.positions[0, :2] == pytest.approx(slot)
    assert points("squad_formation", leader) == []
    assert points("squad_formation", leader, fallback_provider="current_position") == [(0, 0, 0)]


def test_vantage_points_are_high_and_have_a_view():
    closet = block(-11, -15, -10.5, 15, 3, base=4)
    level = field(
        slab(5, -15, 15, 15, 4), slab(-13.5, -15, -10.5, 15, 4), slab(-5, 5, 4, 15, 1.9), closet
    )
    found = generate(
        "vantage_point",
        agent_in(level, (0, 0), [(45, 0)], settings={"candidates_per_provider": 200}),
    ).positions
    assert len(found) > 30
    assert set(found[:, 2]) == {4}
    assert found[:, 0].min() > 5
    assert points("vantage_point", agent_in(level), min_height_advantage=4.1) == []
