"""Memory in a terminal."""

from __future__ import annotations

import re
import string

from outwit import InputError, Screen, Span, Terminal
from outwit.plugins.memory.session import Session, Slot

_ANIMALS = (
    *("ant", "bat", "bee", "cat", "cod", "cow", "dog", "eel", "elk", "emu", "fly", "fox"),
    *("gnu", "hen", "jay", "koi", "owl", "pig", "ram", "rat", "yak"),
)
_COLOURS = ("red", "green", "yellow", "blue", "magenta", "cyan")
_LETTERS = string.ascii_lowercase
_LOOK_SECONDS = 2.0


def play_memory(session: Session, terminal: Terminal) -> None:
    """Play the session to its end, with the person in seat 0."""
    if session.columns > len(_LETTERS):
        raise InputError(
            f"a terminal has letters for {len(_LETTERS)} columns, not {session.columns}"
        )
    shown: dict[Slot, int] = {}

    def flipped(seat: int, slot: Slot, face: int) -> None:
        shown[slot] = face
        _show_grid(session, terminal, shown)
        terminal.show(
            f"{'The opponent turns' if seat else 'You turn'} {_name(slot)}: ", _card(face)
        )

    def moved(seat: int, _: object, matched: bool) -> None:
        shown.clear()
        terminal.show(("A pair!", "green") if matched else "No pair.")
        terminal.pause(_LOOK_SECONDS)
        _show_grid(session, terminal, shown)

    session.on_flip.append(flipped)
    session.on_move.append(moved)
    _show_grid(session, terminal, shown)
    terminal.show("Turn two cards, one at a time, by column and row, as a1. q quits.")
    while not session.is_over:
        if (ai := session.ais.get(session.turn)) is None:
            _ask_for_a_card(session, terminal)
        else:
            seconds = ai.time_left
            if seconds and not shown:
                terminal.show("The opponent is thinking...")
            terminal.pause(seconds)
            session.update(seconds)
    lead = session.scores[0] - session.scores[1]
    verdict = "You win!" if lead > 0 else "The opponent wins." if lead < 0 else "It is a draw."
    terminal.show("Stalemate. " * session.is_stalemate, (verdict, "cyan"))


def _ask_for_a_card(session: Session, terminal: Terminal) -> None:
    line, _ = terminal.ask("Second card> " if session.turned_up else "First card> ")
    for word in (line or "").lower().replace(",", " ").split()[: 2 - len(session.turned_up)]:
        place = re.fullmatch("([a-z])([0-9]{1,4})", word)
        slot = (_LETTERS.index(place[1]), int(place[2]) - 1) if place else None
        if slot is None or slot not in session.face_down:
            terminal.show(f"Type a card that is face down, such as {_name(session.face_down[0])}.")
            return
        session.flip(slot)


def _name(slot: Slot) -> str:
    return f"{_LETTERS[slot[0]]}{slot[1] + 1}"


def _card(face: int) -> tuple[str, str]:
    return _ANIMALS[face] if face < len(_ANIMALS) else f"{face:03}", _COLOURS[face % len(_COLOURS)]


def _scores(session: Session) -> str:
    return f"You {session.scores[0]}, opponent {session.scores[1]}"


def _show_grid(session: Session, terminal: Terminal, shown: dict[Slot, int]) -> None:
    """Draw the cards in place of all that was shown, so that the person has to remember."""
    if isinstance(terminal, Screen):
        terminal.clear()
    terminal.show(f"{_scores(session)}.")
    terminal.show()
    terminal.show("    " + "".join(f"  {letter}   " for letter in _LETTERS[: session.columns]))
    for y in range(session.rows):
        spans: list[Span] = [f"{y + 1:>3} "]
        for slot in ((x, y) for x in range(session.columns)):
            if slot in shown:
                spans += ["[", _card(shown[slot]), "] "]
            else:
                spans.append("[###] " if slot in session.face_down else "  .   ")
        terminal.show(*spans)
    terminal.show()
