"""The command `outwit cards`, and the option `--cards`."""

from pathlib import Path

import outwit


@outwit.hookimpl
def outwit_commands() -> list[object]:
    import click

    from outwit.commands import FILE, ToolkitOption
    from outwit.plugins.commands.cards.check import check
    from outwit.plugins.commands.cards.importing import import_

    more_cards = ToolkitOption(
        "--cards",
        plugin=_card_files,
        domain="cards",
        multiple=True,
        type=FILE,
        metavar="FILE",
        help="For the cards domain: more cards.",
    )
    return [click.Group("cards", [check, import_], help="Tools for the cards domain."), more_cards]


def _card_files(files: tuple[Path, ...]) -> object:
    from outwit.plugins.cards import CardFiles

    return CardFiles(files)
