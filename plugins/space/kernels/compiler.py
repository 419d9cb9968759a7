"""What we ask of numba, and what happens if a later numba drops a private part that we use.

| Private part | Gives | Without it |
|---|---|---|
| The options in `_QUICKER` | No reference counting; forced inlining | Slower kernels |
| `numba.core.caching` | The cache of `cache.py` | A warning, and each run compiles |
| An overload's `entry_point` | A call that skips numba's look at the types | A usual call |
"""

from __future__ import annotations

import functools
import logging
import sys
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np

from outwit.plugins.space.kernels.fingerprint import fingerprint
from outwit.plugins.space.kernels.folders import cache_folder, digest

_log = logging.getLogger("outwit")

_QUICKER = {"_nrt": False, "no_cfunc_wrapper": True}


def compile_inlined(function: types.FunctionType, is_forced: bool) -> Any:
    """A dispatcher that only other compiled code calls."""
    options = _known(_QUICKER | {"forceinline": is_forced, "no_cpython_wrapper": True})
    return numba.njit(function, error_model="numpy", nogil=True, **options)


def compile_kernel(
    function: types.FunctionType, source: types.FunctionType, releases_gil: bool
) -> Any:
    """A dispatcher that is cached on disk. `source` is the function before it was linked."""
    options = {"nogil": releases_gil, "error_model": "numpy", **_known(_QUICKER)}
    # The name goes into the machine code's symbols, which must differ between twins.
    function.__qualname__ += "" if releases_gil else "_brief"
    if numba.config.DISABLE_JIT:
        return function
    dispatcher, key = numba.njit(function, **options), fingerprint(source, options)
    try:
        from outwit.plugins.space.kernels.cache import attach_cache

        attach_cache(dispatcher, key, _folder())
    except (ImportError, AttributeError, TypeError):
        _warn_uncached()
    return dispatcher


def entry_for(dispatcher: Any, arguments: tuple[Any, ...]) -> Callable[..., Any]:
    """Compile for the types of these arguments, and return the quickest way to call with them."""
    entry: Callable[..., Any] = dispatcher
    if not hasattr(dispatcher, "compile"):
        return entry
    kinds = tuple(map(numba.typeof, arguments))
    dispatcher.compile(kinds)
    return getattr(getattr(dispatcher, "overloads", {}).get(kinds), "entry_point", entry)


def _known(options: dict[str, bool]) -> dict[str, bool]:
    """Those of the private options that this numba has."""
    try:
        from numba.core.cpu import CPUTargetOptions
    except ImportError:
        return {}
    return {name: value for name, value in options.items() if hasattr(CPUTargetOptions, name)}


@functools.cache
def _warn_uncached() -> None:
    _log.warning(
        "outwit cannot cache its kernels with numba %s, so each run compiles them again. "
        "Upgrade outwit, or run `outwit build-kernels`.",
        numba.__version__,
    )


@functools.cache
def _folder() -> Path:
    tools = (__name__, sys.version, numba.__version__, np.__version__, numba.config.BOUNDSCHECK)
    return cache_folder(numba.config.CACHE_DIR) / f"kernels-{digest(repr(tools).encode())}"
