"""The level: floors, obstacles, links and markers, and the services baked from them."""

from __future__ import annotations

import math
import os
import threading
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from operator import is_not
from typing import Any, ClassVar, NamedTuple, TypeVar, cast

import attrs
import numpy as np
import shapely
from numpy.typing import ArrayLike

from outwit import InputError, quote, unknown
from outwit.plugins.space.geometry.caching import cached_property
from outwit.plugins.space.geometry.frame import Frame
from outwit.plugins.space.geometry.layout import Layout, height_on
from outwit.plugins.space.geometry.parts import Door, Floor, Link, Obstacle
from outwit.plugins.space.geometry.points import Floats, as_number, as_point, as_points
from outwit.plugins.space.geometry.shapes import Box, Pieces, Rows, Shapes
from outwit.plugins.space.geometry.tolerances import FLUSH, MAX_COORDINATE, MAX_RADIUS
from outwit.plugins.space.level import plan
from outwit.plugins.space.level.markers import Marker
from outwit.plugins.space.navigation import MeshNavigation, Navigation
from outwit.plugins.space.navigation.baking.doorways import Doors
from outwit.plugins.space.navigation.baking.surfaces import Body
from outwit.plugins.space.navigation.mesh_navigation import Baked, baked_of
from outwit.plugins.space.sight import LevelSight
from outwit.plugins.space.sight.prisms import Prisms, build_prisms

_T = TypeVar("_T")
# How many sets of closed areas keep their baked meshes.
_MOST_VARIANTS = 8
_Variant = tuple[Body, tuple[Obstacle, ...]]
# What a version has worked out that holds for the next: after any change, and after a door swings.
_OF_FLOORS = ("_only_height", "_surfaces", "_floor_tree", "_pieces")
_OF_SHAPES = ("_prisms", "_obstacle_tree", "_door_rows")


class Reading(NamedTuple):
    """What some things in a level's file were read as; None if they were ignored."""

    source: str
    read_as: str | None
    number: int


class Lineage:
    """What all the versions of one level share.

    Attributes:
        obstacles: Those of the first version.
        digest: Tells that version from any other level, once a save has worked it out.
    """

    def __init__(self, obstacles: tuple[Obstacle, ...]) -> None:
        self.obstacles = obstacles
        self.digest: str | None = None


