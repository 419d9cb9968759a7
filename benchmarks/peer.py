"""The native peer: building peer.cpp, and giving it a level and work to do."""

import functools
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import shapely

_FOLDER = tempfile.TemporaryDirectory()


@functools.cache
def _program():
    program, source = Path(_FOLDER.name, "peer"), Path(__file__).with_suffix(".cpp")
    libraries = ["-lRecast", "-lDetour", "-lDetourCrowd", "-lembree3"]
    try:
        subprocess.run(
            ["g++", "-O3", "-march=native", source, "-o", program, *libraries], check=True
        )
    except (OSError, subprocess.CalledProcessError):
        sys.exit("The peer needs: apt-get install g++ librecast-dev libembree-dev")
    return program


def _listed(points):
    points = np.asarray(points, dtype=float).reshape(len(points), -1)
    points = np.pad(points, ((0, 0), (0, 3 - points.shape[1])))
    return f"{len(points)} " + " ".join(f"{value:.4f}" for value in points.ravel().tolist())


def _triangles(shape):
    return shapely.get_parts(shapely.constrained_delaunay_triangles(shape))


def _lids(shape, z):
    """A shape as triangles that face up."""
    flat = shapely.get_coordinates(shapely.orient_polygons(_triangles(shape))).reshape(-1, 4, 2)
    return np.dstack((flat[:, :3], np.full((len(flat), 3), z)))


def _solid(shape, height):
    rings = [shapely.get_coordinates(r) for r in shapely.get_rings(shapely.get_parts(shape))]
    starts, ends = (np.concatenate([r[part] for r in rings]) for part in (np.s_[:-1], np.s_[1:]))
    a, b, c, d = (
        np.column_stack((points, np.full(len(points), z)))
        for points, z in ((starts, 0), (ends, 0), (ends, height), (starts, height))
    )
    return np.concatenate((np.stack((a, b, c), 1), np.stack((a, c, d), 1), _lids(shape, height)))


def _convex_pieces(shape):
    pieces = [shape.convex_hull] if shape.equals(shape.convex_hull) else _triangles(shape)
    return [shapely.get_coordinates(piece)[:-1] for piece in pieces]


def _scene_of(level):
    """A level as triangles, and a flat one's obstacles as convex footprints."""
    if not level.floors:
        return f"{_listed(level.terrain.triangles.reshape(-1, 3))} 0"
    shapes = [each.shape for each in level.obstacles]
    if len({each.height for each in level.obstacles}) == 1:
        # A grid's walls are many boxes, whose hidden faces would only slow the peer down.
        solids = [_solid(shapely.union_all(shapes).simplify(0), level.obstacles[0].height)]
    else:
        solids = [_solid(each.shape, each.height) for each in level.obstacles]
    triangles = np.concatenate([*(_lids(floor.shape, 0) for floor in level.floors), *solids])
    pieces = [piece for shape in shapes for piece in _convex_pieces(shape)]
    return " ".join([_listed(triangles.reshape(-1, 3)), str(len(pieces)), *map(_listed, pieces)])


def _paired(firsts, seconds):
    return _listed([end for pair in zip(firsts, seconds, strict=True) for end in pair])


class Peer:
    """A process with one level, baked at cells of so many metres.

    Each method returns the mean CPU milliseconds of one piece of its work, and a result.
    """

    def __init__(self, level, cell=0.2):
        self._bake = f"bake {cell} {_scene_of(level)}"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._process = subprocess.Popen([_program()], **pipes)
        self.bake()

    def bake(self):
        return self._ask(self._bake, 1)

    def queries(self, situations):
        """The result is the mean best score."""
        parts = [f"{_listed([s['agent']])[2:]} {_listed(s['threats'])}" for s in situations]
        return self._ask(f"queries {len(parts)} {' '.join(parts)}", len(parts))

    def paths(self, pairs):
        """The result is the mean length."""
        return self._ask(f"paths {_paired(*zip(*pairs, strict=True))}", len(pairs))

    def rays(self, origins, targets):
        """The result is the share that are clear."""
        return self._ask(f"rays {_paired(origins, targets)}", len(origins))

    def crowd(self, starts, goals, frames):
        """The time is a frame's, at 60 a second. The result is a track, as tracks.py takes."""
        file = Path(_FOLDER.name, "track")
        time, _ = self._ask(f'crowd {frames} "{file}" {_paired(starts, goals)}', frames)
        return time, np.concatenate(([starts], np.fromfile(file, "f4").reshape(frames, -1, 2)))

    def _ask(self, command, count):
        print(command, file=self._process.stdin, flush=True)
        seconds, mean = map(float, self._process.stdout.readline().split())
        return 1e3 * seconds / count, mean
