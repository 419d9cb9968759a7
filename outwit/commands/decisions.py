"""Making one decision of any domain in a command, and printing it with its explanation."""

from __future__ import annotations

import math
import shlex
from collections import Counter
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any, TypeVar

import click

import outwit
from outwit.commands.options import FILE, json_option, seed_option
from outwit.commands.output import note, plain, print_json, print_table, say

_F = TypeVar("_F", bound=Callable[..., Any])

ARGUMENTS = "outwit.arguments"
"""The key, in the `meta` of click's context, of the words that were typed after `outwit`."""
_OUTPUTS = ("--report", "--plot")
_MOST_ROWS = 20
_WIDEST_CANDIDATE = 40


def decision_options(top: int = 1, plot: str | None = None) -> Callable[[_F], _F]:
    """Give a command `--seed`, and the options that `decide` takes. The arguments are defaults."""
    options = (
        click.option(
            "--top",
            type=click.IntRange(min=1),
            default=top,
            show_default=True,
            help="Choices to give.",
        ),
        click.option("--explain", is_flag=True, help="Show each candidate's scores and vetoes."),
        click.option(
            "--plot",
            type=FILE,
            metavar="FILE",
            default=plot,
            show_default=True,
            help="Draw the decision as .png, .svg or .pdf.",
        ),
        click.option(
            "--report", type=FILE, metavar="FILE", help="Write a page to inspect it in, as .html."
        ),
        seed_option,
        json_option,
    )

    def decorate(command: _F) -> _F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def decide(
    pipeline: outwit.Pipeline,
    context: outwit.Context,
    *,
    top: int = 1,
    explain: bool = False,
    plot: Path | None = None,
    report: Path | None = None,
    as_json: bool = False,
    shown_by: outwit.Domain | None = None,
) -> None:
    """Run, draw and print one decision, and exit with 1 if it has no choice and no action.

    `shown_by` is a domain that prints the choices in place of the pipeline's own.
    """
    decision = pipeline.run(context, top)
    if plot:
        pipeline.domain.plot(decision, plot)
    if report:
        decision.report(report, shown_by=shown_by, command=_command_with("pipeline.toml"))
    _print_decision(shown_by or pipeline.domain, decision, explain=explain, as_json=as_json)
    for file in filter(None, (plot, report)):
        note(f"Wrote {file}")
    if not decision.choices and not decision.action:
        raise click.exceptions.Exit(1)


def _command_with(file: str) -> str | None:
    """The command line that is running, with another pipeline and writing no files."""
    ctx = click.get_current_context(silent=True)
    if ctx is None or ARGUMENTS not in ctx.meta:
        return None
    words: list[str] = []
    typed = iter(ctx.meta[ARGUMENTS])
    for word in typed:
        if word in _OUTPUTS:
            next(typed, None)
        elif word.partition("=")[0] not in _OUTPUTS:
            words += word.split("=", 1) if word.startswith("--pipeline=") else [word]
    if "pipeline" not in ctx.params:
        return None
    if ctx.get_parameter_source("pipeline") is click.core.ParameterSource.DEFAULT:
        return shlex.join(["outwit", *words, "--pipeline", file])
    given = str(ctx.params["pipeline"])
    return shlex.join(["outwit", *(file if word == given else word for word in words)])


def _print_decision(
    domain: outwit.Domain, decision: outwit.Decision, *, explain: bool, as_json: bool
) -> None:
    """Print the choices and the action; or, on stderr, why there are none."""
    explanation = decision.explain() if explain else None
    if as_json:
        print_json(_as_json(domain, decision, explanation))
    else:
        _print_choices(domain, decision)
        if explanation:
            _print_explanation(domain, explanation)
    if not decision.choices and not decision.action:
        note(f"Nothing was chosen: {decision.reason}.")


def _action_name(decision: outwit.Decision) -> str | None:
    action = decision.action
    return getattr(action, "name", type(action).__name__) if action else None


def _command(decision: outwit.Decision) -> object:
    """The action's command, unless it is one that only a running game can step through."""
    command = decision.perform() if decision.action else None
    return None if isinstance(command, Generator) else command


