"""The built-in provider of the utility domain."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from typing import Any

import attrs
from attrs.validators import ge

import outwit
from outwit.plugins.utility import Candidate, UtilityContext, UtilityCrowd

# Fifty steps of 0.1 s add up to a little under 5 s.
_ROUNDING = 1e-9


@attrs.frozen
class Option(outwit.Provider[UtilityContext, list[Candidate]]):
    """Something that the character can do. The entry's `id` is the option's name.

    Parameters:
        targets: An input that holds a list, one object or None. There is a candidate for each item.
        cooldown: The seconds after it was last chosen in which it cannot be chosen again.
        duration: The seconds for which it can stay the choice before its cooldown applies.
    """

    name = "option"
    domain = "utility"

    targets: str | None = None
    cooldown: float = attrs.field(default=0.0, validator=ge(0))
    duration: float = attrs.field(default=0.0, validator=ge(0))

    def __attrs_post_init__(self) -> None:
        if self.duration and not self.cooldown:
            raise ValueError("'duration' puts off a cooldown, so it needs a 'cooldown'")

    def explain_empty(self, context: UtilityContext) -> str:
        if self.targets and not Candidate.for_each("", context.targets(self.targets)):
            return f"the input {self.targets} holds no target"
        left = self.cooldown - (context.time - context.chosen_at[context.id_of(self)])
        return f"its cooldown of {self.cooldown:g} s has {left:.3g} s left"

    def generate(self, context: UtilityContext) -> list[Candidate]:
        option = context.id_of(self)
        if self.cooldown and not self._is_ready(
            option, context.time, context.chosen_at, context.current, context.current_since
        ):
            return []
        if self.targets is None:
            return [Candidate(option)]
        return Candidate.for_each(option, context.targets(self.targets))

    def generate_all(self, crowd: UtilityCrowd, members: list[int]) -> tuple[Any, Any]:
        option = crowd.id_of(self)
        if self.cooldown:
            states = crowd.time, crowd.chosen_at, crowd.current, crowd.current_since
            is_ready = list(map(self._is_ready, itertools.repeat(option), *states))
            members = [member for member in members if is_ready[member]]
        return crowd.offer(option, self.targets, members)

    def _is_ready(
        self,
        option: str,
        time: float,
        chosen_at: Mapping[str, float],
        current: Candidate | None,
        current_since: float,
    ) -> bool:
        now = time + _ROUNDING
        if option not in chosen_at or now - chosen_at[option] >= self.cooldown:
            return True
        is_current = current is not None and current.option == option
        return is_current and now - current_since < self.duration


@outwit.hookimpl
def outwit_providers() -> list[type[outwit.Provider]]:
    return [Option]
