"""`outwit cards import`."""

from __future__ import annotations

from pathlib import Path

import click

import outwit
from outwit.commands import FILE, json_option, print_json, say


@click.command("import")
@click.argument("source", type=FILE, metavar="SET.json")
@click.option("-o", "--output", type=FILE, required=True, help="The new file of cards, as TOML.")
@click.option("--text", is_flag=True, help="Add the rules text that needs hints, as comments.")
@json_option
def import_(source: Path, output: Path, text: bool, as_json: bool) -> None:
    """Start a file of cards from an MTGJSON set file.

    It takes each card's cost, types, size, keywords and plain mana ability. A card with other
    rules is marked needs_hints, and cannot be played until its effects are written.
    """
    from outwit.plugins.cards import import_set

    if output.is_file():
        raise outwit.InputError(f"{output}: it exists, and may hold your hints; name a new file")
    found = import_set(source)
    outwit.write_atomically(output, found.as_toml(text).encode(errors="replace"))
    unfinished = sorted(found.texts)
    ready = sorted(found.tables.keys() - found.texts.keys())
    if as_json:
        names = {"ready": ready, "need_hints": unfinished, "left_out": found.left_out}
        print_json({"file": str(output)} | names)
        return
    for name, reason in sorted(found.left_out.items()):
        say(f"Left out {name}: {reason}.")
    say(f"Wrote {output}: {len(ready)} ready to play, {len(unfinished)} marked needs_hints.")
