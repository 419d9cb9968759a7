"""Set in a terminal, against the clock of an opponent."""

from __future__ import annotations

import math
import re
import string

from outwit import Span, Terminal
from outwit.plugins.setgame.cards import VALUES, Card, find_sets
from outwit.plugins.setgame.session import Session

KEY = "Shapes: < > diamond, ( ) oval, { } squiggle. Shading: # solid, = striped."
_COLOURS = {"red": "red", "green": "green", "purple": "magenta"}
_SHAPES = {"diamond": "<{}>", "oval": "({})", "squiggle": "{{{}}}"}
_FILLS = {"solid": "#", "striped": "=", "open": " "}
# There is no q, which quits.
_LETTERS = string.ascii_lowercase.replace("q", "")
_PROMPT = "Your set> "


def play_set(session: Session, terminal: Terminal) -> None:
    """Play the session to its end, with the person in seat 0."""

    def tell(seat: int, cards: tuple[Card, ...], right: bool) -> None:
        who = "The opponent" if seat else "You"
        shown = [span for card in cards for span in ("  ", drawn(card))]
        if right:
            terminal.show((f"{who} found a set:", "yellow" if seat else "green"), *shown)
            _show_board(session, terminal)
        else:
            terminal.show((f"{who} lost a point: ", "red"), f"{_fault(cards)}.")
            terminal.show(*shown)

    session.on_claim.append(tell)
    for scanner in session.scanners.values():
        scanner.on_false_start.append(lambda _: terminal.show("The opponent's hand twitches..."))
    terminal.show("A set is three cards that are all alike or all different in each of number,")
    terminal.show("colour, shading and shape. Type their letters, as abc. ? hints, q quits.")
    terminal.show(KEY)
    _show_board(session, terminal)
    while session.state != "over":
        wait = session.next_event
        line, seconds = terminal.ask(_PROMPT, None if wait == math.inf else wait)
        session.update(seconds)
        if line is not None and line.strip():
            _take_turn(session, terminal, line)
    _show_result(session, terminal)


def _take_turn(session: Session, terminal: Terminal, line: str) -> None:
    cards, letters = session.board.cards, re.sub(r"[\s,]", "", line.lower())
    places = {_LETTERS.find(letter) for letter in letters}
    if session.state == "over":
        return
    if letters == "?":
        terminal.show(f"Look at {_LETTERS[cards.index(find_sets(cards)[0][0])]}.")
    elif len(letters) != 3 or len(places) != 3 or not places <= set(range(len(cards))):
        terminal.show(f"Type three different letters from a to {_LETTERS[len(cards) - 1]}.")
    elif session.state == "dealing":
        # The claim was most likely typed for the previous board, so it costs no point.
        terminal.show("Too late: the board has just changed.")
    else:
        session.claim(0, [cards[place] for place in sorted(places)])


def _fault(cards: tuple[Card, ...]) -> str:
    name = next(name for name in VALUES if len({getattr(card, name) for card in cards}) == 2)
    return f"just two are alike in {name}"


def drawn(card: Card, padded: bool = False) -> tuple[str, str]:
    """A card as text, and its colour."""
    figures = " ".join([_SHAPES[card.shape].format(_FILLS[card.shading])] * card.number)
    text = f"{figures:<12}{card.colour:<7}" if padded else f"{figures} {card.colour}"
    return text, _COLOURS[card.colour]


def _show_board(session: Session, terminal: Terminal) -> None:
    cards = session.board.cards
    if session.state == "over":
        return
    terminal.show()
    for start in range(0, len(cards), 3):
        spans: list[Span] = []
        for letter, card in zip(_LETTERS[start:], cards[start : start + 3], strict=False):
            spans += [f"  {letter}  ", drawn(card, padded=True)]
        terminal.show(*spans)
    clock = f", {session.time_limit - session.time:.0f} s left" * (session.time_limit < math.inf)
    terminal.show()
    terminal.show(f"{_scores(session)}. {len(session.board.deck)} cards in the deck{clock}.")


def _scores(session: Session) -> str:
    return ", ".join(
        f"{who} {n}" for who, n in zip(("You", "opponent"), session.scores, strict=False)
    )


def _show_result(session: Session, terminal: Terminal) -> None:
    why = "Time is up." if session.time >= session.time_limit else "No set is left."
    lead = session.scores[0] - session.scores[-1]
    verdict = "You win!" if lead > 0 else "The opponent wins." if lead < 0 else "It is a draw."
    terminal.show(f"{why} {_scores(session)}. ", (verdict * (len(session.scores) > 1), "cyan"))
