"""The search for the values that best meet a study's goal."""

from __future__ import annotations

import importlib.util
import logging
import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import attrs

from outwit import InputError, Pipeline, derive_seed
from outwit.plugins.lab.estimates import Estimate
from outwit.plugins.lab.executors import Executor
from outwit.plugins.lab.series import Series
from outwit.plugins.lab.simulation import tally
from outwit.plugins.lab.tuning.study import Study, Trial
from outwit.plugins.lab.tuning.variables import values_of, with_values

_log = logging.getLogger("outwit")
# The best of many trials is partly the luckiest, so a few play again, on this many times the games.
FINALISTS, LONGER = 5, 4


@attrs.frozen
class Tuned:
    """The winning values, and the goal's measure before and after, on games that no trial saw."""

    pipeline: Pipeline
    values: Mapping[str, Any]
    games: int
    before: Estimate
    after: Estimate


@attrs.define
class Tuner:
    """Runs a study. The series's first player is the one to tune; `on_round` shows progress."""

    study: Study
    file: Path
    series: Series
    executor: Executor
    on_round: Callable[[], object]

    def run(self, trials: int) -> Tuned:
        """Play until the study has this many trials, saving after each, and choose the best."""
        self._refresh()
        self._search(trials)
        goal, original, games = self.study.goal, self.series.players[0], LONGER * self.study.games
        scored = [
            (
                goal.loss(t.result),
                {variable.name: t.values[variable.name] for variable in self.study.knobs},
            )
            for t in self.study.trials
            if t.result is not None
        ]
        ranked = {repr(values): values for _, values in sorted(scored, key=lambda each: each[0])}
        if not ranked:
            raise InputError("the pipeline refused the values of every trial; narrow their ranges")
        best = min(
            list(ranked.values())[:FINALISTS],
            key=lambda values: goal.loss(
                self._measure(with_values(original, values), "finals", games).mean
            ),
        )
        tuned = with_values(original, best)
        return Tuned(
            tuned,
            best,
            games,
            *(self._measure(each, "report", games) for each in (original, tuned)),
        )

    def _refresh(self) -> None:
        """Play the trials again if a level, a deck or a plugin has changed their results."""
        played = [each for each in self.study.trials if each.result is not None]
        samples = played[:1] + played[1:][-1:]
        if not all(_is_alike(self._trial(each.values), each) for each in samples):
            _log.info("The game has changed since those trials, so they are played again.")
            self._keep([self._trial(each.values) for each in self.study.trials])

    def _search(self, trials: int) -> None:
        original, variables = self.series.players[0], self.study.knobs
        start = {variable.name: values_of(original)[variable.name] for variable in variables}
        while (number := len(self.study.trials)) < trials:
            is_start = not number and all(
                variable.admits(start[variable.name]) for variable in variables
            )
            values = start if is_start else _suggestion(self.study)
            self._keep([*self.study.trials, self._trial(values)])
            self.on_round()

    def _trial(self, values: Mapping[str, Any]) -> Trial:
        try:
            pipeline = with_values(self.series.players[0], values)
        except InputError:
            return Trial(values, None)
        # Every trial plays the same seeds, so that only its values make a difference.
        return Trial(values, self._play(pipeline, "trials", self.study.games).mean)

    def _keep(self, trials: list[Trial]) -> None:
        self.study = attrs.evolve(self.study, trials=tuple(trials))
        self.study.save(self.file)

    def _measure(self, pipeline: Pipeline, stage: str, games: int) -> Estimate:
        estimate = self._play(pipeline, stage, games)
        self.on_round()
        return estimate

    def _play(self, pipeline: Pipeline, stage: str, games: int) -> Estimate:
        players, seed = (pipeline, *self.series.players[1:]), derive_seed(self.study.seed, stage)
        results = tally(self.executor, attrs.evolve(self.series, players=players, seed=seed), games)
        return self.study.goal.estimate(results)


def check_installed() -> None:
    """Refuse to start without Optuna."""
    if importlib.util.find_spec("optuna") is None:
        raise InputError("tuning needs Optuna: install outwit with the extra `lab`")


def _is_alike(one: Trial, other: Trial) -> bool:
    if one.result is None or other.result is None:
        return one.result is other.result
    return math.isclose(one.result, other.result)


def _suggestion(study: Study) -> dict[str, Any]:
    """Optuna's next values. They follow from the study alone, so resuming changes nothing."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    space = {variable.name: variable.distribution() for variable in study.knobs}
    sampler = optuna.samplers.TPESampler(seed=derive_seed(study.seed, len(study.trials)) % 2**32)
    optuna_study = optuna.create_study(sampler=sampler)
    for trial in study.trials:
        given = {
            variable.name: variable.to_optuna(trial.values[variable.name])
            for variable in study.knobs
        }
        loss = float("inf") if trial.result is None else study.goal.loss(trial.result)
        optuna_study.add_trial(
            optuna.trial.create_trial(params=given, distributions=space, value=loss)
        )
    suggested = optuna_study.ask(space).params
    return {
        variable.name: variable.from_optuna(suggested[variable.name]) for variable in study.knobs
    }
