"""Utility AI: the domain, its action and its preset."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from outwit import Action, Choice, Domain, InputError, Pipeline, PositionRows, hookimpl, unknown
from outwit.plugins.utility.candidates import Candidate, UtilityChoice, checked, rows_like
from outwit.plugins.utility.context import UtilityContext, UtilitySettings
from outwit.plugins.utility.display import position_of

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
    key = "These are the game's inputs. A candidate is an option, with a target if it has any."

    def context(
        self, scenario: UtilityScenario, pipeline: Pipeline, *, seed: int, folder: Path
    ) -> UtilityContext:
        options = [entry.id for entry in pipeline.providers]
        if scenario.current not in (None, *options):
            raise InputError(f"current: {unknown('option', scenario.current, options)}")
        current = None if scenario.current is None else Candidate(scenario.current)
        return UtilityContext(seed=seed, inputs=scenario.inputs, current=current)

    def join(
        self, context: UtilityContext, batches: Sequence[Sequence[Candidate]]
    ) -> list[Candidate]:
        return checked(list(itertools.chain.from_iterable(batches)))

    def score_bonus(
        self, context: UtilityContext, candidates: Sequence[Candidate]
    ) -> NDArray[np.float64] | None:
        """Inertia, for the last choice."""
        if context.current is None:
            return None
        option, target = context.current
        options, targets = zip(*candidates, strict=True)
        bonus = np.zeros(len(candidates))
        for row in rows_like(
            target, [n for n, each in enumerate(options) if each == option], targets
        ):
            bonus[row] = context.settings.inertia
        return bonus

    def make_choice(
        self,
        pipeline: Pipeline,
        candidate: Candidate,
        score: float,
        scores: Mapping[str, float],
        provider: str | None,
    ) -> UtilityChoice:
        """The choice, tied to its option's own action if the pipeline has one."""
        for entry in pipeline.actions:
            if entry.id == candidate.option:
                return UtilityChoice(candidate, score, scores, provider, entry.id)
        return UtilityChoice(candidate, score, scores, provider, Do.name)

    def to_json(self, choice: Choice) -> dict[str, Any]:
        return {"option": choice.candidate.option, "target": choice.candidate.target}

    def to_position(self, context: UtilityContext, candidates: Sequence[Candidate]) -> PositionRows:
        return position_of(context, candidates)

    def explain_bonus(self, context: UtilityContext, candidate: Candidate) -> str:
        return f"inertia, since {candidate.option} is the current option"


@hookimpl
def outwit_domains() -> list[Utility]:
    return [Utility()]


@hookimpl
def outwit_actions() -> list[type[Action]]:
    return [Do]


@hookimpl
def outwit_pipelines() -> dict[str, Path]:
    return {f"utility/{path.stem}": path for path in sorted(_HERE.glob("presets/*.toml"))}
