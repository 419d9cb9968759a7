"""Telling a recording of the orders that agents and squads are given."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

from outwit.plugins.agents.roster import Agent
from outwit.plugins.agents.world import systems_of

_F = TypeVar("_F", bound=Callable[..., Any])


def traced_order(method: _F) -> _F:
    """Trace each call of an agent's or a squad's method, and any False that it returns."""

    @functools.wraps(method)
    def traced(self: Any, *arguments: Any, **keywords: Any) -> Any:
        is_squad = not isinstance(self, Agent)
        agents = self.members if is_squad else (self,)
        if not agents or (tracer := systems_of(agents[0].world).tracer) is None:
            return method(self, *arguments, **keywords)
        name = "squad." * is_squad + method.__name__
        for agent in agents:
            tracer(agent, "ordered", name, arguments, keywords)
        result = method(self, *arguments, **keywords)
        for agent in agents:
            if (result.get(agent) if isinstance(result, Mapping) else result) is False:
                tracer(agent, "refused", name, arguments, keywords)
        return result

    return cast("_F", traced)
