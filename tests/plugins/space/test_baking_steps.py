"""The steps of a bake, each against figures worked out on paper or a plain shapely call."""

import itertools
import math

import numpy as np
import pytest
import shapely

from outwit.plugins.cover import Floor, Level, Obstacle
from outwit.plugins.space.geometry.shapes import as_shapes, cross, edges_of, without
from outwit.plugins.space.navigation.baking import seams, tiles
from outwit.plugins.space.navigation.baking.clearance import MOST_REACH, strips_along, with_strips
from outwit.plugins.space.navigation.baking.slivers import without_slivers
from outwit.plugins.space.navigation.baking.surfaces import Body
from outwit.plugins.space.navigation.mesh_navigation import mesh_of


def test_edges_join_where_they_are_opposed_and_within_a_step():
    edges = [
        [(0, 0, 0), (10, 0, 0)],
        [(12, 0, 0), (8, 0, 0)],
        [(4, 0, 0.8), (0, 0, 0)],  # A ramp's side, which is a step as far as x = 2.
        [(5, 0, 0), (6, 0, 0)],  # The same way as the first.
        [(7, 0.001, 0), (6, 0.001, 0)],  # Too far aside.
        [(7, 0, 3), (6, 0, 3)],  # On another storey.
    ]
    found = sorted(zip(*seams.joints(np.array(edges, float), 0.4), strict=True))
    expected = [(0, 0, 0.2), (0, 0.8, 1), (1, 0.5, 1), (2, 0.5, 1)]
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_every_pair_in_a_heap_of_edges_is_a_joint():
    edges = np.array([[(0, 0, 0), (1, 2, 0)], [(1, 2, 0), (0, 0, 0)]] * 9, float)
    assert np.bincount(seams.joints(edges, 0.4)[0]).tolist() == [9] * 18


def test_a_triangle_is_split_to_match_two_neighbours_on_each_storey():
    flat = [[(0, 0), (4, 0), (2, 3)], [(1, 0), (0, 0), (1, -1)], [(4, 0), (1, 0), (1, -1)]]
    triangles = np.concatenate([np.dstack((flat, np.full((3, 3), z))) for z in (0.0, 3.0)])
    edges = seams.edges_of_triangles(triangles)
    split, origins = seams.split_at_joints(triangles, np.arange(18), edges, 0.4)
    assert origins.tolist() == [0, 0, 0, 0, 1, 2, 3, 3, 3, 3, 4, 5]
    areas = cross(split[:, 1] - split[:, 0], split[:, 2] - split[:, 0]) / 2
    assert np.bincount(origins, areas) == pytest.approx([6, 0.5, 1.5] * 2)
    twins, edges = seams.twins_of(split, 0.4), seams.edges_of_triangles(split)
    assert np.count_nonzero(twins == seams.NO_TWIN) == 8
    assert np.array_equal(edges[twins >= 0], edges[twins[twins >= 0], ::-1])


@pytest.mark.parametrize("side", [3, 30])
def test_taking_out_polygons_in_groups_is_taking_out_their_union(side):
    rng = np.random.default_rng(side)
    discs = shapely.buffer(shapely.points(rng.uniform(0, side, (80, 2))), 1, quad_segs=2)
    field = shapely.box(-1, -1, side + 3, side + 3)
    assert (without(field, discs) ^ (field - shapely.union_all(discs))).area < 1e-9


@pytest.mark.parametrize("degrees", range(0, 180, 13))
def test_a_gap_is_pinched_shut_only_if_it_is_a_hair_wide(degrees):
    for gap, parts in ((1e-6, 2), (1e-4, 1)):
        notched = shapely.Polygon([(0, 0), (9, 0), (9, 5), (4, gap), (0, 5)])
        shape = without_slivers(shapely.affinity.rotate(notched, degrees))
        assert shapely.get_num_geometries(shape) == parts


@pytest.mark.parametrize("is_shared", [False, True])
def test_strips_cover_the_radius_and_little_more(is_shared):
    rng, body = np.random.default_rng(0), Body(0.5, 0.4, 1.8, is_shared)
    for corners in itertools.islice(itertools.cycle((3, 5, 12)), 12):
        angles = (np.arange(corners) + rng.uniform(0, 0.4, corners)) * math.tau / corners
        spokes = np.column_stack((np.cos(angles), np.sin(angles)))
        star = shapely.Polygon(spokes * rng.uniform(2, 6, (corners, 1)))
        strips = strips_along(edges_of(star)[::-1, ::-1], body)
        for grown in (shapely.union_all([star, *strips]), *with_strips(as_shapes([star]), body)):
            assert (star.buffer(0.5 - 1e-9) - grown).area < 1e-9
            assert star.buffer(0.501 * MOST_REACH).covers(grown)


@pytest.mark.parametrize("size", [(0, 1.8), (0.39, 1.8), (0.9, 1.8), (0.3, 1.0)])
def test_a_mesh_is_the_same_whichever_sizes_were_baked_before(size, monkeypatch):
    monkeypatch.setattr(tiles, "_MOST_CORNERS", 60)
    rng = np.random.default_rng(0)
    discs = shapely.buffer(shapely.points(rng.uniform(0, 80, (60, 2))), 2, quad_segs=1)
    things = [Obstacle(disc, 2, rng.choice([0, 1.2]), name=str(n)) for n, disc in enumerate(discs)]
    floors = [Floor(shapely.Point(40, 40).buffer(45))]
    level = Level(floors, things[:-2])
    level.navigation(0.4)
    level = level.changed(things[-2:], ["0", "1"])
    ours, alone = level.navigation(*size), Level(floors, level.obstacles).navigation(*size)
    np.testing.assert_equal(mesh_of(ours)[:4], mesh_of(alone)[:4])


def test_a_new_radius_finds_no_surfaces_again(monkeypatch):
    level = Level([Floor(shapely.box(0, 0, 30, 30))], [Obstacle(shapely.box(4, 0, 5, 4))])
    level.navigation(0.4)
    monkeypatch.delattr(tiles, "surfaces_in")
    assert level.navigation(0).path((1, 0), (8, 0)).length == pytest.approx(11)
