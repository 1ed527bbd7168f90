"""`sourcette definition`, `refs`, `callers`, `callees` and `implementations`."""

from collections.abc import Callable, Sequence
from typing import Any

import click

from sourcette.cli.options import Command, limit_option, lists_rows, project_option, reads_index
from sourcette.cli.output import print_table
from sourcette.cli.paths import locate_definition
from sourcette.core.table import Table
from sourcette.index import Index
from sourcette.queries.graph.calls import callees, callers
from sourcette.queries.graph.inheritance import implementations
from sourcette.queries.graph.references import definition, refs

_NAMES = "NAME is a name, Class.method, path::name, or a place: PATH:LINE[:COL]."
_possible_option = click.option(
    "--possible", is_flag=True, help="Also list calls on a receiver of unknown type."
)


def _list_options(command: Command) -> Command:
    return project_option(limit_option()(lists_rows(reads_index(command))))


@click.command()
@click.argument("name", metavar="PATH:LINE[:COL]")
@_list_options
def definition_command(**given: Any) -> None:
    """Show where the names at a place are defined. A name in place of the place works too."""
    _answer(definition, ["kind", "qualified_name", "signature"], "definition of", **given)


@click.command(epilog=_NAMES)
@click.argument("name")
@_list_options
def refs_command(**given: Any) -> None:
    """List every use of NAME: calls, types, imports and values. Possible uses come last."""
    _answer(refs, ["kind", "text"], "use of", **given)


@click.command(epilog=_NAMES)
@click.argument("name")
@_possible_option
@_list_options
def callers_command(**given: Any) -> None:
    """List what calls NAME, directly or through a method that it overrides or implements."""
    _answer(callers, ["caller", "callee"], "call of", **given)


@click.command(epilog=_NAMES)
@click.argument("name")
@_possible_option
@_list_options
def callees_command(**given: Any) -> None:
    """List the project's own definitions that NAME calls."""
    _answer(callees, ["callee", "callee_path"], "call within the project by", **given)


@click.command(epilog=_NAMES)
@click.argument("name")
@_list_options
def implementations_command(**given: Any) -> None:
    """List the types that extend or implement NAME, or the methods that override it."""
    _answer(implementations, ["kind", "qualified_name", "parent"], "implementation of", **given)


def _answer(
    query: Callable[..., Table],
    shown: Sequence[str],
    sought: str,
    *,
    index: Index,
    name: str,
    project: str | None,
    style: str | None,
    **options: Any,
) -> None:
    """Ask `query` about a name, and print the rows; for people, the possible ones apart."""
    name, project = locate_definition(index, name, project)
    found = index.ask(query, name, project=project, **options)
    if style:
        print_table(found, style)
        return
    columns = ["project", "place", *shown]
    if len(set(found.column("project"))) == 1:
        columns.remove("project")
    certain = found.where(lambda row: row.get("certain", True))
    print_table(certain, None, columns)
    if possible := found.where(lambda row: not row.get("certain", True)):
        gap = "\n" if certain else ""
        print(f"{gap}Possible, as the type of the receiver is unknown:")
        print_table(possible, None, columns)
    if not found and options["limit"] != 0:
        index.reporter.notice(f"found no {sought} {name}")
