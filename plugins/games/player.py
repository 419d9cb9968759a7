"""A player of a whole game, which starts each search from what is left of the last one's tree."""

from __future__ import annotations

from collections import deque
from random import Random

from outwit import Decision, Pipeline, Steps, derive_seed
from outwit.plugins.games.context import GameSettings, Ranking, SearchedContext
from outwit.plugins.games.equality import are_equal
from outwit.plugins.games.ranking import ranking_of
from outwit.plugins.games.rules import Rules
from outwit.plugins.games.search import Search
from outwit.plugins.games.tree import Node

# How many of the last tree's positions are compared with the new one, at most.
_MOST_COMPARED = 200
# The move that was made from the last root is nearly always among its most visited.
_LIKELY_MOVES = 2


class Player:
    """Searches one position after another, each with a seed of its own."""

    def __init__(self, settings: GameSettings, seed: int, pipeline: Pipeline | None) -> None:
        self.settings, self.pipeline = settings, pipeline
        self._seed, self._searches = seed, 0
        self._last: Search | None = None

    def rank(self, position: Rules) -> Steps[Ranking]:
        """Search the position as it is now, even if it changes before the steps are taken."""
        seed = derive_seed(self._seed, self._searches)
        self._searches += 1
        return self._steps(Search(position, self.settings, seed, self.pipeline))

    def _steps(self, search: Search) -> Steps[Ranking]:
        last, self._last = self._last, None
        if last and (subtree := _subtree(last, search.position)):
            search.root, search.payoffs = subtree, last.payoffs
        yield from search.run()
        # Finding a position in a tree of guesses would mean looking at what is hidden.
        self._last = None if search.is_hidden else search
        return ranking_of(search)


def decision_of(pipeline: Pipeline, position: Rules, seed: int, ranking: Ranking) -> Decision:
    """A finished search as the pipeline's decision, which applies its `margin` and its actions."""
    context = SearchedContext(position=position, seed=seed, recipe=pipeline.recipe, ranking=ranking)
    return pipeline.run(context, None)


def _subtree(last: Search, position: Rules) -> Node | None:
    """The node below the last root that is exactly this position, looking at likely moves first."""
    unused = Random(0)  # Only moves that involve no chance are followed.
    waiting, compared = deque([(last.root, last.position)]), 0
    while waiting:
        node, before = waiting.popleft()
        edges = sorted(node.edges.values(), key=lambda edge: -edge.visits)
        for edge in edges[:_LIKELY_MOVES] if node is last.root else edges:
            if child := edge.children.get(None):
                after = before.copy()
                after.play(edge.move, unused)
                if after.turn == position.turn and are_equal(after, position):
                    return child
                if (compared := compared + 1) == _MOST_COMPARED:
                    return None
                if child.seat != last.seat:
                    waiting.append((child, after))
    return None
