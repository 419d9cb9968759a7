"""The domain and the presets that are made from a game's rules."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

import outwit
from outwit import Choice, InputError, Pipeline, quote
from outwit.plugins.games import playing
from outwit.plugins.games.checks import checks_of
from outwit.plugins.games.context import GameContext, GameSettings, RatedMove, SearchedContext
from outwit.plugins.games.player import Player
from outwit.plugins.games.rules import Rules, blaming, name_of
from outwit.plugins.games.text import find_move, lines_for, moves_by_text

_PRESETS = {
    "random": ("Plays any legal move.", {"simulations": 0}),
    "easy": ("Looks a little ahead, and often errs.", {"simulations": 30, "mistakes": 0.4}),
    "normal": ("Looks ahead, and sometimes errs.", {"simulations": 200, "mistakes": 0.15}),
    "hard": ("Looks far ahead, and plays the best move that it finds.", {"simulations": 2000}),
}


@attrs.frozen(kw_only=True)
class GameScenario:
    """A position, as the moves that lead to it.

    Parameters:
        moves: The moves from the start, each as a person would type it.
        deal: The seed of the deal and the dice; by default, the decision's.
    """

    moves: tuple[str | int, ...] = ()
    deal: int | None = None


@attrs.frozen(kw_only=True)
class GameOptions:
    """The options of a game.

    Parameters:
        seat: Where the person sits in `outwit play`, counted from 0.
    """

    seat: int = 0


class GameDomain(outwit.Domain[GameContext, Any]):
    """Which move to make in a turn-based game."""

    settings_type = GameSettings
    scenario_type = GameScenario
    options_type = GameOptions
    key = (
        "A move's visits are the simulations that began with it, and its value is what they were "
        "worth, from 0 to 1. Its total is its share of the visits, or 1 if it is proved best."
    )

    def __init__(self, game: type[Rules]) -> None:
        self.game = game
        # Other domains are one class each, so these are declared as attributes of the class.
        vars(self).update(name=name_of(game), seats=game.seats)
        self.__doc__ = game.__doc__ or self.__doc__

    def context(
        self, scenario: GameScenario, pipeline: Pipeline, *, seed: int, folder: Path
    ) -> GameContext:
        rng = playing.chance_for(seed if scenario.deal is None else scenario.deal)
        with blaming(self.game):
            position = self.game(rng)
            for row, text in enumerate(scenario.moves):
                if position.turn is None:
                    break
                moves = moves_by_text(position)
                with outwit.at_key("moves", row):
                    move = find_move(moves, str(text))
                position.play(move, rng)
        if position.turn is None:
            raise InputError("moves: they end the game, so there is no move to choose")
        return GameContext(position=position, seed=seed)

    def decide(
        self, pipeline: Pipeline, context: GameContext, *, top: int | None, exhaustive: bool
    ) -> outwit.Steps[Sequence[Choice]]:
        if context.position.turn is None:
            return []
        if isinstance(context, SearchedContext) and context.recipe is pipeline.recipe:
            ranking = context.ranking
        else:
            with blaming(self.game):
                player = Player(context.settings, context.seed, pipeline)
                ranking = yield from player.rank(context.position)
        choices = [Choice(rated, score) for rated, score in ranking]
        return pipeline.select(context, choices, top) if pipeline.margin else choices[:top]

    def to_json(self, choice: Choice) -> dict[str, Any]:
        rated: RatedMove = choice.candidate
        return {
            "move": rated.text,
            "visits": rated.visits,
            "value": rated.value,
            "proof": rated.proof,
        }

    def to_columns(self, choice: Choice) -> dict[str, str]:
        rated: RatedMove = choice.candidate
        value = "-" if rated.value is None else f"{rated.value:.3f}"
        proof = f" (a proved {rated.proof})" if rated.proof else ""
        return {"move": rated.text, "visits": str(rated.visits), "value": value + proof}

    def to_position(self, context: GameContext, candidates: Sequence[Any]) -> outwit.PositionRows:
        with blaming(self.game):
            lines = lines_for(context.position, context.seat)
        return [(f"Seat {context.seat} to move", ["\n".join(lines)])]

    def to_summary(self, decision: outwit.Decision) -> outwit.Summary | None:
        if decision.best is None:
            return None
        best, seat = decision.best.candidate, decision.context.seat
        if best.proof:
            reason = f"With best play, that is a proved {best.proof}."
        elif best.value is None:
            reason = "It did not search that move, but drew it at random."
        else:
            share = f"{decision.best.score:.0%} of its simulations"
            reason = f"It gave that move {share}, which were worth {best.value:.2f} on average."
        if mistakes := decision.context.settings.mistakes:
            reason += f" It draws {mistakes:.0%} of its moves at random."
        return outwit.Summary(f"Seat {seat} plays {best.text}.", reason)

    def simulate(self, pipelines: Sequence[Pipeline], *, seed: int, options: Any) -> outwit.Outcome:
        return playing.simulate(self.game, pipelines, seed)

    def play(
        self, pipeline: Pipeline, terminal: outwit.Terminal, *, seed: int, options: GameOptions
    ) -> None:
        playing.play(self.game, pipeline, terminal, seed, options.seat)

    def checks(self) -> Mapping[str, Callable[[], None]]:
        return checks_of(self.game)


class GamePlugin:
    """A game's domain, and its levels of difficulty."""

    def __init__(self, game: type[Rules]) -> None:
        if inspect.isabstract(game):
            raise InputError(f"{game.__name__} lacks {', '.join(sorted(game.__abstractmethods__))}")
        if not isinstance(name := name_of(game), str) or not re.fullmatch(r"[^\s/:]+", name):
            raise InputError(f"{game.__name__}.name is {quote(name)}, not one word")
        if not isinstance(game.seats, int) or game.seats < 1:
            raise InputError(f"{game.__name__}.seats is {quote(game.seats)}, not 1 or more")
        self._game = game

    @outwit.hookimpl
    def outwit_domains(self) -> list[outwit.Domain]:
        return [GameDomain(self._game)]

    @outwit.hookimpl
    def outwit_pipelines(self) -> dict[str, Mapping[str, Any]]:
        name = name_of(self._game)
        return {
            f"{name}/{level}": {"domain": name, "description": text, "settings": settings}
            for level, (text, settings) in _PRESETS.items()
        }
