"""The maps that pages show of a level, and of a cover decision."""

from __future__ import annotations

import math
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import shapely

from outwit import Choice, Map
from outwit.plugins.agents.subjects import BUILT_IN
from outwit.plugins.cover.query.candidates import Candidate, Candidates
from outwit.plugins.cover.query.context import CoverContext
from outwit.plugins.cover.query.spot import as_spots
from outwit.plugins.space.geometry.layout import height_on
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.level import plan
from outwit.plugins.space.level.level import Level, internals_of
from outwit.plugins.space.navigation import Routes

# The heat map's width in cells, and how many storeys above and below the search it may cover.
_HEAT_MAP_CELLS, _MAX_STOREYS = 72, 8
# A level with more vertices than this is drawn only around the search, which keeps the page quick.
_MAX_VERTICES = 150_000
# How far beyond the search radius a provider may move a point, to make it walkable.
_SNAP_DISTANCE = 2.0
# The metres round a decision's candidates that a recording's page starts by showing.
_OVERLAY_MARGIN = 4.0
_ACTOR_COLOURS = {"agent": "#1565d8", "ally": "#5fb0f0", "threat": "#d6332b"}
_UNDRAWN_COLOUR = "#e8e2f2"


class Storeys:
    """Sorts heights into storeys. Each spans less than the headroom, so no floors overlap.

    Attributes:
        heights: The usual z of each storey.
    """

    def __init__(self, heights: Floats, headroom: float) -> None:
        ceilings = [-math.inf]
        for z in np.unique(heights).tolist():
            if z > ceilings[-1]:
                ceilings.append(z + headroom - 0.01)
        self._ceilings, count = np.array(ceilings[1:-1]), len(ceilings) - 1
        medians = [np.median(heights[self(heights) == row]) for row in range(count)]
        self.heights = [round(float(each), 1) + 0.0 for each in medians]

    def __call__(self, z: Any) -> Any:
        return self._ceilings.searchsorted(z)


def map_of(context: CoverContext, candidates: Sequence[Candidate]) -> Map:
    """Draw the level around the search, the actors, the candidates' routes and a heat map."""
    places = np.reshape([each.position for each in candidates], (-1, 3))
    routes = context.routes(Candidates.from_points(places))
    search_centres, regions = _search_regions(context, places)
    boxes = shapely.bounds(regions).reshape(-1, 2, 2)
    sides = boxes[:, 1] - boxes[:, 0]
    cell_size = max(max(sides.max(), math.sqrt(sides.prod(axis=1).sum())) / _HEAT_MAP_CELLS, 0.01)
    samples, centres = _heat_map_samples(context, regions, search_centres[0, 2], cell_size)
    heights = np.concatenate((samples[:, 2], places[:, 2], context.start[2:]))
    storey = Storeys(heights, context.level.headroom)
    shown = np.concatenate(
        (
            *boxes,
            [context.start[:2]],
            places[:, :2],
            context.threat_positions[:, :2],
            routes.points[:, :2],
        )
    )
    low, high = shown.min(axis=0), shown.max(axis=0)
    chart = Map(y_down=context.level.frame.y_down, storeys=storey.heights, view=[low, high])
    window = shapely.box(*(2 * low - high), *(2 * high - low))
    eye_height, markers = context.agent.eye_height, marker_symbols(context)
    draw_level(chart, context.level, eye_height, window, storey, markers)
    _draw_decision(chart, context, candidates, routes, storey)
    chart.heat(Candidates.from_points(samples), centres, cell_size, storeys=storey(samples[:, 2]))
    return chart


def overlay_of(storey: Storeys, context: object, candidates: Sequence[Candidate]) -> Map | None:
    """What a decision adds to a map of its level; None if it is another domain's."""
    if not isinstance(context, CoverContext):
        return None
    places = np.reshape([each.position for each in candidates], (-1, 3))
    routes = context.routes(Candidates.from_points(places))
    shown = np.concatenate(([context.start], places))[:, :2]
    view = [shown.min(axis=0) - _OVERLAY_MARGIN, shown.max(axis=0) + _OVERLAY_MARGIN]
    chart = Map(y_down=context.level.frame.y_down, storeys=storey.heights, view=view)
    draw_symbols(chart, _subject_marks(context), storey)
    _draw_decision(chart, context, candidates, routes, storey)
    return chart


