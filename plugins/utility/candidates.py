"""What a character might do, and to whom."""

from __future__ import annotations

import contextlib
import itertools
import operator
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

from outwit import Choice, InputError, member_of

_OPTION = operator.attrgetter("option")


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


class Batch(Sequence[Candidate]):
    """A list of candidates, with their options in an array, which `when` can compare at once."""

    def __init__(self, items: list[Candidate], options: NDArray[np.str_]) -> None:
        self.items, self.options = items, options

    @classmethod
    def of(cls, items: list[Any]) -> Batch:
        """The batch of these candidates."""
        for kind in set(map(type, items)):
            if not issubclass(kind, Candidate):
                raise InputError(f"expected a Candidate of the utility domain, got {kind.__name__}")
        # Each option's candidates come in a run, and an array of text is slow to build.
        runs = [(option, len(list(run))) for option, run in itertools.groupby(items, _OPTION)]
        options = np.array([option for option, _ in runs], np.str_)
        return cls(items, options.repeat([length for _, length in runs]) if runs else options)

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, row: Any) -> Any:
        return self.items[row]

    def take(self, rows: NDArray[np.intp]) -> Batch:
        """The candidates at these rows."""
        return Batch([self.items[row] for row in rows.tolist()], self.options.take(rows))


def label_of(target: object) -> object:
    """What tells a target from others: its `id`, its `name` or its plain value. None if nothing."""
    if type(target) in (str, int, float, tuple):
        return target
    for key in ("id", "name"):
        with contextlib.suppress(KeyError):
            if (label := member_of(target, key)) is not None:
                return label
    return None
