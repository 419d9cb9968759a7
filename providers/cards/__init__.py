"""Providers of moves. Each answers its own kinds of question, with the likeliest move first."""

import outwit
from outwit.providers.cards.attacks import Attacks
from outwit.providers.cards.baselines import RandomMove, RuleOfThumb
from outwit.providers.cards.blocks import Blocks
from outwit.providers.cards.choices import Choices
from outwit.providers.cards.plays import Plays


@outwit.hookimpl
def outwit_providers() -> list[type[outwit.Provider]]:
    return [Attacks, Blocks, Choices, Plays, RandomMove, RuleOfThumb]
