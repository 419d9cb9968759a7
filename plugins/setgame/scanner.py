"""The opponent: a timer, and then a decision about the board."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any, Literal

import attrs

from outwit import InputError, Pipeline, as_seconds, blame, derive_seed, emit, quote, seed_or_new
from outwit.plugins.setgame.actions import Gesture
from outwit.plugins.setgame.cards import Features
from outwit.plugins.setgame.context import SetContext


@attrs.frozen
class _Scan:
    board: Collection[Any]
    context: SetContext
    on_set_found: Callable[[tuple[Any, ...]], object]


class Scanner:
    """Looks at a board for a while, and then calls back with a set.

    It needs no board or session of ours. Start a scan when the board is stable, tick it each
    frame, and cancel it before the board changes. A callback may start the next scan, or cancel.

    Args:
        pipeline: Chooses among the sets, and names the tiers.
        features: Gives the features of one of the game's own cards.
        auto_restart: Whether it scans again by itself after a miss.
        seed: The source of its randomness. With None, it plays differently at each launch.

    Attributes:
        state: "idle"; "scanning"; "found", in the callback; or "completed", until the next tick.
        time_left: The seconds until the timer runs out, while it is scanning.
        on_miss: Callbacks that take the cards of a wrong claim, or () if it skipped the set.
        on_false_start: Callbacks that take the card that it reached for.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        features: Features | None = None,
        auto_restart: bool = False,
        *,
        seed: int | None = 0,
    ) -> None:
        if not isinstance(pipeline, Pipeline) or pipeline.domain.name != "set":
            raise InputError(f"pipeline: expected one of the set domain, got {quote(pipeline)}")
        self.pipeline, self.features, self.auto_restart = pipeline, features, auto_restart
        self.state: Literal["idle", "scanning", "found", "completed"] = "idle"
        self.time_left = 0.0
        self.on_miss: list[Callable[[tuple[Any, ...]], object]] = []
        self.on_false_start: list[Callable[[Any], object]] = []
        self._seed, self._timers, self._time = seed_or_new(seed), 0, 0.0
        self._scan: _Scan | None = None

    def start_scan(
        self,
        cards: Collection[Any],
        difficulty: str | None,
        on_set_found: Callable[[tuple[Any, ...]], object],
    ) -> None:
        """Find the sets once, and start the timer. This replaces any scan under way.

        Args:
            cards: The board. If it is the game's live list, a set that has left it is not claimed.
            difficulty: A tier's name, or None for the pipeline's own.
            on_set_found: Called once at most, within `tick`, with three of the cards.
        """
        if not isinstance(difficulty, str | None):
            raise InputError(f"difficulty: expected a tier's name, got {quote(difficulty)}")
        board = cards if isinstance(cards, Collection) else list(cards)
        more = {"settings": self.pipeline.settings, "difficulty": difficulty}
        self._start(_Scan(board, SetContext.of(list(board), self.features, **more), on_set_found))

    def cancel(self) -> None:
        """Drop the scan, if there is one. Its callback will not be called."""
        self._scan, self.state, self.time_left = None, "idle", 0.0

    def tick(self, dt: float) -> None:
        """Advance by `dt` seconds. The timer runs out once a tick at most."""
        self._time += (dt := as_seconds(dt, "dt"))
        if self.state == "completed":
            self.cancel()
        if self.state == "scanning" and self._scan is not None:
            self.time_left -= dt
            if self.time_left <= 0:
                self._act(self._scan)

    def _start(self, scan: _Scan) -> None:
        tier = scan.context.settings.tier(scan.context.difficulty)
        self._timers += 1
        share = derive_seed(self._seed, self._timers, "delay") / 2**64
        self.time_left = tier.min_delay + share * (tier.max_delay - tier.min_delay)
        self._scan, self.state = scan, "scanning"

    def _act(self, scan: _Scan) -> None:
        self.cancel()
        seed = derive_seed(self._seed, self._timers)
        decision = self.pipeline.run(attrs.evolve(scan.context, seed=seed, time=self._time))
        if decision.action is None:
            return
        gesture = decision.perform()
        if not isinstance(gesture, Gesture):
            raise blame(decision.action, f"returned {quote(gesture)}, not a Gesture")
        if not all(
            any(card is each or card == each for each in scan.board) for card in gesture.cards
        ):
            self._restart(scan)
        elif gesture.kind == "false_start":
            self._start(scan)
            emit(self.on_false_start, gesture.cards[0])
        elif gesture.kind == "miss":
            self._restart(scan)
            emit(self.on_miss, gesture.cards)
        else:
            self._report(scan, gesture.cards)

    def _restart(self, scan: _Scan) -> None:
        if self.auto_restart:
            self.start_scan(scan.board, scan.context.difficulty, scan.on_set_found)

    def _report(self, scan: _Scan, cards: tuple[Any, ...]) -> None:
        self.state = "found"
        try:
            scan.on_set_found(cards)
        finally:
            # Keep the state that the callback set, if it started another scan or cancelled.
            if self.state == "found":
                self.state = "completed"