def _draw_decision(
    chart: Map,
    context: CoverContext,
    candidates: Sequence[Candidate],
    routes: Routes,
    storey: Storeys,
) -> None:
    actors = {"agent": [context.agent], "ally": context.allies, "threat": context.threats}
    for kind, members in actors.items():
        for actor in members:
            at, facing = actor.position, actor.forward if kind == "threat" else None
            chart.actor(kind, at, _ACTOR_COLOURS[kind], facing=facing, storey=storey(at[2]))
    for row, note in enumerate(_captions(context, candidates, routes)):
        at, route = candidates[row].position, path.points if (path := routes.path(row)) else ()
        chart.candidate(at, route=route, note=note, storey=storey(at[2]))


def _search_regions(context: CoverContext, places: Floats) -> tuple[Floats, Any]:
    """The centres that the providers searched around, and the polygons that they searched.

    Those are discs around the subjects that providers are aimed at, and around the agent if any
    candidate is left. A candidate outside all of them gets a smaller disc of its own.
    """
    radius, known = context.search_radius, context.known_subjects()
    aimed = [name for name in context.settings.destinations if name in known]
    discs = [(view.centre, radius) for name in aimed for view in context.around(name)]

    def outside(points: Floats, centre: Floats, reach: float) -> Floats:
        distances: Floats = np.hypot(*(points - centre)[:, :2].T)
        return points[distances > reach]

    for centre, _ in discs:
        places = outside(places, centre, radius + _SNAP_DISTANCE)
    strays = outside(places, context.centre, radius + _SNAP_DISTANCE)
    if len(strays) < len(places) or not (discs or len(places)):
        discs.append((context.centre, radius))
    while len(strays):
        discs.append((strays[0], radius / 2))
        strays = outside(strays, strays[0], radius / 4)
    centres = np.array([centre for centre, _ in discs])
    circles = shapely.buffer(shapely.points(centres[:, :2]), [r for _, r in discs], quad_segs=32)
    whole = shapely.union_all(circles)
    on_level = whole & shapely.box(*context.level.bounds)
    return centres, shapely.get_parts(on_level if on_level.area else whole)


def _heat_map_samples(
    context: CoverContext, regions: Any, height: float, cell_size: float
) -> tuple[Floats, Floats]:
    """A walkable point in each heat map cell of each storey, and the centres of those cells."""
    cells = []
    for region in regions:
        spans = np.reshape(region.bounds, (2, 2)).T
        x, y = np.meshgrid(
            *(np.arange(low + cell_size / 2, high, cell_size) for low, high in spans)
        )
        is_inside = shapely.intersects_xy(region, x, y)
        cells.append(np.column_stack((x[is_inside], y[is_inside])))
    grid = np.concatenate(cells)
    rise, found, cell_centres = context.level.headroom / 2, [], []
    for step in sorted(range(-_MAX_STOREYS, _MAX_STOREYS + 1), key=abs):
        z = height + 2 * rise * step
        points, walkable = context.navigation.nearest(
            np.column_stack((grid, np.full(len(grid), z))), cell_size / 2, rise - 1e-5
        )
        found.append(points[walkable])
        cell_centres.append(grid[walkable])
        if sum(map(len, found)) > 3 * len(grid):
            break
    return np.concatenate(found), np.concatenate(cell_centres)


