"""What a character might do, and to whom."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from typing import Any, NamedTuple

import attrs

from outwit import Choice, InputError, member_of


class Candidate(NamedTuple):
    """An option, and its target if it has one. The target is the game's own item."""

    option: str
    target: Any = None

    @classmethod
    def for_each(cls, option: str, targets: Iterable[Any]) -> list[Candidate]:
        """A candidate for each target that is not None."""
        # This skips the constructor's handling of keywords, which is most of its time.
        return [tuple.__new__(cls, (option, each)) for each in targets if each is not None]

    def __str__(self) -> str:
        if self.target is None:
            return self.option
        label = label_of(self.target)
        return f"{self.option} {self.target if label is None else label}"


@attrs.frozen
class UtilityChoice(Choice):
    """The candidate that was chosen, with its `score` and each scorer's raw score in `scores`."""

    @property
    def option(self) -> str:
        """What to do: the id of an option."""
        option: str = self.candidate.option
        return option

    @property
    def target(self) -> Any:
        """The game's own item to do it to; None for an option with no targets."""
        return self.candidate.target


def checked(candidates: list[Any]) -> list[Candidate]:
    """The list, unless a provider has put anything but candidates in it."""
    for kind in set(map(type, candidates)):
        if not issubclass(kind, Candidate):
            raise InputError(f"expected a Candidate of the utility domain, got {kind.__name__}")
    return candidates


def rows_like(target: Any, rows: list[int], targets: Any) -> list[int]:
    """Those of an option's rows that have an earlier target: itself, or its label, or else all."""
    if same := [row for row in rows if targets[row] is target]:
        return same
    if (label := label_of(target)) is None:
        return rows
    return [row for row in rows if label_of(targets[row]) == label] or rows


def label_of(target: object) -> object:
    """What tells a target from others: its `id`, its `name` or its plain value. None if nothing."""
    if type(target) in (str, int, float, tuple):
        return target
    for key in ("id", "name"):
        with contextlib.suppress(KeyError):
            if (label := member_of(target, key)) is not None:
                return label
    return None
