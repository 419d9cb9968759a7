"""Public benchmark data, which is kept outside the repository."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
import shapely

from outwit.plugins.cover import Floor, Level, Obstacle

ROOT = Path(__file__).resolve().parents[1]
FOLDERS = ("cli", "core", "outwit/commands", "plugins", "providers", "scorers")
SOURCES = sorted(path for folder in FOLDERS for path in (ROOT / folder).rglob("*.py"))
DATA = Path(os.environ.get("OUTWIT_DATA", ROOT.parent / "shared" / "data"))

needs_data = pytest.mark.skipif(
    not DATA.is_dir(), reason=f"the benchmark maps are not in {DATA}; set OUTWIT_DATA"
)


def queries(path):
    """The (start, goal, length) of each line of a Moving AI scenario."""
    rows = [
        [float(word) for word in line.split()[4:]] for line in path.read_text().splitlines()[1:]
    ]
    return [(row[0:2], row[2:4], row[4]) for row in rows if row]


def blocked_cells(path):
    """A grid's walls, read without the loader under test."""
    return np.array(
        [[cell != "." for cell in row] for row in path.read_text().split("\n")[4:] if row]
    )


def mesh_faces(path):
    """The walkable and the other faces of a version 3 Polyanya mesh."""
    lines = path.read_text().splitlines()
    corner_count, face_count = map(int, lines[2].split())
    corners = np.array([line.split() for line in lines[3 : 3 + corner_count]], dtype=float)
    faces = {True: [], False: []}
    for line in lines[3 + corner_count : 3 + corner_count + face_count]:
        walkable, sides, *rest = map(int, line.split())
        faces[bool(walkable)].append(shapely.Polygon(corners[np.array(rest[:sides]) - 1]))
    return faces[True], faces[False]


def town(name="town.json"):
    """A generated town's level, and its situations."""
    scene = json.loads((DATA / "bench" / name).read_text())
    obstacles = [Obstacle(each["polygon"], each["height"]) for each in scene["obstacles"]]
    floor = Floor(shapely.box(0, 0, scene["size"], scene["size"]))
    return Level([floor], obstacles), scene["situations"]
