"""The options that commands share, as decorators."""

import functools
from collections.abc import Callable
from typing import Any

import click

from sourcette.cli.output import print_table
from sourcette.core.reporter import Reporter
from sourcette.core.table import Table
from sourcette.index import Index

Command = Callable[..., Any]

db_option = click.option(
    "--db", metavar="FILE", help="The index. Default: SOURCETTE_DB, or the nearest index.db."
)
project_option = click.option("--project", metavar="NAME", help="Only this project.")
no_sync_option = click.option(
    "--no-sync", is_flag=True, help="Use what is stored; do not look at the tree."
)


def reads_index(command: Command) -> Command:
    """Add `--db` and `--no-sync`, and pass the `Index` that they describe as `index`."""

    @db_option
    @no_sync_option
    @functools.wraps(command)
    def with_index(db: str | None, no_sync: bool, **options: Any) -> Any:
        return command(index=Index(db, auto_sync=not no_sync), **options)

    return with_index


def lists_rows(command: Command) -> Command:
    """Add `--json` and `--csv`, passed as `style` for `output.print_table`."""
    command = click.option("--csv", "style", flag_value="csv", help="Print CSV.")(command)
    return click.option("--json", "style", flag_value="json", help="Print JSON lines.")(command)


def limit_option(default: int | None = None) -> Callable[[Command], Command]:
    text = "At most this many." + (f" Default: {default}." if default else "")
    return click.option("--limit", type=click.IntRange(0), default=default, help=text)


def prints_table(
    *shown: str, if_empty: str | None = None, limit: int | None = None
) -> Callable[[Callable[..., Table]], Command]:
    """Make a list command from a function that returns a `Table`.

    The function gets `index`, `project` and `limit` besides its own arguments. People see the
    columns in `shown` (see `print_table`), or the notice `if_empty`, in which `{argument}` stands
    for that argument's value. `limit` is the default of `--limit`.
    """

    def decorate(answer: Callable[..., Table]) -> Command:
        @project_option
        @limit_option(limit)
        @lists_rows
        @reads_index
        @functools.wraps(answer)
        def command(index: Index, style: str | None, **options: Any) -> None:
            table = answer(index=index, **options)
            print_table(table, style, shown)
            if if_empty and not table and not style and options["limit"] != 0:
                index.reporter.notice(if_empty.format(**options))

        return command

    return decorate


def _language(context: click.Context, option: click.Parameter, name: str | None) -> str | None:
    from sourcette.core.kinds.languages import language_notice

    if name and (notice := language_notice(name)):
        Reporter().notice(notice)
    return name


def filters_files(command: Command) -> Command:
    """Add the filters of `Index.files`, passed under the same names."""
    for option in (
        click.option("--community", metavar="NAME", help="Only files of this community."),
        click.option("--contains", metavar="TEXT", help="Only paths that contain TEXT."),
        click.option(
            "--language",
            metavar="NAME",
            help="Only this language, such as python.",
            callback=_language,
        ),
        click.option("--extension", metavar="EXT", help="Only this extension, such as .py."),
        click.option("--directory", metavar="DIR", help="Only in and below this folder."),
        project_option,
    ):
        command = option(command)
    return command
