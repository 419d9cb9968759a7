"""The search: minimax over the virtual match, widened for as long as the budget lasts.

This is a limited discrepancy search. The first pass plays out each of the AI's moves with both
sides making their likeliest moves. Each later pass gives both sides a larger allowance to spend on
other moves. The last pass, if the budget reaches it, is exact. The tree is kept between passes,
and a move that proved best becomes the likeliest.
"""

from __future__ import annotations

import math
import random
import time
from collections.abc import Hashable

import attrs

from outwit import Choice, ComponentError, InputError, Pipeline, Steps, derive_seed
from outwit.plugins.cards.rules.legality import is_legal, lawful_blocks, random_move
from outwit.plugins.cards.rules.moves import PASS, Move
from outwit.plugins.cards.rules.position import PHASES
from outwit.plugins.cards.search.context import CardContext, Line
from outwit.plugins.cards.search.finishing import Finisher
from outwit.plugins.cards.virtual.match import VirtualMatch

# A side's nth move costs it log2(n) of its allowance for the line.
_ALLOWANCES = (0, 1, 2, 3, 5, math.inf)
# What it costs to visit a known position again, where a new one costs 1.
_REVISIT_COST = 0.05
# An ability that costs nothing can be activated without end, so lines need a limit.
_MAX_DEPTH = 120
# Above this many creatures, each position also takes much longer to play and to rate.
_FULL_BOARD = 10


@attrs.define(eq=False)
class _Node:
    match: VirtualMatch
    moves: list[Move] = attrs.Factory(list)
    has_all_moves: bool = False
    children: dict[Move, _Node] = attrs.Factory(dict)
    rating: _Result | None = None


@attrs.define(eq=False)
class _Result:
    """A score, and its line as a linked list whose last link has the leaf's choice."""

    score: float
    node: _Node
    move: Move | None = None
    rest: _Result | None = None
    choice: Choice | None = None


class _BudgetSpent(Exception):
    pass


