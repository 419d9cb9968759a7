import enum
import json
import ntpath
from pathlib import Path

import attrs
import pytest

import outwit
from outwit.core.loading.writing import as_text
from outwit.plugins.lab.reference import listing
from tests import toys
from tests.data import ROOT

PRESETS = [row["name"] for row in listing(outwit.Toolkit(), "pipelines")]


def parts(pipeline):
    own = (pipeline.settings, pipeline.providers, pipeline.scorers, pipeline.actions)
    return (*own, pipeline.margin, {k: parts(v) for k, v in pipeline.fallbacks.items()})


@pytest.mark.parametrize("suffix", [".toml", ".json"])
@pytest.mark.parametrize("source", [*PRESETS, ROOT / "tests/samples/pipeline-1.toml"])
def test_a_written_pipeline_loads_as_the_same(toolkit, tmp_path, source, suffix):
    pipeline, path = toolkit.pipeline(source), tmp_path / f"copy{suffix}"
    path.write_text(as_text(pipeline.to_table(tmp_path), suffix))
    assert "extends" not in path.read_text()
    assert parts(toolkit.pipeline(path)) == parts(pipeline)


class Side(enum.Enum):
    LEFT, RIGHT = "left", "right"


@attrs.frozen
class Span:
    low: float
    high: float | None = 1.0


@attrs.frozen
class Fussy(outwit.Scorer):
    name, domain = "tenths", "numbers"

    side: Side = Side.LEFT
    spans: dict[str, Span] = attrs.Factory(dict)
    book: Path | None = None

    def score(self, context, candidates): ...


class Rival:
    """Its scorer has the name of one of the toys'."""

    @outwit.hookimpl
    def outwit_scorers(self):
        return [Fussy]


def test_parameters_of_any_kind_and_a_fallbacks_changes_are_written(tmp_path):
    toolkit = outwit.Toolkit([toys, Rival()], builtins=[])
    fussy = Fussy(Side.RIGHT, {"near": Span(0.5, None)}, tmp_path / "books" / "a.txt")
    scorers = [
        {"use": "tests:tenths", "id": "plain", "weight": 3, "curve": "inverse", "require": 0.5},
        {"use": fussy, "id": "other"},
    ]
    changes = [{"id": "plain", "weight": 1, "curve": None}, {"id": "other", "use": toys.Tenths}]
    fallbacks = [{"id": "wider", "settings": {"count": 9}, "scorers": changes}]
    pipeline = toolkit.pipeline(
        "numbers/big",
        description="Odd.",
        settings={"count": 2},
        scorers=scorers,
        fallbacks=fallbacks,
    )
    table = json.loads(as_text(pipeline.to_table(tmp_path), ".json"))
    assert (table["description"], table["scorers"][-1]["book"]) == ("Odd.", "books/a.txt")
    copy = toolkit.pipeline(json.loads(as_text(pipeline.to_table(), ".json")))
    assert parts(copy) == parts(pipeline)


def test_a_path_on_another_drive_is_written_whole(tmp_path, monkeypatch):
    @attrs.frozen
    class Reads(outwit.Scorer):
        name, domain = "reads", "numbers"
        book: Path = Path()

        def score(self, context, candidates):
            return [0] * len(candidates)

    class Plugin:
        @outwit.hookimpl
        def outwit_scorers(self):
            return [Reads]

    toolkit = outwit.Toolkit([toys, Plugin()], builtins=[])
    pipeline = toolkit.pipeline(domain="numbers", scorers=[Reads(tmp_path / "a.txt")])
    monkeypatch.setattr("os.path.relpath", lambda *_: ntpath.relpath("C:/a.txt", "D:/"))
    assert pipeline.to_table(tmp_path)["scorers"][0]["book"] == (tmp_path / "a.txt").as_posix()
