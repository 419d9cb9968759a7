"""Memory: the domain and its presets."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import attrs
from attrs.validators import ge, le, optional

from outwit import (
    Decision,
    Domain,
    InputError,
    Outcome,
    Pipeline,
    PositionRows,
    Summary,
    Terminal,
    at_key,
    hookimpl,
)
from outwit.plugins.memory.ai import MemoryAI
from outwit.plugins.memory.context import Flip, MemoryContext, MemorySettings
from outwit.plugins.memory.playing import play_memory
from outwit.plugins.memory.session import MAX_CARDS, Session


@attrs.frozen
class _Seen:
    slot: int | str
    face: int | str


@attrs.frozen(kw_only=True)
class MemoryScenario:
    """The slots to choose from, the cards seen so far, oldest first, and the one that is up."""

    face_down: tuple[int | str, ...]
    remembered: tuple[_Seen, ...] = ()
    turned_up: _Seen | None = None
    corners: tuple[int | str, ...] = ()
    opponents: int = attrs.field(default=1, validator=ge(0))


@attrs.frozen(kw_only=True)
class MemoryOptions:
    """The options of a game.

    Parameters:
        pairs: How many pairs, in as square a grid as they make; by default 12.
        columns: The grid's columns, given with `rows` in place of `pairs`.
        rows: The grid's rows.
    """

    pairs: int | None = attrs.field(default=None, validator=optional([ge(1), le(MAX_CARDS // 2)]))
    columns: int | None = None
    rows: int | None = None

    def __attrs_post_init__(self) -> None:
        if (self.columns is None) != (self.rows is None) or (self.pairs and self.rows is not None):
            raise ValueError("give either 'pairs', or both 'columns' and 'rows'")

    def grid(self) -> tuple[int, int]:
        """The columns and the rows."""
        if self.columns is not None and self.rows is not None:
            return self.columns, self.rows
        cards = 2 * (self.pairs or 12)
        rows = max(each for each in range(1, math.isqrt(cards) + 1) if cards % each == 0)
        return cards // rows, rows


class Memory(Domain[MemoryContext, list[Any]]):
    """Which card to flip. Its pipelines have only actions: no providers or scorers."""

    name = "memory"
    seats_everyone = True
    settings_type = MemorySettings
    scenario_type = MemoryScenario
    options_type = MemoryOptions
    bundled_scenario = Path(__file__).with_name("scenario.toml")
    key = (
        'A card reads "slot: face". This is all that the AI knows, oldest memory first. '
        "Green matches the card that is up."
    )

    def context(
        self, scenario: MemoryScenario, pipeline: Pipeline, *, seed: int, folder: Path
    ) -> MemoryContext:
        ai = MemoryAI(pipeline, seed=seed, opponents=scenario.opponents, corners=scenario.corners)
        up = [scenario.turned_up] if scenario.turned_up else []
        for index, card in enumerate(scenario.remembered):
            if card.slot not in (*scenario.face_down, *(each.slot for each in up)):
                with at_key("remembered", index):
                    raise InputError(f"the slot {card.slot!r} is not on the table")
        for card in (*scenario.remembered, *up):
            ai.seen(card.slot, card.face)
        return ai.context(scenario.face_down, [card.slot for card in up])

    def to_position(self, context: MemoryContext, candidates: Sequence[Any]) -> PositionRows:
        up = f"{context.up_slot}: {context.up_face}"
        remembered = [
            (_card(context, slot), "green" if slot in context.partners else None)
            for slot in context.known
        ]
        return [
            ("Turned up", ["none: this is the first flip" if context.is_first_flip else up]),
            ("Remembered", remembered),
            ("Unknown", [_card(context, slot) for slot in context.unknown]),
        ]

    def to_summary(self, decision: Decision) -> Summary | None:
        flip, context = decision.perform() if decision.action else None, decision.context
        if not isinstance(flip, Flip):
            return None
        return Summary(
            f"It drew the action {context.id_of(decision.action)}: {flip}.",
            "It passes on purpose, so as to show no new card." if flip.passes else "",
            {_card(context, flip.slot): "flips"},
        )

    def simulate(
        self, pipelines: Sequence[Pipeline], *, seed: int, options: MemoryOptions
    ) -> Outcome:
        session = Session(pipelines, *options.grid(), seed=seed)
        while not session.is_over:
            session.flip(
                session.ais[session.turn].choose(session.face_down, list(session.turned_up))
            )
        metrics: dict[str, float] = {"moves": session.moves, "stalemate": session.is_stalemate}
        if len(pipelines) > 1:
            metrics["first_seat_margin"] = session.scores[0] - max(session.scores[1:])
        return Outcome.of_scores(session.scores, metrics)

    def play(
        self, pipeline: Pipeline, terminal: Terminal, *, seed: int, options: MemoryOptions
    ) -> None:
        play_memory(Session([None, pipeline], *options.grid(), seed=seed), terminal)


def _card(context: MemoryContext, slot: Hashable) -> str:
    return f"{slot}: {context.known.get(slot, '?')}"


@hookimpl
def outwit_domains() -> list[Memory]:
    return [Memory()]


@hookimpl
def outwit_pipelines() -> dict[str, Path]:
    presets = sorted(Path(__file__).parent.glob("presets/*.toml"))
    return {f"memory/{path.stem}": path for path in presets}
