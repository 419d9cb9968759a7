"""Which move to play, once a search has ended."""

from __future__ import annotations

from typing import Any

from outwit.plugins.games.context import Ranking, RatedMove
from outwit.plugins.games.search import Search
from outwit.plugins.games.tree import DRAW, LOSS, WIN, Edge, result_for

_PROOFS: dict[float, Any] = {WIN: "win", DRAW: "draw", LOSS: "loss"}


def ranking_of(search: Search) -> Ranking:
    """The root's moves, with the one to play first.

    A move's score is its share of the visits, except that a proved best move has 1 and any other
    proved loss has 0.
    """
    root, rng = search.root, search.rng
    edges = [*root.edges.values(), *map(Edge, root.untried)]
    rng.shuffle(edges)
    rated = {edge: _rated(search, edge) for edge in edges}
    is_lost = {edge: search.plays_to_win and rated[edge].proof == "loss" for edge in edges}

    def merit(edge: Edge) -> tuple[Any, ...]:
        if root.proof:
            mean = edge.total / max(edge.visits, 1)
            return (edge.proof.merit(root.seat, search.plays_to_win) if edge.proof else (), mean)
        return (not is_lost[edge], edge.visits, edge.estimate)

    edges.sort(key=merit, reverse=True)
    scores = {edge: 0.0 if is_lost[edge] else edge.visits / max(root.visits, 1) for edge in edges}
    if root.proof:
        scores[edges[0]] = 1.0
    if rng.random() < search.settings.mistakes and rated[edges[0]].proof != "win":
        mistake = rng.choice([edge for edge in edges if not is_lost[edge]] or edges)
        edges.sort(key=lambda edge: edge is not mistake)
    return [(rated[edge], scores[edge]) for edge in edges]


def _rated(search: Search, edge: Edge) -> RatedMove:
    text, seat = search.position.move_text(edge.move), search.seat
    if edge.proof is None:
        value = edge.total / edge.visits if edge.visits else None
        return RatedMove(edge.move, text, edge.visits, value)
    value = search.payoffs.of(edge.proof.scores)[seat]
    result = _PROOFS[result_for(seat, edge.proof.scores)] if search.payoffs.is_contested else None
    return RatedMove(edge.move, text, edge.visits, value, result)
