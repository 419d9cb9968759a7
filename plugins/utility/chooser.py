"""One character's choices over time."""

from __future__ import annotations

import functools
import os
from collections.abc import Mapping
from typing import Any, cast

from outwit import (
    Decision,
    InputError,
    Pipeline,
    Profile,
    Toolkit,
    as_seconds,
    derive_seed,
    quote,
    seed_or_new,
)
from outwit.core.saving.forms import saved
from outwit.plugins.utility.candidates import Candidate, UtilityChoice, label_of
from outwit.plugins.utility.context import UtilityContext


@saved("pipeline", "time", "_seed", "_choices", "_last", "_current_since", "_chosen_at")
class Chooser:
    """Chooses for one character, and remembers its last choice and its cooldowns.

    >>> inputs = {"hunger": 90, "energy": 40, "food": [{"name": "pear", "distance": 3}]}
    >>> choice = Chooser("utility/villager").choose(inputs)
    >>> choice.option, choice.target["name"], round(choice.score, 2)
    ('eat', 'pear', 0.9)

    Args:
        pipeline: A pipeline of the utility domain; or a file, a preset's name or a table to load.
            Many choosers can share one: pass the first one's `pipeline` to the rest.
        seed: The source of its randomness. With None, it differs at each launch.

    Attributes:
        time: Its clock: the sum of each `dt` so far, in seconds.
        last_decision: The decision behind the last `choose`, for its `reason` and `explain`.
    """

    def __init__(
        self,
        pipeline: Pipeline | str | os.PathLike[str] | Mapping[str, Any],
        *,
        seed: int | None = 0,
    ) -> None:
        self.pipeline = (
            pipeline if isinstance(pipeline, Pipeline) else _toolkit().pipeline(pipeline)
        )
        if self.pipeline.domain.name != "utility":
            raise InputError(f"pipeline: expected one of the utility domain, got {quote(pipeline)}")
        self.time = 0.0
        self.last_decision: Decision | None = None
        self._seed, self._choices = seed_or_new(seed), 0
        self._current: Candidate | None = None
        self._current_since = self.time
        self._chosen_at: dict[str, float] = {}

    def choose(
        self, inputs: Any, dt: float = 0.0, *, profile: Profile | None = None
    ) -> UtilityChoice | None:
        """The best option and target, or None if all are ruled out.

        Args:
            inputs: A mapping, or any object with attributes.
            dt: The seconds since the last call, which cooldowns count.
            profile: Changes to the pipeline for this choice.
        """
        context = self.context(inputs, dt)
        self.last_decision = self.pipeline.run(context, profile=profile)
        self.time, self._choices = context.time, self._choices + 1
        choice = cast("UtilityChoice | None", self.last_decision.best)
        if choice is not None:
            if self._current is None or self._current.option != choice.option:
                self._current_since = self.time
            self._chosen_at = {**self._chosen_at, choice.option: self.time}
        self._current = None if choice is None else choice.candidate
        return choice

    def context(self, inputs: Any, dt: float = 0.0) -> UtilityContext:
        """The snapshot that `choose` would decide on, for `Pipeline.run`. It changes nothing."""
        if inputs is None or type(inputs) in (str, int, float, list, tuple):
            raise InputError(f"inputs: expected a mapping or an object, got {quote(inputs)}")
        return UtilityContext(
            seed=derive_seed(self._seed, self._choices),
            time=self.time + as_seconds(dt, "dt"),
            settings=self.pipeline.settings,
            inputs=inputs,
            current=self._current,
            current_since=self._current_since,
            chosen_at=self._chosen_at,
        )

    def reset(self) -> None:
        """Forget the last choice, and end every cooldown."""
        self._current, self._current_since, self._chosen_at = None, self.time, {}

    @property
    def _last(self) -> tuple[str, Any] | None:
        """The last choice, for a save. A target that no save can hold goes by its label."""
        if self._current is None:
            return None
        option, target = self._current
        is_ours = any(cls.__module__.startswith("outwit.") for cls in type(target).__mro__)
        return option, target if is_ours else {"id": label_of(target)}

    @_last.setter
    def _last(self, last: tuple[str, Any] | None) -> None:
        self._current, self.last_decision = Candidate(*last) if last else None, None


@functools.cache
def _toolkit() -> Toolkit:
    """All third parties' plugins, and of ours only the utility domain's, which load quickly."""
    return Toolkit(builtins=["utility", "utility_providers", "general_scorers"])
