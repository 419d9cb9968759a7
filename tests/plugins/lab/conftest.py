import json

import pytest
from playwright.sync_api import sync_playwright

from tests.commands import command
from tests.plugins.lab.pages import CHROMIUM, PIPELINE, QUIET, SCENARIO


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def inspect(browser, tmp_path, monkeypatch):
    """Opens a run's report. The page may raise no error, and load nothing but itself."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scene.toml").write_text(SCENARIO)
    (tmp_path / "plain.json").write_text(json.dumps(PIPELINE))
    page, trouble = browser.new_page(viewport={"width": 1280, "height": 720}), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: trouble.append(message.text))
    page.on(
        "request",
        lambda sent: sent.url.endswith(("out.html", "other.html")) or trouble.append(sent.url),
    )

    def inspect(line, status=0, verb="run"):
        """With no line, it opens the page that is there."""
        if line:
            command(f"{verb} {line} --report out.html", status=status)
        page.goto((tmp_path / "out.html").as_uri())
        return page

    yield inspect
    page.close()
    assert trouble == []
