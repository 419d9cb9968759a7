"""The class that users subclass: their rules, and the plugin that is made from them."""

from __future__ import annotations

from outwit.plugins.games.domain import GamePlugin
from outwit.plugins.games.rules import Rules


class Game(Rules):
    """The rules of a turn-based game. An instance is a position.

    Write `__init__`, `moves`, `play` and `scores`, and `guess` if anything is hidden. The hook
    `outwit_games` hands over the class.

    Attributes:
        name: The name of its domain, and the start of its presets' names.
        seats: How many play.
        turn: The seat to move, counted from 0; or None when the game is over.
    """

    @classmethod
    def as_plugin(cls) -> object:
        """A plugin with the game's domain and presets, for `outwit.Toolkit([...])`."""
        return GamePlugin(cls)
