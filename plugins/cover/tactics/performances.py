"""Stepping the combat actions that are under way."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any, Protocol

from outwit import blame
from outwit.core.saving.forms import is_saved, saved, saved_part
from outwit.plugins.agents.events import Attempts
from outwit.plugins.agents.locomotion import Walker
from outwit.plugins.agents.systems import Systems
from outwit.plugins.cover.tactics.commands import Wait, Walk

# Seconds that are only rounding.
_HAIR = 1e-9


@saved("_action", make=lambda action: _Restart(action))
class _Restart(Generator[object, Any, None]):
    """An action from its beginning, at the spot that the agent holds when it is first resumed."""

    def __init__(self, action: Any) -> None:
        self._action = action
        self._steps: Generator[object, Any, None] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _Restart, (self._action,)

    @property
    def gi_running(self) -> bool:
        """As a generator has it."""
        return getattr(self._steps, "gi_running", False)

    def send(self, agent: Any) -> object:
        if self._steps is not None:
            return self._steps.send(agent)
        context, spot = agent.context(), agent.current_hiding_spot
        if not self._action.is_available(context, spot):
            raise StopIteration
        result = self._action.perform(context, spot)
        self._steps = result if isinstance(result, Generator) else (each for each in [result])
        return next(self._steps)

    def throw(self, error: Any, *_: Any) -> object:
        if self._steps is None:
            raise error
        return self._steps.throw(error)


@saved(
    "is_over",
    "put_off",
    "_action",
    "_steps",
    "_walker",
    "_has_started",
    "_is_walking",
    "_resumes_at",
)
class Performance:
    """An action's generator, and what it is waiting for.

    Attributes:
        put_off: A command that it has yielded, and that the agent was not ready to obey.
    """

    def __init__(self, action: object, steps: Generator[object, Any, None], walker: Walker) -> None:
        self.is_over = False
        self.put_off: object = None
        self._action, self._steps, self._walker = action, steps, walker
        self._has_started = self._is_walking = False
        self._resumes_at = 0.0

    def __getstate__(self) -> dict[str, Any]:
        """Python cannot copy a generator, so in a copy such an action starts again."""
        if is_saved(self._steps):
            return vars(self)
        fresh = Performance(self._action, _Restart(self._action), self._walker)
        return {**vars(fresh), "is_over": self.is_over, "_has_started": True}

    def is_due(self, now: float) -> bool:
        """Whether the last command is done."""
        is_on_its_way = self._is_walking and self._walker.itinerary.path is not None
        return now >= self._resumes_at - _HAIR and not is_on_its_way

    def next_command(self, agent: object, now: float) -> object:
        """Resume it until it yields. If it ends or raises, it is over."""
        if self.put_off is not None:
            command, self.put_off = self.put_off, None
            return command
        try:
            command = self._steps.send(agent if self._has_started else None)
        except StopIteration:
            self.is_over = True
            return None
        except Exception as error:
            self.is_over = True
            raise blame(self._action, error) from error
        self._has_started, self._is_walking = True, isinstance(command, Walk)
        if isinstance(command, Wait):
            self._resumes_at = now + command.seconds
        if self.is_over:
            self.interrupt()
            return None
        return command

    def interrupt(self) -> None:
        """Close it; or, if it has just interrupted itself, as soon as it yields."""
        self.is_over = True
        if not getattr(self._steps, "gi_running", False):
            try:
                self._steps.close()
            except Exception as error:
                raise blame(self._action, error) from error


class Performer(Protocol):
    """Whoever obeys an action's commands."""

    def resume(self, performance: Performance) -> None: ...


@saved_part("_running")
class Performances:
    """All the actions that are under way in a world, by the number of the agent."""

    def __init__(self, systems: Systems) -> None:
        self._scene = systems.scene
        self._running: dict[int, tuple[Performance, Performer]] = {}
        systems.after_moving.append(self.step)

    def of(self, number: int) -> Performance | None:
        """An agent's action."""
        return self._running[number][0] if number in self._running else None

    def start(self, number: int, performance: Performance, performer: Performer) -> None:
        """Have a performer resume an agent's action in each frame in which that is due."""
        self._running[number] = performance, performer

    def end(self, number: int) -> Performance | None:
        """Stop stepping an agent's action, and return that."""
        return self._running.pop(number)[0] if number in self._running else None

    def step(self, attempt: Attempts) -> None:
        """Resume those that are due, the oldest agent's first."""
        for _, (performance, performer) in sorted(self._running.items()):
            if performance.is_due(self._scene.time):
                attempt(performer.resume, performance)
