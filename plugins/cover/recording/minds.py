"""Following the agents' behaviours, for a tape."""

from __future__ import annotations

from typing import Any

import attrs

from outwit import Decision
from outwit.plugins.behaviour import Brain
from outwit.plugins.cover.recording.log import Event
from outwit.plugins.cover.recording.tape import Tape
from outwit.plugins.cover.recording.trees import NO_TREE, TreeState, tree_state
from outwit.plugins.cover.tactics import TacticalAgent


@attrs.define
class _Watched:
    """`logged` is the log's total when the agent began to think, and None at other times."""

    brain: Brain
    was_tracing: bool
    state: TreeState = NO_TREE
    switches: list[Decision] = attrs.Factory(list)
    logged: int | None = None


class MindWatcher:
    """Has each brain trace its tests, and keeps its tree whenever it does something else."""

    def __init__(self, tape: Tape, behaviours: Any) -> None:
        self._tape, self._behaviours = tape, behaviours
        self._watched: dict[TacticalAgent, _Watched] = {}

    def before_thought(self, agent: TacticalAgent) -> None:
        """The agent is about to tick its tree."""
        if watched := self._watched.get(agent):
            watched.logged = self._tape.log.total

    def after_thought(self, agent: TacticalAgent, now: float) -> None:
        """The agent has ticked or stopped its tree, or has been given another."""
        brain, watched, tape = self._behaviours.brain(agent), self._watched.get(agent), self._tape
        if watched is not None and watched.brain is not brain:
            self.forget(agent)
            tape.tracks[agent].trees.set(now, NO_TREE, tape.start)
            watched = None
        if brain is None:
            return
        if watched is None:
            watched = self._watched[agent] = _Watched(brain, brain.is_tracing)
            brain.is_tracing = True
        caused = 0 if watched.logged is None else tape.log.total - watched.logged
        watched.logged, doing = None, agent.doing
        if watched.state.tree is None or doing != watched.state.doing or caused:
            self._note(agent, watched, now, caused)

    def forget(self, agent: TacticalAgent) -> None:
        """Leave the agent's brain as it was found."""
        if watched := self._watched.pop(agent, None):
            watched.brain.is_tracing = watched.was_tracing

    def close(self) -> None:
        """Forget every agent."""
        for agent in list(self._watched):
            self.forget(agent)

    def _note(self, agent: TacticalAgent, watched: _Watched, now: float, caused: int) -> None:
        """Keep the tree as it is. Its events go before those that the thought has caused."""
        tape, before = self._tape, watched.state
        state, switches = tree_state(watched.brain, agent.doing, before, tape.words)
        is_new = (state.doing, state.running) != (before.doing, before.running)
        state = (
            state._replace(began=now)
            if is_new
            else state._replace(why=before.why, began=before.began)
        )
        tape.tracks[agent].trees.set(now, state, tape.start)
        for decision in switches:
            if decision not in watched.switches and (best := decision.best) is not None:
                text = f"chose {best.candidate!s:.80}, which scores {best.score:.3g}"
                tape.log.add(Event(now, "decision", text, decision, agent), caused)
        if state.doing and is_new:
            text = " > ".join(state.doing) + (f", because {state.why}" if state.why else "")
            tape.log.add(Event(now, "behaviour", text, None, agent), caused)
        watched.state, watched.switches = state, switches
