"""The kernel that finds the best candidates, one at a time and the most hopeful first."""

from __future__ import annotations

import math

from outwit.plugins.cover.kernels import inlined, kernel
from outwit.plugins.cover.navigation.frontier import LIMIT, Frontier, X, Y
from outwit.plugins.cover.navigation.search import Network, resolve
from outwit.plugins.cover.navigation.trace import count_samples, sample_routes, trace_routes
from outwit.plugins.cover.points import Bools, Floats, Ints
from outwit.plugins.cover.sight.prisms import Prisms
from outwit.plugins.cover.sight.rays import seen_points
from outwit.plugins.cover.tolerances import FLUSH

# The formulas, and the columns of `terms`, which has a row for each scorer in file order.
UNSEEN, THREAT_DISTANCE, ROUTE_LENGTH, SAFETY, EXPOSED_METRES = range(5)
FORMULA, WEIGHT, REQUIRE, SCALE, EXPONENT = range(5)
# The rows of `table`, which has a column for each candidate; the raw scores follow them.
TOTAL, HOPE, LENGTH, GAP, RAW = range(5)
OVERFLOWED, NO_ROOM = -1, -2
# Samples are looked at this many at a time, between checks that the route can still win.
_STRIDE = 4
_ROUNDING = 1e-9

Lines = tuple[Prisms, Bools, Floats, Floats]
"""The level's prisms, which of them count, the threats' eyes and the agent's heights."""
Ways = tuple[Network, Frontier, Ints, bool]
Facts = tuple[bool, float, float, float]
"""Whether a spot is seen, its gap to the nearest threat, its route's length and exposure."""
Scratch = tuple[Floats, Floats, Ints, Bools]


@kernel
def rank(
    ways: Ways,
    lines: Lines,
    spots: tuple[Floats, Ints, Floats],
    terms: Floats,
    aims: tuple[int, float, float],
    out: tuple[Floats, Ints, Bools],
    scratch: Scratch,
) -> int:
    """Give a total to each candidate that can be among the best, and return the work done.

    `spots` are the points, their cells and the threats' feet. `aims` are how many are wanted, the
    margin, and the samples' spacing or 0. A candidate whose HOPE comes in below 0 is left out.
    """
    (points, cells, threats), (top, margin, spacing), (table, windows, seen) = spots, aims, out
    seen_points(lines[0], lines[1], lines[2], points, lines[3], seen)
    _hope(ways[1], points, threats, terms, table, seen)
    limit, bar, routed = ways[1].aims[LIMIT], -math.inf, 0
    for _ in range(len(points)):
        row = _most_hopeful(table, bar)
        if row < 0:
            break
        table[HOPE, row], routed = -math.inf, routed + 1
        target, found = (points[row : row + 1], cells[row : row + 1]), windows[row : row + 1]
        if not resolve(ways[0], ways[1], ways[2], target, (table[LENGTH, row : row + 1], found)):
            return OVERFLOWED
        facts = (seen[row], table[GAP, row], table[LENGTH, row], 0.0)
        if facts[2] == math.inf or _at_most(terms, facts, facts[2], 1.0, limit) < bar:
            continue
        if spacing:
            count = _sample(ways, (target[0], found), spacing, scratch)
            if count < 0:
                return NO_ROOM
            exposure = _exposure(lines, terms, facts, (count, limit, bar), scratch)
            facts = (facts[0], facts[1], facts[2], exposure)
        if not math.isnan(facts[3]):
            _score(terms, facts, limit, table, row)
            bar = _nth_best(table, top) - margin if table[TOTAL, row] > bar else bar
    return routed


@inlined
def _hope(
    frontier: Frontier, points: Floats, threats: Floats, terms: Floats, table: Floats, seen: Bools
) -> None:
    """Bound each total, with a route that is anything from straight to the limit."""
    start, limit = len(frontier.nodes) - 1, frontier.aims[LIMIT]
    for row in range(len(points)):
        x, y, z, least = points[row, 0], points[row, 1], points[row, 2], math.inf
        for threat in range(len(threats)):
            dx, dy = threats[threat, 0] - x, threats[threat, 1] - y
            least = min(least, dx * dx + dy * dy + (threats[threat, 2] - z) ** 2)
        table[GAP, row], table[TOTAL, row] = math.sqrt(least), -math.inf
        away = math.sqrt((frontier.nodes[start, X] - x) ** 2 + (frontier.nodes[start, Y] - y) ** 2)
        facts = (seen[row], table[GAP, row], min(away - FLUSH, limit), 0.0)
        is_open = table[HOPE, row] >= 0
        table[HOPE, row] = _at_most(terms, facts, limit, 1.0, limit) if is_open else -math.inf


