"""Writing a new plugin package from the files in template/."""

from __future__ import annotations

import keyword
import os
import re
import string
import sys
import tempfile
from pathlib import Path

import outwit
from outwit import InputError, quote
from outwit.core.loading.plugins import normalise

_FILES = {
    "pyproject.toml.in": "pyproject.toml",
    "README.md.in": "README.md",
    "gitignore.in": ".gitignore",
    "hooks.py.in": "src/${module}/__init__.py",
    "components.py.in": "src/${module}/components.py",
    "preset.toml.in": "src/${module}/preset.toml",
    "test_plugin.py.in": "tests/test_plugin.py",
}
# Modules in a plugin's environment, which a plugin of the same name would hide.
_TAKEN = {
    "outwit",
    "attr",
    "attrs",
    "cattr",
    "cattrs",
    "click",
    "networkx",
    "numba",
    "numpy",
    "pluggy",
    "pytest",
    "rich",
    "shapely",
    "pip",
    "setuptools",
    "test",
    "tests",
}


def write_plugin(folder: Path) -> tuple[Path, str]:
    """Make a package that is named for its folder. Return the folder and its preset's name."""
    if not re.fullmatch(r"[A-Za-z]([\w.-]*[A-Za-z0-9])?", folder.name, re.ASCII):
        raise InputError(
            f"{quote(folder.name)}: a package's name is ASCII letters, digits and hyphens, "
            "starting with a letter"
        )
    package = normalise(folder.name)
    module = package.replace("-", "_")
    if keyword.iskeyword(module) or module in (*sys.stdlib_module_names, *_TAKEN):
        raise InputError(f"the name {module!r} is taken in Python; try 'outwit-{package}-plugin'")
    if os.path.lexists(folder) and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"{folder}: it exists already, and is left as it is")
    # The built-in presets keep their names.
    short = module.removeprefix("outwit_")
    if outwit.Toolkit().catalogue.matches("pipelines", f"outwit:cover/{short}"):
        short += "_plugin"
    words = {"package": package, "module": module, "short": short, "version": outwit.__version__}
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            for source, target in _FILES.items():
                path = Path(scratch, "new", string.Template(target).substitute(words))
                path.parent.mkdir(parents=True, exist_ok=True)
                text = (Path(__file__).parent / "template" / source).read_text("utf-8")
                path.write_text(string.Template(text).substitute(words), "utf-8")
            if folder.is_dir():
                folder.rmdir()
            Path(scratch, "new").rename(folder)
    except OSError as error:
        raise InputError(f"{folder}: cannot be written: {error.strerror or error}") from error
    return folder, f"cover/{short}"
