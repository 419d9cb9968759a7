"""Behaviour trees in py_trees, and an action that logs, for the tests and the benchmark."""

import py_trees
from py_trees.common import Status


def act(character, label, ticks=0, ok=True):
    """Runs for some ticks, and logs each of them and any interruption."""
    log = character["log"]
    try:
        for _ in range(ticks):
            log.append(label)
            yield
    except GeneratorExit:
        log.append(f"{label} closed")
        raise
    log.append(label)
    return ok


class PeerAction(py_trees.behaviour.Behaviour):
    """A py_trees leaf that runs for some ticks."""

    def __init__(self, log, label="", ticks=0, ok=True, use=None):
        super().__init__(label)
        self.log, self.ticks, self.result = log, ticks, Status.SUCCESS if ok else Status.FAILURE

    def initialise(self):
        self.left = self.ticks

    def update(self):
        self.log.append(self.name)
        self.left -= 1
        return Status.RUNNING if self.left >= 0 else self.result


def peer_tree(table, character, selectors_remember=False):
    """The py_trees twin of a table of selectors, sequences, and `when`s that want one fact true."""
    table = dict(table)
    if when := table.pop("when", None):
        (fact,) = when
        child = peer_tree(table, character, selectors_remember)
        return py_trees.decorators.EternalGuard(fact, child, lambda: character[fact])
    if "use" in table:
        return PeerAction(character["log"], **table)
    ((kind, children),) = table.items()
    children = [peer_tree(each, character, selectors_remember) for each in children]
    if kind == "sequence":
        return py_trees.composites.Sequence(kind, True, children)
    return py_trees.composites.Selector(kind, selectors_remember, children)
