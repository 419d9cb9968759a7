"""Behaviour trees: which action a character is doing, and when it is interrupted."""

from outwit.plugins.behaviour.brain import Brain
from outwit.plugins.behaviour.compiling import Behaviour
from outwit.plugins.behaviour.explaining import NodeReport, outline
from outwit.plugins.behaviour.host import Host
from outwit.plugins.behaviour.run import Check
from outwit.plugins.behaviour.tasks import Status, Task, Tick

__all__ = [
    "Behaviour",
    "Brain",
    "Check",
    "Host",
    "NodeReport",
    "Status",
    "Task",
    "Tick",
    "outline",
]