@inlined
def _most_hopeful(table: Floats, bar: float) -> int:
    best, most = -1, -math.inf
    for row in range(table.shape[1]):
        if table[HOPE, row] > most:
            best, most = row, table[HOPE, row]
    return best if most >= bar else -1


@inlined
def _nth_best(table: Floats, n: int) -> float:
    above, found = math.inf, 0
    while found < n and above > -math.inf:
        best, times = -math.inf, 0
        for row in range(table.shape[1]):
            if best <= table[TOTAL, row] < above:
                best, times = table[TOTAL, row], 1 + times * (table[TOTAL, row] == best)
        above, found = best, found + times
    return above


@inlined
def _sample(ways: Ways, target: tuple[Floats, Ints], spacing: float, scratch: Scratch) -> int:
    """Write the samples of one route, and return how many; or -1 if they do not fit."""
    (mesh, _, links), frontier, _, is_level = ways
    corners, samples, numbers, _ = scratch
    firsts, counts, length = numbers[0:2], numbers[2:3], samples[len(samples) - 1, 0:1]
    if not trace_routes(mesh, links, frontier, target, is_level, (corners, firsts)):
        return -1
    if count_samples(corners, firsts, spacing, length, counts) >= len(samples):
        return -1
    sample_routes(corners, firsts, length, counts, samples)
    return int(counts[0])


@inlined
def _exposure(
    lines: Lines, terms: Floats, facts: Facts, bounds: tuple[int, float, float], scratch: Scratch
) -> float:
    """The share of the samples that is seen; or NaN, as soon as the route cannot win."""
    (count, limit, bar), (_, samples, _, seen), total = bounds, scratch, 0
    for first in range(0, count, _STRIDE):
        end = min(first + _STRIDE, count)
        for sample in range(first, end):
            seen[sample] = False
        seen_points(lines[0], lines[1], lines[2], samples[first:end], lines[3], seen[first:end])
        for sample in range(first, end):
            total += seen[sample]
        at_least = (facts[0], facts[1], facts[2], total / count)
        most = _at_most(terms, at_least, facts[2], (total + count - end) / count, limit)
        if most < bar or most == -math.inf:
            return math.nan
    return total / count


@inlined
def _at_most(terms: Floats, facts: Facts, longest: float, most_seen: float, limit: float) -> float:
    """The highest total, where the length and the exposure lie between those given and these."""
    total = _ROUNDING
    for term in range(len(terms)):
        # Each formula only rises, or only falls, as the length and the exposure grow.
        one = _raw(terms, term, facts, limit)
        other = _raw(terms, term, (facts[0], facts[1], longest, most_seen), limit)
        low, high = min(one, other), max(one, other)
        if high < terms[term, REQUIRE] or high == -math.inf:
            return -math.inf
        total += terms[term, WEIGHT] * (high if terms[term, WEIGHT] > 0 else max(low, 0.0))
    return total


@inlined
def _score(terms: Floats, facts: Facts, limit: float, table: Floats, row: int) -> None:
    total = 0.0
    for term in range(len(terms)):
        raw = table[RAW + term, row] = _raw(terms, term, facts, limit)
        if raw < terms[term, REQUIRE] or raw == -math.inf:
            return
        total += terms[term, WEIGHT] * raw
    table[TOTAL, row] = total


@inlined
def _raw(terms: Floats, term: int, facts: Facts, limit: float) -> float:
    """A scorer's own score. It must do the very sums that the scorer does."""
    (seen, gap, length, exposure), formula = facts, terms[term, FORMULA]
    if formula == UNSEEN:
        return 0.0 if seen else 1.0
    if formula == THREAT_DISTANCE:
        return float(min(gap / terms[term, SCALE], 1.0))
    if formula == ROUTE_LENGTH:
        return 1.0 - length / limit
    if formula == EXPOSED_METRES:
        return exposure * length
    if exposure > terms[term, SCALE]:
        return -math.inf
    return (1.0 - exposure) * (1.0 - exposure if terms[term, EXPONENT] == 2 else 1.0)
