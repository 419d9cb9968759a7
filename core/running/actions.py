"""Picking the action of a decision."""

from __future__ import annotations

import bisect
import itertools
from collections.abc import Callable, Sequence

from outwit.core.interfaces.choice import Choice
from outwit.core.interfaces.components import Action
from outwit.core.interfaces.context import Context
from outwit.core.interfaces.contracts import blame
from outwit.core.interfaces.randomness import derive_seed
from outwit.core.loading.recipe import Entry
from outwit.core.running.scopes import applies


def pick_action(
    entries: Sequence[Entry],
    find: Callable[[str], Action],
    context: Context,
    choice: Choice | None,
    *,
    may_draw: bool,
) -> Action | None:
    """The action that the choice names if it is available, or else one drawn by weight."""
    barred = [entry.id for entry in entries if not applies(entry, context)] if entries else ()
    if choice is not None and choice.action is not None and choice.action not in barred:
        named = find(choice.action)
        if _is_available(named, context, choice):
            return named
    if not may_draw:
        return None
    entries = [
        entry
        for entry in entries
        if entry.weight
        and entry.id not in barred
        and _is_available(entry.component, context, choice)
    ]
    if not entries:
        return None
    ends = list(itertools.accumulate(entry.weight for entry in entries))
    draw = derive_seed(context.seed, "action") / 2**64 * ends[-1]
    action: Action = entries[bisect.bisect(ends, draw, hi=len(ends) - 1)].component
    return action


def _is_available(action: Action, context: Context, choice: Choice | None) -> bool:
    try:
        return bool(action.is_available(context, choice))
    except Exception as error:
        raise blame(action, error) from error
