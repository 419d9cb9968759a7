"""Stepping and saving the combat actions that are running."""

from __future__ import annotations

import contextlib
from abc import abstractmethod
from collections.abc import Callable, Generator
from typing import Any, ClassVar

import attrs

from outwit import Action, InputError, blame, convert
from outwit.plugins.agents.events import Attempts
from outwit.plugins.agents.locomotion import Walker
from outwit.plugins.agents.system import System
from outwit.plugins.agents.systems import Systems
from outwit.plugins.cover.query.spot import HidingSpot
from outwit.plugins.cover.tactics.commands import Lean, Shot, Wait, Walk
from outwit.saving import Kind, Record

_TIME_EPSILON = 1e-9

Commands = Generator[object, Any, None]


@attrs.define(eq=False)
class Progress(Commands):
    """An action's commands. It is stepped as a generator is, but its state can be saved.

    The first command is to walk to the `spot`, if there is one. `step` gives each later one.

    Attributes:
        name: What a save calls the subclass.
    """

    name: ClassVar[str]

    spot: HidingSpot | None
    has_started: bool = attrs.field(default=False, kw_only=True)
    is_over: bool = attrs.field(default=False, kw_only=True)

    @abstractmethod
    def step(self, agent: Any) -> object:
        """The next command, or None to wait a frame. Raise `StopIteration` to end."""

    def send(self, agent: Any) -> object:
        if self.is_over:
            raise StopIteration
        if self.has_started:
            return self.step(agent)
        self.has_started = True
        return self.spot and Walk(self.spot)

    def throw(self, error: Any, *_: Any) -> object:
        self.is_over = True
        raise error


@attrs.frozen
class _Exact(Record):
    """The `name` and the fields of an action's `Progress`, and what the action is waiting for."""

    progress: str
    values: list[Any]
    has_started: bool
    is_walking: bool
    resumes_at: float
    deferred_command: Shot | None = None


@attrs.frozen
class _SavedAction(Record):
    """With no `exact`, the action starts again."""

    agent: int
    action: Action
    exact: _Exact | None = None
    awaits_turn: bool = False