def _as_json(
    domain: outwit.Domain, decision: outwit.Decision, explanation: outwit.Explanation | None
) -> dict[str, Any]:
    result: dict[str, Any] = {
        "choices": [
            {**domain.to_json(each), "score": each.score, "scores": each.scores}
            | {"provider": each.provider}
            for each in decision.choices
        ],
        "action": _action_name(decision),
        "command": _command(decision),
        "fallback": decision.fallback,
        "reason": decision.reason,
    }
    if explanation:
        candidates = [
            {
                **domain.to_json(outwit.Choice(each.candidate, each.total or 0.0)),
                "provider": each.provider,
                "score": each.total,
                "scores": each.raw,
                "weighted": each.weighted,
                "added": explanation.added(each),
                "vetoed_by": each.vetoed_by,
            }
            for each in explanation.verdicts
        ]
        result["explanation"] = {"candidates": candidates, "seconds": explanation.timings}
        result["explanation"]["combine"] = explanation.combine
    return result


def _print_choices(domain: outwit.Domain, decision: outwit.Decision) -> None:
    rows = [
        {"#": str(rank), "score": f"{choice.score:.3f}", **domain.to_columns(choice)}
        | ({"provider": choice.provider} if choice.provider else {})
        for rank, choice in enumerate(decision.choices, start=1)
    ]
    if rows:
        print_table(rows, numeric=("#", "score"))
    if decision.fallback:
        say(f"Fallback: {decision.fallback}")
    if decision.action:
        command = _command(decision)
        say(f"Action: {_action_name(decision)}" + ("" if command is None else f" ({command})"))


def _print_explanation(domain: outwit.Domain, explanation: outwit.Explanation) -> None:
    ranked = [each for each in explanation.verdicts if each.total is not None]
    vetoed = [each for each in explanation.verdicts if each.total is None]
    shown = (*ranked[:_MOST_ROWS], *vetoed[: _MOST_ROWS // 2])
    # Where `when` gives candidates different scorers, a column for each would be mostly blank.
    is_one_column = len({tuple(each.raw) for each in shown}) > 1
    has_added = any(map(explanation.added, shown))
    rows = []
    for verdict in shown:
        row = {"candidate": domain.to_text(verdict.candidate), "provider": verdict.provider or ""}
        cells = {}
        for name, raw in verdict.raw.items():
            share = f" > {verdict.weighted[name] + 0.0:.2f}" if name in verdict.weighted else ""
            cells[f"{name} "] = f"{raw:.2f}{share}" if math.isfinite(raw) else "veto"
        listed = ", ".join(name + text for name, text in cells.items())
        row |= {"scores": listed or "-"} if is_one_column else cells
        row |= {"added": f"{explanation.added(verdict):.2f}"} if has_added else {}
        total = (
            f"vetoed by {verdict.vetoed_by}" if verdict.total is None else f"{verdict.total:.3f}"
        )
        rows.append(row | {"total": total})
    if rows:
        count = len(explanation.verdicts)
        which = f"{len(rows)} of {count} candidates (--json gives all)"
        word = "factor" if explanation.combine == "product" else "weighted"
        say(f"\n{which if len(rows) < count else 'Candidates'}, as raw score > {word}:")
        texts = [row["candidate"] for row in rows]
        # A long candidate, such as a line of play, would squeeze the numbers out of the table.
        is_long = max(map(len, texts)) > _WIDEST_CANDIDATE
        for number, row in enumerate(rows, start=1):
            row["candidate"] = str(number) if is_long else row["candidate"]
        print_table([{key: text for key, text in row.items() if text} for row in rows])
        if is_long:
            say("".join(f"\n{number:>3}  {plain(text)}" for number, text in enumerate(texts, 1)))
    if vetoed:
        counts = Counter(each.vetoed_by for each in vetoed).most_common()
        say("\nVetoed: " + ", ".join(f"{count} by {name}" for name, count in counts))
    if explanation.timings:
        say()
        times = explanation.timings.items()
        print_table([{"component": name, "ms": f"{1e3 * t:.3f}"} for name, t in times], ["ms"])
