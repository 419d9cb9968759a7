"""The events in a recording's window, and the decisions that they hold."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from typing import Any

import attrs

from outwit import Decision


@attrs.define
class Event:
    """Something that happened in a recorded world.

    Attributes:
        time: The world's clock.
        kind: Such as "order", "decision" or "stall".
        text: What happened, in a few words.
        decision: The `Decision` behind it, which can still `explain()`; or None.
        agent: The agent or the actor that it happened to; None for the world itself.
        places: One point where it happened, or the two ends of a shot; or none.
    """

    time: float
    kind: str
    text: str
    decision: Decision | None = None
    agent: Any = None
    places: Sequence[Any] = attrs.field(default=(), eq=False, repr=False)

    def __copy__(self) -> Event:
        # The default way is several times slower, and a battle has 50,000 events a minute.
        return Event(self.time, self.kind, self.text, self.decision, self.agent, self.places)


class EventLog:
    """Events, oldest first. Only the newest `max_decisions` decisions are held.

    Attributes:
        total: How many events have ever been added.
    """

    def __init__(self, max_decisions: int) -> None:
        self.events: deque[Event] = deque()
        self.total = 0
        self._max_decisions = max_decisions
        self._with_decisions: deque[Event] = deque()

    def add(self, event: Event, before: int = 0) -> None:
        """Add an event at the end, or `before` so many of the latest, which it caused."""
        self.events.insert(len(self.events) - before, event)
        self.total += 1
        if event.decision is not None:
            self._with_decisions.append(event)
            if len(self._with_decisions) > self._max_decisions:
                self._with_decisions.popleft().decision = None

    def trim(self, start: float) -> None:
        """Drop the events from before a time."""
        for events in (self.events, self._with_decisions):
            while events and events[0].time < start:
                events.popleft()
