"""The nodes `use`, `sequence`, `selector` and `parallel`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, Final

import attrs

from outwit import ComponentError, GameDataError, OutwitError, convert, quote
from outwit.plugins.behaviour.decorators import When
from outwit.plugins.behaviour.run import Node, Run, Saved
from outwit.plugins.behaviour.tasks import FAILURE, RUNNING, SUCCESS, Status, Task

_IDLE: Final = object()
_STARTS_AGAIN: Final = object()
_NO_BRANCH: Final = (-1, 0)


class Stopped(Exception):
    """Ends a tick in which an action has stopped its own brain."""


@attrs.frozen
class _SavedUse:
    action: str
    state: Any = None


class Use(Node):
    """Runs an action. Its state is its task's."""

    role = "use"

    def __init__(self, path: str, index: int, task: Task, action: str, place: str) -> None:
        super().__init__(path, index)
        self.task, self.action, self.place = task, action, place
        self._bit = 1 << index

    def tick(self, run: Run) -> Status:
        state = run.running.get(self, _IDLE)
        try:
            if state is _IDLE or state is _STARTS_AGAIN:
                if state is _STARTS_AGAIN:
                    del run.running[self]
                state = self.task.start(run)
                if state is SUCCESS or state is FAILURE:
                    if run.is_stopping:
                        raise Stopped
                    return state
                run.running[self] = state
            status = self.task.step(run, state)
            if status is not RUNNING:
                if status is not SUCCESS and status is not FAILURE:
                    raise TypeError(f"step() returned {quote(status)}, not a Status")
                del run.running[self]
        except Stopped:
            raise
        except Exception as error:
            raise self._blame(error) from error
        if run.is_stopping:  # The character may be gone, so not even a `when` may be tested.
            raise Stopped
        return status

    def openings(self, run: Run) -> int:
        return self._bit

    def release(self, run: Run, state: Any) -> None:
        try:
            if state is not _STARTS_AGAIN:
                self.task.stop(run, state)
        except Exception as error:
            raise self._blame(error) from error

    def save(self, run: Run, state: Any) -> Any:
        data = None if state is _STARTS_AGAIN else self.task.to_save(run, state)
        return {"action": self.action} | ({} if data is None else {"state": data})

    def restore(self, run: Run, saved: Saved) -> None:
        if (data := self.own(saved)) is None:
            return
        use: _SavedUse = convert(data, _SavedUse)
        if use.action == self.action:
            is_resumed = use.state is not None
            run.running[self] = self.task.from_save(run, use.state) if is_resumed else _STARTS_AGAIN

    def _blame(self, error: Exception) -> OutwitError:
        node = f"{self.place}: the action {self.action!r} of the node {self.path!r}"
        if isinstance(error, GameDataError):
            return GameDataError(f"{node}: {error}")
        return ComponentError(f"{node} raised {type(error).__name__}: {error}")


@attrs.frozen
class SavedBranch:
    """The path of the running child, and those of the actions that were open but failed."""

    at: str
    tried: tuple[str, ...] = ()


class Composite(Node):
    """A node with a list of children."""

    def row_of(self, path: str) -> int | None:
        """Where the child with this path is in the list, if it still is."""
        return next((row for row, each in enumerate(self.children) if each.path == path), None)

    def save_branch(self, row: int, tried: int = 0) -> dict[str, Any]:
        """A `SavedBranch`, from a child's row and some `openings`."""
        paths = [each.path for each in self._actions() if tried >> each.index & 1] if tried else []
        return {"at": self.children[row].path} | ({"tried": paths} if paths else {})

    def restore_branch(self, run: Run, saved: Saved) -> tuple[int, int] | None:
        """Restore the running child. Return what `save_branch` was given; None if it is gone."""
        if (data := self.own(saved)) is None:
            return None
        branch: SavedBranch = convert(data, SavedBranch)
        if (row := self.row_of(branch.at)) is None:
            return None
        self.children[row].restore(run, saved)
        tried = set(branch.tried)
        return row, sum(1 << each.index for each in self._actions() if each.path in tried)

    def _actions(self) -> Iterator[Node]:
        stack: list[Node] = [self]
        while stack:
            stack += reversed((node := stack.pop()).children)
            if not node.children:
                yield node


