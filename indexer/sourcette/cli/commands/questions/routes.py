"""`sourcette routes`."""

from typing import Any

import click

from sourcette.cli.options import prints_table
from sourcette.core.table import Table
from sourcette.index import Index
from sourcette.queries.graph.routes import routes


@click.command()
@click.argument("pattern", required=False)
@prints_table(
    *("project", "method", "route", "handler_name", "place"),
    if_empty="found no such route of a framework that sourcette knows",
)
def routes_command(index: Index, pattern: str | None, **scope: Any) -> Table:
    """List HTTP routes with their handlers: all, or those whose path or handler has PATTERN."""
    return index.ask(routes, pattern, **scope)
