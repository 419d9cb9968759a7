"""A lane for each slot of a formation, beside the leader's path.

The path is cut into *stations*. At each, the formation moves over to fit between the walls and
hazards, and slots that still do not fit fall in behind the others.
"""

from __future__ import annotations

import math

import attrs
import numpy as np
import shapely

from outwit.plugins.agents.hazards import HazardField
from outwit.plugins.agents.locomotion.goal_slots import slot_spacing
from outwit.plugins.agents.locomotion.planning import Planner, with_lead_in
from outwit.plugins.cover.query.formations import right_of
from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.geometry.tolerances import FLUSH, WELD
from outwit.plugins.space.kernels import brief
from outwit.plugins.space.navigation import MeshNavigation, Navigation, Path, Routes
from outwit.plugins.space.navigation.costs import CostMap, cheapest_path
from outwit.plugins.space.navigation.costs.cost_map import as_routes
from outwit.plugins.space.navigation.grids import GridNavigation

# The metres between stations, unless there would be more than so many.
_STATION_SPACING, _MOST_STATIONS = 0.5, 2000
# The heading at a station is that of the path from this many metres before it to as many after.
_TURNING_DISTANCE = 2.0
# For each metre along the path: the metres that a lane moves sideways; that a slot falls back
# before a narrow place; and that it catches up afterwards, which must be under 1.
_SIDEWAYS, _FALLING_BACK, _CATCHING_UP = 0.8, 1.5, 0.7
# Lanes keep this many metres clear of walls and hazards where they can.
_CLEARANCE = 0.15
# Slots whose lanes merge keep this many radii apart.
_MERGING_RADII = 3.0
# A slot looks for room behind this many of the slots before it.
_NEIGHBOURS = 16
# A walker enters and leaves its lane over this many metres, plus its distance from the lane.
_MERGING_DISTANCE = 1.5
# A route follows its lane to within this many metres. Short legs bring a walker back to its lane
# after it has stepped aside.
_TOLERANCE, _LONGEST_LEG = 0.1, 6.0
# A leg between two points of a lane is no use if it is this many metres longer than the line.
_MOST_DETOUR = 3.0
# A lane is given up once costs have made so many legs in a row too long. Each is a long search.
_MOST_COSTLY_MISSES = 2
# A walker that is this many metres to one side of its lane starts to count as behind.
_LANE_WIDTH = 0.4
# A walker is looked for from so many stations behind where it was last to so many ahead.
_STATIONS_BEHIND, _STATIONS_AHEAD = 4, 12


class Spine:
    """The stations of a path.

    Attributes:
        along: (k,): the metres from the start to each.
        points, headings: (k, 3). A heading is level, and of length 1.
    """

    def __init__(self, path: Path, facing: Floats) -> None:
        """A path of no length heads the way that is given."""
        length = float(np.linalg.norm(np.diff(path.points, axis=0), axis=1).sum())
        count = min(math.ceil(length / _STATION_SPACING), _MOST_STATIONS) + 1
        self.along = np.linspace(0.0, length, max(count, 2))
        reaches = self.along + np.array([[0.0], [-_TURNING_DISTANCE], [_TURNING_DISTANCE]])
        self.points, before, after = as_routes(path).at(reaches.ravel())[0].reshape(3, -1, 3)
        ways = after - before
        is_still = np.hypot(ways[:, 0], ways[:, 1]) <= FLUSH
        ways[is_still] = facing
        angles = np.arctan2(ways[:, 1], ways[:, 0])
        self.headings = np.column_stack((np.cos(angles), np.sin(angles), 0 * angles))


