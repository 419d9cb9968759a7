"""Monte Carlo tree search that proves wins and losses, over information sets if there are any."""

from __future__ import annotations

import math
import time
from collections.abc import Iterable, Sequence
from random import Random
from typing import Any

from outwit import Pipeline, Steps
from outwit.plugins.games.context import DEFAULT_SIMULATIONS, GameContext, GameSettings
from outwit.plugins.games.history import History
from outwit.plugins.games.rules import (
    Rules,
    checked_copy,
    checked_scores,
    hides_information,
    legal_moves,
)
from outwit.plugins.games.tree import LOSS, Edge, Node, Proof, result_for
from outwit.plugins.games.values import Heuristic, Payoffs

# A playout that is still going after so many moves counts as a draw.
_LONGEST_PLAYOUT = 2000


class WatchedRandom(Random):
    """A generator that notes when it is drawn from, which shows that a move involved chance."""

    was_used = False

    def random(self) -> float:
        self.was_used = True
        return super().random()

    def getrandbits(self, k: int, /) -> int:
        self.was_used = True
        return super().getrandbits(k)

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        # Every other call returns a value that the one before it stored.
        self.was_used = True
        return super().gauss(mu, sigma)


class Search:
    """The search for one move.

    Attributes:
        position: A copy of the position; or if anything is hidden, a guess at it.
        root: The tree, which may be replaced before `run` by one that an earlier search grew.
        payoffs: The scale of the tree's values, which is replaced along with it.
    """

    def __init__(
        self, position: Rules, settings: GameSettings, seed: int, pipeline: Pipeline | None
    ) -> None:
        self.settings, self.rng = settings, Random(seed)
        self._seed, self._chance = seed, WatchedRandom(seed + 1)
        self._narrower = pipeline if pipeline and pipeline.providers else None
        self._heuristic = Heuristic(pipeline, seed) if pipeline and pipeline.scorers else None
        self.is_hidden = hides_information(position)
        self.plays_to_win = settings.score_weight < 1
        self.seat: int = position.turn or 0
        made = position.guess(self.seat, self.rng) if self.is_hidden else position.copy()
        self.position = checked_copy(position, made, "guess" if self.is_hidden else "copy")
        # Each guess starts from the true position, so that no guess's errors are passed on.
        self._truth = position.copy() if self.is_hidden else self.position
        self.root = self._new_node(self.position)
        self.payoffs = Payoffs(settings.score_weight)
        self._has_met_chance = False
        self._histories = [History() for _ in range(position.seats)]

    def run(self) -> Steps[None]:
        """Simulate until a limit is reached or the move is certain, yielding after each time."""
        settings, root = self.settings, self.root
        limit: float | None = settings.simulations
        if limit is None:
            limit = math.inf if settings.seconds else DEFAULT_SIMULATIONS
        if len(root.untried) + len(root.edges) == 1:
            limit = min(limit, 1)
        seconds, done = settings.seconds or math.inf, 0
        # Even a proved root tries each move once, in case one of them wins at once.
        while done < limit and seconds > 0 and (root.untried or not root.proof):
            started = time.perf_counter()
            self._simulate()
            seconds -= time.perf_counter() - started
            done += 1
            yield 1

    def _simulate(self) -> None:
        """Walk down the tree to a new move, rate the position there, and record the values."""
        chance, exploration = self._chance, self.settings.exploration
        is_hidden, node = self.is_hidden, self.root
        position = self._truth.guess(self.seat, self.rng) if is_hidden else self._truth.copy()
        chance.was_used = is_hidden  # A guess is chance too: nothing can be proved after one.
        path: list[tuple[Node, Edge]] = []
        while True:
            if is_hidden and node.seat != self.seat:
                edge = self._select_in_guess(node, position)
            elif node.untried:
                edge = node.expand(self._histories[node.seat].means)
            else:
                edge = node.select(exploration)
            path.append((node, edge))
            if edge.proof:
                self._record(path, (), self.payoffs.of(edge.proof.scores))
                return
            position.play(edge.move, chance)
            if position.turn is None or not edge.visits:
                break
            node = self._child(edge, position)
        if position.turn is None and not chance.was_used:
            edge.proof = Proof(checked_scores(position), 1)
        limit = self.settings.playout_moves if self._heuristic else _LONGEST_PLAYOUT
        played = position.playout(self.rng, limit)
        self._record(path, played or (), self._values(position))
        if edge.proof:
            self._prove(path)

    def _select_in_guess(self, node: Node, position: Rules) -> Edge:
        """A move for another seat, whose legal moves differ from guess to guess."""
        moves = self._moves(position)
        node.untried = [move for move in moves if move not in node.edges]
        if not node.untried:
            return node.select_among(moves, self.settings.exploration)
        self.rng.shuffle(node.untried)
        return node.expand(self._histories[node.seat].means)

    def _child(self, edge: Edge, position: Any) -> Node:
        """The node for the position that an edge has led to."""
        key: Any = None
        if self.is_hidden and position.turn != self.seat:
            # Another seat's moves would give away its hand, so they do not tell nodes apart.
            key = position.turn
        elif self._chance.was_used:
            key = (position.turn, *legal_moves(position))
        if (child := edge.children.get(key)) is None:
            child = edge.children[key] = self._new_node(position)
        return child

    def _new_node(self, position: Any) -> Node:
        moves = self._moves(position)
        self.rng.shuffle(moves)
        return Node(position.turn, moves)

    def _moves(self, position: Rules) -> list[Any]:
        """The legal moves that the providers offer; or all of them, if they offer none."""
        legal = legal_moves(position)
        if self._narrower is None:
            return legal
        context = GameContext(position=position, seed=self._seed, settings=self._narrower.settings)
        offered = set(self._narrower.generate(context))
        return [move for move in legal if move in offered] or legal

    def _values(self, position: Rules) -> Sequence[float]:
        if position.turn is None:
            return self.payoffs.of(checked_scores(position))
        return self._heuristic.of(position) if self._heuristic else [0.5] * position.seats

    def _record(
        self,
        path: list[tuple[Node, Edge]],
        played: Iterable[tuple[int, Any]],
        values: Sequence[float],
    ) -> None:
        for node, edge in path:
            node.record(edge, values[node.seat])
        # With dice or hidden cards, the moves that come later tell more of luck than of merit.
        self._has_met_chance |= self._chance.was_used
        if self._has_met_chance:
            return
        later: list[set[Any]] = [set() for _ in values]
        for seat, move in played:
            later[seat].add(move)
        for node, edge in reversed(path):
            seat = node.seat
            later[seat].add(edge.move)
            node.record_rave(later[seat], values[seat], self._histories[seat].means)
        for history, moves, value in zip(self._histories, later, values, strict=True):
            history.add(moves, value)

    def _prove(self, path: list[tuple[Node, Edge]]) -> None:
        """Pass the proof of the last edge up the path, as far as it settles each node."""
        proof = path[-1][1].proof
        for node, edge in reversed(path):
            if proof is None:
                return
            edge.proof, edge.spread = proof, 0.0
            is_lost = self.plays_to_win and result_for(node.seat, proof.scores) == LOSS
            edge.estimate = -1.0 if is_lost else self.payoffs.of(proof.scores)[node.seat]
            settled = node.prove(self.plays_to_win)
            proof = settled and Proof(settled.scores, settled.length + 1)
