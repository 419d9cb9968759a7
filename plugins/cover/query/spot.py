"""A chosen spot: its route, the stance that it needs, and where it can peek from."""

from __future__ import annotations

from collections.abc import Sequence

import attrs
import numpy as np

from outwit import Choice
from outwit.core.saving.forms import saved
from outwit.plugins.cover.query.candidates import Candidates
from outwit.plugins.cover.query.context import CoverContext, internals_of
from outwit.plugins.cover.query.peeking import SIDES
from outwit.plugins.cover.query.settings import Stance
from outwit.plugins.space.geometry.points import Floats, same_array
from outwit.plugins.space.navigation import Path


@saved()
@attrs.frozen(kw_only=True, unsafe_hash=False)
class HidingSpot(Choice):
    """A choice of the cover domain. Left and right are as the agent faces its target.

    Attributes:
        hidden: Whether no threat has a line to the agent's head or centre there.
        stance: "crouching" if the spot hides the agent only so, and otherwise "standing".
        path: The route that was scored.
        peek_left_position, peek_right_position: Where its feet would be to lean out and see the
            target; None if it cannot on that side, or is in view anyway.
        can_peek_over: Whether it sees the target by standing up.
    """

    hidden: bool
    stance: Stance
    path: Path
    peek_left_position: Floats | None = attrs.field(eq=same_array)
    peek_right_position: Floats | None = attrs.field(eq=same_array)
    can_peek_over: bool

    @property
    def position(self) -> Floats:
        """(x, y, z), where the agent's feet go."""
        position: Floats = self.candidate.position
        return position

    @property
    def normal(self) -> Floats:
        """The unit vector from the cover towards the spot; zero if its provider did not know it."""
        normal: Floats = self.candidate.normal
        return normal

    @property
    def can_peek_left(self) -> bool:
        """Whether it sees the target by leaning left."""
        return self.peek_left_position is not None

    @property
    def can_peek_right(self) -> bool:
        """Whether it sees the target by leaning right."""
        return self.peek_right_position is not None

    @property
    def peek_sides(self) -> tuple[str, ...]:
        """Those of "left", "right" and "over" that it can peek from."""
        able = (self.can_peek_left, self.can_peek_right, self.can_peek_over)
        return tuple(side for side, can in zip(SIDES, able, strict=True) if can)


def as_spots(context: CoverContext, choices: Sequence[Choice]) -> list[HidingSpot]:
    """Work out, for the winners alone, what a game needs in order to use them."""
    positions = np.array([choice.candidate.position for choice in choices])
    # There are few winners, and for a few, lists are quicker than arrays.
    seen = upright = context.in_view(positions, context.heights("standing")).tolist()
    if context.settings.stance == "crouching":
        seen = context.in_view(positions).tolist()
    crouches = [tall and not low for tall, low in zip(upright, seen, strict=True)]
    heads = [context.heights("crouching" if each else "standing")[0] for each in crouches]
    if not all(seen):
        places, views = context.peeks(positions, np.array(heads))
    spots = []
    for row, (choice, path) in enumerate(zip(choices, _paths_to(context, positions), strict=True)):
        left, right, over = (False,) * 3 if seen[row] else views[:, row].tolist()
        assert path is not None, "the domain's filter lets no spot without a route be chosen"
        spots.append(
            HidingSpot(
                *(choice.candidate, choice.score, choice.scores, choice.provider, choice.action),
                hidden=not seen[row],
                stance="crouching" if crouches[row] else "standing",
                path=path,
                peek_left_position=places[0, row] if left else None,
                peek_right_position=places[1, row] if right else None,
                can_peek_over=over and crouches[row],
            )
        )
    return spots


def _paths_to(context: CoverContext, positions: Floats) -> list[Path | None]:
    """The route to each position. A lone winner's route is usually cached from its scoring."""
    if len(positions) == 1 and (path := internals_of(context).routing.cached_path(positions[0])):
        return [path]
    routes = context.routes(Candidates(positions, positions))
    return [routes.path(row) for row in range(len(positions))]
