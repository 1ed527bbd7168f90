"""`sourcette files`."""

from typing import Any

import click

from sourcette.cli.options import filters_files, limit_option, lists_rows, reads_index
from sourcette.cli.output import print_rows, print_table
from sourcette.cli.paths import locate_path
from sourcette.index import Index
from sourcette.queries.asking import FileFilter
from sourcette.queries.files import files, listing


@click.command()
@click.argument("path", required=False)
@filters_files
@limit_option()
@lists_rows
@reads_index
def files_command(
    index: Index, path: str | None, style: str | None, limit: int | None, **filters: Any
) -> None:
    """List files; or, given PATH, show that file's or folder's details."""
    if path is None:
        query = files if style else listing
        found = index.ask(query, FileFilter(**filters), project=filters["project"], limit=limit)
        print_table(found, style)
        return
    path, project = locate_path(index, path, filters["project"])
    entry = index.file(path, project=project)
    if style:
        print_rows([entry], list(entry), style)
    else:
        details = [
            {"field": name, "value": value} for name, value in entry.items() if value is not None
        ]
        print_rows(details, ["field", "value"], None)
