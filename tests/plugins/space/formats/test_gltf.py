import base64
import sys

import DracoPy
import meshopt
import numpy as np
import pytest
import trimesh

import outwit
from outwit.plugins.space.formats.mesh.gltf import read_gltf
from tests.editors import block, glb, gltf, obj, quad, save

FLOOR, CRATE = quad(0, 0, 10, 10), block(4, 4, 6, 6, 0, 2)
# A floor of 8 x 4 m, in units of 1/16 m.
POINTS = np.array([(0, 0, 0), (0, 0, -64), (-128, 0, -64), (-128, 0, 0)])
FACES = np.array([(0, 1, 2), (0, 2, 3)], dtype=np.uint32)


def has_crate(level):
    return not level.sight.clear((1, 5, 1), (9, 5, 1))[0]


@pytest.mark.parametrize(
    ("parent", "options", "is_kept"),
    [
        ({"extensions": {"KHR_node_visibility": {"visible": False}}}, {}, False),
        ({"extensions": {"KHR_node_visibility": {}}}, {}, True),
        ({"name": "Draft-noimp"}, {}, False),
        ({"name": "Draft_NOIMP.001"}, {}, False),
        ({"name": "Hull-occonly"}, {}, False),
        ({"name": "noimp-crate"}, {}, True),
        ({"name": "Crate-colonly"}, {}, True),
        ({"name": "Props"}, {"ignore": "prop?"}, False),
    ],
)
def test_a_node_is_left_out_with_all_that_hangs_from_it(load, parent, options, is_kept):
    nodes = [{"mesh": 0, "children": [1]}, parent | {"children": [2]}, {"mesh": 1, "name": "Crate"}]
    level = load(gltf([FLOOR, CRATE], nodes), "a.gltf", **options)
    assert has_crate(level) == is_kept
    ignored = [(r.source[:18], r.number) for r in level.readings if not r.read_as]
    assert ignored == [("triangles of Crate", 12)] * (not is_kept)


def test_an_objs_objects_are_left_out_by_name_too(load, caplog):
    text = f"o Floor\n{obj(FLOOR)}o Big crate\n{obj(CRATE)}"
    assert not has_crate(load(text, "a.obj", ignore=["big*"]))
    assert not has_crate(load(text.replace("crate", "crate-noimp"), "a.obj"))
    assert has_crate(load(text, "a.obj", ignore="Barrel"))
    assert "'Big crate', 'Floor'" in caplog.text


@pytest.mark.parametrize("name", ["world", "Scene", "1", "twin"])
def test_no_name_changes_where_a_node_is(load, name):
    nodes = [
        {"name": name, "translation": [50, 0, 0], "children": [1]},
        {"name": "twin", "mesh": 0},
    ]
    assert load(gltf([FLOOR], nodes), "a.gltf").bounds == (50, 0, 60, 10)


@pytest.mark.parametrize("mode", [4, 5])
@pytest.mark.parametrize("scale", [(1, 1, 1), (-1, 2, 3)])
def test_transforms_and_strips_agree_with_trimesh(tmp_path, mode, scale):
    # A turn by 30 degrees, in single precision as exporters save it.
    matrix = [0.8660254, 0, -0.5, 0, 0, 1, 0, 0, 0.5, 0, 0.8660254, 0, 1, 2, 3, 1]
    child = {"mesh": 0, "rotation": [0.1, 0.7, 0.5, -0.5], "scale": scale, "translation": [4, 5, 6]}
    document = gltf([CRATE], [{"matrix": matrix, "children": [1]}, child])
    document["meshes"][0]["primitives"][0]["mode"] = mode
    [part] = read_gltf(path := save(tmp_path / "a.glb", glb(document)))
    assert part.decode() == pytest.approx(trimesh.load_mesh(path, process=False).triangles, 1e-12)


