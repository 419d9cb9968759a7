"""A whole game of Set."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Literal

from outwit import (
    InputError,
    OutwitError,
    Pipeline,
    as_seconds,
    derive_seed,
    emit,
    quote,
    seed_or_new,
)
from outwit.plugins.setgame.board import Board, Deck
from outwit.plugins.setgame.cards import Card, is_set
from outwit.plugins.setgame.scanner import Scanner
from outwit.plugins.setgame.tiers import RubberBand

# Tiers with no delay could otherwise miss for ever without the clock moving.
_MAX_EVENTS_PER_UPDATE = 100_000
# Opponents that never claim would otherwise play for ever.
_MAX_EVENTS_PER_GAME = 20_000


class Session:
    """Players race for sets. A set is worth a point, and a wrong claim costs one.

    Args:
        players: A pipeline for each opponent and None for each person; `[None]` is practice.
        seed: For the deck and the opponents. With None, each game is different.
        time_limit: The seconds after which a timed game ends.
        rubber_band: Whether an opponent eases off while it leads.
        deal_time: The seconds that the board takes to settle after a set is taken.
        deck: The cards to play with, in place of a shuffled 81.

    Attributes:
        state: "dealing", "playing" or "over". Scans run, and claims count, only while playing.
        scores: By seat.
        scanners: The opponents, by seat.
        on_claim: Callbacks that take the seat, the cards, and whether they were a set.
    """

    def __init__(
        self,
        players: Sequence[Pipeline | None],
        *,
        seed: int | None = 0,
        time_limit: float | None = None,
        rubber_band: bool = False,
        deal_time: float = 0.0,
        deck: Deck | None = None,
    ) -> None:
        if not players:
            raise InputError("players: a game needs at least one")
        self._seed = seed = seed_or_new(seed)
        self.board = Board(Deck(seed) if deck is None else deck)
        self.scores, self.time = [0] * len(players), 0.0
        self.time_limit = math.inf if time_limit is None else as_seconds(time_limit, "time_limit")
        self.on_claim: list[Callable[[int, tuple[Card, ...], bool], object]] = []
        self.scanners: dict[int, Scanner] = {}
        self._bands: dict[int, RubberBand] = {}
        for seat, pipeline in enumerate(players):
            if pipeline is not None:
                scanner = self.scanners[seat] = Scanner(pipeline, seed=derive_seed(seed, seat))
                scanner.on_miss.append(functools.partial(self._missed, seat))
                if rubber_band:
                    self._bands[seat] = RubberBand(pipeline.settings.difficulty)
        self._deal_time, self._dealing_left = as_seconds(deal_time, "deal_time"), 0.0
        self.state: Literal["dealing", "playing", "over"] = "dealing"
        self._settle()

    @property
    def next_event(self) -> float:
        """The seconds until the next timer runs out, or infinity if none is running."""
        waits = [s.time_left for s in self.scanners.values() if s.state == "scanning"]
        waits += [self._dealing_left] if self.state == "dealing" else []
        return math.inf if self.state == "over" else min([*waits, self.time_limit - self.time])

    def claim(self, seat: int, cards: Iterable[Card]) -> bool:
        """Claim three cards of the board, and say whether they were a set."""
        if seat not in range(len(self.scores)):
            raise InputError(f"there is no seat {quote(seat)}")
        if self.state != "playing":
            raise OutwitError(f"nothing can be claimed while the game is {self.state}")
        claimed = tuple(self.board.check(cards))
        right = is_set(claimed)
        self.scores[seat] += 1 if right else -1
        if right:
            for scanner in self.scanners.values():
                scanner.cancel()
            self.board.take(claimed)
            self._deal()
        emit(self.on_claim, seat, claimed, right)
        return right

    def update(self, dt: float) -> None:
        """Advance by `dt` seconds, event by event, so the frame rate changes no result."""
        left = as_seconds(dt, "dt")
        for _ in range(_MAX_EVENTS_PER_UPDATE):
            if self.state == "over":
                return
            due = self.next_event
            self._step(min(due, left))
            if due > left:
                return
            left -= due

    def play_to_the_end(self) -> None:
        """Play a game with no person in it, jumping from each event to the next."""
        for _ in range(_MAX_EVENTS_PER_GAME):
            if self.next_event == math.inf:
                break
            self._step(self.next_event)

    def _step(self, dt: float) -> None:
        if dt >= self.time_limit - self.time:
            self.time, self.state = self.time_limit, "over"
            for scanner in self.scanners.values():
                scanner.cancel()
            return
        self.time += dt
        if self.state == "dealing":
            self._dealing_left -= dt
            self._settle()
            return
        due = [s for s in self.scanners.values() if s.state == "scanning" and s.time_left <= dt]
        for scanner in self.scanners.values():
            if scanner not in due:
                scanner.tick(dt)
        if due:
            # Only one scanner acts in a step. It ticks last, so that the scans which it starts get
            # none of this step's time. Scanners that tie with it are due at once in the next step.
            first = due.pop(derive_seed(self._seed, repr(self.time), sum(self.scores)) % len(due))
            for scanner in due:
                scanner.time_left = 0.0
            first.tick(dt)

    def _deal(self) -> None:
        self.state, self._dealing_left = "dealing", self._deal_time
        self._settle()

    def _settle(self) -> None:
        if self.board.is_finished:
            self.state = "over"
        elif self._dealing_left <= 0:
            self.state = "playing"
            for seat in self.scanners:
                self._scan(seat)

    def _scan(self, seat: int) -> None:
        rivals = [score for other, score in enumerate(self.scores) if other != seat]
        band = self._bands.get(seat) if rivals else None
        tier = band.difficulty(self.scores[seat] - max(rivals)) if band else None
        self.scanners[seat].start_scan(self.board.cards, tier, functools.partial(self.claim, seat))

    def _missed(self, seat: int, cards: tuple[Card, ...]) -> None:
        # Scan the unchanged board again. Otherwise, two opponents that miss would wait for ever.
        self._scan(seat)
        if cards:
            self.claim(seat, cards)
