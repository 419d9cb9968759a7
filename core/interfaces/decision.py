"""The result of a run, and its explanation."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Generator, Mapping, Sequence
from typing import Any, TypeVar

import attrs

from outwit.core.errors import OutwitError
from outwit.core.interfaces.choice import Choice
from outwit.core.interfaces.components import Action
from outwit.core.interfaces.contracts import blame
from outwit.core.interfaces.pages import framed, write_page

_T = TypeVar("_T")

Steps = Generator[int, None, _T]
"""Resumable work: it yields how much it has just done, and returns its result."""


def run_to_end(steps: Steps[_T]) -> _T:
    """Do all of the steps now, and return their result."""
    try:
        while True:
            next(steps)
    except StopIteration as end:
        result: _T = end.value
        return result


@attrs.frozen
class Verdict:
    """The scores of one candidate, and any veto.

    Attributes:
        candidate: The item of the domain's batch.
        provider: The id of the provider that it came from.
        raw: Each scorer's own result, by id. A scorer whose `when` failed has none.
        weighted: Each scorer's share of the total: weight x curve(raw), or under
            `combine = "product"` its factor. A veto has none.
        total: Their sum or product, plus whatever the domain added; or None if it was vetoed.
        vetoed_by: The id of the first scorer to remove it, or the name of the domain's filter.
        refused_by: The first of the domain's filters that it fails, whatever vetoed it first.
        row: Its index in the providers' batch; None if a search found it.
    """

    candidate: Any
    provider: str | None
    raw: Mapping[str, float]
    weighted: Mapping[str, float]
    total: float | None
    vetoed_by: str | None = None
    refused_by: str | None = None
    row: int | None = None


@attrs.frozen
class Explanation:
    """Why a decision came out as it did.

    Attributes:
        verdicts: Every candidate of the last pass: the ranked ones, then the vetoed.
        timings: The seconds that each component took, by "provider ID" and "scorer ID".
        fallback: The id of the fallback that was used, if any.
        reason: Why nothing was chosen, if nothing was.
        combine: How the shares make a total: "sum" or "product".
        is_search: Whether the candidates came from a search, and so depend on the weights.
    """

    verdicts: Sequence[Verdict]
    timings: Mapping[str, float]
    fallback: str | None
    reason: str | None
    combine: str = "sum"
    is_search: bool = False

    def added(self, verdict: Verdict) -> float:
        """What the domain added to a candidate's shares: its bonus, or what a search found."""
        combined = math.prod if self.combine == "product" else sum
        if verdict.total is None:
            return 0.0
        return round(verdict.total - combined(verdict.weighted.values()), 9) + 0.0


@attrs.frozen
class _Explained:
    """The `explain` of a decision that has been explained already."""

    explanation: Explanation

    def __call__(self) -> Explanation:
        return self.explanation


@attrs.frozen(eq=False)
class Decision:
    """What a pipeline decided.

    Attributes:
        choices: The chosen candidates, best first.
        action: What to do about the first, if the pipeline has an action that is available.
        context: The snapshot that it was decided on, with the settings that were used.
        fallback: The id of the fallback that was used, if any.
        reason: Why nothing was chosen, if nothing was.
    """

    choices: Sequence[Choice]
    action: Action | None
    context: Any = attrs.field(repr=False)
    fallback: str | None
    reason: str | None
    _explain: Callable[[], Explanation] = attrs.field(repr=False)
    _pipeline: Any = attrs.field(default=None, repr=False, kw_only=True)

    @property
    def best(self) -> Choice | None:
        """The first choice, if there is one."""
        return self.choices[0] if self.choices else None

    @property
    def pipeline(self) -> Any:
        """The `Pipeline` that made it, or None."""
        return self._pipeline

    def frozen(self) -> Decision:
        """The decision, to explain later. If its context reads a game's live data, it is a copy."""
        if (context := self.context.frozen()) is self.context:
            return self
        return attrs.evolve(self, context=context, explain=_Explained(self.explain()))

    def perform(self) -> object:
        """The action's command, for the game to apply."""
        if self.action is None:
            raise OutwitError("the decision has no action to perform")
        try:
            return self.action.perform(self.context, self.best)
        except Exception as error:
            raise blame(self.action, error) from error

    def explain(self) -> Explanation:
        """Decide again on the same snapshot, exhaustively, and give every score and veto."""
        return self._explain()

    def report(
        self, path: str | os.PathLike[str], *, shown_by: Any = None, command: str | None = None
    ) -> None:
        """Write the inspector's page for this decision: one .html file that needs nothing else.

        Args:
            path: The file to write.
            shown_by: A `Domain` that words the candidates in place of the pipeline's own.
            command: A command line to show, which decides again with the saved pipeline.toml.
        """
        if self._pipeline is None:
            raise OutwitError("only a decision that a pipeline made has a report")
        write_page(path, lambda: self._pipeline.report_page(self, shown_by, command))

    def _repr_html_(self) -> str | None:
        """The inspector's page in a frame of its own, for a notebook."""
        return None if self._pipeline is None else framed(self._pipeline.report_page(self))
