"""Random levels whose parts touch exactly, which rounding turns into slivers and cracks.

Each is drawn on a lattice, then turned to any angle and moved far from the origin. Set
OUTWIT_LEVELS to try more of them than the suite does.
"""

import itertools
import math
import os
from unittest import mock

import numpy as np
import pytest
import shapely
from shapely import affinity

from outwit.plugins.cover import Floor, Level, Obstacle
from outwit.plugins.space.navigation.baking import tiles
from tests.scenes import block, ramp, slab

LEVELS = int(os.environ.get("OUTWIT_LEVELS", "40"))
SIDE = 14
STEP, HEADROOM = 0.4, 1.8
HAIR = 1e-4


class Placement:
    """A turn about the origin, and then a move. A file may keep only some of the decimals."""

    def __init__(self, degrees=0.0, offset=(0.0, 0.0), decimals=None):
        self.decimals = decimals
        cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        self.matrix = np.array([[cosine, sine, 0], [-sine, cosine, 0], [0, 0, 1]])
        self.offset = np.array([*offset, 0.0])
        self.terms = [cosine, -sine, sine, cosine, *offset]

    def points(self, points):
        return np.asarray(points) @ self.matrix + self.offset

    def back(self, points):
        return (points - self.offset) @ self.matrix.T

    def level(self, floors, obstacles):
        def moved(part):
            shape = affinity.affine_transform(part.shape, self.terms)
            if self.decimals is None:
                return shape
            return shapely.transform(
                shape, lambda xy: xy.round(self.decimals), include_z=shape.has_z
            )

        return Level(
            [Floor(moved(each), each.height) for each in floors],
            [Obstacle(moved(each), each.height, each.base) for each in obstacles],
        )


def random_parts(rng):
    """A ground with steps, decks and ramps on it, and obstacles of which many are flush."""
    pitch = rng.choice([0.8, 1.0, 1.6])

    def corners(most):
        low = rng.integers(0, SIDE - 1, 2)
        return np.concatenate((low, low + rng.integers(1, most + 1, 2)))

    floors, obstacles = [slab(0, 0, SIDE * pitch, SIDE * pitch)], []
    boxes = [corners(7) for _ in range(rng.integers(1, 6))]
    for box in boxes:
        if rng.random() < 0.6:
            floors.append(slab(*box * pitch, rng.choice([0.15, 0.3, 0.4, 0.7, 1.0, 1.8, 3.0])))
        else:
            ends = [rng.choice([0.0, 0.0, 0.4]), rng.choice([0.3, 0.4, 1.0, 1.8, 3.0])]
            floors.append(ramp(*box * pitch, *rng.permutation(ends)))
    for _ in range(rng.integers(2, 12)):
        box = corners(4)
        if rng.random() < 0.4:
            box, side = boxes[rng.integers(len(boxes))].copy(), rng.integers(4)
            box[(side + 2) % 4] = box[side] + rng.choice([-1, 1])
        base, height = [(0, 9), (0, 9), (0, 3), (0, 1), (2, 1)][rng.integers(5)]
        shape = shapely.envelope(shapely.box(*box * pitch))
        if rng.random() < 0.25:
            shape = shapely.Polygon(np.delete(shape.exterior.coords[:4], rng.integers(4), 0))
        obstacles.append(Obstacle(shape, height, base))
    return floors, obstacles


def plane_of(floor):
    """(a, b, c), for a floor whose z is a * x + b * y + c."""
    corners = np.nan_to_num(shapely.get_coordinates(floor.shape, include_z=True))[:3]
    return np.linalg.solve(np.c_[corners[:, :2], np.ones(3)], corners[:, 2] + floor.height)


def check_path(points, floors, obstacles, radius):
    """That the path stays on a floor, and keeps the radius from obstacles and the level's rim."""
    legs = [(a, b) for a, b in itertools.pairwise(points) if math.dist(a[:2], b[:2]) > HAIR]
    samples = np.concatenate([points, *(np.linspace(a, b, 25) for a, b in legs)])
    spots, z = shapely.points(samples[:, :2]), samples[:, 2]
    planes = np.array([plane_of(each) for each in floors])
    over = np.array([shapely.dwithin(each.shape, spots, HAIR) for each in floors])
    heights = planes[:, :2] @ samples[:, :2].T + planes[:, 2:]
    assert (over & (np.abs(heights - z) < 1e-3)).any(axis=0).all(), "off every floor"
    rim = shapely.union_all([shapely.force_2d(each.shape) for each in floors]).boundary
    assert shapely.distance(rim, spots).min() >= radius - HAIR, "too near the rim"
    # Within a radius the floor may step or slope over a low obstacle, or under a high one.
    leeway = (STEP + np.abs(planes[:, 0]).max() * radius) * (radius > 0) + 1e-3
    for each in obstacles:
        in_the_way = (each.base + each.height > z + leeway) & (each.base < z + HEADROOM - leeway)
        gaps = shapely.distance(each.shape.buffer(-HAIR), spots[in_the_way])
        assert (gaps > max(radius - HAIR, 0)).all(), "too near an obstacle"


