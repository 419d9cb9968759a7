"""Rays against triangles, by Embree."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outwit.plugins.space.geometry.points import Floats, unit
from outwit.plugins.space.kernels import brief

# Embree works in single precision, so this much of each end of a segment is never blocked.
_END = 1e-3

_Singles = NDArray[np.float32]


class Rays:
    """A mesh's Embree scene, about its own middle, where single precision is at its best."""

    def __init__(self, triangles: Floats) -> None:
        points = triangles.reshape(-1, 3)
        self._triangles, self._middle = triangles, (points.min(axis=0) + points.max(axis=0)) / 2

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_scene"}

    @functools.cached_property
    def _scene(self) -> Any:
        from embreex import mesh_construction, rtcore_scene

        scene = rtcore_scene.EmbreeScene(robust=True)
        mesh_construction.TriangleMesh(scene, (self._triangles - self._middle).astype(np.float32))
        # The first ray builds the tree, which two threads must not do at once.
        scene.run(np.zeros((1, 3), np.float32), np.ones((1, 3), np.float32))
        return scene

    def as_rays(self, starts: Floats, ends: Floats) -> tuple[_Singles, _Singles, _Singles]:
        """The origins, directions and reaches of the segments, less their ends."""
        rays, reaches = np.empty((2, len(starts), 3), np.float32), np.empty(len(starts), np.float32)
        _write_rays(starts, ends, self._middle, rays, reaches)
        return rays[0], rays[1], reaches

    def run(self, starts: Floats, ends: Floats, **options: Any) -> Any:
        """Embree's answer for the segments."""
        return self._scene.run(*self.as_rays(starts, ends), **options)

    def first(self, starts: Floats, ends: Floats) -> tuple[Floats, Floats]:
        """The distance to the first triangle, or infinity, and its normal as it is wound."""
        found = self.run(starts, ends, output=1)
        hit = found["primID"] >= 0
        normals = unit(found["Ng"].astype(np.float64)) * hit[:, None]
        return np.where(hit, found["tfar"].astype(np.float64) + _END, np.inf), normals


@brief
def _write_rays(
    starts: Floats, ends: Floats, middle: Floats, rays: _Singles, reaches: _Singles
) -> None:
    """Write each segment's origin about the `middle`, its direction and its reach."""
    for row in range(len(starts)):
        start, end = starts[row], ends[row]
        step = end[0] - start[0], end[1] - start[1], end[2] - start[2]
        length = math.sqrt(step[0] ** 2 + step[1] ** 2 + step[2] ** 2)
        for axis in range(3):
            along = step[axis] / length if length >= 1e-12 else (0.0, 0.0, 1.0)[axis]
            rays[0, row, axis] = start[axis] - middle[axis] + along * _END
            rays[1, row, axis] = along
        reaches[row] = max(length - 2 * _END, 0.0)