class Level:
    """A place to hide in. It never changes, so any number of searches can read it at once.

    Shapes may overlap and cross themselves.

    Args:
        floors: Surfaces to walk on.
        obstacles: Upright solids, and doors, which `doors` also gives by name.
        links: Ladders and drops.
        markers: Cover nodes, zones, lights and the like, which each world of it starts with.
        step_height: The greatest difference in height that a body walks over between two floors.
        headroom: The room that a body needs above a floor, unless it has a height of its own.
        frame: How the level's metres relate to its file.

    >>> level = Level([Floor(shapely.box(0, 0, 10, 10))], [Obstacle(shapely.box(4, 0, 5, 4))])
    >>> level.navigation(radius=0).path((1, 0), (8, 0)).length
    11.0
    >>> level.sight.clear([(1, 1, 1.7)], [(8, 1, 1.7)])
    array([False])
    """

    readings: tuple[Reading, ...] = ()
    """What its file's things were read as, for `outwit cover inspect`. A format may set it."""
    _file_name: str | None = None
    _pieces: Pieces | None = None
    _navigation_type: ClassVar[type[MeshNavigation]] = MeshNavigation
    _unchanging: ClassVar[tuple[str, ...]] = (
        "floors",
        "links",
        "markers",
        "headroom",
        "step_height",
        "frame",
        "_file_name",
    )

    def __init__(
        self,
        floors: Iterable[Floor],
        obstacles: Iterable[Obstacle] = (),
        links: Iterable[Link] = (),
        *,
        markers: Iterable[Marker] = (),
        step_height: float = 0.4,
        headroom: float = 1.8,
        frame: Frame | None = None,
    ) -> None:
        self.floors = all_of(Floor, floors, "floors")
        self.obstacles = all_of(Obstacle, obstacles, "obstacles")
        self.links = all_of(Link, links, "links")
        self.markers = all_of(Marker, markers, "markers")
        self.headroom = as_number(headroom, "headroom", 0.01)
        self.step_height = as_number(step_height, "step_height", 0, self.headroom / 2)
        self.frame = frame or Frame()
        self._layout = Layout.of(self.floors, self.obstacles, self.headroom)
        self._begin({})
        self._find_doors()

    def __repr__(self) -> str:
        return f"<Level with {len(self.floors)} floors and {len(self.obstacles)} obstacles>"

    def _repr_svg_(self) -> str:
        """The level from above, in a notebook."""
        kinds = [("floor", floor) for floor in self._surfaces[0]]
        for each, footprint in zip(self.obstacles, self._layout.footprints, strict=True):
            kinds += [(kind, footprint)] if (kind := plan.kind_of(each, 1.7)) else []
        for link in self.links:
            kinds.append(("link", shapely.LineString([link.start[:2], link.end[:2]]).buffer(0.15)))
        areas = [plan.Area(kind, plan.COLOURS[kind], shape) for kind, shape in kinds]
        signs = [*areas, *plan.signs_for(self.markers, self.ground)]
        return plan.as_svg(signs, self.bounds, self.frame.y_down)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_baking": {}}

    @property
    def bounds(self) -> Box:
        """The least x and y, and the greatest x and y, of its floors and obstacles."""
        return self._layout.bounds

    @cached_property
    def sight(self) -> LevelSight:
        """Line-of-sight queries, in 3D and in batches."""
        return LevelSight(self, self._layout, self._prisms)

    def navigation(self, radius: float = 0.4, height: float | None = None) -> Navigation:
        """Paths for a body of this size. The first call for each size bakes its mesh.

        The height is the level's `headroom` unless it is given.
        """
        return self._navigation(radius, height)

    def ground(self, points: ArrayLike) -> Floats:
        """Points as (n, 3). An (x, y) gets the z of the lowest floor there with room to stand.

        Where there is no floor, it gets the z of the nearest one. An (x, y, z) stays as it is.
        """
        try:
            given = as_points(points, widths=(2, 3))
        except InputError:
            if not isinstance(points, list | tuple):
                raise
            mixed = [as_point(point, f"points[{row}]") for row, point in enumerate(points)]
            return np.concatenate([self.ground(point) for point in mixed])
        if given.shape[1] == 3:
            return given
        if (z := self._only_height) is not None:
            grounded = np.empty((len(given), 3))
            grounded[:, :2], grounded[:, 2] = given, z
            return grounded
        grounded, missed = self._floor_under(given)
        if missed:
            off = np.flatnonzero(np.isnan(grounded[:, 2]))
            spots = shapely.points(given[off])
            nearest = self._floor_tree.nearest(spots)
            floors, planes = self._surfaces
            lines = shapely.shortest_line(floors[nearest], spots)
            grounded[off, 2] = height_on(planes[nearest], shapely.get_coordinates(lines)[::2])
        return grounded

    def obstacles_near(
        self, points: ArrayLike, radius: float, layers: Collection[str] | None = None
    ) -> tuple[Rows, Floats]:
        """Each obstacle that blocks sight within a radius of a body standing at one of the points.

        Returns, for each such pair, the point's row and the distance in the ground plane.
        """
        feet, layout = self.ground(points), self._layout
        spots = np.asarray(shapely.points(feet[:, :2]))
        rows, found = self._obstacle_tree.query(spots, "dwithin", as_number(radius, "radius", 0))
        counts = self.sight.obstacle_mask("sight", layers)[found]
        z = feet[rows, 2]
        counts &= (layout.tops[found] > z + FLUSH) & (layout.bases[found] < z + self.headroom)
        rows, found = rows[counts], found[counts]
        return rows, shapely.distance(spots[rows], layout.footprints[found])

    @cached_property
    def bushes(self) -> tuple[Obstacle, ...]:
        """The obstacles that block sight and can be walked into."""
        return tuple(o for o in self.obstacles if "sight" in o.blocking and not o.is_solid)

    def named(self, name: str) -> tuple[Obstacle, ...]:
        """The obstacles that have this name, of which there must be some."""
        if not (found := tuple(each for each in self.obstacles if each.name == name)) or not name:
            raise InputError(
                unknown("obstacle", name, filter(None, (o.name for o in self.obstacles)))
            )
        return found

    def changed(self, add: Iterable[Obstacle] = (), remove: Iterable[str] = ()) -> Level:
        """A new version, less the obstacles of some names and then with some more.

        It shares all that is baked and unchanged with this one, which stays as it is.
        """
        added = all_of(Obstacle, add, "add")
        removed = [remove] if isinstance(remove, str) else list(remove)
        if added and removed == [each.name for each in added] and self._only_swing(added):
            return self._swung(cast("tuple[Door, ...]", added))
        names = {self.named(name)[0].name for name in removed}
        kept = [row for row, each in enumerate(self.obstacles) if each.name not in names]
        return self._keeping(kept, added)

    def _keeping(self, kept: Sequence[int], added: Sequence[Obstacle]) -> Level:
        """A new version, with only these rows of the obstacles and then some more."""
        obstacles = (*map(self.obstacles.__getitem__, kept), *added)
        layout = self._layout.changed(np.array(kept, dtype=np.intp), added)
        level = self._next_version(obstacles, layout, _OF_FLOORS)
        level._find_doors()
        return level

    def _only_swing(self, added: Sequence[Obstacle]) -> bool:
        """Whether each is one of the level's doors, once, and in the same place."""
        for new in added:
            old = self.doors.get(new.name) if isinstance(new, Door) else None  # type: ignore[arg-type]
            if old is None or old.shape is not new.shape or _traits(old) != _traits(new):
                return False
        return len({each.name for each in added}) == len(added)

    def _swung(self, doors: Sequence[Door]) -> Level:
        obstacles, by_row = list(self.obstacles), {self._door_rows[d.name]: d for d in doors}
        for row, door in by_row.items():
            obstacles[row] = door
        layout = self._layout.swung(by_row)
        level = self._next_version(tuple(obstacles), layout, _OF_FLOORS + _OF_SHAPES)
        level.doors = {**self.doors, **{str(door.name): door for door in doors}}
        level._shut = self._shut.difference(door.name for door in doors) | _solid(doors)
        return level

    def _next_version(
        self, obstacles: tuple[Obstacle, ...], layout: Layout, lasting: tuple[str, ...]
    ) -> Level:
        level, own = object.__new__(type(self)), vars(self)
        vars(level).update({key: own[key] for key in (*self._unchanging, *lasting) if key in own})
        level.obstacles, level._layout, level._lineage = obstacles, layout, self._lineage
        level._begin(dict(list(self._baked().items())[-2 * _MOST_VARIANTS :]))
        return level

    def _begin(self, earlier: dict[_Variant, Baked]) -> None:
        """Start with nothing baked, but with the meshes of earlier versions to reuse."""
        self._navigations: dict[
            tuple[float, float, Doors, tuple[Obstacle, ...]], MeshNavigation
        ] = {}
        self._earlier = earlier
        # A lock for each process, since a forked child would inherit one that nobody releases.
        self._baking: dict[int, threading.RLock] = {}

    def _find_doors(self) -> None:
        doors = [each for each in self.obstacles if isinstance(each, Door)]
        self.doors: Mapping[str, Door] = {str(door.name): door for door in doors}
        self._shut = _solid(doors)
        if doors:
            counts = Counter(each.name for each in self.obstacles)
            for name in (name for name in self.doors if counts[name] > 1):
                raise InputError(f"the door {name!r} shares its name; give each its own")

    def _baked(self) -> dict[_Variant, Baked]:
        """The meshes of earlier versions, and then this version's own."""
        return self._earlier | {
            (Body(radius, self.step_height, height), closed): baked_of(each)
            for (radius, height, _, closed), each in self._navigations.copy().items()
        }

    def _navigation(
        self,
        radius: float,
        height: float | None,
        doors: Doors = frozenset(),
        closed: tuple[Obstacle, ...] = (),
    ) -> Navigation:
        """Paths that lead through these doors, open or shut, and keep out of further obstacles."""
        radius = as_number(radius, "radius", 0, MAX_RADIUS)
        height = self.headroom if height is None else as_number(height, "height", 0)
        key = (radius, height, doors, closed)
        if (navigation := self._navigations.get(key)) is not None:
            return navigation
        with self._baking.setdefault(os.getpid(), threading.RLock()):
            if (navigation := self._navigations.get(key)) is None:
                body, layout, baked = (
                    Body(radius, self.step_height, height),
                    self._layout,
                    self._baked(),
                )
                if closed:
                    layout = layout.changed(
                        np.arange(len(self.obstacles)), closed, close_links=False
                    )
                alike = (each for (other, _), each in baked.items() if other == body)
                earlier = baked.get((body, closed)) or next(alike, None)
                navigation = self._navigations[key] = self._navigation_type(
                    self, layout, body, self._shut - doors, earlier
                )
                self._earlier.pop((body, closed), None)
                variants = [each for each in self._navigations if each[3]]
                for oldest in variants[:-_MOST_VARIANTS]:
                    del self._navigations[oldest]
        return navigation

    @cached_property
    def _prisms(self) -> tuple[Prisms, Floats]:
        """The footprints and floors as convex prisms. The next version reuses their pieces."""
        shapes = np.concatenate((self._layout.footprints, self._layout.floors))
        self._pieces = Pieces.of(shapes, self._pieces)
        return build_prisms(self._layout, self._pieces)

    @cached_property
    def _lineage(self) -> Lineage:
        """A first version makes it, and later ones are handed it."""
        return Lineage(self.obstacles)

    @cached_property
    def _door_rows(self) -> dict[str | None, int]:
        return {o.name: row for row, o in enumerate(self.obstacles) if isinstance(o, Door)}

    @property
    def _rim(self) -> float:
        """How far the walkable area stays from the walls even at radius 0."""
        return 0.0

    def _geometry(self) -> Iterator[Floats]:
        """The numbers that baked cover depends on, as an array for each part."""
        for floor in self.floors:
            shape = shapely.normalize(shapely.force_3d(floor.shape))
            yield shapely.get_coordinates(shape, include_z=True) + (0.0, 0.0, floor.height)
        for each in self.obstacles:
            traits = (each.base, each.height, "movement" in each.blocking, "sight" in each.blocking)
            yield np.append(shapely.get_coordinates(shapely.normalize(each.shape)), traits)

    def _floor_under(self, points: Floats) -> tuple[Floats, int]:
        """The (x, y) points with a z, which is NaN where there is no floor; and how many such."""
        return self.sight.floor_under(points)

    @cached_property
    def _only_height(self) -> float | None:
        """The z of the floors, if they are all level with each other."""
        planes = self._layout.planes
        is_flat = len(planes) and (planes == (0.0, 0.0, planes[0, 2])).all()
        return planes.item(2) if is_flat else None

    @cached_property
    def _surfaces(self) -> tuple[Shapes, Floats]:
        """The floors as polygons, and their planes."""
        return self._layout.floors, self._layout.planes

    @cached_property
    def _obstacle_tree(self) -> shapely.STRtree:
        return shapely.STRtree(self._layout.footprints)

    @cached_property
    def _floor_tree(self) -> shapely.STRtree:
        return shapely.STRtree(self._surfaces[0])


