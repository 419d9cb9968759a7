"""Agents that take cover and fight from it.

`TacticalAgent` is a facade over an `AgentState`. That has a `TacticalController`, which owns the
agent's spot, route and action; a `QueryBuilder`, which takes snapshots; and its `Retreats`.
`system.py` lists the systems that step and save these for a whole world.
"""

from outwit.plugins.cover.tactics.agent import TacticalAgent
from outwit.plugins.cover.tactics.commands import Lean, Shot, Wait, Walk
from outwit.plugins.cover.tactics.squad import Squad

__all__ = ["Lean", "Shot", "Squad", "TacticalAgent", "Wait", "Walk"]
