"""A hint: what a card does, told so that the AI can simulate it."""

from outwit.plugins.cards import Clause, Run, card_hint


@card_hint("effect")
def halve_life(clause: Clause, _: bool) -> None:
    """A player loses half their life, rounded up."""

    def apply(run: Run, player: int) -> None:
        # Cards are numbered from 0, and players from -1 down; `~` gives a player's seat.
        run.match.life[~player] //= 2

    clause.does(apply, "halve the life of {who}", on=("players",), leaning=-1, worth=3.0)
