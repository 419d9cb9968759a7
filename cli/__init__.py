"""The `outwit` command. Heavy imports wait until a command runs, so that help comes at once."""

from __future__ import annotations

import logging
from typing import Any

import click

import outwit
from outwit.cli.catalogue import list_command, show
from outwit.cli.full_disk import BAD_INPUT, reporting_a_full_disk
from outwit.cli.games import INTERRUPTED, play, simulate
from outwit.cli.notices import Notices
from outwit.cli.plugins import offered
from outwit.cli.run import run
from outwit.cli.workbench import new_plugin, tune
from outwit.commands.decisions import ARGUMENTS
from outwit.commands.output import note, plain


class _BadInput(click.ClickException):
    exit_code = BAD_INPUT


class _Outwit(click.Group):
    """The commands for any domain, and those of plugins. It turns errors into exit statuses."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        # On Windows click would expand `--solid "Tree*"` to the names of files.
        kwargs["windows_expand_args"] = False
        with reporting_a_full_disk():
            return super().main(*args, **kwargs)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[ARGUMENTS] = list(args)
        return super().parse_args(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(offered(ctx).by_name(self.commands))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.commands:
            return self.commands[cmd_name]
        plugins = offered(ctx)
        qualified = {f"{plugin.package}:{each.name}": each for plugin, each in plugins.commands}
        command = (qualified | plugins.by_name(self.commands)).get(cmd_name)
        if command is None:
            plugins.warn_of_failures()
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        plugins = offered(ctx)
        plugins.warn_of_failures()
        click.Group(commands=plugins.by_name(self.commands)).format_commands(ctx, formatter)

    def invoke(self, ctx: click.Context) -> Any:
        log, notices = logging.getLogger("outwit"), Notices()
        level = log.level
        log.addHandler(notices)
        log.setLevel(logging.INFO)
        try:
            return super().invoke(ctx)
        except outwit.OutwitError as error:
            raise _BadInput(plain(str(error))) from error
        except KeyboardInterrupt:
            note("Interrupted.")
            raise click.exceptions.Exit(INTERRUPTED) from None
        finally:
            log.removeHandler(notices)
            log.setLevel(level)


@click.group(
    cls=_Outwit,
    commands=[list_command, new_plugin, play, run, show, simulate, tune],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(outwit.__version__, prog_name="outwit")
def main() -> None:
    """Make game characters decide well. Start with `outwit demo`.

    The exit status is 0 with a result, 1 with none, and 2 for bad input.
    """
