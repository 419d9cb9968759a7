"""Where glTF's and OBJ's specifications put each part, and what they call it."""

import base64
import json
import math

import DracoPy
import numpy as np
import pytest

import outwit
from outwit.plugins.space.formats.mesh.gltf import read_gltf
from tests.editors import block, gltf, obj, quad, save

FLOOR, CRATE = quad(0, 0, 10, 10), block(4, 4, 6, 6, 0, 2)
# A triangle that faces up, in glTF's axes.
CORNERS = np.array([(0, 0, 0), (1, 0, 0), (0, 0, -1)])
QUARTER_TURN = (0, math.sqrt(0.5), 0, math.sqrt(0.5))  # About y: x goes to -z.
KINDS = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "f4": 5126}


def view(document, data):
    uri = "data:;base64," + base64.b64encode(data).decode()
    document["buffers"].append({"uri": uri, "byteLength": len(data)})
    document["bufferViews"].append(
        {"buffer": len(document["buffers"]) - 1, "byteLength": len(data)}
    )
    return len(document["bufferViews"]) - 1


def accessor(document, rows, kind="f4", **keys):
    rows = np.array(rows, kind).reshape(len(rows), -1)
    shape = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[rows.shape[1]]
    table = {"componentType": KINDS[kind], "count": len(rows), "type": shape}
    document["accessors"].append(table | {"bufferView": view(document, rows.tobytes())} | keys)
    return len(document["accessors"]) - 1


def one_mesh(points=CORNERS, **node):
    document = {"nodes": [{"mesh": 0, **node}], "buffers": [], "bufferViews": [], "accessors": []}
    primitive = {"attributes": {"POSITION": accessor(document, points)}}
    return document | {"meshes": [{"primitives": [primitive]}]}, primitive


def sparse(document, rows, values):
    indices = {"bufferView": view(document, bytes(rows)), "componentType": 5121}
    changed = {"bufferView": view(document, np.array(values, "f4").tobytes())}
    return {"count": len(rows), "indices": indices, "values": changed}


@pytest.fixture
def triangles(tmp_path):
    return lambda document: read_gltf(save(tmp_path / "a.gltf", document))[0].decode()


def test_a_fan_turns_about_its_first_vertex(triangles):
    points = np.array([(0, 0, 0), (2, 0, 0), (2, 0, -2), (1, 0, -3), (0, 0, -2)])
    document, primitive = one_mesh(points[::-1])
    primitive |= {"mode": 6, "indices": accessor(document, [4, 3, 2, 1, 0], "u1")}
    assert triangles(document).tolist() == points[[(0, 1, 2), (0, 2, 3), (0, 3, 4)],].tolist()


def test_a_sparse_accessor_changes_its_view_or_else_zeros(triangles):
    document, _ = one_mesh()
    document["accessors"][0]["sparse"] = sparse(document, [1], [(5, 0, 0)])
    assert triangles(document).tolist() == [[[0, 0, 0], [5, 0, 0], [0, 0, -1]]]
    del document["accessors"][0]["bufferView"]
    assert triangles(document).tolist() == [[[0, 0, 0], [5, 0, 0], [0, 0, 0]]]
    document["accessors"][0]["sparse"] = sparse(document, [3], [(5, 0, 0)])
    with pytest.raises(outwit.InputError, match="sparse accessor has an index"):
        triangles(document)


def test_a_nodes_morph_weights_replace_its_meshs(triangles):
    document, primitive = one_mesh(scale=[2, 2, 2])
    shifts = [(0, 4, 0)] * 3, [(1, 0, 0)] * 3
    primitive["targets"] = [{"POSITION": accessor(document, each)} for each in shifts]
    assert triangles(document)[0] == pytest.approx(2 * CORNERS)
    document["meshes"][0]["weights"] = [0.25, 0]
    assert triangles(document)[0] == pytest.approx(2 * CORNERS + (0, 2, 0))
    document["nodes"][0]["weights"] = [0, 1]
    assert triangles(document)[0] == pytest.approx(2 * CORNERS + (2, 0, 0))


