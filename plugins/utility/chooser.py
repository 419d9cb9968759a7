"""One character's choices over time."""

from __future__ import annotations

import collections
import enum
import functools
import os
import uuid
from collections.abc import Iterable, Iterator, Mapping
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
from outwit.plugins.utility.crowd import UtilityCrowd
from outwit.saving import IfSaved, Record, Saveable, attributes_of, set_attributes

# The labels of targets that a save can hold.
_LABELS = (str, int, float, uuid.UUID, enum.Enum, tuple)
_SAVED_BY_NAME = (
    "pipeline",
    "time",
    "_decisions",
    "_member",
    "_seed",
    "_choices",
    "_current",
    "_current_since",
    "_chosen_at",
)

# A batch holds a score for each scorer and candidate, so this bounds its memory.
_LARGEST_CROWD = 256
_NOT_INPUTS = frozenset({type(None), str, int, float, list, tuple})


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
    """

    def __init__(
        self,
        pipeline: Pipeline | str | os.PathLike[str] | Mapping[str, Any],
        *,
        seed: int | None = 0,
    ) -> None:
        self.pipeline = pipeline if isinstance(pipeline, Pipeline) else _load(pipeline)
        if self.pipeline.domain.name != "utility":
            raise InputError(f"pipeline: expected one of the utility domain, got {quote(pipeline)}")
        self.time = 0.0
        # A crowd's decisions, and this one's place among them: each is only made on demand.
        self._decisions: Any = None
        self._member = 0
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
        decision = self.pipeline.run(context, profile=profile)
        choice = cast("UtilityChoice | None", decision.best)
        self._remember(choice, context.time, (decision,), 0)
        return choice

    @property
    def last_decision(self) -> Decision | None:
        """The decision behind the last choice, for its `reason` and `explain`."""
        if self._decisions is not None:
            self.last_decision = self._decisions[self._member]
        return None if self._decisions is None else cast("Decision", self._decisions[0])

    @last_decision.setter
    def last_decision(self, decision: Decision | None) -> None:
        self._decisions, self._member = None if decision is None else (decision,), 0

    def context(self, inputs: Any, dt: float = 0.0) -> UtilityContext:
        """The snapshot that `choose` would decide on, for `Pipeline.run`. It changes nothing."""
        _check_inputs(inputs)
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

    def __getstate__(self) -> dict[str, Any]:
        # A copy takes its own decision, and not those of the crowd that it chose with.
        decision = self.last_decision
        return vars(self) | {"_decisions": decision and (decision,), "_member": 0}

    def _remember(
        self, choice: UtilityChoice | None, time: float, decisions: Any, member: int
    ) -> None:
        self.time, self._decisions, self._member = time, decisions, member
        self._choices += 1
        last, self._current = self._current, None
        if choice is not None:
            self._current = option, _ = choice.candidate
            if last is None or last[0] != option:
                self._current_since = time
            # Contexts hold the old table, so it is never changed in place.
            self._chosen_at = {**self._chosen_at, option: time}

    def from_save(self, state: Any) -> None:
        """Take back what `to_save` gave."""
        saved = convert(state, _Saved)
        Chooser.__init__(self, saved.pipeline, seed=saved.seed)
        self.time, self._choices = saved.time, saved.choices
        self._current_since, self._chosen_at = saved.current_since, saved.chosen_at
        self._current = None if saved.option is None else Candidate(saved.option, saved.target)
        set_attributes(self, saved.attributes, _SAVED_BY_NAME)


def choose_all(
    choosers: Iterable[Chooser], inputs: Iterable[Any], dt: float = 0.0
) -> list[UtilityChoice | None]:
    """What each chooser's `choose` would give, worked out in one batch for each pipeline.

    Each chooser is left as `choose` would leave it. If any input is bad, none is changed.

    >>> choosers = [Chooser("utility/villager") for _ in range(2)]
    >>> states = [{"hunger": each, "energy": 50, "food": [{"distance": 3}]} for each in (90, 10)]
    >>> [choice.option for choice in choose_all(choosers, states, dt=0.1)]
    ['eat', 'work']

    Args:
        choosers: The choosers, each at most once. Those that share a pipeline are the quickest.
        inputs: The inputs of each chooser, in the same order.
        dt: The seconds since the last call, which cooldowns count.
    """
    choosers, inputs, dt = list(choosers), list(inputs), as_seconds(dt, "dt")
    _check_crowd(choosers, inputs)
    runs = []
    for places in _crowds_among(choosers):
        crowd = _crowd_of(places, choosers, inputs, dt)
        runs.append((places, crowd.time, choosers[places[0]].pipeline.run_all(crowd)))
    choices: list[Any] = [None] * len(choosers)
    for places, times, decisions in runs:
        for member, place in enumerate(places):
            choices[place] = decisions.best[member]
            choosers[place]._remember(choices[place], times[member], decisions, member)
    return choices


def _crowds_among(choosers: list[Chooser]) -> Iterator[list[int]]:
    """The places of choosers that share a pipeline."""
    places_of: dict[Pipeline, list[int]] = collections.defaultdict(list)
    for place, chooser in enumerate(choosers):
        places_of[chooser.pipeline].append(place)
    for places in places_of.values():
        for start in range(0, len(places), _LARGEST_CROWD):
            yield places[start : start + _LARGEST_CROWD]


def _crowd_of(
    places: list[int], everyone: list[Chooser], inputs: list[Any], dt: float
) -> UtilityCrowd:
    choosers = [everyone[place] for place in places]
    return UtilityCrowd(
        places=places,
        settings=choosers[0].pipeline.settings,
        seeds=[each._seed for each in choosers],
        turns=[each._choices for each in choosers],
        time=[each.time + dt for each in choosers],
        inputs=[inputs[place] for place in places],
        current=[each._current for each in choosers],
        current_since=[each._current_since for each in choosers],
        chosen_at=[each._chosen_at for each in choosers],
    )


def _check_inputs(inputs: Any) -> None:
    if type(inputs) in _NOT_INPUTS:
        raise InputError(f"inputs: expected a mapping or an object, got {quote(inputs)}")


def _check_crowd(choosers: list[Chooser], inputs: list[Any]) -> None:
    if len(inputs) != len(choosers):
        raise InputError(
            f"inputs: expected one for each of {len(choosers)} choosers, got {len(inputs)}"
        )
    for kind in set(map(type, choosers)):
        if not issubclass(kind, Chooser):
            raise InputError(f"choosers: expected a Chooser, got {kind.__name__}")
        if kind.choose is not Chooser.choose or kind.context is not Chooser.context:
            raise InputError(
                f"choosers: {kind.__name__} overrides `choose` or `context`, so call its `choose`"
            )
    if len(set(map(id, choosers))) < len(choosers):
        raise InputError("choosers: the same chooser is listed twice")
    for each in () if _NOT_INPUTS.isdisjoint(map(type, inputs)) else inputs:
        _check_inputs(each)


def _load(source: str | os.PathLike[str] | Mapping[str, Any]) -> Pipeline:
    """A file or a table is read each time, since it may have changed. A preset is shared."""
    preset = _preset(source) if isinstance(source, str) else None
    return preset or _toolkit().pipeline(source)


@functools.lru_cache
def _preset(name: str) -> Pipeline | None:
    try:
        _toolkit().find("pipelines", name)
    except InputError:
        return None
    return _toolkit().pipeline(name)


@functools.cache
def _toolkit() -> Toolkit:
    """All third parties' plugins, and of ours only the utility domain's, which load quickly."""
    return Toolkit(builtins=["utility", "utility_providers", "general_scorers"])
