"""`sourcette grep`, as click sees it. A command line normally goes to `cli/grep/` directly."""

import click

from sourcette.cli import grep


@click.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def grep_command(arguments: tuple[str, ...]) -> int:
    """Search with ripgrep's flags and output."""
    return grep.run(list(arguments))
