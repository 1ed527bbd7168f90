"""The options that commands share, and running a click command."""

import functools
import os
from collections.abc import Callable
from typing import Any

import click

from sourcette.core.decoding import path_text
from sourcette.core.folders import is_within
from sourcette.core.languages import language_notice
from sourcette.core.reporter import Reporter
from sourcette.index import Index
from sourcette.store.projects import list_projects

Command = Callable[..., Any]

db_option = click.option(
    "--db", metavar="FILE", help="The index. Default: SOURCETTE_DB, or the nearest index.db."
)
project_option = click.option("--project", metavar="NAME", help="Only this project.")


def invoke(command: click.Command, name: str, arguments: list[str]) -> int:
    """Run a click command. One that returns a number exits with it."""
    try:
        status = command.main(
            arguments,
            f"sourcette {name}",
            standalone_mode=False,
            help_option_names=["-h", "--help"],
        )
    except click.ClickException as error:
        error.show()
        return 2
    except click.Abort:
        raise KeyboardInterrupt from None
    return status if isinstance(status, int) else 0


def reads_index(command: Command) -> Command:
    """Add `--db` and `--no-sync`, and pass the `Index` that they describe as `index`."""

    @db_option
    @click.option("--no-sync", is_flag=True, help="Use what is stored; do not look at the tree.")
    @functools.wraps(command)
    def with_index(db: str | None, no_sync: bool, **options: Any) -> Any:
        return command(index=Index(db, auto_sync=not no_sync), **options)

    return with_index


def lists_rows(command: Command) -> Command:
    """Add `--json` and `--csv`, passed as `style` for `output.print_rows`."""
    command = click.option("--csv", "style", flag_value="csv", help="Print CSV.")(command)
    return click.option("--json", "style", flag_value="json", help="Print JSON lines.")(command)


def _language(context: click.Context, option: click.Parameter, name: str | None) -> str | None:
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


def locate_path(index: Index, path: str, project: str | None) -> tuple[str, str | None]:
    """Return a path argument as the tables spell it, with its project if that is now known.

    A path that exists from the working directory, inside a project, means that file. Any other
    is taken as relative to a project's root.
    """
    location = os.path.realpath(path)
    if os.path.exists(location):
        with index.connect() as db:
            roots = {p.root: p.name for p in list_projects(db, project) if p.root}
        if holders := [root for root in roots if is_within(location, root)]:
            root = max(holders, key=len)
            relative = os.path.relpath(location, root).replace(os.sep, "/")
            return path_text(os.fsencode(relative)), roots[root]
    return path_text(os.fsencode(path)), project
