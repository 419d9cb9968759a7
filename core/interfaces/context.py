"""The snapshot that components decide on."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from typing import Any, Self, TypeVar

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from outwit.core.errors import GameDataError, unknown
from outwit.core.interfaces.facts import PerCandidate, find_fact, values_of
from outwit.core.interfaces.randomness import derive_rng, derive_seed, derive_uniform

_T = TypeVar("_T")
_ID = "_outwit_id"


@attrs.frozen(kw_only=True, eq=False, slots=False)
class Context:
    """A snapshot of a game. A domain subclasses it, as a frozen attrs class, to add its state.

    Attributes:
        seed: The source of all randomness in the decision.
        time: The game's clock, in seconds.
        settings: The settings of the pipeline that is running, which fills them in.
    """

    seed: int = 0
    time: float = 0.0
    settings: Any = None

    def known_subjects(self) -> Mapping[str, Any]:
        """What a component's `subject` may name. A domain overrides this, and picks the type."""
        return {}

    def known_facts(self) -> Mapping[str, Any]:
        """What `when` and `value` may read, by name. A domain overrides this to add its own.

        A fact about the context is any value. One about each candidate is a `PerCandidate`.
        """
        return {"time": self.time}

    def subject(self, name: str) -> Any:
        """The subject of this name, which may be empty. An unknown name is refused."""
        subjects = self.known_subjects()
        if name not in subjects:
            raise GameDataError(unknown("subject", name, subjects))
        return subjects[name]

    def fact(self, name: str, candidates: Any = None) -> Any:
        """A fact about the context; or, given a batch, a list or array of any fact for each.

        Dots in the name lead into mappings and attributes. An unknown name or NaN is refused.

        >>> Context(time=7.0).fact("time"), Context(time=7.0).fact("time", ["a", "b"])
        (7.0, [7.0, 7.0])
        """
        fact = find_fact(self.known_facts(), name)
        if not isinstance(fact, PerCandidate):
            return fact if candidates is None else [fact] * len(candidates)
        if candidates is None:
            raise GameDataError(f"the fact {name!r} is about each candidate, and there is none")
        return values_of(fact, name, candidates)

    def id_of(self, component: object) -> str:
        """The id of the pipeline's entry that a component is running as."""
        return id_of(component)

    def rng(self, component: object) -> np.random.Generator:
        """The component's own random stream, from its start."""
        return derive_rng(self.seed, "component", id_of(component))

    def pick(self, component: object, options: Sequence[_T]) -> _T:
        """One of the options, drawn evenly with the component's own seed. Quicker than `rng`."""
        return options[self._seed_of(component) % len(options)]

    def noise(self, component: object, keys: ArrayLike) -> NDArray[np.float64]:
        """A number in [0, 1) for each row of `keys`, whatever the other rows are.

        A scorer that wants a draw for each candidate uses this, keyed by the candidate: draws
        from `rng` would shift with the part of the batch that a lazy run asks about.
        """
        return derive_uniform(self._seed_of(component), keys)

    def with_settings(self, settings: Any) -> Self:
        """The same snapshot under other settings, with nothing cached."""
        return attrs.evolve(self, settings=settings)

    def frozen(self) -> Self:
        """The context itself. One that reads a game's live data overrides this to give a copy."""
        return self

    def _seed_of(self, component: object) -> int:
        return derive_seed(self.seed, "component", id_of(component))


def name_of(component: object) -> str:
    """A component's name. One that is only ever passed in code need not declare any."""
    return getattr(component, "name", type(component).__name__)


def id_of(component: object) -> str:
    """The id that `with_id` gave a component, or else its name."""
    return getattr(component, _ID, None) or name_of(component)


def with_id(component: _T, entry_id: str) -> _T:
    """The component, knowing its entry's id, so that two uses of it draw differently."""
    if entry_id == name_of(component):
        return component
    renamed = copy.copy(component)
    object.__setattr__(renamed, _ID, entry_id)
    return renamed
