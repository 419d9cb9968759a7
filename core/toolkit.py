"""The two objects that users hold: the toolkit of loaded plugins, and a pipeline from it.

Each refers to the other, so they share a file. `loading` and `running` do their work.
"""

from __future__ import annotations

import copy
import importlib
import numbers
import os
import weakref
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from outwit.core.errors import InputError, OutwitError, quote
from outwit.core.interfaces.choice import Choice
from outwit.core.interfaces.components import Action
from outwit.core.interfaces.context import Context
from outwit.core.interfaces.crowd import Crowd
from outwit.core.interfaces.decision import Decision, Explanation, Steps, Verdict, run_to_end
from outwit.core.interfaces.domain import Domain
from outwit.core.interfaces.hooks import PROJECT
from outwit.core.loading.catalogue import Catalogue
from outwit.core.loading.documents import Document, find_document, load_recipe
from outwit.core.loading.files import read_table
from outwit.core.loading.offers import discover
from outwit.core.loading.plugins import Plugin
from outwit.core.loading.recipe import Recipe, changed, fallback_recipes
from outwit.core.loading.schema import reading
from outwit.core.loading.writing import recipe_table
from outwit.core.running.crowds import Decisions, decide_all
from outwit.core.running.profile import Profile, layer_of
from outwit.core.running.runner import Runner

_ChoiceT = TypeVar("_ChoiceT", bound=Choice)


class Toolkit:
    """Finds every plugin in the entry-point group `outwit`, the built-in ones too.

    A plugin that fails to load is recorded in `plugins`, and the rest keep working.

    Args:
        plugins: Further plugins: modules, or objects, that have `@outwit.hookimpl` functions.
        disable: Entry points, or whole packages, to leave out.
        builtins: The only ones of outwit's own entry points to load; by default, all of them.

    Attributes:
        catalogue: All that the plugins offered, and which plugin offered it.
    """

    def __init__(
        self,
        plugins: Iterable[object] = (),
        disable: Iterable[str] = (),
        *,
        builtins: Iterable[str] | None = None,
    ) -> None:
        self._extra = tuple(plugins)
        self._disable = (disable,) if isinstance(disable, str) else tuple(disable)
        names = (builtins,) if isinstance(builtins, str) else builtins
        self._builtins = None if names is None else tuple(names)
        self.catalogue = Catalogue(*discover(self._extra, self._disable, self._builtins))

    def __reduce__(self) -> tuple[Any, ...]:
        # Modules do not pickle, so they travel by name.
        extra = [each.__name__ if isinstance(each, ModuleType) else each for each in self._extra]
        return (_unpickle, (extra, self._disable, self._builtins))

    @property
    def plugins(self) -> Sequence[Plugin]:
        """Every plugin that was found: its `name`, `package`, `disabled` and `error`."""
        return tuple(self.catalogue.plugins)

    def find(self, kind: str, name: str, domain: str | None = None) -> Any:
        """What a plugin handed over under `name`, or under `package:name`.

        `kind` is a hook's name less its prefix: "scorers" for `outwit_scorers`.
        """
        return self.catalogue.find(kind, name, domain).item

    def offered(self, kind: str, domain: str | None = None) -> list[Any]:
        """All that plugins handed over of one kind: third parties' first, and then outwit's.

        What came from a hook marked `tryfirst` goes before the rest, and `trylast` after.
        """
        offers = self.catalogue.of_kind(kind, domain)
        offers.sort(key=lambda offer: (offer.priority, offer.plugin.package == PROJECT))
        # A component of several domains is offered once for each.
        return list({(offer.name, id(offer.item)): offer.item for offer in offers}.values())

    def pipeline(
        self, source: str | os.PathLike[str] | Mapping[str, Any] | None = None, /, **keys: Any
    ) -> Pipeline:
        """Load a preset or a file, or build a pipeline from the keys that a file would have.

        In code, an entry's `use` may be a component's class or an instance as well as its name,
        and may stand alone for the entry. Keys given with a preset or a file extend it.

        >>> toolkit = Toolkit()
        >>> toolkit.pipeline("cover/standard").settings.search_radius
        30.0
        >>> mine = toolkit.pipeline(domain="cover", providers=["navmesh_ring"],
        ...                         scorers=[{"use": "visibility", "weight": 2}])
        >>> [(entry.id, entry.weight) for entry in mine.scorers]
        [('visibility', 2.0)]
        """
        if source is None or isinstance(source, Mapping):
            document = Document.of_table({**(source or {}), **keys}, "pipeline")
        elif not isinstance(source, str | os.PathLike):
            raise InputError(f"expected a preset's name, a path or a table, got {quote(source)}")
        elif keys:
            document = Document.of_table({"extends": os.fspath(source), **keys}, "pipeline")
        else:
            reference = source if isinstance(source, str) else Path(source)
            document = find_document(self.catalogue, reference)
        return Pipeline(self, document.layer.source, load_recipe(self.catalogue, document))

    def scenario(
        self,
        pipeline: Pipeline,
        path: str | os.PathLike[str] | Mapping[str, Any] | None = None,
        *,
        seed: int = 0,
    ) -> Any:
        """The context that a scenario describes; by default, the domain's bundled one.

        In place of a file's path it takes the file's table, in which `format` may be left out.
        """
        domain = pipeline.domain
        if isinstance(path, Mapping):
            with reading("the scenario"):
                scenario: Any = read_table(path, domain.scenario_type)
                return domain.context(scenario, pipeline, seed=seed, folder=Path())
        file = domain.bundled_scenario if path is None else Path(path)
        with reading(file or f"the domain {domain.name!r} has no bundled scenario, so name one"):
            scenario = read_table(file or {}, domain.scenario_type)
            folder = file.parent if file else Path()
            return domain.context(scenario, pipeline, seed=seed, folder=folder)


