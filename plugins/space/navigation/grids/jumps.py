"""The shortest route to one goal, by jump point search (Harabor and Grastien, 2011).

Of the many equally short routes on a grid, it follows only those that take their diagonal steps
first; or with four steps, those that take their steps in y first. A straight run then needs no
entry in the queue until a wall ends beside it.
"""

from __future__ import annotations

import numpy as np

from outwit.plugins.space.kernels import inlined, kernel
from outwit.plugins.space.navigation.grids.raster import DX, DY, Bytes, Raster
from outwit.plugins.space.navigation.grids.search import (
    ROOT_2,
    SETTLED,
    START,
    TIE,
    Aim,
    Search,
    enqueue,
    is_full,
    open_distance,
    settle_next,
)

# Runs end after this many tiles, so that a short route in a wide field does not scan all of it.
_LONGEST_RUN = 128


def jump_to_goal(raster: Raster, aim: Aim) -> Bytes:
    """The states of a search that has settled the goal and the way there, if there is one."""
    search, runs = Search.starting(raster, aim.start), np.empty(len(raster.free), np.uint8)
    while not _find_goal(raster, aim, search, runs):
        search = search.enlarged()
    return search.states


@kernel
def _find_goal(raster: Raster, aim: Aim, search: Search, runs: Bytes) -> bool:
    """`runs` has how many steps led to each tile in the queue. False if that needs more room."""
    while not is_full(search):
        tile = settle_next(search)
        if tile == aim.goal:
            _settle_route(raster, search.states, runs, tile)
        if tile < 0 or tile == aim.goal:
            return True
        _expand(raster, aim, search, runs, tile)
    return False


@inlined
def _expand(raster: Raster, aim: Aim, search: Search, runs: Bytes, tile: int) -> None:
    row, column = divmod(tile, raster.columns)
    goal_row, goal_column = divmod(aim.goal, raster.columns)
    dx, dy, so_far = column - goal_column, row - goal_row, search.costs[tile]
    lowest = so_far + open_distance(aim, dx, dy)
    steps = _steps_to_try(raster, aim, tile, search.states[tile] - SETTLED)
    for step in range(aim.steps):
        if not steps >> step & 1:
            continue
        count = _run(raster, aim, tile, step) if _is_run(aim, step) else 1
        other = tile + count * _stride(raster, step)
        cost, state = so_far + (count if step < 4 else ROOT_2), search.states[other]
        if not state or (state < SETTLED and cost < search.costs[other] - TIE):
            search.states[other], search.costs[other], runs[other] = step + 1, cost, count
            rest = open_distance(aim, dx + count * DX[step], dy + count * DY[step])
            enqueue(search, other, cost + rest, lowest)


@inlined
def _steps_to_try(raster: Raster, aim: Aim, tile: int, state: int) -> int:
    """As bits, the steps on from a tile that no route which misses the tile makes as well."""
    moves, step = int(raster.moves[tile]), state - 1
    if state == START:
        return moves
    if step >= 4:
        return moves & (1 << step | 1 << (step - 4) | 1 << (step - 3) % 4)
    if not _is_run(aim, step):
        return moves & ~(1 << (step + 2) % 4)
    before, steps = raster.moves[tile - _stride(raster, step)], 1 << step
    for side, diagonal in _sides(step):
        steps |= 0 if before & diagonal else side | diagonal
    return moves & steps


@inlined
def _run(raster: Raster, aim: Aim, tile: int, step: int) -> int:
    """The steps to the goal, or to where a wall ends beside the run. 0 if it meets a wall first."""
    (left, left_diagonal), (right, right_diagonal) = _sides(step)
    stride, before = _stride(raster, step), raster.moves[tile]
    for count in range(1, _LONGEST_RUN):
        tile += stride
        moves = raster.moves[tile]
        if moves & before != 255 or tile == aim.goal:
            opens_left = moves & left and not before & left_diagonal
            if tile == aim.goal or opens_left or (moves & right and not before & right_diagonal):
                return count
            if not moves >> step & 1:
                return 0
        before = moves
    return _LONGEST_RUN


@inlined
def _settle_route(raster: Raster, states: Bytes, runs: Bytes, tile: int) -> None:
    """Give each tile that a run passed over the state of the run's end."""
    while states[tile] != SETTLED + START:
        state, stride = states[tile], _stride(raster, states[tile] - SETTLED - 1)
        for _ in range(runs[tile]):
            states[tile] = state
            tile -= stride


@inlined
def _is_run(aim: Aim, step: int) -> bool:
    return step < 4 and (aim.steps == 8 or DY[step] == 0)


@inlined
def _sides(step: int) -> tuple[tuple[int, int], tuple[int, int]]:
    """For each side of a straight step, the bits of the step to that side and of the diagonal."""
    left, right = (step + 3) % 4, (step + 1) % 4
    return (1 << left, 16 << left), (1 << right, 16 << step)


@inlined
def _stride(raster: Raster, step: int) -> int:
    return DY[step] * raster.columns + DX[step]
