"""The faces of a Wavefront OBJ file."""

from __future__ import annotations

import codecs
import functools
import logging
import re
from pathlib import Path

import numpy as np
import shapely

from outwit import InputError, quote, read_bytes, read_text
from outwit.plugins.space.formats.mesh.parts import Part, is_not_imported
from outwit.plugins.space.geometry.points import Floats

_log = logging.getLogger("outwit")
# OBJ names no encoding. A byte that is no part of UTF-8 stands for its Latin-1 letter.
_STRAY_BYTES = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}
_NAME = re.compile(r"[^ \t]+")
# A part's faces, as rows of vertices, by their number of corners.
_Faces = dict[int, list[list[int]]]


def read_obj(path: Path) -> list[Part]:
    """A part for each object and set of groups. A concave face keeps its hollow."""
    points: list[list[float]] = []
    faces: dict[tuple[str, tuple[str, ...]], _Faces] = {}
    name, groups = "", tuple[str, ...]()
    # A group that opens just before an object holds objects. Any other ends with its object.
    is_new_group = holds_objects = has_surfaces = False
    highest, highest_at = 0, (0, "")
    for number, line in enumerate(_lines_of(path), start=1):
        kind, *words = line.partition("#")[0].split() or [""]
        try:
            if kind in ("v", "f") and len(words) < 3:
                raise ValueError
            if kind == "v":
                points.append([float(word) for word in words[:3]])
            elif kind == "f":
                given = [int(word.partition("/")[0]) for word in words]
                if 0 in given or min(given) < -len(points):
                    raise ValueError
                if max(given) > highest:
                    highest, highest_at = max(given), (number, line)
                faces.setdefault((name, groups), {}).setdefault(len(given), []).append(
                    [each - 1 if each > 0 else each + len(points) for each in given]
                )
                is_new_group = False
            elif kind == "g":
                groups, is_new_group, holds_objects = _names_in(line), True, False
            elif kind == "o":
                holds_objects |= is_new_group
                name, groups = " ".join(_names_in(line)), groups if holds_objects else ()
            elif kind == "surf":
                has_surfaces = True
        except ValueError:
            raise _bad_line(number, line, kind) from None
    if highest > len(points):
        raise _bad_line(*highest_at, "f")
    if has_surfaces:
        _log.warning("%s: its free-form (NURBS) surfaces are not read; export polygons", path)
    corners = np.array(points).reshape(-1, 3)
    return [_part(*owner, by_size, corners) for owner, by_size in faces.items()]


def _lines_of(path: Path) -> list[str]:
    data = read_bytes(path)
    if data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        source = read_text(path)
    else:
        source = data.decode("utf-8", "surrogateescape").replace("\r\n", "\n").replace("\r", "\n")
    # Only numbers run on after a backslash: a comment or a name may end in a Windows folder.
    return re.sub(r"(?m)^[ \t]*[vf][ \t](?:[^#\n]*\\\n)+", _joined, source).split("\n")


def _names_in(line: str) -> tuple[str, ...]:
    """The words after `o` or `g`. A # within a word, as in Tree#2, starts no comment."""
    return tuple(_NAME.findall(re.split(r"[ \t]#", line.translate(_STRAY_BYTES))[0])[1:])


def _bad_line(number: int, line: str, kind: str) -> InputError:
    needs = "3 numbers" if kind == "v" else "3 or more of the file's vertices"
    shown = quote(line.translate(_STRAY_BYTES))
    return InputError(f"line {number}: {shown} needs {needs}; it may be truncated")


def _part(name: str, groups: tuple[str, ...], faces: _Faces, corners: Floats) -> Part:
    # Each word after `g` is a group, but some exporters write one name there with its spaces.
    together = " ".join(groups)
    return Part(
        name or together or "faces",
        (together, *groups),
        sum((size - 2) * len(rows) for size, rows in faces.items()),
        functools.partial(_triangles, faces, corners),
        "not imported" if any(map(is_not_imported, (name, together, *groups))) else None,
    )


def _triangles(faces: _Faces, corners: Floats) -> Floats:
    by_size = [corners[rows] for rows in faces.values()]
    if not all((np.abs(each) < 1e12).all() for each in by_size):
        raise InputError("a corner is not a finite point")
    return np.concatenate([_triangulated(each) for each in by_size])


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
