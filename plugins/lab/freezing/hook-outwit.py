"""Takes in every plugin, which no analysis of imports could find, and the built kernels."""

import json
import logging
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

_KERNELS = "outwit/plugins/space/kernels/machine_code"
_log = logging.getLogger("PyInstaller.outwit")
_points = metadata.entry_points(group="outwit")

hiddenimports = [*collect_submodules("outwit.core"), *(point.module for point in _points)]
datas = []
for _name in sorted({point.dist.name for point in _points if point.dist}):
    datas += copy_metadata(_name)
for _package in sorted({point.module.partition(".")[0] for point in _points}):
    datas += collect_data_files(_package)

_log.info("Building outwit's kernels. The first time, this takes a minute or two.")
_built = subprocess.run(
    [sys.executable, "-m", "outwit", "build-kernels", "--json"], capture_output=True, check=False
)
if _built.returncode == 0:
    _folder = Path(json.loads(_built.stdout)["folder"])
    _library = json.loads((_folder / "index.json").read_bytes())["file"]
    datas += [(str(_folder / name), _KERNELS) for name in ("index.json", _library)]
    # This holds for outwit's own imports. A game that imports numba itself still gets it.
    excludedimports = ["numba", "llvmlite", "outwit.plugins.space.kernels.building"]
else:
    _log.warning(
        "outwit's kernels were not built, so the game will hold numba, and compile them at its "
        "first launch. `outwit build-kernels` said: %s",
        _built.stderr.decode(errors="replace").strip(),
    )
    # numba caches a kernel only if it can find its source; without that, each launch would compile.
    module_collection_mode = {"outwit": "py"}