class Search:
    """The search for one decision.

    Args:
        mistake: "attack" or "block", to imagine an opponent who does that only when forced to.
    """

    def __init__(self, pipeline: Pipeline, context: CardContext, mistake: str = "") -> None:
        self._pipeline, self._context = pipeline, attrs.evolve(context, memo={})
        self._seat, settings = context.seat, context.settings
        self._budget = settings.node_budget or math.inf
        self._deadline = settings.time_budget and time.perf_counter() + settings.time_budget
        self._nodes: dict[Hashable, _Node] = {}
        # The transposition table: a score's lower and upper bound, by node and allowances.
        self._bounds: dict[Hashable, tuple[float, float, _Result]] = {}
        self._work, self._can_stop, self._was_narrowed = 0.0, False, False
        self._mistake = mistake
        self._finisher = Finisher(self._seat, self._generate, settings.next_turn_nodes)

    def choices(self, top: int | None) -> Steps[list[Choice]]:
        """The best lines, one for each first move."""
        root, lead_in = self._root()
        if not root.moves:
            return [self._choice(self._rate(root), lead_in)]
        if len(root.moves) == 1 and not self._context.needs_plan:
            return [Choice(Line(root.match, ((root.match, root.moves[0]),), self._seat), 0.0)]
        root, ranked = self._first_branch(root, lead_in), list[_Result]()
        # A pass takes several times the work of all earlier ones, and more on a full board. So no
        # pass starts once this much of the budget is spent.
        creatures = len(root.match.creatures(0) + root.match.creatures(1))
        last_start = self._budget / (2 + creatures + 3 * max(creatures - _FULL_BOARD, 0))
        for allowance in _ALLOWANCES if self._budget < math.inf else (0, math.inf):
            self._bounds, self._was_narrowed, found = {}, False, list[_Result]()
            try:
                for move in root.moves:
                    before = self._work
                    child, alpha = self._child(root, move), self._alpha(found, top)
                    rest = self._value(child, alpha, math.inf, allowance, allowance, 1)
                    found.append(_Result(rest.score, root, move, rest))
                    found.sort(key=lambda result: -result.score)
                    self._can_stop = True
                    yield math.ceil(self._work - before)
            except _BudgetSpent:
                # The best moves were searched first, so their new scores replace the old.
                ranked = found + ranked[len(found) :]
                break
            ranked = found
            root.moves = [result.move for result in ranked if result.move]
            if not self._was_narrowed or self._work > last_start:
                break
        if not self._pipeline.margin:
            return [self._choice(result, lead_in) for result in ranked[:top]]
        # Only the scores of one pass can be compared, so the winner is drawn among the last one's.
        choices, last = [self._choice(result, lead_in) for result in ranked], len(found or ranked)
        return (self._pipeline.select(self._context, choices[:last], None) + choices[last:])[:top]

    def _alpha(self, found: list[_Result], top: int | None) -> float:
        """The score that a further first move must beat for its exact score to matter."""
        if not top or len(found) < top:
            return -math.inf
        score, margin = found[top - 1].score, self._pipeline.margin
        return math.nextafter(score - margin, -math.inf) if margin else score

    def _root(self) -> tuple[_Node, list[tuple[VirtualMatch, Move]]]:
        """The node at which the AI is first asked, and the opponent's likeliest way there."""
        view, lead_in = self._context.view, []
        match = self._virtual_match()
        while match.question and match.question.seat != self._seat and not view.question:
            lead_in.append((match, self._generate(match, False)[0]))
            match = match.after(lead_in[-1][1])
        node = _Node(match, has_all_moves=True)
        if match.question and match.question.seat == self._seat:
            node.moves = self._generate(match, True)
        if asked := view.question:
            node.moves = [move for move in node.moves if is_legal(asked, move)]
        return node, lead_in

    def _first_branch(self, node: _Node, lead_in: list[tuple[VirtualMatch, Move]]) -> _Node:
        """The first node at which the AI has a choice. Its forced moves join `lead_in`."""
        while len(node.moves) == 1 and len(lead_in) < _MAX_DEPTH:
            child = self._child(node, node.moves[0])
            question = child.match.question
            if not question or question.seat != self._seat:
                break
            lead_in.append((node.match, node.moves[0]))
            node, child.moves, child.has_all_moves = child, self._generate(child.match, True), True
        return node

    def _virtual_match(self) -> VirtualMatch:
        context, settings = self._context, self._context.settings
        now, phase = context.view.position, settings.horizon
        seat = {"opponent": 1 - self._seat, "this": now.active, "next": 1 - now.active}[
            settings.horizon_turn
        ]
        if seat == now.active and PHASES.index(now.phase) > PHASES.index(phase):
            phase = "cleanup"
        seed, horizon = derive_seed(context.seed, "imagined"), (seat, now.turn, phase)
        try:
            return VirtualMatch.of_view(context.pool, context.view, seed, horizon)
        except InputError:
            # Chance, or wrong hints, led the replay of a half-resolved spell another way.
            view = attrs.evolve(context.view, before=None, answers=())
            return VirtualMatch.of_view(context.pool, view, seed, horizon)

    def _generate(self, match: VirtualMatch, wants_all: bool) -> list[Move]:
        assert match.question is not None
        if match.question.kind == self._mistake and match.question.seat != self._seat:
            if self._mistake == "attack":
                return [Move("attack", cards=match.question.forced)]
            return [lawful_blocks(match.question, ())]
        moves: list[Move] = self._pipeline.generate(self._context.at(match, wants_all))
        if not moves and match.question.kind == "priority":
            return [PASS]
        moves = moves or [random_move(match.question, random.Random(self._context.seed))]
        return list(dict.fromkeys(moves))

    def _child(self, node: _Node, move: Move) -> _Node:
        if child := node.children.get(move):
            self._work += _REVISIT_COST
            return child
        question = node.match.question
        if not (question and isinstance(move, Move) and is_legal(question, move)):
            raise ComponentError(f"a provider of {self._pipeline.name} gave the illegal {move!r}")
        self._work += 1
        child = _Node(match := node.match.after(move))
        if not match.stack:
            child = self._nodes.setdefault(match.key(), child)
        node.children[move] = child
        return child

    def _rate(self, node: _Node) -> _Result:
        if node.rating is None:
            before, line = self._finisher.nodes, Line(node.match, seat=self._seat)
            if chance := self._finisher.chance(node.match):
                line = attrs.evolve(line, next_turn=chance)
            self._work += self._finisher.nodes - before
            found = self._pipeline.evaluate(self._context, [line])
            choice = found[0] if found else None
            node.rating = _Result(choice.score if choice else -math.inf, node, choice=choice)
        return node.rating

    def _value(
        self, node: _Node, alpha: float, beta: float, mine: float, theirs: float, depth: int
    ) -> _Result:
        """Alpha-beta, in which each side may stray from its likeliest moves by its allowance."""
        if not (question := node.match.question) or depth > _MAX_DEPTH:
            return self._rate(node)
        if self._can_stop and (
            self._work > self._budget or (self._deadline and time.perf_counter() > self._deadline)
        ):
            raise _BudgetSpent
        if known := self._bounds.get((node, mine, theirs)):
            low, high, result = known
            if low == high or low >= beta or high <= alpha:
                return result
        is_mine, window = question.seat == self._seat, (alpha, beta)
        allowance, sign = (mine, 1) if is_mine else (theirs, -1)
        if not node.moves:
            node.moves = self._generate(node.match, False)[:1]
        best: _Result | None = None
        rank = 0
        while rank < len(node.moves):
            if (cost := rank.bit_length()) > allowance:
                self._was_narrowed = True
                break
            left = (mine - cost, theirs) if is_mine else (mine, theirs - cost)
            rest = self._value(self._child(node, node.moves[rank]), alpha, beta, *left, depth + 1)
            if best is None or sign * rest.score > sign * best.score:
                best = _Result(rest.score, node, node.moves[rank], rest)
                alpha, beta = (
                    (max(alpha, rest.score), beta) if is_mine else (alpha, min(beta, rest.score))
                )
            if alpha >= beta:
                break
            rank += 1
            if not node.has_all_moves:
                self._widen(node, allowance)
        assert best is not None
        assert best.move is not None
        if best.move is not node.moves[0]:
            node.moves = list(dict.fromkeys([best.move, *node.moves]))
        low = best.score if best.score > window[0] else -math.inf
        high = best.score if best.score < window[1] else math.inf
        self._bounds[node, mine, theirs] = (low, high, best)
        return best

    def _widen(self, node: _Node, allowance: float) -> None:
        if allowance:
            node.moves = list(dict.fromkeys(node.moves + self._generate(node.match, True)))
            node.has_all_moves = True
            self._work += 1 + len(node.moves) * _REVISIT_COST
        else:
            self._was_narrowed = True

    def _choice(self, result: _Result, lead_in: list[tuple[VirtualMatch, Move]]) -> Choice:
        steps = list(lead_in)
        while result.move and result.rest:
            steps.append((result.node.match, result.move))
            result = result.rest
        turn = self._context.view.position.turn
        line = Line(
            result.node.match,
            tuple(steps),
            self._seat,
            turn,
            round(self._work),
            ids=self._context.ids,
        )
        if result.choice:
            line = attrs.evolve(line, next_turn=result.choice.candidate.next_turn)
        return Choice(line, result.score, result.choice.scores if result.choice else {})
