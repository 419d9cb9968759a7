"""Ambushes: a provider, a scorer, an action and a preset for cover; a hint and a card for cards."""

from pathlib import Path

import outwit
from outwit.plugins.cards import CardSet
from outwit_ambush.cards import halve_life
from outwit_ambush.cover import LieInWait, SideOn, Wayside

HERE = Path(__file__).parent


@outwit.hookimpl
def outwit_providers() -> list[type[outwit.Provider]]:
    return [Wayside]


@outwit.hookimpl
def outwit_scorers() -> list[type[outwit.Scorer]]:
    return [SideOn]


@outwit.hookimpl
def outwit_actions() -> list[type[outwit.Action]]:
    return [LieInWait]


@outwit.hookimpl
def outwit_hints() -> list[type[outwit.Hint]]:
    return [halve_life]


@outwit.hookimpl
def outwit_card_sets() -> list[CardSet]:
    return [CardSet("traps", [HERE / "traps.toml"])]


@outwit.hookimpl
def outwit_pipelines() -> dict[str, Path]:
    return {"cover/ambush": HERE / "ambush.toml"}
