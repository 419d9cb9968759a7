"""The level: floors, obstacles, links and markers, and the services baked from them."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from operator import is_not
from typing import Any, ClassVar, NamedTuple, TypeVar, cast

import attrs
import numpy as np
import shapely
from numpy.typing import ArrayLike

from outwit import InputError, quote, unknown
from outwit.plugins.space.geometry.caching import cached_property
from outwit.plugins.space.geometry.frame import Frame
from outwit.plugins.space.geometry.layout import Layout, usable
from outwit.plugins.space.geometry.parts import Door, Floor, Link, Obstacle, as_area
from outwit.plugins.space.geometry.points import Floats, as_number, as_point, as_points
from outwit.plugins.space.geometry.shapes import Box, Rows, as_shapes
from outwit.plugins.space.geometry.tolerances import FLUSH, MAX_COORDINATE
from outwit.plugins.space.level import plan
from outwit.plugins.space.level.clearing import remains
from outwit.plugins.space.level.doors import DoorIndex
from outwit.plugins.space.level.geometry import LevelGeometry
from outwit.plugins.space.level.markers import Marker
from outwit.plugins.space.level.navigation_cache import NavigationCache
from outwit.plugins.space.level.tiles import Cells, Kinds, Tiles, kinds_of, parts_of
from outwit.plugins.space.navigation import MeshNavigation, Navigation
from outwit.plugins.space.navigation.grids import GridCache
from outwit.plugins.space.sight import LevelSight

_T = TypeVar("_T")


class Reading(NamedTuple):
    """What some things in a level's file were read as; None if they were ignored."""

    source: str
    read_as: str | None
    number: int


@attrs.define(eq=False)
class Lineage:
    """What all the versions of one level share.

    Attributes:
        obstacles: The obstacles of the first version.
        file_name: The name of the file that the level was read from, if any.
        digest: Tells the first version from any other level, once a save has worked it out.
        acoustics: The latest `Acoustics` of any version, whose bakes the next one reuses.
        tiles: Its tiles, if it is a grid.
    """

    obstacles: tuple[Obstacle, ...]
    file_name: str | None = None
    digest: str | None = None
    acoustics: Any = None
    tiles: Tiles | None = None


@attrs.frozen(eq=False)
class LevelInternals:
    """The parts behind a `Level`, which are open to outwit's own code. See `internals_of`."""

    geometry: LevelGeometry
    doors: DoorIndex
    navigations: NavigationCache
    lineage: Lineage
    grids: GridCache


