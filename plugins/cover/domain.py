"""The cover domain, which tells the pipeline how to batch, filter and show hiding spots."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, Protocol

import attrs
import numpy as np
from numpy.typing import NDArray

from outwit import (
    Choice,
    Decision,
    Domain,
    InputError,
    Map,
    Outcome,
    Pipeline,
    PositionRows,
    Provider,
    hookimpl,
    hookspec,
)
from outwit.plugins.agents.subjects import BUILT_IN
from outwit.plugins.agents.system import System
from outwit.plugins.cover.behaviours import AgentHost
from outwit.plugins.cover.hide_and_seek.episode import Episode, hide_and_seek
from outwit.plugins.cover.hide_and_seek.options import CoverOptions
from outwit.plugins.cover.hide_and_seek.replay import record_episode
from outwit.plugins.cover.inspector_map import map_of
from outwit.plugins.cover.query.candidates import Candidate, Candidates, join_batches, take_rows
from outwit.plugins.cover.query.context import CoverContext, internals_of
from outwit.plugins.cover.query.settings import CoverSettings
from outwit.plugins.cover.query.spot import HidingSpot, as_spots
from outwit.plugins.cover.scenario import Scenario
from outwit.plugins.space.formats.loading import LevelHooks
from outwit.plugins.space.geometry.frame import Frame, direction_to_file
from outwit.plugins.space.geometry.points import Bools, in_words
from outwit.plugins.space.geometry.tolerances import APART, ON, WELD
from outwit.plugins.space.level.level import internals_of as level_internals


class CoverHooks(LevelHooks, Protocol):
    """The hooks that the cover domain adds."""

    @hookspec
    def outwit_systems(self) -> Iterable[type[System]]:
        """Return system classes, which a world may then be given by name."""


class Cover(Domain[CoverContext, Candidates]):
    """Where to hide from threats, and the way there."""

    name = "cover"
    seats_everyone, seats_differ = True, False
    settings_type = CoverSettings
    scenario_type = Scenario
    batch_type = Candidates
    bundled_scenario = Path(__file__).parent / "demo" / "scenario.toml"
    options_type = CoverOptions
    seats = 1
    edge_cases = tuple(sorted(Path(__file__).parent.glob("edge_cases/*.toml")))
    hooks = CoverHooks
    behaviour_host = AgentHost
    key = "Positions are (x, y, z), in metres."
    refusals = MappingProxyType(
        {
            "no route": "the agent has no route there, within the longest that it may take",
            "area": "it is outside the area of the search",
            "in a shut door": "it is in a shut door",
            "in a hazard": "it is in a hazard",
            "reserved": "it is too near a spot that a squadmate has reserved",
            "an ally's": "an ally has that spot",
            "taken": "someone else stands on that tile, or is going to stop there",
        }
    )

    def context(
        self, scenario: Scenario, pipeline: Pipeline, *, seed: int, folder: Path
    ) -> CoverContext:
        return scenario.context(pipeline, seed, folder)

    def implied_settings(self, providers: Sequence[Provider]) -> Mapping[str, Any]:
        names = dict.fromkeys(filter(None, map(_destination_of, providers)))
        return {"destinations": list(names)} if names else {}

    def join(self, context: CoverContext, batches: Sequence[Candidates]) -> Candidates:
        return join_batches(batches, context.level, context.navigation)

    def take(self, batch: Candidates, rows: NDArray[np.intp]) -> Candidates:
        return take_rows(batch, rows)

    def accepts(self, context: CoverContext, candidates: Candidates) -> dict[str, Bools]:
        internals, positions = internals_of(context), candidates.positions
        filters = {"no route": context.routes(candidates).reachable}
        filters |= internals.occupancy.filters(positions)
        if context.area is not None:
            offsets = positions - context.centre
            filters["area"] = np.hypot(offsets[:, 0], offsets[:, 1]) <= context.search_radius + ON
        if internals.services.doors:
            # The agent's routes lead through the doors that it may open, but it cannot stop in one.
            services = attrs.evolve(internals.services, doors=frozenset())
            standing = services.navigation(context.agent, context.level)
            filters["in a shut door"] = standing.nearest(positions, WELD, WELD)[1]
        return filters

    def key_of(self, candidate: Candidate) -> tuple[int, ...]:
        return tuple(round(each / APART) for each in candidate.position.tolist())

    def finish(self, context: CoverContext, choices: Sequence[Choice]) -> Sequence[Choice]:
        spots = as_spots(context, choices) if choices else []
        internals_of(context).release()
        return spots

    def to_json(self, choice: Choice) -> dict[str, Any]:
        keys = {"position": choice.candidate.position, "normal": choice.candidate.normal}
        if isinstance(choice, HidingSpot):
            keys |= {
                "hidden": choice.hidden,
                "stance": choice.stance,
                "path": choice.path.points,
                "path_length": choice.path.length,
                "peek_sides": choice.peek_sides,
                "peek_left_position": choice.peek_left_position,
                "peek_right_position": choice.peek_right_position,
            }
        return keys

    def to_text(self, candidate: Candidate) -> str:
        return in_words(candidate.position.round(2))

    def to_columns(self, choice: Choice) -> dict[str, str]:
        assert isinstance(choice, HidingSpot)
        return {
            "position": self.to_text(choice.candidate),
            "hidden": choice.stance if choice.hidden else "no",
            "route": f"{choice.path.length:.1f} m",
            "peek": ", ".join(choice.peek_sides) or "-",
        }

    def simulate(
        self, pipelines: Sequence[Pipeline], *, seed: int, options: CoverOptions
    ) -> Outcome:
        return hide_and_seek(pipelines, options, seed)

    def replay(
        self, pipelines: Sequence[Pipeline], path: Path, *, seed: int, options: CoverOptions
    ) -> None:
        if path.suffix.lower() in (".html", ".htm"):
            record_episode(Episode(pipelines[0], options, seed)).report(path)
            return
        if path.suffix.lower() != ".gif":
            raise InputError(f"{path}: a replay's name must end in .gif or .html")
        from outwit.plugins.cover.plot import plot_replay

        title = pipelines[0].name + (f" on {options.level.name}" if options.level else "")
        plot_replay(Episode(pipelines[0], options, seed), title, path)

    def to_position(self, context: CoverContext, candidates: Sequence[Candidate]) -> PositionRows:
        level = level_internals(context.level).lineage.file_name or "one with no file"
        return [("Level", [level])]

    def to_map(self, context: CoverContext, candidates: Sequence[Candidate]) -> Map:
        return map_of(context, candidates)

    def plot(self, decision: Decision, path: Path) -> None:
        from outwit.plugins.cover.plot import plot_decision

        plot_decision(decision, path)


def _destination_of(provider: Provider) -> str | None:
    """The subject that a provider is aimed at; None for the agent or for a built-in default."""
    field = attrs.fields_dict(type(provider)).get("subject")
    name = getattr(provider, "subject", None)
    is_default = name == "agent" or (name in BUILT_IN and field and name == field.default)
    return name if isinstance(name, str) and not is_default else None


class InFileUnits(Cover):
    """The cover domain, but printing positions in the coordinates of the level's file."""

    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        if frame != Frame():
            self.key = "Positions are in the units of the level's file. Routes are in metres."

    def to_json(self, choice: Choice) -> dict[str, Any]:
        keys = super().to_json(choice)
        position_keys = [key for key in keys if key == "path" or key.endswith("position")]
        keys |= {
            key: self._frame.to_file(keys[key]) for key in position_keys if keys[key] is not None
        }
        return keys | {"normal": direction_to_file(self._frame, keys["normal"])}

    def to_text(self, candidate: Candidate) -> str:
        place = self._frame.to_file(candidate.position).round(7 if self._frame.origin else 2) + 0.0
        return f"({', '.join(f'{value:.11g}' for value in place)})"


@hookimpl
def outwit_domains() -> list[Cover]:
    return [Cover()]
