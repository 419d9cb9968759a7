"""Slow bakes, kept in the user's cache folder so that the next launch reads them.

An entry is a zip of plain arrays, named by a digest of all that the bake was made from, the code
included. Nothing is unpickled. An entry that is damaged, or cannot be read or written, costs a
bake and nothing else.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import io
import logging
import os
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import shapely
from numpy.typing import NDArray

from outwit import InputError, __version__, quote
from outwit.plugins.space.kernels.folders import cache_folder

_log = logging.getLogger("outwit")
_T = TypeVar("_T")
Arrays = Mapping[str, NDArray[Any]]

_LIMIT_VARIABLE = "OUTWIT_BAKE_CACHE_MB"
_DEFAULT_LIMIT = "512"
# An entry counts as at least this many bytes, which bounds the number of files too.
_SMALLEST_ENTRY = 250_000
_BAKING_PACKAGES = ("geometry", "meshes", "navigation/baking")


def cached(
    key: Iterable[object],
    bake: Callable[[], _T],
    pack: Callable[[_T], Arrays],
    unpack: Callable[[Arrays], _T],
) -> _T:
    """What `bake` gives, read from the disk if it is there.

    Args:
        key: All that the bake depends on, as arrays, bytes, and values whose `repr` is exact.
        unpack: The inverse of `pack`. It must raise an error for arrays that are unsafe to use.
    """
    if not (limit := _limit()):
        return bake()
    path = folder() / f"{digest_of((_code_digest(), *key))}.npz"
    try:
        found = unpack(_read(path))
    except Exception as error:  # Damaged bytes can make zipfile and numpy raise anything.
        _log.debug("%s is baked afresh: %r", path, error)
    else:
        with contextlib.suppress(OSError):
            os.utime(path)
        return found
    baked = bake()
    try:
        _write(path, pack(baked), limit)
    except OSError as error:
        _log.debug("%s is not kept: %r", path, error)
    return baked


def folder() -> Path:
    """Where the entries are."""
    return cache_folder() / "bakes"


def digest_of(parts: Iterable[object]) -> str:
    """A name for some arrays, bytes, and values whose `repr` is exact."""
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            data = f"{part.dtype}{part.shape}".encode() + part.tobytes()
        else:
            data = part if isinstance(part, bytes) else repr(part).encode()
        digest.update(len(data).to_bytes(8) + data)
    return digest.hexdigest()[:32]


def require(condition: object) -> None:
    """Refuse an entry whose arrays do not fit together."""
    if not condition:
        raise ValueError("its arrays do not fit together")


def _limit() -> float:
    """The most bytes to keep."""
    text = os.environ.get(_LIMIT_VARIABLE) or _DEFAULT_LIMIT
    if not text.strip().isdecimal():
        raise InputError(f"{_LIMIT_VARIABLE}: expected a whole number of MB, got {quote(text)}")
    return int(text) * 1e6


@functools.cache
def _code_digest() -> str:
    """Changes with the code that bakes. A frozen game may have no sources, but has a version."""
    space = Path(__file__).parents[2]
    files = sorted(file for name in _BAKING_PACKAGES for file in (space / name).glob("*.py"))
    versions = (__version__, np.__version__, shapely.__version__, shapely.geos_version)
    return digest_of((versions, *(file.read_bytes() for file in files)))


def _read(path: Path) -> Arrays:
    # `ZipFile.read` checks a member's checksum before numpy sees any of it. `np.load` does not.
    with zipfile.ZipFile(path) as archive:
        return {
            name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
            for name in archive.namelist()
        }


def _write(path: Path, arrays: Arrays, limit: float) -> None:
    if sum(each.nbytes for each in arrays.values()) > limit:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, draft = tempfile.mkstemp(".part", dir=path.parent)
    try:
        with os.fdopen(handle, "wb") as file:
            np.savez(file, **dict[str, Any](arrays))
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
    _trim(path.parent, limit)


def _trim(parent: Path, limit: float) -> None:
    """Delete the entries that were used longest ago, until the rest are within the limit."""
    entries = []
    for file in (*parent.glob("*.npz"), *parent.glob("*.part")):
        with contextlib.suppress(FileNotFoundError):  # Another game may be trimming too.
            status = file.stat()
            entries.append((status.st_mtime_ns, max(status.st_size, _SMALLEST_ENTRY), file))
    for _, size, file in sorted(entries, reverse=True):
        if (limit := limit - size) < 0:
            with contextlib.suppress(OSError):
                file.unlink()
