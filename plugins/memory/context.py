"""The snapshot that memory actions read, and the command that they give."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Hashable, Mapping

import attrs
from attrs.validators import ge, optional

from outwit import Context


@attrs.frozen(kw_only=True)
class MemorySettings:
    """The `[settings]` of a memory pipeline.

    Parameters:
        capacity: How many cards it remembers; by default all.
        min_think_time: The fewest seconds that it thinks before a flip.
        max_think_time: The most seconds that it thinks before a flip.
    """

    capacity: int | None = attrs.field(default=None, validator=optional(ge(0)))
    min_think_time: float = attrs.field(default=0.75, validator=ge(0))
    max_think_time: float = attrs.field(default=3.0, validator=ge(0))

    def __attrs_post_init__(self) -> None:
        if self.min_think_time > self.max_think_time:
            raise ValueError("'min_think_time' is above 'max_think_time'")


@attrs.frozen
class Flip:
    """The command of a memory action: the slot to turn up, and whether it is a deliberate pass."""

    slot: Hashable
    passes: bool = False

    def __str__(self) -> str:
        return f"flip {self.slot}"


@attrs.frozen(kw_only=True, eq=False, slots=False)
class MemoryContext(Context):
    """All that the AI knows before a flip. It holds no face that the AI does not remember.

    Attributes:
        face_down: The slots that can be flipped.
        known: The faces that it remembers among those, by slot, least recently seen first.
        is_first_flip: Whether no card is up.
        up_slot: The slot of the card that is up.
        up_face: The face of the card that is up.
        up_was_known: Whether it remembered that card before it was turned.
        last_seen: The slot that it saw last, as a tuple of one; empty if that is not in `known`.
        corners: The slots at the corners of the grid.
        opponents: How many others play.
    """

    settings: MemorySettings
    face_down: tuple[Hashable, ...]
    known: Mapping[Hashable, Hashable]
    is_first_flip: bool
    up_slot: Hashable = None
    up_face: Hashable = None
    up_was_known: bool = False
    last_seen: tuple[Hashable, ...] = ()
    corners: tuple[Hashable, ...] = ()
    opponents: int = 1

    @functools.cached_property
    def unknown(self) -> list[Hashable]:
        """The face-down slots that it does not remember."""
        return [slot for slot in self.face_down if slot not in self.known]

    @functools.cached_property
    def partners(self) -> list[Hashable]:
        """The known slots that match the card that is up."""
        return [] if self.is_first_flip else [s for s, f in self.known.items() if f == self.up_face]

    @functools.cached_property
    def paired(self) -> list[Hashable]:
        """The known slots that match another known one."""
        counts = Counter(self.known.values())
        return [slot for slot, face in self.known.items() if counts[face] > 1]
