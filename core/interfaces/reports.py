"""What turns a decision into a page."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from outwit.core.interfaces.decision import Decision
    from outwit.core.interfaces.domain import AnyPipeline, Domain


class Reporter(ABC):
    """Makes the page of `Decision.report` and `--report`. outwit's own is the inspector.

    A plugin replaces the inspector by handing over an instance through `outwit_reporters`.
    """

    @abstractmethod
    def page(
        self, pipeline: AnyPipeline, decision: Decision, shown_by: Domain, command: str | None
    ) -> str:
        """A whole HTML page. `shown_by` and `command` are as in `Decision.report`."""
