"""Finding the card or the player that a scenario refers to."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from outwit import InputError, quote
from outwit.plugins.cards.scenario.tables import SEATS, Reference
from outwit.plugins.cards.virtual.state import State


class References:
    """The game's own ids for cards, and ours.

    Attributes:
        theirs: The game's id for each of ours that has one.
    """

    def __init__(self, theirs: Mapping[int, Reference]) -> None:
        self.theirs = dict(theirs)
        self._ours = {given: card for card, given in theirs.items()}

    def find(self, state: State, reference: Reference, among: Iterable[int], what: str) -> int:
        """The first of the subjects that fits; with "#2" after a name, the second.

        `what` completes the error "... is not".
        """
        fitting = [each for each in among if self.fits(state, reference, each)]
        numbered = re.fullmatch(r"(.+?) *# *([1-9][0-9]{0,3})", str(reference))
        if not fitting and numbered:
            fitting = [each for each in among if self.fits(state, numbered[1], each)]
            fitting = fitting[int(numbered[2]) - 1 :]
        if not fitting:
            raise InputError(f"{quote(reference)} is not {what}")
        return fitting[0]

    def fits(self, state: State, reference: Reference, subject: int) -> bool:
        """Whether the reference can mean this card or player."""
        if reference in self._ours:
            return self._ours[reference] == subject
        if subject < 0:
            return reference == SEATS[~subject]
        kind = state.pool.get(reference) if isinstance(reference, str) else None
        return kind is not None and state.cards.get(subject) is kind
