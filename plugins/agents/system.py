"""The interface through which anything, built in or not, takes part in a world."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, ClassVar

from outwit.plugins.agents.actor import Actor
from outwit.plugins.space.geometry.parts import Obstacle
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.level.markers import Marker
from outwit.saving import Kind, attributes_of, set_attributes


class System:
    """A part of a world that has its own state, such as morale or hunger.

    Override only the methods that you need. Pass an instance to `World(level, systems=[...])`, or
    hand the class over by the hook `outwit_systems` and pass its name.

    Attributes:
        is_saved: Whether a save holds the system, and so needs it again. A recording's is False.
        name: What `world.system` and a save call the system.
        version: The version of the data that `save` returns. Raise it when that data changes.
        before: The name of a system that this one steps before. By default it steps after all.
        unsaved: The names of attributes that the default `save` leaves out.
        is_optional_in_saves: Whether a built-in system loads from a save that is older than it.
        world: The `World`, which is set before any method is called.
    """

    is_saved: ClassVar[bool] = True
    name: ClassVar[str]
    version: ClassVar[int] = 1
    before: ClassVar[str | None] = None
    unsaved: ClassVar[Collection[str]] = ()
    is_optional_in_saves: ClassVar[bool] = False
    world: Any

    def agent_added(self, agent: Any) -> None:
        """An agent has joined the world. On loading, each agent joins again before `load`."""

    def agent_removed(self, agent: Any) -> None:
        """An agent is leaving the world."""

    def agent_event(self, agent: Any, name: str, *arguments: Any) -> None:
        """An agent's callbacks are about to be called: `name` is "arrived" for `on_arrived`."""

    def wants_event(self, agent: Any, name: str) -> bool:
        """Return False to let the world skip an `agent_event` that the system has no use for."""
        return True

    def actor_added(self, actor: Actor) -> None:
        """The game has added an actor that it moves itself, such as the player."""

    def actor_removed(self, actor: Actor) -> None:
        """The game has removed such an actor."""

    def markers_added(self, markers: Sequence[Marker]) -> None:
        """The game has added or changed these markers."""

    def level_changed(self, before: Level, added: Sequence[Obstacle]) -> None:
        """The level has a new version. `added` has its new, moved, opened or shut obstacles."""

    def step(self, dt: float) -> None:
        """Advance by `dt` seconds. It is called once in each `world.update`."""

    def resume(self, dt: float) -> None:
        """After a load, finish the `step` during which a callback saved the world."""

    def facts(self, agent: Any) -> Mapping[str, Any]:
        """Facts about an agent, which pipelines read as they read its actor's `data`."""
        return {}

    def save(self) -> Any:
        """The system's state, as any values that `data` may hold. By default, its attributes."""
        return attributes_of(self, ["world"])

    def kinds(self) -> Iterable[Kind]:
        """How a save holds the system's own classes. `outwit.saving.Saveable` is the easy way."""
        return ()

    def load(self, data: Any, version: int) -> None:
        """Take back the state that `save` returned when the system had this `version`."""
        set_attributes(self, data)
