"""The cover presets, one file each: pipelines in this folder, and trees in `behaviours`."""

from pathlib import Path

from outwit import hookimpl

_FOLDER = Path(__file__).parent


@hookimpl
def outwit_pipelines() -> dict[str, Path]:
    return _presets_in(_FOLDER)


@hookimpl
def outwit_behaviours() -> dict[str, Path]:
    return _presets_in(_FOLDER / "behaviours")


def _presets_in(folder: Path) -> dict[str, Path]:
    return {f"cover/{path.stem}": path for path in sorted(folder.glob("*.toml"))}
