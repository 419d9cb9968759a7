"""The built-in Set provider."""

import attrs

import outwit
from outwit.plugins.setgame import FoundSet, SetContext


@attrs.frozen
class Sets(outwit.Provider[SetContext, list[FoundSet]]):
    """Every set on the board. With no scorers, each is as likely to be chosen."""

    name = "sets"
    domain = "set"

    def generate(self, context: SetContext) -> list[FoundSet]:
        return list(context.sets)


@outwit.hookimpl
def outwit_providers() -> list[type[outwit.Provider]]:
    return [Sets]
