"""A new hint and a new card, from outside, which the AI then plays without having seen them."""

from pathlib import Path

import outwit
from outwit.plugins.cards import CardSet, card_hint

HERE = Path(__file__).parent


@card_hint("effect")
def swap_life(clause, _):
    """The controller exchanges life totals with a player."""

    def apply(run, player):
        life, mine, theirs = run.match.life, run.controller, ~player
        life[mine], life[theirs] = life[theirs], life[mine]

    clause.does(apply, "exchange life with {who}", on=("players",), worth=3.0)


class Mirrors:
    """In a package, these hooks would be in a module that an entry point names."""

    @outwit.hookimpl
    def outwit_hints(self):
        return [swap_life]

    @outwit.hookimpl
    def outwit_card_sets(self):
        return [CardSet("mirrors", [HERE / "new_card.toml"])]


toolkit = outwit.Toolkit(plugins=[Mirrors()])
pipeline = toolkit.pipeline("cards/enhanced")
decision = pipeline.run(toolkit.scenario(pipeline, HERE / "new_card_scenario.toml"))
print(pipeline.domain.to_text(decision.best.candidate))
