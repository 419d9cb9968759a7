"""Scripts: the code by which the real match plays a card."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Literal

import attrs

from outwit.plugins.cards.real.resolution import Resolution
from outwit.plugins.cards.real.table import CardFilter, Dialogue, Player, Table


@attrs.frozen
class Target:
    """What can be targeted, given the table and the controller, and how many."""

    options: Callable[[Table, Player], list[int]]
    least: int = 1
    most: int = 1
    divided: int = 0


@attrs.frozen
class Ability:
    """A spell or an ability.

    Attributes:
        resolve: What it does. To ask a player something, it is a generator.
        sacrifice: Which of the controller's permanents can be its added cost.
    """

    resolve: Callable[[Resolution], Dialogue[object] | None]
    target: Target | None = None
    sacrifice: CardFilter | None = None


Modes = tuple[Ability, ...]
"""A spell or a trigger of which one mode is chosen."""


@attrs.frozen(kw_only=True)
class Script:
    """All that a card does beyond its facts.

    Attributes:
        timing: When an instant can be cast.
        tap_ability: It costs a tap, and works on its controller's turn before attackers.
        combat_damaged: After the spell resolves, triggers on combat damage to its controller.
        can_block: Which attackers it can block.
        blocked_by: Which creatures can block it.
        needs_to_attack: What the defender must have in play for it to attack.
    """

    spell: Ability | Modes | None = None
    timing: Literal["any", "attacked"] = "any"
    played: Ability | Modes | None = None
    attacking: Ability | Modes | None = None
    put_to_graveyard: Ability | Modes | None = None
    combat_damaged: Ability | None = None
    tap_ability: Ability | None = None
    can_block: CardFilter | None = None
    blocked_by: CardFilter | None = None
    needs_to_attack: CardFilter | None = None
    one_blocker: bool = False


Scripts = Mapping[int, Script]
"""The script of each card in a game, by id."""
