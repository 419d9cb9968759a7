"""An AI for games with Magic-like rules, which plays cards that it knows only by their hints."""

from outwit.plugins.cards.cardfiles.clause import Clause
from outwit.plugins.cards.cardfiles.hint import card_hint
from outwit.plugins.cards.cardfiles.mtgjson import import_set
from outwit.plugins.cards.cardfiles.pool import CardPool
from outwit.plugins.cards.cardfiles.sets import CardFiles, CardSet
from outwit.plugins.cards.checking.summary import card_report
from outwit.plugins.cards.decks.dealing import deal
from outwit.plugins.cards.decks.loading import load_deck
from outwit.plugins.cards.real.match import Match
from outwit.plugins.cards.rules.legality import IllegalMove, lawful_blocks, random_move
from outwit.plugins.cards.rules.mana import choose_lands
from outwit.plugins.cards.rules.moves import PASS, Move, Play, Question, Slot
from outwit.plugins.cards.rules.views import View
from outwit.plugins.cards.search.ai import CardAI
from outwit.plugins.cards.search.context import CardContext, Line
from outwit.plugins.cards.virtual.match import VirtualMatch
from outwit.plugins.cards.virtual.run import Run
from outwit.plugins.cards.virtual.worth import life_worth

__all__ = [
    "PASS",
    "CardAI",
    "CardContext",
    "CardFiles",
    "CardPool",
    "CardSet",
    "Clause",
    "IllegalMove",
    "Line",
    "Match",
    "Move",
    "Play",
    "Question",
    "Run",
    "Slot",
    "View",
    "VirtualMatch",
    "card_hint",
    "card_report",
    "choose_lands",
    "deal",
    "import_set",
    "lawful_blocks",
    "life_worth",
    "load_deck",
    "random_move",
]
