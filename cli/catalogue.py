"""`outwit list` and `outwit show`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import click

import outwit
from outwit import pairs_text, value_text
from outwit.cli.plugins import offered
from outwit.commands import json_option, note, print_json, print_table, say

_KINDS = (
    "plugins",
    "domains",
    "providers",
    "scorers",
    "actions",
    "hints",
    "curves",
    "pipelines",
    "behaviours",
)
_domain_option = click.option("--domain", help="Only those of this domain.")


@click.command("list")
@click.argument("kind", type=click.Choice(_KINDS))
@_domain_option
@json_option
def list_command(kind: str, domain: str | None, as_json: bool) -> None:
    """List what is installed, and the package that each comes from."""
    from outwit.plugins.lab.reference import listing

    toolkit = outwit.Toolkit()
    rows = listing(toolkit, kind, domain)
    if kind == "plugins":
        # A toolkit does not call `outwit_commands`, so it has not seen a failure there.
        broken = offered(click.get_current_context()).failed
        errors = {(each.package, each.name): each.error for each in broken}
        for row in rows:
            row["error"] = row["error"] or errors.get((row["package"], row["name"]))
    if as_json:
        print_json(rows)
    elif rows:
        print_table([_columns(row) for row in rows])
    else:
        note(f"No {kind} are installed" + (f" for {domain}." if domain else "."))
    failed = [plugin.name for plugin in toolkit.plugins if plugin.error]
    if failed and kind != "plugins":
        note(f"Warning: {', '.join(failed)} failed to load; `outwit list plugins` says why.")


def _columns(row: Mapping[str, Any]) -> dict[str, str]:
    summary = row["summary"]
    if row.get("error"):
        summary = f"FAILED: {row['error']}"
    if row.get("shadowed_by"):
        others = ", ".join(row["shadowed_by"])
        summary = f"[shadowed by {others}: write {row['package']}:{row['name']}] {summary}"
    return {key: row[key] or "" for key in ("name", "domain", "package")} | {"summary": summary}


@click.command()
@click.argument("name")
@_domain_option
@json_option
def show(name: str, domain: str | None, as_json: bool) -> None:
    """Show the documentation of a component, a curve, a preset or a domain.

    For a behaviour's name or file, it prints the tree, and warns of unknown actions.
    """
    from outwit.plugins.behaviour import outline
    from outwit.plugins.behaviour.explaining import unknown_actions
    from outwit.plugins.lab.reference import descriptions

    toolkit = outwit.Toolkit()
    if name.lower().endswith((".toml", ".json")):
        tree = outline(name, toolkit)
        if as_json:
            print_json([{"name": name, "kind": "behaviour", "tree": tree.to_json()}])
        else:
            say(str(tree))
        for message in unknown_actions(tree, toolkit):
            note(f"Warning: {message} (unless the game gives this action in code)")
        return
    found = descriptions(toolkit, name, domain)
    for item in (item for item in found if item["kind"] == "behaviour"):
        tree = outline(f"{item['package']}:{item['name']}", toolkit)
        item["tree"] = tree.to_json() if as_json else str(tree)
    if as_json:
        print_json(found)
        return
    for index, item in enumerate(found):
        place = f" in {item['domain']}" if item["domain"] and item["kind"] != "domain" else ""
        kind = item["kind"].replace("_", " ")
        if index:
            say()
        say(f"{item['name']}: a {kind}{place}, from {item['package']}\n")
        say(item["doc"] or "It has no documentation.")
        if item["kind"] == "pipeline":
            _print_pipeline(item)
        elif item["kind"] == "behaviour":
            say(f"\n{item['tree']}")
        else:
            _print_component(item)


def _print_component(item: Mapping[str, Any]) -> None:
    if "cost" in item:
        bounds = "Scores run from {:g} to {:g}. ".format(*item["bounds"]) if item["bounds"] else ""
        say(f"\n{bounds}Its cost is {item['cost']}.")
    if "category" in item:
        say(f"\nIts category is {item['category']}, and its value is of the type {item['value']}.")
    _print_parameters("setting" if item["kind"] == "domain" else "parameter", item["parameters"])
    _print_parameters("--option", item.get("options", []))


def _print_parameters(heading: str, parameters: list[Mapping[str, Any]]) -> None:
    rows = [
        {
            heading: each["name"],
            "type": each["type"],
            "default": "(required)" if each["required"] else _default_text(each["default"]),
            "meaning": each["help"],
        }
        for each in parameters
    ]
    if rows:
        say()
        print_table(rows)


def _default_text(value: object) -> str:
    return "-" if value is None else value_text(value)


def _print_pipeline(item: Mapping[str, Any]) -> None:
    if item["combine"] == "product":
        say("\nIts scores multiply.")
    if item["settings"]:
        say(f"\nSettings: {pairs_text(item['settings'])}")
    for section in ("providers", "scorers", "actions"):
        rows = []
        for entry in item[section]:
            use = "" if entry["use"] == entry["id"] else f" ({entry['use']})"
            rest = {key: entry[key] for key in ("require", "curve", "when") if key in entry}
            row = {section[:-1]: entry["id"] + use}
            row |= {"weight": value_text(entry["weight"])} if "weight" in entry else {}
            rows.append(row | {"parameters": pairs_text(rest | entry["parameters"])})
        if rows:
            say()
            print_table(rows, numeric=["weight"])
    for name, layers in item["fallbacks"].items():
        say(f"\nFallback {name!r}: {'; then '.join(map(pairs_text, layers))}")
