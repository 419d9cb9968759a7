"""The nodes that wrap another: `when`, `cooldown`, `timeout` and `repeat`."""

from __future__ import annotations

import math
from typing import Any

from outwit import Condition, GameDataError, convert
from outwit.plugins.behaviour.run import NO_TARGET, Check, Node, Run, Saved
from outwit.plugins.behaviour.tasks import FAILURE, RUNNING, SUCCESS, TIME_EPSILON, Status

# A fact's name; the types for which a plain comparison is enough; its values, or else its limits.
_QuickTest = tuple[str, frozenset[type], tuple[Any, ...] | None, float, float]


class Decorator(Node):
    """A node with one child, whose path it shares."""

    def __init__(self, path: str, index: int, child: Node) -> None:
        super().__init__(path, index, (child,))
        self.child = child

    def openings(self, run: Run) -> int:
        return self.child.openings(run)

    def save(self, run: Run, state: Any) -> Any:
        return state


class When(Decorator):
    """Fails, and interrupts its child, unless its conditions hold. It has no state.

    Attributes:
        flag: The fact's name, if the one condition is that a fact is true.
    """

    role = "when"

    def __init__(
        self,
        path: str,
        index: int,
        child: Node,
        conditions: tuple[Condition, ...],
        *,
        place: str,
        has_target: bool,
    ) -> None:
        super().__init__(path, index, child)
        self.conditions, self.place, self.has_target = conditions, place, has_target
        is_plain = all(self._is_plain(each.fact) for each in conditions)
        self._quick = tuple(map(_quick_test, conditions)) if is_plain else ()
        is_flag = is_plain and len(conditions) == 1 and conditions[0].one_of == (True,)
        self.flag = conditions[0].fact if is_flag else None

    def tick(self, run: Run) -> Status:
        if self.holds(run):
            return self.child.tick(run)
        if self.child in run.running:
            run.stop(self)
        return FAILURE

    def openings(self, run: Run) -> int:
        return self.child.openings(run) if self.holds(run) else 0

    def restore(self, run: Run, saved: Saved) -> None:
        self.child.restore(run, saved)

    def holds(self, run: Run) -> bool:
        """Plain values are compared here. All else, every error too, is `_check`'s."""
        read = run.read
        for fact, kinds, one_of, above, below in self._quick:
            try:
                value = read(fact)
            except (KeyError, AttributeError):
                return self._check(run)
            if type(value) not in kinds or value != value:
                return self._check(run)
            if one_of is not None:
                if value not in one_of:
                    return False
            elif value <= above or value >= below:
                return False
        return True if self._quick else self._check(run)

    def _check(self, run: Run) -> bool:
        checks: list[Check] = []
        if run.trace is not None:
            run.trace.checks[self.path] = checks
        for condition in self.conditions:
            if run.target is NO_TARGET and self.has_target and is_about_target(condition.fact):
                continue  # A `utility` is asking which options are open, before it picks a target.
            try:
                holds = condition.holds(value := run.fact(condition.fact))
            except GameDataError as error:
                raise GameDataError(f"{self.place}: the `when` of {self.path!r}: {error}") from None
            if run.trace is not None:
                checks.append(Check(condition, value, holds, run.time))
            if not holds:
                return False
        return True

    def _is_plain(self, fact: str) -> bool:
        return not ("." in fact or fact.startswith("_") or (self.has_target and fact == "target"))


class Cooldown(Decorator):
    """Fails for some seconds after its child has ended in any way. It remembers when that was."""

    role = "cooldown"

    def __init__(self, path: str, index: int, child: Node, seconds: float) -> None:
        super().__init__(path, index, child)
        self.seconds = seconds

    def seconds_left(self, run: Run) -> float:
        """How long until the child may start again."""
        left: float = run.memory.get(self, -math.inf) + self.seconds - run.time
        return left if left > TIME_EPSILON else 0.0

    def tick(self, run: Run) -> Status:
        is_running = self in run.running
        if not is_running and not self.openings(run):
            return FAILURE  # Nothing started, so no cooldown does.
        run.running[self] = True
        if (status := self.child.tick(run)) is not RUNNING:
            self.release(run, run.running.pop(self))
        return status

    def openings(self, run: Run) -> int:
        return 0 if self.seconds_left(run) else self.child.openings(run)

    def release(self, run: Run, state: Any) -> None:
        run.memory[self] = run.time

    def restore(self, run: Run, saved: Saved) -> None:
        if self.path in saved:
            run.running[self] = True
            self.child.restore(run, saved)

    def restore_memory(self, data: Any) -> float:
        return convert(data, float)


class Timeout(Decorator):
    """Interrupts its child after some seconds, and fails. Its state is the time of the start."""

    role = "timeout"

    def __init__(self, path: str, index: int, child: Node, seconds: float) -> None:
        super().__init__(path, index, child)
        self.seconds = seconds

    def tick(self, run: Run) -> Status:
        if run.time - run.running.setdefault(self, run.time) >= self.seconds - TIME_EPSILON:
            run.stop(self)
            return FAILURE
        if (status := self.child.tick(run)) is not RUNNING:
            del run.running[self]
        return status

    def restore(self, run: Run, saved: Saved) -> None:
        since = self.own(saved)
        run.running[self] = run.time if since is None else convert(since, float)
        self.child.restore(run, saved)


class Repeat(Decorator):
    """Starts its child again in the tick after each success. Its state is the count of those."""

    role = "repeat"

    def __init__(self, path: str, index: int, child: Node, count: int | None) -> None:
        super().__init__(path, index, child)
        self.count = math.inf if count is None else count

    def tick(self, run: Run) -> Status:
        status = self.child.tick(run)
        done = run.running.pop(self, 0) + (status is SUCCESS)
        if status is FAILURE or (status is SUCCESS and done >= self.count):
            return status
        run.running[self] = done
        return RUNNING

    def restore(self, run: Run, saved: Saved) -> None:
        run.running[self] = convert(self.own(saved) or 0, int)
        self.child.restore(run, saved)


def is_about_target(name: str) -> bool:
    """Whether a fact or a subject is `target`, or a part of it."""
    return name.partition(".")[0] == "target"


def _quick_test(condition: Condition) -> _QuickTest:
    one_of = condition.one_of
    kinds = frozenset((int, float) if one_of is None else map(type, one_of))
    # No comparison with NaN holds, so that stands for no limit, even to an infinite value.
    above = math.nan if condition.above is None else condition.above
    below = math.nan if condition.below is None else condition.below
    return condition.fact, kinds, one_of, above, below
