"""The four kinds of component.

A component is a frozen attrs class: its fields are its parameters, and its docstring is its
documentation.
"""

from __future__ import annotations

import enum
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Final, Generic

import attrs
import numpy as np
from typing_extensions import TypeVar

from outwit.core.interfaces.facts import as_numbers

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from outwit.core.interfaces.choice import Choice
    from outwit.core.interfaces.context import Context

ContextT = TypeVar("ContextT", bound="Context", default=Any)
BatchT = TypeVar("BatchT", default=Any)

VETO: Final = -math.inf
"""The score that removes a candidate, whatever the scorer's weight."""

RESERVED_KEYS: Final = ("use", "id", "enabled", "weight", "require", "curve", "when")
"""Keys of a pipeline's entry that are never a component's parameter."""


class Cost(enum.IntEnum):
    """Roughly what a scorer spends on one candidate. It sets the order, never the result."""

    LOW = 1
    """Arithmetic."""
    MEDIUM = 4
    """A few queries, such as rays."""
    HIGH = 16
    """A search or a simulation."""


@attrs.frozen(slots=False)
class Component(ABC):
    """What providers, scorers, actions and hints have in common.

    Attributes:
        name: What a pipeline gives as `use`.
        domain: The name of the domain that it serves, or a tuple of several.
    """

    name: ClassVar[str]
    domain: ClassVar[str | tuple[str, ...]]

    @property
    def implied_settings(self) -> Mapping[str, Any]:
        """Settings that a pipeline with this component has, unless it gives its own."""
        return {}


class Provider(Component, Generic[ContextT, BatchT]):
    """Generates candidates."""

    def explain_empty(self, context: ContextT) -> str | None:
        """For the inspector: why `generate` gave nothing, such as "the door is locked"."""
        return None

    @abstractmethod
    def generate(self, context: ContextT) -> BatchT:
        """Return a batch of candidates, which may be empty."""

    def generate_all(self, crowd: Any, members: list[int]) -> tuple[Any, ArrayLike] | None:
        """What `generate` gives these members of a `Crowd`: a table, and the member of each row.

        It is only for speed. With None, which is the default, `generate` is called for each.
        """
        return None


class Scorer(Component, Generic[ContextT, BatchT]):
    """Rates candidates.

    Attributes:
        cost: What it spends on a candidate.
        least_batch: How many candidates cost it about as much as the call itself does. A lazy run
            starts with about so many, and may leave in a few that have lost already. It never
            changes the result.
    """

    cost: ClassVar[Cost] = Cost.MEDIUM
    least_batch: ClassVar[int] = 1

    @property
    def bounds(self) -> tuple[float, float]:
        """The lowest and highest score, `VETO` apart. Tight bounds let a run skip more work."""
        return (0.0, 1.0)

    def explain(self, context: ContextT, candidates: BatchT) -> Sequence[str] | None:
        """For the inspector: what each candidate's score rests on, such as "it is 12 m away"."""
        return None

    @abstractmethod
    def score(self, context: ContextT, candidates: BatchT) -> ArrayLike:
        """Return a number for each candidate. None may depend on the other candidates."""


class FactScorer(Scorer):
    """A scorer that reshapes one fact, and reads nothing else. It defines `rate`, not `score`.

    A pipeline rates a fact about the context once for all candidates, and a crowd's in one call.

    Attributes:
        of: The fact's name. With None, `rate` is given 0.
        if_none: The score of a fact that is None.
    """

    cost = Cost.LOW
    if_none: ClassVar[float] = 0.5

    if TYPE_CHECKING:

        @property
        def of(self) -> str | None: ...

    @abstractmethod
    def rate(self, values: Any) -> Any:
        """Return the score of a float, or the score of each float in an array."""

    def explain(self, context: Context, candidates: Any) -> Sequence[str] | None:
        """The fact's name and each candidate's value of it."""
        if self.of is None:
            return None
        values = context.fact(self.of, candidates)
        return [f"{self.of} is {f'{v:.8g}' if isinstance(v, float) else v}" for v in values]

    def score(self, context: Context, candidates: Any) -> Any:
        values = context.fact(self.of, candidates) if self.of else [0.0] * len(candidates)
        return rate_each(self, values)


def rate_each(scorer: FactScorer, values: Any) -> Any:
    """The scores of a list or an array of a fact's values."""
    numbers, has_none = as_numbers(values, scorer.of or "")
    if not has_none:
        return scorer.rate(numbers)
    scores, is_known = np.full(len(numbers), scorer.if_none, np.float64), ~np.isnan(numbers)
    scores[is_known] = scorer.rate(numbers[is_known])
    return scores


class Action(Component, Generic[ContextT]):
    """Says what to do about a decision."""

    def is_available(self, context: ContextT, choice: Choice | None) -> bool:
        """Whether it can be done now. `choice` is None where nothing was chosen."""
        return True

    @abstractmethod
    def perform(self, context: ContextT, choice: Choice | None) -> object:
        """Return a command for the game to apply."""


class Hint(Component, Generic[ContextT]):
    """Describes a piece of game content as data that an AI can simulate.

    Its docstring is its help. A `Vocabulary` reads rows of hints, and `run_hints` runs them.

    Attributes:
        category: A word of the domain's own for what kind of hint it is, such as "effect".
        value_type: The type of its value, which may be any that `convert` takes.
    """

    category: ClassVar[str]
    value_type: ClassVar[Any]

    @abstractmethod
    def interpret(self, context: ContextT, value: Any) -> object:
        """Give the hint, with this value, its effect in the domain's simulation."""


def domains_of(component: object) -> tuple[str, ...]:
    """The domains that a component, or its class, serves. Empty if it names none properly."""
    domain = getattr(component, "domain", None)
    names = tuple(domain) if isinstance(domain, tuple | list) else (domain,)
    return tuple(dict.fromkeys(names)) if all(isinstance(each, str) for each in names) else ()


KINDS: Final[dict[str, type[Component]]] = {
    "providers": Provider,
    "scorers": Scorer,
    "actions": Action,
    "hints": Hint,
}
