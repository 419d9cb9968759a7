"""One decision: a search, or one for each imagined hand; and what to do when all lines lose."""

from __future__ import annotations

import random
import statistics
from collections import Counter

import attrs

from outwit import Choice, Pipeline, Steps, derive_seed
from outwit.plugins.cards.rules.moves import PASS, Move
from outwit.plugins.cards.rules.views import View
from outwit.plugins.cards.search.context import CardContext, Line
from outwit.plugins.cards.search.minimax import Search


def best_lines(pipeline: Pipeline, context: CardContext, top: int | None) -> Steps[list[Choice]]:
    """The best lines, one for each first move."""
    hand = context.view.position.sides[1 - context.seat].hand
    # In the middle of a spell, imagined cards would not fit the answers given so far.
    if context.opponent_deck and not context.view.before and any(not p.name for p in hand):
        choices = yield from _over_samples(pipeline, context, top)
    else:
        choices = yield from Search(pipeline, context).choices(top)
    if choices[0].candidate.end.winner == 1 - context.seat and choices[0].candidate.move:
        choices = yield from _with_hope(pipeline, context, choices)
    return choices[:top]


def _over_samples(pipeline: Pipeline, context: CardContext, top: int | None) -> Steps[list[Choice]]:
    """Each first move, scored by its mean over several hands that the opponent could hold."""
    settings, found = context.settings, dict[Move | None, list[Choice]]()
    share = attrs.evolve(
        settings,
        node_budget=-(-settings.node_budget // settings.samples),
        time_budget=settings.time_budget and settings.time_budget / settings.samples,
    )
    for sample in range(settings.samples):
        rng = random.Random(derive_seed(context.seed, "sample", sample))
        imagined = attrs.evolve(context, settings=share, view=_with_a_hand(context, rng))
        for choice in (yield from Search(pipeline, imagined).choices(None)):
            found.setdefault(choice.candidate.move, []).append(choice)
    # A move that a budget cut short in some sample is not compared. Each shows its best line.
    most = max(map(len, found.values()))
    means = [
        attrs.evolve(max(its, key=lambda c: c.score), score=statistics.fmean(c.score for c in its))
        for its in found.values()
        if len(its) == most
    ]
    return pipeline.select(context, sorted(means, key=lambda choice: -choice.score), top)


def _with_a_hand(context: CardContext, rng: random.Random) -> View:
    """The view, with the opponent's hidden hand drawn from the cards of theirs not yet seen."""
    view, other = context.view, 1 - context.seat
    seen = Counter(piece.name for _, _, piece in view.position.pieces() if piece.owner == other)
    unseen = sorted((Counter[str | None](context.opponent_deck) - seen).elements(), key=str)
    rng.shuffle(unseen)
    sides = list(view.position.sides)
    hand = [p if p.name or not unseen else p._replace(name=unseen.pop()) for p in sides[other].hand]
    sides[other] = sides[other].holding({"hand": hand})
    return attrs.evolve(view, position=attrs.evolve(view.position, sides=(sides[0], sides[1])))


def _with_hope(pipeline: Pipeline, context: CardContext, lost: list[Choice]) -> Steps[list[Choice]]:
    """Put first the line that gains most from a mistake, since best play loses whatever is done.

    That is a win if the opponent fails to block; or else the best line if they fail to attack; or
    else spending nothing. The line keeps the score of a loss.
    """
    best, seat = lost[0], context.seat
    hope: Line | None = None
    for mistake in ("block", "attack"):
        line: Line = (yield from Search(pipeline, context, mistake).choices(1))[0].candidate
        if line.end.winner == seat or (mistake == "attack" and not line.end.is_over):
            hope = line
            break
    match, question, _ = next(best.candidate.own_steps())
    if hope is None and question.kind == "priority" and best.candidate.move.do != "land":
        hope = attrs.evolve(best.candidate, steps=((match, PASS),))
    if hope is None:
        return lost
    rest = [choice for choice in lost if choice.candidate.move != hope.move]
    return [attrs.evolve(best, candidate=hope), *rest]