class Level:
    """The geometry of a game: floors, obstacles and links, with paths and sight among them.

    A level never changes, so any number of searches can read it at once.

    Shapes may overlap and cross themselves.

    Args:
        floors: Surfaces to walk on.
        obstacles: Upright solids, and doors, which `doors` also gives by name.
        links: Ladders and drops.
        markers: Cover nodes, zones, lights and the like, which each new world starts with.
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
    """How the things in the level's file were read, for `cover inspect`. A format may set this."""
    _unchanging: ClassVar[tuple[str, ...]] = (
        "floors",
        "links",
        "markers",
        "headroom",
        "step_height",
        "frame",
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
        layout = Layout.of(self.floors, self.obstacles, self.headroom)
        self._first_version(LevelGeometry(self.floors, self.obstacles, layout), MeshNavigation)

    @staticmethod
    def from_grid(
        cells: Cells, kinds: Kinds, *, tile_size: float = 1.0, markers: Iterable[Marker] = ()
    ) -> Level:
        """A level of square tiles, with y down. Tile (x, y) starts at (x, y) * `tile_size`.

        Args:
            cells: An array that is indexed `[y, x]`, or rows of text.
            kinds: For each value that is not floor, the keywords of its `Obstacle`.
            tile_size: The side of a tile, in metres.
            markers: As for any level.

        >>> level = Level.from_grid(["..#", "o.#"], {"#": {"height": 3}, "o": {"height": 1.1}})
        >>> [(each.shape.bounds, each.height) for each in level.obstacles]
        [((2.0, 0.0, 3.0, 2.0), 3), ((0.0, 1.0, 1.0, 2.0), 1.1)]
        """
        size = as_number(tile_size, "tile_size", 0.01)
        floor, obstacles = parts_of(cells, kinds_of(kinds), size)
        level = Level([floor], obstacles, markers=markers, frame=Frame(scale=size, y_down=True))
        return as_grid(level, size, kinds)

    def __repr__(self) -> str:
        return f"<Level with {len(self.floors)} floors and {len(self.obstacles)} obstacles>"

    def _repr_svg_(self) -> str:
        """The level from above, in a notebook."""
        geometry = self._internals.geometry
        kinds = [("floor", floor) for floor in geometry.surfaces[0]]
        named = plan.kinds_of(geometry, self.headroom, 1.7)
        for kind, footprint in zip(named, geometry.layout.footprints, strict=True):
            kinds += [(kind, footprint)] if kind else []
        for link in self.links:
            kinds.append(("link", shapely.LineString([link.start[:2], link.end[:2]]).buffer(0.15)))
        areas = [plan.Area(kind, plan.COLOURS[kind], shape) for kind, shape in kinds]
        signs = [*areas, *plan.signs_for(self.markers, self.ground)]
        return plan.as_svg(signs, self.bounds, self.frame.y_down)

    @property
    def bounds(self) -> Box:
        """The least x and y, and the greatest x and y, of the floors and obstacles."""
        return self._internals.geometry.layout.bounds

    @property
    def tile_size(self) -> float | None:
        """The side of a tile in metres, or None if the level is not a grid of squares."""
        tiles = self._internals.lineage.tiles
        return None if tiles is None else tiles.size

    @cached_property
    def sight(self) -> LevelSight:
        """Line-of-sight queries, in 3D and in batches."""
        return LevelSight(self, self._internals.geometry)

    def navigation(self, radius: float = 0.4, height: float | None = None) -> Navigation:
        """Paths for a body of this size. The first call for a new size bakes a mesh.

        The height is the level's `headroom` unless it is given. Nearly equal sizes share a mesh.
        """
        return self._internals.navigations.get(self, radius, height)

    def ground(self, points: ArrayLike) -> Floats:
        """Points as (n, 3). An (x, y) gets the z of the lowest floor there with room to stand.

        Where there is no floor, a point gets the nearest floor's z. An (x, y, z) stays as it is.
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
        geometry = self._internals.geometry
        if (z := geometry.flat_height) is not None:
            grounded = np.empty((len(given), 3))
            grounded[:, :2], grounded[:, 2] = given, z
            return grounded
        grounded, missed = geometry.floor_under(self, given)
        if missed:
            off = np.flatnonzero(np.isnan(grounded[:, 2]))
            grounded[off, 2] = geometry.nearest_floor_heights(given[off])
        return grounded

    def obstacles_near(
        self, points: ArrayLike, radius: float, layers: Collection[str] | None = None
    ) -> tuple[Rows, Floats]:
        """Each obstacle that blocks sight within a radius of a body standing at one of the points.

        Returns, for each such pair, the point's row and the distance in the ground plane.
        """
        geometry = self._internals.geometry
        feet, layout, tree = self.ground(points), geometry.layout, geometry.obstacle_tree
        spots = np.asarray(shapely.points(feet[:, :2]))
        rows, found = tree.query(spots, "dwithin", as_number(radius, "radius", 0))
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
        """The obstacles that have this name. An unknown name is an error."""
        if not (found := tuple(each for each in self.obstacles if each.name == name)) or not name:
            raise InputError(
                unknown("obstacle", name, filter(None, (o.name for o in self.obstacles)))
            )
        return found

    def changed(self, add: Iterable[Obstacle] = (), remove: Iterable[str] = ()) -> Level:
        """A new version of the level: without the obstacles named in `remove`, and with `add`.

        This level stays as it is. The two versions share every bake that the change leaves alone.
        """
        added = all_of(Obstacle, add, "add")
        removed = [remove] if isinstance(remove, str) else list(remove)
        is_replacing = added and removed == [each.name for each in added]
        if is_replacing and self._internals.doors.only_swing(added):
            return self._swung(cast("tuple[Door, ...]", added))
        names = {self.named(name)[0].name for name in removed}
        kept = [row for row, each in enumerate(self.obstacles) if each.name not in names]
        geometry = self._internals.geometry.changed(kept, added)
        return self._next_version(geometry, DoorIndex.of(geometry.obstacles))

    def _swung(self, doors: Sequence[Door]) -> Level:
        geometry, index = self._internals.geometry, self._internals.doors
        by_row = {index.rows[door.name]: door for door in doors}
        return self._next_version(geometry.swung(by_row), index.swung(doors))

    def _first_version(self, geometry: LevelGeometry, navigation: type[MeshNavigation]) -> None:
        doors = DoorIndex.of(geometry.obstacles)
        navigations = NavigationCache(navigation, geometry, doors.shut)
        lineage, grids = Lineage(geometry.obstacles), GridCache(geometry.layout, {})
        self._internals = LevelInternals(geometry, doors, navigations, lineage, grids)
        self.doors: Mapping[str, Door] = doors.by_name

    def _next_version(self, geometry: LevelGeometry, doors: DoorIndex) -> Level:
        level, members = object.__new__(type(self)), vars(self)
        vars(level).update({name: members[name] for name in self._unchanging})
        navigations = self._internals.navigations.next_version(geometry, doors.shut)
        lineage, grids = (
            self._internals.lineage,
            self._internals.grids.next_version(geometry.layout),
        )
        level._internals = LevelInternals(geometry, doors, navigations, lineage, grids)
        level.obstacles, level.doors = geometry.obstacles, doors.by_name
        return level


def internals_of(level: Level) -> LevelInternals:
    """The geometry, doors, navigation meshes and lineage behind a level."""
    return level._internals


def as_grid(level: Level, size: float, kinds: Kinds | None = None) -> Level:
    """Mark a new, flat level as a grid of tiles of this size, and return it."""
    internals = internals_of(level)
    internals.lineage.tiles = Tiles.of(internals.geometry.layout, size, kinds_of(kinds or {}))
    return level


def tiles_of(level: Level, purpose: str) -> Tiles:
    """The tiles of a level, which must be a grid."""
    if (tiles := level._internals.lineage.tiles) is None:
        raise InputError(
            f"{purpose} needs a level of square tiles: one from Level.from_grid, or from an LDtk, "
            "Moving AI or Tiled map that is neither staggered nor hexagonal"
        )
    return tiles


def cleared(level: Level, shape: Any, add: Sequence[Obstacle] = ()) -> Level:
    """A version of a level with an area taken out of its obstacles, and then with some more."""
    old, [area] = internals_of(level).geometry, usable(as_shapes([as_area(shape)]), "area")
    left = remains(old.obstacles, old.layout.footprints, area)
    if not (left or add):
        return level
    kept = np.delete(np.arange(len(old.obstacles)), list(left)).tolist()
    geometry = old.changed(kept, [*(piece for pieces in left.values() for piece in pieces), *add])
    # What is left of a wall closes no link that was made to cross that wall.
    owners = [row for row, pieces in left.items() for _ in pieces]
    geometry.layout.closes_links[len(kept) :][: len(owners)] = old.layout.closes_links[owners]
    has_doors = level.doors or any(isinstance(each, Door) for each in add)
    return level._next_version(geometry, DoorIndex.of(geometry.obstacles if has_doors else ()))


def with_obstacles(level: Level, obstacles: Sequence[Obstacle], **past: Any) -> Level:
    """A version of a level with just these obstacles, in this order; itself, if it has them.

    `past` sets fields of its `Layout` that would otherwise follow from the versions before it.
    """
    internals = internals_of(level)
    if len(obstacles) == len(level.obstacles):
        pairs = [pair for pair in zip(level.obstacles, obstacles, strict=True) if is_not(*pair)]
        layout = internals.geometry.layout
        is_alike = all(np.array_equal(getattr(layout, k), v) for k, v in past.items())
        doors: Any = [new for old, new in pairs if old.name == new.name]
        if is_alike and len(doors) == len(pairs) and internals.doors.only_swing(doors):
            return level._swung(doors) if doors else level
    rows, kept = {id(each): row for row, each in enumerate(level.obstacles)}, list[int]()
    for each in obstacles:
        if (row := rows.get(id(each), -1)) <= (kept[-1] if kept else -1):
            break
        kept.append(row)
    geometry = internals.geometry.changed(kept, obstacles[len(kept) :])
    is_added = ~np.isin(list(map(id, obstacles)), list(map(id, internals.lineage.obstacles)))
    past.setdefault("closes_links", is_added | geometry.layout.is_door)
    geometry.layout = attrs.evolve(geometry.layout, **past)
    return level._next_version(geometry, DoorIndex.of(geometry.obstacles))


def ground_point(level: Level, point: Floats) -> Sequence[float]:
    """What `Level.ground` gives for one point, as plain numbers."""
    numbers: list[Any] = [*point.tolist(), level._internals.geometry.flat_height][:3]
    if numbers[2] is None or not math.hypot(*numbers) <= MAX_COORDINATE:
        numbers = level.ground(point)[0].tolist()
    return numbers


def all_of(kind: type[_T], items: Iterable[_T], what: str) -> tuple[_T, ...]:
    """The items as a tuple, each of which must be of this kind."""
    if not isinstance(items, Iterable):
        raise InputError(f"{what}: expected a list of {kind.__name__}, got {quote(items)}")
    listed = tuple(items)
    for index, item in enumerate(listed):
        if not isinstance(item, kind):
            raise InputError(f"{what}[{index}]: expected {kind.__name__}, got {quote(item)}")
    return listed
