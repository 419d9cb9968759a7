"""The virtual match, as players, providers and scorers see it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Self

import attrs

from outwit.plugins.cards.cardfiles.card import Ability
from outwit.plugins.cards.cardfiles.pool import CardPool
from outwit.plugins.cards.rules.legality import check
from outwit.plugins.cards.rules.moves import Move
from outwit.plugins.cards.rules.position import FIRST_TOKEN_ID, Position
from outwit.plugins.cards.rules.views import View, view_of
from outwit.plugins.cards.virtual import combat, settling, turns
from outwit.plugins.cards.virtual.estimating import estimate
from outwit.plugins.cards.virtual.state import State
from outwit.plugins.cards.virtual.worth import worth_in


class VirtualMatch(State):
    """A game that is simulated from hints alone. It has the interface of `Match`.

    Args:
        pool: The cards.
        position: Where to start.
        viewer: The seat whose view the position is, if it is one.
        horizon: Where to halt, as (seat, turn, phase): after that phase of the seat's first turn
            whose number is `turn` or more.
        always_asks: Whether a player with priority is asked even if they can only pass.
    """

    def __init__(
        self,
        pool: CardPool,
        position: Position,
        *,
        viewer: int | None = None,
        horizon: tuple[int, int, str] | None = None,
        always_asks: bool = False,
    ) -> None:
        super().__init__(pool, position, viewer)
        self.horizon, self.always_asks = horizon, always_asks
        settling.apply_statics(self)
        turns.advance(self)

    def view(self, seat: int) -> View:
        """The game as one player may know it."""
        before, answers = (self.paused[0].position, self.paused[2]) if self.paused else (None, ())
        return view_of(self.position, seat, self.question, before, answers)

    def answer(self, move: Move) -> None:
        """Make a move and play on to the next question, or raise `IllegalMove`."""
        check(self.question, move)
        turns.apply_move(self, move)

    def after(self, move: Move) -> Self:
        """The match that follows from a move, which is taken to be legal."""
        following = self.copy()
        turns.apply_move(following, move)
        return following

    def resumed(self, horizon: tuple[int, int, str]) -> Self:
        """A match that has halted, played on towards a later horizon."""
        following = self.copy()
        following.horizon, following.has_halted = horizon, False
        turns.advance(following)
        return following

    def ability_of(self, move: Move) -> Ability:
        """The ability that a cast, an activation or a trigger's targets are for."""
        if move.do == "target":
            return self.ability(self.triggers[0])
        card = self.cards[move.card]
        if move.do == "activate":
            return card.activated[move.ability]
        return card.spell.by_mode.get(move.ability, card.spell)

    def estimate(self, move: Move) -> float:
        """Estimate from hints the gain of a cast, an activation or a trigger's targets."""
        return estimate(self, self.ability_of(move), move)

    def worth(self, card: int, zone: str | None = None) -> float:
        """What a card is worth to its holder, where it is or in another zone. A 2/2 is about 4."""
        return worth_in(self, card, zone or self.where[card][1])

    def can_attack(self, card: int, now: bool = True) -> bool:
        """Whether a creature can attack: now, or with `now=False` on its controller's next turn."""
        return combat.may_attack(self, card) and (not now or combat.is_ready(self, card))

    def able_blockers(
        self, attackers: Sequence[int], blockers: Sequence[int]
    ) -> dict[int, list[int]]:
        """For each attacker, those of the blockers that could block it, were they untapped."""
        return combat.able_blockers(self, attackers, blockers)

    def key(self) -> Hashable:
        """A key for transpositions: two matches of one search with equal keys play the same."""
        tokens = [self.cards.get(FIRST_TOKEN_ID + each) for each in range(self.tokens)]
        effects = frozenset(Counter(self.effects).items()) if self.effects else None
        return (
            (self.turn, self.phase, self.begun, self.priority, self.passes, self.lands_played),
            (*self.life, *self.bias, self.draws, self.extra_turns, self.paused and id(self)),
            (self.stack, self.triggers, effects, self.mana, *tokens),
            (self.attackers, self.blocks, self.blocked, self.struck, self.tapped, self.sick),
            (tuple(self.where.values()), frozenset(self.damage.items()), len(self.known)),
            (self.zones[0]["library"], self.zones[1]["library"], self.winner, self.is_over),
        )

    @classmethod
    def of_view(
        cls, pool: CardPool, view: View, seed: int, horizon: tuple[int, int, str] | None
    ) -> Self:
        """The match as a player imagines it, at the question that they are asked."""
        start = attrs.evolve(view.before or view.position, seed=seed)
        match = cls(pool, start, viewer=view.seat, horizon=horizon)
        for move in view.answers:
            match.answer(move)
        return match
