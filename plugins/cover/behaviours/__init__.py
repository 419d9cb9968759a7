"""Behaviour trees for the agents of a world.

`system.py` gives each agent its turns to think. An agent's `Mind` holds its `Brain`, and settles
whether the tree or the game is in command. `host.py` makes the tree's tasks, from the built-in ones
in `orders.py` and the game's own in `functions.py`.
"""

from outwit.plugins.cover.behaviours.host import AgentHost
from outwit.plugins.cover.behaviours.system import Behaviours

__all__ = ["AgentHost", "Behaviours"]
