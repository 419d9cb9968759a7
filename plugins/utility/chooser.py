"""One character's choices over time."""

from __future__ import annotations

import enum
import functools
import os
import uuid
from collections.abc import Mapping
from typing import Any, cast

import attrs

from outwit import (
    Decision,
    InputError,
    Pipeline,
    Profile,
    Toolkit,
    as_seconds,
    convert,
    derive_seed,
    quote,
    seed_or_new,
)
from outwit.plugins.utility.candidates import Candidate, UtilityChoice, label_of
from outwit.plugins.utility.context import UtilityContext
from outwit.saving import IfSaved, Record, Saveable, attributes_of, set_attributes

# The labels of targets that a save can hold.
_LABELS = (str, int, float, uuid.UUID, enum.Enum, tuple)
_SAVED_BY_NAME = (
    "pipeline",
    "time",
    "last_decision",
    "_seed",
    "_choices",
    "_current",
    "_current_since",
    "_chosen_at",
)


@attrs.frozen
class _Saved(Record):
    pipeline: Pipeline
    time: float
    seed: int
    choices: int
    current_since: float
    chosen_at: dict[str, float]
    option: str | None = None
    target: Any = None
    attributes: dict[str, Any] = attrs.field(factory=dict)


class Chooser(Saveable):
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

    def to_save(self) -> Any:
        """Its state, for a saved world. A target that is in no `data` is saved by its label."""
        option, target = self._current or (None, None)
        label = label_of(target)
        stand_in = {"id": label} if isinstance(label, _LABELS) else None
        timers = self._current_since, self._chosen_at
        others = attributes_of(self, _SAVED_BY_NAME)
        return _Saved(
            self.pipeline,
            self.time,
            self._seed,
            self._choices,
            *timers,
            option,
            IfSaved(target, stand_in),
            others,
        )

    def from_save(self, state: Any) -> None:
        """Take back what `to_save` gave."""
        saved = convert(state, _Saved)
        Chooser.__init__(self, saved.pipeline, seed=saved.seed)
        self.time, self._choices = saved.time, saved.choices
        self._current_since, self._chosen_at = saved.current_since, saved.chosen_at
        self._current = None if saved.option is None else Candidate(saved.option, saved.target)
        set_attributes(self, saved.attributes, _SAVED_BY_NAME)


@functools.cache
def _toolkit() -> Toolkit:
    """All third parties' plugins, and of ours only the utility domain's, which load quickly."""
    return Toolkit(builtins=["utility", "utility_providers", "general_scorers"])
