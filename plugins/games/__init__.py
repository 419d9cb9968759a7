"""An opponent for any turn-based game, from its rules alone."""

from outwit.plugins.games.ai import GameAI, Thinking
from outwit.plugins.games.context import GameContext, RatedMove
from outwit.plugins.games.game import Game
from outwit.plugins.games.open_spiel import from_open_spiel

__all__ = ["Game", "GameAI", "GameContext", "RatedMove", "Thinking", "from_open_spiel"]
