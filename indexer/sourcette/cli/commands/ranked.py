"""`sourcette find` and `sourcette symbols`."""

import functools
from typing import Any

import click

from sourcette.cli.options import Command, db_option, filters_files, lists_rows
from sourcette.cli.output import print_frame, print_rows
from sourcette.core.reporter import Reporter
from sourcette.index import Index
from sourcette.registered import Registered

_MAX_PLACES_SHOWN = 5


def _asks_indexes(command: Command) -> Command:
    """Add `--db`, `--no-sync` and `--registered`, and pass what they describe as `index`."""

    @db_option
    @click.option("--no-sync", is_flag=True, help="Use what is stored; do not look at the tree.")
    @click.option("--registered", is_flag=True, help="Ask every index in the registry.")
    @functools.wraps(command)
    def with_index(db: str | None, no_sync: bool, registered: bool, **options: Any) -> Any:
        index = (Registered if registered else Index)(db, auto_sync=not no_sync)
        return command(index=index, **options)

    return with_index


def _columns(index: Index | Registered, projects: set[str], *columns: str) -> list[str]:
    """People see the project wherever it is not plain."""
    return ["project"] * (isinstance(index, Registered) or len(projects) > 1) + list(columns)


def _place(row: dict[str, Any]) -> str:
    return str(row["path"]) if row["line"] is None else f"{row['path']}:{row['line']}"


# It has no short option, or click would find a `-h` in a query such as `-hash`.
@click.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@filters_files
@click.option("--limit", type=click.IntRange(0), default=10, help="At most this many. Default: 10.")
@lists_rows
@_asks_indexes
@click.help_option("--help")
def find_command(
    index: Index | Registered, words: tuple[str, ...], style: str | None, **options: Any
) -> None:
    """Rank files for QUERY: a question, a name or a path, even a misspelt one."""
    if "-h" in words:
        click.echo(click.get_current_context().get_help())
        return
    # A query may start with a dash, but beside other words a long one is a mistyped option.
    if len(words) > 1 and (strays := [w for w in words if w.startswith("--") and " " not in w]):
        raise click.UsageError(
            f"No such option {strays[0]!r}; if it is part of the query, quote the query."
        )
    found = index.find(" ".join(words), **options)
    if style:
        print_frame(found, style)
        return
    rows = []
    for hit in found.iter_rows(named=True):
        rows.append({"project": hit["project"], "place": _place(hit), "text": hit["text"]})
        if hit["summary"]:
            rows.append({"project": "", "place": "", "text": " ".join(hit["summary"].split())})
    print_rows(rows, _columns(index, set(found["project"]), "place", "text"), None)
    if not rows and options["limit"]:
        Reporter().notice("no file matches; try other words, or fewer filters")


@click.command()
@click.argument("text")
@click.option("--exact", is_flag=True, help="Only this very name, in this letter case.")
@click.option("--regex", is_flag=True, help="Take TEXT as a regular expression.")
@click.option("--kind", metavar="KIND", help="Only this kind, such as class, function or method.")
@filters_files
@click.option("--limit", type=click.IntRange(0), default=30, help="At most this many. Default: 30.")
@click.option(
    "--per-project",
    type=click.IntRange(0),
    default=20,
    help="At most this many from one project. Default: 20.",
)
@lists_rows
@_asks_indexes
def symbols_command(index: Index | Registered, style: str | None, **options: Any) -> None:
    """List definitions whose name holds TEXT, in any letter case; % and _ are wildcards."""
    found = index.symbols(**options)
    if style == "json":
        print_frame(found, style)
    elif style == "csv":
        listed = [
            row | {"places": "; ".join(f"{p['project']}:{_place(p)}" for p in row["places"])}
            for row in found.iter_rows(named=True)
        ]
        print_rows(listed, found.columns, style)
    else:
        _print_symbols(index, list(found.iter_rows(named=True)))
    if found["more"].any():
        Reporter().notice("there are more; raise --limit and --per-project, or narrow the search")
    elif found.is_empty() and not style and options["limit"] and options["per_project"]:
        Reporter().notice("no definition matches; `sourcette find` also knows near misses")


def _print_symbols(index: Index | Registered, symbols: list[dict[str, Any]]) -> None:
    rows = []
    for symbol in symbols:
        rows.append({**symbol, "name": symbol["qualified_name"], "place": _place(symbol)})
        copies = symbol["places"][1:]
        for copy in copies[:_MAX_PLACES_SHOWN]:
            rows.append({**copy, "kind": "", "name": "  also in", "place": _place(copy)})
        if (hidden := len(copies) - _MAX_PLACES_SHOWN) > 0:
            rest = f"{hidden} more places, which --json lists"
            rows.append({"project": "", "kind": "", "name": "  and in", "place": rest})
    projects = {place["project"] for symbol in symbols for place in symbol["places"]}
    print_rows(rows, _columns(index, projects, "kind", "name", "place"), None)
