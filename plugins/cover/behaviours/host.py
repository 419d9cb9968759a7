"""What a tree knows of a world's agents: their actions, facts and subjects."""

from __future__ import annotations

import inspect
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any

from outwit import Action, InputError, Toolkit, at_key, convert, referenced_path
from outwit.plugins.agents.pipelines import Pipelines
from outwit.plugins.behaviour import Host, Status, Task, Tick
from outwit.plugins.behaviour.tasks import FAILURE, RUNNING, SUCCESS, FunctionTask, Set, Wait
from outwit.plugins.cover.behaviours.functions import AgentFunction
from outwit.plugins.cover.behaviours.mind import mind_of
from outwit.plugins.cover.behaviours.orders import BUILT_IN, Perform, Reposition
from outwit.plugins.cover.behaviours.targets import targets_in
from outwit.plugins.cover.tactics.agent import TacticalAgent, state_of


class AgentHost(Host):
    """The host of trees whose characters are `TacticalAgent`s. It holds nothing of a world."""

    domain = "cover"
    built_in = MappingProxyType({**Host.built_in, **BUILT_IN})

    def __init__(self, toolkit: Toolkit | None = None) -> None:
        self._pipelines = Pipelines(toolkit)
        super().__init__(toolkit=self._pipelines.toolkit)

    def task(
        self,
        action: Any,
        parameters: Mapping[str, Any],
        *,
        folders: Mapping[str, Path],
        has_target: bool,
    ) -> Task:
        parameters = self.resolved(action, parameters, folders)
        is_class = inspect.isclass(action) and issubclass(action, Action)
        if is_class and not hasattr(action, "function"):
            return _Supervised(Perform(convert(parameters, action)))
        if isinstance(action, Action):
            raise InputError("use an action's name or its class, with its parameters as keys")
        task = super().task(action, parameters, folders=folders, has_target=has_target)
        if type(task) in (Set, Wait):
            return task
        return _Supervised(AgentFunction(task) if isinstance(task, FunctionTask) else task)

    def resolved(
        self, action: Any, parameters: Mapping[str, Any], folders: Mapping[str, Path]
    ) -> Mapping[str, Any]:
        if action is not Reposition or "pipeline" not in parameters:
            return parameters
        wanted, folder = parameters["pipeline"], folders.get("pipeline", Path())
        with at_key("pipeline"):
            if isinstance(wanted, Mapping):
                wanted = self.toolkit.pipeline(wanted)
            elif isinstance(wanted, os.PathLike):
                wanted = folder / wanted
            elif isinstance(wanted, str) and wanted.lower().endswith((".toml", ".json")):
                wanted = referenced_path(folder, wanted)
            return {**parameters, "pipeline": self._pipelines.find(wanted, "cover")}

    def facts(self, character: TacticalAgent) -> Mapping[str, Any]:
        return character.facts

    def set(self, character: TacticalAgent, key: str, value: Any) -> None:
        character.actor.data[key] = value
        state_of(character).percepts.cache = None

    def subject(self, character: TacticalAgent, name: str) -> Any:
        return character.context().subject(name)

    def targets(self, character: TacticalAgent, name: str) -> list[Any] | None:
        is_subject = name in self.subject_names(character) and name not in character.facts["data"]
        return targets_in(character, name) if is_subject else None

    def subject_names(self, character: TacticalAgent) -> Iterable[str]:
        return state_of(character).percepts.subject_names


class _Supervised(Task):
    """Tells the agent's mind which task is giving orders, and has them undone when it ends.

    A task that needs a snapshot fails while the agent is in a wall or off the floor.

    Its state is the number of this run of the task, and the task's own state.
    """

    def __init__(self, task: Task) -> None:
        self._task = task

    def start(self, tick: Tick) -> Any:
        mind = mind_of(tick.character)
        number, state = mind.enter(), FAILURE
        try:
            state = self._task.start(tick)
        except InputError:
            if not state_of(tick.character).walker.is_stranded:
                raise
        finally:
            if state is SUCCESS or state is FAILURE:
                mind.release(number)
        return state if state is SUCCESS or state is FAILURE else (number, state)

    def step(self, tick: Tick, state: tuple[int, Any]) -> Status:
        mind = mind_of(tick.character)
        mind.enter(state[0])
        try:
            status = self._task.step(tick, state[1])
        except InputError:
            if not state_of(tick.character).walker.is_stranded:
                raise
            self.stop(tick, state)
            return FAILURE
        if status is not RUNNING:
            mind.release(state[0])
        return status

    def stop(self, tick: Tick, state: tuple[int, Any]) -> None:
        mind = mind_of(tick.character)
        mind.enter(state[0])
        try:
            self._task.stop(tick, state[1])
        finally:
            mind.release(state[0])

    def to_save(self, tick: Tick, state: tuple[int, Any]) -> Any:
        data = self._task.to_save(tick, state[1])
        return None if data is None else [state[0], data]

    def from_save(self, tick: Tick, data: Any) -> tuple[int, Any]:
        number, own = convert(data, tuple[int, Any])
        return number, self._task.from_save(tick, own)
