"""`outwit tune` and `outwit new-plugin`."""

from __future__ import annotations

import contextlib
import math
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import outwit
from outwit.cli.games import INTERRUPTED, progress, simulation_options
from outwit.cli.plugins import LoadsPipelines
from outwit.cli.results import estimate_columns
from outwit.commands import FILE, note, parse_options, print_json, print_table, say
from outwit.commands.options import load_pipelines

if TYPE_CHECKING:
    from outwit.plugins.lab.tuning.search import Tuned
    from outwit.plugins.lab.tuning.study import Goal

# A win rate is reached if its interval comes this near to the one that is wanted.
_NEAR_ENOUGH = 0.03


@click.command("new-plugin")
@click.argument("name")
@click.option(
    "--kind",
    type=click.Choice(["cover", "game", "system"]),
    default="cover",
    show_default=True,
    help="Components for cover, a turn-based game, or a system for worlds.",
)
def new_plugin(name: str, kind: str) -> None:
    """Start a plugin package in the folder NAME, with working code and tests."""
    from outwit.plugins.lab.scaffold import write_plugin

    command = write_plugin(folder := Path(name), kind)
    steps = (f"cd {folder}", 'pip install -e ".[test]"', "python -m pytest", command)
    say(f"Wrote {folder}. To try it:\n" + "".join(f"\n  {step}" for step in steps))


@click.command(cls=LoadsPipelines)
@click.argument("pipeline")
@click.option("--against", multiple=True, metavar="PIPELINE", help="An opponent.")
@click.option("--win-rate", type=click.FloatRange(0, 1), help="The share of games to win, as 0.7.")
@click.option("--minimize", metavar="METRIC", help="A metric of the game to lower.")
@click.option("--maximize", metavar="METRIC", help="One to raise.  [default: win_rate]")
@click.option(
    "--vary",
    multiple=True,
    metavar="NAME[=RANGE]",
    help="What may change, as scorers.ID.weight, settings.NAME=LOW:HIGH or "
    "settings.NAME=A,B.  [default: weights]",
)
@click.option("--trials", type=click.IntRange(min=1), default=50, show_default=True, help="In all.")
@click.option(
    "--games", type=click.IntRange(min=2), default=200, show_default=True, help="Of each trial."
)
@click.option(
    "-o",
    "--output",
    type=FILE,
    default="tuned.toml",
    show_default=True,
    metavar="FILE",
    help="The pipeline to write.",
)
@click.option(
    "--study",
    type=FILE,
    metavar="FILE",
    help="Where trials are kept, to resume from.  [default: OUTPUT's name with .study.json]",
)
@simulation_options
def tune(
    pipeline: str,
    against: tuple[str, ...],
    output: Path,
    study: Path | None,
    trials: int,
    **given: Any,
) -> None:
    """Fit PIPELINE's weights and parameters to a goal, by playing games. Run it again to resume."""
    from outwit.core.loading.writing import as_text
    from outwit.plugins.lab.executors import executor_for
    from outwit.plugins.lab.series import Series
    from outwit.plugins.lab.tuning import search
    from outwit.plugins.lab.tuning import variables as variables
    from outwit.plugins.lab.tuning.study import Study

    search.check_installed()
    players, options = (
        load_pipelines((pipeline, *against)),
        parse_options(given["options"]),
    )
    goal, series = _goal(given, bool(against)), Series.of(players, given["seed"], options)
    file = _study_file(output, study, (pipeline, *against))
    description = f"{players[0].name}, tuned for {_in_words(goal, against)}."
    _check_replaceable(output, description)
    # A pipeline that cannot be written is refused now, before any game is played.
    as_text(players[0].to_table(), output.suffix)
    own, *opponents = (each.to_table(file.parent) for each in players)
    chosen = variables.variables_of(players[0], given["vary"])
    begun = Study(
        pipeline=own,
        opponents=tuple(opponents),
        options=options,
        goal=goal,
        knobs=chosen,
        games=given["games"],
        seed=given["seed"],
    ).resumed(file)
    if begun.trials:
        note(f"Resuming {file} after {len(begun.trials)} trials.")
    rounds = max(trials - len(begun.trials), 0) + search.FINALISTS + 2
    with executor_for(given["workers"], given["scheduler"]) as executor, progress(rounds) as bar:
        tuner = search.Tuner(begun, file, series, executor, lambda: bar.update(1))
        try:
            tuned = tuner.run(trials)
        except KeyboardInterrupt:
            note(f"Interrupted after {len(tuner.study.trials)} trials. The same command resumes.")
            raise click.exceptions.Exit(INTERRUPTED) from None
    table = tuned.pipeline.to_table(output.parent)
    table = {k: table[k] for k in ("format", "domain")} | {"description": ""} | table
    table["description"] = description
    outwit.write_atomically(output, as_text(table, output.suffix).encode(errors="replace"))
    _report(goal, tuned, variables.values_of(players[0]), output, given["as_json"])


