"""The node `utility`, which chooses among its children with a pipeline of the utility domain."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import attrs
import numpy as np

from outwit import (
    InputError,
    OutwitError,
    Pipeline,
    Provider,
    Toolkit,
    convert,
    derive_seed,
    member_names,
    member_of,
    when_table,
)
from outwit.plugins.behaviour.decorators import is_about_target
from outwit.plugins.behaviour.host import name_of
from outwit.plugins.behaviour.nodes import Composite
from outwit.plugins.behaviour.parsing import Spec
from outwit.plugins.behaviour.run import NO_TARGET, Node, Run, Saved
from outwit.plugins.behaviour.tasks import FAILURE, RUNNING, Status
from outwit.plugins.utility import Candidate, UtilityContext
from outwit.plugins.utility.candidates import label_of


@attrs.frozen(kw_only=True, eq=False, slots=False)
class _Context(UtilityContext):
    """`closed` has the options that cannot start now, and `hosted` the targets from the host."""

    closed: frozenset[str] = frozenset()
    hosted: Mapping[str, list[Any] | None] = attrs.field(factory=dict)

    def targets(self, name: str) -> list[Any]:
        return super().targets(name) if (given := self.hosted.get(name)) is None else given


@attrs.frozen
class _Child(Provider[_Context, list[Candidate]]):
    """A child of a `utility` node, with a candidate for each of its `targets`."""

    name = "child"
    domain = "utility"

    option: str
    targets: str | None = None

    def generate(self, context: _Context) -> list[Candidate]:
        if self.option in context.closed:
            return []
        if self.targets is None:
            return [Candidate(self.option)]
        return Candidate.for_each(self.option, context.targets(self.targets))


@attrs.frozen
class _SavedChoice:
    """A child's path, and its target's label or else its position among the `targets`."""

    child: str
    target: str | int | None = None


@attrs.frozen
class _Choice:
    """A child's row and target. After a load only `key`, a saved target, is known at first."""

    row: int
    target: Any
    key: str | int | None


class _WithTarget:
    """A character's facts, with the target of an enclosing option."""

    def __init__(self, facts: Any, target: Any) -> None:
        self._facts, self.target = facts, target

    def __getattr__(self, name: str) -> Any:
        try:
            return member_of(self._facts, name)
        except KeyError:
            raise AttributeError(name) from None

    def __dir__(self) -> Iterable[str]:
        return {"target", *member_names(self._facts)}