def _captions(context: CoverContext, candidates: Sequence[Candidate], routes: Routes) -> list[str]:
    """A caption for each candidate: its cover, the ways to peek, and the route's length."""
    rows = np.flatnonzero(routes.reachable).tolist()
    spots = as_spots(context, [Choice(candidates[row], 0.0) for row in rows]) if rows else []
    notes = [""] * len(candidates)
    for row, spot in zip(rows, spots, strict=True):
        peeks = f"can peek {', '.join(spot.peek_sides)}" if spot.peek_sides else "cannot peek"
        cover = f"Hidden {spot.stance}; {peeks}" if spot.hidden else "In view"
        notes[row] = f"{cover}; a route of {spot.path.length:.1f} m."
    return notes


def draw_level(
    chart: Map,
    level: Level,
    eye_height: float,
    window: Any,
    storey: Storeys,
    markers: Iterable[plan.Area | plan.Mark],
    skipped: Container[int] = (),
) -> None:
    """Draw the floors, obstacles and markers. A huge level is drawn only within the window.

    `skipped` has the `id()` of each obstacle to leave out.
    """
    geometry = internals_of(level).geometry
    shapes = np.concatenate((geometry.surfaces[0], geometry.layout.footprints))
    whole = shapely.box(*level.bounds)
    is_cropped = shapely.get_num_coordinates(shapes).sum() > _MAX_VERTICES
    areas = _level_areas(level, eye_height, window if is_cropped else whole, skipped)
    draw_symbols(chart, (*areas, *markers), storey)
    if is_cropped:
        outside = plan.outlines_of(whole - window)
        chart.area("not drawn", outside, _UNDRAWN_COLOUR, storeys=(0, _MAX_STOREYS * 2))


def draw_symbols(chart: Map, symbols: Iterable[plan.Area | plan.Mark], storey: Storeys) -> None:
    """Draw areas and marks. Areas of one kind on the same storeys become one shape."""
    groups: dict[tuple[str, str, tuple[int, int]], list[Any]] = {}
    for symbol in symbols:
        if isinstance(symbol, plan.Mark):
            label, colour, at, facing = symbol
            chart.mark(label, at, colour, facing=facing, storey=storey(at[2]))
        else:
            storeys = storey(symbol.lowest), storey(symbol.highest)
            groups.setdefault((symbol.label, symbol.colour, storeys), []).append(symbol.shape)
    for (label, colour, storeys), group in groups.items():
        # Walls are often adjacent strips, which would look striped unless they were merged.
        outlines = plan.outlines_of(group if label == "floor" else shapely.union_all(group))
        chart.area(label, outlines, colour, storeys=storeys, is_ground=label == "floor")


def _level_areas(
    level: Level, eye_height: float, window: Any, skipped: Container[int]
) -> Iterator[plan.Area]:
    """Each floor and obstacle that overlaps the window."""
    geometry = internals_of(level).geometry
    (floors, planes), footprints = geometry.surfaces, geometry.layout.footprints
    for row in np.flatnonzero(shapely.intersects(floors, window)):
        z = height_on(planes[row], shapely.get_coordinates(floors[row]))
        yield plan.Area("floor", plan.COLOURS["floor"], floors[row], z.min(), z.max())
    kinds = plan.kinds_of(geometry, level.headroom, eye_height)
    for row in np.flatnonzero(shapely.intersects(footprints, window)):
        if (kind := kinds[row]) and id(obstacle := level.obstacles[row]) not in skipped:
            yield plan.area_of(obstacle, kind, footprints[row], level.headroom)


def marker_symbols(context: CoverContext) -> Iterator[plan.Area | plan.Mark]:
    """The areas and marks that show the world's markers and the agent's subjects."""
    world = context.world
    areas = (*world.areas, *world.zones, *world.foliage, *world.hazards, *world.smoke)
    places = (*world.cover_nodes, *world.lights, *world.objectives)
    yield from plan.signs_for((*areas, *places), context.level.ground)
    yield from _subject_marks(context)


def _subject_marks(context: CoverContext) -> Iterator[plan.Mark]:
    world = context.world
    drawn = {*BUILT_IN, *world.zones.subjects, *world.areas.subjects} - {"leader"}
    for name in sorted({*context.known_subjects()} - drawn):
        for at in context.subject(name).positions:
            yield plan.Mark(name, plan.colour_for(name), at)
