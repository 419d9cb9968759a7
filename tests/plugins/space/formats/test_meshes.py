import copy
import math
import pickle

import numpy as np
import pytest
import shapely

import outwit
from outwit.plugins.cover import Actor, Door, Obstacle, World
from outwit.plugins.space.meshes.sheet_baker import SheetBaker
from outwit.plugins.space.survey import Survey
from tests.editors import block, glb, gltf, obj, quad, save
from tests.scenes import agent_in

YARD = quad(0, 0, 20, 10) + block(9, 0, 10, 6, 0, 2.5)
MIRRORED = gltf(
    [quad(-6, -6, 6, 6), block(-0.5, -0.5, 0.5, 0.5, 0, 1)],
    [
        {"scale": [-1, 1, 1], "children": [1, 2]},
        {"mesh": 0},
        {"mesh": 1, "translation": [2, 0, -3]},
    ],
)


def test_an_unwelded_seam_is_one_floor(load):
    level = load(obj(quad(-4, 0, 0.99999, 4) + quad(1.00001, 0, 6, 4)), "a.obj")
    assert len(Survey(level, 0.4).island_areas) == 1
    assert level.navigation().path((-3, 1), (5, 3)).length == pytest.approx(math.hypot(8, 2))


@pytest.mark.parametrize(
    ("content", "name"), [(MIRRORED, "a.gltf"), (glb(MIRRORED), "A.GLB")], ids=["text", "binary"]
)
def test_a_mirrored_floor_is_walkable_and_its_crate_is_mirrored(load, content, name):
    level = load(content, name)
    assert level.navigation().path((-4, -4), (4, -4)).length == pytest.approx(8)
    hits = level.sight.cast([(-2, 0, 0.5), (2, 0, 0.5)], [(-2, 5, 0.5), (2, 5, 0.5)])
    assert hits.distance == pytest.approx([2.5, math.inf], abs=1e-4)
    assert hits.normal[0] == pytest.approx((0, -1, 0))
    assert level.frame.to_file((-2, 3, 0)).tolist() == [-2, 0, -3]


@pytest.mark.parametrize("up", ["y", "z"])
def test_a_path_keeps_the_radius_from_a_wall(load, up):
    path = load(obj(YARD, up), "a.obj", up=up).navigation(0.4).path((5, 2), (14, 2))
    gap = shapely.LineString(path.points).distance(shapely.box(9, 0, 10, 6))
    assert 0.35 <= gap <= 0.6


@pytest.mark.parametrize(
    ("between", "options", "joined"),
    [
        (quad(4, 0, 8, 3, 0, 3), {}, True),
        (quad(4, 0, 8, 3, 0, 3), {"slope": 30}, False),
        ([f for k in range(10) for f in block(4 + 0.4 * k, 0, 8, 3, 0, 0.3 * (k + 1))], {}, True),
        ([f for k in range(5) for f in block(4 + 0.8 * k, 0, 8, 3, 0, 0.6 * (k + 1))], {}, False),
        (quad(4, 0, 8, 3, 0, 3) + block(2, 0, 3, 3, 1.5, 4), {}, False),
        (quad(4, 0, 8, 3, 0, 3) + block(2, 0, 3, 3, 1.5, 4), {"headroom": 1.2}, True),
        (quad(4, 1.2, 8, 1.8, 0, 3), {}, False),
    ],
    ids=["ramp", "too steep", "stairs", "steps too high", "low beam", "short body", "too narrow"],
)
def test_slope_step_headroom_and_radius_decide_what_joins(load, between, options, joined):
    level = load(obj(quad(0, 0, 4, 3) + between + quad(8, 0, 12, 3, 3)), "a.obj", **options)
    assert bool(level.navigation(0.4).path((1, 1.5, 0), (11, 1.5, 3))) == joined


@pytest.mark.parametrize(("height", "passes"), [(0.2, [1, 1]), (None, [0, 1]), (2.5, [0, 0])])
def test_a_body_passes_under_what_is_higher_than_itself(load, height, passes):
    beams = block(4, 0, 5, 4, 0.6, 5) + block(14, 0, 15, 4, 2.2, 5)
    navigation = load(obj(quad(0, 0, 20, 4) + beams), "a.obj").navigation(0.2, height)
    assert [navigation.path((10, 2), (x, 2)) is not None for x in (1, 19)] == passes


def test_a_door_on_a_mesh_swings_without_a_bake(load, monkeypatch):
    world = World(load(obj(YARD), "a.obj"))
    through = world.level.navigation().path((5, 2), (14, 2)).length
    world.add_obstacle(Door(shapely.box(9.4, 6, 9.6, 10), name="d"))
    assert world.level.navigation().path((5, 2), (14, 2)) is None
    monkeypatch.delattr(SheetBaker, "tiles")
    world.open_door("d")
    assert world.level.navigation().path((5, 2), (14, 2)).length == pytest.approx(through)
    assert world.level.sight.clear((5, 8, 1), (14, 8, 1))[0]
    world.shut_door("d")
    assert not world.level.sight.clear((5, 8, 1), (14, 8, 1))[0]
    assert len(Survey(world.level, 0.4).island_areas) == 3  # One is the top of the wall.


def test_storeys_lie_over_each_other(load):
    level = load(obj(quad(0, 0, 20, 8) + quad(4, 0, 12, 3, 0, 3) + quad(12, 0, 20, 8, 3)), "a.obj")
    assert level.ground((16, 6)).tolist() == [[16, 6, 0]]
    path = level.navigation().path((16, 6), (16, 6, 3))
    assert path.points[:, 0].min() < 5.5
    assert level.sight.clear(path.points[:-1] + (0, 0, 0.4), path.points[1:] + (0, 0, 0.4)).all()
    assert not level.sight.clear((16, 6, 1), (16, 6, 4))[0]


