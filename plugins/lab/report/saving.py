"""The pipeline that a page saves, with the weights of its sliders."""

from __future__ import annotations

import re

from outwit import Pipeline
from outwit.core.loading.writing import as_text


def toml_template(pipeline: Pipeline, fallback: str | None, has_actions: bool) -> list[str | int]:
    """The pipeline's TOML in pieces, with a slider's number wherever its weight goes."""
    table, explained = pipeline.to_table(), pipeline.fallbacks[fallback] if fallback else pipeline
    sliders = [
        ("scorers", explained.scorers),
        ("actions", explained.actions if has_actions else ()),
    ]
    mark, layers = (
        "@",
        [each for each in table.get("fallbacks", ()) if each["id"] == fallback] + [table],
    )
    while mark in as_text(table):
        mark += "@"
    for number, (kind, entry) in enumerate(
        (kind, each) for kind, entries in sliders for each in entries
    ):
        rows = (row for layer in layers for row in layer.get(kind, ()) if "weight" in row)
        own = next(
            row for row in rows if row.get("id", row.get("use", "").rpartition(":")[2]) == entry.id
        )
        own["weight"] = f"{mark}{number}{mark}"
    pieces = re.split(f'"{mark}([0-9]+){mark}"', as_text(table))
    return [int(piece) if row % 2 else piece for row, piece in enumerate(pieces)]
