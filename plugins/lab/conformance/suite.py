"""The checks of a package's components, presets and domains."""

from __future__ import annotations

import contextlib
import functools
import itertools
import os
import pickle
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from outwit import (
    Curve,
    Domain,
    InputError,
    OutwitError,
    Pipeline,
    Profile,
    Toolkit,
    convert,
    read_table,
    unknown,
)
from outwit.core.interfaces.components import KINDS, Component, domains_of
from outwit.core.interfaces.contracts import checked_curve
from outwit.core.loading.plugins import Plugin, normalise
from outwit.core.loading.schema import construct
from outwit.plugins.lab.conformance import probes
from outwit.plugins.lab.reference import documentation_of
from outwit.plugins.lab.series import Series

Files = Iterable[str | os.PathLike[str]]
_PROBES = {
    "providers": probes.ProviderProbe,
    "scorers": probes.ScorerProbe,
    "actions": probes.ActionProbe,
}
# The most times that a component is tested in one scenario, and in one game.
_IN_A_SCENARIO, _IN_A_GAME = 10, 10
_CURVE_SAMPLES = 1000
_ID = "under test"


@attrs.frozen
class _Check:
    name: str
    run: Callable[[], None]

    def __call__(self) -> None:
        self.run()

    def __str__(self) -> str:
        return self.name


def checks(
    package: str,
    *,
    toolkit: Toolkit | None = None,
    scenarios: Files = (),
    examples: Iterable[Component | Curve] = (),
) -> list[Callable[[], None]]:
    """A check for each thing that an installed package offers. `str` names it; call it to run it.

    A check that fails raises `AssertionError`, with the rule that was broken.

    Args:
        package: The distribution's name.
        toolkit: By default, one of all that is installed.
        scenarios: Scenario files of your own, besides each domain's; each is used where it loads.
        examples: Components and curves to check in place of their classes' defaults. One with a
            parameter that has no default needs this, or a class attribute `example_parameters`.
    """
    toolkit, files, given = toolkit or Toolkit(), tuple(scenarios), tuple(examples)
    plugins = [each for each in toolkit.plugins if each.package == normalise(package)]
    if not plugins:
        known = (each.package for each in toolkit.plugins)
        raise InputError(
            f"{unknown('package', package, known)}. Is it installed, with an entry point?"
        )
    found = [
        _Check(f"plugin {each.name}", functools.partial(_check_plugin, each)) for each in plugins
    ]
    for offer in (each for each in toolkit.catalogue.offers if each.plugin in plugins):
        runs: list[Callable[[], None]] = []
        tested: list[Any] = [each for each in given if type(each) is offer.item] or [offer.item]
        if offer.kind in KINDS:
            runs = [
                functools.partial(_check_component, each, toolkit, files, offer.domain)
                for each in tested
            ]
        elif offer.kind == "pipelines":
            runs = [functools.partial(_check_preset, toolkit, f"{package}:{offer.name}", files)]
        elif offer.kind == "domains":
            runs = [functools.partial(_check_domain, toolkit, offer.item)]
        elif offer.kind == "curves":
            runs = [functools.partial(_check_curve, each) for each in tested]
        place = f"{offer.domain}/" if offer.kind in KINDS else ""
        found += [_Check(f"{offer.kind[:-1]} {place}{offer.name}", run) for run in runs]
        for rule, run in offer.item.checks().items() if offer.kind == "domains" else ():
            found.append(_Check(f"{offer.name}: {rule}", functools.partial(_check_rule, rule, run)))
    return list(found)


def check_component(
    component: Component | type[Component], *, toolkit: Toolkit | None = None, scenarios: Files = ()
) -> None:
    """Raise `AssertionError` unless a component, installed or not, keeps its contract.

    In each domain that it serves, it is tried within one of the presets, on the domain's
    scenarios, on `scenarios`, and in the start of a game.
    """
    toolkit, files = toolkit or Toolkit(), tuple(scenarios)
    for domain in domains_of(component) or (None,):
        _check_component(component, toolkit, files, domain)


