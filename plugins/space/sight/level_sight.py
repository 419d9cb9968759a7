"""Sight answered from a level's own geometry."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from outwit import InputError, unknown
from outwit.plugins.space.geometry.caching import cached_property
from outwit.plugins.space.geometry.layout import BLOCKED, Layout
from outwit.plugins.space.geometry.parts import Area, LevelLike, as_blocks
from outwit.plugins.space.geometry.points import Bools, Floats, as_number, as_points
from outwit.plugins.space.kernels import FEW
from outwit.plugins.space.sight import rays
from outwit.plugins.space.sight.prisms import Prisms
from outwit.plugins.space.sight.service import Hits, Names, Sight, as_heights, as_segments
from outwit.plugins.space.sight.view import Viewer, visible_area

_FAR, _NO_OBSTACLE = np.array([np.inf]), np.array([-1], np.int32)


class Geometry(Protocol):
    """A level's layout, and what `build_prisms` gives for it."""

    layout: Layout

    @property
    def prisms(self) -> tuple[Prisms, Floats]: ...


class LevelSight(Sight):
    """Exact line of sight through a level.

    A segment that touches an obstacle is blocked, so none slips between two that touch; its two
    ends are exempt, so a point on a wall sees away from it. A segment inside an obstacle is
    blocked at distance 0. The answer is the same in both directions.
    """

    thread_safe = True

    def __init__(self, level: LevelLike, geometry: Geometry) -> None:
        self._level, self._layout, self._geometry = level, geometry.layout, geometry
        self._masks: dict[Any, tuple[Bools, Bools]] = {}

    @cached_property
    def _prisms(self) -> Prisms:
        """They are built for the first ray, so a run of changes to a level builds them once."""
        return self._geometry.prisms[0]

    def clear(
        self,
        origins: ArrayLike,
        targets: ArrayLike,
        *,
        blocks: Names = "sight",
        layers: Names | None = None,
    ) -> Bools:
        starts, ends = as_segments(origins, targets)
        clear = np.empty(len(starts), np.bool_)
        look = rays.clear_lines if len(starts) > FEW else rays.few_clear_lines
        look(self._prisms, self._active(blocks, layers), starts, ends, clear)
        return clear

    def cast(
        self,
        origins: ArrayLike,
        targets: ArrayLike,
        *,
        blocks: Names = "sight",
        layers: Names | None = None,
    ) -> Hits:
        starts, ends = as_segments(origins, targets)
        hits = _misses(len(starts))
        rays.first_hits(self._prisms, self._active(blocks, layers), starts, ends, hits)
        return Hits(*hits)

    def pierce(
        self,
        origins: ArrayLike,
        targets: ArrayLike,
        *,
        blocks: Names = "sight",
        layers: Names | None = None,
    ) -> tuple[Hits, Hits]:
        starts, ends = as_segments(origins, targets)
        active, hits, exits = self._active(blocks, layers), _misses(len(ends)), _misses(len(ends))
        rays.first_hits(self._prisms, active, starts, ends, hits)
        rays.first_exits(self._prisms, active, starts, ends, hits[0], exits)
        return Hits(*hits), Hits(*exits)

    def seen(
        self,
        eyes: ArrayLike,
        points: ArrayLike,
        heights: Sequence[float] = (0.0,),
        *,
        layers: Names | None = None,
    ) -> Bools:
        eyes, points = as_points(eyes, "eyes"), as_points(points)
        out = np.empty(len(points), np.bool_), np.empty(len(eyes), np.int32)
        look = rays.seen_points if len(points) > FEW else rays.few_seen_points
        look(self._prisms, self._active("sight", layers), eyes, points, as_heights(heights), out)
        return out[0]

    def view(
        self, actor: Viewer, height: float | None = None, *, layers: Names | None = None
    ) -> Area:
        """The area that an actor sees within its cone, its range and the level's bounds.

        Args:
            actor: Who looks.
            height: The height above the actor's feet of the points that it looks at; by default
                that of its own eyes. At a lower one, low cover casts shadows too.
            layers: The only layers that block its view.
        """
        feet = self._level.ground(actor.position)[0]
        eye = feet + (0.0, 0.0, actor.eye_height)
        z = eye[2] if height is None else feet[2] + as_number(height, "height")
        solids = *self._geometry.prisms, self._active("sight", layers)
        area: Area = visible_area(actor, eye, float(z), self._layout.bounds, solids)
        return area

    def floor_under(self, points: ArrayLike) -> tuple[Floats, int]:
        """Each (x, y) with the z of its lowest floor or else NaN, and how many have NaN."""
        points = as_points(points, widths=(2,))
        grounded = np.empty((len(points), 3))
        return grounded, rays.floor_heights(self._prisms, points, self._level.headroom, grounded)

    def obstacle_mask(self, blocks: Names, layers: Names | None) -> Bools:
        """Which of the level's obstacles count."""
        return self._masks_for(blocks, layers)[0].copy()

    def _active(self, blocks: Names, layers: Names | None) -> Bools:
        known = type(blocks) is str and layers is None and self._masks.get((blocks, None))
        return (known or self._masks_for(blocks, layers))[1]

    def _masks_for(self, blocks: Names, layers: Names | None) -> tuple[Bools, Bools]:
        """Which obstacles count, and which prisms."""
        key = (_hashable(blocks), _hashable(layers))
        if (masks := self._masks.get(key)) is None:
            # A floor's owner is -1, which picks the last of these.
            owners = np.append(self._counting(blocks, layers), True)
            masks = self._masks[key] = (owners[:-1], owners[self._prisms.owners])
        return masks

    def _counting(self, blocks: Names, layers: Names | None) -> Bools:
        wanted, obstacles = as_blocks(blocks), self._level.obstacles
        present = self._layout.layers
        chosen = present if layers is None else {layers} if isinstance(layers, str) else layers
        for name in sorted(set(chosen) - present):
            raise InputError(f"layers: {unknown('layer', name, present)}")
        counts = self._layout.blocking[:, [each in wanted for each in BLOCKED]].any(axis=1)
        if layers is not None:
            counts &= np.array([each.layer in chosen for each in obstacles], dtype=np.bool_)
        return np.asarray(counts)


def sees_body(
    sight: Sight, eye: Sequence[float], head: Sequence[float], centre: Sequence[float]
) -> bool:
    """Whether an eye has a line to a head or a centre. It spares so few rays the arrays."""
    if type(sight) is LevelSight:
        return rays.sees_either(sight._prisms, sight._active("sight", None), (*eye, *head, *centre))
    return True in sight.clear(np.array((eye, eye)), np.array((head, centre))).tolist()


def _hashable(names: Names | None) -> Any:
    return names if names is None or isinstance(names, str) else frozenset(names)


def _misses(count: int) -> tuple[Floats, Floats, Any]:
    return _FAR.repeat(count), np.zeros((count, 3)), _NO_OBSTACLE.repeat(count)
