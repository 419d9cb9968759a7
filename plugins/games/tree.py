"""The search tree: its statistics, the choice of a move to try, and proofs."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from math import inf
from typing import Any, NamedTuple

WIN, DRAW, LOSS = 1.0, 0.5, 0.0

# A move's history counts as so many simulations in which it came later, and all of those together
# count as at most so many of its own visits.
_HISTORY_WEIGHT, _RAVE_WEIGHT = 5, 20
# The bonus for exploring grows as this power of a node's visits. Under UCB1's logarithm, a good
# move whose first playouts were unlucky would hardly be tried again.
_GROWTH = 0.25


def result_for(seat: int, scores: tuple[float, ...]) -> float:
    """The seats with the highest score win, unless all have it."""
    best = max(scores)
    return LOSS if scores[seat] < best else DRAW if min(scores) == best else WIN


class Proof(NamedTuple):
    """The scores that a game ends with under best play, and the number of moves until then."""

    scores: tuple[float, ...]
    length: int

    def merit(self, seat: int, plays_to_win: bool) -> tuple[float, ...]:
        """A key that is higher for a better end. A win is best soon, and a loss late."""
        result = result_for(seat, self.scores)
        haste = (DRAW - result) * self.length
        return (result if plays_to_win else 0.0, self.scores[seat], haste)


class Edge:
    """A move from a node.

    Attributes:
        total: The sum of its simulations' values, for the seat that makes it.
        rave_visits, rave_total: The same, of all that the seat made it in, here or later.
        estimate, spread: The value that selection expects of it, and 1 / sqrt(visits).
        chances: How often it was legal, in a node whose moves depend on a guess.
        children: The nodes after it, by what tells them apart; None is the key where only one
            position can follow.
    """

    __slots__ = (
        "chances",
        "children",
        "estimate",
        "move",
        "proof",
        "rave_total",
        "rave_visits",
        "spread",
        "total",
        "visits",
    )

    def __init__(self, move: Any) -> None:
        self.move = move
        self.visits, self.rave_visits, self.chances = 0, 0, 1
        self.total = self.rave_total = self.estimate = self.spread = 0.0
        self.children: dict[Hashable, Node] = {}
        self.proof: Proof | None = None


class Node:
    """A point at which a seat moves: one position, or all that look alike to the searching seat.

    Attributes:
        untried: The moves that have no edge yet, in random order.
    """

    __slots__ = ("edges", "proof", "seat", "untried", "visits")

    def __init__(self, seat: int, untried: list[Any]) -> None:
        self.seat, self.untried = seat, untried
        self.visits = 0
        self.edges: dict[Any, Edge] = {}
        self.proof: Proof | None = None

    def expand(self, history: Mapping[Any, float]) -> Edge:
        """A new edge, for the untried move with the best history."""
        move = max(self.untried, key=history.__getitem__)
        self.untried.remove(move)
        edge = self.edges[move] = Edge(move)
        return edge

    def select(self, exploration: float) -> Edge:
        """The edge with the highest upper confidence bound."""
        bonus, highest = exploration * self.visits**_GROWTH, -inf
        for edge in self.edges.values():
            if (bound := edge.estimate + bonus * edge.spread) > highest:
                best, highest = edge, bound
        return best

    def select_among(self, moves: list[Any], exploration: float) -> Edge:
        """`select` among the moves of one guess, each judged by how often it has been legal."""
        highest = -inf
        for move in moves:
            edge = self.edges[move]
            edge.chances += 1
            bound = edge.estimate + exploration * edge.chances**_GROWTH * edge.spread
            if bound > highest:
                best, highest = edge, bound
        return best

    def record(self, taken: Edge, value: float) -> None:
        """Add a simulation that took this edge."""
        self.visits += 1
        taken.visits += 1
        taken.total += value
        if not taken.proof:
            taken.estimate, taken.spread = taken.total / taken.visits, taken.visits**-0.5

    def record_rave(self, later: set[Any], value: float, history: Mapping[Any, float]) -> None:
        """Credit a simulation to every move that the seat made in it, here or later."""
        for move in self.edges.keys() & later:
            if not (edge := self.edges[move]).proof:
                edge.rave_visits += 1
                edge.rave_total += value
                count = edge.rave_visits + _HISTORY_WEIGHT
                rave = (edge.rave_total + _HISTORY_WEIGHT * history[move]) / count
                weight = _RAVE_WEIGHT * count / (_RAVE_WEIGHT + count)
                edge.estimate = (edge.total + weight * rave) / (edge.visits + weight)

    def prove(self, plays_to_win: bool) -> Proof | None:
        """The node's proof, if one move is a proved win or all its moves are proved."""
        proofs = [edge.proof for edge in self.edges.values() if edge.proof]
        best = max(proofs, key=lambda proof: proof.merit(self.seat, plays_to_win))
        is_won = plays_to_win and result_for(self.seat, best.scores) == WIN
        if is_won or (not self.untried and len(proofs) == len(self.edges)):
            self.proof = best
        return self.proof
