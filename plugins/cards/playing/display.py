"""The table as coloured text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from outwit import Span
from outwit.plugins.cards.cardfiles.pool import CardPool
from outwit.plugins.cards.rules.narration import Names
from outwit.plugins.cards.rules.views import View
from outwit.plugins.cards.virtual.settling import apply_statics
from outwit.plugins.cards.virtual.state import State

_PHASE_NAMES = {"main1": "first main phase", "main2": "second main phase"}
_TEXT_COLORS = {"W": "yellow", "U": "blue", "B": "magenta", "R": "red", "G": "green"}


def phase_name(phase: str) -> str:
    """A phase as players call it."""
    return _PHASE_NAMES.get(phase, f"{phase.replace('_', ' ')} step")


def _counted(names: Iterable[str | None]) -> list[str]:
    counts = Counter(name or "unknown" for name in names)
    return [name if n == 1 else f"{n} {name}" for name, n in sorted(counts.items())]


class Display:
    """Draws one player's view. `names` replaces the plain names of its cards and players."""

    def __init__(self, pool: CardPool, view: View, names: Names | None = None) -> None:
        self._pool, self._view, self._state = pool, view, State(pool, view.position)
        self.names = names or Names(view.names, ("you", "the opponent"), ids=False)
        apply_statics(self._state)

    def lines(self) -> list[list[Span]]:
        """Both players' zones, and the stack."""
        lines = list[list[Span]]()
        for seat, title in ((1, "Opponent"), (0, "You")):
            life, *sizes = self.totals(seat)
            lines.append([(f"{title}: {life}", "cyan"), f", {', '.join(sizes)}"])
            lines += [self._row(zone, cards) for zone, cards in self.zones(seat).items()]
        return [line for line in [*lines, self._row("stack", self._stack())] if line]

    def totals(self, seat: int) -> list[str]:
        """A player's life, and the sizes of their hand and library."""
        side = self._view.position.sides[seat]
        hand, library = len(side.hand), len(side.library)
        return [f"{side.life} life", f"{hand} in hand", f"{library} in the library"]

    def zones(self, seat: int) -> dict[str, Sequence[Span]]:
        """What can be seen in each of a player's zones."""
        side = self._view.position.sides[seat]
        return {
            "lands": _counted(f"{p.name}{' (tapped)' * p.tapped}" for p in side.lands),
            **({"mana": [side.mana]} if side.mana else {}),
            "field": [self.label(piece.id) for piece in side.field],
            "hand": [self.label(piece.id) for piece in side.hand if piece.name],
            "graveyard": _counted(piece.name for piece in side.graveyard),
            "exile": _counted(piece.name for piece in side.exile),
        }

    def _stack(self) -> list[Span]:
        return [self.label(item.card) for item in self._view.position.stack]

    def _row(self, title: str, spans: Sequence[Span]) -> list[Span]:
        if not spans:
            return []
        return [f"  {title}: ", *[part for span in spans for part in (", ", span)][1:]]

    def label(self, subject: int, whose: bool = False) -> Span:
        """A card with its cost, size and state, and optionally whose it is; or a player."""
        state = self._state
        if subject not in self._view.names:
            return self.names[subject]
        card = self._pool[self._view.names[subject]]
        in_play = state.is_in_play(subject)
        traits = state.traits(subject) if in_play else card.traits
        marks = [] if in_play or card.is_land else [str(card.facts.cost)]
        marks += [f"{traits.power}/{traits.toughness}"] * card.is_creature + sorted(traits.keywords)
        marks += (
            ["attacking"] if subject in state.attackers else ["tapped"] * (subject in state.tapped)
        )
        marks += [f"{state.damage[subject]} damage"] if subject in state.damage else []
        counters = Counter(value for kind, value in traits.rules if kind == "counter")
        marks += [f"{count} {kind} counter{'s' * (count > 1)}" for kind, count in counters.items()]
        hosts = state.hosts(subject)
        marks += [f"on {self.names[host] if host > 0 else 'a player'}" for host in hosts]
        marks += [("yours", "theirs")[state.controller(subject)]] if whose and in_play else []
        text = self.names[subject] + (f" ({' '.join(marks)})" if marks else "")
        return (text, _TEXT_COLORS[min(traits.colors)]) if traits.colors else text
