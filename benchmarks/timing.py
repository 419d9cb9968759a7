"""How every benchmark measures: CPU time, and the best of several rounds."""

import gc
import os
import time
import tracemalloc

import numpy as np


def milliseconds(work, clock=time.process_time):
    """The time of one call. Give `time.perf_counter` where threads or processes are the subject."""
    start = clock()
    work()
    return 1e3 * (clock() - start)


def child_seconds():
    """A clock for `milliseconds`: the CPU time of the child processes that have ended."""
    times = os.times()
    return times.children_user + times.children_system


def mean_time(work, cases):
    """A measure for `best`: the mean CPU milliseconds of `work(case)`."""
    return lambda: milliseconds(lambda: [work(case) for case in cases]) / len(cases)


def best(*measures, rounds=7):
    """The least that each measure returns; for a measure of several figures, the least of each.

    Other work on the machine only ever adds time, so the least is the steadiest. The measures take
    turns, so that a slow spell falls on all of them.
    """
    results = [[measure() for measure in measures] for _ in range(rounds)]
    return [np.min(each, axis=0) for each in zip(*results, strict=True)]


def peak_bytes(work):
    """The most memory that a call holds at once in Python objects and arrays."""
    gc.collect()
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak
