"""What a memory opponent remembers."""

from __future__ import annotations

from collections.abc import Hashable

import attrs


@attrs.define
class Blackboard:
    """The faces of the cards that were seen most recently.

    Attributes:
        capacity: How many it holds; None for any number.
        faces: By slot, least recently seen first.
        last: The slot and the face of the card that was seen last, and whether it was known before.
    """

    capacity: int | None
    faces: dict[Hashable, Hashable] = attrs.field(factory=dict)
    last: tuple[Hashable, Hashable, bool] | None = None

    def see(self, slot: Hashable, face: Hashable) -> None:
        """Make a card the most recent, and forget the least recent if there is no room."""
        self.last = (slot, face, slot in self.faces)
        self.faces.pop(slot, None)
        self.faces[slot] = face
        if self.capacity is not None and len(self.faces) > self.capacity:
            del self.faces[next(iter(self.faces))]

    def drop(self, slot: Hashable) -> None:
        """Forget a card that has left the game."""
        self.faces.pop(slot, None)
        if self.last is not None and self.last[0] == slot:
            self.last = None
