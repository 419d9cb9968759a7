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

_TEMPLATES = Path(__file__).with_name("template")
# Where a template's files go. Any other goes into the package.
_PLACES = {
    "pyproject.toml": "pyproject.toml",
    "README.md": "README.md",
    "gitignore": ".gitignore",
    "hooks.py": "src/${module}/__init__.py",
    "test_plugin.py": "tests/test_plugin.py",
}
# The command that tries each kind of plugin.
_COMMANDS = {
    "cover": "outwit run cover/${short}",
    "game": "outwit play ${short}/normal",
    "system": "outwit show ${short}",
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


def write_plugin(folder: Path, kind: str = "cover") -> str:
    """Make a package that is named for its folder, and return a command that tries it."""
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
    # The built-in presets and domains keep their names.
    offers, short = outwit.Toolkit().catalogue.offers, module.removeprefix("outwit_")
    taken = {offer.name for offer in offers if offer.plugin.package == "outwit"}
    if (f"cover/{short}" if kind == "cover" else short) in taken:
        short += "_plugin"
    words = {"package": package, "module": module, "short": short, "version": outwit.__version__}
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            for source in (*_TEMPLATES.glob("*.in"), *_TEMPLATES.glob(f"{kind}/*.in")):
                target = _PLACES.get(source.stem, f"src/${{module}}/{source.stem}")
                path = Path(scratch, "new", string.Template(target).substitute(words))
                path.parent.mkdir(parents=True, exist_ok=True)
                text = source.read_text("utf-8")
                path.write_text(string.Template(text).substitute(words), "utf-8")
            if folder.is_dir():
                folder.rmdir()
            Path(scratch, "new").rename(folder)
    except OSError as error:
        raise InputError(f"{folder}: cannot be written: {error.strerror or error}") from error
    return string.Template(_COMMANDS[kind]).substitute(words)
