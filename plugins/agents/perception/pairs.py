"""Finding, adding and dropping pairs. A watcher's pairs lie together, sorted by their threats."""

from __future__ import annotations

from outwit.plugins.agents.perception.records import BLANK, PairRecord, Tables, WatcherRecord
from outwit.plugins.agents.tables import NO_ROW, Records
from outwit.plugins.space.geometry.points import Ints
from outwit.plugins.space.kernels import brief, inlined


@inlined
def _place_of(watcher: WatcherRecord, pairs: Records[PairRecord], threat: int) -> int:
    low, high = watcher.first_pair, watcher.end_pair
    while low < high:
        middle = (low + high) // 2
        if pairs[middle].threat < threat:
            low = middle + 1
        else:
            high = middle
    return low


@inlined
def pair_row(watcher: WatcherRecord, pairs: Records[PairRecord], threat: int) -> int:
    """The row of a watcher's pair for a body, or `BLANK` if it has none."""
    place = _place_of(watcher, pairs, threat)
    return place if place < watcher.end_pair and pairs[place].threat == threat else BLANK


@inlined
def add_pair(watcher: WatcherRecord, pairs: Records[PairRecord], threat: int) -> int:
    """The row of the pair, which is made if need be; or `NO_ROW` if the watcher's block is full."""
    place = _place_of(watcher, pairs, threat)
    if place < watcher.end_pair and pairs[place].threat == threat:
        return place
    if watcher.end_pair - watcher.first_pair == watcher.capacity:
        return NO_ROW
    for row in range(watcher.end_pair, place, -1):
        pairs[row] = pairs[row - 1]
    pairs[place] = pairs[BLANK]
    pairs[place].threat = threat
    watcher.end_pair += 1
    return place


@inlined
def drop_pair(watcher: WatcherRecord, pairs: Records[PairRecord], place: int) -> None:
    """Take a pair out of its watcher's block."""
    watcher.end_pair -= 1
    for row in range(place, watcher.end_pair):
        pairs[row] = pairs[row + 1]


@inlined
def is_threat(tables: Tables, watcher: WatcherRecord, body: int) -> bool:
    """Whether a body is in a watcher's list of threats."""
    threats, members = tables[3][watcher.threats], tables[4]
    for member in range(threats.first, threats.first + threats.count):
        if members[member].body == body:
            return True
    return False


@brief
def find_pair(tables: Tables, row: int, threat: int) -> int:
    """`pair_row`, for a watcher's row."""
    return pair_row(tables[0][row], tables[1], threat)


@brief
def find_pairs(tables: Tables, rows: Ints, threats: Ints, found: Ints) -> None:
    """Write the `pair_row` of each watcher and threat."""
    for index in range(len(rows)):
        found[index] = pair_row(tables[0][rows[index]], tables[1], threats[index])


@brief
def add_pairs(tables: Tables, rows: Ints, threats: Ints, first: int) -> int:
    """Make the pairs from `first` on. Return the index of one that has no room, or their count."""
    for index in range(first, len(rows)):
        if add_pair(tables[0][rows[index]], tables[1], threats[index]) == NO_ROW:
            return index
    return len(rows)


@brief
def drop_threats(tables: Tables, rows: Ints, threat_list: int, threats: Ints) -> None:
    """Have the watchers whose threats are this list lose some of them, as pairs and as targets."""
    for row in rows:
        watcher = tables[0][row]
        for index in range(len(threats) if watcher.threats == threat_list else 0):
            place = pair_row(watcher, tables[1], threats[index])
            if place != BLANK:
                drop_pair(watcher, tables[1], place)
            if watcher.target == threats[index]:
                watcher.target = NO_ROW
