"""Randomness that follows from a seed alone, and so is the same in every process."""

import hashlib
import os
from typing import Any, cast

import numpy as np
from numpy.random.bit_generator import ISeedSequence
from numpy.typing import ArrayLike, NDArray

# The constants of SplitMix64, as arrays, which numpy takes more quickly than numbers.
_GAMMA, _MIX_1, _MIX_2, _SHIFT_11, _SHIFT_27, _SHIFT_30, _SHIFT_31 = (
    np.array(each, np.uint64)
    for each in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 11, 27, 30, 31)
)


def derive_seed(*parts: int | str) -> int:
    """A 64-bit seed that depends on `parts` alone, and is the same in every process.

    Give each use of chance a seed of its own, so that adding one never shifts another.

    >>> derive_seed(7, "deck") == derive_seed(7, "deck") != derive_seed(7, "dice")
    True
    """
    return int.from_bytes(_digest(parts, 8), "little")


def seed_or_new(seed: int | None) -> int:
    """The seed; or for None, a new one from the operating system."""
    return int.from_bytes(os.urandom(4)) if seed is None else seed


def derive_rng(*parts: int | str) -> np.random.Generator:
    """A numpy random generator that depends on `parts` alone, as `derive_seed` does."""
    return np.random.Generator(np.random.PCG64(cast("Any", _Hashed(parts))))


class _Hashed(ISeedSequence):
    """A generator's first state, straight from a hash, which is quicker than numpy's mixing."""

    def __init__(self, parts: tuple[int | str, ...]) -> None:
        self._parts = parts

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> NDArray[Any]:
        kind = np.dtype(dtype)
        digest = _digest(self._parts, n_words * kind.itemsize)
        return np.frombuffer(digest, kind.newbyteorder("<")).astype(kind)


def _digest(parts: tuple[int | str, ...], size: int) -> bytes:
    text = "\0".join(map(str, parts)).encode(errors="backslashreplace")
    return hashlib.blake2b(text, digest_size=size).digest()


def derive_uniform(seed: int | NDArray[np.uint64], keys: ArrayLike) -> NDArray[np.float64]:
    """A number in [0, 1) for each row of `keys` that depends on the seed and that row alone.

    `seed` may also be an array, with a seed for each row.
    """
    rows = np.asarray(keys, dtype=np.float64) + 0.0  # The addition turns -0.0 into 0.0.
    state = np.full(len(rows), seed, dtype=np.uint64)
    for column in np.atleast_2d(rows.T):
        state = _splitmix64(state ^ np.ascontiguousarray(column).view(np.uint64))
    return (_splitmix64(state) >> _SHIFT_11) * 2.0**-53


def _splitmix64(state: NDArray[np.uint64]) -> NDArray[np.uint64]:
    state = state + _GAMMA
    state = (state ^ (state >> _SHIFT_30)) * _MIX_1
    state = (state ^ (state >> _SHIFT_27)) * _MIX_2
    return state ^ (state >> _SHIFT_31)
