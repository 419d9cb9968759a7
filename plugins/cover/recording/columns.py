"""A tape's samples, rearranged by body, and with only what changes from one to the next."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outwit.plugins.cover.recording.samples import REMEMBERED, Sample
from outwit.plugins.space.geometry.points import Floats

_ABSENT = -1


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
    found, count = [], len(places)
    pairs, values = np.empty(0, np.int64), np.empty((0, 5), np.int64)
    for number, sample, members in _with_members(samples, places):
        old_pairs, old_values = pairs, values
        pairs, values = _beliefs_in(sample, members, count, flip)
        _, kept, old = np.intersect1d(pairs, old_pairs, assume_unique=True, return_indices=True)
        changed = np.delete(np.arange(len(pairs)), kept[(values[kept] == old_values[old]).all(1)])
        # A pair that is no longer listed changes to all zeros.
        agents, threats = np.divmod(np.append(pairs[changed], np.delete(old_pairs, old)), count)
        rows = np.zeros((len(agents), 8), np.int64)
        rows[:, 0], rows[:, 1], rows[:, 2] = agents, number, threats
        rows[: len(changed), 3:] = values[changed]
        found.append(rows)
    changes = np.concatenate(found)
    changes = changes[np.lexsort((changes[:, 2], changes[:, 1], changes[:, 0]))]
    ends = np.searchsorted(changes[:, 0], np.arange(len(places) + 1))
    return [changes[first:end, 1:].ravel().tolist() for first, end in itertools.pairwise(ends)]


def _beliefs_in(
    sample: Sample, members: NDArray[np.intp], count: int, flip: Floats
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Each pair as one number, agent x `count` + threat; and the last five numbers of a change."""
    if (beliefs := sample.beliefs) is None:
        return np.empty(0, np.int64), np.empty((0, 5), np.int64)
    by_row = np.zeros(sample.cast.body_rows.max() + 1, np.int64)
    by_row[sample.cast.body_rows] = members
    (agents, threats), (x, y, age) = by_row[beliefs.pairs], beliefs.sightings.astype(float)
    values = np.zeros((len(agents), 5), np.int64)
    values[:, :2] = beliefs.states.T
    sightings = 100 * x, 100 * y * flip[1], 10 * (sample.time - age)
    values[beliefs.states[0] == REMEMBERED, 2:] = np.rint(sightings).T
    pairs, firsts = np.unique(agents * count + threats, return_index=True)
    return pairs, values[firsts]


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
