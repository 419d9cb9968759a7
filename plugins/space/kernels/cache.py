"""Where compiled kernels are kept between runs.

numba's own cache misses a change to a callee in another file, and raises if it is damaged or
cannot be written. This one is keyed on each kernel's fingerprint, and falls back to compiling.
"""

from __future__ import annotations

import contextlib
import functools
import logging
from pathlib import Path
from typing import Any

from numba.core import caching
from numba.types import BaseTuple

import outwit
from outwit.plugins.space.kernels import progress

_log = logging.getLogger("outwit")


def attach_cache(dispatcher: Any, fingerprint: str, folder: Path) -> None:
    """Give a numba dispatcher our cache. Raises AttributeError if numba has changed inside."""
    # Setting or overriding a member that numba no longer reads would raise nothing.
    for owner, member in (
        (dispatcher, "_cache"),
        (caching.FunctionCache, "_impl_class"),
        (caching.FunctionCache, "_index_key"),
        (caching.CompileResultCacheImpl, "_locator_classes"),
    ):
        getattr(owner, member)
    dispatcher.py_func.fingerprint, dispatcher.py_func.folder = fingerprint, folder
    dispatcher._cache = _Cache(dispatcher.py_func)


@functools.cache
def _warn_unwritable(folder: str) -> None:
    _log.warning(
        "Compiled kernels cannot be saved in %s, so each run compiles them again. "
        "Set OUTWIT_CACHE_DIR to a folder that can be written.",
        folder,
    )


class _Locator(caching.UserWideCacheLocator):  # type: ignore[misc]
    fingerprint: str
    folder: Path

    @classmethod
    def from_function(cls, function: Any, path: str) -> _Locator:
        locator = cls(function, path)
        locator.fingerprint, locator.folder = function.fingerprint, function.folder
        return locator

    def get_cache_path(self) -> str:
        return str(self.folder)

    def get_source_stamp(self) -> str:
        return self.fingerprint

    def get_disambiguator(self) -> str:
        # An index names its arguments' classes, which another version may not be able to import.
        return f"{self.fingerprint}-{outwit.__version__}"


class _Storage(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _Storage

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        # numba takes two NamedTuples of one name and the same types for equal, in any order.
        return (*super()._index_key(signature, codegen), _field_names(signature))

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            loaded = super().load_overload(signature, context)
        except Exception:  # A damaged file can make unpickling raise anything.
            loaded = None
            with contextlib.suppress(OSError):
                self.flush()
        if loaded is None:
            progress.compiling()
        return loaded

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except OSError:
            _warn_unwritable(self.cache_path)
        except Exception:  # Saving reads the index, which another process may have just damaged.
            _log.debug("A kernel was not saved in %s.", self.cache_path, exc_info=True)


def _field_names(types: Any) -> tuple[Any, ...]:
    """The field names of each NamedTuple among numba's types of some arguments."""
    tuples = (each for each in getattr(types, "args", types) if isinstance(each, BaseTuple))
    return tuple((getattr(each, "fields", ()), _field_names(each)) for each in tuples)
