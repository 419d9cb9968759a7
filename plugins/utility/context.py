"""What a character knows when it chooses: the game's inputs, and what it chose before."""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

import attrs
from attrs.validators import ge

from outwit import Context, GameDataError, PerCandidate, find_fact, member_names, member_of, quote
from outwit.plugins.utility.candidates import Candidate
from outwit.plugins.utility.copying import InputCopier

_OPTIONS = PerCandidate(lambda candidates: [option for option, _ in candidates])


@attrs.frozen(kw_only=True)
class UtilitySettings:
    """The settings of the utility domain.

    Parameters:
        inertia: Added to the total of the last choice, so that another must be this much better
            to take over. The default only settles a tie.
    """

    inertia: float = attrs.field(default=1e-10, validator=ge(0))


@attrs.frozen(kw_only=True, eq=False, slots=False)
class UtilityContext(Context):
    """One character's inputs at one moment. `Chooser.context` makes one.

    Each input is a fact and a subject. `option` and `target` are facts about each candidate.

    Attributes:
        inputs: The game's own mapping or object. It is not copied.
        current: The last choice, if there was one.
        current_since: The time from which its option has been chosen without a break.
        chosen_at: The time at which each option was last chosen.
    """

    inputs: Any
    current: Candidate | None = None
    current_since: float = 0.0
    chosen_at: Mapping[str, float] = attrs.field(factory=dict)

    def known_facts(self) -> Mapping[str, Any]:
        return _Facts(self.inputs, self.time)

    def known_subjects(self) -> Mapping[str, Any]:
        return _Subjects(self.inputs)

    def targets(self, name: str) -> list[Any]:
        """The items of an input, whose name may have dots. None has none; one object is one."""
        return targets_in(self.inputs, name)

    def frozen(self) -> Self:
        """A context with a copy of the inputs as they are now."""
        copier = InputCopier()
        inputs, current = copier.copy(_Inputs(self.inputs)), copier.copy(self.current)
        return attrs.evolve(self, inputs=inputs, current=current, chosen_at=dict(self.chosen_at))


def targets_in(inputs: Any, name: str) -> list[Any]:
    """`UtilityContext.targets`, for these inputs."""
    return items_of(name, find_fact(inputs if type(inputs) is dict else _Inputs(inputs), name))


class _Inputs(Mapping[str, Any]):
    """A game's mapping or object as a mapping."""

    def __init__(self, inputs: Any) -> None:
        self._inputs = inputs

    def __getitem__(self, name: str) -> Any:
        return member_of(self._inputs, name)

    def __iter__(self) -> Iterator[str]:
        return iter(member_names(self._inputs))

    def __len__(self) -> int:
        return len(list(iter(self)))


class _Facts(_Inputs):
    """The candidates' own facts, then the game's inputs, then the time."""

    def __init__(self, inputs: Any, time: float) -> None:
        self._inputs, self._time = inputs, time

    def __getitem__(self, name: str) -> Any:
        if name == "option":
            return _OPTIONS
        if name == "target":
            return PerCandidate(self._targets)
        try:
            return member_of(self._inputs, name)
        except KeyError:
            if name == "time":
                return self._time
            raise

    def __iter__(self) -> Iterator[str]:
        return iter({"option", "target", "time", *member_names(self._inputs)})

    def _targets(self, candidates: Sequence[Candidate]) -> list[Any]:
        """Each candidate's target. One that has none takes the game's input `target`, if any."""
        targets = [target for _, target in candidates if target is not None]
        if len(targets) < len(candidates):
            usual = usual_target(self._inputs)
            return [usual if target is None else target for _, target in candidates]
        return targets


class _Subjects(_Inputs):
    """Each input as a list of items."""

    def __getitem__(self, name: str) -> list[Any]:
        return items_of(name, super().__getitem__(name))


def usual_target(inputs: Any) -> Any:
    """The game's own input `target`, which serves the options that have no targets."""
    return _Inputs(inputs).get("target")


def items_of(name: str, value: Any) -> list[Any]:
    """The value of the input of this name, as a list of targets."""
    if type(value) is list:
        return value
    if value is None:
        return []
    if isinstance(value, Iterator):
        raise GameDataError(f"the input {name!r} is an iterator, which runs out; give a list")
    if isinstance(value, numbers.Number):
        raise GameDataError(f"the input {name!r} is {quote(value)}, not a target or a list of them")
    is_record = isinstance(value, str | Mapping) or hasattr(value, "_fields")
    return list(value) if isinstance(value, Iterable) and not is_record else [value]
