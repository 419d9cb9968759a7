import importlib
import inspect
import re
import runpy
import tomllib

import pytest
import shapely

from outwit.plugins.cover import Floor, Level, Senses, World, load_level
from tests.data import ROOT
from tests.editors import objects, save, tiles, tmx

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


# test_tutorial.py runs the tutorial.
SCRIPTS = [page for page in PAGES if blocks(page, "python") and page.name != "tutorial.md"]


def test_the_readme_example_is_ten_lines_and_finds_three_spots(capsys):
    example = blocks(PAGES[0], "python")[0]
    assert len(example.splitlines()) <= 10
    names = {}
    exec(example, names)
    assert len(capsys.readouterr().out.splitlines()) == 3
    assert names["spot"].hidden
    assert names["spot"].position[1] < 10


@pytest.mark.parametrize("page", SCRIPTS, ids=lambda page: page.name)
def test_the_python_of_a_page_runs_from_top_to_bottom(page, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path if page.name == "domains.md" else ROOT)
    exec("\n".join(blocks(page, "python")), {"__name__": __name__})
    assert capsys.readouterr().out


def test_the_files_in_the_docs_load(toolkit, tmp_path):
    texts = [*blocks(ROOT / "docs/pipelines.md", "toml"), *blocks(ROOT / "docs/files.md", "toml")]
    paths = [tmp_path / name for name in ("pipeline.toml", "level.toml", "scenario.toml")]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    (tmp_path / "town.map").write_text("height 9\nwidth 9\nmap\n" + ".........\n" * 9)
    pipeline = toolkit.pipeline(paths[0])
    assert list(pipeline.fallbacks) == ["desperate", "wider"]
    assert load_level(paths[1]).navigation().path((1, 1), (25, 15, 3))
    assert toolkit.scenario(pipeline, paths[2]).level.bounds == (0, 0, 18, 18)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)
    for name, part in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        if part:
            headings = re.findall("^#+ (.+)", target.read_text("utf-8"), re.M)
            assert part in [re.sub(r"[^\w -]", "", h).replace(" ", "-").lower() for h in headings]


@pytest.mark.parametrize("index", ["README.md", "docs/README.md"])
def test_an_index_links_to_every_page(index):
    linked = re.findall(r"([\w-]+\.md)\)", (ROOT / index).read_text("utf-8"))
    assert {page.name for page in PAGES} <= set(linked)


def first_column(page, heading):
    """The names in code type in the first column of the table that has this heading."""
    rows = page.read_text("utf-8").split(f"\n| {heading} |")[1].split("\n\n")[0].splitlines()[2:]
    return [name for row in rows for name in re.findall("`(.+?)`", row.split("|")[1])]


def test_the_index_lists_every_extra():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    listed = first_column(ROOT / "docs/README.md", "Extra")
    assert sorted(listed) == sorted(project["optional-dependencies"])


def test_the_systems_are_listed_in_the_order_of_a_frame():
    world = World(Level([Floor(shapely.box(0, 0, 9, 9))]))
    listed = first_column(ROOT / "docs/systems.md", "Built-in system")
    assert listed == [system.name for system in world.systems]


def test_the_rules_in_the_docs_load(tmp_path):
    (tmp_path / "rules.toml").write_text(blocks(ROOT / "docs/levels.md", "toml")[0])
    grass = objects('<object id="1" name="Long Grass" width="9" height="9"/>', name="Events")
    level = load_level(
        save(tmp_path / "a.tmx", tmx(tiles([[3]]) + grass)), rules=tmp_path / "rules.toml"
    )
    assert [each.blocks for each in level.obstacles] == [{"movement"}, {"sight"}]


def test_the_guard_is_fifteen_lines_and_the_files_of_perception_load(toolkit, tmp_path):
    page = ROOT / "docs/perception.md"
    assert len(blocks(page, "python")[0].splitlines()) <= 15
    for name, text in zip(("senses.toml", "lost.toml"), blocks(page, "toml"), strict=True):
        (tmp_path / name).write_text(text)
    assert Senses.load(tmp_path / "senses.toml").hearing == 1.5
    context = toolkit.scenario(toolkit.pipeline("cover/search"), tmp_path / "lost.toml")
    assert context.threat_positions.tolist() == [[13, 23, 0]]


def test_ci_runs_the_readmes_test_command():
    command = re.search(r"^(.*?) +# test$", PAGES[0].read_text("utf-8"), re.M)[1]
    assert f"\n{command}\n" in (ROOT / ".ci/run").read_text()


def test_the_api_page_lists_the_public_names_and_no_others():
    listed = {}
    for line in (ROOT / "docs/api.md").read_text("utf-8").splitlines():
        if line.startswith("| ") and "`" in line:
            module, _, names = (re.findall("`(.+?)`", cell) for cell in line.split("|")[1:-1])
            listed.setdefault(module[0] if module else list(listed)[-1], []).extend(names)
    folders = {path.parent.name for path in ROOT.glob("plugins/*/__init__.py")}
    domains = [f"outwit.plugins.{name}" for name in folders - {"agents", "commands", "space"}]
    assert {module: sorted(names) for module, names in listed.items()} == {
        module: sorted(importlib.import_module(module).__all__)
        for module in ("outwit", "outwit.commands", "outwit.saving", "outwit.testing", *domains)
    }


def test_the_component_reference_is_current():
    generator = runpy.run_path(ROOT / "docs/generate.py")
    assert generator["PAGE"].read_text("utf-8") == generator["page"](), "run docs/generate.py"
    assert generator["HINTS_PAGE"].read_text("utf-8") == generator["hints_page"]()


def test_the_cards_and_the_scenario_in_the_docs_load(toolkit, tmp_path):
    texts = blocks(ROOT / "docs/writing-cards.md", "toml")
    (tmp_path / "mine.toml").write_text("\n".join(texts))
    (tmp_path / "scenario.toml").write_text(blocks(ROOT / "docs/cards.md", "toml")[0])
    pipeline = toolkit.pipeline("cards/enhanced")
    context = toolkit.scenario(pipeline, tmp_path / "scenario.toml")
    assert len(context.pool.added) == len(re.findall(r"\[\[(cards|tokens)]]", "".join(texts)))
    assert pipeline.run(context).action.name == "play"


def test_the_api_reference_has_the_current_names_signatures_and_docstrings():
    for path, text in runpy.run_path(ROOT / "docs/reference.py")["pages"]().items():
        assert path.read_text("utf-8").splitlines() == text.splitlines(), "run docs/reference.py"


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/reference/*.md")), ids=lambda p: p.name)
def test_the_api_reference_has_a_signature_for_every_function(page):
    module = importlib.import_module(page.read_text("utf-8").split()[1])
    functions = {name for name in module.__all__ if inspect.isfunction(getattr(module, name))}
    shown = {block.partition("(")[0] for block in blocks(page, "py")}
    assert {name for name in functions if getattr(module, name).__name__ == name} <= shown
