"""The opponent: a blackboard, a pipeline of actions, and a timer."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Set
from typing import Any

import attrs

from outwit import (
    InputError,
    Pipeline,
    as_seconds,
    blame,
    convert,
    derive_seed,
    quote,
    read_table,
    reading,
    seed_or_new,
)
from outwit.plugins.memory.blackboard import Blackboard
from outwit.plugins.memory.context import Flip, MemoryContext


@attrs.frozen
class _Saved:
    cards: tuple[tuple[Any, Any], ...]
    last: tuple[Any, Any, bool] | None
    corners: tuple[Any, ...] | None
    seed: str
    flips: int


class MemoryAI:
    """Plays memory from the cards that it is shown, with no board or session of ours.

    Slots and faces are any hashable values. Tell it of every card that anyone turns up, its own
    too, and of every card that leaves.

    Args:
        pipeline: Its actions, its capacity and its thinking time.
        seed: The source of its randomness. With None, it plays differently at each launch.
        opponents: How many others play. Only the action `optimal` cares.
        corners: The grid's corner slots. For (x, y) slots, they are found at the first flip.

    Attributes:
        time_left: The seconds until it flips, while it is thinking.
        has_passed: Whether its last flip was a deliberate pass. `Session` counts these.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        *,
        seed: int | None = 0,
        opponents: int = 1,
        corners: Iterable[Hashable] | None = None,
    ) -> None:
        if not isinstance(pipeline, Pipeline) or pipeline.domain.name != "memory":
            raise InputError(f"pipeline: expected one of the memory domain, got {quote(pipeline)}")
        self.pipeline, self.opponents, self.time_left = pipeline, opponents, 0.0
        self._blackboard = Blackboard(pipeline.settings.capacity)
        self._corners = None if corners is None else tuple(corners)
        self._seed, self._flips = str(seed_or_new(seed)), 0
        self._pending_flip: (
            tuple[list[Hashable], list[Hashable], Callable[[Any], object]] | None
        ) = None
        self.has_passed = False

    @property
    def memory(self) -> dict[Hashable, Hashable]:
        """A copy of the faces that it remembers, by slot, least recently seen first."""
        return dict(self._blackboard.faces)

    @property
    def is_thinking(self) -> bool:
        """Whether `think` was called, and its flip is still to come."""
        return self._pending_flip is not None

    def seen(self, slot: Hashable, face: Hashable) -> None:
        """Tell it that a card has been turned up, by any player."""
        self._blackboard.see(slot, face)

    def removed(self, slot: Hashable) -> None:
        """Tell it that a card has left the game."""
        self._blackboard.drop(slot)
        if self._pending_flip is not None:
            face_down, turned_up, _ = self._pending_flip
            face_down[:] = [each for each in face_down if each != slot]
            if slot in turned_up or not face_down:
                self.cancel()

    def choose(self, face_down: Iterable[Hashable], turned_up: Any = ()) -> Any:
        """The slot to flip now. If no action is available, it is any that is face down.

        Args:
            face_down: The slots that can be flipped.
            turned_up: The slot that is up in this turn, if any, alone or in a collection.
        """
        context = self.context(face_down, turned_up)
        self._corners, self._flips = context.corners, self._flips + 1
        decision = self.pipeline.run(context)
        if decision.action is None:
            return context.face_down[context.seed % len(context.face_down)]
        flip = decision.perform()
        if not isinstance(flip, Flip) or flip.slot not in context.face_down:
            raise blame(decision.action, f"returned {quote(flip)}, not a Flip of a face-down slot")
        self.has_passed = flip.passes
        return flip.slot

    def think(
        self, face_down: Iterable[Hashable], turned_up: Any, on_flip: Callable[[Any], object]
    ) -> None:
        """Like `choose`, but after a thinking time: `tick` then calls `on_flip` with the slot."""
        context, settings = self.context(face_down, turned_up), self.pipeline.settings
        share = derive_seed(context.seed, "thinking") / 2**64
        span = settings.max_think_time - settings.min_think_time
        self.time_left = settings.min_think_time + share * span
        self._pending_flip = (list(context.face_down), self._as_slots(turned_up), on_flip)

    def tick(self, dt: float) -> None:
        """Advance its thinking by `dt` seconds."""
        self.time_left = max(self.time_left - as_seconds(dt, "dt"), 0.0)
        if self._pending_flip is not None and not self.time_left:
            (face_down, turned_up, on_flip), self._pending_flip = self._pending_flip, None
            on_flip(self.choose(face_down, turned_up))

    def cancel(self) -> None:
        """Stop thinking, with no flip."""
        self._pending_flip, self.time_left = None, 0.0

    def context(self, face_down: Iterable[Hashable], turned_up: Any = ()) -> MemoryContext:
        """The snapshot that `choose` would decide on, for `Pipeline.run`."""
        up, faces, last = self._as_slots(turned_up), self._blackboard.faces, self._blackboard.last
        # A set has no order of its own, and the same seed must give the same flip in any process.
        given = sorted(face_down, key=repr) if isinstance(face_down, Set) else list(face_down)
        down = dict.fromkeys(slot for slot in given if slot not in up)
        if len(set(given)) != len(given):
            raise InputError(f"face_down: a slot appears twice in {quote(given)}")
        if len(up) > 1 or not down:
            raise InputError(
                "there is nothing to flip: "
                + ("no card is face down" if not down else "two are up")
            )
        just_seen = last if last is not None and up == [last[0]] else None
        if up and just_seen is None and up[0] not in faces:
            raise InputError(f"turned_up: call seen() for {quote(up[0])} first")
        known = {slot: face for slot, face in faces.items() if slot in down}
        return MemoryContext(
            seed=derive_seed(self._seed, self._flips),
            settings=self.pipeline.settings,
            face_down=tuple(down),
            known=known,
            is_first_flip=not up,
            up_slot=up[0] if up else None,
            up_face=just_seen[1] if just_seen else faces[up[0]] if up else None,
            up_was_known=bool(just_seen and just_seen[2]),
            last_seen=(last[0],) if last is not None and last[0] in known else (),
            corners=_corners_of([*down, *up]) if self._corners is None else self._corners,
            opponents=self.opponents,
        )

    def save(self) -> dict[str, Any]:
        """Its memory and random state as plain data. That is valid JSON if slots and faces are."""
        cards = tuple(self._blackboard.faces.items())
        saved = _Saved(cards, self._blackboard.last, self._corners, self._seed, self._flips)
        return {"format": 1, **attrs.asdict(saved, recurse=False)}

    def restore(self, data: Mapping[str, Any]) -> None:
        """Load what `save` returned. Lists, which JSON makes of tuples, become tuples again."""
        with reading("the saved memory"):
            saved = read_table(convert(data, dict[str, Any]), _Saved)
        self.cancel()
        self._blackboard = Blackboard(self.pipeline.settings.capacity)
        for slot, face in _as_tuples(saved.cards):
            self._blackboard.see(slot, face)
        self._blackboard.last, self._corners = _as_tuples(saved.last), _as_tuples(saved.corners)
        self._seed, self._flips = saved.seed, saved.flips

    def _as_slots(self, turned_up: Any) -> list[Hashable]:
        last = self._blackboard.last
        if turned_up is None:
            return []
        # A slot such as (x, y) is itself a collection, so compare it with the slot just seen.
        is_one = isinstance(turned_up, str) or not isinstance(turned_up, Collection)
        return (
            [turned_up]
            if is_one or (last is not None and last[0] == turned_up)
            else list(turned_up)
        )


def _corners_of(slots: list[Any]) -> tuple[Hashable, ...]:
    if not all(
        isinstance(s, tuple) and len(s) == 2 and all(isinstance(v, int) for v in s) for s in slots
    ):
        return ()
    xs, ys = zip(*slots, strict=True)
    return tuple((x, y) for x in (min(xs), max(xs)) for y in (min(ys), max(ys)))


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if type(value) in (list, tuple) else value
