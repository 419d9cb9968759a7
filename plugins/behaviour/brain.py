"""One character's behaviour over time."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterable, Mapping
from typing import Any

from outwit import InputError, OutwitError, Toolkit, as_seconds, reading, seed_or_new
from outwit.plugins.behaviour import saving
from outwit.plugins.behaviour.compiling import Behaviour, Branch, check_subjects, tree_of
from outwit.plugins.behaviour.explaining import NodeReport, is_running, report
from outwit.plugins.behaviour.host import Host
from outwit.plugins.behaviour.nodes import Stopped
from outwit.plugins.behaviour.parsing import Source
from outwit.plugins.behaviour.run import Run, Trace
from outwit.plugins.behaviour.tasks import FAILURE, Status


class Brain:
    """Runs a behaviour tree for one character.

    >>> def eat(villager):
    ...     while True:
    ...         villager["hunger"] -= 30
    ...         yield
    >>> tree = {"selector": [{"use": "eat", "when": {"hunger": {"above": 50}}}, "wait"]}
    >>> brain, villager = Brain(tree, actions={"eat": eat}), {"hunger": 70}
    >>> for _ in range(2):
    ...     status = brain.tick(villager, 0.1)
    ...     print(brain.doing, villager)
    ('eat',) {'hunger': 40}
    ('wait',) {'hunger': 40}

    Args:
        tree: A TOML or JSON file, a preset's name or a table to load; or a `Behaviour`. Many brains
            can share one: pass the first one's `behaviour` to the rest.
        actions: The game's functions and generator functions, by the names that `use` gives.
        toolkit: Where presets, scorers and plugins' actions come from.
        seed: The source of its randomness. With None, it differs at each launch.

    Attributes:
        behaviour: The tree that it runs.
    """

    __slots__ = ("__weakref__", "_is_checked", "_is_ticking", "_root", "_run", "behaviour")

    def __init__(
        self,
        tree: Behaviour | Source,
        actions: Mapping[str, Any] | Iterable[Any] = (),
        *,
        toolkit: Toolkit | None = None,
        seed: int | None = 0,
    ) -> None:
        if not isinstance(tree, Behaviour):
            tree = Behaviour(tree, Host(actions, toolkit))
        elif actions or toolkit:
            raise InputError("a Behaviour has its actions and its toolkit already; give it alone")
        self.behaviour, self._root = tree, tree_of(tree).root
        self._run = Run(tree.host, int(seed_or_new(seed)))
        self._is_ticking, self._is_checked = False, not tree_of(tree).subjects

    def __reduce__(self) -> tuple[Any, ...]:
        # A copy is a save that is loaded, since Python cannot copy a generator.
        return Brain, (self.behaviour,), self.to_save()

    def __setstate__(self, state: Any) -> None:
        self.from_save(state)

    def tick(self, character: Any, dt: float = 0.0) -> Status:
        """Test the conditions, and advance what is running. A tree that has ended starts again.

        If an action or a fact raises, all that is running is stopped before the error is passed on.

        Args:
            character: A mapping, or any object with attributes. It has the facts, and each action
                is called with it.
            dt: The seconds since the last call, which waits, timeouts and cooldowns count.
        """
        run = self._run
        if self._is_ticking:
            raise OutwitError("an action cannot tick its own brain")
        if type(dt) is not float or not 0.0 <= dt < math.inf:
            dt = as_seconds(dt, "dt")
        if character is not run.character or character is None:
            run.attach(character)
        if not self._is_checked:
            check_subjects(tree_of(self.behaviour), run.host.subject_names(character))
            self._is_checked = True
        run.time += dt
        run.ticks += 1
        run.dt, self._is_ticking = dt, True
        try:
            status = self._root.tick(run)
            if run.is_stopping:
                raise Stopped
        except Stopped:
            run.stop(self._root)
            status = FAILURE
        except BaseException:
            # An error in cleaning up must not hide the one that caused it.
            with contextlib.suppress(OutwitError):
                run.stop(self._root)
            raise
        finally:
            self._is_ticking = run.is_stopping = False
        return status

    @property
    def doing(self) -> tuple[str, ...]:
        """The ids from the root to what is running; in a `parallel`, to its first running child.

        An action with no `id` goes by its name, and any other node with none is left out.
        """
        names = []
        branches: tuple[Branch, ...] = (tree_of(self.behaviour).branch,)
        while branch := next((each for each in branches if is_running(each, self._run)), None):
            names.append(branch.spec.name)
            branches = branch.children
        return tuple(filter(None, names))

    @property
    def running(self) -> frozenset[str]:
        """The ids of all that is running, in every branch of a `parallel`."""
        return frozenset(filter(None, map(tree_of(self.behaviour).names.get, self._run.running)))

    @property
    def time(self) -> float:
        """Its clock: the sum of each `dt` so far, in seconds."""
        return self._run.time

    @property
    def is_tracing(self) -> bool:
        """Whether ticks keep the facts that they test and their decisions, for `explain`."""
        return self._run.trace is not None

    @is_tracing.setter
    def is_tracing(self, is_tracing: bool) -> None:
        run = self._run
        run.trace = (run.trace or Trace()) if is_tracing else None
        if run.character is not None:
            run.attach(run.character)

    def explain(self) -> NodeReport:
        """The tree with its running branch; and with `is_tracing`, the tests that led there."""
        return report(tree_of(self.behaviour).branch, self._run)

    def stop(self) -> None:
        """Interrupt all that is running, so that the next tick starts from the root.

        An action may call it too, and is then the last to run in that tick.
        """
        self._run.is_stopping = True
        if not self._is_ticking:
            self._is_ticking = True
            try:
                self._run.stop(self._root)
            finally:
                self._is_ticking = self._run.is_stopping = False

    def to_save(self) -> dict[str, Any]:
        """Its place in the tree, its timers and its last choices, as plain JSON data."""
        self._check_is_between_ticks("saved")
        return saving.save(self._run)

    def from_save(self, state: Any, character: Any = None) -> None:
        """Go on from what `to_save` gave. A generator that was running starts again.

        If the tree has changed, each node that still has its path keeps its state, and a node whose
        running child is gone starts again.

        Args:
            state: The saved data. If it is refused, the brain stays as it was.
            character: For the `Task`s that need it before the next tick.
        """
        self._check_is_between_ticks("loaded")
        run = Run(self.behaviour.host, 0, Trace() if self.is_tracing else None)
        if character is not None:
            run.attach(character)
        with reading("the saved brain"):
            saving.restore(run, tree_of(self.behaviour), state)
        self.stop()
        self._run = run

    def _check_is_between_ticks(self, verb: str) -> None:
        if self._is_ticking:
            raise OutwitError(f"a brain cannot be {verb} by one of its own actions")
