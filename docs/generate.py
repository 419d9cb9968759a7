"""Write docs/components.md and docs/hints.md from the docstrings: `python docs/generate.py`."""

import json
from pathlib import Path

import outwit
from outwit.plugins.cards.cardfiles.hint import CATEGORIES
from outwit.plugins.lab.reference import descriptions, listing

PAGE = Path(__file__).with_name("components.md")
HEAD = """# Component reference

`python docs/generate.py` writes this page from the docstrings; `outwit show NAME` prints the same.
A score runs from 0 to 1 unless it says otherwise. [Cover](cover.md) defines the terms.
"""
HINTS_PAGE = PAGE.with_name("hints.md")
HINTS_HEAD = """# Card hints

`python docs/generate.py` writes this page from the docstrings. [Writing cards](writing-cards.md)
says how hints go together. "Words" are a list, or text with commas.
"""


def parameter_table(item, heading):
    def default(each):
        return "" if each["default"] is None else f"`{json.dumps(each['default'])}`"

    rows = [f"| `{p['name']}` | {default(p)} | {p['help']} |" for p in item["parameters"]]
    return [f"| {heading} | Default | Meaning |", "|---|---|---|", *rows, ""] if rows else []


def preset_lines(item):
    providers = ", ".join(f"`{entry['id']}`" for entry in item["providers"])
    scorers = ", ".join(
        f"`{entry['id']}` {'required' if 'require' in entry else format(entry['weight'], 'g')}"
        for entry in item["scorers"]
    )
    ids = ", ".join(f'"{name}"' for name in item["fallbacks"])
    fallbacks = [f"- Fallbacks: {ids}"] if ids else []
    actions = ", ".join(f"`{entry['id']}` {entry['weight']:g}" for entry in item["actions"])
    parts = {"Providers": providers, "Scorers": scorers, "Actions": actions}
    return [*(f"- {name}: {text}" for name, text in parts.items() if text), *fallbacks, ""]


def page():
    toolkit, lines = outwit.Toolkit(), [HEAD]
    sections = {"domains": "Settings", "pipelines": "Presets"}
    for kind in ("domains", "pipelines", "providers", "scorers", "actions"):
        lines += [f"## {sections.get(kind, kind.title())}", ""]
        for row in (row for row in listing(toolkit, kind) if row["package"] == "outwit"):
            found = descriptions(toolkit, f"outwit:{row['name']}", row["domain"])
            item = next(each for each in found if each["kind"] == kind[:-1])
            title = item["name"] if kind in sections else f"{item['name']} ({item['domain']})"
            lines += [f"### {title}", "", item["doc"].replace(" ** ", " ^ "), ""]
            if "cost" in item:
                bounds = item["bounds"] or (0, 1)
                span = "" if bounds == (0, 1) else " Bounds: {:g} to {:g}.".format(*bounds)
                lines += [f"Cost: {item['cost']}.{span}", ""]
            if kind == "pipelines":
                lines += preset_lines(item)
            else:
                lines += parameter_table(item, "Setting" if kind == "domains" else "Parameter")
                lines += parameter_table({"parameters": item.get("options", [])}, "Option")
    return "\n".join(lines)


def hints_page():
    hints, lines = outwit.Toolkit().offered("hints", "cards"), [HINTS_HEAD]
    types = {bool: "true", int: "whole number", float: "number", str: "text"}
    for category in CATEGORIES:
        lines += [f"## {category.replace('_', ' ').capitalize()}", ""]
        lines += ["| Hint | Value | Meaning |", "|---|---|---|"]
        for hint in hints:
            if hint.category == category and hint.__module__.startswith("outwit."):
                value, help_ = types.get(hint.value_type, "words"), " ".join(hint.__doc__.split())
                lines.append(f"| `{hint.name}` | {value} | {help_} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
    HINTS_PAGE.write_text(hints_page(), encoding="utf-8")
