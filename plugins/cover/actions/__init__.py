"""Combat actions: move, overwatch, peek and shoot, suppress."""

from outwit import Action, hookimpl
from outwit.plugins.cover.actions.move import Move
from outwit.plugins.cover.actions.overwatch import Overwatch
from outwit.plugins.cover.actions.peek_and_shoot import PeekAndShoot
from outwit.plugins.cover.actions.suppress import Suppress

__all__ = ["Move", "Overwatch", "PeekAndShoot", "Suppress"]


@hookimpl
def outwit_actions() -> list[type[Action]]:
    return [Move, Overwatch, PeekAndShoot, Suppress]
