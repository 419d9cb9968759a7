"""Small files as editors save them."""

import base64
import json
import struct

import numpy as np
import shapely

TILESET = """<tileset firstgid="1" name="set" tilewidth="16" tileheight="16" tilecount="9">
 <tile id="0"><objectgroup><object id="1" x="0" y="0" width="4" height="16"/></objectgroup></tile>
 <tile id="2" type="Water"><properties><property name="surfable" value="0"/></properties></tile>
 <tile id="3"><properties><property name="Collides" type="bool" value="true"/></properties></tile>
</tileset>"""
WALL = (
    '<objectgroup name="Walls"><object id="9" x="0" y="144" width="16" height="16"/></objectgroup>'
)


def tmx(body, tileset=TILESET, **keys):
    keys = {
        "orientation": "orthogonal",
        "width": 10,
        "height": 10,
        "tilewidth": 16,
        "tileheight": 16,
    } | keys
    listed = " ".join(f'{key}="{value}"' for key, value in keys.items())
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<map {listed}>\n{tileset}\n{body}\n</map>\n'


def tiles(rows, name="Ground"):
    data = ",".join(str(gid) for row in rows for gid in row)
    size = f'width="{len(rows[0])}" height="{len(rows)}"'
    return f'<layer name="{name}" {size}><data encoding="csv">{data}</data></layer>'


def objects(*things, name="Collision"):
    return f'<objectgroup name="{name}">{"".join(things)}</objectgroup>'


def ldtk_level(name="One", cells=(1, 0, 0, 0, 0, 0), entities=(), **keys):
    grid = {"__gridSize": 16, "__cWid": 3, "__cHei": 2}
    layers = [
        {"__identifier": "Things", "__type": "Entities", **grid, "entityInstances": list(entities)},
        {"__identifier": "Grid", "__type": "IntGrid", **grid, "intGridCsv": list(cells)},
    ]
    return {"identifier": name, "pxWid": 48, "pxHei": 32, "layerInstances": layers} | keys


def ldtk(*levels, **keys):
    values = [{"value": 1, "identifier": "walls"}, {"value": 2, "identifier": "ladder"}]
    definitions = {"layers": [{"identifier": "Grid", "intGridValues": values}]}
    return {
        "jsonVersion": "1.5.3",
        "defs": definitions,
        "levels": list(levels),
        "worldLayout": "Free",
    } | keys


def geojson(*features):
    listed = [
        {"type": "Feature", "properties": given, "geometry": shapely.geometry.mapping(shape)}
        for shape, given in features
    ]
    return {"type": "FeatureCollection", "features": listed}


def quad(x0, y0, x1, y1, z0=0.0, z1=None):
    """A face with z up, which rises along x."""
    z1 = z0 if z1 is None else z1
    return [[(x0, y0, z0), (x1, y0, z1), (x1, y1, z1), (x0, y1, z0)]]


def block(x0, y0, x1, y1, z0, z1):
    """The six faces of a box, wound outwards."""
    (top,), (bottom,) = quad(x0, y0, x1, y1, z1), quad(x0, y0, x1, y1, z0)
    sides = [[bottom[k - 1], bottom[k], top[k], top[k - 1]] for k in range(4)]
    return [top, bottom[::-1], *sides]


def obj(faces, up="y"):
    lines = []
    for face in faces:
        lines += [f"v {x} {z} {-y}" if up == "y" else f"v {x} {y} {z}" for x, y, z in face]
        lines.append("f " + " ".join(str(-k) for k in range(len(face), 0, -1)))
    return "\n".join(lines) + "\n"


def gltf(meshes, nodes):
    """Meshes of z-up quads. The first node is the root."""
    document = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": nodes}
    data, views, accessors = b"", [], []
    for row, faces in enumerate(meshes):
        points = np.array(faces)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)[:, [0, 2, 1]] * (1, 1, -1)
        raw = points.astype("<f4").tobytes()
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": len(raw)})
        accessors.append(
            {"bufferView": row, "componentType": 5126, "count": len(points), "type": "VEC3"}
        )
        data += raw
    uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    return document | {
        "meshes": [{"primitives": [{"attributes": {"POSITION": k}}]} for k in range(len(meshes))],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(data), "uri": uri}],
    }


def glb(document):
    data = base64.b64decode(document["buffers"][0]["uri"].partition(",")[2])
    head = json.dumps(document | {"buffers": [{"byteLength": len(data)}]}).encode()
    head += b" " * (-len(head) % 4)
    chunks = (
        struct.pack("<I4s", len(head), b"JSON")
        + head
        + struct.pack("<I4s", len(data), b"BIN")
        + data
    )
    return struct.pack("<4s2I", b"glTF", 2, 12 + len(chunks)) + chunks


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    content = json.dumps(content, indent=1) if isinstance(content, dict) else content
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def in_pixels(level):
    """All of a level's obstacles as one shape, in its file's units."""
    union = shapely.union_all([each.shape for each in level.obstacles])
    return shapely.transform(union, level.frame.to_file)


def is_same(first, second):
    return first.symmetric_difference(second).area < 1e-6