def test_an_instance_is_placed_within_its_node(triangles):
    document, _ = one_mesh(scale=[10, 10, 10])
    attributes = {
        "TRANSLATION": accessor(document, [(3, 0, 0), (0, 1, 0)]),
        "ROTATION": accessor(document, [(0, 90, 0, 90), (0, 0, 0, 127)], "i1", normalized=True),
        "SCALE": accessor(document, [(2, 1, 1), (-1, 1, 1)]),
    }
    document["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    turned, mirrored = triangles(document)
    assert turned == pytest.approx(np.array([(30, 0, 0), (30, 0, -20), (20, 0, 0)]))
    assert mirrored.tolist() == [[0, 10, -10], [-10, 10, 0], [0, 10, 0]]


@pytest.mark.parametrize("is_compressed", [False, True])
def test_joints_alone_place_a_skinned_mesh(triangles, is_compressed):
    document, primitive = one_mesh(skin=0, translation=[99, 0, 0])
    document["nodes"] += [{"translation": [0, 4, 0], "children": [2]}, {"rotation": QUARTER_TURN}]
    # The first joint was bound at y = 2, so it lifts by 2. The second lifts by 4, and turns.
    binds = [[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -2, 0, 1], np.eye(4).ravel()]
    document["skins"] = [{"joints": [1, 2], "inverseBindMatrices": accessor(document, binds)}]
    joints = np.array([(0, 1, 0, 0)] * 3, "u1")
    weights = np.array([(1, 0, 0, 0), (0, 1, 0, 0), (0.5, 0.5, 0, 0)], "f4")
    primitive["attributes"] |= {
        "JOINTS_0": accessor(document, joints, "u1"),
        "WEIGHTS_0": accessor(document, weights),
    }
    if is_compressed:
        further = {5: joints, 6: weights}
        data = DracoPy.encode(
            CORNERS.astype("f4"), np.array([(0, 1, 2)]), generic_attributes=further
        )
        ids = [each["unique_id"] for each in DracoPy.decode(data).attributes]
        numbers = {"POSITION": min({*ids} - {5, 6}), "JOINTS_0": 5, "WEIGHTS_0": 6}
        packed = {"bufferView": view(document, data), "attributes": numbers}
        primitive["extensions"] = {"KHR_draco_mesh_compression": packed}
        for each in primitive["attributes"].values():
            del document["accessors"][each]["bufferView"]
    found = sorted(triangles(document)[0].round(3).tolist())
    assert found == [[-0.5, 3, -0.5], [0, 2, 0], [0, 4, -1]]


def test_a_strip_with_a_fallback_for_draco_is_still_a_strip(triangles):
    document, primitive = one_mesh([*CORNERS, (1, 0, -1)])
    primitive |= {"mode": 5, "extensions": {"KHR_draco_mesh_compression": {"bufferView": 0}}}
    assert len(triangles(document)) == 2


def test_every_integer_may_be_written_as_a_decimal(load):
    document = gltf([FLOOR, CRATE], [{"mesh": 0, "children": [1]}, {"mesh": 1}])
    level = load(json.loads(json.dumps(document), parse_int=float), "a.gltf")
    assert len(level.terrain.triangles) == 14


@pytest.mark.parametrize(
    "damage",
    [
        lambda d: d["accessors"][1].pop("bufferView"),
        lambda d: d["accessors"][1].update(count=10**9),
        lambda d: d["bufferViews"][1].update(buffer=7),
        lambda d: d["nodes"][1].update(scale=[1, None, 1]),
        lambda d: d["nodes"][1].update(mesh=7),
    ],
)
def test_a_part_that_is_left_out_is_never_a_reason_to_refuse(load, damage):
    document = gltf([FLOOR, CRATE], [{"mesh": 0, "children": [1]}, {"mesh": 1, "name": "Grass"}])
    damage(document)
    with pytest.raises(outwit.InputError):
        load(document, "a.gltf")
    assert len(load(document, "a.gltf", ignore="Grass").terrain.triangles) == 2
    for name in ("Grass-noimp", "SkyBox"):
        document["nodes"][1]["name"] = name
        assert len(load(document, "a.gltf").terrain.triangles) == 2


@pytest.mark.parametrize(
    ("lines", "encoding", "pattern"),
    [
        ("o Büsche", "utf-8", "BÜSCHE"),
        ("o Büsche", "latin-1", "Büsche"),
        ("o Bu\u0308sche", "utf-8", "B?sche"),
        ("o 低\u3000木", "utf-8", "低\u3000木"),
        ("o Voilà", "utf-8", "Voilà"),
        ("o Tree#2 # an oak", "utf-8", "Tree#2"),
        ("g Bush01 Foliage", "utf-8", "Foliage"),
        ("g Bush01\tFoliage", "utf-8", "Bush01"),
        ("g Big bush", "utf-8", "Big bush"),
        ("g Foliage\no Fern\nf 1 2 3\no Bush", "utf-8", "Foliage"),
    ],
)
def test_an_objs_part_is_ignored_by_any_of_its_names(load, lines, encoding, pattern):
    text = f"o Floor\n{obj(FLOOR)}{lines}\n{obj(CRATE)}"
    assert len(load(text.encode(encoding), "a.obj", ignore=pattern).terrain.triangles) == 2


def test_a_group_within_an_object_ends_with_it(load):
    text = f"o Bush\ng Leaves\n{obj(CRATE)}v nan 0 0\nf -1 -2 -3\no Floor\n{obj(FLOOR)}"
    assert len(load(text, "a.obj", ignore="Leaves").terrain.triangles) == 2


def test_a_face_may_come_before_its_vertices(load):
    assert load("f 1 2 3\nv 0 0 0\nv 9 0 0\nv 0 0 -9\n", "a.obj").bounds == (0, 0, 9, 9)


def test_free_form_surfaces_are_not_left_out_in_silence(load, caplog):
    load(f"{obj(FLOOR)}surf 0 1 0 1 1 2 3 4\n", "a.obj")
    assert "free-form" in caplog.text
