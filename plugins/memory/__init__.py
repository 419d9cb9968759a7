"""The game of memory, and an opponent that knows only the cards that it has seen."""

from outwit.plugins.memory.ai import MemoryAI
from outwit.plugins.memory.context import Flip, MemoryContext
from outwit.plugins.memory.session import Session

__all__ = ["Flip", "MemoryAI", "MemoryContext", "Session"]