class Utility(Composite):
    """Runs the best child, and chooses again at each tick. If that one fails, it tries the next.

    Its state is the `openings` of the children that have failed. It remembers its last choice.
    """

    role = "utility"

    def __init__(
        self,
        path: str,
        index: int,
        children: tuple[Node, ...],
        spec: Spec,
        toolkit: Toolkit,
        *,
        has_target: bool,
    ) -> None:
        super().__init__(path, index, children)
        self.place, self.has_target = spec.place, has_target
        self.options = [child.path.removeprefix(f"{path}/") for child in children]
        self.targets = [child.targets for child in spec.children]
        self._target_names = tuple(dict.fromkeys(filter(None, self.targets)))
        self.pipeline = _pipeline(spec, self.options, toolkit)

    def tick(self, run: Run) -> Status:
        last = self._last_choice(run)
        current = last if self in run.running else None
        tried = run.running.get(self, 0)
        failed: set[int] = set()
        while True:
            choice, tried = self._choose(run, last, current, tried, failed)
            is_kept = current and choice and _is_same(current, choice)
            if run.trace is not None and choice and not is_kept:
                run.trace.switches[self.path] = run.trace.decisions[self.path].frozen()
            if current and not is_kept:
                run.stop(self.children[current.row])
            if choice is None:
                status = FAILURE
                break
            run.memory[self] = choice
            status = self._with_target(run, choice, self.children[choice.row].tick)
            if status is not FAILURE:
                break
            tried |= self._openings_of(run, choice.row)
            failed.add(choice.row)
            current = None
        if status is RUNNING:
            run.running[self] = tried
        else:
            run.running.pop(self, None)
        return status

    def openings(self, run: Run) -> int:
        if self.has_target and run.target is NO_TARGET:
            # Scores may depend on a target that an outer `utility` has yet to choose.
            return sum(self._openings_of(run, row) for row in range(len(self.children)))
        choice, _ = self._choose(run, self._last_choice(run), None, 0, set())
        return self._openings_of(run, choice.row) if choice else 0

    def save(self, run: Run, state: int) -> Any:
        return self.save_branch(run.memory[self].row, state)

    def restore(self, run: Run, saved: Saved) -> None:
        if self in run.memory and (branch := self.restore_branch(run, saved)):
            run.running[self] = branch[1]
            run.memory[self] = attrs.evolve(run.memory[self], row=branch[0])

    def save_memory(self, memory: _Choice) -> Any:
        target = {} if memory.key is None else {"target": memory.key}
        return {"child": self.children[memory.row].path} | target

    def restore_memory(self, data: Any) -> _Choice | None:
        saved: _SavedChoice = convert(data, _SavedChoice)
        row = self.row_of(saved.child)
        return None if row is None else _Choice(row, None, saved.target)

    def _choose(
        self, run: Run, last: _Choice | None, current: _Choice | None, tried: int, failed: set[int]
    ) -> tuple[_Choice | None, int]:
        """The best child that is running or has a new opening; and what remains of `tried`."""
        closed, still_open = [], 0
        for row, option in enumerate(self.options):
            if current is None or row != current.row:
                openings = self._openings_of(run, row)
                still_open |= openings & tried
                if row in failed or not openings & ~tried:
                    closed.append(option)
        context = self._context(run, last, frozenset(closed))
        try:
            decision = self.pipeline.run(context)
        except OutwitError as error:
            raise type(error)(f"{self.place}: the node {self.path!r}: {error}") from error
        if run.trace is not None:
            run.trace.decisions[self.path] = decision
        if decision.best is None:
            return None, still_open
        option, target = decision.best.candidate
        row = self.options.index(option)
        return _Choice(row, target, self._key_of(context, row, target)), still_open

    def _context(self, run: Run, last: _Choice | None, closed: frozenset[str]) -> _Context:
        return _Context(
            seed=derive_seed(run.seed, self.path, run.ticks),
            time=run.time,
            settings=self.pipeline.settings,
            inputs=run.facts if run.target is NO_TARGET else _WithTarget(run.facts, run.target),
            current=Candidate(self.options[last.row], last.target) if last else None,
            closed=closed,
            hosted={name: run.host.targets(run.character, name) for name in self._target_names},
        )

    def _key_of(self, context: _Context, row: int, target: Any) -> str | int | None:
        if (name := self.targets[row]) is None:
            return None
        if (label := label_of(target)) is not None:
            return str(label)
        return next((n for n, each in enumerate(context.targets(name)) if each is target), None)

    def _last_choice(self, run: Run) -> _Choice | None:
        """The last choice, with its target found again if it comes from a save."""
        last: _Choice | None = run.memory.get(self)
        if last and last.target is None and (name := self.targets[last.row]) is not None:
            for number, each in enumerate(self._context(run, None, frozenset()).targets(name)):
                if last.key in (number, str(label_of(each))):
                    run.memory[self] = last = attrs.evolve(last, target=each)
                    break
        return last

    def _openings_of(self, run: Run, row: int) -> int:
        if self.targets[row] is None:
            return self.children[row].openings(run)
        unchosen = _Choice(row, NO_TARGET, None)
        openings: int = self._with_target(run, unchosen, self.children[row].openings)
        return openings

    def _with_target(self, run: Run, choice: _Choice, method: Any) -> Any:
        outer = run.target
        if self.targets[choice.row] is not None:
            run.target = choice.target
        try:
            return method(run)
        finally:
            run.target = outer


def _is_same(old: _Choice, new: _Choice) -> bool:
    """A target is the same object, or one with the same label, or else an equal one."""
    if old.row != new.row or old.target is new.target:
        return old.row == new.row
    if isinstance(new.key, str):
        return old.key == new.key
    return bool(np.array_equal(old.target, new.target))


def _pipeline(spec: Spec, options: list[str], toolkit: Toolkit) -> Pipeline:
    """One provider for each child. A child's scorers count for that child alone."""
    providers, ids = [], Counter[str]()
    groups = [(spec, [_scorer(each, None, ids) for each in spec.parameters.get("scorers", ())])]
    for option, child in zip(options, spec.children, strict=True):
        when = tuple(each for each in child.when if child.targets and is_about_target(each.fact))
        use = _Child(option, child.targets)
        providers.append({"use": use, "id": option, "when": when_table(when)})
        groups.append((child, [_scorer(each, option, ids) for each in child.scorers]))
    keys = {"domain": "utility", "providers": providers}
    keys["combine"] = spec.parameters.get("combine", "sum")
    settings = {key: value for key, value in spec.parameters.items() if key == "inertia"}
    try:
        every = [scorer for _, scorers in groups for scorer in scorers]
        return toolkit.pipeline(keys, settings=settings, scorers=every)
    except InputError as error:
        fault, place = error, spec.place
    # Loading each node's scorers alone finds the place in the file.
    for owner, scorers in groups:
        try:
            toolkit.pipeline(keys, scorers=scorers)
        except InputError as error:
            fault, place = error, owner.place
            break
    raise InputError(f"{place}: {str(fault).removeprefix('pipeline: ')}")


def _scorer(entry: Any, option: str | None, ids: Counter[str]) -> dict[str, Any]:
    """A scorer's table, with an id that no other of the pipeline has."""
    table = dict(entry) if isinstance(entry, Mapping) else {"use": entry}
    use = table.get("use")
    name = table.get("id") or table.get("of") or (use if isinstance(use, str) else name_of(use))
    name = str(name) if option is None else f"{option}: {name}"
    ids[name] += 1
    table["id"] = name if ids[name] == 1 else f"{name} #{ids[name]}"
    if option is not None and isinstance(when := table.get("when", {}), Mapping):
        table["when"] = {**when, "option": option}
    return table
