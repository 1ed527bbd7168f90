"""`sourcette duplicates`, `unreferenced` and `untested`."""

from typing import Any

import click

from sourcette.cli.options import prints_table
from sourcette.core.table import Table
from sourcette.index import Index
from sourcette.queries.findings.duplicates import duplicates
from sourcette.queries.findings.unreferenced import unreferenced
from sourcette.queries.findings.untested import untested


@click.command()
@click.option(
    "--similarity", type=float, default=0.8, help="The least share of lines. Default: 0.8."
)
@prints_table(
    *("project", "group", "similarity", "lines", "path", "other"),
    if_empty="found no source files that are so alike",
)
def duplicates_command(index: Index, similarity: float, **scope: Any) -> Table:
    """List groups of source files that are nearly the same, comments and imports aside."""
    return index.ask(duplicates, similarity, **scope)


@click.command()
@prints_table(
    *("project", "place", "kind", "qualified_name"),
    if_empty="found no definition that is surely unused",
)
def unreferenced_command(index: Index, **scope: Any) -> Table:
    """List the definitions that nothing refers to, and that no framework or user would call."""
    return index.ask(unreferenced, **scope)


@click.command()
@click.option("--indirect", is_flag=True, help="Add those that tests reach only through others.")
@prints_table("project", "path", "lines", "users", if_empty="found no file that tests do not reach")
def untested_command(index: Index, indirect: bool, **scope: Any) -> Table:
    """List the source files that no test reaches, the largest and most used first."""
    return index.ask(untested, indirect, **scope)
