"""Set: the domain and its presets."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs
from attrs.validators import gt, optional

from outwit import (
    Choice,
    Decision,
    Domain,
    Outcome,
    Pipeline,
    PositionRows,
    Summary,
    Terminal,
    at_key,
    derive_seed,
    hookimpl,
)
from outwit.plugins.setgame.board import Board, Deck
from outwit.plugins.setgame.cards import Card
from outwit.plugins.setgame.context import FoundSet, SetContext
from outwit.plugins.setgame.display import position_of, summary_of
from outwit.plugins.setgame.playing import KEY, play_set
from outwit.plugins.setgame.session import Session
from outwit.plugins.setgame.tiers import SetSettings

# A person gets this many seconds to notice that the board has changed.
_DEAL_TIME = 1.0


@attrs.frozen
class SetScenario:
    """A board, such as `["2 red striped ovals", ...]`. With no cards, the seed deals one."""

    cards: tuple[str, ...] | None = None


@attrs.frozen(kw_only=True)
class SetOptions:
    """The options of a game.

    Parameters:
        time_limit: The seconds after which the game ends.
        rubber_band: Whether an opponent eases off while it leads.
        practice: Whether a person plays with no opponent.
    """

    time_limit: float | None = attrs.field(default=None, validator=optional(gt(0)))
    rubber_band: bool = False
    practice: bool = False


class SetGame(Domain[SetContext, list[FoundSet]]):
    """Which set to claim, and whether to miss it."""

    name = "set"
    seats_everyone = True
    key = f"The selected set is outlined. {KEY}"
    settings_type = SetSettings
    scenario_type = SetScenario
    options_type = SetOptions

    def context(
        self, scenario: SetScenario, pipeline: Pipeline, *, seed: int, folder: Path
    ) -> SetContext:
        cards = Board(Deck(seed)).cards if scenario.cards is None else []
        for index, text in enumerate(scenario.cards or ()):
            with at_key("cards", index):
                cards.append(Card.parse(text))
        with at_key("cards"):
            return SetContext.of(cards, None, seed=seed, settings=pipeline.settings)

    def finish(self, context: SetContext, choices: Sequence[Choice]) -> Sequence[Choice]:
        """The tier decides: first whether it is a false start, and if not, whether it is a miss."""
        tier, action = context.settings.tier(context.difficulty), "claim"
        if derive_seed(context.seed, "false start") / 2**64 < tier.false_start_rate:
            action = "false_start"
        elif derive_seed(context.seed, "miss") / 2**64 < tier.miss_rate:
            action = "miss"
        return [attrs.evolve(choice, action=action) for choice in choices]

    def to_json(self, choice: Choice) -> dict[str, Any]:
        return {"cards": list(map(str, choice.candidate.cards)), "rows": choice.candidate.rows}

    def to_text(self, candidate: FoundSet) -> str:
        return ", ".join(map(str, candidate.cards))

    def to_position(self, context: SetContext, candidates: Sequence[FoundSet]) -> PositionRows:
        return position_of(context, candidates)

    def to_summary(self, decision: Decision) -> Summary | None:
        return summary_of(decision)

    def simulate(self, pipelines: Sequence[Pipeline], *, seed: int, options: SetOptions) -> Outcome:
        session = Session(
            pipelines, seed=seed, time_limit=options.time_limit, rubber_band=options.rubber_band
        )
        session.play_to_the_end()
        left = len(session.board.cards) + len(session.board.deck)
        metrics = {"seconds": session.time, "cards_left": left, "cleared": left == 0}
        return Outcome.of_scores(session.scores, metrics)

    def play(
        self, pipeline: Pipeline, terminal: Terminal, *, seed: int, options: SetOptions
    ) -> None:
        session = Session(
            [None] if options.practice else [None, pipeline],
            seed=seed,
            time_limit=options.time_limit,
            rubber_band=options.rubber_band,
            deal_time=0.0 if options.practice else _DEAL_TIME,
        )
        play_set(session, terminal)


@hookimpl
def outwit_domains() -> list[SetGame]:
    return [SetGame()]


@hookimpl
def outwit_pipelines() -> dict[str, Path]:
    return {
        f"set/{path.stem}": path for path in sorted(Path(__file__).parent.glob("presets/*.toml"))
    }
