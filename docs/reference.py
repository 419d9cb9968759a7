"""Write the API reference, docs/reference/*.md: `python docs/reference.py`.

griffe, the reader behind mkdocstrings, finds the members, their types and the sections of their
docstrings. This lays those out as Markdown, to be read beside the other pages.
"""

import importlib
import inspect
import re
import shutil
import tempfile
from pathlib import Path

import attrs
import griffe

FOLDER = Path(__file__).with_name("reference")
DOMAINS = ("cover", "behaviour", "utility", "setgame", "memory", "cards", "games", "lab")
MODULES = (
    "outwit",
    "outwit.commands",
    "outwit.saving",
    "outwit.testing",
    *(f"outwit.plugins.{d}" for d in DOMAINS),
)
NOTE = (
    "`python docs/reference.py` writes this page from the docstrings. `Floats`, `Ints` and `Bools` "
    "are numpy arrays. The [glossary](../glossary.md) defines the terms."
)
# outwit makes these and hands them over, so their constructors are not for a game to call.
HANDED_OVER = {
    *(
        "Belief",
        "Catalogue",
        "Clause",
        "CoverContext",
        "Decision",
        "Explanation",
        "HidingSpot",
        "Pipeline",
    ),
    *("Results", "Routes", "Run", "Search", "Terminal", "Thinking", "Verdict"),
}
WIDTH = 100


class Text(str):
    """Shows in a signature with no quotes."""

    __slots__ = ()

    def __repr__(self):
        return str(self)


def signature(name, function, drops_first=False):
    """As it runs, since attrs writes most constructors."""

    def shown(annotation):
        if annotation is inspect.Parameter.empty:
            return annotation
        annotation = getattr(annotation, "__forward_arg__", annotation)
        return Text(
            annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
        )

    def default(value):
        if value is attrs.NOTHING or " at 0x" in repr(value):
            return Text("...")
        if inspect.isclass(value) and value is not inspect.Parameter.empty:
            return Text(value.__name__)
        return Text(f"frozenset({sorted(value)})") if isinstance(value, frozenset) else value

    found = inspect.signature(function)
    parameters = [
        each.replace(annotation=shown(each.annotation), default=default(each.default))
        for each in list(found.parameters.values())[drops_first:]
    ]
    result = "" if inspect.isclass(function) else shown(found.return_annotation)
    end = f") -> {result}" if isinstance(result, Text) else ")"
    inside = re.sub(r"\b(?:[a-z_]\w*\.)+(?=[A-Z])", "", str(inspect.Signature(parameters))[1:-1])
    if len(line := f"{name}({inside}{end}") > WIDTH:
        parts = re.split(r", (?=\*|/|\w+(?::|=))", inside)
        line = "\n".join([f"{name}(", *(f"    {each}," for each in parts), end])
    return f"```py\n{line}\n```"


def prose(item):
    """The blocks of a docstring."""
    for section in item.docstring.parse("google", warnings=False) if item.docstring else ():
        if isinstance(section.value, str):
            yield re.sub(
                r"(?m)^>>> (?:.+\n?)+", lambda m: f"```pycon\n{m[0].strip()}\n```\n", section.value
            )
        elif section.kind.value == "admonition":
            yield f"{section.title}: {section.value.description}"
        else:
            rows = [
                (getattr(e, "name", ""), " ".join(e.description.split())) for e in section.value
            ]
            yield f"*{section.kind.value.capitalize()}*"
            yield "\n".join(f"- `{name}`: {text}" if name else f"- {text}" for name, text in rows)


def property_row(name, item):
    kind = item.returns if item.is_function else item.annotation
    title = f"`{name}: {kind}`" if kind else f"`{name}`"
    return f"- {title}: {' '.join(item.docstring.value.split())}"


def class_blocks(name, item, cls):
    takes_arguments = cls.__init__ is not object.__init__ or issubclass(cls, tuple)
    if takes_arguments and name not in HANDED_OVER and not issubclass(cls, Exception | int):
        yield signature(name, cls)
    yield from prose(item)
    members = {k: v for k, v in item.all_members.items() if k[0] != "_" and v.docstring}
    methods = {key: each for key, each in members.items() if callable(getattr(cls, key, None))}
    properties = [property_row(key, each) for key, each in members.items() if key not in methods]
    if properties:
        yield from ("*Properties*", "\n".join(properties))
    for key, each in methods.items():
        is_plain = inspect.isfunction(inspect.getattr_static(cls, key))
        yield from (f"### {name}.{key}", signature(key, getattr(cls, key), is_plain))
        yield from prose(each)


def page(package, path):
    module, source = importlib.import_module(path), package.modules_collection[path]
    index = ", ".join(f"[`{name}`](#{name.lower()})" for name in module.__all__)
    blocks = [f"# {path}", *prose(source), NOTE, index]
    for name in module.__all__:
        item, value = source[name], getattr(module, name)
        if item.is_module:  # To griffe, a submodule hides the function that it is named after.
            item = item[name]
        blocks.append(f"## {name}")
        if item.is_class:
            blocks += class_blocks(name, item, value)
        else:
            blocks += [signature(name, value)] if item.is_function else []
            blocks += prose(item)
    return "\n\n".join(each.strip() for each in blocks) + "\n"


def pages():
    """The text of each page, by its path."""
    with tempfile.TemporaryDirectory() as site:  # griffe wants the folders as they are installed.
        for name in ("", "core", "plugins"):
            source = FOLDER.parents[1] / (name or "outwit")
            skipped = shutil.ignore_patterns("__pycache__", "core", "plugins")
            shutil.copytree(source, Path(site, "outwit", name), ignore=skipped)
        package = griffe.load(
            "outwit", search_paths=[site], try_relative_path=False, allow_inspection=False
        )
    return {FOLDER / f"{path.rpartition('.')[2]}.md": page(package, path) for path in MODULES}


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
