"""Agents at run time. `agent` is the facade; each other module does one of its jobs."""

from outwit.plugins.cover.agents.agent import TacticalAgent
from outwit.plugins.cover.agents.commands import Lean, Shot, Wait, Walk
from outwit.plugins.cover.agents.searches import Search
from outwit.plugins.cover.agents.squad import Squad

__all__ = ["Lean", "Search", "Shot", "Squad", "TacticalAgent", "Wait", "Walk"]