@attrs.frozen(eq=False)
class Lanes:
    """The lanes of n slots over k stations.

    Attributes:
        points: (n, k, 3).
        progress: (n, k): how many metres the formation has gone when each slot is at each station.
        lasts: (n,): the station from which each slot heads straight for its place at the goal.
    """

    points: Floats
    progress: Floats
    lasts: Floats

    @classmethod
    def beside(cls, spine: Spine, offsets: Floats, planner: Planner, radius: float) -> Lanes:
        """Lanes for bodies up to this radius, where the leader's planner finds room."""
        along, (rights, aheads) = spine.along, offsets.T
        across = right_of(spine.headings, planner.bodies.scene.level.frame.y_down)
        least, most = float(rights.min()), float(rights.max())
        low = -_room(spine, -across, most - least, planner)
        high = _room(spine, across, most - least, planner)
        fitting = np.minimum(np.maximum(0.0, low - least), high - most)
        shift = np.where(high - low >= most - least, fitting, (low + high - least - most) / 2)
        limit = _SIDEWAYS * np.minimum(along, along[-1] - along)
        sideways = (rights[:, None] + shift.clip(-limit, limit)).clip(low, high)
        depths = np.repeat(-aheads[:, None], len(along), axis=1)
        order, gap = np.lexsort((np.abs(rights), -aheads.round(6))), slot_spacing(0.0, radius)
        for rank, slot in enumerate(order.tolist()):
            before = order[max(rank - _NEIGHBOURS, 0) : rank]
            apart = np.abs(rights[before, None] - rights[slot])
            width = (apart - _CLEARANCE).clip(2 * radius, _MERGING_RADII * radius)
            is_in_lane = np.abs(sideways[before] - sideways[slot]) < width
            gaps = np.where(apart < 2 * radius, gap, _MERGING_RADII * radius)
            behind = (depths[before] + gaps).max(axis=0, where=is_in_lane, initial=-np.inf)
            depths[slot] = np.maximum(depths[slot], behind)
        depths = _sloped(depths, along, _FALLING_BACK, _CATCHING_UP)
        lasts = np.searchsorted(along, along[-1] + np.minimum(aheads, 0) - _MERGING_DISTANCE) - 1
        return cls(spine.points + sideways[..., None] * across, along + depths, lasts.astype(float))

    def nearest_station(self, slot: int, planner: Planner, feet: Floats) -> int:
        """The station of a lane that is the shortest walk away."""
        [start], [can_stand] = planner.navigation.snap(feet)
        gaps = np.linalg.norm(self.points[slot] - feet, axis=1)
        near = np.flatnonzero(gaps <= 2 * gaps.min() + 2 * _MOST_DETOUR)
        if can_stand:
            gaps[near] = planner.navigation.router(start).to(self.points[slot, near]).lengths
        return int(near[gaps[near].argmin()])

    def locate(self, slots: Ints, stations: Ints, feet: Floats) -> Floats:
        """The progress that walkers show. Each one's last station is replaced by its nearest."""
        shown = np.empty(len(slots))
        _locate(self.points, self.progress, slots, stations, np.ascontiguousarray(feet), shown)
        return shown

    def corners(self, slot: int, station: int, feet: Floats) -> Floats:
        """(m, 3): the points at which a walker near this station turns, to keep to its lane."""
        lane = self.points[slot, station : max(int(self.lasts[slot]) + 1, station)]
        if len(lane):
            merging = _MERGING_DISTANCE + math.dist(feet, lane[0])
            along = np.linalg.norm(np.diff(lane, axis=0), axis=1).cumsum()
            lane = lane[1 + np.searchsorted(along, merging) :]
        if len(lane) < 3:
            return lane
        line = shapely.simplify(shapely.linestrings(lane), _TOLERANCE, preserve_topology=False)
        line = shapely.segmentize(line, _LONGEST_LEG)
        corners: Floats = shapely.get_coordinates(line, include_z=True)
        return corners


@brief
def _locate(
    points: Floats, progress: Floats, slots: Ints, stations: Ints, feet: Floats, shown: Floats
) -> None:
    last = points.shape[1] - 2
    for row in range(len(slots)):
        slot, first, least = slots[row], max(stations[row] - _STATIONS_BEHIND, 0), math.inf
        for station in range(first, min(stations[row] + _STATIONS_AHEAD, last) + 1):
            along = length = squared = 0.0
            for axis in range(3):
                step = points[slot, station + 1, axis] - points[slot, station, axis]
                offset = feet[row, axis] - points[slot, station, axis]
                along, length = along + offset * step, length + step * step
                squared += offset * offset
            share = min(max(along / max(length, 1e-12), 0.0), 1.0)
            gap = math.sqrt(max(squared - share * (2 * along - share * length), 0.0))
            if gap < least:
                before, after = progress[slot, station], progress[slot, station + 1]
                least, stations[row] = gap, station
                shown[row] = before + share * (after - before) - max(gap - _LANE_WIDTH, 0.0)


