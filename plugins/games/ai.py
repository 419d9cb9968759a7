"""The opponent that a game holds."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable, Mapping
from typing import Any

from outwit import (
    Decision,
    InputError,
    OutwitError,
    Pipeline,
    Profile,
    Steps,
    Toolkit,
    convert,
    derive_seed,
    quote,
)
from outwit.plugins.games.context import GameSettings, Ranking
from outwit.plugins.games.domain import GameDomain
from outwit.plugins.games.game import Game
from outwit.plugins.games.player import Player, decision_of
from outwit.plugins.games.rules import name_of


class GameAI:
    """Chooses moves in any `Game`. Keep one for a whole game, as it keeps its tree between moves.

    Args:
        pipeline: A preset such as "nim/hard", a file, a table or a loaded pipeline. A game has its
            presets even if no plugin hands it over.
        simulations: The most lines of play to try for a move.
        seconds: The most time to take for a move. Giving either limit replaces both of the
            pipeline's.
        seed: The same seed and the same positions give the same moves, unless time is the limit.
    """

    def __init__(
        self,
        pipeline: Pipeline | str | os.PathLike[str] | Mapping[str, Any] | None = None,
        *,
        simulations: int | None = None,
        seconds: float | None = None,
        seed: int = 0,
    ) -> None:
        if not isinstance(pipeline, Pipeline | str | os.PathLike | Mapping | None):
            raise InputError(f"expected a pipeline, a preset or a file, got {quote(pipeline)}")
        self._source, self._seed = pipeline, seed
        limits = {"simulations": simulations, "seconds": seconds}
        self._limits: GameSettings = convert(limits, GameSettings)
        self._game: type[Game] | None = None
        self._player = Player(self._limits, seed, None)
        self._decisions = 0

    def choose(self, position: Game) -> Any:
        """A legal move for the seat on turn. The position is left as it is."""
        thinking = self.think(position)
        thinking.advance(math.inf)
        return thinking.move

    def decide(self, position: Game) -> Decision:
        """Every move, best first, each a `RatedMove`. The decision can write a report."""
        thinking = self.think(position)
        thinking.advance(math.inf)
        return thinking.decision

    def think(self, position: Game) -> Thinking:
        """Start a search that the game advances a little in each frame."""
        if not isinstance(position, Game):
            raise InputError(f"expected a position, an instance of a Game, got {quote(position)}")
        if position.turn is None:
            raise InputError("the game is over, so there is no move to choose")
        if type(position) is not self._game:
            self._prepare(type(position))
        self._decisions += 1
        pipeline, seed = self._player.pipeline, derive_seed(self._seed, self._decisions)
        steps, snapshot = self._player.rank(position), position.copy()

        def decide(ranking: Ranking) -> Decision:
            return decision_of(pipeline or self._pipeline(type(snapshot)), snapshot, seed, ranking)

        return Thinking(steps, decide, has_margin=bool(pipeline and pipeline.margin))

    def _prepare(self, game: type[Game]) -> None:
        # Loading plugins takes a while, and a bare search needs none.
        pipeline = None if self._source is None else self._pipeline(game)
        settings = pipeline.settings if pipeline else self._limits
        self._game, self._player = game, Player(settings, self._seed, pipeline)

    def _pipeline(self, game: type[Game]) -> Pipeline:
        name, pipeline = name_of(game), self._source
        if not isinstance(pipeline, Pipeline):
            pipeline = _toolkit_with(game).pipeline(
                {"domain": name} if pipeline is None else pipeline
            )
        if not isinstance(pipeline.domain, GameDomain) or pipeline.domain.name != name:
            raise InputError(f"{pipeline.name} is for {pipeline.domain.name!r}, not {name!r}")
        if self._limits == GameSettings():
            return pipeline
        limits = {key: getattr(self._limits, key) for key in ("simulations", "seconds")}
        changes = {k: v for k, v in limits.items() if v != getattr(pipeline.settings, k)}
        return pipeline.changed(Profile(settings=changes))


class Thinking:
    """A search that runs in slices. `GameAI.think` starts one, and it may be dropped at any time.

    Attributes:
        simulations: How many it has run so far.
    """

    def __init__(
        self, steps: Steps[Ranking], decide: Callable[[Ranking], Decision], *, has_margin: bool
    ) -> None:
        self.simulations = 0
        self._steps, self._decide, self._has_margin = steps, decide, has_margin
        self._ranking: Ranking = ()

    def advance(self, seconds: float) -> bool:
        """Search for about this long, and for at least one simulation. True once it is done."""
        deadline = time.perf_counter() + seconds
        try:
            while not self._ranking:
                self.simulations += next(self._steps)
                if time.perf_counter() >= deadline:
                    return False
        except StopIteration as end:
            self._ranking = end.value
        return bool(self._finished())

    @property
    def move(self) -> Any:
        """The move that it chose, once it is done."""
        rated = self.decision.choices[0].candidate if self._has_margin else self._finished()[0][0]
        return rated.move

    @property
    def decision(self) -> Decision:
        """What `GameAI.decide` would return, once it is done."""
        return self._decide(self._finished())

    def _finished(self) -> Ranking:
        if not self._ranking:
            raise OutwitError("the search has not finished: call advance until it returns True")
        return self._ranking


def _toolkit_with(game: type[Game]) -> Toolkit:
    """The installed plugins, and the game itself unless one of them offers it."""
    builtins: tuple[()] | None = ()
    toolkit = Toolkit(builtins=builtins)
    if any(plugin.error for plugin in toolkit.plugins):  # It may need a built-in domain's hook.
        toolkit = Toolkit(builtins=(builtins := None))
    if toolkit.catalogue.matches("domains", name_of(game)):
        return toolkit
    return Toolkit([game.as_plugin()], builtins=builtins)
