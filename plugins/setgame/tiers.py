"""Difficulty tiers, the settings that choose one, and rubber-banding."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import attrs

from outwit import InputError, at_key, convert, read_table, reading, unknown

_log = logging.getLogger("outwit")
_BUNDLED = Path(__file__).with_name("ai_difficulty.json")


@attrs.frozen
class Tier:
    """How slow and how fallible an opponent is. The aliases are the keys of the file."""

    min_delay: float = attrs.field(alias="minDelaySec")
    max_delay: float = attrs.field(alias="maxDelaySec")
    miss_rate: float = attrs.field(alias="missRate")
    false_start_rate: float = attrs.field(alias="falseStartRate")

    def __attrs_post_init__(self) -> None:
        for field in attrs.fields(Tier):
            value, is_rate = getattr(self, field.name), field.name.endswith("rate")
            if value < 0 or (is_rate and value > 1):
                wanted = "a rate from 0 to 1" if is_rate else "a delay of 0 or more"
                with at_key(str(field.alias)):
                    raise InputError(f"expected {wanted}, got {value:g}")
        if self.min_delay > self.max_delay:
            raise InputError(
                f"minDelaySec, {self.min_delay:g}, is above maxDelaySec, {self.max_delay:g}"
            )


def read_tiers(path: Path) -> dict[str, Tier]:
    """The tiers of a file, by their names in lower case."""
    tiers: dict[str, Tier] = {}
    with reading(path):
        for name, table in read_table(path, needs_format=False).items():
            with at_key(name):
                if name.lower() in tiers:
                    raise InputError("the tier appears twice")
                tiers[name.lower()] = convert(table, Tier)
    return tiers


@attrs.frozen(kw_only=True)
class SetSettings:
    """The `[settings]` of a Set pipeline.

    Parameters:
        difficulty: The tier to play at, unless a scan is given another.
        difficulty_file: A file of tiers, in place of the bundled `ai_difficulty.json`.
        miss: What a miss does: "skip" the set, or make a "wrong_claim".
    """

    difficulty: str = "medium"
    difficulty_file: Path | None = None
    miss: Literal["skip", "wrong_claim"] = "skip"
    _tiers: Mapping[str, Tier] = attrs.field(init=False, repr=False)
    _stand_ins: dict[str, Tier] = attrs.field(init=False, factory=dict, repr=False, eq=False)

    @_tiers.default
    def _read(self) -> Mapping[str, Tier]:
        return read_tiers(self.difficulty_file or _BUNDLED)

    def tier(self, name: str | None = None) -> Tier:
        """A tier by name, in any letter case. An unknown name gives Medium, and a warning."""
        key = (name or self.difficulty).lower()
        if key not in self._tiers and key not in self._stand_ins:
            source = self.difficulty_file or _BUNDLED.name
            _log.warning("%s: Medium is used for the %s", source, unknown("tier", key, self._tiers))
            self._stand_ins[key] = self._tiers.get("medium") or read_tiers(_BUNDLED)["medium"]
        return self._tiers.get(key) or self._stand_ins[key]


@attrs.define
class RubberBand:
    """Eases an opponent off while it is ahead, and never makes it harder than its own tier.

    It plays Easy from a lead of 3 until that is back to 1, and otherwise Medium from a lead of 1.

    >>> band = RubberBand("hard")
    >>> [band.difficulty(lead) for lead in (0, 1, 2, 3, 2, 1, 0)]
    ['hard', 'medium', 'medium', 'easy', 'easy', 'medium', 'hard']
    """

    base: str
    _easing: bool = attrs.field(default=False, init=False)

    def difficulty(self, lead: int) -> str:
        """The tier for the next scan, given the opponent's score less the player's."""
        self._easing = lead >= 3 or (self._easing and lead > 1)
        if self._easing or self.base.lower() == "easy":
            return "easy"
        return "medium" if lead >= 1 else self.base.lower()
