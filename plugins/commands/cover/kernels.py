"""`outwit build-kernels`."""

from __future__ import annotations

import click

from outwit.commands import json_option, print_json, say


@click.command("build-kernels")
@json_option
def build_kernels(as_json: bool) -> None:
    """Compile the kernels ahead of time, so that outwit runs without numba.

    It needs a C and C++ compiler, and setuptools. The kernels are kept in the cache folder, and
    used for as long as they match outwit's source. PyInstaller's hook runs this by itself.
    """
    from outwit.plugins import cover

    folder = cover.build_kernels()
    if as_json:
        print_json({"folder": str(folder)})
    else:
        say(f"The kernels are built, in {folder}")
