"""Compiling kernels ahead of time, with `numba.pycc` and the system's C compiler.

Annotations do not say how many dimensions an array has. So a build runs a function that uses
every kernel, and compiles each for the types that it was called with.
"""

from __future__ import annotations

import contextlib
import json
import platform
import tempfile
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import numpy as np

from outwit import InputError, write_atomically
from outwit.plugins.space.kernels import prebuilt, progress
from outwit.plugins.space.kernels.decorators import Kernel, first_calls
from outwit.plugins.space.kernels.folders import digest

# Processors since 2009. numpy itself needs as much, and it makes `floor` one instruction.
_BASELINES = {"x86_64": "x86-64-v2", "amd64": "x86-64-v2"}


class Call(NamedTuple):
    """A kernel, and an example of its arguments."""

    kernel: Kernel
    arguments: tuple[Any, ...]

    @property
    def key(self) -> tuple[str, str]:
        """The same for two calls that one entry point serves."""
        return self.kernel.name, json.dumps(prebuilt.types_of(self.arguments))


def calls_in(exercise: Callable[[], object]) -> list[Call]:
    """A call for each kernel and set of types that a function is the first to use."""
    calls: dict[tuple[str, str], Call] = {}

    def record(kernel: Kernel, arguments: tuple[Any, ...]) -> None:
        call = Call(kernel, arguments)
        calls.setdefault(call.key, call)

    with first_calls(record):
        exercise()
    return list(calls.values())


def build(exercise: Callable[[], object]) -> Path:
    """Compile the kernels that a function uses, unless that has been done, and return the folder.

    No kernel may have been called yet in this process.
    """
    folder = prebuilt.build_folder()
    pycc = _pycc()
    calls = calls_in(exercise)
    if all(call.kernel.built_entries.taking(call.arguments) for call in calls):
        return folder
    kernels: dict[str, Any] = {}
    for number, (kernel, arguments) in enumerate(calls):
        built = kernels.setdefault(kernel.name, {"fingerprint": kernel.digest(), "entries": []})
        built["entries"].append([_symbol(number), prebuilt.types_of(arguments)])
    module = f"outwit_kernels_{digest(json.dumps(kernels).encode())}"
    file, code = _compile(pycc, module, calls)
    index = {"module": module, "file": file, "digest": digest(code), "kernels": kernels}
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}; set OUTWIT_CACHE_DIR") from error
    write_atomically(folder / file, code)
    write_atomically(folder / prebuilt.INDEX, json.dumps(index).encode())
    for older in folder.glob("outwit_kernels_*"):
        if older.name != file:
            # Windows cannot delete a library that is loaded. The next build does.
            with contextlib.suppress(PermissionError):
                older.unlink()
    return folder


def _symbol(number: int) -> str:
    return f"kernel_{number:04}"


def _pycc() -> Any:
    """numba's ahead-of-time compiler, if all that it needs is there."""
    try:
        with warnings.catch_warnings(action="ignore", category=PendingDeprecationWarning):
            from numba import pycc
            from numba.pycc.platform import external_compiler_works
    except ImportError as error:
        raise InputError(f"kernels cannot be built ahead of time: {error}") from error
    if not external_compiler_works():
        raise InputError("building kernels needs a C and C++ compiler, and none was found")
    return pycc


def _compile(pycc: Any, module: str, calls: Sequence[Call]) -> tuple[str, bytes]:
    """The file name and the content of an extension module with an entry point for each call."""
    from setuptools.errors import CCompilerError

    builder = pycc.CC(module)
    builder.use_nrt = False
    builder.target_cpu = _BASELINES.get(platform.machine().lower(), "")
    kernels = {}
    for number, (kernel, arguments) in enumerate(calls):
        function = builder.export(_symbol(number), _numba_types(arguments))(kernel.linked())
        function.__qualname__ = _symbol(number)
        kernels[function] = number, kernel
    usual = pycc.compiler.compile_extra

    def compile_one(*arguments: Any, **options: Any) -> Any:
        # pycc has no option for either flag, and without them a kernel would not act as numba's.
        _, _, function, _, _, flags = arguments
        number, kernel = kernels[function]
        flags.release_gil, flags.error_model = kernel.releases_gil, "numpy"
        progress.begin(progress.Step("Building kernels", number, len(calls) + 1))
        return usual(*arguments, **options)

    with tempfile.TemporaryDirectory() as folder:
        builder.output_dir = folder
        try:
            with mock.patch.object(pycc.compiler, "compile_extra", compile_one):
                builder.compile()
        except CCompilerError as error:
            raise InputError(
                f"the C compiler failed; it needs Python's headers: {error}"
            ) from error
        finally:
            progress.end()
        return builder.output_file, Path(folder, builder.output_file).read_bytes()


def _numba_types(arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """The types to compile for. Numbers are widened, since an entry point takes any of a kind."""
    import numba

    def widened(value: Any) -> Any:
        if isinstance(value, tuple):
            return getattr(value, "_make", tuple)(map(widened, value))
        if isinstance(value, np.ndarray) and value.flags.c_contiguous:
            return value.copy()  # Writable, as an output was until the caller froze it.
        return value.item() if isinstance(value, np.generic) else value

    return tuple(map(numba.typeof, widened(arguments)))
