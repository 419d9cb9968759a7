"""A kernel that has run on one type of argument never misreads another."""

from types import SimpleNamespace
from typing import NamedTuple

import numba
import numpy as np
import pytest

from outwit.plugins.space.kernels import compiler, kernel
from outwit.plugins.space.kernels.guards import guarded


class Bundle(NamedTuple):
    values: np.ndarray
    count: int


@kernel
def second_times(bundle, factor):
    return bundle.values[1] * bundle.count * factor


VALUES = np.array([1.0, 2.0, 3.0, 4.0])


@pytest.mark.parametrize(
    ("values", "factor", "expected"),
    [(np.array([1, 2]), 1, 20), (VALUES[::2], 1, 30), (VALUES, 0.5, 10)],
    ids=["integers", "strided", "a float for an integer"],
)
def test_other_types_give_the_right_answer(values, factor, expected):
    for _ in range(2):
        assert second_times(Bundle(VALUES, 10), 1) == 20
        assert second_times(Bundle(values, 10), factor) == expected


@pytest.mark.parametrize(
    "wrong",
    [
        VALUES.astype(np.float32),
        VALUES.astype(">f8"),
        VALUES.view(np.int64),
        VALUES.reshape(2, 2),
        VALUES[::-1],
        np.frombuffer(VALUES.tobytes()),
        np.frombuffer(bytearray(33), offset=1),
        VALUES.tolist(),
        None,
    ],
)
def test_a_wrong_array_is_noticed_wherever_it_is(wrong):
    right = (VALUES, (VALUES, 1.0), Bundle(VALUES, 1))
    admits = guarded(lambda *_: True, right, otherwise=lambda *_: False)
    assert admits(*right)
    assert admits(np.zeros(9), (np.zeros(0), 2.0), Bundle(np.ones(1), 7))
    assert not admits(wrong, *right[1:])
    assert not admits(VALUES, (wrong, 1.0), right[2])
    assert not admits(VALUES, (VALUES,), right[2])
    assert not admits(*right[:2], Bundle(wrong, 1))
    assert not admits(*right[:2], wrong)


def test_code_for_a_strided_array_is_not_given_a_packed_one():
    admits = guarded(lambda _: True, (VALUES[::2],), otherwise=lambda _: False)
    assert not admits(VALUES)


def test_without_an_entry_point_a_kernel_is_called_as_usual():
    class Dispatcher:
        def __init__(self):
            self.overloads = {(numba.float64,): SimpleNamespace()}

        def compile(self, types):
            pass

    dispatcher = Dispatcher()
    assert compiler.entry_for(dispatcher, (1.0,)) is dispatcher
