"""What turns a decision or a recording into a page."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import attrs

from outwit.core.errors import OutwitError
from outwit.core.interfaces.pages import framed, write_page

if TYPE_CHECKING:
    from outwit.core.interfaces.decision import Decision
    from outwit.core.interfaces.domain import AnyPipeline, Domain
    from outwit.core.interfaces.maps import Map


@attrs.frozen(eq=False)
class Timeline:
    """A recording, as a domain hands it to a `Reporter`. Its members may change.

    Attributes:
        data: The bodies and the events, as the plain data that the page's script takes.
        level: What stays the same throughout.
        layers: What comes and goes, each with its start, and its end if it has one.
        decisions: Those that the events refer to by number.
        draw_decision: Takes a context and candidates, and draws them with no level.
    """

    data: Mapping[str, Any]
    level: Map
    layers: Sequence[tuple[float, float | None, Map]]
    decisions: Sequence[Decision]
    draw_decision: Callable[[Any, Sequence[Any]], Map | None]

    def report(self, path: str | os.PathLike[str], reporters: Sequence[Reporter]) -> None:
        """Write the page that the first of these reporters makes of it."""
        write_page(path, lambda: self._page(reporters))

    def in_frame(self, reporters: Sequence[Reporter]) -> str:
        """The same page in a frame of its own, for a notebook."""
        return framed(self._page(reporters))

    def _page(self, reporters: Sequence[Reporter]) -> str:
        for reporter in reporters:
            if (page := reporter.recording_page(self)) is not None:
                return page
        raise OutwitError("no installed plugin writes the page of a recording")


class Reporter(ABC):
    """Makes the page of `Decision.report` and `--report`. outwit's own is the inspector.

    A plugin replaces the inspector by handing over an instance through `outwit_reporters`.
    """

    @abstractmethod
    def page(
        self, pipeline: AnyPipeline, decision: Decision, shown_by: Domain, command: str | None
    ) -> str:
        """A whole HTML page. `shown_by` and `command` are as in `Decision.report`."""

    def recording_page(self, timeline: Timeline) -> str | None:
        """A whole HTML page that plays a recording back. None leaves that to the next reporter."""
        return None
