"""The click program. It lists its commands without loading any, and loads only the one to run."""

from importlib import import_module

import click

import sourcette
from sourcette.cli.commands import COMMANDS
from sourcette.core.errors import SourcetteError


def load_command(name: str) -> click.Command:
    module, _ = COMMANDS[name]
    command: click.Command = getattr(
        import_module(f"sourcette.cli.commands.{module}"), f"{name}_command"
    )
    return command


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name in COMMANDS:
            return load_command(cmd_name)
        from difflib import get_close_matches

        close = get_close_matches(cmd_name, COMMANDS, n=1)
        hint = f"did you mean {close[0]!r}?" if close else "`sourcette --help` lists them"
        raise SourcetteError(f"no command {cmd_name!r}; {hint}")

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(sourcette.__version__, message="sourcette %(version)s")
def program() -> None:
    """Turn source trees into one SQLite file to browse, search and report on.

    Start with: sourcette index DIR && datasette serve index.db
    """


def run_with_click(arguments: list[str]) -> int:
    """Run a command line. A command that returns a number exits with it."""
    if not arguments or arguments[0] == "help":
        arguments = [*arguments[1:], "--help"]
    # Not `program.main`, which would exit with 1 on a closed pipe and expand globs on Windows.
    try:
        with program.make_context("sourcette", arguments) as context:
            status = program.invoke(context)
    except click.exceptions.Exit as end:
        return end.exit_code
    except click.ClickException as error:
        error.show()
        return 2
    return status if isinstance(status, int) else 0
