"""Where a finished page goes: into a file, or into a notebook."""

from __future__ import annotations

import html
import os
from collections.abc import Callable
from pathlib import Path

from outwit.core.atomic import write_atomically
from outwit.core.errors import InputError


def write_page(path: str | os.PathLike[str], make_page: Callable[[], str]) -> None:
    """Write a page, which is made only if the file's name is right."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path}: a report's name must end in .html")
    write_atomically(path, make_page())


def framed(page: str) -> str:
    """A page in a frame of its own, which keeps it from the rest of a notebook."""
    return (
        '<iframe title="outwit\'s inspector" sandbox="allow-scripts allow-downloads" '
        f'style="width:100%;height:720px;border:0" srcdoc="{html.escape(page)}"></iframe>'
    )