class Pipeline:
    """Providers, scorers and actions, ready to decide. `Toolkit.pipeline` makes one.

    A pipeline never changes, so agents and threads can share it.

    Attributes:
        toolkit: The toolkit that it was loaded with.
        name: The preset's name, or the file's path.
        description: What its file says that it is for.
        domain: The domain that it decides in.
        settings: An instance of the domain's settings type.
        margin: How far below the best total a candidate may be, and still be drawn as the winner.
        combine: How scores make a total: "sum" or "product".
        providers, scorers, actions: The enabled entries, in file order. Each has an `id`, a
            `component`, a `weight`, a `require`, a `curve` and a `when`.
        fallbacks: The pipelines to try while nothing is left, by id.
        recipe: What it was built from. Its members may change; `to_table` gives the same as data.
    """

    def __init__(self, toolkit: Toolkit, name: str, recipe: Recipe) -> None:
        self.toolkit, self.name, self.recipe = toolkit, name, recipe
        self.description, self.domain = recipe.description, recipe.domain
        self.combine = recipe.combine
        self._runner = runner = Runner(self, recipe, toolkit.catalogue, self._explain)
        self.providers, self.scorers = runner.providers, runner.scorers
        self.actions, self.settings, self.margin = runner.actions, runner.settings, runner.margin
        self._profiles = weakref.WeakKeyDictionary[Profile, Pipeline]()
        self.fallbacks: dict[str, Pipeline] = {
            key: Pipeline(toolkit, f"{name} ({key})", each)
            for key, each in fallback_recipes(recipe, toolkit.catalogue).items()
        }
        runner.fallbacks = {key: each._runner for key, each in self.fallbacks.items()}

    def __repr__(self) -> str:
        return f"<Pipeline {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return (Pipeline, (self.toolkit, self.name, self.recipe))

    def changed(self, profile: Profile) -> Pipeline:
        """The pipeline with a profile's changes made."""
        if not isinstance(profile, Profile):
            raise InputError(f"profile: expected an outwit.Profile, got {quote(profile)}")
        if profile not in self._profiles:
            with reading("profile"):
                recipe = changed(self.recipe, layer_of(profile), self.toolkit.catalogue)
            self._profiles[profile] = Pipeline(self.toolkit, self.name, recipe)
        return self._profiles[profile]

    def run(
        self,
        context: Context,
        top: int | None = 1,
        exhaustive: bool = False,
        *,
        profile: Profile | None = None,
    ) -> Decision:
        """Decide, with no side effects.

        Args:
            context: The snapshot to decide on.
            top: How many choices to return at most; None for all.
            exhaustive: Run every scorer on every candidate. The result is the same.
            profile: Changes for this run.
        """
        return run_to_end(self.steps(context, top, exhaustive, profile=profile))

    def run_all(self, crowd: Crowd) -> Decisions:
        """What `run` gives for the context of each member of a crowd, scored as one batch.

        The result's `best` lists each member's choice, and `result[member]` is its `Decision`.
        """
        return decide_all(self._runner, crowd)

    def steps(
        self,
        context: Context,
        top: int | None = 1,
        exhaustive: bool = False,
        *,
        profile: Profile | None = None,
    ) -> Steps[Decision]:
        """`run` as a generator that can be paused after each component and resumed, or dropped.

        It yields the work just done, in candidates times `Cost`, and returns the decision.
        """
        _check_top(top)
        runner = self._runner if profile is None else self.changed(profile)._runner
        return runner.decide(context, top, exhaustive)

    def generate(self, context: Context) -> Any:
        """All providers' candidates, as one batch."""
        batch, _ = run_to_end(self._runner.generate(self._runner.bind(context)))
        return batch

    def evaluate(
        self, context: Context, candidates: Any, top: int | None = 1, exhaustive: bool = False
    ) -> list[Choice]:
        """The best `top` of these candidates (None for all that are not vetoed), best first."""
        _check_top(top)
        return self._runner.evaluate(self._runner.bind(context), candidates, top, exhaustive)

    def verdicts(self, context: Context, candidates: Any) -> list[Verdict]:
        """Every score and veto of each of these candidates, in the order given."""
        context = self._runner.bind(context)
        batch = self.domain.join(context, [candidates])
        scored = run_to_end(self._runner.score(context, batch, None, True))
        totals = dict(scored.ranking(None, 0.0))
        return [scored.verdict(row, totals.get(row)) for row in range(len(batch))]

    def one_pass(
        self, context: Context, top: int | None = 1, exhaustive: bool = False
    ) -> Steps[Sequence[Choice]]:
        """`generate` and then `evaluate`, as steps: what `Domain.decide` does by default."""
        return self._runner.one_pass(self._runner.bind(context), top, exhaustive)

    def select(
        self, context: Context, choices: Iterable[_ChoiceT], top: int | None = 1
    ) -> list[_ChoiceT]:
        """The best `top` (None for all) of choices that a domain's own `decide` has scored.

        As in any run, the context's seed breaks ties, and draws the first choice from among those
        within `margin` of the best score.
        """
        _check_top(top)
        given = list(choices)
        return [given[row] for row in self._runner.select(context, given, top)]

    def action(self, name: str) -> Action:
        """The action that a choice means by this name.

        That is the pipeline's action with this id, or else the domain's, with its defaults.
        """
        return self._runner.action(name)

    def to_table(self, folder: Path | None = None) -> dict[str, Any]:
        """The table of a pipeline file that extends nothing, and gives this pipeline.

        Paths in it are relative to `folder`, or else absolute.
        """
        with reading(self.name):
            return recipe_table(self.recipe, self.toolkit.catalogue, folder)

    def report_page(
        self, decision: Decision, shown_by: Domain | None = None, command: str | None = None
    ) -> str:
        """The HTML that `Decision.report` writes, from the toolkit's first `Reporter`."""
        # A game that loads few plugins can still be inspected.
        reporters = self.toolkit.offered("reporters") or Toolkit().offered("reporters")
        if not reporters:
            missing = self.toolkit.catalogue.missing_plugins()
            raise OutwitError(f"no installed plugin writes reports{missing}")
        page: str = reporters[0].page(self, decision, shown_by or self.domain, command)
        return page

    def _explain(self, context: Context, fallback: str | None, reason: str | None) -> Explanation:
        # Other threads may be running this pipeline, so a copy of it is timed.
        return copy.copy(self)._runner.explain(context, fallback, reason)


def _check_top(top: object) -> None:
    if top is not None and (not isinstance(top, int | numbers.Integral) or int(top) < 1):
        raise InputError(f"top: expected a whole number of 1 or more, got {quote(top)}")


def _unpickle(
    extra: list[object], disable: tuple[str, ...], builtins: tuple[str, ...] | None
) -> Toolkit:
    plugins = [importlib.import_module(each) if isinstance(each, str) else each for each in extra]
    return Toolkit(plugins, disable, builtins=builtins)
