"""Keeping the members of a squad out of one another's spots."""

from __future__ import annotations

from typing import Any

import numpy as np

from outwit.plugins.agents.actor import Actor
from outwit.plugins.cover.query.knowledge import SquadView
from outwit.plugins.cover.query.spot import HidingSpot
from outwit.plugins.cover.tactics.spots import SpotHolder


class Reservations:
    """The spot holders of a squad's members, in the order of their formation slots."""

    def __init__(self, squad: Any, spacing: float) -> None:
        self.squad, self.spacing = squad, spacing
        self.holders: list[SpotHolder] = []

    def view(self, holder: SpotHolder, leader: Actor) -> SquadView:
        """The squad as one member sees it, or as a newcomer would."""
        spots = [each.spot.position for each in self.holders if each.spot and each is not holder]
        slot = self.holders.index(holder) if holder in self.holders else len(self.holders)
        spacing = max(self.spacing, 2 * holder.walker.body.actor.radius)
        return SquadView(leader, slot, np.array(spots).reshape(-1, 3), spacing)

    def is_free(self, spot: HidingSpot, holder: SpotHolder) -> bool:
        """Whether no member but this one holds the spot, or one too near it."""
        view = self.view(holder, holder.walker.body.actor)
        return bool(view.is_free(spot.position[None])[0])