def _check_component(
    component: Component | type[Component], toolkit: Toolkit, scenarios: Files, domain: str | None
) -> None:
    cls = component if isinstance(component, type) else type(component)
    kind = next((kind for kind, base in KINDS.items() if issubclass(cls, base)), None)
    if kind is None:
        raise InputError(f"expected a provider, a scorer, an action or a hint, got {component!r}")
    with _about(f"the {kind[:-1]} {getattr(cls, 'name', cls.__name__)!r}"):
        for needed in ("name", "category") if kind == "hints" else ("name",):
            _require(isinstance(getattr(cls, needed, None), str), f"needs a `{needed}`, as text")
        if domain is None:
            raise AssertionError("needs a `domain`, as text")
        _check_documentation(cls)
        others = [each for each in domains_of(cls) if toolkit.offered("domains", each)]
        if others and domain not in others:  # It also serves a domain that is not installed.
            return
        host = _host(toolkit, domain)
        if kind == "hints":
            _require(hasattr(cls, "value_type"), "needs a `value_type`")
            # Making a context is what reads and checks the content that hints describe.
            toolkit.scenario(host)
            return
        tested = _example_of(cls) if isinstance(component, type) else component
        _require(
            pickle.loads(pickle.dumps(tested)) == tested, "is not equal to itself after pickling"
        )
        files = _scenarios(host, scenarios)
        _probe(host, kind, tested, files)
        # Negating a score tries its lower bound. A product takes no negative weight.
        negated = {"curve": "inverse"} if host.combine == "product" else {"weight": -1}
        for file, keys in zip(files, itertools.cycle([{}, negated] if kind == "scorers" else [{}])):
            _check_decision(_with(host, kind, {"use": tested, **keys}), file)


def _probe(host: Pipeline, kind: str, tested: Component, files: list[Path | None]) -> None:
    findings = probes.Findings()
    # At a weight of 0, the probe's own scores rule nothing out of a product.
    keys = {"weight": 0} if kind == "scorers" else {}
    pipeline = _with(host, kind, {"use": _PROBES[kind](tested, host.domain, findings), **keys})

    def decide(file: Path | None) -> None:
        decision = pipeline.run(pipeline.toolkit.scenario(pipeline, file), 1, exhaustive=True)
        if kind == "actions":  # A choice that names its action would bypass the probe.
            pipeline.actions[-1].component.is_available(decision.context, decision.best)

    trials: list[tuple[str, int, Callable[[], object]]] = [
        (_in_words(file), _IN_A_SCENARIO, functools.partial(decide, file)) for file in files
    ]
    if _has_a_game(host.domain):
        trials.append(("a game", _IN_A_GAME, lambda: _series(pipeline).play(0)))
    for where, limit, trial in trials:
        findings.limit = findings.calls + limit
        with contextlib.suppress(probes.StopProbing):
            trial()
        if isinstance(fault := findings.fault, Exception):
            raise AssertionError(f"in {where}: {type(fault).__name__}: {fault}") from fault
        _require(fault is None, f"in {where}, it {fault}")
    _require(findings.calls > 0, "no scenario gave it anything to do; pass one in `scenarios`")


def _check_plugin(plugin: Plugin) -> None:
    _require(plugin.error is None, f"the plugin {plugin.name!r} failed to load: {plugin.error}")


def _check_preset(toolkit: Toolkit, name: str, scenarios: Files) -> None:
    with _about(f"the preset {name!r}"):
        pipeline = toolkit.pipeline(name)
        _require(bool(pipeline.description), "needs a `description`")
        copy = pickle.loads(pickle.dumps(pipeline))
        for file in _scenarios(pipeline, scenarios):
            _require(
                _check_decision(pipeline, file) == _summary(copy, file),
                f"in {_in_words(file)}, it decides differently after pickling",
            )


def _check_domain(toolkit: Toolkit, domain: Domain) -> None:
    with _about(f"the domain {domain.name!r}"):
        _require(bool(type(domain).__doc__), "needs a docstring")
        host = _host(toolkit, domain.name)
        decision = host.run(toolkit.scenario(host))
        _require(
            bool(decision.choices or decision.action), "its bundled scenario gives no decision"
        )
        for choice in decision.choices:
            _require(isinstance(domain.to_json(choice), dict), "to_json must give a dict")
            texts = [domain.to_text(choice.candidate), *domain.to_columns(choice).values()]
            _require(
                all(isinstance(each, str) for each in texts),
                "to_text and to_columns must give text",
            )
        if _has_a_game(domain):
            first = (series := _series(host)).play(0)
            again = pickle.loads(pickle.dumps(series)).play(0)
            _require(first == again == series.play(0), "the same seed must give the same game")


