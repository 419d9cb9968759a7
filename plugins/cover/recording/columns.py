"""A tape's samples, rearranged by body, and with only what changes from one to the next."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outwit.plugins.cover.recording.samples import Sample
from outwit.plugins.space.geometry.points import Floats

_ABSENT = -1
_UNKNOWN, _REMEMBERED, _IN_SIGHT = range(3)


def pose_columns(
    samples: Sequence[Sample], places: Mapping[Any, int], flip: Floats, storey: Callable[[Any], Any]
) -> list[Any]:
    """For each body, its first sample's number, and four lists of differences from there on.

    They are of x and y in centimetres, the heading in degrees, and the storey, which is -1 while
    the body is not in the world.
    """
    table = np.zeros((len(places), 4, len(samples)), np.int64)
    table[:, 3] = _ABSENT
    for number, sample, members in _with_members(samples, places):
        x, y, z, ahead_x, ahead_y = sample.poses.astype(float)
        heading = np.degrees(np.arctan2(ahead_y * flip[1], ahead_x))
        table[members, :, number] = np.rint((100 * x, 100 * y * flip[1], heading, storey(z))).T
    columns = []
    for own in table:
        present = np.flatnonzero(own[3] != _ABSENT)
        first, end = (int(present[0]), int(present[-1]) + 1) if len(present) else (0, 0)
        columns.append([first, *np.diff(own[:, first:end], prepend=0).tolist()])
    return columns


def belief_changes(
    samples: Sequence[Sample], places: Mapping[Any, int], flip: Floats
) -> list[list[int]]:
    """For each body, a flat list with seven numbers for each change of a belief, in time's order.

    They are the sample's number, the threat, the state, and the awareness in tenths. If the threat
    is only remembered, the last three are the x and y in centimetres, and the time in tenths.
    """
    rows = [np.empty((0, 8), np.int64)]
    for number, sample, members in _with_members(samples, places):
        if sample.beliefs is not None:
            by_row = np.zeros(sample.cast.body_rows.max() + 1, np.intp)
            by_row[sample.cast.body_rows] = members
            agents, threats = by_row[sample.beliefs.pairs]
            is_known, is_in_sight, awareness, x, y, age = sample.beliefs.values.astype(float)
            state = np.where(is_known, np.where(is_in_sight, _IN_SIGHT, _REMEMBERED), _UNKNOWN)
            sighting = 100 * x, 100 * y * flip[1], 10 * (sample.time - age)
            known = np.rint(np.where(state == _REMEMBERED, sighting, 0))
            numbers = np.full(len(state), number)
            rows.append(
                np.array(
                    (agents, numbers, threats, state, np.ceil(10 * awareness), *known), np.int64
                ).T
            )
    table = np.concatenate(rows)
    table = table[np.lexsort((table[:, 1], table[:, 2], table[:, 0]))]
    # Whether each row and the next are of one pair, in consecutive samples.
    goes_on = (np.diff(table[:, :3], axis=0) == (0, 1, 0)).all(axis=1)
    is_same = goes_on & (table[1:, 3:] == table[:-1, 3:]).all(axis=1)
    endings = table[~np.append(goes_on, False)[: len(table)]]
    endings[:, 1] += 1
    endings[:, 3:] = 0
    changes = np.concatenate((table[~np.append(False, is_same)[: len(table)]], endings))
    changes = changes[np.lexsort((changes[:, 1], changes[:, 0]))]
    ends = np.searchsorted(changes[:, 0], np.arange(len(places) + 1))
    return [changes[first:end, 1:].ravel().tolist() for first, end in itertools.pairwise(ends)]


def _with_members(
    samples: Sequence[Sample], places: Mapping[Any, int]
) -> Iterator[tuple[int, Sample, NDArray[np.intp]]]:
    """Each sample with its number, and the places of its cast among all the bodies."""
    cast, members = None, np.empty(0, np.intp)
    for number, sample in enumerate(samples):
        if sample.cast is not cast:
            cast = sample.cast
            members = np.array([places[who] for who in cast.members], np.intp)
        yield number, sample, members
