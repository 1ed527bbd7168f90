"""The command reference, made from the commands' own help. Run this to rewrite docs/cli.md."""

import io
from contextlib import redirect_stdout
from pathlib import Path

import click

from sourcette.cli import grep
from sourcette.cli.commands import COMMANDS
from sourcette.cli.group import load_command

PAGE = Path(__file__).parents[2] / "docs" / "cli.md"
INTRODUCTION = """\
# Commands

Run `sourcette COMMAND`, or `python -m sourcette COMMAND`. `sourcette --version` prints the version.

- The index is `--db FILE`, else `SOURCETTE_DB`, else the nearest `index.db` at or above the working
  directory. With none, `index` creates `./index.db`.
- Commands that read first refresh what has changed, unless you give `--no-sync`.
- Results go to standard output, and progress and notices to standard error. `--json` prints one
  object a line; for `grep` it is ripgrep's own stream. `--csv` puts an apostrophe before a cell
  that a spreadsheet would run as a formula.
- An error exits with status 2, and Ctrl-C with 130.

This page is each command's `--help`; `python tests/docs/cli_reference.py` writes it.

| Command | Does |
| --- | --- |
"""


def click_help(command, name, parent=None):
    context = click.Context(
        command, parent, name, terminal_width=98, help_option_names=["-h", "--help"]
    )
    yield command.get_help(context)
    for inner_name, inner in getattr(command, "commands", {}).items():
        yield from click_help(inner, inner_name, context)


def help_texts(name):
    """Return the help of a command, and of each command under it."""
    if name != "grep":
        return list(click_help(load_command(name), f"sourcette {name}"))
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8")) as output:
        grep.run(["--help"])
    output.seek(0)
    return [output.read().strip()]


def page():
    parts = [INTRODUCTION]
    parts += [f"| [`{name}`](#{name}) | {summary} |\n" for name, (_, summary) in COMMANDS.items()]
    for name in COMMANDS:
        parts.append(f"\n## {name}\n")
        parts += [f"\n```text\n{text}\n```\n" for text in help_texts(name)]
    return "".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
