"""A decision's surroundings, as the inspector's map."""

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

# The heat map's squares across the search, and the most storeys that it is made for.
_SQUARES, _MOST_STOREYS = 72, 8
# A level with more corners than this is drawn only around the search, which keeps the page quick.
_MOST_CORNERS = 150_000
_ACTORS = {"agent": "#1565d8", "ally": "#5fb0f0", "threat": "#d6332b"}
_UNDRAWN = "#e8e2f2"


def map_of(context: CoverContext, candidates: Sequence[Candidate]) -> Map:
    """The level around the search, the actors, the candidates' routes, and a heat map."""
    places = np.reshape([each.position for each in candidates], (-1, 3))
    routes = context.routes(Candidates.from_points(places))
    reach = context.search_radius * np.array([[-1], [1]])
    searched = np.clip(context.centre[:2] + reach, *np.reshape(context.level.bounds, (2, 2)))
    side = max(float(np.ptp(searched, axis=0).max()) / _SQUARES, 0.01)
    samples, centres = _squares(context, searched, side)
    heights = np.concatenate((samples[:, 2], places[:, 2], context.start[2:]))
    ceilings = _storeys(context, heights)

    def storey(z: Any) -> Any:
        return np.minimum(np.searchsorted(ceilings, z), len(ceilings) - 1)

    shown = np.concatenate(
        (searched, places[:, :2], context.threat_positions[:, :2], routes.points[:, :2])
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
            chart.actor(kind, at, _ACTORS[kind], facing=facing, storey=storey(at[2]))
    for row, note in enumerate(_notes(context, candidates, routes)):
        route = path.points if (path := routes.path(row)) else ()
        chart.candidate(places[row], route=route, note=note, storey=storey(places[row, 2]))
    chart.heat(Candidates.from_points(samples), centres, side, storeys=storey(samples[:, 2]))
    return chart


def _squares(context: CoverContext, box: Floats, side: float) -> tuple[Floats, Floats]:
    """A walkable point for each square of each storey, and the squares' middles."""
    x, y = np.meshgrid(*(np.arange(low + side / 2, high, side) for low, high in box.T))
    grid = np.column_stack((x.ravel(), y.ravel()))
    grid = grid[np.hypot(*(grid - context.centre[:2]).T) <= context.search_radius]
    rise, found, middles = context.level.headroom / 2, [], []
    for step in sorted(range(-_MOST_STOREYS, _MOST_STOREYS + 1), key=abs):
        z = context.centre[2] + 2 * rise * step
        points, walkable = context.navigation.nearest(
            np.column_stack((grid, np.full(len(grid), z))), side / 2, rise - 1e-5
        )
        found.append(points[walkable])
        middles.append(grid[walkable])
        if sum(map(len, found)) > 3 * len(grid):
            break
    return np.concatenate(found), np.concatenate(middles)


def _storeys(context: CoverContext, heights: Floats) -> list[float]:
    """The top of each band of heights. A band is less than a headroom, so it has one floor."""
    ceilings = [-math.inf]
    for z in np.unique(heights).tolist():
        if z > ceilings[-1]:
            ceilings.append(z + context.level.headroom - 0.01)
    return ceilings[1:]


def _notes(context: CoverContext, candidates: Sequence[Candidate], routes: Routes) -> list[str]:
    """For each candidate: whether and how it hides, where it can peek, and how far off it is."""
    rows = np.flatnonzero(routes.reachable).tolist()
    spots = as_spots(context, [Choice(candidates[row], 0.0) for row in rows]) if rows else []
    notes = [""] * len(candidates)
    for row, spot in zip(rows, spots, strict=True):
        peeks = f"can peek {', '.join(spot.peek_sides)}" if spot.peek_sides else "cannot peek"
        cover = f"Hidden {spot.stance}; {peeks}" if spot.hidden else "In view"
        notes[row] = f"{cover}; a route of {spot.path.length:.1f} m."
    return notes


def _draw_level(chart: Map, context: CoverContext, window: Any, storey: Any) -> None:
    """The floors, the obstacles and the markers: all of them, or in a huge level a window."""
    level = context.level
    shapes = np.concatenate(
        (internals_of(level).geometry.surfaces[0], internals_of(level).geometry.layout.footprints)
    )
    whole = shapely.box(*level.bounds)
    is_cut = shapely.get_num_coordinates(shapes).sum() > _MOST_CORNERS
    groups: dict[tuple[str, str, tuple[int, int]], list[Any]] = {}
    for sign in (*_areas(context, window if is_cut else whole), *signs_in(context)):
        if isinstance(sign, plan.Mark):
            label, colour, at, facing = sign
            chart.mark(label, at, colour, facing=facing, storey=storey(at[2]))
        else:
            storeys = storey(sign.lowest), storey(sign.highest)
            groups.setdefault((sign.label, sign.colour, storeys), []).append(sign.shape)
    for (label, colour, storeys), group in groups.items():
        # Walls are often strips that lie side by side, whose own outlines would be stripes.
        outlines = plan.outlines_of(group if label == "floor" else shapely.union_all(group))
        chart.area(label, outlines, colour, storeys=storeys, is_ground=label == "floor")
    if is_cut:
        everywhere = (0, _MOST_STOREYS * 2)
        chart.area("not drawn", plan.outlines_of(whole - window), _UNDRAWN, storeys=everywhere)


def _areas(context: CoverContext, window: Any) -> Iterator[plan.Area]:
    """Each floor and obstacle that reaches into a window."""
    level = context.level
    (floors, planes), footprints = (
        internals_of(level).geometry.surfaces,
        internals_of(level).geometry.layout.footprints,
    )
    for row in np.flatnonzero(shapely.intersects(floors, window)):
        z = height_on(planes[row], shapely.get_coordinates(floors[row]))
        yield plan.Area("floor", plan.COLOURS["floor"], floors[row], z.min(), z.max())
    for row in np.flatnonzero(shapely.intersects(footprints, window)):
        each = level.obstacles[row]
        if kind := plan.kind_of(each, context.agent.eye_height):
            highest = max(each.base, each.base + each.height - level.headroom)
            yield plan.Area(kind, plan.COLOURS[kind], footprints[row], each.base, highest)


def signs_in(context: CoverContext) -> Iterator[plan.Area | plan.Mark]:
    """What a map or a plot shows of the world's markers, and of the agent's subjects."""
    world = context.world
    areas = (*world.areas, *world.zones, *world.foliage, *world.hazards, *world.smoke)
    places = (*world.cover_nodes, *world.lights, *world.objectives)
    yield from plan.signs_for((*areas, *places), context.level.ground)
    drawn = {*BUILT_IN, *world.zones.subjects, *world.areas.subjects} - {"leader"}
    for name in sorted({*context.known_subjects()} - drawn):
        for at in context.subject(name).positions:
            yield plan.Mark(name, plan.colour_for(name), at)
