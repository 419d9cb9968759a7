"""The card game Set, and an opponent that finds sets as slowly and as fallibly as a person."""

from outwit.plugins.setgame.actions import Gesture
from outwit.plugins.setgame.board import Board, Deck
from outwit.plugins.setgame.cards import Card, find_sets, is_set
from outwit.plugins.setgame.context import FoundSet, SetContext
from outwit.plugins.setgame.scanner import Scanner
from outwit.plugins.setgame.session import Session
from outwit.plugins.setgame.tiers import RubberBand

__all__ = [
    "Board",
    "Card",
    "Deck",
    "FoundSet",
    "Gesture",
    "RubberBand",
    "Scanner",
    "Session",
    "SetContext",
    "find_sets",
    "is_set",
]
