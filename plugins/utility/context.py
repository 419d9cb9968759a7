"""What a character knows when it chooses: the game's inputs, and what it chose before."""

from __future__ import annotations

import functools
import numbers
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import attrs
from attrs.validators import ge

from outwit import Context, GameDataError, PerCandidate, find_fact, member_names, member_of, quote
from outwit.plugins.utility.candidates import Batch, Candidate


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
        return self._facts

    def known_subjects(self) -> Mapping[str, Any]:
        return _Subjects(self.inputs)

    def targets(self, name: str) -> list[Any]:
        """The items of an input, whose name may have dots. None has none; one object is one."""
        inputs = self.inputs if type(self.inputs) is dict else _Inputs(self.inputs)
        return _items_of(name, find_fact(inputs, name))

    @functools.cached_property
    def _facts(self) -> Mapping[str, Any]:
        # The function holds the inputs and not the context, so that the two form no cycle.
        target = PerCandidate(functools.partial(_targets_of, self.inputs))
        own = {"option": PerCandidate(_options_of), "target": target}
        if type(self.inputs) is dict:
            return {**super().known_facts(), **self.inputs, **own}
        return _Inputs(self.inputs, own, defaults=super().known_facts())


@attrs.frozen(eq=False)
class _Inputs(Mapping[str, Any]):
    """A game's mapping or object as a mapping, with some names before its own, and some after."""

    inputs: Any
    overrides: Mapping[str, Any] = attrs.field(factory=dict)
    defaults: Mapping[str, Any] = attrs.field(factory=dict)

    def __getitem__(self, name: str) -> Any:
        if name in self.overrides:
            return self.overrides[name]
        try:
            return member_of(self.inputs, name)
        except KeyError:
            return self.defaults[name]

    def __iter__(self) -> Iterator[str]:
        return iter({*self.overrides, *member_names(self.inputs), *self.defaults})

    def __len__(self) -> int:
        return len(list(iter(self)))


class _Subjects(_Inputs):
    """Each input as a list of items."""

    def __getitem__(self, name: str) -> list[Any]:
        return _items_of(name, super().__getitem__(name))


def _options_of(batch: Batch) -> Any:
    return batch.options


def _targets_of(inputs: Any, batch: Batch) -> list[Any]:
    """Each candidate's target. One that has none takes the game's input `target`, if any."""
    targets = [each.target for each in batch.items if each.target is not None]
    if len(targets) < len(batch.items):
        usual = _Inputs(inputs).get("target")
        return [usual if each.target is None else each.target for each in batch.items]
    return targets


def _items_of(name: str, value: Any) -> list[Any]:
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
