"""The benchmark of breadth accounts for every public name. It is not run here."""

import click

from benchmarks.breadth import coverage
from outwit.cli import main
from outwit.plugins import cover


def test_every_public_name_is_timed_or_listed():
    assert coverage.missing() == set(), "time it in benchmarks/breadth, or list it in coverage.py"
    assert coverage.stale() == set()


def test_a_new_name_of_any_kind_is_missed(monkeypatch):
    before = coverage.missing()

    def ours(name):
        def function(self):
            pass

        function.__module__, function.__qualname__ = cover.__name__, name
        return function

    members = {"__init__": ours("Portal.__init__"), "size": property(ours("Portal.size"))}
    added = {"teleport": ours("teleport"), "Portal": type("Portal", (), members)}
    monkeypatch.setattr(cover, "__all__", [*cover.__all__, *added])
    for name, value in added.items():
        monkeypatch.setattr(cover, name, value, raising=False)
    monkeypatch.setattr(cover.World, "warp", ours("World.warp"), raising=False)
    monkeypatch.setitem(main.commands, "warp", click.Command("warp"))
    new = {"teleport", "Portal()", "Portal.<property>", "World.warp", "warp"}
    assert coverage.missing() - before == new


def test_a_listed_name_that_has_gone_is_stale(monkeypatch):
    monkeypatch.delattr(cover.Squad, "is_free")
    assert coverage.stale() == {"Squad.is_free"}
