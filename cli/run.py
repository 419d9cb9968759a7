"""`outwit run`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from outwit.cli.plugins import LoadsPipelines
from outwit.commands import FILE, decide, decision_options, note
from outwit.commands.options import load_pipelines


@click.command(cls=LoadsPipelines)
@click.argument("pipeline")
@click.argument("scenario", type=FILE, required=False)
@decision_options()
def run(pipeline: str, scenario: Path | None, seed: int, **options: Any) -> None:
    """Make one decision, in any domain.

    PIPELINE is a file, or a preset from `outwit list pipelines`. SCENARIO is a file; without one,
    the domain's own example is used.
    """
    [loaded] = load_pipelines([pipeline])
    context = loaded.toolkit.scenario(loaded, scenario, seed=seed)
    if scenario is None and loaded.domain.bundled_scenario:
        note(f"No scenario was given, so this is the bundled one of {loaded.domain.name!r}.")
    decide(loaded, context, **options)