class Sequence(Composite):
    """Runs its children in order until one fails. Its state is the running child's row."""

    role = "sequence"

    def tick(self, run: Run) -> Status:
        children, row = self.children, run.running.get(self, 0)
        status: Status
        while (status := children[row].tick(run)) is SUCCESS and row + 1 < len(children):
            row += 1
        if status is RUNNING:
            run.running[self] = row
        else:
            run.running.pop(self, None)
        return status

    def openings(self, run: Run) -> int:
        return self.children[0].openings(run)

    def save(self, run: Run, state: int) -> Any:
        return self.save_branch(state)

    def restore(self, run: Run, saved: Saved) -> None:
        if branch := self.restore_branch(run, saved):
            run.running[self] = branch[0]


class Selector(Composite):
    """Runs the first child that does not fail.

    Its state is the running child's row, and the `openings` that earlier children had at the last
    look. Only a new opening interrupts, so a child that keeps failing cannot starve a later one.
    """

    role = "selector"

    def __init__(self, path: str, index: int, children: tuple[Node, ...]) -> None:
        super().__init__(path, index, children)
        # Most of a tick goes on children whose `when` fails, so the selector tests that itself.
        self._branches = [
            (row, each.flag, each.holds, each.child)
            if isinstance(each, When)
            else (row, None, None, each)
            for row, each in enumerate(children)
        ]

    def tick(self, run: Run) -> Status:
        status: Status
        current, tried_before = run.running.get(self, _NO_BRANCH)
        tried, read = 0, run.read
        for row, flag, holds, body in self._branches:
            try:
                value = None if flag is None else read(flag)
            except (KeyError, AttributeError):
                value = None
            if value is False or (value is not True and holds is not None and not holds(run)):
                if row == current:
                    run.stop(body)
                continue
            if row < current:
                openings = body.openings(run)
                if not openings & ~tried_before:
                    tried |= openings
                    continue
                run.stop(self.children[current])
                current = -1
            if (status := body.tick(run)) is RUNNING:
                run.running[self] = (row, tried)
                return status
            if status is SUCCESS:
                break
            tried |= self.children[row].openings(run)
        else:
            status = FAILURE
        run.running.pop(self, None)
        return status

    def openings(self, run: Run) -> int:
        openings = 0
        for child in self.children:
            openings |= child.openings(run)
        return openings

    def save(self, run: Run, state: tuple[int, int]) -> Any:
        return self.save_branch(*state)

    def restore(self, run: Run, saved: Saved) -> None:
        if branch := self.restore_branch(run, saved):
            run.running[self] = branch


class Parallel(Composite):
    """Runs all its children until one fails. Its state is those that have yet to succeed."""

    role = "parallel"

    def tick(self, run: Run) -> Status:
        if self not in run.running and not self.openings(run):
            return FAILURE
        unfinished = []
        for child in run.running.get(self, self.children):
            status: Status = child.tick(run)
            if status is FAILURE:
                run.stop(self)
                return FAILURE
            if status is RUNNING:
                unfinished.append(child)
        if unfinished:
            run.running[self] = unfinished
            return RUNNING
        run.running.pop(self, None)
        return SUCCESS

    def openings(self, run: Run) -> int:
        openings = 0
        for child in self.children:
            if not (own := child.openings(run)):
                return 0
            openings |= own
        return openings

    def save(self, run: Run, state: Iterable[Node]) -> Any:
        unfinished = set(state)
        return [child.path for child in self.children if child not in unfinished]

    def restore(self, run: Run, saved: Saved) -> None:
        if (data := self.own(saved)) is not None:
            finished: set[str] = convert(data, set[str])
            run.running[self] = [child for child in self.children if child.path not in finished]
            for child in run.running[self]:
                child.restore(run, saved)
