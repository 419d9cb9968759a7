"""Utility AI: the domain, its action and its preset."""

from __future__ import annotations

import itertools
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from outwit import Action, Choice, Domain, InputError, Pipeline, hookimpl, unknown
from outwit.plugins.utility.candidates import Batch, Candidate, UtilityChoice, label_of
from outwit.plugins.utility.context import UtilityContext, UtilitySettings

_HERE = Path(__file__).parent


@attrs.frozen(kw_only=True)
class UtilityScenario:
    """The game's inputs, and the option that was chosen last, if any."""

    inputs: dict[str, Any]
    current: str | None = None


@attrs.frozen
class Do(Action[UtilityContext]):
    """Gives the chosen option and target as the command.

    It carries out each option for which the pipeline has no action with the option's id.
    """

    name = "do"
    domain = "utility"

    def is_available(self, context: UtilityContext, choice: Choice | None) -> bool:
        return choice is not None

    def perform(self, context: UtilityContext, choice: Choice | None) -> object:
        return choice and choice.candidate


class Utility(Domain[UtilityContext, Sequence[Candidate]]):
    """What to do, and to whom, by a game's own data."""

    name = "utility"
    settings_type = UtilitySettings
    scenario_type = UtilityScenario
    bundled_scenario = _HERE / "scenario.toml"
    edge_cases = tuple(sorted(_HERE.glob("edge_cases/*.toml")))
    provider_fact = "option"
    draws_actions = False

    def context(
        self, scenario: UtilityScenario, pipeline: Pipeline, *, seed: int, folder: Path
    ) -> UtilityContext:
        options = [entry.id for entry in pipeline.providers]
        if scenario.current not in (None, *options):
            raise InputError(f"current: {unknown('option', scenario.current, options)}")
        current = None if scenario.current is None else Candidate(scenario.current)
        return UtilityContext(seed=seed, inputs=scenario.inputs, current=current)

    def join(self, context: UtilityContext, batches: Sequence[Sequence[Candidate]]) -> Batch:
        return Batch.of(list(itertools.chain.from_iterable(batches)))

    def take(self, batch: Sequence[Candidate], rows: NDArray[np.intp]) -> Batch:
        assert isinstance(batch, Batch)
        return batch.take(rows)

    def score_bonus(
        self, context: UtilityContext, candidates: Sequence[Candidate]
    ) -> NDArray[np.float64] | None:
        """Inertia, for the last choice."""
        assert isinstance(candidates, Batch)
        if context.current is None:
            return None
        bonus = np.zeros(len(candidates))
        bonus[_rows_like(context.current, candidates)] = context.settings.inertia
        return bonus

    def decide(
        self, pipeline: Pipeline, context: UtilityContext, *, top: int | None, exhaustive: bool
    ) -> Generator[int, None, Sequence[Choice]]:
        """One pass, with each choice tied to its option's own action."""
        choices: Any = yield from pipeline.one_pass(context, top, exhaustive)
        own = {entry.id for entry in pipeline.actions}
        # The list is changed in place, since it also holds the vetoes for an explanation.
        for row, each in enumerate(choices):
            action = each.candidate.option if each.candidate.option in own else Do.name
            choices[row] = UtilityChoice(
                each.candidate, each.score, each.scores, each.provider, action
            )
        result: Sequence[Choice] = choices
        return result

    def to_json(self, choice: Choice) -> dict[str, Any]:
        return {"option": choice.candidate.option, "target": choice.candidate.target}


def _rows_like(last: Candidate, batch: Batch) -> list[int]:
    """The rows of an earlier choice: by its target, or else its label, or else its option."""
    rows: list[int] = np.flatnonzero(batch.options == last.option).tolist()
    if same := [row for row in rows if batch.items[row].target is last.target]:
        return same
    if (label := label_of(last.target)) is None:
        return rows
    return [row for row in rows if label_of(batch.items[row].target) == label] or rows


@hookimpl
def outwit_domains() -> list[Utility]:
    return [Utility()]


@hookimpl
def outwit_actions() -> list[type[Action]]:
    return [Do]


@hookimpl
def outwit_pipelines() -> dict[str, Path]:
    return {f"utility/{path.stem}": path for path in sorted(_HERE.glob("presets/*.toml"))}
