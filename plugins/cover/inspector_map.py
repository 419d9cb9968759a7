"""The map that the inspector shows for a cover decision."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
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
from outwit.plugins.space.level.level import internals_of
from outwit.plugins.space.navigation import Routes

# The heat map's width in cells, and how many storeys above and below the search it may cover.
_HEAT_MAP_CELLS, _MAX_STOREYS = 72, 8
# A level with more vertices than this is drawn only around the search, which keeps the page quick.
_MAX_VERTICES = 150_000
# How far beyond the search radius a provider may move a point, to make it walkable.
_SNAP_DISTANCE = 2.0
_ACTOR_COLOURS = {"agent": "#1565d8", "ally": "#5fb0f0", "threat": "#d6332b"}
_UNDRAWN_COLOUR = "#e8e2f2"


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
    ceilings = _storey_ceilings(context, heights)

    def storey(z: Any) -> Any:
        return np.minimum(np.searchsorted(ceilings, z), len(ceilings) - 1)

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
    medians = [np.median(heights[storey(heights) == row]) for row in range(len(ceilings))]
    chart = Map(
        y_down=context.level.frame.y_down,
        storeys=[round(float(each), 1) + 0.0 for each in medians],
        view=[low, high],
    )
    _draw_level(chart, context, shapely.box(*(2 * low - high), *(2 * high - low)), storey)
    actors = {"agent": [context.agent], "ally": context.allies, "threat": context.threats}
    for kind, members in actors.items():
        for actor in members:
            at, facing = actor.position, actor.forward if kind == "threat" else None
            chart.actor(kind, at, _ACTOR_COLOURS[kind], facing=facing, storey=storey(at[2]))
    for row, note in enumerate(_captions(context, candidates, routes)):
        route = path.points if (path := routes.path(row)) else ()
        chart.candidate(places[row], route=route, note=note, storey=storey(places[row, 2]))
    chart.heat(Candidates.from_points(samples), centres, cell_size, storeys=storey(samples[:, 2]))
    return chart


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


def _storey_ceilings(context: CoverContext, heights: Floats) -> list[float]:
    """The top z of each storey. A storey spans less than the headroom, so no floors overlap."""
    ceilings = [-math.inf]
    for z in np.unique(heights).tolist():
        if z > ceilings[-1]:
            ceilings.append(z + context.level.headroom - 0.01)
    return ceilings[1:]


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


def _draw_level(chart: Map, context: CoverContext, window: Any, storey: Any) -> None:
    """Draw the floors, obstacles and markers. A huge level is drawn only within the window."""
    level = context.level
    geometry = internals_of(level).geometry
    shapes = np.concatenate((geometry.surfaces[0], geometry.layout.footprints))
    whole = shapely.box(*level.bounds)
    is_cropped = shapely.get_num_coordinates(shapes).sum() > _MAX_VERTICES
    groups: dict[tuple[str, str, tuple[int, int]], list[Any]] = {}
    areas = _level_areas(context, window if is_cropped else whole)
    for symbol in (*areas, *marker_symbols(context)):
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
    if is_cropped:
        outside = plan.outlines_of(whole - window)
        chart.area("not drawn", outside, _UNDRAWN_COLOUR, storeys=(0, _MAX_STOREYS * 2))


def _level_areas(context: CoverContext, window: Any) -> Iterator[plan.Area]:
    """Each floor and obstacle that overlaps the window."""
    level = context.level
    geometry = internals_of(level).geometry
    (floors, planes), footprints = geometry.surfaces, geometry.layout.footprints
    for row in np.flatnonzero(shapely.intersects(floors, window)):
        z = height_on(planes[row], shapely.get_coordinates(floors[row]))
        yield plan.Area("floor", plan.COLOURS["floor"], floors[row], z.min(), z.max())
    kinds = plan.kinds_of(geometry, level.headroom, context.agent.eye_height)
    for row in np.flatnonzero(shapely.intersects(footprints, window)):
        obstacle = level.obstacles[row]
        if kind := kinds[row]:
            highest = max(obstacle.base, obstacle.base + obstacle.height - level.headroom)
            yield plan.Area(kind, plan.COLOURS[kind], footprints[row], obstacle.base, highest)


def marker_symbols(context: CoverContext) -> Iterator[plan.Area | plan.Mark]:
    """The areas and marks that show the world's markers and the agent's subjects."""
    world = context.world
    areas = (*world.areas, *world.zones, *world.foliage, *world.hazards, *world.smoke)
    places = (*world.cover_nodes, *world.lights, *world.objectives)
    yield from plan.signs_for((*areas, *places), context.level.ground)
    drawn = {*BUILT_IN, *world.zones.subjects, *world.areas.subjects} - {"leader"}
    for name in sorted({*context.known_subjects()} - drawn):
        for at in context.subject(name).positions:
            yield plan.Mark(name, plan.colour_for(name), at)