def _traits(door: Obstacle) -> tuple[object, ...]:
    return door.base, door.height, door.blocks, door.layer


def _solid(doors: Iterable[Door]) -> Doors:
    return frozenset(str(door.name) for door in doors if door.is_solid)


def navigation_through(
    level: Level,
    radius: float,
    height: float | None,
    doors: Doors,
    closed: tuple[Obstacle, ...] = (),
) -> Navigation:
    """Paths that lead through these doors, open or shut, and keep out of further obstacles."""
    return level._navigation(radius, height, doors, closed)


def file_name_of(level: Level) -> str | None:
    """The name of the file that a level was read from, if it was."""
    return level._file_name


def read_from(level: Level, name: str) -> Level:
    """Note the name of the file that a level has just been read from."""
    level._file_name = name
    return level


def with_obstacles(level: Level, obstacles: Sequence[Obstacle], **past: Any) -> Level:
    """A version of a level with just these obstacles, in this order; itself, if it has them.

    `past` sets fields of its `Layout` that would otherwise follow from the versions before it.
    """
    if len(obstacles) == len(level.obstacles):
        pairs = [pair for pair in zip(level.obstacles, obstacles, strict=True) if is_not(*pair)]
        is_alike = all(np.array_equal(getattr(level._layout, k), v) for k, v in past.items())
        doors: Any = [new for old, new in pairs if old.name == new.name]
        if is_alike and len(doors) == len(pairs) and level._only_swing(doors):
            return level._swung(doors) if doors else level
    rows, kept = {id(each): row for row, each in enumerate(level.obstacles)}, list[int]()
    for each in obstacles:
        if (row := rows.get(id(each), -1)) <= (kept[-1] if kept else -1):
            break
        kept.append(row)
    version, first = level._keeping(kept, obstacles[len(kept) :]), level._lineage.obstacles
    is_added = ~np.isin(list(map(id, obstacles)), list(map(id, first)))
    past.setdefault("closes_links", is_added | version._layout.is_door)
    version._layout = attrs.evolve(version._layout, **past)
    return version


