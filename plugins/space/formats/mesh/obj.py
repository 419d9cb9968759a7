"""The faces of a Wavefront OBJ file."""

from __future__ import annotations

import codecs
import re
from pathlib import Path

import numpy as np
import shapely

from outwit import InputError, quote, read_bytes, read_text
from outwit.plugins.space.formats.mesh.parts import Part, is_not_imported
from outwit.plugins.space.geometry.points import Floats


def read_obj(path: Path) -> list[Part]:
    """A part for each object and group. A concave face keeps its hollow."""
    data = read_bytes(path)
    # Names and comments may be in any 8-bit encoding.
    is_marked = data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    source = (
        read_text(path)
        if is_marked
        else data.decode("latin-1").replace("\r\n", "\n").replace("\r", "\n")
    )
    points: list[list[float]] = []
    # By object and group, and then by their number of corners.
    faces: dict[tuple[str, str], dict[int, list[list[int]]]] = {}
    owner = ("", "")
    # Only numbers run on after a backslash: a comment or a name may end in a Windows folder.
    source = re.sub(r"(?m)^[ \t]*[vf][ \t](?:[^#\n]*\\\n)+", _joined, source)
    for number, line in enumerate(source.split("\n"), start=1):
        kind, *words = line.partition("#")[0].split() or [""]
        try:
            if kind in ("v", "f") and len(words) < 3:
                raise ValueError
            if kind == "v":
                points.append([float(word) for word in words[:3]])
            elif kind in ("o", "g"):
                owner = (" ".join(words), "") if kind == "o" else (owner[0], " ".join(words))
            elif kind == "f":
                given = [int(word.partition("/")[0]) for word in words]
                if not all(0 < abs(each) <= len(points) for each in given):
                    raise ValueError
                faces.setdefault(owner, {}).setdefault(len(given), []).append(
                    [each - (each > 0) + len(points) * (each < 0) for each in given]
                )
        except ValueError:
            needs = "3 numbers" if kind == "v" else "3 or more vertices that come before it"
            raise InputError(
                f"line {number}: {quote(line)} needs {needs}; it may be truncated"
            ) from None
    corners = np.array(points).reshape(-1, 3)
    if not (np.abs(corners) < 1e12).all():
        raise InputError("a corner is not a finite point")
    return [
        Part(
            name or group or "faces",
            (group,),
            np.concatenate([_triangulated(corners[rows]) for rows in by_size.values()]),
            "not imported" if is_not_imported(name) or is_not_imported(group) else None,
        )
        for (name, group), by_size in faces.items()
    ]


def _joined(lines: re.Match[str]) -> str:
    return lines[0].replace("\\\n", " ")


def _triangulated(faces: Floats) -> Floats:
    """Triangles of (n, k, 3) faces: a fan, where all its triangles face the same way."""
    fans = np.stack(np.broadcast_arrays(faces[:, :1], faces[:, 1:-1], faces[:, 2:]), axis=2)
    normals = np.cross(fans[:, :, 1] - fans[:, :, 0], fans[:, :, 2] - fans[:, :, 0])
    face_normals = normals.sum(axis=1)
    is_fan = ((normals * face_normals[:, None]).sum(axis=2) >= 0).all(axis=1)
    parts = [fans[is_fan].reshape(-1, 3, 3)]
    for face, normal, fan in zip(faces[~is_fan], face_normals[~is_fan], fans[~is_fan], strict=True):
        # Seen along its normal, with the third axis as a z that the triangulation carries along.
        order = np.roll(np.arange(3), 2 - int(np.abs(normal).argmax()))
        try:
            found = shapely.constrained_delaunay_triangles(shapely.Polygon(face[:, order]))
            cut = shapely.get_coordinates(found, include_z=True).reshape(-1, 4, 3)[
                :, :3, order.argsort()
            ]
        except shapely.errors.GEOSException:
            cut = fan
        is_reversed = np.cross(cut[:, 1] - cut[:, 0], cut[:, 2] - cut[:, 0]) @ normal < 0
        parts.append(np.where(is_reversed[:, None, None], cut[:, ::-1], cut))
    return np.concatenate(parts)