def packed(data, views, accessor, scale=1 / 16, required=(), **primitive):
    """A document of one primitive, whose positions and indices are the first two views."""
    uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    indices = {"count": 6, "type": "SCALAR", "componentType": 5125}
    accessors = [{"count": 4, "type": "VEC3"} | accessor, indices]
    if len(views) == 2:
        accessors = [each | {"bufferView": row} for row, each in enumerate(accessors)]
    return {
        "nodes": [{"mesh": 0, "scale": [scale] * 3}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, **primitive}]}],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"uri": uri, "byteLength": len(data)}, {"byteLength": 1000}],
        "extensionsRequired": list(required),
    }


def views_of(*blocks):
    starts = np.cumsum([0, *map(len, blocks)]).tolist()
    return [
        {"buffer": 0, "byteOffset": start, "byteLength": len(block)}
        for start, block in zip(starts, blocks, strict=False)
    ]


def padded(points, kind):
    return np.pad(points, ((0, 0), (0, 1))).astype(kind)


@pytest.mark.parametrize(
    ("kind", "accessor", "scale", "left"),
    [
        ("<i2", {"componentType": 5122}, 1 / 16, -8),
        ("<i2", {"componentType": 5122, "normalized": True}, 32767 / 16, -8),
        # The least byte is clamped to -1, as -127 is.
        ("i1", {"componentType": 5120, "normalized": True}, 127 / 16, -127 / 16),
    ],
)
def test_quantised_positions_are_scaled(load, kind, accessor, scale, left):
    blocks = (rows := padded(POINTS, kind)).tobytes(), FACES.tobytes()
    views = views_of(*blocks)
    views[0]["byteStride"] = rows[0].nbytes
    document = packed(b"".join(blocks), views, accessor, scale, ["KHR_mesh_quantization"])
    assert load(document, "a.gltf").bounds == pytest.approx((left, 0, 0, 4))


def with_meshopt(extension="EXT_meshopt_compression", cut=None):
    shapes = [("ATTRIBUTES", 4, 8), ("TRIANGLES", 6, 4)]
    blocks = [
        meshopt.encode_gltf_buffer(padded(POINTS, "<i2"), "ATTRIBUTES")[:cut],
        meshopt.encode_gltf_buffer(FACES.ravel(), "TRIANGLES"),
    ]
    views = [
        {"buffer": 1, "byteLength": count * stride, "byteStride": stride}
        | {"extensions": {extension: view | {"mode": mode, "count": count, "byteStride": stride}}}
        for view, (mode, count, stride) in zip(views_of(*blocks), shapes, strict=True)
    ]
    return packed(b"".join(blocks), views, {"componentType": 5122}, required=[extension])


def with_draco(extension="KHR_draco_mesh_compression", cut=None):
    data = DracoPy.encode(POINTS.astype(np.float32), FACES, quantization_bits=20)[:cut]
    own = {extension: {"bufferView": 0, "attributes": {"POSITION": 0}}}
    return packed(data, views_of(data), {"componentType": 5126}, 1 / 16, own, extensions=own)


COMPRESSIONS = [
    (with_meshopt, "EXT_meshopt_compression", "meshopt"),
    (with_meshopt, "KHR_meshopt_compression", "meshopt"),
    (with_draco, "KHR_draco_mesh_compression", "DracoPy"),
]


@pytest.mark.parametrize(("compress", "extension", "package"), COMPRESSIONS)
def test_a_compression_is_read_or_refused_by_name(load, monkeypatch, compress, extension, package):
    level = load(compress(extension), "a.gltf")
    assert level.bounds == pytest.approx((-8, 0, 0, 4), abs=1e-4)
    assert level.navigation().path((-7, 0.5), (-3, 3.5)).length == pytest.approx(5)
    with pytest.raises(outwit.InputError, match=f"{extension} data is damaged"):
        load(compress(extension, cut=20), "a.gltf")
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(outwit.InputError, match=f"needs {extension}.*pip install {package}"):
        load(compress(extension), "a.gltf")


def test_meshopt_data_is_not_unpacked_past_the_limit(load):
    document = with_meshopt()
    document["bufferViews"][0]["extensions"]["EXT_meshopt_compression"]["count"] = 10**9
    with pytest.raises(outwit.InputError, match="more than the limit"):
        load(document, "a.gltf")
