"""The examples in docstrings. pytest's own collector would import `core/` as `core`."""

import doctest
import importlib

import pytest

from tests.data import ROOT, SOURCES


def examples():
    for path in SOURCES:
        if ">>> " in path.read_text("utf-8"):
            parts = path.relative_to(ROOT).with_suffix("").parts
            name = ".".join(parts).removeprefix("outwit.").removesuffix(".__init__")
            module = importlib.import_module(f"outwit.{name}")
            found = [each for each in doctest.DocTestFinder().find(module) if each.examples]
            assert found, f"doctest cannot see the examples in {path}"
            yield from found


EXAMPLES = list(examples())


def test_the_examples_are_found():
    assert "outwit.core.toolkit.Toolkit.pipeline" in [each.name for each in EXAMPLES]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_an_example_prints_what_it_shows(example):
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example).failed == 0
