"""No module uses another's underscore members. import-linter holds the rest of the layout."""

import ast

from tests.data import ROOT, SOURCES

# These two use private parts of numba on purpose, and fall back to its public ways.
NUMBAS = {"plugins/space/kernels/cache.py", "plugins/space/kernels/compiler.py"}
# The standard library has these public in spite of their names.
PUBLIC = {"_asdict", "_exit", "_field_defaults", "_fields", "_make", "_replace"}


def trespasses(source):
    """The underscore names that a module imports, or uses on an object and does not define."""
    used, own = set(), set(PUBLIC)
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.FunctionDef(name=name) | ast.Name(id=name, ctx=ast.Store()):
                own.add(name)
            case ast.Attribute(value=ast.Name(id="self" | "cls"), attr=name):
                own.add(name)
            case ast.Attribute(attr=name) | ast.alias(name=name):
                used.add(name)
    return {name for name in used - own if name.startswith("_") and not name.startswith("__")}


def test_a_trespass_is_told_from_a_module_using_its_own_members():
    source = """
from other import _imported
class Mine:
    def __init__(self, theirs):
        self._kept = theirs._read
        theirs._written = self._kept
def kept_by(mine):
    return mine._kept
"""
    assert trespasses(source) == {"_imported", "_read", "_written"}


def test_no_module_uses_the_underscore_members_of_another():
    found = {p.relative_to(ROOT).as_posix(): trespasses(p.read_text("utf-8")) for p in SOURCES}
    assert {path: names for path, names in found.items() if names and path not in NUMBAS} == {}