def test_a_concave_face_keeps_its_hollow(load):
    corners = [(10, 4), (4, 4), (4, 10), (0, 10), (0, 0), (10, 0)]
    level = load(obj([[(x, y, 0) for x, y in corners]]), "a.obj")
    assert level.sight.clear([(5, 5, 1), (3, 3, 1)], [(5, 5, -1), (3, 3, -1)]).tolist() == [
        True,
        False,
    ]


def test_far_from_the_origin_a_low_ray_still_misses_the_ground(load):
    level = load(obj(quad(5000, 5000, 5020, 5020, 0, 2)), "a.obj")
    points = level.ground(np.random.default_rng(0).uniform(5001, 5019, (400, 2))) + (0, 0, 0.002)
    assert level.sight.clear(points[::2], points[1::2]).all()


def test_an_engines_navmesh_is_walked_as_it_is(load, tmp_path):
    # Its seams are unwelded, and the middle quad meets the others partway along their edges.
    walkable = quad(1, 1, 8, 9) + quad(8.00002, 7, 11, 9) + quad(11, 1, 19, 9)
    level = load(obj(YARD), "a.obj", navmesh=save(tmp_path / "nav.obj", obj(walkable)))
    assert level.navigation().path((5, 3), (14, 3)).length == pytest.approx(5 + 3 + 5, abs=1e-3)
    assert not level.sight.clear((5, 3, 1), (14, 3, 1))[0]


def test_an_agent_hides_on_a_mesh_that_pickles_and_changes(load):
    level = pickle.loads(pickle.dumps(load(obj(YARD), "a.obj")))
    [spot] = agent_in(
        World(level), (13, 8), [Actor((2, 2))], extends="cover/default"
    ).top_hiding_spots(1)
    assert spot.hidden
    assert spot.position[0] > 10
    shut = level.changed([Obstacle(shapely.box(9, 6, 10, 10), name="gate")])
    assert shut.navigation().path((5, 2), (14, 2)) is None
    assert not shut.sight.clear((5, 8, 1), (14, 8, 1))[0]
    assert shut.changed(remove="gate").navigation().path((5, 2), (14, 2))


def test_a_wall_is_as_thick_as_its_faces_are_apart(load):
    entry, way_out = load(obj(YARD), "a.obj").sight.pierce((5, 2, 1), (15, 2, 1))
    assert (entry.distance[0], way_out.distance[0]) == pytest.approx((4, 5), abs=1e-4)


def test_a_floor_on_its_side_is_refused_with_the_fix(load):
    with pytest.raises(outwit.InputError, match="check --up"):
        load(obj(quad(0, 0, 9, 9), up="z"), "a.obj")


def test_the_inside_of_a_block_is_no_floor_unless_it_is_the_whole_level(load):
    level = load(obj(quad(0, 0, 20, 20) + block(5, 5, 10, 10, 0, 3)), "a.obj")
    assert level.ground((7, 7)).tolist() == [[7, 7, 3]]
    assert not level.navigation().nearest((7, 7, 0), 1.0, 1.0)[1][0]
    assert load(obj(block(0, 0, 9, 9, 0, 3)), "a.obj").navigation().path((1, 1, 0), (8, 8, 0))


@pytest.mark.parametrize("line", ["# from C:\\maps\\", "usemtl stone\\"])
def test_a_backslash_continues_only_a_line_of_numbers(load, line):
    corners = "v 0 0 0\nv 9 0 \\\n0\nv 9 0 9\nv 0 0 9\nv 50 0 50\n"
    assert load(f"{line}\n{corners}f 1 \\\n2 \\\n3 4\n", "a.obj").bounds == (0, -9, 9, 0)


@pytest.mark.parametrize("name", ["a.gltf", "a.glb"])
def test_a_mesh_may_hang_from_a_camera(load, name):
    nodes = [{"camera": 0, "translation": [3, 0, 0], "children": [1]}, {"mesh": 0}]
    lens = {"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1, "aspectRatio": 1}}
    document = gltf([quad(0, 0, 4, 4)], nodes) | {"cameras": [lens]}
    assert load(glb(document) if name == "a.glb" else document, name).bounds == (3, 0, 7, 4)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda d: d["accessors"][1].pop("bufferView"), "uncompressed"),
        (lambda d: d.update(meshes={"crate": {}}), "glTF 1"),
    ],
)
def test_a_crate_that_cannot_be_placed_is_never_left_out_in_silence(load, change, cause):
    change(document := copy.deepcopy(MIRRORED))
    with pytest.raises(outwit.InputError, match=f"(?=.*{cause}).*export"):
        load(document, "a.gltf")


@pytest.mark.parametrize(
    ("up", "options", "hint"),
    [("z", {}, "--up z"), ("y", {"up": "z"}, "--up y"), ("y", {"scale": 100}, "scale=N")],
)
def test_other_axes_or_units_get_a_warning(load, caplog, up, options, hint):
    load(obj(YARD), "a.obj")
    assert not caplog.text
    load(obj(YARD, up), "a.obj", **options)
    assert hint in caplog.text


def test_a_navmesh_that_does_not_fit_is_named_with_the_fix(load, tmp_path, caplog):
    load(obj(YARD), "a.obj", navmesh=save(tmp_path / "nav.obj", obj(quad(1, 1, 8, 9, 0.3))))
    assert not caplog.text
    load(obj(YARD), "a.obj", navmesh=save(tmp_path / "nav.obj", obj(quad(-8, 1, -1, 9))))
    assert "same axes and units" in caplog.text
    with pytest.raises(outwit.InputError, match="export it as OBJ"):
        load(obj(YARD), "a.obj", navmesh=save(tmp_path / "nav.tres", "[gd_resource]"))