class RunningAction:
    """An action's generator, and what the action is waiting for.

    Attributes:
        deferred_command: A shot that the action has yielded, and that waits for the agent to turn.
        awaits_turn: Whether the actions are being stepped, and this one has yet to be.
    """

    def __init__(self, action: Action, commands: Commands | None, walker: Walker) -> None:
        """With no `commands`, the action starts at the agent's spot when it is first resumed."""
        self.action, self.is_over, self.awaits_turn = action, False, False
        self.deferred_command: Shot | None = None
        self._commands = self._restarted() if commands is None else commands
        self._walker = walker
        self._has_started = self._is_walking = False
        self._resumes_at = 0.0

    def __getstate__(self) -> dict[str, Any]:
        """Python cannot copy a generator, so in a copy such an action starts again."""
        is_copyable = isinstance(self._commands, Progress)
        return vars(self) if is_copyable else {"action": self.action, "_walker": self._walker}

    def __setstate__(self, state: dict[str, Any]) -> None:
        RunningAction.__init__(self, state["action"], None, state["_walker"])
        vars(self).update(state)

    def is_due(self, now: float) -> bool:
        """Whether the last command has been carried out."""
        is_on_its_way = self._is_walking and self._walker.route.path is not None
        return now >= self._resumes_at - _TIME_EPSILON and not is_on_its_way

    def next_command(self, now: float) -> object:
        """Resume the action until it yields. If it ends or raises, it is over.

        It just ends if it cannot look about, because the game has put its agent in a wall.
        """
        if self.deferred_command is not None:
            command: object = self.deferred_command
            self.deferred_command = None
            return command
        try:
            command = self._commands.send(self._walker.agent if self._has_started else None)
        except StopIteration:
            self.is_over = True
            return None
        except Exception as error:
            self.is_over = True
            if isinstance(error, InputError) and self._walker.is_stranded:
                return None
            raise blame(self.action, error) from error
        self._has_started, self._is_walking = True, isinstance(command, Walk)
        if isinstance(command, Wait):
            self._resumes_at = now + command.seconds
        if self.is_over:
            self.interrupt()
            return None
        return command

    def interrupt(self) -> None:
        """Close the generator. One that has interrupted itself is closed as soon as it yields."""
        self.is_over = True
        if not getattr(self._commands, "gi_running", False):
            try:
                self._commands.close()
            except Exception as error:
                raise blame(self.action, error) from error

    def save(self) -> _Exact | None:
        """Where the action has got to; None for a generator, which Python cannot save."""
        if not isinstance(progress := self._commands, Progress):
            return None
        values = list(attrs.astuple(progress, recurse=False))
        waiting = self._is_walking, self._resumes_at, self.deferred_command
        return _Exact(progress.name, values, self._has_started, *waiting)

    def load(self, exact: _Exact) -> None:
        """Go on from what `save` gave. If this release's `Progress` differs, start again."""
        classes = {getattr(cls, "name", None): cls for cls in Progress.__subclasses__()}
        with contextlib.suppress(InputError, KeyError, ValueError):
            names = attrs.fields_dict(cls := classes[exact.progress])
            self._commands = convert(dict(zip(names, exact.values, strict=True)), cls)
            self._has_started, self._is_walking = exact.has_started, exact.is_walking
            self._resumes_at, self.deferred_command = exact.resumes_at, exact.deferred_command

    def _restarted(self) -> Commands:
        agent = self._walker.agent
        context, spot = agent.context(), agent.current_hiding_spot
        if self.action.is_available(context, spot):
            result = self.action.perform(context, spot)
            if isinstance(result, Generator):
                yield from result
            else:
                yield result


class RunningActions(System):
    """All the actions that are running in a world.

    Attributes:
        by_agent: The action of each agent that has one.
        resumers: For each agent, the function that obeys its action's next command.
    """

    name = "actions"
    before = "perception"

    def __init__(self, systems: Systems) -> None:
        self.by_agent: dict[Any, RunningAction] = {}
        self.resumers: dict[Any, Callable[[RunningAction], None]] = {}
        self._systems = systems

    def agent_removed(self, agent: Any) -> None:
        del self.resumers[agent]

    def step(self, dt: float) -> None:
        """Resume the actions that are due, the oldest agent's first."""
        if self.by_agent:
            for running in self.by_agent.values():
                running.awaits_turn = True
            self.resume(dt)

    def resume(self, dt: float) -> None:
        with Attempts() as attempt:
            for resume, running in [(self.resumers[a], self.by_agent[a]) for a in self._acting]:
                has_turn, running.awaits_turn = running.awaits_turn, False
                if has_turn and running.is_due(self._systems.scene.time):
                    attempt(resume, running)

    def kinds(self) -> list[Kind]:
        return [Kind.of_attrs(cls.__name__.lower(), cls) for cls in (Lean, Shot, Wait, Walk)]

    def save(self) -> list[_SavedAction]:
        actions = ((self._systems.roster.ids[a], self.by_agent[a]) for a in self._acting)
        return [_SavedAction(n, each.action, each.save(), each.awaits_turn) for n, each in actions]

    def load(self, data: Any, version: int) -> None:
        for saved in convert(data, list[_SavedAction]):
            agent = self._systems.roster.agent(saved.agent)
            walker = self._systems.locomotion.walkers[agent]
            running = self.by_agent[agent] = RunningAction(saved.action, None, walker)
            running.awaits_turn = saved.awaits_turn
            if saved.exact is not None:
                running.load(saved.exact)

    @property
    def _acting(self) -> list[Any]:
        return sorted(self.by_agent, key=self._systems.roster.ids.__getitem__)
