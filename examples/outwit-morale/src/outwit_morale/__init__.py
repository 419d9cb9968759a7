"""Morale: agents lose their nerve as comrades fall, and regain it with time."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import outwit
from outwit.plugins.cover import Casualty, System, TacticalAgent

# The morale that is lost by a casualty at the agent's feet, and by losing its cover.
CASUALTY_SHOCK, EXPOSURE_SHOCK = 0.5, 0.2
# A casualty's shock falls evenly to nothing at this many metres.
CASUALTY_RANGE = 10.0
RECOVERY_PER_SECOND = 0.05


class Morale(System):
    """Each agent's morale, from 0 for broken to 1 for steady."""

    name, version = "morale", 1

    def __init__(self) -> None:
        self._by_id: dict[int, float] = {}

    def of(self, agent: TacticalAgent) -> float:
        """An agent's morale."""
        return self._by_id[agent.id]

    def shake(self, agent: TacticalAgent, amount: float) -> None:
        """Lower an agent's morale, as a hit might."""
        self._by_id[agent.id] = max(self.of(agent) - amount, 0.0)

    def agent_added(self, agent: TacticalAgent) -> None:
        self._by_id[agent.id] = 1.0

    def agent_removed(self, agent: TacticalAgent) -> None:
        del self._by_id[agent.id]

    def wants_event(self, agent: TacticalAgent, name: str) -> bool:
        return name == "spot_lost"

    def agent_event(self, agent: TacticalAgent, name: str, *arguments: Any) -> None:
        if name == "spot_lost":
            self.shake(agent, EXPOSURE_SHOCK)

    def markers_added(self, markers: Sequence[Any]) -> None:
        for casualty in (each for each in markers if isinstance(each, Casualty)):
            for agent, feet in zip(self.world.agents, self.world.positions.tolist(), strict=True):
                nearness = 1 - math.dist(feet[:2], casualty.position[:2]) / CASUALTY_RANGE
                self.shake(agent, CASUALTY_SHOCK * max(nearness, 0.0))

    def step(self, dt: float) -> None:
        for number, morale in self._by_id.items():
            self._by_id[number] = min(morale + RECOVERY_PER_SECOND * dt, 1.0)

    def facts(self, agent: TacticalAgent) -> dict[str, float]:
        return {"morale": self.of(agent)}

    def save(self) -> dict[str, list[Any]]:
        return {"agents": list(self._by_id), "morale": list(self._by_id.values())}

    def load(self, data: Any, version: int) -> None:
        agents = outwit.convert(data["agents"], list[int])
        self._by_id.update(zip(agents, outwit.convert(data["morale"], list[float]), strict=True))


@outwit.hookimpl
def outwit_systems() -> list[type[System]]:
    return [Morale]
