"""The table that holds the position, facing and size of every actor in a world."""

from outwit.plugins.agents.bodies.records import BodyRecord
from outwit.plugins.agents.bodies.system import Bodies, Body

__all__ = ["Bodies", "Body", "BodyRecord"]
