"""A chosen spot: its route, the stance that hides the agent, and the ways to peek from it."""

from __future__ import annotations

from collections.abc import Sequence

import attrs
import numpy as np

from outwit import Choice
from outwit.plugins.cover.query.candidates import Candidates
from outwit.plugins.cover.query.context import CoverContext, internals_of
from outwit.plugins.cover.query.danger import threats_that_count
from outwit.plugins.cover.query.peeking import SIDES
from outwit.plugins.cover.query.settings import Stance
from outwit.plugins.space.geometry.points import Floats, same_array
from outwit.plugins.space.navigation import Path


@attrs.frozen(kw_only=True, unsafe_hash=False)
class HidingSpot(Choice):
    """A spot that a cover pipeline chose. Left and right are the agent's, as it faces its target.

    Attributes:
        hidden: Whether no threat has line of sight to the agent's head or centre at the spot.
            A threat beyond the setting `threat_horizon` does not count.
        stance: "crouching" if the agent must crouch to be hidden there, and otherwise "standing".
        path: The route that was scored.
        peek_left_position, peek_right_position: Where the agent's feet would be as it leans out to
            see the target. None if it cannot peek on that side, or if the spot gives no cover.
        can_peek_over: Whether the agent sees the target by standing up.
    """

    hidden: bool
    stance: Stance
    path: Path
    peek_left_position: Floats | None = attrs.field(eq=same_array)
    peek_right_position: Floats | None = attrs.field(eq=same_array)
    can_peek_over: bool

    @property
    def position(self) -> Floats:
        """The (x, y, z) where the agent's feet go."""
        position: Floats = self.candidate.position
        return position

    @property
    def normal(self) -> Floats:
        """The unit vector from the cover towards the spot, or zero if the provider gave none."""
        normal: Floats = self.candidate.normal
        return normal

    @property
    def can_peek_left(self) -> bool:
        """Whether the agent sees the target by leaning left."""
        return self.peek_left_position is not None

    @property
    def can_peek_right(self) -> bool:
        """Whether the agent sees the target by leaning right."""
        return self.peek_right_position is not None

    @property
    def peek_sides(self) -> tuple[str, ...]:
        """The ways that the agent can peek: any of "left", "right" and "over"."""
        can_peek = (self.can_peek_left, self.can_peek_right, self.can_peek_over)
        return tuple(side for side, can in zip(SIDES, can_peek, strict=True) if can)


def as_spots(context: CoverContext, choices: Sequence[Choice]) -> list[HidingSpot]:
    """Add the route, stance and peeks to each choice. This is done only for the winners."""
    positions = np.array([choice.candidate.position for choice in choices])
    # Lists are faster than arrays for the few winners.
    seen = seen_standing = context.in_view(positions, context.heights("standing")).tolist()
    if context.settings.stance == "crouching":
        seen = context.in_view(positions).tolist()
    crouches = [seen_standing[row] and not seen[row] for row in range(len(seen))]
    hidden = [not each for each in seen]
    if context.settings.max_threats is not None:
        hidden, crouches = _among_all_threats(context, positions, crouches)
    heads = [context.heights("crouching" if each else "standing")[0] for each in crouches]
    if not all(seen):
        peek_feet, sees_target = context.peeks(positions, np.array(heads))
    spots = []
    for row, (choice, path) in enumerate(zip(choices, _paths_to(context, positions), strict=True)):
        left, right, over = (False,) * 3 if seen[row] else sees_target[:, row].tolist()
        assert path is not None, "the domain's filter lets no spot without a route be chosen"
        spots.append(
            HidingSpot(
                *(choice.candidate, choice.score, choice.scores, choice.provider, choice.action),
                hidden=hidden[row],
                stance="crouching" if crouches[row] else "standing",
                path=path,
                peek_left_position=peek_feet[0, row] if left else None,
                peek_right_position=peek_feet[1, row] if right else None,
                can_peek_over=over and crouches[row],
            )
        )
    return spots


def _among_all_threats(
    context: CoverContext, positions: Floats, crouches: list[bool]
) -> tuple[list[bool], list[bool]]:
    """Whether each spot is hidden, and needs a crouch, given the threats past `max_threats` too."""
    eyes, sight = (
        context.threat_eyes[threats_that_count(context, None)],
        context.sight_through_smoke,
    )
    hidden = ~sight.seen(eyes, positions, context.heights())
    seen_standing = sight.seen(eyes, positions, context.heights("standing"))
    return hidden.tolist(), ((hidden & seen_standing) | crouches).tolist()


def _paths_to(context: CoverContext, positions: Floats) -> list[Path | None]:
    """The route to each position. A lone winner's route is usually cached from its scoring."""
    if len(positions) == 1 and (path := internals_of(context).routing.cached_path(positions[0])):
        return [path]
    routes = context.routes(Candidates(positions, positions))
    return [routes.path(row) for row in range(len(positions))]
