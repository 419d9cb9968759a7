"""The working memory of one search, and its priority queue."""

from __future__ import annotations

from typing import Any, NamedTuple, Protocol

import numpy as np

from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.kernels import brief, inlined
from outwit.plugins.space.navigation.baking.mesh import NONE, cell_of

# Columns of `nodes`.
X, Y, DISTANCE = range(3)
# Columns of `arrivals`: the node before, the window that it was seen through (NONE through a
# link), and whether the distance is final.
PARENT, VIA, SETTLED = range(3)
# Columns of `windows`: the node that it looks from, the edge that it enters its cell by, the
# window before it in that cell's list, and the one that it came from.
ROOT, EDGE, SIBLING, SOURCE = range(4)
# Columns of `cones`: the unit vectors that bound it, zero if it takes in its whole cell.
RIGHT_X, RIGHT_Y, LEFT_X, LEFT_Y = range(4)
# Items of `counts`.
WINDOWS, QUEUED, STACKED, TOUCHED, OVERFLOWED, START_CELL = range(6)
# Items of `aims`. The goal is NaN when the search spreads evenly. It then expects its targets
# within CIRCLE of the start, and puts off what lies beyond that. This changes no answer.
GOAL_X, GOAL_Y, LIMIT, SLACK, CIRCLE, HORIZON = range(6)
MOST_SITES = 512
"""The spare nodes after the ends of links, for the places at which a route goes round a cost."""


class Frontier(NamedTuple):
    """What a search knows so far. The start is the last node.

    A window is a cone from a root node, through which that root sees into one cell. `latest`
    gives each cell's newest window. The queue holds windows w, and nodes n as -1 - n; the stack
    holds windows so near the front that they are opened at once.

    With `weights`, which are those of `legs`, a distance is a cost.
    """

    nodes: Floats
    arrivals: Ints
    touched: Ints
    latest: Ints
    windows: Ints
    cones: Floats
    keys: Floats
    queue: Ints
    stack: Ints
    counts: Ints
    aims: Floats
    weights: Any = None


class Queue(Protocol):
    """A binary heap of items, whose size is `counts[QUEUED]`."""

    @property
    def keys(self) -> Floats: ...
    @property
    def queue(self) -> Ints: ...
    @property
    def counts(self) -> Ints: ...


def new_frontier(points: Floats, cells: int, capacity: int) -> Frontier:
    """An empty frontier for a mesh with these nodes, with room for `capacity` windows."""
    nodes = np.full((len(points) + MOST_SITES + 1, 3), np.inf)
    nodes[: len(points), :2] = points
    return Frontier(
        nodes=nodes,
        arrivals=np.zeros((len(nodes), 3), np.int32),
        touched=np.empty(len(nodes), np.int32),
        latest=np.full(cells, NONE, np.int32),
        windows=np.empty((capacity, 4), np.int32),
        cones=np.empty((capacity, 4)),
        keys=np.empty(capacity),
        queue=np.empty(capacity, np.int32),
        stack=np.empty(capacity, np.int32),
        counts=np.zeros(6, np.int32),
        aims=np.zeros(6),
    )


@brief
def reset(
    frontier: Frontier, cell: int, start: tuple[float, float], aims: tuple[float, ...]
) -> None:
    """Undo the last search, in time proportional to its size, and queue the start of the next."""
    for window in range(frontier.counts[WINDOWS]):
        frontier.latest[cell_of(frontier.windows[window, EDGE])] = NONE
    for index in range(frontier.counts[TOUCHED]):
        frontier.nodes[frontier.touched[index], DISTANCE] = np.inf
        frontier.arrivals[frontier.touched[index], SETTLED] = 0
    for index in range(len(frontier.counts)):
        frontier.counts[index] = 0
    for index in range(len(aims)):
        frontier.aims[index] = aims[index]
    node = len(frontier.nodes) - 1
    frontier.nodes[node, X], frontier.nodes[node, Y] = start
    frontier.counts[START_CELL] = cell
    arrive(frontier, node, 0.0, NONE, NONE)
    push(frontier, 0.0, -1 - node)


@inlined
def arrive(frontier: Frontier, node: int, distance: float, parent: int, via: int) -> None:
    """Record a shorter way to a node."""
    if frontier.nodes[node, DISTANCE] == np.inf:
        frontier.touched[frontier.counts[TOUCHED]] = node
        frontier.counts[TOUCHED] += 1
    frontier.nodes[node, DISTANCE] = distance
    frontier.arrivals[node, PARENT], frontier.arrivals[node, VIA] = parent, via


@inlined
def add_window(
    frontier: Frontier, root: int, edge: int, source: int, cone: tuple[float, float, float, float]
) -> int:
    """Enter a window in its cell's list. When full, set OVERFLOWED and return any valid one."""
    window = int(frontier.counts[WINDOWS])
    if window == len(frontier.windows):
        frontier.counts[OVERFLOWED] = 1
        return 0
    frontier.counts[WINDOWS] += 1
    frontier.windows[window, ROOT], frontier.windows[window, EDGE] = root, edge
    frontier.windows[window, SIBLING] = frontier.latest[cell_of(edge)]
    frontier.windows[window, SOURCE] = source
    frontier.latest[cell_of(edge)] = window
    frontier.cones[window, RIGHT_X], frontier.cones[window, RIGHT_Y] = cone[0], cone[1]
    frontier.cones[window, LEFT_X], frontier.cones[window, LEFT_Y] = cone[2], cone[3]
    return window


@inlined
def push(frontier: Queue, key: float, item: int) -> None:
    """Add to the queue, a binary heap. When full, set OVERFLOWED."""
    place = int(frontier.counts[QUEUED])
    if place == len(frontier.queue):
        frontier.counts[OVERFLOWED] = 1
        return
    frontier.counts[QUEUED] += 1
    while place and frontier.keys[(place - 1) >> 1] > key:
        above = (place - 1) >> 1
        frontier.keys[place], frontier.queue[place] = frontier.keys[above], frontier.queue[above]
        place = above
    frontier.keys[place], frontier.queue[place] = key, item


@inlined
def pop(frontier: Queue) -> int:
    """Take the item with the least key from a queue that is not empty."""
    least, size = frontier.queue[0], frontier.counts[QUEUED] - 1
    frontier.counts[QUEUED] = size
    key, item, place = frontier.keys[size], frontier.queue[size], 0
    while 2 * place + 1 < size:
        below = 2 * place + 1
        below += frontier.keys[below + 1] < frontier.keys[below]
        if frontier.keys[below] >= key:
            break
        frontier.keys[place], frontier.queue[place] = frontier.keys[below], frontier.queue[below]
        place = below
    frontier.keys[place], frontier.queue[place] = key, item
    return int(least)