def route_through(
    planner: Planner, costs: CostMap | None, lead_in: Floats, corners: Floats, end: Floats
) -> Path | None:
    """A walker's path to `end`, by way of those corners that it can reach without a detour."""
    navigation, scene = planner.navigation, planner.bodies.scene
    points, is_walkable = navigation.snap(np.concatenate((lead_in[-1:], corners, end[None])))
    if not (is_walkable[0] and is_walkable[-1]):
        return planner.path_to(end)
    hazards = HazardField.of(scene.surroundings)
    is_usable = is_walkable & ~hazards.reaches(points, planner.actor.radius)
    is_usable[[0, -1]] = True
    if (found := _by_way_of(navigation, costs, points[is_usable])) is None:
        return planner.path_to(end)
    whole, is_in_lane = found[0], found[1] and is_usable.all()
    if not is_in_lane and (own := planner.path_to(end)) and own.cost < whole.cost / 1.5:
        return own
    return with_lead_in(lead_in, whole)


def _by_way_of(
    navigation: Navigation, costs: CostMap | None, points: Floats
) -> tuple[Path, bool] | None:
    """A path from the first point to the last, and whether it passes all those between.

    Most legs have nothing in their way. Those are laid in one batch, and the rest are searched.
    """
    direct, prices = _direct_legs(navigation, costs, points)
    lengths, offsets = direct.lengths.tolist(), direct.offsets.tolist()
    pieces, length, cost, here = [points[:1]], 0.0, 0.0, 0
    last, misses = len(points) - 1, 0
    for row in range(1, len(points)):
        if here == row - 1 and prices[here] < math.inf:
            pieces.append(direct.points[offsets[here] + 1 : offsets[row]])
            length, cost, here = length + lengths[here], cost + prices[here], row
        elif row == last or misses < _MOST_COSTLY_MISSES:
            longest = math.dist(points[here], points[row]) * 1.5 + _MOST_DETOUR
            leg = navigation.path(points[here], points[row])
            if leg is None or (row < last and leg.length > longest):
                continue
            leg = cheapest_path(navigation, costs, leg) if costs else leg
            if row < last and leg.length > longest:
                misses += 1
            else:
                pieces.append(leg.points[1:])
                length, cost, here, misses = length + leg.length, cost + leg.cost, row, 0
    if here < last:
        return None
    return Path(np.concatenate(pieces), length, cost), len(pieces) == len(points)


def _direct_legs(
    navigation: Navigation, costs: CostMap | None, points: Floats
) -> tuple[Routes, list[float]]:
    """Routes from each point to the next, and their costs: infinite where a search is needed."""
    if isinstance(navigation, MeshNavigation | GridNavigation):
        legs = navigation.direct_legs(points)
    else:
        nothing = np.empty((0, 3)), np.zeros(len(points), np.int32)
        legs = Routes(np.full(len(points) - 1, np.inf), lambda: nothing)
    prices, least = (costs.costs(legs), costs.field().least) if costs else (legs.lengths, 1.0)
    return legs, np.where(prices / least <= legs.lengths + FLUSH, prices, np.inf).tolist()


def _room(spine: Spine, ways: Floats, width: float, planner: Planner) -> Floats:
    """The metres that a lane may lie to one side of each station, narrowing gradually."""
    reach = width + _CLEARANCE
    room = planner.navigation.run(spine.points, ways * reach)
    if hazards := HazardField.of(planner.bodies.scene.surroundings):
        steps = np.linspace(0.0, reach, min(int(reach / _CLEARANCE) + 2, 64))
        points = (spine.points[:, None] + steps[:, None] * ways[:, None]).reshape(-1, 3)
        is_hit = hazards.reaches(points, planner.actor.radius).reshape(len(ways), -1)
        room = np.minimum(room, np.where(is_hit, steps - steps[1], reach).min(axis=1))
    room = np.maximum(room - _CLEARANCE + WELD, 0.0)
    return -_sloped(-room, spine.along, _SIDEWAYS, _SIDEWAYS)


def _sloped(values: Floats, along: Floats, rise: float, fall: float) -> Floats:
    """The least values, no lower than these, that rise and fall by at most so much a metre."""
    after = np.maximum.accumulate(values + fall * along, axis=-1) - fall * along
    before = np.maximum.accumulate((values - rise * along)[..., ::-1], axis=-1)[..., ::-1]
    sloped: Floats = np.maximum(after, before + rise * along)
    return sloped