def lineage_of(level: Level) -> Lineage:
    """What a level shares with its other versions."""
    return level._lineage


def layout_of(level: Level) -> Layout:
    """A level's floors and obstacles as arrays."""
    return level._layout


def surfaces_of(level: Level) -> tuple[Shapes, Floats]:
    """A level's floors as polygons, and the plane of each."""
    return level._surfaces


def ground_point(level: Level, point: Floats) -> Sequence[float]:
    """What `Level.ground` gives for one point, as plain numbers."""
    numbers: list[Any] = [*point.tolist(), level._only_height][:3]
    if numbers[2] is None or not math.hypot(*numbers) <= MAX_COORDINATE:
        numbers = level.ground(point)[0].tolist()
    return numbers


def floor_heights(level: Level, points: Floats) -> Floats:
    """The z that `Level.ground` gives each (x, y), or NaN where there is no floor."""
    return level._floor_under(as_points(points, widths=(2,)))[0][:, 2]


def rim_of(level: Level) -> float:
    """How far a level's walkable area stays from its walls even at radius 0."""
    return level._rim


def geometry_of(level: Level) -> Iterator[Floats]:
    """The numbers that baked cover depends on, as an array for each part of a level."""
    return level._geometry()


def all_of(kind: type[_T], items: Iterable[_T], what: str) -> tuple[_T, ...]:
    """The items as a tuple, each of which must be of this kind."""
    if not isinstance(items, Iterable):
        raise InputError(f"{what}: expected a list of {kind.__name__}, got {quote(items)}")
    listed = tuple(items)
    for index, item in enumerate(listed):
        if not isinstance(item, kind):
            raise InputError(f"{what}[{index}]: expected {kind.__name__}, got {quote(item)}")
    return listed
