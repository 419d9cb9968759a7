"""Which public names the benchmark leaves out, and why. It fails if one is not accounted for.

`Name()` is a class's constructor, and `Name.<property>` is all of its properties. In a list, a
class's bare name stands for all that it has.
"""

import importlib
import inspect
import sys

import click

from benchmarks.breadth import other_calls, world_calls
from benchmarks.breadth.commands import COMMANDS
from docs.reference import MODULES
from outwit.cli import main

HOOKS = """
Action CardFiles Clause Cover Crowd Curve Domain FactScorer Game Hint Host InFileUnits Kind
LevelFormat Map Points Provider Recording.actor_added Recording.actor_removed Recording.agent_added
Recording.agent_event Recording.agent_removed Recording.level_changed Recording.markers_added
Recording.step Reporter Rules Run Saveable Scorer Screen State System Task Terminal Tick
ToolkitOption UtilityCrowd VirtualMatch
"""
"""What a plugin implements or is handed, and outwit calls. Its cost is that of the caller."""

TRIVIAL = """
Actor Belief() Board.<property> Board.check Brain.<property> BulletHits Candidate.for_each
Candidates.from_points Card.parse CardAI() CardContext CardPool.<property> CardPool.get
CardPool.script_for CardPool.tests_of Catalogue Chooser.<property> Chooser.reset Condition Context
CoverContext.distances CoverContext.heights CoverContext.known_subjects Decision.<property> Deck
Door Explanation.added Frame GameAI() GameContext HidingSpot Hits Interrupted Level.named Line
MemoryAI() MemoryAI.<property> MemoryAI.cancel MemoryAI.removed MemoryAI.seen MemoryContext
NodeReport Obstacle Outcome Pipeline.action Play Question Results.win_rate Routes() Routes.path
RubberBand.difficulty Scanner() Scanner.cancel Search() Search.<property> Search.cancel
Session.<property> Slot Squad.<property> Squad.is_free Status Sun TacticalAgent.cancel_search
TacticalAgent.stop_action Toolkit.<property> Toolkit.find Toolkit.offered UtilityChoice
UtilityContext.known_facts UtilityContext.known_subjects UtilityContext.targets Whereabouts.sample
World.relation World.system action as_seconds at_key blame card_hint decision_options derive_rng
derive_seed derive_uniform distinct_rows emit find_fact formation_offset in_cone is_set json_option
lawful_blocks
member_names member_of note pairs_text parse_options peaked plot_option print_json print_table
provider quote reading referenced_path ring_points rising say scorer seed_option seed_or_new unknown
value_text when_table
"""
"""A lookup, a conversion, a few steps of arithmetic, or a line of output."""

WITHIN_OTHERS = """
Board() Board.take Brain.to_save CardPool.including Chooser.context Chooser.to_save CoverContext()
Decision.perform HintRow.run MemoryAI.context MemoryAI.save Pipeline() Pipeline.run_all
Pipeline.select Recording() Senses() Session.claim SetContext.of Subject()
Thinking() Timeline.report Vocabulary() Vocabulary.find Vocabulary.get Vocabulary.read
Vocabulary.row Vocabulary.rows Vocabulary.spelling attributes_of choose_lands convert pack
random_move read_bytes read_table read_text read_when run_to_end set_attributes unpack
write_atomically
"""
"""Timed as a part of another call. `unreached` checks that."""

ELSEWHERE = {
    "build-kernels": "it runs once for a release, and takes as long as the C compiler does",
    "build_kernels": "it is the command `build-kernels`",
    "decide": "it is most of the commands `run`, `demo` and `cover find`",
    "checks": "it runs among a plugin's tests, and takes as long as the plugin's components do",
    "check_component": "it is one of the `checks`",
    "from_open_spiel": "it needs OpenSpiel",
    "Timeline.in_frame": "it makes the page of `Timeline.report`, for a notebook",
}


def public_code():
    """The code of each public function, constructor and method, by name. Properties have None."""
    for module in map(importlib.import_module, MODULES):
        for name, value in ((name, getattr(module, name)) for name in module.__all__):
            if inspect.isfunction(value):
                yield name, code_of(value)
            elif inspect.isclass(value):
                yield from members_of(value)


def members_of(kind):
    """A method goes under the class that defines it. A constructor that attrs wrote is left out."""
    constructor = code_of(getattr(kind, "__attrs_post_init__", kind.__init__))
    if constructor and not constructor.co_filename.startswith("<") and is_ours(kind.__init__):
        yield f"{kind.__name__}()", constructor
    if world_calls.properties_of(kind):
        yield f"{kind.__name__}.<property>", None
    for _, method in inspect.getmembers(kind, inspect.isroutine):
        if is_ours(method) and "._" not in getattr(method, "__qualname__", "._"):
            yield method.__qualname__, code_of(method)


def is_ours(function):
    return (getattr(function, "__module__", None) or "").startswith("outwit")


def code_of(function):
    return getattr(inspect.unwrap(function), "__code__", None)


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


def public_names():
    return {*dict(public_code()), *command_names()}


def levelless_calls():
    makers = (*other_calls.IN_PLAY, *other_calls.BETWEEN_PLAY)
    return {row: call for make in makers for row, call in make(1).items()}


def timed_names():
    """A row that has a class's name times its constructor."""
    rows = [*world_calls.IN_PLAY, *world_calls.BETWEEN_PLAY, *levelless_calls(), *COMMANDS]
    return {row.split(",")[0] + ending for row in rows for ending in ("", "()")}


def listed_names():
    return {*HOOKS.split(), *TRIVIAL.split(), *WITHIN_OTHERS.split(), *ELSEWHERE}


def owner_of(name):
    return name.split(".")[0].removesuffix("()")


def missing():
    """The public names and commands that are neither timed nor listed."""
    listed = listed_names()
    return {name for name in public_names() - timed_names() if not {name, owner_of(name)} & listed}


def stale():
    """The listed names that are no longer public."""
    names = public_names()
    return listed_names() - names - set(map(owner_of, names))


def unreached(new_stage):
    """The names of `WITHIN_OTHERS` that no timed call runs. Setting a call up does not count."""
    called = set()

    def trace(call, *arguments):
        sys.setprofile(lambda frame, *_: called.add(frame.f_code))
        try:
            call(*arguments)
        finally:
            sys.setprofile(None)

    for call in levelless_calls().values():
        trace(call)
    for call in (world_calls.IN_PLAY | world_calls.BETWEEN_PLAY).values():
        trace(call, new_stage())
    return set(WITHIN_OTHERS.split()) - {name for name, code in public_code() if code in called}
