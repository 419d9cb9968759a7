"""`outwit cards check`."""

from __future__ import annotations

import contextlib
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

import outwit
from outwit.commands import FILE, json_option, note, print_json, say, seed_option

_RESULTS = {"agrees": "agree", "differs": "differ", "linted": "only linted"}
_RESULTS |= {"passes": "pass their examples", "fails": "fail"}


@click.command()
@click.argument("files", nargs=-1, type=FILE, metavar="[FILE]...")
@click.option("--card", "names", multiple=True, metavar="NAME", help="Check only this card.")
@click.option(
    "--positions", type=click.IntRange(min=1), default=40, show_default=True, help="For each card."
)
@click.option("--english", is_flag=True, help="Print the hints of all cards, even with no FILE.")
@seed_option
@json_option
def check(
    files: tuple[Path, ...],
    names: tuple[str, ...],
    positions: int,
    english: bool,
    seed: int,
    as_json: bool,
) -> None:
    """Check the cards in FILE, or all cards.

    It plays each card's examples, looks for effects that never happen or change nothing, and
    compares the hints with the card's script, if it has one, in random positions. A card that is
    named, or is in FILE, is also printed in plain English. The exit status is 1 if a card fails,
    and 2 if a file or an example is refused. The rest are checked all the same.
    """
    from outwit.plugins.cards import CardPool, card_report

    pool, refused, chosen, rows = CardPool(outwit.Toolkit()), list[str](), [], []
    for file in files:
        with _noting(refused):
            pool = pool.with_file(file)
    for name in names:
        with _noting(refused):
            chosen.append(pool[name])
    if not names:
        chosen = pool.added if files else list(pool)
    unfinished = [] if names else sorted(pool.unfinished)
    if not (chosen or unfinished or refused):
        raise outwit.InputError("there are no cards to check")
    with click.progressbar(chosen, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        for card in bar:
            with _noting(refused):
                rows.append(card_report(pool, card.name, positions, seed))
    counts = Counter(row["result"] for row in rows)
    if as_json:
        totals = {"differences": counts["differs"], "failures": counts["fails"]}
        print_json({"cards": rows, "need_hints": unfinished, "refused": refused} | totals)
    elif rows or unfinished:
        for row in rows:
            if english or names or files or row["result"] in ("differs", "fails"):
                _print_card(row)
        if unfinished:
            say(f"These are marked needs_hints, and cannot be played: {', '.join(unfinished)}.")
        summary = [f"{counts[result]} {words}" for result, words in _RESULTS.items()]
        say(f"{len(rows)} checked: {', '.join(summary)}.")
    for message in refused:
        note(f"Error: {message}")
    if refused:
        raise click.exceptions.Exit(2)
    if counts["differs"] or counts["fails"] or unfinished:
        raise click.exceptions.Exit(1)


@contextlib.contextmanager
def _noting(refused: list[str]) -> Iterator[None]:
    """Keep the message of bad input for the end, and go on."""
    try:
        yield
    except outwit.InputError as error:
        refused.append(str(error))


def _print_card(row: dict[str, Any]) -> None:
    say(f"{row['name']}: {row['facts']}")
    for sentence in row["english"]:
        say(f"  {sentence}")
    used = f"used in {row['positions_used_in']} positions"
    for fault in row["faults"]:
        say(f"  FAILS: {fault}.")
    if row["examples"] and not row["faults"]:
        say(
            f"  Its {row['examples']} examples hold."
            if row["examples"] > 1
            else "  Its example holds."
        )
    if row["result"] == "linted":
        say(f"  Only linted: it has no script and no examples. The virtual match ran it, {used}.")
    elif row["result"] == "agrees":
        say(f"  Its hints agree with its script, {used}.")
    elif row["difference"]:
        say("  DIFFERS from its script. The smallest position found:")
        titles = {"position": "", "moves": "then ", "findings": "=> "}
        for key, title in titles.items():
            for line in row["difference"][key]:
                say(f"    {title}{line}")
    say()
