"""Which public names the benchmark leaves out, and why. It fails if one is not accounted for."""

import importlib
import inspect

import click

from benchmarks.breadth import other_calls, world_calls
from benchmarks.breadth.commands import COMMANDS, UNTIMED
from outwit.cli import main

PLUGINS = ("cover", "behaviour", "utility", "games", "cards", "memory", "setgame", "lab")
MODULES = ("outwit", "outwit.saving", *(f"outwit.plugins.{name}" for name in PLUGINS))

# A name stands for a function, a method, or every method of a class.
HOOKS = """
Action CardFiles Clause Cover Crowd Curve Domain FactScorer Game Hint Host InFileUnits Kind
LevelFormat Map Points Provider Recording.actor_added Recording.actor_removed Recording.agent_added
Recording.agent_event Recording.agent_removed Recording.level_changed Recording.markers_added
Recording.step Reporter Rules Run Saveable Scorer Screen State System Task Terminal Tick
UtilityCrowd VirtualMatch
"""
"""What a plugin implements or is handed, and outwit calls. The calls that reach them are timed."""

TRIVIAL = """
Behaviour.to_table Board Brain.stop Candidate.for_each Candidates.from_points Card.parse
CardContext.at CardPool.get CardPool.script_for CardPool.tests_of Catalogue Chooser.reset Condition
Context CoverContext.distances CoverContext.heights CoverContext.known_facts
CoverContext.known_subjects CoverContext.subject Deck.draw Explanation.added Frame GameContext
Level.named Line.own_steps MemoryAI.cancel MemoryAI.removed MemoryAI.seen MemoryAI.tick
Navigation.place NodeReport.to_json Outcome.of_scores Pipeline.action Question Recording.events
Recording.note Recording.stop Results.win_rate Routes.path RubberBand.difficulty Scanner.cancel
Search.cancel Session.claim Session.flip SetContext.of Squad.is_free Subject
TacticalAgent.cancel_search TacticalAgent.stop_action Toolkit.find Toolkit.offered UtilityContext
Whereabouts.sample World.relation World.system action as_seconds at_key blame card_hint derive_rng
derive_seed derive_uniform emit find_fact formation_offset in_cone is_set member_names member_of
outline pairs_text peaked provider quote reading referenced_path ring_points rising scorer
seed_or_new unknown value_text when_table
"""
"""A lookup, a conversion or a few steps of arithmetic."""

WITHIN_OTHERS = """
Brain.to_save CardAI.decide CardPool.including Chooser.context Chooser.to_save Decision.perform
GameAI.decide GameAI.think MemoryAI.context MemoryAI.save Pipeline.run_all Pipeline.select
Senses.load Timeline attributes_of build_kernels checked_context choose_lands convert deal
from_open_spiel import_set lawful_blocks pack random_move read_bytes read_table read_text read_when
run_to_end set_attributes unpack write_atomically
CardPool.with_file HintRow Vocabulary run_hints
"""
"""Timed as a part of another call, or by another benchmark."""


def public_names():
    """Each public function, and each public method under the class that defines it."""
    for module in map(importlib.import_module, MODULES):
        for name, value in ((name, getattr(module, name)) for name in module.__all__):
            if inspect.isfunction(value):
                yield name
            elif inspect.isclass(value):
                for _, method in inspect.getmembers(value, inspect.isroutine):
                    is_ours = (getattr(method, "__module__", None) or "").startswith("outwit")
                    if is_ours and "._" not in getattr(method, "__qualname__", "._"):
                        yield method.__qualname__


def command_names():
    context = click.Context(main)

    def below(group, words):
        for name in group.list_commands(context):
            command = group.get_command(context, name)
            if hasattr(command, "list_commands"):
                yield from below(command, [*words, name])
            else:
                yield " ".join([*words, name])

    return below(main, [])


def missing():
    """The public names and commands that are neither timed nor listed."""
    rows = [*world_calls.IN_PLAY, *world_calls.BETWEEN_PLAY]
    rows += [row for make in (*other_calls.IN_PLAY, *other_calls.BETWEEN_PLAY) for row in make(1)]
    listed = {*HOOKS.split(), *TRIVIAL.split(), *WITHIN_OTHERS.split()}
    known = {row.split(",")[0] for row in rows} | listed | {*COMMANDS, *UNTIMED}
    names = {*public_names(), *command_names()}
    return {name for name in names - known if name.split(".")[0] not in listed}
