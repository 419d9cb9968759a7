import importlib
import os
import sys
import textwrap

import pytest
from hypothesis import settings

import outwit
from tests import toys

settings.register_profile("outwit", derandomize=True, deadline=None, database=None)
settings.load_profile("outwit")
# Each test bakes for itself, and leaves nothing in the user's cache folder.
os.environ["OUTWIT_BAKE_CACHE_MB"] = "0"


@pytest.fixture(scope="session")
def toolkit():
    return outwit.Toolkit()


@pytest.fixture(scope="session")
def toy_toolkit():
    return outwit.Toolkit(plugins=[toys], disable=["outwit"])


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Make a package of these modules, each an entry point, as if pip had installed it."""
    site = tmp_path / "site"
    site.mkdir()
    monkeypatch.syspath_prepend(site)
    modules = []

    def install(package, **sources):
        info = site / f"{package.replace('-', '_')}-1.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n")
        points = "[outwit]\n"
        for name, source in sources.items():
            modules.append(f"{package.replace('-', '_')}_{name}")
            (site / f"{modules[-1]}.py").write_text("import outwit\n" + textwrap.dedent(source))
            points += f"{name} = {modules[-1]}\n"
        (info / "entry_points.txt").write_text(points)
        importlib.invalidate_caches()

    yield install
    for module in modules:
        sys.modules.pop(module, None)
