"""The built-in Set scorer."""

import attrs

import outwit
from outwit.plugins.setgame import FoundSet, SetContext


@attrs.frozen
class Salience(outwit.Scorer[SetContext, list[FoundSet]]):
    """Rises from 0 for a set whose cards share no feature to 1 for one that shares all but one.

    People see such sets first (Jacob and Hochstein, 2008). No preset uses it.
    """

    name = "salience"
    domain = "set"
    cost = outwit.Cost.LOW

    def score(self, context: SetContext, candidates: list[FoundSet]) -> list[float]:
        return [found.shared / max(context.feature_count - 1, 1) for found in candidates]


@outwit.hookimpl
def outwit_scorers() -> list[type[outwit.Scorer]]:
    return [Salience]
