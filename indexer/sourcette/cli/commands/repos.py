"""`sourcette repos`."""

from typing import Any

import click

from sourcette.cli.options import lists_rows
from sourcette.cli.output import print_rows
from sourcette.registered import Registered

_shared_option = click.option(
    "--db", metavar="FILE", help="The shared index, if it is not the usual one."
)


@click.group()
def repos_command() -> None:
    """Keep the registry of repositories that --registered covers."""


@repos_command.command("add")
@click.argument("sources", metavar="PATH|GIT-URL...", nargs=-1, required=True)
@click.option("--name", help="The project's name. Default: its folder's or repository's.")
@click.option("--discover", is_flag=True, help="Add the repositories under each PATH.")
@click.option("--db", metavar="FILE", help="Index it into this file. Default: the shared index.")
@click.option("--own-index", is_flag=True, help="Give it an index.db of its own.")
def add(sources: tuple[str, ...], **options: Any) -> None:
    """Register folders or git URLs. A folder that has an index.db already keeps it."""
    Registered().add(*sources, **options)


@repos_command.command("list")
@_shared_option
@lists_rows
def list_entries(db: str | None, style: str | None) -> None:
    """List the registered repositories, and whether each is indexed, missing or damaged."""
    registered = Registered(db)
    rows = [repository.as_dict() for repository in registered.repositories()]
    print_rows(rows, ["name", "state", "source", "db"], style)
    if not rows and not style:
        registered.reporter.notice(
            "no repository is registered; add one with `sourcette repos add PATH`"
        )


@repos_command.command("remove")
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@_shared_option
@click.option("--keep", is_flag=True, help="Leave its project in the index, and its clone.")
def remove(names: tuple[str, ...], db: str | None, keep: bool) -> None:
    """Unregister repositories, drop them from a shared index and delete their clones.

    A folder of yours is not touched, nor the index.db in it.
    """
    Registered(db).remove(*names, keep=keep)