def _goal(given: dict[str, Any], has_opponent: bool) -> Goal:
    from outwit.plugins.lab.tuning.study import WIN_RATE, Goal

    goals = [Goal(given[aim], aim) for aim in ("minimize", "maximize") if given[aim]]
    if (rate := given["win_rate"]) is not None:
        goals.append(Goal(WIN_RATE, "target", rate))
    if len(goals) > 1 or not (goals or has_opponent) or math.isnan(rate or 0):
        raise outwit.InputError(
            "give one goal: --win-rate SHARE, --minimize METRIC or --maximize METRIC"
        )
    goal = goals[0] if goals else Goal(WIN_RATE, "maximize")
    if goal.measure == WIN_RATE and not has_opponent:
        raise outwit.InputError("a win rate needs an opponent: give --against PIPELINE")
    return goal


def _study_file(output: Path, study: Path | None, sources: tuple[str, ...]) -> Path:
    if output.suffix.lower() not in (".toml", ".json"):
        raise outwit.InputError(f"{output}: a pipeline's name must end in .toml or .json")
    if not os.path.isdir(output.parent):
        raise outwit.InputError(f"{output}: there is no folder {output.parent}")
    file = study or output.with_suffix(".study.json")
    if os.path.realpath(output) in [os.path.realpath(each) for each in (str(file), *sources)]:
        raise outwit.InputError(f"{output}: the tuning reads that file; name another with -o")
    return file


def _check_replaceable(output: Path, description: str) -> None:
    from outwit import read_table

    if not os.path.exists(output) or not os.path.getsize(output):
        return
    with contextlib.suppress(outwit.InputError):
        if read_table(output).get("description") == description:
            return
    raise outwit.InputError(
        f"{output}: this tuning did not write it; delete it, or name another with -o"
    )


def _in_words(goal: Goal, opponents: tuple[str, ...]) -> str:
    most = f"the {'least' if goal.aim == 'minimize' else 'most'} {goal.measure}"
    aim = f"a win rate of {goal.target:.0%}" if goal.aim == "target" else most
    return f"{aim} against {' and '.join(opponents)}" if opponents else aim


def _report(goal: Goal, tuned: Tuned, old: dict[str, Any], output: Path, as_json: bool) -> None:
    low, high = tuned.after.ci95 or (tuned.after.mean,) * 2
    reached = goal.aim != "target" or low - _NEAR_ENOUGH <= goal.target <= high + _NEAR_ENOUGH
    if as_json:
        figures = {key: getattr(tuned, key) for key in ("values", "games", "before", "after")}
        print_json({"file": str(output), "goal": goal, "reached": reached} | figures)
    else:
        print_table(
            [{"value": k, "was": str(old[k]), "now": str(v)} for k, v in tuned.values.items()],
            ("was", "now"),
        )
        say(f"\nOn {tuned.games} fresh games:\n")
        style, both = (
            ".1%" if goal.measure == "win_rate" else ".3f",
            (("before", tuned.before), ("tuned", tuned.after)),
        )
        print_table(
            [{"pipeline": k, **estimate_columns(goal.measure, v, style)} for k, v in both],
            [goal.measure],
        )
    note(f"Wrote {output}")
    if goal.loss(tuned.after.mean) > goal.loss(tuned.before.mean):
        note("It did worse than the original. Try more --trials or --games, or other ranges.")
    if not reached:
        note("That misses the goal. Try more --trials or --games, or --vary more.")
        raise click.exceptions.Exit(1)
