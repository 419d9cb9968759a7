"""What a domain needs in order to offer whole games, to simulate and to play."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Protocol, runtime_checkable

import attrs

Span = str | tuple[str, str]
"""Some text, alone or with a colour: red, green, yellow, blue, magenta or cyan."""


@attrs.frozen
class Outcome:
    """How one game ended.

    Attributes:
        winner: The seat that won alone, or None for a draw or a shared win.
        metrics: Numbers about the game, by name.
        seat_metrics: Numbers about each seat's own play, if the game has such.
        shared_by: The seats that won together, if several did.
        seat_names: What each seat played with, such as a deck or a faction, if that has a name.
    """

    winner: int | None
    metrics: Mapping[str, float] = attrs.field(factory=dict)
    seat_metrics: Sequence[Mapping[str, float]] = ()
    shared_by: Sequence[int] = attrs.field(default=(), kw_only=True)
    seat_names: Sequence[str] = attrs.field(default=(), kw_only=True)

    @property
    def winners(self) -> Sequence[int]:
        """The seats that won, alone or together."""
        return self.shared_by if self.winner is None else (self.winner, *self.shared_by)

    @classmethod
    def of_scores(cls, scores: Sequence[float], metrics: Mapping[str, float]) -> Outcome:
        """The seats with the highest score win. If two or more play and all tie, it is a draw."""
        best = tuple(seat for seat, score in enumerate(scores) if score == max(scores))
        if len(best) == 1:
            return cls(best[0], metrics)
        return cls(None, metrics, shared_by=best if len(best) < len(scores) else ())


class Terminal(Protocol):
    """Where a person plays. It owns the wall clock, so that no game reads one."""

    def show(self, *spans: Span) -> None:
        """Print a line."""

    def ask(self, prompt: str, timeout: float | None = None) -> tuple[str | None, float]:
        """A line that the person typed, or None if the time ran out; and the seconds that passed.

        If the person quits, it raises an exception that the game should let pass.
        """

    def pause(self, seconds: float) -> None:
        """Wait, for effect."""


@runtime_checkable
class Screen(Terminal, Protocol):
    """A terminal that can take back what it has shown. A game must also work without one."""

    def clear(self) -> None:
        """Wipe the screen, and leave no copy to scroll back to."""


def emit(callbacks: Sequence[Callable[..., object]] | Callable[..., object], *what: object) -> None:
    """Call an event's callbacks. A single function may stand in place of the list."""
    for callback in (callbacks,) if callable(callbacks) else tuple(callbacks):
        callback(*what)