def _check_rule(rule: str, check: Callable[[], None]) -> None:
    with _about(f"the rule that {rule}"):
        check()


def _check_curve(given: Curve | type[Curve]) -> None:
    cls = given if isinstance(given, type) else type(given)
    with _about(f"the curve {cls.shape!r}"):
        _check_documentation(cls)
        curve = _example_of(cls) if isinstance(given, type) else given
        _require(
            pickle.loads(pickle.dumps(curve)) == curve, "is not equal to itself after pickling"
        )
        turns = sorted({0.0, 1.0, *curve.turning_points()})
        for low, high in itertools.pairwise(turns):
            raw = np.linspace(low, high, _CURVE_SAMPLES)
            values, _ = checked_curve(curve, given_raw := raw.copy(), (-np.inf, np.inf))
            _require(np.array_equal(given_raw, raw), "changed the scores that it was given")
            steps = np.diff(values)
            _require(
                steps.min() >= -probes.ROUNDING or steps.max() <= probes.ROUNDING,
                f"both rises and falls between {low:g} and {high:g}; give its `turning_points`",
            )


def _example_of(cls: type[Any]) -> Any:
    return construct(cls, getattr(cls, "example_parameters", {}))


def _check_documentation(cls: type[Any]) -> None:
    described = documentation_of(cls)
    _require(bool(described["doc"]), "needs a docstring")
    for parameter in described["parameters"]:
        _require(
            bool(parameter["help"]),
            f"its docstring's `Parameters:` must describe {parameter['name']!r}",
        )


def _check_decision(pipeline: Pipeline, file: Path | None) -> Any:
    lazy = _summary(pipeline, file)
    _require(
        lazy == _summary(pipeline, file, True),
        f"in {_in_words(file)}, a lazy run differs from an exhaustive one",
    )
    return lazy


def _summary(pipeline: Pipeline, file: Path | None, exhaustive: bool = False) -> Any:
    decision = pipeline.run(pipeline.toolkit.scenario(pipeline, file), 2, exhaustive)
    return [
        (pipeline.domain.to_text(c.candidate), round(c.score / probes.ROUNDING))
        for c in decision.choices
    ], decision.action


def _host(toolkit: Toolkit, domain: str) -> Pipeline:
    """A pipeline to test in: the domain's `default`, its largest preset, or all its providers."""
    catalogue = toolkit.catalogue
    home = catalogue.find("domains", domain).plugin.package
    names = [
        f"{home}:{o.name}"
        for o in catalogue.of_kind("pipelines", domain)
        if o.plugin.package == home
    ]
    presets = [
        toolkit.pipeline(name) for name in [n for n in names if n.endswith("/default")] or names
    ]
    if presets:
        return max(presets, key=lambda each: len((*each.providers, *each.scorers, *each.actions)))
    return toolkit.pipeline(domain=domain, providers=toolkit.offered("providers", domain))


def _with(host: Pipeline, kind: str, entry: dict[str, Any]) -> Pipeline:
    changes: dict[str, Any] = {kind: [entry | {"id": _ID}]}
    return host.changed(Profile(**changes))


def _scenarios(pipeline: Pipeline, own: Files) -> list[Path | None]:
    """The domain's own scenarios, and those of `own` that are for this domain."""
    files: list[Path | None] = [None, *pipeline.domain.edge_cases]
    for file in map(Path, own):
        errors = {}
        for domain in (pipeline.domain, *pipeline.toolkit.offered("domains")):
            try:
                convert(read_table(file), domain.scenario_type)
            except InputError as error:
                errors[domain.name] = error
        if pipeline.domain.name not in errors:
            files.append(file)
        elif len(errors) == len(pipeline.toolkit.offered("domains")):
            raise InputError(f"{file}: {errors[pipeline.domain.name]}")
    return files


def _has_a_game(domain: Domain) -> bool:
    return type(domain).simulate is not Domain.simulate


def _series(pipeline: Pipeline) -> Series:
    return Series.of([pipeline] * pipeline.domain.seats, 0, {})


def _in_words(file: Path | None) -> str:
    return f"the scenario {file.name}" if file else "the bundled scenario"


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise AssertionError(fault)


@contextlib.contextmanager
def _about(tested: str) -> Iterator[None]:
    try:
        yield
    except (AssertionError, OutwitError, pickle.PicklingError) as error:
        raise AssertionError(f"{tested}: {error}") from error.__cause__
