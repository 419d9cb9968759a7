"""What the core needs to know about a kind of game."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence, Sized
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeAlias, cast

import attrs

from outwit.core.errors import InputError
from outwit.core.interfaces.choice import Choice
from outwit.core.interfaces.components import BatchT, ContextT, Provider
from outwit.core.interfaces.context import Context

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    from outwit.core.interfaces.decision import Decision, Steps
    from outwit.core.interfaces.games import Outcome, Terminal
    from outwit.core.interfaces.maps import Map, PositionRows, Summary

# Always an `outwit.Pipeline`, and a subclass should annotate it so. That class is built on this
# one, so it cannot be named here.
AnyPipeline: TypeAlias = Any


@attrs.frozen
class Empty:
    """The settings, or the scenario, of a domain that has none."""


class Domain(Generic[ContextT, BatchT]):
    """A kind of decision. Subclass it, give it a name, and override what the game needs.

    A batch of candidates is anything with `len(batch)` and `batch[i]`. The defaults suit a list.

    Attributes:
        name: What pipelines and components give as their `domain`.
        settings_type: The attrs class that a pipeline's `[settings]` fill.
        scenario_type: The attrs class that a scenario file fills.
        batch_type: What a provider must return.
        bundled_scenario: The file that `outwit run` uses when it is given none.
        edge_cases: Scenario files of awkward situations, for `outwit.testing`.
        options_type: The attrs class that a game's `--option`s fill.
        seats: How many pipelines play a game. A simulation of more is a round robin.
        seats_everyone: Whether a game takes any number of pipelines, so that all play at once.
        seats_differ: Whether the seat matters. If so, each deal is played from every seat.
        provider_fact: The fact, if any, whose values are the ids of providers. A `when` that
            compares it with anything else is refused on loading.
        draws_actions: Whether an action is drawn by weight when the choice names none that is
            available. If not, the decision then has no action.
        refusals: For the inspector: what it means to fail each filter of `accepts`, by name.
        key: For the inspector: how to read the position and the candidates.
        hooks: A class of further `@outwit.hookspec` methods, each taking no argument and
            returning a list. `Toolkit.offered` gives the results.
    """

    name: ClassVar[str]
    settings_type: ClassVar[type[Any]] = Empty
    scenario_type: ClassVar[type[Any]] = Empty
    batch_type: ClassVar[type[Any]] = Sized
    bundled_scenario: ClassVar[Path | None] = None
    edge_cases: ClassVar[Sequence[Path]] = ()
    options_type: ClassVar[type[Any]] = Empty
    seats: ClassVar[int] = 2
    seats_everyone: ClassVar[bool] = False
    seats_differ: ClassVar[bool] = True
    provider_fact: ClassVar[str | None] = None
    draws_actions: ClassVar[bool] = True
    refusals: ClassVar[Mapping[str, str]] = {}
    key: str = ""
    hooks: ClassVar[type | None] = None

    def context(self, scenario: Any, pipeline: AnyPipeline, *, seed: int, folder: Path) -> ContextT:
        """The snapshot that a scenario describes. Paths in it are relative to `folder`."""
        return cast("ContextT", Context(seed=seed))

    def implied_settings(self, providers: Sequence[Provider]) -> Mapping[str, Any]:
        """Settings that a pipeline with these providers has, unless it gives its own."""
        return {}

    def join(self, context: ContextT, batches: Sequence[BatchT]) -> BatchT:
        """One batch with all the candidates of `batches`, in order."""
        return cast("BatchT", [each for batch in batches for each in cast("Iterable[Any]", batch)])

    def take(self, batch: BatchT, rows: NDArray[np.intp]) -> BatchT:
        """The candidates at these rows."""
        return cast("BatchT", [cast("Sequence[Any]", batch)[row] for row in rows.tolist()])

    def accepts(self, context: ContextT, candidates: BatchT) -> Mapping[str, ArrayLike]:
        """Filters that every choice must pass, by name: a boolean for each candidate."""
        return {}

    def score_bonus(self, context: ContextT, candidates: BatchT) -> ArrayLike | None:
        """A number to add to each candidate's total, such as inertia; or None for none."""
        return None

    def key_of(self, candidate: Any) -> Hashable:
        """What makes candidates one and the same, so that a list of choices has only the better.

        It is for candidates that several providers offer. With None, the default, all are listed.
        """
        return None

    def make_choice(
        self,
        pipeline: AnyPipeline,
        candidate: Any,
        score: float,
        scores: Mapping[str, float],
        provider: str | None,
    ) -> Choice:
        """A winner of one pass as a choice. Override it to give a subclass, or name an action."""
        return Choice(candidate, score, scores, provider)

    def decide(
        self, pipeline: AnyPipeline, context: ContextT, *, top: int | None, exhaustive: bool
    ) -> Sequence[Choice] | Steps[Sequence[Choice]]:
        """The best `top` choices (None for all), best first. By default, one pass.

        A search overrides this, and calls `pipeline.generate` and `pipeline.evaluate` as often as
        it likes, and then `pipeline.select`. To be resumable it may be a generator that yields the
        work done since it last yielded, and returns the choices.
        """
        steps: Steps[Sequence[Choice]] = pipeline.one_pass(context, top, exhaustive)
        return steps

    def finish(self, context: ContextT, choices: Sequence[Choice]) -> Sequence[Choice]:
        """Add what is worth working out for the winners alone, such as the name of an action."""
        return choices

    def to_json(self, choice: Choice) -> dict[str, Any]:
        """The keys that `--json` gives a choice, besides its scores."""
        return {"candidate": choice.candidate}

    def to_text(self, candidate: Any) -> str:
        """A candidate in a few words."""
        return str(candidate)

    def to_columns(self, choice: Choice) -> dict[str, str]:
        """A choice as a row of a table, by heading."""
        return {"choice": self.to_text(choice.candidate)}

    def to_position(self, context: ContextT, candidates: Sequence[Any]) -> PositionRows:
        """The position for the inspector: rows such as `("Hand", ["ace", ("king", "red")])`."""
        return ()

    def to_map(self, context: ContextT, candidates: Sequence[Any]) -> Map | None:
        """The map for the inspector, with a mark for each candidate, in order; or None for none."""
        return None

    def to_summary(self, decision: Decision) -> Summary | None:
        """What happened and why, for the inspector. With None, it names the choice and action."""
        return None

    def explain_candidate(self, context: ContextT, candidate: Any) -> str:
        """For the inspector: a sentence to show while this candidate is selected."""
        return ""

    def explain_bonus(self, context: ContextT, candidate: Any) -> str:
        """For the inspector: what this candidate's `score_bonus` is for, in a few words."""
        return "added by the domain"

    def simulate(self, pipelines: Sequence[AnyPipeline], *, seed: int, options: Any) -> Outcome:
        """Play one whole game between these pipelines, in the order of their seats."""
        raise InputError(f"the domain {self.name!r} offers no game to simulate")

    def replay(
        self, pipelines: Sequence[AnyPipeline], path: Path, *, seed: int, options: Any
    ) -> None:
        """Draw into a file the game that `simulate` plays with the same arguments."""
        raise InputError(f"the domain {self.name!r} has no replay")

    def play(self, pipeline: AnyPipeline, terminal: Terminal, *, seed: int, options: Any) -> None:
        """Let a person play one game against the pipeline."""
        raise InputError(f"the domain {self.name!r} offers no game to play")

    def checks(self) -> Mapping[str, Callable[[], None]]:
        """Further checks for `outwit.testing`, by name. One that fails raises an `OutwitError`."""
        return {}

    def plot(self, decision: Decision, path: Path) -> None:
        """Draw a decision into a file."""
        raise InputError(f"the domain {self.name!r} has no plot")
