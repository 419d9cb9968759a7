"""Finds the packages. Each top-level source folder installs under `outwit`."""

import sys
from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.editable_wheel import editable_wheel

FOLDERS = ("cli", "core", "plugins", "providers", "scorers")


class EditableWithLinks(editable_wheel):
    """`pip install -e` also links the source folders into outwit/, where git ignores them.

    Python needs no links. mypy, import-linter and editors do: they find a module by its path.
    """

    def run(self):
        for folder in FOLDERS:
            try:
                link_folder(Path("outwit", folder), folder)
            except FileExistsError:
                pass
            except OSError as error:
                self.warn(f"static tools will not find outwit.{folder}: {error}")
        super().run()


def link_folder(link, folder):
    if sys.platform == "win32":
        import _winapi

        # A junction, unlike a symbolic link, needs no privilege.
        _winapi.CreateJunction(str(Path(folder).resolve()), str(link))
    else:
        link.symlink_to(Path("..", folder))


setup(
    cmdclass={"editable_wheel": EditableWithLinks},
    package_dir={"outwit": "outwit"} | {f"outwit.{folder}": folder for folder in FOLDERS},
    packages=[
        "outwit",
        "outwit.commands",
        *(f"outwit.{folder}" for folder in FOLDERS),
        *(f"outwit.{folder}.{name}" for folder in FOLDERS for name in find_packages(folder)),
    ],
)
