"""Many contexts of one domain, which a pipeline can score as one batch."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from outwit.core.interfaces.context import Context, id_of


class Crowd(ABC):
    """The snapshots of many characters, for `Pipeline.run_all`. A member is an index among them.

    A crowd answers for many members in one call, exactly as their contexts would one by one. It
    holds candidates in a table: any numpy array that has a row for each.

    Attributes:
        candidate_facts: The names that a context gives as a `PerCandidate`.
    """

    candidate_facts: ClassVar[Collection[str]] = ()

    @abstractmethod
    def __len__(self) -> int:
        """How many members there are."""

    @abstractmethod
    def context(self, member: int) -> Context:
        """One member's snapshot."""

    def seed(self, member: int) -> int:
        """The seed of one member's context."""
        return self.context(member).seed

    def label(self, member: int) -> str:
        """What an error calls a member."""
        return f"member {member}"

    def id_of(self, component: object) -> str:
        """The id of the pipeline's entry that a component is running as."""
        return id_of(component)

    @abstractmethod
    def fact(self, name: str, members: list[int]) -> list[Any]:
        """Each of these members' value of a fact about the context. The name has no dots."""

    @abstractmethod
    def candidate_fact(self, name: str, table: Any, owners: NDArray[np.intp]) -> list[Any]:
        """Each row's value of one of the `candidate_facts`. `owners` has each row's member."""

    @abstractmethod
    def table_of(self, candidates: Sequence[Any]) -> Any:
        """The table of these candidates."""

    @abstractmethod
    def candidates_of(self, table: Any) -> list[Any]:
        """The candidates in a table."""

    def score_bonus(self, settings: Any, table: Any, owners: NDArray[np.intp]) -> ArrayLike | None:
        """The domain's `score_bonus` for each row, under these settings."""
        return None
