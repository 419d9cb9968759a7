"""The hook by which PyInstaller takes outwit, and every installed plugin, into a frozen game."""

from pathlib import Path


def hook_dirs() -> list[str]:
    """Where the hook is. PyInstaller asks through the entry point `pyinstaller40`."""
    return [str(Path(__file__).parent)]
