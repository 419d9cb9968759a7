"""A level's floors and obstacles as arrays: checked, repaired, and with their seams closed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import attrs
import numpy as np
import shapely
from numpy.typing import NDArray

from outwit import InputError
from outwit.plugins.space.geometry import boxes
from outwit.plugins.space.geometry.caching import cached_property
from outwit.plugins.space.geometry.parts import Door, Floor, Obstacle
from outwit.plugins.space.geometry.points import Bools, Floats, in_words
from outwit.plugins.space.geometry.shapes import (
    Box,
    Rows,
    Shapes,
    as_shapes,
    polygons_in,
    repaired,
    same_objects,
)
from outwit.plugins.space.geometry.tolerances import MAX_COORDINATE, MAX_CORNERS, MAX_EXTENT, SEAM

# How far a corner of a sloped floor may lie from its plane: the rounding of a typed height.
_MOST_WARP = 0.01
BLOCKED = ("movement", "sight", "bullets")


@attrs.frozen(eq=False, slots=False)
class Layout:
    """The geometry that sight and navigation are baked from.

    Attributes:
        floors: Valid flat polygons. Floors that touch in one plane have become one.
        planes: For each, (a, b, c) such that its z is a * x + b * y + c.
        footprints: Each obstacle's valid flat shape.
        bases, tops: The z of each obstacle's underside and top.
        blocking: (n, 3): whether each obstacle now blocks each of `BLOCKED`.
        door_names: The name of each obstacle that is a door for bodies; None for the others.
        closes_links: Whether each obstacle is a door, or was added to the level. Any other that a
            link passes through is what the link is there to cross.
        bounds: The box around it all, and around all that earlier versions had.
        layers: The obstacles' layers. Those of earlier versions stay, so a mask may name them.
    """

    floors: Shapes
    planes: Floats
    footprints: Shapes
    bases: Floats
    tops: Floats
    blocking: Bools
    door_names: NDArray[np.object_]
    closes_links: Bools
    bounds: Box
    layers: frozenset[str] = frozenset({"default"})

    @cached_property
    def is_door(self) -> Bools:
        """Whether each obstacle blocks movement while it is shut, and not while it is open."""
        return _is_named(self.door_names)

    @cached_property
    def solid(self) -> Bools:
        """Whether each obstacle blocks movement, and is no door."""
        return self.blocking[:, 0] & ~self.is_door

    @classmethod
    def of(cls, floors: Sequence[Floor], obstacles: Sequence[Obstacle], headroom: float) -> Layout:
        """Check and convert the parts of a level."""
        if not floors:
            raise InputError("floors: a level needs at least one floor")
        outlines = as_shapes([floor.shape for floor in floors])
        footprints = as_shapes([obstacle.shape for obstacle in obstacles])
        count = int(shapely.get_num_coordinates(np.concatenate((outlines, footprints))).sum())
        if count > MAX_CORNERS:
            raise InputError(f"the level has {count:,} corners; the limit is {MAX_CORNERS:,}")
        outlines, footprints = usable(outlines, "floors"), usable(footprints, "obstacles")
        left, bottom, right, top = shapely.total_bounds([*outlines, *footprints]).tolist()
        if (extent := max(right - left, top - bottom)) > MAX_EXTENT:
            raise InputError(f"the level is {extent:,.0f} m across; the limit is {MAX_EXTENT:,.0f}")
        planes = np.array([_plane(floor, index) for index, floor in enumerate(floors)])
        bases = np.array([obstacle.base for obstacle in obstacles], dtype=np.float64)
        names = _door_names(obstacles)
        return cls(
            *_joined(outlines, planes, headroom),
            footprints,
            bases,
            bases + [obstacle.height for obstacle in obstacles],
            _blocking(obstacles),
            names,
            _is_named(names),
            (left, bottom, right, top),
            frozenset({"default", *(each.layer for each in obstacles)}),
        )

    @classmethod
    def empty(cls, bounds: Box) -> Layout:
        """One with no floors and no obstacles."""
        shapes, heights, names = as_shapes([]), np.empty(0), _door_names([])
        obstacles = (shapes, heights, heights, _blocking([]), names, _is_named(names))
        return cls(shapes, np.empty((0, 3)), *obstacles, bounds)

    def changed(self, kept: Rows, added: Sequence[Obstacle], *, close_links: bool = True) -> Layout:
        """The layout with only these rows of its obstacles, and then some more."""
        shapes = usable(as_shapes([each.shape for each in added]), "obstacles")
        corners = np.concatenate((np.reshape(self.bounds, (2, 2)), shapely.get_coordinates(shapes)))
        (left, bottom), (right, top) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
        if (extent := max(right - left, top - bottom)) > MAX_EXTENT:
            raise InputError(f"the level is {extent:,.0f} m across; the limit is {MAX_EXTENT:,.0f}")
        bases = np.array([each.base for each in added], dtype=np.float64)
        return attrs.evolve(
            self,
            footprints=np.concatenate((self.footprints[kept], shapes)),
            bases=np.concatenate((self.bases[kept], bases)),
            tops=np.concatenate((self.tops[kept], bases + [each.height for each in added])),
            blocking=np.concatenate((self.blocking[kept], _blocking(added))),
            door_names=np.concatenate((self.door_names[kept], _door_names(added))),
            closes_links=np.concatenate(
                (self.closes_links[kept], np.full(len(added), close_links))
            ),
            bounds=(left, bottom, right, top),
            layers=self.layers | {each.layer for each in added},
        )

    def swung(self, doors: Mapping[int, Door]) -> Layout:
        """The layout with the doors in some rows opened or shut."""
        blocking = self.blocking.copy()
        blocking[list(doors)] = _blocking(list(doors.values()))
        return attrs.evolve(self, blocking=blocking)

    def solids_unlike(self, other: Layout) -> Shapes:
        """The footprints of the solids and doors that two versions of a layout differ in."""
        if self.footprints is other.footprints:
            return self.footprints[:0]
        # Versions share the shapes that did not change, so identity is enough to match them by.
        mine, theirs = (np.flatnonzero(each.solid | each.is_door) for each in (self, other))
        one, two = same_objects(self.footprints[mine], other.footprints[theirs])
        alike = np.ones(len(one), np.bool_)
        for trait in ("bases", "tops", "door_names", "closes_links"):
            alike &= getattr(self, trait)[mine[one]] == getattr(other, trait)[theirs[two]]
        order = one[alike].argsort()
        one, two = one[alike][order], two[alike][order]
        # The order in which shapes are united decides the order of a mesh's cells.
        is_in_order = two == np.maximum.accumulate(two)
        mine, theirs = np.delete(mine, one[is_in_order]), np.delete(theirs, two[is_in_order])
        return np.concatenate((self.footprints[mine], other.footprints[theirs]))


def _blocking(obstacles: Sequence[Obstacle]) -> Bools:
    rows = [what in each.blocking for each in obstacles for what in BLOCKED]
    return np.array(rows, dtype=np.bool_).reshape(-1, len(BLOCKED))


def _door_names(obstacles: Sequence[Obstacle]) -> NDArray[np.object_]:
    names = [o.name if isinstance(o, Door) and "movement" in o.blocks else None for o in obstacles]
    return np.array(names, dtype=object)


def _is_named(names: NDArray[np.object_]) -> Bools:
    return np.asarray(names != np.array(None))


def height_on(planes: Floats, points: Floats) -> Floats:
    """The z of planes at points, which broadcast against each other."""
    z: Floats = planes[..., 0] * points[..., 0] + planes[..., 1] * points[..., 1] + planes[..., 2]
    return z


def usable(shapes: Shapes, what: str) -> Shapes:
    """The shapes flattened and repaired. One that is not finite, or has no area, is refused."""
    corners, owners = shapely.get_coordinates(shapes, return_index=True)
    for row in np.flatnonzero(~(np.abs(corners) <= MAX_COORDINATE).all(axis=1))[:1]:
        raise InputError(
            f"{what}[{owners[row]}]: the corner {in_words(corners[row])} is not a finite point "
            f"within {MAX_COORDINATE:,.0f} m of the origin"
        )
    raised = shapely.has_z(shapes)
    if raised.any():
        shapes = np.where(raised, shapely.force_2d(shapes), shapes)
    shapes = repaired(shapes)
    for index in np.flatnonzero(shapely.area(shapes) == 0)[:1]:
        raise InputError(f"{what}[{index}]: the shape has no area")
    return shapes


def _plane(floor: Floor, index: int) -> tuple[float, float, float]:
    if not floor.shape.has_z:
        return (0.0, 0.0, floor.height)
    corners = shapely.get_coordinates(floor.shape, include_z=True)
    if not (np.abs(corners[:, 2]) <= MAX_COORDINATE).all():
        raise InputError(f"floors[{index}]: a corner's z is missing or not a finite number")
    offsets = corners - corners[0]
    terms = np.column_stack((offsets[:, :2], np.ones(len(offsets))))
    fit = np.linalg.lstsq(terms, offsets[:, 2], rcond=None)[0]
    if (warp := np.abs(terms @ fit - offsets[:, 2]).max()) > _MOST_WARP:
        raise InputError(
            f"floors[{index}]: its corners do not lie in one plane (one is {warp:.2g} m off); "
            "split it into triangles"
        )
    slope_x, slope_y, lift = fit.round(13).tolist()
    x, y, z = corners[0].tolist()
    return (slope_x, slope_y, z + lift + floor.height - slope_x * x - slope_y * y)


def _joined(floors: Shapes, planes: Floats, headroom: float) -> tuple[Shapes, Floats]:
    """The floors, with the cracks closed between those that are within a headroom in height."""
    floors, planes = _merged(floors, planes)
    floors = floors.copy()
    around = boxes.around_floors(floors, planes)
    pairs = np.array(boxes.meeting(boxes.grown(around, SEAM, headroom), around))
    pairs = pairs[:, pairs[0] != pairs[1]]
    pairs = pairs[:, shapely.dwithin(floors[pairs[0]], floors[pairs[1]], SEAM)]
    moved = False
    # Each floor first meets the earlier ones, which then gain the corners that it put on them.
    for mover, anchor in (*pairs.T[pairs[0] > pairs[1]], *pairs.T[pairs[0] < pairs[1]]):
        snapped = shapely.snap(floors[mover], floors[anchor], SEAM)
        if not shapely.equals_exact(snapped, floors[mover]):
            floors[mover], moved = repaired(as_shapes([snapped]))[0], True
    return _merged(floors, planes) if moved else (floors, planes)


def _merged(floors: Shapes, planes: Floats) -> tuple[Shapes, Floats]:
    """One polygon for each connected area of each plane."""
    _, group = np.unique(planes.round(9) + 0.0, axis=0, return_inverse=True)
    order = np.argsort(group, kind="stable")
    members = np.split(order, np.flatnonzero(np.diff(group[order])) + 1)
    unions = [shapely.union_all(floors[m]) if len(m) > 1 else floors[m[0]] for m in members]
    parts, owners = polygons_in(as_shapes(unions))
    return parts, planes[[m[0] for m in members]][owners]
