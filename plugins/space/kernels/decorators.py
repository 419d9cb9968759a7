"""The decorators that make a function a compiled kernel.

At its first call, a kernel takes its machine code from a build that was made ahead of time, or
else imports numba. In a frozen game that has neither, it runs as plain Python, with a warning.

Kernels release the GIL and check no bounds. They are compiled without numba's reference
counting, which would otherwise cost more than the geometry; so they cannot allocate, and the
caller passes in the arrays to fill.

Every call checks the types of its arguments, so a kernel never misreads an array. Other types than
before cost a new compilation: pass writable arrays in C order, as `points.as_points` gives them.
Lengths and indices are not checked, so never give a kernel an index that a user could edit.
"""

from __future__ import annotations

import contextlib
import contextvars
import functools
import importlib.util
import logging
import operator
import os
import threading
import types
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

from outwit.plugins.space.kernels import prebuilt, progress
from outwit.plugins.space.kernels.fingerprint import fingerprint
from outwit.plugins.space.kernels.guards import guarded

_log = logging.getLogger("outwit")
_F = TypeVar("_F", bound=Callable[..., Any])
FEW = 16
"""A batch of up to this many goes to a brief kernel."""

Observer = Callable[["Kernel", tuple[Any, ...]], object]
_observers = contextvars.ContextVar[tuple[Observer, ...]]("observers", default=())
_compiling = threading.RLock()
if hasattr(os, "register_at_fork"):
    # A child would wait for ever on numba's locks, so a fork waits until nothing is compiling.
    os.register_at_fork(
        before=_compiling.acquire,
        after_in_parent=_compiling.release,
        after_in_child=_compiling.release,
    )


def kernel(function: _F) -> _F:
    """A kernel that Python, or another kernel, calls. Its machine code is cached on disk."""
    return cast("_F", Kernel(function, releases_gil=True))


def brief(function: _F) -> _F:
    """A kernel that keeps the GIL, for work that takes less time than getting the GIL back.

    Given a kernel, it returns a twin that keeps the GIL, for small batches.
    """
    plain = function.function if isinstance(function, Kernel) else function
    return cast("_F", Kernel(plain, releases_gil=False))


def inlined(function: _F) -> _F:
    """A part of a kernel, compiled into each of its callers. From Python it runs uncompiled."""
    return cast("_F", _Inlined(function))


def subroutine(function: _F) -> _F:
    """As `inlined`, but compiled only once: for a large part that has many callers.

    A call copies its arguments, which for a bundle of arrays takes some tens of nanoseconds.
    """
    return cast("_F", _Inlined(function, is_forced=False))


@contextlib.contextmanager
def first_calls(observer: Observer) -> Iterator[None]:
    """Tell an observer of each kernel that this thread calls with types that are new to it."""
    token = _observers.set((*_observers.get(), observer))
    try:
        yield
    finally:
        _observers.reset(token)


def share_ready() -> float:
    """The share of the imported kernels that have been compiled or loaded."""
    return len(progress.ready) / len(progress.known)


class _Inlined:
    def __init__(self, function: Callable[..., Any], is_forced: bool = True) -> None:
        self._is_forced = is_forced
        self.function = cast("types.FunctionType", function)
        self.__doc__ = function.__doc__
        self._dispatcher: Any = None
        self._call = function

    # As a property, this adds no Python frame to a call.
    __call__ = property(operator.attrgetter("_call"))

    def dispatcher(self) -> Any:
        with _compiling:
            if self._dispatcher is None:
                self._dispatcher = self._wrap(self.linked())
        return self._dispatcher

    def linked(self) -> types.FunctionType:
        """The function, with the names of its callees bound to what numba can call."""
        code, names = self.function.__code__, dict(self.function.__globals__)
        for name in code.co_names:
            if isinstance(callee := names.get(name), _Inlined):
                names[name] = callee.dispatcher()
        return types.FunctionType(code, names)

    def _wrap(self, function: types.FunctionType) -> Any:
        from outwit.plugins.space.kernels import compiler

        return compiler.compile_inlined(function, self._is_forced)


class Kernel(_Inlined):
    """What `kernel` and `brief` make of a function."""

    def __init__(self, function: Callable[..., Any], releases_gil: bool) -> None:
        super().__init__(function)
        self.releases_gil = releases_gil
        self.name = f"{function.__module__}.{function.__qualname__}"
        self.name += "" if releases_gil else " (brief)"
        self._call = self._call_with_new_types
        progress.known.add(self.name)

    def digest(self) -> str:
        """Changes with anything that its machine code is made from."""
        return fingerprint(self.function, {"nogil": self.releases_gil})

    @functools.cached_property
    def built_entries(self) -> prebuilt.Entries:
        """Its entry points that were compiled ahead of time."""
        build = prebuilt.installed()
        return build.entries(self.name, self.digest) if build else prebuilt.Entries([])

    def _call_with_new_types(self, *arguments: Any) -> Any:
        """Find or compile the code for these types, and remember the way in for the next call."""
        with _compiling:
            entry = self.built_entries.taking(arguments) or self._compile(arguments)
            progress.ready.add(self.name)
            self._call = guarded(entry, arguments, otherwise=self._call)
        for observer in _observers.get():
            observer(self, arguments)
        return entry(*arguments)

    def _compile(self, arguments: tuple[Any, ...]) -> Callable[..., Any]:
        if not _has_numba():
            _warn_uncompiled(self.name)
            return self.function
        from outwit.plugins.space.kernels import compiler

        try:
            return compiler.entry_for(self.dispatcher(), arguments)
        finally:
            progress.end()

    def _wrap(self, function: types.FunctionType) -> Any:
        from outwit.plugins.space.kernels import compiler

        return compiler.compile_kernel(function, self.function, self.releases_gil)


@functools.cache
def _has_numba() -> bool:
    return importlib.util.find_spec("numba") is not None


@functools.cache
def _warn_uncompiled(name: str) -> None:
    _log.warning("%s was not built for these types and numba is absent, so it runs slowly.", name)
