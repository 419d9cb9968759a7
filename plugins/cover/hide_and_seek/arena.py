"""Where hide and seek is played, and where its players start."""

from __future__ import annotations

import attrs
import numpy as np

from outwit import InputError
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.geometry.shapes import Rows
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.survey.islands import Islands

RADIUS = 0.4
# The range of a seeker's route to the first agent at the start, in metres, if the level has room.
_SEEKER_ROUTE = (10.0, 25.0)
_SAMPLE_COUNT = 64


@attrs.frozen
class Arena:
    """A level's largest walkable island: its triangles' rows, and their shares of its area."""

    level: Level
    islands: Islands
    rows: Rows
    shares: Floats

    @classmethod
    def of(cls, level: Level) -> Arena:
        """The arena of a level."""
        islands = Islands(level, RADIUS)
        if not len(islands.areas):
            raise InputError(f"the level has no room for a body of radius {RADIUS}")
        rows = np.flatnonzero(islands.numbers == islands.areas.argmax())
        flat = islands.triangles[rows]
        areas = np.abs(np.linalg.det(flat[:, 1:] - flat[:, :1]))
        return cls(level, islands, rows, areas / areas.sum())

    def random_point(self, rng: np.random.Generator) -> Floats:
        """A uniformly random point on the island."""
        rows = self.rows[[rng.choice(len(self.shares), p=self.shares)]]
        flat = rng.dirichlet((1, 1, 1)) @ self.islands.triangles[rows]
        return np.asarray(self.islands.on_ground(rows, flat)[0])

    def random_point_near(
        self, rng: np.random.Generator, centre: Floats, shortest: float, longest: float
    ) -> Floats:
        """A random point within these route lengths of `centre`, or else the farthest one tried."""
        navigation = self.level.navigation(RADIUS)
        offsets = rng.uniform(-longest, longest, (_SAMPLE_COUNT, 3))
        points, found = navigation.nearest(centre + offsets * (1, 1, 0.25), 2.0)
        points = np.concatenate((points[found], [centre]))
        lengths = navigation.router(centre, longest).to(points).lengths
        best = np.argmax(np.where(lengths < np.inf, np.minimum(lengths, shortest), -1))
        return np.asarray(points[best])

    def starts(self, rng: np.random.Generator, agents: int, seekers: int) -> tuple[Floats, Floats]:
        """Random starting points for the hiders, who start close together, and for the seekers."""
        first = self.random_point(rng)
        others = [self.random_point_near(rng, first, 1.0, 6.0) for _ in range(agents - 1)]
        seeker_starts = [self.random_point_near(rng, first, *_SEEKER_ROUTE) for _ in range(seekers)]
        return np.array([first, *others]), np.array(seeker_starts)
