"""The options of a game of hide and seek."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import attrs

from outwit import Toolkit
from outwit.plugins.cover.hide_and_seek.arena import Arena
from outwit.plugins.space.formats.loading import load_with_options
from outwit.plugins.space.geometry.points import number, positive

_DEMO_LEVEL = Path(__file__).parents[1] / "demo" / "depot.toml"


@attrs.frozen(kw_only=True, slots=False)
class CoverOptions:
    """The options of a game of hide and seek.

    Parameters:
        level: A level file of any format; by default the demo's.
        level_options: The options of the level's format, as a table.
        agents: How many agents hide.
        seekers: How many seekers look for them.
        head_start: The seconds for which the seekers stand and count, with their eyes shut.
        seconds: How long the seekers then seek.
        chase_speed: A seeker's speed when chasing, in metres a second. It patrols at 60% of that
            speed. An agent runs at 3.5.
        view_range: How far a seeker sees, in metres.
        fov: The full width of a seeker's view cone, in degrees.
        seeking: What seekers do when they see nobody. With "patrol" they wander around their last
            sighting. With "search" they go where the agents most likely are, as a squad with senses
            and the pipeline `cover/search`.
    """

    level: Path | None = None
    level_options: Mapping[str, Any] = attrs.field(factory=dict)
    agents: int = attrs.field(default=1, validator=number(1, 100))
    seekers: int = attrs.field(default=2, validator=number(1, 100))
    head_start: float = attrs.field(default=8.0, validator=number(0, 86_400))
    seconds: float = attrs.field(default=30.0, validator=number(0.1, 86_400))
    chase_speed: float = attrs.field(default=2.5, validator=positive)
    view_range: float = attrs.field(default=30.0, validator=positive)
    fov: float = attrs.field(default=110.0, validator=number(0, 360))
    seeking: Literal["patrol", "search"] = "patrol"

    def arena(self, toolkit: Toolkit) -> Arena:
        """The arena, loaded once. It is pickled with the options, so a worker needs no file."""
        if "_arena" not in vars(self):
            level = load_with_options(self.level or _DEMO_LEVEL, toolkit, self.level_options)
            vars(self)["_arena"] = Arena.of(level)
        arena: Arena = vars(self)["_arena"]
        return arena
