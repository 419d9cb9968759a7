"""A person as a player, in a terminal."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence

from outwit import InputError, Span, Terminal
from outwit.plugins.cards.cardfiles.english import in_english
from outwit.plugins.cards.cardfiles.pool import CardPool
from outwit.plugins.cards.playing.display import Display, phase_name
from outwit.plugins.cards.playing.events import events
from outwit.plugins.cards.playing.referee import MAX_MOVES, Referee
from outwit.plugins.cards.rules.legality import check
from outwit.plugins.cards.rules.moves import PASS, Ids, Move, Question, Slot, X
from outwit.plugins.cards.rules.narration import Names, describe_move
from outwit.plugins.cards.rules.views import View

_PAUSE = 0.6
_COMMANDS = {
    "1 3": "choose by number",
    "0 or Enter": "choose nothing, or pass",
    "a": "choose all",
    "?NAME": "explain a card; the start of its name is enough",
    "table": "show the table again",
    "help": "list these commands",
    "q": "quit",
}


def play_cards(
    pool: CardPool, match: Referee, opponent: Callable[[View], Move], terminal: Terminal
) -> None:
    """Play the match to its end, with the person in seat 0."""
    person = Person(pool, terminal)
    terminal.show("Answer with numbers, or Enter for none. Type help for the commands.")
    for _ in range(MAX_MOVES):
        if match.question is None:
            break
        before, view = match.position, match.view(match.question.seat)
        if view.seat == 0:
            move = person.choose(view)
        else:
            move = opponent(view)
            person.show_move(move, view, match.view(0))
        match.answer(move)
        for event in events(pool, before, match.position, _picked(move)):
            terminal.show(event)
    person.show_result(match.view(0))


def _picked(move: Move) -> Ids:
    return (move.card, *move.cards, *sum(move.costs, ()))


class Person:
    """Shows seat 0's view, and turns what is typed into moves."""

    def __init__(self, pool: CardPool, terminal: Terminal) -> None:
        self._pool, self._terminal = pool, terminal
        self._shown: list[list[Span]] = []

    def choose(self, view: View) -> Move:
        """Ask until the answer is legal."""
        assert view.question is not None
        self._view, self._display = view, Display(self._pool, view)
        self._show_table(view)
        while True:
            try:
                check(view.question, move := self._ask(view.question))
            except InputError as error:
                text = str(error)
                for card in sorted(view.names, reverse=True):
                    text = text.replace(f"card {card}", view.names[card])
                self._terminal.show((f"{text}.", "yellow"))
            else:
                return move

    def show_move(self, move: Move, theirs: View, own: View) -> None:
        """Print the opponent's move, without its hidden cards."""
        assert theirs.question is not None
        if move in (PASS, Move("attack")):
            return
        shown = (move.card, *sum(move.costs, ()))
        shown += move.cards if theirs.question.prompt == "discard" else ()
        known = {**own.names, **{card: theirs.names[card] for card in shown if card}}
        names = Names(known, ("you", "itself"), ids=False)
        self._terminal.show(("Opponent: ", "cyan"), describe_move(move, theirs.question, names))
        self._terminal.pause(_PAUSE)

    def show_result(self, view: View) -> None:
        """Show how the game ended."""
        lives = "Life: you {}, opponent {}. ".format(*(side.life for side in view.position.sides))
        verdict = {0: "You win!", 1: "The opponent wins.", None: "It is a draw."}
        self._terminal.show(lives, (verdict[view.position.winner], "cyan"))

    def _show_table(self, view: View) -> None:
        now, lines = view.position, self._display.lines()
        if lines != self._shown:
            self._terminal.show()
            for line in lines:
                self._terminal.show(*line)
        self._shown = lines
        whose = "the opponent's" if now.active else "your"
        self._terminal.show(f"Turn {now.turn}, {whose} {phase_name(now.phase)}")

    def _ask(self, question: Question) -> Move:
        kind, slot, card = question.kind, question.slot, self._display.names[question.card]
        if kind == "priority":
            return self._ask_for_a_play(question)
        if kind == "attack":
            return Move(kind, cards=self._pick("Attack with", slot))
        if kind == "block":
            pairs = []
            for blocker, attackers in question.able:
                prompt = f"{self._display.names[blocker]} blocks"
                pairs += [(blocker, each) for each in self._pick(prompt, Slot(attackers, 0, 1))]
            return Move(kind, pairs=tuple(pairs))
        if kind == "target":
            return self._ask_for_targets(Move(kind), question.targets, card)
        if kind == "amount":
            span = "1 for yes, 0 for no" if slot.most == 1 else f"{slot.least} to {slot.most}"
            if slot.options:
                self._describe(self._view.names[question.card])
                span = " or ".join(map(str, slot.options))
            prompt = f"{card}: {question.prompt}? {span}"
            return Move(kind, x=self._amount(prompt, slot.least, slot.most))
        if kind == "divide":
            among = self._display.names.listed(slot.options)
            return Move(kind, shares=self._numbers(f"Divide {card}'s {slot.divided} among {among}"))
        prompt = question.prompt[:1].upper() + question.prompt[1:]
        prompt = f"{card}: {question.prompt}" if question.card else prompt
        return Move(kind, cards=self._pick(prompt, slot))

    def _ask_for_a_play(self, question: Question) -> Move:
        # Copies of a card in hand are one choice.
        kinds = {
            (self._display.names[p.card], p.ability, p.do == "activate" and p.card): p
            for p in question.plays
        }
        plays = list(kinds.values())
        for number, play in enumerate(plays, start=1):
            verb = "play" if play.do == "land" else play.do
            which = f"mode {play.ability}" if play.do == "cast" else f"ability {play.ability + 1}"
            verb += f" {which} of" * bool(play.ability)
            self._terminal.show(f"{number:>3}  {verb} ", self._display.label(play.card))
        rows = self._rows("Play (Enter passes)", tuple(range(1, len(plays) + 1)), 1)
        if not rows:
            return PASS
        play = plays[rows[0]]
        x = self._amount(f"X, from 0 to {play.max_x}", 0, play.max_x) if play.cost.x else 0
        costs = tuple(self._pick("Give up", slot) for slot in play.costs)
        move = Move(play.do, play.card, play.ability, costs=costs, x=x)
        return self._ask_for_targets(move, play.targets, self._display.names[play.card])

    def _ask_for_targets(self, move: Move, slots: Sequence[Slot], card: str) -> Move:
        for slot in slots:
            chosen = self._pick(f"Target of {card}", slot)
            move = move._replace(targets=(*move.targets, chosen))
            if total := move.x if slot.divided == X else slot.divided:
                prompt = f"Divide {total} among {self._display.names.listed(chosen)}"
                move = move._replace(shares=self._numbers(prompt) if len(chosen) > 1 else (total,))
        return move

    def _pick(self, prompt: str, slot: Slot) -> Ids:
        kinds = self._kinds(slot.options)
        for number, copies in enumerate(kinds, start=1):
            count = f" x{len(copies)}" * (len(copies) > 1)
            self._terminal.show(f"{number:>3}  ", self._display.label(copies[0], whose=True), count)
        span = str(slot.least) if slot.least == slot.most else f"{slot.least} to {slot.most}"
        span += "; repeat a number for more copies" * (
            slot.most > 1 and len(kinds) < len(slot.options)
        )
        everything = tuple(n for n, copies in enumerate(kinds, start=1) for _ in copies)
        rows = self._rows(f"{prompt} (choose {span})", everything, slot.most)
        # A number that is typed too often names a copy twice, which the rules then refuse.
        unused = [itertools.cycle(copies) for copies in kinds]
        return tuple(next(unused[row]) for row in rows)

    def _kinds(self, options: Ids) -> list[list[int]]:
        """The options, with the copies of a card in a library together."""
        view, kinds = self._view, dict[int | str, list[int]]()
        zones = {piece.id: zone for _, zone, piece in view.position.pieces()}
        for option in options:
            is_hidden = option in view.names and zones.get(option, "library") == "library"
            kinds.setdefault(view.names[option] if is_hidden else option, []).append(option)
        return list(kinds.values())

    def _rows(self, prompt: str, everything: Ids, most: int) -> list[int]:
        count = max(everything, default=0)
        while True:
            numbers = self._numbers(prompt, everything)
            if numbers == (0,):
                return []
            if len(numbers) <= most and all(1 <= number <= count for number in numbers):
                return [number - 1 for number in numbers]
            self._terminal.show(f"Type at most {most} of the numbers from 1 to {count}.")

    def _amount(self, prompt: str, least: int, most: int) -> int:
        while True:
            numbers = self._numbers(prompt) or (0,)
            if len(numbers) == 1 and least <= numbers[0] <= most:
                return numbers[0]
            self._terminal.show(f"Type one number from {least} to {most}.")

    def _numbers(self, prompt: str, everything: Ids = ()) -> Ids:
        while True:
            line = (self._terminal.ask(f"{prompt}> ")[0] or "").strip()
            words = line.replace(",", " ").split()
            if line.lower() == "a" and everything:
                return everything
            if all(word.isascii() and word.isdigit() and len(word) < 9 for word in words):
                return tuple(map(int, words))
            self._obey(line)

    def _obey(self, line: str) -> None:
        if line.lower() in ("help", "h", "?"):
            for command, meaning in _COMMANDS.items():
                self._terminal.show((f"  {command:<12}", "cyan"), meaning)
        elif line.lower() == "table":
            for row in self._shown:
                self._terminal.show(*row)
        elif line.startswith("?"):
            self._explain(line[1:].strip())
        else:
            self._terminal.show("Type numbers, or help for the commands.")

    def _explain(self, name: str) -> None:
        known = [*self._pool, *self._pool.tokens]
        cards = [card for card in known if card.name.lower().startswith(name.lower())]
        for card in cards[:5]:
            self._describe(card.name)
        if not cards:
            self._terminal.show(f"No card's name starts with {name}.")

    def _describe(self, name: str) -> None:
        card = self._pool[name]
        self._terminal.show((card.name, "cyan"), " ".join([f": {card.facts}.", *in_english(card)]))
