"""`sourcette find` and `sourcette symbols`, which can also ask every registered index."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

from sourcette.cli.options import (
    Command,
    db_option,
    filters_files,
    limit_option,
    lists_rows,
    no_sync_option,
)
from sourcette.cli.output import place, print_rows, print_table
from sourcette.core.table import Table
from sourcette.index import Index
from sourcette.queries.asking import FileFilter
from sourcette.queries.searches import ranked

if TYPE_CHECKING:
    from sourcette.registered import Registered

_MAX_PLACES_SHOWN = 5


def _asks_indexes(command: Command) -> Command:
    """Add `--db`, `--no-sync` and `--registered`, and pass what they describe as `index`."""

    @db_option
    @no_sync_option
    @click.option("--registered", is_flag=True, help="Ask every index in the registry.")
    @functools.wraps(command)
    def with_index(db: str | None, no_sync: bool, registered: bool, **options: Any) -> Any:
        if not registered:
            return command(index=Index(db, auto_sync=not no_sync), **options)
        from sourcette.registered import Registered

        return command(index=Registered(db, auto_sync=not no_sync), **options)

    return with_index


def _shown(index: Index | Registered, projects: Iterable[str], *columns: str) -> list[str]:
    """Put `project` before the columns, wherever it is not plain which one is meant."""
    if not isinstance(index, Index) or len(set(projects)) > 1:
        return ["project", *columns]
    return list(columns)


def _place(row: dict[str, Any]) -> str:
    return place(row["path"], row["line"])


# It has no short option, or click would find a `-h` in a query such as `-hash`.
@click.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@click.option("--definitions", is_flag=True, help="Rank functions, types and the like, not files.")
@filters_files
@limit_option(10)
@lists_rows
@_asks_indexes
@click.help_option("--help")
def find_command(
    index: Index | Registered,
    words: tuple[str, ...],
    definitions: bool,
    limit: int,
    style: str | None,
    **filters: Any,
) -> None:
    """Rank files for QUERY: a question, a name or a path, even a misspelt one."""
    if "-h" in words:
        click.echo(click.get_current_context().get_help())
        return
    query = _query_of(words)
    # numpy starts a thread for each core, and their spinning costs more than the search.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if not isinstance(index, Index):
        found = Table.of_frame(index.find(query, limit=limit, definitions=definitions, **filters))
    else:
        chosen = FileFilter(**filters)
        found = index.ask(
            ranked.find, query, chosen, definitions=definitions, project=chosen.project, limit=limit
        )
    if style:
        print_table(found, style)
        return
    rows = []
    for hit in found:
        text = _text_of(hit, named=definitions)
        rows.append({"project": hit["project"], "place": _place(hit), "text": text})
        if hit["summary"] and not definitions:
            rows.append({"project": "", "place": "", "text": " ".join(hit["summary"].split())})
    print_rows(rows, _shown(index, found.column("project"), "place", "text"), None)
    if not found and limit:
        noun = "definition" if definitions else "file"
        index.reporter.notice(f"no {noun} matches; try other words, or fewer filters")


def _text_of(hit: dict[str, Any], *, named: bool) -> str | None:
    """Return the hit's line, after the name of its definition wherever the line does not say."""
    if hit["definition"] is None or (hit["line"] == hit["start_line"] and not named):
        text: str | None = hit["text"]
        return text
    name = ".".join(hit["definition"].split(".")[-2:])
    return f"{name}: {hit['text']}"


def _query_of(words: tuple[str, ...]) -> str:
    """A query may start with dashes, but beside other words `--word` is a mistyped option."""
    strays = [word for word in words if word.startswith("--") and " " not in word]
    if strays and len(words) > 1:
        raise click.UsageError(
            f"No such option {strays[0]!r}; if it is part of the query, quote the query."
        )
    return " ".join(words)


@click.command()
@click.argument("text")
@click.option("--exact", is_flag=True, help="Only this very name, in this letter case.")
@click.option("--regex", is_flag=True, help="Take TEXT as a regular expression.")
@click.option("--kind", metavar="KIND", help="Only this kind, such as class, function or method.")
@filters_files
@limit_option(30)
@click.option(
    "--per-project",
    type=click.IntRange(0),
    default=20,
    help="At most this many from one project. Default: 20.",
)
@lists_rows
@_asks_indexes
def symbols_command(
    index: Index | Registered, text: str, style: str | None, **options: Any
) -> None:
    """List definitions whose name holds TEXT, in any letter case; % and _ are wildcards."""
    if not isinstance(index, Index):
        found = Table.of_frame(index.symbols(text, **options))
    else:
        filters = ("directory", "extension", "language", "contains", "community")
        chosen = FileFilter(options["project"], **{name: options.pop(name) for name in filters})
        found = index.ask(ranked.symbols, text, chosen, **options)
    if style == "json":
        print_table(found, style)
    elif style == "csv":
        rows = [symbol | {"places": _places_cell(symbol["places"])} for symbol in found]
        print_rows(rows, list(found.columns), style)
    else:
        _print_symbols(index, found)
    if any(found.column("more")):
        index.reporter.notice(
            "there are more; raise --limit and --per-project, or narrow the search"
        )
    elif not found and not style and options["limit"] and options["per_project"]:
        index.reporter.notice("no definition matches; `sourcette find` also knows near misses")


def _places_cell(places: list[dict[str, Any]]) -> str:
    return "; ".join(f"{each['project']}:{_place(each)}" for each in places)


def _print_symbols(index: Index | Registered, symbols: Table) -> None:
    rows = []
    for symbol in symbols:
        rows.append({**symbol, "name": symbol["qualified_name"], "place": _place(symbol)})
        copies = symbol["places"][1:]
        for copy in copies[:_MAX_PLACES_SHOWN]:
            rows.append({**copy, "kind": "", "name": "  also in", "place": _place(copy)})
        if len(copies) > _MAX_PLACES_SHOWN:
            rest = f"{len(copies) - _MAX_PLACES_SHOWN} more places, which --json lists"
            rows.append({"project": "", "kind": "", "name": "  and in", "place": rest})
    projects = [each["project"] for symbol in symbols for each in symbol["places"]]
    print_rows(rows, _shown(index, projects, "kind", "name", "place"), None)
