"""A game's functions and generators as the actions of a world's trees."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

import attrs

from outwit import Action, Choice
from outwit.plugins.agents.events import run_events
from outwit.plugins.behaviour import Status, Task, Tick
from outwit.plugins.behaviour.tasks import FAILURE, RUNNING, SUCCESS, FunctionTask, status_of
from outwit.plugins.cover.behaviours.mind import Mind, mind_of
from outwit.plugins.cover.behaviours.orders import outcome
from outwit.plugins.cover.query.context import CoverContext
from outwit.plugins.cover.tactics.agent import state_of

_AWAITING_ORDER = "awaiting its order"


@attrs.frozen
class _Relay(Action[CoverContext]):
    """The combat action that obeys a generator's commands. Once it is loaded, it has none."""

    name = "behaviour"
    domain = "cover"

    def perform(self, context: CoverContext, choice: Choice | None) -> None:
        return None


class _Script:
    """A running generator. The commands that it yields are obeyed as a combat action's are."""

    def __init__(self, generator: Generator[Any, Any, Any], mind: Mind, time: float) -> None:
        self.generator, self._mind = generator, mind
        self._resumed_at, self._has_started = time, False
        self._command: object = None
        self._relay: Generator[object, Any, None] | None = None

    def step(self, time: float) -> Status:
        """Resume the generator, unless its last command is still being obeyed."""
        if self._command is not None:
            return RUNNING if self._relay else FAILURE
        dt, self._resumed_at = time - self._resumed_at, time
        has_started, self._has_started = self._has_started, True
        try:
            self._command = self.generator.send(dt if has_started else None)
        except StopIteration as end:
            if self._relay:
                self._mind.agent.stop_action()
            return status_of(end.value)
        if self._command is not None and self._relay is None:
            controller, self._relay = state_of(self._mind.agent).controller, self._commands()
            self._mind.ordered("action")
            run_events(controller.interrupt() + controller.start(_Relay(), self._relay))
        return RUNNING

    def _commands(self) -> Generator[object, Any, None]:
        try:
            while True:
                yield (command := self._command)
                if command is not None:
                    self._command = None
                    self._mind.wake()
        finally:
            self._relay = None


class AgentFunction(Task):
    """Calls a function of the agent. If that gives an order, the node lasts as long as the order.

    Its state is a list of one item: a `_Script`, or else `_AWAITING_ORDER`.
    """

    def __init__(self, function: FunctionTask) -> None:
        self._function = function

    def start(self, tick: Tick) -> Any:
        result = self._function.call(tick)
        if isinstance(result, Generator):
            return [_Script(result, mind_of(tick.character), tick.time)]
        return FAILURE if status_of(result) is FAILURE else [_AWAITING_ORDER]

    def step(self, tick: Tick, state: list[Any]) -> Status:
        if isinstance(state[0], _Script):
            if (status := state[0].step(tick.time)) is not SUCCESS:
                if status is FAILURE:
                    self.stop(tick, state)
                return status
            state[0] = _AWAITING_ORDER
        mind = mind_of(tick.character)
        return outcome(mind) if mind.controls("route") or mind.controls("action") else SUCCESS

    def stop(self, tick: Tick, state: list[Any]) -> None:
        if isinstance(state[0], _Script):
            state[0].generator.close()

    def to_save(self, tick: Tick, state: list[Any]) -> str | None:
        return None if isinstance(state[0], _Script) else _AWAITING_ORDER

    def from_save(self, tick: Tick, data: Any) -> list[Any]:
        return [_AWAITING_ORDER]
