"""Putting a page's own body and script, the shared parts and the data into one file."""

from __future__ import annotations

import base64
import hashlib
import json
import string
from pathlib import Path

_SHARED_SCRIPTS = ("dom", "map", "overlay", "scores", "weights", "detail", "position", "panel")


def build_page(data: object, script: str, body: str = "", style: str = "") -> str:
    """A page that may load and run nothing else. Users' text belongs in `data`, never in the rest.

    The script finds the data with `pageData()`, and may use the classes of the shared scripts.
    """
    script = "\n".join(['"use strict";', *(read_part(f"{n}.js") for n in _SHARED_SCRIPTS), script])
    return string.Template(read_part("html")).substitute(
        style=read_part("css") + style,
        body=body,
        panel=read_part("panel.html"),
        script=script,
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"),
    )


def read_part(ending: str, folder: Path = Path(__file__).parent) -> str:
    """The text of the file `page.ENDING`, by default in this folder."""
    return (folder / f"page.{ending}").read_text("utf-8")
