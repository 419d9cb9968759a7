"""The `outwit` command. Heavy imports wait until a command runs, so that help comes at once."""

from __future__ import annotations

import logging
from typing import Any

import click

import outwit
from outwit.cli.cards import cards
from outwit.cli.catalogue import list_command, show
from outwit.cli.cover import cover, demo
from outwit.cli.games import INTERRUPTED, play, simulate
from outwit.cli.output import BadInput, note
from outwit.cli.run import run
from outwit.cli.workbench import new_plugin, tune


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(("Warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())


class _Outwit(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        log, notices = logging.getLogger("outwit"), _Notices()
        level = log.level
        log.addHandler(notices)
        log.setLevel(logging.INFO)
        try:
            return super().invoke(ctx)
        except outwit.OutwitError as error:
            raise BadInput(str(error)) from error
        except KeyboardInterrupt:
            note("Interrupted.")
            raise click.exceptions.Exit(INTERRUPTED) from None
        finally:
            log.removeHandler(notices)
            log.setLevel(level)


@click.group(
    cls=_Outwit,
    commands=[cards, cover, demo, list_command, new_plugin, play, run, show, simulate, tune],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(outwit.__version__, prog_name="outwit")
def main() -> None:
    """Make game characters decide well. Start with `outwit demo`.

    The exit status is 0 with a result, 1 with none, and 2 for bad input.
    """