def check_level(seed):
    rng = np.random.default_rng(seed)
    floors, obstacles = random_parts(rng)
    radius = rng.choice([0.0, 0.23, 0.37, 0.61])
    degrees = rng.choice([0, 45, rng.uniform(0, 360)], p=[0.1, 0.1, 0.8])
    offset = rng.uniform(-1, 1, 2) * rng.choice([0, 1e3, 1e5, 9e6])
    placement = Placement(degrees, offset, rng.choice([None, None, 6, 5]))
    upright = Level(floors, obstacles).navigation(radius)
    with mock.patch.object(tiles, "_MOST_CORNERS", rng.choice([250, 20])):
        turned = placement.level(floors, obstacles).navigation(radius)

    places = rng.uniform(0, floors[0].shape.bounds[2], (40, 3)) * (1, 1, 0.2)
    places, is_walkable = upright.nearest(places, 0.0)
    places = places[is_walkable][:8]
    moved = placement.points(places)
    routes = [turned.router(start).to(moved) for start in moved]
    lengths = np.array([each.lengths for each in routes])
    for path in filter(None, (each.path(row) for each in routes for row in range(len(places)))):
        check_path(placement.back(path.points), floors, obstacles, radius)
    assert lengths == pytest.approx(lengths.T, abs=1e-3), "longer one way than the other"
    if placement.decimals is None:
        expected = np.array([upright.router(start).to(places).lengths for start in places])
        assert lengths == pytest.approx(expected, abs=1e-3), "changed by turning the level"
    for goal, length in zip(moved[1:], lengths[0, 1:] if len(moved) else (), strict=True):
        path = turned.path(moved[0], goal)
        assert (path.length if path else np.inf) == pytest.approx(length, abs=1e-3), "aimed"


# Level 964 has a wall of no length, 1636 a ring of cells with no area, and 2454 a slit whose walls
# cross. 8969 has a cell that is turned over, and 29280 a floor with a crack through its middle. The
# others have slivers that lead past a wall.
@pytest.mark.parametrize(
    "seed", [*range(LEVELS), 964, 1636, 2454, 3001, 4660, 6389, 8969, 9941, 29280]
)
def test_paths_keep_clear_stay_on_a_floor_and_are_as_long_both_ways(seed):
    check_level(seed)


@pytest.mark.parametrize("degrees", [0, 12, 20, 60, 88])
def test_a_house_that_is_flush_with_its_slab_is_passed_at_a_full_radius(degrees):
    floors, house = [slab(0, 0, 30, 30), slab(10, 10, 20, 18, 0.15)], block(10, 10, 20, 10.3)
    placement = Placement(degrees)
    navigation = placement.level(floors, [house]).navigation(0.4)
    path = navigation.path(*placement.points([(15, 8, 0), (15, 20, 0)]))
    gap = shapely.LineString(placement.back(path.points)).distance(house.shape)
    assert gap == pytest.approx(0.4, abs=1e-6)


@pytest.mark.parametrize("degrees", [0, 14, 90, 145, 268])
def test_a_body_keeps_its_radius_from_the_tip_of_a_ledge(degrees):
    # The side of the ramp is a step as far as x = 4, and a ledge from there on.
    floors, placement = [slab(-5, -5, 15, 15), ramp(0, 0, 10, 10, 0, 1)], Placement(degrees)
    navigation = placement.level(floors, []).navigation(0.5)
    path = navigation.path(*placement.points([(6, -2, 0), (6, 2, 0.6)]))
    gap = shapely.LineString(placement.back(path.points)).distance(shapely.Point(4, 0))
    assert gap == pytest.approx(0.5, abs=1e-4)


@pytest.mark.parametrize("seed", [22, 49, 142, 1032, 1787])
def test_a_heap_of_flush_boxes_leaves_a_thin_body_all_of_the_floor_between_them(seed):
    rng = np.random.default_rng(seed)
    degrees = rng.choice([0, 45, rng.uniform(0, 360)])
    placement = Placement(degrees, rng.uniform(-1, 1, 2) * rng.choice([0, 1e3, 1e5]))
    pitch, shapes = rng.choice([0.4, 0.5, 1]), []
    for _ in range(70):
        low = rng.integers(0, 40, 2) * pitch
        shapes.append(shapely.box(*low, *(low + rng.integers(1, 5, 2) * pitch)))
        if rng.random() >= 0.8:
            disc, is_round = shapely.Point(low).buffer(pitch, quad_segs=3), rng.random() < 0.5
            shapes[-1] = disc if is_round else affinity.rotate(shapes[-1], rng.uniform(0, 90))
    floor = shapely.box(0, 0, 42 * pitch, 42 * pitch)
    graph = placement.level([Floor(floor)], map(Obstacle, shapes)).navigation(0).graph
    cells = shapely.polygons([corners for _, corners in graph.nodes(data="corners")])
    expected = (floor - shapely.union_all(shapes)).area
    assert shapely.area(cells).sum() == pytest.approx(expected, abs=1e-3)


def test_no_path_leads_between_two_corners_that_only_rounding_parts():
    walls = [block(-1, -1, 0.3, 0.3), block(0.1 + 0.2, 0.1 + 0.2, 2, 2)]
    assert Level([slab(-1, -1, 2, 2)], walls).navigation(0).path((0, 1), (1, 0)) is None


def test_a_wall_a_micron_thick_stays():
    level = Level([slab(0, 0, 9, 9)], [block(4, -1, 4 + 1e-6, 4), block(1, 7, 2, 7 + 1e-6)])
    assert level.navigation(0).path((1, 0), (7, 0)).length == pytest.approx(10, abs=1e-4)
