"""Cards: the domain and its presets."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs

from outwit import (
    Choice,
    Decision,
    Domain,
    InputError,
    Outcome,
    Pipeline,
    PositionRows,
    Steps,
    Summary,
    Terminal,
    Toolkit,
    at_key,
    convert,
    derive_seed,
    hookimpl,
    referenced_path,
)
from outwit.plugins.cards.actions import action_for
from outwit.plugins.cards.cardfiles.pool import CardPool, pool_of
from outwit.plugins.cards.cardfiles.sets import CardHooks
from outwit.plugins.cards.decks.dealing import deal, random_deck
from outwit.plugins.cards.decks.loading import load_deck
from outwit.plugins.cards.playing.inspection import first_move, line_text, position_of
from outwit.plugins.cards.playing.referee import Referee, play_out, referee_for
from outwit.plugins.cards.playing.terminal import play_cards
from outwit.plugins.cards.rules.moves import Question
from outwit.plugins.cards.rules.views import View, view_of
from outwit.plugins.cards.scenario import CardScenario, Setup
from outwit.plugins.cards.search.ai import CardAI, move_for
from outwit.plugins.cards.search.context import CardContext, Line
from outwit.plugins.cards.search.deciding import best_lines
from outwit.plugins.cards.search.plans import describe_line, plan_of
from outwit.plugins.cards.search.settings import CardSettings
from outwit.plugins.cards.virtual.match import VirtualMatch


@attrs.frozen(kw_only=True, slots=False)
class CardOptions:
    """The options of a game.

    Parameters:
        deck: A bundled deck, a deck list's file, or "random"; by default, any bundled one.
        other_deck: The second seat's deck, which in `play` is the AI's; by default the same.
    """

    deck: str | None = None
    other_deck: str | None = None

    def names(self, pool: CardPool, seed: int) -> tuple[str, str]:
        """Each seat's deck in a deal."""
        bundled = sorted(pool.decks) or ["random"]
        first = self.deck or bundled[derive_seed(seed, "deck") % len(bundled)]
        return first, self.other_deck or first

    def start(self, pool: CardPool, seed: int, order: Sequence[int] = (0, 1)) -> Referee:
        """Deal a new game, in which the seats' decks take their turns in this order."""
        decks = [
            random_deck(pool, derive_seed(seed, "deck", seat if self.other_deck else 0))
            if name == "random"
            else self._deck(pool, name)
            for seat, name in enumerate(self.names(pool, seed))
        ]
        return referee_for(pool, deal(pool, [decks[seat] for seat in order], seed))

    def _deck(self, pool: CardPool, name: str) -> list[str]:
        """A list is read once, and pickled with these options, so that a worker needs no file."""
        lists = vars(self).setdefault("_lists", {})
        if name not in lists:
            lists[name] = load_deck(pool, name)
        return list(lists[name])


