"""The system that gives agents their turns to think."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any

import attrs
from attrs.validators import ge

from outwit import InputError, at_key, convert, derive_seed
from outwit.plugins.agents.events import Attempts
from outwit.plugins.agents.perception import Watcher
from outwit.plugins.agents.sections import Columns, as_columns, from_columns, lookup
from outwit.plugins.agents.system import System
from outwit.plugins.agents.systems import Systems
from outwit.plugins.behaviour import Behaviour, Brain
from outwit.plugins.cover.behaviours.mind import Control, Mind
from outwit.plugins.cover.behaviours.trees import SavedTree, Trees, saved_tree
from outwit.plugins.cover.tactics.agent import TacticalAgent, state_of
from outwit.plugins.space.geometry.points import as_number
from outwit.saving import Record

_INTERVAL = 0.25
# In `_FRAME` seconds, so many agents may take their turns. A longer frame has more in proportion.
_TURNS, _FRAME = 120, 1 / 60
# Turns that are late are made up at this many times the usual rate.
_CATCH_UP = 2
# Besides, one agent in so many may answer an event, within these limits. One shot wakes an army.
_AGENTS_PER_ANSWER, _FEWEST_ANSWERS, _MOST_ANSWERS = 12, 4, 60
# Their orders may cost this much `Mind.work`, and 1 more for so many agents, up to a limit.
_WORK, _AGENTS_PER_WORK, _MOST_WORK = 3, 50, 16
_GOLDEN = (math.sqrt(5) - 1) / 2


@attrs.frozen
class _SavedMind(Record):
    agent: int
    tree: int
    brain: dict[str, Any]
    control: Control
    thought_at: float = attrs.field(validator=ge(0))


@attrs.frozen
class _Section(Record):
    """`agents` are in the order of their turns, and `woken` has ids."""

    interval: float = _INTERVAL
    clock: float = attrs.field(default=0.0, validator=ge(0))
    turns_due: float = attrs.field(default=0.0, validator=ge(0))
    trees: list[SavedTree] = attrs.field(factory=list)
    agents: Columns = attrs.field(factory=dict)
    woken: list[int] = attrs.field(factory=list)


class Behaviours(System):
    """Runs the agents' behaviours. They think in turns, and at once when an event wakes them."""

    name = "behaviours"
    is_optional_in_saves = True

    def __init__(self, systems: Systems) -> None:
        self._systems, self._trees = systems, Trees(systems.pipelines)
        self._interval, self._clock, self._turns_due = _INTERVAL, 0.0, 0.0
        # Both are queues, whose first mind thinks next.
        self._turns: dict[Mind, None] = {}
        self._woken: dict[Mind, None] = {}
        self._has_newcomers = False
        systems.perception.on_noise.append(self._hear)

    @property
    def interval(self) -> float:
        """The seconds between an agent's turns. With 0, each thinks in every frame."""
        return self._interval

    @interval.setter
    def interval(self, seconds: float) -> None:
        self._interval = as_number(seconds, "interval", 0)

    def brain(self, agent: TacticalAgent) -> Brain | None:
        """The brain of an agent that has a behaviour, which can `explain()` what it is doing."""
        mind: Mind | None = state_of(agent).mind
        return mind.brain if mind else None

    def find(self, source: Any) -> Behaviour | None:
        """The tree of a preset's name, a path or a table, which is loaded only once."""
        return None if source is None else self._trees.find(source)

    def assign(self, agent: TacticalAgent, source: Any) -> None:
        """Give an agent a behaviour, or None. The one that it has already goes on undisturbed."""
        tree, old = self.find(source), self.brain(agent)
        if tree is not (old and old.behaviour):
            self._start(agent, source, tree)

    def agent_removed(self, agent: TacticalAgent) -> None:
        if self.brain(agent) is not None:
            # An error in an action's `finally` must not keep the other systems from letting go.
            events = self._systems.scene.events
            try:
                with events.held(deliver=events.defer):
                    self._start(agent, None, None)
            except Exception as error:
                events.defer([_Raise(error)])

    def wants_event(self, agent: TacticalAgent, name: str) -> bool:
        return name != "heard" and state_of(agent).mind is not None

    def agent_event(self, agent: TacticalAgent, name: str, *arguments: Any) -> None:
        if (mind := state_of(agent).mind) is not None:
            mind.hear_of(name, arguments)

    def step(self, dt: float) -> None:
        """Let agents think. Callbacks wait until all have, so an order there is the game's."""
        if not self._turns:
            return
        self._clock += dt
        share = dt / self._interval if self._interval else 1.0
        count = len(self._turns)
        self._turns_due = min(self._turns_due + share * count, count)
        if self._has_newcomers:
            self._mix_turns()
        frames = max(dt / _FRAME, 1.0)
        work = frames * min(_WORK + count / _AGENTS_PER_WORK, _MOST_WORK)
        answers = frames * min(max(count / _AGENTS_PER_ANSWER, _FEWEST_ANSWERS), _MOST_ANSWERS)
        turns = min(math.ceil(_CATCH_UP * share * count), frames * _TURNS)
        with Attempts() as attempt, self._systems.scene.events.held(deliver=attempt.each):
            have_thought, work = self._think_woken(answers, work, attempt)
            self._take_turns(have_thought, turns, work, attempt)

    def save(self) -> _Section:
        ids, numbers = self._systems.roster.ids, dict[Behaviour, int]()
        trees, agents = list[SavedTree](), list[_SavedMind]()
        for mind in self._turns:
            assert mind.brain is not None
            if (tree := mind.brain.behaviour) not in numbers:
                numbers[tree] = len(trees)
                trees.append(saved_tree(mind.source, tree))
            state = mind.brain.to_save(), mind.control, mind.thought_at
            agents.append(_SavedMind(ids[mind.agent], numbers[tree], *state))
        woken = [ids[mind.agent] for mind in self._woken]
        timing = self._interval, self._clock, self._turns_due
        return _Section(*timing, trees, as_columns(agents), woken)

    def load(self, data: Any, version: int) -> None:
        section, minds = convert(data, _Section), dict[int, Mind]()
        self.interval, self._clock = section.interval, section.clock
        self._turns_due = section.turns_due
        trees = {row: (each, self._trees.load(each)) for row, each in enumerate(section.trees)}
        for saved in from_columns(section.agents, _SavedMind):
            if saved.agent in minds or saved.thought_at > self._clock:
                raise InputError(f"the agent with the id {saved.agent} is out of place")
            agent = self._systems.roster.agent(saved.agent)
            source, tree = lookup(trees, saved.tree, "tree")
            mind = minds[saved.agent] = self._start(agent, source.name or source.table, tree)
            mind.control, mind.thought_at = saved.control, saved.thought_at
            assert mind.brain is not None
            with at_key("agents", saved.agent):
                mind.brain.from_save(saved.brain, agent)
        self._woken = dict.fromkeys(lookup(minds, number) for number in section.woken)

    def _start(self, agent: TacticalAgent, source: Any, tree: Behaviour | None) -> Mind:
        state = state_of(agent)
        if state.mind is None:
            state.mind = state.controller.commander = Mind(agent, self._wake)
        mind: Mind = state.mind
        # Callbacks run once the agent has its new tree.
        with self._systems.scene.events.held():
            try:
                mind.stop()
            finally:
                self._turns.pop(mind, None)
                self._woken.pop(mind, None)
                mind.source, mind.brain, mind.control.is_overruled = source, None, False
                if tree is not None:
                    seed = derive_seed(self._systems.scene.seed, "behaviour", state.queries.id)
                    mind.brain, mind.thought_at = Brain(tree, seed=seed), self._clock
                    self._turns[mind] = self._woken[mind] = None
                    self._has_newcomers = True
                self._systems.trace(agent, "thought")
        return mind

    def _hear(self, watchers: Sequence[Watcher], tag: str) -> None:
        for watcher in watchers if self._turns else ():
            if (mind := state_of(watcher.agent).mind) is not None:
                mind.wake_for_noise(tag)

    def _wake(self, mind: Mind) -> None:
        self._woken[mind] = None

    def _mix_turns(self) -> None:
        """Spread out agents with neighbouring ids, who tend to be alike and to be busy together.

        The next to think stays the next, and a queue that is already mixed stays as it is.
        """
        ids, first = self._systems.roster.ids, next(iter(self._turns))
        phases = {mind: (ids[mind.agent] - ids[first.agent]) * _GOLDEN % 1 for mind in self._turns}
        self._turns = dict.fromkeys(sorted(phases, key=phases.__getitem__))
        self._has_newcomers = False

    def _think_woken(self, most: float, work: float, attempt: Attempts) -> tuple[set[Mind], float]:
        """Return the minds that have thought, and the work that is left. The others stay woken."""
        have_thought = set[Mind]()
        for mind in list(self._woken):
            if work <= 0 or len(have_thought) >= most:
                break
            if mind in self._woken:
                del self._woken[mind]
                have_thought.add(mind)
                work -= attempt(mind.think, self._clock) or 0
        return have_thought, work

    def _take_turns(
        self, have_thought: set[Mind], most: float, work: float, attempt: Attempts
    ) -> None:
        """The first that is due always has its turn, however many events there are."""
        turns, clock = self._turns, self._clock
        for mind in list(itertools.islice(turns, int(min(self._turns_due, most)))):
            self._turns_due -= 1
            if mind in turns:
                turns[mind] = turns.pop(mind)
                if mind not in have_thought:
                    self._woken.pop(mind, None)
                    work -= attempt(mind.think, clock) or 0
            if work <= 0:
                break


@attrs.frozen
class _Raise:
    """An event that raises an error which had to wait."""

    error: Exception

    def __call__(self) -> None:
        raise self.error
