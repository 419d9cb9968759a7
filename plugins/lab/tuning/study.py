"""A tuning's goal and its trials so far, in a file that no version of Optuna can outdate."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import attrs

from outwit import InputError, at_key, read_table, unknown, write_atomically
from outwit.plugins.lab.estimates import Estimate
from outwit.plugins.lab.results import Results
from outwit.plugins.lab.tuning.variables import Variable

WIN_RATE = "win_rate"


@attrs.frozen
class Goal:
    """What a tuning is for: to minimise or maximise a measure, or to bring it to `target`."""

    measure: str
    aim: Literal["minimize", "maximize", "target"]
    target: float = 0.0

    def estimate(self, results: Results) -> Estimate:
        """The measure of the first player."""
        known = {**results.metrics, **results.player_metrics[0]}
        known |= {WIN_RATE: results.win_rate(0)} if len(results.wins) > 1 else {}
        if self.measure not in known:
            raise InputError(unknown("metric", self.measure, known))
        return known[self.measure]

    def loss(self, value: float) -> float:
        """The number to minimise: lower for a better value."""
        if self.aim == "target":
            return abs(value - self.target)
        return value if self.aim == "minimize" else -value


@attrs.frozen
class Trial:
    """Each variable's value, and what was measured; None if the pipeline refused the values."""

    values: Mapping[str, Any]
    result: float | None


@attrs.frozen(kw_only=True)
class Study:
    """All that a trial's result depends on, and the trials. Pipelines are tables, as in files.

    The fields are the keys of the study's file, which calls the variables `knobs`.
    """

    pipeline: Mapping[str, Any]
    opponents: tuple[Mapping[str, Any], ...]
    options: Mapping[str, Any]
    goal: Goal
    knobs: tuple[Variable, ...]
    games: int
    seed: int
    trials: tuple[Trial, ...] = ()

    def __attrs_post_init__(self) -> None:
        for row, trial in enumerate(self.trials):
            for variable in (k for k in self.knobs if not k.admits(trial.values.get(k.name))):
                with at_key("trials", row):
                    raise InputError(f"{variable.name} is missing or out of its range")

    def resumed(self, path: Path) -> Study:
        """The study with the trials that its file has. A file of another tuning is refused."""
        if not os.path.lexists(path):
            return self
        saved = read_table(path, Study)
        mine, theirs = _table_of(self), _table_of(saved)
        if other := [key for key in mine if key != "trials" and mine[key] != theirs[key]]:
            raise InputError(
                f"{path}: it is the study of a tuning that differs in its {', '.join(other)}; "
                "delete it, or name another output with -o"
            )
        return saved

    def save(self, path: Path) -> None:
        """Write the study, atomically."""
        write_atomically(path, json.dumps(_table_of(self), indent=1).encode() + b"\n")


def _table_of(study: Study) -> Any:
    return json.loads(json.dumps({"format": 1, **attrs.asdict(study)}, default=str))
