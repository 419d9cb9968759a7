"""Opening pages in Chromium, and reading them."""

import shutil

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
MARKUP = '</script><img src=x onerror="document.title=1"> $script "@0@" <!--'

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
# One wall hides both nodes from the threat. The near one is 6 m from the agent and 14 m from the
# threat; the far one is 16 m and 24 m.
SCENARIO = """
format = 1
agent = { position = [8, 0], radius = 0 }
threats = [{ position = [0, 0] }]
[level]
floors = [{ box = [-5, -9, 35, 9] }]
obstacles = [{ box = [4, -1, 5, 1] }]
cover_nodes = [{ position = [14, 0] }, { position = [24, 0] }, { position = [8, 8] }]
"""
PIPELINE = {
    "format": 1,
    "domain": "cover",
    "providers": [{"use": "cover_node"}],
    "scorers": [
        {"use": "hidden", "weight": 0, "require": 1},
        {"use": "distance", "weight": 3},
        {"use": "reachability", "weight": 2},
    ],
}


def table(page, name):
    script = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    return page.locator(f"#{name} tbody tr").evaluate_all(script)


def pieces(page, selector=".piece"):
    return [" ".join(each.split()) for each in page.locator(selector).all_text_contents()]
