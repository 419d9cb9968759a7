"""A player that decides by a pipeline."""

from __future__ import annotations

import random
from collections.abc import Sequence

from outwit import Choice, Decision, InputError, Pipeline, derive_seed, quote
from outwit.plugins.cards.cardfiles.pool import CardPool, pool_of
from outwit.plugins.cards.rules.legality import is_legal, random_move
from outwit.plugins.cards.rules.moves import PASS, Move
from outwit.plugins.cards.rules.views import View
from outwit.plugins.cards.search.context import CardContext


class CardAI:
    """Answers a match's questions from a player's view. It keeps no state between questions.

    Args:
        pipeline: One of the cards domain.
        pool: The cards; by default, those that the pipeline's toolkit has.
        seed: The same seed and view give the same move.
        opponent_deck: The names of all the opponent's cards, as `load_deck` gives them. The AI
            then imagines hands for the opponent from those that it has not seen.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        pool: CardPool | None = None,
        *,
        seed: int = 0,
        opponent_deck: Sequence[str] = (),
    ) -> None:
        if not isinstance(pipeline, Pipeline) or pipeline.domain.name != "cards":
            raise InputError(f"expected a pipeline of the cards domain, got {quote(pipeline)}")
        self.pipeline, self.seed = pipeline, seed
        self.pool = pool_of(pipeline.toolkit) if pool is None else pool
        if isinstance(opponent_deck, str):
            raise InputError("opponent_deck: expected a list of names, as load_deck gives")
        self._opponent_deck = tuple(self.pool[name].name for name in opponent_deck)

    def decide(self, view: View, top: int | None = 1) -> Decision:
        """The best lines of play, with their scores. The decision can explain itself."""
        return self.pipeline.run(self._context(view, needs_plan=True), top)

    def choose(self, view: View) -> Move:
        """A legal answer to the view's question, even where wrong hints mislead the search."""
        context = self._context(view, needs_plan=False)
        if view.question is None:
            raise InputError(f"seat {view.seat} is not asked anything now")
        return move_for(context, self.pipeline.run(context).best)

    def _context(self, view: View, needs_plan: bool) -> CardContext:
        if not isinstance(view, View):
            raise InputError(f"expected a View, as match.view(seat) gives, got {quote(view)}")
        now = view.position
        sizes = [len(zone) for side in now.sides for zone in (side.hand, side.graveyard)]
        seed = derive_seed(
            self.seed, now.turn, now.phase, len(now.stack), len(view.answers), *sizes
        )
        settings = self.pipeline.settings
        return CardContext(
            seed=seed,
            settings=settings,
            pool=self.pool,
            view=view,
            needs_plan=needs_plan,
            opponent_deck=self._opponent_deck,
        )


def move_for(context: CardContext, choice: Choice | None) -> Move:
    """The line's first move. If wrong hints made that illegal, a pass or a random legal move."""
    move: Move = (choice and choice.candidate.move) or PASS
    question = context.view.question
    if question is None or is_legal(question, move):
        return move
    return PASS if question.plays else random_move(question, random.Random(context.seed))
