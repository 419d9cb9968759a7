"""Kernels that were compiled ahead of time: finding them, and calling them with no numba.

A build is a folder with an extension module and an index. For each kernel the index has its
fingerprint, and the types of the arguments that each of its entry points was compiled for.
"""

from __future__ import annotations

import functools
import importlib.util
import json
import logging
import os
import sysconfig
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from outwit.plugins.space.kernels.folders import cache_folder, digest

_log = logging.getLogger("outwit")

INDEX = "index.json"
BUNDLED = Path(__file__).with_name("machine_code")
"""Where PyInstaller's hook puts the build, in a frozen game."""
_FORMAT = 1
# Those who set one of these are debugging kernels, and want numba.
_DEBUGGING = ("NUMBA_DISABLE_JIT", "NUMBA_BOUNDSCHECK")


def build_folder() -> Path:
    """Where `outwit build-kernels` writes, for this Python and this numpy."""
    tools = f"{_FORMAT} {sysconfig.get_config_var('EXT_SUFFIX')} {np.__version__}"
    return cache_folder() / f"built-kernels-{digest(tools.encode())}"


def types_of(value: Any) -> Any:
    """All that machine code assumes about an argument, as JSON data.

    >>> types_of((np.zeros((4, 3)), 1, 2.0))
    [[], ['float64 in 2 dimensions', 'int', 'float']]
    """
    if isinstance(value, tuple):
        return [list(getattr(value, "_fields", ())), [types_of(each) for each in value]]
    if isinstance(value, np.ndarray):
        is_packed = value.flags.c_contiguous and value.flags.aligned
        return f"{value.dtype} in {value.ndim} dimensions" + ("" if is_packed else ", strided")
    return type(value.item() if isinstance(value, np.generic) else value).__name__


def _fits(given: Any, built: Any) -> bool:
    if isinstance(given, list) and isinstance(built, list):
        return len(given) == len(built) and all(map(_fits, given, built))
    return bool(given == built) or (given, built) == ("int", "float")


class Build:
    """A build that has been loaded.

    Args:
        is_trusted: Whether it is known to be whole, and made from this source. A frozen game's is;
            there, the freezer may have signed the library and optimised the bytecode.
    """

    def __init__(self, folder: Path, is_trusted: bool) -> None:
        index = json.loads((folder / INDEX).read_bytes())
        self._kernels, self._is_trusted = index["kernels"], is_trusted
        library = folder / index["file"]
        # Loading a truncated library would crash the process.
        if not is_trusted and digest(library.read_bytes()) != index["digest"]:
            raise ImportError(f"{library} is damaged")
        spec = importlib.util.spec_from_file_location(index["module"], library)
        assert spec is not None
        self._module = importlib.util.module_from_spec(spec)

    def entries(self, name: str, fingerprint: Callable[[], str]) -> Entries:
        """The entry points of a kernel: none, if its source has changed since the build."""
        built = self._kernels.get(name)
        if built is None or not (self._is_trusted or built["fingerprint"] == fingerprint()):
            return Entries([])
        return Entries([(kinds, getattr(self._module, key)) for key, kinds in built["entries"]])


class Entries:
    """The entry points of one kernel, each with the types that it takes."""

    def __init__(self, entries: list[tuple[Any, Callable[..., Any]]]) -> None:
        self._entries = entries

    def taking(self, arguments: tuple[Any, ...]) -> Callable[..., Any] | None:
        """The one that was compiled for the types of these arguments, if any was."""
        given = types_of(arguments) if self._entries else None
        return next((entry for built, entry in self._entries if _fits(given, built)), None)


@functools.cache
def installed() -> Build | None:
    """The build that came with a frozen game, or else the one in the cache, if there is one."""
    is_bundled = BUNDLED.is_dir()
    folder = BUNDLED if is_bundled else build_folder()
    if not is_bundled and any(os.environ.get(name, "0") != "0" for name in _DEBUGGING):
        return None
    try:
        return Build(folder, is_trusted=is_bundled)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ImportError, ValueError, KeyError) as error:
        _log.warning("The kernels in %s cannot be used: %s", folder, error)
        return None
