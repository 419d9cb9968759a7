"""The outcome of one pass of generating and scoring."""

from __future__ import annotations

import bisect
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from outwit.core.interfaces.choice import Choice
from outwit.core.interfaces.decision import Verdict
from outwit.core.running.evaluation import Evaluation
from outwit.core.running.query import Query
from outwit.core.running.selection import ranked


class Pass(NamedTuple):
    """A scored batch, and the row at which each provider's part of it ends."""

    query: Query
    evaluation: Evaluation
    providers: Sequence[str] = ()
    ends: Sequence[int] = ()

    def provider_of(self, row: int) -> str | None:
        """The id of the provider that a row came from, if the batch came from providers."""
        return self.providers[bisect.bisect(self.ends, row)] if self.providers else None

    def ranking(self, top: int | None, margin: float) -> list[tuple[int, float]]:
        """The (row, total) of the best `top`, in order, the first drawn within `margin`."""
        rows = self.evaluation.finished
        return ranked(rows, self.evaluation.totals(rows), self.query.context.seed, top, margin)

    def choices(self, top: int | None, margin: float, make: Callable[..., Choice]) -> Choices:
        """The best `top`, in order. `make` takes what `Choice` does."""
        choices = Choices()
        choices.source = self
        for row, total in self.ranking(top, margin):
            scores = self.evaluation.raw_scores(row)
            choices.append(make(self.query.batch[row], total, scores, self.provider_of(row)))
        return choices

    def verdict(self, row: int, total: float | None) -> Verdict:
        """All that an exhaustive pass knows about a candidate."""
        return self.evaluation.verdict(row, self.query.batch[row], total, self.provider_of(row))

    def verdicts(self, margin: float) -> list[Verdict]:
        """Every candidate of an exhaustive pass: the ranked ones, then the vetoed."""
        vetoed = [(row, None) for row in self.evaluation.vetoed()]
        return [self.verdict(row, total) for row, total in (*self.ranking(None, margin), *vetoed)]

    def vetoes(self) -> Counter[str]:
        """How many candidates each scorer or filter was the first to remove."""
        return self.evaluation.vetoes().counts(self.query.everyone)


class Choices(list[Choice]):
    """A list that remembers its pass, so that the vetoed candidates can be explained too."""

    source: Pass
