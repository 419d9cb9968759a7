"""What we ask of numba, with a public way to do each thing for which we prefer a private one.

| Private part | Gives | Without it |
|---|---|---|
| The options in `_QUICKER` | No reference counting; forced inlining | Slower kernels |
| `numba.core.caching` | The cache of `cache.py` | `cache=True` |
| An overload's `entry_point` | A call that skips numba's look at the types | A usual call |
"""

from __future__ import annotations

import functools
import hashlib
import logging
import pickle
import sys
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np

from outwit.plugins.space.kernels.fingerprint import fingerprint
from outwit.plugins.space.kernels.folders import cache_folder

_log = logging.getLogger("outwit")

_QUICKER = {"_nrt": False, "no_cfunc_wrapper": True}
_INLINED = {"forceinline": True, "no_cpython_wrapper": True}


def compile_inlined(function: types.FunctionType) -> Any:
    """A dispatcher that only other compiled code calls."""
    return numba.njit(function, error_model="numpy", nogil=True, **_known(_QUICKER | _INLINED))


def compile_kernel(
    function: types.FunctionType, source: types.FunctionType, releases_gil: bool
) -> Any:
    """A dispatcher that is cached on disk. `source` is the function before it was linked."""
    options = {"nogil": releases_gil, "error_model": "numpy", **_known(_QUICKER)}
    # The name goes into the machine code's symbols, which must differ between twins.
    function.__qualname__ += "" if releases_gil else "_brief"
    if numba.config.DISABLE_JIT:
        return function
    key = fingerprint(source, options)
    try:
        from outwit.plugins.space.kernels.cache import attach_cache

        return attach_cache(numba.njit(function, **options), key, _folder())
    except (ImportError, AttributeError, TypeError) as error:
        _log.debug("Using the cache of numba %s itself: %s", numba.__version__, error)
        return _with_public_cache(function, key, options)


def entry_for(dispatcher: Any, arguments: tuple[Any, ...]) -> Callable[..., Any]:
    """Compile for the types of these arguments, and return the quickest way to call with them."""
    entry: Callable[..., Any] = dispatcher
    if not hasattr(dispatcher, "compile"):
        return entry
    kinds = tuple(map(numba.typeof, arguments))
    try:
        dispatcher.compile(kinds)
    except (EOFError, pickle.UnpicklingError):
        # numba's own cache raises if it is damaged. This empties it.
        dispatcher.recompile()
        dispatcher.compile(kinds)
    except OSError:  # The code is compiled by now, and could only not be saved.
        pass
    return getattr(getattr(dispatcher, "overloads", {}).get(kinds), "entry_point", entry)


def _known(options: dict[str, bool]) -> dict[str, bool]:
    """Those of the private options that this numba has."""
    try:
        from numba.core.cpu import CPUTargetOptions
    except ImportError:
        return {}
    return {name: value for name, value in options.items() if hasattr(CPUTargetOptions, name)}


def _with_public_cache(function: types.FunctionType, key: str, options: dict[str, Any]) -> Any:
    """numba names a cache file after its function, so a name that holds the key is never stale."""
    function.__qualname__ += f"_{key}_{_source_stamp()}"
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_folder())
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # No folder can be written.
        return numba.njit(function, **options)
    finally:
        numba.config.CACHE_DIR = usual


@functools.cache
def _source_stamp() -> str:
    """Changes with any of our files, since numba's key misses the order of an argument's fields."""
    files = sorted(Path(__file__).parents[2].rglob("*.py"))
    return _digest([file.stat().st_mtime_ns for file in files])


@functools.cache
def _folder() -> Path:
    tools = (__name__, sys.version, numba.__version__, np.__version__, numba.config.BOUNDSCHECK)
    return cache_folder(numba.config.CACHE_DIR) / f"kernels-{_digest(tools)}"


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
