"""What plays the games of a series: this process, local processes, or a Dask cluster."""

from __future__ import annotations

import functools
import importlib.util
import logging
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, CancelledError, ProcessPoolExecutor
from contextlib import closing, contextmanager
from typing import Any

import outwit
from outwit import InputError, Outcome, OutwitError
from outwit.plugins.lab.series import Series

_log = logging.getLogger("outwit")
# A batch is about this many seconds of games, and each worker has this many batches queued.
_BATCH_SECONDS, _QUEUED = 0.25, 4
_LARGEST_BATCH = 2000
_CONNECT_SECONDS = 10


class Executor:
    """Plays in this process."""

    def outcomes(self, series: Series, games: int) -> Iterator[Outcome]:
        """The outcomes of the first `games` games of the series, in order."""
        return map(series.play, range(games))

    def close(self) -> None:
        """Stop the workers."""


def executor_for(workers: int, scheduler: str | None) -> closing[Executor]:
    """The executor that a user has asked for, for a `with` block."""
    if scheduler is not None and workers > 1:
        raise InputError("give either workers or a scheduler, not both")
    if scheduler is not None:
        return closing(_DaskExecutor(scheduler))
    return closing(_ProcessExecutor(workers) if workers > 1 else Executor())


class _RemoteExecutor(Executor, ABC):
    """Sends batches of games to workers, a few at a time, so that no queue grows long."""

    def outcomes(self, series: Series, games: int) -> Iterator[Outcome]:
        # The first game is played here. It finds bad input, compiles kernels, and reads the
        # files that the series then takes with it.
        yield series.play(0)
        if games == 1:
            return
        try:
            packed = self._share(pickle.dumps(series))
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise InputError(f"the pipelines cannot be sent to workers: {error}") from error
        waiting: deque[Any] = deque()
        sent, size = 1, 1
        while waiting or sent < games:
            room = _QUEUED * self._workers()
            while sent < games and len(waiting) < room:
                # Batches shrink towards the end, so that all the workers finish together.
                count = max(1, min(size, (games - sent) // room))
                waiting.append(self._submit(packed, range(sent, sent + count)))
                sent += count
            outcomes, seconds = self._result(waiting.popleft())
            fitting = int(_BATCH_SECONDS * len(outcomes) / max(seconds, 1e-6))
            size = max(1, min(fitting, 4 * len(outcomes), _LARGEST_BATCH))
            yield from outcomes

    def _share(self, packed: bytes) -> Any:
        return packed

    @abstractmethod
    def _workers(self) -> int: ...

    @abstractmethod
    def _submit(self, packed: Any, games: range) -> Any: ...

    @abstractmethod
    def _result(self, future: Any) -> tuple[list[Outcome], float]: ...


class _ProcessExecutor(_RemoteExecutor):
    """Plays in local processes."""

    _LOST = "a worker process has died: out of memory, or a script with no `__main__` guard?"

    def __init__(self, count: int) -> None:
        context = multiprocessing.get_context("spawn")
        self._count, (self._workers_end, self._parents_end) = count, context.Pipe(duplex=False)
        self._pool = ProcessPoolExecutor(count, context, _exit_with_parent, (self._workers_end,))

    def close(self) -> None:
        self._parents_end.close()
        self._pool.shutdown()
        self._workers_end.close()

    def _workers(self) -> int:
        return self._count

    def _submit(self, packed: bytes, games: range) -> Any:
        try:
            with _ctrl_c_blocked():
                return self._pool.submit(_play, packed, games, outwit.__version__)
        except BrokenExecutor as error:
            raise OutwitError(self._LOST) from error

    def _result(self, future: Any) -> Any:
        try:
            return future.result()
        except BrokenExecutor as error:
            raise OutwitError(self._LOST) from error


class _DaskExecutor(_RemoteExecutor):
    """Plays on a Dask cluster, which plays a lost worker's batches again."""

    def __init__(self, address: str) -> None:
        if importlib.util.find_spec("distributed") is None:
            raise InputError("a scheduler needs Dask: install outwit with the extra `lab`")
        distributed: Any = importlib.import_module("distributed")
        if not address.strip():
            raise InputError("scheduler: expected an address, such as tcp://127.0.0.1:8786")
        try:
            self._client = distributed.Client(
                address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler answers at {address!r}: {error}") from error
        if not self._client.nthreads():
            _log.info("The scheduler has no workers yet; waiting for one.")

    def close(self) -> None:
        self._client.close()

    def _share(self, packed: bytes) -> Any:
        # As a task, which unlike scattered data outlives the workers that hold it.
        return self._client.submit(bytes, packed, pure=False)

    def _workers(self) -> int:
        try:
            return max(1, sum(self._client.nthreads().values()))
        except Exception as error:  # Dask raises many kinds once its scheduler has gone.
            raise OutwitError(f"the scheduler has gone: {error}") from error

    def _submit(self, packed: Any, games: range) -> Any:
        return self._client.submit(_play, packed, games, outwit.__version__, pure=False)

    def _result(self, future: Any) -> Any:
        try:
            return future.result()
        except OutwitError:
            raise
        except CancelledError as error:
            raise OutwitError("the scheduler has gone, or has cancelled the games") from error
        except Exception as error:
            cause = " ".join(str(error).split()).rstrip(".")
            raise OutwitError(
                f"the cluster failed, with {type(error).__name__}: {cause}. "
                "Does each worker have outwit and the same plugins?"
            ) from error


@contextmanager
def _ctrl_c_blocked() -> Iterator[None]:
    """Block SIGINT, so that a worker which starts meanwhile never gets it, even as it imports."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _exit_with_parent(pipe: Any) -> None:
    """In a worker: ignore Ctrl-C, and exit as soon as the parent closes the pipe or dies."""

    def watch() -> None:
        try:
            pipe.poll(None)
        finally:
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _play(packed: bytes, games: range, version: str) -> tuple[list[Outcome], float]:
    if version != outwit.__version__:
        raise OutwitError(f"a worker has outwit {outwit.__version__}, not {version}")
    series, start = _unpacked(packed), time.perf_counter()
    return [series.play(game) for game in games], time.perf_counter() - start


@functools.lru_cache(maxsize=2)
def _unpacked(packed: bytes) -> Series:
    series: Series = pickle.loads(packed)
    return series
