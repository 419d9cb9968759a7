"""Telling the systems and the game's callbacks what has happened to an agent.

A change of state returns its events, and the caller runs them once all the state is set. So a
callback that raises, gives a further order or saves the game finds the agent in a valid state.
"""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from types import TracebackType
from typing import Any, TypeVar

import attrs

from outwit import InputError, convert
from outwit.plugins.agents.system import System
from outwit.saving import Record

_T = TypeVar("_T")

Events = list[Callable[[], object]]


@attrs.frozen(eq=False)
class _Event(Record):
    agent: Any
    name: str
    arguments: tuple[Any, ...] = ()


class Callbacks:
    """Declares an agent's `on_<name>` list, which is made when the game first asks for it."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, agent: object, kind: type | None = None) -> Any:
        return self if agent is None else vars(agent).setdefault(self._name, [])


def callbacks_of(agent: object, event: str) -> Any:
    """An agent's callbacks for an event. This makes no list."""
    return vars(agent).get("on_" + event, ())


class EventQueue(System):
    """The events that have happened and have not been delivered yet.

    Outside a callback there are none. A save that is made in a callback holds the rest, and the
    loaded world delivers them in its first `update`.

    Attributes:
        listeners: The systems that override `agent_event`.
        conditions: By an event's name, what makes the `while_` of a loaded event from its agent.
    """

    name = "events"

    def __init__(self) -> None:
        self.listeners: Sequence[System] = ()
        self.conditions: dict[str, Callable[[Any], Callable[[], bool] | None]] = {}
        self._pending: dict[_Event, Callable[[], bool] | None] = {}
        self._deferred: Events = []
        self._held: Events | None = None
        self._agents: set[object] = set()

    def post(
        self, agent: Any, name: str, *arguments: object, while_: Callable[[], bool] | None = None
    ) -> Events:
        """The event that calls an agent's `on_<name>` callbacks, for as long as `while_` holds."""
        self._pending[event := _Event(agent, name, arguments)] = while_
        return [functools.partial(self._deliver, event)]

    def is_wanted(self, agent: Any, name: str) -> bool:
        """Whether anything would hear of an event, so that a frequent one is worth posting."""
        for listener in self.listeners:
            if listener.wants_event(agent, name):
                return True
        return bool(callbacks_of(agent, name))

    def defer(self, events: Events) -> None:
        """Have events run once every system has answered to the change that is under way."""
        self._deferred += events

    def take_deferred(self) -> Events:
        """The events that were deferred, for the caller to run."""
        events, self._deferred = self._deferred, []
        return events

    @contextlib.contextmanager
    def held(self, deliver: Callable[[Events], None] | None = None) -> Iterator[None]:
        """Keep events back until the outermost such `with` ends, and then run or `deliver` them."""
        if self._held is not None:
            yield
            return
        self._held = []
        try:
            yield
        finally:
            events, self._held = self._held, None
            (deliver or run_events)(events)

    def flush(self) -> None:
        """Deliver all that are pending."""
        run_events([functools.partial(self._deliver, event) for event in self._pending])

    def agent_added(self, agent: Any) -> None:
        self._agents.add(agent)

    def agent_removed(self, agent: Any) -> None:
        self._agents.discard(agent)

    def save(self) -> list[_Event]:
        return [event for event, holds in self._pending.items() if holds is None or holds()]

    def load(self, data: Any, version: int) -> None:
        self._pending = dict.fromkeys(convert(data, list[_Event]))
        for event in self._pending:
            if not hasattr(event.agent, f"on_{event.name}"):
                raise InputError(f"an agent has no event {event.name!r}")
            if event.name in self.conditions:
                self._pending[event] = self.conditions[event.name](event.agent)

    def _deliver(self, event: _Event) -> None:
        if event not in self._pending:
            return
        if self._held is not None:
            # A save has the pending events in the order in which they will be delivered.
            self._pending[event] = self._pending.pop(event)
            self._held.append(functools.partial(self._deliver, event))
            return
        holds, agent = self._pending.pop(event), event.agent
        # The game may have put a single function in the list's place.
        callbacks = callbacks_of(agent, event.name)
        calls = [callbacks] if callable(callbacks) else list(callbacks)
        if self.listeners and agent in self._agents:
            calls[:0] = (
                functools.partial(s.agent_event, agent, event.name) for s in self.listeners
            )
        if calls:
            with Attempts() as attempt:
                for call in calls:
                    if holds is None or holds():
                        attempt(call, *event.arguments)


def run_events(events: Events) -> None:
    """Run them all, even if one raises."""
    if events:
        with Attempts() as attempt:
            for event in events:
                attempt(event)


class Attempts:
    """Carries on past a call that raises, and raises the first exception on leaving the `with`."""

    def __init__(self) -> None:
        self._errors: list[Exception] = []

    def __call__(self, function: Callable[..., _T], *arguments: object) -> _T | None:
        try:
            return function(*arguments)
        except Exception as error:
            self._errors.append(error)
            return None

    def run(self, change: Callable[..., Events], *arguments: object) -> None:
        """Make a change of state, and run its events."""
        self.each(self(change, *arguments) or [])

    def each(self, events: Events) -> None:
        """Run some events."""
        for event in events:
            self(event)

    def __enter__(self) -> Attempts:
        return self

    def __exit__(self, kind: object, raised: object, trace: TracebackType | None) -> None:
        if raised is None and self._errors:
            first, *others = self._errors
            notes = [f"In the same frame: {type(each).__name__}: {each}" for each in others]
            notes += [note for each in others for note in getattr(each, "__notes__", ())]
            for note in dict.fromkeys(notes):
                first.add_note(note)
            raise first