class Cards(Domain[CardContext, list[Any]]):
    """What to play in a game with Magic-like rules. Providers give moves; scorers rate lines."""

    name = "cards"
    settings_type = CardSettings
    scenario_type = CardScenario
    options_type = CardOptions
    bundled_scenario = Path(__file__).with_name("scenario.toml")
    hooks = CardHooks
    key = (
        "A candidate is a line of play: the AI's moves, and in [brackets] the replies that it "
        'expects. "self" is the AI. It makes only the first move, whose cards are outlined, '
        "and then decides again. Cards of one name are told apart by #."
    )

    def context(
        self, scenario: CardScenario, pipeline: Pipeline, *, seed: int, folder: Path
    ) -> CardContext:
        pool = _pool(scenario.cards, pipeline.toolkit, folder)
        setup, deck = Setup(scenario, pool), scenario.opponent.deck or ()
        if scenario.own.deck:
            raise InputError("self.deck: only the opponent has one; list our cards in 'library'")
        with at_key("opponent", "deck"):
            if isinstance(deck, str):
                deck = tuple(
                    load_deck(pool, deck if deck in pool.decks else referenced_path(folder, deck))
                )
            deck = tuple(pool[name].name for name in deck)
        view = view_of(setup.position, 0)
        if scenario.priority == "self":
            view = attrs.evolve(view, question=_question_now(pool, view))
        ids = setup.references.theirs
        return CardContext(seed=seed, pool=pool, view=view, opponent_deck=deck, ids=ids)

    def decide(
        self, pipeline: Pipeline, context: CardContext, *, top: int | None, exhaustive: bool
    ) -> Steps[list[Choice]]:
        return best_lines(pipeline, context, top)

    def finish(self, context: CardContext, choices: Sequence[Choice]) -> Sequence[Choice]:
        return [attrs.evolve(each, action=action_for(move_for(context, each))) for each in choices]

    def to_json(self, choice: Choice) -> dict[str, Any]:
        line: Line = choice.candidate
        return {"plan": plan_of(line), "line": describe_line(line, True), "nodes": line.nodes}

    def to_text(self, candidate: Line) -> str:
        return line_text(candidate)

    def to_columns(self, choice: Choice) -> dict[str, str]:
        return {"plan": describe_line(choice.candidate, False)}

    def to_position(self, context: CardContext, candidates: Sequence[Line]) -> PositionRows:
        return position_of(context, candidates)

    def to_summary(self, decision: Decision) -> Summary | None:
        if decision.best is None:
            return None
        line = decision.best.candidate
        move, whole = first_move(line), line_text(line)
        if line.move and move_for(decision.context, decision.best) != line.move:
            return Summary(f"It wanted to {move}, which is not legal, so it makes another move.")
        return Summary(f"Its move: {move}.", "" if whole == move else f"It expects: {whole}.")

    def explain_candidate(self, context: CardContext, candidate: Line) -> str:
        ending = {candidate.seat: " The AI wins.", 1 - candidate.seat: " The AI loses."}
        winner = candidate.end.winner
        return f"Its move: {first_move(candidate)}.{'' if winner is None else ending[winner]}"

    def simulate(
        self, pipelines: Sequence[Pipeline], *, seed: int, options: CardOptions
    ) -> Outcome:
        if len(pipelines) != 2:
            raise InputError(f"a game of cards takes two pipelines, not {len(pipelines)}")
        names = options.names(pool := pool_of(pipelines[0].toolkit), seed)
        # Different decks toss for the first turn, so that it does not pass for a deck's strength.
        order = (1, 0) if names[0] != names[1] and derive_seed(seed, "toss") % 2 else (0, 1)
        match = options.start(pool, seed, order)
        ais = [CardAI(pipelines[seat], pool, seed=derive_seed(seed, seat)) for seat in order]
        winner = play_out(match, [ai.choose for ai in ais])
        metrics = {"turns": match.position.turn, "starter_won": winner == 0}
        return Outcome(None if winner is None else order[winner], metrics, seat_names=names)

    def play(
        self, pipeline: Pipeline, terminal: Terminal, *, seed: int, options: CardOptions
    ) -> None:
        match = options.start(pool := pool_of(pipeline.toolkit), seed)
        play_cards(pool, match, CardAI(pipeline, pool, seed=seed).choose, terminal)


def _pool(cards: object, toolkit: Toolkit, folder: Path) -> CardPool:
    if isinstance(cards, CardPool):
        return cards
    with at_key("cards"):
        sources: tuple[str | dict[str, Any], ...] = convert(cards, tuple[str | dict[str, Any], ...])
    files = [referenced_path(folder, each) if isinstance(each, str) else each for each in sources]
    return CardPool(toolkit, files) if files else pool_of(toolkit)


def _question_now(pool: CardPool, view: View) -> Question:
    """What seat 0 is asked at this very moment. If it has no choice, it can only pass."""
    match = VirtualMatch(pool, view.position, viewer=0, always_asks=True)
    is_now = match.question and match.question.seat == 0 and match.phase == view.position.phase
    return match.question if match.question and is_now else Question("priority", 0)


@hookimpl
def outwit_domains() -> list[Cards]:
    return [Cards()]


@hookimpl
def outwit_pipelines() -> dict[str, Path]:
    presets = sorted(Path(__file__).parent.glob("presets/*.toml"))
    return {f"cards/{path.stem}": path for path in presets}
